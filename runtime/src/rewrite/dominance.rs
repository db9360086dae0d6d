//! Answering "does this value dominate that op?" while the IR changes, in constant time on average.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Arena, Flags, Ix};
use crate::verify::dominators;
use crate::{Op, Region, RegionId, Value};

/// A reachable block in the dominator tree of its region.
struct Place {
    /// When a walk of the tree enters and leaves it.
    visit: Range<usize>,
    /// An ancestor. Any that lie between are bypassed.
    above: Ix,
    /// A branch that was added since may lead round it, so it may no longer dominate what is below it.
    is_bypassed: bool,
    /// It needs a value of a bypassed block, so the tree cannot tell whether a new branch to it is safe.
    is_exposed: bool,
}

struct Tree {
    places: FxHashMap<Ix, Place>,
    /// The value of `branch_changes` when it was made.
    branch_changes: u64,
    /// If all uses in the region were checked against it, the value of `block_changes` at that time.
    checked: Option<u64>,
}

impl Tree {
    /// `skips` are the ops that do not count as the end of their block.
    fn new(region: Region<'_>, skips: Flags, branch_changes: u64) -> Tree {
        let order = region.arena.dominance_order(region.key, skips);
        let (mut places, mut open) = (FxHashMap::default(), Vec::<(Ix, Ix, usize)>::new());
        for (time, (block, depth)) in order.into_iter().chain([(Ix::NONE, 0)]).enumerate() {
            places.extend(open.drain(depth..).map(|(done, above, start)| {
                (done, Place { visit: start..time, above, is_bypassed: false, is_exposed: false })
            }));
            open.push((block, open.last().map_or(Ix::NONE, |parent| parent.0), time));
        }
        Tree { places, branch_changes, checked: None }
    }

    fn dominates(&self, upper: Ix, lower: Ix) -> bool {
        self.places.get(&lower).is_none_or(|lower| {
            let upper = self.places.get(&upper);
            upper.is_some_and(|it| !it.is_bypassed && it.visit.contains(&lower.visit.start))
        })
    }
}

/// What is known of one arena. It is filled in only as it is asked for.
#[derive(Default)]
pub(crate) struct Dominance {
    /// For each node, the generation that was numbered and its number, which rises along its block. Zero is none.
    positions: Vec<(u16, u64)>,
    trees: FxHashMap<RegionId, Tree>,
    branch_changes: u64,
    block_changes: u64,
}

impl Dominance {
    pub(crate) fn clear(&mut self) {
        self.positions.clear();
        if !self.trees.is_empty() {
            self.trees = FxHashMap::default();
        }
    }

    /// Old trees are still believed when they say yes, or rewriting each branch of a region would be quadratic. A
    /// branch that goes takes no dominance away, and a new one marks the blocks that it bypasses.
    pub(crate) fn forget_branches(&mut self) {
        self.branch_changes += 1;
    }

    /// Notes that uses have moved between blocks in a way that old trees may not account for.
    pub(crate) fn forget_blocks(&mut self) {
        self.block_changes += 1;
        self.forget_branches();
    }

    /// Makes the tree that a region will have after the commit, and returns the blocks that will be reachable. The
    /// caller has to check all their uses.
    pub(super) fn start_afresh(&mut self, region: Region<'_>) -> Vec<Ix> {
        let mut tree = Tree::new(region, Flags::DOOMED, self.branch_changes);
        tree.checked = Some(self.block_changes);
        let blocks = region.arena.blocks_of(region.key);
        let reachable = blocks.filter(|block| tree.places.contains_key(block)).collect();
        self.trees.insert(region.id(), tree);
        reachable
    }

    pub(super) fn bypass(&mut self, region: Region<'_>, block: Ix) {
        let tree = self.trees.get_mut(&region.id());
        if let Some(place) = tree.and_then(|tree| tree.places.get_mut(&block)) {
            place.is_bypassed = true;
        }
    }

    /// Marks the blocks that a new edge bypasses. False if they are not known, or `live` gives `None` for one, in place
    /// of the blocks that need its values.
    pub(super) fn add_edge(
        &mut self,
        region: Region<'_>,
        from: Ix,
        to: Ix,
        live: impl Fn(Ix) -> Option<FxHashSet<Ix>>,
    ) -> bool {
        let tree = self.trees.get_mut(&region.id());
        let Some(Tree { places, .. }) = tree.filter(|it| it.checked == Some(self.block_changes))
        else {
            return false;
        };
        let Some(source) = places.get(&from).map(|place| place.visit.start) else { return true };
        let target = places.get(&to).filter(|place| !place.is_exposed);
        let Some(mut above) = target.map(|place| place.above) else { return false };
        let (mut passed, mut exposed) = (vec![to], Vec::new());
        while let Some(place) = places.get_mut(&above).filter(|it| !it.visit.contains(&source)) {
            if !place.is_bypassed {
                let Some(blocks) = live(above) else { return false };
                exposed.extend(blocks);
            }
            place.is_bypassed = true;
            passed.push(std::mem::replace(&mut above, place.above));
        }
        for block in passed {
            places.entry(block).and_modify(|place| place.above = above);
        }
        for block in exposed {
            places.entry(block).and_modify(|place| place.is_exposed = true);
        }
        true
    }

    pub(super) fn forget_position(&mut self, op: Ix) {
        if let Some((_, position)) = self.positions.get_mut(op.index()) {
            *position = 0;
        }
    }

    pub(super) fn dominates(&mut self, value: Value<'_>, mut user: Op<'_>) -> bool {
        let (arena, home) = (value.arena, value.block());
        let region = home.region();
        let is_beside = std::ptr::eq(user.arena, arena) && arena.cold(user.ix).block == home.ix;
        while !is_beside && user.parent_region() != Some(region) {
            match user.parent().filter(|parent| !parent.def().is_some_and(|def| def.isolated)) {
                Some(parent) => user = parent,
                None => return false,
            }
        }
        let block = arena.cold(user.ix).block;
        if block != home.ix {
            let fresh = || Tree::new(region, Flags::NONE, self.branch_changes);
            let tree = self.trees.entry(region.id()).or_insert_with(fresh);
            if !tree.dominates(home.ix, block) && tree.branch_changes != self.branch_changes {
                *tree = fresh();
            }
            return tree.dominates(home.ix, block);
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

    #[inline]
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

impl Arena {
    /// The reachable blocks of a region, each after those that dominate it, with its depth in the dominator tree.
    fn dominance_order(&self, region: u32, skips: Flags) -> Vec<(Ix, usize)> {
        let blocks: Vec<Ix> = self.blocks_of(region).collect();
        let positions: FxHashMap<Ix, usize> = blocks.iter().copied().zip(0..).collect();
        let successors = |block: &Ix| {
            let mut last = self[*block].prev;
            while self[last].flags.has(skips) {
                last = self[last].prev;
            }
            self.successors(last).filter_map(|next| positions.get(&next).copied()).collect()
        };
        let order = dominators::preorder(&blocks.iter().map(successors).collect::<Vec<_>>());
        order.into_iter().map(|(position, depth)| (blocks[position], depth)).collect()
    }
}
