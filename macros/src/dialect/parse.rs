//! The grammar of `dialect!`. The body is cut into items first, so that a syntax error spoils only one.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::buffer::Cursor;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{LitStr, Token, braced, bracketed, parenthesized, token};

use super::ast::{
    Body, CaseTerm, Dialect, Enum, EnumCase, Field, Format, Group, GroupType, Item, Keyword, Op,
    Parametric, Part, TypeParam,
};
use super::field_type::FieldType;
use super::options::Options;
use crate::diagnostics::{Diagnostics, did_you_mean};
use crate::shape::{Arity, ConstraintSyntax};

const KEYWORDS: [(&str, Keyword); 5] = [
    ("op", Keyword::Op),
    ("enum", Keyword::Enum),
    ("flags", Keyword::Flags),
    ("type", Keyword::Type),
    ("attr", Keyword::Attr),
];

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

/// Parses all of a group, so that an unexpected end is blamed on its closing bracket.
pub fn parse_group<T>(
    group: &proc_macro2::Group,
    parser: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<T> {
    parse_until(group.stream(), group.span_close(), parser)
}

fn parse_until<T>(
    tokens: TokenStream,
    end: Span,
    parser: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<T> {
    let mut group = proc_macro2::Group::new(Delimiter::Parenthesis, tokens);
    group.set_span(end);
    let inside = |input: ParseStream<'_>| {
        let inner;
        parenthesized!(inner in input);
        parser(&inner)
    };
    inside.parse2(group.into_token_stream())
}

pub fn comma_separated<T>(
    input: ParseStream<'_>,
    mut parser: impl FnMut(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(parser(input)?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(items)
}

pub fn peek_word(input: ParseStream<'_>, word: &str) -> bool {
    input.cursor().ident().is_some_and(|(ident, _)| ident == word)
}

impl Parse for Dialect {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut options: Options = input.parse()?;
        let visibility = input.parse()?;
        if input.parse::<Token![mod]>().is_err() {
            return Err(input.error("expected a dialect, as in `pub mod name { .. }`"));
        }
        let mut dialect = Dialect {
            docs: options.docs(),
            visibility,
            ident: input.parse()?,
            name: options.string("name"),
            rename_all: options.rename_all(),
            compatible: options.hook("compatible"),
            constants: options.list("constants", "dialect", syn::Path::parse_mod_style),
            items: Vec::new(),
            formats: Vec::new(),
            errors: Diagnostics::default(),
        };
        options.finish("a dialect", &mut dialect.errors);
        let body;
        braced!(body in input);
        for (tokens, end) in split_items(body.parse()?) {
            let mut item = None;
            let parsed = parse_until(tokens, end, |input| {
                parse_item(input, &mut item, &mut dialect.formats)
            });
            item.as_mut().map_or(&mut dialect.errors, |item| &mut item.errors).ok(parsed);
            dialect.items.extend(item);
        }
        if !input.is_empty() {
            dialect.errors.push(input.error("one `dialect!` declares one dialect"));
            input.parse::<TokenStream>()?;
        }
        Ok(dialect)
    }
}

/// The tokens of each item, and the span of its last.
fn split_items(body: TokenStream) -> Vec<(TokenStream, Span)> {
    let tokens: Vec<TokenTree> = body.into_iter().collect();
    let is_punct = |token: &TokenTree, wanted| matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted);
    let is_keyword = |word: &Ident| KEYWORDS.iter().any(|(keyword, _)| word == keyword);
    let (mut items, mut start, mut past_options) = (Vec::new(), 0, false);
    for (index, token) in tokens.iter().enumerate() {
        past_options |= matches!(token, TokenTree::Ident(word) if word != "pub");
        let next_item_follows = match &tokens[index + 1..] {
            [TokenTree::Ident(first), TokenTree::Ident(second), ..] => {
                first == "pub"
                    || !(is_keyword(second)
                        || matches!(token, TokenTree::Ident(word) if is_keyword(word)))
            }
            [next, ..] => is_punct(next, '#'),
            [] => true,
        };
        if is_punct(token, ';') || (past_options && next_item_follows) || index + 1 == tokens.len()
        {
            items.push((tokens[start..=index].iter().cloned().collect(), token.span()));
            (start, past_options) = (index + 1, false);
        }
    }
    items
}

/// Sets `slot` as soon as the item has a name, so that it is known even if the rest is wrong.
fn parse_item(
    input: ParseStream<'_>,
    slot: &mut Option<Item>,
    formats: &mut Vec<(Ident, LitStr)>,
) -> syn::Result<()> {
    const EXPECTED: &str = "expected `op`, `enum`, `flags`, `type` or `attr`";
    let mut options: Options = input.parse()?;
    if input.parse::<Option<Token![const]>>()?.is_some() {
        let ident = input.parse()?;
        input
            .parse::<Token![:]>()
            .and_then(|_| input.parse::<syn::Type>())
            .and_then(|_| input.parse::<Token![=]>())?;
        formats.push((ident, input.parse()?));
        return parse_end(input, false);
    }
    let mut errors = Diagnostics::default();
    if let Some(public) = input.parse::<Option<Token![pub]>>()? {
        errors.error(public.span, "all in a dialect is public; remove `pub`");
    }
    let word = input.call(Ident::parse_any).map_err(|_| input.error(EXPECTED))?;
    let keyword = KEYWORDS.iter().find(|(name, _)| word == name).map(|(_, keyword)| *keyword);
    let hint = did_you_mean(&word.to_string(), KEYWORDS.map(|(name, _)| name));
    let unknown = syn::Error::new(word.span(), format!("{EXPECTED}{hint}"));
    let item = slot.insert(Item {
        ident: input
            .parse()
            .map_err(|error| if keyword.is_some() { error } else { unknown.clone() })?,
        docs: options.docs(),
        name: options.string("name"),
        full_name: String::new(),
        rename_all: None,
        keyword: keyword.unwrap_or(Keyword::Op),
        body: None,
        errors,
    });
    let errors = &mut item.errors;
    item.body = Some(match keyword.ok_or(unknown)? {
        Keyword::Op => {
            item.rename_all = options.rename_all();
            Body::Op(Box::new(parse_op(input, options, errors)?))
        }
        Keyword::Enum | Keyword::Flags => {
            Body::Enum(parse_enum(input, item.keyword, options, errors)?)
        }
        Keyword::Type | Keyword::Attr => {
            item.rename_all = options.rename_all();
            options.finish("a type or attribute", errors);
            Body::Parametric(parse_parametric(input, errors)?)
        }
    });
    Ok(())
}

/// The `;` that ends an item, which may be left out after braces.
fn parse_end(input: ParseStream<'_>, after_braces: bool) -> syn::Result<()> {
    match input.parse::<Option<Token![;]>>()? {
        None if input.is_empty() && !after_braces => {
            Err(syn::Error::new(input.span(), "expected `;` after this"))
        }
        None if !input.is_empty() => Err(input.error("expected `;`")),
        _ => Ok(()),
    }
}

fn parse_enum(
    input: ParseStream<'_>,
    keyword: Keyword,
    mut options: Options,
    errors: &mut Diagnostics,
) -> syn::Result<Enum> {
    let repr = options.list("repr", "i64", |input| {
        let ident: Ident = input.parse()?;
        let width = [8, 16, 32, 64].into_iter().find(|width| ident == format!("i{width}"));
        width.ok_or_else(|| syn::Error::new(ident.span(), "expected `i8`, `i16`, `i32` or `i64`"))
    });
    let separator = if keyword == Keyword::Flags { options.string("separator") } else { None };
    options.finish(if keyword == Keyword::Flags { "flags" } else { "an enum" }, errors);
    let body;
    braced!(body in input);
    let cases = comma_separated(&body, |input| {
        let mut options: Options = input.parse()?;
        let (docs, name, ident, mut terms) =
            (options.docs(), options.string("name"), input.parse()?, Vec::new());
        options.finish("a case", errors);
        let mut more = input.parse::<Option<Token![=]>>()?.is_some();
        while more {
            let lookahead = input.lookahead1();
            terms.push(match () {
                () if lookahead.peek(syn::Ident) => CaseTerm::Case(input.parse()?),
                () if lookahead.peek(syn::LitInt) => CaseTerm::Number(input.parse()?),
                () => return Err(lookahead.error()),
            });
            more = keyword == Keyword::Flags && input.parse::<Option<Token![|]>>()?.is_some();
        }
        Ok(EnumCase { docs, ident, name, terms, keyword: String::new(), value: 0 })
    })?;
    parse_end(input, true)?;
    Ok(Enum { repr, separator, cases })
}

fn parse_parametric(input: ParseStream<'_>, errors: &mut Diagnostics) -> syn::Result<Parametric> {
    let named = input.peek(token::Brace);
    let mut params = Vec::new();
    if named || input.peek(token::Paren) {
        params = parse_group(&input.parse()?, |input| {
            comma_separated(input, |input| {
                let (options, ident) = (input.parse()?, parse_label(input)?);
                let field = parse_field(input, options, ident, errors)?;
                if let Some(span) = field.droppable {
                    errors.error(span, "only a field of an op can be `#[droppable]`");
                }
                Ok(field)
            })
        })?;
    }
    parse_end(input, named)?;
    Ok(Parametric { named, params })
}

/// `name:`
fn parse_label(input: ParseStream<'_>) -> syn::Result<Ident> {
    if !input.peek2(Token![:]) || input.peek2(Token![::]) {
        return Err(input.error("expected a name and a type, as in `input: Tensor`"));
    }
    let ident = input.parse()?;
    input.parse::<Token![:]>()?;
    Ok(ident)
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

/// `X` or `Option<X>`
fn parse_optional<T>(
    input: ParseStream<'_>,
    parser: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<(bool, T)> {
    if !peek_word(input, "Option") {
        return Ok((false, parser(input)?));
    }
    input.parse::<Ident>()?;
    input.parse::<Token![<]>()?;
    let inner = parser(input)?;
    input.parse::<Token![>]>()?;
    Ok((true, inner))
}

fn parse_field(
    input: ParseStream<'_>,
    mut options: Options,
    ident: Ident,
    errors: &mut Diagnostics,
) -> syn::Result<Field> {
    let (docs, name) = (options.docs(), options.string("name"));
    let droppable = options.flag("droppable").map(|flag| flag.span());
    options.finish("a field", errors);
    let (optional, ty) = parse_optional(input, FieldType::parse)?;
    let default = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
    Ok(Field { docs, ident, name, text_name: String::new(), droppable, optional, ty, default })
}

fn parse_op(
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
        op.operands = parse_group(&input.parse()?, |input| {
            comma_separated(input, |input| parse_values(input, None, errors))
        })?;
    }
    let mut after_braces = input.peek(token::Brace);
    if after_braces {
        parse_group(&input.parse()?, |input| {
            comma_separated(input, |input| parse_member(input, &mut op, errors))
        })?;
    }
    if input.parse::<Option<Token![->]>>()?.is_some() {
        op.results = parse_results(input, errors)?;
        after_braces = false;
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
        return Ok(vec![parse_values(input, Some("result".to_owned()), errors)?]);
    }
    let mut positions = 0..;
    let unnamed = |input: ParseStream<'_>| {
        parse_values(input, positions.next().map(|at| format!("result{at}")), errors)
    };
    parse_group(&input.parse()?, |input| comma_separated(input, unnamed))
}

/// A group of operands or results, which needs no name if it has a `default_name`.
fn parse_values(
    input: ParseStream<'_>,
    default_name: Option<String>,
    errors: &mut Diagnostics,
) -> syn::Result<Group> {
    let mut options: Options = input.parse()?;
    let docs = options.docs();
    options.finish("an operand or result", errors);
    let ident = match default_name.filter(|_| !input.peek2(Token![:]) || input.peek2(Token![::])) {
        Some(name) => format_ident!("{name}", span = input.span()),
        None => parse_label(input)?,
    };
    let (arity, ty) = parse_arity(input, parse_group_type)?;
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

/// A field, region or successor.
fn parse_member(input: ParseStream<'_>, op: &mut Op, errors: &mut Diagnostics) -> syn::Result<()> {
    let (mut options, ident): (Options, _) = (input.parse()?, parse_label(input)?);
    let Some(word) = peek_part(input.cursor()) else {
        op.fields.push(parse_field(input, options, ident, errors)?);
        return Ok(());
    };
    let docs = options.docs();
    options.finish("a region or successor", errors);
    let (arity, operands) = parse_arity(input, |input| {
        input.parse::<Ident>()?;
        (word == "Block" && input.peek(token::Paren))
            .then(|| parse_group(&input.parse()?, Ident::parse))
            .transpose()
    })?;
    let parts = if word == "Region" { &mut op.regions } else { &mut op.successors };
    parts.push(Part { docs, ident, arity, operands });
    Ok(())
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
