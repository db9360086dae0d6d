//! Applying a rule to one program, and comparing what that computes before and after.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use drr::inspect::{Observer, Trial, TrialRule};
use drr::{AttrId, Block, Context, Greedy, Module, Op, RewriteError, RuleSet, TypeId};

use crate::choices::{combination, count, slices};
use crate::graft::Specimens;
use crate::hints::Hints;
use crate::liberty::{self, Liberties};
use crate::program::entry;
use crate::report::{Failure, Problem};
use crate::tape::{Memory, Stop, Tape};
use crate::values::{Datum, Domain, Values};

/// Rules that run away and leave a program with this many more ops are growing it.
const GROWN_OPS: usize = 100;
/// One sampled input in this many is poison.
const POISON_SHARE: u8 = 32;

/// What the checks of all rules share.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub cx: &'a Context,
    pub trial: &'a Trial<'a>,
    pub driver: &'a Greedy<&'a dyn RuleSet>,
    /// The user's programs.
    pub given: &'a [Module],
}

/// Puts one rule to the test, and keeps count.
pub struct Examiner<'a> {
    pub bench: Bench<'a>,
    pub rule: TrialRule<'a>,
    pub hints: &'a Hints,
    pub values: Values<'a>,
    memory: Memory,
    /// How many programs it rewrote.
    pub programs: u64,
    /// How many runs were judged.
    pub runs: u64,
    pub tally: Tally,
    /// Why some program could not be judged at all.
    pub obstacle: Option<String>,
    /// Why some run could not be.
    pub doubt: Option<String>,
    /// Why the values of some field could not be guessed.
    pub unguessed: Option<String>,
    /// One for each sketch.
    pub specimens: Vec<Specimens>,
}

/// How much was learnt from runs.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Those that were judged, and had results that were not all poison.
    pub telling: u64,
    /// Those for which an `eval` gave no answer.
    unanswered: u64,
}

impl Tally {
    pub fn has_no_answer_since(self, earlier: Tally) -> bool {
        self.telling == earlier.telling && self.unanswered > earlier.unanswered
    }
}

pub type Checked<T> = Result<T, Box<Failure>>;

/// How many inputs to try on one program.
#[derive(Clone, Copy)]
pub struct Effort {
    /// All, if there are no more than this.
    pub exhaustive: usize,
    /// Otherwise every combination of edges, if there are no more than this or just one argument,
    pub edges: usize,
    /// and that many at random.
    pub sampled: usize,
    /// The edges include the inputs that one constant turns into the next, and the last dividends of each.
    pub solves: bool,
}

/// What came of a program that showed no fault.
#[derive(Clone, Copy, PartialEq)]
pub enum Tried {
    NoMatch,
    CannotRun,
    SomeInputs,
    AllInputs,
}

/// A function before and after a rewrite.
struct Versions<'m> {
    block: Block<'m>,
    new_block: Block<'m>,
    root: Op<'m>,
    before: Tape<'m>,
    after: Tape<'m>,
    rewritten: &'m Module,
}

/// Whether its `eval` can be expected to answer. Many stop at 64 bits, and none has an answer for a container of which
/// some elements are poison.
fn is_ordinary(op: Op<'_>) -> bool {
    let mut types = op.operands().chain(op.results()).map(|value| value.ty());
    types.all(|ty| !ty.is_shaped() && ty.bit_width().is_some_and(|width| width <= 64))
}

pub fn no_eval(op: &str) -> String {
    format!("`{}` has no `eval`", op.escape_debug())
}

