//! The part of a `pdl.pattern` before its rewrite, as trees of patterns.
//!
//! In `pdl` that part is a graph. Each root's tree tests an op where it first reaches it, and names it everywhere else.

use std::collections::VecDeque;

use drr::def::{Arity, GroupDef, OpDef};
use drr::{Op, Value, ValueId};
use drr_compiler::pattern::{Count, ListPat, OpPat, Part, Pat, Sort};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::error::Problem;
use super::pattern::{Translation, place_of};
use super::{Loaded, MAX_PATTERN_DEPTH, non_negative};
use crate::dialects::handles::{is_range, sort_of};
use crate::pdl;

/// How the operands or result types that a `pdl.operation` lists stand to those of an op.
pub(super) struct Layout {
    length: u32,
    ranges: u32,
    first_range: u32,
}

impl Layout {
    pub(super) fn of<'m>(entries: impl Iterator<Item = Value<'m>>) -> Layout {
        let mut layout = Layout { length: 0, ranges: 0, first_range: u32::MAX };
        for entry in entries {
            if is_range(entry) {
                layout.ranges += 1;
                layout.first_range = layout.first_range.min(layout.length);
            }
            layout.length += 1;
        }
        layout
    }

    fn is_one_value(&self) -> bool {
        (self.length, self.ranges) == (1, 0)
    }

    /// What has to be tested, beyond what the op's declaration says.
    fn count(&self, declared: Option<&[GroupDef]>) -> Count {
        let is_fixed = |groups: &[GroupDef]| groups.iter().all(|group| group.arity == Arity::One);
        match self.ranges {
            0 if declared
                .is_some_and(|groups| groups.len() == self.length as usize && is_fixed(groups)) =>
            {
                Count::Any
            }
            0 => Count::Exactly(self.length),
            _ => Count::AtLeast(self.length - self.ranges),
        }
    }

    pub(super) fn part(&self, index: u32, is_range: bool) -> Part {
        // Only the sizes that an op records can tell two ranges apart.
        let after = if self.ranges > 1 { u32::MAX } else { self.length - 1 - index };
        match is_range {
            true if self.length == 1 => Part::ALL,
            true => Part::Segment(index, after),
            false if index < self.first_range => Part::At(index),
            false => Part::InSegment(index, Some(after)),
        }
    }
}

/// Whether an op is sure to have exactly one result. A new op whose type is left open may turn out to have others.
pub(super) fn has_sole_result(op: Value<'_>) -> bool {
    let Some(op) = op.defining_op().filter(|op| op.def() == Some(pdl::Operation::DEF)) else {
        return false;
    };
    let is_open = |ty: Op<'_>| {
        pdl::TypeOp::new(ty).is_some_and(|ty| ty.constant_type().is_none())
            && ty.parent().and_then(Op::def) == Some(pdl::Rewrite::DEF)
    };
    // The types are the last operands, and nothing else is one.
    let mut types = op
        .operands()
        .rev()
        .take_while(|operand| matches!(sort_of(*operand), Sort::Type | Sort::Types));
    matches!((types.next(), types.next()), (Some(ty), None) if !is_range(ty) && !ty.defining_op().is_some_and(is_open))
}

/// The op and the part of its results, if `value` comes from `pdl.result` or `pdl.results`.
pub(super) fn extraction(value: Value<'_>) -> Loaded<Option<(Value<'_>, Part)>> {
    let Some(op) = value.defining_op() else { return Ok(None) };
    let layout = |parent: Value<'_>| Some(Layout::of(operation(parent)?.types()));
    if let Some(result) = pdl::ResultOp::new(op) {
        let index = non_negative(result.index(), op)?;
        let is_sole = index == 0 && has_sole_result(result.op());
        return Ok(Some((result.op(), if is_sole { Part::Sole } else { Part::At(index) })));
    }
    let Some(results) = pdl::Results::new(op) else { return Ok(None) };
    let part = match results.index().map(|index| non_negative(index, op)).transpose()? {
        None => Part::ALL,
        Some(index) => match layout(results.op()) {
            Some(layout)
                if (layout.first_range..layout.length).contains(&index) && layout.length > 1 =>
            {
                layout.part(index, is_range(value))
            }
            _ if is_range(value) => Part::Segment(index, 0),
            _ => Part::InSegment(index, None),
        },
    };
    Ok(Some((results.op(), part)))
}

