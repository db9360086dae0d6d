//! Rewriting one arena.
//!
//! One pass visits the ops in program order. After each rewrite, dead ops go, and new ops are visited at once. An op
//! that was visited already is queued again if something changed within the reach of the rules. So one pass reaches a
//! fixed point, unless a rule's Rust code may look anywhere or a rewrite changed regions or branches; only then is
//! there another.

use std::collections::BTreeSet;
use std::mem::swap;

use drr_compiler::Word;
use drr_compiler::index::{Cell, Index, Rank};
use drr_compiler::summary::traits;

use super::fold::Constants;
use super::order::Order;
use super::requeue::Requeuer;
use super::{Options, Report};
use crate::inspect::{Cause, Watch};
use crate::ir::{Flags, Ix, Node};
use crate::rewrite::{Buffers, Effects, Linked, Machine, Matcher};
use crate::{AttrId, Context, Module, Provenance, RewriteError};

/// For its budget, a function has at least this many ops.
const LEAST_OPS: usize = 1000;
/// A runaway is blamed on the rules that fired in this many last rewrites.
const BLAMED_REWRITES: u64 = 500;
/// An op with more operands than its whole function had room for counts as one more rewrite for each so many. A rule
/// that keeps adding an operand would otherwise take quadratic time to use up the budget.
const OPERANDS_PER_REWRITE: u64 = 64;

pub(super) type Outcome = Result<(), Box<RewriteError>>;

pub(super) struct Worker<'c, W> {
    pub(super) watch: W,
    pub(super) machine: Machine<'c>,
    sets: &'c [&'c dyn Matcher],
    frames: Vec<Vec<Word>>,
    options: Options,
    pub(super) report: Report,
    pub(super) constants: Constants,
    order: Order,
    candidates: Vec<Rank>,
    requeuer: Requeuer,
    budget: u64,
    rewrites: u64,
    blamed: BTreeSet<Rank>,
}

/// The memory of a worker that has finished, for the next with the same rules to use.
#[derive(Default)]
pub(super) struct Scratch {
    buffers: Buffers,
    frames: Vec<Vec<Word>>,
    constants: Constants,
    order: Order,
    requeuer: Requeuer,
}

