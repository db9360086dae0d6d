//! Deciding which programs to try for one rule, smallest first.

use std::rc::Rc;

use drr::inspect::Source;
use drr::{Module, TypeId};
use drr_compiler::description::SourceRule;
use drr_compiler::pattern::{Constant, Pat};
use rustc_hash::FxHashSet;

use crate::choices::{combination, count, outcomes};
use crate::compare::{Effort, Examiner, Tried};
use crate::program::Program;
use crate::report::{Failure, Verdict};
use crate::sketch::{self, Sketch};
use crate::typing::{Palette, Typing};
use crate::values::{Datum, Domain, bit_width};

const MOST_SKETCHES: usize = 256;
/// Types of at most this many bits are small.
const SMALL_BITS: u32 = 4;
/// The most typings of one sketch to keep in a container, or if the sketch is a variation.
const FEW_TYPINGS: usize = 8;

/// How much to spend on the cases of one class, which share it.
#[derive(Clone, Copy)]
struct Budget {
    programs: usize,
    /// Runs for trying every input.
    exhaustive: usize,
    /// Runs for trying some.
    sampled: usize,
}

/// By [`Case::class`].
const BUDGETS: [Budget; 3] = [
    Budget { programs: 200_000, exhaustive: 20_000_000, sampled: 100_000 },
    Budget { programs: 2_000, exhaustive: 20_000, sampled: 12_000 },
    Budget { programs: 400, exhaustive: 10_000, sampled: 2_000 },
];
/// The most programs for a case whose programs cannot all be tried.
const MOST_SAMPLED: usize = 1_000;
/// No case gets less, however many there are.
const LEAST: Budget = Budget { programs: 12, exhaustive: 32, sampled: 8 };
/// So many programs of each case, the simplest that the rule rewrites, get up to so many inputs whatever the budget.
const FIRST_PROGRAMS: usize = 2;
const FIRST_INPUTS: usize = 800;
/// For a program that the user gives.
const GIVEN: Effort = Effort { exhaustive: 100_000, edges: 20_000, sampled: 2_000 };
/// The whole set runs on one rewritten program in this many, after the first of each case and those of two bits.
const SETTLED_SHARE: u32 = 32;

/// A sketch with its types.
struct Case<'s> {
    sketch: &'s Sketch,
    typing: Typing,
    /// Small scalars, wide scalars, or else containers and variations.
    class: usize,
    widest: u32,
    /// The bits of all its values.
    size: u32,
}

