//! Constants in a result.

use drr_compiler::pattern::{ConstId, Expr, Pat, Sort, Var};
use proc_macro2::{Span, TokenStream};

use super::capture::Captures;
use super::item::Item;
use super::result::{NewConstant, Place};
use super::types::Ty;
use super::{Lowerer, RULE};
use crate::rules::ast::{ConstantKind, LiteralValue};
use crate::rules::native::Code;

impl<'s> Lowerer<'s, '_> {
    fn constant_type(&mut self, span: Span, place: Place<'_, 's>) -> Ty {
        match place.written {
            Some([only]) if let Ok(ty) = self.written_type(only, false) => return ty,
            Some(_) => self.error(span, "a constant has one type"),
            None => {}
        }
        self.types.fresh()
    }

    pub(super) fn literal_constant(
        &mut self,
        value: LiteralValue,
        span: Span,
        place: Place<'_, 's>,
    ) -> Item<'s> {
        let ty = self.constant_type(span, place);
        let type_var = self.type_var(ty, span);
        let attr = match value {
            LiteralValue::Float(value) => Expr::Float(value, type_var),
            LiteralValue::Int(value) => Expr::Int(value, type_var),
            // As `i1` in the shape of the type needed, it verifies only if that is what the type is.
            LiteralValue::Bool(value) => {
                Expr::Int(value.into(), self.pending(Sort::Type, Expr::BoolLike(type_var)))
            }
            LiteralValue::Str => Expr::Same(type_var),
        };
        let attr = self.pending(Sort::Attr, attr);
        self.constant(attr, (ty, type_var), Some(value), span, place)
    }

    pub(super) fn rust_constant(
        &mut self,
        kind: ConstantKind,
        code: &TokenStream,
        span: Span,
        place: Place<'_, 's>,
    ) -> Item<'s> {
        let ty = self.constant_type(span, place);
        let (type_var, mut captures) = (self.type_var(ty, span), Captures::default());
        let code = Code::Constant(kind, self.capture(RULE, code.clone(), &mut captures));
        let extra = if kind == ConstantKind::Const { &[][..] } else { &[type_var] };
        let attr = self.pending_native(Sort::Attr, captures, code, extra);
        match kind {
            ConstantKind::Int => self.known.push((attr, Pat::Int(None))),
            ConstantKind::Float => self.known.push((attr, Pat::Float(None))),
            ConstantKind::Const => self.read_type_from(ty, attr),
        }
        self.constant(attr, (ty, type_var), None, span, place)
    }

    fn constant(
        &mut self,
        attr: Var,
        (ty, type_var): (Ty, Var),
        literal: Option<LiteralValue>,
        span: Span,
        place: Place<'_, 's>,
    ) -> Item<'s> {
        let loc = self.location_of(place);
        let var = self.pending(
            Sort::Value,
            Expr::BuildConstant { kind: ConstId(0), attr, ty: type_var, loc },
        );
        self.rewrite.constants.push(NewConstant { var, ty, span, literal, dialect: None });
        Item::Value(var, ty, None)
    }
}
