//! Patterns for values, lists and types, and what all patterns share: names and alternatives.

use drr_compiler::pattern::{Expr, ListPat, Part, Pat, Sort, Var};
use proc_macro2::{Ident, Span};

use super::item::{AttrItem, Item, Name};
use super::op_pattern::Wanted;
use super::types::{Conflict, Ty};
use super::{Env, Lowerer, RULE, counted};
use crate::rules::ast::{self, CallPat, ConstantKind, Head, LiteralValue, PatKind, TypePat};
use crate::rules::rust::{View, plain_name};
use crate::rules::scope::Op;
use crate::shape::{Arity, Constraint, ConstraintSyntax, Field};

/// What a pattern is matched against.
#[derive(Clone)]
pub enum Subject<'s> {
    Value(Ty),
    /// With what is known of its type.
    Optional(Constraint),
    /// With what is known of their types, and whether their order does not matter.
    Values(Constraint, bool),
    Type(Ty),
    Attr(AttrSubject<'s>),
    Other(Sort),
    /// Something that a mistake has made unknown.
    Error,
}

#[derive(Clone)]
pub struct AttrSubject<'s> {
    pub field: Option<(Op<'s>, &'s Field)>,
    pub view: View,
    pub is_optional: bool,
}

impl<'s> Subject<'s> {
    fn sort(&self) -> Sort {
        match self {
            Subject::Value(_) | Subject::Optional(_) | Subject::Error => Sort::Value,
            Subject::Values(..) => Sort::Values,
            Subject::Type(_) => Sort::Type,
            Subject::Attr(_) => Sort::Attr,
            Subject::Other(sort) => *sort,
        }
    }

    fn item(&self, var: Var) -> Item<'s> {
        match self.clone() {
            Subject::Value(ty) => Item::Value(var, ty, None),
            Subject::Optional(known) => Item::Optional(var, known),
            Subject::Values(known, _) => Item::Values(var, known),
            Subject::Type(ty) => Item::Type(var, ty),
            Subject::Attr(AttrSubject { field, view, is_optional }) => {
                let field_type =
                    field.map(|(op, field)| (op.dialect.shape.name.clone(), field.ty.clone()));
                Item::Attr(AttrItem { var, view, field_type, is_optional })
            }
            Subject::Other(sort) => Item::Other(var, sort),
            Subject::Error => Item::Error,
        }
    }

    pub fn plain_attr(view: View) -> Subject<'s> {
        Subject::Attr(AttrSubject { field: None, view, is_optional: false })
    }
}

