//! `for (A, B) in [(..), ..] { rules }`: the rules are read once for each member, with its tokens in place of the names.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Token;
use syn::parse::{ParseStream, Parser};

use super::{Item, Reader, is_literal, options, split};
use crate::diagnostics::Diagnostics;
use crate::rules::ast::Options;
use crate::tokens::{
    bracketed, is_capitalised, is_group, is_lone_colon, is_member, is_punct, parenthesized,
    with_stream,
};

/// Families nest, so a few lines can ask for any number of rules.
pub(super) const MAX_ITEMS: usize = 20_000;

struct Family {
    options: Options,
    names: Vec<Ident>,
    members: Vec<Vec<TokenStream>>,
    body: TokenStream,
}

/// Shows the name of each rule as written, before any family is expanded.
pub(super) fn rule_names(items: &[Item], visit: &mut impl FnMut(&Ident)) {
    for item in items {
        let is_body = |token: &TokenTree| is_group(Some(token), Delimiter::Brace);
        if item.is("rule") {
            item.name().iter().for_each(&mut *visit);
        } else if item.is("for")
            && let Some(TokenTree::Group(body)) = item.tokens.clone().into_iter().find(is_body)
        {
            rule_names(&split(body.stream(), &mut Diagnostics::default()), visit);
        }
    }
}

impl Reader<'_> {
    pub(super) fn family(&mut self, item: Item, outer: &Options) {
        let parser = |input: ParseStream<'_>| family(input, outer);
        let Some(family) = self.errors.ok(parser.parse2(item.tokens)) else { return };
        for member in &family.members {
            let Some(fuel) = self.fuel else { return self.rules.clear() };
            let items =
                split(substitute(family.body.clone(), false, &family.names, member), self.errors);
            self.fuel = fuel.checked_sub(items.len().max(1));
            if self.fuel.is_none() {
                let span = item.keyword.map_or_else(Span::call_site, |keyword| keyword.span());
                self.errors.error(span, format!("families may declare {MAX_ITEMS} rules in all"));
                return self.rules.clear();
            }
            self.items(items, &family.options);
        }
    }
}

fn family(input: ParseStream<'_>, outer: &Options) -> syn::Result<Family> {
    fn value(input: ParseStream<'_>) -> syn::Result<TokenStream> {
        if is_literal(input) {
            return input.parse::<syn::Lit>().map(ToTokens::into_token_stream);
        }
        let path = input
            .parse::<syn::Path>()
            .map_err(|error| syn::Error::new(error.span(), "expected a path or a literal"));
        path.map(ToTokens::into_token_stream)
    }

    let options = options::parse(input, outer)?;
    input.parse::<Token![for]>()?;
    let is_tuple = input.peek(syn::token::Paren);
    let names: Vec<Ident> =
        if is_tuple { parenthesized(input, |input| input.parse())? } else { vec![input.parse()?] };
    input.parse::<Token![in]>()?;
    let members = bracketed(input, |input| {
        let span = super::next_span(input);
        let member = if is_tuple { parenthesized(input, value)? } else { vec![value(input)?] };
        if member.len() == names.len() {
            return Ok(member);
        }
        Err(syn::Error::new(
            span,
            format!(
                "expected {} items, one for each name, but there are {}",
                names.len(),
                member.len()
            ),
        ))
    })?;
    let content;
    syn::braced!(content in input);
    let body = content.parse()?;
    input.parse::<Option<Token![;]>>()?;
    Ok(Family { options, names, members, body })
}

/// Whether braces that follow `before` hold the fields of an op or a struct.
fn are_fields(before: &[TokenTree]) -> bool {
    let operands = usize::from(is_group(before.last(), Delimiter::Parenthesis));
    match before.iter().rev().nth(operands) {
        Some(TokenTree::Ident(head)) => is_capitalised(head) && head != "Some" && head != "None",
        Some(TokenTree::Literal(_)) => operands == 1,
        _ => false,
    }
}

/// `tokens` with a member's items in place of the names, but for the names of rules and fields.
fn substitute(
    tokens: TokenStream,
    in_fields: bool,
    names: &[Ident],
    member: &[TokenStream],
) -> TokenStream {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let replace = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => {
            let in_fields = group.delimiter() == Delimiter::Brace && are_fields(&tokens[..at]);
            with_stream(group, substitute(group.stream(), in_fields, names, member)).into()
        }
        TokenTree::Ident(word) if let Some(index) = names.iter().position(|name| name == word) => {
            let (before, next, item) = (tokens[..at].last(), tokens.get(at + 1), &member[index]);
            let follows_rule = matches!(before, Some(TokenTree::Ident(word)) if word == "rule");
            let is_key = in_fields && (before.is_none() || is_punct(before, ','));
            if is_member(&tokens, at) || ((is_key || follows_rule) && is_lone_colon(next)) {
                quote!(#word)
            } else if is_key && (next.is_none() || is_punct(next, ',')) {
                quote!(#word: #item)
            } else {
                item.clone()
            }
        }
        _ => token.to_token_stream(),
    };
    tokens.iter().enumerate().map(replace).collect()
}
