//! The ops of `pdl_interp` that are no terminators. A range is null if its word is zero, so an empty one never is.

use drr::def::{GroupDef, OpDef};
use drr::{Op, Type, Value};
use drr_compiler::bytecode::{Instruction, Label};
use drr_compiler::pattern::AttrKey;
use drr_compiler::plan::{Arg, Reg};
use drr_compiler::primitive::Primitive as P;
use drr_compiler::summary::{Path, Question};

use super::super::error::misplaced;
use super::super::{LoadError, Loaded, needs_sizes, non_negative};
use super::{Lowering, Rewriting};
use crate::dialects::handles::is_range;
use crate::natives::Role;
use crate::pdl_interp as interp;

const ZERO: Arg = Arg::Word(0);

impl<'m> Lowering<'_, 'm> {
    pub(super) fn compute(&mut self, op: Op<'m>) -> Loaded {
        if let Some(result) = op.result(0).filter(|_| op.def().is_some_and(|def| def.pure)) {
            let found = self.pure(op, result)?;
            self.facts.descend(op, result, interp::GetDefiningOp::new(op).is_some().into());
            self.values.insert(result.id(), found);
            return Ok(());
        }
        let rewriting = self.rewriting.ok_or_else(|| self.misplaced(op))?;
        if let Some(create) = interp::CreateOperation::new(op) {
            let built = self.create(create, rewriting);
            self.values.insert(create.result().id(), built);
        } else if let Some(call) = interp::ApplyRewrite::new(op) {
            let function = self.loader.native(op, Role::Rewrite, call.function(), false)?;
            self.native(op, function, rewriting.roll_back, false);
        } else if let Some(replace) =
            interp::Replace::new(op).filter(|replace| replace.values().len() > 0)
        {
            let values = self.list(replace.values());
            self.run(P::Replace, &[self.operand(op, 0), values]);
        } else if interp::Erase::new(op).is_some() || interp::Replace::new(op).is_some() {
            self.run(P::Erase, &[self.operand(op, 0)]);
        } else {
            return Err(self.misplaced(op));
        }
        Ok(())
    }

    pub(super) fn misplaced(&self, op: Op<'_>) -> LoadError {
        misplaced(op, if self.rewriting.is_some() { "in a rewriter" } else { "in a matcher" })
    }

    fn pure(&mut self, op: Op<'m>, result: Value<'m>) -> Loaded<Arg> {
        let (subject, on_range) = (self.operand(op, 0), op.operand(0).is_some_and(is_range));
        let index = |index: i32| non_negative(index, op);
        Ok(if let Some(get) = interp::GetOperand::new(op) {
            let index = index(get.index())?;
            self.facts.step(get.op(), result, |path| path.operand(index));
            self.get(P::Operand, &[subject, Arg::Word(index)])
        } else if let Some(get) = interp::GetResult::new(op) {
            let index = index(get.index())?;
            self.facts
                .step(get.op(), result, |path| (path == Path::ROOT && index == 0).then_some(path));
            self.get(P::Result, &[subject, Arg::Word(index)])
        } else if let Some(get) = interp::GetDefiningOp::new(op) {
            self.facts.step(get.value(), result, Some);
            let value = if on_range { self.get(P::Item, &[subject, ZERO]) } else { subject };
            self.get(P::DefiningOp, &[value])
        } else if let Some(get) = interp::GetOperands::new(op) {
            self.group(
                [P::Operands, P::OperandSegment],
                subject,
                get.index().map(index).transpose()?,
                result,
            )
        } else if let Some(get) = interp::GetResults::new(op) {
            self.group(
                [P::Results, P::ResultSegment],
                subject,
                get.index().map(index).transpose()?,
                result,
            )
        } else if let Some(get) = interp::GetAttribute::new(op) {
            let name = self.loader.string(get.key());
            self.facts.ask(get.op(), result, Question::Attribute(name.0));
            self.get(P::Attribute, &[subject, Arg::Const(name)])
        } else if interp::GetAttributeType::new(op).is_some() {
            self.get(P::AttrType, &[subject])
        } else if let Some(get) = interp::GetValueType::new(op) {
            self.facts.ask(get.value(), result, Question::Type);
            self.unless_null(if on_range { P::TypesOf } else { P::TypeOf }, subject)
        } else if interp::GetUsers::new(op).is_some() {
            self.facts.looks_around = true;
            let values = self.list(op.operands());
            self.get(P::Users, &[values])
        } else if let Some(extract) = interp::Extract::new(op) {
            self.get(P::Item, &[subject, Arg::Word(index(extract.index())?)])
        } else if let Some(create) = interp::CreateAttribute::new(op) {
            Arg::Const(self.loader.attr(create.value()))
        } else if let Some(create) = interp::CreateType::new(op) {
            Arg::Const(self.loader.ty(create.value()))
        } else if let Some(create) = interp::CreateTypes::new(op) {
            let types = self.type_list(create.value().iter());
            self.get(P::Concat, &[types, Arg::NONE])
        } else if interp::CreateRange::new(op).is_some() {
            let range = self.list(op.operands());
            self.get(P::Concat, &[range, Arg::NONE])
        } else {
            return Err(self.misplaced(op));
        })
    }

    fn group(
        &mut self,
        [all, segment]: [P; 2],
        op: Arg,
        index: Option<u32>,
        result: Value<'_>,
    ) -> Arg {
        let list = match index {
            Some(index) => self.get(segment, &[op, Arg::Word(index), ZERO, ZERO]),
            None => self.get(all, &[op]),
        };
        if is_range(result) { list } else { self.get(P::Only, &[list]) }
    }

    fn unless_null(&mut self, primitive: P, subject: Arg) -> Arg {
        let (result, after) = (self.register(), self.routine.label());
        self.routine.copy(Arg::NONE, result);
        self.test(P::Differ, &[subject, Arg::NONE], after);
        self.routine.push(Instruction::Call(primitive, [subject][..].into(), Some(result), None));
        self.routine.place(after);
        Arg::Reg(result)
    }

    /// Joins items and ranges.
    pub(super) fn list(&mut self, parts: impl Iterator<Item = Value<'m>>) -> Arg {
        parts.fold(Arg::NONE, |list, part| match is_range(part) {
            true if list == Arg::NONE => self.read(part),
            true => self.get(P::Concat, &[list, self.read(part)]),
            false => self.get(P::Push, &[list, self.read(part)]),
        })
    }

    pub(super) fn type_list(&mut self, types: impl Iterator<Item = Type<'m>>) -> Arg {
        types.fold(Arg::NONE, |list, ty| {
            let ty = Arg::Const(self.loader.ty(ty));
            self.get(P::Push, &[list, ty])
        })
    }

    /// With `nulls`, the results are null where the function has failed.
    pub(super) fn native(&mut self, call: Op<'m>, function: u32, otherwise: Label, nulls: bool) {
        self.facts.call(call);
        let arguments = call.operands().map(|argument| self.read(argument)).collect();
        let results: Vec<Reg> = call.results().map(|result| self.define(result)).collect();
        results.iter().filter(|_| nulls).for_each(|result| self.routine.copy(Arg::NONE, *result));
        self.routine.push(Instruction::Native(function, arguments, results, otherwise));
    }

    fn create(&mut self, op: interp::CreateOperation<'m>, rewriting: Rewriting) -> Arg {
        let (kind, def) = self.loader.op(op.op_name());
        let operands = self.list(op.inputs());
        let built = self.get(P::Create, &[Arg::Const(kind), rewriting.location, operands]);
        let has_sizes = |side: fn(&OpDef) -> (&[GroupDef], Option<usize>), pieces: usize| {
            def.is_some_and(|def| needs_sizes(def, side(def), pieces, op.names().iter()))
        };
        if has_sizes(|def| (def.operands, def.operand_segments), op.inputs().len()) {
            self.set_sizes(P::SetOperandSizes, built, op.inputs());
        }
        for (name, value) in op.names().iter().zip(op.values()) {
            match self.loader.key(def, name) {
                AttrKey::Field(index) => {
                    self.run(P::SetField, &[built, Arg::Word(index), self.read(value)])
                }
                AttrKey::Named(name) => {
                    self.run(P::SetAttribute, &[built, Arg::Const(name), self.read(value)])
                }
            }
        }
        if op.inferred_result_types().is_some() {
            self.test(P::RequireResults, &[built], rewriting.roll_back);
            return built;
        }
        let types = self.list(op.types());
        self.run(P::AddResults, &[built, types]);
        if has_sizes(|def| (def.results, def.result_segments), op.types().len()) {
            self.set_sizes(P::SetResultSizes, built, op.types());
        }
        built
    }

    fn set_sizes(&mut self, set: P, op: Arg, groups: impl Iterator<Item = Value<'m>>) {
        let sizes = groups.fold(Arg::NONE, |sizes, group| {
            let size = if is_range(group) {
                self.get(P::Length, &[self.read(group)])
            } else {
                Arg::Word(1)
            };
            self.get(P::Push, &[sizes, size])
        });
        self.run(set, &[op, sizes]);
    }
}