/// The `pdl.operation` whose results an operand is, or else the operand itself.
fn source(operand: Value<'_>) -> Value<'_> {
    let is_extracted =
        comes_from(operand, pdl::ResultOp::DEF) || comes_from(operand, pdl::Results::DEF);
    operand.defining_op().filter(|_| is_extracted).and_then(|op| op.operand(0)).unwrap_or(operand)
}

pub(super) fn comes_from(value: Value<'_>, def: &OpDef) -> bool {
    value.defining_op().and_then(Op::def) == Some(def)
}

pub(super) fn operation(value: Value<'_>) -> Option<pdl::Operation<'_>> {
    pdl::Operation::new(value.defining_op()?)
}

/// The ops and values at and below a root, each with its least depth.
fn reach(root: pdl::Operation<'_>) -> Vec<(ValueId, usize)> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = VecDeque::from([(root.result(), 0)]);
    while let Some((value, depth)) = pending.pop_front() {
        if seen.insert(value.id()) {
            found.push((value.id(), depth));
            let inputs = operation(value).into_iter().flat_map(|op| op.inputs());
            pending.extend(inputs.map(|input| (source(input), depth + 1)));
        }
    }
    found
}

/// Puts the root to start from first, and each other after one that it shares something with.
///
/// Unless the start is given, it is the root that would take the longest climb to find, as in MLIR.
fn order_roots<'m>(
    roots: Vec<pdl::Operation<'m>>,
    start: Option<usize>,
) -> Loaded<Vec<pdl::Operation<'m>>> {
    let reaches: Vec<_> = roots.iter().copied().map(reach).collect();
    let mut sharers = FxHashMap::<ValueId, SmallVec<usize, 2>>::default();
    for (root, reach) in reaches.iter().enumerate() {
        reach.iter().for_each(|(value, _)| sharers.entry(*value).or_default().push(root));
    }
    let climb = |root: &usize| {
        reaches[*root].iter().find(|(value, _)| sharers[value].len() > 1).map(|(_, depth)| *depth)
    };
    let start = start.or_else(|| (0..roots.len()).rev().max_by_key(climb)).unwrap_or(0);

    let (mut order, mut is_placed) = (vec![start], vec![false; roots.len()]);
    is_placed[start] = true;
    let mut next = 0;
    while let Some(&root) = order.get(next) {
        let others = reaches[root].iter().filter_map(|(value, _)| sharers.remove(value)).flatten();
        order.extend(others.filter(|other| !std::mem::replace(&mut is_placed[*other], true)));
        next += 1;
    }
    match is_placed.iter().position(|placed| !placed) {
        Some(apart) => Err(Problem::Disconnected.at(*roots[apart])),
        None => Ok(order.into_iter().map(|root| roots[root]).collect()),
    }
}

