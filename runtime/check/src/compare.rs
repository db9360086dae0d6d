//! Applying a rule to one program, and comparing what that computes before and after.

use drr::inspect::{Trial, TrialRule};
use drr::{AttrId, Attribute, Block, Context, Float, Greedy, Module, Op, RewriteError, RuleSet};

use crate::choices::{combination, count};
use crate::report::{Failure, Problem};
use crate::tape::{Memory, Stop, Tape, has_flag};
use crate::values::{Datum, Values};

/// The fast-math flags that let a result differ in ways that `eval` cannot express.
const LIBERTIES: [&str; 4] = ["reassoc", "contract", "arcp", "afn"];

/// Puts one rule to the test, and keeps count.
pub struct Examiner<'a> {
    pub cx: &'a Context,
    pub trial: &'a Trial<'a>,
    pub driver: &'a Greedy<&'a dyn RuleSet>,
    pub rule: TrialRule<'a>,
    pub values: Values<'a>,
    pub memory: Memory,
    /// How many programs it rewrote.
    pub programs: u64,
    /// How many runs gave results to compare.
    pub runs: u64,
    /// Why some program could not be compared at all.
    pub obstacle: Option<String>,
    /// Why some run could not be.
    pub doubt: Option<String>,
}

/// How many inputs to try on one program.
#[derive(Clone, Copy)]
pub struct Effort {
    /// All, if there are no more than this.
    pub exhaustive: usize,
    /// Otherwise every combination of edges, if there are no more than this,
    pub edges: usize,
    /// and that many at random.
    pub sampled: usize,
}

/// What came of a program that showed no fault.
#[derive(PartialEq)]
pub enum Tried {
    NoMatch,
    SomeInputs,
    AllInputs,
}

/// The entry block of the function around `op`, found again by position in a rewritten copy.
fn entry(module: &Module, position: usize) -> Option<Block<'_>> {
    module.body()?.ops().nth(position)?.region(0)?.entry()
}

