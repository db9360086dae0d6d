//! Sharing a module's arenas out among threads.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::worker::{Outcome, Scratch, Worker};
use super::{Options, Report};
use crate::inspect::{Watch, Watcher};
use crate::ir::Arena;
use crate::rewrite::{Linked, Matcher};
use crate::{Context, Module, Provenance, RewriteError};

/// Starting a thread costs about as much as rewriting this many nodes.
const NODES_PER_THREAD: usize = 10_000;
/// With so many, no thread waits long for the last.
const BATCHES_PER_THREAD: usize = 64;
/// Rules outside functions can make work inside them, and the reverse. This bounds the rounds of that.
const MAX_ROUNDS: u64 = 100;

struct Run<'c, W> {
    watch: W,
    cx: &'c Context,
    sets: &'c [&'c dyn Matcher],
    linked: &'c Linked,
    options: Options,
}

/// An error with the slot of its function, so that the first in the module wins.
type Failure = (u32, Box<RewriteError>);

/// This and the next are not generic, so that the driver is compiled in this crate and not in each user's.
pub(super) fn run(
    module: &mut Module,
    sets: &[&dyn Matcher],
    linked: &Linked,
    options: Options,
    scratch: &mut Scratch,
) -> Result<Report, RewriteError> {
    run_watched(module, sets, linked, options, scratch, ())
}

pub(super) fn run_observed(
    module: &mut Module,
    sets: &[&dyn Matcher],
    linked: &Linked,
    options: Options,
    watcher: &Watcher<'_>,
) -> Result<Report, RewriteError> {
    run_watched(module, sets, linked, options, &mut Scratch::default(), watcher)
}

fn run_watched(
    module: &mut Module,
    sets: &[&dyn Matcher],
    linked: &Linked,
    options: Options,
    scratch: &mut Scratch,
    watch: impl Watch,
) -> Result<Report, RewriteError> {
    let cx = module.context().clone();
    let run = Run { watch, cx: &cx, sets, linked, options };
    let mut worker = run.worker(module.shell(None));
    worker.swap_scratch(scratch);

    for round in 1.. {
        run.functions(&mut worker, module).map_err(|error| *error)?;
        let before = (round == MAX_ROUNDS).then(|| worker.report.fired.clone());
        let fired = while_swapped(&mut worker, |worker| &mut worker.machine.module, module)
            .map_err(|error| *error)?;
        if fired == 0 || !options.greedy || module.functions.is_empty() {
            break;
        }
        if let Some(before) = before {
            let report = &worker.report;
            let active = report.rules().zip(before).filter(|((_, now), before)| now > before);
            let rules = active.map(|((name, _), _)| name.to_owned()).collect();
            let location = Provenance::of(module.root().location());
            return Err(RewriteError::Diverged { rules, rewrites: report.rewrites(), location });
        }
    }

    worker.swap_scratch(scratch);
    Ok(worker.report)
}

/// Puts the arenas back in the module, even if a rule panics.
struct Lent<'m, 'c, W> {
    module: &'m mut Module,
    /// It holds the rest of the module.
    worker: &'m mut Worker<'c, W>,
    functions: Vec<Arena>,
}

impl<W> Drop for Lent<'_, '_, W> {
    fn drop(&mut self) {
        if let Some(outer) = self.worker.machine.module.outer.take().and_then(Arc::into_inner) {
            *self.module = outer;
            self.module.functions = std::mem::take(&mut self.functions);
        }
    }
}

impl<'c, W: Watch> Run<'c, W> {
    fn worker(&self, module: Module) -> Worker<'c, W> {
        Worker::new(self.cx, self.sets, self.linked, self.options, module, self.watch)
    }

    /// Rewrites each function. What other threads do is added to the report of `worker`.
    fn functions(&self, worker: &mut Worker<'c, W>, module: &mut Module) -> Outcome {
        if module.functions.is_empty() {
            return Ok(());
        }
        let functions = std::mem::take(&mut module.functions);
        worker.machine.module.outer = Some(Arc::new(std::mem::replace(module, module.shell(None))));
        let Lent { worker, functions, .. } = &mut Lent { module, worker, functions };
        let failure = match self.thread_count(functions) {
            1 => rewrite_each(worker, functions),
            threads => self.share_out(worker, functions, threads),
        };
        failure.map_or(Ok(()), |(_, error)| Err(error))
    }

    fn share_out(
        &self,
        worker: &mut Worker<'c, W>,
        functions: &mut [Arena],
        threads: usize,
    ) -> Option<Failure> {
        let batch = functions.len().div_ceil(threads * BATCHES_PER_THREAD);
        let (batches, failed) = (Mutex::new(functions.chunks_mut(batch)), AtomicBool::new(false));
        // A batch that was started is finished up to its first error, so no earlier error can be missed.
        let work = |worker: &mut Worker<'c, W>| {
            let next_batch =
                || if failed.load(Ordering::Relaxed) { None } else { batches.lock().ok()?.next() };
            let failure =
                std::iter::from_fn(next_batch).find_map(|batch| rewrite_each(worker, batch));
            failure.inspect(|_| failed.store(true, Ordering::Relaxed))
        };
        std::thread::scope(|scope| {
            let start = |_| {
                let module = &worker.machine.module;
                let shell = module.shell(module.outer.clone());
                let help = || {
                    let mut helper = self.worker(shell);
                    (work(&mut helper), helper.report)
                };
                // If the system has no thread to give, the others do its share.
                std::thread::Builder::new().spawn_scoped(scope, help).ok()
            };
            let helpers: Vec<_> = (1..threads).filter_map(start).collect();
            let mut first = work(worker);
            for helper in helpers {
                let (failure, report) =
                    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                worker.report.add(&report);
                first = first.into_iter().chain(failure).min_by_key(|(slot, _)| *slot);
            }
            first
        })
    }

    fn thread_count(&self, functions: &[Arena]) -> usize {
        // Counting stops early, since a look at each of many small functions is slow.
        let worthwhile = |most: usize| {
            let (mut nodes, enough) = (0, most.saturating_mul(NODES_PER_THREAD));
            for arena in functions {
                nodes += arena.nodes.len();
                if nodes >= enough {
                    break;
                }
            }
            (nodes / NODES_PER_THREAD).min(most).min(functions.len()).max(1)
        };
        match self.options.threads {
            1 => 1,
            0 if worthwhile(2) == 1 => 1,
            0 => worthwhile(std::thread::available_parallelism().map_or(1, NonZero::get)),
            threads => worthwhile(threads),
        }
    }
}

/// Stops at the first error.
fn rewrite_each<W: Watch>(worker: &mut Worker<'_, W>, functions: &mut [Arena]) -> Option<Failure> {
    functions.iter_mut().filter(|arena| !arena.is_vacant()).find_map(|arena| {
        let error = while_swapped(worker, |worker| &mut worker.machine.module.home, arena).err()?;
        Some((arena.slot.0, error))
    })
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
