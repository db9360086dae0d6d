//! The code for an `enum` or `flags`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{Code, Emitter, documentation, option};
use crate::dialect::ast::{Enum, Item, Keyword};

impl Emitter<'_> {
    pub(super) fn enumeration(&self, item: &Item, body: &Enum, attr_def: &Ident) -> Code {
        let (krate, ident, name) = (self.krate, &item.ident, &item.full_name);
        let flags = item.keyword == Keyword::Flags;
        let Code { declaration, definition } =
            if flags { flag_set(item, body) } else { plain_enum(item, body) };

        let def = format_ident!("{attr_def}_CASES");
        let none = (flags
            && body.cases.iter().all(|case| case.value != 0 && case.keyword != "none"))
        .then_some(("none", 0));
        let cases = none
            .into_iter()
            .chain(body.cases.iter().map(|case| (case.keyword.as_str(), case.value)));
        let (keywords, values): (Vec<_>, Vec<u64>) = cases.unzip();
        let separator = body
            .separator
            .as_ref()
            .map_or(if body.repr.is_some() { " | " } else { ", " }.to_owned(), syn::LitStr::value);
        let separator = option(flags.then(|| quote!(#separator)));
        let ty = format_ident!("I{}", body.repr.unwrap_or(64));

        let (wrapper, spelling, read, write) = match body.repr {
            Some(_) => (None, quote!(Keywords(&#def)), quote!(attr), quote!(value)),
            None => {
                let wrapper = quote! {
                    static #attr_def: #krate::def::ParametricDef = #krate::def::ParametricDef {
                        name: #name,
                        params: &[#krate::def::support::enum_value(&#def, |attr| #def.read(attr).is_some())],
                        named: false,
                    };
                };
                let (read, write) = (
                    quote!(attr.params_of(&#attr_def)?.get(0)?),
                    quote!(#krate::def::support::enum_attr(cx, &#attr_def, value)),
                );
                (Some(wrapper), quote!(Parametric(|| &#attr_def)), read, write)
            }
        };
        let definition = quote! {
            #definition
            #wrapper

            static #def: #krate::def::EnumDef =
                #krate::def::EnumDef { cases: &[#((#keywords, #values)),*], separator: #separator, ty: #krate::TypeId::#ty };

            #[diagnostic::do_not_recommend]
            impl #krate::field::AttrConstraint for #ident {
                type View<'a> = #ident;
                const SPELLING: #krate::def::Spelling = #krate::def::Spelling::#spelling;

                #[inline]
                fn read(attr: #krate::Attribute<'_>) -> ::core::option::Option<#ident> {
                    Self::from_bits(#def.read(#read)?)
                }
            }

            #[diagnostic::do_not_recommend]
            impl #krate::field::IntoAttr<#ident> for #ident {
                const ALWAYS_VALID: bool = true;

                #[inline]
                fn into_attr(self, cx: &#krate::Context) -> #krate::AttrId {
                    let value = #def.write(cx, self.bits());
                    #write
                }
            }

            /// Shows the keywords of MLIR text.
            impl ::core::fmt::Display for #ident {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #def.spell(self.bits(), f)
                }
            }
        };
        Code { declaration, definition }
    }
}

/// The docs, name and value of each case.
fn cases(body: &Enum) -> (Vec<TokenStream>, Vec<&Ident>, Vec<u64>) {
    let docs = |case: &crate::dialect::ast::EnumCase| {
        documentation(&case.docs, &format!("`{}`", case.keyword))
    };
    body.cases.iter().map(|case| (docs(case), &case.ident, case.value)).collect()
}

fn plain_enum(item: &Item, body: &Enum) -> Code {
    let (ident, (case_docs, cases, values)) = (&item.ident, cases(body));
    let docs = documentation(&item.docs, &format!("The cases of `{}`.", item.full_name));
    let declaration = quote! {
        #docs
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum #ident {
            #(#case_docs #cases,)*
        }
    };
    let definition = quote! {
        impl #ident {
            /// The integer that stores this case.
            #[inline]
            pub const fn bits(self) -> u64 {
                match self {
                    #(Self::#cases => #values,)*
                }
            }

            /// The case that this integer stores.
            #[inline]
            pub const fn from_bits(bits: u64) -> ::core::option::Option<Self> {
                match bits {
                    #(#values => ::core::option::Option::Some(Self::#cases),)*
                    _ => ::core::option::Option::None,
                }
            }
        }
    };
    Code { declaration, definition }
}

fn flag_set(item: &Item, body: &Enum) -> Code {
    let (ident, (case_docs, cases, values)) = (&item.ident, cases(body));
    let docs = documentation(&item.docs, &format!("A set of `{}` flags.", item.full_name));
    let all = values.iter().fold(0, |all, value| all | value);
    let declaration = quote! {
        #docs
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct #ident {
            pub(super) bits: u64,
        }
    };
    let operators =
        [("BitOr", quote!(|)), ("BitAnd", quote!(&)), ("BitXor", quote!(^)), ("Sub", quote!(&!))];
    let operators = operators.into_iter().map(|(name, operator)| {
        let (name, method) = (format_ident!("{name}"), format_ident!("{}", name.to_lowercase()));
        quote! {
            impl ::core::ops::#name for #ident {
                type Output = Self;

                #[inline]
                fn #method(self, other: Self) -> Self {
                    Self { bits: self.bits #operator other.bits }
                }
            }
        }
    });
    let definition = quote! {
        #(#operators)*

        impl #ident {
            #(#case_docs pub const #cases: Self = Self { bits: #values };)*

            /// No flag.
            pub const fn empty() -> Self {
                Self { bits: 0 }
            }

            /// Every flag.
            pub const fn all() -> Self {
                Self { bits: #all }
            }

            /// Whether no flag is set.
            pub const fn is_empty(self) -> bool {
                self.bits == 0
            }

            /// Whether all of `other` is set.
            pub const fn contains(self, other: Self) -> bool {
                self.bits & other.bits == other.bits
            }

            /// Whether any of `other` is set.
            pub const fn intersects(self, other: Self) -> bool {
                self.bits & other.bits != 0
            }

            /// The integer that stores this set.
            pub const fn bits(self) -> u64 {
                self.bits
            }

            /// The set that this integer stores, if each of its bits is a flag.
            pub const fn from_bits(bits: u64) -> ::core::option::Option<Self> {
                if bits & !#all == 0 { ::core::option::Option::Some(Self { bits }) } else { ::core::option::Option::None }
            }
        }
    };
    Code { declaration, definition }
}
