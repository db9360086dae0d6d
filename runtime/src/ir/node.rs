//! The records that an arena holds.
//!
//! One cache line holds an op, its first result, three operands with their use links, its first field and the driver's
//! mark. What does not fit takes further nodes of the same shape, so that any value is a node index and any use is a
//! node index and a slot, with no branch on where it is stored.

use smallvec::SmallVec;

use super::{Loc, RegionRef};
use crate::def::OpDef;
use crate::{AttrId, TypeId};

/// The position of a node in its arena.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Ix(pub(crate) u32);

impl Ix {
    /// A real node that is no op and has no operands. Absent links point at it, so following one needs no test.
    pub(crate) const NONE: Ix = Ix(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(crate) fn some(self) -> Option<Ix> {
        (self != Ix::NONE).then_some(self)
    }
}

/// A link in a value's list of uses: a node and one of its operand slots, or the head of the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UseIx(pub(crate) u32);

impl UseIx {
    pub(crate) const NONE: UseIx = UseIx(0);

    #[inline]
    pub(crate) fn new(node: Ix, slot: usize) -> UseIx {
        UseIx(node.0 << 2 | slot as u32)
    }

    #[inline]
    pub(crate) fn head_of(value: Ix) -> UseIx {
        UseIx::new(value, Node::OPERANDS)
    }

    #[inline]
    pub(crate) fn node(self) -> Ix {
        Ix(self.0 >> 2)
    }

    #[inline]
    pub(crate) fn slot(self) -> usize {
        (self.0 & 3) as usize
    }

    #[inline]
    pub(crate) fn some(self) -> Option<UseIx> {
        (self != UseIx::NONE).then_some(self)
    }
}

/// The kinds of the nodes that are not ops. The registry issues op kinds from `FIRST_OP`.
pub(crate) mod kinds {
    pub(crate) const NONE: u32 = 0;
    pub(crate) const FREE: u32 = 1;
    pub(crate) const ARGUMENT: u32 = 2;
    /// Holds three more operands of an op, or one successor.
    pub(crate) const CARRIER: u32 = 3;
    /// Closes the ring of a block's ops. Its uses are the branches to the block.
    pub(crate) const BLOCK: u32 = 4;
    /// A value that is used before it is defined, while parsing.
    pub(crate) const PLACEHOLDER: u32 = 5;
    pub(crate) const FIRST_OP: u32 = crate::def::OpKind::RESERVED;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags(u8);

impl Flags {
    pub(crate) const NONE: Flags = Flags(0);
    /// The node is also its op's first result.
    pub(crate) const RESULT: Flags = Flags(1);
    /// The op has an `Extra` record.
    pub(crate) const EXTRA: Flags = Flags(2);
    /// The node is a later result of an op, whose kind it repeats.
    pub(crate) const LATER_RESULT: Flags = Flags(4);
    pub(crate) const PURE: Flags = Flags(8);
    pub(crate) const CONSTANT: Flags = Flags(16);
    pub(crate) const DECLARED: Flags = Flags(32);
    /// The rewrite that is being committed erases the op.
    pub(crate) const DOOMED: Flags = Flags(64);
    pub(crate) const TERMINATOR: Flags = Flags(128);

    /// The flags that all ops of one kind share.
    pub(crate) fn of(def: Option<&OpDef>) -> Flags {
        let Some(def) = def else { return Flags::NONE };
        let mut flags = Flags::DECLARED;
        flags.set(Flags::PURE, def.pure && !def.terminator && !def.symbol);
        flags.set(Flags::CONSTANT, def.constant.is_some());
        flags.set(Flags::TERMINATOR, def.terminator);
        flags
    }

    #[inline]
    pub(crate) fn has(self, any: Flags) -> bool {
        self.0 & any.0 != 0
    }

    #[inline]
    pub(crate) fn set(&mut self, flags: Flags, on: bool) {
        self.0 = if on { self.0 | flags.0 } else { self.0 & !flags.0 };
    }
}

impl std::ops::BitOr for Flags {
    type Output = Flags;

