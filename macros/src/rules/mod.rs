//! `rules!`: parse, lower to the compiler's patterns while checking, and emit.
//!
//! The macro first has to learn the ops. For each `use` it expands to a call of that dialect's hidden macro, which
//! calls it again with the dialect's shapes in front. Only the last of these calls does the work.

mod ast;
mod emit;
mod lint;
mod lower;
mod native;
mod parse;
mod rust;
mod scope;
#[cfg(test)]
mod tests;

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::cfg;
use crate::depth::check_depth;
use crate::diagnostics::Diagnostics;
use crate::shape::{DialectShape, SHAPES_MACRO};
use crate::tokens::{is_group, split_runtime_path};

pub fn expand(input: TokenStream) -> TokenStream {
    let mut tokens = input.clone().into_iter().peekable();
    let is_shapes = |token: &TokenTree| is_group(Some(token), Delimiter::Brace);
    let shapes: Vec<TokenTree> = std::iter::from_fn(|| tokens.next_if(is_shapes)).collect();
    let (krate, body) = split_runtime_path(tokens);
    if shapes.is_empty()
        && let Some(calls) = cfg::decide_next(&krate, quote!(rules), &body)
    {
        return calls;
    }

    let mut errors = Diagnostics::default();
    let items = parse::split(body.clone(), &mut errors);
    let earlier_errors = errors.len();
    let uses = parse::uses(&items, &mut errors);
    let knows_uses = errors.len() == earlier_errors;
    let structs = parse::structs(&items, &mut errors);
    // The first call declares the structs, so that they exist even if a `use` is wrong and it is also the last.
    let declared = structs.iter().filter(|_| shapes.is_empty());
    let declared: TokenStream = declared.map(|it| emit::declaration(&krate, it)).collect();
    if let Some(next) = uses.get(shapes.len()) {
        let (path, span) =
            (&next.path, next.path.segments.last().map_or_else(Span::call_site, Spanned::span));
        let callback = Ident::new(SHAPES_MACRO, span);
        return quote_spanned!(span=> #declared #path::#callback! { (#krate::__private::rules) { #input } });
    }

    let read = |group: TokenTree| syn::parse2::<Braced>(group.into()).map(|braced| braced.0);
    let shapes: Vec<DialectShape> =
        shapes.into_iter().rev().filter_map(|group| errors.ok(read(group))).collect();
    let is_usable =
        knows_uses && shapes.iter().all(|shape| !shape.has_errors) && shapes.len() == uses.len();
    let source = if errors.ok(check_depth(&body)).is_some() && is_usable {
        parse::rules_and_patterns(items, &mut errors)
    } else {
        ast::Source::default()
    };

    let scope = scope::Scope::new(&krate, &uses, &shapes, &structs, &source.patterns, &mut errors);
    let mut set = lower::Set::new(&scope, &source, &mut errors);
    lint::check(&set, &mut errors);
    let code = emit::set(&scope, &structs, &mut set);
    // rustc keeps quiet about unknown names in a module that has a `compile_error!`, so ours get their own.
    let errors = (!errors.is_empty()).then(|| errors.into_tokens()).into_iter();
    quote!(#(const _: () = { mod errors { #errors } };)* #declared #code)
}

struct Braced(DialectShape);

impl syn::parse::Parse for Braced {
    fn parse(input: syn::parse::ParseStream<'_>) -> syn::Result<Self> {
        let content;
        syn::braced!(content in input);
        content.parse().map(Braced)
    }
}
