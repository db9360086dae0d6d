//! The primitives that end a rewrite.

use drr_compiler::pattern::Checks;
use drr_compiler::{NONE, Word};

use super::machine::{Edit, Replacement};
use super::validation::Objection;
use super::{Effects, Machine, Refusal};
use crate::ir::{Flags, Ix, Node};

#[allow(missing_docs, reason = "documented in the table of primitives")]
impl Machine<'_> {
    #[inline]
    pub fn can_replace(&mut self, old: Word, new: Word) -> bool {
        self.type_of(old) == self.type_of(new) || self.accepts_other_type(Ix(old), Ix(new))
    }

    /// The commit of most rules: all that `commit` would check, the macro has proved.
    #[inline(never)]
    pub fn replace_root(&mut self, op: Word, value: Word) -> bool {
        if op == value || self.refusal.is_some() {
            return false;
        }
        if self.symbol_users.is_some() {
            self.note_symbol_users();
        }
        let (op, effects) = (Ix(op), &mut self.effects);
        self.module
            .home
            .replace_uses(op, Ix(value), |at, holder| effects.note_moved_use(at, holder));
        self.queue_drafts();
        self.erase_now(op);
        true
    }

    pub fn replace(&mut self, op: Word, values: Word) {
        self.require(
            self.lists.get(values).iter().all(|new| *new == NONE || self.is_value(*new)),
            "a value",
        );
        let (arena, values) = (&self.module.home, self.lists.get(values));
        let (expected, found) = (arena.result_count(Ix(op)), values.len());
        let pairs = arena.results(Ix(op)).zip(values).filter(|(_, new)| **new != NONE);
        let drafts = self.drafts.len() as u32;
        let replacements = pairs.map(|(old, new)| Replacement { old, new: Ix(*new), drafts });
        self.requests.replacements.extend(replacements);
        self.erase(op);
        if expected != found {
            self.refuse(Refusal::WrongCount { expected, found });
        }
    }

    pub fn erase(&mut self, op: Word) {
        if self.require(self.arena()[Ix(op)].is_op(), "an op") {
            self.requests.erasures.push(Ix(op));
        }
    }

    pub fn commit(&mut self, checks: Word) -> bool {
        if self.refusal.is_some() {
            return false;
        }
        let mut checks = Checks(checks);
        if self.requests.by_hand {
            checks = checks.and(Checks::VERIFY).and(Checks::DOMINANCE).and(Checks::STRICT);
        }
        let objection = self.validate(checks).err();
        for op in &self.requests.erasures {
            self.module.home[*op].flags.set(Flags::DOOMED, false);
        }
        match objection {
            None => self.apply(),
            Some(Objection::Error(reason)) => self.refuse(reason),
            Some(Objection::Unfit(Refusal::NotDominated(_)))
                if checks.has(Checks::SEVERAL_ROOTS) && !self.requests.by_hand =>
            {
                return false;
            }
            Some(Objection::Unfit(reason)) if checks.has(Checks::STRICT) => self.refuse(reason),
            Some(_) => return false,
        }
        self.refusal.is_none()
    }

    fn apply(&mut self) {
        let (arena, effects) = (&mut self.module.home, &mut self.effects);
        for edit in &self.requests.edits {
            match *edit {
                Edit::Operand { at, old } => {
                    effects.changed.push(at.node());
                    effects.note_dropped_use(old, &arena[old]);
                }
                Edit::Type { value, .. } => {
                    effects.changed.extend(
                        arena
                            .uses(value)
                            .map(|at| at.node())
                            .chain(arena.defining_op(value).some()),
                    );
                }
                Edit::Attributes { op, .. } => effects.changed.push(op),
                Edit::Move { .. } | Edit::Regions { .. } => effects.restructured = true,
            }
        }
        // A root that stays may match again.
        effects.changed.extend(Some(self.root).filter(|it| !self.requests.erasures.contains(it)));
        for Replacement { old, new, .. } in &self.requests.replacements {
            arena.replace_uses(*old, *new, |at, holder| effects.note_moved_use(at, holder));
        }
        let shapes_control =
            |op: &Ix| !arena.regions_of(*op).is_empty() || arena.successors(*op).len() > 0;
        effects.restructured |= self.drafts.iter().any(shapes_control);
        if self.requests.erasures.iter().any(|op| arena.successors(*op).len() > 0) {
            effects.restructured = true;
            self.dominance.forget_branches();
        }
        self.queue_drafts();

        let effects = &mut self.effects;
        let slot = self.module.home.slot;
        let mut dropped = |value, node: &Node| effects.note_dropped_use(value, node);
        match self.requests.erasures[..] {
            [only] => self.module.destroy_op(slot, only, dropped),
            _ => self.module.destroy(slot, &self.requests.erasures, &mut dropped),
        }
        self.end_rewrite();
    }

    #[inline(always)]
    fn queue_drafts(&mut self) {
        while let Some(op) = self.drafts.pop() {
            let node = &mut self.module.home[op];
            if self.linked.kind(node.kind).is_root || !node.is_used() || self.effects.visit_all {
                node.mark = Effects::PENDING;
                self.effects.pending.push(op);
            }
            if node.flags.has(Flags::EXTRA) {
                self.note_size(op);
            }
        }
    }

    #[cold]
    fn note_size(&mut self, op: Ix) {
        let count = self.arena().operand_count(op);
        if count > self.effects.most_operands {
            self.effects.oversize += count as u64;
        }
    }

    /// Erases an op that nothing uses.
    #[inline]
    pub(crate) fn erase_now(&mut self, op: Ix) {
        let effects = &mut self.effects;
        self.module.destroy_op(self.module.home.slot, op, |value, node| {
            effects.note_dropped_use(value, node)
        });
    }
}
