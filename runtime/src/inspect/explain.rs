//! Finding out why each rule does or does not fire at an op.

use drr_compiler::Word;
use drr_compiler::description::{Progress, SourceRule};
use drr_compiler::plan::{Arg, Does, Plan, Reg, Step};
use drr_compiler::primitive::Primitive;
use rustc_hash::FxHashMap;

use super::mismatch::Narrator;
use super::stepper::{End, Stepper};
use super::trial::{Tried, candidates};
use super::{
    Attempt, Explanation, Found, Mismatch, Outcome, Position, Probe, Source, Trial, TrialRule,
    Unmatched,
};
use crate::Op;
use crate::rewrite::Machine;
use crate::text::LastingNames;

impl Trial<'_> {
    pub(crate) fn explain(&self, op: Op<'_>, disabled: &[&str]) -> Explanation {
        let mut winner: Option<&str> = None;
        // Handles differ between copies, so one copy and its names serve all rules.
        let ((attempts, text), _) = self.on_copy(op, LastingNames::new, |machine, mut names| {
            let candidates = candidates(machine, op.ix);
            let mut unmatched = self.unmatched(&mut Probe { machine, names: &mut names });
            let attempt = |rule: TrialRule<'_>| {
                let told = unmatched.remove(&self.linked.entries[rule.rank as usize]);
                let (position, told) = told.map(|it| (it.position, it.mismatch)).unzip();
                let is_candidate = candidates.contains(&rule.rank);
                let outcome = match is_candidate.then(|| self.attempt(rule, op).0) {
                    Some(Tried::Refused(refusal)) => Outcome::Refused(refusal.to_string()),
                    Some(Tried::Fired) => {
                        winner.map_or(Outcome::Fires, |winner| Outcome::LosesTo(winner.to_owned()))
                    }
                    run => {
                        let progress = if let Some(Tried::Declined(it)) = run { it } else { None };
                        let mismatch = match rule.written {
                            Some(written) => diagnose(rule, written, progress, machine, &mut names),
                            None => told.or_else(|| is_candidate.then(|| Mismatch::new(BY_HAND))),
                        }?;
                        let is_off = disabled.contains(&rule.name);
                        Outcome::Fails(if is_off {
                            Mismatch::new("it is switched off")
                        } else {
                            mismatch
                        })
                    }
                };
                if !matches!(outcome, Outcome::Fails(_)) {
                    winner.get_or_insert(&self.linked.names[rule.rank as usize]);
                }
                Some(Attempt {
                    rule: rule.name.to_owned(),
                    position: position.unwrap_or_else(|| rule.position()),
                    outcome,
                })
            };
            let attempts: Vec<Attempt> = self.rules().filter_map(attempt).collect();
            (attempts, names.op(machine.op_at(op.ix)))
        });
        Explanation { op: text, position: Position::of(op.location()), note: None, attempts }
    }

    /// What the sets tell of their rules that have no pattern, by set and entry.
    fn unmatched(&self, probe: &mut Probe<'_, '_>) -> FxHashMap<(u32, Word), Unmatched> {
        let mut all = FxHashMap::default();
        for (set, source) in (0..).zip(&self.sources) {
            let told = source.as_ref().and_then(|source| source.flowchart?.unmatched(probe));
            all.extend(told.into_iter().flatten().map(|it| ((set, it.entry), it)));
        }
        all
    }
}

const BY_HAND: &str = "it is plain Rust, whose `rewrite` returns `None` here or changes nothing";

