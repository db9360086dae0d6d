//! Finding a place for new ops where every definition dominates its uses.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::machine::{Edit, Replacement};
use super::validation::{Objection, Verdict, distinct};
use super::{Machine, Refusal};
use crate::ir::{Arena, Ix};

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
            // A replacement could take the value to further blocks, which the tree has to know.
            && self.requests.replacements.is_empty()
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
            let (erased, tried) = (self.erased_places(), self.anchor);
            if erased.iter().any(|place| *place != tried && self.suits(*place))
                || self.places_after_definitions(&erased).into_iter().any(|place| self.suits(place))
            {
                return Ok(());
            }
        }
        Err(Objection::Unfit(Refusal::NotDominated(self.name(offender))))
    }

    /// Moves the new ops to before `place`, and tells whether they can stay there.
    fn suits(&mut self, place: Ix) -> bool {
        for index in 0..self.drafts.len() {
            self.move_op(self.drafts[index], place);
        }
        self.first_undominated().is_none()
    }

    fn erased_places(&self) -> SmallVec<Ix, 8> {
        let (arena, drafts) = (self.arena(), distinct(self.drafts.iter().copied()));
        let is_outside = |op: &Ix| {
            !std::iter::successors(Some(*op), |op| arena.parent_op(*op))
                .any(|op| drafts.binary_search_by_key(&op.0, |draft| draft.0).is_ok())
        };
        self.requests.erasures.iter().copied().filter(is_outside).take(MAX_ERASED_PLACES).collect()
    }

    fn places_after_definitions(&mut self, erased: &[Ix]) -> Vec<Ix> {
        let mut dominance = std::mem::take(&mut self.dominance);
        let (arena, drafts): (_, FxHashSet<Ix>) =
            (self.arena(), self.drafts.iter().copied().collect());

        // For each of their blocks, the last op that defines something needed, or else the block.
        let mut last: FxHashMap<Ix, Ix> =
            erased.iter().map(|op| arena.cold(*op).block).map(|block| (block, block)).collect();
        for value in self.drafts.iter().flat_map(|op| arena.operands(*op)) {
            if let Some(definer) = arena.defining_op(value).some().filter(|op| !drafts.contains(op))
                && let Some(last) = last.get_mut(&arena.cold(definer).block)
                && !(arena[*last].is_op()
                    && dominance.dominates(self.value_at(value), self.op_at(*last)))
            {
                *last = definer;
            }
        }
        let mut places = Vec::new();
        for op in erased {
            let later = std::iter::successors(last.remove(&arena.cold(*op).block), |op| {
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
        let offender = self.search_undominated(&mut |value, user| {
            !is_just_before(self.arena(), value, user)
                && !self.reaches_branch(value, user)
                && !dominance.dominates(self.value_at(value), self.op_at(user))
        });
        self.dominance = dominance;
        offender
    }

    fn search_undominated(&self, is_bad: &mut impl FnMut(Ix, Ix) -> bool) -> Option<Ix> {
        let arena = self.arena();
        let after_commit = |value: Ix| self.replacement(value).unwrap_or(value);
        for &op in self.drafts.iter().chain(&self.moved_ops()) {
            let mut misuses = |user: &Ix| {
                arena[*user].is_op()
                    && !self.is_doomed(*user)
                    && arena.operands(*user).any(|value| is_bad(after_commit(value), *user))
            };
            let offender = if arena.regions_of(op).is_empty() {
                Some(op).filter(&mut misuses)
            } else {
                arena.with_nested(&[op]).into_iter().find(misuses)
            };
            if offender.is_some() {
                return offender;
            }
            // Without edits, only new ops use new ones, and this loop comes to those.
            if !self.requests.edits.is_empty() {
                for result in arena.results(op) {
                    if let Some(user) =
                        self.staying_users(result).find(|user| is_bad(result, *user))
                    {
                        return Some(user);
                    }
                }
            }
        }
        for edit in &self.requests.edits {
            if let Edit::Operand { at, .. } = *edit
                && let user = arena.user(at)
                && !self.is_doomed(user)
                && is_bad(after_commit(arena.used_at(at)), user)
            {
                return Some(user);
            }
        }
        self.requests.replacements.iter().find_map(|&Replacement { old, new, .. }| {
            // What dominates the old definition dominates all its uses.
            let suffices = !is_bad(new, arena.defining_op(old));
            if suffices { None } else { self.staying_users(old).find(|user| is_bad(new, *user)) }
        })
    }
}

/// Whether `value` is an argument of the block of `user`, or comes from one of the few ops before it. Most questions of
/// dominance end here, with no need to number the block.
#[inline]
fn is_just_before(arena: &Arena, value: Ix, user: Ix) -> bool {
    const FEW: usize = 6;
    let Some(definer) = arena.defining_op(value).some() else {
        return arena[value].owner() == arena.cold(user).block;
    };
    let before = |op: &Ix| Some(arena[*op].prev).filter(|op| arena[*op].is_op());
    std::iter::successors(before(&user), before).take(FEW).any(|op| op == definer)
}
