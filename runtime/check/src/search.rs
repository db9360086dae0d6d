//! Deciding which sketches and types to try for one rule, smallest first.

use std::rc::Rc;

use drr::def::OpDef;
use drr::{Module, Op, TypeId};
use rustc_hash::FxHashSet;

use crate::choices::outcomes;
use crate::compare::{Checked, Effort, Examiner, Tried, no_eval};
use crate::fill::{Budget, Filled, try_fillings};
use crate::graft::Specimens;
use crate::program::Program;
use crate::report::Verdict;
use crate::sketch::{self, Drawn, Sketch};
use crate::typing::{Family, Palette, Typing};
use crate::values::{Domain, bit_width};

const MOST_SKETCHES: usize = 256;
const MOST_VARIATIONS: usize = 64;
/// The most places in the user's programs to make sketches of.
const MOST_PLACES: usize = 16;
/// Types of at most this many bits are small.
const SMALL_BITS: u32 = 4;
/// The most typings of one sketch to keep in each family of containers, or if the sketch is a variation.
const FEW_TYPINGS: usize = 10;
/// Where the variations are many, they share this many typings in each family.
const VARIED_TYPINGS: usize = 128;
/// The most to keep of other widths.
const MOST_WIDTHS: usize = 64;
/// How often to fill a sketch before giving up on a `verify` function.
const VERIFY_ATTEMPTS: usize = 32;
/// For a program as the user gives it.
const GIVEN: Effort = Effort { exhaustive: 100_000, edges: 20_000, sampled: 2_000, solves: true };

/// Cases that share a budget.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Small,
    Wide,
    /// Other widths, containers and variations.
    Extra,
}

impl Class {
    /// The budget of one of that many cases.
    fn share(self, cases: usize) -> Budget {
        let totals = match self {
            Class::Small => [200_000, 20_000_000, 100_000],
            Class::Wide => [2_000, 20_000, 12_000],
            Class::Extra => [400, 10_000, 2_000],
        };
        let [programs, exhaustive, sampled] = totals.map(|total| total / cases);
        Budget { programs, exhaustive, sampled, is_thorough: self != Class::Extra }
    }
}

/// A sketch with its types.
struct Case<'s> {
    sketch: &'s Sketch,
    typing: Typing,
    class: Class,
    widest: u32,
    /// The bits of all its values.
    size: u32,
}

/// What the search through some sketches covered.
struct Coverage {
    /// The width up to which all was tried.
    exhaustive_to: Option<u32>,
    has_each_alternative: bool,
}

/// The ops of each function's first block, with the position of the function.
fn places(module: &Module) -> impl Iterator<Item = (usize, Op<'_>)> {
    let functions = module.body().into_iter().flat_map(|body| body.ops()).enumerate();
    functions.flat_map(|(position, function)| {
        let block = function.region(0).and_then(|region| region.entry());
        block.into_iter().flat_map(|block| block.ops()).map(move |op| (position, op))
    })
}

