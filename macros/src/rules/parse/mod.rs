//! Tokens to the AST: rules and named patterns here, and their parts in the modules.

mod family;
mod header;
mod items;
mod options;
mod pattern;
mod result;

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Token};

pub use self::header::{structs, uses};
pub use self::items::split;
use self::items::{Item, KEYWORDS};
use super::ast::{
    Condition, FieldKey, Literal, LiteralValue, NamedPattern, Options, Param, ParamKind, Rule,
    Source,
};
use crate::diagnostics::{Diagnostics, did_you_mean};
use crate::tokens::parenthesized;

/// Which parameters of each named pattern take Rust expressions.
pub type Inputs = HashMap<String, Vec<bool>>;

pub fn rules_and_patterns(items: Vec<Item>, errors: &mut Diagnostics) -> Source {
    let (patterns, others): (Vec<Item>, Vec<Item>) =
        items.into_iter().partition(|item| item.is("pattern"));
    let mut source = Source::default();
    let mut headers = Vec::new();
    for item in patterns {
        match errors.ok(pattern_header.parse2(item.tokens.clone())) {
            Some(header) => headers.push(header),
            // It keeps its name, so that its uses are not errors too.
            None => source.patterns.extend(item.name().map(NamedPattern::new)),
        }
    }
    let is_input = |param: &Param| matches!(param.kind, ParamKind::Input(_));
    let inputs: Inputs = headers
        .iter()
        .map(|(it, _)| (it.name.to_string(), it.params.iter().map(is_input).collect()))
        .collect();

    for (mut pattern, rest) in headers {
        let body = |input: ParseStream<'_>| {
            let parsed = (pattern::pattern(input, &inputs)?, guard(input)?);
            input.parse::<Token![;]>().map(|_| parsed)
        };
        if let Some((body, guard)) = errors.ok(body.parse2(rest)) {
            (pattern.body, pattern.guard) = (Some(body), guard);
        }
        source.patterns.push(pattern);
    }

    let others: Vec<Item> =
        others.into_iter().filter(|item| !item.is("use") && !item.is("struct")).collect();
    let mut names = HashSet::new();
    family::rule_names(&others, &mut |name| {
        if !names.insert(name.to_string()) {
            errors.error(name.span(), format!("there is already a rule named `{name}`"));
        }
    });
    Reader { inputs: &inputs, rules: &mut source.rules, errors, fuel: Some(family::MAX_ITEMS) }
        .items(others, &Options::default());
    source
}

struct Reader<'a> {
    inputs: &'a Inputs,
    rules: &'a mut Vec<Rule>,
    errors: &'a mut Diagnostics,
    /// How many more members families may have, unless they have had too many.
    fuel: Option<usize>,
}

impl Reader<'_> {
    fn items(&mut self, items: Vec<Item>, outer: &Options) {
        for item in items {
            if item.is("for") {
                self.family(item, outer);
            } else if item.is("rule") {
                let parser = |input: ParseStream<'_>| rule(input, outer, self.inputs);
                self.rules.extend(self.errors.ok(parser.parse2(item.tokens)));
            } else {
                let word = item.keyword.as_ref().map(Ident::to_string).unwrap_or_default();
                let first = item
                    .tokens
                    .into_iter()
                    .next()
                    .map_or_else(Span::call_site, |token| token.span());
                let message = if KEYWORDS.contains(&word.as_str()) {
                    "a family can hold only rules and other families".to_owned()
                } else {
                    format!(
                        "expected `use`, `struct`, `rule`, `pattern` or `for`{}",
                        did_you_mean(&word, KEYWORDS)
                    )
                };
                self.errors.error(item.keyword.map_or(first, |word| word.span()), message);
            }
        }
    }
}

/// A named pattern up to its `=`, and the tokens after that.
fn pattern_header(input: ParseStream<'_>) -> syn::Result<(NamedPattern, TokenStream)> {
    fn param(input: ParseStream<'_>) -> syn::Result<Param> {
        let is_input = input.parse::<Option<Token![in]>>()?.is_some();
        let name = input.parse()?;
        if !is_input && !input.peek(Token![:]) {
            return Ok(Param { name, kind: ParamKind::Pattern });
        }
        input.parse::<Token![:]>()?;
        let ty = input.parse::<syn::Type>()?.into_token_stream();
        Ok(Param {
            name,
            kind: if is_input { ParamKind::Input(ty) } else { ParamKind::Output(ty) },
        })
    }

    if let Some(other) =
        Attribute::parse_outer(input)?.iter().find(|attribute| !is_inert(attribute))
    {
        return Err(syn::Error::new_spanned(
            other,
            "a `pattern` takes only doc comments and `#[cfg]`",
        ));
    }
    input.parse::<Ident>()?;
    let name = input.parse()?;
    let params =
        if input.peek(syn::token::Paren) { parenthesized(input, param)? } else { Vec::new() };
    input.parse::<Token![=]>()?;
    Ok((NamedPattern { params, ..NamedPattern::new(name) }, input.parse()?))
}

