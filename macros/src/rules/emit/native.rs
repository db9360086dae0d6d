//! A rule's Rust code, in its place among the steps of the rewrite.
//!
//! A view borrows the machine, and building changes it. So each piece of code makes its own views, and first turns its
//! outcome into something that borrows nothing. Pieces that read nothing new run together right after the guard, in
//! a block that ends before any building.

use drr_compiler::description::Progress;
use drr_compiler::plan::{Arg, Does, Reg, Step};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::steps::{Speller, local};
use crate::rules::ast::{Condition, ConstantKind};
use crate::rules::native::{Code, Native, Output, View};
use crate::rules::rust::is_open_ended;
use crate::tokens::placed;

/// The user's code in a native, on its own.
pub fn tokens(native: &Native) -> TokenStream {
    match &native.code {
        Code::Check(conditions, outputs) if conditions.is_empty() => {
            outputs.iter().map(|it| it.value.clone()).collect()
        }
        Code::Check(conditions, _) | Code::Guard(conditions) => {
            let tests = conditions.iter().map(test);
            quote!(#(#tests)&&*)
        }
        Code::Helper(function, args) => quote!(#function(#(#args),*)),
        Code::Item(index, _) => quote!(item(#index)),
        Code::Let(_, expr)
        | Code::Attr { expr, .. }
        | Code::Constant(_, expr)
        | Code::Types { expr, .. }
        | Code::Values(expr)
        | Code::Closure(expr) => expr.clone(),
    }
}

/// A condition as it stands after `if`.
pub fn test(Condition { pattern, expr }: &Condition) -> TokenStream {
    let Some(pattern) = pattern else { return expr.clone() };
    quote!(let #pattern = #expr)
}

fn slot(index: usize) -> Ident {
    local(&format!("slot{index}"))
}

/// A call to a hidden function of the runtime, for which rustc blames `expr` if that has the wrong type.
fn private(function: TokenStream, expr: &TokenStream, extra: Option<TokenStream>) -> TokenStream {
    let function = placed(quote!(__drr::#function), |_| expr.span());
    quote_spanned!(expr.span()=> #function(#expr, #extra))
}

/// One native call of the plan.
struct Call<'a> {
    step: &'a Step,
    number: u32,
    native: &'a Native,
    args: &'a [Arg],
    result: Option<Reg>,
}

impl Call<'_> {
    /// Holds its outcome between its two halves.
    fn outcome(&self) -> Ident {
        local(&format!("outcome{}", self.number))
    }
}

impl<'a> Speller<'a> {
    fn native_call(&self, step: &'a Step) -> Option<Call<'a>> {
        let Does::Native(number, args, results) = &step.does else { return None };
        Some(Call {
            step,
            number: *number,
            native: &self.rule.natives[*number as usize],
            args,
            result: results.first().copied(),
        })
    }

    /// Notes which step comes next, and which condition in it.
    fn reach(&self, step: &Step, condition: usize) -> TokenStream {
        if matches!(&step.does, Does::Call(primitive, ..) if !primitive.signature().can_fail) {
            return TokenStream::new();
        }
        let step = self.rule.plan.rewriting.element_offset(step).unwrap_or_default();
        let (progress, word) = (local("progress"), Progress { step, condition }.to_word());
        quote!(*#progress = #word;)
    }

    /// `body` where the conditions hold. Elsewhere the match is declined.
    fn provided(&self, step: &Step, conditions: &[Condition], body: TokenStream) -> TokenStream {
        conditions.iter().enumerate().rev().fold(body, |body, (at, condition)| {
            let (reach, test) = ((at > 0).then(|| self.reach(step, at)), test(condition));
            quote!(#reach if #test { #body } else { return ::core::option::Option::None })
        })
    }

    pub fn native_body(&self) -> TokenStream {
        let steps = &self.rule.plan.rewriting;
        let mut calls: Vec<Call<'a>> =
            steps.iter().filter_map(|step| self.native_call(step)).collect();
        calls.sort_by_key(|call| call.number);
        let is_condition =
            |call: &Call<'_>| matches!(call.native.code, Code::Check(..) | Code::Guard(_));

        let early: Vec<_> =
            calls.iter().filter(|call| call.native.is_early && !is_condition(call)).collect();
        let outcomes: Vec<Ident> = early
            .iter()
            .filter(|call| !matches!(call.native.code, Code::Let(..)))
            .map(|call| call.outcome())
            .collect();
        let mut carried: Vec<&Ident> = calls.iter().flat_map(|call| &call.native.carried).collect();
        carried.sort();
        carried.dedup();
        let keep = |name: &&Ident| {
            let defines = |call: &&Call<'_>| matches!(&call.native.code, Code::Let(it, expr) if it == *name && is_open_ended(expr));
            if early.iter().any(defines) { name.to_token_stream() } else { self.carry(name) }
        };
        let (early, kept) = (
            early.iter().flat_map(|call| [self.reach(call.step, 0), self.evaluate(call)]),
            carried.iter().map(keep),
        );
        let in_order = steps.iter().map(|step| match self.native_call(step) {
            Some(call) if is_condition(&call) => TokenStream::new(),
            Some(call) if call.native.is_early => self.take(&call),
            Some(call) => self.evaluate(&call).into_iter().chain(self.take(&call)).collect(),
            None => self.call(step, &quote!(return ::core::option::Option::None)),
        });
        let mut body = quote!(#(#early)* (#(#outcomes,)* #(#kept,)*));
        for call in calls.iter().rev() {
            body = match &call.native.code {
                Code::Guard(conditions) => {
                    let (views, body) =
                        (self.views(call), self.provided(call.step, conditions, body));
                    let (names, slots): (Vec<_>, Vec<_>) =
                        call.native.slots.iter().map(|(name, at)| (name, slot(*at))).unzip();
                    quote!(#views #(let #names = #slots?;)* #body)
                }
                Code::Check(conditions, outputs) => {
                    self.check(call, conditions, outputs).into_iter().chain(body).collect()
                }
                _ => continue,
            };
            body = self.reach(call.step, 0).into_iter().chain(body).collect();
        }
        let reached = steps.iter().map(|step| self.reach(step, 0));
        let (krate, slots, all) = (self.krate, (0..self.rule.slots).map(slot), local("all"));
        quote! {
            #[allow(unused_imports)]
            use #krate::__private as __drr;
            let #all = {
                #(#[allow(unused_assignments)] let mut #slots = ::core::option::Option::None;)*
                #body
            };
            #[allow(unused_variables, unused_mut)]
            let (#(#outcomes,)* #(mut #carried,)*) = #all;
            #(#reached #in_order)*
            ::core::option::Option::Some(())
        }
    }

    /// A value in a form that borrows nothing from the IR, if it has one.
    fn carry(&self, value: &impl ToTokens) -> TokenStream {
        let (krate, m) = (self.krate, &self.machine);
        quote!({
            #[allow(unused_imports)]
            use #krate::__private::CarryAsIs as _;
            #krate::__private::Carried(#value).carry(#m.context())
        })
    }

    fn check(&self, call: &Call<'_>, conditions: &[Condition], outputs: &[Output]) -> TokenStream {
        let stores = outputs.iter().map(|Output { value, ty, slot: at, is_repeat }| {
            let (given, slot, ty) = (local("given"), slot(*at), ty.iter());
            let store = if *is_repeat {
                quote!(if #slot.as_ref() != ::core::option::Option::Some(&#given) { return ::core::option::Option::None; })
            } else {
                quote!(#slot = ::core::option::Option::Some(#given);)
            };
            quote!(let #given #(: #ty)* = #value; #store)
        });
        let (views, body) =
            (self.views(call), self.provided(call.step, conditions, quote!(#(#stores)*)));
        let (names, slots): (Vec<_>, Vec<_>) =
            call.native.slots.iter().map(|(name, at)| (name, slot(*at))).unzip();
        let taken = quote!(#(#[allow(unused_variables)] let #names = ::core::clone::Clone::clone(#slots.as_ref()?);)*);
        Speller::switched(call.step, quote!({ #views #taken #body }))
    }

    fn views(&self, call: &Call<'_>) -> TokenStream {
        let bind = |((name, view), arg): (&(Ident, View), &Arg)| {
            let view = self.view(view, &self.argument(*arg));
            quote!(#[allow(unused_variables, non_snake_case)] let #name = #view;)
        };
        call.native.inputs.iter().zip(call.args).map(bind).collect()
    }

    fn view(&self, view: &View, word: &TokenStream) -> TokenStream {
        let (m, it) = (&self.machine, local("it"));
        let method = |name: &str| Ident::new(name, Span::call_site());
        match view {
            View::Plain(name) | View::Checked(name) => {
                let (method, unwrap) =
                    (method(name), matches!(view, View::Checked(_)).then(|| quote!(?)));
                quote!(#m.#method(#word) #unwrap)
            }
            View::Op(path) => quote!(#path::new(#m.view_op(#word))?),
            View::Result(index) => quote!(#m.view_op(#word).result(#index as usize)?),
            View::Field(read, false) => quote!(#read(#m.attr(#word)?)?),
            View::Field(read, true) => quote!(#m.attr(#word).and_then(#read)),
            View::Handle(inner) | View::OptionalHandle(inner) | View::Handles(inner) => {
                let inner = self.view(inner, word);
                match view {
                    View::Handle(_) => quote!(#inner.id()),
                    View::OptionalHandle(_) => quote!(#inner.map(|#it| #it.id())),
                    _ => quote!(#inner.iter().map(|#it| #it.id()).collect::<::std::vec::Vec<_>>()),
                }
            }
        }
    }

    /// Runs the code, and keeps its outcome.
    fn evaluate(&self, call: &Call<'_>) -> TokenStream {
        let (m, given) = (&self.machine, local("given"));
        let convert = |function: TokenStream, expr: &TokenStream| {
            let converted = private(function, expr, Some(quote!(#m.module())));
            quote!(#converted?)
        };
        let (name, code) = match &call.native.code {
            Code::Check(..) | Code::Guard(_) | Code::Item(..) => return TokenStream::new(),
            Code::Let(name, expr) if call.native.is_early || is_open_ended(expr) => {
                (name.clone(), expr.clone())
            }
            Code::Let(name, expr) => (name.clone(), self.carry(expr)),
            Code::Constant(ConstantKind::Int, expr) => {
                (call.outcome(), private(quote!(IntValue::number), expr, None))
            }
            Code::Constant(ConstantKind::Float, expr) => {
                (call.outcome(), private(quote!(FloatValue::number), expr, None))
            }
            Code::Constant(ConstantKind::Const, expr) | Code::Attr { expr, write: None, .. } => {
                let attr = private(quote!(AttrValue::into_attr), expr, Some(quote!(#m.context())));
                (call.outcome(), quote!(::core::option::Option::Some(#attr?)))
            }
            Code::Attr { expr, write: Some(write), is_option: false } => {
                (call.outcome(), quote!(::core::option::Option::Some(#write(#m.context(), #expr)?)))
            }
            Code::Attr { expr, write: Some(write), is_option: true } => {
                let some = quote_spanned!(expr.span()=> ::core::option::Option::Some(#given));
                let written = quote!(::core::option::Option::Some(#write(#m.context(), #given)?));
                (
                    call.outcome(),
                    quote!(match #expr { #some => #written, _ => ::core::option::Option::None }),
                )
            }
            Code::Types { expr, .. } => {
                (call.outcome(), convert(quote!(IntoTypes::into_types), expr))
            }
            Code::Values(expr) => (call.outcome(), convert(quote!(IntoValues::into_values), expr)),
            Code::Helper(function, args) => {
                let location = call.args.last().map(|arg| self.argument(*arg));
                let helped = quote_spanned!(function.span()=> #function(&mut #m.builder(#location), #(#args),*));
                (call.outcome(), convert(quote!(IntoValues::into_values), &helped))
            }
            Code::Closure(closure) => {
                let with_rewriter = quote_spanned!(closure.span()=> __drr::with_rewriter);
                (Ident::new("_", Span::call_site()), quote!(#with_rewriter(#m, #closure)))
            }
        };
        let views = self.views(call);
        quote!(let #name = { #views #code };)
    }

    /// Turns the outcome into a word.
    fn take(&self, call: &Call<'_>) -> TokenStream {
        let (m, outcome) = (&self.machine, call.outcome());
        let last = call.args.last().map(|arg| self.argument(*arg));
        let word = match &call.native.code {
            Code::Constant(ConstantKind::Int | ConstantKind::Float, _) => {
                quote!(#outcome.to_attr(#m, #last)?)
            }
            Code::Constant(..) | Code::Attr { .. } => quote!(#m.take_attr(#outcome)),
            Code::Types { is_one: true, .. } => quote!(#m.take_type(#outcome)?),
            Code::Types { .. } => quote!(#m.take_types(#outcome)),
            Code::Values(_) | Code::Helper(..) => quote!(#m.take_values(#outcome)?),
            Code::Item(index, count) => {
                let count = count.map_or(
                    quote!(::core::option::Option::None),
                    |count| quote!(::core::option::Option::Some(#count)),
                );
                quote!(#m.item_of(#last, #index, #count)?)
            }
            _ => return TokenStream::new(),
        };
        call.result.map(|reg| self.assign(reg, &word)).into_token_stream()
    }
}
