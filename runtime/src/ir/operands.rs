//! Operands, results and successors by index, and the use lists that join them.

use super::node::Cold;
use super::{Arena, Flags, IrError, Ix, Loc, Node, UseIx, kinds};
use crate::TypeId;

/// Makes the empty slot `at` a use of `value`.
#[inline(always)]
pub(crate) fn link_use(nodes: &mut [Node], at: UseIx, value: Ix) {
    let next = std::mem::replace(&mut nodes[value.index()].next_use[Node::OPERANDS], at);
    nodes[next.node().index()].prev_use[next.slot()] = at;
    let user = &mut nodes[at.node().index()];
    user.operands[at.slot()] = value;
    user.next_use[at.slot()] = next;
    user.prev_use[at.slot()] = UseIx::head_of(value);
}

/// Empties the slot `at`, which must hold a use, and returns the value that it held.
#[inline(always)]
pub(crate) fn unlink_use(nodes: &mut [Node], at: UseIx) -> Ix {
    let user = &mut nodes[at.node().index()];
    let value = std::mem::take(&mut user.operands[at.slot()]);
    let (prev, next) = (user.prev_use[at.slot()], user.next_use[at.slot()]);
    nodes[prev.node().index()].next_use[prev.slot()] = next;
    nodes[next.node().index()].prev_use[next.slot()] = prev;
    value
}

impl Arena {
    #[inline(always)]
    pub(crate) fn operand_count(&self, op: Ix) -> usize {
        let held = |node: Ix| {
            let [a, b, c] = self[node].operands.map(|value| usize::from(value != Ix::NONE));
            a + b + c
        };
        match self.extra(op).and_then(|extra| Some((extra.carriers.len(), *extra.carriers.last()?)))
        {
            Some((carriers, last)) => carriers * Node::OPERANDS + held(last),
            None => held(op),
        }
    }

    /// Where an operand is stored, if the op has room for it.
    #[inline]
    pub(crate) fn operand_slot(&self, op: Ix, index: usize) -> Option<UseIx> {
        if index < Node::OPERANDS {
            return Some(UseIx::new(op, index));
        }
        let carrier = self.extra(op)?.carriers.get(index / Node::OPERANDS - 1)?;
        Some(UseIx::new(*carrier, index % Node::OPERANDS))
    }

    pub(crate) fn existing_operand_slot(&self, op: Ix, index: usize) -> Result<UseIx, IrError> {
        let at = self.operand_slot(op, index).filter(|at| self.used_at(*at) != Ix::NONE);
        at.ok_or(IrError::NoSuch { what: "operand", index })
    }

    /// `Ix::NONE` past the last operand.
    #[inline(always)]
    pub(crate) fn operand(&self, op: Ix, index: usize) -> Ix {
        self.operand_slot(op, index).map_or(Ix::NONE, |at| self.used_at(at))
    }

    #[inline]
    pub(crate) fn operands(
        &self,
        op: Ix,
    ) -> impl DoubleEndedIterator<Item = Ix> + ExactSizeIterator + Clone {
        (0..self.operand_count(op)).map(move |index| self.operand(op, index))
    }

    #[inline]
    pub(crate) fn used_at(&self, at: UseIx) -> Ix {
        self[at.node()].operands[at.slot()]
    }

    /// Gives operands to an op that has none.
    #[inline]
    pub(crate) fn init_operands(&mut self, op: Ix, values: &[Ix]) {
        let mut holder = op;
        for (index, chunk) in values.chunks(Node::OPERANDS).enumerate() {
            if index > 0 {
                holder = self.allocate(
                    Node::part(kinds::CARRIER, op, index * Node::OPERANDS),
                    Cold::default(),
                );
                self.extra_mut(op).carriers.push(holder);
            }
            for (slot, value) in chunk.iter().enumerate() {
                link_use(&mut self.nodes, UseIx::new(holder, slot), *value);
            }
        }
    }

    /// Removes all operands, and shows `dropped` each value that lost a use.
    #[inline(always)]
    pub(crate) fn clear_operands(&mut self, op: Ix, mut dropped: impl FnMut(Ix, &Node)) {
        self.clear_slots(op, &mut dropped);
        if self[op].flags.has(Flags::EXTRA) {
            for carrier in std::mem::take(&mut self.extra_mut(op).carriers) {
                self.clear_slots(carrier, &mut dropped);
                self.release(carrier);
            }
        }
    }

    #[inline(always)]
    fn clear_slots(&mut self, holder: Ix, dropped: &mut impl FnMut(Ix, &Node)) {
        let nodes = self.nodes.as_mut_slice();
        for slot in 0..Node::OPERANDS {
            if nodes[holder.index()].operands[slot] == Ix::NONE {
                break;
            }
            let value = unlink_use(nodes, UseIx::new(holder, slot));
            dropped(value, &nodes[value.index()]);
        }
    }

    /// Points an existing use at `value`, and returns the value that it had.
    #[inline]
    pub(crate) fn set_use(&mut self, at: UseIx, value: Ix) -> Ix {
        let old = unlink_use(&mut self.nodes, at);
        link_use(&mut self.nodes, at, value);
        old
    }