impl Examiner<'_> {
    /// Tests the rule on programs from its pattern, and then on those given.
    pub fn verdict(&mut self) -> Checked<Verdict> {
        let (drawn, has_all) = self.sketches();
        let mut missing = drawn.iter().find_map(|sketch| sketch.as_ref().err()).cloned();
        let sketches: Vec<Sketch> = drawn.into_iter().flatten().collect();
        self.obstacle = sketches.iter().find_map(Sketch::without_eval).map(no_eval);
        let coverage = self.search(&sketches, self.hints.types.clone())?;
        if self.rule.written.is_none() {
            missing = Some("it has no pattern, and none of the given programs fires it".to_owned());
        } else if self.programs > 0 && !coverage.has_each_alternative {
            let reason = "for one of its alternatives, no program was found that it rewrites";
            missing.get_or_insert_with(|| self.doubt.clone().unwrap_or_else(|| reason.to_owned()));
        }
        missing = missing.or(self.unguessed.take());
        if self.try_given()? {
            missing = None;
        }

        let doubt = self.doubt.take().filter(|_| self.tally.telling == 0);
        let unrun = (self.runs == 0).then(|| "no program was found that it rewrites".to_owned());
        let exhaustive_to = coverage.exhaustive_to.filter(|_| has_all);
        Ok(match self.obstacle.take().or(missing).or(doubt).or(unrun) {
            Some(reason) => Verdict::NotChecked { reason },
            None => Verdict::Passed { programs: self.programs, runs: self.runs, exhaustive_to },
        })
    }

    /// The sketches of the rule's pattern or else of its root, and whether they are all that it can match.
    fn sketches(&self) -> (Vec<Drawn<Sketch>>, bool) {
        let (cx, trial, rule) = (self.bench.cx, self.bench.trial, self.rule);
        if let Some((_, written)) = rule.written {
            let draw = |most, may_vary| {
                outcomes(most, |choices| {
                    sketch::from_pattern(
                        cx,
                        &|id| trial.meaning(rule, id),
                        &written.rule,
                        &self.hints.lengths,
                        may_vary,
                        choices,
                    )
                })
            };
            // Variations are far more, and must not crowd out an alternative.
            let (mut drawn, has_all) = draw(MOST_SKETCHES, false);
            let others = draw(MOST_VARIATIONS, true).0.into_iter().flatten();
            drawn.extend(others.filter(|sketch| sketch.is_variation).map(Ok));
            return (drawn, has_all);
        }
        let draw = |def| outcomes(MOST_VARIATIONS, |choices| sketch::from_root(cx, def, choices)).0;
        (trial.sole_root(cx, rule).map(draw).unwrap_or_default(), false)
    }

    /// Whether the rule rewrites one of the user's programs.
    fn try_given(&mut self) -> Checked<bool> {
        let (mut sketches, mut types, mut fired) = (Vec::new(), self.hints.types.clone(), false);
        for module in self.bench.given {
            let before = self.programs;
            for (function, op) in places(module) {
                if self.examine((function, op), GIVEN)? != Tried::NoMatch
                    && sketches.len() < MOST_PLACES
                {
                    sketches.extend(sketch::around(op));
                    types.extend(op.operands().chain(op.results()).map(|value| value.ty().id()));
                }
            }
            if self.programs > before {
                self.settle(module)?;
                fired = true;
            }
        }
        if fired {
            self.search(&sketches, types)?;
        }
        Ok(fired)
    }

    /// Tries the sketches with the usual types, those `named`, and those that their ops name.
    fn search(&mut self, sketches: &[Sketch], mut named: Vec<TypeId>) -> Checked<Coverage> {
        named.extend(sketches.iter().flat_map(|it| &it.slots.named));
        let declared = self.values.declared_types();
        let palette = &Palette::new(self.bench.cx, &named, &self.hints.widths, &declared);
        let variations = sketches.iter().filter(|sketch| sketch.is_variation).count();
        let share = (VARIED_TYPINGS / variations.max(1)).min(FEW_TYPINGS);
        let few = |sketch: &Sketch| if sketch.is_variation { share } else { FEW_TYPINGS };
        let mut cases: Vec<Case<'_>> =
            sketches.iter().flat_map(|it| self.cases(it, palette, few(it))).collect();
        cases.sort_by_key(|case| (case.class, case.size));

        let (mut complete, mut least_incomplete) = (Vec::new(), u32::MAX);
        let mut unreached: FxHashSet<usize> =
            sketches.iter().flat_map(|it| &it.alternatives).copied().collect();
        let mut specimens: Vec<_> = sketches.iter().map(|_| Specimens::default()).collect();
        for class in cases.chunk_by(|a, b| a.class == b.class) {
            for case in class {
                let (before, tally) = (self.programs, self.tally);
                let Some((mut program, domains)) = self.build(case.sketch, &case.typing) else {
                    continue;
                };
                let budget = case.class.share(class.len());
                let Filled { is_complete, last } =
                    try_fillings(self, (&mut program, &domains), case.widest, budget)?;
                if !case.sketch.is_variation
                    && let Some(at) = sketches.element_offset(case.sketch)
                    && let Some(root) = last.and_then(|it| program.fill(&it))
                {
                    self.keep(&mut specimens[at], root);
                }
                if self.programs > before && !self.tally.has_no_answer_since(tally) {
                    case.sketch.alternatives.iter().for_each(|it| _ = unreached.remove(it));
                }
                match is_complete {
                    _ if case.class == Class::Extra => {}
                    true => complete.extend((self.programs > before).then_some(case.widest)),
                    false => least_incomplete = least_incomplete.min(case.widest),
                }
            }
        }
        self.specimens.extend(specimens);
        let exhaustive_to = complete.into_iter().filter(|width| *width < least_incomplete).max();
        Ok(Coverage { exhaustive_to, has_each_alternative: unreached.is_empty() })
    }

    /// The typings of a sketch under which it can verify, with only `few` where they matter less.
    fn cases<'s>(&mut self, sketch: &'s Sketch, palette: &Palette, few: usize) -> Vec<Case<'s>> {
        let (mut cases, mut seen, cx) = (Vec::new(), FxHashSet::default(), self.bench.cx);
        let is_minor = sketch.is_variation || sketch.without_eval().is_some();
        let is_shaped = |case: &Case<'_>| {
            sketch.values.iter().any(|slot| cx.ty(case.typing.of(*slot)).is_shaped())
        };
        for (family, mut typings) in sketch.slots.typings(cx, palette) {
            let is_extra = is_minor || !cases.is_empty();
            let most = match family {
                Family::OtherIntegers | Family::WidthsAndFloats if is_minor => 0,
                Family::WidthsAndFloats => usize::MAX,
                Family::Shapes if !cases.iter().all(is_shaped) => 0,
                _ if !is_extra => usize::MAX,
                Family::OtherIntegers | Family::Shapes if !is_minor => MOST_WIDTHS,
                _ => few,
            };
            if is_extra {
                self.values.rng.shuffle(&mut typings);
                typings.sort_by_key(|typing| !typing.is_uniform());
            }
            let unseen = typings.into_iter().filter(|typing| seen.insert(typing.clone()));
            for typing in unseen.filter(|typing| self.can_verify(sketch, typing)).take(most) {
                let widths = sketch.values.iter().filter_map(|it| bit_width(cx.ty(typing.of(*it))));
                let (widest, size) = (widths.clone().max().unwrap_or(0), widths.sum());
                let class = match widest {
                    _ if is_extra => Class::Extra,
                    0..=SMALL_BITS => Class::Small,
                    _ => Class::Wide,
                };
                cases.push(Case { sketch, typing, class, widest, size });
            }
        }
        cases
    }

    /// The program of a case, and the values for each of its holes.
    fn build<'s>(
        &mut self,
        sketch: &'s Sketch,
        typing: &Typing,
    ) -> Option<(Program<'s>, Vec<Rc<Domain>>)> {
        let domains = sketch.holes.iter().map(|hole| self.values.of_hole(hole, typing));
        let domains = domains.map(|it| (it.edges > 0).then_some(it)).collect::<Option<_>>()?;
        Some((Program::new(self.bench.cx, sketch, typing)?, domains))
    }

    fn can_verify(&mut self, sketch: &Sketch, typing: &Typing) -> bool {
        let Some((mut program, domains)) = self.build(sketch, typing) else { return false };
        // A `verify` function may refuse the first values of fields, and accept others.
        let verifies_fields = |def: &OpDef| {
            def.verify.is_some()
                && def.constant.is_none()
                && def.fields.iter().any(|it| !it.optional)
        };
        let is_picky = sketch.ops.iter().filter_map(|op| op.def).any(verifies_fields);
        (0..if is_picky { VERIFY_ATTEMPTS } else { 1 }).any(|attempt| {
            let pick = |it: &Rc<Domain>| {
                if attempt == 0 { it.listed[0] } else { self.values.sample(it, &[]) }
            };
            program.fill(&domains.iter().map(pick).collect::<Vec<_>>()).is_some()
        })
    }
}
