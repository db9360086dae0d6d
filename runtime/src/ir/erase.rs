//! Erasing ops and blocks, with all that is inside them.

use rustc_hash::FxHashSet;

use super::{
    Arena, At, BlockId, Flags, IrError, Ix, Module, Node, Op, OpId, RegionRef, Slot, ValueId,
};

impl Arena {
    /// `roots`, which are ops or blocks, and all ops and blocks of this arena inside them.
    pub(crate) fn with_nested(&self, roots: &[Ix]) -> Vec<Ix> {
        let mut found = roots.to_vec();
        let mut next = 0;
        while let Some(&ix) = found.get(next) {
            next += 1;
            if !self[ix].is_op() {
                found.extend(self.ops(ix));
            }
            for region in self.regions_of(ix) {
                if let RegionRef::Inline(key) = region {
                    found.extend(self.blocks_of(*key));
                }
            }
        }
        found
    }

    /// What other ops can refer to: an op's results, or a block and its arguments.
    pub(crate) fn definitions(&self, ix: Ix) -> impl Iterator<Item = Ix> {
        let block =
            (!self[ix].is_op()).then(|| self.block(ix).arguments.iter().copied().chain([ix]));
        self.results(ix).chain(block.into_iter().flatten())
    }

    /// Erases an unused op that has no `Extra`.
    #[inline]
    pub(crate) fn destroy_plain_op(&mut self, op: Ix, dropped: impl FnMut(Ix, &Node)) {
        self.clear_operands(op, dropped);
        self.unlink_op(op);
        self.release(op);
    }
}

impl Module {
    /// Erases an op and all inside it.
    ///
    /// # Errors
    /// If something else uses a value or block that would go, or the handle is stale.
    pub fn erase_op(&mut self, op: OpId) -> Result<(), IrError> {
        let (slot, op) = self.anchor(At::Before(op))?;
        self.check_unused(slot, &[op])?;
        self.destroy_op(slot, op, |_, _| {});
        Ok(())
    }

    /// Erases a block and all inside it.
    ///
    /// # Errors
    /// If something else uses a value or block that would go, or the handle is stale.
    pub fn erase_block(&mut self, block: BlockId) -> Result<(), IrError> {
        let (slot, block) = self.editable(block.0)?;
        self.check_unused(slot, &[block])?;
        self.destroy(slot, &[block], &mut |_, _| {});
        Ok(())
    }

    /// Erases a block argument. Branches to the block are not changed.
    ///
    /// # Errors
    /// If it is used or is no block argument, or the handle is stale.
    pub fn erase_argument(&mut self, argument: ValueId) -> Result<(), IrError> {
        let (slot, ix) = self.editable(argument.0)?;
        let value = self.value(argument)?;
        let index = value.index();
        if !value.is_argument() {
            return Err(IrError::NoSuch { what: "argument", index });
        }
        if let Some(user) = value.users().next() {
            return Err(IrError::StillUsed { user: user.name().to_owned() });
        }
        let arena = self.arena_mut(slot);
        let block = arena[ix].owner();
        arena.block_mut(block).arguments.remove(index);
        for position in index..arena.block(block).arguments.len() {
            let later = arena.block(block).arguments[position];
            arena[later].next = Ix(position as u32);
        }
        arena.release(ix);
        Ok(())
    }

    fn check_unused(&self, slot: Slot, roots: &[Ix]) -> Result<(), IrError> {
        let arena = self.arena(slot);
        let doomed = arena.with_nested(roots);
        let inside: FxHashSet<Ix> = doomed.iter().copied().collect();
        let uses =
            doomed.iter().flat_map(|ix| arena.definitions(*ix)).flat_map(|value| arena.uses(value));
        match uses.map(|at| arena.user(at)).find(|user| !inside.contains(user)) {
            Some(ix) => {
                Err(IrError::StillUsed { user: Op { module: self, arena, ix }.name().to_owned() })
            }
            None => Ok(()),
        }
    }

    /// Erases an op that nothing outside it uses, and shows `dropped` each value that lost a use.
    #[inline]
    pub(crate) fn destroy_op(&mut self, slot: Slot, op: Ix, mut dropped: impl FnMut(Ix, &Node)) {
        let arena = self.arena_mut(slot);
        if arena[op].flags.has(Flags::EXTRA) {
            self.destroy(slot, &[op], &mut dropped);
        } else {
            arena.destroy_plain_op(op, dropped);
        }
    }

    /// Erases ops and blocks, none inside another, that nothing outside them uses.
    pub(crate) fn destroy(&mut self, slot: Slot, roots: &[Ix], dropped: &mut dyn FnMut(Ix, &Node)) {
        let arena = self.arena_mut(slot);
        let nested;
        let doomed =
            if roots.iter().all(|ix| arena[*ix].is_op() && arena.regions_of(*ix).is_empty()) {
                roots
            } else {
                nested = arena.with_nested(roots);
                &nested
            };
        for &ix in doomed {
            arena.clear_operands(ix, &mut *dropped);
            arena.clear_successors(ix);
            arena.set_symbol(ix, None);
        }
        for &ix in roots {
            if arena[ix].is_op() { arena.unlink_op(ix) } else { arena.unlink_block(ix) }
        }
        for &ix in doomed {
            self.release_with_parts(slot, ix);
        }
    }

    fn release_with_parts(&mut self, slot: Slot, ix: Ix) {
        let arena = self.arena_mut(slot);
        let key = arena.cold(ix).record as usize;
        let (values, regions) = if !arena[ix].is_op() {
            (arena.blocks.remove(key).arguments, Default::default())
        } else if arena[ix].flags.has(Flags::EXTRA) {
            let extra = arena.extras.remove(key);
            (extra.later_results, extra.regions)
        } else {
            return arena.release(ix);
        };
        for node in values.into_iter().chain([ix]) {
            arena.release(node);
        }
        for region in regions {
            match region {
                RegionRef::Inline(key) => _ = self.arena_mut(slot).regions.remove(key as usize),
                RegionRef::Function(function) => self.drop_function_arena(function),
            }
        }
    }
}
