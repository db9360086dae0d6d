//! Finding a place for new ops where every definition dominates its uses.

use smallvec::SmallVec;

use super::machine::Edit;
use super::validation::{Objection, Verdict};
use super::{Machine, Refusal};
use crate::ir::Ix;

impl Machine<'_> {
    /// Leaves the new ops where they are if that will do. Otherwise tries before each erased op, and then right after
    /// the last definition that they need, if that is in the block of an erased op: new ops never leave the control
    /// of all the old ones.
    pub(super) fn place_drafts(&mut self) -> Verdict {
        let Some(offender) = self.first_undominated() else { return Ok(()) };
        if !self.requests.placed && !self.drafts.is_empty() {
            let arena = self.arena();
            let is_home =
                |block: Ix| self.requests.erasures.iter().any(|op| arena.cold(*op).block == block);
            let needed = self.drafts.iter().flat_map(|op| arena.operands(*op));
            let after_definitions = needed
                .filter(|value| is_home(arena.defining_block(*value)))
                .map(|value| arena.defining_op(value).some().unwrap_or(arena[value].owner()))
                .filter(|definer| !self.drafts.contains(definer))
                .map(|definer| {
                    std::iter::successors(Some(definer), |at| Some(arena[*at].next)).skip(1)
                })
                .filter_map(|mut later| later.find(|op| !self.drafts.contains(op)));
            let places: SmallVec<[Ix; 8]> =
                self.requests.erasures.iter().copied().chain(after_definitions).collect();
            for place in places {
                if self.drafts.iter().any(|op| {
                    *op == place || self.arena().encloses(*op, self.arena().cold(place).block)
                }) {
                    continue;
                }
                for index in 0..self.drafts.len() {
                    self.move_op(self.drafts[index], place);
                }
                if self.first_undominated().is_none() {
                    return Ok(());
                }
            }
        }
        Err(Objection::Unfit(Refusal::NotDominated(self.name(offender))))
    }

    /// An op that, after the commit, would use a value which does not dominate it.
    fn first_undominated(&mut self) -> Option<Ix> {
        let mut dominance = std::mem::take(&mut self.dominance);
        let arena = self.arena();
        let mut is_bad =
            |value: Ix, user: Ix| !dominance.dominates(self.value_at(value), self.op_at(user));
        let mut check_op = |op: Ix| {
            let tree = if arena.regions_of(op).is_empty() {
                Vec::new()
            } else {
                arena.with_nested(&[op]).split_off(1)
            };
            for user in std::iter::once(op)
                .chain(tree)
                .filter(|user| arena[*user].is_op() && !self.is_doomed(*user))
            {
                if arena
                    .operands(user)
                    .any(|value| is_bad(self.replacement(value).unwrap_or(value), user))
                {
                    return Some(user);
                }
            }
            arena
                .results(op)
                .find_map(|result| self.staying_users(result).find(|user| is_bad(result, *user)))
        };
        let edited = self.requests.edits.iter().filter_map(|edit| match *edit {
            Edit::Operand { at, .. } => Some(arena.user(at)),
            Edit::Move { op, .. } => Some(op),
            _ => None,
        });
        let offender =
            self.drafts.iter().copied().chain(edited).find_map(&mut check_op).or_else(|| {
                self.requests.replacements.iter().find_map(|&(old, new)| {
                    // What dominates the old definition dominates all its uses.
                    let suffices = !is_bad(new, arena.defining_op(old));
                    if suffices {
                        None
                    } else {
                        self.staying_users(old).find(|user| is_bad(new, *user))
                    }
                })
            });
        self.dominance = dominance;
        offender
    }
}
