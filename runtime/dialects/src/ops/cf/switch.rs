//! The cases of `cf.switch`: reading, verifying, parsing and printing them.

use drr::def::Parts;
use drr::text::{OpParser, OpPrinter, SyntaxError};
use drr::{Attribute, Block, TypeId, Value};

use super::cf::Switch;
use crate::ops::checks::{Verdict, require, same_types, types};
use crate::ops::text::Parsed;

impl<'a> Switch<'a> {
    /// The value of each case, its block, and the arguments that the block gets.
    pub fn cases(
        &self,
    ) -> impl Iterator<Item = (Attribute<'a>, Block<'a>, Vec<Value<'a>>)> + use<'a> {
        let (values, mut arguments) = (self.case_values(), self.case_arguments());
        self.case_blocks().zip(self.case_sizes().iter()).zip(0..).map_while(
            move |((block, size), index)| {
                Some((
                    values?.element(index)?,
                    block,
                    arguments.by_ref().take(size.try_into().ok()?).collect(),
                ))
            },
        )
    }
}

pub fn verify(op: Switch<'_>) -> Verdict {
    let (count, sizes) = (op.case_blocks().len(), op.case_sizes());
    let total = sizes.iter().map(|size| usize::try_from(size).ok()).sum::<Option<usize>>();
    require(
        sizes.len() == count && total == Some(op.case_arguments().len()),
        "needs `case_operand_segments` to divide its arguments among its cases",
    )?;
    require(
        op.case_values().map_or(0, |values| values.len()) == count as u64,
        "needs one value for each case",
    )?;
    require(
        op.case_values().is_none_or(|values| values.element_type() == op.flag().ty()),
        "needs case values of the flag's type",
    )?;
    op.cases().try_for_each(|(_, block, arguments)| {
        same_types(
            ("the arguments of a case", types(arguments.into_iter())),
            ("those of its block", types(block.arguments())),
        )
    })
}

/// Reads `: ^block(%a : type)`, and gives the number of arguments.
fn parse_target<'a>(
    parser: &mut OpParser<'a>,
    parts: &mut Parts<'a>,
    blocks: &str,
    arguments: &str,
) -> Parsed<i32> {
    parser.expect(":")?;
    parts.add_successor(blocks, parser.successor()?);
    if !parser.eat("(") {
        return Ok(0);
    }
    let (start, operands) = (parser.position(), parser.operands()?);
    parser.expect(":")?;
    let types = parser.types()?;
    parser.expect(")")?;
    parts.add_operands(arguments, &operands);
    parts.add_types(arguments, &types);
    let count = i32::try_from(operands.len()).ok().filter(|_| operands.len() == types.len());
    count.ok_or_else(|| SyntaxError::new(start, "expected one type for each argument"))
}

pub fn parse_cases<'a>(parser: &mut OpParser<'a>, parts: &mut Parts<'a>) -> Parsed {
    let (cx, flag) = (parser.context(), parts.types("flag").pop().unwrap_or(TypeId::NONE));
    parser.expect("default")?;
    parse_target(parser, parts, "default", "default_arguments")?;
    let (mut values, mut sizes) = (Vec::new(), Vec::new());
    while parser.eat(",") {
        values.push(parser.number(flag)?);
        sizes.push(parse_target(parser, parts, "case_blocks", "case_arguments")?);
    }
    if !values.is_empty() {
        let values = cx.dense_attr(cx.vector_type([values.len() as i64], flag), values);
        parser.set_attr(
            "case_values",
            values.ok_or_else(|| parser.error("expected integers as cases"))?,
        );
    }
    parser.set_attr("case_operand_segments", cx.i32_array(&sizes));
    Ok(())
}

fn print_target(printer: &mut OpPrinter<'_>, block: Block<'_>, arguments: &[Value<'_>]) {
    printer.text(": ");
    printer.successor(block);
    if !arguments.is_empty() {
        printer.text("(");
        printer.operands(arguments.iter().copied());
        printer.text(" : ");
        printer.types(types(arguments.iter().copied()));
        printer.text(")");
    }
}

pub fn print_cases(printer: &mut OpPrinter<'_>, op: Switch<'_>) {
    printer.newline();
    printer.text("  default");
    print_target(printer, op.default(), &op.default_arguments().collect::<Vec<_>>());
    for (value, block, arguments) in op.cases() {
        printer.text(",");
        printer.newline();
        printer.text("  ");
        // MLIR prints a case as unsigned, but reads only what fits an `i64`.
        match value.as_int().and_then(|value| i64::try_from(value.to_u128()).ok()) {
            Some(unsigned)
                if value.ty().and_then(|ty| ty.signedness()) != Some(drr::Signedness::Signed) =>
            {
                printer.integer(unsigned)
            }
            _ => printer.number(value),
        }
        print_target(printer, block, &arguments);
    }
    if op.case_blocks().len() > 0 {
        printer.newline();
    }
}
