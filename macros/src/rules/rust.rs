//! Reading the Rust code in a rule as tokens: which names it mentions and binds, and how it can end.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};

use crate::tokens::{is_capitalised, is_member, is_punct, plain_name};

fn each_token(tokens: TokenStream, visit: &mut impl FnMut(&[TokenTree], usize)) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => each_token(group.stream(), visit),
            _ => visit(&tokens, at),
        }
    }
}

/// Every name that the code may read, those in format strings included.
pub fn mentioned(code: TokenStream) -> Vec<String> {
    let mut names = Vec::new();
    each_token(code, &mut |tokens, at| match &tokens[at] {
        TokenTree::Ident(ident) if !is_member(tokens, at) => names.push(plain_name(ident)),
        TokenTree::Literal(literal) => {
            let name = |after_brace: &str| after_brace.split(['}', ':']).next().map(str::to_owned);
            names.extend(literal.to_string().split('{').skip(1).filter_map(name));
        }
        _ => {}
    });
    names.sort_unstable();
    names.dedup();
    names
}

/// The names that a Rust pattern binds.
pub fn bound_by(pattern: TokenStream) -> Vec<Ident> {
    let mut names = Vec::new();
    each_token(pattern, &mut |tokens, at| {
        let next = tokens.get(at + 1);
        if let TokenTree::Ident(ident) = &tokens[at]
            && !is_capitalised(ident)
            && !["_", "ref", "mut", "true", "false"].iter().any(|word| ident == word)
            && !is_member(tokens, at)
            && !(is_punct(next, ':')
                || is_punct(next, '!')
                || matches!(next, Some(TokenTree::Group(_))))
            && !names.contains(ident)
        {
            names.push(ident.clone());
        }
    });
    names
}

/// The first use of `word`. A binding that the macro makes must have its span to be seen from it.
pub fn span_of(word: &str, code: TokenStream) -> Option<Span> {
    let mut found = None;
    each_token(code, &mut |tokens, at| match &tokens[at] {
        TokenTree::Ident(ident) if found.is_none() && ident == word => found = Some(ident.span()),
        _ => {}
    });
    found
}

/// Whether the code can leave early, and so decline the match.
pub fn can_decline(code: TokenStream) -> bool {
    let mut found = false;
    each_token(code, &mut |tokens, at| {
        found |= is_punct(tokens.get(at), '?')
            || matches!(&tokens[at], TokenTree::Ident(it) if it == "return");
    });
    found
}

/// Whether the code ends in a call whose type comes from where its value goes.
pub fn is_open_ended(code: &TokenStream) -> bool {
    let tokens: Vec<TokenTree> = code.clone().into_iter().collect();
    matches!(tokens.as_slice(), [.., TokenTree::Ident(method), TokenTree::Group(_)]
        if ["into", "collect", "sum", "product"].iter().any(|it| method == it))
}
