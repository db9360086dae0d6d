//! The parts of the custom forms that a format cannot say.

use drr::def::Parts;
use drr::text::{OpParser, OpPrinter, RegionStyle, SyntaxError};
use drr::{AttrId, Op, TypeId, Value};
use drr_compiler::pattern::Sort;
use smallvec::SmallVec;

use super::handles::{range_of, sort_of_type, type_of_sort};
use super::interp::pdl_interp;
use super::pdl::pdl;

type Parsed<T = ()> = Result<T, SyntaxError>;

/// The type for the sort that `derive` gives for that of `ty`.
fn derived(
    parser: &OpParser<'_>,
    ty: TypeId,
    derive: impl FnOnce(Sort) -> Option<Sort>,
) -> Parsed<TypeId> {
    let (cx, ty) = (parser.context(), parser.context().ty(ty));
    let found = sort_of_type(ty).and_then(derive).and_then(|sort| type_of_sort(cx, sort));
    found.ok_or_else(|| parser.error(format_args!("the type `{ty}` does not suit this op")))
}

/// `{"name" = %value, ..}`. In both ops that have it, the names are field 1 and the values are operand group 1.
pub fn parse_attributes<'a>(parser: &mut OpParser<'a>, parts: &mut Parts<'a>) -> Parsed {
    let mut names = SmallVec::<AttrId, 4>::new();
    if parser.at("{") {
        parser.delimited("{", "}", |parser| {
            let name = parser.string()?;
            names.push(parser.context().string_attr(&name).id());
            parser.expect("=")?;
            parts.add_operands("values", &[parser.operand()?]);
            Ok(())
        })?;
    }
    parser.set_field(1, parser.context().array_attr(names));
    Ok(())
}

pub fn print_attributes(printer: &mut OpPrinter<'_>, op: Op<'_>) {
    let names = op.field(1).and_then(|names| names.as_array()).filter(|names| !names.is_empty());
    let Some((names, group)) = names.zip(op.operand_group(1)) else { return };
    printer.text(" {");
    printer.separated(
        names.iter().zip(op.operands().skip(group.start)),
        |printer, (name, value)| {
            printer.attribute(name);
            printer.text(" = ");
            printer.operand(value);
        },
    );
    printer.text("}");
}

/// `-> type` if there is an index. Without one, the result is a range.
pub fn parse_results_type(parser: &mut OpParser<'_>, parts: &mut Parts<'_>) -> Parsed {
    let ty = match parser.op().field(0) {
        Some(_) => Some(parser.expect("->").and_then(|()| parser.ty())?),
        None => type_of_sort(parser.context(), Sort::Values),
    };
    parts.add_types("group", ty.as_slice());
    Ok(())
}

pub fn print_results_type(printer: &mut OpPrinter<'_>, op: pdl::Results<'_>) {
    if op.index().is_some() {
        printer.display(format_args!(" -> {}", op.group().ty()));
    }
}

/// `: type`, unless there is a first part to tell it.
pub fn parse_range_type(parser: &mut OpParser<'_>, parts: &mut Parts<'_>) -> Parsed {
    let ty = match parts.types("parts").first() {
        Some(first) => derived(parser, *first, range_of)?,
        None => parser.expect(":").and_then(|()| parser.ty())?,
    };
    parts.add_types("range", &[ty]);
    Ok(())
}

pub fn print_range_type(printer: &mut OpPrinter<'_>, op: Op<'_>) {
    if op.operands().len() == 0 {
        op.results().for_each(|range| printer.display(format_args!(": {}", range.ty())));
    }
}

/// The type of `get_value_type`'s result, which tells that of its operand.
pub fn parse_typed(parser: &mut OpParser<'_>, parts: &mut Parts<'_>) -> Parsed {
    let ty = parser.ty()?;
    let value = derived(parser, ty, |sort| {
        Some(if sort == Sort::Types { Sort::Values } else { Sort::Value })
    })?;
    parts.add_types("value", &[value]);
    parts.add_types("ty", &[ty]);
    Ok(())
}

