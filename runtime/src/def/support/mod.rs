//! What the code that `dialect!` emits calls. Nothing here is for direct use.

mod hooks;

use std::ops::Range;

use smallvec::SmallVec;

pub use self::hooks::*;
use super::constraint::TypeConstraint;
use super::field::IntoAttr;
use super::{EnumDef, FieldDef, GroupDef, OpDef, ParametricDef, Spelling, TypeRule, TypeSet};
use crate::{AttrId, Attribute, Context, NewOp, Op, TypeId};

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

/// That attribute, for a `value` that [`EnumDef::write`] gave.
#[inline]
pub fn enum_attr(cx: &Context, def: &'static ParametricDef, value: AttrId) -> AttrId {
    cx.dialect_attr(def, &[value]).id()
}

/// The only instance of a type that has no parameters.
pub fn plain_type(cx: &Context, def: &'static ParametricDef) -> TypeId {
    cx.dialect_type(def, &[]).id()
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
    part.expect("a view is made only of what has all its parts")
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
        append: fn(NewOp, SmallVec<T, 4>) -> NewOp,
        groups: &[&[T]],
        segments: Option<usize>,
    ) -> NewOp {
        let op = append(self, groups.iter().copied().flatten().copied().collect());
        let Some(field) = segments else { return op };
        let sizes: SmallVec<i32, 8> =
            groups.iter().map(|group| group.len().try_into().unwrap_or(i32::MAX)).collect();
        op.field(field, cx.i32_array(&sizes))
    }
}
