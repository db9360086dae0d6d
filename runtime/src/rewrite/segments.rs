//! The groups of operands and results that a loaded pattern names, on ops that may not be declared.

use std::ops::Range;

use drr_compiler::Word;

use super::Machine;
use crate::def::Arity;
use crate::ir::Ix;
use crate::{Op, TypeId};

#[derive(Clone, Copy)]
enum Side {
    Operands,
    Results,
}

impl Side {
    fn count(self, op: Op<'_>) -> usize {
        match self {
            Side::Operands => op.operands().len(),
            Side::Results => op.results().len(),
        }
    }

    /// Where a group is. See the primitive `operand_segment`.
    fn segment(self, op: Op<'_>, index: usize, after: usize, one: bool) -> Option<Range<usize>> {
        if let Some(def) = op.def() {
            let (groups, sizes, group): (_, _, fn(_, _) -> _) = match self {
                Side::Operands => (def.operands, def.operand_segments, Op::operand_group),
                Side::Results => (def.results, def.result_segments, Op::result_group),
            };
            if sizes.is_some() || groups.iter().filter(|it| it.arity != Arity::One).count() > 1 {
                return group(op, index);
            }
        } else if let Some(sizes) = self.recorded_sizes(op) {
            let start = sizes.get(..index)?.iter().sum::<i64>() as usize;
            return Some(start..start + *sizes.get(index)? as usize);
        }
        let end = self.count(op).checked_sub(after)?;
        let start = if one { end.checked_sub(1)? } else { index };
        (start <= end).then_some(start..end)
    }

    fn recorded_sizes(self, op: Op<'_>) -> Option<&[i64]> {
        let array = op.attr(match self {
            Side::Operands => "operandSegmentSizes",
            Side::Results => "resultSegmentSizes",
        })?;
        let sizes = array.as_dense_array().filter(|it| it.element_type() == TypeId::I32)?;
        let sizes = sizes.as_i64s().filter(|sizes| sizes.iter().all(|size| *size >= 0))?;
        (sizes.iter().sum::<i64>() == self.count(op) as i64).then_some(sizes)
    }
}

#[allow(missing_docs, reason = "documented in the table of primitives")]
impl Machine<'_> {
    pub fn operand_segment(
        &mut self,
        op: Word,
        index: Word,
        after: Word,
        one: Word,
    ) -> Option<Word> {
        self.segment(Side::Operands, op, [index, after, one])
    }

    pub fn result_segment(
        &mut self,
        op: Word,
        index: Word,
        after: Word,
        one: Word,
    ) -> Option<Word> {
        self.segment(Side::Results, op, [index, after, one])
    }

    fn segment(&mut self, side: Side, op: Word, [index, after, one]: [Word; 3]) -> Option<Word> {
        let range = side.segment(self.view_op(op), index as usize, after as usize, one != 0)?;
        let arena = &self.module.home;
        Some(self.lists.add(range.map(|index| match side {
            Side::Operands => arena.operand(Ix(op), index).0,
            Side::Results => arena.result(Ix(op), index).0,
        })))
    }
}
