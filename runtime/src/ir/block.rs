//! The read-only views of a block and of a region.

use super::{Arena, BlockId, Ix, Module, Op, RegionId, Slot, Value};

/// A list of ops with arguments, to read.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub(crate) module: &'a Module,
    pub(crate) arena: &'a Arena,
    pub(crate) ix: Ix,
}

impl<'a> Block<'a> {
    /// A handle that outlives this view.
    pub fn id(self) -> BlockId {
        BlockId(self.arena.handle(self.ix))
    }

    fn op_at(self, ix: Ix) -> Op<'a> {
        Op { module: self.module, arena: self.arena, ix }
    }

    /// One argument.
    pub fn argument(self, index: usize) -> Option<Value<'a>> {
        let ix = *self.arena.block(self.ix).arguments.get(index)?;
        Some(Value { module: self.module, arena: self.arena, ix })
    }

    /// All arguments, in order.
    pub fn arguments(
        self,
    ) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator + Clone {
        let arguments = self.arena.block(self.ix).arguments.iter();
        arguments.map(move |ix| Value { module: self.module, arena: self.arena, ix: *ix })
    }

    /// Its ops, without those inside them.
    pub fn ops(self) -> impl Iterator<Item = Op<'a>> + Clone {
        self.arena.ops(self.ix).map(move |ix| self.op_at(ix))
    }

    /// Its first op.
    pub fn first(self) -> Option<Op<'a>> {
        self.ops().next()
    }

    /// Its last op, which is its terminator if it has one.
    pub fn last(self) -> Option<Op<'a>> {
        let last = self.arena[self.ix].prev;
        (last != self.ix).then(|| self.op_at(last))
    }

    /// The block of each branch to this one, in no particular order.
    pub fn predecessors(self) -> impl Iterator<Item = Block<'a>> + Clone {
        self.arena
            .uses(self.ix)
            .map(move |at| Block { ix: self.arena.cold(self.arena.user(at)).block, ..self })
    }

    /// The blocks that its last op may branch to.
    pub fn successors(
        self,
    ) -> impl DoubleEndedIterator<Item = Block<'a>> + ExactSizeIterator + Clone {
        self.arena.successors(self.arena[self.ix].prev).map(move |ix| Block { ix, ..self })
    }

    /// The next block in its region.
    pub fn next(self) -> Option<Block<'a>> {
        self.arena.block(self.ix).next.some().map(|ix| Block { ix, ..self })
    }

    /// Whether it is the first block of its region.
    pub fn is_entry(self) -> bool {
        self.arena.block(self.ix).prev == Ix::NONE
    }

    /// The region that holds it.
    pub fn region(self) -> Region<'a> {
        Region {
            module: self.module,
            arena: self.arena,
            key: self.arena.block(self.ix).region.unwrap_or_default(),
        }
    }
}

/// A list of blocks that an op owns, to read.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub(crate) module: &'a Module,
    pub(crate) arena: &'a Arena,
    pub(crate) key: u32,
}

impl<'a> Region<'a> {
    /// A handle that outlives this view.
    pub fn id(self) -> RegionId {
        RegionId(self.arena.region_handle(self.key))
    }

    /// Its blocks, in order.
    pub fn blocks(self) -> impl Iterator<Item = Block<'a>> + Clone {
        self.arena.blocks_of(self.key).map(move |ix| Block {
            module: self.module,
            arena: self.arena,
            ix,
        })
    }

    /// Its first block.
    pub fn entry(self) -> Option<Block<'a>> {
        self.blocks().next()
    }

    /// Whether it has no block.
    pub fn is_empty(self) -> bool {
        self.entry().is_none()
    }

    /// Whether it has exactly one block.
    pub fn has_one_block(self) -> bool {
        self.entry().is_some_and(|entry| entry.next().is_none())
    }

    /// The op that owns it.
    pub fn op(self) -> Op<'a> {
        let arena =
            if self.arena.is_body(self.key) { self.module.arena(Slot::OUTER) } else { self.arena };
        let owner = self.arena.region(self.key).owner.some();
        owner.map_or_else(|| self.module.root(), |ix| Op { module: self.module, arena, ix })
    }

    /// Its position among that op's regions.
    pub fn index(self) -> usize {
        self.arena.region(self.key).position as usize
    }

    /// Whether its ops may use values that are defined after them. As in MLIR, that holds for a lone block in an op
    /// that is undeclared or `#[graph_region]`.
    pub fn is_graph(self) -> bool {
        self.arena.region(self.key).may_be_graph && self.has_one_block()
    }
}
