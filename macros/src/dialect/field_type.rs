//! The type of a field as written, and the Rust types that read it.

use std::fmt;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Path, bracketed, token};

use super::ast::Keyword;
use super::parse::peek_word;

pub struct FieldType {
    /// How many pairs of `[ ]` are around the name.
    pub lists: usize,
    pub path: Path,
    /// The kind of item, if the dialect declares the name. Set by the checker.
    pub declared: Option<Keyword>,
}

const MAX_LISTS: usize = 4;

impl Parse for FieldType {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if input.peek(token::Bracket) {
            let inner;
            let brackets = bracketed!(inner in input);
            let item: FieldType = inner.parse()?;
            if item.lists == MAX_LISTS {
                return Err(syn::Error::new(
                    brackets.span.join(),
                    format!("lists nest at most {MAX_LISTS} deep"),
                ));
            }
            return Ok(FieldType { lists: item.lists + 1, ..item });
        }
        if peek_word(input, "Option") {
            return Err(input.error("only a whole field can be optional"));
        }
        if peek_word(input, "str") {
            return Err(input.error("text is written `String`"));
        }
        if peek_word(input, "Vec") {
            return Err(input.error("a list is written `[T]`"));
        }
        if input.fork().call(Path::parse_mod_style).is_err() {
            return Err(
                input.error("expected the type of a field, such as `i64`, `String` or `[Type]`")
            );
        }
        Ok(FieldType { lists: 0, path: input.parse()?, declared: None })
    }
}

/// The Rust types of a field, for use where the runtime is in scope as `__drr`.
pub struct RustTypes {
    /// Implements `AttrConstraint`, and has no free lifetime.
    pub constraint: TokenStream,
    /// Its view, with the lifetime `'a`.
    pub view: TokenStream,
    /// Uses of that impl, where `read` is of the local `attr`. They have the user's span, so that rustc reports a missing impl once.
    pub read: TokenStream,
    pub accepts: TokenStream,
    pub spelling: TokenStream,
}

/// A constraint and its view.
type Pair = (TokenStream, TokenStream);

impl FieldType {
    pub fn rust_types(&self) -> RustTypes {
        let (path, span) = (&self.path, self.path.span());
        let items = |constraint: &TokenStream| quote_spanned!(span=> <#constraint as __drr::field::AttrConstraint>);
        let (mut constraint, mut view) = match self.declared {
            Some(Keyword::Enum | Keyword::Flags) => owned(quote!(#path)),
            Some(_) => borrowed(quote!(#path)),
            None => builtin(path).unwrap_or_else(|| {
                let constraint =
                    quote_spanned!(span=> __drr::def::support::Elided<fn(&'static ()) -> #path>);
                let items = items(&constraint);
                (constraint, quote_spanned!(span=> #items::View<'a>))
            }),
        };
        for depth in 0..self.lists {
            (constraint, view) = match depth == 0 && path.is_ident("i64") {
                true => (quote!(__drr::field::I64List), quote!(&'a [i64])),
                false => (
                    quote_spanned!(span=> __drr::field::ListOf<#constraint>),
                    quote!(__drr::field::List<'a, #constraint>),
                ),
            };
        }
        let items = items(&constraint);
        let (attr, spelling) =
            (Ident::new("attr", Span::mixed_site()), quote_spanned!(span=> #items::SPELLING));
        let read = quote_spanned!(span=> #items::read(#attr));
        let accepts = quote_spanned!(span=> |#attr| #read.is_some());
        RustTypes { constraint, view, read, accepts, spelling }
    }

    /// Whether the name is that of a field type which needs no import.
    pub fn is_builtin(&self) -> bool {
        builtin(&self.path).is_some()
    }
}

fn owned(ty: TokenStream) -> Pair {
    (ty.clone(), ty)
}

fn borrowed(ty: TokenStream) -> Pair {
    (quote!(#ty<'static>), quote!(#ty<'a>))
}

fn builtin(path: &Path) -> Option<Pair> {
    let name = path.get_ident()?.to_string();
    Some(match name.as_str() {
        "bool" | "i8" | "i16" | "i32" | "i64" | "u8" | "u16" | "u32" | "u64" | "usize" | "f32"
        | "f64" => owned(quote!(#path)),
        "i1" => owned(quote!(bool)),
        "index" => (quote!(__drr::constraint::Index), quote!(i64)),
        "ui8" | "ui16" | "ui32" | "ui64" => owned(primitive("u", &name)),
        "si8" | "si16" | "si32" | "si64" => {
            let width = name[2..].parse::<TokenStream>().ok()?;
            (quote!(__drr::constraint::Signed<#width>), primitive("i", &name))
        }
        "String" => (quote!(::std::string::String), quote!(&'a str)),
        "Symbol" => (quote!(__drr::field::Symbol), quote!(&'a str)),
        "Unit" => (quote!(__drr::field::Unit), quote!(())),
        "Typed" => (quote!(__drr::field::Typed), quote!(__drr::Attribute<'a>)),
        "Int" | "Float" => owned(quote!(__drr::#path)),
        "Any" | "Attribute" => borrowed(quote!(__drr::Attribute)),
        "Type" => borrowed(quote!(__drr::Type)),
        "FunctionType" | "SymbolRef" | "DenseElements" | "DenseArray" | "Dictionary"
        | "AffineMap" => borrowed(quote!(__drr::builtin::#path)),
        _ => return None,
    })
}

/// The Rust integer with the width of `ui32` or `si32`.
fn primitive(prefix: &str, name: &str) -> TokenStream {
    quote::format_ident!("{prefix}{}", name[2..]).into_token_stream()
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.path.to_token_stream().to_string().replace(' ', "");
        write!(f, "{}{name}{}", "[".repeat(self.lists), "]".repeat(self.lists))
    }
}
