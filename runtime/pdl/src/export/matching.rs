//! A rule's patterns as terms.

use drr::def::{Arity, GroupDef, TypeRule};
use drr::rewrite::Constant;
use drr::{Int, TypeId};
use drr_compiler::pattern::{self, AttrKey, Count, ListPat, OpPat, Part, Pat, Sort};

use super::terms::{Id, Literal, OpTerm, Outcome, Statement, Stop, Term, Way, cannot};
use crate::natives::Standard;

/// For each group of operands or results, whether it is a range. `parts` are those that a pattern names.
fn shape(
    declared: Option<&[GroupDef]>,
    count: Count,
    mut parts: impl Iterator<Item = Part>,
) -> Vec<bool> {
    let least = match (declared, count) {
        (Some(groups), _) => return groups.iter().map(|group| group.arity != Arity::One).collect(),
        (None, Count::Exactly(count)) => return vec![false; count as usize],
        (None, Count::AtLeast(count)) => count,
        (None, Count::Any) => 0,
    };
    let range = parts.find_map(|part| match part {
        Part::Between(front, _) => Some(front),
        Part::FromEnd(after) => least.checked_sub(after + 1),
        _ => None,
    });
    (0..=least).map(|index| index == range.unwrap_or(least)).collect()
}

/// The group that a part is, if it is one.
fn group(shape: &[bool], part: Part) -> Option<usize> {
    let are_single = |groups: Option<&[bool]>| groups.is_some_and(|groups| !groups.contains(&true));
    match part {
        Part::Sole => (shape == [false]).then_some(0),
        Part::At(index) => are_single(shape.get(..=index as usize)).then_some(index as usize),
        Part::FromEnd(after) => {
            shape.len().checked_sub(after as usize + 1).filter(|at| are_single(shape.get(*at..)))
        }
        Part::Between(front, back) => {
            Some(front as usize).filter(|at| shape.len() == at + 1 + back as usize && shape[*at])
        }
        Part::Group(index) | Part::InGroup(index) => {
            Some(index as usize).filter(|at| *at < shape.len())
        }
        Part::Segment(..) | Part::InSegment(..) => None,
    }
}

impl<'a> Way<'a> {
    pub(super) fn match_roots(&mut self) -> Outcome {
        for pat in &self.scope.source.rule.roots {
            let root = self.add(Term::Op(OpTerm::default()));
            // To MLIR, one op may be several roots.
            for other in self.roots.clone() {
                self.call(Standard::DIFFER, vec![other, root]);
            }
            self.roots.push(root);
            self.pattern(pat, root)?;
        }
        Ok(())
    }

    fn pattern(&mut self, pat: &'a Pat, id: Id) -> Outcome {
        match pat {
            Pat::Any => {}
            Pat::At(_, inner) => self.pattern(inner, id)?,
            Pat::Where(call) => self.conditions.push(call),
            Pat::Var(var) => self.bind(*var, id)?,
            Pat::All(parts) => {
                // What an op's results are follows from its own pattern, so that goes first.
                let is_shape =
                    |pat: &&Pat| !matches!(pat, Pat::Var(_) | Pat::Results(..) | Pat::Typed(_));
                let (first, then): (Vec<_>, Vec<_>) = parts.iter().partition(is_shape);
                first.into_iter().chain(then).try_for_each(|part| self.pattern(part, id))?;
            }
            Pat::Or(options) => {
                self.choose(options.len()).and_then(|option| self.pattern(&options[option], id))?
            }
            Pat::Absent if self.is_absent(id) => {}
            _ if self.is_absent(id) => return Err(Stop::Never),
            Pat::Equals(constant) => {
                self.constant(*constant).and_then(|constant| self.unify(id, constant))?;
            }
            Pat::Absent if self.is_range(id) => _ = self.split(id, [0, 0], false)?,
            Pat::Absent => return Err(Stop::Never),
            Pat::Present(inner) => self.present(id).and_then(|id| self.pattern(inner, id))?,
            Pat::Op(op) if self.sort(id) == Sort::Op => self.op(op, id)?,
            Pat::Op(_) => self.result_of(Part::At(0), pat, id)?,
            Pat::ResultOf(part, op) => self.result_of(*part, op, id)?,
            Pat::Results(part, inner) => {
                let results = self.as_sort(id, Sort::Op).and_then(|op| self.results(op, *part))?;
                self.pattern(inner, results)?;
            }
            Pat::OneUser => {
                self.as_sort(id, Sort::Op).map(|op| self.call(Standard::HAS_ONE_USER, vec![op]))?
            }
            Pat::Unused => self
                .as_sort(id, Sort::Value)
                .map(|value| self.call(Standard::IS_UNUSED, vec![value]))?,
            Pat::Constant(inner) => self.constant_op(inner, id)?,
            Pat::Typed(inner) => {
                self.type_of(id).and_then(|ty| self.pattern(inner, ty))?;
            }
            Pat::Satisfies(constraint) => {
                let (scope, index) = (self.scope, constraint.0 as usize);
                if let (Constant::Constraint(accepts), pattern::Constant::Constraint(text)) =
                    (scope.constants[index], &scope.texts[index])
                {
                    self.require_meets(id, text, accepts)?;
                }
            }
            Pat::Int(value) => self.literal(id, Literal::Int(*value))?,
            Pat::Float(value) => self.literal(id, Literal::Float(*value))?,
            Pat::List(list) => self.list(list, id)?,
        }
        Ok(())
    }

