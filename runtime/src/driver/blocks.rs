//! What `Greedy::fold` does to blocks: removing unreachable ones, and joining those that always run in sequence.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::worker::{Outcome, Worker};
use crate::def::{Arity, OpDef};
use crate::ir::{Arena, Handle, Ix};
use crate::{Block, Op};

impl Worker<'_> {
    pub(super) fn remove_blocks(&mut self, blocks: &[Ix]) {
        let (slot, effects) = (self.machine.arena().slot, &mut self.machine.effects);
        self.machine
            .module
            .destroy(slot, blocks, &mut |value, node| effects.note_dropped_use(value, node));
        self.report.tidied += blocks.len() as u64;
    }

    /// Joins each block that `entry` leads to with the one before it, if a plain jump from there is the only way in.
    ///
    /// Each join is followed up at once. So a chain of branches, of which each decides the next, takes one walk.
    pub(super) fn join_blocks(&mut self, entry: Handle) -> Outcome {
        let Ok(start) = self.machine.arena().resolve(entry) else { return Ok(()) };
        let blocks = postorder(self.machine.arena(), start);
        // The blocks that may still run, and whether the walk has passed each.
        let mut live: FxHashMap<Handle, bool> =
            blocks.iter().map(|block| (*block, *block == entry)).collect();
        for &handle in blocks.iter().rev().skip(1) {
            let arena = self.machine.arena();
            let Ok(block) = arena.resolve(handle) else { continue };
            let ways_in: SmallVec<[(Ix, bool); 2]> = arena
                .uses(block)
                .map(|at| arena.user(at))
                .filter_map(|branch| {
                    Some((branch, *live.get(&arena.handle(arena.cold(branch).block))?))
                })
                .take(2)
                .collect();
            live.insert(handle, true);
            match *ways_in {
                [] => _ = live.remove(&handle),
                // A jump from a later block would close a loop that nothing enters.
                [(jump, true)] if is_jump(self.machine.op_at(jump)) => {
                    self.join(jump, block);
                    self.settle()?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// If unreachable blocks still branch to `block`, it only gets its arguments, and is joined once they are gone.
    fn join(&mut self, jump: Ix, block: Ix) {
        let (arena, effects) = (&mut self.machine.module.home, &mut self.machine.effects);
        for index in 0..arena.block(block).arguments.len() {
            let (old, new) = (arena.block(block).arguments[index], arena.operand(jump, index));
            arena.replace_uses(old, new, |at, holder| effects.note_moved_use(at, holder));
        }
        effects.restructured = true;
        if arena.uses(block).nth(1).is_none() {
            while let first = self.machine.arena()[block].next
                && first != block
            {
                self.machine.move_op(first, jump);
            }
            self.machine.erase_now(jump);
            self.remove_blocks(&[block]);
            self.machine.dominance.forget_branches();
        }
    }
}

/// The blocks that `entry` leads to, each after all that it leads to other than round a loop.
fn postorder(arena: &Arena, entry: Ix) -> Vec<Handle> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![(entry, false)];
    while let Some((block, is_done)) = pending.pop() {
        if is_done {
            order.push(arena.handle(block));
        } else if seen.insert(block) {
            pending.push((block, true));
            pending.extend(arena.successors(arena[block].prev).map(|next| (next, false)));
        }
    }
    order
}

/// Whether the op does nothing but pass its operands to its one successor.
fn is_jump(op: Op<'_>) -> bool {
    let passes_all = |def: &OpDef| match (def.successors, def.operands) {
        ([successor], []) => successor.arity == Arity::One,
        ([successor], [_]) => successor.arity == Arity::One && successor.operands.is_some(),
        _ => false,
    };
    let takes_all =
        |block: Block<'_>| block.arguments().map(|it| it.ty()).eq(op.operands().map(|it| it.ty()));
    op.def().is_some_and(|def| {
        def.pure && def.results.is_empty() && def.regions.is_empty() && passes_all(def)
    }) && op.successors().all(takes_all)
}
