//! Finding a place for new ops where every definition dominates its uses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::machine::Edit;
use super::validation::{Objection, Verdict};
use super::{Machine, Refusal};
use crate::ir::Ix;

/// Each place that is tried costs a look at the whole rewrite, and a rule in plain Rust may erase any number of ops.
const MAX_ERASED_PLACES: usize = 32;

impl Machine<'_> {
    /// Whether `value` dominates the block of `user` because the matched branch there uses it, or the first op of a
    /// successor does. Each change of a branch discards the dominator tree, and this saves building it again.
    fn reaches_branch(&self, value: Ix, user: Ix) -> bool {
        let (arena, root) = (self.arena(), self.root);
        let (block, home) = (arena.cold(user).block, arena.defining_block(value));
        let uses_value = |op: Ix| {
            arena[op].is_op()
                && !self.drafts.contains(&op)
                && arena.operands(op).any(|it| it == value)
        };
        arena.successors(root).len() > 0
            && self.requests.edits.is_empty()
            && block == arena.cold(root).block
            && block != home
            && (uses_value(root)
                || arena.successors(root).any(|next| next != home && uses_value(arena[next].next)))
    }

    /// Leaves the new ops where they are if that will do. Otherwise tries before each erased op, and then right after
    /// the last definition that they need, if that is in the block of an erased op: new ops never leave the control
    /// of all the old ones.
    pub(super) fn place_drafts(&mut self) -> Verdict {
        let Some(offender) = self.first_undominated() else { return Ok(()) };
        // A move is undone to before its old neighbour, which may be a draft.
        if !self.requests.placed && !self.drafts.is_empty() && self.moved_ops().is_empty() {
            for place in self.other_places() {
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

    fn other_places(&mut self) -> Vec<Ix> {
        let mut dominance = std::mem::take(&mut self.dominance);
        let (arena, drafts): (_, FxHashSet<Ix>) =
            (self.arena(), self.drafts.iter().copied().collect());
        let is_outside = |op: &Ix| {
            !std::iter::successors(Some(*op), |op| arena.parent_op(*op))
                .any(|op| drafts.contains(&op))
        };
        let mut places: Vec<Ix> = self
            .requests
            .erasures
            .iter()
            .copied()
            .filter(is_outside)
            .take(MAX_ERASED_PLACES)
            .collect();

        // For each of their blocks, the last op that defines something needed, or else the block.
        let mut last: FxHashMap<Ix, Ix> =
            places.iter().map(|op| arena.cold(*op).block).map(|block| (block, block)).collect();
        for value in self.drafts.iter().flat_map(|op| arena.operands(*op)) {
            if let Some(definer) = arena.defining_op(value).some().filter(|op| !drafts.contains(op))
                && let Some(last) = last.get_mut(&arena.cold(definer).block)
                && !(arena[*last].is_op()
                    && dominance.dominates(self.value_at(value), self.op_at(*last)))
            {
                *last = definer;
            }
        }
        for index in 0..places.len() {
            let later =
                std::iter::successors(last.remove(&arena.cold(places[index]).block), |op| {
                    Some(arena[*op].next)
                });
            places.extend(later.skip(1).find(|op| !drafts.contains(op)));
        }
        self.dominance = dominance;
        places
    }

    /// An op that, after the commit, would use a value which does not dominate it.
    fn first_undominated(&mut self) -> Option<Ix> {
        let mut dominance = std::mem::take(&mut self.dominance);
        let arena = self.arena();
        let mut is_bad = |value: Ix, user: Ix| {
            !self.reaches_branch(value, user)
                && !dominance.dominates(self.value_at(value), self.op_at(user))
        };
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
        let offender = self.drafts.iter().copied().chain(self.moved_ops()).find_map(&mut check_op);
        let offender = offender
            .or_else(|| {
                self.requests.edits.iter().find_map(|edit| {
                    let Edit::Operand { at, .. } = *edit else { return None };
                    let (value, user) = (arena.used_at(at), arena.user(at));
                    (!self.is_doomed(user)
                        && is_bad(self.replacement(value).unwrap_or(value), user))
                    .then_some(user)
                })
            })
            .or_else(|| {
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
