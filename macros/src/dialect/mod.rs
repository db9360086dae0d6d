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

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;

use crate::cfg;
use crate::depth::check_depth;
use crate::tokens::split_runtime_path;

/// Expands `$crate; mod name { .. }`.
pub fn expand(input: TokenStream) -> TokenStream {
    let (krate, input) = split_runtime_path(input.into_iter());
    if let Some(calls) = cfg::decide_next(&krate, quote!(dialect), &input) {
        return calls;
    }
    match check_depth(&input).and_then(|()| parse::dialect.parse2(input)) {
        Ok(None) => TokenStream::new(),
        Ok(Some(mut dialect)) => {
            let shape = check::check(&mut dialect);
            emit::emit(&krate, dialect, &shape)
        }
        Err(error) => error.into_compile_error(),
    }
}
