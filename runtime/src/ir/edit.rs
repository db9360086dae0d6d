//! Changing ops, values and blocks in place.

use smallvec::SmallVec;

use super::build::check_count;
use super::{At, BlockId, IrError, Ix, Loc, Module, OpId, RegionId, Slot, UseIx, ValueId};
use crate::{AttrId, TypeId};

/// Each of these changes nothing and returns an error if a handle is stale or from another module, or if the edit
/// would make a function's body refer to something outside it. None of them verifies the result.
#[expect(clippy::missing_errors_doc, reason = "stated once, above")]
impl Module {
    /// Makes every use of `old` a use of `new`.
    pub fn replace_all_uses_with(&mut self, old: ValueId, new: ValueId) -> Result<(), IrError> {
        let (slot, old) = self.editable(old.0)?;
        let new = self.resolve_in(slot, new.0)?;
        self.arena_mut(slot).replace_uses(old, new, |_, _| {});
        Ok(())
    }

    /// Changes a value's type.
    pub fn set_type(&mut self, value: ValueId, ty: impl Into<TypeId>) -> Result<(), IrError> {
        let (slot, value) = self.editable(value.0)?;
        self.arena_mut(slot)[value].ty = ty.into();
        Ok(())
    }

    /// Changes one operand.
    pub fn set_operand(&mut self, op: OpId, index: usize, value: ValueId) -> Result<(), IrError> {
        let (slot, op) = self.editable(op.0)?;
        let value = self.resolve_in(slot, value.0)?;
        let arena = self.arena_mut(slot);
        arena.set_use(arena.existing_operand_slot(op, index)?, value);
        Ok(())
    }

    /// Changes all operands, and perhaps their number.
    pub fn set_operands(&mut self, op: OpId, values: &[ValueId]) -> Result<(), IrError> {
        let (slot, op) = self.editable(op.0)?;
        let values: SmallVec<Ix, 4> =
            values.iter().map(|value| self.resolve_in(slot, value.0)).collect::<Result<_, _>>()?;
        let (cx, arena) = self.split(slot);
        if let Some(def) = arena.def(cx, op) {
            check_count(def, def.operands, "operands", values.len())?;
        }
        arena.clear_operands(op, |_, _| {});
        arena.init_operands(op, &values);
        Ok(())
    }

    /// Changes one successor.
    pub fn set_successor(&mut self, op: OpId, index: usize, block: BlockId) -> Result<(), IrError> {
        let (slot, op) = self.editable(op.0)?;
        let block = self.resolve_in(slot, block.0)?;
        let arena = self.arena_mut(slot);
        let carrier = arena.extra(op).and_then(|extra| extra.successors.get(index).copied());
        arena.set_use(
            UseIx::new(carrier.ok_or(IrError::NoSuch { what: "successor", index })?, 0),
            block,
        );
        Ok(())
    }

    /// Sets the field or property of that name or, if there is none, a discardable attribute.
    pub fn set_attr(
        &mut self,
        op: OpId,
        name: &str,
        value: impl Into<AttrId>,
    ) -> Result<(), IrError> {
        self.put_attr(op, name, Some(value.into()))
    }

    /// Removes an attribute. A field with a default goes back to it.
    pub fn remove_attr(&mut self, op: OpId, name: &str) -> Result<(), IrError> {
        self.put_attr(op, name, None)
    }

    pub(crate) fn put_attr(
        &mut self,
        op: OpId,
        name: &str,
        value: Option<AttrId>,
    ) -> Result<(), IrError> {
        let (slot, op) = self.editable(op.0)?;
        let (cx, arena) = self.split(slot);
        arena.set_attribute(cx, op, name, value);
        Ok(())
    }

    /// Sets an op's location, from a location attribute.
    pub fn set_location(&mut self, op: OpId, location: impl Into<AttrId>) -> Result<(), IrError> {
        let (slot, op) = self.editable(op.0)?;
        self.arena_mut(slot).cold_mut(op).loc = Loc::from(location.into());
        Ok(())
    }

