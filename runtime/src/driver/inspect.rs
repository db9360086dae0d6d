//! The methods with which a driver explains itself, and is watched.

use rustc_hash::FxHashSet;

use super::worker::Worker;
use super::{Driver, Greedy, Options, Report, Walk, schedule};
use crate::inspect::{Cause, Explanation, Observer, Trial, Watch, Watcher};
use crate::ir::Ix;
use crate::{Block, Module, Op, RewriteError, RuleSet, eval};

impl<S: RuleSet> Driver<S> {
    fn explain(&self, op: Op<'_>) -> Result<Explanation, RewriteError> {
        let trial = Trial::with_overrides(op.context(), &self.rules, &self.overrides)?;
        let disabled = self.overrides.iter().filter(|(_, benefit)| benefit.is_none());
        let mut explanation =
            trial.explain(op, &disabled.map(|it| it.0.as_str()).collect::<Vec<_>>());
        explanation.note = self.preemption(op);
        Ok(explanation)
    }

    /// Why the driver would not come to try any rule at `op`.
    fn preemption(&self, op: Op<'_>) -> Option<&'static str> {
        let is_idle = op.is_pure() && op.def().is_some_and(|def| !def.terminator);
        let mut blocks = std::iter::successors(op.block(), |block| block.region().op().block());
        if !blocks.all(is_reachable) {
            Some("no branch leads to its block, so no rule is tried")
        } else if self.options.greedy && is_idle && !op.is_used() {
            Some("nothing uses it, so it is removed before any rule is tried")
        } else if self.options.fold
            && is_idle
            && op.operands().len() > 0
            && eval::fold(op).is_some()
        {
            Some("its operands are constants, so it is folded before any rule is tried")
        } else {
            None
        }
    }

    fn run_observed(
        &self,
        module: &mut Module,
        observer: Observer<'_>,
    ) -> Result<Report, RewriteError> {
        let trial = Trial::with_overrides(module.context(), &self.rules, &self.overrides)?;
        let options = Options { threads: 1, ..self.options };
        let watcher = Watcher::new(module, observer);
        watcher.with_sets(&trial, |sets| {
            schedule::run_observed(module, sets, &trial.linked, options, &watcher)
        })
    }
}

fn is_reachable(block: Block<'_>) -> bool {
    let (mut pending, mut seen) = (vec![block], FxHashSet::default());
    while let Some(block) = pending.pop() {
        if block.is_entry() {
            return true;
        }
        pending.extend(block.predecessors().filter(|source| seen.insert(source.id())));
    }
    false
}

impl<W: Watch> Worker<'_, W> {
    /// Runs `change`, and reports what became of `op` if that returns true.
    #[inline(always)]
    pub(super) fn watched(
        &mut self,
        op: Ix,
        cause: Cause,
        change: impl FnOnce(&mut Self) -> bool,
    ) -> bool {
        if !W::IS_ON {
            return change(self);
        }
        let before = self.watch.before(&mut self.machine, op);
        let changed = change(self);
        if let Some(before) = before {
            self.watch.after(&mut self.machine, before, changed.then_some(cause));
        }
        changed
    }

    /// Reports the ops of blocks that are about to go.
    pub(super) fn report_unreachable(&mut self, blocks: &[Ix]) {
        for &block in blocks.iter().filter(|_| W::IS_ON) {
            let mut op = self.machine.arena()[block].next;
            while op != block {
                self.watched(op, Cause::Unreachable, |_| true);
                op = self.machine.arena()[op].next;
            }
        }
    }
}

macro_rules! inspecting_methods {
    ($($driver:ident),*) => {$(
        impl<S: RuleSet> $driver<S> {
            /// Tells what each rule that could start at `op` makes of it, in the module as it is now. It tries them on
            /// copies of the module, so their Rust code runs.
            ///
            /// # Errors
            /// If the rules do not suit the context.
            pub fn explain<'a>(&self, op: impl Into<Op<'a>>) -> Result<Explanation, RewriteError> {
                self.0.explain(op.into())
            }

            /// As [`run`](Self::run), on one thread, with a listener or a limit on rewrites.
            ///
            /// # Errors
            /// As [`run`](Self::run).
            pub fn run_observed(
                &self,
                module: &mut Module,
                observer: Observer<'_>,
            ) -> Result<Report, RewriteError> {
                self.0.run_observed(module, observer)
            }
        }
    )*};
}

inspecting_methods!(Greedy, Walk);
