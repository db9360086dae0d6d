//! `pdl_interp` as routines: one for the matcher, one for each rewriter, and one for each `record_match`.
//!
//! To the driver, each `record_match` is a rule. So its benefit counts against those of other sets, it can be switched
//! off by name, and the index keeps the matcher from running at ops where it could record nothing.

mod branches;
mod facts;
mod values;

use drr::{Block, BlockId, Op, OpId, Region, Value, ValueId};
use drr_compiler::Word;
use drr_compiler::bytecode::{Instruction, Label, Routine};
use drr_compiler::pattern::{Checks, Sort};
use drr_compiler::plan::{Arg, Reg};
use drr_compiler::primitive::Primitive as P;
use drr_compiler::summary::{Summary, Variant};
use rustc_hash::FxHashMap;

use super::error::Problem;
use super::{Loaded, Loader, MAX_PATTERN_DEPTH};
use crate::dialects::handles::sort_of;
use crate::natives::Role;
use crate::pdl_interp;
use facts::Facts;

/// A `record_match`.
struct Site {
    op: OpId,
    name: String,
    benefit: i32,
    keys: Variant,
}

/// What only a rewriter has.
#[derive(Clone, Copy)]
struct Rewriting {
    location: Arg,
    roll_back: Label,
    checks: Checks,
}

/// One function on its way to being a routine.
struct Lowering<'l, 'm> {
    loader: &'l mut Loader<'m>,
    routine: Routine,
    registers: u32,
    values: FxHashMap<ValueId, Arg>,
    labels: FxHashMap<BlockId, Label>,
    /// Where `continue` goes in each loop around the present op.
    loops: Vec<Label>,
    rewriting: Option<Rewriting>,
    facts: Facts,
    sites: Vec<Site>,
    /// Where each rewriter that has been assembled starts, by its function and its checks.
    rewriters: FxHashMap<(OpId, Word), Word>,
}

pub(super) fn load<'m>(loader: &mut Loader<'m>, matcher: pdl_interp::Func<'m>) -> Loaded {
    // Code that never runs is not lowered, but its names have to exist too.
    for op in matcher.parent().unwrap_or(*matcher).walk() {
        if let Some(call) = pdl_interp::ApplyConstraint::new(op) {
            loader.native(op, Role::Constraint, call.function(), call.is_negated())?;
        } else if let Some(call) = pdl_interp::ApplyRewrite::new(op) {
            loader.native(op, Role::Rewrite, call.function(), false)?;
        }
    }
    let mut arguments = inputs(matcher);
    let (Some(root), None) =
        (arguments.next().filter(|root| sort_of(*root) == Sort::Op), arguments.next())
    else {
        return Err(Problem::MatcherSignature.at(*matcher));
    };
    let mut lowering = Lowering::new(loader, Routine::default());
    lowering.values.insert(root.id(), Arg::Reg(Reg::ROOT));
    lowering.facts.start(root);
    lowering.region(matcher.body())?;

    let Lowering { routine, facts, sites, .. } = lowering;
    let matcher = loader.assembler.add(&routine, &mut loader.constants);
    loader.tracer.iter_mut().for_each(|tracer| tracer.matchers.push(matcher));
    for (site, Site { op, name, benefit, keys }) in (0..).zip(sites) {
        let (reach, looks_around, variants) = (facts.reach, facts.looks_around, [keys].into());
        let summary = Summary { benefit, reach, looks_around, variants, ..Summary::default() };
        let mut routine = loader.start(&summary);
        routine.push(Instruction::ApplyMatches { site, matcher });
        loader.tracer.iter_mut().for_each(|tracer| tracer.sites.push((op, loader.rules.len())));
        loader.add_rule(name, summary, &routine);
    }
    Ok(())
}

