//! The primitives that only patterns loaded at run time need, since nothing about those is proved beforehand.

use std::ops::Range;

use drr_compiler::pattern::Checks;
use drr_compiler::{NONE, Word};

use super::{Machine, Refusal};
use crate::def::builtin;
use crate::ir::{Flags, Ix, Loc, Slot};
use crate::{IrError, Op, OpId};

#[allow(missing_docs, reason = "documented in the table of primitives")]
impl Machine<'_> {
    #[inline]
    pub fn kind_of(&self, op: Word) -> Word {
        self.arena()[Ix(op)].kind
    }

    pub fn operand_count(&self, op: Word) -> Word {
        self.arena().operand_count(Ix(op)) as Word
    }

    pub fn result_count(&self, op: Word) -> Word {
        self.arena().result_count(Ix(op)) as Word
    }

    #[inline]
    pub fn holds_program(&self, op: Word) -> bool {
        let (arena, node) = (self.arena(), &self.arena()[Ix(op)]);
        node.prev == node.next
            && self.def(op) == Some(builtin::Module::DEF)
            && arena.slot == Slot::OUTER
            && arena.parent_op(Ix(op)) == Some(self.module.root().ix)
    }

    pub fn only(&self, list: Word) -> Option<Word> {
        if let [item] = self.lists.get(list) { Some(*item) } else { None }
    }

    pub fn users(&mut self, values: Word) -> Word {
        let (arena, values) =
            (&self.module.home, smallvec::SmallVec::<Word, 8>::from(self.lists.get(values)));
        let uses = values.into_iter().flat_map(|value| arena.uses(Ix(value)));
        self.lists.add(uses.map(|at| arena.user(at).0))
    }

    pub fn fuse_all(&mut self, ops: Word) -> Word {
        let present = self.lists.get(ops).iter().filter(|op| **op != NONE);
        let parts: smallvec::SmallVec<Loc, 8> = present.map(|op| Loc(self.location(*op))).collect();
        match parts[..] {
            [only] => only.0,
            _ => self.module.home.fusions.add(None, &parts, parts.len()).0,
        }
    }

    pub fn require_results(&mut self, op: Word) -> bool {
        let inferred = self.def(op).is_some() && self.infer_results(op);
        if !inferred {
            self.refuse(IrError::CannotInfer { op: self.name(Ix(op)) });
        }
        inferred
    }

    pub fn replace_and_commit(&mut self, op: Word, value: Word, checks: Word) -> bool {
        if !Checks(checks).has(Checks::DOMINANCE) && self.is_plain_replacement(Ix(op), Ix(value)) {
            return self.replace_root(op, value);
        }
        let values = self.push(NONE, value);
        self.replace(op, values);
        self.commit(checks)
    }

    /// Whether all that a commit would check, apart from dominance, can be seen to hold from a few nodes.
    #[inline]
    fn is_plain_replacement(&mut self, op: Ix, value: Ix) -> bool {
        let (arena, requests) = (self.arena(), &self.requests);
        op == self.root
            && arena[op].is_plain()
            && arena[arena[op].next].is_op()
            && self.is_value(value.0)
            && arena[op].ty == arena[value].ty
            && (requests.erasures.is_empty() && requests.edits.is_empty() && !requests.by_hand)
            && self.refusal.is_none()
            && (0..self.drafts.len()).all(|index| {
                let draft = self.drafts[index];
                !self.arena()[draft].operands.contains(&op) && self.is_plainly_valid(draft)
            })
    }

    /// Whether a word is a value, and neither absent nor an op without results.
    #[inline]
    pub(crate) fn is_value(&self, word: Word) -> bool {
        let node = &self.arena()[Ix(word)];
        node.flags.has(Flags::RESULT | Flags::LATER_RESULT)
            || node.kind == crate::ir::kinds::ARGUMENT
    }

    /// Makes the rewrite an error unless what it needs is there.
    #[inline]
    pub(crate) fn require(&mut self, is_there: bool, what: &'static str) -> bool {
        if !is_there {
            self.refuse(Refusal::Absent(what));
        }
        is_there
    }

    /// `replace_root` for bytecode, whose verifier cannot see what the macro has proved.
    #[inline]
    pub(crate) fn replace_root_if_sound(&mut self, op: Word, value: Word) -> bool {
        let (arena, root) = (self.arena(), self.root);
        let is_sole = arena[root].flags.has(Flags::RESULT)
            && arena
                .extra(root)
                .is_none_or(|extra| extra.later_results.is_empty() && extra.regions.is_empty());
        if op == root.0
            && is_sole
            && self.is_value(value)
            && self.requests.erasures.is_empty()
            && self.requests.edits.is_empty()
        {
            return self.replace_root(op, value);
        }
        self.replace_and_commit(op, value, Checks::DOMINANCE.0)
    }

    /// `copy_attributes` for a native function, which could be given any op. An old one is an error.
    pub fn copy_attributes_if_new(&mut self, op: Word, from: Word) -> bool {
        let is_sound = self.drafts.contains(&Ix(op)) && self.arena()[Ix(from)].is_op();
        if is_sound {
            self.copy_attributes(op, from);
        }
        self.require(is_sound, "a new op")
    }

    /// The op that a word stands for, unless it is absent.
    pub fn view_optional_op(&self, word: Word) -> Option<Op<'_>> {
        self.arena()[Ix(word)].is_op().then(|| self.view_op(word))
    }

    /// The word for an op. It is an error if that is stale or from another function.
    pub fn take_op(&mut self, op: OpId) -> Option<Word> {
        self.resolve(op.0).map(|ix| ix.0).map_err(|error| self.refuse(error)).ok()
    }

    /// The list of those words. Even if it is empty, it is not absent.
    pub fn take_list(&mut self, words: &[Word]) -> Word {
        self.lists.add(words.iter().copied())
    }

    /// The items of a list.
    pub fn view_list(&self, list: Word) -> &[Word] {
        self.lists.get(list)
    }

    pub(crate) fn root(&self) -> Word {
        self.root.0
    }

    pub(crate) fn recorded(&mut self) -> &mut Recorded {
        &mut self.lists.recorded
    }
}

/// What matchers have found at the present root.
#[derive(Default)]
pub(crate) struct Recorded {
    /// The address in memory of each matcher that has run, and where its matches are.
    pub(crate) runs: Vec<(usize, Range<usize>)>,
    /// Those of one run are in order of site. They are out of date while there is no run.
    pub(crate) matches: Vec<Match>,
}

#[derive(Clone, Copy)]
pub(crate) struct Match {
    pub(crate) site: usize,
    pub(crate) rewriter: usize,
    /// A list.
    pub(crate) arguments: Word,
}