impl Examiner<'_> {
    /// Tests the rule on programs from its pattern, and then on those given.
    pub fn verdict(mut self, given: &[Module]) -> Result<Verdict, Box<Failure>> {
        let (mut exhaustive_to, mut missing) = (None, None);
        match self.rule.written.filter(|(source, _)| source.tables.is_some()) {
            Some((source, rule)) => exhaustive_to = self.search(source, rule, &mut missing)?,
            None => missing = Some("programs are made only for rules from `rules!`".to_owned()),
        }
        for module in given {
            let functions = module.body().into_iter().flat_map(|body| body.ops()).enumerate();
            for (position, function) in functions {
                let blocks = function.regions().filter_map(|region| region.entry());
                for op in blocks.flat_map(|block| block.ops()) {
                    if self.examine((position, op), GIVEN)? != Tried::NoMatch {
                        self.settle(module)?;
                        missing = None;
                    }
                }
            }
        }
        let unmatched = || "no program was found that it rewrites".to_owned();
        let unrun = (self.runs == 0).then(|| self.doubt.unwrap_or_else(unmatched));
        Ok(match self.obstacle.or(missing).or(unrun) {
            Some(reason) => Verdict::NotChecked { reason },
            None => Verdict::Passed { programs: self.programs, runs: self.runs, exhaustive_to },
        })
    }

    /// Returns the width up to which all was tried.
    fn search(
        &mut self,
        source: &Source<'_>,
        rule: &SourceRule,
        missing: &mut Option<String>,
    ) -> Result<Option<u32>, Box<Failure>> {
        let constants = source.tables.map_or(&[][..], |tables| tables.constants);
        let draw = |choices: &mut _| sketch::draw(self.cx, constants, &rule.rule, choices);
        let (drawn, has_all) = outcomes(MOST_SKETCHES, draw);
        *missing = drawn.iter().find_map(|sketch| sketch.as_ref().err()).cloned();
        let sketches: Vec<Sketch> = drawn.into_iter().flatten().collect();

        let palette = self.palette(source, rule);
        let mut cases: Vec<Case<'_>> =
            sketches.iter().flat_map(|it| self.cases(it, &palette)).collect();
        cases.sort_by_key(|case| (case.class, case.size));
        let mut shares = [0; BUDGETS.len()];
        cases.iter().for_each(|case| shares[case.class] += 1);

        let (mut complete, mut least_incomplete) = (Vec::new(), u32::MAX);
        let mut unreached: FxHashSet<usize> =
            sketches.iter().flat_map(|it| &it.alternatives).copied().collect();
        for case in &cases {
            let (total, share) = (BUDGETS[case.class], shares[case.class]);
            let budget = Budget {
                programs: (total.programs / share).max(LEAST.programs),
                exhaustive: total.exhaustive / share,
                sampled: total.sampled / share,
            };
            let before = self.programs;
            let is_complete = self.try_case(case, budget)?;
            if self.programs > before {
                case.sketch.alternatives.iter().for_each(|it| _ = unreached.remove(it));
            }
            match is_complete {
                _ if case.class == BUDGETS.len() - 1 => {}
                true => complete.extend((self.programs > before).then_some(case.widest)),
                false => least_incomplete = least_incomplete.min(case.widest),
            }
        }
        if self.programs > 0 && !unreached.is_empty() {
            missing.get_or_insert(
                "for one of its alternatives, no program was found that it rewrites".to_owned(),
            );
        }
        Ok(complete.into_iter().filter(|width| has_all && *width < least_incomplete).max())
    }

    fn palette(&self, source: &Source<'_>, rule: &SourceRule) -> Palette {
        let mut named: Vec<TypeId> = Vec::new();
        let mut pending: Vec<&Pat> = rule.rule.roots.iter().collect();
        while let Some(pat) = pending.pop() {
            pending.extend(pat.children());
            if let Pat::Satisfies(id) = pat
                && let Constant::Constraint(text) = &source.constants[id.0 as usize]
            {
                let words = text.split(|c: char| !c.is_alphanumeric());
                named.extend(
                    words.filter_map(|word| self.cx.parse_type(word).ok()).map(TypeId::from),
                );
            }
        }
        let asks_width = rule.natives.iter().any(|(_, text)| text.contains("width"));
        let hints = self.values.hints.iter().map(|hint| *hint as u32);
        Palette::new(self.cx, hints.filter(|width| asks_width && (1..=128).contains(width)), &named)
    }

    fn domains(&mut self, sketch: &Sketch, typing: &Typing) -> Option<Vec<Rc<Domain>>> {
        let domains = sketch.holes.iter().map(|hole| self.values.of_hole(hole, typing));
        domains.map(|domain| (domain.edges > 0).then_some(domain)).collect()
    }

    /// The typings of a sketch under which it can verify.
    fn cases<'s>(&mut self, sketch: &'s Sketch, palette: &Palette) -> Vec<Case<'s>> {
        let (mut cases, mut seen, cx) = (Vec::new(), FxHashSet::default(), self.cx);
        for mut typings in sketch.slots.typings(cx, palette) {
            let is_extra = sketch.is_variation || !cases.is_empty();
            if is_extra {
                self.values.rng.shuffle(&mut typings);
            }
            let unseen = typings.into_iter().filter(|typing| seen.insert(typing.clone()));
            let valid = unseen.filter(|typing| self.can_verify(sketch, typing).is_some());
            cases.extend(valid.take(if is_extra { FEW_TYPINGS } else { usize::MAX }).map(
                |typing| {
                    let widths =
                        sketch.values.iter().filter_map(|it| bit_width(cx.ty(typing.of(*it))));
                    let (widest, size) = (widths.clone().max().unwrap_or(0), widths.sum());
                    let class = if is_extra { 2 } else { usize::from(widest > SMALL_BITS) };
                    Case { sketch, typing, class, widest, size }
                },
            ));
        }
        cases
    }

    fn can_verify(&mut self, sketch: &Sketch, typing: &Typing) -> Option<()> {
        let domains = self.domains(sketch, typing)?;
        let mut program = Program::new(self.cx, sketch, typing)?;
        // A `verify` function may refuse the first values of fields, and accept others.
        let has_fields = |op: &sketch::Op| {
            op.def.verify.is_some()
                && op.def.constant.is_none()
                && op.def.fields.iter().any(|it| !it.optional)
        };
        let attempts = if sketch.ops.iter().any(has_fields) { 16 } else { 1 };
        (0..attempts).find_map(|attempt| {
            let pick = |it: &Rc<Domain>| {
                if attempt == 0 { it.listed[0] } else { self.values.sample(it, &[]) }
            };
            program.fill(&domains.iter().map(pick).collect::<Vec<_>>()).map(drop)
        })
    }

    /// Whether every program and every input was tried.
    fn try_case(&mut self, case: &Case<'_>, budget: Budget) -> Result<bool, Box<Failure>> {
        let built = Program::new(self.cx, case.sketch, &case.typing);
        let Some((mut program, domains)) = built.zip(self.domains(case.sketch, &case.typing))
        else {
            return Ok(true);
        };
        let mut lists: Vec<&[Datum]> = domains.iter().map(|it| &it.listed[..]).collect();
        let is_closed =
            domains.iter().all(|it| it.open.is_none()) && count(&lists) <= budget.programs;
        if !is_closed {
            lists = domains.iter().map(|it| &it.listed[..it.edges]).collect();
        }
        let most = if is_closed { budget.programs } else { budget.programs.min(MOST_SAMPLED) };
        let listed = Some(count(&lists)).filter(|count| *count <= most).unwrap_or(0);
        let total = if is_closed { listed } else { most };
        let sampled = (budget.sampled / total).max(LEAST.sampled);
        let exhaustive = (budget.exhaustive / total).max(LEAST.exhaustive);
        let usual = Effort { exhaustive, edges: sampled.max(LEAST.exhaustive), sampled };
        let first =
            Effort { exhaustive: exhaustive.max(FIRST_INPUTS), edges: FIRST_INPUTS, sampled };

        let (mut filling, mut is_complete, mut rewritten) =
            (vec![None; domains.len()], is_closed, 0);
        for index in 0..total {
            if index < listed {
                combination(&lists, index, &mut filling);
            } else {
                for (at, domain) in domains.iter().enumerate() {
                    filling[at] = self.values.sample(domain, &filling[..at]);
                }
            }
            let Some(root) = program.fill(&filling) else { continue };
            let is_first = rewritten < FIRST_PROGRAMS && case.class < BUDGETS.len() - 1;
            let tried = self.examine((0, root), if is_first { first } else { usual })?;
            is_complete &= tried != Tried::SomeInputs;
            if tried != Tried::NoMatch {
                rewritten += 1;
                if rewritten <= FIRST_PROGRAMS
                    || case.widest <= 2
                    || self.values.rng.u32(..SETTLED_SHARE) == 0
                {
                    self.settle(root.module())?;
                }
            }
        }
        Ok(is_complete)
    }
}
