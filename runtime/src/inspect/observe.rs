//! Watching a driver. An observed run wraps each matcher, and has a driver compiled for it. So a plain run has no hook to
//! pay for.

use std::sync::{Mutex, MutexGuard, PoisonError};

use drr_compiler::Word;
use drr_compiler::plan::Plan;
use rustc_hash::{FxHashMap, FxHashSet};

use super::stepper::{End, Stepper};
use super::{Cause, Event, Position, Trial, TrialRule};
use crate::ir::Ix;
use crate::rewrite::{Linker, Machine, Matcher};
use crate::text::LastingNames;
use crate::{Module, OpId, RewriteError, ValueId};

/// So many uses are noted for each matched op, so that one outlasts the change and shows the replacement.
const USES_PER_OP: usize = 4;

type Listener<'l> = Box<dyn FnMut(&Event) + Send + 'l>;

/// What to do beyond a plain run, for [`Greedy::run_observed`](crate::Greedy::run_observed).
#[derive(Default)]
#[must_use]
pub struct Observer<'l> {
    listener: Option<Listener<'l>>,
    limit: Option<u64>,
}

impl<'l> Observer<'l> {
    /// One that does nothing yet.
    pub fn new() -> Observer<'l> {
        Observer::default()
    }

    /// Calls `listener` for each change, as it is made.
    pub fn listener(self, listener: impl FnMut(&Event) + Send + 'l) -> Observer<'l> {
        Observer { listener: Some(Box::new(listener)), ..self }
    }

    /// Lets no rule fire after that many rewrites. Folding and the removal of dead ops go on.
    pub fn max_rewrites(self, limit: u64) -> Observer<'l> {
        Observer { limit: Some(limit), ..self }
    }
}

/// An observer during a run.
pub(crate) struct Watcher<'l>(Mutex<State<'l>>);

struct State<'l> {
    limit: Option<u64>,
    rewrites: u64,
    reporter: Option<Reporter<'l>>,
}

struct Reporter<'l> {
    listener: Listener<'l>,
    names: LastingNames,
}

/// Some ops, as they were before something that may change them.
pub(crate) struct Before {
    position: Option<Position>,
    ops: Vec<(OpId, String)>,
    results: Vec<OldResult>,
    /// How many ops the driver had queued, and whether it was queueing all new ones.
    queue: (usize, bool),
}

struct OldResult {
    id: ValueId,
    name: String,
    /// Some of its users, each with the operand's index.
    uses: Vec<(OpId, usize)>,
}

impl Reporter<'_> {
    /// The last of `ops` is where the change happens.
    fn before(&mut self, machine: &mut Machine<'_>, ops: &[Ix]) -> Before {
        // With this, every new op is queued, and so can be told.
        let visit_all = std::mem::replace(&mut machine.effects.visit_all, true);
        let views = || ops.iter().map(|op| machine.op_at(*op));
        let results = views()
            .flat_map(|op| op.results().chain(op.successors().flat_map(|block| block.arguments())))
            .map(|result| {
                let uses = result.uses().take(ops.len() * USES_PER_OP);
                let uses = uses.map(|at| (at.op().id(), at.index())).collect();
                OldResult { id: result.id(), name: self.names.value(result), uses }
            });
        Before {
            results: results.collect(),
            position: views().next_back().and_then(|op| Position::of(op.location())),
            ops: views().map(|op| (op.id(), self.names.op(op))).collect(),
            queue: (machine.effects.pending.len(), visit_all),
        }
    }

    /// Reports what has become of the ops, if there is a cause.
    fn after(&mut self, machine: &mut Machine<'_>, before: Before, cause: Option<Cause>) {
        let Before { position, ops, results, queue: (queued, visit_all) } = before;
        machine.effects.visit_all = visit_all;
        let Some(cause) = cause else { return };
        let (module, names) = (&machine.module, &mut self.names);
        let built = machine.effects.pending[queued..].iter().rev();
        let built = built.map(|op| names.op(machine.op_at(*op))).collect();
        let changed = ops
            .iter()
            .filter_map(|(op, old)| Some(names.op(module.op(*op).ok()?)).filter(|new| new != old));
        let changed = changed.collect();
        let gone = results.into_iter().filter(|old| module.value(old.id).is_err());
        let replaced = gone.filter_map(|OldResult { name, uses, .. }| {
            let mut uses = uses.into_iter();
            let new = uses.find_map(|(user, index)| module.op(user).ok()?.operand(index))?;
            Some((name, names.value(new)))
        });
        let (replaced, before) = (replaced.collect(), ops.into_iter().map(|it| it.1).collect());
        (self.listener)(&Event { cause, position, before, built, changed, replaced });
    }
}

