//! `dialect!`: parse, check, emit.
//!
//! Each item collects its own errors. One that has any becomes a type that holds its error, which silences whatever
//! mentions it, and the other items are emitted as usual.

mod ast;
mod check;
mod emit;
mod field_type;
mod format;
mod options;
mod parse;
mod signature;
#[cfg(test)]
mod tests;

use proc_macro2::{TokenStream, TokenTree};

use crate::diagnostics::check_depth;

/// Expands `$crate; mod name { .. }`.
pub fn expand(input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let krate: TokenStream = input
        .by_ref()
        .take_while(|token| !matches!(token, TokenTree::Punct(p) if p.as_char() == ';'))
        .collect();
    let input: TokenStream = input.collect();
    match check_depth(&input).and_then(|()| syn::parse2::<ast::Dialect>(input)) {
        Ok(mut dialect) => {
            let shape = check::check(&mut dialect);
            emit::emit(&krate, dialect, &shape)
        }
        Err(error) => error.into_compile_error(),
    }
}
