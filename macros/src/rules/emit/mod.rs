//! The code that `rules!` expands to: each struct, its tables, and its matcher or bytecode.

mod declaration;
mod describe;
mod native;
mod steps;

use drr_compiler::bytecode::{Assembler, Routine};
use drr_compiler::summary::Summary;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};

pub use self::declaration::declaration;
use self::steps::{Speller, local};
use super::ast::Struct;
use super::lower::{Lowered, Set};
use super::scope::Scope;

/// What tells the two back ends apart.
struct BackEnd {
    /// Where each rule starts.
    entries: Vec<u32>,
    registers: u32,
    code: Option<Literal>,
}

impl BackEnd {
    fn new(it: &Struct, set: &mut Set<'_>) -> BackEnd {
        if !it.is_bytecode {
            return BackEnd {
                entries: (0..set.rules.len() as u32).collect(),
                registers: 0,
                code: None,
            };
        }
        let mut assembler = Assembler::default();
        let assemble = |(index, rule): (u32, &Lowered<'_>)| {
            let outlined =
                (!rule.natives.is_empty()).then(|| rule.plan.with_native_rewriting(index));
            assembler.add(
                &Routine::from(outlined.as_ref().unwrap_or(&rule.plan)),
                &mut set.pool.constants,
            )
        };
        let entries = (0..).zip(&set.rules).map(assemble).collect();
        let program = assembler.finish();
        BackEnd {
            entries,
            registers: program.registers,
            code: Some(Literal::byte_string(program.code.as_flattened())),
        }
    }
}

pub fn set(scope: &Scope<'_>, structs: &[Struct], set: &mut Set<'_>) -> TokenStream {
    let back_ends: Vec<BackEnd> = structs.iter().map(|it| BackEnd::new(it, set)).collect();
    let krate = scope.krate;
    let impls = structs
        .iter()
        .zip(&back_ends)
        .map(|(it, back_end)| implementation(scope, it, back_end, set));
    let (constants, description) =
        (set.pool.makers(), Literal::byte_string(&describe::set(set).encode()));
    // Naming each op as the rules spell it lets an editor follow it. Unused imports would take rustc quadratic time.
    let mentions = scope.dialects.iter().map(|dialect| {
        let path = dialect.path;
        let ops = set
            .pool
            .mentions
            .iter()
            .filter(|(other, _)| std::ptr::eq(*other, path))
            .map(|(_, op)| op);
        quote!({
            #[allow(unused_imports)]
            use #path::*;
            type _Mentioned = (#(#ops<'static>,)*);
        })
    });
    let unused = set.rules.iter().filter(|rule| !rule.unused.is_empty()).map(|rule| {
        let (names, lints) = (&rule.unused, &rule.source.options.lints);
        quote!(#(#lints)* const _: fn() = || { #(#[allow(clippy::all, clippy::pedantic)] let #names = 0_u8;)* };)
    });
    quote! {
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, unused_qualifications)]
        const _: () = {
            #(#mentions)*
            #(#unused)*
            const __DRR_CONSTANTS: &[#krate::__private::Constant] = &[#(#constants),*];
            const __DRR_DESCRIPTION: &[u8] = #description;
            #(#impls)*
        };
    }
}

fn tables(krate: &TokenStream, back_end: &BackEnd, set: &Set<'_>) -> TokenStream {
    let names: String = set.rules.iter().map(|rule| format!("{}\n", rule.model.name)).collect();
    let mut summaries = Vec::new();
    for (rule, &entry) in set.rules.iter().zip(&back_end.entries) {
        Summary { entry, ..rule.summary.clone() }.encode(&mut summaries);
    }
    let (summaries, registers) = (Literal::byte_string(&summaries), back_end.registers);
    quote! {
        #krate::__private::Tables {
            names: #names,
            summaries: #summaries,
            registers: #registers,
            constants: __DRR_CONSTANTS,
        }
    }
}

fn method_name(kind: &str, index: usize) -> Ident {
    format_ident!("__{kind}_{index}", span = Span::call_site())
}

