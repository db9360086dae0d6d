//! Patterns to steps.

use std::collections::BTreeMap;

use super::{Arg, Does, Planner, Reg, with_float, with_int};
use crate::pattern::{AttrKey, Count, ListPat, OpPat, Part, Pat, Sort};
use crate::primitive::Primitive as P;

/// Which of an op's lists.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Operands,
    Results,
    Regions,
    Successors,
}

impl Side {
    fn all(self) -> (P, Sort) {
        match self {
            Side::Operands => (P::Operands, Sort::Values),
            Side::Results => (P::Results, Sort::Values),
            Side::Regions => (P::Regions, Sort::Regions),
            Side::Successors => (P::Successors, Sort::Blocks),
        }
    }

    fn sort(self, part: Part) -> Sort {
        let list = self.all().1;
        list.item().filter(|_| !part.is_list()).unwrap_or(list)
    }
}

fn has_choice(pat: &Pat) -> bool {
    pat.contains(&|pat| match pat {
        Pat::Or(_) => true,
        Pat::Op(op) => !op.either.is_empty(),
        Pat::List(list) => list.any_order,
        _ => false,
    })
}

impl<'r> Planner<'r> {
    pub(super) fn pattern(&mut self, pat: &'r Pat, subject: Arg, sort: Sort) {
        match pat {
            Pat::Any => {}
            Pat::Var(var) => self.bind(*var, subject),
            Pat::All(parts) => parts.iter().for_each(|part| self.pattern(part, subject, sort)),
            Pat::Or(options) => {
                self.alternatives(options, |planner, option| planner.pattern(option, subject, sort))
            }
            Pat::Equals(constant) => self.call(P::Equal, &[subject, Arg::Const(*constant)]),
            Pat::Absent => self.call(P::Equal, &[subject, Arg::NONE]),
            Pat::Present(inner) => {
                self.call(P::Differ, &[subject, Arg::NONE]);
                self.pattern(inner, subject, sort);
            }
            Pat::Op(op) => self.op(op, subject),
            Pat::Results(part, inner) => {
                let results = self.part(subject, Side::Results, *part);
                self.pattern(inner, results, Side::Results.sort(*part));
            }
            Pat::OneUser => {
                let op =
                    if sort == Sort::Op { subject } else { self.get(P::DefiningOp, &[subject]) };
                self.call(P::HasOneUser, &[op]);
            }
            Pat::ResultOf(part, op) => self.result_of(*part, op, subject, sort),
            Pat::Unused => self.call(P::IsUnused, &[subject]),
            Pat::Constant(inner) => {
                let attr = self.get(P::Constant, &[subject]);
                self.matched.push((self.when, subject));
                self.pattern(inner, attr, Sort::Attr);
            }
            Pat::Typed(inner) => {
                let (ty, sort) = self.type_of(subject, sort);
                self.pattern(inner, ty, sort);
            }
            Pat::Satisfies(constraint) => {
                let test = if sort == Sort::Types { P::AllSatisfy } else { P::Satisfies };
                self.call(test, &[subject, Arg::Const(*constraint)]);
            }
            Pat::Int(None) => self.call(P::IsInt, &[subject]),
            Pat::Int(Some(value)) => self.call(P::IntIs, &with_int(subject, *value)),
            Pat::Float(None) => self.call(P::IsFloat, &[subject]),
            Pat::Float(Some(value)) => self.call(P::FloatIs, &with_float(subject, *value)),
            Pat::List(list) => self.list(list, subject, sort),
            Pat::At(mark, inner) => {
                let outer = std::mem::replace(&mut self.mark, *mark);
                self.pattern(inner, subject, sort);
                self.mark = outer;
            }
            Pat::Where(call) => self.conditions.push((self.when, call)),
        }
    }

