//! The functions that exported rules call for what `rules!` has and `pdl` lacks.

use std::sync::Arc;

use drr::rewrite::Machine;
use drr_compiler::pattern::Sort;
use drr_compiler::plan::{float_words, int_words};
use drr_compiler::{NONE, Word};

use super::{Function, Natives, Role};

/// A function, and what a listing says of it.
#[derive(Clone, Copy)]
pub(crate) struct Standard {
    pub(crate) name: &'static str,
    pub(crate) meaning: &'static str,
    pub(crate) role: Role,
    arguments: &'static [Sort],
    pub(crate) result: Option<Sort>,
    /// Gives any word if it has no result.
    call: fn(&mut Machine<'_>, &[Word]) -> Option<Word>,
}

macro_rules! standard {
    ($($(#[$role:ident])? $constant:ident = $name:literal($($argument:ident: $sort:ident),*) $(-> $result:ident)?, $meaning:literal,
       |$machine:ident| $body:expr;)*) => {
        impl Standard {
            $(pub(crate) const $constant: Standard = Standard {
                name: concat!("drr.", $name),
                meaning: $meaning,
                role: [$(Role::$role,)? Role::Constraint][0],
                arguments: &[$(Sort::$sort),*],
                result: [$(Some(Sort::$result),)? None][0],
                call: |$machine, words| {
                    let &[$($argument,)* ..] = words else { return None };
                    $body
                },
            };)*

            const ALL: &[Standard] = &[$(Standard::$constant),*];
        }
    };
}

fn holds(test: bool) -> Option<Word> {
    test.then_some(NONE)
}

standard! {
    IS_INT = "is_int"(attr: Attr), "it is an integer of at most 128 bits, or a splat of one",
        |machine| holds(machine.is_int(attr));
    IS_FLOAT = "is_float"(attr: Attr), "it is a float, or a splat of one",
        |machine| holds(machine.is_float(attr));
    INT_IS = "int_is"(attr: Attr, value: Attr), "the first is an integer or a splat, with the value of the second",
        |machine| {
            let [w0, w1, w2, w3] = int_words(machine.view_int(value)?.to_i128());
            holds(machine.int_is(attr, w0, w1, w2, w3))
        };
    FLOAT_IS = "float_is"(attr: Attr, value: Attr), "the first is a float or a splat, with the second rounded to it",
        |machine| {
            let [low, high] = float_words(machine.view_float(value)?.to_f64());
            holds(machine.float_is(attr, low, high))
        };
    INT_ATTR = "int_attr"(ty: Type, value: Attr) -> Attr, "the integer in that type, or a splat of it, if it fits",
        |machine| {
            let [w0, w1, w2, w3] = int_words(machine.view_int(value)?.to_i128());
            machine.int_attr(ty, w0, w1, w2, w3)
        };
    FLOAT_ATTR = "float_attr"(ty: Type, value: Attr) -> Attr, "the float rounded to that type, or a splat of it",
        |machine| {
            let [low, high] = float_words(machine.view_float(value)?.to_f64());
            machine.float_attr(ty, low, high)
        };
    ELEMENT_OF = "element_of"(ty: Type) -> Type, "its element type, or itself if it has none",
        |machine| Some(machine.element_of(ty));
    BOOL_LIKE = "bool_like"(ty: Type) -> Type, "i1 in its shape",
        |machine| Some(machine.bool_like(ty));
    ATTR_TYPE = "attr_type"(attr: Attr) -> Type, "its type, if it has one",
        |machine| machine.attr_type(attr);
    SAME_TYPE = "same_type"(left: Type, right: Type), "they are the same",
        |machine| holds(machine.equal(left, right));
    HAS_ONE_USER = "has_one_user"(op: Op), "exactly one op uses its results",
        |machine| holds(machine.has_one_user(op));
    IS_UNUSED = "is_unused"(value: Value), "nothing uses it",
        |machine| holds(machine.is_unused(value));
    HAS_NO_USER = "has_no_user"(op: Op), "nothing uses its results",
        |machine| holds(!machine.view_optional_op(op)?.is_used());
    SAME_TYPES = "same_types"(left: Types, right: Types), "they are the same",
        |machine| holds(machine.lists_equal(left, right));
    DIFFER = "differ"(left: Op, right: Op), "they are two ops",
        |machine| holds(machine.differ(left, right));
    LACKS = "lacks"(op: Op, name: Attr), "the op has no attribute of that name",
        |machine| holds(machine.attribute(op, name) == NONE);
    #[Rewrite]
    COPY_ATTRIBUTES = "copy_attributes"(new: Op, old: Op),
        "gives the first op those attributes of the second that are no fields, unless it has them",
        |machine| holds(machine.copy_attributes_if_new(new, old));
}

impl Natives {
    /// The functions named `drr.*`, which [exported](crate::export) rules call for what `pdl` has no op for, such
    /// as literals of any type, absent attributes and counts of uses.
    pub fn standard() -> Natives {
        let mut natives = Natives::new();
        for &Standard { name, role, arguments, result, call, .. } in Standard::ALL {
            let call = Arc::new(
                move |machine: &mut Machine<'_>, arguments: &[Word], results: &mut [Word]| {
                    call(machine, arguments).map(|word| results.fill(word))
                },
            );
            let function = Function {
                takes_rewriter: false,
                // One with a result also gets the number of its pattern.
                arguments: arguments.iter().copied().chain(result.map(|_| Sort::Attr)).collect(),
                results: result.into_iter().collect(),
                call,
            };
            natives.functions[role as usize].insert(name.to_owned(), function);
        }
        natives
    }
}
