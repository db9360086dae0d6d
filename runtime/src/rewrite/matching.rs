//! The primitives that read the IR.

use std::ops::Range;

use drr_compiler::summary::{Probe, Question};
use drr_compiler::{NONE, Word};

use super::Machine;
use crate::ir::{Arena, Flags, Ix, Node, RegionRef, Slot, UseIx};
use crate::{AttrId, AttrKind, Attribute, Int, Type, TypeId};

#[inline]
pub(super) fn attr_word(attr: Option<AttrId>) -> Word {
    attr.map_or(NONE, AttrId::raw)
}

#[inline]
pub(super) fn type_id(word: Word) -> TypeId {
    TypeId::from_raw(word).unwrap_or(TypeId::NONE)
}

#[inline]
pub(super) fn wide(words: [Word; 4]) -> i128 {
    words.into_iter().rev().fold(0, |high, word| high << 32 | i128::from(word))
}

#[inline]
pub(super) fn double(low: Word, high: Word) -> f64 {
    f64::from_bits(u64::from(high) << 32 | u64::from(low))
}

impl RegionRef {
    fn to_word(self) -> Word {
        match self {
            RegionRef::Inline(key) => (key + 1) << 1,
            RegionRef::Function(slot) => slot.0 << 1 | 1,
        }
    }

    pub(super) fn from_word(word: Word) -> Option<RegionRef> {
        if word & 1 == 1 {
            Some(RegionRef::Function(Slot(word >> 1)))
        } else {
            (word >> 1).checked_sub(1).map(RegionRef::Inline)
        }
    }
}

impl Arena {
    /// The one op that uses the results of `op`, unless there are none or several.
    pub(crate) fn only_user(&self, op: Ix) -> Option<Ix> {
        let mut users =
            self.results(op).flat_map(|result| self.uses(result)).map(|at| self.user(at));
        users.next().filter(|first| users.all(|user| user == *first))
    }
}

#[allow(missing_docs, reason = "documented in the table of primitives")]
impl<'c> Machine<'c> {
    #[inline]
    pub fn copy(&self, word: Word) -> Word {
        word
    }

    #[inline]
    pub fn pick(&self, choice: Word, first: Word, second: Word) -> Word {
        if choice == 0 { first } else { second }
    }

    #[inline]
    pub fn next_choice(&self, choice: Word, count: Word) -> Option<Word> {
        choice.checked_add(1).filter(|next| *next < count)
    }

    #[inline]
    pub fn equal(&self, left: Word, right: Word) -> bool {
        left == right
    }

    #[inline]
    pub fn differ(&self, left: Word, right: Word) -> bool {
        left != right
    }

    #[inline]
    pub fn at_least(&self, number: Word, least: Word) -> bool {
        number >= least
    }

    #[inline]
    fn node(&self, word: Word) -> &Node {
        &self.module.home[Ix(word)]
    }

    #[inline]
    pub fn is_kind(&self, op: Word, kind: Word) -> bool {
        self.node(op).kind == kind
    }

    #[inline]
    pub fn defining_op(&self, value: Word) -> Option<Word> {
        self.arena().defining_op(Ix(value)).some().map(|op| op.0)
    }

    #[inline]
    pub fn operand(&self, op: Word, index: Word) -> Word {
        self.arena().operand(Ix(op), index as usize).0
    }

    #[inline]
    pub fn result(&self, op: Word, index: Word) -> Word {
        self.arena().result(Ix(op), index as usize).0
    }

    #[inline]
    pub fn operand_count_is(&self, op: Word, count: Word) -> bool {
        self.arena().operand_count(Ix(op)) == count as usize
    }

    #[inline]
    pub fn result_count_is(&self, op: Word, count: Word) -> bool {
        self.arena().result_count(Ix(op)) == count as usize
    }

    pub fn operands(&mut self, op: Word) -> Word {
        self.lists.add(self.module.home.operands(Ix(op)).map(|value| value.0))
    }

    pub fn results(&mut self, op: Word) -> Word {
        self.lists.add(self.module.home.results(Ix(op)).map(|value| value.0))
    }

    pub fn successors(&mut self, op: Word) -> Word {
        self.lists.add(self.module.home.successors(Ix(op)).map(|block| block.0))
    }

    pub fn regions(&mut self, op: Word) -> Word {
        self.lists.add(self.module.home.regions_of(Ix(op)).iter().map(|region| region.to_word()))
    }

    fn list_range(
        &mut self,
        op: Word,
        range: Range<usize>,
        get: impl Fn(&Arena, Ix, usize) -> Ix,
    ) -> Word {
        self.lists.add(range.map(|index| get(&self.module.home, Ix(op), index).0))
    }

    pub fn operand_group(&mut self, op: Word, group: Word) -> Option<Word> {
        let range = self.op_at(Ix(op)).operand_group(group as usize)?;
        Some(self.list_range(op, range, Arena::operand))
    }

    pub fn result_group(&mut self, op: Word, group: Word) -> Option<Word> {
        let range = self.op_at(Ix(op)).result_group(group as usize)?;
        Some(self.list_range(op, range, Arena::result))
    }

    #[inline]
    pub fn field(&self, op: Word, index: Word) -> Word {
        attr_word(self.arena().field(Ix(op), index as usize))
    }

    pub fn attribute(&self, op: Word, name: Word) -> Word {
        let name = self.attr(name).and_then(Attribute::as_str);
        attr_word(name.and_then(|name| self.arena().attribute(self.cx, Ix(op), name)))
    }