impl Examiner<'_> {
    pub fn failure(&self, program: &Module, problem: Problem) -> Box<Failure> {
        let (rule, position) = (self.rule.name.to_owned(), self.rule.position());
        Box::new(Failure { rule, position, program: program.to_string(), problem })
    }

    /// Runs all the rules on a program.
    pub fn settle(&self, program: &Module) -> Result<(), Box<Failure>> {
        self.driver.run(&mut program.clone()).map(drop).map_err(|error| match error {
            RewriteError::Diverged { rules, .. } => self.failure(program, Problem::Cycle(rules)),
            other => self.failure(program, Problem::Invalid(other.to_string())),
        })
    }

    /// Applies the rule at `root`, in the function at that position of its module.
    pub fn examine(
        &mut self,
        (function, root): (usize, Op<'_>),
        effort: Effort,
    ) -> Result<Tried, Box<Failure>> {
        let program = root.module();
        let invalid = |this: &Self, why: String| this.failure(program, Problem::Invalid(why));
        let applied =
            self.trial.apply(self.rule, root).map_err(|why| invalid(self, why.to_string()))?;
        let Some(rewritten) = applied else { return Ok(Tried::NoMatch) };
        self.programs += 1;
        let Some((block, new_block)) = entry(program, function).zip(entry(&rewritten, function))
        else {
            return Ok(Tried::SomeInputs);
        };
        let tapes = Tape::new(block, &mut self.memory)
            .and_then(|before| Ok((before, Tape::new(new_block, &mut self.memory)?)));
        let (mut before, mut after) = match tapes {
            Ok(tapes) => tapes,
            Err(op) => {
                self.obstacle = Some(format!("`{}` has no `eval`", op.name().escape_debug()));
                return Ok(Tried::SomeInputs);
            }
        };

        let domains: Vec<_> =
            block.arguments().map(|it| self.values.of_type(it.ty().id())).collect();
        let with_poison = |list: &[Datum]| [list, &[None]].concat();
        let mut lists: Vec<_> = domains.iter().map(|domain| with_poison(&domain.listed)).collect();
        let is_listed = |lists: &[Vec<Datum>], most| count(&slices(lists)) <= most;
        let is_complete =
            domains.iter().all(|it| it.open.is_none()) && is_listed(&lists, effort.exhaustive);
        if !is_complete {
            lists = domains.iter().map(|it| with_poison(&it.listed[..it.edges])).collect();
        }
        let listed =
            if is_complete || is_listed(&lists, effort.edges) { count(&slices(&lists)) } else { 0 };
        let can_sample = !is_complete && domains.iter().all(|domain| domain.edges > 0);
        let total = if can_sample { listed + effort.sampled } else { listed };

        let (lists, mut near) = (slices(&lists), before.constants());
        let first_input = near.len();
        near.resize(first_input + domains.len(), None);
        for index in 0..total {
            if index < listed {
                combination(&lists, index, &mut near[first_input..]);
            } else {
                for (at, domain) in (first_input..).zip(&domains) {
                    let value = self.values.sample(domain, &near[..at]);
                    near[at] = value.filter(|_| self.values.rng.u8(..32) > 0);
                }
            }
            let inputs = &near[first_input..];
            let old = before.run(inputs, &mut self.memory);
            let new = old.clone().and_then(|_| after.run(inputs, &mut self.memory));
            let (old, new) = match (old, new) {
                (Err(Stop::Undefined), _) => {
                    self.runs += 1;
                    continue;
                }
                (Err(Stop::Unknown(op)), _) | (_, Err(Stop::Unknown(op))) => {
                    self.doubt.get_or_insert_with(|| {
                        format!("the `eval` of `{}` gives no answer", op.name())
                    });
                    continue;
                }
                (Ok(old), new) => (old, new.ok()),
            };
            let results = new.as_ref().filter(|new| new.len() == old.len());
            let differs =
                |at: &usize| results.is_none_or(|new| !refines(block, *at, old[*at], new[*at]));
            if results.is_some() && !(0..old.len()).any(|at| differs(&at)) {
                self.runs += 1;
            } else if let Some(flag) = results.and_then(|_| liberty(block)) {
                self.obstacle = Some(format!(
                    "it changes results as `{flag}` may allow, which `eval` cannot judge"
                ));
            } else {
                let problem = Problem::Differs {
                    rewritten: rewritten.to_string(),
                    inputs: self.spell(inputs),
                    before: self.spell(&old),
                    after: new.map(|new| self.spell(&new)),
                };
                return Err(self.failure(program, problem));
            }
        }
        Ok(if is_complete { Tried::AllInputs } else { Tried::SomeInputs })
    }

    fn spell(&self, data: &[Datum]) -> Vec<String> {
        let spell = |id: AttrId| {
            let attr = self.cx.attr(id);
            match attr.as_float().filter(|float| !float.is_finite()) {
                Some(special) => format!("{attr} ({})", special.to_f64()),
                None => attr.to_string(),
            }
        };
        data.iter().map(|datum| datum.map_or_else(|| "poison".to_owned(), spell)).collect()
    }
}

fn slices(lists: &[Vec<Datum>]) -> Vec<&[Datum]> {
    lists.iter().map(Vec::as_slice).collect()
}

/// A flag that gives leave to change results, if some op has one.
fn liberty(block: Block<'_>) -> Option<&'static str> {
    LIBERTIES.into_iter().find(|flag| block.ops().any(|op| has_flag(op, flag)))
}

/// Whether `new` may stand for `old` as the block's result at that position.
fn refines(block: Block<'_>, position: usize, old: Datum, new: Datum) -> bool {
    if old.is_none() || old == new {
        return true;
    }
    let are_alike = || {
        let result = block.last()?.operand(position)?;
        let (old, new) = (result.context().attr(old?), result.context().attr(new?));
        let ignores_sign = || result.defining_op().is_some_and(|op| has_flag(op, "nsz"));
        let is_alike = |(a, b): (Float, Float)| {
            a == b || (a.is_nan() && b.is_nan()) || (a.is_zero() && b.is_zero() && ignores_sign())
        };
        Some(old.ty() == new.ty() && floats(old)?.into_iter().zip(floats(new)?).all(is_alike))
    };
    are_alike() == Some(true)
}

fn floats(attr: Attribute<'_>) -> Option<Vec<Float>> {
    match attr.as_dense() {
        Some(dense) => Some(dense.floats()?.collect()),
        None => Some(vec![attr.as_float()?]),
    }
}