impl<'s> Lowerer<'s, '_> {
    pub(super) fn pattern(&mut self, pat: &ast::Pat, env: Env, subject: &Subject<'s>) -> Pat {
        self.nested(pat.span, |this| this.any_pattern(pat, env, subject)).unwrap_or(Pat::Any)
    }

    fn any_pattern(&mut self, pat: &ast::Pat, env: Env, subject: &Subject<'s>) -> Pat {
        if let PatKind::Call(call) = &pat.kind
            && let Some(named) = self.scope.pattern(&call.head)
        {
            let body = self.expand(named, call, env, |this, body, inner| {
                (this.pattern(body, inner, subject), ())
            });
            return body.map_or(Pat::Any, |(pat, ())| pat);
        }
        match (&pat.kind, subject) {
            (PatKind::Wild, _) => Pat::Any,
            (PatKind::Name(name), Subject::Type(_))
                if ConstraintSyntax::is_scalar_name(&name.to_string()) =>
            {
                self.constraint_named(&name.clone().into(), subject)
            }
            (PatKind::Name(name), _) => self.name(name, env, subject),
            (PatKind::Or(options), _) => Pat::Or(
                self.alternatives(options, |this, option| this.pattern(option, env, subject)),
            ),
            (
                PatKind::Bind(..) | PatKind::Call(_) | PatKind::OneUse(_),
                Subject::Value(_) | Subject::Values(..),
            ) if self.is_op(pat, 0) => self.results_of(pat, None, env, subject),
            (PatKind::Bind(name, inner), _) => {
                Pat::all([self.name(name, env, subject), self.pattern(inner, env, subject)])
            }
            (_, Subject::Error) => self.skip(pat, env),
            (
                PatKind::Typed(inner, ty),
                Subject::Value(_) | Subject::Values(..) | Subject::Attr(_),
            ) => {
                let typed = self.typed(ty, env, subject);
                Pat::all([self.pattern(inner, env, subject), typed])
            }
            (PatKind::Member(op, member), Subject::Value(_) | Subject::Values(..)) => {
                self.results_of(op, Some(member), env, subject)
            }
            (PatKind::OneUse(inner), Subject::Value(_)) => {
                let one_user = Pat::ResultOf(Part::At(0), Box::new(Pat::OneUser));
                if !matches!(inner.kind, PatKind::Member(..)) {
                    return Pat::all([self.pattern(inner, env, subject), one_user]);
                }
                let PatKind::Member(op, member) = &inner.kind else { return Pat::Any };
                self.results_of(
                    &ast::Pat { span: op.span, kind: PatKind::OneUse(op.clone()) },
                    Some(member),
                    env,
                    subject,
                )
            }
            (_, Subject::Attr(attr)) => self.attr_pattern(pat, env, attr),
            (PatKind::Literal(literal), Subject::Value(ty)) => {
                self.literal(literal.value, pat.span, *ty)
            }
            (PatKind::Call(call), Subject::Value(_)) if constant_kind(call).is_some() => {
                Pat::Constant(Box::new(self.constant_attr(call, env)))
            }
            (PatKind::Call(call), Subject::Optional(_))
                if call.head.is("None") && call.args.is_none() =>
            {
                Pat::Absent
            }
            (_, Subject::Optional(known)) => {
                let inner = inside_some(pat).unwrap_or(pat);
                let value = Subject::Value(self.type_meeting(known));
                Pat::Present(Box::new(self.pattern(inner, env, &value)))
            }
            (
                PatKind::List(items),
                Subject::Values(..) | Subject::Other(Sort::Regions | Sort::Blocks),
            ) => self.list(items, env, subject),
            (PatKind::Call(call), Subject::Type(_))
                if let (Head::Path(path), None) = (&call.head, &call.args) =>
            {
                self.constraint_named(path, subject)
            }
            _ => self.wrong_pattern(pat, env, subject),
        }
    }

    pub(super) fn wrong_pattern(&mut self, pat: &ast::Pat, env: Env, subject: &Subject<'s>) -> Pat {
        let expected = subject.item(Var(0)).describe();
        let message = match (&pat.kind, subject) {
            (PatKind::List(_), _) => format!("expected {expected}, but this is a range"),
            (PatKind::Rest, _) => {
                "`..` can only stand among an op's operands, or in `[..]`".to_owned()
            }
            (PatKind::Call(call), _) if call.head.is("either") => {
                "`either` can only stand among an op's operands".to_owned()
            }
            (PatKind::Call(call), _) if call.head.is("Some") || call.head.is("None") => {
                format!("expected {expected}, which is not optional")
            }
            (_, Subject::Values(..)) => {
                format!("expected {expected}, but this matches one value; write `[..]` around it")
            }
            _ => format!("expected a pattern for {expected}"),
        };
        self.error(pat.span, message);
        self.skip(pat, env)
    }

    /// Binds the names in a pattern that cannot be lowered, so that their uses are not errors too.
    pub(super) fn skip(&mut self, pat: &ast::Pat, env: Env) -> Pat {
        let mut inner: Vec<&ast::Pat> = Vec::new();
        match &pat.kind {
            PatKind::Name(_) | PatKind::Bind(..) => return self.pattern(pat, env, &Subject::Error),
            PatKind::Member(pat, _) | PatKind::OneUse(pat) => inner.push(pat),
            PatKind::Typed(pat, ty) => {
                inner.push(pat);
                ty.name.iter().for_each(|name| _ = self.name(name, env, &Subject::Error));
            }
            PatKind::Or(parts) | PatKind::List(parts) => inner.extend(parts),
            PatKind::Call(call) => {
                inner.extend(
                    call.args
                        .iter()
                        .flatten()
                        .chain(call.fields.iter().filter_map(|it| it.ours.as_ref().ok())),
                );
            }
            _ => {}
        }
        inner.into_iter().for_each(|pat| _ = self.skip(pat, env));
        self.failed = true;
        Pat::Any
    }

    pub(super) fn conflict(&mut self, span: Span, outcome: Result<(), Conflict>) {
        if let Err(Conflict(first, second)) = outcome {
            self.error(
                span,
                format!("types cannot agree: this would have to be both `{first}` and `{second}`"),
            );
        }
    }

    pub(super) fn type_meeting(&mut self, known: &Constraint) -> Ty {
        let ty = self.types.fresh();
        self.types.assume(ty, known).ok();
        ty
    }

    /// The variable of a name. A name that stands for an op and for its result has two.
    pub(super) fn var_of(&mut self, env: Env, ident: &Ident, sort: Sort) -> Var {
        *self
            .vars
            .entry((env, plain_name(ident), sort == Sort::Op))
            .or_insert_with(|| self.rule.var(sort))
    }

    /// Binds a name, or tests that it is equal to what it is bound to.
    pub(super) fn name(&mut self, ident: &Ident, env: Env, subject: &Subject<'s>) -> Pat {
        let text = plain_name(ident);
        let Some(earlier) = self.lookup(env, &text).map(|name| name.item.clone()) else {
            let var = self.var_of(env, ident, subject.sort());
            self.bind(env, ident, subject.item(var));
            let argument =
                self.argument(env, &text).map(|(pat, caller)| self.pattern(&pat, caller, subject));
            return Pat::all([Pat::Var(var)].into_iter().chain(argument));
        };
        if env == RULE {
            self.used.insert(text);
        }
        match (&earlier, subject) {
            (Item::Error, _) | (_, Subject::Error) => self.failed = true,
            (Item::Value(_, a, _), Subject::Value(b)) | (Item::Type(_, a), Subject::Type(b)) => {
                let outcome = self.types.equate(*a, *b);
                self.conflict(ident.span(), outcome);
            }
            (Item::Op(op), Subject::Values(..)) => {
                return Pat::ResultOf(Part::ALL, Box::new(Pat::Var(op.var)));
            }
            (Item::Value(..) | Item::Optional(..), Subject::Optional(_)) => {}
            _ if earlier.describe() == subject.item(Var(0)).describe() => {}
            _ => {
                let (before, here) = (earlier.describe(), subject.item(Var(0)).describe());
                self.error(
                    ident.span(),
                    format!("`{ident}` is {before} elsewhere in the pattern, but {here} here"),
                );
            }
        }
        earlier.var().map_or(Pat::Any, Pat::Var)
    }

    /// Declares a name of the pattern, from which a rewrite can then read its type.
    pub(super) fn bind(&mut self, env: Env, ident: &Ident, item: Item<'s>) {
        match item {
            Item::Value(var, ty, _) => self.read_type_from(ty, var),
            Item::Type(var, ty) => self.types.offer_source(ty, var),
            _ => {}
        }
        self.declare(env, ident, item);
    }

    pub(super) fn read_type_from(&mut self, ty: Ty, value: Var) {
        if self.types.source(ty).is_none() {
            let source = self.pending(Sort::Type, Expr::TypeOf(value));
            self.types.offer_source(ty, source);
        }
    }

    /// Lowers each option. What one of them shows of types does not hold after them.
    pub(super) fn alternatives<T>(
        &mut self,
        options: &[ast::Pat],
        mut lower: impl FnMut(&mut Self, &ast::Pat) -> T,
    ) -> Vec<T> {
        let (types, outer_names, outer_envs) =
            (self.types.clone(), self.names.len(), self.uses.len());
        let (mut lowered, mut bound) = (Vec::new(), Vec::<Vec<Name<'s>>>::new());
        for option in options {
            lowered.push(lower(self, option));
            bound.push(
                self.names.drain(outer_names..).filter(|name| name.env < outer_envs).collect(),
            );
            self.types.restore(&types);
        }
        for name in bound.concat() {
            if self.lookup(name.env, &name.text).is_some() {
                continue;
            }
            let mut item = name.item.clone();
            for (option, names) in options.iter().zip(&bound) {
                let other =
                    names.iter().find(|other| other.env == name.env && other.text == name.text);
                if other.is_none() && !matches!(item, Item::Error) {
                    self.error(
                        option.span,
                        format!("this alternative does not bind `{}`, as another does", name.ident),
                    );
                }
                item = other.map_or(Item::Error, |other| self.common(item, other));
            }
            self.bind(name.env, &name.ident, item);
        }
        lowered
    }

    /// What a name stands for whichever of two alternatives binds it.
    fn common(&mut self, first: Item<'s>, second: &Name<'s>) -> Item<'s> {
        let weaker =
            |a: Constraint, b: &Constraint| if b.implies(&a) { a } else { Constraint::Any };
        match (first, &second.item) {
            (Item::Error, _) | (_, Item::Error) => Item::Error,
            (Item::Value(var, _, a), Item::Value(_, _, b)) => {
                let op = a.zip(b.as_ref()).map(|(a, b)| self.common_op(a, b));
                Item::Value(
                    var,
                    op.as_ref().and_then(|op| op.at(0).ty).unwrap_or_else(|| self.types.fresh()),
                    op,
                )
            }
            (ref a, b) if let Some((a, b)) = a.op().zip(b.op()) => {
                Item::Op(self.common_op(a.clone(), b))
            }
            (Item::Optional(var, a), Item::Optional(_, b)) => Item::Optional(var, weaker(a, b)),
            (Item::Values(var, a), Item::Values(_, b)) => Item::Values(var, weaker(a, b)),
            (Item::Type(var, _), Item::Type(..)) => Item::Type(var, self.types.fresh()),
            (Item::Attr(a), Item::Attr(b)) => {
                let is_alike = match (&a.view, &b.view) {
                    (View::Checked(a), View::Checked(b)) => a == b,
                    _ => a.field_type == b.field_type && a.is_optional == b.is_optional,
                };
                let is_optional = a.is_optional || b.is_optional;
                let view = if is_optional { View::Plain("attr") } else { View::Checked("attr") };
                Item::Attr(if is_alike {
                    a
                } else {
                    AttrItem { var: a.var, view, field_type: None, is_optional }
                })
            }
            (a, b) if a.describe() == b.describe() => a,
            (a, b) => {
                let (ident, here, other) = (&second.ident, b.describe(), a.describe());
                self.error(
                    ident.span(),
                    format!("`{ident}` is {here} here, but {other} in another alternative"),
                );
                Item::Error
            }
        }
    }

    /// A value, or values, that come from an op which matches `pat`.
    fn results_of(
        &mut self,
        pat: &ast::Pat,
        member: Option<&syn::Member>,
        env: Env,
        subject: &Subject<'s>,
    ) -> Pat {
        let is_range = matches!(subject, Subject::Values(..));
        let (lowered, found) = self.op_pattern(
            pat,
            env,
            if member.is_some() || is_range { Wanted::Any } else { Wanted::One },
        );
        let op = found.op;
        let selected = match (member, &op.results) {
            _ if found.is_error => return Pat::Any,
            (Some(member), _) => op.select(member),
            (None, Some(types)) if is_range && types.len() == 1 => {
                return self.wrong_pattern_only(pat, subject);
            }
            (None, _) if is_range => return Pat::ResultOf(Part::ALL, Box::new(lowered)),
            (None, Some(types)) if types.len() != 1 => {
                let names =
                    op.declared.and_then(|op| op.shape.results.first()).map(|group| &group.name);
                let hint =
                    names.map_or(String::new(), |name| format!("; pick one, as with `.{name}`"));
                Err(syn::Error::new(
                    pat.span,
                    format!(
                        "expected one value, but this op has {}{hint}",
                        counted(types.len(), "result")
                    ),
                ))
            }
            (None, _) => Ok(op.at(0)),
        };
        let Some(selected) = selected.map_err(|error| self.report(error)).ok() else {
            return Pat::Any;
        };
        if (selected.arity == Arity::Variadic) != is_range {
            let (expected, found) = if is_range {
                ("a range of values", "one value")
            } else {
                ("one value", "a range")
            };
            self.error(pat.span, format!("expected {expected}, but this is {found}"));
        }
        if let (Subject::Value(ty), Some(result)) = (subject, selected.ty) {
            let outcome = self.types.equate(*ty, result);
            self.conflict(pat.span, outcome);
        }
        Pat::ResultOf(selected.part, Box::new(lowered))
    }

    fn wrong_pattern_only(&mut self, pat: &ast::Pat, subject: &Subject<'s>) -> Pat {
        self.wrong_pattern(&ast::Pat { span: pat.span, kind: PatKind::Wild }, RULE, subject)
    }

    fn literal(&mut self, value: LiteralValue, span: Span, ty: Ty) -> Pat {
        self.check_literal(value, span, ty);
        let constant = |pat: Pat| Pat::Constant(Box::new(pat));
        match value {
            LiteralValue::Int(value) => constant(Pat::Int(Some(value))),
            LiteralValue::Float(value) => constant(Pat::Float(Some(value))),
            LiteralValue::Bool(value) => {
                let is_bool = syn::parse_str("i1 | Vector<i1> | Tensor<i1>")
                    .map(|syntax| self.pool.constraint(&syntax));
                let typed = is_bool
                    .map_or(Pat::Any, |is_bool| Pat::Typed(Box::new(Pat::Satisfies(is_bool))));
                Pat::all([constant(Pat::Int(Some(value.into()))), typed])
            }
            LiteralValue::Str => Pat::Any,
        }
    }

    pub(super) fn check_literal(&mut self, value: LiteralValue, span: Span, ty: Ty) {
        let message = match (value, self.types.must_meet(ty, &self.scope.float_like)) {
            (LiteralValue::Str, _) => "expected a value, but this is a string".to_owned(),
            (LiteralValue::Int(value), Some(true)) => {
                format!("a float belongs here; write `{value}.0`")
            }
            (LiteralValue::Bool(_), Some(true)) => "a float belongs here".to_owned(),
            (LiteralValue::Float(_), Some(false)) => {
                "types cannot agree: no float can stand here".to_owned()
            }
            _ => return,
        };
        self.error(span, message);
    }

    /// `Int(p)`, `Float(p)` or `Const(p)`, as a pattern for the attribute.
    pub(super) fn constant_attr(&mut self, call: &CallPat, env: Env) -> Pat {
        let (test, view) = match constant_kind(call) {
            Some(ConstantKind::Int) => (Pat::Int(None), "view_int"),
            Some(ConstantKind::Float) => (Pat::Float(None), "view_float"),
            _ => (Pat::Any, "attr"),
        };
        let ([inner], []) = (call.args.as_deref().unwrap_or_default(), call.fields.as_slice())
        else {
            self.error(call.head.span(), "expected one pattern in parentheses, as in `Int(c)`");
            call.args.iter().flatten().for_each(|pat| _ = self.skip(pat, env));
            return Pat::Any;
        };
        Pat::all([test, self.pattern(inner, env, &Subject::plain_attr(View::Checked(view)))])
    }

    pub(super) fn typed(&mut self, pat: &TypePat, env: Env, subject: &Subject<'s>) -> Pat {
        let subject = match subject {
            Subject::Value(ty) => Subject::Type(*ty),
            Subject::Values(..) => Subject::Other(Sort::Types),
            _ => Subject::Type(self.types.fresh()),
        };
        let test =
            pat.constraint.as_deref().map(|syntax| self.constraint(syntax, pat.span, &subject));
        let name = pat.name.as_ref().map(|name| self.name(name, env, &subject));
        match Pat::all(test.into_iter().chain(name)) {
            Pat::Any => Pat::Any,
            inner => Pat::Typed(Box::new(inner)),
        }
    }

    fn constraint_named(&mut self, path: &syn::Path, subject: &Subject<'s>) -> Pat {
        let syntax = syn::parse2::<ConstraintSyntax>(quote::ToTokens::to_token_stream(path));
        syntax
            .map_err(|error| self.report(error))
            .map_or(Pat::Any, |syntax| self.constraint(&syntax, syntax.span(), subject))
    }

    fn constraint(&mut self, syntax: &ConstraintSyntax, span: Span, subject: &Subject<'s>) -> Pat {
        let mut syntax = syntax.clone();
        syntax.resolve(&mut |path| self.scope.declared_type(path));
        let shape = syntax.shape();
        let Subject::Type(ty) = *subject else {
            return Pat::Satisfies(self.pool.constraint(&syntax));
        };
        let outcome = self.types.assume(ty, &shape);
        self.conflict(span, outcome);
        match shape.exact() {
            Some(name) => Pat::Equals(self.pool.scalar_type(name)),
            None => Pat::Satisfies(self.pool.constraint(&syntax)),
        }
    }

    pub(super) fn list(&mut self, items: &[ast::Pat], env: Env, subject: &Subject<'s>) -> Pat {
        let mut list = ListPat {
            any_order: matches!(subject, Subject::Values(_, true)),
            ..ListPat::default()
        };
        for pat in items {
            if let Some(name) = rest_name(pat) {
                let rest = name.map_or(Pat::Any, |name| self.name(name, env, subject));
                if list.rest.replace(rest).is_some() {
                    self.error(pat.span, "there can be only one `..` in a list");
                }
                continue;
            }
            let item = match subject {
                Subject::Values(known, _) => Subject::Value(self.type_meeting(known)),
                _ => subject.sort().item().map_or(Subject::Error, Subject::Other),
            };
            let lowered = self.pattern(pat, env, &item);
            if list.rest.is_some() { &mut list.back } else { &mut list.front }.push(lowered);
        }
        Pat::List(Box::new(list))
    }
}

pub fn constant_kind(call: &CallPat) -> Option<ConstantKind> {
    if let Head::Path(path) = &call.head { ConstantKind::named(path) } else { None }
}

pub fn inside_some(pat: &ast::Pat) -> Option<&ast::Pat> {
    match &pat.kind {
        PatKind::Call(call) if call.head.is("Some") => {
            call.args.as_ref().filter(|args| args.len() == 1)?.first()
        }
        _ => None,
    }
}

/// For `..` and `name @ ..`, the name.
pub fn rest_name(pat: &ast::Pat) -> Option<Option<&Ident>> {
    match &pat.kind {
        PatKind::Rest => Some(None),
        PatKind::Bind(name, inner) if matches!(inner.kind, PatKind::Rest) => Some(Some(name)),
        _ => None,
    }
}