    fn literal(&mut self, attr: Id, literal: Literal) -> Outcome {
        let ty = if let Term::Attr { ty, .. } = self.term(attr) { *ty } else { None };
        self.statements.push(Statement::IsLiteral(attr, literal, ty));
        ty.map_or(Ok(()), |ty| self.pin(ty))
    }

    /// What an optional attribute or operand is, where it is there.
    pub(super) fn present(&mut self, id: Id) -> Outcome<Id> {
        match self.is_range(id) {
            true => Ok(self.split(id, [1, 0], false)?[0]),
            false if self.is_absent(id) => Err(Stop::Never),
            false => Ok(id),
        }
    }

    fn result_of(&mut self, part: Part, pat: &'a Pat, id: Id) -> Outcome {
        if self.sort(id) == Sort::Op {
            return self.pattern(pat, id);
        }
        let op = self.add(Term::Op(OpTerm::default()));
        self.pattern(pat, op)?;
        let results = self.results(op, part)?;
        self.unify(id, results)
    }

    /// That part of an op's results, as a term whose part `pdl` can name.
    pub(super) fn results(&mut self, op: Id, part: Part) -> Outcome<Id> {
        let op = self.as_sort(op, Sort::Op)?;
        let part = if part == Part::Sole { Part::At(0) } else { part };
        if let (Term::Op(OpTerm { def: None, types, .. }), Part::At(index)) = (self.term(op), part)
        {
            self.lengthen(&types.clone(), index as usize + 1, true);
        }
        let (types, has_segments) = match self.term(op) {
            Term::Op(op) if op.def.is_none() => (self.flatten(&op.types), false),
            Term::Op(op) => {
                (op.types.clone(), op.def.is_some_and(|def| def.result_segments.is_some()))
            }
            _ => (Vec::new(), false),
        };
        let shape: Vec<bool> = types.iter().map(|ty| self.is_range(*ty)).collect();
        let (part, ty) = match (group(&shape, part), part) {
            (Some(_), _) if shape == [true] => (Part::ALL, types[0]),
            (Some(at), _) if !shape[..=at].contains(&true) && !part.is_list() => {
                (Part::At(at as u32), types[at])
            }
            // Without segments, MLIR takes a group to be all the results from its position on.
            (Some(at), _)
                if has_segments
                    || (shape[at] && at + 1 == shape.len() && !shape[..at].contains(&true)) =>
            {
                (
                    if shape[at] { Part::Group(at as u32) } else { Part::InGroup(at as u32) },
                    types[at],
                )
            }
            (_, Part::ALL) if matches!(self.term(op), Term::Op(_)) => {
                (part, self.add(Term::List(Sort::Types, types)))
            }
            (_, Part::ALL) => (part, self.add(Term::Hidden(Sort::Types))),
            (_, Part::At(_)) => (part, self.add(Term::Hidden(Sort::Type))),
            _ => return cannot("it names results that come after a variadic group"),
        };
        Ok(self.add(Term::Value { ty, result_of: Some((op, part)) }))
    }