    /// Moves an op within its function. To bring one into another function, clone it.
    pub fn move_op(&mut self, op: OpId, to: At) -> Result<(), IrError> {
        let (slot, anchor) = self.anchor(to)?;
        self.anchor(At::Before(op))?;
        let op = self.resolve_in(slot, op.0)?;
        let arena = self.arena_mut(slot);
        if arena.encloses(op, arena.cold(anchor).block) {
            return Err(IrError::IntoItself);
        }
        arena.move_op(op, anchor);
        Ok(())
    }

    /// Adds a block at the end of a region, with arguments of those types.
    pub fn add_block(
        &mut self,
        region: RegionId,
        arguments: &[TypeId],
    ) -> Result<BlockId, IrError> {
        let (slot, region) = self.editable_region(region)?;
        let arena = self.arena_mut(slot);
        let block = arena.add_block();
        arena.link_block(block, region, Ix::NONE);
        for ty in arguments {
            arena.add_argument(block, *ty, Loc::UNKNOWN);
        }
        Ok(BlockId(arena.handle(block)))
    }

    /// Adds an argument after a block's others.
    pub fn add_argument(
        &mut self,
        block: BlockId,
        ty: impl Into<TypeId>,
    ) -> Result<ValueId, IrError> {
        let (slot, block) = self.editable(block.0)?;
        let arena = self.arena_mut(slot);
        let argument = arena.add_argument(block, ty.into(), Loc::UNKNOWN);
        Ok(ValueId(arena.handle(argument)))
    }

    /// Moves `op` and all after it to a new block, which follows theirs.
    pub fn split_block(&mut self, op: OpId) -> Result<BlockId, IrError> {
        let (slot, mut op) = self.anchor(At::Before(op))?;
        let arena = self.arena_mut(slot);
        let old = arena.cold(op).block;
        let (region, next) = (arena.block(old).region.ok_or(IrError::Root)?, arena.block(old).next);
        let new = arena.add_block();
        arena.link_block(new, region, next);
        while op != old {
            let next = arena[op].next;
            arena.move_op(op, new);
            op = next;
        }
        Ok(BlockId(arena.handle(new)))
    }

    /// Moves a block within its function, to the end of `region`.
    pub fn move_block(&mut self, block: BlockId, region: RegionId) -> Result<(), IrError> {
        let (slot, region) = self.editable_region(region)?;
        let block = self.resolve_in(slot, block.0)?;
        let arena = self.arena_mut(slot);
        let owner = (!arena.is_body(region)).then(|| arena.region(region).owner);
        if std::iter::successors(owner, |op| arena.parent_op(*op))
            .any(|op| arena.cold(op).block == block)
        {
            return Err(IrError::IntoItself);
        }
        arena.unlink_block(block);
        arena.link_block(block, region, Ix::NONE);
        Ok(())
    }

    /// Makes two regions change places, in constant time. Their handles follow them.
    pub fn exchange_regions(&mut self, a: RegionId, b: RegionId) -> Result<(), IrError> {
        let (slot, a, b) = self.exchangeable(a, b)?;
        self.swap_regions(slot, a, b);
        Ok(())
    }

    #[expect(clippy::type_complexity, reason = "the arguments of `swap_regions`")]
    pub(crate) fn exchangeable(
        &self,
        a: RegionId,
        b: RegionId,
    ) -> Result<(Slot, (Ix, usize), (Ix, usize)), IrError> {
        let (a, b) = (self.region(a)?, self.region(b)?);
        let (slot, first) = self.editable(a.op().id().0)?;
        let second = self.resolve_in(slot, b.op().id().0)?;
        let holds = |outer: super::Region<'_>, inner: super::Region<'_>| {
            std::iter::successors(inner.op().parent_region(), |region| region.op().parent_region())
                .any(|r| r == outer)
        };
        if holds(a, b) || holds(b, a) {
            return Err(IrError::IntoItself);
        }
        Ok((slot, (first, a.index()), (second, b.index())))
    }
}