fn inputs(function: pdl_interp::Func<'_>) -> impl Iterator<Item = Value<'_>> {
    function.body().entry().into_iter().flat_map(|entry| entry.arguments())
}

/// The blocks that can be reached, each after all that branch to it.
fn in_order(region: Region<'_>) -> Loaded<Vec<Block<'_>>> {
    let (mut order, mut is_finished) = (Vec::new(), FxHashMap::default());
    let mut open: Vec<_> =
        region.entry().map(|entry| (entry, entry.successors())).into_iter().collect();
    while let Some((block, successors)) = open.last_mut() {
        let Some(next) = successors.next_back() else {
            is_finished.insert(block.id(), true);
            order.push(*block);
            open.pop();
            continue;
        };
        match is_finished.get(&next.id()) {
            Some(true) => {}
            Some(false) => return Err(Problem::Loop.at(block.last().unwrap_or(region.op()))),
            None if next.arguments().len() > 0 => {
                return Err(Problem::BlockArguments.at(region.op()));
            }
            None => {
                is_finished.insert(next.id(), false);
                open.push((next, next.successors()));
            }
        }
    }
    order.reverse();
    Ok(order)
}

impl<'l, 'm> Lowering<'l, 'm> {
    fn new(loader: &'l mut Loader<'m>, routine: Routine) -> Self {
        let (values, labels, loops, facts, sites, rewriters) = Default::default();
        Lowering {
            loader,
            routine,
            registers: 1,
            values,
            labels,
            loops,
            rewriting: None,
            facts,
            sites,
            rewriters,
        }
    }

    /// Assembles a rewriter, which gets the matched ops before its inputs. Returns where it starts.
    fn rewriter(&mut self, function: pdl_interp::Func<'m>) -> Loaded<Word> {
        let mut checks = Checks::VERIFY.and(Checks::DOMINANCE).and(Checks::STRICT);
        // A matcher finds further roots in loops over users.
        if !self.loops.is_empty() {
            checks = checks.and(Checks::SEVERAL_ROOTS);
        }
        let key = (function.id(), checks.0);
        if let Some(entry) = self.rewriters.get(&key) {
            return Ok(*entry);
        }
        let mut inner =
            Lowering::new(self.loader, Routine::rewriter(Reg(inputs(function).count() as u32)));
        inputs(function).for_each(|input| _ = inner.define(input));
        let (location, roll_back, done) = (
            inner.get(P::FuseAll, &[Arg::Reg(Reg::ROOT)]),
            inner.routine.label(),
            inner.routine.label(),
        );
        inner.rewriting = Some(Rewriting { location, roll_back, checks });
        inner.region(function.body())?;
        inner.routine.place(roll_back);
        inner.test(P::RollBack, &[], done);
        inner.routine.push(Instruction::NoMatch);
        inner.routine.place(done);
        inner.routine.push(Instruction::Done);

        let Lowering { routine, facts, .. } = inner;
        self.facts.looks_around |= facts.looks_around || facts.reach > 0;
        let entry = self.loader.assembler.add(&routine, &mut self.loader.constants);
        self.rewriters.insert(key, entry);
        Ok(entry)
    }

    fn region(&mut self, region: Region<'m>) -> Loaded {
        if self.loops.len() > MAX_PATTERN_DEPTH {
            return Err(Problem::TooDeep.at(region.op()));
        }
        let blocks = in_order(region)?;
        for (index, block) in blocks.iter().enumerate() {
            let label = self.label(*block);
            self.routine.place(label);
            for op in block.ops() {
                match op.next() {
                    Some(_) => self.compute(op)?,
                    None => self.terminator(op, blocks.get(index + 1).copied())?,
                }
            }
        }
        Ok(())
    }

    /// Notes that a matcher has come to `branch`, if it is being loaded to be explained.
    fn trace(&mut self, branch: Op<'_>) {
        let Some(tracer) = self.loader.tracer.as_ref().filter(|_| self.rewriting.is_none()) else {
            return;
        };
        let (function, next) = (self.loader.functions.len() as u32, self.routine.label());
        self.loader.functions.push((tracer.function(branch.id()), false));
        let operands = branch.operands().map(|operand| self.read(operand)).collect();
        self.routine.push(Instruction::Native(function, operands, Vec::new(), next));
        self.routine.place(next);
    }

    fn label(&mut self, block: Block<'_>) -> Label {
        *self.labels.entry(block.id()).or_insert_with(|| self.routine.label())
    }

    fn register(&mut self) -> Reg {
        self.registers += 1;
        Reg(self.registers - 1)
    }

    fn define(&mut self, value: Value<'_>) -> Reg {
        let register = self.register();
        self.values.insert(value.id(), Arg::Reg(register));
        register
    }

    /// Every definition has been lowered before its uses, since it dominates them.
    fn read(&self, value: Value<'_>) -> Arg {
        self.values.get(&value.id()).copied().unwrap_or(Arg::NONE)
    }

    fn operand(&self, op: Op<'_>, index: usize) -> Arg {
        op.operand(index).map_or(Arg::NONE, |operand| self.read(operand))
    }

    fn run(&mut self, primitive: P, arguments: &[Arg]) {
        self.routine.push(Instruction::Call(primitive, arguments.into(), None, None));
    }

    fn test(&mut self, primitive: P, arguments: &[Arg], otherwise: Label) {
        self.routine.push(Instruction::Call(primitive, arguments.into(), None, Some(otherwise)));
    }

    /// Calls a primitive that has a result, which is null if it fails.
    fn get(&mut self, primitive: P, arguments: &[Arg]) -> Arg {
        let result = self.register();
        let after = primitive.signature().can_fail.then(|| {
            self.routine.copy(Arg::NONE, result);
            self.routine.label()
        });
        self.routine.push(Instruction::Call(primitive, arguments.into(), Some(result), after));
        after.into_iter().for_each(|after| self.routine.place(after));
        Arg::Reg(result)
    }
}
