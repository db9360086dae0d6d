//! Tests rewrite rules against what their ops compute. It is testing, not proof.
//!
//! For each rule it builds programs from the rule's own pattern, applies the rule, and runs both versions with the
//! ops' `eval`. It also runs the whole set, which must settle.
//!
//! ```
//! drr::rules! {
//!     use drr_dialects::arith::*;
//!
//!     struct Simplify;
//!
//!     rule add_zero: AddI(x, 0) => x;
//! }
//!
//! let report = drr_check::check(&drr::Context::new(), Simplify)?;
//! assert_eq!(report.to_string(), "1 passed, 0 not checked");
//! # Ok::<(), drr_check::Error>(())
//! ```

#![forbid(unsafe_code)]

mod choices;
mod compare;
mod fields;
mod fill;
mod graft;
mod hints;
mod liberty;
mod program;
mod report;
mod search;
mod sketch;
mod tape;
mod typing;
mod values;

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use drr::def::Dialect;
use drr::inspect::Trial;
use drr::{Context, Greedy, Module, RuleSet};
use drr_dialects::{arith, func};

pub use report::{Error, Failure, Problem, Report, Verdict};

use compare::{Bench, Checked, Examiner};
use graft::Specimens;
use hints::Hints;

/// Checks every rule of a set, on all cores. The outcome is the same on every run.
///
/// The programs are made of `func` ops and, for a dialect without constants, `arith.constant`; both dialects are added
/// to the context.
///
/// # Errors
/// If a rule changes what a program computes, or the set does not settle. A rule that could not be checked is no error:
/// see [`Report::not_checked`].
pub fn check(cx: &Context, rules: impl RuleSet) -> Result<Report, Error> {
    check_with(cx, rules, &[])
}

/// As [`check`], and also tries each rule at each op of these programs, which are MLIR text with functions of one block.
/// Where a rule fires, the types, constants and fields of the ops around that place are varied too.
///
/// # Errors
/// As [`check`], or if a program is not valid.
pub fn check_with(cx: &Context, rules: impl RuleSet, programs: &[&str]) -> Result<Report, Error> {
    for dialect in [func::Dialect.def(), arith::Dialect.def()] {
        if cx.registry().dialect(dialect.name).is_none() {
            cx.registry().register(cx, dialect);
        }
    }
    let rules: &dyn RuleSet = &rules;
    let (trial, driver) = (Trial::new(cx, rules)?, Greedy::new(rules).budget(1));
    let given =
        programs.iter().map(|text| Module::parse(cx, text)).collect::<Result<Vec<_>, _>>()?;
    let bench = Bench { cx, trial: &trial, driver: &driver, given: &given };
    let each: Vec<_> = trial.rules().map(|rule| (rule, Hints::of(cx, rule))).collect();
    let outcomes = on_all_cores(&each, |(rule, hints)| -> Checked<_> {
        let mut examiner = Examiner::new(bench, *rule, hints);
        Ok((examiner.verdict()?, examiner.specimens))
    });

    let specimens = outcomes.iter().flatten().flat_map(|(_, specimens)| specimens);
    let parts: Vec<_> = specimens.flat_map(Specimens::parts).collect();
    let jobs: Vec<_> = each.iter().zip(&outcomes).collect();
    let verdicts = on_all_cores(&jobs, |((rule, hints), outcome)| -> Checked<_> {
        let (verdict, specimens) = outcome.as_ref().map_err(Box::clone)?;
        let mut examiner = Examiner::new(bench, *rule, hints);
        let mut grafts = specimens.iter().flat_map(|it| it.grafts(&parts));
        grafts.try_for_each(|program| examiner.settle(&program))?;
        Ok((rule.name.to_owned(), verdict.clone()))
    });

    let (mut report, mut failures) = (Report::default(), Vec::<Failure>::new());
    for verdict in verdicts {
        let is_new = |failure: &Failure| {
            !failures.iter().any(|it| it.problem.is_same_runaway(&failure.problem))
        };
        match verdict {
            Ok(verdict) => report.rules.push(verdict),
            Err(failure) if is_new(&failure) => failures.push(*failure),
            Err(_) => {}
        }
    }
    if failures.is_empty() { Ok(report) } else { Err(Error::Failed { failures, report }) }
}

/// What `run` gives for each job, in their order.
fn on_all_cores<J: Sync, T: Send + Sync>(jobs: &[J], run: impl Fn(&J) -> T + Sync) -> Vec<T> {
    let jobs: Vec<_> = jobs.iter().map(|job| (job, OnceLock::new())).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        while let Some((job, outcome)) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            outcome.get_or_init(|| run(job));
        }
    };
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(jobs.len());
    std::thread::scope(|scope| {
        (1..threads).for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    jobs.into_iter().filter_map(|(_, outcome)| outcome.into_inner()).collect()
}
