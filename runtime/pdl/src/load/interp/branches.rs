//! The terminators of `pdl_interp`.

use drr::{Block, Op};
use drr_compiler::Word;
use drr_compiler::bytecode::Instruction;
use drr_compiler::pattern::{ConstId, Constant};
use drr_compiler::plan::Arg;
use drr_compiler::primitive::Primitive as P;

use super::super::error::{Problem, misplaced};
use super::super::{Loaded, non_negative};
use super::{Lowering, Site, inputs};
use crate::dialects::handles::{is_range, sort_of};
use crate::natives::Role;
use crate::pdl_interp as interp;

impl<'m> Lowering<'_, 'm> {
    /// `next` is the block whose code comes after this.
    pub(super) fn terminator(&mut self, op: Op<'m>, next: Option<Block<'m>>) -> Loaded {
        self.trace(op);
        if interp::Finalize::new(op).is_some() {
            self.finalize();
        } else if let Some(&next_item) = interp::Continue::new(op).and(self.loops.last()) {
            self.routine.push(Instruction::Jump(next_item));
        } else if let Some(branch) = interp::Branch::new(op) {
            self.go(op, branch.dest(), None, next);
        } else if let Some(record) = interp::RecordMatch::new(op) {
            self.record(record)?;
            self.go(op, record.dest(), None, next);
        } else if let Some(foreach) = interp::ForEach::new(op) {
            self.foreach(foreach)?;
            self.go(op, foreach.after(), None, next);
        } else if let Some(switch) = interp::SwitchTypes::new(op) {
            for (types, case) in switch.case_values().iter().zip(switch.cases()) {
                let (types, other) = (self.type_list(types.iter()), self.routine.label());
                self.test(P::ListsEqual, &[self.operand(op, 0), types], other);
                self.go(op, case, None, None);
                self.routine.place(other);
            }
            self.go(op, switch.otherwise(), None, next);
        } else if !self.switch(op) {
            self.predicate(op, next)?;
        }
        Ok(())
    }

    fn go(
        &mut self,
        from: Op<'m>,
        to: Block<'m>,
        answer: Option<ConstId>,
        next: Option<Block<'m>>,
    ) {
        self.facts.branch(from, to, answer);
        if next != Some(to) {
            let label = self.label(to);
            self.routine.push(Instruction::Jump(label));
        }
    }

    fn finalize(&mut self) {
        let Some(rewriting) = self.rewriting else {
            return self.routine.push(Instruction::NoMatch);
        };
        self.test(P::Commit, &[Arg::Word(rewriting.checks.0)], rewriting.roll_back);
        self.routine.push(Instruction::Done);
    }

    fn record(&mut self, op: interp::RecordMatch<'m>) -> Loaded {
        if self.rewriting.is_some() {
            return Err(misplaced(*op, "in a rewriter"));
        }
        let rewriter =
            op.attr("rewriter").and_then(|name| op.lookup(name)).and_then(interp::Func::new);
        let takes_inputs = |function: &interp::Func<'m>| {
            inputs(*function).map(sort_of).eq(op.inputs().map(sort_of))
        };
        let function = rewriter.filter(takes_inputs).ok_or_else(|| Problem::NoRewriter.at(*op))?;
        let (site, rewriter) = (self.sites.len() as Word, self.rewriter(function)?);
        let matched = self.list(op.matched_ops());
        let arguments =
            std::iter::once(matched).chain(op.inputs().map(|input| self.read(input))).collect();
        self.routine.push(Instruction::RecordMatch { site, rewriter, arguments });
        self.sites.push(Site {
            op: op.id(),
            name: function.sym_name().to_owned(),
            benefit: op.benefit().into(),
            keys: self.facts.at(*op),
        });
        Ok(())
    }

    fn foreach(&mut self, op: interp::ForEach<'m>) -> Loaded {
        let Some((body, item)) = op.body().entry().and_then(|body| Some((body, body.argument(0)?)))
        else {
            return Ok(());
        };
        let [start, next_item, end] = [(); 3].map(|()| self.routine.label());
        let (range, index) = (self.read(op.range()), self.register());
        let length = self.get(P::Length, &[range]);
        self.test(P::AtLeast, &[length, Arg::Word(1)], end);
        self.routine.copy(Arg::Word(0), index);
        self.routine.place(start);
        let found = self.get(P::Item, &[range, Arg::Reg(index)]);
        self.values.insert(item.id(), found);
        self.facts.descend(*op, item, 0);
        self.facts.branch(*op, body, None);

        self.loops.push(next_item);
        self.region(op.body())?;
        self.loops.pop();
        self.routine.place(next_item);
        self.routine.push(Instruction::Call(
            P::NextChoice,
            [Arg::Reg(index), length][..].into(),
            Some(index),
            Some(end),
        ));
        self.routine.push(Instruction::Jump(start));
        self.routine.place(end);
        Ok(())
    }

    /// False if `op` is no switch on one word.
    fn switch(&mut self, op: Op<'m>) -> bool {
        let (subject, loader) = (self.operand(op, 0), &mut *self.loader);
        let mut counts = |values: drr::DenseElements<'_>| {
            let counts = values.ints().into_iter().flatten();
            counts
                .map(|count| loader.constants.add(Constant::Word(count.to_u128() as Word)))
                .collect()
        };
        let (read, cases): (Option<P>, Vec<ConstId>) = if let Some(switch) =
            interp::SwitchOperandCount::new(op)
        {
            (Some(P::OperandCount), counts(switch.case_values()))
        } else if let Some(switch) = interp::SwitchResultCount::new(op) {
            (Some(P::ResultCount), counts(switch.case_values()))
        } else if let Some(switch) = interp::SwitchOperationName::new(op) {
            (Some(P::KindOf), switch.case_values().iter().map(|name| loader.op(name).0).collect())
        } else if let Some(switch) = interp::SwitchAttribute::new(op) {
            (None, switch.case_values().iter().map(|attr| loader.attr(attr)).collect())
        } else if let Some(switch) = interp::SwitchType::new(op) {
            (None, switch.case_values().iter().map(|ty| loader.ty(ty)).collect())
        } else {
            return false;
        };
        let subject = read.map_or(subject, |read| self.get(read, &[subject]));
        let is_key = matches!(read, None | Some(P::KindOf));
        let mut targets = Vec::new();
        for (block, case) in
            op.successors().zip(std::iter::once(None).chain(cases.iter().copied().map(Some)))
        {
            self.facts.branch(op, block, case.filter(|_| is_key));
            targets.push(self.label(block));
        }
        let cases = cases.into_iter().zip(targets[1..].iter().copied()).collect();
        self.routine.push(Instruction::Switch(subject, cases, targets[0]));
        true
    }

    fn predicate(&mut self, op: Op<'m>, next: Option<Block<'m>>) -> Loaded {
        let mut successors = op.successors();
        let (Some(yes), Some(no)) = (successors.next(), successors.next()) else {
            return Err(self.misplaced(op));
        };
        let (subject, otherwise, mut answer) = (self.operand(op, 0), self.label(no), None);
        if let Some(call) = interp::ApplyConstraint::new(op) {
            let function =
                self.loader.native(op, Role::Constraint, call.function(), call.is_negated())?;
            // The results can be read on either way out.
            self.native(op, function, otherwise, true);
        } else if let Some(equal) = interp::AreEqual::new(op) {
            let test = if is_range(equal.lhs()) { P::ListsEqual } else { P::Equal };
            self.test(test, &[subject, self.operand(op, 1)], otherwise);
        } else if interp::IsNotNull::new(op).is_some() {
            self.test(P::Differ, &[subject, Arg::NONE], otherwise);
        } else if let Some(check) = interp::CheckTypes::new(op) {
            let types = self.type_list(check.types().iter());
            self.test(P::ListsEqual, &[subject, types], otherwise);
        } else if let Some((read, count, at_least)) = count_check(op) {
            let (found, count) = (self.get(read, &[subject]), Arg::Word(non_negative(count, op)?));
            self.test(if at_least { P::AtLeast } else { P::Equal }, &[found, count], otherwise);
        } else {
            let (test, constant) = self.constant_check(op).ok_or_else(|| self.misplaced(op))?;
            self.test(test, &[subject, Arg::Const(constant)], otherwise);
            answer = Some(constant);
        }
        self.facts.branch(op, no, None);
        self.go(op, yes, answer, next);
        Ok(())
    }

    fn constant_check(&mut self, op: Op<'m>) -> Option<(P, ConstId)> {
        if let Some(check) = interp::CheckOperationName::new(op) {
            Some((P::IsKind, self.loader.op(check.op_name()).0))
        } else if let Some(check) = interp::CheckAttribute::new(op) {
            Some((P::Equal, self.loader.attr(check.constant_value())))
        } else {
            Some((P::Equal, self.loader.ty(interp::CheckType::new(op)?.expected())))
        }
    }
}

/// How to read the count, what to compare it with, and whether more will do.
fn count_check(op: Op<'_>) -> Option<(P, i32, bool)> {
    let operands = interp::CheckOperandCount::new(op)
        .map(|it| (P::OperandCount, it.count(), it.compare_at_least().is_some()));
    operands.or_else(|| {
        interp::CheckResultCount::new(op)
            .map(|it| (P::ResultCount, it.count(), it.compare_at_least().is_some()))
    })
}
