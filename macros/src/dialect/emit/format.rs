//! An op's custom form: its hooks, or its format as the runtime's static data.

use heck::ToSnakeCase;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::{Emitter, local, option};
use crate::dialect::ast::{Format, Group, Op};
use crate::dialect::format::{Element, Groups, Values};
use crate::shape::Arity;

struct FormatEmitter<'a> {
    krate: &'a TokenStream,
    /// The name of a hook's `Op`, and the typed view made from it.
    inner: &'a Ident,
    view: &'a TokenStream,
    /// Where the format was written.
    span: Span,
}

impl Emitter<'_> {
    /// The op's `Syntax`. A hook gets the op as `inner`, from which `view` makes the typed view.
    pub(super) fn syntax(
        &self,
        op: &Op,
        def: &Ident,
        inner: &Ident,
        view: &TokenStream,
    ) -> TokenStream {
        let (krate, printer, value) = (self.krate, local("printer"), local("value"));
        let (mut format, mut parse, mut print) =
            (None, op.parse.as_ref().map(|hook| self.hook(hook)), None);
        if let Some(hook) = &op.print {
            let function = self.hook(hook);
            print = Some(
                quote_spanned!(hook.span()=> |#printer, #inner| __drr::def::support::print(#printer, #view, #function)),
            );
        }
        if let Some((written, compiled)) = op.format.as_ref().zip(op.compiled.as_ref()) {
            let span = match written {
                Format::Text(text) => text.span(),
                Format::Shared(name) => name.span(),
            };
            let elements = FormatEmitter { krate, inner, view, span }.elements(&compiled.elements);
            let checks = compiled.assumed.iter().map(|name| check_single_type(op, name, def, span));
            let terminator = op
                .implicit_terminator
                .as_ref()
                .and_then(|other| self.names.get(&other.to_string()));
            let terminator = option(terminator.map(|name| quote!(#name)));
            let infers_results = compiled.infers_results;
            format = Some(quote! {
                #(#checks)*
                static __DRR_FORMAT: #krate::def::format::Format = #krate::def::format::Format {
                    elements: #elements,
                    implicit_terminator: #terminator,
                    infers_results: #infers_results,
                };
            });
            parse = Some(quote!(|parser| __DRR_FORMAT.parse(parser)));
            print = Some(quote!(|printer, op| __DRR_FORMAT.print(printer, op)));
        }
        let is_nameable = |group: &Group| {
            group.arity == Arity::One && !group.ident.to_string().starts_with("result")
        };
        let value_name = match &op.value_name {
            Some(hook) => {
                let function = self.hook(hook);
                Some(
                    quote_spanned!(hook.span()=> |#inner, #value| __drr::def::support::value_name(#view, #value, #function)),
                )
            }
            None => (op.results.len() > 1 && op.results.iter().all(is_nameable))
                .then(|| quote!(#krate::def::support::result_name)),
        };
        let (parse, print, value_name) = (option(parse), option(print), option(value_name));
        let dialect = if op.flag("default_dialect").is_some() { self.name } else { "" };
        quote!({
            #format
            #krate::text::Syntax { parse: #parse, print: #print, value_name: #value_name, default_dialect: #dialect }
        })
    }
}

/// Fails to compile unless the constraint of the group `name` allows just one type.
fn check_single_type(op: &Op, name: &str, def: &Ident, span: Span) -> TokenStream {
    let position = |groups: &[Group]| groups.iter().position(|group| group.ident.unraw() == name);
    let group = position(&op.operands).map(|index| quote!(operands[#index]));
    let group = group.or_else(|| position(&op.results).map(|index| quote!(results[#index])));
    let message = format!("the format lacks `type(${name})`, which nothing else implies");
    quote_spanned!(span=> const _: () = ::core::assert!(__drr::def::support::has_single_type(&#def.#group), #message);)
}

impl FormatEmitter<'_> {
    fn elements(&self, elements: &[Element]) -> TokenStream {
        let (krate, elements) = (self.krate, elements.iter().map(|element| self.element(element)));
        quote!(&[#(#krate::def::format::Element::#elements),*])
    }

    fn element(&self, element: &Element) -> TokenStream {
        match element {
            Element::Literal(text) => quote!(Literal(#text)),
            Element::Space => quote!(Space),
            Element::NoSpace => quote!(NoSpace),
            Element::Newline => quote!(Newline),
            Element::Field { index, qualified } => {
                quote!(Field { index: #index, qualified: #qualified })
            }
            Element::Operands(groups) => call("Operands", [self.groups(*groups)]),
            Element::Regions(groups) => call("Regions", [self.groups(*groups)]),
            Element::Successors(groups) => call("Successors", [self.groups(*groups)]),
            Element::Types(values) => call("Types", [self.values(*values)]),
            Element::FunctionalType(inputs, results) => {
                call("FunctionalType", [self.values(*inputs), self.values(*results)])
            }
            Element::AttrDict { keyword } => quote!(AttrDict { keyword: #keyword }),
            Element::PropDict => quote!(PropDict),
            Element::Optional { then, anchor, otherwise } => {
                let (then, otherwise) = (self.elements(then), self.elements(otherwise));
                quote!(Optional { then: #then, anchor: #anchor, otherwise: #otherwise })
            }
            Element::AnyOrder(clauses) => {
                let clauses = clauses.iter().map(|clause| self.elements(clause));
                quote!(AnyOrder(&[#(#clauses),*]))
            }
            Element::Custom(name, parts) => {
                let [parse, print] = ["parse", "print"]
                    .map(|verb| format_ident!("{verb}_{}", name.to_snake_case(), span = self.span));
                self.custom(&quote!(#parse), &quote!(#print), &self.elements(parts))
            }
        }
    }

    fn custom(&self, parse: &TokenStream, print: &TokenStream, parts: &TokenStream) -> TokenStream {
        let (inner, view, printer) = (self.inner, self.view, local("printer"));
        let print = quote_spanned!(self.span=> |#printer, #inner| __drr::def::support::print(#printer, #view, #print));
        quote!(Custom { parse: #parse, print: #print, parts: #parts })
    }

    fn groups(&self, groups: Groups) -> TokenStream {
        let krate = self.krate;
        match groups {
            Groups::All => quote!(#krate::def::format::Groups::All),
            Groups::One(index) => quote!(#krate::def::format::Groups::One(#index)),
        }
    }

    fn values(&self, values: Values) -> TokenStream {
        let (krate, values) = match values {
            Values::Operands(groups) => (self.krate, call("Operands", [self.groups(groups)])),
            Values::Results(groups) => (self.krate, call("Results", [self.groups(groups)])),
        };
        quote!(#krate::def::format::Values::#values)
    }
}

fn call<const N: usize>(variant: &str, arguments: [TokenStream; N]) -> TokenStream {
    let variant = format_ident!("{variant}");
    quote!(#variant(#(#arguments),*))
}
