//! The parts of `arith`'s custom forms that a format cannot say.

use std::borrow::Cow;

use drr::text::{OpParser, OpPrinter};
use drr::{AttrKind, TypeId, Value};

use super::arith::{Constant, Select};
use crate::ops::text::Parsed;

pub fn constant_name(op: Constant<'_>, result: Value<'_>) -> Option<Cow<'static, str>> {
    let ty = result.ty();
    Some(match op.value().kind() {
        AttrKind::Integer(value) if ty == TypeId::I1 => {
            if value.is_zero() { "false" } else { "true" }.into()
        }
        AttrKind::Integer(value) if ty.is_index() => format!("c{value}").into(),
        AttrKind::Integer(value) => format!("c{value}_{ty}").into(),
        AttrKind::WideInteger(_) => format!("c{}", op.value()).replace(" : ", "_").into(),
        _ => "cst".into(),
    })
}

/// The type of the condition is written only if it is not `i1`.
pub fn parse_select(parser: &mut OpParser<'_>) -> Parsed {
    let operands = parser.operands()?;
    parser.attr_dict()?;
    parser.expect(":")?;
    let first = parser.ty()?;
    let (condition, ty) = if parser.eat(",") { (first, parser.ty()?) } else { (TypeId::I1, first) };
    parser.add_results([ty]);
    parser.add_operands(&operands, &[condition, ty, ty])
}

pub fn print_select(printer: &mut OpPrinter<'_>, op: Select<'_>) {
    printer.text(" ");
    printer.operands(op.operands());
    printer.attr_dict(*op, &[]);
    printer.text(" : ");
    printer.types(
        Some(op.condition().ty()).filter(|ty| ty.is_shaped()).into_iter().chain([op.result().ty()]),
    );
}
