//! Explaining rules that are branching code and have no pattern, which only their set can do.

use drr_compiler::Word;
use drr_compiler::pattern::Sort;

use super::mismatch::found;
use super::{Found, Mismatch, Position};
use crate::Op;
use crate::ir::Ix;
use crate::rewrite::{Linked, Machine, Matcher, Overrides};
use crate::text::LastingNames;

/// A set that may have such rules.
pub trait Flowchart: Sync {
    /// Those that could start at the probe's root.
    fn unmatched(&self, probe: &mut Probe<'_, '_>) -> Option<Vec<Unmatched>>;
}

/// Why a rule does not fire, supposing that it does not.
pub struct Unmatched {
    /// Where the rule starts in its set.
    pub entry: Word,
    /// Where it is written.
    pub position: Option<Position>,
    /// What stops it.
    pub mismatch: Mismatch,
}

/// A machine that stands at the op to explain.
pub struct Probe<'p, 'c> {
    pub(super) machine: &'p mut Machine<'c>,
    pub(super) names: &'p mut LastingNames,
}

impl Probe<'_, '_> {
    /// That op.
    pub fn root(&self) -> Op<'_> {
        self.machine.op_at(Ix(self.machine.root()))
    }

    /// Runs routines that only read the IR. `None` if their set does not suit the context.
    pub fn run(&mut self, set: &dyn Matcher, entries: &[Word]) -> Option<()> {
        let mut frame =
            Linked::new(self.machine.cx, &[set], &Overrides::new()).ok()?.frames.pop()?;
        let root = self.machine.root();
        for entry in entries {
            set.apply(*entry, self.machine, &mut frame, root);
        }
        self.machine.refusal = None;
        Some(())
    }

    /// What a word from such a run stands for.
    pub fn found(&mut self, word: Word, sort: Sort) -> Found {
        found(self.machine, self.names, word, sort)
    }
}