    /// Plans each option under a new choice. What they bind ends in the same registers.
    pub(super) fn alternatives(
        &mut self,
        options: &'r [Pat],
        mut plan: impl FnMut(&mut Self, &'r Pat),
    ) {
        let choice = self.choose(Arg::Word(options.len() as u32));
        let (outer, before) = (self.when, self.bound.clone());
        let mut shared = BTreeMap::<usize, Reg>::new();
        for (index, option) in options.iter().enumerate() {
            self.when = Some((choice, index as u32));
            plan(self, option);
            for var in (0..before.len()).filter(|var| before[*var].is_none()) {
                if let Some(found) = self.bound[var].take() {
                    let register = *shared.entry(var).or_insert_with(|| self.register());
                    self.push(Does::Call(P::Copy, [found][..].into(), Some(register)));
                }
            }
        }
        self.when = outer;
        for (var, register) in shared {
            self.bound[var] = Some(Arg::Reg(register));
        }
    }

    pub(super) fn type_of(&mut self, subject: Arg, sort: Sort) -> (Arg, Sort) {
        match sort {
            Sort::Values => (self.get(P::TypesOf, &[subject]), Sort::Types),
            Sort::Attr => (self.get(P::AttrType, &[subject]), Sort::Type),
            _ => (self.get(P::TypeOf, &[subject]), Sort::Type),
        }
    }

    pub(super) fn part(&mut self, op: Arg, side: Side, part: Part) -> Arg {
        let group = if side == Side::Operands { P::OperandGroup } else { P::ResultGroup };
        let (list, then) = match (side, part) {
            (_, Part::Sole) => return op,
            (Side::Operands, Part::At(index)) => {
                return self.get(P::Operand, &[op, Arg::Word(index)]);
            }
            (Side::Results, Part::At(index)) => {
                return self.get(P::Result, &[op, Arg::Word(index)]);
            }
            (_, Part::Group(index)) => return self.get(group, &[op, Arg::Word(index)]),
            (_, Part::InGroup(index)) => (self.get(group, &[op, Arg::Word(index)]), Part::At(0)),
            (_, Part::Segment(index, after)) => return self.segment(op, side, [index, after, 0]),
            (_, Part::InSegment(index, after)) => {
                let list =
                    self.segment(op, side, [index, after.unwrap_or(0), after.is_some().into()]);
                return self.get(P::Only, &[list]);
            }
            _ => (self.get(side.all().0, &[op]), part),
        };
        self.part_of_list(list, then)
    }

    fn segment(&mut self, op: Arg, side: Side, place: [u32; 3]) -> Arg {
        let segment = if side == Side::Operands { P::OperandSegment } else { P::ResultSegment };
        let [index, after, one] = place.map(Arg::Word);
        self.get(segment, &[op, index, after, one])
    }

    fn part_of_list(&mut self, list: Arg, part: Part) -> Arg {
        match part {
            Part::At(index) => self.get(P::Item, &[list, Arg::Word(index)]),
            Part::FromEnd(index) => self.get(P::ItemFromEnd, &[list, Arg::Word(index)]),
            Part::Between(front, back) if part != Part::ALL => {
                self.get(P::Slice, &[list, Arg::Word(front), Arg::Word(back)])
            }
            _ => list,
        }
    }

    pub(super) fn attribute(&mut self, op: Arg, key: AttrKey) -> Arg {
        match key {
            AttrKey::Field(index) => self.get(P::Field, &[op, Arg::Word(index)]),
            AttrKey::Named(name) => self.get(P::Attribute, &[op, Arg::Const(name)]),
        }
    }

    fn result_of(&mut self, part: Part, op: &'r Pat, subject: Arg, sort: Sort) {
        // An op with one result is that result. Its kind is tested before anything reads it as an op.
        if part == Part::Sole {
            return self.pattern(op, subject, Sort::Op);
        }
        let value =
            if part.is_list() { self.get(P::Item, &[subject, Arg::Word(0)]) } else { subject };
        let definer = self.get(P::DefiningOp, &[value]);
        let results = self.part(definer, Side::Results, part);
        self.same(sort, results, subject);
        self.pattern(op, definer, Sort::Op);
    }

    fn count(&mut self, op: Arg, side: Side, count: Count) {
        match count {
            Count::Any | Count::AtLeast(0) => {}
            Count::Exactly(count) => {
                let test =
                    if side == Side::Operands { P::OperandCountIs } else { P::ResultCountIs };
                self.call(test, &[op, Arg::Word(count)]);
            }
            Count::AtLeast(count) => {
                let last = self.part(op, side, Part::At(count - 1));
                self.call(P::Differ, &[last, Arg::NONE]);
            }
        }
    }

    fn op(&mut self, pat: &'r OpPat, op: Arg) {
        if let Some(name) = pat.name {
            self.call(P::IsKind, &[op, Arg::Const(name)]);
        }
        self.matched.push((self.when, op));
        self.count(op, Side::Operands, pat.operand_count);
        self.count(op, Side::Results, pat.result_count);
        for (key, inner) in &pat.attributes {
            let attr = self.attribute(op, *key);
            self.pattern(inner, attr, Sort::Attr);
        }
        for (side, parts) in [(Side::Regions, &pat.regions), (Side::Successors, &pat.successors)] {
            for (part, inner) in parts {
                self.part_pattern(op, side, *part, inner);
            }
        }

        // What needs no choice goes first, so that it is tested once. Choices keep the order written.
        let swaps = |index: usize| pat.either.contains(&index);
        let is_paired = |index: usize| swaps(index) || index.checked_sub(1).is_some_and(swaps);
        let is_late = |index: usize| is_paired(index) || has_choice(&pat.operands[index].1);
        let (late, early): (Vec<usize>, Vec<usize>) =
            (0..pat.operands.len()).partition(|index| is_late(*index));
        for index in early.into_iter().chain(late) {
            let (part, inner) = &pat.operands[index];
            if swaps(index) {
                self.either(op, &pat.operands[index], &pat.operands[index + 1]);
            } else if !is_paired(index) {
                self.part_pattern(op, Side::Operands, *part, inner);
            }
        }
    }

    fn part_pattern(&mut self, op: Arg, side: Side, part: Part, pat: &'r Pat) {
        if *pat != Pat::Any {
            let subject = self.part(op, side, part);
            self.pattern(pat, subject, side.sort(part));
        }
    }

    fn either(&mut self, op: Arg, left: &'r (Part, Pat), right: &'r (Part, Pat)) {
        let (a, b) =
            (self.part(op, Side::Operands, left.0), self.part(op, Side::Operands, right.0));
        let order = Arg::Reg(self.choose(Arg::Word(2)));
        let mut sides = [(&left.1, [order, a, b]), (&right.1, [order, b, a])];
        sides.sort_by_key(|(pat, _)| has_choice(pat));
        for (pat, pick) in sides.into_iter().filter(|(pat, _)| **pat != Pat::Any) {
            let subject = self.get(P::Pick, &pick);
            self.pattern(pat, subject, Sort::Value);
        }
    }

    fn list(&mut self, pat: &'r ListPat, list: Arg, sort: Sort) {
        let (front, back) = (pat.front.len() as u32, pat.back.len() as u32);
        let length = self.get(P::Length, &[list]);
        self.call(
            if pat.rest.is_some() { P::AtLeast } else { P::Equal },
            &[length, Arg::Word(front + back)],
        );
        let item_sort = sort.item().unwrap_or(sort);

        if pat.any_order {
            let mut left = list;
            for inner in pat.front.iter().chain(&pat.back) {
                let length = self.get(P::Length, &[left]);
                let index = Arg::Reg(self.choose(length));
                let item = self.get(P::Item, &[left, index]);
                self.pattern(inner, item, item_sort);
                left = self.get(P::Without, &[left, index]);
            }
            return pat.rest.iter().for_each(|rest| self.pattern(rest, left, sort));
        }
        let items = (0..)
            .map(Part::At)
            .zip(&pat.front)
            .chain((0..back).rev().map(Part::FromEnd).zip(&pat.back));
        for (part, inner) in
            items.chain(pat.rest.iter().map(|rest| (Part::Between(front, back), rest)))
        {
            if *inner != Pat::Any {
                let subject = self.part_of_list(list, part);
                self.pattern(inner, subject, if part.is_list() { sort } else { item_sort });
            }
        }
    }
}
