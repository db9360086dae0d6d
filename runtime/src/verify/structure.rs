//! One pass over a module that checks each op, terminators, symbol tables, dominance and isolation.
//!
//! Blocks are visited in a preorder of their dominator tree, so a value may be used exactly if it has been seen and
//! its block is still open: that block is being visited, or dominates the one that is.

use rustc_hash::FxHashMap;

use super::{Problem, VerifyError, check_op, dominators};
use crate::{Block, Module, Op, Region, Value, ValueId};

impl Module {
    /// Checks every op against its declaration, and checks terminators, dominance, isolation and symbols.
    ///
    /// As in MLIR, the order of definitions does not matter in a graph region or in an unreachable block.
    ///
    /// # Errors
    /// The first thing found wrong.
    pub fn verify(&self) -> Result<(), VerifyError> {
        Verifier::run(self.root(), Seen::Everything(self.root(), Default::default()))
    }
}

/// Does for one op and all inside it what [`Module::verify`] does, in time linear in that op alone.
///
/// A value that is defined outside the op may be used anywhere in it, except under an isolated op.
///
/// # Errors
/// The first thing found wrong.
pub fn check_tree(op: Op<'_>) -> Result<(), VerifyError> {
    let arguments =
        op.walk().flat_map(Op::regions).flat_map(Region::blocks).flat_map(Block::arguments);
    let inside = op.walk().flat_map(Op::results).chain(arguments);
    Verifier::run(op, Seen::Inside(inside.map(|value| (value.id(), UNSEEN)).collect()))
}

type Checked<'a> = Result<(), (Op<'a>, Problem)>;

/// The values that can see each other: those under one isolated op and no deeper one.
type Scope = u32;
const CLOSED: Scope = 0;

/// A block, by its position in [`Verifier::scopes`].
type Visit = u32;
/// A block that is never open.
const UNSEEN: Visit = 0;
/// The block of the op that is being verified.
const OUTSIDE: Visit = 1;

/// The block of each value that has been seen.
enum Seen<'a> {
    /// A table for the arena of the root op, and one for that of the present function. What earlier functions left
    /// in the second names closed blocks.
    Everything(Op<'a>, [Vec<Visit>; 2]),
    /// An entry for each value inside one op.
    Inside(FxHashMap<ValueId, Visit>),
}

impl<'a> Seen<'a> {
    #[inline]
    fn entry(&mut self, value: Value<'a>) -> &mut Visit {
        match self {
            Seen::Everything(root, tables) => {
                let (table, index) = (
                    &mut tables[usize::from(!std::ptr::eq(value.arena, root.arena))],
                    value.ix.index(),
                );
                if index >= table.len() {
                    table.resize(index + 1, UNSEEN);
                }
                &mut table[index]
            }
            Seen::Inside(values) => values.entry(value.id()).or_insert(OUTSIDE),
        }
    }
}

