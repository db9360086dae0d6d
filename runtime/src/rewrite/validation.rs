//! Checking a whole rewrite before any of the old IR goes.

use std::cell::LazyCell;

use drr_compiler::pattern::Checks;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::error::name_of;
use super::machine::{Edit, Replacement};
use super::{Machine, Refusal};
use crate::def::compatible;
use crate::ir::{Extra, Flags, Ix};
use crate::verify::Problem;

/// Why a rewrite cannot be committed.
pub(super) enum Objection {
    /// It would change nothing.
    NoChange,
    /// It does not suit this place. For a rule from a macro, that is no match.
    Unfit(Refusal),
    /// The rule is wrong.
    Error(Refusal),
}

pub(super) type Verdict = Result<(), Objection>;

pub(super) fn distinct(nodes: impl IntoIterator<Item = Ix>) -> SmallVec<Ix, 8> {
    let mut nodes = SmallVec::from_iter(nodes);
    nodes.sort_unstable_by_key(|node: &Ix| node.0);
    nodes.dedup();
    nodes
}

impl Machine<'_> {
    /// Leaves `Flags::DOOMED` on what the rewrite erases.
    pub(super) fn validate(&mut self, checks: Checks) -> Verdict {
        let requests = &self.requests;
        let is_idle = |op: &Ix| self.op_at(*op).is_pure();
        if requests.erasures.is_empty()
            && !self.edits_change_something()
            && self.drafts.iter().all(is_idle)
        {
            return Err(Objection::NoChange);
        }
        self.mark_doomed()?;
        self.follow_replacements()?;
        self.check_draft_operands(checks)?;
        self.check_remaining_uses()?;
        self.requests.may_retype |= !checks.has(Checks::TYPES);
        if !self.requests.may_retype {
            self.check_types()?;
        }
        if checks.has(Checks::DOMINANCE) {
            self.place_drafts()?;
        }
        if self.is_straight_line() {
            if self.symbol_users.is_some() {
                self.note_symbol_users();
            }
            return if checks.has(Checks::VERIFY) { self.verify_drafts() } else { Ok(()) };
        }
        self.check_terminators()?;
        self.check_symbols()?;
        if checks.has(Checks::VERIFY) {
            self.verify_touched()?;
        }
        self.check_new_branches()
    }

    /// Whether it only builds and erases ops in the middle of blocks, none with a region, successor or name.
    fn is_straight_line(&self) -> bool {
        let arena = self.arena();
        let is_straight = |op: &Ix| {
            let is_bare = |it: &Extra| {
                it.regions.is_empty() && it.successors.is_empty() && it.symbol.is_none()
            };
            !arena[*op].flags.has(Flags::TERMINATOR)
                && arena[arena[*op].next].is_op()
                && arena.extra(*op).is_none_or(is_bare)
        };
        self.requests.edits.is_empty()
            && self.requests.erasures.iter().all(is_straight)
            && self.drafts.iter().all(is_straight)
    }

    /// False if each edit in place was taken back by a later one.
    fn edits_change_something(&self) -> bool {
        let arena = self.arena();
        // Only the first edit of a place knows what was there before the rewrite.
        let mut seen = FxHashSet::default();
        self.requests.edits.iter().any(|edit| {
            let (place, differs) = match *edit {
                Edit::Operand { at, old } => (at.0, arena.used_at(at) != old),
                Edit::Type { value, old } => (value.0, arena[value].ty != old),
                Edit::Attributes { op, properties, attributes } => {
                    (op.0, self.all_attributes(op) != (properties, attributes))
                }
                Edit::Move { op, next } => (op.0, arena[op].next != next),
                Edit::Regions { .. } => return true,
            };
            let key = (std::mem::discriminant(edit), place);
            if !differs {
                seen.insert(key);
            }
            differs && !seen.contains(&key)
        })
    }

    /// The ops that `pick` finds in the edits, each once.
    pub(super) fn edited(&self, pick: impl Fn(&Edit) -> Option<Ix>) -> SmallVec<Ix, 8> {
        let edits = &self.requests.edits;
        if edits.is_empty() { SmallVec::new() } else { distinct(edits.iter().filter_map(pick)) }
    }

    pub(super) fn moved_ops(&self) -> SmallVec<Ix, 8> {
        self.edited(|edit| if let Edit::Move { op, .. } = edit { Some(*op) } else { None })
    }

    pub(super) fn name(&self, op: Ix) -> String {
        name_of(self.op_at(op))
    }

    pub(super) fn invalid(&self, op: Ix, problem: &Problem) -> Objection {
        Objection::Unfit(Refusal::Invalid(format!("'{}' op {problem}", self.name(op))))
    }

    /// Whether `op` goes with the rewrite, by itself or inside another.
    #[inline]
    pub(super) fn is_doomed(&self, op: Ix) -> bool {
        self.arena()[op].flags.has(Flags::DOOMED)
            || (self.requests.erases_regions && self.is_inside_doomed(op))
    }

    fn is_inside_doomed(&self, op: Ix) -> bool {
        let arena = self.arena();
        std::iter::successors(arena.parent_op(op), |op| arena.parent_op(*op))
            .any(|op| arena[op].flags.has(Flags::DOOMED))
    }

    fn mark_doomed(&mut self) -> Verdict {
        for index in 0..self.requests.erasures.len() {
            let op = self.requests.erasures[index];
            if self.arena()[op].flags.has(Flags::DOOMED) {
                return Err(Objection::Error(Refusal::ErasedTwice(self.name(op))));
            }
            self.module.home[op].flags.set(Flags::DOOMED, true);
        }
        // An op that gave up a region is no longer valid, so it has to go too.
        for edit in &self.requests.edits {
            if let Edit::Regions { from: (donor, _), .. } = *edit
                && !self.module.home[donor].flags.has(Flags::DOOMED)
            {
                self.module.home[donor].flags.set(Flags::DOOMED, true);
                self.requests.erasures.push(donor);
            }
        }
        let has_regions = |op: &Ix| !self.arena().regions_of(*op).is_empty();
        self.requests.erases_regions = self.requests.erasures.iter().any(has_regions);
        if !self.requests.erases_regions {
            return Ok(());
        }
        // What is inside another goes with that.
        let is_inside = |op: &Ix| self.is_inside_doomed(*op);
        let (inside, outermost): (SmallVec<Ix, 4>, SmallVec<Ix, 4>) =
            self.requests.erasures.iter().copied().partition(is_inside);
        inside.into_iter().for_each(|op| self.module.home[op].flags.set(Flags::DOOMED, false));
        self.requests.erasures.clear();
        self.requests.erasures.extend(outermost);
        Ok(())
    }

    /// Where a replacement is itself replaced, goes on to the value that stays.
    fn follow_replacements(&mut self) -> Verdict {
        self.requests.replacements.sort_unstable_by_key(|it| it.old.0);
        let count = self.requests.replacements.len();
        for first in 0..count {
            let Replacement { old, mut new, .. } = self.requests.replacements[first];
            if new != old && !self.is_doomed_value(new) {
                continue;
            }
            let mut chain = SmallVec::<usize, 4>::from_elem(first, 1);
            while new != old && self.is_doomed_value(new) {
                let Some(next) = self.replacement_index(new).filter(|_| chain.len() <= count)
                else {
                    let op = self.name(self.arena().defining_op(old));
                    return Err(Objection::Error(Refusal::UsesErased(op)));
                };
                chain.push(next);
                new = self.requests.replacements[next].new;
            }
            if new == old {
                return Err(Objection::NoChange);
            }
            for link in chain {
                self.requests.replacements[link].new = new;
            }
        }
        Ok(())
    }

    /// The op that defines a value, or holds its block.
    #[inline]
    pub(super) fn value_owner(&self, value: Ix) -> Option<Ix> {
        let arena = self.arena();
        arena.defining_op(value).some().or_else(|| arena.block_owner(arena[value].owner()))
    }

    #[inline]
    fn is_doomed_value(&self, value: Ix) -> bool {
        self.value_owner(value).is_some_and(|owner| self.is_doomed(owner))
    }

    /// `follow_replacements` has sorted them.
    fn replacement_index(&self, value: Ix) -> Option<usize> {
        self.requests.replacements.binary_search_by_key(&value.0, |it| it.old.0).ok()
    }

    pub(super) fn replacement(&self, value: Ix) -> Option<Ix> {
        self.replacement_index(value).map(|index| self.requests.replacements[index].new)
    }

    /// The ops that use `value` and stay.
    pub(super) fn staying_users(&self, value: Ix) -> impl Iterator<Item = Ix> {
        self.arena()
            .uses(value)
            .map(|at| self.arena().user(at))
            .filter(|user| !self.is_doomed(*user))
    }

    /// A new op may use a value that is replaced later, as an old one may, unless the replacement could depend on it.
    fn check_draft_operands(&self, checks: Checks) -> Verdict {
        let arena = self.arena();
        let positions: LazyCell<FxHashMap<Ix, u32>, _> =
            LazyCell::new(|| self.drafts.iter().copied().zip(0..).collect());
        let is_handed_on = |value: Ix, user: u32| {
            self.replacement_index(value).is_some_and(|index| {
                let Replacement { new, drafts, .. } = self.requests.replacements[index];
                let definer = positions.get(&arena.defining_op(new));
                checks.has(Checks::DOMINANCE)
                    && user < drafts
                    && definer.is_none_or(|it| *it < user)
            })
        };
        for (at, &draft) in (0..).zip(&self.drafts).filter(|(_, draft)| !self.is_doomed(**draft)) {
            let is_erased = |value: &Ix| self.is_doomed_value(*value) && !is_handed_on(*value, at);
            let Some(value) = arena.operands(draft).find(is_erased) else { continue };
            if !self.op_at(draft).parent_region().is_some_and(|region| region.is_graph()) {
                let op = arena.defining_op(value).some().unwrap_or(self.root);
                return Err(Objection::Unfit(Refusal::UsesErased(self.name(op))));
            }
        }
        Ok(())
    }

    fn check_remaining_uses(&self) -> Verdict {
        let arena = self.arena();
        for &op in &self.requests.erasures {
            for result in arena.results(op) {
                if self.replacement(result).is_none()
                    && let Some(user) = self.staying_users(result).next()
                {
                    let gave_region =
                        |edit: &Edit| matches!(edit, Edit::Regions { from, .. } if from.0 == op);
                    return Err(Objection::Unfit(if self.requests.edits.iter().any(gave_region) {
                        Refusal::RegionInUse(self.name(op))
                    } else {
                        Refusal::StillUsed { op: self.name(op), user: self.name(user) }
                    }));
                }
            }
        }
        Ok(())
    }

    fn check_types(&mut self) -> Verdict {
        for index in 0..self.requests.replacements.len() {
            let Replacement { old, new, .. } = self.requests.replacements[index];
            if !self.can_replace(old.0, new.0) {
                let [old, new] = [old, new].map(|value| self.value_at(value).ty().to_string());
                return Err(Objection::Unfit(Refusal::TypeChanged { old, new }));
            }
        }
        Ok(())
    }

    /// Whether the dialect of `old` takes the two types as the same, and all users of `old` would verify with `new`.
    #[cold]
    pub(super) fn accepts_other_type(&mut self, old: Ix, new: Ix) -> bool {
        let (old_type, new_type) = (self.arena()[old].ty, self.arena()[new].ty);
        let def = self.value_at(old).defining_op().and_then(|op| op.def());
        if !def.is_some_and(|def| compatible(def, self.cx.ty(old_type), self.cx.ty(new_type))) {
            return false;
        }
        self.module.home[old].ty = new_type;
        let mut seen = FxHashSet::default();
        let accepted = self
            .staying_users(old)
            .all(|user| !seen.insert(user) || self.check_in_place(user).is_ok());
        self.module.home[old].ty = old_type;
        accepted
    }
}
