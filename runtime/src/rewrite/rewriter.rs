//! What plain Rust gets to build and rewrite with.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::machine::Edit;
use super::novelty::Novelty;
use super::{Machine, Refusal};
use crate::ir::{Handle, Ix, Loc, Slot, UseIx};
use crate::{
    At, AttrId, BlockId, Context, IrError, Mapping, Module, NewOp, OpId, RegionId, Type, TypeId,
    ValueId,
};

/// Builds the new ops of a rewrite. It reads as the [`Module`].
///
/// No method returns an error. The first mistake, such as a stale handle, makes the whole rewrite an error that names
/// the rule, and the handles returned after it name nothing.
///
/// A helper that a rule calls gets one first:
///
/// ```
/// use drr::{Builder, NewOp, ValueId};
///
/// fn sum(b: &mut Builder, first: ValueId, others: &[ValueId]) -> ValueId {
///     let ty = b.ty(first);
///     others.iter().fold(first, |all, &next| b.build_value(NewOp::named("my.add").operands([all, next]).results([ty])))
/// }
///
/// drr::rules! {
///     struct Expand;
///
///     rule expand: "my.sum"(first, others @ ..) => sum(first, others);
/// }
/// ```
pub struct Builder<'m, 'c> {
    machine: &'m mut Machine<'c>,
    loc: Loc,
    novelty: Novelty,
    /// It is part of a `Rewriter`, so once it is used the commit has to check all.
    is_whole: bool,
}

impl Deref for Builder<'_, '_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.machine.module
    }
}

impl<'c> Machine<'c> {
    /// A builder whose ops get that location unless they have their own.
    pub fn builder(&mut self, loc: drr_compiler::Word) -> Builder<'_, 'c> {
        Builder { machine: self, loc: Loc(loc), novelty: Novelty::default(), is_whole: false }
    }

    /// The whole rewriter. Whatever it does, the commit checks in full.
    pub fn rewriter(&mut self) -> Rewriter<'_, 'c> {
        Rewriter(Builder { is_whole: true, ..self.builder(self.location(self.root.0)) })
    }
}

