//! The dialect! and rules! macros of drr.

#![forbid(unsafe_code)]

mod diagnostics;
mod dialect;
mod shape;

/// Use `drr::dialect!`, which passes the path of the runtime first.
#[proc_macro]
pub fn dialect(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    dialect::expand(input.into()).into()
}
