//! `--explain`, `--trace`, `--stats` and `--max-rewrites`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write;

use drr::inspect::{Event, Explanation, Observer};
use drr::text::{Diagnostic, Severity, SourceFile};
use drr::{Context, Greedy, Module, Op, Report, RewriteError, RuleSet, Walk};

use crate::flags::Flags;

/// The driver that the flags choose.
pub(crate) enum Driver<'a> {
    Greedy(Greedy<Vec<&'a dyn RuleSet>>),
    Walk(Walk<Vec<&'a dyn RuleSet>>),
}

impl<'a> Driver<'a> {
    pub fn new(flags: &Flags, sets: Vec<&'a dyn RuleSet>) -> Driver<'a> {
        if flags.walk {
            Driver::Walk(Walk::new(sets).threads(flags.threads))
        } else {
            Driver::Greedy(Greedy::new(sets).threads(flags.threads))
        }
    }

    fn run_with(
        &self,
        module: &mut Module,
        observer: Option<Observer<'_>>,
    ) -> Result<Report, RewriteError> {
        match (self, observer) {
            (Driver::Greedy(driver), None) => driver.run(module),
            (Driver::Walk(driver), None) => driver.run(module),
            (Driver::Greedy(driver), Some(observer)) => driver.run_observed(module, observer),
            (Driver::Walk(driver), Some(observer)) => driver.run_observed(module, observer),
        }
    }

    /// Rewrites, and writes the trace and the statistics to `log`. A log that cannot be written does not fail the run.
    pub fn run(
        &self,
        flags: &Flags,
        module: &mut Module,
        log: &mut (dyn Write + Send),
    ) -> Result<Report, RewriteError> {
        let mut observer = flags.max_rewrites.map(|limit| Observer::new().max_rewrites(limit));
        if flags.trace {
            // One write for each event, at once, so that a panic or an interrupt loses nothing.
            let print = |event: &Event| {
                _ = log.write_all(format!("{event}\n").as_bytes()).and_then(|()| log.flush());
            };
            observer = Some(observer.unwrap_or_default().listener(print));
        }
        let report = self.run_with(module, observer)?;
        if flags.stats {
            _ = write!(log, "{}", statistics(&report));
        }
        Ok(report)
    }

    fn explain_op(&self, op: Op<'_>) -> Result<Explanation, RewriteError> {
        match self {
            Driver::Greedy(driver) => driver.explain(op),
            Driver::Walk(driver) => driver.explain(op),
        }
    }

    /// Explains the op at a line and column or, without a column, the first that starts in the line.
    pub fn explain(
        &self,
        cx: &Context,
        source: &SourceFile<'_>,
        (line, column): Place,
    ) -> Result<Option<Explanation>, Vec<Diagnostic>> {
        let (module, index) = source
            .parse_indexed(cx)
            .map_err(|error| error.diagnostics().cloned().collect::<Vec<_>>())?;
        let offset = source.offset(line, column.unwrap_or(1));
        let found = offset.and_then(|offset| {
            let first = index.ops().partition_point(|op| op.whole.start < offset);
            let starting =
                index.ops().get(first).filter(|op| source.position(op.whole.start).0 == line);
            starting.filter(|_| column.is_none()).or_else(|| index.op_at(offset))
        });
        let Some(op) = found.and_then(|found| module.op(found.op).ok()) else { return Ok(None) };
        let fault = |error| vec![source.diagnostic(Severity::Error, offset.unwrap_or(0), error)];
        self.explain_op(op).map(Some).map_err(fault)
    }
}

/// A line, and perhaps a column.
pub(crate) type Place = (u32, Option<u32>);

pub(crate) fn parse_place(text: &str) -> Result<Place, std::num::ParseIntError> {
    let number = |text: &str| text.parse::<std::num::NonZeroU32>().map(u32::from);
    match text.split_once(':') {
        Some((line, column)) => Ok((number(line)?, Some(number(column)?))),
        None => Ok((number(text)?, None)),
    }
}

/// The rules that fired, most often first, and then the others. The members of a family share a line.
fn statistics(report: &Report) -> String {
    let mut families = BTreeMap::<&str, Vec<u64>>::new();
    report.rules().for_each(|(name, count)| families.entry(name).or_default().push(count));
    let mut families = Vec::from_iter(families);
    families.sort_by_key(|(_, counts)| Reverse(counts.iter().sum::<u64>()));
    let mut out = format!("{report}\n");
    for (name, counts) in families {
        let (total, idle) =
            (counts.iter().sum::<u64>(), counts.iter().filter(|it| **it == 0).count());
        let count = if total == 0 { "never".to_owned() } else { total.to_string() };
        _ = write!(out, "{count:>9}  {}", name.escape_debug());
        if total > 0 && idle > 0 {
            _ = write!(out, " (never for {idle} of its {} members)", counts.len());
        }
        out.push('\n');
    }
    out
}
