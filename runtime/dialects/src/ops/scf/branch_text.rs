//! The custom forms of the ops in `scf` that run a region at most once.

use drr::def::Parts;
use drr::text::{Argument, OpParser, OpPrinter, RegionStyle};
use drr::{Op, Region};

use super::scf::{ExecuteRegion, If, IndexSwitch, Yield};
use crate::ops::checks::types;
use crate::ops::text::{Parsed, arrow_types, print_arrow_types};

/// Reads a region whose `scf.yield` may be left out.
pub fn parse_yielding<'a>(parser: &mut OpParser<'a>, arguments: &[Argument<'a>]) -> Parsed {
    parser.region(arguments)?;
    parser.ensure_terminator(Yield::DEF.name);
    Ok(())
}

/// Writes a space and a region without its arguments. Its terminator is left out if it would be put back as it is.
pub fn print_body(printer: &mut OpPrinter<'_>, region: Region<'_>, always_terminator: bool) {
    let holds_ops = |op: Op<'_>| op.walk().nth(1).is_some();
    let last = region.entry().and_then(|block| block.last());
    let terminator = always_terminator
        || last.is_some_and(|op| {
            op.operands().len() > 0 || op.attributes().is_some() || holds_ops(op)
        });
    printer.text(" ");
    printer.region(region, RegionStyle { terminators: terminator, ..RegionStyle::BODY });
}

pub fn parse_if(parser: &mut OpParser<'_>) -> Parsed {
    let condition = parser.operand()?;
    parser.add_operand(condition, drr::TypeId::I1)?;
    let results = arrow_types(parser)?;
    parser.add_results(results);
    parse_yielding(parser, &[])?;
    if parser.eat("else") {
        parse_yielding(parser, &[])?;
    }
    parser.attr_dict()
}

pub fn print_if(printer: &mut OpPrinter<'_>, op: If<'_>) {
    printer.text(" ");
    printer.operand(op.condition());
    print_arrow_types(printer, types(op.results()), true);
    print_body(printer, op.then(), false);
    if !op.otherwise().is_empty() {
        printer.text(" else");
        print_body(printer, op.otherwise(), false);
    }
    printer.attr_dict(*op, &[]);
}

pub fn parse_execute(parser: &mut OpParser<'_>) -> Parsed {
    let results = arrow_types(parser)?;
    parser.add_results(results);
    if parser.eat("no_inline") {
        parser.set_attr("no_inline", drr::AttrId::UNIT);
    }
    parser.region(&[])?;
    parser.attr_dict()
}

pub fn print_execute(printer: &mut OpPrinter<'_>, op: ExecuteRegion<'_>) {
    print_arrow_types(printer, types(op.results()), false);
    printer.text(if op.no_inline().is_some() { " no_inline" } else { "" });
    print_body(printer, op.body(), true);
    printer.attr_dict(*op, &["no_inline"]);
}

pub fn parse_cases(parser: &mut OpParser<'_>, _: &mut Parts<'_>) -> Parsed {
    let mut cases = Vec::new();
    while parser.eat("case") {
        cases.push(parser.integer()?);
        parse_yielding(parser, &[])?;
    }
    parser.set_attr("cases", parser.context().i64_array(&cases));
    Ok(())
}

pub fn print_cases(printer: &mut OpPrinter<'_>, op: IndexSwitch<'_>) {
    for (case, region) in op.cases().iter().zip(op.case_regions()) {
        printer.newline();
        printer.display(format_args!("case {case}"));
        print_body(printer, region, true);
    }
}