impl<'c> Builder<'_, 'c> {
    /// The context. Unlike a view of the IR, what it returns can be kept while building.
    pub fn context(&self) -> &'c Context {
        self.machine.cx
    }

    /// A value's type, or `none` if the handle is stale.
    pub fn ty(&self, value: ValueId) -> Type<'c> {
        self.context().ty(self.value(value).map_or(TypeId::NONE, |value| value.ty().id()))
    }

    #[inline]
    fn attempt<T>(
        &mut self,
        edit: impl FnOnce(&mut Machine<'c>) -> Result<T, Refusal>,
    ) -> Option<T> {
        self.machine.requests.by_hand |= self.is_whole;
        edit(self.machine).map_err(|reason| self.machine.refuse(reason)).ok()
    }

    /// As `attempt`, for an edit that must tell new from old.
    fn attempt_on_new<T>(
        &mut self,
        edit: impl FnOnce(&mut Machine<'c>, &Novelty) -> Result<T, Refusal>,
    ) -> Option<T> {
        self.machine.requests.by_hand |= self.is_whole;
        self.novelty.catch_up(self.machine);
        edit(self.machine, &self.novelty).map_err(|reason| self.machine.refuse(reason)).ok()
    }

    /// Builds an op before the one that was matched.
    #[inline]
    pub fn build(&mut self, op: NewOp) -> OpId {
        let loc = self.loc;
        let built = self.attempt(|machine| {
            let ix = machine.module.build_at(machine.arena().slot, machine.anchor, &op, loc)?;
            machine.drafts.push(ix);
            Ok(machine.arena().handle(ix))
        });
        OpId(built.unwrap_or(Handle::NOTHING))
    }

    /// Builds an op, and returns its first result.
    #[inline]
    pub fn build_value(&mut self, op: NewOp) -> ValueId {
        let op = self.build(op);
        self.result(op, 0)
    }

    /// The op that defines a value.
    pub fn defining_op(&mut self, value: ValueId) -> OpId {
        self.attempt(|machine| Ok(value.op(&machine.module)?)).unwrap_or(OpId(Handle::NOTHING))
    }

    /// One result of an op.
    #[inline]
    pub fn result(&mut self, op: OpId, index: usize) -> ValueId {
        let result = self.attempt(|machine| match machine.module.op(op)?.result(index) {
            Some(result) => Ok(result.id()),
            None => Err(IrError::NoSuch { what: "result", index }.into()),
        });
        result.unwrap_or(ValueId(Handle::NOTHING))
    }

    /// Copies an op and all inside it, as [`Module::clone_op`] does, to where new ops go.
    pub fn clone_op(&mut self, op: OpId, mapping: &mut Mapping) -> OpId {
        let copy = self.attempt(|machine| {
            let anchor = machine.arena().handle(machine.anchor);
            let at = if machine.arena()[machine.anchor].is_op() {
                At::Before(OpId(anchor))
            } else {
                At::End(BlockId(anchor))
            };
            let copy = machine.module.clone_op(op, at, mapping)?;
            machine.drafts.push(machine.resolve(copy.0)?);
            Ok(copy)
        });
        copy.unwrap_or(OpId(Handle::NOTHING))
    }

    /// Adds a block, with arguments of those types, to a region of an op that this rewrite has built.
    pub fn add_block(&mut self, op: OpId, region: usize, arguments: &[TypeId]) -> BlockId {
        let block = self.attempt_on_new(|machine, new| {
            let region = machine
                .module
                .op(op)?
                .region(region)
                .ok_or(IrError::NoSuch { what: "region", index: region })?;
            machine.check_new(new, region)?;
            Ok(machine.module.add_block(region.id(), arguments)?)
        });
        block.unwrap_or(BlockId(Handle::NOTHING))
    }

    /// One argument of a block.
    pub fn argument(&mut self, block: BlockId, index: usize) -> ValueId {
        let missing = IrError::NoSuch { what: "argument", index };
        let argument = self.attempt(|machine| {
            Ok(machine.module.block(block)?.argument(index).ok_or(missing)?.id())
        });
        argument.unwrap_or(ValueId(Handle::NOTHING))
    }

    /// Builds an op at the end of a block that [`add_block`](Self::add_block) made.
    pub fn append(&mut self, block: BlockId, op: NewOp) -> OpId {
        let loc = self.loc;
        let built = self.attempt_on_new(|machine, new| {
            machine.check_new(new, machine.module.block(block)?.region())?;
            let (slot, anchor) = machine.module.anchor(At::End(block))?;
            let loc = if slot == machine.arena().slot {
                loc
            } else {
                machine.arena().fusions.flatten(machine.cx, loc).id().into()
            };
            let ix = machine.module.build_at(slot, anchor, &op, loc)?;
            Ok(machine.module.arena(slot).handle(ix))
        });
        OpId(built.unwrap_or(Handle::NOTHING))
    }
}

impl Machine<'_> {
    /// The node that a handle names in the arena being rewritten.
    #[inline]
    pub(super) fn resolve(&self, handle: Handle) -> Result<Ix, IrError> {
        let ix = self.module.resolve_in(self.arena().slot, handle)?;
        let is_root =
            self.arena().slot == Slot::OUTER && self.arena().cold(ix).block == self.module.top;
        if is_root { Err(IrError::Root) } else { Ok(ix) }
    }

    /// A roll-back would not take additions out of what is old, even if it was moved into a new op.
    fn check_new(&self, new: &Novelty, region: crate::Region<'_>) -> Result<(), Refusal> {
        if new.has_region(self, region) { Ok(()) } else { Err(Refusal::OutsideNewOps) }
    }

    fn set_use(&mut self, at: UseIx, value: Ix) {
        if self.arena().used_at(at) != value {
            let old = self.module.home.set_use(at, value);
            self.requests.edits.push(Edit::Operand { at, old });
        }
    }
}

