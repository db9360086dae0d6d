//! The code for a `type` or `attr`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Code, Emitter, local, option};
use crate::dialect::ast::{Field, Item, Keyword, Parametric};
use crate::dialect::field_type::RustTypes;

impl Emitter<'_> {
    pub(super) fn parametric(&self, item: &Item, body: &Parametric, def: &Ident) -> Code {
        let (krate, ident, name, named) = (self.krate, &item.ident, &item.full_name, body.named);
        let is_type = item.keyword == Keyword::Type;
        let (inner, id, make, summary) = match is_type {
            true => (
                quote!(#krate::Type),
                quote!(#krate::TypeId),
                quote!(make_type),
                format!("The type `!{name}`."),
            ),
            false => (
                quote!(#krate::Attribute),
                quote!(#krate::AttrId),
                quote!(make_attr),
                format!("The attribute `#{name}`."),
            ),
        };
        let Code { declaration, definition } = self.wrapper(item, &inner, &summary);
        let defs = body.params.iter().map(|param| self.field_def(param));
        let accessors = body.params.iter().enumerate().map(|(index, param)| {
            self.field_accessor(
                param,
                &quote!(self.inner.params_of(&#def).and_then(|params| #def.param(params, #index))),
            )
        });
        let cx = local("cx");
        let (arguments, values): (Vec<_>, Vec<_>) =
            body.params.iter().map(|param| self.argument(param, &cx)).unzip();

        let (spelling, unwrap, wrap) = match is_type {
            true => (quote!(Type), quote!(attr.as_type()?), quote!(cx.type_attr(self.inner).id())),
            false => (quote!(Parametric(|| &#def)), quote!(attr), quote!(self.inner.id())),
        };
        let constraint = is_type.then(|| {
            let only = option(body.params.is_empty().then(|| quote!(|cx| #krate::def::support::plain_type(cx, &#def))));
            quote! {
                #[diagnostic::do_not_recommend]
                impl #krate::constraint::TypeConstraint for #ident<'_> {
                    const ONLY: ::core::option::Option<fn(&#krate::Context) -> #krate::TypeId> = #only;

                    #[inline]
                    fn accepts(ty: #krate::Type<'_>) -> bool {
                        ty.params_of(&#def).is_some()
                    }
                }
            }
        });
        let definition = quote! {
            #definition
            #constraint

            static #def: #krate::def::ParametricDef =
                #krate::def::ParametricDef { name: #name, params: &[#(#defs),*], named: #named };

            impl<'a> #ident<'a> {
                /// Its definition.
                pub const DEF: &'static #krate::def::ParametricDef = &#def;

                /// A view of `inner`, if it is of this kind.
                pub fn new(inner: #inner<'a>) -> ::core::option::Option<Self> {
                    inner.params_of(&#def).map(|_| Self { inner })
                }

                /// The one with these parameters, or `None` if one does not have its declared type.
                pub fn get(#cx: &'a #krate::Context, #(#arguments),*) -> ::core::option::Option<Self> {
                    Self::new(#def.#make(#cx, &[#(#values),*])?)
                }

                #(#accessors)*
            }

            impl ::core::convert::From<#ident<'_>> for #id {
                fn from(view: #ident<'_>) -> Self {
                    view.inner.id()
                }
            }

            impl ::core::fmt::Display for #ident<'_> {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Display::fmt(&self.inner, f)
                }
            }

            #[diagnostic::do_not_recommend]
            impl #krate::field::AttrConstraint for #ident<'_> {
                type View<'a> = #ident<'a>;
                const SPELLING: #krate::def::Spelling = #krate::def::Spelling::#spelling;

                fn read(attr: #krate::Attribute<'_>) -> ::core::option::Option<#ident<'_>> {
                    #ident::new(#unwrap)
                }
            }

            #[diagnostic::do_not_recommend]
            impl #krate::field::IntoAttr<#ident<'_>> for #ident<'_> {
                const ALWAYS_VALID: bool = true;

                #[allow(unused_variables)]
                fn into_attr(self, cx: &#krate::Context) -> #krate::AttrId {
                    #wrap
                }
            }
        };
        Code { declaration, definition }
    }

    /// A parameter of `get`, and its value as an `Option<AttrId>`.
    fn argument(&self, param: &Field, cx: &Ident) -> (TokenStream, TokenStream) {
        let (krate, ident) = (self.krate, &param.ident);
        let RustTypes { constraint, view, .. } = param.ty.rust_types();
        let store = quote!(#krate::field::IntoAttr::<#constraint>::into_attr(#ident, #cx));
        match param.optional {
            true => {
                (quote!(#ident: ::core::option::Option<#view>), quote!(#ident.map(|#ident| #store)))
            }
            false => (
                quote!(#ident: impl #krate::field::IntoAttr<#constraint>),
                quote!(::core::option::Option::Some(#store)),
            ),
        }
    }
}
