//! Values in a result that Rust gives: from a helper, or from an expression.

use drr_compiler::pattern::{Checks, Sort, Var};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::build::Use;
use super::capture::Captures;
use super::item::Item;
use super::result::Place;
use super::{Lowerer, RULE};
use crate::rules::ast::{self, ExprKind};
use crate::rules::native::Code;
use crate::rules::rust::mentioned;

impl<'s> Lowerer<'s, '_> {
    /// An item of a list from Rust, which must have `count` items if that is given.
    pub(super) fn returned_item(&mut self, list: Var, index: u32, count: Option<u32>) -> Item<'s> {
        let var =
            self.pending_native(Sort::Value, Captures::late(), Code::Item(index, count), &[list]);
        self.opaque_value(var)
    }

    pub(super) fn rust_values(&mut self, code: &TokenStream) -> Item<'s> {
        let mut captures = Captures::default();
        let expr = self.capture(RULE, code.clone(), &mut captures);
        self.rewrite.require(Checks::DOMINANCE);
        self.is_guarded = true;
        Item::Returned(self.pending_native(Sort::Values, captures, Code::Values(expr), &[]))
    }

    pub(super) fn helper(
        &mut self,
        function: &TokenStream,
        args: &[ast::Expr],
        place: Place<'_, 's>,
    ) -> Item<'s> {
        let (mut captures, mut passed) = (Captures::handles(), Vec::new());
        for arg in args {
            // Helpers nest, and an inner one has added a variable and a native by the time that it ends.
            let (vars, natives, position) =
                (self.rule.vars.len(), self.natives.len(), passed.len());
            let name = format_ident!(
                "argument{vars}_{natives}_{position}",
                span = Span::mixed_site().located_at(arg.span)
            );
            let item = match &arg.kind {
                ExprKind::Literal(literal) => {
                    passed.push(literal.tokens.clone());
                    continue;
                }
                // A constant or an enum's case.
                ExprKind::Call(call) if let Some(path) = self.rust_path(call) => {
                    passed.push(path.to_token_stream());
                    continue;
                }
                // In the call itself, it gets its type from the parameter.
                ExprKind::Rust(code)
                    if mentioned(code.clone()).iter().all(|it| self.lookup(RULE, it).is_none()) =>
                {
                    passed.push(code.clone());
                    continue;
                }
                ExprKind::Rust(code) => {
                    self.rust_let(&name, code);
                    self.read(&name)
                }
                ExprKind::Name(own) => self.read(own),
                _ => self.item(arg, Place::new(Use::One)),
            };
            let name = match (&arg.kind, &item) {
                (ExprKind::Name(own), Item::Rust { .. }) => own.clone(),
                _ => name,
            };
            let written = match &arg.kind {
                ExprKind::Name(own) => own.to_token_stream(),
                ExprKind::Rust(code) => code.clone(),
                _ => quote!(..),
            };
            captures.aliases.push((name.clone(), written));
            passed.push(match &item {
                Item::Values(..) => quote!(&#name),
                Item::Other(_, sort) if sort.item().is_some() => quote!(&#name),
                _ => name.to_token_stream(),
            });
            self.capture_item(name, &item, &mut captures);
        }
        let location = self.location_of(place);
        self.rewrite.require(Checks::DOMINANCE.and(Checks::VERIFY));
        (self.rule.looks_around, self.is_guarded) = (true, true);
        Item::Returned(self.pending_native(
            Sort::Values,
            captures,
            Code::Helper(function.clone(), passed),
            &[location],
        ))
    }

    /// The path of a call that is nothing but a path, and names no op or pattern.
    fn rust_path<'c>(&self, call: &'c ast::Call) -> Option<&'c syn::Path> {
        let ast::Head::Path(path) = &call.head else { return None };
        let is_bare = call.args.is_empty() && call.fields.is_empty() && call.rest.is_none();
        (is_bare && self.scope.pattern(&call.head).is_none() && self.scope.op(path).is_err())
            .then_some(path)
    }
}
