//! Borrowed lists of types and of attributes.

use std::fmt;

use super::{AttrId, Attribute, Type, TypeId};
use crate::Context;

macro_rules! list {
    ($(#[$doc:meta])* $list:ident, $id:ident, $view:ident, $read:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $list<'c> {
            cx: &'c Context,
            ids: &'c [$id],
        }

        impl<'c> $list<'c> {
            /// Views `ids` in `cx`.
            pub fn new(cx: &'c Context, ids: &'c [$id]) -> Self {
                Self { cx, ids }
            }

            /// The handles.
            pub fn ids(self) -> &'c [$id] {
                self.ids
            }

            /// How many there are.
            pub fn len(self) -> usize {
                self.ids.len()
            }

            /// Whether there are none.
            pub fn is_empty(self) -> bool {
                self.ids.is_empty()
            }

            /// The one at `index`.
            pub fn get(self, index: usize) -> Option<$view<'c>> {
                self.ids.get(index).map(|&id| self.cx.$read(id))
            }

            /// Each in order.
            pub fn iter(self) -> impl DoubleEndedIterator<Item = $view<'c>> + ExactSizeIterator + Clone + use<'c> {
                self.ids.iter().map(move |&id| self.cx.$read(id))
            }
        }

        impl PartialEq for $list<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.ids == other.ids
            }
        }

        impl Eq for $list<'_> {}

        impl fmt::Debug for $list<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.iter()).finish()
            }
        }
    };
}

list! {
    /// A list of types.
    Types, TypeId, Type, ty
}

list! {
    /// A list of attributes.
    Attributes, AttrId, Attribute, attr
}

/// Implements what [`Type`] and [`Attribute`] have in common as views of a handle.
macro_rules! view {
    ($view:ident, $id:ident, $read:ident) => {
        impl Context {
            /// Views a handle that this context issued.
            #[inline]
            pub fn $read(&self, id: $id) -> $view<'_> {
                $view { cx: self, id }
            }
        }

        impl<'c> $view<'c> {
            /// The handle.
            #[inline]
            pub fn id(self) -> $id {
                self.id
            }

            /// The context that it belongs to.
            #[inline]
            pub fn context(self) -> &'c Context {
                self.cx
            }
        }

        impl From<$view<'_>> for $id {
            #[inline]
            fn from(view: $view<'_>) -> Self {
                view.id
            }
        }

        impl PartialEq for $view<'_> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }

        impl Eq for $view<'_> {}

        impl PartialEq<$id> for $view<'_> {
            #[inline]
            fn eq(&self, other: &$id) -> bool {
                self.id == *other
            }
        }

        impl std::hash::Hash for $view<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.id.hash(state);
            }
        }

        impl std::fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}
pub(super) use view;

/// Makes a view of one kind of type or attribute stand for the general view too.
macro_rules! narrow_view {
    ($narrow:ident.$field:ident: $view:ident, $id:ident) => {
        impl<'c> std::ops::Deref for $narrow<'c> {
            type Target = $view<'c>;

            fn deref(&self) -> &$view<'c> {
                &self.$field
            }
        }

        impl<'c> From<$narrow<'c>> for $view<'c> {
            fn from(narrow: $narrow<'c>) -> Self {
                narrow.$field
            }
        }

        impl From<$narrow<'_>> for $id {
            fn from(narrow: $narrow<'_>) -> Self {
                narrow.$field.id()
            }
        }

        impl PartialEq for $narrow<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.$field == other.$field
            }
        }

        impl Eq for $narrow<'_> {}

        impl std::fmt::Display for $narrow<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.$field, f)
            }
        }

        impl std::fmt::Debug for $narrow<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.$field, f)
            }
        }
    };
}
pub(super) use narrow_view;

/// Collects handles from views or handles, without allocating for a short list.
pub(super) fn ids<Id>(items: impl IntoIterator<Item = impl Into<Id>>) -> smallvec::SmallVec<Id, 8> {
    items.into_iter().map(Into::into).collect()
}
