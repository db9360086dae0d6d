//! Describing an op, and adding it to a module.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::symbol::SYMBOL_NAME;
use super::{BlockId, IrError, Ix, Loc, Module, Op, OpId, Slot, ValueId};
use crate::def::{self, Arity, GroupDef, OpDef, OpKind, TypeRule};
use crate::{AttrId, Context, Type, TypeId};

/// A place between ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum At {
    /// Just before an op.
    Before(OpId),
    /// Just after an op.
    After(OpId),
    /// First in a block.
    Start(BlockId),
    /// Last in a block.
    End(BlockId),
}

#[derive(Clone, Debug)]
enum Name {
    Declared(&'static OpDef),
    Text(Cow<'static, str>),
}

/// An op that is yet to be built, by [`Module::build`] or by a rule's builder.
///
/// ```
/// use drr::{At, Context, Module, NewOp, TypeId};
///
/// let cx = Context::new();
/// let mut module = Module::new(&cx);
/// let body = module.body().unwrap().id();
/// let source = NewOp::named("demo.source").attr("seed", cx.string_attr("a")).results([TypeId::I32]);
/// let value = module.build_value(At::End(body), source)?;
/// module.build(At::End(body), NewOp::named("demo.sink").operands([value]))?;
/// assert!(module.value(value)?.has_one_use());
/// # Ok::<(), drr::IrError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a `NewOp` does nothing until it is built"]
pub struct NewOp {
    name: Name,
    operands: SmallVec<ValueId, 3>,
    results: Option<SmallVec<TypeId, 4>>,
    fields: SmallVec<(usize, AttrId), 2>,
    location: Option<AttrId>,
    rare: Option<Box<RareParts>>,
}

/// These are boxed, since each method of a [`NewOp`] moves all of it.
#[derive(Clone, Debug, Default)]
struct RareParts {
    properties: Vec<(Cow<'static, str>, AttrId)>,
    attributes: Vec<(Cow<'static, str>, AttrId)>,
    successors: Vec<BlockId>,
    regions: Option<usize>,
}

impl NewOp {
    /// A declared op, such as `NewOp::new(arith::AddI::DEF)`.
    #[inline]
    pub fn new(def: &'static OpDef) -> NewOp {
        NewOp::called(Name::Declared(def))
    }

    /// The op of that name, declared or not.
    pub fn named(name: impl Into<Cow<'static, str>>) -> NewOp {
        NewOp::called(Name::Text(name.into()))
    }

    #[inline]
    fn called(name: Name) -> NewOp {
        NewOp {
            name,
            operands: SmallVec::new(),
            results: None,
            fields: SmallVec::new(),
            location: None,
            rare: None,
        }
    }

    /// Appends operands.
    #[inline]
    pub fn operands(mut self, values: impl IntoIterator<Item = impl Into<ValueId>>) -> NewOp {
        values.into_iter().for_each(|value| self.operands.push(value.into()));
        self
    }

    /// Appends result types. If this is never called, a declared op infers them.
    #[inline]
    pub fn results(mut self, types: impl IntoIterator<Item = impl Into<TypeId>>) -> NewOp {
        self.results.get_or_insert_default().extend(types.into_iter().map(Into::into));
        self
    }

    /// Sets a field by its position in [`OpDef::fields`].
    #[inline]
    pub fn field(mut self, index: usize, value: impl Into<AttrId>) -> NewOp {
        self.fields.push((index, value.into()));
        self
    }

    /// Sets the field of that name or, if there is none, a discardable attribute.
    pub fn attr(mut self, name: impl Into<Cow<'static, str>>, value: impl Into<AttrId>) -> NewOp {
        self.rare.get_or_insert_default().attributes.push((name.into(), value.into()));
        self
    }

    /// Sets a property, as `<{name = value}>` does in text.
    pub fn property(
        mut self,
        name: impl Into<Cow<'static, str>>,
        value: impl Into<AttrId>,
    ) -> NewOp {
        self.rare.get_or_insert_default().properties.push((name.into(), value.into()));
        self
    }

    /// Appends successors.
    pub fn successors(mut self, blocks: impl IntoIterator<Item = impl Into<BlockId>>) -> NewOp {
        self.rare.get_or_insert_default().successors.extend(blocks.into_iter().map(Into::into));
        self
    }

    /// Sets how many empty regions it gets. By default a declared op gets those that it must have.
    pub fn regions(mut self, count: usize) -> NewOp {
        self.rare.get_or_insert_default().regions = Some(count);
        self
    }

    /// Sets the location, from a location attribute.
    pub fn location(mut self, location: impl Into<AttrId>) -> NewOp {
        self.location = Some(location.into());
        self
    }

    #[inline]
    fn kind(&self, cx: &Context) -> Result<OpKind, IrError> {
        let registry = cx.registry();
        match &self.name {
            Name::Text(name) => Ok(registry.kind(name)),
            Name::Declared(def) => {
                registry.kind_of(def).ok_or(IrError::MissingDialect(def.dialect.name))
            }
        }
    }
}

/// Matchers rely on a declared op having the operands and results that it must have.
#[inline]
pub(super) fn check_count(
    op: &OpDef,
    groups: &[GroupDef],
    what: &'static str,
    found: usize,
) -> Result<(), IrError> {
    let count = |arity| groups.iter().filter(|group| group.arity == arity).count();
    // One in each group suits any arity.
    if found == groups.len()
        || (found >= count(Arity::One) && (found < groups.len() || count(Arity::Variadic) > 0))
    {
        return Ok(());
    }
    Err(IrError::WrongCount { op: op.name.to_owned(), what, found })
}

impl Module {
    /// Adds an op. It is not verified, since its regions are still empty; see [`Module::verify`].
    ///
    /// # Errors
    /// If a handle is stale or from another function, if the declaration rules out the number of operands or results,
    /// or if result types are neither given nor inferred.
    #[inline]
    pub fn build(&mut self, at: At, op: NewOp) -> Result<OpId, IrError> {
        let (slot, anchor) = self.anchor(at)?;
        let ix = self.build_at(slot, anchor, &op, Loc::UNKNOWN)?;
        Ok(OpId(self.arena(slot).handle(ix)))
    }

    /// Adds an op, and returns its first result.
    ///
    /// # Errors
    /// As [`Module::build`], or if the op has no result.
    #[inline]
    pub fn build_value(&mut self, at: At, op: NewOp) -> Result<ValueId, IrError> {
        let op = self.build(at, op)?;
        match self.op(op)?.result(0) {
            Some(result) => Ok(result.id()),
            None => self.erase_op(op).and(Err(IrError::NoSuch { what: "result", index: 0 })),
        }
    }

    /// The node before which an op goes to be at `at`.
    pub(crate) fn anchor(&self, at: At) -> Result<(Slot, Ix), IrError> {
        let (handle, after) = match at {
            At::Before(op) => (op.0, false),
            At::After(op) => (op.0, true),
            At::Start(block) => (block.0, true),
            At::End(block) => (block.0, false),
        };
        let (slot, ix) = self.editable(handle)?;
        let arena = self.arena(slot);
        if slot == Slot::OUTER && arena.cold(ix).block == self.top {
            return Err(IrError::Root);
        }
        Ok((slot, if after { arena[ix].next } else { ix }))
    }

    pub(crate) fn build_at(
        &mut self,
        slot: Slot,
        anchor: Ix,
        new: &NewOp,
        default_loc: Loc,
    ) -> Result<Ix, IrError> {
        let kind = new.kind(&self.cx)?;
        let def = self.cx.registry().def(kind);
        let (mut operands, mut successors) = (SmallVec::<Ix, 4>::new(), Vec::new());
        for value in &new.operands {
            operands.push(self.resolve_in(slot, value.0)?);
        }
        for block in new.rare.iter().flat_map(|rare| &rare.successors) {
            successors.push(self.resolve_in(slot, block.0)?);
        }
        if let Some((index, _)) =
            new.fields.iter().find(|(index, _)| *index >= def.map_or(0, |def| def.fields.len()))
        {
            return Err(IrError::NoSuch { what: "field", index: *index });
        }
        if let Some(def) = def {
            check_count(def, def.operands, "operands", operands.len())?;
            if let Some(types) = &new.results {
                check_count(def, def.results, "results", types.len())?;
            }
        }

        let loc = new.location.map_or(default_loc, Loc::from);
        let op = self.add_op(slot, kind, loc, anchor);
        let (cx, arena) = self.split(slot);
        arena.init_operands(op, &operands);
        for block in successors {
            arena.add_successor(op, block);
        }
        for (index, value) in &new.fields {
            arena.set_field(op, *index, Some(*value));
        }
        let dictionary = |entries: &[(Cow<'static, str>, AttrId)]| {
            (!entries.is_empty())
                .then(|| cx.dictionary(entries.iter().map(|(name, value)| (&**name, *value))).id())
        };
        match &new.rare {
            Some(rare) => arena.init_attributes(
                cx,
                op,
                dictionary(&rare.properties),
                dictionary(&rare.attributes),
            ),
            None if def.is_some_and(|def| def.field_index(SYMBOL_NAME).is_some()) => {
                arena.index_symbol(cx, op)
            }
            None => {}
        }
        let required = def.map_or(0, |def| {
            def.regions.iter().filter(|region| region.arity == Arity::One).count()
        });
        for _ in 0..new.rare.as_ref().and_then(|rare| rare.regions).unwrap_or(required) {
            self.add_region(slot, op);
        }
        match &new.results {
            Some(types) => types.iter().for_each(|ty| _ = self.arena_mut(slot).add_result(op, *ty)),
            None => {
                if let Err(error) = self.add_inferred_results(slot, op) {
                    self.destroy_op(slot, op, |_, _| {});
                    return Err(error);
                }
            }
        }
        Ok(op)
    }

    /// Gives an op that has no results those that its declaration implies.
    #[inline]
    pub(crate) fn add_inferred_results(&mut self, slot: Slot, ix: Ix) -> Result<(), IrError> {
        let (cx, arena) = self.split(slot);
        let Some(def) = arena.def(cx, ix) else { return Ok(()) };
        // Most ops need no look at their signature.
        let known = match def.results {
            _ if def.uniform => arena.operand(ix, 0).some().map(|first| arena[first].ty),
            [GroupDef { arity: Arity::One, ty: TypeRule::TypeOf(field), .. }] => arena
                .field(ix, *field)
                .and_then(|attr| def::type_of_field(cx.attr(attr)))
                .map(Type::id),
            _ => None,
        };
        let Some(ty) = known else { return self.add_derived_results(slot, ix) };
        arena.add_result(ix, ty);
        Ok(())
    }

    fn add_derived_results(&mut self, slot: Slot, ix: Ix) -> Result<(), IrError> {
        let op = Op { module: self, arena: self.arena(slot), ix };
        let Some(def) = op.def().filter(|def| !def.results.is_empty()) else { return Ok(()) };
        if let Some(types) = def::implied_result_types(op) {
            types.into_iter().for_each(|ty| _ = self.arena_mut(slot).add_result(ix, ty));
            return Ok(());
        }
        let cannot_infer = || IrError::CannotInfer { op: def.name.to_owned() };
        let infer = def
            .infer
            .filter(|_| crate::verify::check_inputs(op, def).is_ok())
            .ok_or_else(cannot_infer)?;

        // The function gets a view, whose accessors count on each result that is always there.
        let required = def.results.iter().filter(|group| group.arity == Arity::One).count();
        (0..required).for_each(|_| _ = self.arena_mut(slot).add_result(ix, TypeId::NONE));
        let types =
            infer(Op { module: self, arena: self.arena(slot), ix }).ok_or_else(cannot_infer)?;
        check_count(def, def.results, "results", types.len())?;
        let arena = self.arena_mut(slot);
        for (index, ty) in types.into_iter().enumerate() {
            let result =
                if index < required { arena.result(ix, index) } else { arena.add_result(ix, ty) };
            arena[result].ty = ty;
        }
        Ok(())
    }
}
