//! The procedural macros behind `drr::dialect!` and `drr::rules!`.
//!
//! Depend on the `drr` crate, which documents them. This one has no stable interface.

#![forbid(unsafe_code)]

mod cfg;
mod depth;
mod diagnostics;
mod dialect;
#[cfg(test)]
mod mutation;
mod rules;
mod shape;
mod tokens;

/// Use `drr::dialect!`, which passes the path of the runtime first.
#[proc_macro]
pub fn dialect(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    dialect::expand(input.into()).into()
}

/// Use `drr::rules!`, which passes the path of the runtime first.
#[proc_macro]
pub fn rules(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    rules::expand(input.into()).into()
}
