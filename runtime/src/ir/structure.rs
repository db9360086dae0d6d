//! How ops sit in blocks, blocks in regions and regions in ops, by index.

use super::node::{BlockData, Cold, RegionData};
use super::{Arena, Flags, Ix, Loc, Module, Node, RegionRef, Slot, kinds};
use crate::def::OpKind;

impl Arena {
    /// Adds `node` as an op before `anchor`, which is an op, or a block to add at its end.
    #[inline(always)]
    pub(crate) fn add_op(&mut self, node: Node, loc: Loc, anchor: Ix) -> Ix {
        let prev = self[anchor].prev;
        let cold = Cold { loc, block: self.cold(anchor).block, ..Cold::default() };
        let op = self.allocate(Node { prev, next: anchor, ..node }, cold);
        self[prev].next = op;
        self[anchor].prev = op;
        op
    }

    /// Takes an op out of its block's ring. Its own links stay as they were.
    #[inline]
    pub(crate) fn unlink_op(&mut self, op: Ix) {
        let nodes = self.nodes.as_mut_slice();
        let Node { prev, next, .. } = nodes[op.index()];
        nodes[prev.index()].next = next;
        nodes[next.index()].prev = prev;
    }

    /// Undoes the latest `unlink_op`.
    pub(crate) fn relink_op(&mut self, op: Ix) {
        let Node { prev, next, .. } = self[op];
        (self[prev].next, self[next].prev) = (op, op);
    }

    pub(crate) fn move_op(&mut self, op: Ix, anchor: Ix) {
        if op == anchor {
            return;
        }
        let name = self.extra(op).and_then(|extra| extra.symbol);
        self.set_symbol(op, None);
        self.unlink_op(op);
        let prev = std::mem::replace(&mut self[anchor].prev, op);
        self[prev].next = op;
        (self[op].prev, self[op].next) = (prev, anchor);
        self.cold_mut(op).block = self.cold(anchor).block;
        self.set_symbol(op, name);
    }

    pub(crate) fn ops(&self, block: Ix) -> impl Iterator<Item = Ix> + Clone {
        let unless_end = move |op: Ix| (op != block).then_some(op);
        std::iter::successors(unless_end(self[block].next), move |op| unless_end(self[*op].next))
    }

    /// A block that is in no region yet.
    pub(crate) fn add_block(&mut self) -> Ix {
        let record = self.blocks.insert(BlockData::default()) as u32;
        let block = self.allocate(Node::new(kinds::BLOCK), Cold { record, ..Cold::default() });
        (self[block].prev, self[block].next) = (block, block);
        self.cold_mut(block).block = block;
        block
    }

    /// Puts a block that is in no region before `next`, or last if that is `Ix::NONE`.
    pub(crate) fn link_block(&mut self, block: Ix, region: u32, next: Ix) {
        let before = match next.some() {
            Some(next) => &mut self.block_mut(next).prev,
            None => &mut self.region_mut(region).last,
        };
        let prev = std::mem::replace(before, block);
        match prev.some() {
            Some(prev) => self.block_mut(prev).next = block,
            None => self.region_mut(region).first = block,
        }
        let data = self.block_mut(block);
        (data.region, data.prev, data.next) = (Some(region), prev, next);
    }

    pub(crate) fn unlink_block(&mut self, block: Ix) {
        let data = self.block_mut(block);
        let (prev, next) = (data.prev, data.next);
        let Some(region) = data.region.take() else { return };
        match prev.some() {
            Some(prev) => self.block_mut(prev).next = next,
            None => self.region_mut(region).first = next,
        }
        match next.some() {
            Some(next) => self.block_mut(next).prev = prev,
            None => self.region_mut(region).last = prev,
        }
    }

    pub(crate) fn blocks_of(&self, region: u32) -> impl Iterator<Item = Ix> + Clone {
        std::iter::successors(self.region(region).first.some(), |block| {
            self.block(*block).next.some()
        })
    }

