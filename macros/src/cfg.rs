//! `#[cfg]` and `#[cfg_attr]`.
//!
//! A macro cannot evaluate a condition, but rustc can choose between two calls of the macro. So for one condition after
//! another, the macro expands to a call in which it is spelled `true` and a call in which it is spelled `false`. The
//! parsers see only `#[cfg(true)]` and `#[cfg(false)]`.

use std::collections::HashSet;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use crate::depth::check_depth;
use crate::tokens::{is_punct, with_stream};

/// Each takes one of the 128 levels of macro calls that rustc allows.
const MAX_CONDITIONS: usize = 64;

/// The two calls of `callback` that decide the first open condition in `input`, if there is one.
pub fn decide_next(
    krate: &TokenStream,
    callback: TokenStream,
    input: &TokenStream,
) -> Option<TokenStream> {
    let conditions = open_conditions(input);
    let condition = conditions.first()?;
    if let Err(error) = check_depth(input).and_then(|()| check_count(&conditions)) {
        return Some(error.into_compile_error());
    }
    let [on, off] = [true, false].map(|holds| decide(input.clone(), &condition.to_string(), holds));
    Some(quote! {
        #[cfg(#condition)]
        #krate::__private::#callback! { #krate; #on }
        #[cfg(not(#condition))]
        #krate::__private::#callback! { #krate; #off }
    })
}

/// Whether the brackets of an attribute hold a `cfg`, and if so whether that keeps what follows.
pub fn outcome(brackets: &TokenTree) -> Option<bool> {
    let attribute = Conditional::read(brackets).filter(|it| it.attributes.is_none())?;
    Some(attribute.condition.to_string() != "false")
}

/// A `cfg` or a `cfg_attr`.
struct Conditional {
    condition: TokenStream,
    /// For a `cfg_attr`, the tokens after its first comma.
    attributes: Option<Vec<TokenTree>>,
}

impl Conditional {
    fn read(brackets: &TokenTree) -> Option<Conditional> {
        let TokenTree::Group(brackets) = brackets else { return None };
        let inside: Vec<TokenTree> = brackets.stream().into_iter().collect();
        let (name, arguments) = match inside.as_slice() {
            // A `$meta` from a `macro_rules!` around this macro.
            [meta @ TokenTree::Group(it)] if it.delimiter() == Delimiter::None => {
                return Self::read(meta);
            }
            [TokenTree::Ident(name), TokenTree::Group(arguments)] => (name, arguments),
            _ => return None,
        };
        let mut arguments = arguments.stream().into_iter();
        let condition =
            arguments.by_ref().take_while(|token| !is_punct(Some(token), ',')).collect();
        let rest: Vec<TokenTree> = arguments.collect();
        match name.to_string().as_str() {
            "cfg" if rest.is_empty() => Some(Conditional { condition, attributes: None }),
            "cfg_attr" => Some(Conditional { condition, attributes: Some(rest) }),
            _ => None,
        }
    }

    fn is_open(&self) -> bool {
        self.attributes.is_some()
            || !["true", "false"].contains(&self.condition.to_string().as_str())
    }

    /// What takes the place of the `#` and its brackets.
    fn decided(self, holds: bool, brackets: &Group) -> TokenStream {
        let span = brackets.span();
        let Some(attributes) = self.attributes else {
            return quote_spanned!(span=> #[cfg(#holds)]);
        };
        let attributes = attributes
            .split(|token| is_punct(Some(token), ','))
            .filter(|it| holds && !it.is_empty());
        attributes.map(|attribute| quote_spanned!(span=> #[#(#attribute)*])).collect()
    }
}

fn open_conditions(input: &TokenStream) -> Vec<TokenStream> {
    let (mut found, mut pending) = (Vec::new(), vec![input.clone()]);
    while let Some(tokens) = pending.pop() {
        let mut after_hash = false;
        for token in tokens {
            if after_hash
                && let Some(attribute) = Conditional::read(&token).filter(Conditional::is_open)
            {
                found.push(attribute.condition);
            } else if let TokenTree::Group(group) = &token {
                pending.push(group.stream());
            }
            after_hash = is_punct(Some(&token), '#');
        }
    }
    found
}

fn check_count(conditions: &[TokenStream]) -> syn::Result<()> {
    let mut seen = HashSet::new();
    match conditions.iter().filter(|it| seen.insert(it.to_string())).nth(MAX_CONDITIONS) {
        Some(extra) => Err(syn::Error::new_spanned(
            extra,
            format!("one macro can have {MAX_CONDITIONS} different conditions"),
        )),
        None => Ok(()),
    }
}

fn decide(tokens: TokenStream, condition: &str, holds: bool) -> TokenStream {
    let mut out = Vec::new();
    for token in tokens {
        let attribute = is_punct(out.last(), '#').then(|| Conditional::read(&token)).flatten();
        match (&token, attribute) {
            (TokenTree::Group(brackets), Some(attribute))
                if attribute.condition.to_string() == condition =>
            {
                out.pop();
                out.extend(attribute.decided(holds, brackets));
            }
            // A new group in place of a `$fragment` would lose what rustc knows of it.
            (TokenTree::Group(group), None) if !open_conditions(&group.stream()).is_empty() => {
                out.push(with_stream(group, decide(group.stream(), condition, holds)))
            }
            _ => out.push(token),
        }
    }
    out.into_iter().collect()
}
