//! What the code that `dialect!` emits calls. Nothing here is for direct use.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use smallvec::SmallVec;

use super::constraint::TypeConstraint;
use super::field::IntoAttr;
use super::{EnumDef, FieldDef, GroupDef, OpDef, ParametricDef, Spelling, TypeRule, TypeSet};
use crate::builtin::Attributes;
use crate::text::OpPrinter;
use crate::{AttrId, Attribute, Context, NewOp, Op, Type, TypeId, Value};

/// Names a type whether or not it has a lifetime: in `fn(&'static ()) -> Path`, elision supplies one.
pub type Elided<F> = <F as Returns>::Output;

pub trait Returns {
    type Output;
}

impl<T> Returns for fn(&'static ()) -> T {
    type Output = T;
}

pub const fn type_set<C: TypeConstraint>(text: &'static str) -> TypeSet {
    TypeSet { text, accepts: C::accepts, exact: C::EXACT, only: C::ONLY }
}

pub const fn has_single_type(group: &GroupDef) -> bool {
    matches!(&group.ty, TypeRule::In(set) if set.exact.is_some() || set.only.is_some())
}

const fn stored(
    name: &'static str,
    text: &'static str,
    accepts: fn(Attribute<'_>) -> bool,
    spelling: Spelling,
) -> FieldDef {
    FieldDef { name, optional: false, text, accepts, default: None, spelling }
}

pub const fn segment_sizes(name: &'static str) -> FieldDef {
    let accepts = |attr: Attribute<'_>| {
        attr.as_dense_array().is_some_and(|array| array.element_type() == TypeId::I32)
    };
    stored(name, "array<i32>", accepts, Spelling::Attribute)
}

/// The only parameter of the attribute that wraps an enum.
pub const fn enum_value(def: &'static EnumDef, accepts: fn(Attribute<'_>) -> bool) -> FieldDef {
    stored("value", "a case", accepts, Spelling::Keywords(def))
}

#[inline]
pub fn write<C, V: IntoAttr<C>>(
    cx: &Context,
    value: V,
    accepts: fn(Attribute<'_>) -> bool,
) -> Option<AttrId> {
    let id = value.into_attr(cx);
    (V::ALWAYS_VALID || accepts(cx.attr(id))).then_some(id)
}

/// Whether `op` is a `def` with all the parts that the accessors of its view return.
#[inline]
pub fn is_viewable(op: Op<'_>, def: &'static OpDef) -> bool {
    op.def() == Some(def)
        && def.result_ranges(op).is_some()
        && crate::verify::check_parts(op, def).is_ok()
}

/// A part that was there when the view was made.
#[inline]
#[track_caller]
pub fn part<T>(part: Option<T>) -> T {
    part.expect("this part is not there: results do not exist during `infer`, and parameters must match their declaration")
}

#[inline]
pub fn members<I>(
    all: I,
    group: Option<Range<usize>>,
) -> impl DoubleEndedIterator<Item = I::Item> + ExactSizeIterator + Clone
where
    I: DoubleEndedIterator + ExactSizeIterator + Clone,
{
    let group = group.unwrap_or_default();
    all.skip(group.start).take(group.len())
}

impl NewOp {
    /// Appends each group with `append`, and stores their sizes in the field `segments`.
    #[doc(hidden)]
    pub fn with_groups<T: Copy>(
        self,
        cx: &Context,
        append: fn(NewOp, SmallVec<[T; 4]>) -> NewOp,
        groups: &[&[T]],
        segments: Option<usize>,
    ) -> NewOp {
        let op = append(self, groups.iter().copied().flatten().copied().collect());
        let Some(field) = segments else { return op };
        let sizes: SmallVec<[i32; 8]> =
            groups.iter().map(|group| group.len().try_into().unwrap_or(i32::MAX)).collect();
        op.field(field, cx.i32_array(&sizes))
    }
}

impl ParametricDef {
    /// The parameter at `index`, unless it is optional and absent.
    pub fn param<'c>(&self, params: Attributes<'c>, index: usize) -> Option<Attribute<'c>> {
        let stored = params.get(index)?;
        if self.params.get(index)?.optional { stored.as_array()?.get(0) } else { Some(stored) }
    }

    /// Whether each parameter is there, and has its declared type.
    pub fn accepts(&self, params: Attributes<'_>) -> bool {
        let accepts = |(index, def): (usize, &FieldDef)| {
            self.param(params, index).map_or(def.optional, def.accepts)
        };
        params.len() == self.params.len() && self.params.iter().enumerate().all(accepts)
    }

    /// Parameters as they are stored, or `None` if one is missing or has the wrong type.
    pub fn store(&self, cx: &Context, values: &[Option<AttrId>]) -> Option<SmallVec<[AttrId; 4]>> {
        let store = |(def, value): (&FieldDef, &Option<AttrId>)| {
            let value = value.or_else(|| Some(def.default?(cx)));
            value.is_none_or(|value| (def.accepts)(cx.attr(value))).then_some(())?;
            if def.optional { Some(cx.array_attr(value).id()) } else { value }
        };
        self.params.iter().zip(values).map(store).collect()
    }
}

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
    fn into_types(self) -> Option<SmallVec<[TypeId; 2]>>;
}

impl Inferred for TypeId {
    fn into_types(self) -> Option<SmallVec<[TypeId; 2]>> {
        [self].into_types()
    }
}

impl Inferred for Type<'_> {
    fn into_types(self) -> Option<SmallVec<[TypeId; 2]>> {
        [self].into_types()
    }
}

impl<T: Into<TypeId>, const N: usize> Inferred for [T; N] {
    fn into_types(self) -> Option<SmallVec<[TypeId; 2]>> {
        Some(self.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<TypeId>> Inferred for Vec<T> {
    fn into_types(self) -> Option<SmallVec<[TypeId; 2]>> {
        Some(self.into_iter().map(Into::into).collect())
    }
}

impl<T: Inferred> Inferred for Option<T> {
    fn into_types(self) -> Option<SmallVec<[TypeId; 2]>> {
        self?.into_types()
    }
}

#[inline]
pub fn infer<V, S: Subject<V>, R: Inferred>(
    view: V,
    function: impl FnOnce(S) -> R,
) -> Option<SmallVec<[TypeId; 2]>> {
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