    /// Gives a matched op operands and results of those shapes.
    fn with_parts(
        &mut self,
        mut op: OpTerm,
        operands: &[bool],
        mut results: &[bool],
    ) -> Outcome<OpTerm> {
        let has_segments = op.def.is_some_and(|def| def.result_segments.is_some());
        if !has_segments && results.iter().rev().skip(1).any(|is_range| *is_range) {
            results = &[true];
        }
        op.operands = operands.iter().map(|is_range| self.open_value(*is_range)).collect();
        op.types = results
            .iter()
            .map(|is_range| self.add(if *is_range { Term::Types } else { Term::Type(None) }))
            .collect();
        self.assume_valid(&op)?;
        Ok(op)
    }

    fn op(&mut self, pat: &'a OpPat, id: Id) -> Outcome {
        if pat.regions.iter().chain(&pat.successors).any(|(_, pat)| *pat != Pat::Any) {
            return cannot("it matches regions or successors");
        }
        let op = pat.name.map(|name| self.kind(name)).unwrap_or_default();
        let operands = shape(
            op.def.map(|def| def.operands),
            pat.operand_count,
            pat.operands.iter().map(|it| it.0),
        );
        let results = shape(op.def.map(|def| def.results), pat.result_count, std::iter::empty());
        let op = self.with_parts(op, &operands, &results)?;
        let groups = op.operands.clone();
        let optional_last = op.def.and_then(|def| {
            let (last, front) = def.operands.split_last()?;
            let is_at_position = front.iter().all(|group| group.arity == Arity::One);
            (last.arity == Arity::Optional && is_at_position)
                .then_some(Part::At(front.len() as u32))
        });
        let matched = self.add(Term::Op(op));
        self.unify(id, matched)?;

        for (key, inner) in pat.attributes.iter().filter(|(_, inner)| *inner != Pat::Any) {
            self.attribute(id, *key).and_then(|attr| self.pattern(inner, attr))?;
        }
        let mut entries = pat.operands.iter().enumerate();
        while let Some((index, (part, inner))) = entries.next() {
            let mut subject = |part: Part| match group(&operands, part) {
                Some(at) => Ok(groups[at]),
                None if optional_last == Some(part) => Ok(groups[groups.len() - 1]),
                None if part == Part::ALL && !operands.contains(&true) => {
                    Ok(self.add(Term::List(Sort::Values, groups.clone())))
                }
                None => cannot("it divides an op's operands in a way of its own"),
            };
            match pat.either.contains(&index).then(|| entries.next()).flatten() {
                Some((_, (other_part, other))) => {
                    let subjects = [subject(*part)?, subject(*other_part)?];
                    let first = self.choose(2)?;
                    self.pattern(inner, subjects[first])?;
                    self.pattern(other, subjects[1 - first])?;
                }
                None if *inner == Pat::Any => {}
                None => subject(*part).and_then(|subject| self.pattern(inner, subject))?,
            }
        }
        Ok(())
    }

    /// The name of an attribute of an op, and whether the op may lack it.
    pub(super) fn key(&self, op: &OpTerm, key: AttrKey) -> Outcome<(&'static str, bool)> {
        let found = match key {
            AttrKey::Field(index) => {
                let field = op.def.and_then(|def| def.fields.get(index as usize));
                field.map(|field| (field.name, field.optional && field.default.is_none()))
            }
            AttrKey::Named(name) => match self.scope.constants[name.0 as usize] {
                Constant::String(name) => Some((name, true)),
                _ => None,
            },
        };
        found.ok_or(Stop::Inexpressible("it names an attribute of an op that is not known"))
    }

