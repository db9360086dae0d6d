//! Checking that the ops and blocks which a rewrite touches would still verify.

use smallvec::SmallVec;

use super::error::name_of;
use super::machine::Edit;
use super::validation::{Objection, Verdict, distinct};
use super::{Machine, Refusal};
use crate::ir::{Flags, Ix, Node};
use crate::verify::{self, Problem};
use crate::{AttrId, TypeId};

/// The result type, field and operand types of a plain op.
pub(super) type Signature = (TypeId, Option<AttrId>, [Option<TypeId>; Node::OPERANDS]);

impl Machine<'_> {
    /// Checks an op by itself and, if it is a terminator, the op whose region it ends.
    pub(super) fn check_in_place(&self, ix: Ix) -> Verdict {
        let op = self.op_at(ix);
        verify::check_op(op).map_err(|problem| self.invalid(ix, &problem))?;
        match op
            .parent()
            .filter(|_| op.next().is_none() && op.def().is_some_and(|def| def.terminator))
        {
            Some(parent) => verify::check_op(parent).map_err(|problem| self.invalid(ix, &problem)),
            None => Ok(()),
        }
    }

    fn ends_block(&self, op: Ix) -> bool {
        let arena = self.arena();
        arena[op].is_op()
            && (arena[op].flags.has(Flags::TERMINATOR) || arena.successors(op).len() > 0)
    }

    /// The nearest neighbour that stays, or the block at either end.
    fn staying_neighbour(&self, op: Ix, step: impl Fn(&Node) -> Ix) -> Ix {
        let arena = self.arena();
        let mut at = step(&arena[op]);
        while arena[at].flags.has(Flags::DOOMED) {
            at = step(&arena[at]);
        }
        at
    }

    /// Checks that blocks end as they must.
    pub(super) fn check_terminators(&self) -> Verdict {
        for op in
            self.drafts.iter().copied().chain(self.moved_ops()).filter(|op| !self.is_doomed(*op))
        {
            let (before, after) = (
                self.staying_neighbour(op, |it| it.prev),
                self.staying_neighbour(op, |it| it.next),
            );
            if self.ends_block(before) {
                return Err(self.invalid(before, &Problem::TerminatorNotLast));
            }
            if self.ends_block(op) && self.arena()[after].is_op() {
                return Err(self.invalid(op, &Problem::TerminatorNotLast));
            }
            self.check_successors(op)?;
        }
        for block in self.changed_ends() {
            let region = self.op_at(self.root).block_at(block).region();
            let may_lack =
                region.has_one_block() && region.op().def().is_none_or(|def| def.no_terminator);
            let last = self.staying_neighbour(block, |node| node.prev);
            if !may_lack && (last == block || self.def(last.0).is_some_and(|def| !def.terminator)) {
                return Err(Objection::Unfit(Refusal::Invalid(
                    "a block would have no terminator".to_owned(),
                )));
            }
        }
        Ok(())
    }

    /// The blocks that stay, and whose last op may have changed.
    fn changed_ends(&self) -> SmallVec<Ix, 8> {
        let arena = self.arena();
        let vacated =
            self.edited(|edit| if let Edit::Move { next, .. } = edit { Some(*next) } else { None });
        let ops =
            self.requests.erasures.iter().chain(&self.drafts).copied().chain(self.moved_ops());
        let stays =
            |block: &Ix| !arena.block_owner(*block).is_some_and(|owner| self.is_doomed(owner));
        distinct(
            ops.map(|op| arena[op].next)
                .chain(vacated)
                .filter(|next| !arena[*next].is_op())
                .filter(stays),
        )
    }

    fn check_successors(&self, op: Ix) -> Verdict {
        let view = self.op_at(op);
        for (index, block) in view.successors().enumerate() {
            if Some(block.region()) != view.parent_region() {
                return Err(self.invalid(op, &Problem::SuccessorOutsideRegion(index)));
            }
            if block.is_entry() {
                return Err(self.invalid(op, &Problem::BranchToEntry));
            }
        }
        Ok(())
    }

    pub(super) fn verify_touched(&mut self) -> Verdict {
        // The `verify` of a block's owner must see the op that will be last.
        let (arena, ends) = (self.arena(), self.changed_ends());
        let backwards = |block: &Ix| {
            std::iter::successors(Some(arena[*block].prev), |op| Some(arena[*op].prev))
        };
        let trailing = ends.iter().flat_map(|block| {
            backwards(block).take_while(|op| arena[*op].flags.has(Flags::DOOMED))
        });
        let hidden = distinct(
            trailing
                .chain(self.requests.erasures.iter().copied().filter(|op| self.ends_block(*op))),
        );
        hidden.iter().for_each(|op| self.module.home.unlink_op(*op));
        let verdict = self
            .verify_drafts()
            .and_then(|()| self.verify_edited())
            .and_then(|()| self.verify_owners(&ends));
        hidden.iter().rev().for_each(|op| self.module.home.relink_op(*op));
        verdict
    }

    fn verify_owners(&self, blocks: &[Ix]) -> Verdict {
        blocks
            .iter()
            .try_for_each(|block| check_view(self.op_at(self.root).block_at(*block).region().op()))
    }

    /// A short cut for a new op that is all in one node. If it says no, the op may still be valid.
    #[inline]
    pub(super) fn is_plainly_valid(&mut self, draft: Ix) -> bool {
        let (arena, node) = (self.arena(), &self.arena()[draft]);
        if !node.is_plain() || node.flags.has(Flags::TERMINATOR) {
            return false;
        }
        let types = node.operands.map(|operand| operand.some().map(|operand| arena[operand].ty));
        let (kind, signature) = (node.kind as usize, Some((node.ty, node.field, types)));
        if !node.flags.has(Flags::DECLARED) || self.verified.get(kind) == Some(&signature) {
            return true;
        }
        let Some(def) = self.def(draft.0).filter(|_| self.verify(draft.0)) else { return false };
        if def.verify.is_none() && def.parents.is_empty() && !def.symbol {
            self.verified.resize(self.verified.len().max(kind + 1), None);
            self.verified[kind] = signature;
        }
        true
    }

    pub(super) fn verify_drafts(&mut self) -> Verdict {
        for index in 0..self.drafts.len() {
            let op = self.drafts[index];
            if self.is_doomed(op) || self.is_plainly_valid(op) {
                continue;
            }
            self.check_in_place(op)?;
            if !self.arena().regions_of(op).is_empty() {
                verify::check_tree(self.op_at(op))
                    .map_err(|error| Objection::Unfit(Refusal::Invalid(error.message())))?;
            }
        }
        Ok(())
    }

    fn verify_edited(&self) -> Verdict {
        let (arena, checks_types) = (self.arena(), !self.requests.may_retype);
        // Apart from Rust code, only the types of an op's operands bear on whether it is valid.
        let sees_values = |op: Ix| self.def(op.0).is_some_and(|def| def.verify.is_some());
        let mut ops = self.edited(|edit| match *edit {
            Edit::Operand { at, old } if checks_types => Some(arena.user(at))
                .filter(|op| arena[old].ty != arena[arena.used_at(at)].ty || sees_values(*op)),
            Edit::Attributes { op, .. } | Edit::Move { op, .. } => Some(op),
            _ => None,
        });
        for value in self.edited(|edit| match *edit {
            Edit::Type { value, .. } if checks_types => Some(value),
            _ => None,
        }) {
            ops.extend(self.value_owner(value).into_iter().chain(self.staying_users(value)));
            let block = self.value_at(value).is_argument().then(|| arena[value].owner());
            ops.extend(block.into_iter().flat_map(|block| self.staying_users(block)));
        }
        distinct(ops).into_iter().filter(|op| !self.is_doomed(*op)).try_for_each(|op| {
            self.check_in_place(op)?;
            // A terminator is checked against the op around it.
            let mut ends = self
                .op_at(op)
                .regions()
                .flat_map(|region| region.blocks())
                .filter_map(|block| block.last());
            ends.try_for_each(check_view)
        })
    }
}

pub(super) fn check_view(op: crate::Op<'_>) -> Verdict {
    verify::check_op(op).map_err(|problem| {
        Objection::Unfit(Refusal::Invalid(format!("'{}' op {problem}", name_of(op))))
    })
}
