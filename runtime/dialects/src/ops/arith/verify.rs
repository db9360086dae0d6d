//! What the signatures of `arith` cannot say.

use drr::{AttrKind, DYNAMIC, Op, Signedness, Type, TypeId, TypeKind};

use super::arith::{Constant, Select};
use crate::ops::checks::{Verdict, require};

pub fn constant(op: Constant<'_>) -> Verdict {
    let (value, ty) = (op.value(), op.result().ty());
    require(
        matches!(ty.signedness(), None | Some(Signedness::Signless)),
        "needs a signless type for an integer",
    )?;
    if ty.is_integer() && value.as_int().is_some() {
        return Ok(());
    }
    let is_splat = match value.kind() {
        AttrKind::Integer(_) | AttrKind::WideInteger(_) | AttrKind::Float(_) => true,
        AttrKind::DenseElements(elements) => elements.is_splat(),
        AttrKind::DenseStrings(_) | AttrKind::DenseResource(_) | AttrKind::Sparse { .. } => false,
        // An attribute of another dialect may hold elements.
        AttrKind::Opaque { .. } if ty.is_shaped() => true,
        _ => return Err("needs an integer, a float or elements as its value".to_owned()),
    };
    require(is_splat || !ty.is_scalable(), "needs a splat for a scalable vector")
}

pub fn select(op: Select<'_>) -> Verdict {
    let (condition, result) = (op.condition().ty(), op.result().ty());
    require(
        condition == TypeId::I1 || same_shape(condition, result),
        "needs a condition that is `i1` or has the result's shape",
    )
}

/// Whether both are scalars, or the same kind of container with the same sizes and encoding.
fn same_shape(a: Type<'_>, b: Type<'_>) -> bool {
    match (a.kind(), b.kind()) {
        (TypeKind::Vector { .. }, TypeKind::Vector { .. })
        | (TypeKind::Tensor { .. }, TypeKind::Tensor { .. }) => {
            a.with_element(b.element_type()) == b
        }
        (TypeKind::MemRef { shape: a, .. }, TypeKind::MemRef { shape: b, .. }) => {
            a.zip(b).is_none_or(|(a, b)| {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
            })
        }
        _ => !a.is_shaped() && !b.is_shaped(),
    }
}

/// Checks the shapes of a cast, and then its element types with `suits`.
fn cast(op: Op<'_>, need: &str, suits: impl FnOnce(Type<'_>, Type<'_>) -> bool) -> Verdict {
    let Some((input, result)) = op.operand(0).zip(op.result(0)) else { return Ok(()) };
    let (from, to) = (input.ty(), result.ty());
    let scale_suits =
        op.operand(1).is_none_or(|scale| !scale.ty().is_shaped() || same_shape(scale.ty(), to));
    let need = match () {
        () if !same_shape(from, to) || !scale_suits => "the shapes must be the same",
        () if !suits(from.element_type(), to.element_type()) => need,
        () => return Ok(()),
    };
    Err(format!("cannot cast `{from}` to `{to}`: {need}"))
}

pub fn keeps_shape(op: Op<'_>) -> Verdict {
    cast(op, "", |_, _| true)
}

pub fn widens(op: Op<'_>) -> Verdict {
    cast(op, "the result must be wider", |from, to| from.bit_width() < to.bit_width())
}

pub fn narrows(op: Op<'_>) -> Verdict {
    cast(op, "the result must be narrower", |from, to| from.bit_width() > to.bit_width())
}

pub fn bitcast(op: Op<'_>) -> Verdict {
    cast(op, "the widths must be the same", |from, to| from.bit_width() == to.bit_width())
}

pub fn index_cast(op: Op<'_>) -> Verdict {
    cast(op, "exactly one must be `index`", |from, to| from.is_index() != to.is_index())
}