    #[inline]
    pub fn constant(&self, value: Word) -> Option<Word> {
        self.arena().constant(self.cx, Ix(value)).map(AttrId::raw)
    }

    pub fn has_one_user(&self, op: Word) -> bool {
        self.arena().only_user(Ix(op)).is_some()
    }

    #[inline]
    pub fn is_unused(&self, value: Word) -> bool {
        !self.node(value).is_used()
    }

    /// Starting at the root's own use finds a partner next to it at once, however long the list is.
    pub fn first_use(&self, value: Word, near: Word) -> Option<Word> {
        let arena = self.arena();
        let slot = self.node(near).operands.iter().position(|operand| operand.0 == value);
        let at = slot.map_or(self.node(value).first_use(), |slot| UseIx::new(Ix(near), slot));
        at.some().filter(|_| arena[Ix(value)].is_used()).map(|at| at.0)
    }

    pub fn next_use(&self, current: Word, first: Word) -> Option<Word> {
        let arena = self.arena();
        let current = Some(UseIx(current)).filter(|at| at.slot() < Node::OPERANDS)?;
        let next = arena
            .next_use(current)
            .some()
            .or_else(|| arena[arena.used_at(current)].first_use().some())?;
        (next.0 != first).then_some(next.0)
    }

    pub fn user(&self, at: Word) -> Word {
        self.arena().user(UseIx(at)).0
    }

    #[inline]
    pub fn type_of(&self, value: Word) -> Word {
        self.node(value).ty.raw()
    }

    /// The attribute that a word stands for, unless it is absent.
    #[inline]
    pub fn attr(&self, word: Word) -> Option<Attribute<'c>> {
        AttrId::from_raw(word).map(|id| self.cx.attr(id))
    }

    /// The type that a word stands for.
    #[inline]
    pub fn ty(&self, word: Word) -> Type<'c> {
        self.cx.ty(type_id(word))
    }

    pub fn attr_type(&self, attr: Word) -> Option<Word> {
        let attr = self.attr(attr)?;
        let may_have_type =
            || matches!(attr.kind(), crate::AttrKind::String(_) | crate::AttrKind::Opaque { .. });
        let ty = attr.ty().map(|ty| ty.id()).or_else(|| may_have_type().then_some(TypeId::NONE));
        Some(ty?.raw())
    }

    pub fn element_of(&self, ty: Word) -> Word {
        self.ty(ty).element_type().id().raw()
    }

    pub fn bool_like(&self, ty: Word) -> Word {
        self.ty(ty).with_element(TypeId::I1).id().raw()
    }

    #[inline]
    pub fn satisfies(&self, ty: Word, constraint: Word) -> bool {
        self.linked.constraints.get(constraint as usize).is_some_and(|accepts| accepts(self.ty(ty)))
    }

    pub fn all_satisfy(&self, types: Word, constraint: Word) -> bool {
        self.lists.get(types).iter().all(|ty| self.satisfies(*ty, constraint))
    }

    #[inline]
    pub fn is_int(&self, attr: Word) -> bool {
        self.attr(attr).and_then(Attribute::as_int).is_some()
    }

    pub fn is_float(&self, attr: Word) -> bool {
        self.attr(attr).and_then(Attribute::as_float).is_some()
    }

    #[inline]
    pub fn int_is(&self, attr: Word, w0: Word, w1: Word, w2: Word, w3: Word) -> bool {
        match self.attr(attr).and_then(Attribute::as_int) {
            Some(found) => Int::fit(found.width(), wide([w0, w1, w2, w3]))
                .is_some_and(|it| it.to_u128() == found.to_u128()),
            None => {
                self.attr_type(attr).and_then(|ty| self.wide_int_attr(ty, wide([w0, w1, w2, w3])))
                    == Some(attr)
            }
        }
    }

    pub fn float_is(&self, attr: Word, low: Word, high: Word) -> bool {
        let found = self.attr(attr).and_then(Attribute::as_float);
        found.is_some_and(|found| found.stands_for(double(low, high)))
    }

    /// Answers a question of the index about `root`.
    pub(crate) fn answer(&self, root: Ix, (path, question): Probe) -> Option<Word> {
        let arena = self.arena();
        let value =
            path.steps().fold(root, |value, index| arena.operand(arena.defining_op(value), index));
        let op = arena.defining_op(value.some()?);
        let present = |word: Word| (word != NONE).then_some(word);
        match question {
            Question::Kind => Some(arena[op].kind),
            Question::IsConstant => Some(arena[op].flags.has(Flags::CONSTANT).into()),
            Question::Traits => None,
            Question::Type => Some(self.type_of(value.0)),
            Question::Field(index) => present(self.field(op.0, index)),
            Question::Attribute(name) => present(self.attribute(op.some()?.0, name)),
            Question::Integer => self.cx.attr(arena.constant(self.cx, value)?).low_word(),
        }
    }
}

impl Attribute<'_> {
    /// The low word of an integer or splat of any width, read as signed.
    fn low_word(self) -> Option<Word> {
        if let Some(int) = self.as_int() {
            return Some(int.to_i128() as Word);
        }
        let scalar = self.as_dense().map_or(Some(self), |dense| dense.splat())?;
        let AttrKind::WideInteger(bytes) = scalar.kind() else { return None };
        bytes.first_chunk().copied().map(Word::from_le_bytes)
    }
}
