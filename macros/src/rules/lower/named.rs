//! Named patterns: each use is expanded with names of its own, in a pattern or in a result.

use std::rc::Rc;

use drr_compiler::pattern::Pat;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

use super::item::Item;
use super::op_pattern::Wanted;
use super::pattern::{Subject, constant_kind};
use super::{Env, Lowerer, RULE, counted};
use crate::rules::ast::{
    self, Call, CallPat, Condition, Expr, ExprKind, Head, NamedPattern, ParamKind, PatKind,
    TypeExpr,
};
use crate::rules::rust::{Output, bound_by, plain_name};

/// One use of a named pattern, or else the rule itself.
#[derive(Default)]
pub struct Use<'s> {
    pattern: Option<&'s NamedPattern>,
    arguments: Vec<ast::Pat>,
    caller: Env,
}

fn binds(pat: &ast::Pat, name: &syn::Ident) -> bool {
    match &pat.kind {
        PatKind::Name(other) => other == name,
        PatKind::Bind(other, inner) => other == name || binds(inner, name),
        PatKind::Typed(inner, ty) => ty.name.as_ref() == Some(name) || binds(inner, name),
        PatKind::Member(inner, _) | PatKind::OneUse(inner) => binds(inner, name),
        PatKind::Or(parts) | PatKind::List(parts) => parts.iter().any(|part| binds(part, name)),
        PatKind::Call(call) => {
            let in_field = |field: &ast::FieldPat| {
                field.ours.as_ref().is_ok_and(|pat| binds(pat, name))
                    || field.rust.clone().is_some_and(|rust| bound_by(rust).contains(name))
            };
            call.args.iter().flatten().any(|arg| binds(arg, name))
                || call.fields.iter().any(in_field)
        }
        _ => false,
    }
}

/// Checks that a pattern gives a meaning to each parameter that is not an input.
pub fn check_parameters(pattern: &NamedPattern, errors: &mut Vec<syn::Error>) {
    let Some(body) = &pattern.body else { return };
    let in_guard: Vec<_> =
        pattern.guard.iter().filter_map(|it| it.pattern.clone()).flat_map(bound_by).collect();
    for param in &pattern.params {
        let name = &param.name;
        let message = match param.kind {
            _ if binds(body, name) => continue,
            ParamKind::Pattern if in_guard.contains(name) => {
                format!("the guard binds `{name}`, so it needs a type, as in `{name}: u32`")
            }
            ParamKind::Pattern => format!("the pattern does not use its parameter `{name}`"),
            ParamKind::Output(_) if !in_guard.contains(name) => {
                format!("neither the pattern nor its guard binds `{name}`")
            }
            _ => continue,
        };
        errors.push(syn::Error::new(name.span(), message));
    }
}

