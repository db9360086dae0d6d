//! What a parse hook uses to put its op together.

use smallvec::SmallVec;

use super::ops::{Place, required_regions};
use super::{OpParser, Operand, Result, Successor};
use crate::def::OpDef;
use crate::ir::{Ix, Loc};
use crate::text::SyntaxError;
use crate::{AttrId, Op, TypeId};

impl<'a> OpParser<'a> {
    /// The declaration of the op being read.
    pub fn def(&self) -> Option<&'static OpDef> {
        self.draft.def
    }

    /// The op so far. It has its fields, successors and regions, and gets the rest when the hook returns.
    pub fn op(&self) -> Op<'_> {
        Op { module: &self.module, arena: self.arena(), ix: self.draft.op }
    }

    /// How many results the text names before the `=`.
    pub fn named_results(&self) -> usize {
        self.draft.named_results
    }

    /// Reads any number of operands with commas between. A comma that no operand follows is left unread.
    pub fn operands(&mut self) -> Result<SmallVec<Operand<'a>, 4>> {
        let (mut operands, mut before_comma) = (SmallVec::new(), self.cursor);
        while self.at("%") {
            operands.push(self.operand()?);
            before_comma = self.cursor;
            if !self.eat(",") {
                break;
            }
        }
        self.cursor = before_comma;
        Ok(operands)
    }

    /// Gives the op its next operand, which must be a `ty`.
    #[inline]
    pub fn add_operand(&mut self, operand: Operand<'a>, ty: TypeId) -> Result<()> {
        let value = self.resolve(operand, ty)?;
        self.draft.operands.push(value);
        Ok(())
    }

    /// Gives the op its next operands. There must be a type for each.
    pub fn add_operands(&mut self, operands: &[Operand<'a>], types: &[TypeId]) -> Result<()> {
        self.add_operands_at(
            operands,
            types,
            operands.first().map_or(self.cursor.last_end, Operand::position),
        )
    }

    #[inline]
    pub(super) fn add_operands_at(
        &mut self,
        operands: &[Operand<'a>],
        types: &[TypeId],
        start: usize,
    ) -> Result<()> {
        if operands.len() != types.len() {
            let message =
                format!("expected {} operand types but had {}", operands.len(), types.len());
            return Err(SyntaxError::new(start, message));
        }
        operands.iter().zip(types).try_for_each(|(&operand, &ty)| self.add_operand(operand, ty))
    }

    /// Gives the op its next results.
    pub fn add_results(&mut self, types: impl IntoIterator<Item = TypeId>) {
        self.draft.results.extend(types);
    }

    /// Has the op's `infer` function give its results, even if it may have none.
    pub(crate) fn infer_results(&mut self) {
        self.draft.infers = true;
    }

    /// Gives the op its next successor.
    pub fn add_successor(&mut self, block: Successor) {
        let op = self.draft.op;
        self.arena_mut().add_successor(op, block.0);
    }

    /// Sets a field by its position in [`OpDef::fields`]. A dictionary read later may not set it again.
    pub fn set_field(&mut self, index: usize, value: impl Into<AttrId>) {
        if self.draft.def.is_some_and(|def| index < def.fields.len()) {
            let op = self.draft.op;
            self.draft.given.push(index);
            self.arena_mut().set_field(op, index, Some(value.into()));
        }
    }

    /// Sets the field of that name or, if there is none, a discardable attribute.
    pub fn set_attr(&mut self, name: &str, value: impl Into<AttrId>) {
        match self.draft.def.and_then(|def| def.field_index(name)) {
            Some(index) => self.set_field(index, value),
            None => self.draft.attributes.push((
                self.cx.string_attr(name).id(),
                value.into(),
                self.parser.cursor.last_end,
            )),
        }
    }

    /// Reads `{name = value}` into the op's fields and discardable attributes, if that comes next.
    #[inline]
    pub fn attr_dict(&mut self) -> Result<()> {
        if self.at("{") && !self.at("{-#") { self.attributes() } else { Ok(()) }
    }

    /// Reads `attributes {name = value}` in the same way, if that comes next.
    pub fn attr_dict_with_keyword(&mut self) -> Result<()> {
        if self.eat("attributes") { self.attributes() } else { Ok(()) }
    }

    /// Reads `<{name = value}>` into the op's fields and other properties, if that comes next.
    pub fn prop_dict(&mut self) -> Result<()> {
        if self.eat("<") { self.properties().and_then(|()| self.expect(">")) } else { Ok(()) }
    }

    fn attributes(&mut self) -> Result<()> {
        let mut entries = std::mem::take(&mut self.draft.attributes);
        let read = self.fields_and_entries(&mut entries);
        self.draft.attributes = entries;
        read
    }

    /// How many regions the op has so far.
    pub(crate) fn region_count(&self) -> usize {
        self.arena().regions_of(self.draft.op).len()
    }

    /// Gives the op a next region that has no block. Any that its declaration requires are added last in this way.
    pub fn empty_region(&mut self) {
        self.note_depth(self.depth + 1);
        self.module.add_region(self.slot, self.draft.op);
    }

    /// Exchanges two of the op's regions, for a form that writes them out of order.
    pub(crate) fn swap_regions(&mut self, a: usize, b: usize) {
        self.module.swap_regions(self.slot, (self.draft.op, a), (self.draft.op, b));
    }

    /// Gives the op's last region an empty block if it has none.
    pub fn ensure_block(&mut self) {
        self.last_block();
    }

    fn last_block(&mut self) -> Option<(crate::ir::Slot, Ix)> {
        let region = self.op().regions().next_back()?;
        let (slot, key, last) =
            (region.arena.slot, region.key, region.arena.region(region.key).last);
        Some((slot, last.some().unwrap_or_else(|| self.append_block(slot, key))))
    }

    /// Ends the op's last region with the op `name`, without operands, unless it ends in a terminator already.
    pub fn ensure_terminator(&mut self, name: &str) {
        let Some((slot, block)) = self.last_block() else { return };
        let (cx, arena) = (self.cx, self.module.arena(slot));
        let last = arena[block].prev;
        if last == block || !arena.def(cx, last).is_some_and(|def| def.terminator) {
            let kind = cx.registry().kind(name);
            let terminator = self.module.add_op(slot, kind, Loc::UNKNOWN, block);
            let (outer, (line, column)) =
                (std::mem::replace(&mut self.slot, slot), self.draft.line_and_column);
            self.set_place(terminator, Place::Source(line, column));
            self.slot = outer;
            let Some(def) = cx.registry().def(kind) else { return };
            for _ in 0..required_regions(def) {
                self.note_depth(self.depth + 2);
                let (slot, region) = self.module.add_region(slot, terminator);
                if def.single_block {
                    self.append_block(slot, region);
                }
            }
        }
    }
}
