//! The types of fields: how an attribute is read as a Rust value, and how one is made from it.
//!
//! To use a type of your own for a field, implement [`AttrConstraint`] and [`IntoAttr`]:
//!
//! ```
//! use drr::field::{AttrConstraint, IntoAttr};
//! use drr::{AttrId, Attribute, Context};
//!
//! pub struct Positive;
//!
//! impl AttrConstraint for Positive {
//!     type View<'c> = i64;
//!
//!     fn read(attr: Attribute<'_>) -> Option<i64> {
//!         <i64 as AttrConstraint>::read(attr).filter(|value| *value > 0)
//!     }
//! }
//!
//! impl IntoAttr<Positive> for i64 {
//!     fn into_attr(self, cx: &Context) -> AttrId {
//!         cx.i64_attr(self).id()
//!     }
//! }
//! ```

mod list;
mod numbers;
mod others;

use std::marker::PhantomData;

pub(crate) use list::items;
pub use list::{I64List, List, ListOf};
pub use others::{Symbol, Typed, Unit};

use super::Spelling;
use crate::{AttrId, Attribute, Context, NewOp};

/// A set of attributes, each of which reads as a Rust value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of a field",
    label = "not an `AttrConstraint`"
)]
pub trait AttrConstraint {
    /// What accessors return, and what a rule binds.
    type View<'c>;

    /// How a custom form spells such an attribute.
    const SPELLING: Spelling = Spelling::Attribute;

    /// The attribute's value, if it is in the set.
    fn read(attr: Attribute<'_>) -> Option<Self::View<'_>>;
}

/// A Rust value that can be stored in a field of type `C`. A plain [`Attribute`] always can.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not suit this field",
    label = "the field's type is `{C}`"
)]
pub trait IntoAttr<C> {
    /// Whether `C` accepts the attribute whatever the value, so that a rule need not check.
    const ALWAYS_VALID: bool = false;

    /// The value as an attribute.
    fn into_attr(self, cx: &Context) -> AttrId;
}

#[diagnostic::do_not_recommend]
impl<C> IntoAttr<C> for Attribute<'_> {
    #[inline]
    fn into_attr(self, _: &Context) -> AttrId {
        self.id()
    }
}

#[diagnostic::do_not_recommend]
impl<C> IntoAttr<C> for AttrId {
    #[inline]
    fn into_attr(self, _: &Context) -> AttrId {
        self
    }
}

/// Lets each of some Rust types be stored, always validly, in a field of some type.
macro_rules! stored_as {
    ($constraint:ty: $($source:ty),+ => |$value:pat_param, $cx:pat_param| $attr:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl $crate::field::IntoAttr<$constraint> for $source {
            const ALWAYS_VALID: bool = true;

            #[inline]
            fn into_attr(self, $cx: &$crate::Context) -> $crate::AttrId {
                let $value = self;
                $attr.into()
            }
        }
    )+};
}
use stored_as;

/// Names a field of type `C` in one op, for [`NewOp::set`].
pub struct Field<C> {
    index: usize,
    constraint: PhantomData<C>,
}

impl<C> Field<C> {
    /// The field at this position in [`OpDef::fields`](super::OpDef::fields).
    #[doc(hidden)]
    pub const fn at(index: usize) -> Self {
        Field { index, constraint: PhantomData }
    }
}

impl NewOp {
    /// Sets a field from a Rust value, as in `.set(&cx, AddI::OVERFLOW, Overflow::Nsw)`.
    pub fn set<C>(self, cx: &Context, field: Field<C>, value: impl IntoAttr<C>) -> NewOp {
        self.field(field.index, value.into_attr(cx))
    }
}
