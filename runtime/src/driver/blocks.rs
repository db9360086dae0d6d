//! What `Greedy::fold` does to blocks: removing unreachable ones, and joining those that always run in sequence.

use rustc_hash::FxHashSet;

use super::worker::{Outcome, Worker};
use crate::def::{Arity, OpDef};
use crate::inspect::{Cause, Watch};
use crate::ir::{Handle, Ix};
use crate::{Block, Op};

impl<W: Watch> Worker<'_, W> {
    pub(super) fn remove_blocks(&mut self, blocks: &[Ix]) {
        self.report_unreachable(blocks);
        let (slot, effects) = (self.machine.arena().slot, &mut self.machine.effects);
        self.machine
            .module
            .destroy(slot, blocks, &mut |value, node| effects.note_dropped_use(value, node));
        self.report.tidied += blocks.len() as u64;
    }

    /// Joins each block to the one before it, if a plain jump from there is the only way in.
    ///
    /// `blocks` are in reverse postorder, and each join is followed up at once. So a chain of branches, of which
    /// each decides the next, takes one walk.
    pub(super) fn join_blocks(&mut self, blocks: &[Handle]) -> Outcome {
        let (mut passed, mut cut_off) = (FxHashSet::default(), FxHashSet::default());
        for &handle in blocks {
            let arena = self.machine.arena();
            let Ok(block) = arena.resolve(handle) else { continue };
            let source = |branch: Ix| arena.handle(arena.cold(branch).block);
            let branches = arena.uses(block).map(|at| arena.user(at));
            let mut live = branches.filter(|branch| !cut_off.contains(&source(*branch)));
            let (first, second) = (live.next(), live.next());
            drop(live);
            match (first, second) {
                _ if self.machine.op_at(Ix::NONE).block_at(block).is_entry() => {}
                (None, _) => _ = cut_off.insert(handle),
                // A jump from a later block would close a loop that nothing enters.
                (Some(jump), None)
                    if passed.contains(&source(jump)) && is_jump(self.machine.op_at(jump)) =>
                {
                    self.watched(jump, Cause::Joined, |this| this.join(jump, block));
                    self.settle()?;
                }
                _ => {}
            }
            passed.insert(handle);
        }
        Ok(())
    }

    /// Whether it is done. If unreachable blocks still branch to `block`, it only gets its arguments, and is joined once they are gone.
    fn join(&mut self, jump: Ix, block: Ix) -> bool {
        self.machine.dominance.forget_blocks();
        let (arena, effects) = (&mut self.machine.module.home, &mut self.machine.effects);
        for index in 0..arena.block(block).arguments.len() {
            let (old, new) = (arena.block(block).arguments[index], arena.operand(jump, index));
            arena.replace_uses(old, new, |at, holder| effects.note_moved_use(at, holder));
        }
        effects.restructured = true;
        let is_only_way = arena.uses(block).nth(1).is_none();
        if is_only_way {
            while let first = self.machine.arena()[block].next
                && first != block
            {
                self.machine.move_op(first, jump);
            }
            self.machine.erase_now(jump);
            self.remove_blocks(&[block]);
        }
        is_only_way
    }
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
