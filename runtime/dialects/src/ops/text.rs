//! What the custom forms of several dialects share.

use drr::text::{OpParser, OpPrinter, Operand, SyntaxError};
use drr::{Type, TypeId};

pub type Parsed<T = ()> = Result<T, SyntaxError>;

/// Reads `(%a, %b)`.
pub fn operand_list<'a>(parser: &mut OpParser<'a>) -> Parsed<Vec<Operand<'a>>> {
    parser.expect("(")?;
    let operands = parser.operands()?.into_vec();
    parser.expect(")").map(|()| operands)
}

/// Reads `-> type` or `-> (types)`, if that comes next.
pub fn arrow_types(parser: &mut OpParser<'_>) -> Parsed<Vec<TypeId>> {
    let mut types = Vec::new();
    if parser.eat("->") {
        parser.result_types(&mut types)?;
    }
    Ok(types)
}

/// Writes ` -> types` if there are any. A lone type goes without parentheses, unless `always_enclose` is set.
pub fn print_arrow_types<'a>(
    printer: &mut OpPrinter<'_>,
    types: impl Iterator<Item = Type<'a>> + Clone,
    always_enclose: bool,
) {
    if types.clone().next().is_none() {
        return;
    }
    printer.text(" -> ");
    if always_enclose {
        printer.text("(");
        printer.types(types);
        printer.text(")");
    } else {
        printer.result_types(types);
    }
}