impl<'a> Examiner<'a> {
    pub fn new(bench: Bench<'a>, rule: TrialRule<'a>, hints: &'a Hints) -> Examiner<'a> {
        let (values, memory) = (Values::new(bench.cx, hints), Memory::default());
        let (programs, runs, tally, obstacle, doubt, unguessed, specimens) = Default::default();
        Examiner {
            bench,
            rule,
            hints,
            values,
            memory,
            programs,
            runs,
            tally,
            obstacle,
            doubt,
            unguessed,
            specimens,
        }
    }

    /// Runs `work`, which calls the user's code, and blames `program` for any problem or panic.
    fn on<T>(
        &mut self,
        program: &Module,
        work: impl FnOnce(&mut Self) -> Result<T, Problem>,
    ) -> Checked<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            Err(Problem::Panic(text.unwrap_or_default().to_owned()))
        });
        outcome.map_err(|problem| {
            let (rule, position) = (self.rule.name.to_owned(), self.rule.position());
            Box::new(Failure { rule, position, program: program.to_string(), problem })
        })
    }

    /// Runs all the rules on a program.
    pub fn settle(&mut self, program: &Module) -> Checked<()> {
        let driver = self.bench.driver;
        self.on(program, |_| match driver.run(&mut program.clone()) {
            Ok(_) => Ok(()),
            Err(RewriteError::Diverged { rules, .. }) => Err(runaway(driver, program, rules)),
            Err(other) => Err(Problem::Invalid(other.message())),
        })
    }

    /// Applies the rule at `root`, in the function at that position of its module.
    pub fn examine(&mut self, (function, root): (usize, Op<'_>), effort: Effort) -> Checked<Tried> {
        self.on(root.module(), |this| {
            let applied = this.bench.trial.apply(this.rule, root);
            let Some(rewritten) = applied.map_err(|why| Problem::Invalid(why.to_string()))? else {
                return Ok(Tried::NoMatch);
            };
            this.programs += 1;
            let blocks = entry(root.module(), function).zip(entry(&rewritten, function));
            let Some((block, new_block)) = blocks else { return Ok(Tried::CannotRun) };
            match [block, new_block].map(|block| Tape::new(block, &mut this.memory)) {
                [Ok(before), Ok(after)] => {
                    let rewritten = &rewritten;
                    this.compare(
                        Versions { block, new_block, root, before, after, rewritten },
                        effort,
                    )
                }
                [Err(op), _] | [_, Err(op)] => {
                    this.obstacle = Some(no_eval(op.name()));
                    Ok(Tried::CannotRun)
                }
            }
        })
    }

    /// Offers the program of `root`, which the rule rewrites, as a specimen.
    pub fn keep(&self, specimens: &mut Specimens, root: Op<'_>) {
        specimens.offer(root, || self.bench.trial.apply(self.rule, root).ok()?);
    }

    fn compare(&mut self, mut versions: Versions<'_>, effort: Effort) -> Result<Tried, Problem> {
        let types: Vec<TypeId> = versions.block.arguments().map(|it| it.ty().id()).collect();
        let domains: Vec<_> = types.iter().map(|ty| self.values.of_type(*ty)).collect();
        let constants = versions.before.held().collect::<Vec<_>>();
        let (lists, is_complete) = self.listed_inputs(&domains, &constants, effort);
        let lists = slices(&lists);
        let listed = if lists.len() == domains.len() { count(&lists) } else { 0 };
        let can_sample = !is_complete && domains.iter().all(|domain| domain.edges > 0);

        // Each sample may be close to a constant, or to an earlier input.
        let mut near: Vec<Datum> = constants.into_iter().map(Some).collect();
        let (first_input, tally) = (near.len(), self.tally);
        near.resize(first_input + domains.len(), None);
        for index in 0..listed + if can_sample { effort.sampled } else { 0 } {
            if index < listed {
                combination(&lists, index, &mut near[first_input..]);
            } else {
                for (at, domain) in (first_input..).zip(&domains) {
                    let value = self.values.sample(domain, &near[..at]);
                    near[at] = value.filter(|_| self.values.rng.u8(..POISON_SHARE) > 0);
                }
            }
            self.judge(&mut versions, &near[first_input..])?;
        }
        if self.tally.has_no_answer_since(tally)
            && !types.is_empty()
            && versions.block.ops().all(is_ordinary)
        {
            self.obstacle = self.obstacle.take().or_else(|| self.doubt.clone());
        }
        let new_liberties = versions.after.liberties.without(versions.before.liberties);
        if let Some(flag) = new_liberties.keywords().next() {
            return Err(Problem::NewLiberty { rewritten: versions.rewritten.to_string(), flag });
        }
        let moved = versions.after.moved_liberties(&versions.before, versions.root);
        if let Some(flag) = moved.without(Liberties::NSZ).keywords().next() {
            let reason = || {
                format!("it moves `{flag}` to another op, and what that allows cannot be judged")
            };
            self.obstacle.get_or_insert_with(reason);
        }
        Ok(if is_complete { Tried::AllInputs } else { Tried::SomeInputs })
    }

    /// The longest lists of values for the arguments whose combinations can all be tried, or none. Also tells if they
    /// hold every value.
    fn listed_inputs(
        &self,
        domains: &[Rc<Domain>],
        constants: &[AttrId],
        effort: Effort,
    ) -> (Vec<Vec<Datum>>, bool) {
        let lists = |of: &dyn Fn(&Domain) -> Vec<Datum>, most: usize| {
            let lists: Vec<_> = domains.iter().map(|it| [of(it), vec![None]].concat()).collect();
            (count(&slices(&lists)) <= most).then_some(lists)
        };
        let is_closed = domains.iter().all(|it| it.open.is_none());
        let all = is_closed.then(|| lists(&|it| it.listed.clone(), effort.exhaustive));
        if let Some(all) = all.flatten() {
            return (all, true);
        }
        let edges = |domain: &Domain| domain.listed[..domain.edges].to_vec();
        let type_of = |it: &Domain| Some(self.bench.cx.attr((*it.listed.first()?)?).ty()?.id());
        let with_neighbours = |domain: &Domain| {
            let mut list = edges(domain);
            let Some(ty) = type_of(domain) else { return list };
            let beside = constants.iter().flat_map(|it| self.values.beside(ty, *it));
            let solve = |pair: &[AttrId]| self.values.solutions(ty, pair[0], pair[1]);
            let dividends = constants.iter().flat_map(|it| self.values.last_dividends(ty, *it));
            let solutions = constants.windows(2).flat_map(solve).chain(dividends);
            for value in beside.chain(solutions.take_while(|_| effort.solves)) {
                if !list.contains(&value) {
                    list.push(value);
                }
            }
            list
        };
        let most = if domains.len() == 1 { usize::MAX } else { effort.edges };
        let plain = lists(&edges, most);
        let richer = plain.as_ref().and_then(|_| lists(&with_neighbours, most));
        // With many arguments, comparisons with constants seldom all hold by chance.
        let at_constants = |domain: &Domain| {
            let each =
                constants.iter().filter_map(|it| self.values.beside(type_of(domain)?, *it).next());
            each.collect()
        };
        (richer.or(plain).or_else(|| lists(&at_constants, most)).unwrap_or_default(), false)
    }

    /// Runs both versions on one input.
    fn judge(&mut self, versions: &mut Versions<'_>, inputs: &[Datum]) -> Result<(), Problem> {
        let old = versions.before.run(inputs, &mut self.memory);
        let new = old.clone().and_then(|_| versions.after.run(inputs, &mut self.memory));
        let (old, new) = match (old, new) {
            (Err(Stop::Undefined), _) => {
                self.runs += 1;
                return Ok(());
            }
            (ref old @ Err(Stop::Unknown(op)), _) | (ref old, Err(Stop::Unknown(op))) => {
                let doubt = format!("the `eval` of `{}` gives no answer", op.name());
                // The rule has taken a result that was known to where nothing is.
                if old.as_ref().is_ok_and(|old| old.iter().any(Option::is_some)) && is_ordinary(op)
                {
                    self.obstacle.get_or_insert_with(|| doubt.clone());
                }
                self.doubt = Some(doubt);
                self.tally.unanswered += 1;
                return Ok(());
            }
            (Ok(old), new) => (old, new.ok()),
        };
        let liberties = versions.before.liberties;
        let is_allowed = |new: &[Datum]| {
            liberty::refines(self.bench.cx, &old, new)
                || liberty::allow(versions.block, inputs, new)
        };
        // An op that gains `nsz` from another may give results that the program could not.
        let may_spread = liberties.without(versions.before.shared).has(Liberties::NSZ)
            && versions.after.liberties.has(Liberties::NSZ)
            && versions.after.held().any(|it| liberty::has_zero(self.bench.cx, it));
        let others = may_spread.then(|| liberty::with_flipped_zeros(versions.new_block, inputs));
        let mut results = [new].into_iter().chain(others.into_iter().flatten().map(Some));
        let Some(new) = results.find(|new| !new.as_deref().is_some_and(is_allowed)) else {
            self.runs += 1;
            self.tally.telling += u64::from(old.iter().any(Option::is_some));
            return Ok(());
        };
        if let (Some(_), Some(flag)) =
            (&new, liberties.among(Liberties::UNJUDGED).keywords().next())
        {
            let reason =
                || format!("it changes results, and what `{flag}` allows cannot be judged");
            self.obstacle.get_or_insert_with(reason);
        } else {
            return Err(Problem::Differs {
                rewritten: versions.rewritten.to_string(),
                inputs: self.spell(inputs),
                before: self.spell(&old),
                after: new.map(|new| self.spell(&new)),
            });
        }
        Ok(())
    }

    fn spell(&self, data: &[Datum]) -> Vec<String> {
        let spell = |id: AttrId| {
            let attr = self.bench.cx.attr(id);
            match attr.as_float().filter(|float| !float.is_finite()) {
                Some(special) => format!("{attr} ({})", special.to_f64()),
                None => attr.to_string(),
            }
        };
        data.iter().map(|datum| datum.map_or_else(|| "poison".to_owned(), spell)).collect()
    }
}

/// Runs rules that do not settle once more, to see in which order they fire and what becomes of the program.
fn runaway(driver: &Greedy<&dyn RuleSet>, program: &Module, mut rules: Vec<String>) -> Problem {
    let (mut copy, mut fired) = (program.clone(), Vec::new());
    let observer = Observer::new().listener(|event| fired.extend(event.rule().map(str::to_owned)));
    _ = driver.run_observed(&mut copy, observer);
    rules.sort_by_key(|rule| fired.iter().position(|other| other == rule));
    if copy.walk().count() >= program.walk().count() + GROWN_OPS {
        Problem::Growth(rules)
    } else {
        Problem::Cycle(rules)
    }
}