impl<'s> Lowerer<'s, '_> {
    /// The pattern that was given for a parameter, and whose names it has.
    pub(super) fn argument(&self, env: Env, name: &str) -> Option<(ast::Pat, Env)> {
        let Use { pattern, arguments, caller } = &self.uses[env];
        let mut pairs = (*pattern)?.params.iter().zip(arguments);
        let (_, argument) = pairs.find(|(param, _)| {
            matches!(param.kind, ParamKind::Pattern) && plain_name(&param.name) == name
        })?;
        Some((argument.clone(), *caller))
    }

    /// The body of a named pattern, if it can be used here with that many arguments.
    fn usable(
        &mut self,
        named: &'s NamedPattern,
        span: Span,
        arguments: usize,
        env: Env,
    ) -> Option<&'s ast::Pat> {
        let name = &named.name;
        self.expanded.insert(name.to_string());
        let mut callers =
            std::iter::successors(Some(env), |env| (*env != RULE).then(|| self.uses[*env].caller));
        if callers.any(|env| self.uses[env].pattern.is_some_and(|other| std::ptr::eq(other, named)))
        {
            self.error(span, format!("pattern `{name}` is recursive"));
        } else if arguments != named.params.len() && named.body.is_some() {
            self.error(
                span,
                format!(
                    "pattern `{name}` takes {}, but has {arguments} here",
                    counted(named.params.len(), "argument")
                ),
            );
        } else if named.body.is_some() {
            return named.body.as_ref();
        }
        self.failed = true;
        None
    }

    /// Expands a named pattern. `lower` lowers its body with the names of this use.
    pub(super) fn expand<T>(
        &mut self,
        named: &'s NamedPattern,
        call: &CallPat,
        caller: Env,
        lower: impl FnOnce(&mut Self, &ast::Pat, Env) -> (Pat, T),
    ) -> Option<(Pat, T)> {
        let arguments = call.args.clone().unwrap_or_default();
        if let Some(field) = call.fields.first() {
            self.error(field.key.span(), format!("pattern `{}` has no fields", named.name));
        }
        if call.ordered {
            self.error(call.head.span(), "`#[ordered]` goes on an op, not on a named pattern");
        }
        let body = self.usable(named, call.head.span(), arguments.len(), caller);
        let expanded = body.map(|body| {
            let env = self.uses.len();
            self.uses.push(Use { pattern: Some(named), arguments: arguments.clone(), caller });
            let inputs = self.pass_inputs(named, &arguments, caller, env);
            let (body, extra) = lower(self, body, env);
            (Pat::all([inputs, body, self.pass_outputs(named, &arguments, caller, env)]), extra)
        });
        if self.failed {
            let unbound =
                arguments.iter().filter(|argument| !matches!(argument.kind, PatKind::Rust(_)));
            unbound.for_each(|argument| _ = self.skip(argument, caller));
        }
        expanded
    }

    fn pass_inputs(
        &mut self,
        named: &NamedPattern,
        arguments: &[ast::Pat],
        caller: Env,
        env: Env,
    ) -> Pat {
        let mut outputs = Vec::new();
        for (param, argument) in named.params.iter().zip(arguments) {
            if let (ParamKind::Input(ty), PatKind::Rust(expr)) = (&param.kind, &argument.kind) {
                outputs.push(self.output(env, &param.name, expr.clone(), Some(ty.clone())));
            }
        }
        self.check(caller, Vec::new(), outputs)
    }

    fn pass_outputs(
        &mut self,
        named: &NamedPattern,
        arguments: &[ast::Pat],
        caller: Env,
        env: Env,
    ) -> Pat {
        let (mut conditions, mut outputs) = (named.guard.clone(), Vec::<Output>::new());
        for (param, argument) in named.params.iter().zip(arguments) {
            let (ParamKind::Output(ty), name) = (&param.kind, &param.name) else { continue };
            match &argument.kind {
                PatKind::Name(given) => outputs.push(self.output(
                    caller,
                    given,
                    name.to_token_stream(),
                    Some(ty.clone()),
                )),
                PatKind::Wild => conditions.push(Condition::using(name)),
                PatKind::Literal(ast::Literal { tokens, .. }) => {
                    conditions.push(Condition { pattern: None, expr: quote!(#name == #tokens) })
                }
                _ => self.error(
                    argument.span,
                    format!("`{name}` is a Rust value, so this must be a name, `_` or a literal"),
                ),
            }
        }
        self.check(env, conditions, outputs)
    }

    /// Reports the mistakes in a pattern that no rule uses.
    pub(super) fn check_unused_pattern(&mut self, named: &'s NamedPattern) {
        let span = named.name.span();
        let blank = |param: &ast::Param| match param.kind {
            ParamKind::Input(_) => ast::Pat { span, kind: PatKind::Rust(TokenStream::new()) },
            _ => ast::Pat { span, kind: PatKind::Wild },
        };
        let (head, args) =
            (Head::Path(named.name.clone().into()), Some(named.params.iter().map(blank).collect()));
        let pat = ast::Pat {
            span,
            kind: PatKind::Call(Box::new(CallPat {
                head,
                args,
                fields: Vec::new(),
                ordered: false,
            })),
        };
        if self.is_op(&pat, 0) {
            self.op_pattern(&pat, RULE, Wanted::Any);
        } else {
            let ty = self.types.fresh();
            self.pattern(&pat, RULE, &Subject::Value(ty));
        }
    }

    /// Lowers what a named pattern builds.
    pub(super) fn build_named(
        &mut self,
        named: &'s NamedPattern,
        call: &Call,
        lower: impl FnOnce(&mut Self, &Expr) -> Item<'s>,
    ) -> Item<'s> {
        let (span, caller) = (call.head.span(), self.rewrite.env);
        let Some(body) = self.usable(named, span, call.args.len(), caller) else {
            return Item::Error;
        };
        // Copying a list of lists at each level of named patterns would double it each time.
        let is_nested = |item: &Expr| match &item.kind {
            ExprKind::Spread(inner) => matches!(inner.kind, ExprKind::List(_)),
            other => matches!(other, ExprKind::List(_)),
        };
        let shared =
            |arg: &Expr| Expr { span: arg.span, kind: ExprKind::Shared(Rc::new(arg.clone())) };
        let share = |arg: &Expr| match &arg.kind {
            ExprKind::List(items) if items.iter().any(is_nested) => shared(arg),
            ExprKind::Call(_)
            | ExprKind::Helper(..)
            | ExprKind::Typed(..)
            | ExprKind::Located(..) => shared(arg),
            _ => arg.clone(),
        };
        let arguments: Vec<Expr> = call.args.iter().map(share).collect();
        let built = if named.guard.is_empty() {
            Builds { named, arguments: &arguments }.expr(body)
        } else {
            Err("has a guard")
        };
        match built.and_then(|expr| {
            if call.fields.is_empty() && call.rest.is_none() {
                Ok(expr)
            } else {
                Err("has no fields")
            }
        }) {
            Ok(expr) => {
                self.uses.push(Use { pattern: Some(named), arguments: Vec::new(), caller });
                self.rewrite.env = self.uses.len() - 1;
                let item = lower(self, &Expr { span, ..expr });
                self.rewrite.env = caller;
                item
            }
            Err(reason) => {
                self.error(span, format!("pattern `{}` cannot build: it {reason}", named.name));
                Item::Error
            }
        }
    }
}

/// Reads a named pattern as a result, with arguments in place of its parameters.
struct Builds<'a> {
    named: &'a NamedPattern,
    arguments: &'a [Expr],
}

