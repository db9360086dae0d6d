//! What the signatures of `func` cannot say.

use drr::field::List;
use drr::{Dictionary, FunctionType, Op, Type};

use super::func::{Call, CallIndirect, Constant, Func, Return};
use crate::ops::checks::{Verdict, require, same_types, types};

pub fn func(op: Func<'_>) -> Verdict {
    let signature = op.function_type();
    signature_attrs("argument", op.arg_attrs(), signature.inputs().len())?;
    signature_attrs("result", op.res_attrs(), signature.results().len())?;
    match op.body().entry() {
        Some(entry) => same_types(
            ("its body's arguments", types(entry.arguments())),
            ("its inputs", signature.inputs().iter()),
        ),
        None => require(
            !matches!(op.sym_visibility(), None | Some("public")),
            "has no body, so it cannot be public",
        ),
    }
}

fn signature_attrs(
    what: &str,
    attrs: Option<List<'_, Dictionary<'static>>>,
    count: usize,
) -> Verdict {
    let Some(attrs) = attrs else { return Ok(()) };
    if attrs.len() != count {
        return Err(format!(
            "has attributes for {} {what}s, but its type has {count}",
            attrs.len()
        ));
    }
    match attrs.iter().flat_map(Dictionary::iter).find(|(name, _)| !name.contains('.')) {
        Some((name, _)) => {
            Err(format!("needs a dialect's prefix on the {what} attribute {name:?}"))
        }
        None => Ok(()),
    }
}

pub fn returned(op: Return<'_>) -> Verdict {
    let Some(function) = op.parent().and_then(Func::new) else { return Ok(()) };
    same_types(
        ("its operands", types(op.values())),
        ("the function's results", function.function_type().results().iter()),
    )
}

/// The type of the function that the first field of `op` names.
fn target_type(op: Op<'_>) -> Result<FunctionType<'_>, String> {
    let reference = op.field(0).ok_or("names no function")?;
    let function = op.lookup(reference).and_then(Func::new);
    function
        .map(|function| function.function_type())
        .ok_or_else(|| format!("refers to `{reference}`, which is not a function here"))
}

fn check_call<'a>(
    op: Op<'a>,
    arguments: impl Iterator<Item = Type<'a>> + Clone,
    callee: FunctionType<'a>,
) -> Verdict {
    same_types(("its arguments", arguments), ("the callee's inputs", callee.inputs().iter()))?;
    same_types(("its results", types(op.results())), ("the callee's", callee.results().iter()))
}

pub fn call(op: Call<'_>) -> Verdict {
    check_call(*op, types(op.arguments()), target_type(*op)?)
}

pub fn call_results(op: Call<'_>) -> Option<Vec<Type<'_>>> {
    Some(target_type(*op).ok()?.results().iter().collect())
}

pub fn call_indirect(op: CallIndirect<'_>) -> Verdict {
    op.callee()
        .ty()
        .as_function()
        .map_or(Ok(()), |callee| check_call(*op, types(op.arguments()), callee))
}

pub fn call_indirect_results(op: CallIndirect<'_>) -> Option<Vec<Type<'_>>> {
    Some(op.callee().ty().as_function()?.results().iter().collect())
}

pub fn constant(op: Constant<'_>) -> Verdict {
    let function = Type::from(target_type(*op)?);
    same_types(("its result", types(op.results())), ("the function's type", [function].into_iter()))
}

pub fn constant_type(op: Constant<'_>) -> Option<Type<'_>> {
    target_type(*op).ok().map(Type::from)
}
