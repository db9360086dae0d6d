//! Between a rule's words and the Rust code in it: views of what was matched, and what expressions may give back.

use drr_compiler::{NONE, Word};
use smallvec::SmallVec;

use super::matching::{attr_word, type_id};
use super::{Machine, Refusal};
use crate::ir::{Ix, RegionRef};
use crate::{
    AttrId, Attribute, Block, Float, Int, Module, Op, OpId, Region, Type, TypeId, Value, ValueId,
};

/// The values, types, regions or blocks that one name in a pattern stands for.
pub struct Group<'a, T> {
    module: &'a Module,
    words: &'a [Word],
    view: fn(&'a Module, Word) -> T,
}

impl<T> Clone for Group<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Group<'_, T> {}

impl<'a, T> Group<'a, T> {
    /// How many there are.
    pub fn len(self) -> usize {
        self.words.len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.words.is_empty()
    }

    /// One of them.
    pub fn get(self, index: usize) -> Option<T> {
        self.iter().nth(index)
    }

    /// The first.
    pub fn first(self) -> Option<T> {
        self.get(0)
    }

    /// The last.
    pub fn last(self) -> Option<T> {
        self.iter().next_back()
    }

    /// All of them, in order.
    pub fn iter(self) -> Members<'a, T> {
        Members(self)
    }
}

/// The iterator of a [`Group`].
pub struct Members<'a, T>(Group<'a, T>);

impl<T> Clone for Members<'_, T> {
    fn clone(&self) -> Self {
        Members(self.0)
    }
}

impl<T> Iterator for Members<'_, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.words.split_off_first().map(|word| (self.0.view)(self.0.module, *word))
    }

    fn nth(&mut self, index: usize) -> Option<T> {
        self.0.words = self.0.words.get(index..).unwrap_or_default();
        self.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<T> DoubleEndedIterator for Members<'_, T> {
    fn next_back(&mut self) -> Option<T> {
        self.0.words.split_off_last().map(|word| (self.0.view)(self.0.module, *word))
    }
}

impl<T> ExactSizeIterator for Members<'_, T> {}

impl<'a, T> IntoIterator for Group<'a, T> {
    type Item = T;
    type IntoIter = Members<'a, T>;

    fn into_iter(self) -> Members<'a, T> {
        self.iter()
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Group<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

fn value(module: &Module, word: Word) -> Value<'_> {
    Value { module, arena: &module.home, ix: Ix(word) }
}

fn block(module: &Module, word: Word) -> Block<'_> {
    Block { module, arena: &module.home, ix: Ix(word) }
}

fn region(module: &Module, word: Word) -> Region<'_> {
    let op = Op { module, arena: &module.home, ix: Ix::NONE };
    op.region_at(RegionRef::from_word(word).unwrap_or(RegionRef::Inline(0)))
}

/// The views of words. Each is named for the sort that it reads.
#[allow(missing_docs, reason = "stated once, above")]
impl<'c> Machine<'c> {
    #[inline]
    pub fn context(&self) -> &'c crate::Context {
        self.cx
    }

    #[inline]
    pub fn view_op(&self, word: Word) -> Op<'_> {
        self.op_at(Ix(word))
    }

    #[inline]
    pub fn view_value(&self, word: Word) -> Value<'_> {
        value(&self.module, word)
    }

    pub fn view_optional_value(&self, word: Word) -> Option<Value<'_>> {
        (word != NONE).then(|| self.view_value(word))
    }

    pub fn view_block(&self, word: Word) -> Block<'_> {
        block(&self.module, word)
    }

    pub fn view_region(&self, word: Word) -> Region<'_> {
        region(&self.module, word)
    }

    fn group<'a, T>(&'a self, list: Word, view: fn(&'a Module, Word) -> T) -> Group<'a, T> {
        Group { module: &self.module, words: self.lists.get(list), view }
    }

    pub fn view_values(&self, list: Word) -> Group<'_, Value<'_>> {
        self.group(list, value)
    }

    pub fn view_types(&self, list: Word) -> Group<'_, Type<'_>> {
        self.group(list, |module, word| module.cx.ty(type_id(word)))
    }

    pub fn view_blocks(&self, list: Word) -> Group<'_, Block<'_>> {
        self.group(list, block)
    }

    pub fn view_regions(&self, list: Word) -> Group<'_, Region<'_>> {
        self.group(list, region)
    }

    #[inline]
    pub fn view_int(&self, attr: Word) -> Option<Int> {
        self.attr(attr)?.as_int()
    }

    #[inline]
    pub fn view_float(&self, attr: Word) -> Option<Float> {
        self.attr(attr)?.as_float()
    }

    /// The word for an attribute that may be absent.
    #[inline]
    pub fn take_attr(&self, attr: Option<AttrId>) -> Word {
        attr_word(attr)
    }

    /// The list of those types.
    pub fn take_types(&mut self, types: Handles<TypeId>) -> Word {
        self.lists.add(types.into_iter().map(TypeId::raw))
    }

    /// The word for the one type that Rust code gave.
    pub fn take_type(&mut self, types: Handles<TypeId>) -> Option<Word> {
        let list = self.take_types(types);
        self.item_of(list, 0, Some(1))
    }

    /// The list of those values. It is an error if one is stale or from another function.
    pub fn take_values(&mut self, values: Handles<ValueId>) -> Option<Word> {
        let resolved: Result<Handles<Word>, _> =
            values.into_iter().map(|it| self.resolve(it.0).map(|ix| ix.0)).collect();
        resolved.map(|words| self.lists.add(words)).map_err(|error| self.refuse(error)).ok()
    }

    /// An item of a list. It is an error if there is none, or if there are not `count` in all.
    pub fn item_of(&mut self, list: Word, index: Word, count: Option<Word>) -> Option<Word> {
        let found = self.length(list);
        let count = count.unwrap_or(found.max(index.saturating_add(1)));
        if found != count {
            self.refuse(Refusal::WrongCount { expected: count as usize, found: found as usize });
        }
        (found == count).then(|| self.item(list, index))
    }
}

