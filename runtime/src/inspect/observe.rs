//! Watching a driver. An observed run wraps each matcher, so a plain run has no hook to pay for.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use drr_compiler::Word;
use drr_compiler::plan::Plan;
use rustc_hash::FxHashMap;

use super::stepper::{End, Stepper};
use super::{Trial, TrialRule, inert, position};
use crate::ir::Ix;
use crate::rewrite::{Linker, Machine, Matcher};
use crate::text::LastingNames;
use crate::{Module, RewriteError};

/// One rewrite by a rule. A value has the name that it had when the run started, or else `%new0` and so on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// Its place among the run's rewrites, counting from one.
    pub number: u64,
    /// The rule's name.
    pub rule: String,
    /// The rule's file, line and column.
    pub rule_position: Option<String>,
    /// Those of the op at which it fired.
    pub position: Option<String>,
    /// The ops that the pattern matched, as text, with the one at which it fired last.
    pub before: Vec<String>,
    /// The ops that it built and, if that stays, the one at which it fired.
    pub after: Vec<String>,
    /// Each used result of the ops that it replaced, and the value that took its place.
    pub replaced: Vec<(String, String)>,
}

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

    /// Calls `listener` after each rewrite by a rule. Folding and the removal of dead ops are not reported.
    pub fn listener(self, listener: impl FnMut(&Event) + Send + 'l) -> Observer<'l> {
        Observer { listener: Some(Box::new(listener)), ..self }
    }

    /// Lets no rule fire after that many rewrites. Folding and the removal of dead ops go on.
    pub fn max_rewrites(self, limit: u64) -> Observer<'l> {
        Observer { limit: Some(limit), ..self }
    }
}

struct State<'l> {
    observer: Observer<'l>,
    rewrites: u64,
    names: Option<LastingNames>,
}

struct Observed<'a, 'l> {
    inner: &'a dyn Matcher,
    /// By entry.
    rules: FxHashMap<Word, (TrialRule<'a>, Option<Plan>)>,
    state: &'a Mutex<State<'l>>,
}

impl Trial<'_> {
    /// Calls `run` with matchers that report to `observer`.
    pub(crate) fn observed<T>(
        &self,
        module: &mut Module,
        observer: Observer<'_>,
        run: impl FnOnce(&mut Module, &[&dyn Matcher]) -> T,
    ) -> T {
        let names = observer.listener.is_some().then(|| LastingNames::new(module));
        let state = &Mutex::new(State { observer, rewrites: 0, names });
        let wrap = |&inner| Observed { inner, rules: FxHashMap::default(), state };
        let mut sets: Vec<Observed<'_, '_>> = self.sets.iter().map(wrap).collect();
        for (rule, &(set, entry)) in self.rules().zip(&self.linked.entries) {
            let plan = rule.written.and_then(|(_, written)| Plan::new(&written.rule).ok());
            sets[set as usize].rules.insert(entry, (rule, plan));
        }
        run(module, &sets.iter().map(|set| set as &dyn Matcher).collect::<Vec<_>>())
    }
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
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let State { observer: Observer { listener, limit }, rewrites, names } = &mut *state;
        if *limit == Some(*rewrites) {
            return false;
        }
        let mut apply = |machine: &mut Machine<'_>| {
            let fired = self.inner.apply(entry, machine, frame, root);
            *rewrites += u64::from(fired);
            fired.then_some(*rewrites)
        };
        let (Some(listener), Some(names), Some((rule, plan))) =
            (listener, names, self.rules.get(&entry))
        else {
            return apply(machine).is_some();
        };

        let matched = matched_ops(machine, (rule, plan.as_ref()), root);
        let ops = || matched.iter().map(|op| machine.op_at(*op));
        let before = ops().map(|op| names.op(op)).collect();
        let uses = ops().flat_map(|op| op.results()).map(|result| {
            let uses = result.uses().take(matched.len() * USES_PER_OP);
            (
                result.id(),
                names.value(result),
                uses.map(|at| (at.op().id(), at.index())).collect::<Vec<_>>(),
            )
        });
        let uses: Vec<_> = uses.collect();
        let (root_id, position) =
            (machine.op_at(Ix(root)).id(), position(machine.op_at(Ix(root)).location()));

        // With this, every new op is queued, and so can be told.
        let visit_all = std::mem::replace(&mut machine.effects.visit_all, true);
        let queued = machine.effects.pending.len();
        let number = apply(machine);
        machine.effects.visit_all = visit_all;
        let Some(number) = number.filter(|_| machine.refusal.is_none()) else {
            return number.is_some();
        };

        let module = &machine.module;
        let built = machine.effects.pending[queued..].iter().rev().map(|op| machine.op_at(*op));
        let after = built.chain(module.op(root_id)).map(|op| names.op(op)).collect();
        let replaced = uses.into_iter().filter(|(old, ..)| module.value(*old).is_err());
        let replaced = replaced.filter_map(|(_, old, uses)| {
            let new =
                uses.into_iter().find_map(|(user, index)| module.op(user).ok()?.operand(index))?;
            Some((old, names.value(new)))
        });
        let (rule, rule_position, replaced) =
            (rule.name.to_owned(), rule.position(), replaced.collect());
        listener(&Event { number, rule, rule_position, position, before, after, replaced });
        true
    }
}

/// So many uses are noted for each matched op, so that one outlasts the rewrite and shows the replacement.
const USES_PER_OP: usize = 4;

/// The ops of the first few matches of the pattern, with the root last. Which match a guard takes cannot be told beforehand.
fn matched_ops(
    machine: &mut Machine<'_>,
    (rule, plan): (&TrialRule<'_>, Option<&Plan>),
    root: Word,
) -> Vec<Ix> {
    let mut ops = vec![Ix(root)];
    if let Some(plan) = plan {
        let mut seen = rustc_hash::FxHashSet::from_iter([root]);
        Stepper::new(rule.constants, root).search(machine, plan, |stepper, _, end| {
            if let End::Matched = end {
                ops.extend(stepper.matched_ops(plan).filter(|op| seen.insert(*op)).map(Ix));
            }
        });
    }
    ops.reverse();
    ops
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{} `{}`", self.number, inert(&self.rule))?;
        self.rule_position.iter().try_for_each(|position| write!(f, " ({position})"))?;
        self.position.iter().try_for_each(|position| write!(f, " at {position}"))?;
        self.before.iter().try_for_each(|op| write!(f, "\n  matched  {op}"))?;
        self.after.iter().try_for_each(|op| write!(f, "\n  built    {op}"))?;
        self.replaced.iter().try_for_each(|(old, new)| write!(f, "\n  replaced {old} with {new}"))
    }
}
