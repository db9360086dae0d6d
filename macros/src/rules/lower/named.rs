//! Named patterns: each use is expanded with names of its own, and its arguments in place of its parameters.

use drr_compiler::pattern::Pat;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

use super::op_pattern::Wanted;
use super::pattern::Subject;
use super::{Env, Lowerer, RULE};
use crate::diagnostics::counted;
use crate::rules::ast::{self, CallPat, Condition, Head, NamedPattern, ParamKind, PatKind};
use crate::rules::native::Output;
use crate::rules::rust::bound_by;
use crate::tokens::plain_name;

/// One use of a named pattern, or else the rule itself.
#[derive(Default)]
pub struct Use<'s> {
    pub pattern: Option<&'s NamedPattern>,
    pub arguments: Vec<ast::Pat>,
    pub caller: Env,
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
    pub(super) fn usable(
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
}
