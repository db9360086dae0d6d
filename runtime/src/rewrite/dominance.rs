//! Answering "does this value dominate that op?" while the IR changes, in constant time on average.

use rustc_hash::FxHashMap;

use crate::ir::{Arena, Ix};
use crate::verify::dominators;
use crate::{Op, Region, RegionId, Value};

/// When each reachable block of a region is entered and left, in a walk of its dominator tree.
type Intervals = FxHashMap<Ix, (usize, usize)>;

/// What is known of one arena. It is filled in only as it is asked for.
#[derive(Default)]
pub(crate) struct Dominance {
    /// For each node, the generation that was numbered and its number, which rises along its block. Zero is none.
    positions: Vec<(u16, u64)>,
    /// Each with the value of `branch_changes` when it was made.
    trees: FxHashMap<RegionId, (u64, Intervals)>,
    branch_changes: u64,
}

impl Dominance {
    pub(crate) fn clear(&mut self) {
        self.positions.clear();
        if !self.trees.is_empty() {
            self.trees = FxHashMap::default();
        }
    }

    /// Old trees are still believed when they say yes, or rewriting each branch of a region would be quadratic. A
    /// branch that goes takes no dominance away, and after a new one the driver verifies the module.
    pub(crate) fn forget_branches(&mut self) {
        self.branch_changes += 1;
    }

    pub(super) fn forget_position(&mut self, op: Ix) {
        if let Some((_, position)) = self.positions.get_mut(op.index()) {
            *position = 0;
        }
    }

    pub(super) fn dominates(&mut self, value: Value<'_>, mut user: Op<'_>) -> bool {
        let (arena, home) = (value.arena, value.block());
        let region = home.region();
        while user.parent_region() != Some(region) {
            match user.parent().filter(|parent| !parent.def().is_some_and(|def| def.isolated)) {
                Some(parent) => user = parent,
                None => return false,
            }
        }
        let block = arena.cold(user.ix).block;
        if block != home.ix {
            let fresh = || (self.branch_changes, intervals(region));
            let tree = self.trees.entry(region.id()).or_insert_with(fresh);
            let is_above = |tree: &Intervals| {
                tree.get(&block).is_none_or(|inner| {
                    tree.get(&home.ix).is_some_and(|it| it.0 <= inner.0 && inner.0 < it.1)
                })
            };
            if !is_above(&tree.1) && tree.0 != self.branch_changes {
                *tree = fresh();
            }
            return is_above(&tree.1);
        }
        let Some(definer) = arena.defining_op(value.ix).some().filter(|_| !region.is_graph())
        else {
            return true;
        };
        if arena[definer].next == user.ix {
            return true;
        }
        // Numbering one op may renumber the other.
        self.position(arena, definer);
        self.position(arena, user.ix) > self.position(arena, definer)
    }

    fn known(&self, arena: &Arena, op: Ix) -> Option<u64> {
        let &(generation, position) = self.positions.get(op.index())?;
        (generation == arena[op].generation && position != 0).then_some(position)
    }

    /// Numbers `op` with a run of its neighbours, which grows until there is room to spare between its two ends.
    fn position(&mut self, arena: &Arena, op: Ix) -> u64 {
        if let Some(position) = self.known(arena, op) {
            return position;
        }
        let (mut before, mut after, mut count) = (arena[op].prev, arena[op].next, 1_u64);
        let (low, step) = loop {
            let low = if arena[before].is_op() { self.known(arena, before) } else { Some(0) };
            let high = if arena[after].is_op() { self.known(arena, after) } else { Some(u64::MAX) };
            let step = low.zip(high).map(|(low, high)| (low, (high - low) / (count + 1)));
            if let Some(found) = step.filter(|(_, step)| *step >= count) {
                break found;
            }
            if arena[before].is_op() && (low.is_none() || step.is_some()) {
                (before, count) = (arena[before].prev, count + 1);
            }
            if arena[after].is_op() && (high.is_none() || step.is_some()) {
                (after, count) = (arena[after].next, count + 1);
            }
        };
        self.positions.resize(self.positions.len().max(arena.nodes.len()), (0, 0));
        let mut at = before;
        for index in 1..=count {
            at = arena[at].next;
            self.positions[at.index()] = (arena[at].generation, low + index * step);
        }
        self.positions[op.index()].1
    }
}

fn intervals(region: Region<'_>) -> Intervals {
    let order = region.arena.dominance_order(region.key);
    let (mut intervals, mut open) = (Intervals::default(), Vec::new());
    for (time, (block, depth)) in order.iter().copied().chain([(Ix::NONE, 0)]).enumerate() {
        intervals.extend(open.drain(depth..).map(|(done, start)| (done, (start, time))));
        open.push((block, time));
    }
    intervals
}

impl Arena {
    /// The reachable blocks of a region, each after those that dominate it, with its depth in the dominator tree.
    fn dominance_order(&self, region: u32) -> Vec<(Ix, usize)> {
        let blocks: Vec<Ix> = self.blocks_of(region).collect();
        let positions: FxHashMap<Ix, usize> = blocks.iter().copied().zip(0..).collect();
        let successors = |block: &Ix| {
            self.successors(self[*block].prev)
                .filter_map(|next| positions.get(&next).copied())
                .collect()
        };
        let order = dominators::preorder(&blocks.iter().map(successors).collect::<Vec<_>>());
        order.into_iter().map(|(position, depth)| (blocks[position], depth)).collect()
    }
}
