//! Why each rule does or does not fire at an op.

use std::fmt;

use drr_compiler::description::SourceRule;
use drr_compiler::plan::{Arg, Does, Plan, Reg, Step};
use drr_compiler::primitive::Primitive;

use super::mismatch::Narrator;
use super::stepper::{End, Stepper};
use super::trial::{Tried, candidates};
use super::{Source, Trial, TrialRule, inert, position};
use crate::Op;
use crate::rewrite::Machine;
use crate::text::LastingNames;

/// What each rule that could start at an op makes of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The op, as text.
    pub op: String,
    /// Its file, line and column.
    pub position: Option<String>,
    /// What the driver does to the op before it tries any rule, if anything.
    pub note: Option<&'static str>,
    /// In the rules' order of preference.
    pub attempts: Vec<Attempt>,
}

/// One rule at one op.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The rule's name.
    pub rule: String,
    /// Its file, line and column.
    pub position: Option<String>,
    /// What comes of it.
    pub outcome: Outcome,
}

/// What comes of trying a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It matches, and no better rule does.
    Fires,
    /// It matches, but so does the rule of this name, which comes first.
    LosesTo(String),
    /// It does not match, for this reason. Of its alternatives and operand orders, this is the one that got furthest.
    Fails(String),
    /// It matches, and asks for invalid IR, which stops the driver.
    Refused(String),
}

impl Trial<'_> {
    pub(crate) fn explain(&self, op: Op<'_>, disabled: &[&str]) -> Explanation {
        let mut winner: Option<&str> = None;
        // Handles differ between copies, so one copy and its names serve all rules.
        let ((attempts, text), _) = self.on_copy(op, LastingNames::new, |machine, mut names| {
            let names = &mut names;
            let candidates = candidates(machine, op.ix);
            let attempt = |rule: TrialRule<'_>| {
                let is_candidate = candidates.contains(&rule.rank);
                let run = is_candidate.then(|| self.attempt(rule, op).0);
                let outcome = match run {
                    Some(Tried::Refused(refusal)) => Outcome::Refused(refusal.to_string()),
                    Some(Tried::Fired) => match winner {
                        Some(winner) => Outcome::LosesTo(winner.to_owned()),
                        None => Outcome::Fires,
                    },
                    _ => Outcome::Fails(match rule.written {
                        Some(written) => {
                            let reached =
                                if let Some(Tried::Declined(step)) = run { step } else { None };
                            let is_disabled = disabled.contains(&rule.name);
                            diagnose((rule, written), (reached, is_disabled), machine, names)?
                        }
                        None if is_candidate => {
                            "it declines, and has no pattern that tells why".to_owned()
                        }
                        None => return None,
                    }),
                };
                if !matches!(outcome, Outcome::Fails(_)) {
                    winner.get_or_insert(&self.linked.names[rule.rank as usize]);
                }
                Some(Attempt { rule: rule.name.to_owned(), position: rule.position(), outcome })
            };
            let attempts: Vec<Attempt> = self.rules().filter_map(attempt).collect();
            (attempts, names.op(machine.op_at(op.ix)))
        });
        Explanation { op: text, position: position(op.location()), note: None, attempts }
    }
}