    /// An attribute of an op. One that may be absent makes two ways, since `pdl` can only ask for it to be there.
    pub(super) fn attribute(&mut self, id: Id, key: AttrKey) -> Outcome<Id> {
        let Term::Op(mut op) = self.term(id).clone() else {
            return cannot("it reads an attribute of a computed op");
        };
        let (name, is_optional) = self.key(&op, key)?;
        if let Some((_, attr)) = op.attributes.iter().find(|(known, _)| *known == name) {
            return Ok(*attr);
        }
        if op.is_new {
            return cannot("it reads an attribute of a new op");
        }
        let gives_type = |group: &GroupDef| matches!((&group.ty, key), (TypeRule::TypeOf(a), AttrKey::Field(b)) if *a == b as usize);
        let holds_type = op.def.is_some_and(|def| {
            def.constant.is_some() && def.results.first().is_some_and(gives_type)
        });
        let attr = if is_optional && self.choose(2)? == 1 {
            let name = self.scope.cx.string_attr(name).id();
            let name = self.add(Term::Attr { value: Some(name), ty: None });
            self.call(Standard::LACKS, vec![id, name]);
            self.add(Term::Absent)
        } else {
            self.add(Term::Attr {
                value: None,
                ty: op.types.first().copied().filter(|_| holds_type),
            })
        };
        op.attributes.push((name, attr));
        self.set(id, Term::Op(op));
        Ok(attr)
    }

    fn constant_op(&mut self, inner: &'a Pat, id: Id) -> Outcome {
        let cx = self.scope.cx;
        let is_number =
            inner.conjuncts().iter().any(|pat| matches!(pat, Pat::Int(_) | Pat::Float(_)));
        let sample = Int::new(32, 0).and_then(|zero| cx.int_attr(TypeId::I32, zero));
        let names_symbol = |accepts: fn(drr::Attribute<'_>) -> bool| {
            accepts(cx.symbol_ref("a")) && !sample.is_some_and(accepts)
        };
        let candidates =
            self.scope.constant_ops.iter().filter_map(|def| Some((*def, def.constant?)));
        let candidates: Vec<_> = candidates
            .filter(|(def, field)| !(is_number && names_symbol(def.fields[*field].accepts)))
            .collect();
        let (def, field) = candidates[self.choose(candidates.len())?];

        let op = OpTerm { name: Some(def.name), def: Some(def), ..OpTerm::default() };
        let op = self.with_parts(op, &[], &[false]).map(|op| self.add(Term::Op(op)))?;
        let subject = self.as_sort(op, self.sort(id))?;
        self.unify(id, subject)?;
        let attr = self.attribute(op, AttrKey::Field(field as u32))?;
        self.pattern(inner, attr)
    }

    /// Makes a range of operands that many values at each end, with or without a range between, and returns the parts.
    fn split(&mut self, range: Id, [front, back]: [usize; 2], has_rest: bool) -> Outcome<Vec<Id>> {
        if let (Term::List(..), Some(size), false) = (self.term(range), self.size(range), has_rest)
        {
            return if size == front + back {
                Ok(self.flatten(&[range]))
            } else {
                Err(Stop::Never)
            };
        }
        let Term::Value { ty, result_of: None } = *self.term(range) else {
            return cannot("it takes apart a list that is not an op's operands");
        };
        let forms = std::iter::repeat_n(false, front)
            .chain(has_rest.then_some(true))
            .chain(std::iter::repeat_n(false, back));
        let parts: Vec<Id> = forms.map(|is_range| self.open_value(is_range)).collect();
        self.set(range, Term::List(Sort::Values, parts.clone()));
        let types = self.type_of(range)?;
        let bounds: Vec<_> = self
            .bounds
            .iter()
            .filter(|(of, _)| self.find(*of) == self.find(ty))
            .map(|it| it.1)
            .collect();
        for part in self.flatten(&[types]) {
            self.bounds.extend(bounds.iter().map(|text| (part, *text)));
        }
        self.unify_types(ty, types)?;
        Ok(parts)
    }

    fn list(&mut self, pat: &'a ListPat, id: Id) -> Outcome {
        if pat.any_order && pat.rest.is_some() {
            return cannot("it looks for an operand anywhere in a list");
        }
        let mut parts = self.split(id, [pat.front.len(), pat.back.len()], pat.rest.is_some())?;
        for inner in pat.front.iter().chain(&pat.rest).chain(&pat.back) {
            let at = if pat.any_order { self.choose(parts.len())? } else { 0 };
            self.pattern(inner, parts.remove(at))?;
        }
        Ok(())
    }
}
