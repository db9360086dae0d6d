//! The custom forms of `func` that a format cannot say.

use drr::field::List;
use drr::text::{OpParser, OpPrinter, RegionStyle, SyntaxError};
use drr::{AttrId, Dictionary, TypeId};

use super::func::{CallIndirect, Func};
use crate::ops::text::{Parsed, operand_list};

/// The inputs or the results of a function.
#[derive(Default)]
struct Side {
    types: Vec<TypeId>,
    attrs: Vec<AttrId>,
}

impl Side {
    /// Reads `type {attributes}`.
    fn parse_one(&mut self, parser: &mut OpParser<'_>) -> Parsed<TypeId> {
        let ty = parser.ty()?;
        self.types.push(ty);
        self.attrs.push(if parser.at("{") {
            parser.dictionary()?
        } else {
            AttrId::EMPTY_DICTIONARY
        });
        Ok(ty)
    }

    fn set_attrs(&self, parser: &mut OpParser<'_>, field: &str) {
        if self.attrs.iter().any(|attrs| *attrs != AttrId::EMPTY_DICTIONARY) {
            parser.set_attr(field, parser.context().array_attr(self.attrs.iter().copied()));
        }
    }
}

pub fn parse_func(parser: &mut OpParser<'_>) -> Parsed {
    let cx = parser.context();
    if let Some(visibility) =
        ["public", "private", "nested"].into_iter().find(|word| parser.eat(word))
    {
        parser.set_attr("sym_visibility", cx.string_attr(visibility));
    }
    let name = parser.symbol_name()?;
    parser.set_attr("sym_name", name);

    let (mut inputs, mut results, mut arguments) = (Side::default(), Side::default(), Vec::new());
    parser.delimited("(", ")", |parser| {
        // The first input decides whether all are named.
        if arguments.is_empty() && !(inputs.types.is_empty() && parser.at("%")) {
            inputs.parse_one(parser)?;
            return if parser.at("loc") { parser.attribute().map(drop) } else { Ok(()) };
        }
        let mut argument = parser.argument_name()?;
        parser.expect(":")?;
        argument.ty = inputs.parse_one(parser)?;
        parser.argument_location(&mut argument).map(|()| arguments.push(argument))
    })?;
    if parser.eat("->") {
        match parser.at("(") {
            true => parser.delimited("(", ")", |parser| results.parse_one(parser).map(drop))?,
            false => results.types.push(parser.ty()?),
        }
    }
    inputs.set_attrs(parser, "arg_attrs");
    results.set_attrs(parser, "res_attrs");
    parser.set_attr("function_type", cx.type_attr(cx.function_type(inputs.types, results.types)));
    parser.attr_dict_with_keyword()?;

    if parser.at("{") && !parser.at("{-#") {
        let start = parser.position();
        parser.region(&arguments)?;
        if parser.op().regions().all(|body| body.is_empty()) {
            return Err(SyntaxError::new(start, "a function's body cannot be empty"));
        }
    }
    Ok(())
}

fn attrs_at<'a>(
    list: Option<List<'a, Dictionary<'static>>>,
    index: usize,
) -> Option<Dictionary<'a>> {
    list?.get(index).filter(|attrs| !attrs.is_empty())
}

fn print_attrs(printer: &mut OpPrinter<'_>, attrs: Option<Dictionary<'_>>) {
    if let Some(attrs) = attrs {
        printer.text(" ");
        printer.attribute(attrs);
    }
}

pub fn print_func(printer: &mut OpPrinter<'_>, op: Func<'_>) {
    let (signature, entry) = (op.function_type(), op.body().entry());
    let (input_attrs, result_attrs) = (op.arg_attrs(), op.res_attrs());
    printer.text(" ");
    if let Some(visibility) = op.sym_visibility() {
        printer.display(format_args!("{visibility} "));
    }
    printer.symbol_name(op.sym_name());
    printer.text("(");
    printer.separated(signature.inputs().iter().enumerate(), |printer, (index, ty)| {
        let argument = entry.and_then(|entry| entry.argument(index));
        if let Some(argument) = argument {
            printer.operand(argument);
            printer.text(": ");
        }
        printer.ty(ty);
        print_attrs(printer, attrs_at(input_attrs, index));
        argument.into_iter().for_each(|argument| printer.argument_location(argument));
    });
    printer.text(")");

    if let Some(first) = signature.results().get(0) {
        let enclose = signature.results().len() > 1
            || first.as_function().is_some()
            || attrs_at(result_attrs, 0).is_some();
        printer.text(if enclose { " -> (" } else { " -> " });
        printer.separated(signature.results().iter().enumerate(), |printer, (index, ty)| {
            printer.ty(ty);
            print_attrs(printer, attrs_at(result_attrs, index));
        });
        printer.text(if enclose { ")" } else { "" });
    }
    printer.attr_dict_with_keyword(
        *op,
        &["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"],
    );
    if entry.is_some() {
        printer.text(" ");
        printer.region(op.body(), RegionStyle::BODY);
    }
}

/// The type of the callee gives those of the arguments and results.
pub fn parse_call_indirect(parser: &mut OpParser<'_>) -> Parsed {
    let (callee, arguments) = (parser.operand()?, operand_list(parser)?);
    parser.attr_dict()?;
    parser.expect(":")?;
    let (mut inputs, mut results) = (Vec::new(), Vec::new());
    parser.signature(&mut inputs, &mut results)?;
    parser.add_operand(
        callee,
        parser.context().function_type(inputs.clone(), results.clone()).id(),
    )?;
    parser.add_results(results);
    parser.add_operands(&arguments, &inputs)
}

pub fn print_call_indirect(printer: &mut OpPrinter<'_>, op: CallIndirect<'_>) {
    printer.text(" ");
    printer.operand(op.callee());
    printer.text("(");
    printer.operands(op.arguments());
    printer.text(")");
    printer.attr_dict(*op, &[]);
    printer.text(" : ");
    printer.ty(op.callee().ty());
}
