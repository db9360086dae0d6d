//! Cutting the input into items, so that a syntax error in one hides none in the others.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::quote_spanned;

use crate::cfg;
use crate::diagnostics::Diagnostics;
use crate::tokens::{is_group, is_punct};

pub(super) const KEYWORDS: [&str; 5] = ["use", "struct", "rule", "pattern", "for"];

/// The tokens of one item, with its attributes.
pub struct Item {
    pub(super) keyword: Option<Ident>,
    pub(super) tokens: TokenStream,
    /// `#[cfg]` leaves it out. Only a struct is kept then, so that a set is not blamed for having none.
    pub(super) is_off: bool,
}

impl Item {
    pub(super) fn is(&self, keyword: &str) -> bool {
        self.keyword.as_ref().is_some_and(|own| own == keyword)
    }

    /// The word after the keyword.
    pub(super) fn name(&self) -> Option<Ident> {
        let word = |token| if let TokenTree::Ident(word) = token { Some(word) } else { None };
        self.tokens.clone().into_iter().filter_map(word).skip_while(|it| it == "pub").nth(1)
    }
}

/// An item that lacks its `;` is reported, and given one.
pub fn split(body: TokenStream, errors: &mut Diagnostics) -> Vec<Item> {
    let mut tokens: Vec<TokenTree> = Vec::new();
    for token in body {
        let is_between = tokens.is_empty() || is_closed(&tokens);
        match token {
            // An `$item` from a `macro_rules!` around this macro.
            TokenTree::Group(group) if is_between && group.delimiter() == Delimiter::None => {
                tokens.extend(group.stream())
            }
            other => tokens.push(other),
        }
    }
    let (mut items, mut rest) = (Vec::new(), tokens.as_slice());
    while !rest.is_empty() {
        let (keyword, length) = first_item(rest);
        let mut own = rest[..length].to_vec();
        rest = &rest[length..];
        if let Some(span) = own.last().filter(|_| !is_closed(&own)).map(TokenTree::span) {
            let comma = own.pop_if(|last| is_punct(Some(last), ','));
            errors.error(
                span,
                if comma.is_some() { "expected `;`" } else { "expected `;` after this" },
            );
            own.extend(quote_spanned!(span=> ;));
        }
        let mut attributes =
            own.as_chunks().0.iter().take_while(|[hash, _]| is_punct(Some(hash), '#'));
        let is_off = attributes.any(|[_, group]| cfg::outcome(group) == Some(false));
        if own.len() > 1 && (!is_off || keyword.as_ref().is_some_and(|word| word == "struct")) {
            items.push(Item { keyword, tokens: own.into_iter().collect(), is_off });
        }
    }
    items
}

fn is_closed(tokens: &[TokenTree]) -> bool {
    is_punct(tokens.last(), ';') || is_group(tokens.last(), Delimiter::Brace)
}

/// The keyword and the length of the item that `tokens` start with.
fn first_item(tokens: &[TokenTree]) -> (Option<Ident>, usize) {
    let word = |at: usize| {
        if let Some(TokenTree::Ident(word)) = tokens.get(at) { Some(word) } else { None }
    };
    let is_fresh_word =
        |at: usize| word(at).is_some_and(|it| it != "if" && it != "else" && it != "as");
    // `end` is after the last token that is not part of an attribute.
    let (mut keyword, mut end) = (None::<&Ident>, 0);
    for (at, token) in tokens.iter().enumerate() {
        let is_keyword =
            word(at).is_some_and(|it| it == "pub" || KEYWORDS.iter().any(|known| it == known));
        if keyword.is_some() && is_keyword && is_fresh_word(at + 1) {
            return (keyword.cloned(), end);
        }
        keyword = keyword.or(word(at).filter(|it| *it != "pub"));
        // After braces, a word or an attribute can only start the next item.
        let is_followed = is_fresh_word(at + 1) || is_punct(tokens.get(at + 1), '#');
        if is_punct(Some(token), ';') || (is_group(Some(token), Delimiter::Brace) && is_followed) {
            return (keyword.cloned(), at + 1);
        }
        if !tokens[at.saturating_sub(1)..=at].iter().any(|it| is_punct(Some(it), '#'))
            || word(at).is_some()
        {
            end = at + 1;
        }
    }
    (keyword.cloned(), tokens.len())
}
