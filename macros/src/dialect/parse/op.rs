//! The grammar of an op.

use proc_macro2::{Delimiter, Ident};
use quote::format_ident;
use syn::buffer::Cursor;
use syn::parse::{Parse, ParseStream};
use syn::{Token, bracketed, token};

use super::{
    parse_end, parse_field, parse_group, parse_label, parse_list, parse_optional, peek_word,
};
use crate::diagnostics::Diagnostics;
use crate::dialect::ast::{Field, Format, Group, GroupType, Op, Part, TypeParam};
use crate::dialect::options::Options;
use crate::shape::{Arity, ConstraintSyntax};
use crate::tokens::comma_separated;

/// Each is the name of a field of the runtime's `OpDef`.
const OP_FLAGS: [&str; 11] = [
    "pure",
    "commutative",
    "terminator",
    "isolated",
    "symbol",
    "symbol_table",
    "graph_region",
    "single_block",
    "no_terminator",
    "same_size",
    "default_dialect",
];

/// What stands in an op's braces.
enum Member {
    Field(Box<Field>),
    Region(Part),
    Successor(Part),
}

pub(super) fn parse_op(
    input: ParseStream<'_>,
    mut options: Options,
    errors: &mut Diagnostics,
) -> syn::Result<Op> {
    let mut op = Op {
        flags: OP_FLAGS.into_iter().filter_map(|flag| options.flag(flag)).collect(),
        constant: options.list("constant", "field", Ident::parse),
        parents: options
            .list("parent", "Op", |input| comma_separated(input, Ident::parse))
            .unwrap_or_default(),
        verify: options.hook("verify"),
        infer: options.hook("infer"),
        eval: options.hook("eval"),
        format: options.assigned("format"),
        parse: options.hook("parse"),
        print: options.hook("print"),
        value_name: options.hook("value_name"),
        implicit_terminator: options.list("implicit_terminator", "Op", Ident::parse),
        ..Op::default()
    };
    options.finish("an op", errors);
    if input.parse::<Option<Token![<]>>()?.is_some() {
        while !input.peek(Token![>]) {
            let ident = input.parse()?;
            let bound = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
            op.params.push(TypeParam { ident, bound });
            if input.parse::<Option<Token![,]>>()?.is_none() {
                break;
            }
        }
        input.parse::<Token![>]>()?;
    }
    if input.peek(token::Paren) {
        op.operands = parse_list(input, errors, |input, options, errors| {
            parse_values(input, options, None, errors)
        })?;
    }
    let mut after_braces = input.peek(token::Brace);
    if after_braces {
        for member in parse_list(input, errors, parse_member)? {
            match member {
                Member::Field(field) => op.fields.push(*field),
                Member::Region(part) => op.regions.push(part),
                Member::Successor(part) => op.successors.push(part),
            }
        }
    }
    if input.parse::<Option<Token![->]>>()?.is_some() {
        op.results = parse_results(input, errors)?;
        after_braces = false;
        if input.peek(token::Brace) {
            return Err(input.error("fields, regions and successors go before the `->`"));
        }
    }
    parse_end(input, after_braces)?;
    Ok(op)
}

impl Parse for Format {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if input.peek(syn::Ident) {
            input.parse().map(Format::Shared)
        } else {
            input.parse().map(Format::Text)
        }
    }
}

fn parse_results(input: ParseStream<'_>, errors: &mut Diagnostics) -> syn::Result<Vec<Group>> {
    if !input.peek(token::Paren) {
        let options: Options = input.parse()?;
        let is_off = options.is_off;
        let only = parse_values(input, options, Some("result".to_owned()), errors)?;
        return Ok(if is_off { Vec::new() } else { vec![only] });
    }
    let mut positions = 0..;
    parse_list(input, errors, |input, options, errors| {
        parse_values(input, options, positions.next().map(|at| format!("result{at}")), errors)
    })
}

/// A group of operands or results, which needs no name if it has a `default_name`.
fn parse_values(
    input: ParseStream<'_>,
    mut options: Options,
    default_name: Option<String>,
    errors: &mut Diagnostics,
) -> syn::Result<Group> {
    let docs = options.docs();
    options.finish("an operand or result", errors);
    let ident = match default_name.filter(|_| !input.peek2(Token![:]) || input.peek2(Token![::])) {
        Some(name) => format_ident!("{name}", span = input.span()),
        None => parse_label(input)?,
    };
    let (arity, ty) = parse_arity(input, parse_group_type)?;
    if input.peek(Token![=]) {
        return Err(input.error("only a field has a default, and fields go in braces"));
    }
    Ok(Group { docs, ident, arity, ty })
}

fn parse_group_type(input: ParseStream<'_>) -> syn::Result<GroupType> {
    if input.peek(token::Bracket) || peek_word(input, "Option") {
        return Err(input.error("a group of values cannot hold groups"));
    }
    if peek_word(input, "Region") || peek_word(input, "Block") {
        return Err(input.error("regions and successors go in braces, after the operands"));
    }
    let derived = match () {
        () if peek_word(input, "ElementOf") => GroupType::ElementOf,
        () if peek_word(input, "TypeOf") => GroupType::TypeOf,
        () if peek_word(input, "BoolLike") && input.peek2(Token![<]) => GroupType::BoolLike,
        () => return ConstraintSyntax::parse(input).map(GroupType::Constraint),
    };
    input.parse::<Ident>()?;
    input.parse::<Token![<]>()?;
    let source = input.parse()?;
    input.parse::<Token![>]>()?;
    Ok(derived(source))
}

fn parse_member(
    input: ParseStream<'_>,
    mut options: Options,
    errors: &mut Diagnostics,
) -> syn::Result<Member> {
    let ident = parse_label(input)?;
    let Some(word) = peek_part(input.cursor()) else {
        return Ok(Member::Field(Box::new(parse_field(input, options, ident, errors)?)));
    };
    let docs = options.docs();
    options.finish("a region or successor", errors);
    let (arity, operands) = parse_arity(input, |input| {
        input.parse::<Ident>()?;
        (word == "Block" && input.peek(token::Paren))
            .then(|| parse_group(&input.parse()?, Ident::parse))
            .transpose()
    })?;
    let part = Part { docs, ident, arity, operands };
    Ok(if word == "Region" { Member::Region(part) } else { Member::Successor(part) })
}

/// `Region` or `Block`, if that is what comes next, alone or in `[..]` or `Option<..>`.
fn peek_part(cursor: Cursor<'_>) -> Option<&'static str> {
    let inner = match (cursor.group(Delimiter::Bracket), cursor.ident()) {
        (Some((inner, ..)), _) => inner,
        (_, Some((word, rest))) if word == "Option" => rest.punct()?.1,
        _ => cursor,
    };
    let (word, rest) = inner.ident()?;
    let starts_path = rest.punct().is_some_and(|(punct, _)| punct.as_char() == ':');
    ["Region", "Block"].into_iter().find(|part| word == part && !starts_path)
}

/// `X`, `[X]` or `Option<X>`
fn parse_arity<T>(
    input: ParseStream<'_>,
    parser: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<(Arity, T)> {
    if input.peek(token::Bracket) {
        let inner;
        bracketed!(inner in input);
        return Ok((Arity::Variadic, parser(&inner)?));
    }
    let (optional, inner) = parse_optional(input, parser)?;
    Ok((if optional { Arity::Optional } else { Arity::One }, inner))
}
