//! Sharing a module's arenas out among threads.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::worker::Worker;
use super::{Options, Report};
use crate::inspect::{Watch, Watcher};
use crate::ir::Arena;
use crate::rewrite::{Linked, Matcher};
use crate::{Context, Module, Provenance, RewriteError};

/// Starting a thread costs about as much as rewriting this many nodes.
const NODES_PER_THREAD: usize = 10_000;
/// Rules outside functions can make work inside them, and the reverse. This bounds the rounds of that.
const MAX_ROUNDS: u64 = 100;

struct Run<'c, W> {
    watch: W,
    cx: &'c Context,
    sets: &'c [&'c dyn Matcher],
    linked: &'c Linked,
    options: Options,
    totals: Mutex<Totals>,
}

struct Totals {
    report: Report,
    /// With the slot of its function, so that the first in the module wins.
    error: Option<(u32, Box<RewriteError>)>,
}

/// This and the next are not generic, so that the driver is compiled in this crate and not in each user's.
pub(super) fn run(
    module: &mut Module,
    sets: &[&dyn Matcher],
    linked: &Linked,
    options: Options,
) -> Result<Report, RewriteError> {
    run_watched(module, sets, linked, options, ())
}

pub(super) fn run_observed(
    module: &mut Module,
    sets: &[&dyn Matcher],
    linked: &Linked,
    options: Options,
    watcher: &Watcher<'_>,
) -> Result<Report, RewriteError> {
    run_watched(module, sets, linked, options, watcher)
}

fn run_watched(
    module: &mut Module,
    sets: &[&dyn Matcher],
    linked: &Linked,
    options: Options,
    watch: impl Watch,
) -> Result<Report, RewriteError> {
    let cx = module.context().clone();
    let totals = Totals { report: Report::new(&linked.names), error: None };
    let mut run = Run { watch, cx: &cx, sets, linked, options, totals: Mutex::new(totals) };
    let names = |ranks: &mut dyn Iterator<Item = usize>| {
        ranks.map(|rank| linked.names[rank].clone()).collect()
    };

    for round in 1.. {
        run.functions(module);
        let before = (round == MAX_ROUNDS).then(|| run.totals().report.fired.clone());
        let fired = if run.totals().error.is_none() { run.outer(module) } else { 0 };
        if let Some((_, error)) = run.totals().error.take() {
            return Err(*error);
        }
        if fired == 0 || !options.greedy || module.functions.is_empty() {
            break;
        }
        if let Some(before) = before {
            let report = &run.totals().report;
            let rules =
                names(&mut (0..before.len()).filter(|rank| report.fired[*rank] > before[*rank]));
            let location = Provenance::of(module.root().location());
            return Err(RewriteError::Diverged { rules, rewrites: report.rewrites(), location });
        }
    }

    Ok(run.totals().report.clone())
}

/// Puts the arenas back in the module, even if a rule panics.
struct Lent<'m> {
    module: &'m mut Module,
    outer: Option<Arc<Module>>,
    functions: Vec<Arena>,
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        if let Some(outer) = self.outer.take().and_then(Arc::into_inner) {
            *self.module = outer;
            self.module.functions = std::mem::take(&mut self.functions);
        }
    }
}

impl<'c, W: Watch> Run<'c, W> {
    fn totals(&mut self) -> &mut Totals {
        self.totals.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn worker(&self, module: Module) -> Worker<'c, W> {
        Worker::new(self.cx, self.sets, self.linked, self.options, module, self.watch)
    }

    fn collect(&self, worker: &mut Worker<'_, W>, error: Option<(u32, Box<RewriteError>)>) {
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        totals.report.add(&worker.report);
        totals.error = totals.error.take().into_iter().chain(error).min_by_key(|(slot, _)| *slot);
    }

    /// Rewrites what is outside functions, and returns how many times rules fired.
    fn outer(&self, module: &mut Module) -> u64 {
        let mut worker = self.worker(module.shell(None));
        let outcome = while_swapped(&mut worker, |worker| &mut worker.machine.module, module);
        let fired = outcome.as_ref().map_or(0, |fired| *fired);
        self.collect(&mut worker, outcome.err().map(|error| (0, error)));
        fired
    }

    fn functions(&self, module: &mut Module) {
        if module.functions.is_empty() {
            return;
        }
        let functions = std::mem::take(&mut module.functions);
        let outer = Arc::new(std::mem::replace(module, module.shell(None)));
        let mut lent = Lent { module, outer: Some(outer), functions };
        let Lent { outer: Some(outer), functions, .. } = &mut lent else { return };

        let threads = self.thread_count(functions);
        let batch = functions.len().div_ceil(threads * 32);
        let (batches, failed) = (Mutex::new(functions.chunks_mut(batch)), AtomicBool::new(false));
        // A batch that was started is finished up to its first error, so no earlier error can be missed.
        let work = || {
            let mut worker = self.worker(outer.shell(Some(outer.clone())));
            let next_batch =
                || if failed.load(Ordering::Relaxed) { None } else { batches.lock().ok()?.next() };
            let error = std::iter::from_fn(next_batch)
                .flatten()
                .filter(|arena| !arena.is_vacant())
                .find_map(|arena| {
                    let error =
                        while_swapped(&mut worker, |worker| &mut worker.machine.module.home, arena)
                            .err()?;
                    failed.store(true, Ordering::Relaxed);
                    Some((arena.slot.0, error))
                });
            self.collect(&mut worker, error);
        };
        if threads == 1 {
            return work();
        }
        std::thread::scope(|scope| {
            // If the system has no thread to give, the others do its share.
            (1..threads).for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, work)));
            work();
        });
    }

    fn thread_count(&self, functions: &[Arena]) -> usize {
        if self.options.threads == 1 {
            return 1;
        }
        let worthwhile = (functions.iter().map(|arena| arena.nodes.len()).sum::<usize>()
            / NODES_PER_THREAD)
            .min(functions.len());
        match self.options.threads {
            _ if worthwhile <= 1 => 1,
            0 => std::thread::available_parallelism().map_or(1, NonZero::get).min(worthwhile),
            threads => threads.min(worthwhile),
        }
    }
}

/// Runs the worker with `lent` in the place that `part` names, and gives it back even if a rule panics.
fn while_swapped<'c, W: Watch, T>(
    worker: &mut Worker<'c, W>,
    part: for<'w> fn(&'w mut Worker<'c, W>) -> &'w mut T,
    lent: &mut T,
) -> Result<u64, Box<RewriteError>> {
    std::mem::swap(part(worker), lent);
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| worker.run()));
    if outcome.is_err() {
        worker.machine.roll_back();
    }
    std::mem::swap(part(worker), lent);
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
