//! The grammar of `dialect!`. The body is cut into items first, so that a syntax error spoils only one.

mod op;

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{LitStr, Token, braced, parenthesized, token};

use self::op::parse_op;
use super::ast::{Body, CaseTerm, Dialect, Enum, EnumCase, Field, Item, Keyword, Parametric};
use super::field_type::FieldType;
use super::options::Options;
use crate::diagnostics::{Diagnostics, did_you_mean};
use crate::tokens::{comma_separated, is_punct};

const KEYWORDS: [(&str, Keyword); 5] = [
    ("op", Keyword::Op),
    ("enum", Keyword::Enum),
    ("flags", Keyword::Flags),
    ("type", Keyword::Type),
    ("attr", Keyword::Attr),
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

/// The list in the brackets that come next. Each entry starts with options, and `#[cfg]` may leave it out.
fn parse_list<T>(
    input: ParseStream<'_>,
    errors: &mut Diagnostics,
    mut entry: impl FnMut(ParseStream<'_>, Options, &mut Diagnostics) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let kept = |input: ParseStream<'_>| match input.parse::<Options>()? {
        options if options.is_off => {
            entry(input, options, &mut Diagnostics::default()).map(|_| None)
        }
        options => entry(input, options, errors).map(Some),
    };
    let entries = parse_group(&input.parse()?, |input| comma_separated(input, kept))?;
    Ok(entries.into_iter().flatten().collect())
}

pub fn peek_word(input: ParseStream<'_>, word: &str) -> bool {
    input.cursor().ident().is_some_and(|(ident, _)| ident == word)
}

/// The dialect, unless `#[cfg]` leaves it out.
pub fn dialect(input: ParseStream<'_>) -> syn::Result<Option<Dialect>> {
    let mut options: Options = input.parse()?;
    if options.is_off {
        return input.parse::<TokenStream>().map(|_| None);
    }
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
        let parsed =
            parse_until(tokens, end, |input| parse_item(input, &mut item, &mut dialect.formats));
        item.as_mut().map_or(&mut dialect.errors, |item| &mut item.errors).ok(parsed);
        dialect.items.extend(item);
    }
    if !input.is_empty() {
        dialect.errors.push(input.error("one `dialect!` declares one dialect"));
        input.parse::<TokenStream>()?;
    }
    Ok(Some(dialect))
}

/// The tokens of each item, and the span of its last.
fn split_items(body: TokenStream) -> Vec<(TokenStream, Span)> {
    let tokens: Vec<TokenTree> = body.into_iter().collect();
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
            [next, ..] => is_punct(Some(next), '#'),
            [] => true,
        };
        if is_punct(Some(token), ';')
            || (past_options && next_item_follows)
            || index + 1 == tokens.len()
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
    if options.is_off {
        return input.parse::<TokenStream>().map(drop);
    }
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
    if !input.peek(token::Brace) {
        return Err(input.error("expected curly braces"));
    }
    let cases = parse_list(input, errors, |input, mut options, errors| {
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
        params = parse_list(input, errors, |input, options, errors| {
            let field = parse_field(input, options, parse_label(input)?, errors)?;
            if let Some(span) = field.droppable {
                errors.error(span, "only a field of an op can be `#[droppable]`");
            }
            Ok(field)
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