impl<'l> Watcher<'l> {
    pub(crate) fn new(module: &Module, Observer { listener, limit }: Observer<'l>) -> Watcher<'l> {
        let reporter =
            listener.map(|listener| Reporter { listener, names: LastingNames::new(module) });
        Watcher(Mutex::new(State { limit, rewrites: 0, reporter }))
    }

    fn state(&self) -> MutexGuard<'_, State<'l>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls `run` with matchers that report to this.
    pub(crate) fn with_sets<T>(
        &self,
        trial: &Trial<'_>,
        run: impl FnOnce(&[&dyn Matcher]) -> T,
    ) -> T {
        let wrap = |&inner| Observed { inner, rules: FxHashMap::default(), watcher: self };
        let mut sets: Vec<Observed<'_, '_>> = trial.sets.iter().map(wrap).collect();
        for (rule, &(set, entry)) in trial.rules().zip(&trial.linked.entries) {
            let plan = rule.written.and_then(|(_, written)| Plan::new(&written.rule).ok());
            sets[set as usize].rules.insert(entry, (rule, plan));
        }
        run(&sets.iter().map(|set| set as &dyn Matcher).collect::<Vec<_>>())
    }
}

/// Is told of the changes that the driver makes by itself. `()` does nothing.
pub(crate) trait Watch: Copy + Sync {
    const IS_ON: bool;

    /// Notes how `op` is now.
    fn before(self, _: &mut Machine<'_>, _: Ix) -> Option<Before> {
        None
    }

    /// Reports what has become of it, if there is a cause.
    fn after(self, _: &mut Machine<'_>, _: Before, _: Option<Cause>) {}
}

impl Watch for () {
    const IS_ON: bool = false;
}

impl Watch for &Watcher<'_> {
    const IS_ON: bool = true;

    fn before(self, machine: &mut Machine<'_>, op: Ix) -> Option<Before> {
        Some(self.state().reporter.as_mut()?.before(machine, &[op]))
    }

    fn after(self, machine: &mut Machine<'_>, before: Before, cause: Option<Cause>) {
        if let Some(reporter) = &mut self.state().reporter {
            reporter.after(machine, before, cause);
        }
    }
}

struct Observed<'a, 'l> {
    inner: &'a dyn Matcher,
    /// By entry.
    rules: FxHashMap<Word, (TrialRule<'a>, Option<Plan>)>,
    watcher: &'a Watcher<'l>,
}

impl Matcher for Observed<'_, '_> {
    fn link(&self, linker: &mut Linker<'_>) -> Result<(), RewriteError> {
        self.inner.link(linker)
    }

    fn apply(
        &self,
        entry: Word,
        machine: &mut Machine<'_>,
        frame: &mut [Word],
        root: Word,
    ) -> bool {
        let State { limit, rewrites, reporter } = &mut *self.watcher.state();
        if *limit == Some(*rewrites) {
            return false;
        }
        let (rule, plan) = &self.rules[&entry];
        let report = reporter.as_mut().map(|reporter| {
            let matched = matched_ops(machine, rule, plan.as_ref(), root);
            (reporter.before(machine, &matched), reporter)
        });
        let fired = self.inner.apply(entry, machine, frame, root);
        *rewrites += u64::from(fired);
        if let Some((before, reporter)) = report {
            let cause = (fired && machine.refusal.is_none()).then(|| Cause::Rule {
                name: rule.name.to_owned(),
                position: rule.position(),
                number: *rewrites,
            });
            reporter.after(machine, before, cause);
        }
        fired
    }
}

/// The ops of the first few matches of the pattern, with constants first and the root last. Which match a guard takes cannot be told beforehand.
fn matched_ops(
    machine: &mut Machine<'_>,
    rule: &TrialRule<'_>,
    plan: Option<&Plan>,
    root: Word,
) -> Vec<Ix> {
    let mut ops = vec![Ix(root)];
    if let Some(plan) = plan {
        let mut seen = FxHashSet::from_iter([root]);
        Stepper::new(rule.constants, root).search(machine, plan, |stepper, _, end| {
            if let End::Matched = end {
                ops.extend(stepper.matched_ops(plan).filter(|op| seen.insert(*op)).map(Ix));
            }
        });
    }
    ops[1..].sort_by_key(|op| machine.op_at(*op).operands().len() == 0);
    ops.reverse();
    ops
}
