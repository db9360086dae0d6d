//! What the verifier knows of a register.

use crate::pattern::{Constant, Sort};

/// What a word is, on every path to an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Held {
    /// Not written yet, gone with a roll-back, or of different sorts on different paths.
    Nothing,
    /// Zero, which is the absent word of every sort but a kind.
    Absent,
    /// A list in which no item is present, and so one of any sort.
    Empty,
    /// An op that this rewrite has built.
    NewOp,
    /// That sort, or absent. Ops and values are one sort, since an op stands for its sole result.
    Is(Sort),
}

impl Held {
    pub(super) fn of_sort(sort: Sort) -> Held {
        Held::Is(match sort {
            Sort::Op | Sort::Value => Sort::Entity,
            Sort::Ops => Sort::Values,
            other => other,
        })
    }

    pub(super) fn of_constant(constant: &Constant) -> Held {
        match constant {
            Constant::Word(0) => Held::Absent,
            Constant::Word(_) => Held::Is(Sort::Number),
            Constant::Op(_) | Constant::ConstantOp(_) => Held::Is(Sort::Kind),
            Constant::String(_) | Constant::Attr(_) => Held::Is(Sort::Attr),
            Constant::Type(_) => Held::Is(Sort::Type),
            Constant::Constraint(_) => Held::Is(Sort::Constraint),
        }
    }

    /// What a word is that may be either.
    pub(super) fn join(self, other: Held) -> Held {
        match (self, other) {
            _ if self == other => self,
            (Held::NewOp, it) | (it, Held::NewOp) => Held::Is(Sort::Entity).join(it),
            (Held::Is(Sort::Kind), _) | (_, Held::Is(Sort::Kind)) => Held::Nothing,
            (Held::Absent, it) | (it, Held::Absent) => it,
            (Held::Empty, it) | (it, Held::Empty) if it.item() != Held::Nothing => it,
            _ => Held::Nothing,
        }
    }

    /// Whether it may be passed as that sort of a signature.
    pub(super) fn suits(self, sort: Sort) -> bool {
        match sort {
            Sort::Any | Sort::Item => self != Held::Nothing,
            Sort::List => self.item() != Held::Nothing,
            _ => self.join(Held::of_sort(sort)) == Held::of_sort(sort),
        }
    }

    /// An item of it, if it is a list.
    pub(super) fn item(self) -> Held {
        match self {
            Held::Absent | Held::Empty => Held::Absent,
            Held::Is(sort) => sort.item().map_or(Held::Nothing, Held::of_sort),
            Held::Nothing | Held::NewOp => Held::Nothing,
        }
    }

    /// A list of it, if there can be one.
    pub(super) fn list(self) -> Held {
        let lists =
            [Sort::Values, Sort::Types, Sort::Attrs, Sort::Blocks, Sort::Regions, Sort::Numbers];
        let holds = |list: &Sort| list.item().is_some_and(|item| self.suits(item));
        match self {
            Held::Absent => Held::Empty,
            _ => lists.into_iter().find(holds).map_or(Held::Nothing, Held::Is),
        }
    }
}
