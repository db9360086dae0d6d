//! The typed view of an op: its accessors and its builder.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Attribute;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::{Code, Emitter, documentation, local};
use crate::dialect::ast::{Field, Group, GroupType, Item, Op, Part};
use crate::dialect::check::constant_name;
use crate::dialect::field_type::RustTypes;
use crate::shape::{Arity, OpShape};

/// A group of operands, results, regions or successors.
type Member<'a> = (&'a [Attribute], &'a Ident, Arity);

fn values(groups: &[Group]) -> Vec<Member<'_>> {
    groups.iter().map(|group| (&group.docs[..], &group.ident, group.arity)).collect()
}

fn parts(parts: &[Part]) -> Vec<Member<'_>> {
    parts.iter().map(|part| (&part.docs[..], &part.ident, part.arity)).collect()
}

impl Emitter<'_> {
    pub(super) fn view(&self, item: &Item, op: &Op, shape: &OpShape, def: &Ident) -> Code {
        let (krate, module, ident) = (self.krate, self.module, &item.ident);
        let summary = format!("The op `{}`: `{}`", item.full_name, signature(ident, op));
        let Code { declaration, definition } = self.wrapper(item, &quote!(#krate::Op), &summary);
        let accessors = [
            self.accessors("operand", "Value", &values(&op.operands)),
            self.accessors("result", "Value", &values(&op.results)),
            self.accessors("region", "Region", &parts(&op.regions)),
            self.accessors("successor", "Block", &parts(&op.successors)),
        ];
        let fields =
            op.fields.iter().enumerate().map(|(index, field)| self.field_items(index, field));
        let builder = self.builder(op, shape, def);
        let definition = quote! {
            #definition

            #[diagnostic::do_not_recommend]
            impl<'a> #krate::def::support::Subject<#module::#ident<'a>> for #module::#ident<'a> {
                #[inline]
                fn from_view(view: Self) -> Self {
                    view
                }
            }

            impl<'a> #module::#ident<'a> {
                /// The op's definition.
                pub const DEF: &'static #krate::def::OpDef = &#def;

                /// A view of `op`, if it is of this kind and has all its parts.
                #[inline]
                pub fn new(op: #krate::Op<'a>) -> ::core::option::Option<Self> {
                    #krate::def::support::is_viewable(op, &#def).then_some(Self { inner: op })
                }

                #builder
                #(#accessors)*
                #(#fields)*
            }
        };
        Code { declaration, definition }
    }

    /// A method for each group of one `kind`, whose members are the runtime's `view`.
    fn accessors(&self, kind: &str, view: &str, members: &[Member<'_>]) -> TokenStream {
        let krate = self.krate;
        let (all, group, view) =
            (format_ident!("{kind}s"), format_ident!("{kind}_group"), format_ident!("{view}"));
        let fixed = members.iter().take_while(|(.., arity)| *arity == Arity::One).count();
        let accessor = |(index, (docs, ident, arity)): (usize, &Member<'_>)| {
            let plural = if *arity == Arity::Variadic { "s" } else { "" };
            let docs = documentation(docs, &format!("The {kind}{plural} `{}`.", ident.unraw()));
            let members =
                quote!(#krate::def::support::members(self.inner.#all(), self.inner.#group(#index)));
            let (output, body) = match arity {
                Arity::One => {
                    let member = if index < fixed {
                        quote!(self.inner.#all().nth(#index))
                    } else {
                        quote!(#members.next())
                    };
                    (quote!(#krate::#view<'a>), quote!(#krate::def::support::part(#member)))
                }
                Arity::Optional => {
                    (quote!(::core::option::Option<#krate::#view<'a>>), quote!(#members.next()))
                }
                Arity::Variadic => {
                    let traits =
                        quote!(::core::iter::ExactSizeIterator + ::core::clone::Clone + use<'a>);
                    (
                        quote!(impl ::core::iter::DoubleEndedIterator<Item = #krate::#view<'a>> + #traits),
                        members,
                    )
                }
            };
            quote!(#docs #[inline] pub fn #ident(&self) -> #output { #body })
        };
        members.iter().enumerate().map(accessor).collect()
    }

    /// A field's accessor, its constant, and the two functions through which rules read and write it.
    fn field_items(&self, index: usize, field: &Field) -> TokenStream {
        let (krate, name) = (self.krate, field.ident.unraw());
        let RustTypes { constraint, view, read: reader, accepts, .. } = field.ty.rust_types();
        let accessor = self.field_accessor(field, &quote!(self.inner.field(#index)));
        let (read, write) = (format_ident!("__read_{name}"), format_ident!("__write_{name}"));
        let constant = format_ident!("{}", constant_name(&field.ident));
        let attr = local("attr");
        let read = quote_spanned! {field.ty.path.span()=>
            pub fn #read(#attr: __drr::Attribute<'a>) -> ::core::option::Option<#view> {
                #reader
            }
        };
        let docs = format!("The field `{name}`, for `NewOp::set`.");
        quote! {
            #accessor

            #[doc = #docs]
            pub const #constant: #krate::field::Field<#constraint> = #krate::field::Field::at(#index);

            #[doc(hidden)]
            #[inline]
            #read

            #[doc(hidden)]
            #[inline]
            pub fn #write(
                cx: &#krate::Context,
                value: impl #krate::field::IntoAttr<#constraint>,
            ) -> ::core::option::Option<#krate::AttrId> {
                #krate::def::support::write::<#constraint, _>(cx, value, #accepts)
            }
        }
    }

    fn builder(&self, op: &Op, shape: &OpShape, def: &Ident) -> TokenStream {
        let (krate, cx) = (self.krate, local("cx"));
        let (mut arguments, mut steps) = (Vec::new(), Vec::new());
        let mut segments = op.fields.len()..;
        let mut add = |method: TokenStream,
                       id: TokenStream,
                       members: Vec<Member<'_>>,
                       has_segments: bool| {
            let groups = members.iter().map(|(_, ident, arity)| {
                let (ty, group) = match arity {
                    Arity::One => {
                        (quote!(impl ::core::convert::Into<#krate::#id>), quote!([#ident.into()]))
                    }
                    Arity::Optional => {
                        (quote!(::core::option::Option<#krate::#id>), quote!(#ident.as_slice()))
                    }
                    Arity::Variadic => (quote!(&[#krate::#id]), quote!(#ident)),
                };
                arguments.push(quote!(#ident: #ty));
                quote!(&#group[..])
            });
            let groups: Vec<_> = groups.collect();
            if !groups.is_empty() {
                let segments = super::option(
                    has_segments.then(|| segments.next()).flatten().map(|index| quote!(#index)),
                );
                steps.push(quote!(.with_groups::<#krate::#id>(#cx, #krate::NewOp::#method, &[#(#groups),*], #segments)));
            }
        };
        add(
            quote!(operands),
            quote!(ValueId),
            values(&op.operands),
            shape.has_segments(&shape.operands),
        );
        add(quote!(successors), quote!(BlockId), parts(&op.successors), false);
        if shape.has_segments(&shape.results) {
            add(quote!(results), quote!(TypeId), values(&op.results), true);
        }
        for field in op.fields.iter().filter(|field| !field.optional && field.default.is_none()) {
            let (ident, constraint) = (&field.ident, field.ty.rust_types().constraint);
            let constant = format_ident!("{}", constant_name(ident));
            arguments.push(quote!(#ident: impl #krate::field::IntoAttr<#constraint>));
            steps.push(quote!(.set(#cx, Self::#constant, #ident)));
        }
        quote! {
            /// Describes such an op, to be built. `NewOp::set` gives it the fields that are not required, and
            /// `NewOp::results` the result types that it cannot infer.
            #[allow(unused_variables)]
            pub fn build(#cx: &#krate::Context, #(#arguments),*) -> #krate::NewOp {
                #krate::NewOp::new(&#def) #(#steps)*
            }
        }
    }
}

/// The declaration in short, for the docs.
fn signature(ident: &Ident, op: &Op) -> String {
    let list = |items: Vec<String>, open: &str, close: &str| match items.is_empty() {
        true => String::new(),
        false => format!("{open}{}{close}", items.join(", ")),
    };
    let member = |ident: &Ident, arity, ty: String| match arity {
        Arity::One => format!("{ident}: {ty}"),
        Arity::Optional => format!("{ident}: Option<{ty}>"),
        Arity::Variadic => format!("{ident}: [{ty}]"),
    };
    let group = |group: &Group| {
        let ty = match &group.ty {
            GroupType::Constraint(syntax) => syntax.to_string(),
            GroupType::ElementOf(source) => format!("ElementOf<{source}>"),
            GroupType::BoolLike(source) => format!("BoolLike<{source}>"),
            GroupType::TypeOf(source) => format!("TypeOf<{source}>"),
        };
        member(&group.ident, group.arity, ty)
    };
    let params = op.params.iter().map(|param| match &param.bound {
        Some(bound) => format!("{}: {bound}", param.ident),
        None => param.ident.to_string(),
    });
    let fields = op.fields.iter().map(|field| {
        member(
            &field.ident,
            if field.optional { Arity::Optional } else { Arity::One },
            field.ty.to_string(),
        )
    });
    let regions =
        op.regions.iter().map(|part| member(&part.ident, part.arity, "Region".to_owned()));
    let successors =
        op.successors.iter().map(|part| member(&part.ident, part.arity, "Block".to_owned()));
    [
        ident.to_string(),
        list(params.collect(), "<", ">"),
        list(op.operands.iter().map(group).collect(), "(", ")"),
        list(fields.chain(regions).chain(successors).collect(), " { ", " }"),
        list(op.results.iter().map(group).collect(), " -> (", ")"),
    ]
    .concat()
}
