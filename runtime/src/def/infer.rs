//! The types that an op's signature implies.

use smallvec::SmallVec;

use super::{Arity, OpDef, TypeRule};
use crate::{Attribute, Context, Op, Type, TypeId};

/// Whether ops of `def`'s dialect take `a` and `b` as the same type.
#[inline]
pub fn compatible(def: &OpDef, a: Type<'_>, b: Type<'_>) -> bool {
    a == b || def.dialect.compatible.is_some_and(|compatible| compatible(a, b))
}

/// The type that each type parameter of one op stands for: that of the first value seen with it.
pub(crate) struct Bindings(SmallVec<Option<TypeId>, 4>);

impl Bindings {
    #[inline]
    pub(crate) fn new(def: &OpDef) -> Bindings {
        Bindings(SmallVec::from_elem(None, def.params.len()))
    }

    /// Notes that a value with this rule has the type `ty`.
    #[inline]
    pub(crate) fn bind(&mut self, rule: &TypeRule, ty: TypeId) {
        if let TypeRule::Param(index) = rule
            && let Some(binding) = self.0.get_mut(*index)
        {
            binding.get_or_insert(ty);
        }
    }

    /// The one type that `rule` allows, if that is known.
    #[inline]
    pub(crate) fn implied<'c>(
        &self,
        cx: &'c Context,
        def: &OpDef,
        rule: &TypeRule,
        field: impl FnOnce(usize) -> Option<Attribute<'c>>,
    ) -> Option<Type<'c>> {
        let param = |index: usize| {
            Some(cx.ty(self.0.get(index)?.or_else(|| def.params.get(index)?.single(cx))?))
        };
        match *rule {
            TypeRule::In(ref set) => set.single(cx).map(|ty| cx.ty(ty)),
            TypeRule::Param(index) => param(index),
            TypeRule::ElementOf(index) => Some(param(index)?.element_type()),
            TypeRule::BoolLike(index) => Some(param(index)?.with_element(TypeId::I1)),
            TypeRule::TypeOf(index) => field(index).and_then(type_of_field),
        }
    }
}

/// What [`TypeRule::TypeOf`] stands for.
#[inline]
pub(crate) fn type_of_field(field: Attribute<'_>) -> Option<Type<'_>> {
    field.ty().or_else(|| field.as_type())
}

/// The result types of an op that has all but its results, if its signature gives them.
pub(crate) fn implied_result_types(op: Op<'_>) -> Option<SmallVec<TypeId, 2>> {
    let def = op.def()?;
    let mut bindings = Bindings::new(def);
    for (group, range) in def.operands.iter().zip(def.operand_ranges(op)?) {
        if let Some(first) = op.operand(range.start).filter(|_| !range.is_empty()) {
            bindings.bind(&group.ty, first.ty().id());
        }
    }
    let implied = def.results.iter().map(|group| {
        let ty = bindings.implied(op.context(), def, &group.ty, |index| op.field(index))?;
        (group.arity == Arity::One).then_some(ty.id())
    });
    implied.collect()
}
