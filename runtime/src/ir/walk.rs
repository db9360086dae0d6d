//! Walking nested ops by their links, with no stack.

use super::{Block, Op, Region};

/// An op and all ops inside it, each before those that it holds. See [`Op::walk`].
#[derive(Clone, Debug)]
pub struct Ops<'a> {
    next: Option<Op<'a>>,
    depth: usize,
}

impl<'a> Op<'a> {
    /// This op and all inside it, each before those that it holds.
    pub fn walk(self) -> Ops<'a> {
        Ops { next: Some(self), depth: 0 }
    }
}

impl<'a> Region<'a> {
    /// All ops in the region, each before those that it holds.
    pub fn walk(self) -> impl Iterator<Item = Op<'a>> {
        self.blocks().flat_map(Block::ops).flat_map(Op::walk)
    }
}

fn first_in_regions(op: Op<'_>, from: usize) -> Option<Op<'_>> {
    (from..).map_while(|index| op.region(index)).flat_map(Region::blocks).find_map(Block::first)
}

impl<'a> Ops<'a> {
    fn after(&mut self, mut op: Op<'a>) -> Option<Op<'a>> {
        if let Some(inner) = first_in_regions(op, 0) {
            self.depth += 1;
            return Some(inner);
        }
        while self.depth > 0 {
            if let Some(next) = op.next() {
                return Some(next);
            }
            let block = op.block()?;
            let region = block.region();
            let in_later_block =
                std::iter::successors(block.next(), |block| block.next()).find_map(Block::first);
            op = region.op();
            if let Some(next) = in_later_block.or_else(|| first_in_regions(op, region.index() + 1))
            {
                return Some(next);
            }
            self.depth -= 1;
        }
        None
    }
}

impl<'a> Iterator for Ops<'a> {
    type Item = Op<'a>;

    fn next(&mut self) -> Option<Op<'a>> {
        let op = self.next?;
        self.next = self.after(op);
        Some(op)
    }
}
