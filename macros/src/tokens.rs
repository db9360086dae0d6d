//! Small questions about tokens, and the lists that both grammars have.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use syn::Token;
use syn::parse::ParseStream;

pub fn is_punct(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == wanted)
}

pub fn is_group(token: Option<&TokenTree>, wanted: Delimiter) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == wanted)
}

/// A `:` that is not half of a `::`.
pub fn is_lone_colon(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == ':' && punct.spacing() == Spacing::Alone)
}

/// Whether the token at `at` follows the `.` of a field or method, or a `::`.
pub fn is_member(tokens: &[TokenTree], at: usize) -> bool {
    let before = |distance: usize| at.checked_sub(distance).and_then(|at| tokens.get(at));
    (is_punct(before(1), '.') && !is_punct(before(2), '.'))
        || (is_punct(before(1), ':') && is_punct(before(2), ':'))
}

/// The name without any `r#`.
pub fn plain_name(ident: &Ident) -> String {
    let name = ident.to_string();
    name.strip_prefix("r#").map(str::to_owned).unwrap_or(name)
}

/// As in Rust, a name that starts with a capital is not one to bind.
pub fn is_capitalised(ident: &Ident) -> bool {
    plain_name(ident).starts_with(char::is_uppercase)
}

pub fn with_stream(group: &Group, stream: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), stream);
    new.set_span(group.span());
    new.into()
}

/// A path, with each token's span changed.
pub fn placed(path: TokenStream, span: impl Fn(Span) -> Span) -> TokenStream {
    let place = |mut token: TokenTree| {
        token.set_span(span(token.span()));
        token
    };
    path.into_iter().map(place).collect()
}

/// The runtime's path, which `drr`'s own macros put before a `;`, and the user's tokens after that.
pub fn split_runtime_path(
    mut input: impl Iterator<Item = TokenTree>,
) -> (TokenStream, TokenStream) {
    (input.by_ref().take_while(|token| !is_punct(Some(token), ';')).collect(), input.collect())
}

/// Items with commas between, up to the end of `input`.
pub fn comma_separated<T>(
    input: ParseStream<'_>,
    mut item: impl FnMut(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(item(input)?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(items)
}

macro_rules! lists {
    ($($brackets:ident),*) => {$(
        /// Items with commas between, in that kind of brackets.
        pub fn $brackets<T>(
            input: ParseStream<'_>,
            item: impl FnMut(ParseStream<'_>) -> syn::Result<T>,
        ) -> syn::Result<Vec<T>> {
            let content;
            syn::$brackets!(content in input);
            comma_separated(&content, item)
        }
    )*};
}
lists!(parenthesized, bracketed, braced);
