//! Dividing an op's operands, results, regions and successors among their declared groups.

use std::ops::Range;

use super::{Arity, OpDef};
use crate::{Op, TypeId};

/// The positions that each group covers, in order.
#[derive(Clone)]
pub(super) struct Ranges<'a, I> {
    arities: I,
    /// The size of each group that is still to come; empty if counting tells.
    segments: &'a [i64],
    /// Otherwise, the size of every optional and variadic group.
    shared: usize,
    start: usize,
}

impl<'a, I: Iterator<Item = Arity> + Clone> Ranges<'a, I> {
    /// Gives each optional or variadic group an equal share. `None` if `total` does not divide so.
    #[inline]
    pub(super) fn counted(arities: I, total: usize) -> Option<Self> {
        let (mut fixed, mut variable, mut most) = (0, 0, usize::MAX);
        for arity in arities.clone() {
            match arity {
                Arity::One => fixed += 1,
                Arity::Optional => (variable, most) = (variable + 1, 1),
                Arity::Variadic => variable += 1,
            }
        }
        let spare = total.checked_sub(fixed)?;
        let shared = if variable > 1 { spare / variable } else { spare };
        (shared * variable == spare && shared <= most).then_some(Ranges {
            arities,
            segments: &[],
            shared,
            start: 0,
        })
    }

    /// Takes the sizes from the field `segments`, if there is one. `None` if they do not add up to `total`.
    #[inline]
    fn new(op: Op<'a>, arities: I, segments: Option<usize>, total: usize) -> Option<Self> {
        let Some(field) = segments else { return Self::counted(arities, total) };
        let array = op
            .field(field)?
            .as_dense_array()
            .filter(|array| array.element_type() == TypeId::I32)?;
        let segments = array.as_i64s()?;
        let suits = |(arity, &size): (Arity, &i64)| match arity {
            Arity::One => size == 1,
            Arity::Optional => size == 0 || size == 1,
            Arity::Variadic => size >= 0,
        };
        let valid = segments.len() == arities.clone().count()
            && arities.clone().zip(segments).all(suits)
            && usize::try_from(segments.iter().sum::<i64>()) == Ok(total);
        valid.then_some(Ranges { arities, segments, shared: 0, start: 0 })
    }
}

impl<I: Iterator<Item = Arity>> Iterator for Ranges<'_, I> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        let size = match (self.arities.next()?, self.segments.split_off_first()) {
            (_, Some(&size)) => size as usize,
            (Arity::One, None) => 1,
            (_, None) => self.shared,
        };
        self.start += size;
        Some(self.start - size..self.start)
    }
}

/// Each gives `None` if the op's parts do not suit its declaration.
impl OpDef {
    #[inline]
    pub(crate) fn operand_ranges(
        &self,
        op: Op<'_>,
    ) -> Option<impl Iterator<Item = Range<usize>> + Clone> {
        Ranges::new(
            op,
            self.operands.iter().map(|group| group.arity),
            self.operand_segments,
            op.operands().len(),
        )
    }

    #[inline]
    pub(crate) fn result_ranges(
        &self,
        op: Op<'_>,
    ) -> Option<impl Iterator<Item = Range<usize>> + Clone> {
        Ranges::new(
            op,
            self.results.iter().map(|group| group.arity),
            self.result_segments,
            op.results().len(),
        )
    }

    #[inline]
    pub(crate) fn region_ranges(
        &self,
        op: Op<'_>,
    ) -> Option<impl Iterator<Item = Range<usize>> + Clone> {
        Ranges::counted(self.regions.iter().map(|group| group.arity), op.regions().len())
    }

    #[inline]
    pub(crate) fn successor_ranges(
        &self,
        op: Op<'_>,
    ) -> Option<impl Iterator<Item = Range<usize>> + Clone> {
        Ranges::counted(self.successors.iter().map(|group| group.arity), op.successors().len())
    }
}

/// Each gives `None` if the op is undeclared, has no such group, or has parts that do not suit its declaration.
impl Op<'_> {
    /// The positions of the operands in a declared group.
    #[inline]
    pub fn operand_group(self, group: usize) -> Option<Range<usize>> {
        self.def()?.operand_ranges(self)?.nth(group)
    }

    /// The positions of the results in a declared group.
    #[inline]
    pub fn result_group(self, group: usize) -> Option<Range<usize>> {
        self.def()?.result_ranges(self)?.nth(group)
    }

    /// The positions of the regions in a declared group.
    pub fn region_group(self, group: usize) -> Option<Range<usize>> {
        self.def()?.region_ranges(self)?.nth(group)
    }

    /// The positions of the successors in a declared group.
    pub fn successor_group(self, group: usize) -> Option<Range<usize>> {
        self.def()?.successor_ranges(self)?.nth(group)
    }
}
