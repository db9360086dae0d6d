//! The encoding: every number is a LEB128, a list starts with its length, and an enum with its variant's position.

use super::{Description, Layout, Place, Snippet, SourceRule};
use crate::pattern::{
    Action, AttrKey, Build, Checks, ConstId, Constant, Count, Declared, Expr, ListPat, Mark,
    NativeCall, OpPat, Part, Pat, Piece, Rule, Sort, Var,
};

pub(super) trait Wire: Sized {
    fn put(&self, bytes: &mut Vec<u8>);
    fn take(bytes: &mut &[u8]) -> Option<Self>;
}

impl Wire for u128 {
    fn put(&self, bytes: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        bytes.push(rest as u8);
    }

    fn take(bytes: &mut &[u8]) -> Option<u128> {
        let digits = bytes.split_off(..=bytes.iter().position(|byte| *byte < 0x80)?)?;
        Some(digits.iter().rev().fold(0, |high, digit| high << 7 | u128::from(digit & 0x7f)))
    }
}

/// Types that are stored as another.
macro_rules! stored_as {
    ($($type:ty: $stored:ty, |$value:ident| $to:expr, $from:expr;)*) => {$(
        impl Wire for $type {
            fn put(&self, bytes: &mut Vec<u8>) {
                let $value = self;
                <$stored>::put(&$to, bytes);
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                let $value = <$stored>::take(bytes)?;
                $from
            }
        }
    )*};
}

stored_as! {
    u8: u128, |it| u128::from(*it), it.try_into().ok();
    u32: u128, |it| u128::from(*it), it.try_into().ok();
    usize: u128, |it| *it as u128, it.try_into().ok();
    bool: u128, |it| u128::from(*it), Some(it != 0);
    i32: u32, |it| it.cast_unsigned(), Some(it.cast_signed());
    i128: u128, |it| it.cast_unsigned(), Some(it.cast_signed());
    f64: u128, |it| it.to_bits().into(), it.try_into().ok().map(f64::from_bits);
    String: Vec<u8>, |it| it.clone().into_bytes(), String::from_utf8(it).ok();
    Var: u32, |it| it.0, Some(Var(it));
    Mark: u32, |it| it.0, Some(Mark(it));
    ConstId: u32, |it| it.0, Some(ConstId(it));
    Checks: u32, |it| it.0, Some(Checks(it));
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.len().put(bytes);
        self.iter().for_each(|item| item.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        (0..usize::take(bytes)?).map(|_| T::take(bytes)).collect()
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.is_some().put(bytes);
        self.iter().for_each(|item| item.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        if bool::take(bytes)? { T::take(bytes).map(Some) } else { Some(None) }
    }
}

impl<T: Wire> Wire for Box<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        T::put(self, bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        T::take(bytes).map(Box::new)
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.0.put(bytes);
        self.1.put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Some((A::take(bytes)?, B::take(bytes)?))
    }
}

/// A field or variant that is missing from these lists is a compile error.
macro_rules! derive_wire {
    ($(struct $struct:ident { $($member:ident),* })*
     $(enum $enum:ident { $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* })*) => {
        $(impl Wire for $struct {
            fn put(&self, bytes: &mut Vec<u8>) {
                $(self.$member.put(bytes);)*
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some($struct { $($member: Wire::take(bytes)?),* })
            }
        })*

        $(const _: () = {
            enum Tag { $($variant),* }

            impl Wire for $enum {
                fn put(&self, bytes: &mut Vec<u8>) {
                    match self {$(
                        $enum::$variant $(($($item),*))? $({ $($field),* })? => {
                            (Tag::$variant as u8).put(bytes);
                            $($($item.put(bytes);)*)? $($($field.put(bytes);)*)?
                        }
                    )*}
                }

                fn take(bytes: &mut &[u8]) -> Option<Self> {
                    match [$(Tag::$variant),*].get(usize::take(bytes)?)? {$(
                        Tag::$variant => {
                            $($(let $item = Wire::take(bytes)?;)*)? $($(let $field = Wire::take(bytes)?;)*)?
                            Some($enum::$variant $(($($item),*))? $({ $($field),* })?)
                        }
                    )*}
                }
            }
        };)*
    };
}

derive_wire! {
    struct Description { constants, rules }
    struct SourceRule { rule, file, line, column, natives, layout }
    struct Layout { tests, snippets, result }
    struct Place { line, column }
    struct Snippet { function, text, place, inputs }
    struct Rule { name, benefit, vars, roots, actions, checks, looks_around }
    struct OpPat { name, operand_count, result_count, operands, either, attributes, regions, successors }
    struct ListPat { front, rest, back, any_order }
    struct NativeCall { function, arguments, results }
    struct Build {
        name, loc, operands, result_types, attributes, copy_attributes, regions, successors, declared, verify
    }
    struct Declared { plain, operand_segments, result_segments }

    enum Sort {
        Op, Ops, Value, Values, Type, Types, Attr, Attrs, Block, Blocks, Region, Regions, Number, Numbers, Loc, Use, Kind,
        Constraint, Entity, Any, List, Item
    }
    enum Constant { Word(a), Op(a), ConstantOp(a), String(a), Attr(a), Type(a), Constraint(a) }
    enum Pat {
        Any, Var(a), All(a), Or(a), Equals(a), Absent, Present(a), Op(a), Results(a, b), OneUser, ResultOf(a, b),
        Unused, Constant(a), Typed(a), Satisfies(a), Int(a), Float(a), List(a), Where(a), At(a, b)
    }
    enum Part { Sole, At(a), FromEnd(a), Between(a, b), Group(a), InGroup(a), Segment(a, b), InSegment(a, b) }
    enum Count { Any, Exactly(a), AtLeast(a) }
    enum AttrKey { Field(a), Named(a) }
    enum Piece { One(a), Optional(a), Many(a) }
    enum Expr {
        Same(a), Present(a), Length(a), Regions(a, b), Successors(a, b),
        Constant(a), TypeOf(a), ElementOf(a), BoolLike(a), Results(a, b), Attribute(a, b), Int(a, b), Float(a, b),
        List(a), Location(a, b), MatchedLocation, BuildConstant { kind, attr, ty, loc }, Build(a)
    }
    enum Action { Let(a, b), Native(a), CanReplace(a, b), Replace(a, b), Erase(a) }
}
