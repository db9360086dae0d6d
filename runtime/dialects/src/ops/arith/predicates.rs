//! How the predicates of comparisons relate to each other.

use std::cmp::Ordering;

use super::arith::{FloatPredicate, IntPredicate};

impl IntPredicate {
    /// The predicate that gives the opposite answer.
    #[must_use]
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        self.partner(&[(Eq, Ne), (Slt, Sge), (Sle, Sgt), (Ult, Uge), (Ule, Ugt)])
    }

    /// The predicate that gives the same answer with the operands exchanged.
    #[must_use]
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        self.partner(&[(Slt, Sgt), (Sle, Sge), (Ult, Ugt), (Ule, Uge)])
    }

    /// The answer for equal operands.
    pub fn holds_for_equal(self) -> bool {
        use IntPredicate::*;
        matches!(self, Eq | Sle | Sge | Ule | Uge)
    }

    fn partner(self, pairs: &[(Self, Self)]) -> Self {
        let mut both_ways = pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        both_ways.find(|(from, _)| *from == self).map_or(self, |(_, to)| to)
    }
}

impl FloatPredicate {
    /// The answer for operands in that order, or in none because one is a NaN.
    pub fn holds_for(self, order: Option<Ordering>) -> bool {
        use FloatPredicate::*;
        match order {
            None => matches!(self, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True),
            Some(Ordering::Less) => matches!(self, Olt | Ole | One | Ord | Ult | Ule | Une | True),
            Some(Ordering::Equal) => matches!(self, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule | True),
            Some(Ordering::Greater) => {
                matches!(self, Ogt | Oge | One | Ord | Ugt | Uge | Une | True)
            }
        }
    }
}