/// Why a rule does not match at the machine's root, or `None` if it starts at another kind of op. `progress` is where a
/// macro's rule with Rust code gave up.
fn diagnose(
    rule: TrialRule<'_>,
    (source, written): (&Source<'_>, &SourceRule),
    progress: Option<Progress>,
    machine: &mut Machine<'_>,
    names: &mut LastingNames,
) -> Option<Mismatch> {
    let plan = Plan::new(&written.rule.with_numbered_tests()).ok()?;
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
    let (stepper, step, mut place) = match matched {
        Some(mut stepper) => {
            let step = failing_step(&mut stepper, &plan, source, progress, machine);
            (stepper, step, written.layout.result)
        }
        None => {
            let (_, stepper, step) = furthest?;
            // The test that a `_` in the result asks for comes after those of the pattern.
            let place = written.layout.tests.get(step.mark.0 as usize);
            (stepper, Ok(step), *place.unwrap_or(&written.layout.result))
        }
    };
    let mut narrator = Narrator { stepper: &stepper, machine, constants: &source.constants, names };
    let mismatch = match step.map(|step| &step.does) {
        Ok(Does::Call(Primitive::Verify, args, _)) if stepper.word(args[0]).is_none() => {
            let found = inputs_of_code(&mut narrator, &plan, written);
            Mismatch { found, ..narrator.failure(Primitive::Verify, args) }
        }
        Ok(Does::Call(primitive, args, _)) => narrator.failure(*primitive, args),
        Ok(Does::Native(function, args, _)) => {
            let mut snippets = written.layout.snippets.iter().filter(|it| it.function == *function);
            let snippet = snippets.nth(progress.map_or(0, |progress| progress.condition));
            place = snippet.map_or(place, |snippet| snippet.place);
            let code = snippet.map_or(written.native(*function), |snippet| &snippet.text);
            let names = snippet.map(|snippet| &snippet.inputs[..]);
            let inputs = names.map_or(args.len(), <[_]>::len);
            let mut mismatch = narrator.declined(code, &args[..inputs], names.unwrap_or_default());
            mismatch.found.extend(narrator.type_to_fit(args, inputs));
            mismatch
        }
        Ok(Does::Choose { .. }) => Mismatch::new("no choice is left"),
        Err(reason) => Mismatch::new(reason),
    };
    machine.roll_back();
    machine.refusal = None;
    Some(Mismatch { position: rule.position_of(place), ..mismatch })
}

/// What the rule's Rust code is given, each once.
fn inputs_of_code(narrator: &mut Narrator<'_>, plan: &Plan, written: &SourceRule) -> Vec<Found> {
    let mut all = Vec::new();
    for step in &plan.rewriting {
        let Does::Native(function, args, _) = &step.does else { continue };
        for snippet in written.layout.snippets.iter().filter(|it| it.function == *function) {
            let mut inputs = narrator.inputs(&snippet.text, args, &snippet.inputs);
            inputs.retain(|input| !all.contains(input));
            all.extend(inputs);
        }
    }
    all
}

fn tests_root_kind(step: &Step) -> bool {
    matches!(&step.does, Does::Call(Primitive::IsKind | Primitive::Constant, args, _) if args[0] == Arg::Reg(Reg::ROOT))
}

/// Runs the rewrite short of its commit, and returns the step that fails or else what the commit objects to.
fn failing_step<'p>(
    stepper: &mut Stepper<'p>,
    plan: &'p Plan,
    source: &Source<'_>,
    progress: Option<Progress>,
    machine: &mut Machine<'_>,
) -> Result<&'p Step, String> {
    let reached = progress.and_then(|progress| plan.rewriting.get(progress.step));
    let vague = || "the pattern matches, but the rewrite would change nothing".to_owned();
    if let Some(step @ Step { does: Does::Native(..), .. }) = reached {
        // A constant's code gets its type from these.
        for read in
            plan.rewriting.iter().filter(|it| matches!(it.does, Does::Call(Primitive::TypeOf, ..)))
        {
            stepper.run(machine, read);
        }
        return Ok(step);
    }
    for (at, step) in plan.rewriting.iter().enumerate() {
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
            None => {
                forget_unfinished(stepper, &plan.rewriting, at);
                break;
            }
        }
    }
    reached.ok_or_else(vague)
}

/// The step `at` needs what only the rule's Rust code can give. Of the op that was begun last, and of those still to come,
/// just the kind is known.
fn forget_unfinished<'p>(stepper: &mut Stepper<'p>, steps: &'p [Step], at: usize) {
    let creates = |step: &Step| matches!(step.does, Does::Call(Primitive::Create, ..));
    let begun = steps[..at].iter().rfind(|step| creates(step) && stepper.is_selected(step));
    for step in begun.into_iter().chain(&steps[at..]) {
        if let Does::Call(Primitive::Create | Primitive::Build, _, Some(op)) = step.does
            && stepper.is_selected(step)
        {
            stepper.write(op, None, step);
        }
    }
}
