//! Spelling a checked dialect out as Rust.
//!
//! The module holds only the types. Their impls and the static definitions go in an anonymous constant beside it, so
//! that the user's names resolve in the scope around the macro, even inside a function.

mod enums;
mod format;
mod op;
mod parametric;
mod view;

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Expr};

use super::ast::{Body, Dialect, Field, Item, Keyword};
use super::field_type::RustTypes;
use crate::diagnostics::Diagnostics;
use crate::shape::{DialectShape, SHAPES_MACRO};

/// What every item's code refers to.
struct Emitter<'a> {
    krate: &'a TokenStream,
    module: &'a Ident,
    /// The dialect's name in text.
    name: &'a str,
    /// The name in text of each item, by its Rust name.
    names: HashMap<String, String>,
}

/// One item's code.
struct Code {
    /// For the dialect's module.
    declaration: TokenStream,
    /// For the anonymous constant.
    definition: TokenStream,
}

pub fn emit(krate: &TokenStream, dialect: Dialect, shape: &DialectShape) -> TokenStream {
    let Dialect { docs, visibility, ident: module, items, errors, compatible, constants, .. } =
        dialect;
    let names = items.iter().map(|item| (item.ident.to_string(), item.full_name.clone())).collect();
    let emitter = Emitter { krate, module: &module, name: &shape.name, names };
    let imports: Vec<Ident> = items
        .iter()
        .filter(|item| item.keyword != Keyword::Op)
        .map(|item| item.ident.clone())
        .collect();

    let (mut declarations, mut definitions) = (errors.into_tokens(), TokenStream::new());
    let (mut ops, mut types, mut attrs, mut constant) = (Vec::new(), Vec::new(), Vec::new(), None);
    for (index, item) in items.into_iter().enumerate() {
        let def = format_ident!("__DRR_{index}");
        let (code, list) = match &item.body {
            Some(Body::Op(op))
                if item.errors.is_empty()
                    && let Some(shape) = &op.shape =>
            {
                constant = constant.or(op.constant.as_ref().map(|_| def.clone()));
                (emitter.op(&item, op, shape, &def), Some(&mut ops))
            }
            Some(Body::Enum(body)) if item.errors.is_empty() => {
                (emitter.enumeration(&item, body, &def), body.repr.is_none().then_some(&mut attrs))
            }
            Some(Body::Parametric(body)) if item.errors.is_empty() => {
                let list = if item.keyword == Keyword::Type { &mut types } else { &mut attrs };
                (emitter.parametric(&item, body, &def), Some(list))
            }
            _ => (failed(&item.ident, item.keyword, item.errors), None),
        };
        declarations.extend(code.declaration);
        definitions.extend(code.definition);
        list.into_iter().for_each(|list| list.push(def.clone()));
    }

    let name = &shape.name;
    let docs = documentation(&docs, &format!("The `{name}` dialect."));
    let shapes = shapes_macro(shape);
    let compatible = option(compatible.map(|hook| quote!(#hook)));
    let constants = match constants {
        Some(path) => {
            quote_spanned!(path.span()=> {
                let constants = #path::Dialect::DEF.constants;
                ::core::assert!(constants.is_some(), "this dialect has no `#[constant]` op");
                constants
            })
        }
        None => option(constant.map(|def| quote!(&#def))),
    };
    let allow = quote! {
        #[allow(dead_code, unused_imports, unreachable_pub, non_local_definitions, non_snake_case, non_upper_case_globals)]
        #[allow(unused_qualifications, elided_lifetimes_in_paths, clippy::all, clippy::pedantic, clippy::nursery)]
    };
    quote! {
        #docs
        #allow
        #visibility mod #module {
            /// The dialect, to add to a context with `Context::with`.
            #[derive(Clone, Copy, Debug, Default)]
            pub struct Dialect;

            #declarations
            #shapes
        }

        #allow
        const _: () = {
            use #krate as __drr;
            use #module::{#(#imports),*};

            static __DRR_DIALECT: #krate::def::DialectDef = #krate::def::DialectDef {
                name: #name,
                ops: &[#(&#ops),*],
                types: &[#(&#types),*],
                attrs: &[#(&#attrs),*],
                constants: #constants,
                compatible: #compatible,
            };

            impl #module::Dialect {
                /// The dialect's definition.
                pub const DEF: &'static #krate::def::DialectDef = &__DRR_DIALECT;
            }

            impl #krate::def::Dialect for #module::Dialect {
                fn def(&self) -> &'static #krate::def::DialectDef {
                    &__DRR_DIALECT
                }
            }

            #definitions
        };
    }
}

/// A type that holds the first error. rustc says nothing more of code that uses such a type.
fn failed(ident: &Ident, keyword: Keyword, errors: Diagnostics) -> Code {
    let mut errors = errors.into_errors().map(syn::Error::into_compile_error);
    let lifetime = (!matches!(keyword, Keyword::Enum | Keyword::Flags)).then(|| quote!(<'a>));
    let first = errors.next();
    Code {
        declaration: quote!(#[allow(non_camel_case_types)] pub type #ident #lifetime = [(); #first]; #(#errors)*),
        definition: TokenStream::new(),
    }
}

/// The macro that hands the shapes to `rules!`. It is exported at the crate's root, so its name must be unique.
fn shapes_macro(shape: &DialectShape) -> TokenStream {
    let name = format_ident!("{SHAPES_MACRO}");
    let identity = (&shape.name, format!("{:?}", Span::call_site()));
    let unique = format_ident!(
        "__drr_shapes_{:x}",
        BuildHasherDefault::<DefaultHasher>::default().hash_one(identity)
    );
    quote! {
        #[doc(hidden)]
        #[macro_export]
        macro_rules! #unique {
            (($($callback:tt)*) { $($state:tt)* }) => { $($callback)*! { { #shape } $($state)* } };
        }
        #[doc(hidden)]
        pub use #unique as #name;
    }
}

/// The user's doc comments, or else `fallback`.
fn documentation(docs: &[Attribute], fallback: &str) -> TokenStream {
    if docs.is_empty() { quote!(#[doc = #fallback]) } else { quote!(#(#docs)*) }
}

/// The runtime's path inside the anonymous constant. Unlike `$crate` it can take the user's span, so that rustc blames
/// their token for an unmet bound.
fn runtime_at(span: Span) -> TokenStream {
    quote_spanned!(span=> __drr)
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or_else(
        || quote!(::core::option::Option::None),
        |value| quote!(::core::option::Option::Some(#value)),
    )
}

/// A variable that the user's names cannot clash with.
fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

impl Emitter<'_> {
    /// The user's function. In a closure, the dialect's ops are in scope.
    fn hook(&self, hook: &Expr) -> TokenStream {
        let module = self.module;
        if matches!(hook, Expr::Path(_)) {
            quote!(#hook)
        } else {
            quote_spanned!(hook.span()=> { use #module::*; #hook })
        }
    }

    /// The `FieldDef` of a field or parameter.
    fn field_def(&self, field: &Field) -> TokenStream {
        let (krate, RustTypes { constraint, accepts, spelling, .. }) =
            (self.krate, field.ty.rust_types());
        let (name, text, optional, cx) =
            (&field.text_name, field.ty.to_string(), field.optional, local("cx"));
        let default = option(field.default.as_ref().map(
            |value| quote_spanned!(value.span()=> |#cx| __drr::field::IntoAttr::<#constraint>::into_attr(#value, #cx)),
        ));
        quote! {
            #krate::def::FieldDef {
                name: #name,
                optional: #optional,
                text: #text,
                accepts: #accepts,
                default: #default,
                spelling: #spelling,
            }
        }
    }

    /// A method that reads a field or parameter from `attr`, an expression for an `Option<Attribute>`.
    fn field_accessor(&self, field: &Field, attr: &TokenStream) -> TokenStream {
        let (ident, span, RustTypes { view, read, .. }) =
            (&field.ident, field.ty.path.span(), field.ty.rust_types());
        let docs = documentation(&field.docs, &format!("The attribute `{}`.", field.text_name));
        let (receiver, each) = (quote!(&self), local("attr"));
        let read = quote_spanned!(span=> #attr.and_then(|#each| #read));
        let (output, body) = match field.optional {
            true => (quote_spanned!(span=> ::core::option::Option<#view>), read),
            false => (view, quote_spanned!(span=> __drr::def::support::part(#read))),
        };
        quote_spanned!(span=> #docs #[inline] pub fn #ident(#receiver) -> #output { #body })
    }

    /// The struct that wraps a view of the runtime's, and the impls that all such wrappers have.
    fn wrapper(&self, item: &Item, inner: &TokenStream, summary: &str) -> Code {
        let (module, ident, docs) = (self.module, &item.ident, &item.docs);
        let declaration = quote! {
            #(#docs)*
            #[doc = ""]
            #[doc = #summary]
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct #ident<'a> {
                pub(super) inner: #inner<'a>,
            }
        };
        let definition = quote! {
            impl<'a> ::core::ops::Deref for #module::#ident<'a> {
                type Target = #inner<'a>;

                #[inline]
                fn deref(&self) -> &#inner<'a> {
                    &self.inner
                }
            }

            impl<'a> ::core::convert::From<#module::#ident<'a>> for #inner<'a> {
                #[inline]
                fn from(view: #module::#ident<'a>) -> Self {
                    view.inner
                }
            }
        };
        Code { declaration, definition }
    }
}