/// An op, or a value that stands for the op that defines it, as a pattern's names do.
pub trait OpRef: Copy {
    /// The op.
    ///
    /// # Errors
    /// If the handle is stale, or names a block argument.
    fn op(self, module: &Module) -> Result<OpId, IrError>;
}

impl OpRef for OpId {
    fn op(self, _: &Module) -> Result<OpId, IrError> {
        Ok(self)
    }
}

impl OpRef for ValueId {
    fn op(self, module: &Module) -> Result<OpId, IrError> {
        module.value(self)?.defining_op().map(crate::Op::id).ok_or(IrError::NotAResult)
    }
}

/// Makes one rewrite, within the function that holds the matched op. It is also a [`Builder`].
///
/// Edits in place show at once; replacing and erasing wait until the rule returns. Then the whole is checked: if it
/// would leave invalid IR, all of it is undone and the driver returns an error that names the rule.
///
/// A [`Rule`](crate::Rule) gets one, and so does a closure in [`rules!`](crate::rules):
///
/// ```
/// drr::rules! {
///     struct Forward;
///
///     rule forward: copy @ "my.copy"(x) => |rw| {
///         rw.replace_op(copy, [x]);
///     };
/// }
/// ```
pub struct Rewriter<'m, 'c>(Builder<'m, 'c>);

impl<'m, 'c> Deref for Rewriter<'m, 'c> {
    type Target = Builder<'m, 'c>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Rewriter<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

// Through `DerefMut`, the borrow checker would refuse `rw.build(Op::build(rw.context(), ..))`.
impl Rewriter<'_, '_> {
    /// As [`Builder::build`].
    pub fn build(&mut self, op: NewOp) -> OpId {
        self.0.build(op)
    }

    /// As [`Builder::build_value`].
    pub fn build_value(&mut self, op: NewOp) -> ValueId {
        self.0.build_value(op)
    }

    /// As [`Builder::append`].
    pub fn append(&mut self, block: BlockId, op: NewOp) -> OpId {
        self.0.append(block, op)
    }
}

impl Rewriter<'_, '_> {
    /// Replaces each result of `op` with one of `values`, and erases it.
    pub fn replace_op(&mut self, op: impl OpRef, values: impl IntoIterator<Item = ValueId>) {
        self.attempt(|machine| {
            let mut list = machine.empty_list();
            for value in values {
                list = machine.push(list, machine.resolve(value.0)?.0);
            }
            machine.replace(machine.resolve_op(op)?.0, list);
            Ok(())
        });
    }

    /// Replaces the results of `op` with those of `new`, and erases it.
    pub fn replace_op_with(&mut self, op: impl OpRef, new: impl OpRef) {
        let results: Option<SmallVec<ValueId, 4>> = self.attempt(|machine| {
            Ok(machine
                .op_at(machine.resolve_op(new)?)
                .results()
                .map(|result| result.id())
                .collect())
        });
        self.replace_op(op, results.unwrap_or_default());
    }

    /// Erases an op, which by the end of the rewrite nothing may use.
    pub fn erase_op(&mut self, op: impl OpRef) {
        self.attempt(|machine| {
            machine.erase(machine.resolve_op(op)?.0);
            Ok(())
        });
    }

    /// Makes every use of `old` a use of `new`, but for those by the ops that this rewrite has built.
    pub fn replace_all_uses_with(&mut self, old: ValueId, new: ValueId) {
        self.attempt_on_new(|machine, built| {
            let (old, new, arena) =
                (machine.resolve(old.0)?, machine.resolve(new.0)?, machine.arena());
            let is_old = |at: &UseIx| !built.has_op(machine, machine.op_at(arena.user(*at)));
            let uses: SmallVec<UseIx, 8> = arena.uses(old).filter(is_old).collect();
            uses.into_iter().for_each(|at| machine.set_use(at, new));
            Ok(())
        });
    }

