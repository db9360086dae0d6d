//! Handles, and the checks that turn them into views.

use super::{Arena, Block, IrError, Ix, Module, Op, Region, Slot, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Handle {
    stamp: u32,
    pub(crate) slot: Slot,
    pub(crate) index: u32,
    generation: u32,
}

impl Handle {
    /// Resolves nowhere.
    pub(crate) const NOTHING: Handle =
        Handle { stamp: 0, slot: Slot::OUTER, index: u32::MAX, generation: 0 };
}

impl std::fmt::Debug for Handle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}v{}", self.stamp, self.index, self.generation)
    }
}

macro_rules! handles {
    ($($name:ident names $view:ident as $what:literal,)*) => {$(
        #[doc = concat!("Names ", $what, " across edits. Once that is erased, any use of the handle is an error.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) Handle);

        impl From<$view<'_>> for $name {
            fn from(view: $view<'_>) -> $name {
                view.id()
            }
        }

        impl PartialEq for $view<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.id() == other.id()
            }
        }

        impl Eq for $view<'_> {}

        impl std::hash::Hash for $view<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.id().hash(state);
            }
        }

        impl std::fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.id().fmt(f)
            }
        }
    )*};
}

handles! {
    OpId names Op as "an op",
    ValueId names Value as "a value",
    BlockId names Block as "a block",
    RegionId names Region as "a region",
}

impl Arena {
    #[inline]
    pub(crate) fn handle(&self, ix: Ix) -> Handle {
        Handle {
            stamp: self.stamp,
            slot: self.slot,
            index: ix.0,
            generation: self[ix].generation.into(),
        }
    }

    pub(crate) fn region_handle(&self, key: u32) -> Handle {
        Handle {
            stamp: self.stamp,
            slot: self.slot,
            index: key,
            generation: self.region(key).generation,
        }
    }

    /// The node that a handle names, which must be in this arena.
    #[inline]
    pub(crate) fn resolve(&self, handle: Handle) -> Result<Ix, IrError> {
        if handle.stamp != self.stamp {
            return Err(IrError::Foreign);
        }
        let node = self.nodes.get(handle.index as usize);
        node.filter(|node| u32::from(node.generation) == handle.generation)
            .map(|_| Ix(handle.index))
            .ok_or(IrError::Stale)
    }
}

impl Module {
    /// The op that a handle names.
    ///
    /// # Errors
    /// If it was erased, or is from another module.
    #[inline]
    pub fn op(&self, id: OpId) -> Result<Op<'_>, IrError> {
        let arena = self.arena(id.0.slot);
        Ok(Op { module: self, arena, ix: arena.resolve(id.0)? })
    }

    /// The value that a handle names.
    ///
    /// # Errors
    /// If it was erased, or is from another module.
    #[inline]
    pub fn value(&self, id: ValueId) -> Result<Value<'_>, IrError> {
        let arena = self.arena(id.0.slot);
        Ok(Value { module: self, arena, ix: arena.resolve(id.0)? })
    }

    /// The block that a handle names.
    ///
    /// # Errors
    /// If it was erased, or is from another module.
    pub fn block(&self, id: BlockId) -> Result<Block<'_>, IrError> {
        let arena = self.arena(id.0.slot);
        Ok(Block { module: self, arena, ix: arena.resolve(id.0)? })
    }

    /// The region that a handle names.
    ///
    /// # Errors
    /// If it was erased, or is from another module.
    pub fn region(&self, RegionId(handle): RegionId) -> Result<Region<'_>, IrError> {
        let arena = self.arena(handle.slot);
        match arena.regions.get(handle.index as usize) {
            _ if handle.stamp != arena.stamp => Err(IrError::Foreign),
            Some(data) if data.generation == handle.generation => {
                Ok(Region { module: self, arena, key: handle.index })
            }
            _ => Err(IrError::Stale),
        }
    }

    /// Resolves a handle to something that is about to change.
    pub(crate) fn editable(&self, handle: Handle) -> Result<(Slot, Ix), IrError> {
        let ix = self.arena(handle.slot).resolve(handle)?;
        if self.can_edit(handle.slot) { Ok((handle.slot, ix)) } else { Err(IrError::ReadOnly) }
    }

    pub(crate) fn editable_region(&self, id: RegionId) -> Result<(Slot, u32), IrError> {
        let key = self.region(id)?.key;
        if self.can_edit(id.0.slot) { Ok((id.0.slot, key)) } else { Err(IrError::ReadOnly) }
    }

    /// Resolves a handle that something in the arena `slot` is about to refer to.
    #[inline]
    pub(crate) fn resolve_in(&self, slot: Slot, handle: Handle) -> Result<Ix, IrError> {
        let ix = self.arena(handle.slot).resolve(handle)?;
        if handle.slot == slot { Ok(ix) } else { Err(IrError::OtherFunction) }
    }
}
