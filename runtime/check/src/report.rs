//! What a check found.

use std::fmt;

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
    /// Nothing is known of the rule, or of one of its alternatives.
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
                    write!(f, "\n  `{name}` passed: {programs} programs, {runs} runs")?;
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
pub struct Failure {
    /// The rule's name.
    pub rule: String,
    /// Its file, line and column.
    pub position: Option<String>,
    /// The program, as MLIR text.
    pub program: String,
    /// What goes wrong.
    pub problem: Problem,
}

/// What is wrong with a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// The set does not settle on the program, and these rules go on firing.
    Cycle(Vec<String>),
    /// A rewrite was refused with this message.
    Invalid(String),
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
                write!(f, "\n  before: {}\n  after:  {after}", before.join(", "))
            }
            Problem::Cycle(rules) => {
                let rules: Vec<_> =
                    rules.iter().map(|it| format!("`{}`", it.escape_debug())).collect();
                write!(f, "error: the rules do not settle where `{rule}` fires")?;
                listing(f, "program", &self.program)?;
                write!(f, "\n  cycle: {}", rules.join(", "))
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