impl Builds<'_> {
    const OPEN: &'static str = "matches more than one thing for the same arguments";

    fn argument(&self, name: &syn::Ident) -> Result<&Expr, &'static str> {
        self.named
            .params
            .iter()
            .position(|param| param.name == *name)
            .map(|index| &self.arguments[index])
            .ok_or(Self::OPEN)
    }

    fn all(&self, pats: &[ast::Pat]) -> Result<Vec<Expr>, &'static str> {
        let parts = pats.iter().flat_map(|pat| match &pat.kind {
            PatKind::Call(call) if call.head.is("either") => {
                call.args.as_deref().unwrap_or_default()
            }
            _ => std::slice::from_ref(pat),
        });
        parts.map(|pat| self.expr(pat)).collect()
    }

    fn expr(&self, pat: &ast::Pat) -> Result<Expr, &'static str> {
        let kind = match &pat.kind {
            PatKind::Name(name) => return self.argument(name).cloned(),
            PatKind::Literal(literal) => ExprKind::Literal(literal.clone()),
            PatKind::Bind(name, inner) if matches!(inner.kind, PatKind::Rest) => {
                ExprKind::Spread(Box::new(self.argument(name)?.clone()))
            }
            PatKind::Bind(_, inner) | PatKind::OneUse(inner) => return self.expr(inner),
            PatKind::Member(inner, member) => {
                ExprKind::Member(Box::new(self.expr(inner)?), member.clone())
            }
            PatKind::List(items) => ExprKind::List(self.all(items)?),
            PatKind::Typed(inner, ty) => {
                let exact = ty
                    .constraint
                    .as_ref()
                    .and_then(|syntax| Some(syn::Ident::new(syntax.shape().exact()?, ty.span)));
                let given =
                    ty.name.as_ref().and_then(|name| match &self.argument(name).ok()?.kind {
                        ExprKind::Name(name) => Some(TypeExpr::Name(name.clone())),
                        ExprKind::Rust(code) => Some(TypeExpr::Rust(code.clone())),
                        _ => None,
                    });
                match (self.expr(inner)?, given.or(exact.map(TypeExpr::Name))) {
                    (inner, Some(ty)) if !matches!(inner.kind, ExprKind::Name(_)) => {
                        ExprKind::Typed(Box::new(inner), vec![ty])
                    }
                    (inner, _) => return Ok(inner),
                }
            }
            PatKind::Call(call) => {
                match (constant_kind(call), call.args.as_deref().unwrap_or_default()) {
                    (Some(kind), [only]) => ExprKind::Constant(kind, self.rust(only)?),
                    (_, args) => {
                        let field = |field: &ast::FieldPat| {
                            let code = field
                                .ours
                                .as_ref()
                                .map_err(|_| Self::OPEN)
                                .and_then(|pat| self.rust(pat))?;
                            Ok((field.key.clone(), syn::parse2(code).map_err(|_| Self::OPEN)?))
                        };
                        let fields = call.fields.iter().map(field).collect::<Result<_, _>>()?;
                        ExprKind::Call(Box::new(Call {
                            head: call.head.clone(),
                            args: self.all(args)?,
                            fields,
                            rest: None,
                        }))
                    }
                }
            }
            _ => return Err(Self::OPEN),
        };
        Ok(Expr { span: pat.span, kind })
    }

    /// An attribute's pattern as the Rust expression that makes it.
    fn rust(&self, pat: &ast::Pat) -> Result<TokenStream, &'static str> {
        let list = |pats: &[ast::Pat]| {
            pats.iter().map(|pat| self.rust(pat)).collect::<Result<Vec<_>, _>>()
        };
        match &pat.kind {
            PatKind::Name(name) => match &self.argument(name)?.kind {
                ExprKind::Name(name) => Ok(name.to_token_stream()),
                ExprKind::Literal(ast::Literal { tokens, .. }) | ExprKind::Rust(tokens) => {
                    Ok(tokens.clone())
                }
                ExprKind::Shared(inner)
                    if let ExprKind::Call(call) = &inner.kind
                        && let Head::Path(path) = &call.head =>
                {
                    Ok(path.to_token_stream())
                }
                _ => Err("needs a name, a literal or Rust in braces for an attribute"),
            },
            PatKind::Literal(literal) => Ok(literal.tokens.clone()),
            PatKind::List(items) => list(items).map(|items| quote!([#(#items),*])),
            PatKind::Call(call) if let Head::Path(path) = &call.head => {
                let args = call.args.as_deref().map(list).transpose()?;
                Ok(args.map_or_else(|| path.to_token_stream(), |args| quote!(#path(#(#args),*))))
            }
            _ => Err(Self::OPEN),
        }
    }
}
