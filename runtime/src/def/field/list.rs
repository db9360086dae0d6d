//! Fields that hold lists.
//!
//! Both `array<i64: 1, 2>` and `[1, 2]` read as a list. Numbers are stored in the first form.

use std::fmt;
use std::marker::PhantomData;

use smallvec::SmallVec;

use super::{AttrConstraint, IntoAttr, Spelling, stored_as};
use crate::builtin::Types;
use crate::{AttrId, Attribute, Context, Type, TypeId};

/// What `dialect!` spells `[i64]`. It reads as a slice.
pub struct I64List;

#[diagnostic::do_not_recommend]
impl AttrConstraint for I64List {
    type View<'c> = &'c [i64];
    const SPELLING: Spelling = ListOf::<i64>::SPELLING;

    #[inline]
    fn read(attr: Attribute<'_>) -> Option<&[i64]> {
        if let Some(array) = attr.as_dense_array() {
            return array.as_i64s().filter(|_| array.element_type() == TypeId::I64);
        }
        let items: SmallVec<i64, 8> =
            attr.as_array()?.iter().map(i64::read).collect::<Option<_>>()?;
        attr.context().i64_array(&items).as_dense_array()?.as_i64s()
    }
}

stored_as!(I64List: &[i64], Vec<i64>, &Vec<i64> => |items, cx| cx.i64_array(AsRef::<[i64]>::as_ref(&items)));

#[diagnostic::do_not_recommend]
impl<const N: usize> IntoAttr<I64List> for [i64; N] {
    fn into_attr(self, cx: &Context) -> AttrId {
        cx.i64_array(&self).id()
    }
}

#[diagnostic::do_not_recommend]
impl<const N: usize> IntoAttr<I64List> for &[i64; N] {
    fn into_attr(self, cx: &Context) -> AttrId {
        cx.i64_array(self).id()
    }
}

/// What `dialect!` spells `[C]`. It reads as a [`List`].
pub struct ListOf<C>(PhantomData<C>);

/// A list of attributes, each of which reads as a `C`.
pub struct List<'c, C> {
    attr: Attribute<'c>,
    item: PhantomData<C>,
}

/// The items of either form of list.
pub(crate) fn items(attr: Attribute<'_>) -> impl Iterator<Item = Attribute<'_>> + Clone {
    let dense = attr.as_dense_array().into_iter().flat_map(|array| array.iter());
    dense.chain(attr.as_array().into_iter().flat_map(|array| array.iter()))
}

impl<'c, C: AttrConstraint> List<'c, C> {
    /// The number of items.
    pub fn len(self) -> usize {
        let dense = self.attr.as_dense_array().map(|array| array.len());
        dense.or_else(|| Some(self.attr.as_array()?.len())).unwrap_or(0)
    }

    /// Whether there is no item.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The item at `index`.
    pub fn get(self, index: usize) -> Option<C::View<'c>> {
        match self.attr.as_dense_array() {
            Some(array) => C::read(array.element(index)?),
            None => C::read(self.attr.as_array()?.get(index)?),
        }
    }

    /// The items in order.
    pub fn iter(self) -> impl Iterator<Item = C::View<'c>> + Clone {
        items(self.attr).filter_map(C::read)
    }

    /// The items in order, as a vector.
    pub fn to_vec(self) -> Vec<C::View<'c>> {
        self.iter().collect()
    }
}

impl<C> Clone for List<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for List<'_, C> {}

impl<C> PartialEq for List<'_, C> {
    fn eq(&self, other: &Self) -> bool {
        items(self.attr).eq(items(other.attr))
    }
}

impl<'c, C: AttrConstraint<View<'c>: PartialEq<T>>, T: Copy, const N: usize> PartialEq<[T; N]>
    for List<'c, C>
{
    fn eq(&self, other: &[T; N]) -> bool {
        self.iter().eq(*other)
    }
}

impl<C> fmt::Debug for List<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.attr.fmt(f)
    }
}

#[diagnostic::do_not_recommend]
impl<C: AttrConstraint> AttrConstraint for ListOf<C> {
    type View<'c> = List<'c, C>;
    const SPELLING: Spelling = Spelling::List(&C::SPELLING);

    fn read(attr: Attribute<'_>) -> Option<List<'_, C>> {
        let is_list = attr.as_array().is_some() || attr.as_dense_array().is_some();
        (is_list && items(attr).all(|item| C::read(item).is_some()))
            .then_some(List { attr, item: PhantomData })
    }
}

fn store<C: AttrConstraint>(
    cx: &Context,
    values: impl IntoIterator<Item = impl IntoAttr<C>>,
) -> AttrId {
    let items: SmallVec<AttrId, 8> = values.into_iter().map(|value| value.into_attr(cx)).collect();
    C::SPELLING.list_of(cx, &items).id()
}

#[diagnostic::do_not_recommend]
impl<C> IntoAttr<ListOf<C>> for List<'_, C> {
    fn into_attr(self, _: &Context) -> AttrId {
        self.attr.id()
    }
}

#[diagnostic::do_not_recommend]
impl<C: AttrConstraint, T: IntoAttr<C>> IntoAttr<ListOf<C>> for Vec<T> {
    fn into_attr(self, cx: &Context) -> AttrId {
        store(cx, self)
    }
}

#[diagnostic::do_not_recommend]
impl<C: AttrConstraint, T: IntoAttr<C>, const N: usize> IntoAttr<ListOf<C>> for [T; N] {
    fn into_attr(self, cx: &Context) -> AttrId {
        store(cx, self)
    }
}

#[diagnostic::do_not_recommend]
impl<C: AttrConstraint, T: IntoAttr<C> + Clone> IntoAttr<ListOf<C>> for &[T] {
    fn into_attr(self, cx: &Context) -> AttrId {
        store(cx, self.iter().cloned())
    }
}

#[diagnostic::do_not_recommend]
impl<C: AttrConstraint, T: IntoAttr<C> + Clone> IntoAttr<ListOf<C>> for &Vec<T> {
    fn into_attr(self, cx: &Context) -> AttrId {
        store(cx, self.iter().cloned())
    }
}

#[diagnostic::do_not_recommend]
impl IntoAttr<ListOf<Type<'_>>> for Types<'_> {
    fn into_attr(self, cx: &Context) -> AttrId {
        store::<Type<'_>>(cx, self.iter())
    }
}