/// What a Rust expression gave, with no borrow of the IR left in it.
pub type Handles<T> = SmallVec<T, 4>;

/// What may stand for values in a rule's result, or be returned by a helper.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot stand for values in a rule's result",
    note = "give a value, an op, or an `Option`, array, `Vec` or tuple of values"
)]
pub trait IntoValues {
    /// The values, or `None` to decline the match.
    fn into_values(self, module: &Module) -> Option<Handles<ValueId>>;
}

/// What may stand for types in a rule's result.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot stand for a type in a rule's result",
    note = "give a `Type` or `TypeId`, or an `Option`, array, `Vec` or tuple of them"
)]
pub trait IntoTypes {
    /// The types, or `None` to decline the match.
    fn into_types(self, module: &Module) -> Option<Handles<TypeId>>;
}

macro_rules! collections {
    ($trait:ident::$method:ident -> $handle:ty, $view:ty) => {
        collections!(@one $trait $method $handle, $handle);
        collections!(@one $trait $method $handle, $view);
        collections!(@many $trait $method $handle, [T: $trait], Vec<T>);
        collections!(@many $trait $method $handle, [T: $trait], Group<'_, T>);
        collections!(@many $trait $method $handle, [T: $trait, const N: usize], [T; N]);

        impl<T: $trait> $trait for Option<T> {
            fn $method(self, module: &Module) -> Option<Handles<$handle>> {
                self?.$method(module)
            }
        }

        impl<T: $trait + Copy> $trait for &[T] {
            fn $method(self, module: &Module) -> Option<Handles<$handle>> {
                self.to_vec().$method(module)
            }
        }

        impl<A: $trait, B: $trait> $trait for (A, B) {
            fn $method(self, module: &Module) -> Option<Handles<$handle>> {
                Some(self.0.$method(module)?.into_iter().chain(self.1.$method(module)?).collect())
            }
        }

        impl<A: $trait, B: $trait, C: $trait> $trait for (A, B, C) {
            fn $method(self, module: &Module) -> Option<Handles<$handle>> {
                (self.0, (self.1, self.2)).$method(module)
            }
        }
    };
    (@one $trait:ident $method:ident $handle:ty, $type:ty) => {
        impl $trait for $type {
            fn $method(self, _: &Module) -> Option<Handles<$handle>> {
                Some(SmallVec::from([self.into()]))
            }
        }
    };
    (@many $trait:ident $method:ident $handle:ty, [$($generics:tt)*], $type:ty) => {
        impl<$($generics)*> $trait for $type {
            fn $method(self, module: &Module) -> Option<Handles<$handle>> {
                self.into_iter().try_fold(Handles::new(), |mut all, item| {
                    all.extend(item.$method(module)?);
                    Some(all)
                })
            }
        }
    };
}

collections!(IntoValues::into_values -> ValueId, Value<'_>);
collections!(IntoTypes::into_types -> TypeId, Type<'_>);

impl IntoValues for () {
    fn into_values(self, _: &Module) -> Option<Handles<ValueId>> {
        Some(Handles::new())
    }
}

impl IntoValues for Op<'_> {
    fn into_values(self, _: &Module) -> Option<Handles<ValueId>> {
        Some(self.results().map(Value::id).collect())
    }
}

impl IntoValues for OpId {
    fn into_values(self, module: &Module) -> Option<Handles<ValueId>> {
        module.op(self).ok()?.into_values(module)
    }
}

impl Machine<'_> {
    /// The module, for the conversions above.
    pub fn module(&self) -> &Module {
        &self.module
    }
}

/// A number, and how it becomes an attribute.
pub struct Number<T>(T, fn(T, &Machine<'_>, Word) -> Option<Word>);

impl<T> Number<T> {
    /// The attribute of that type.
    #[inline(always)]
    pub fn to_attr(self, machine: &Machine<'_>, ty: Word) -> Option<Word> {
        self.1(self.0, machine, ty)
    }
}

/// What `Int(..)` takes in a rule's result.
#[diagnostic::on_unimplemented(
    message = "`Int(..)` takes a `drr::Int`, a Rust integer or a `bool`, not `{Self}`"
)]
pub trait IntValue: Copy {
    /// The value, for a rule to keep until its type is known.
    #[inline]
    fn number(self) -> Number<Self> {
        Number(self, Self::to_attr)
    }

    /// The attribute of that type, unless the value has another width or does not fit.
    fn to_attr(self, machine: &Machine<'_>, ty: Word) -> Option<Word>;
}

impl IntValue for Int {
    #[inline]
    fn to_attr(self, machine: &Machine<'_>, ty: Word) -> Option<Word> {
        machine.cx.int_attr(type_id(ty), self).map(|attr| attr.id().raw())
    }
}

impl IntValue for bool {
    fn to_attr(self, machine: &Machine<'_>, ty: Word) -> Option<Word> {
        machine.fitted_int_attr(ty, self.into())
    }
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl IntValue for $type {
            #[inline]
            fn to_attr(self, machine: &Machine<'_>, ty: Word) -> Option<Word> {
                match i128::try_from(self).ok() {
                    Some(value) => machine.fitted_int_attr(ty, value),
                    None => Int::new(128, self as u128)?.to_attr(machine, ty),
                }
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

/// What `Float(..)` takes in a rule's result.
#[diagnostic::on_unimplemented(
    message = "`Float(..)` takes a `drr::Float`, an `f32` or an `f64`, not `{Self}`"
)]
pub trait FloatValue: Copy {
    /// The value, for a rule to keep until its type is known.
    #[inline]
    fn number(self) -> Number<Self> {
        Number(self, Self::to_attr)
    }

    /// The attribute of that type, unless the value is of another kind.
    fn to_attr(self, machine: &Machine<'_>, ty: Word) -> Option<Word>;
}

impl FloatValue for Float {
    fn to_attr(self, machine: &Machine<'_>, ty: Word) -> Option<Word> {
        machine.cx.float_attr(type_id(ty), self).map(|attr| attr.id().raw())
    }
}

impl FloatValue for f64 {
    fn to_attr(self, machine: &Machine<'_>, ty: Word) -> Option<Word> {
        Float::fit(machine.ty(ty).element_type().float_kind()?, self)?.to_attr(machine, ty)
    }
}

impl FloatValue for f32 {
    fn to_attr(self, machine: &Machine<'_>, ty: Word) -> Option<Word> {
        f64::from(self).to_attr(machine, ty)
    }
}

/// What an attribute that no dialect declares may be given as.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot stand for an attribute",
    note = "give an `Attribute`, a type, a string, a `bool`, an `i64`, an `f64` or `()`"
)]
pub trait AttrValue {
    /// The attribute.
    fn into_attr(self, cx: &crate::Context) -> Option<AttrId>;
}

macro_rules! attr_values {
    ($($type:ty: |$value:pat_param, $cx:pat_param| $attr:expr,)*) => {$(
        impl AttrValue for $type {
            fn into_attr(self, $cx: &crate::Context) -> Option<AttrId> {
                let $value = self;
                Some($attr.into())
            }
        }
    )*};
}

attr_values! {
    AttrId: |id, _| id,
    Attribute<'_>: |attr, _| attr,
    crate::DenseElements<'_>: |dense, _| dense,
    Type<'_>: |ty, cx| cx.type_attr(ty),
    TypeId: |ty, cx| cx.type_attr(ty),
    &str: |text, cx| cx.string_attr(text),
    String: |text, cx| cx.string_attr(&text),
    bool: |value, cx| cx.bool_attr(value),
    i64: |value, cx| cx.i64_attr(value),
    f64: |value, cx| cx.f64_attr(value),
    (): |(), cx| cx.unit_attr(),
    Int: |int, cx| cx.int_attr(cx.int_type(int.width())?, int)?,
    Float: |float, cx| cx.float_attr(cx.float_type(float.kind()), float)?,
}

impl<T: AttrValue> AttrValue for Option<T> {
    fn into_attr(self, cx: &crate::Context) -> Option<AttrId> {
        self?.into_attr(cx)
    }
}

/// Gives a rule's closure the type of its argument.
pub fn with_rewriter(
    machine: &mut Machine<'_>,
    closure: impl FnOnce(&mut super::Rewriter<'_, '_>),
) {
    closure(&mut machine.rewriter());
}

/// Stands in for the methods of a set whose rules did not compile. Those of any other set are inherent, and so win.
#[allow(missing_docs, reason = "stated once, above")]
pub trait Unexpanded {
    fn __drr_matcher(&self) -> Option<&dyn super::Matcher> {
        None
    }

    fn __drr_origin<'a>(&self) -> Option<super::Origin<'a>> {
        None
    }
}

impl<T> Unexpanded for T {}
