//! Checking a whole rewrite before any of the old IR goes.

use drr_compiler::pattern::Checks;
use smallvec::SmallVec;

use super::error::name_of;
use super::machine::Edit;
use super::{Machine, Refusal};
use crate::def::compatible;
use crate::ir::{Flags, Ix};
use crate::verify::{self, Problem};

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

impl Machine<'_> {
    /// Leaves `Flags::DOOMED` on what the rewrite erases.
    pub(super) fn validate(&mut self, checks: Checks) -> Verdict {
        let requests = &self.requests;
        let is_idle = |op: &Ix| self.op_at(*op).is_pure();
        if requests.erasures.is_empty()
            && requests.edits.is_empty()
            && self.drafts.iter().all(is_idle)
        {
            return Err(Objection::NoChange);
        }
        self.mark_doomed()?;
        self.follow_replacements()?;
        self.check_remaining_uses()?;
        self.requests.may_retype |= !checks.has(Checks::TYPES);
        if !self.requests.may_retype {
            self.check_types()?;
        }
        if checks.has(Checks::DOMINANCE) {
            self.place_drafts()?;
        }
        let unchecked = self.check_terminators()? | self.check_symbols()?;
        if checks.has(Checks::VERIFY) {
            self.verify_touched()?;
        }
        self.effects.unchecked |= unchecked;
        Ok(())
    }

    pub(super) fn name(&self, op: Ix) -> String {
        name_of(self.op_at(op))
    }

    fn invalid(&self, op: Ix, problem: &Problem) -> Objection {
        Objection::Unfit(Refusal::Invalid(format!("'{}' op {problem}", self.name(op))))
    }

    /// Whether `op` goes with the rewrite, by itself or inside another.
    pub(super) fn is_doomed(&self, op: Ix) -> bool {
        let arena = self.arena();
        std::iter::successors(op.some(), |op| arena.parent_op(*op))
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
        // What is inside another goes with that.
        let is_inside =
            |op: &Ix| self.arena().parent_op(*op).is_some_and(|parent| self.is_doomed(parent));
        let (inside, outermost): (SmallVec<[Ix; 4]>, SmallVec<[Ix; 4]>) =
            self.requests.erasures.iter().copied().partition(is_inside);
        inside.into_iter().for_each(|op| self.module.home[op].flags.set(Flags::DOOMED, false));
        self.requests.erasures.clear();
        self.requests.erasures.extend(outermost);
        Ok(())
    }

    /// Where a replacement is itself replaced, goes on to the value that stays.
    fn follow_replacements(&mut self) -> Verdict {
        for index in 0..self.requests.replacements.len() {
            let (old, mut new) = self.requests.replacements[index];
            for _ in 0..=self.requests.replacements.len() {
                if new == old {
                    return Err(Objection::NoChange);
                }
                if !self.is_doomed_value(new) {
                    break;
                }
                new = self.replacement(new).unwrap_or(new);
            }
            if self.is_doomed_value(new) {
                return Err(Objection::Error(Refusal::UsesErased(
                    self.name(self.arena().defining_op(old)),
                )));
            }
            self.requests.replacements[index].1 = new;
        }
        Ok(())
    }

    fn is_doomed_value(&self, value: Ix) -> bool {
        let arena = self.arena();
        let owner =
            arena.defining_op(value).some().or_else(|| arena.block_owner(arena[value].owner()));
        owner.is_some_and(|owner| self.is_doomed(owner))
    }

    pub(super) fn replacement(&self, value: Ix) -> Option<Ix> {
        self.requests.replacements.iter().find(|(old, _)| *old == value).map(|(_, new)| *new)
    }

    /// The ops that use `value` and stay.
    pub(super) fn staying_users(&self, value: Ix) -> impl Iterator<Item = Ix> {
        self.arena()
            .uses(value)
            .map(|at| self.arena().user(at))
            .filter(|user| !self.is_doomed(*user))
    }

    fn check_remaining_uses(&self) -> Verdict {
        let arena = self.arena();
        for &draft in self.drafts.iter().filter(|draft| !self.is_doomed(**draft)) {
            let is_erased = |value: &Ix| self.is_doomed_value(*value);
            let Some(value) = arena.operands(draft).find(is_erased) else { continue };
            if !self.op_at(draft).parent_region().is_some_and(|region| region.is_graph()) {
                let op = arena.defining_op(value).some().unwrap_or(self.root);
                return Err(Objection::Unfit(Refusal::UsesErased(self.name(op))));
            }
        }
        // Replacements are listed in the order of the erasures, unless some were inside others.
        let mut replaced = self.requests.replacements.iter().map(|(old, _)| *old).peekable();
        for &op in &self.requests.erasures {
            for result in arena.results(op) {
                if replaced.next_if_eq(&result).is_none()
                    && let Some(user) = self.staying_users(result).next()
                    && self.replacement(result).is_none()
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
            let (old, new) = self.requests.replacements[index];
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
        let accepted = self.staying_users(old).all(|user| self.check_in_place(user).is_ok());
        self.module.home[old].ty = old_type;
        accepted
    }

    /// Checks an op by itself and, if it is a terminator, the op whose region it ends.
    fn check_in_place(&self, ix: Ix) -> Verdict {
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
        self.arena()[op].is_op()
            && (self.def(op.0).is_some_and(|def| def.terminator)
                || self.arena().successors(op).len() > 0)
    }

    /// The nearest neighbour that stays, or the block at either end.
    fn staying_neighbour(&self, op: Ix, step: impl Fn(&crate::ir::Node) -> Ix) -> Ix {
        let arena = self.arena();
        let mut at = step(&arena[op]);
        while arena[at].flags.has(Flags::DOOMED) {
            at = step(&arena[at]);
        }
        at
    }

    /// Checks that blocks end as they must. True if there are new branches, which may spoil dominance anywhere.
    fn check_terminators(&self) -> Result<bool, Objection> {
        let arena = self.arena();
        let moves = self.requests.edits.iter().filter_map(|edit| match *edit {
            Edit::Move { op, next } => Some((op, next)),
            _ => None,
        });
        let mut new_branches = false;
        for op in self
            .drafts
            .iter()
            .copied()
            .chain(moves.clone().map(|(op, _)| op))
            .filter(|op| !self.is_doomed(*op))
        {
            let (before, after) = (
                self.staying_neighbour(op, |it| it.prev),
                self.staying_neighbour(op, |it| it.next),
            );
            if self.ends_block(before) {
                return Err(self.invalid(before, &Problem::TerminatorNotLast));
            }
            if self.ends_block(op) && arena[after].is_op() {
                return Err(self.invalid(op, &Problem::TerminatorNotLast));
            }
            let last = arena[arena.cold(op).block].prev;
            let was_successor =
                |block: Ix| last != op && arena.successors(last).any(|old| old == block);
            new_branches |= !arena.successors(op).all(was_successor);
        }
        let emptied_ends = moves
            .map(|(_, next)| next)
            .chain(self.requests.erasures.iter().map(|op| arena[*op].next));
        let new_ends = self.drafts.iter().map(|op| arena[*op].next);
        for block in emptied_ends.chain(new_ends).filter(|next| !arena[*next].is_op()) {
            if arena.block_owner(block).is_some_and(|owner| self.is_doomed(owner)) {
                continue;
            }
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
        Ok(new_branches)
    }

    /// Checks that names stay distinct. True if a symbol goes or changes, which may break its uses anywhere.
    fn check_symbols(&self) -> Result<bool, Objection> {
        let arena = self.arena();
        let symbol = |op: Ix| arena.extra(op).and_then(|extra| extra.symbol);
        let edited = self.requests.edits.iter().filter_map(|edit| match *edit {
            Edit::Attributes { op, .. } | Edit::Move { op, .. } => Some(op),
            _ => None,
        });
        for op in
            self.drafts.iter().copied().chain(edited.clone()).filter(|op| !self.is_doomed(*op))
        {
            let table = self
                .op_at(op)
                .parent()
                .filter(|parent| parent.def().is_some_and(|def| def.symbol_table));
            if let Some((table, name)) = table.zip(symbol(op))
                && let Some(other) = table
                    .symbols_named(name)
                    .find(|other| other.ix != op && !self.is_doomed(other.ix))
            {
                let name = other.symbol_name().unwrap_or_default().to_owned();
                return Err(self.invalid(op, &Problem::DuplicateSymbol { name, first: other.id() }));
            }
        }
        Ok(self.requests.erasures.iter().copied().chain(edited).any(|op| symbol(op).is_some()))
    }

    fn verify_touched(&mut self) -> Verdict {
        // A parent's `verify` must see its new terminator as the last op.
        let doomed = std::mem::take(&mut self.requests.erasures);
        let hidden: SmallVec<[Ix; 2]> =
            doomed.iter().copied().filter(|op| self.ends_block(*op)).collect();
        self.requests.erasures = doomed;
        hidden.iter().for_each(|op| self.module.home.unlink_op(*op));
        let verdict = self.verify_drafts().and_then(|()| self.verify_edited());
        hidden.iter().rev().for_each(|op| self.module.home.relink_op(*op));
        verdict
    }

    fn verify_drafts(&self) -> Verdict {
        for &op in self.drafts.iter().filter(|op| !self.is_doomed(**op)) {
            self.check_in_place(op)?;
            if !self.arena().regions_of(op).is_empty() {
                verify::check_tree(self.op_at(op))
                    .map_err(|error| Objection::Unfit(Refusal::Invalid(error.message())))?;
            }
        }
        Ok(())
    }

    fn verify_edited(&self) -> Verdict {
        let arena = self.arena();
        let check = |op: Ix| if self.is_doomed(op) { Ok(()) } else { self.check_in_place(op) };
        self.requests.edits.iter().try_for_each(|edit| match *edit {
            Edit::Operand { .. } | Edit::Type { .. } if self.requests.may_retype => Ok(()),
            Edit::Operand { at, .. } => check(arena.user(at)),
            Edit::Type { value, .. } => {
                let owner = arena
                    .defining_op(value)
                    .some()
                    .or_else(|| arena.block_owner(arena[value].owner()));
                owner.into_iter().chain(self.staying_users(value)).try_for_each(check)
            }
            Edit::Attributes { op, .. } | Edit::Move { op, .. } => check(op),
            Edit::Regions { .. } => Ok(()),
        })
    }
}
