//! Listing the ops of an arena in the order in which they are first visited.

use crate::Module;
use crate::ir::{Arena, Flags, Handle, Ix, RegionRef, Slot};
use crate::rewrite::Effects;

/// The ops of one arena, each before those inside it, and with blocks in an order of dominance.
#[derive(Default)]
pub(super) struct Order {
    pub(super) ops: Vec<Ix>,
    /// The pure ops with regions, which a change inside them can leave dead.
    pub(super) containers: Vec<Ix>,
    /// The reachable blocks of the regions that have several.
    pub(super) blocks: Vec<Handle>,
    /// No other block leads to these.
    pub(super) unreachable: Vec<Ix>,
    /// Some use is listed before its definition.
    pub(super) is_unordered: bool,
    /// Where to go on listing, last first.
    resume: Vec<Ix>,
}

impl Order {
    /// Lists the home arena of `module`, and marks each op as unreached or ignored. `users_first` reverses the list.
    pub(super) fn list(&mut self, module: &mut Module, users_first: bool) {
        module.home.warm();
        self.ops.clear();
        self.containers.clear();
        self.blocks.clear();
        self.unreachable.clear();
        self.is_unordered = false;
        if module.home.slot == Slot::OUTER {
            let root = module.root().ix;
            module.home[root].mark = Effects::IGNORED;
            self.enter_regions(&mut module.home, root);
        } else {
            self.enter(&mut module.home, Arena::BODY);
        }

        while let Some(first) = self.resume.pop() {
            let Some(op) = self.list_run(&mut module.home, first) else { continue };
            if module.home[op].flags.has(Flags::PURE) {
                self.containers.push(op);
            }
            self.resume.push(module.home[op].next);
            self.enter_regions(&mut module.home, op);
        }
        if !self.unreachable.is_empty() {
            for ix in module.home.with_nested(&self.unreachable) {
                module.home[ix].mark = Effects::IGNORED;
            }
        }
        self.is_unordered =
            users_first || (self.is_unordered && self.has_forward_use(&mut module.home));
        if users_first {
            self.ops.reverse();
        }
    }

    /// Lists ops up to the end of their block, or up to one with regions, which it returns.
    #[inline]
    fn list_run(&mut self, arena: &mut Arena, mut op: Ix) -> Option<Ix> {
        while arena[op].is_op() {
            // Most ops are next in the arena too. Going by position, the processor need not wait for each link.
            let mut end = op.0;
            for node in &mut arena.nodes[op.index()..] {
                if !node.is_op() {
                    break;
                }
                node.mark = Effects::UNREACHED;
                end += 1;
                if node.next != Ix(end) || node.flags.has(Flags::EXTRA) {
                    break;
                }
            }
            self.ops.extend((op.0..end).map(Ix));
            let last = Ix(end - 1);
            if !arena.regions_of(last).is_empty() {
                return Some(last);
            }
            op = arena[last].next;
        }
        None
    }

    fn enter_regions(&mut self, arena: &mut Arena, op: Ix) {
        for index in (0..arena.regions_of(op).len()).rev() {
            if let RegionRef::Inline(key) = arena.regions_of(op)[index] {
                self.enter(arena, key);
            }
        }
    }

    fn enter(&mut self, arena: &mut Arena, key: u32) {
        let data = arena.region(key);
        if data.first != data.last {
            self.enter_blocks(arena, key);
        } else if let Some(block) = data.first.some() {
            self.is_unordered |= data.may_be_graph;
            self.resume.push(arena[block].next);
        }
    }

    /// Queues blocks in postorder. So they are listed in its reverse, where each follows those that dominate it.
    fn enter_blocks(&mut self, arena: &mut Arena, key: u32) {
        let (entry, listed) = (arena.region(key).first, self.blocks.len());
        let mut block = entry;
        while block != Ix::NONE {
            arena[block].mark = if block == entry { Effects::SETTLED } else { Effects::UNREACHED };
            block = arena.block(block).next;
        }
        let successors_of =
            |arena: &Arena, block: Ix| (block, arena.successors(arena[block].prev).len());
        let mut path = vec![successors_of(arena, entry)];
        while let Some((block, left)) = path.pop() {
            let Some(left) = left.checked_sub(1) else {
                self.resume.push(arena[block].next);
                self.blocks.push(arena.handle(block));
                continue;
            };
            path.push((block, left));
            let next = arena.successor(arena[block].prev, left);
            if arena.block(next).region == Some(key) && arena[next].mark == Effects::UNREACHED {
                arena[next].mark = Effects::SETTLED;
                path.push(successors_of(arena, next));
            }
        }
        self.blocks[listed..].reverse();
        self.unreachable
            .extend(arena.blocks_of(key).filter(|block| arena[*block].mark == Effects::UNREACHED));
    }

    /// Whether some op uses a value that is defined by itself or by a later one. Most graph regions have none.
    fn has_forward_use(&self, arena: &mut Arena) -> bool {
        let found = self.ops.iter().rev().any(|&op| {
            arena[op].mark = Effects::PENDING;
            arena.operands(op).any(|value| arena[arena.defining_op(value)].mark == Effects::PENDING)
        });
        self.ops.iter().for_each(|op| arena[*op].mark = Effects::UNREACHED);
        found
    }
}