fn implementation(
    scope: &Scope<'_>,
    it: &Struct,
    back_end: &BackEnd,
    set: &Set<'_>,
) -> TokenStream {
    let (krate, name) = (scope.krate, &it.item.ident);
    let (generics, arguments, bounds) = it.item.generics.split_for_impl();
    let (m, k, root, entry, words) =
        (local("m"), local("k"), local("root"), local("entry"), local("words"));
    let machine = quote!(&mut #krate::__private::Machine<'_>);

    let (mut methods, mut arms) = (Vec::new(), Vec::new());
    for (index, rule) in set.rules.iter().enumerate() {
        let (speller, number) =
            (Speller::new(krate, rule, &set.pool.constants), Literal::usize_unsuffixed(index));
        let rewrite = (!rule.natives.is_empty()).then(|| method_name("rewrite", index));
        methods.extend(rewrite.as_ref().map(|rewrite| speller.rewriting_method(rewrite)));
        if !it.is_bytecode {
            let matcher = method_name("match", index);
            methods.push(speller.matching_method(&matcher, rewrite.as_ref()));
            arms.push(quote!(#number => self.#matcher(#m, #k, #root),));
        } else if let Some(rewrite) = rewrite {
            let positions = (0..rule.plan.handed_over().len()).map(Literal::usize_unsuffixed);
            let call = speller.call_rewriting(&rewrite, positions.map(|at| quote!(#words[#at])));
            arms.push(quote!(#number => #call,));
        }
    }

    let tables = tables(krate, back_end, set);
    let (apply, natives, code) = match &back_end.code {
        None => (
            quote!(match #entry { #(#arms)* _ => false }),
            None,
            quote!(::core::option::Option::None),
        ),
        Some(code) => {
            let registers = back_end.registers;
            let natives = quote! {
                static __DRR_CODE: &[[u8; 4]] = #code.as_chunks().0;

                impl #generics #krate::__private::Natives for #name #arguments #bounds {
                    fn call(&self, #entry: u32, #m: #machine, #k: &[u32], #words: &[u32], _: &mut [u32]) -> bool {
                        match #entry { #(#arms)* _ => false }
                    }
                }
            };
            let apply = quote!(#krate::__private::interpret((__DRR_CODE, #registers), self, #entry, #m, #k, #root));
            (apply, Some(natives), quote!(::core::option::Option::Some(__DRR_CODE)))
        }
    };
    quote! {
        const _: () = {
            static __DRR_TABLES: #krate::__private::Tables = #tables;
            #natives

            impl #generics #name #arguments #bounds {
                fn __drr_matcher(&self) -> ::core::option::Option<&dyn #krate::__private::Matcher> {
                    ::core::option::Option::Some(self)
                }

                fn __drr_origin<'__set>(&self) -> ::core::option::Option<#krate::__private::Origin<'__set>> {
                    ::core::option::Option::Some(#krate::__private::Origin::of::<Self>())
                }

                #(#methods)*
            }

            impl #generics #krate::__private::Matcher for #name #arguments #bounds {
                fn link(&self, #m: &mut #krate::__private::Linker<'_>) -> ::core::result::Result<(), #krate::RewriteError> {
                    #m.tables(&__DRR_TABLES)
                }

                fn static_tables(&self) -> ::core::option::Option<&'static #krate::__private::Tables> {
                    ::core::option::Option::Some(&__DRR_TABLES)
                }

                fn apply(&self, #entry: u32, #m: #machine, #k: &mut [u32], #root: u32) -> bool {
                    #apply
                }
            }

            impl #generics #krate::Described for #name #arguments #bounds {
                const DESCRIPTION: &'static [u8] = __DRR_DESCRIPTION;

                fn tables() -> &'static #krate::__private::Tables {
                    &__DRR_TABLES
                }

                fn bytecode() -> ::core::option::Option<&'static [[u8; 4]]> {
                    #code
                }
            }
        };
    }
}
