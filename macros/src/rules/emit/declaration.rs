//! A set's struct. It needs no dialect, so a wrong `use` causes no further errors where the set is used.

use proc_macro2::TokenStream;
use quote::quote;

use super::steps::local;
use crate::rules::ast::Struct;

/// The struct and its `RuleSet`. That calls the methods which come with the rules, or else those of `Unexpanded`.
pub fn declaration(krate: &TokenStream, it: &Struct) -> TokenStream {
    let (item, name, into) = (&it.item, &it.item.ident, local("into"));
    let (generics, arguments, bounds) = item.generics.split_for_impl();
    let own = quote!(#name #arguments);
    let rule_set = |ty: TokenStream| {
        quote! {
            impl #generics #krate::RuleSet for #ty #bounds {
                fn matchers<'__set>(&'__set self, #into: &mut ::std::vec::Vec<&'__set dyn #krate::__private::Matcher>) {
                    #into.extend(<#own>::__drr_matcher(self));
                }

                fn origins<'__set>(&'__set self, #into: &mut ::std::vec::Vec<#krate::__private::Origin<'__set>>) {
                    #into.extend(<#own>::__drr_origin(self));
                }
            }
        }
    };
    let impls = [own.clone(), quote!(&#own)].map(rule_set);
    quote! {
        #item
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, unused_imports, unused_qualifications)]
        const _: () = {
            use #krate::__private::Unexpanded as _;
            #(#impls)*
        };
    }
}
