//! The primitives that make attributes, locations and ops.

use drr_compiler::{NONE, Word};
use smallvec::SmallVec;

use super::Machine;
use super::machine::Edit;
use super::matching::{double, type_id, wide};
use crate::def::{OpDef, OpKind};
use crate::ir::{Arena, Flags, Ix, Loc, Node, RegionRef, UseIx, link_use};
use crate::{AttrId, Attribute, Float, Int, verify};

#[allow(missing_docs, reason = "documented in the table of primitives")]
impl Machine<'_> {
    #[inline]
    pub fn int_attr(&self, ty: Word, w0: Word, w1: Word, w2: Word, w3: Word) -> Option<Word> {
        self.fitted_int_attr(ty, wide([w0, w1, w2, w3]))
    }

    pub(super) fn fitted_int_attr(&self, ty: Word, value: i128) -> Option<Word> {
        let narrow = self.int_width(ty).and_then(|width| Int::fit(width, value));
        narrow.map_or_else(
            || self.wide_int_attr(ty, value),
            |int| Some(self.cx.int_attr(type_id(ty), int)?.id().raw()),
        )
    }

    pub(super) fn int_width(&self, ty: Word) -> Option<u32> {
        crate::builtin::integer_width(self.ty(ty).element_type().id())
    }

    /// `value` in a type of more than 128 bits.
    #[cold]
    pub(super) fn wide_int_attr(&self, ty: Word, value: i128) -> Option<Word> {
        self.int_width(ty).filter(|width| *width > 128)?;
        let ty = self.ty(ty);
        let scalar = self.cx.wide_int_attr(ty.element_type(), &value.to_le_bytes())?;
        Some(if ty.is_shaped() { self.cx.dense_attr(ty, [scalar])? } else { scalar }.id().raw())
    }

    pub fn float_attr(&self, ty: Word, low: Word, high: Word) -> Option<Word> {
        let ty = self.ty(ty);
        let value = Float::fit(ty.element_type().float_kind()?, double(low, high))?;
        Some(self.cx.float_attr(ty, value)?.id().raw())
    }

    #[inline]
    pub fn location(&self, of: Word) -> Word {
        self.arena().value_loc(Ix(of)).0
    }

    #[inline(never)]
    pub fn fuse(&mut self, a: Word, b: Word, c: Word, d: Word) -> Word {
        let arena = &mut self.module.home;
        let loc = |of: Word| arena.value_loc(Ix(of));
        let parts = [loc(a), loc(b), loc(c), loc(d)];
        arena.fusions.add(None, &parts, 2 + usize::from(c != NONE) + usize::from(d != NONE)).0
    }

    pub fn join(&mut self, left: Word, right: Word) -> Word {
        self.module.home.fusions.add(None, &[Loc(left), Loc(right)], 2).0
    }

    pub fn name_loc(&mut self, name: Word, loc: Word) -> Word {
        match AttrId::from_raw(name) {
            Some(name) if loc == NONE => Loc::from(self.cx.name_loc(name, None).id()).0,
            name => self.module.home.fusions.add(name, &[Loc(loc)], 1).0,
        }
    }

    #[inline(never)]
    #[expect(clippy::too_many_arguments, reason = "one call builds a whole op")]
    pub fn build(
        &mut self,
        kind: Word,
        loc: Word,
        ty: Word,
        field: Word,
        a: Word,
        b: Word,
        c: Word,
    ) -> Word {
        let info = self.linked.kind(kind);
        let field = AttrId::from_raw(field).or(info.first_default);
        let node =
            Node { flags: info.flags | Flags::RESULT, ty: type_id(ty), field, ..Node::new(kind) };
        let op = self.module.home.add_op(node, Loc(loc), self.anchor);
        let nodes = self.module.home.nodes.as_mut_slice();
        for (slot, operand) in [(0, a), (1, b), (2, c)] {
            if operand != NONE {
                link_use(nodes, UseIx::new(op, slot), Ix(operand));
            }
        }
        self.drafts.push(op);
        op.0
    }

    #[inline(never)]
    pub fn build_constant(&mut self, kind: Word, loc: Word, attr: Word, ty: Word) -> Option<Word> {
        let def = self.cx.registry().def(OpKind::from_raw(kind))?;
        let op = if def.fields.len() == 1 {
            self.build(kind, loc, ty, attr, NONE, NONE, NONE)
        } else {
            let op = self.create(kind, loc, NONE);
            self.set_field(op, def.constant? as Word, attr);
            self.module.home.add_result(Ix(op), type_id(ty)).0
        };
        self.verify(op).then_some(op)
    }

    pub fn create(&mut self, kind: Word, loc: Word, operands: Word) -> Word {
        let op = self.module.add_op(
            self.module.home.slot,
            OpKind::from_raw(kind),
            Loc(loc),
            self.anchor,
        );
        let operands: SmallVec<Ix, 8> =
            self.lists.get(operands).iter().map(|value| Ix(*value)).collect();
        if self.require(operands.iter().all(|value| self.is_value(value.0)), "a value") {
            self.module.home.init_operands(op, &operands);
        }
        self.drafts.push(op);
        op.0
    }

    pub fn add_results(&mut self, op: Word, types: Word) {
        self.require(!self.lists.get(types).contains(&NONE), "a type");
        for ty in self.lists.get(types) {
            self.module.home.add_result(Ix(op), type_id(*ty));
        }
    }

    pub fn infer_results(&mut self, op: Word) -> bool {
        self.module.add_inferred_results(self.module.home.slot, Ix(op)).is_ok()
    }

    pub fn add_successors(&mut self, op: Word, blocks: Word) {
        if !self.require(!self.lists.get(blocks).contains(&NONE), "a block") {
            return;
        }
        for block in self.lists.get(blocks) {
            self.module.home.add_successor(Ix(op), Ix(*block));
        }
    }

    pub fn move_regions(&mut self, op: Word, regions: Word) -> bool {
        (0..self.length(regions))
            .all(|index| self.move_region(Ix(op), self.item(regions, index)).is_some())
    }

    fn move_region(&mut self, op: Ix, region: Word) -> Option<()> {
        let slot = self.module.home.slot;
        let data = match RegionRef::from_word(region)? {
            RegionRef::Inline(key) => self.arena().regions.get(key as usize)?,
            RegionRef::Function(function) => {
                self.module.arena(function).regions.get(Arena::BODY as usize)?
            }
        };
        let from = (data.owner, data.position as usize);
        // The region may have moved already, or may hold the place where new ops go.
        if self.drafts.contains(&from.0)
            || self.arena().encloses(from.0, self.arena().cold(op).block)
        {
            return None;
        }
        let to = (op, self.arena().regions_of(op).len());
        self.module.add_region(slot, op);
        self.module.swap_regions(slot, to, from);
        self.requests.edits.push(Edit::Regions { to, from });
        Some(())
    }

    pub fn set_field(&mut self, op: Word, index: Word, attr: Word) {
        let field = self.def(op).and_then(|def| def.fields.get(index as usize));
        if let Some((field, attr)) = field.zip(AttrId::from_raw(attr)) {
            self.module.home.set_field(Ix(op), index as usize, Some(attr));
            if field.name == "sym_name" {
                self.module.home.index_symbol(self.cx, Ix(op));
            }
        }
    }

    pub fn set_attribute(&mut self, op: Word, name: Word, attr: Word) {
        if let Some(name) = self.attr(name).and_then(Attribute::as_str) {
            self.module.home.set_attribute(self.cx, Ix(op), name, AttrId::from_raw(attr));
        }
    }

    pub fn set_operand_sizes(&mut self, op: Word, sizes: Word) {
        self.set_sizes(op, self.def(op).and_then(|def| def.operand_segments), sizes);
    }

    pub fn set_result_sizes(&mut self, op: Word, sizes: Word) {
        self.set_sizes(op, self.def(op).and_then(|def| def.result_segments), sizes);
    }

    fn set_sizes(&mut self, op: Word, field: Option<usize>, sizes: Word) {
        if let Some(field) = field {
            let sizes: SmallVec<i32, 8> =
                self.lists.get(sizes).iter().map(|size| size.cast_signed()).collect();
            self.module.home.set_field(Ix(op), field, Some(self.cx.i32_array(&sizes).id()));
        }
    }

    pub fn copy_attributes(&mut self, op: Word, from: Word) {
        self.module.home.copy_attributes(self.cx, Ix(op), Ix(from));
    }

    pub fn verify(&self, op: Word) -> bool {
        verify::check_op(self.op_at(Ix(op))).is_ok()
    }

    pub(super) fn def(&self, op: Word) -> Option<&'static OpDef> {
        self.arena().def(self.cx, Ix(op))
    }
}