    /// Changes one operand.
    pub fn set_operand(&mut self, op: impl OpRef, index: usize, value: ValueId) {
        self.attempt(|machine| {
            let at = machine.arena().existing_operand_slot(machine.resolve_op(op)?, index)?;
            machine.set_use(at, machine.resolve(value.0)?);
            Ok(())
        });
    }

    /// Changes a value's type.
    pub fn set_type(&mut self, value: ValueId, ty: impl Into<TypeId>) {
        self.attempt(|machine| {
            let (value, ty) = (machine.resolve(value.0)?, ty.into());
            let old = std::mem::replace(&mut machine.module.home[value].ty, ty);
            machine.requests.edits.extend((old != ty).then_some(Edit::Type { value, old }));
            Ok(())
        });
    }

    /// Sets the field or property of that name or, if there is none, a discardable attribute.
    pub fn set_attr(&mut self, op: impl OpRef, name: &str, value: impl Into<AttrId>) {
        self.put_attr(op, name, Some(value.into()));
    }

    /// Removes an attribute. A field with a default goes back to it.
    pub fn remove_attr(&mut self, op: impl OpRef, name: &str) {
        self.put_attr(op, name, None);
    }

    fn put_attr(&mut self, op: impl OpRef, name: &str, value: Option<AttrId>) {
        self.attempt(|machine| {
            let op = machine.resolve_op(op)?;
            let (properties, attributes) = machine.all_attributes(op);
            machine.module.home.set_attribute(machine.cx, op, name, value);
            if machine.all_attributes(op) != (properties, attributes) {
                machine.requests.edits.push(Edit::Attributes { op, properties, attributes });
            }
            Ok(())
        });
    }

    /// Moves an op.
    pub fn move_op(&mut self, op: impl OpRef, to: At) {
        self.attempt(|machine| {
            let (op, anchor) = (machine.resolve_op(op)?, machine.resolve_place(to)?);
            let (arena, next) = (machine.arena(), machine.arena()[op].next);
            if arena.encloses(op, arena.cold(anchor).block) {
                return Err(IrError::IntoItself.into());
            }
            if op != anchor && next != anchor {
                machine.move_op(op, anchor);
                machine.requests.edits.push(Edit::Move { op, next });
            }
            Ok(())
        });
    }

    /// Moves an old op's region into an empty region of a new op. The old op is erased with the rewrite.
    pub fn move_region(&mut self, from: RegionId, to: RegionId) {
        self.attempt_on_new(|machine, new| {
            let target = machine.module.region(to)?;
            let (slot, to, from) = machine.module.exchangeable(to, from)?;
            machine.check_new(new, target)?;
            if slot != machine.arena().slot || !target.is_empty() {
                return Err(Refusal::OutsideNewOps);
            }
            machine.module.swap_regions(slot, to, from);
            machine.requests.edits.push(Edit::Regions { to, from });
            Ok(())
        });
    }

    /// Sets where the ops that are built from now on go.
    pub fn set_insertion_point(&mut self, at: At) {
        self.attempt(|machine| {
            let anchor = machine.resolve_place(at)?;
            (machine.anchor, machine.requests.placed) = (anchor, true);
            Ok(())
        });
    }

    /// Lets this rewrite give a value a type that its users do not accept yet, as `#[retype]` does.
    pub fn allow_retype(&mut self) {
        self.attempt(|machine| {
            machine.requests.may_retype = true;
            Ok(())
        });
    }
}

impl Machine<'_> {
    /// An op's properties and discardable attributes.
    pub(super) fn all_attributes(&self, op: Ix) -> (Option<AttrId>, Option<AttrId>) {
        (self.op_at(op).properties().map(|it| it.id()), self.arena().cold(op).attributes)
    }

    fn resolve_op(&self, op: impl OpRef) -> Result<Ix, IrError> {
        self.resolve(op.op(&self.module)?.0)
    }

    fn resolve_place(&self, at: At) -> Result<Ix, IrError> {
        let (slot, anchor) = self.module.anchor(at)?;
        if slot == self.arena().slot { Ok(anchor) } else { Err(IrError::OtherFunction) }
    }
}
