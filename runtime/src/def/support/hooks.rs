//! Calling a user's hook, whichever of the allowed types it takes and returns.

use std::borrow::Cow;
use std::fmt::Display;

use smallvec::SmallVec;

use super::is_viewable;
use crate::eval::{Datum, Evaluator, Outcome, Takes};
use crate::text::OpPrinter;
use crate::{Op, Type, TypeId, Value};

/// What a `verify` function may return.
#[diagnostic::on_unimplemented(
    message = "a `verify` function returns `bool` or `Result<(), impl Display>`, not `{Self}`"
)]
pub trait Verdict {
    fn into_result(self, function: &str) -> Result<(), String>;
}

impl Verdict for bool {
    fn into_result(self, function: &str) -> Result<(), String> {
        if self { Ok(()) } else { Err(format!("does not satisfy `{function}`")) }
    }
}

impl<E: Display> Verdict for Result<(), E> {
    fn into_result(self, _: &str) -> Result<(), String> {
        self.map_err(|error| error.to_string())
    }
}

/// The argument of a hook of the op `V`: its view, or a plain `Op`.
#[diagnostic::on_unimplemented(message = "this function must take `{V}` or `Op`, not `{Self}`")]
pub trait Subject<V> {
    fn from_view(view: V) -> Self;
}

#[diagnostic::do_not_recommend]
impl<'a, V: Into<Op<'a>>> Subject<V> for Op<'a> {
    #[inline]
    fn from_view(view: V) -> Self {
        view.into()
    }
}

#[inline]
pub fn verify<V, S: Subject<V>, R: Verdict>(
    view: V,
    name: &str,
    function: impl FnOnce(S) -> R,
) -> Result<(), String> {
    function(S::from_view(view)).into_result(name)
}

/// What an `infer` function may return.
#[diagnostic::on_unimplemented(
    message = "an `infer` function returns a type, an array or `Vec` of types, or an `Option` of those, not `{Self}`"
)]
pub trait Inferred {
    fn into_types(self) -> Option<SmallVec<TypeId, 2>>;
}

impl Inferred for TypeId {
    fn into_types(self) -> Option<SmallVec<TypeId, 2>> {
        [self].into_types()
    }
}

impl Inferred for Type<'_> {
    fn into_types(self) -> Option<SmallVec<TypeId, 2>> {
        [self].into_types()
    }
}

impl<T: Into<TypeId>, const N: usize> Inferred for [T; N] {
    fn into_types(self) -> Option<SmallVec<TypeId, 2>> {
        Some(self.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<TypeId>> Inferred for Vec<T> {
    fn into_types(self) -> Option<SmallVec<TypeId, 2>> {
        Some(self.into_iter().map(Into::into).collect())
    }
}

impl<T: Inferred> Inferred for Option<T> {
    fn into_types(self) -> Option<SmallVec<TypeId, 2>> {
        self?.into_types()
    }
}

#[inline]
pub fn infer<V, S: Subject<V>, R: Inferred>(
    view: V,
    function: impl FnOnce(S) -> R,
) -> Option<SmallVec<TypeId, 2>> {
    function(S::from_view(view)).into_types()
}

#[inline]
pub fn print<'p, V, S: Subject<V>>(
    printer: &mut OpPrinter<'p>,
    view: V,
    function: impl FnOnce(&mut OpPrinter<'p>, S),
) {
    function(printer, S::from_view(view));
}

pub fn value_name<'a, V: Into<Op<'a>> + Copy, S: Subject<V>, N: Into<Cow<'static, str>>>(
    view: V,
    value: Value<'a>,
    function: impl FnOnce(S, Value<'a>) -> Option<N>,
) -> Option<Cow<'static, str>> {
    let op = view.into();
    is_viewable(op, op.def()?).then(|| function(S::from_view(view), value))?.map(Into::into)
}

/// Names each of several results as it is declared.
pub fn result_name(op: Op<'_>, value: Value<'_>) -> Option<Cow<'static, str>> {
    op.def()?
        .results
        .get(value.index())
        .filter(|_| !value.is_argument())
        .map(|group| group.name.into())
}

/// Calls the `eval` function of an op that always has that many operands.
#[inline]
pub fn eval<'a, const OPERANDS: usize, V, Form: Takes<OPERANDS>>(
    function: impl Evaluator<'a, V, Form>,
    op: V,
    inputs: &[Datum<'a>],
) -> Outcome<'a> {
    function.evaluate(op, inputs)
}
