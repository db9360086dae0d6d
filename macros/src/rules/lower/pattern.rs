//! Patterns for values, lists and types.

use drr_compiler::pattern::{ListPat, Part, Pat, Sort, Var};
use proc_macro2::{Ident, Span};

use super::item::{AttrItem, Item};
use super::op_pattern::Wanted;
use super::types::{Conflict, Ty};
use super::{Env, Lowerer};
use crate::diagnostics::counted;
use crate::rules::ast::{self, CallPat, ConstantKind, Head, LiteralValue, PatKind, TypePat};
use crate::rules::native::View;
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
    pub(super) fn sort(&self) -> Sort {
        match self {
            Subject::Value(_) | Subject::Optional(_) | Subject::Error => Sort::Value,
            Subject::Values(..) => Sort::Values,
            Subject::Type(_) => Sort::Type,
            Subject::Attr(_) => Sort::Attr,
            Subject::Other(sort) => *sort,
        }
    }

    pub(super) fn item(&self, var: Var) -> Item<'s> {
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
        let lowered = self.nested(pat.span, |this| this.any_pattern(pat, env, subject));
        self.marked(lowered.unwrap_or(Pat::Any), pat.span)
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
                Pat::all([self.pattern(inner, env, subject), Pat::OneUser])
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
        // One wrong type disagrees with everything that it is tied to, so a rule reports only the first.
        if let Err(Conflict(first, second)) = outcome
            && !std::mem::replace(&mut self.has_conflict, true)
        {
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
                // Its names are bound already.
                let blank = ast::Pat { span: pat.span, kind: PatKind::Wild };
                return self.wrong_pattern(&blank, env, subject);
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
            (LiteralValue::Str, _) => {
                "expected a value, but this is a string; an undeclared op has `()` after its name"
                    .to_owned()
            }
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
            inner => self.marked(Pat::Typed(Box::new(inner)), pat.span),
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
            let end = if list.rest.is_some() { &mut list.back } else { &mut list.front };
            end.push(lowered);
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