    #[inline]
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub(crate) kind: u32,
    pub(crate) generation: u16,
    pub(crate) flags: Flags,
    /// Belongs to the driver. Zero on a new node.
    pub(crate) mark: u8,
    /// The next op in the block. See also `Node::position`.
    pub(crate) next: Ix,
    /// The op before. See also `Node::owner`.
    pub(crate) prev: Ix,
    pub(crate) ty: TypeId,
    /// The first field of a declared op, or all the properties of an undeclared one.
    pub(crate) field: Option<AttrId>,
    pub(crate) operands: [Ix; Node::OPERANDS],
    /// One link for each operand, then the head of this value's own list.
    pub(crate) next_use: [UseIx; Node::OPERANDS + 1],
    pub(crate) prev_use: [UseIx; Node::OPERANDS],
}

const _: () = assert!(size_of::<Node>() == 64 && size_of::<Cold>() == 16);

impl Node {
    pub(crate) const OPERANDS: usize = 3;

    #[inline]
    pub(crate) fn new(kind: u32) -> Node {
        Node {
            kind,
            generation: 0,
            flags: Flags::NONE,
            mark: 0,
            next: Ix::NONE,
            prev: Ix::NONE,
            ty: TypeId::NONE,
            field: None,
            operands: [Ix::NONE; Node::OPERANDS],
            next_use: [UseIx::NONE; Node::OPERANDS + 1],
            prev_use: [UseIx::NONE; Node::OPERANDS],
        }
    }

    /// A later result, block argument or carrier. It is in no block, so its links say whose it is.
    pub(crate) fn part(kind: u32, owner: Ix, position: usize) -> Node {
        Node { prev: owner, next: Ix(position as u32), ..Node::new(kind) }
    }

    #[inline]
    pub(crate) fn owner(&self) -> Ix {
        self.prev
    }

    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.next.index()
    }

    #[inline]
    pub(crate) fn is_op(&self) -> bool {
        self.kind >= kinds::FIRST_OP && !self.flags.has(Flags::LATER_RESULT)
    }

    /// Whether an op has a result, and all of it is in this node.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.flags.has(Flags::RESULT) && !self.flags.has(Flags::EXTRA)
    }

    #[inline]
    pub(crate) fn first_use(&self) -> UseIx {
        self.next_use[Node::OPERANDS]
    }

    #[inline]
    pub(crate) fn is_used(&self) -> bool {
        self.first_use() != UseIx::NONE
    }
}

/// What matching never reads, in a table beside the nodes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cold {
    pub(crate) loc: Loc,
    /// The block that holds an op; for a block, itself.
    pub(crate) block: Ix,
    /// The dictionary of discardable attributes.
    pub(crate) attributes: Option<AttrId>,
    /// The key of an op's `Extra`, or of a block's `BlockData`.
    pub(crate) record: u32,
}

/// The parts that most ops lack.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extra {
    pub(crate) carriers: SmallVec<Ix, 4>,
    pub(crate) later_results: SmallVec<Ix, 4>,
    pub(crate) later_fields: SmallVec<Option<AttrId>, 4>,
    pub(crate) successors: SmallVec<Ix, 4>,
    pub(crate) regions: SmallVec<RegionRef, 2>,
    /// The properties of a declared op that its declaration does not list.
    pub(crate) other_properties: Option<AttrId>,
    /// The name under which the arena's symbol index holds the op.
    pub(crate) symbol: Option<AttrId>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BlockData {
    pub(crate) arguments: SmallVec<Ix, 4>,
    /// `None` only for the block that holds the root op.
    pub(crate) region: Option<u32>,
    pub(crate) prev: Ix,
    pub(crate) next: Ix,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RegionData {
    /// In the outer arena if this is the region that a function's arena exists for.
    pub(crate) owner: Ix,
    pub(crate) position: u32,
    /// Its owner is undeclared or `#[graph_region]`.
    pub(crate) may_be_graph: bool,
    pub(crate) first: Ix,
    pub(crate) last: Ix,
    pub(crate) generation: u32,
}
