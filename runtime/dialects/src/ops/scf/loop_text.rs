//! The custom forms of the loops in `scf`.

use drr::text::{Argument, OpParser, OpPrinter, Operand, RegionStyle, SyntaxError};
use drr::{AttrId, DYNAMIC, Region, TypeId, Value};

use super::branch_text::{parse_yielding, print_body};
use super::scf::{For, Forall, InParallel, Parallel, Reduce, While};
use crate::ops::checks::types;
use crate::ops::text::{Parsed, arrow_types, operand_list, print_arrow_types};

const SEGMENTS: &str = "operandSegmentSizes";
const STATIC_LISTS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

/// `(%argument = %initial, ..)`
#[derive(Default)]
struct Carried<'a> {
    arguments: Vec<Argument<'a>>,
    initial: Vec<Operand<'a>>,
}

impl<'a> Carried<'a> {
    fn parse(parser: &mut OpParser<'a>) -> Parsed<Self> {
        let mut carried = Carried::default();
        parser.delimited("(", ")", |parser| {
            carried.arguments.push(parser.argument_name()?);
            parser.expect("=")?;
            parser.operand().map(|operand| carried.initial.push(operand))
        })?;
        Ok(carried)
    }

    /// Reads `keyword(..) -> types` if that comes next. Those are also the types of the op's results.
    fn parse_with_results(parser: &mut OpParser<'a>, keyword: &str) -> Parsed<(Self, Vec<TypeId>)> {
        if !parser.eat(keyword) {
            return Ok(Default::default());
        }
        let (carried, types) = (Carried::parse(parser)?, arrow_types(parser)?);
        parser.add_results(types.iter().copied());
        Ok((carried, types))
    }

    /// Gives the op the initial values, and returns the arguments with their types.
    fn add(mut self, parser: &mut OpParser<'a>, types: &[TypeId]) -> Parsed<Vec<Argument<'a>>> {
        parser.add_operands(&self.initial, types)?;
        self.arguments.iter_mut().zip(types).for_each(|(argument, ty)| argument.ty = *ty);
        Ok(self.arguments)
    }
}

fn arguments(region: Region<'_>) -> impl Iterator<Item = Value<'_>> + Clone {
    region.entry().into_iter().flat_map(|block| block.arguments())
}

/// Writes `prefix(%argument = %initial, ..)`, if there are any.
fn print_carried<'a>(
    printer: &mut OpPrinter<'_>,
    prefix: &str,
    arguments: impl Iterator<Item = Value<'a>>,
    initial: impl ExactSizeIterator<Item = Value<'a>>,
) {
    if initial.len() > 0 {
        printer.display(format_args!("{prefix}("));
        printer.separated(arguments.zip(initial), |printer, (argument, initial)| {
            printer.operand(argument);
            printer.text(" = ");
            printer.operand(initial);
        });
        printer.text(")");
    }
}

fn print_values<'a>(
    printer: &mut OpPrinter<'_>,
    prefix: &str,
    values: impl Iterator<Item = Value<'a>>,
) {
    printer.display(format_args!("{prefix}("));
    printer.operands(values);
    printer.text(")");
}

/// Reads `(%i, %j)`.
fn parse_indices<'a>(parser: &mut OpParser<'a>) -> Parsed<Vec<Argument<'a>>> {
    let mut indices = Vec::new();
    parser.delimited("(", ")", |parser| parser.argument_name().map(|index| indices.push(index)))?;
    indices.iter_mut().for_each(|index| index.ty = TypeId::INDEX);
    Ok(indices)
}

fn set_segments(parser: &mut OpParser<'_>, sizes: [usize; 4]) {
    parser.set_attr(
        SEGMENTS,
        parser.context().i32_array(&sizes.map(|size| size.try_into().unwrap_or(i32::MAX))),
    );
}

pub fn parse_for(parser: &mut OpParser<'_>) -> Parsed {
    if parser.eat("unsigned") {
        parser.set_attr("unsignedCmp", AttrId::UNIT);
    }
    let mut index = parser.argument_name()?;
    let bounds = ["=", "to", "step"]
        .into_iter()
        .map(|word| parser.expect(word).and_then(|()| parser.operand()));
    let bounds = bounds.collect::<Parsed<Vec<_>>>()?;
    let (carried, types) = Carried::parse_with_results(parser, "iter_args")?;
    index.ty = if parser.eat(":") { parser.ty()? } else { TypeId::INDEX };
    parser.add_operands(&bounds, &[index.ty; 3])?;
    let arguments = [vec![index], carried.add(parser, &types)?].concat();
    parse_yielding(parser, &arguments)?;
    parser.attr_dict()
}

pub fn print_for(printer: &mut OpPrinter<'_>, op: For<'_>) {
    printer.text(if op.unsigned().is_some() { " unsigned" } else { "" });
    for (prefix, value) in [" ", " = ", " to ", " step "]
        .into_iter()
        .zip(arguments(op.body()).take(1).chain(op.operands()))
    {
        printer.text(prefix);
        printer.operand(value);
    }
    print_carried(printer, " iter_args", arguments(op.body()).skip(1), op.inits());
    print_arrow_types(printer, types(op.inits()), true);
    if !op.lower().ty().is_index() {
        printer.text("  : ");
        printer.ty(op.lower().ty());
    }
    print_body(printer, op.body(), false);
    printer.attr_dict(*op, &["unsignedCmp"]);
}

