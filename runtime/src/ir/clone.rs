//! Copying an op, with all inside it, to any function of any module.
//!
//! The original is first listed as plain data, so that it may be in the very arena that the copy goes to, and so that
//! every operand is checked before anything is built.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::handle::Handle;
use super::{At, BlockId, IrError, Ix, Loc, Module, Op, OpId, Slot, ValueId};
use crate::def::OpKind;
use crate::{AttrId, TypeId};

/// What the values and blocks of an original stand for in its copy.
///
/// Fill it in to redirect what the original uses from outside. Cloning adds all that it copies.
#[derive(Clone, Debug, Default)]
pub struct Mapping(FxHashMap<Handle, Handle>);

impl Mapping {
    /// Makes copies use `to` where originals use `from`.
    pub fn map_value(&mut self, from: ValueId, to: ValueId) {
        self.0.insert(from.0, to.0);
    }

    /// Makes copies branch to `to` where originals branch to `from`.
    pub fn map_block(&mut self, from: BlockId, to: BlockId) {
        self.0.insert(from.0, to.0);
    }

    /// What a value maps to: itself, if nothing else.
    pub fn value(&self, original: ValueId) -> ValueId {
        ValueId(self.get(original.0))
    }

    /// What a block maps to: itself, if nothing else.
    pub fn block(&self, original: BlockId) -> BlockId {
        BlockId(self.get(original.0))
    }

    fn get(&self, original: Handle) -> Handle {
        self.0.get(&original).copied().unwrap_or(original)
    }
}

struct ListedBlock {
    id: Handle,
    arguments: Vec<(Handle, TypeId, Loc)>,
}

struct ListedOp {
    kind: OpKind,
    loc: Loc,
    /// `None` for the op that was asked for.
    block: Option<Handle>,
    operands: SmallVec<Handle, 3>,
    successors: Vec<Handle>,
    results: SmallVec<(Handle, TypeId), 1>,
    properties: Option<AttrId>,
    attributes: Option<AttrId>,
    regions: Vec<Vec<ListedBlock>>,
}

fn list(root: Op<'_>) -> Vec<ListedOp> {
    let list_block = |block: super::Block<'_>| ListedBlock {
        id: block.id().0,
        arguments: block
            .arguments()
            .map(|value| (value.id().0, value.ty().id(), value.location().id().into()))
            .collect(),
    };
    let list_op = |op: Op<'_>| ListedOp {
        kind: op.kind(),
        loc: op.location().id().into(),
        block: op.block().filter(|_| op != root).map(|block| block.id().0),
        operands: op.operands().map(|value| value.id().0).collect(),
        successors: op.successors().map(|block| block.id().0).collect(),
        results: op.results().map(|value| (value.id().0, value.ty().id())).collect(),
        properties: op.properties().map(|properties| properties.id()),
        attributes: op.attributes().map(|attributes| attributes.id()),
        regions: op.regions().map(|region| region.blocks().map(list_block).collect()).collect(),
    };
    root.walk().map(list_op).collect()
}

impl Module {
    /// Copies an op and all inside it, to the same function or another.
    ///
    /// # Errors
    /// If the copy would use a value or block of another function that `mapping` does not redirect, or a handle is
    /// stale.
    pub fn clone_op(&mut self, op: OpId, at: At, mapping: &mut Mapping) -> Result<OpId, IrError> {
        let listed = list(self.op(op)?);
        self.build_listed(&listed, at, mapping)
    }

    /// Copies an op of another module, which must share this one's context.
    ///
    /// # Errors
    /// As [`Module::clone_op`], or if the contexts differ.
    pub fn import_op(
        &mut self,
        op: Op<'_>,
        at: At,
        mapping: &mut Mapping,
    ) -> Result<OpId, IrError> {
        if !self.cx.same_as(op.context()) {
            return Err(IrError::OtherContext);
        }
        self.build_listed(&list(op), at, mapping)
    }

    fn build_listed(
        &mut self,
        listed: &[ListedOp],
        at: At,
        mapping: &mut Mapping,
    ) -> Result<OpId, IrError> {
        let (slot, anchor) = self.anchor(at)?;
        let mut copies = Mapping::default();
        let built: Vec<(Slot, Ix)> =
            listed.iter().map(|op| self.build_shell(op, (slot, anchor), &mut copies)).collect();

        // Operands come last, since a graph region may use a value before its definition.
        let mut references = Vec::with_capacity(listed.len());
        for (op, (slot, _)) in listed.iter().zip(&built) {
            let resolve = |original: &Handle| {
                self.resolve_in(
                    *slot,
                    copies.0.get(original).copied().unwrap_or_else(|| mapping.get(*original)),
                )
            };
            references.push(op.operands.iter().chain(&op.successors).map(resolve).collect());
        }
        let references: Result<Vec<SmallVec<Ix, 4>>, _> = references.into_iter().collect();
        let references =
            references.inspect_err(|_| self.destroy_op(slot, built[0].1, |_, _| {}))?;
        for ((op, (slot, ix)), references) in listed.iter().zip(&built).zip(references) {
            let (operands, successors) = references.split_at(op.operands.len());
            let arena = self.arena_mut(*slot);
            arena.init_operands(*ix, operands);
            successors.iter().for_each(|block| arena.add_successor(*ix, *block));
        }
        mapping.0.extend(copies.0);
        Ok(OpId(self.arena(slot).handle(built[0].1)))
    }

    /// Builds an op with its results and empty blocks, but with no operands or successors.
    fn build_shell(&mut self, op: &ListedOp, top: (Slot, Ix), copies: &mut Mapping) -> (Slot, Ix) {
        let (slot, anchor) =
            op.block.and_then(|block| self.editable(copies.get(block)).ok()).unwrap_or(top);
        let ix = self.add_op(slot, op.kind, op.loc, anchor);
        let (cx, arena) = self.split(slot);
        arena.init_attributes(cx, ix, op.properties, op.attributes);
        for (original, ty) in &op.results {
            let result = arena.add_result(ix, *ty);
            copies.0.insert(*original, arena.handle(result));
        }
        for blocks in &op.regions {
            let (inner, region) = self.add_region(slot, ix);
            let arena = self.arena_mut(inner);
            for original in blocks {
                let block = arena.add_block();
                arena.link_block(block, region, Ix::NONE);
                copies.0.insert(original.id, arena.handle(block));
                for (original, ty, argument_loc) in &original.arguments {
                    let argument = arena.add_argument(block, *ty, *argument_loc);
                    copies.0.insert(*original, arena.handle(argument));
                }
            }
        }
        (slot, ix)
    }
}
