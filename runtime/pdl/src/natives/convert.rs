//! Between words, and what native functions take and return.

use std::fmt::Display;

use drr::rewrite::Machine;
use drr::{AttrId, Attribute, Float, Int, Op, OpId, Refusal, Type, TypeId, Value, ValueId};
use drr_compiler::pattern::Sort;
use drr_compiler::{NONE, Word};
use smallvec::SmallVec;

/// What a constraint may take.
pub trait Argument {
    /// The same type, with that lifetime.
    type View<'a>;
    const SORT: Sort;

    fn view<'a>(machine: &'a Machine<'_>, word: Word) -> Option<Self::View<'a>>;
}

/// What a rewrite may take, since it does not borrow the IR.
pub trait Detached: Argument {
    fn detach<'c>(machine: &Machine<'c>, word: Word) -> Option<Self::View<'c>>;
}

/// What there can be a range of.
pub trait Item {
    const RANGE: Sort;
}

macro_rules! arguments {
    ($($($detached:ident)? <$type:ty, $view:ty>: $sort:ident $range:ident = |$machine:ident, $word:ident| $read:expr;)*) => {$(
        impl Item for $type {
            const RANGE: Sort = Sort::$range;
        }

        impl Argument for $type {
            type View<'a> = $view;
            const SORT: Sort = Sort::$sort;

            #[allow(clippy::needless_lifetimes, reason = "some of the views name it")]
            fn view<'a>($machine: &'a Machine<'_>, $word: Word) -> Option<$view> {
                $read
            }
        }

        arguments!(@$($detached)? $type, $view, $machine $word $read);
    )*};
    (@detached $type:ty, $view:ty, $machine:ident $word:ident $read:expr) => {
        impl Detached for $type {
            fn detach<'a>($machine: &Machine<'a>, $word: Word) -> Option<$view> {
                $read
            }
        }
    };
    (@$($ignored:tt)*) => {};
}

arguments! {
    <Op<'_>, Op<'a>>: Op Ops = |machine, word| machine.view_optional_op(word);
    <Value<'_>, Value<'a>>: Value Values = |machine, word| machine.view_optional_value(word);
    detached <OpId, OpId>: Op Ops = |machine, word| machine.view_optional_op(word).map(Op::id);
    detached <ValueId, ValueId>: Value Values = |machine, word| machine.view_optional_value(word).map(Value::id);
    detached <Type<'_>, Type<'a>>: Type Types = |machine, word| (word != NONE).then(|| machine.ty(word));
    detached <TypeId, TypeId>: Type Types = |machine, word| (word != NONE).then(|| machine.ty(word).id());
    detached <Attribute<'_>, Attribute<'a>>: Attr Attrs = |machine, word| machine.attr(word);
    detached <AttrId, AttrId>: Attr Attrs = |machine, word| machine.attr(word).map(Attribute::id);
    detached <Int, Int>: Attr Attrs = |machine, word| machine.view_int(word);
    detached <Float, Float>: Attr Attrs = |machine, word| machine.view_float(word);
    detached <i64, i64>: Attr Attrs = |machine, word| machine.view_int(word)?.to_i128().try_into().ok();
    detached <&str, &'a str>: Attr Attrs = |machine, word| machine.attr(word)?.as_str();
}

impl<T: Argument + Item> Argument for Vec<T> {
    type View<'a> = Vec<T::View<'a>>;
    const SORT: Sort = T::RANGE;

    fn view<'a>(machine: &'a Machine<'_>, list: Word) -> Option<Self::View<'a>> {
        machine.view_list(list).iter().map(|item| T::view(machine, *item)).collect()
    }
}

impl<T: Detached + Item> Detached for Vec<T> {
    fn detach<'c>(machine: &Machine<'c>, list: Word) -> Option<Self::View<'c>> {
        machine.view_list(list).iter().map(|item| T::detach(machine, *item)).collect()
    }
}

/// One result.
pub trait Output {
    const SORT: Sort;

    /// `None` if it is a stale handle, which makes the rewrite an error.
    fn into_word(self, machine: &mut Machine<'_>) -> Option<Word>;
}

/// What a native function may return.
pub trait Outcome {
    fn sorts() -> Vec<Sort>;

    /// Writes one word for each sort, unless the function failed.
    fn store(self, machine: &mut Machine<'_>, results: &mut [Word]) -> Option<()>;
}

macro_rules! outputs {
    ($($type:ty: $sort:ident = |$machine:ident, $output:ident| $word:expr;)*) => {$(
        impl Output for $type {
            const SORT: Sort = Sort::$sort;

            fn into_word(self, $machine: &mut Machine<'_>) -> Option<Word> {
                let $output = self;
                $word
            }
        }
    )*};
}

outputs! {
    OpId: Op = |machine, op| machine.take_op(op);
    ValueId: Value = |machine, value| machine.take_values(SmallVec::from([value])).and_then(|list| machine.only(list));
    TypeId: Type = |machine, ty| machine.take_type(SmallVec::from([ty]));
    AttrId: Attr = |machine, attr| Some(machine.take_attr(Some(attr)));
}

impl<T: Output + Item> Output for Vec<T> {
    const SORT: Sort = T::RANGE;

    fn into_word(self, machine: &mut Machine<'_>) -> Option<Word> {
        let words: SmallVec<Word, 8> =
            self.into_iter().map(|item| item.into_word(machine)).collect::<Option<_>>()?;
        Some(machine.take_list(&words))
    }
}

impl<T: Output> Outcome for T {
    fn sorts() -> Vec<Sort> {
        vec![T::SORT]
    }

    fn store(self, machine: &mut Machine<'_>, results: &mut [Word]) -> Option<()> {
        (self,).store(machine, results)
    }
}

impl Outcome for () {
    fn sorts() -> Vec<Sort> {
        Vec::new()
    }

    fn store(self, _: &mut Machine<'_>, _: &mut [Word]) -> Option<()> {
        Some(())
    }
}

impl Outcome for bool {
    fn sorts() -> Vec<Sort> {
        Vec::new()
    }

    fn store(self, _: &mut Machine<'_>, _: &mut [Word]) -> Option<()> {
        self.then_some(())
    }
}

impl<T: Outcome> Outcome for Option<T> {
    fn sorts() -> Vec<Sort> {
        T::sorts()
    }

    fn store(self, machine: &mut Machine<'_>, results: &mut [Word]) -> Option<()> {
        self?.store(machine, results)
    }
}

impl<T: Outcome, E: Display> Outcome for Result<T, E> {
    fn sorts() -> Vec<Sort> {
        T::sorts()
    }

    fn store(self, machine: &mut Machine<'_>, results: &mut [Word]) -> Option<()> {
        self.map_err(|error| machine.refuse(Refusal::Native(error.to_string())))
            .ok()
            .store(machine, results)
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Output, $($rest: Output),*> Outcome for ($first, $($rest,)*) {
            fn sorts() -> Vec<Sort> {
                vec![$first::SORT, $($rest::SORT),*]
            }

            #[allow(non_snake_case, reason = "each result is named after its type")]
            fn store(self, machine: &mut Machine<'_>, results: &mut [Word]) -> Option<()> {
                let ($first, $($rest,)*) = self;
                results.copy_from_slice(&[$first.into_word(machine)?, $($rest.into_word(machine)?),*]);
                Some(())
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H);
