//! A plan's steps as Rust: each primitive is a method call, and each choice a loop that a failure continues.

use std::collections::BTreeSet;

use drr_compiler::pattern::{Constant, Constants};
use drr_compiler::plan::{Arg, Does, Reg, SKIPPED, Step};
use drr_compiler::primitive::Primitive;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote};

use crate::rules::lower::Lowered;
use crate::rules::rust::span_of;

/// A variable that the user's code cannot see.
pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

pub fn register(reg: Reg) -> Ident {
    local(&format!("r{}", reg.0))
}

/// Spells out one rule.
pub struct Speller<'a> {
    pub krate: &'a TokenStream,
    pub rule: &'a Lowered<'a>,
    constants: &'a Constants,
    /// The registers that only some alternatives write, which are declared ahead.
    conditional: BTreeSet<Reg>,
    pub machine: Ident,
}

impl<'a> Speller<'a> {
    pub fn new(
        krate: &'a TokenStream,
        rule: &'a Lowered<'a>,
        constants: &'a Constants,
    ) -> Speller<'a> {
        let steps = rule.plan.matching.iter().chain(&rule.plan.rewriting);
        let conditional =
            steps.filter(|step| step.when.is_some() && !matches!(step.does, Does::Choose { .. }));
        Speller {
            krate,
            rule,
            constants,
            conditional: conditional.flat_map(Step::writes).copied().collect(),
            machine: local("m"),
        }
    }

    /// A method that matches, and then rewrites by itself or through the method `rewrite`.
    pub fn matching_method(&self, name: &Ident, rewrite: Option<&Ident>) -> TokenStream {
        let (krate, m, k, root) = (self.krate, &self.machine, local("k"), register(Reg::ROOT));
        let plan = &self.rule.plan;
        let committed = match rewrite {
            Some(rewrite) => {
                self.call_rewriting(rewrite, plan.handed_over().into_iter().map(register))
            }
            None => {
                let (declared, fail) =
                    (self.declare(&plan.rewriting), quote!(break 'rewrite false));
                let steps = plan.rewriting.iter().map(|step| self.call(step, &fail));
                quote!('rewrite: { #declared #(#steps)* true })
            }
        };
        let mut body = quote!(if (#committed) || !#m.roll_back() { return true; });
        let first_choice =
            plan.matching.iter().position(|step| matches!(step.does, Does::Choose { .. }));
        let (outside, inside) = plan.matching.split_at(first_choice.unwrap_or(plan.matching.len()));
        for run in inside.chunk_by(|_, next| !matches!(next.does, Does::Choose { .. })).rev() {
            let steps = run[1..].iter().map(|step| self.call(step, &quote!(continue)));
            body = self.choice(&run[0], &quote!(#(#steps)* #body));
        }
        let (declared, steps) = (
            self.declare(&plan.matching),
            outside.iter().map(|step| self.call(step, &quote!(return false))),
        );
        quote! {
            #[inline(never)]
            fn #name(&self, #m: &mut #krate::__private::Machine<'_>, #k: &[u32], #root: u32) -> bool {
                #declared
                #(#steps)*
                #body
                false
            }
        }
    }

    /// A method for all of the rewrite, with the rule's Rust code in it.
    pub fn rewriting_method(&self, name: &Ident) -> TokenStream {
        let (krate, m, k, source) = (self.krate, &self.machine, local("k"), self.rule.source);
        let code: TokenStream = self.rule.natives.iter().map(super::native::tokens).collect();
        let [this, cx] = ["self", "cx"].map(|word| {
            Ident::new(word, span_of(word, code.clone()).unwrap_or(source.name.span()))
        });
        let registers = self.rule.plan.handed_over().into_iter().map(register);
        let (lints, declared, body) =
            (&source.options.lints, self.declare(&self.rule.plan.rewriting), self.native_body());
        let progress = local("progress");
        quote! {
            #(#lints)*
            #[allow(irrefutable_let_patterns, non_upper_case_globals, unreachable_patterns)]
            fn #name(&#this, #m: &mut #krate::__private::Machine<'_>, #k: &[u32], #progress: &mut u32, #(#registers: u32),*) -> ::core::option::Option<()> {
                #[allow(unused_variables)]
                let #cx = #m.context();
                #declared
                #body
            }
        }
    }

    /// The one call of that method, which is true if it rewrites.
    ///
    /// Once it is inlined here, the notes of its progress are constants on the ways out. So the one store that explaining
    /// needs is made only by a rule that declines. A closure would do the same, and builds more slowly.
    pub fn call_rewriting(
        &self,
        name: &Ident,
        words: impl Iterator<Item = impl ToTokens>,
    ) -> TokenStream {
        let (m, k, progress) = (&self.machine, local("k"), local("progress"));
        quote!({
            let mut #progress = 0;
            self.#name(#m, #k, &mut #progress, #(#words),*).is_some() || #m.declined(#progress)
        })
    }

    fn declare(&self, steps: &[Step]) -> TokenStream {
        let written: BTreeSet<Reg> = steps.iter().flat_map(Step::writes).copied().collect();
        let names = self.conditional.intersection(&written).map(|reg| register(*reg));
        quote!(#(#[allow(unused_assignments)] let mut #names = 0;)*)
    }

    pub fn argument(&self, arg: Arg) -> TokenStream {
        let word = |word: u32| proc_macro2::TokenTree::from(Literal::u32_unsuffixed(word)).into();
        match arg {
            Arg::Reg(reg) => proc_macro2::TokenTree::from(register(reg)).into(),
            Arg::Word(value) => word(value),
            Arg::Const(id) => match self.constants.as_slice()[id.0 as usize] {
                Constant::Word(value) => word(value),
                _ => {
                    let (k, index) = (local("k"), word(id.0));
                    quote!(#k[#index])
                }
            },
        }
    }

    /// `code`, if the step's alternative is selected.
    pub fn switched(step: &Step, code: TokenStream) -> TokenStream {
        let Some((choice, option)) = step.when else { return code };
        let choice = register(choice);
        quote!(if #choice == #option { #code })
    }

    pub fn assign(&self, reg: Reg, value: &TokenStream) -> TokenStream {
        let name = register(reg);
        if self.conditional.contains(&reg) {
            quote!(#name = #value;)
        } else {
            quote!(let #name = #value;)
        }
    }

    pub fn call(&self, step: &Step, fail: &TokenStream) -> TokenStream {
        let Does::Call(primitive, args, result) = &step.does else { return TokenStream::new() };
        let (signature, m) = (primitive.signature(), &self.machine);
        let (method, args) = (
            Ident::new(signature.name, Span::call_site()),
            args.iter().map(|arg| self.argument(*arg)),
        );
        let call = quote!(#m.#method(#(#args),*));
        let code = match (result, signature.can_fail) {
            (Some(reg), true) => {
                let found = local("found");
                self.assign(*reg, &quote!(match #call { ::core::option::Option::Some(#found) => #found, _ => #fail }))
            }
            (Some(reg), false) => self.assign(*reg, &call),
            (None, true) => quote!(if !#call { #fail; }),
            (None, false) => quote!(#call;),
        };
        Speller::switched(step, code)
    }

    fn choice(&self, step: &Step, body: &TokenStream) -> TokenStream {
        let Does::Choose { choice, first, next, limit } = step.does else { return body.clone() };
        let (m, name, following) =
            (&self.machine, register(choice), local(&format!("next{}", choice.0)));
        let (mut first, limit) = (self.argument(first), self.argument(limit));
        match step.when {
            None if next == Primitive::NextChoice => {
                return quote!(for #name in #first..#limit { #body });
            }
            None => {}
            Some((selector, option)) => {
                let selector = register(selector);
                first = quote!(if #selector == #option { #first } else { #SKIPPED });
            }
        }
        let next = Ident::new(next.signature().name, Span::call_site());
        quote! {
            let mut #following = ::core::option::Option::Some(#first);
            while let ::core::option::Option::Some(#name) = #following {
                #following = #m.#next(#name, #limit);
                #body
            }
        }
    }
}