pub fn parse_while(parser: &mut OpParser<'_>) -> Parsed {
    let carried = if parser.at("(") { Carried::parse(parser)? } else { Carried::default() };
    parser.expect(":")?;
    let (mut inputs, mut results) = (Vec::new(), Vec::new());
    parser.signature(&mut inputs, &mut results)?;
    parser.add_results(results);
    let arguments = carried.add(parser, &inputs)?;
    parser.region(&arguments)?;
    parser.expect("do")?;
    parser.region(&[])?;
    parser.attr_dict_with_keyword()
}

pub fn print_while(printer: &mut OpPrinter<'_>, op: While<'_>) {
    print_carried(printer, " ", arguments(op.before()), op.inits());
    printer.text(" : ");
    printer.signature(types(op.inits()), types(op.results()));
    print_body(printer, op.before(), true);
    printer.text(" do ");
    printer.region(op.after(), RegionStyle::FULL);
    printer.attr_dict_with_keyword(*op, &[]);
}

pub fn parse_parallel(parser: &mut OpParser<'_>) -> Parsed {
    let indices = parse_indices(parser)?;
    for word in ["=", "to", "step"] {
        parser.expect(word)?;
        let operands = operand_list(parser)?;
        parser.add_operands(&operands, &vec![TypeId::INDEX; indices.len()])?;
    }
    let inits = if parser.eat("init") { operand_list(parser)? } else { Vec::new() };
    let types = arrow_types(parser)?;
    parser.add_operands(&inits, &types)?;
    parser.add_results(types);
    set_segments(parser, [indices.len(), indices.len(), indices.len(), inits.len()]);
    parser.region(&indices)?;
    parser.ensure_terminator(Reduce::DEF.name);
    parser.attr_dict()
}

pub fn print_parallel(printer: &mut OpPrinter<'_>, op: Parallel<'_>) {
    print_values(printer, " ", arguments(op.body()));
    print_values(printer, " = ", op.lower());
    print_values(printer, " to ", op.upper());
    print_values(printer, " step ", op.step());
    if op.inits().len() > 0 {
        print_values(printer, " init ", op.inits());
    }
    print_arrow_types(printer, types(op.results()), false);
    print_body(printer, op.body(), true);
    printer.attr_dict(*op, &[SEGMENTS]);
}

/// Reads `word (4, %n)`. The op gets the operands, each of which is `DYNAMIC` in the list that is returned.
fn parse_mixed(parser: &mut OpParser<'_>, word: &str) -> Parsed<Vec<i64>> {
    let mut list = Vec::new();
    parser.expect(word)?;
    parser.delimited("(", ")", |parser| {
        let start = parser.position();
        if parser.at("%") {
            list.push(DYNAMIC);
            return parser.operand().and_then(|operand| parser.add_operand(operand, TypeId::INDEX));
        }
        let number = Some(parser.integer()?).filter(|number| *number != DYNAMIC);
        number
            .map(|number| list.push(number))
            .ok_or_else(|| SyntaxError::new(start, "this number is out of range"))
    })?;
    Ok(list)
}

fn print_mixed<'a>(
    printer: &mut OpPrinter<'_>,
    word: &str,
    list: &[i64],
    mut operands: impl Iterator<Item = Value<'a>>,
) {
    printer.display(format_args!(" {word} ("));
    printer.separated(list, |printer, &entry| {
        match (entry == DYNAMIC).then(|| operands.next()).flatten() {
            Some(operand) => printer.operand(operand),
            None => printer.integer(entry),
        }
    });
    printer.text(")");
}

pub fn parse_forall(parser: &mut OpParser<'_>) -> Parsed {
    let indices = parse_indices(parser)?;
    let lists = match parser.at("in") {
        true => [vec![0; indices.len()], parse_mixed(parser, "in")?, vec![1; indices.len()]],
        false => {
            [parse_mixed(parser, "=")?, parse_mixed(parser, "to")?, parse_mixed(parser, "step")?]
        }
    };
    for (name, list) in STATIC_LISTS.into_iter().zip(&lists) {
        parser.set_attr(name, parser.context().i64_array(list));
    }
    let (carried, types) = Carried::parse_with_results(parser, "shared_outs")?;
    let [lower, upper, step] =
        lists.map(|list| list.into_iter().filter(|entry| *entry == DYNAMIC).count());
    set_segments(parser, [lower, upper, step, types.len()]);
    let arguments = [indices, carried.add(parser, &types)?].concat();
    parser.region(&arguments)?;
    parser.ensure_terminator(InParallel::DEF.name);
    parser.attr_dict()
}

pub fn print_forall(printer: &mut OpPrinter<'_>, op: Forall<'_>) {
    let rank = op.static_upper_bound().len();
    print_values(printer, " ", arguments(op.body()).take(rank));
    if op.static_lower_bound().iter().all(|lower| *lower == 0)
        && op.static_step().iter().all(|step| *step == 1)
    {
        print_mixed(printer, "in", op.static_upper_bound(), op.upper());
    } else {
        print_mixed(printer, "=", op.static_lower_bound(), op.lower());
        print_mixed(printer, "to", op.static_upper_bound(), op.upper());
        print_mixed(printer, "step", op.static_step(), op.step());
    }
    print_carried(printer, " shared_outs", arguments(op.body()).skip(rank), op.shared());
    print_arrow_types(printer, types(op.results()), true);
    print_body(printer, op.body(), op.results().len() > 0);
    printer.attr_dict(*op, &[SEGMENTS, STATIC_LISTS[0], STATIC_LISTS[1], STATIC_LISTS[2]]);
}
