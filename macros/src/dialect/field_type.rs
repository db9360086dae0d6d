//! The type of a field as written, and the Rust types that read it.

use std::fmt;

use proc_macro2::TokenStream;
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

/// The two Rust types of a field.
pub struct RustTypes {
    /// Implements `AttrConstraint`, and has no free lifetime.
    pub constraint: TokenStream,
    /// Its view, with the lifetime `'a`.
    pub view: TokenStream,
}

impl FieldType {
    pub fn rust_types(&self, krate: &TokenStream) -> RustTypes {
        let mut types = self.item_types(krate);
        for depth in 0..self.lists {
            let item = &types.constraint;
            types = if depth == 0 && self.path.is_ident("i64") {
                RustTypes { constraint: quote!(#krate::field::I64List), view: quote!(&'a [i64]) }
            } else {
                RustTypes {
                    constraint: quote!(#krate::field::ListOf<#item>),
                    view: quote!(#krate::field::List<'a, #item>),
                }
            };
        }
        types
    }

    /// Whether the name is that of a field type which needs no import.
    pub fn is_builtin(&self) -> bool {
        builtin(&self.path, &TokenStream::new()).is_some()
    }

    fn item_types(&self, krate: &TokenStream) -> RustTypes {
        let path = &self.path;
        match self.declared {
            Some(Keyword::Enum | Keyword::Flags) => owned(quote!(#path)),
            Some(_) => borrowed(quote!(#path)),
            None => builtin(path, krate).unwrap_or_else(|| {
                let constraint = quote_spanned!(path.span()=> #krate::def::support::Elided<fn(&'static ()) -> #path>);
                let view = quote_spanned!(path.span()=> <#constraint as #krate::field::AttrConstraint>::View<'a>);
                RustTypes { constraint, view }
            }),
        }
    }
}

fn owned(ty: TokenStream) -> RustTypes {
    RustTypes { constraint: ty.clone(), view: ty }
}

fn borrowed(ty: TokenStream) -> RustTypes {
    RustTypes { constraint: quote!(#ty<'static>), view: quote!(#ty<'a>) }
}

fn builtin(path: &Path, krate: &TokenStream) -> Option<RustTypes> {
    let viewed = |constraint, view| RustTypes { constraint, view };
    let name = path.get_ident()?.to_string();
    Some(match name.as_str() {
        "bool" | "i8" | "i16" | "i32" | "i64" | "u8" | "u16" | "u32" | "u64" | "usize" | "f32"
        | "f64" => owned(quote!(#path)),
        "i1" => owned(quote!(bool)),
        "index" => viewed(quote!(#krate::constraint::Index), quote!(i64)),
        "ui8" | "ui16" | "ui32" | "ui64" => owned(primitive("u", &name)),
        "si8" | "si16" | "si32" | "si64" => {
            let width = name[2..].parse::<TokenStream>().ok()?;
            viewed(quote!(#krate::constraint::Signed<#width>), primitive("i", &name))
        }
        "String" => viewed(quote!(::std::string::String), quote!(&'a str)),
        "Symbol" => viewed(quote!(#krate::field::Symbol), quote!(&'a str)),
        "Unit" => viewed(quote!(#krate::field::Unit), quote!(())),
        "Typed" => viewed(quote!(#krate::field::Typed), quote!(#krate::Attribute<'a>)),
        "Int" | "Float" => owned(quote!(#krate::#path)),
        "Any" | "Attribute" => borrowed(quote!(#krate::Attribute)),
        "Type" => borrowed(quote!(#krate::Type)),
        "FunctionType" | "SymbolRef" | "DenseElements" | "DenseArray" | "Dictionary"
        | "AffineMap" => borrowed(quote!(#krate::builtin::#path)),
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
