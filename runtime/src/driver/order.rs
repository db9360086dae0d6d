//! Listing the ops of an arena in the order in which they are first visited.

use rustc_hash::FxHashSet;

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
    /// There is a graph region, where a use may come before its definition.
    pub(super) has_graph: bool,
    /// Where to go on listing, last first.
    resume: Vec<Ix>,
}

impl Order {
    /// Lists the home arena of `module`, and marks each op as unreached or ignored.
    pub(super) fn list(&mut self, module: &mut Module) {
        module.home.warm();
        self.ops.clear();
        self.containers.clear();
        self.blocks.clear();
        self.unreachable.clear();
        self.has_graph = false;
        if module.home.slot == Slot::OUTER {
            let root = module.root().ix;
            module.home[root].mark = Effects::IGNORED;
            self.enter_regions(module, root);
        } else {
            self.enter(module, Arena::BODY);
        }

        while let Some(first) = self.resume.pop() {
            let Some(op) = self.list_run(&mut module.home, first) else { continue };
            if module.home[op].flags.has(Flags::PURE) {
                self.containers.push(op);
            }
            self.resume.push(module.home[op].next);
            self.enter_regions(module, op);
        }
        if !self.unreachable.is_empty() {
            for ix in module.home.with_nested(&self.unreachable) {
                module.home[ix].mark = Effects::IGNORED;
            }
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

    fn enter_regions(&mut self, module: &Module, op: Ix) {
        for region in module.home.regions_of(op).iter().rev() {
            if let RegionRef::Inline(key) = region {
                self.enter(module, *key);
            }
        }
    }

    fn enter(&mut self, module: &Module, key: u32) {
        let arena = &module.home;
        let data = arena.region(key);
        if data.first != data.last {
            let reachable = arena.dominance_order(key);
            self.resume.extend(reachable.iter().rev().map(|(block, _)| arena[*block].next));
            self.blocks.extend(reachable.iter().map(|(block, _)| arena.handle(*block)));
            let reachable: FxHashSet<Ix> = reachable.into_iter().map(|(block, _)| block).collect();
            self.unreachable
                .extend(arena.blocks_of(key).filter(|block| !reachable.contains(block)));
        } else if let Some(block) = data.first.some() {
            self.has_graph |= data.may_be_graph;
            self.resume.push(arena[block].next);
        }
    }
}
