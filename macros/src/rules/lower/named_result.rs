//! A named pattern in a result, where it builds what it would match.

use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::Lowerer;
use super::item::Item;
use super::named::Use;
use super::pattern::constant_kind;
use crate::rules::ast::{self, Call, Expr, ExprKind, Head, NamedPattern, PatKind, TypeExpr};

impl<'s> Lowerer<'s, '_> {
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
        let built = if !named.guard.is_empty() {
            Err("has a guard")
        } else if !call.fields.is_empty() || call.rest.is_some() {
            Err("has no fields")
        } else {
            Builds { named, arguments: &arguments }.expr(body)
        };
        match built {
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
