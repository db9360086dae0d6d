//! One way to match a rule, as a graph of terms that unification joins.

use drr::def::OpDef;
use drr::rewrite::Constant;
use drr::{AttrId, Context, TypeId};
use drr_compiler::description::SourceRule;
use drr_compiler::pattern::{self, ConstId, NativeCall, Part, Sort, Var};

use crate::natives::{Role, Standard};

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
    /// Of a matched op, these include those that it must lack.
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
    /// The location that `pdl` gives new ops anyway.
    DefaultLocation,
    /// A name, and the ops and values whose locations are fused under it.
    Location(Option<Id>, Vec<Id>),
    /// An attribute that no other pattern has.
    PatternNumber,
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
    /// The type that a standard function derives from another, or from an attribute.
    Derived(Standard, Id),
    /// That result of the call which is that statement.
    Output(Sort, usize, usize),
}

/// A native function.
#[derive(Clone, Default)]
pub(super) struct Call {
    pub(super) name: String,
    pub(super) meaning: String,
    pub(super) arguments: Vec<Id>,
    pub(super) results: Vec<Sort>,
    pub(super) is_rewrite: bool,
    /// It stands for Rust code in the rule.
    pub(super) is_rule_code: bool,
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
    /// The only types that programs have, if that is known.
    pub(super) types: Option<&'a [TypeId]>,
}

pub(super) struct Way<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) terms: Vec<Term>,
    /// The op of each root.
    pub(super) roots: Vec<Id>,
    vars: Vec<Option<Id>>,
    pub(super) statements: Vec<Statement>,
    /// Constraints that types are sure to meet, as written.
    pub(super) bounds: Vec<(Id, &'a str)>,
    /// Types that are sure to be what a standard function derives from others.
    pub(super) derived: Vec<(&'static str, Id, Id)>,
    /// The native functions that are asked once all else has matched.
    pub(super) conditions: Vec<&'a NativeCall>,
    /// What the guards so far have read. Later Rust code may use what they bound, and so needs the same.
    pub(super) guarded: Vec<Id>,
    /// What the rule's Rust code calls terms.
    pub(super) labels: Vec<(Id, &'a str)>,
    /// The option taken at each choice, and how many there were.
    choices: Vec<(usize, usize)>,
    chosen: usize,
}

impl<'a> Way<'a> {
    /// The way that starts with those choices, and takes the first option of any others.
    pub(super) fn new(scope: Scope<'a>, choices: Vec<(usize, usize)>) -> Way<'a> {
        let (terms, roots, statements, bounds, derived, conditions, guarded) = Default::default();
        Way {
            scope,
            terms,
            vars: vec![None; scope.source.rule.vars.len()],
            statements,
            bounds,
            derived,
            roots,
            conditions,
            guarded,
            labels: Vec::new(),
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
            Term::Attr { .. } | Term::Literal(..) | Term::PatternNumber => Sort::Attr,
            Term::Value { ty, .. } if self.sort(*ty) == Sort::Types => Sort::Values,
            Term::Value { .. } => Sort::Value,
            Term::Op(_) => Sort::Op,
            Term::List(sort, _) | Term::Hidden(sort) | Term::Output(sort, ..) => *sort,
            Term::DefaultLocation | Term::Location(..) => Sort::Loc,
            Term::Same(_) | Term::Absent | Term::Length(_) => Sort::Any,
        }
    }

    pub(super) fn is_absent(&self, id: Id) -> bool {
        matches!(self.term(id), Term::Absent)
    }

    /// Whether `pdl` has no way to ask for a type, or for some of a list of them.
    pub(super) fn is_hidden(&self, types: Id) -> bool {
        self.flatten(&[types]).iter().any(|ty| matches!(self.term(*ty), Term::Hidden(_)))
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
            Term::Output(Sort::Attr, ..) => self.add(Term::Derived(Standard::ATTR_TYPE, id)),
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

    pub(super) fn call(&mut self, function: Standard, arguments: Vec<Id>) {
        self.push_call(function.called_with(arguments));
    }

    /// Returns its results.
    pub(super) fn push_call(&mut self, call: Call) -> Vec<Id> {
        let statement = self.statements.len();
        let outputs = call.results.iter().enumerate();
        let outputs = outputs.map(|(at, sort)| self.add(Term::Output(*sort, statement, at)));
        let outputs = outputs.collect();
        self.statements.push(Statement::Call(call));
        outputs
    }

    /// What the rule's Rust code last called a term.
    pub(super) fn label(&self, id: Id) -> &'a str {
        let known = self.labels.iter().rfind(|(known, _)| self.find(*known) == self.find(id));
        known.map_or("_", |(_, label)| label)
    }

    /// The op at which matching starts.
    pub(super) fn root(&self) -> Id {
        self.roots[0]
    }

    /// The new ops so far, in order.
    pub(super) fn built(&self) -> Vec<Id> {
        let built = |it: &Statement| if let Statement::Build(op) = it { Some(*op) } else { None };
        self.statements.iter().filter_map(built).collect()
    }

    /// If the types of programs are known, makes an open type each of them in turn.
    pub(super) fn pin(&mut self, ty: Id) -> Outcome {
        self.settle_derived()?;
        if let (Term::Type(None), Some(types)) = (self.term(ty), self.scope.types) {
            let chosen = types[self.choose(types.len())?];
            self.set(ty, Term::Type(Some(chosen)));
            self.settle_derived()?;
        }
        Ok(())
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
            is_rewrite: self.role == Role::Rewrite,
            is_rule_code: false,
        }
    }
}