pub fn print_typed(printer: &mut OpPrinter<'_>, op: pdl_interp::GetValueType<'_>) {
    printer.ty(op.ty().ty());
}

/// The type of `extract`'s result, which tells that of its operand.
pub fn parse_extracted(parser: &mut OpParser<'_>, parts: &mut Parts<'_>) -> Parsed {
    let item = parser.ty()?;
    parts.add_types("range", &[derived(parser, item, range_of)?]);
    parts.add_types("item", &[item]);
    Ok(())
}

pub fn print_extracted(printer: &mut OpPrinter<'_>, op: pdl_interp::Extract<'_>) {
    printer.ty(op.item().ty());
}

/// `-> <inferred>`, `-> (%a, %b : types)` or nothing.
pub fn parse_created_results<'a>(parser: &mut OpParser<'a>, parts: &mut Parts<'a>) -> Parsed {
    if !parser.eat("->") {
        return Ok(());
    }
    if parser.eat("<") {
        parser.set_attr("inferredResultTypes", AttrId::UNIT);
        return parser.expect("inferred").and_then(|()| parser.expect(">"));
    }
    parser.expect("(")?;
    parts.add_operands("types", &parser.operands()?);
    parser.expect(":")?;
    parts.add_types("types", &parser.types()?);
    parser.expect(")")
}

pub fn print_created_results(printer: &mut OpPrinter<'_>, op: pdl_interp::CreateOperation<'_>) {
    if op.inferred_result_types().is_some() {
        printer.text(" -> <inferred>");
    } else if op.types().len() > 0 {
        printer.text(" -> (");
        printer.operands(op.types());
        printer.text(" : ");
        printer.separated(op.types().map(Value::ty), |printer, ty| printer.ty(ty));
        printer.text(")");
    }
}

/// `%item : type in %range { .. } -> ^after`
pub fn parse_foreach(parser: &mut OpParser<'_>) -> Parsed {
    let item = parser.argument()?;
    parser.expect("in")?;
    let range = parser.operand()?;
    parser.add_operand(range, derived(parser, item.ty, range_of)?)?;
    parser.region(&[item])?;
    parser.attr_dict()?;
    parser.expect("->")?;
    parser.successor().map(|after| parser.add_successor(after))
}

pub fn print_foreach(printer: &mut OpPrinter<'_>, op: pdl_interp::ForEach<'_>) {
    for item in op.body().entry().into_iter().flat_map(|entry| entry.arguments()) {
        printer.text(" ");
        printer.operand(item);
        printer.display(format_args!(" : {} in ", item.ty()));
    }
    printer.operand(op.range());
    printer.text(" ");
    printer.region(op.body(), RegionStyle::BODY);
    printer.attr_dict(*op, &[]);
    printer.text(" -> ");
    printer.successor(op.after());
}

/// `@name(%a: type, ..) { .. }`
pub fn parse_func(parser: &mut OpParser<'_>) -> Parsed {
    let (cx, name) = (parser.context(), parser.symbol_name()?);
    let mut arguments = Vec::new();
    parser
        .delimited("(", ")", |parser| parser.argument().map(|argument| arguments.push(argument)))?;
    let inputs = arguments.iter().map(|argument| argument.ty);
    parser.set_attr("sym_name", name);
    parser.set_attr("function_type", cx.type_attr(cx.function_type(inputs, [TypeId::NONE; 0])));
    parser.attr_dict_with_keyword()?;
    parser.region(&arguments)
}

pub fn print_func(printer: &mut OpPrinter<'_>, op: pdl_interp::Func<'_>) {
    printer.text(" ");
    printer.symbol_name(op.sym_name());
    printer.text("(");
    let arguments = op.body().entry().into_iter().flat_map(|entry| entry.arguments());
    printer.separated(arguments, |printer, argument| printer.argument(argument));
    printer.text(")");
    printer.attr_dict_with_keyword(*op, &["sym_name", "function_type"]);
    printer.text(" ");
    printer.region(op.body(), RegionStyle::BODY);
}
