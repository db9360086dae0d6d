//! Choosing the constants and fields of one sketch with its types, and trying each program that comes of it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::choices::{combination, count, slices};
use crate::compare::{Checked, Effort, Examiner, Tried};
use crate::program::{Program, with_opaque_inputs};
use crate::values::{Datum, Domain, bit_width, bits_of};

/// How much to spend on one case.
#[derive(Clone, Copy)]
pub struct Budget {
    pub programs: usize,
    /// Runs for trying every input.
    pub exhaustive: usize,
    /// Runs for trying some.
    pub sampled: usize,
    /// The case is one of the few that matter most.
    pub is_thorough: bool,
}

/// No case gets less, however many there are.
const LEAST: Budget = Budget { programs: 12, exhaustive: 32, sampled: 8, is_thorough: false };
/// The most programs to sample for a case whose programs cannot all be tried.
const MOST_SAMPLED: usize = 1_000;
/// While a guard has let fewer programs through than this, sampling goes on for up to so many times the budget.
const ENOUGH_REWRITTEN: usize = 8;
const PATIENCE: usize = 4;
/// The first programs that the rule rewrites are the simplest. In a thorough case, so many get up to so many inputs.
const FIRST_PROGRAMS: usize = 2;
const FIRST_INPUTS: usize = 800;
/// The whole set runs on one rewritten program in this many, after the first and those of two bits.
const SETTLED_SHARE: u32 = 32;
/// The most edges of a guard to look for in one constant.
const MOST_BOUNDS: usize = 4;
/// The most programs to make of a rule's literals for one case.
const MOST_LITERAL: usize = 4_096;

type Filling = Vec<Datum>;

/// What came of a case that showed no fault.
pub struct Filled {
    /// Every program was tried, on every input.
    pub is_complete: bool,
    /// The last that the rule rewrote. The first have constants such as zero, which other rules tend to take away.
    pub last: Option<Filling>,
}

/// The trial of one case.
struct Filler<'e, 'a, 's> {
    examiner: &'e mut Examiner<'a>,
    program: &'e mut Program<'s>,
    domains: &'e [Rc<Domain>],
    /// For the first programs, and for the others.
    efforts: [Effort; 2],
    always_settles: bool,
    /// Whether the rule fired.
    seen: FxHashMap<Filling, bool>,
    rewritten: Vec<Filling>,
    has_all_inputs: bool,
    cannot_run: bool,
}

/// Tries programs with holes from `domains`, whose widest type has `widest` bits.
pub fn try_fillings<'e>(
    examiner: &'e mut Examiner<'_>,
    (program, domains): (&'e mut Program<'_>, &'e [Rc<Domain>]),
    widest: u32,
    budget: Budget,
) -> Checked<Filled> {
    let all: Vec<&[Datum]> = domains.iter().map(|it| &it.listed[..]).collect();
    let most = budget.programs.max(LEAST.programs);
    let is_closed = domains.iter().all(|it| it.open.is_none()) && count(&all) <= most;
    let products = products(domains).into_iter().filter(|lists| count(lists) <= most);
    let products = if is_closed { vec![all] } else { products.collect() };
    let samples = if is_closed { 0 } else { most.min(MOST_SAMPLED) };
    let total = products.iter().map(|lists| count(lists)).fold(samples, usize::max);

    let sampled = (budget.sampled / total).max(LEAST.sampled);
    let exhaustive = (budget.exhaustive / total).max(LEAST.exhaustive);
    let usual = Effort { exhaustive, edges: sampled.max(LEAST.exhaustive), sampled, solves: false };
    let first = Effort {
        exhaustive: exhaustive.max(FIRST_INPUTS),
        edges: FIRST_INPUTS,
        sampled,
        solves: true,
    };
    let mut filler = Filler {
        examiner,
        program,
        domains,
        efforts: [if budget.is_thorough { first } else { usual }, usual],
        always_settles: widest <= 2,
        seen: FxHashMap::default(),
        rewritten: Vec::new(),
        has_all_inputs: true,
        cannot_run: false,
    };
    products.iter().try_for_each(|lists| filler.try_all(lists))?;
    if !is_closed {
        filler.try_samples(samples)?;
        if budget.is_thorough && filler.examiner.hints.has_code {
            filler.try_literals()?;
            (0..domains.len()).try_for_each(|hole| filler.try_bounds(hole))?;
        }
    }
    Ok(Filled { is_complete: is_closed && filler.has_all_inputs, last: filler.rewritten.pop() })
}

/// The lists to go through whole where not all values can be. Flags would multiply them, and tend to hide faults, so
/// two leave flags out.
fn products(domains: &[Rc<Domain>]) -> [Vec<&[Datum]>; 3] {
    let lengths: [fn(&Domain) -> usize; 3] = [
        |it| if it.has_default { 1 } else { it.edges },
        |it| it.edges,
        |it| if it.has_default { 1 } else { it.listed.len() },
    ];
    lengths.map(|length| domains.iter().map(|it| &it.listed[..length(it)]).collect())
}