    /// Moves every use of `old` to `new`, and shows `moved` each with the node that holds it.
    #[inline]
    pub(crate) fn replace_uses(&mut self, old: Ix, new: Ix, mut moved: impl FnMut(UseIx, &Node)) {
        let nodes = self.nodes.as_mut_slice();
        let mut at =
            std::mem::replace(&mut nodes[old.index()].next_use[Node::OPERANDS], UseIx::NONE);
        while at != UseIx::NONE {
            let next = nodes[at.node().index()].next_use[at.slot()];
            link_use(nodes, at, new);
            moved(at, &nodes[at.node().index()]);
            at = next;
        }
    }

    #[inline]
    pub(crate) fn next_use(&self, at: UseIx) -> UseIx {
        self[at.node()].next_use[at.slot()]
    }

    #[inline]
    pub(crate) fn uses(&self, value: Ix) -> impl Iterator<Item = UseIx> + Clone {
        std::iter::successors(self[value].first_use().some(), |at| self.next_use(*at).some())
    }

    /// The op that a use belongs to.
    #[inline]
    pub(crate) fn user(&self, at: UseIx) -> Ix {
        let holder = &self[at.node()];
        if holder.kind == kinds::CARRIER { holder.owner() } else { at.node() }
    }

    /// Which of its op's operands, or successors, a use is.
    pub(crate) fn use_index(&self, at: UseIx) -> usize {
        let holder = &self[at.node()];
        at.slot() + if holder.kind == kinds::CARRIER { holder.position() } else { 0 }
    }

    /// `Ix::NONE` for a block argument.
    #[inline]
    pub(crate) fn defining_op(&self, value: Ix) -> Ix {
        let node = &self[value];
        if node.flags.has(Flags::LATER_RESULT) {
            node.owner()
        } else if node.kind >= kinds::FIRST_OP {
            value
        } else {
            Ix::NONE
        }
    }

    #[inline]
    pub(crate) fn result_count(&self, op: Ix) -> usize {
        usize::from(self[op].flags.has(Flags::RESULT))
            + self.extra(op).map_or(0, |extra| extra.later_results.len())
    }

    /// `Ix::NONE` past the last result.
    #[inline]
    pub(crate) fn result(&self, op: Ix, index: usize) -> Ix {
        match index.checked_sub(1) {
            None if self[op].flags.has(Flags::RESULT) => op,
            None => Ix::NONE,
            Some(later) => self
                .extra(op)
                .and_then(|extra| extra.later_results.get(later).copied())
                .unwrap_or_default(),
        }
    }

    #[inline]
    pub(crate) fn results(
        &self,
        op: Ix,
    ) -> impl DoubleEndedIterator<Item = Ix> + ExactSizeIterator + Clone {
        (0..self.result_count(op)).map(move |index| self.result(op, index))
    }

    #[inline]
    pub(crate) fn add_result(&mut self, op: Ix, ty: TypeId) -> Ix {
        let node = &mut self[op];
        if !node.flags.has(Flags::RESULT) {
            node.flags.set(Flags::RESULT, true);
            node.ty = ty;
            return op;
        }
        let kind = node.kind;
        let later =
            Node { flags: Flags::LATER_RESULT, ty, ..Node::part(kind, op, self.result_count(op)) };
        let result = self.allocate(later, Cold::default());
        self.extra_mut(op).later_results.push(result);
        result
    }

    pub(crate) fn add_argument(&mut self, block: Ix, ty: TypeId, loc: Loc) -> Ix {
        let node =
            Node { ty, ..Node::part(kinds::ARGUMENT, block, self.block(block).arguments.len()) };
        let argument = self.allocate(node, Cold { loc, ..Cold::default() });
        self.block_mut(block).arguments.push(argument);
        argument
    }

    /// A value to use until the real one is known. The caller replaces its uses and releases it.
    pub(crate) fn add_placeholder(&mut self, ty: TypeId) -> Ix {
        self.allocate(Node { ty, ..Node::new(kinds::PLACEHOLDER) }, Cold::default())
    }

    #[inline]
    pub(crate) fn successors(
        &self,
        op: Ix,
    ) -> impl DoubleEndedIterator<Item = Ix> + ExactSizeIterator + Clone {
        let carriers = self.extra(op).map_or(&[][..], |extra| &extra.successors);
        carriers.iter().map(|carrier| self[*carrier].operands[0])
    }

    /// The op must have that many.
    pub(crate) fn successor(&self, op: Ix, index: usize) -> Ix {
        self.extra(op).map_or(Ix::NONE, |extra| self[extra.successors[index]].operands[0])
    }

    pub(crate) fn add_successor(&mut self, op: Ix, block: Ix) {
        let position = self.successors(op).len();
        let carrier = self.allocate(Node::part(kinds::CARRIER, op, position), Cold::default());
        link_use(&mut self.nodes, UseIx::new(carrier, 0), block);
        self.extra_mut(op).successors.push(carrier);
    }

    pub(crate) fn clear_successors(&mut self, op: Ix) {
        if self[op].flags.has(Flags::EXTRA) {
            for carrier in std::mem::take(&mut self.extra_mut(op).successors) {
                unlink_use(&mut self.nodes, UseIx::new(carrier, 0));
                self.release(carrier);
            }
        }
    }
}
