//! What a check found.

use std::fmt;

use drr::inspect::Position;
use drr::{ParseError, RewriteError};

/// What became of a rule in which no fault was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every result after the rewrite refined the one before.
    Passed {
        /// How many programs it rewrote.
        programs: u64,
        /// How many runs were compared.
        runs: u64,
        /// For each scalar type that was tried of up to that many bits, so was every constant and every input.
        exhaustive_to: Option<u32>,
    },
    /// Nothing is known of the rule, or of some of the cases that it covers.
    NotChecked {
        /// Why.
        reason: String,
    },
}

/// The verdict on each rule. It prints as a summary, and a line for each rule that was not checked; with `{:#}`, for
/// every rule.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub(crate) rules: Vec<(String, Verdict)>,
}

impl Report {
    /// Each rule's name and verdict, in their order of preference.
    pub fn rules(&self) -> impl Iterator<Item = (&str, &Verdict)> {
        self.rules.iter().map(|(name, verdict)| (name.as_str(), verdict))
    }

    /// How many rules passed.
    pub fn passed(&self) -> usize {
        self.rules.len() - self.not_checked().len()
    }

    /// The names of the rules that were not checked.
    pub fn not_checked(&self) -> Vec<&str> {
        let rules =
            self.rules().filter(|(_, verdict)| matches!(verdict, Verdict::NotChecked { .. }));
        rules.map(|(name, _)| name).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} not checked", self.passed(), self.not_checked().len())?;
        for (name, verdict) in self.rules() {
            let name = name.escape_debug();
            match verdict {
                Verdict::NotChecked { reason } => write!(f, "\n  `{name}` not checked: {reason}")?,
                Verdict::Passed { programs, runs, exhaustive_to } if f.alternate() => {
                    let [programs, runs] =
                        [(programs, "program"), (runs, "run")].map(|(count, noun)| {
                            format!("{count} {noun}{}", if *count == 1 { "" } else { "s" })
                        });
                    write!(f, "\n  `{name}` passed: {programs}, {runs}")?;
                    exhaustive_to
                        .iter()
                        .try_for_each(|bits| write!(f, ", exhaustive to width {bits}"))?;
                }
                Verdict::Passed { .. } => {}
            }
        }
        Ok(())
    }
}

/// A rule that is at fault, with the smallest program that was found to show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The rule's name.
    pub rule: String,
    /// Where it is written.
    pub position: Option<Position>,
    /// The program, as MLIR text.
    pub program: String,
    /// What goes wrong.
    pub problem: Problem,
}

/// What is wrong with a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Problem {
    /// It changes what the program computes.
    Differs {
        /// The program after the rewrite.
        rewritten: String,
        /// The function's arguments.
        inputs: Vec<String>,
        /// Its results before.
        before: Vec<String>,
        /// Its results after, or `None` for undefined behaviour.
        after: Option<Vec<String>>,
    },
    /// It sets a fast-math flag that no op had, and so lets later rewrites change results.
    NewLiberty {
        /// The program after the rewrite.
        rewritten: String,
        /// The flag's keyword.
        flag: &'static str,
    },
    /// The set does not settle on the program: these rules go on firing, in this order.
    Cycle(Vec<String>),
    /// The same, and the program grows all the while.
    Growth(Vec<String>),
    /// A rewrite was refused with this message.
    Invalid(String),
    /// The Rust code of a rule, or an `eval`, panicked with this message.
    Panic(String),
}

impl Problem {
    /// Whether both are one set of rules running away. Each rule that leads to them finds that.
    pub(crate) fn is_same_runaway(&self, other: &Problem) -> bool {
        use Problem::{Cycle, Growth};
        matches!((self, other), (Cycle(a) | Growth(a), Cycle(b) | Growth(b))
            if a.len() == b.len() && a.iter().all(|rule| b.contains(rule)))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listing = |f: &mut fmt::Formatter<'_>, title: &str, program: &str| {
            write!(f, "\n  {title}:")?;
            let inner =
                program.trim_end().strip_prefix("module {\n").and_then(|it| it.strip_suffix('}'));
            inner.unwrap_or(program).lines().try_for_each(|line| write!(f, "\n  {line}"))
        };
        self.position.iter().try_for_each(|position| write!(f, "{position}: "))?;
        let rule = self.rule.escape_debug();
        match &self.problem {
            Problem::Differs { rewritten, inputs, before, after } => {
                write!(f, "error: rule `{rule}` changes what a program computes")?;
                listing(f, "program", &self.program)?;
                listing(f, "rewritten", rewritten)?;
                for (index, input) in inputs.iter().enumerate() {
                    write!(f, "\n  with %arg{index} = {input}")?;
                }
                let after =
                    after.as_ref().map_or("undefined behaviour".to_owned(), |it| it.join(", "));
                write!(f, "\n  result before: {}\n  result after:  {after}", before.join(", "))
            }
            Problem::NewLiberty { rewritten, flag } => {
                write!(f, "error: rule `{rule}` sets `{flag}`, which no op had")?;
                listing(f, "program", &self.program)?;
                listing(f, "rewritten", rewritten)
            }
            Problem::Cycle(rules) | Problem::Growth(rules) => {
                let grows = matches!(self.problem, Problem::Growth(_));
                let does = if grows { "grow a program without end" } else { "do not settle" };
                write!(f, "error: the rules {does} where `{rule}` fires")?;
                listing(f, "program", &self.program)?;
                let round = rules.iter().chain(rules.first());
                let round: Vec<_> = round.map(|it| format!("`{}`", it.escape_debug())).collect();
                write!(f, "\n  cycle: {}", round.join(" -> "))
            }
            Problem::Panic(message) => {
                write!(f, "error: a panic where `{rule}` is tried: {}", message.escape_debug())?;
                listing(f, "program", &self.program)
            }
            Problem::Invalid(message) => {
                write!(f, "error: a rewrite is refused where `{rule}` fires: {message}")?;
                listing(f, "program", &self.program)
            }
        }
    }
}

/// Why a check failed. `Debug` prints as `Display` does, so that `unwrap` and `?` in a test read well.
#[derive(thiserror::Error)]
pub enum Error {
    /// Some rules are at fault.
    #[error("\n{}{} failed, {report}", failures.iter().map(|it| format!("{it}\n\n")).collect::<String>(), failures.len())]
    Failed {
        /// One for each such rule, and for each cycle.
        failures: Vec<Failure>,
        /// The other rules.
        report: Report,
    },
    /// The rules do not suit the context.
    #[error(transparent)]
    Link(#[from] RewriteError),
    /// A program that was given is not valid.
    #[error(transparent)]
    Program(#[from] ParseError),
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