enum Step<'a> {
    /// The op's regions are done: define its results, and go on.
    AfterRegions(Op<'a>, Visit),
    Region(Region<'a>, Scope),
    Block(Block<'a>, Visit),
    /// Set the scope of a block, to open or close it.
    Set(Visit, Scope),
    /// Define all of a block's values at once.
    DefineAll(Block<'a>, Visit),
}

struct Verifier<'a> {
    /// What is left to do, last first.
    steps: Vec<Step<'a>>,
    scopes: Vec<Scope>,
    seen: Seen<'a>,
}

impl<'a> Verifier<'a> {
    fn run(root: Op<'a>, seen: Seen<'a>) -> Result<(), VerifyError> {
        let mut verifier = Verifier { steps: Vec::new(), scopes: vec![CLOSED, OUTSIDE], seen };
        verifier
            .op(root, OUTSIDE)
            .and_then(|()| verifier.finish())
            .map_err(|(op, problem)| VerifyError::new(op, problem))
    }

    fn finish(&mut self) -> Checked<'a> {
        while let Some(step) = self.steps.pop() {
            match step {
                Step::AfterRegions(op, visit) => {
                    op.results().for_each(|result| self.define(result, visit));
                    self.ops(op.next(), visit)?;
                }
                Step::Region(region, scope) => self.region(region, scope)?,
                Step::Block(block, visit) => {
                    block.arguments().for_each(|argument| self.define(argument, visit));
                    self.ops(block.first(), visit)?;
                }
                Step::Set(visit, scope) => self.scopes[visit as usize] = scope,
                Step::DefineAll(block, visit) => {
                    block
                        .arguments()
                        .chain(block.ops().flat_map(Op::results))
                        .for_each(|value| self.define(value, visit));
                }
            }
        }
        Ok(())
    }

    fn new_visit(&mut self) -> Visit {
        self.scopes.push(CLOSED);
        (self.scopes.len() - 1) as Visit
    }

    #[inline]
    fn define(&mut self, value: Value<'a>, visit: Visit) {
        *self.seen.entry(value) = visit;
    }

    /// Checks ops up to the end of their block, or up to one with regions.
    fn ops(&mut self, mut next: Option<Op<'a>>, visit: Visit) -> Checked<'a> {
        while let Some(op) = next {
            next = op.next();
            if next.is_some()
                && (op.def().is_some_and(|def| def.terminator) || op.successors().len() > 0)
            {
                return Err((op, Problem::TerminatorNotLast));
            }
            if op.regions().len() > 0 {
                self.steps.push(Step::AfterRegions(op, visit));
                return self.op(op, visit);
            }
            self.op(op, visit)?;
            op.results().for_each(|result| self.define(result, visit));
        }
        Ok(())
    }

    /// Checks one op, and adds the steps for its regions.
    #[inline]
    fn op(&mut self, op: Op<'a>, visit: Visit) -> Checked<'a> {
        let scope = self.scopes[visit as usize];
        self.operands(op, scope).and_then(|()| check_op(op)).map_err(|problem| (op, problem))?;
        if op.regions().len() > 0 {
            if op.def().is_some_and(|def| def.symbol_table) {
                check_symbols_differ(op)?;
            }
            let scope =
                if op.def().is_some_and(|def| def.isolated) { self.new_visit() } else { scope };
            self.steps.extend(op.regions().rev().map(|region| Step::Region(region, scope)));
        }
        Ok(())
    }

    #[inline]
    fn operands(&mut self, op: Op<'a>, scope: Scope) -> Result<(), Problem> {
        for (index, operand) in op.operands().enumerate() {
            let visit = *self.seen.entry(operand);
            match self.scopes[visit as usize] {
                found if found == scope => {}
                CLOSED => return Err(Problem::NotDominated(index)),
                _ => return Err(Problem::NotIsolated(index)),
            }
        }
        Ok(())
    }

    fn region(&mut self, region: Region<'a>, scope: Scope) -> Checked<'a> {
        region.blocks().try_for_each(|block| check_ending(region, block))?;
        let Some(entry) = region.entry() else { return Ok(()) };
        let start = self.steps.len();
        if entry.next().is_some() {
            self.plan_blocks(region, scope);
        } else {
            let visit = self.new_visit();
            self.steps.push(Step::Set(visit, scope));
            self.steps.extend(region.is_graph().then_some(Step::DefineAll(entry, visit)));
            self.steps.extend([Step::Block(entry, visit), Step::Set(visit, CLOSED)]);
        }
        self.steps[start..].reverse();
        Ok(())
    }

    /// Adds the steps for a region of several blocks, first first.
    fn plan_blocks(&mut self, region: Region<'a>, scope: Scope) {
        let blocks: Vec<(Block<'a>, Visit)> =
            region.blocks().map(|block| (block, self.new_visit())).collect();
        let positions: FxHashMap<_, usize> =
            blocks.iter().map(|(block, _)| block.id()).zip(0..).collect();
        let successors: Vec<Vec<usize>> = (blocks.iter())
            .map(|(block, _)| {
                block.successors().filter_map(|next| positions.get(&next.id()).copied()).collect()
            })
            .collect();

        let (mut open, mut reached) = (Vec::new(), vec![false; blocks.len()]);
        for (position, depth) in dominators::preorder(&successors) {
            let (block, visit) = blocks[position];
            self.steps.extend(open.drain(depth..).map(|done| Step::Set(done, CLOSED)));
            self.steps.extend([Step::Set(visit, scope), Step::Block(block, visit)]);
            open.push(visit);
            reached[position] = true;
        }

        // Every block dominates an unreachable one.
        let unreachable =
            blocks.iter().zip(reached).filter(|(_, reached)| !reached).map(|(entry, _)| *entry);
        self.steps.extend(blocks.iter().map(|&(_, visit)| Step::Set(visit, scope)));
        self.steps.extend(unreachable.clone().map(|(block, visit)| Step::DefineAll(block, visit)));
        self.steps.extend(unreachable.map(|(block, visit)| Step::Block(block, visit)));
        self.steps.extend(blocks.iter().map(|&(_, visit)| Step::Set(visit, CLOSED)));
    }
}

/// Checks that a block ends in a terminator if it must, and where that leads.
fn check_ending<'a>(region: Region<'a>, block: Block<'a>) -> Checked<'a> {
    let may_lack_terminator =
        || region.has_one_block() && region.op().def().is_none_or(|def| def.no_terminator);
    let Some(last) = block.last() else {
        return if may_lack_terminator() {
            Ok(())
        } else {
            Err((region.op(), Problem::EmptyBlock(region.index())))
        };
    };
    if last.def().is_some_and(|def| !def.terminator) && !may_lack_terminator() {
        return Err((last, Problem::MissingTerminator));
    }
    for (index, successor) in last.successors().enumerate() {
        if successor.region().id() != region.id() {
            return Err((last, Problem::SuccessorOutsideRegion(index)));
        }
        if successor.is_entry() {
            return Err((last, Problem::BranchToEntry));
        }
    }
    Ok(())
}

fn check_symbols_differ(table: Op<'_>) -> Checked<'_> {
    let mut symbols = FxHashMap::default();
    let blocks = || table.regions().flat_map(Region::blocks);
    // The index of symbols answers for one block, with no second table of them all.
    let is_indexed = table.regions().len() == 1 && blocks().nth(1).is_none();
    let may_repeat = |op: &Op<'_>| {
        let name = op.arena.extra(op.ix).and_then(|extra| extra.symbol);
        name.is_some_and(|name| !is_indexed || table.symbols_named(name).nth(1).is_some())
    };
    for op in blocks().flat_map(Block::ops).filter(may_repeat) {
        if let Some(name) = op.symbol_name()
            && let Some(first) = symbols.insert(name, op)
        {
            return Err((
                op,
                Problem::DuplicateSymbol { name: name.to_owned(), first: first.id() },
            ));
        }
    }
    Ok(())
}