impl<'m> Translation<'_, 'm> {
    pub(super) fn match_roots(&mut self, ops: &[Op<'m>], rewrite: pdl::Rewrite<'m>) -> Loaded {
        let operations = || ops.iter().copied().filter(|op| op.def() == Some(pdl::Operation::DEF));
        let used: FxHashSet<ValueId> =
            operations().flat_map(Op::operands).map(|it| source(it).id()).collect();
        let given = rewrite.root().map(Value::id);
        let is_root = |op: Value<'_>| Some(op.id()) == given || !used.contains(&op.id());
        let mut roots: Vec<_> = operations()
            .filter(|op| op.results().all(is_root))
            .filter_map(pdl::Operation::new)
            .collect();
        let start = roots.iter().position(|op| Some(op.result().id()) == given);
        if roots.is_empty() || start.is_some() != given.is_some() {
            return Err(Problem::NoRoot.at(*rewrite));
        }
        if roots.len() > MAX_PATTERN_DEPTH {
            return Err(Problem::TooManyRoots.at(*rewrite));
        }
        if roots.len() > 1 {
            roots = order_roots(roots, start)?;
        }
        for root in roots {
            let pat = self.op(root.result(), 0)?;
            self.rule.roots.push(pat);
            self.roots.push(*root);
        }
        Ok(())
    }

    /// Binds a value, unless nothing else will ask for it.
    fn name(&mut self, value: Value<'m>) -> Pat {
        if value.has_one_use() && !comes_from(value, pdl::ApplyNativeConstraint::DEF) {
            Pat::Any
        } else {
            Pat::Var(self.bind(value))
        }
    }

    fn op(&mut self, value: Value<'m>, depth: usize) -> Loaded<Pat> {
        let var = self.bind(value);
        let name = Pat::Var(var);
        let Some(op) = operation(value).filter(|_| self.matched.insert(value.id())) else {
            return Ok(name);
        };
        if depth >= MAX_PATTERN_DEPTH {
            return Err(Problem::TooDeep.at(*op));
        }
        self.places.insert(var, place_of(*op));
        let (kind, def) = op.op_name().map(|name| self.loader.op(name)).unzip();
        let (def, inputs, types) = (def.flatten(), Layout::of(op.inputs()), Layout::of(op.types()));
        let mut pat = OpPat {
            name: kind,
            operand_count: inputs.count(def.map(|def| def.operands)),
            result_count: types.count(def.map(|def| def.results)),
            ..OpPat::default()
        };
        for (name, value) in op.names().iter().zip(op.values()) {
            pat.attributes.push((self.loader.key(def, name), self.attribute(value)));
        }
        for (index, input) in (0..).zip(op.inputs()) {
            let part = inputs.part(index, is_range(input));
            pat.operands.push((part, or_else_present(self.input(input, depth)?, part)));
        }

        let mut parts = SmallVec::<Pat, 4>::from_iter([name, Pat::Op(Box::new(pat))]);
        for (index, ty) in (0..).zip(op.types()) {
            let part =
                if types.is_one_value() { Part::Sole } else { types.part(index, is_range(ty)) };
            let results = or_else_present(self.typed(Some(ty)), part);
            parts.extend((results != Pat::Any).then(|| Pat::Results(part, Box::new(results))));
        }
        // A result that only a constraint or the rewrite asks for has to be there too.
        let in_match = |user: &Op<'_>| user.parent() == op.parent();
        let is_matched = |user: Op<'_>| in_match(&user) && user.def() == Some(pdl::Operation::DEF);
        let extracted = value.users().filter(in_match).filter_map(|user| user.result(0));
        for result in extracted.filter(|result| result.is_used() && !result.users().any(is_matched))
        {
            if let Some((_, part)) =
                extraction(result)?.filter(|(_, part)| !matches!(part, Part::Sole | &Part::ALL))
            {
                parts.push(Pat::Results(
                    part,
                    Box::new(Pat::Present(Box::new(Pat::Var(self.bind(result))))),
                ));
            }
        }
        Ok(Pat::all(parts))
    }

    fn input(&mut self, value: Value<'m>, depth: usize) -> Loaded<Pat> {
        let is_new = !self.vars.contains_key(&value.id());
        let name = self.name(value);
        let test = match extraction(value)? {
            _ if !is_new => Pat::Any,
            Some((parent, part)) => Pat::ResultOf(part, Box::new(self.op(parent, depth + 1)?)),
            None => self.typed(given_type(value)),
        };
        Ok(Pat::all([name, test]))
    }

    fn attribute(&mut self, value: Value<'m>) -> Pat {
        match value.defining_op().and_then(pdl::AttributeOp::new).and_then(|op| op.value()) {
            Some(constant) => Pat::Equals(self.loader.attr(constant)),
            None => {
                Pat::Present(Box::new(Pat::all([self.name(value), self.typed(given_type(value))])))
            }
        }
    }

    /// A pattern for something that has the type or types `ty`.
    fn typed(&mut self, ty: Option<Value<'m>>) -> Pat {
        let Some((ty, op)) = ty.and_then(|ty| Some((ty, ty.defining_op()?))) else {
            return Pat::Any;
        };
        let pat = if let Some(constant) = pdl::TypeOp::new(op).and_then(|op| op.constant_type()) {
            Pat::Equals(self.loader.ty(constant))
        } else if let Some(constants) = pdl::Types::new(op).and_then(|op| op.constant_types()) {
            let front = constants.iter().map(|ty| Pat::Equals(self.loader.ty(ty))).collect();
            Pat::List(Box::new(ListPat { front, ..ListPat::default() }))
        } else {
            self.name(ty)
        };
        if pat == Pat::Any { pat } else { Pat::Typed(Box::new(pat)) }
    }
}

/// The type that a `pdl.operand`, `pdl.operands` or `pdl.attribute` asks for.
fn given_type(value: Value<'_>) -> Option<Value<'_>> {
    let op = value.defining_op()?;
    [pdl::Operand::DEF, pdl::Operands::DEF, pdl::AttributeOp::DEF]
        .contains(&op.def()?)
        .then(|| op.operand(0))?
}

/// A plan skips a part that may be anything, but an op has to have such a segment.
fn or_else_present(pat: Pat, part: Part) -> Pat {
    match (pat, part) {
        (Pat::Any, Part::Segment(..) | Part::InSegment(..)) => Pat::Present(Box::new(Pat::Any)),
        (pat, _) => pat,
    }
}