impl<'c, W: Watch> Worker<'c, W> {
    pub(super) fn new(
        cx: &'c Context,
        sets: &'c [&'c dyn Matcher],
        linked: &'c Linked,
        options: Options,
        module: Module,
        watch: W,
    ) -> Self {
        Worker {
            watch,
            machine: Machine::new(cx, linked, module),
            sets,
            frames: Vec::new(),
            options,
            report: Report::new(&linked.names),
            constants: Constants::default(),
            order: Order::default(),
            candidates: Vec::new(),
            requeuer: Requeuer::default(),
            budget: 0,
            rewrites: 0,
            blamed: BTreeSet::new(),
        }
    }

    pub(super) fn swap_scratch(&mut self, other: &mut Scratch) {
        self.machine.swap_buffers(&mut other.buffers);
        swap(&mut self.frames, &mut other.frames);
        swap(&mut self.constants, &mut other.constants);
        swap(&mut self.order, &mut other.order);
        swap(&mut self.requeuer, &mut other.requeuer);
    }

    /// Rewrites the machine's home arena, and returns how many times rules fired.
    pub(super) fn run(&mut self) -> Result<u64, Box<RewriteError>> {
        if self.frames.is_empty() {
            self.frames.clone_from(&self.machine.linked.frames);
        }
        self.machine.effects.visit_all = self.options.fold;
        self.machine.dominance.clear();
        self.machine.symbol_users = None;
        self.constants.clear();
        self.blamed.clear();
        self.rewrites = 0;
        let nodes = self.machine.arena().nodes.len().max(LEAST_OPS);
        self.machine.effects.most_operands = nodes * Node::OPERANDS;
        self.machine.effects.oversize = 0;
        let mut order = std::mem::take(&mut self.order);
        order.list(&mut self.machine.module, self.options.users_first);
        self.budget = self.options.budget.saturating_mul(order.ops.len().max(LEAST_OPS) as u64);

        let mut is_sweep = false;
        loop {
            let before =
                (self.rewrites, self.report.folded, self.report.removed, self.report.tidied);
            self.pass(&order, is_sweep)?;
            let changed = before
                != (self.rewrites, self.report.folded, self.report.removed, self.report.tidied);
            is_sweep = !std::mem::take(&mut self.machine.effects.restructured);
            if !self.options.greedy || (is_sweep && !(changed && self.machine.linked.looks_around))
            {
                self.order = order;

                return Ok(self.rewrites);
            }
            if !is_sweep {
                self.constants.clear();
            }
            order.list(&mut self.machine.module, self.options.users_first);
        }
    }

    /// A sweep visits only the ops at which a rule that may look anywhere starts.
    fn pass(&mut self, order: &Order, is_sweep: bool) -> Outcome {
        self.machine.effects.unordered = order.is_unordered;
        if self.options.fold && !order.unreachable.is_empty() {
            self.remove_blocks(&order.unreachable);
            self.follow_up();
        }
        for &op in &order.ops {
            let node = &mut self.machine.module.home[op];
            if node.mark != Effects::UNREACHED {
                continue;
            }
            if is_sweep && !self.machine.linked.kind(node.kind).looks_around {
                node.mark = Effects::SETTLED;
            } else if self.visit(op)? {
                self.settle()?;
            }
        }
        self.settle_all()?;
        if self.options.fold && self.options.greedy && !order.blocks.is_empty() {
            self.join_blocks(&order.blocks)?;
        }
        for &op in order.containers.iter().rev() {
            if self.options.greedy && self.remove_if_dead(op) {
                self.settle()?;
            }
        }
        self.settle_all()
    }

    /// As `settle`, and also for the ops that wait for the end of a pass.
    fn settle_all(&mut self) -> Outcome {
        loop {
            self.settle()?;
            let Machine { module, effects, linked, .. } = &mut self.machine;
            if !self.requeuer.run_deferred(&mut module.home, effects, linked.reach) {
                return Ok(());
            }
        }
    }

    /// Follows up a change, and all that it leads to.
    #[inline(never)]
    pub(super) fn settle(&mut self) -> Outcome {
        self.follow_up();
        while let Some(op) = self.machine.effects.pending.pop() {
            if self.machine.arena()[op].mark == Effects::PENDING && self.visit(op)? {
                self.follow_up();
            }
        }
        Ok(())
    }

    /// Whether something changed.
    #[inline(always)]
    fn visit(&mut self, op: Ix) -> Result<bool, Box<RewriteError>> {
        let nodes = self.machine.module.home.nodes.as_mut_slice();
        nodes[op.index()].mark = Effects::SETTLED;
        let node = &nodes[op.index()];
        let (first, second) = (&nodes[node.operands[0].index()], &nodes[node.operands[1].index()]);
        let cell = first_cell(&self.machine.linked.index, node, first, second);
        let flags = node.flags | first.flags;

        if !node.is_used() & node.flags.has(Flags::PURE)
            && self.options.greedy
            && self.remove_if_dead(op)
        {
            return Ok(true);
        }
        if self.options.fold && flags.has(Flags::CONSTANT) && self.fold(op) {
            return Ok(true);
        }
        if cell.is_empty() { Ok(false) } else { self.try_rules(op, cell) }
    }

    #[inline]
    fn try_rules(&mut self, op: Ix, cell: Cell) -> Result<bool, Box<RewriteError>> {
        self.machine.start(op);
        if let Some(ranks) = self.machine.linked.index.listed(cell) {
            return self.try_each(op, ranks);
        }
        let mut ranks = std::mem::take(&mut self.candidates);
        self.machine.linked.index.search(cell, &|probe| self.machine.answer(op, probe), &mut ranks);
        let outcome = self.try_each(op, &ranks);
        self.candidates = ranks;
        outcome
    }

    #[inline(always)]
    fn try_each(&mut self, op: Ix, ranks: &[Rank]) -> Result<bool, Box<RewriteError>> {
        for &rank in ranks {
            let (set, entry) = self.machine.linked.entries[rank as usize];
            if self.sets[set as usize].apply(
                entry,
                &mut self.machine,
                &mut self.frames[set as usize],
                op.0,
            ) {
                self.rewrites += 1;
                self.report.fired[rank as usize] += 1;
                if self.is_late() | self.machine.refusal.is_some() {
                    self.review(op, rank)?;
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How much of the budget is gone.
    #[inline(always)]
    fn spent(&self) -> u64 {
        self.rewrites + self.machine.effects.oversize / OPERANDS_PER_REWRITE
    }

    #[inline(always)]
    fn is_late(&self) -> bool {
        self.spent() + BLAMED_REWRITES > self.budget
    }

    /// Deals with a rewrite that was refused, or is near the end of the budget.
    #[cold]
    fn review(&mut self, op: Ix, rank: Rank) -> Outcome {
        let (is_late, is_over) = (self.is_late(), self.spent() > self.budget);
        let (machine, names) = (&mut self.machine, &*self.report.names);
        // An erased op keeps its location until its node is used again.
        let loc = machine.arena().cold(op).loc;
        let location = |machine: &Machine<'_>| {
            Provenance::of(machine.arena().fusions.flatten(machine.cx, loc))
        };
        if let Some(reason) = machine.refusal.take() {
            let (rule, op) = (names[rank as usize].clone(), machine.op_at(op).name().to_owned());
            return Err(Box::new(RewriteError::Refused {
                rule,
                op,
                location: location(machine),
                reason: Box::new(reason),
            }));
        }
        if self.options.greedy && is_late {
            self.blamed.insert(rank);
            if is_over {
                let rules = self.blamed.iter().map(|rank| names[*rank as usize].clone()).collect();
                return Err(Box::new(RewriteError::Diverged {
                    rules,
                    rewrites: self.rewrites - 1,
                    location: location(machine),
                }));
            }
        }
        Ok(())
    }

    #[inline]
    fn remove_if_dead(&mut self, op: Ix) -> bool {
        let node = &self.machine.arena()[op];
        let is_dead = node.flags.has(Flags::PURE)
            && !node.is_used()
            && node.mark != Effects::IGNORED
            && (!node.flags.has(Flags::EXTRA)
                || (!self.machine.op_at(op).is_used() && self.machine.op_at(op).is_pure()));
        if is_dead {
            self.watched(op, Cause::Unused, |this| {
                this.machine.erase_now(op);
                true
            });
            self.report.removed += 1;
        }
        is_dead
    }

    /// Removes what has become dead, and queues what may now match.
    #[inline]
    fn follow_up(&mut self) {
        if !self.options.greedy {
            let Effects { pending, changed, unused, thinned, .. } = &mut self.machine.effects;
            return [pending, changed, unused, thinned].into_iter().for_each(Vec::clear);
        }
        while let Some(value) = self.machine.effects.unused.pop() {
            if !self.remove_if_dead(self.machine.arena().defining_op(value))
                && self.machine.effects.counts_uses
            {
                self.machine.effects.thinned.push(value);
            }
        }
        if !(self.machine.effects.changed.is_empty() & self.machine.effects.thinned.is_empty()) {
            let Machine { module, effects, linked, .. } = &mut self.machine;
            self.requeuer.run(&mut module.home, effects, linked.reach);
        }
    }
}

/// Where the index starts to look for the rules at an op, which has those first operands.
#[inline(always)]
pub(crate) fn first_cell(index: &Index, op: &Node, first: &Node, second: &Node) -> Cell {
    index.first_cell(op.kind, [first.kind, second.kind], || operand_traits(op, first, second))
}

/// See `drr_compiler::summary::traits`. It has no branches, since the processor could not predict them.
#[inline(always)]
fn operand_traits(op: &Node, first: &Node, second: &Node) -> Word {
    let uses = |user: &Node, value: Ix| (user.operands[0] == value) | (user.operands[1] == value);
    let may_be_unit = |value: &Node| {
        value.flags.has(Flags::CONSTANT)
            & (value.flags.has(Flags::EXTRA) | !AttrId::is_beyond_unit(value.field))
    };
    let [a, b, _] = op.operands;
    (Word::from(a == b) * traits::SAME)
        | (Word::from(uses(first, b) | uses(second, a)) * traits::NESTED)
        | (Word::from(may_be_unit(first) | may_be_unit(second)) * traits::UNIT)
}
