//! The storage of one function's body, or of all that is outside functions.

use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU32, Ordering};

use slab::Slab;

use super::location::Fusions;
use super::node::{BlockData, Cold, Extra, RegionData};
use super::symbol::SymbolIndex;
use super::{Flags, Ix, Node, kinds};

/// Which of a module's arenas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot(pub(crate) u32);

impl Slot {
    pub(crate) const OUTER: Slot = Slot(u32::MAX);
}

/// Where an op's region is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RegionRef {
    /// In the op's own arena, under this key.
    Inline(u32),
    /// In an arena of its own, under `Arena::BODY`.
    Function(Slot),
}

#[derive(Clone, Debug)]
pub(crate) struct Arena {
    /// Tells this arena's handles from those of any other, in any module.
    pub(crate) stamp: u32,
    pub(crate) slot: Slot,
    pub(crate) nodes: Vec<Node>,
    pub(crate) cold: Vec<Cold>,
    free: Ix,
    pub(crate) extras: Slab<Extra>,
    pub(crate) blocks: Slab<BlockData>,
    pub(crate) regions: Slab<RegionData>,
    pub(crate) regions_made: u32,
    pub(crate) fusions: Fusions,
    pub(crate) symbols: SymbolIndex,
}

impl Arena {
    /// The key of the region that a function's arena exists for.
    pub(crate) const BODY: u32 = 0;
    /// A use is a node index and two more bits.
    pub(crate) const MAX_NODES: usize = 1 << 30;

    /// With room for that many nodes.
    pub(crate) fn new(slot: Slot, room: usize) -> Arena {
        let mut arena = Arena { stamp: Arena::fresh_stamp(), slot, ..Arena::vacant() };
        (arena.nodes, arena.cold) = (Vec::with_capacity(room), Vec::with_capacity(room));
        (arena.blocks, arena.regions) = (Slab::with_capacity(1), Slab::with_capacity(1));
        arena.nodes.push(Node::new(kinds::NONE));
        arena.cold.push(Cold::default());
        arena
    }

    /// Stands where an arena was taken out. No handle resolves in it.
    pub(crate) fn vacant() -> Arena {
        Arena {
            stamp: 0,
            slot: Slot::OUTER,
            nodes: Vec::new(),
            cold: Vec::new(),
            free: Ix::NONE,
            extras: Slab::new(),
            blocks: Slab::new(),
            regions: Slab::new(),
            regions_made: 0,
            fusions: Fusions::default(),
            symbols: SymbolIndex::default(),
        }
    }

    pub(crate) fn is_vacant(&self) -> bool {
        self.nodes.is_empty()
    }

    pub(crate) fn fresh_stamp() -> u32 {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        NEXT.fetch_add(1, Ordering::Relaxed)
    }

    #[inline(always)]
    pub(crate) fn allocate(&mut self, node: Node, cold: Cold) -> Ix {
        let Some(ix) = self.free.some() else {
            let index = self.nodes.len();
            assert!(index < Arena::MAX_NODES, "one function outgrew 64 GiB");
            self.nodes.push(node);
            self.cold.push(cold);
            return Ix(index as u32);
        };
        let place = &mut self.nodes[ix.index()];
        self.free = place.next;
        *place = Node { generation: place.generation, ..node };
        self.cold[ix.index()] = cold;
        ix
    }

    /// Called when another function starts. Returns the room to give that one, since neighbours are often alike.
    ///
    /// Spare room in a large arena costs nothing until it is touched, and lets rewriting grow it without a copy. In a
    /// small one it shares pages with what is used, so most of it is given back.
    pub(crate) fn settle(&mut self) -> usize {
        const SMALL: usize = 256;
        const MOST_ROOM: usize = 1 << 14;
        let used = self.nodes.len();
        if used > SMALL {
            return MOST_ROOM.min(used * 3);
        }
        self.nodes.shrink_to(used + (used / 16).max(2));
        self.cold.shrink_to(self.nodes.capacity());
        used * 3 / 2
    }

    /// Reads a word of each cache line of a small arena. These reads overlap, where those that follow links would each
    /// wait for memory.
    #[inline]
    pub(crate) fn warm(&self) {
        const FITS_IN_CACHE: usize = 8192;
        if self.nodes.len() <= FITS_IN_CACHE {
            let words = self
                .cold
                .iter()
                .step_by(4)
                .map(|cold| cold.record)
                .chain(self.nodes.iter().map(|node| node.kind));
            std::hint::black_box(words.fold(0, |all, word| all | word));
        }
    }

    /// Frees a node that nothing links to any more.
    #[inline]
    pub(crate) fn release(&mut self, ix: Ix) {
        let node = &mut self.nodes[ix.index()];
        node.kind = kinds::FREE;
        node.flags = Flags::NONE;
        node.mark = 0;
        node.generation += 1;
        // A node whose generations have run out is retired, so that no old handle can match it again.
        if node.generation < u16::MAX {
            node.next = std::mem::replace(&mut self.free, ix);
        }
    }

    #[inline]
    pub(crate) fn cold(&self, ix: Ix) -> &Cold {
        &self.cold[ix.index()]
    }

    #[inline]
    pub(crate) fn cold_mut(&mut self, ix: Ix) -> &mut Cold {
        &mut self.cold[ix.index()]
    }

    #[inline]
    pub(crate) fn extra(&self, op: Ix) -> Option<&Extra> {
        self[op].flags.has(Flags::EXTRA).then(|| &self.extras[self.cold(op).record as usize])
    }

    /// The op's `Extra`, made if it has none.
    pub(crate) fn extra_mut(&mut self, op: Ix) -> &mut Extra {
        if !self[op].flags.has(Flags::EXTRA) {
            self[op].flags.set(Flags::EXTRA, true);
            self.cold_mut(op).record = self.extras.insert(Extra::default()) as u32;
        }
        let key = self.cold(op).record as usize;
        &mut self.extras[key]
    }

    #[inline]
    pub(crate) fn block(&self, block: Ix) -> &BlockData {
        &self.blocks[self.cold(block).record as usize]
    }

    pub(crate) fn block_mut(&mut self, block: Ix) -> &mut BlockData {
        let key = self.cold(block).record as usize;
        &mut self.blocks[key]
    }

    #[inline]
    pub(crate) fn region(&self, key: u32) -> &RegionData {
        &self.regions[key as usize]
    }

    pub(crate) fn region_mut(&mut self, key: u32) -> &mut RegionData {
        &mut self.regions[key as usize]
    }
}

impl Index<Ix> for Arena {
    type Output = Node;

    #[inline]
    fn index(&self, ix: Ix) -> &Node {
        &self.nodes[ix.index()]
    }
}

impl IndexMut<Ix> for Arena {
    #[inline]
    fn index_mut(&mut self, ix: Ix) -> &mut Node {
        &mut self.nodes[ix.index()]
    }
}