impl Filler<'_, '_, '_> {
    /// Whether the rule fires on that program.
    fn attempt(&mut self, filling: &[Datum]) -> Checked<bool> {
        if let Some(fired) = self.seen.get(filling) {
            return Ok(*fired);
        }
        let is_first = self.rewritten.len() < FIRST_PROGRAMS;
        // Programs that cannot be run serve only to see that the set settles.
        let is_wanted = !self.cannot_run || self.rewritten.len() < LEAST.programs;
        let Some(root) = is_wanted.then(|| self.program.fill(filling)).flatten() else {
            return Ok(false);
        };
        let tried = self.examiner.examine((0, root), self.efforts[usize::from(!is_first)])?;
        self.has_all_inputs &= matches!(tried, Tried::NoMatch | Tried::AllInputs);
        self.cannot_run |= tried == Tried::CannotRun;
        let fired = tried != Tried::NoMatch;
        if fired {
            let is_chosen = self.examiner.values.rng.u32(..SETTLED_SHARE) == 0;
            if is_first || is_chosen || self.always_settles || self.cannot_run {
                self.examiner.settle(root.module())?;
            }
            if is_first
                && self.examiner.hints.has_code
                && let Some(other) = with_opaque_inputs(root.module())
            {
                self.examiner.settle(&other)?;
            }
            self.note_stand_ins(filling);
            self.rewritten.push(filling.to_vec());
        }
        self.seen.insert(filling.to_vec(), fired);
        Ok(fired)
    }

    /// A rule that fires for a made-up value fires for others too, which the `eval` may treat in another way.
    fn note_stand_ins(&mut self, filling: &[Datum]) {
        let holes = self.program.sketch.holes.iter().zip(self.domains).zip(filling);
        for ((hole, domain), value) in holes {
            if let Some((def, index)) = hole.field
                && domain.stand_ins.contains(value)
            {
                let (field, op) = (def.fields[index].name, def.name);
                let reason =
                    || format!("the values of `{field}` that matter to `{op}` cannot be guessed");
                self.examiner.unguessed.get_or_insert_with(reason);
            }
        }
    }

    fn try_all(&mut self, lists: &[&[Datum]]) -> Checked<()> {
        let mut filling = vec![None; lists.len()];
        for index in 0..count(lists) {
            combination(lists, index, &mut filling);
            self.attempt(&filling)?;
        }
        Ok(())
    }

    /// A guard that pins several constants at once holds for too few programs to meet by chance.
    fn try_literals(&mut self) -> Checked<()> {
        let values = &self.examiner.values;
        let list = |domain: &Rc<Domain>| match domain.open {
            Some(ty) => values.literals(ty),
            None => domain.listed[..if domain.has_default { 1 } else { domain.edges }].to_vec(),
        };
        let lists: Vec<_> = self.domains.iter().map(list).collect();
        let lists = slices(&lists);
        let has_several = self.domains.iter().filter(|it| it.open.is_some()).count() > 1;
        if has_several && count(&lists) <= MOST_LITERAL { self.try_all(&lists) } else { Ok(()) }
    }

    /// Half of the samples differ in one hole from a program that was rewritten, and so tend to pass a guard too.
    fn try_samples(&mut self, most: usize) -> Checked<()> {
        let usual = most.saturating_sub(self.seen.len()).max(most / 3);
        let patient = if self.examiner.hints.has_code { most * PATIENCE } else { usual };
        for index in 0..patient {
            if index >= usual && self.rewritten.len() >= ENOUGH_REWRITTEN {
                break;
            }
            let values = &mut self.examiner.values;
            let mut filling = vec![None; self.domains.len()];
            match values.rng.choice(&self.rewritten).filter(|_| index % 2 == 1) {
                Some(parent) => {
                    filling.clone_from(parent);
                    let at = values.rng.usize(..filling.len());
                    filling[at] = values.sample(&self.domains[at], parent);
                }
                None => {
                    for (at, domain) in self.domains.iter().enumerate() {
                        filling[at] = values.sample(domain, &filling[..at]);
                    }
                }
            }
            self.attempt(&filling)?;
        }
        Ok(())
    }

    /// Finds the last values of one constant for which a guard holds, wherever its code keeps the bound.
    fn try_bounds(&mut self, hole: usize) -> Checked<()> {
        let (domain, cx) = (&self.domains[hole], self.examiner.bench.cx);
        let (Some(ty), Some(mut filling)) = (domain.open, self.rewritten.first().cloned()) else {
            return Ok(());
        };
        let mask = u128::MAX >> u128::BITS.saturating_sub(bit_width(cx.ty(ty)).unwrap_or(0).max(1));
        let known = domain.listed[..domain.edges].iter().chain([&filling[hole]]).flatten();
        let mut points: Vec<u128> =
            known.filter_map(|it| Some(bits_of(cx.attr(*it))? & mask)).collect();
        points.sort_unstable();

        let mut fires = |bits: u128| {
            filling[hole] = self.examiner.values.with_bits(ty, bits);
            self.attempt(&filling)
        };
        let mut bounds = 0;
        for pair in points.windows(2) {
            let (mut inside, mut outside) = match (fires(pair[0])?, fires(pair[1])?) {
                (true, false) => (pair[0], pair[1]),
                (false, true) => (pair[1], pair[0]),
                _ => continue,
            };
            // Most guards hold at single values, which the next one shows.
            if bounds == MOST_BOUNDS
                || !fires(if inside < outside { inside + 1 } else { inside - 1 })?
            {
                continue;
            }
            while inside.abs_diff(outside) > 1 {
                let middle = inside.midpoint(outside);
                *(if fires(middle)? { &mut inside } else { &mut outside }) = middle;
            }
            bounds += 1;
        }
        Ok(())
    }
}
