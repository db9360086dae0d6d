//! One way to match a rule, as a graph of terms that unification joins.

use drr::def::OpDef;
use drr::rewrite::Constant;
use drr::{AttrId, Context, TypeId};
use drr_compiler::description::SourceRule;
use drr_compiler::pattern::{self, ConstId, NativeCall, Part, Sort, Var};

use crate::natives::Standard;

/// A term: an index into [`Way::terms`].
pub(super) type Id = usize;

/// Why a way has no pattern.
pub(super) enum Stop {
    /// It cannot match anything.
    Never,
    Inexpressible(&'static str),
}

pub(super) type Outcome<T = ()> = Result<T, Stop>;

pub(super) fn cannot<T>(reason: &'static str) -> Outcome<T> {
    Err(Stop::Inexpressible(reason))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Literal {
    /// Any integer, or that one.
    Int(Option<i128>),
    Float(Option<f64>),
}

#[derive(Clone, Default)]
pub(super) struct OpTerm {
    pub(super) name: Option<&'static str>,
    pub(super) def: Option<&'static OpDef>,
    pub(super) operands: Vec<Id>,
    pub(super) attributes: Vec<(&'static str, Id)>,
    /// One for each group of results.
    pub(super) types: Vec<Id>,
    pub(super) is_new: bool,
}

#[derive(Clone)]
pub(super) enum Term {
    /// It has been made one with another.
    Same(Id),
    /// Something that is not there.
    Absent,
    /// A location that `pdl` gives new ops anyway.
    Location,
    Type(Option<TypeId>),
    Types,
    Attr {
        value: Option<AttrId>,
        ty: Option<Id>,
    },
    /// A value, or a range of them if `ty` is one.
    Value {
        ty: Id,
        result_of: Option<(Id, Part)>,
    },
    Op(OpTerm),
    /// Items and ranges, one after another.
    List(Sort, Vec<Id>),
    /// The type or types of something that `pdl` gives no way to ask that of.
    Hidden(Sort),
    /// The number of items in a list of values that have those types.
    Length(Id),
    /// A literal as an attribute of a type.
    Literal(Literal, Id),
    /// The type that a standard function derives from another.
    Derived(Standard, Id),
    /// That result of the call which is that statement.
    Output(Sort, usize, usize),
}

/// A native function.
#[derive(Clone)]
pub(super) struct Call {
    pub(super) name: String,
    pub(super) meaning: String,
    pub(super) arguments: Vec<Id>,
    pub(super) results: Vec<Sort>,
    pub(super) is_rewrite: bool,
}

/// What a pattern does beyond matching its root's tree.
#[derive(Clone)]
pub(super) enum Statement {
    Call(Call),
    /// An attribute is a literal. It is sure to have that type, if there is one.
    IsLiteral(Id, Literal, Option<Id>),
    Build(Id),
    Replace(Id, Vec<Id>),
}

/// A rule, and what its constants mean.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub(super) cx: &'a Context,
    pub(super) source: &'a SourceRule,
    pub(super) constants: &'static [Constant],
    pub(super) texts: &'a [pattern::Constant],
    pub(super) constant_ops: &'a [&'static OpDef],
}

pub(super) struct Way<'a> {
    pub(super) scope: Scope<'a>,
    terms: Vec<Term>,
    vars: Vec<Option<Id>>,
    pub(super) statements: Vec<Statement>,
    /// Constraints that types are sure to meet, as written.
    pub(super) bounds: Vec<(Id, &'a str)>,
    /// Types that are sure to be what a standard function derives from others.
    pub(super) derived: Vec<(&'static str, Id, Id)>,
    /// Attributes that the rule needs to be there.
    pub(super) present: Vec<Id>,
    /// The native functions that are asked once all else has matched.
    pub(super) conditions: Vec<&'a NativeCall>,
    /// What the guards so far have read. Later Rust code may use what they bound, and so needs the same.
    pub(super) guarded: Vec<Id>,
    /// The option taken at each choice, and how many there were.
    choices: Vec<(usize, usize)>,
    chosen: usize,
}

impl<'a> Way<'a> {
    /// The way that starts with those choices, and takes the first option of any others.
    pub(super) fn new(scope: Scope<'a>, choices: Vec<(usize, usize)>) -> Way<'a> {
        let (terms, statements, bounds, derived, present, conditions, guarded) = Default::default();
        Way {
            scope,
            terms,
            vars: vec![None; scope.source.rule.vars.len()],
            statements,
            bounds,
            derived,
            present,
            conditions,
            guarded,
            choices,
            chosen: 0,
        }
    }

    pub(super) fn choose(&mut self, count: usize) -> Outcome<usize> {
        if count == 0 {
            return Err(Stop::Never);
        }
        if self.chosen == self.choices.len() {
            self.choices.push((0, count));
        }
        self.chosen += 1;
        Ok(self.choices[self.chosen - 1].0)
    }

    /// The choices of the way that backtracking tries next.
    pub(super) fn next_choices(mut self) -> Option<Vec<(usize, usize)>> {
        let last_open = self.choices.iter().rposition(|(taken, count)| taken + 1 < *count)?;
        self.choices.truncate(last_open + 1);
        self.choices[last_open].0 += 1;
        Some(self.choices)
    }

    pub(super) fn add(&mut self, term: Term) -> Id {
        self.terms.push(term);
        self.terms.len() - 1
    }

    pub(super) fn set(&mut self, id: Id, term: Term) {
        let id = self.find(id);
        self.terms[id] = term;
    }

    /// The term that stands for all that were made one with `id`.
    pub(super) fn find(&self, mut id: Id) -> Id {
        while let Term::Same(other) = self.terms[id] {
            id = other;
        }
        id
    }

    pub(super) fn term(&self, id: Id) -> &Term {
        &self.terms[self.find(id)]
    }

    pub(super) fn sort(&self, id: Id) -> Sort {
        match self.term(id) {
            Term::Type(_) | Term::Derived(..) => Sort::Type,
            Term::Types => Sort::Types,
            Term::Attr { .. } | Term::Literal(..) => Sort::Attr,
            Term::Value { ty, .. } if self.sort(*ty) == Sort::Types => Sort::Values,
            Term::Value { .. } => Sort::Value,
            Term::Op(_) => Sort::Op,
            Term::List(sort, _) | Term::Hidden(sort) | Term::Output(sort, ..) => *sort,
            Term::Same(_) | Term::Absent | Term::Location | Term::Length(_) => Sort::Any,
        }
    }

    pub(super) fn is_range(&self, id: Id) -> bool {
        self.sort(id).item().is_some()
    }

    /// The items and ranges that `ids` come to, with no list among them.
    pub(super) fn flatten(&self, ids: &[Id]) -> Vec<Id> {
        let parts = |id: &Id| match self.term(*id) {
            Term::List(_, parts) => self.flatten(parts),
            Term::Absent => Vec::new(),
            _ => vec![self.find(*id)],
        };
        ids.iter().flat_map(parts).collect()
    }

    /// How many items a group has, if that is always the same.
    pub(super) fn size(&self, group: Id) -> Option<usize> {
        let items = self.flatten(&[group]);
        items.iter().all(|item| !self.is_range(*item)).then_some(items.len())
    }

    /// Whether it exists only once the rewrite has begun.
    pub(super) fn is_late(&self, id: Id) -> bool {
        match self.term(id) {
            Term::Op(op) => op.is_new,
            Term::Value { result_of: Some((op, _)), .. } => self.is_late(*op),
            Term::List(..) => true,
            Term::Literal(_, ty) | Term::Derived(_, ty) => self.is_late(*ty),
            Term::Output(_, call, _) => {
                matches!(&self.statements[*call], Statement::Call(call) if call.is_rewrite)
            }
            _ => false,
        }
    }

    /// The type of a value or attribute, or the types of a range.
    pub(super) fn type_of(&mut self, id: Id) -> Outcome<Id> {
        let id = self.as_sort(id, Sort::Value)?;
        Ok(match self.term(id).clone() {
            Term::Value { ty, .. } | Term::Attr { ty: Some(ty), .. } | Term::Literal(_, ty) => ty,
            Term::Attr { value, ty: None } => {
                let known = value.map(|value| {
                    self.scope.cx.attr(value).ty().map(|ty| ty.id()).ok_or(Stop::Never)
                });
                let ty = self.add(Term::Type(known.transpose()?));
                self.set(id, Term::Attr { value, ty: Some(ty) });
                ty
            }
            Term::List(_, parts) => {
                let types = self
                    .flatten(&parts)
                    .into_iter()
                    .map(|part| self.type_of(part))
                    .collect::<Outcome<_>>()?;
                self.add(Term::List(Sort::Types, types))
            }
            _ => self.add(Term::Hidden(if self.is_range(id) { Sort::Types } else { Sort::Type })),
        })
    }

    /// A value that may be any, or a range of such.
    pub(super) fn open_value(&mut self, is_range: bool) -> Id {
        let ty = self.add(if is_range { Term::Types } else { Term::Type(None) });
        self.add(Term::Value { ty, result_of: None })
    }

    pub(super) fn known_type(&self, id: Id) -> Option<TypeId> {
        if let Term::Type(ty) = self.term(id) { *ty } else { None }
    }

    pub(super) fn constant(&mut self, id: ConstId) -> Outcome<Id> {
        let cx = self.scope.cx;
        let term = match self.scope.constants[id.0 as usize] {
            Constant::Type(make) => Term::Type(Some(make(cx))),
            Constant::Attr(_, make) => {
                Term::Attr { value: Some(make(cx).ok_or(Stop::Never)?), ty: None }
            }
            Constant::String(text) => {
                Term::Attr { value: Some(cx.string_attr(text).id()), ty: None }
            }
            _ => Term::Absent,
        };
        Ok(self.add(term))
    }

    /// An op of that kind, with no parts yet.
    pub(super) fn kind(&self, id: ConstId) -> OpTerm {
        let declared = |def: Option<&'static OpDef>| OpTerm {
            name: def.map(|def| def.name),
            def,
            ..OpTerm::default()
        };
        match self.scope.constants[id.0 as usize] {
            Constant::Op(def) => declared(Some(def)),
            Constant::ConstantOp(dialect) => declared(dialect.constants),
            Constant::Undeclared(name) => OpTerm { name: Some(name), ..OpTerm::default() },
            _ => OpTerm::default(),
        }
    }

    pub(super) fn bind(&mut self, var: Var, id: Id) -> Outcome {
        let id = self.as_sort(id, self.scope.source.rule.sort(var))?;
        self.vars[var.0 as usize].replace(id).map_or(Ok(()), |earlier| self.unify(earlier, id))
    }

    pub(super) fn read(&self, var: Var) -> Outcome<Id> {
        self.vars[var.0 as usize]
            .ok_or(Stop::Inexpressible("it reads a name that only Rust code has"))
    }

    /// In a rule, an op and its sole result stand for each other.
    pub(super) fn as_sort(&mut self, id: Id, sort: Sort) -> Outcome<Id> {
        match (self.term(id), sort) {
            (Term::Op(_), Sort::Value) => self.results(id, Part::At(0)),
            (Term::Value { result_of: Some((op, _)), .. }, Sort::Op) => Ok(*op),
            _ => Ok(id),
        }
    }

    pub(super) fn unify(&mut self, left: Id, right: Id) -> Outcome {
        let (left, right) = (self.find(left), self.find(right));
        if left == right {
            return Ok(());
        }
        let (kept, other) =
            (self.terms[left].clone(), std::mem::replace(&mut self.terms[right], Term::Same(left)));
        match (kept, other) {
            (Term::Absent, Term::Absent) => {}
            (Term::Absent, _) | (_, Term::Absent) => return Err(Stop::Never),
            (Term::Type(a), Term::Type(b)) => self.terms[left] = Term::Type(agree(a, b)?),
            (hidden @ Term::Hidden(_), Term::Type(None))
            | (Term::Type(None), hidden @ Term::Hidden(_)) => {
                self.terms[left] = hidden;
            }
            (Term::Types, Term::Types) => {
                return cannot("it compares ranges of types, which MLIR does not do");
            }
            (Term::Attr { value: a, ty: a_type }, Term::Attr { value: b, ty: b_type }) => {
                self.terms[left] = Term::Attr { value: agree(a, b)?, ty: a_type.or(b_type) };
                a_type.zip(b_type).map_or(Ok(()), |(a, b)| self.unify(a, b))?;
            }
            (Term::Value { ty, result_of: a }, Term::Value { ty: other_type, result_of: b }) => {
                self.terms[left] = Term::Value { ty, result_of: a.or(b) };
                self.unify_types(ty, other_type)?;
                if let Some(((a, a_part), (b, b_part))) = a.zip(b) {
                    agree(Some(a_part), Some(b_part))?;
                    self.unify(a, b)?;
                }
            }
            (Term::Op(a), Term::Op(b)) => self.unify_ops(left, a, b)?,
            (Term::List(_, a), Term::List(_, b))
                if a.iter().chain(&b).all(|item| !self.is_range(*item)) =>
            {
                agree(Some(a.len()), Some(b.len()))?;
                a.into_iter().zip(b).try_for_each(|(a, b)| self.unify(a, b))?;
            }
            (Term::Length(a), Term::Length(b)) => match (self.size(a), self.size(b)) {
                (Some(a), Some(b)) => _ = agree(Some(a), Some(b))?,
                _ if self.flatten(&[a]) == self.flatten(&[b]) => {}
                // An op that may have any results turns out to need that many.
                (None, Some(count)) if matches!(self.term(a), Term::Types) => {
                    let types = (0..count).map(|_| self.add(Term::Type(None))).collect();
                    self.set(a, Term::List(Sort::Types, types));
                }
                // A native function answers for what it builds.
                _ if self
                    .flatten(&[b])
                    .iter()
                    .any(|ty| matches!(self.term(*ty), Term::Hidden(_))) => {}
                _ => return cannot("it counts values, which PDL does not"),
            },
            _ => {
                return cannot(
                    "it compares something that it computes, or lists of different forms",
                );
            }
        }
        Ok(())
    }

    /// Makes the types of one value one. Unlike two ranges of types that happen to be equal, that takes no test.
    pub(super) fn unify_types(&mut self, left: Id, right: Id) -> Outcome {
        let (left, right) = (self.find(left), self.find(right));
        match (&self.terms[left], &self.terms[right]) {
            _ if left == right => {}
            (Term::Types, _) if self.is_range(right) => self.terms[left] = Term::Same(right),
            (_, Term::Types) if self.is_range(left) => self.terms[right] = Term::Same(left),
            _ => self.unify(left, right)?,
        }
        Ok(())
    }

    fn unify_ops(&mut self, id: Id, mut kept: OpTerm, other: OpTerm) -> Outcome {
        if other.name.is_none() && other.types.is_empty() {
            return Ok(());
        }
        if kept.name.is_none() && kept.types.is_empty() {
            self.terms[id] = Term::Op(other);
            return Ok(());
        }
        agree(kept.name, other.name)?;
        let forms = |ids: &[Id]| ids.iter().map(|id| self.sort(*id)).collect::<Vec<_>>();
        if forms(&kept.operands) != forms(&other.operands)
            || forms(&kept.types) != forms(&other.types)
        {
            return cannot("it takes one op apart in two ways");
        }
        let mut pairs: Vec<_> = kept.operands.iter().copied().zip(other.operands).collect();
        for (name, attr) in other.attributes {
            match kept.attributes.iter().find(|(known, _)| *known == name) {
                Some((_, known)) => pairs.push((*known, attr)),
                None => kept.attributes.push((name, attr)),
            }
        }
        let types: Vec<_> = kept.types.iter().copied().zip(other.types).collect();
        self.terms[id] = Term::Op(kept);
        types.into_iter().try_for_each(|(a, b)| self.unify_types(a, b))?;
        pairs.into_iter().try_for_each(|(a, b)| self.unify(a, b))
    }

    pub(super) fn call(&mut self, function: Standard, arguments: Vec<Id>) {
        self.statements.push(Statement::Call(function.called_with(arguments)));
    }
}

impl Standard {
    pub(super) fn called_with(self, arguments: Vec<Id>) -> Call {
        let (name, meaning) = (self.name.to_owned(), self.meaning.to_owned());
        Call {
            name,
            meaning,
            arguments,
            results: self.result.into_iter().collect(),
            is_rewrite: false,
        }
    }
}

fn agree<T: PartialEq>(left: Option<T>, right: Option<T>) -> Outcome<Option<T>> {
    if left.is_some() && right.is_some() && left != right {
        Err(Stop::Never)
    } else {
        Ok(left.or(right))
    }
}
