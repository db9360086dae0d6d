//! Telling what a rewrite in progress has built from what was there before.

use rustc_hash::FxHashSet;

use super::Machine;
use super::machine::Edit;
use crate::ir::{Ix, Slot};
use crate::{Op, Region};

/// An index of a rewrite's drafts and edits, which catches up with them when asked.
#[derive(Default)]
pub(super) struct Novelty {
    drafts: FxHashSet<Ix>,
    moved_ops: FxHashSet<Ix>,
    moved_regions: FxHashSet<(Ix, usize)>,
    edits_seen: usize,
}

impl Novelty {
    /// So few drafts are searched as they are, which allocates nothing.
    const FEW: usize = 16;

    pub(super) fn catch_up(&mut self, machine: &Machine<'_>) {
        if machine.drafts.len() > Novelty::FEW {
            self.drafts.extend(&machine.drafts[self.drafts.len()..]);
        }
        for edit in &machine.requests.edits[self.edits_seen..] {
            match *edit {
                Edit::Move { op, .. } => _ = self.moved_ops.insert(op),
                Edit::Regions { to, from } => self.moved_regions.extend([to, from]),
                _ => {}
            }
        }
        self.edits_seen = machine.requests.edits.len();
    }

    /// Whether a roll-back would erase the op.
    pub(super) fn has_op(&self, machine: &Machine<'_>, mut op: Op<'_>) -> bool {
        let home: Slot = machine.arena().slot;
        loop {
            if op.arena.slot == home {
                let is_few = self.drafts.is_empty();
                if if is_few {
                    machine.drafts.contains(&op.ix)
                } else {
                    self.drafts.contains(&op.ix)
                } {
                    return true;
                }
                if self.moved_ops.contains(&op.ix) {
                    return false;
                }
            }
            match op.parent_region().filter(|region| !self.was_moved(home, *region)) {
                Some(region) => op = region.op(),
                None => return false,
            }
        }
    }

    /// Whether a roll-back would erase the region.
    pub(super) fn has_region(&self, machine: &Machine<'_>, region: Region<'_>) -> bool {
        !self.was_moved(machine.arena().slot, region) && self.has_op(machine, region.op())
    }

    fn was_moved(&self, home: Slot, region: Region<'_>) -> bool {
        region.op().arena.slot == home
            && self.moved_regions.contains(&(region.op().ix, region.index()))
    }
}

impl Machine<'_> {
    /// Leaves out the drafts that are inside other drafts, and so would be erased twice.
    #[cold]
    pub(super) fn forget_nested_drafts(&mut self) {
        let (arena, all): (_, FxHashSet<Ix>) =
            (&self.module.home, self.drafts.iter().copied().collect());
        let around = |op: Ix| std::iter::successors(arena.parent_op(op), |op| arena.parent_op(*op));
        self.drafts.retain(|op| !around(*op).any(|outer| all.contains(&outer)));
    }
}