/// Why a rule does not match at the machine's root, or `None` if it starts at another kind of op. `reached` is the step
/// of rewriting at which a macro's rule with Rust code gave up.
fn diagnose(
    (rule, (source, written)): (TrialRule<'_>, (&Source<'_>, &SourceRule)),
    (reached, is_disabled): (Option<usize>, bool),
    machine: &mut Machine<'_>,
    names: &mut LastingNames,
) -> Option<String> {
    let plan = Plan::new(&written.rule).ok()?;
    let (mut furthest, mut matched) = (None::<(usize, Stepper<'_>, &Step)>, None);
    Stepper::new(rule.constants, machine.root()).search(
        machine,
        &plan,
        |stepper, _, end| match end {
            End::Matched => matched = Some(stepper.clone()),
            End::Failed(step, _) if tests_root_kind(step) => {}
            End::Failed(step, passed) => {
                if furthest.as_ref().is_none_or(|(most, ..)| passed > *most) {
                    furthest = Some((passed, stepper.clone(), step));
                }
            }
        },
    );
    if is_disabled && (matched.is_some() || furthest.is_some()) {
        return Some("it is switched off".to_owned());
    }
    let (stepper, step) = match matched {
        Some(mut stepper) => {
            let step = failing_step(&mut stepper, &plan, (source, reached), machine);
            (stepper, step)
        }
        None => furthest.map(|(_, stepper, step)| (stepper, Ok(step)))?,
    };
    let mut narrator = Narrator { stepper: &stepper, machine, constants: &source.constants, names };
    let reason = match step.map(|step| &step.does) {
        Ok(Does::Call(primitive, args, _)) => narrator.failure(*primitive, args),
        Ok(Does::Native(function, args, _)) => {
            let mut reason = format!(
                "the pattern matches, but this declines: {}",
                inert(written.native(*function))
            );
            for seen in args.iter().filter_map(|arg| narrator.shown(*arg)) {
                reason += &format!("\nit sees {seen}");
            }
            reason
        }
        Ok(Does::Choose { .. }) => String::new(),
        Err(reason) => reason,
    };
    machine.roll_back();
    machine.refusal = None;
    Some(reason)
}

fn tests_root_kind(step: &Step) -> bool {
    matches!(&step.does, Does::Call(Primitive::IsKind | Primitive::Constant, args, _) if args[0] == Arg::Reg(Reg::ROOT))
}

/// Runs the rewrite short of its commit, and returns the step that fails or else what the commit objects to.
fn failing_step<'p>(
    stepper: &mut Stepper<'p>,
    plan: &'p Plan,
    (source, reached): (&Source<'_>, Option<usize>),
    machine: &mut Machine<'_>,
) -> Result<&'p Step, String> {
    let reached = reached.and_then(|index| plan.rewriting.get(index));
    let vague = || "the pattern matches, but the rewrite would change nothing".to_owned();
    if let Some(step @ Step { does: Does::Native(..), .. }) = reached {
        return Ok(step);
    }
    for step in &plan.rewriting {
        let succeeds = match (&step.does, source.natives) {
            _ if !stepper.is_selected(step) => continue,
            (Does::Native(function, args, registers), Some(natives)) => {
                let (args, mut results) =
                    (stepper.words(args).unwrap_or_default(), vec![0; registers.len()]);
                let succeeds =
                    natives.call(*function, machine, stepper.constants, &args, &mut results);
                registers
                    .iter()
                    .zip(results)
                    .for_each(|(reg, word)| stepper.write(*reg, word, step));
                Some(succeeds)
            }
            (Does::Native(..), None) => continue,
            (Does::Call(Primitive::Commit, args, _), _) => {
                let objection = stepper.word(args[0]).and_then(|checks| machine.objection(checks));
                return objection
                    .map_or(Ok(step), |it| Err(format!("the pattern matches, but {it}")));
            }
            (Does::Call(Primitive::ReplaceRoot | Primitive::ReplaceAndCommit, ..), _) => break,
            _ => stepper.run(machine, step),
        };
        match succeeds {
            Some(true) => {}
            Some(false) => return Ok(step),
            None => break,
        }
    }
    reached.ok_or_else(vague)
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.position.iter().try_for_each(|position| write!(f, "{position}: "))?;
        write!(f, "{}", self.op)?;
        self.note.iter().try_for_each(|note| write!(f, "\n  note: {note}"))?;
        if self.attempts.is_empty() {
            write!(f, "\n  no rule starts at this op")?;
        }
        for Attempt { rule, position, outcome } in &self.attempts {
            write!(f, "\n  `{}`", inert(rule))?;
            position.iter().try_for_each(|position| write!(f, " ({position})"))?;
            match outcome {
                Outcome::Fires => write!(f, " fires")?,
                Outcome::LosesTo(winner) => {
                    write!(f, " matches, but loses to `{}`", inert(winner))?
                }
                Outcome::Refused(reason) => write!(f, " is refused: {reason}")?,
                Outcome::Fails(reason) => {
                    write!(f, " does not fire:")?;
                    reason.lines().try_for_each(|line| write!(f, "\n      {line}"))?;
                }
            }
        }
        Ok(())
    }
}