    #[inline]
    pub(crate) fn regions_of(&self, op: Ix) -> &[RegionRef] {
        self.extra(op).map_or(&[], |extra| &extra.regions)
    }

    /// The op in this arena that holds `block`.
    pub(crate) fn block_owner(&self, block: Ix) -> Option<Ix> {
        let region = self.block(block).region.filter(|region| !self.is_body(*region))?;
        Some(self.region(region).owner)
    }

    /// The op in this arena that holds `op`.
    pub(crate) fn parent_op(&self, op: Ix) -> Option<Ix> {
        self.block_owner(self.cold(op).block)
    }

    /// Whether `block` is somewhere inside `op`.
    pub(crate) fn encloses(&self, op: Ix, block: Ix) -> bool {
        !self.regions_of(op).is_empty()
            && std::iter::successors(self.block_owner(block), |inner| self.parent_op(*inner))
                .any(|outer| outer == op)
    }

    /// Whether the region is a function's, and so has its owner in the outer arena.
    pub(crate) fn is_body(&self, region: u32) -> bool {
        self.slot != Slot::OUTER && region == Arena::BODY
    }

    pub(crate) fn new_region(&mut self) -> u32 {
        self.regions_made = self.regions_made.wrapping_add(1);
        self.regions.insert(RegionData { generation: self.regions_made, ..RegionData::default() })
            as u32
    }
}

impl Module {
    /// Adds an op with no operands or results before `anchor`, with its fields at their defaults.
    pub(crate) fn add_op(&mut self, slot: Slot, kind: OpKind, loc: Loc, anchor: Ix) -> Ix {
        let (cx, arena) = self.split(slot);
        let flags = Flags::of(cx.registry().def(kind));
        let op = arena.add_op(Node { flags, ..Node::new(kind.raw()) }, loc, anchor);
        if flags.has(Flags::DECLARED) {
            for (index, default) in cx.registry().defaults(kind).iter().enumerate() {
                arena.set_field(op, index, *default);
            }
        }
        op
    }

    /// Gives `op` one more region, and returns the arena that holds it and its key there.
    ///
    /// The body of a function gets an arena of its own. A function here is an isolated op that is no symbol table and
    /// is not inside another function: so threads can rewrite all bodies at once, and each of them sees all symbols.
    pub(crate) fn add_region(&mut self, slot: Slot, op: Ix) -> (Slot, u32) {
        let def = self.cx.registry().def(OpKind::from_raw(self.arena(slot)[op].kind));
        let region =
            if slot == Slot::OUTER && def.is_some_and(|def| def.isolated && !def.symbol_table) {
                RegionRef::Function(self.add_function_arena())
            } else {
                RegionRef::Inline(self.arena_mut(slot).new_region())
            };
        let regions = &mut self.arena_mut(slot).extra_mut(op).regions;
        regions.push(region);
        let position = regions.len() - 1;
        self.adopt_region(slot, op, position)
    }

    /// Exchanges two regions, each given as an op of this arena and a position.
    pub(crate) fn swap_regions(&mut self, slot: Slot, a: (Ix, usize), b: (Ix, usize)) {
        let arena = self.arena_mut(slot);
        let (first, second) = (arena.regions_of(a.0)[a.1], arena.regions_of(b.0)[b.1]);
        for ((op, position), region) in [(a, second), (b, first)] {
            self.arena_mut(slot).extra_mut(op).regions[position] = region;
            self.adopt_region(slot, op, position);
        }
    }

    fn adopt_region(&mut self, slot: Slot, op: Ix, position: usize) -> (Slot, u32) {
        let may_be_graph = self.arena(slot).def(&self.cx, op).is_none_or(|def| def.graph_region);
        let (slot, key) = match self.arena(slot).regions_of(op)[position] {
            RegionRef::Inline(key) => (slot, key),
            RegionRef::Function(function) => (function, Arena::BODY),
        };
        let data = self.arena_mut(slot).region_mut(key);
        (data.owner, data.position, data.may_be_graph) = (op, position as u32, may_be_graph);
        (slot, key)
    }
}
