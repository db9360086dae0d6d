//! The static definition of an op.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::{Code, Emitter, local, option, runtime_at};
use crate::dialect::ast::{self, GroupType, Item, OPERAND_SEGMENTS, Op, RESULT_SEGMENTS};
use crate::shape::{Arity, ConstraintSyntax, Group, OpShape, TypeExpr};

impl Emitter<'_> {
    pub(super) fn op(&self, item: &Item, op: &Op, shape: &OpShape, def: &Ident) -> Code {
        let Code { declaration, mut definition } = self.view(item, op, shape, def);
        definition.extend(self.op_def(item, op, shape, def));
        Code { declaration, definition }
    }

    fn op_def(&self, item: &Item, op: &Op, shape: &OpShape, def: &Ident) -> TokenStream {
        let (krate, module, ident, name) = (self.krate, self.module, &item.ident, &shape.name);
        let mut flags: Vec<String> = op.flags.iter().map(Ident::to_string).collect();
        flags.extend(shape.constant.map(|_| "pure".to_owned()));
        flags.extend(op.implicit_terminator.as_ref().map(|_| "single_block".to_owned()));
        if op.flag("graph_region").is_some() {
            flags.extend(["single_block", "no_terminator"].map(str::to_owned));
        }
        flags.extend(is_uniform(shape).then(|| "uniform".to_owned()));
        flags.retain(|flag| flag != "default_dialect");
        flags.sort();
        flags.dedup();
        let flags = flags.iter().map(|flag| format_ident!("{flag}"));
        let index = |index: Option<usize>| option(index.map(ToTokens::into_token_stream));

        let constant = index(shape.constant);
        let parents = op.parents.iter().filter_map(|parent| self.names.get(&parent.to_string()));
        let params = op.params.iter().map(|param| self.type_set(param.bound.as_ref()));
        let operands = op
            .operands
            .iter()
            .zip(&shape.operands)
            .map(|(group, shape)| self.group_def(group, shape));
        let results = op
            .results
            .iter()
            .zip(&shape.results)
            .map(|(group, shape)| self.group_def(group, shape));
        let regions = shape.regions.iter().map(|region| {
            let (name, arity) = (&region.name, self.arity(region.arity));
            quote!(#krate::def::RegionDef { name: #name, arity: #arity })
        });
        let successors = shape.successors.iter().map(|successor| {
            let (name, arity, operands) =
                (&successor.name, self.arity(successor.arity), index(successor.operands));
            quote!(#krate::def::SuccessorDef { name: #name, arity: #arity, operands: #operands })
        });

        let mut fields: Vec<_> = op.fields.iter().map(|field| self.field_def(field)).collect();
        let [operand_segments, result_segments] =
            [(&shape.operands, OPERAND_SEGMENTS), (&shape.results, RESULT_SEGMENTS)].map(
                |(groups, name)| {
                    index(shape.has_segments(groups).then(|| {
                        fields.push(quote!(#krate::def::support::segment_sizes(#name)));
                        fields.len() - 1
                    }))
                },
            );

        let (inner, inputs) = (local("inner"), local("inputs"));
        let view = quote!(#module::#ident { inner: #inner });
        let hook = |hook: &Option<Expr>,
                    call: &dyn Fn(Span, TokenStream, String) -> TokenStream| {
            option(hook.as_ref().map(|hook| {
                let name = if matches!(hook, Expr::Path(_)) {
                    hook.to_token_stream().to_string()
                } else {
                    "verify".into()
                };
                call(hook.span(), self.hook(hook), name.replace(' ', ""))
            }))
        };
        let verify = hook(
            &op.verify,
            &|span, f, name| quote_spanned!(span=> |#inner| __drr::def::support::verify(#view, #name, #f)),
        );
        let infer = hook(
            &op.infer,
            &|span, f, _| quote_spanned!(span=> |#inner| __drr::def::support::infer(#view, #f)),
        );
        let eval = hook(&op.eval, &|span, f, _| {
            let count = shape.operands.len();
            let call = if shape.operands.iter().all(|group| group.arity == Arity::One) {
                quote_spanned!(span=> __drr::def::support::eval::<#count, _, _>)
            } else {
                quote_spanned!(span=> __drr::eval::Evaluator::evaluate)
            };
            quote_spanned!(span=> |#inner, #inputs| #call(#f, #view, #inputs))
        });
        let syntax = self.syntax(op, def, &inner, &view);
        quote! {
            static #def: #krate::def::OpDef = #krate::def::OpDef {
                #(#flags: true,)*
                constant: #constant,
                parents: &[#(#parents),*],
                params: &[#(#params),*],
                operands: &[#(#operands),*],
                results: &[#(#results),*],
                fields: &[#(#fields),*],
                regions: &[#(#regions),*],
                successors: &[#(#successors),*],
                operand_segments: #operand_segments,
                result_segments: #result_segments,
                verify: #verify,
                infer: #infer,
                eval: #eval,
                syntax: #syntax,
                ..#krate::def::OpDef::new(#name, &__DRR_DIALECT)
            };
        }
    }

    fn arity(&self, arity: Arity) -> TokenStream {
        let (krate, arity) = (self.krate, format_ident!("{}", format!("{arity:?}")));
        quote!(#krate::def::Arity::#arity)
    }

    fn type_set(&self, syntax: Option<&ConstraintSyntax>) -> TokenStream {
        let krate = self.krate;
        let Some(syntax) = syntax else {
            return quote!(#krate::def::support::type_set::<#krate::constraint::Any>("Any"));
        };
        let (ty, text) = (syntax.rust_type(&runtime_at(syntax.span())), syntax.to_string());
        syntax.with_suggestions(krate, quote!(#krate::def::support::type_set::<#ty>(#text)))
    }

    fn group_def(&self, group: &ast::Group, shape: &Group) -> TokenStream {
        let (krate, name, arity) = (self.krate, &shape.name, self.arity(shape.arity));
        let rule = match (&shape.ty, &group.ty) {
            (TypeExpr::Param(index), _) => quote!(Param(#index)),
            (TypeExpr::ElementOf(index), _) => quote!(ElementOf(#index)),
            (TypeExpr::BoolLike(index), _) => quote!(BoolLike(#index)),
            (TypeExpr::TypeOf(index), _) => quote!(TypeOf(#index)),
            (TypeExpr::Constraint(_), written) => {
                let set = self.type_set(if let GroupType::Constraint(syntax) = written {
                    Some(syntax)
                } else {
                    None
                });
                quote!(In(#set))
            }
        };
        quote!(#krate::def::GroupDef { name: #name, arity: #arity, ty: #krate::def::TypeRule::#rule })
    }
}

fn is_uniform(op: &OpShape) -> bool {
    let is_single = |group: &Group| group.arity == Arity::One && group.ty == TypeExpr::Param(0);
    op.results.len() == 1
        && op.operands.iter().chain(&op.results).all(is_single)
        && op.regions.len() + op.successors.len() == 0
}