fn rule(input: ParseStream<'_>, outer: &Options, inputs: &Inputs) -> syn::Result<Rule> {
    let options = options::parse(input, outer)?;
    input.parse::<Ident>()?;
    if !input.peek2(Token![:]) {
        return Err(
            input.error("expected a name and a colon, as in `rule name: pattern => result;`")
        );
    }
    let (name, _): (Ident, Token![:]) = (input.parse()?, input.parse()?);
    let mut roots = vec![pattern::pattern(input, inputs)?];
    while input.parse::<Option<Token![,]>>()?.is_some() {
        roots.push(pattern::pattern(input, inputs)?);
    }
    let guard = guard(input)?;
    input.parse::<Token![=>]>()?;
    let needs_semicolon = !input.peek(syn::token::Brace);
    let statements = result::statements(input)?;
    if needs_semicolon || !input.is_empty() {
        result::expect_end(input, input.peek(Token![;]), "`;`")?;
        input.parse::<Token![;]>()?;
    }
    Ok(Rule { name, options, roots, guard, statements })
}

/// A 2021-edition crate has no `let` chains, so they are taken apart here.
fn guard(input: ParseStream<'_>) -> syn::Result<Vec<Condition>> {
    if input.parse::<Option<Token![if]>>()?.is_none() {
        return Ok(Vec::new());
    }
    let (mut conditions, mut pending) = (Vec::new(), vec![input.parse::<syn::Expr>()?]);
    while let Some(expr) = pending.pop() {
        match expr {
            syn::Expr::Binary(both) if matches!(both.op, syn::BinOp::And(_)) => {
                pending.extend([*both.right, *both.left])
            }
            syn::Expr::Paren(inner) => pending.push(*inner.expr),
            syn::Expr::Let(it) => {
                conditions.push(Condition {
                    pattern: Some(it.pat.into_token_stream()),
                    expr: it.expr.into_token_stream(),
                });
            }
            other => conditions.push(Condition { pattern: None, expr: other.into_token_stream() }),
        }
    }
    Ok(conditions)
}

/// Whether it is a doc comment, or a `#[cfg]` that has kept its item.
fn is_inert(attribute: &Attribute) -> bool {
    attribute.path().is_ident("doc") || attribute.path().is_ident("cfg")
}

/// The span of the next token, or of all of the next group.
fn next_span(input: ParseStream<'_>) -> Span {
    input.cursor().token_tree().map_or_else(|| input.span(), |(token, _)| token.span())
}

fn is_literal(input: ParseStream<'_>) -> bool {
    input.peek(syn::Lit) || (input.peek(Token![-]) && input.peek2(syn::Lit))
}

fn literal(input: ParseStream<'_>) -> syn::Result<Literal> {
    let literal: syn::Lit = input.parse()?;
    let error = |message: &str| syn::Error::new(literal.span(), message);
    if !literal.suffix().is_empty() {
        return Err(error("a literal here takes no suffix; give it a type with `: type`"));
    }
    let value = match &literal {
        syn::Lit::Int(int) => LiteralValue::Int(
            int.base10_parse().map_err(|_| error("a literal must fit in an `i128`"))?,
        ),
        syn::Lit::Float(float) => LiteralValue::Float(float.base10_parse()?),
        syn::Lit::Bool(value) => LiteralValue::Bool(value.value),
        syn::Lit::Str(_) => LiteralValue::Str,
        _ => return Err(error("expected a number, `true`, `false` or a string")),
    };
    Ok(Literal { value, tokens: literal.into_token_stream() })
}

/// Whether a `:` that is not half of a `::` comes next.
fn is_colon(input: ParseStream<'_>) -> bool {
    input.peek(Token![:]) && !input.peek(Token![::])
}

/// Whether a `.` that is not half of a `..` comes next.
fn is_dot(input: ParseStream<'_>) -> bool {
    input.peek(Token![.]) && !input.peek(Token![..])
}

fn field_key(input: ParseStream<'_>) -> syn::Result<FieldKey> {
    if input.peek(syn::LitStr) {
        input.parse().map(FieldKey::Quoted)
    } else {
        Ident::parse_any(input).map(FieldKey::Name)
    }
}
