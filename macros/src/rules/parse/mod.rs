//! Tokens to the AST. Items are cut apart first, so that a syntax error in one hides none in the others.

mod family;
mod options;
mod pattern;
mod result;

use std::collections::{HashMap, HashSet};

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Token, UseTree};

use super::ast::{
    Condition, Literal, LiteralValue, NamedPattern, Options, Param, ParamKind, Rule, Source,
    Struct, Use,
};
use super::rust::{is_group, is_punct};
use crate::diagnostics::{Diagnostics, check_depth, did_you_mean};

const KEYWORDS: [&str; 5] = ["use", "struct", "rule", "pattern", "for"];

/// The tokens of one item, with its attributes.
pub struct Item {
    keyword: Option<Ident>,
    tokens: TokenStream,
}

impl Item {
    fn is(&self, keyword: &str) -> bool {
        self.keyword.as_ref().is_some_and(|own| own == keyword)
    }

    /// The word after the keyword.
    fn name(&self) -> Option<Ident> {
        let word = |token| if let TokenTree::Ident(word) = token { Some(word) } else { None };
        self.tokens.clone().into_iter().filter_map(word).skip_while(|it| it == "pub").nth(1)
    }

    fn has_cfg(&self) -> bool {
        let parser = |input: ParseStream<'_>| {
            Ok((Attribute::parse_outer(input)?, input.parse::<TokenStream>()?))
        };
        parser
            .parse2(self.tokens.clone())
            .is_ok_and(|(all, _)| all.iter().any(|it| it.path().is_ident("cfg")))
    }
}

/// An item that lacks its `;` is reported, and given one.
pub fn split(body: TokenStream, errors: &mut Diagnostics) -> Vec<Item> {
    let mut tokens: Vec<TokenTree> = Vec::new();
    for token in body {
        let is_between = tokens.is_empty() || is_closed(&tokens);
        match token {
            // An `$item` from a `macro_rules!` around this macro.
            TokenTree::Group(group) if is_between && group.delimiter() == Delimiter::None => {
                tokens.extend(group.stream())
            }
            other => tokens.push(other),
        }
    }
    let (mut items, mut rest) = (Vec::new(), tokens.as_slice());
    while !rest.is_empty() {
        let (keyword, length) = first_item(rest);
        let mut own = rest[..length].to_vec();
        rest = &rest[length..];
        if let Some(span) = own.last().filter(|_| !is_closed(&own)).map(TokenTree::span) {
            let comma = own.pop_if(|last| is_punct(Some(last), ','));
            errors.error(
                span,
                if comma.is_some() { "expected `;`" } else { "expected `;` after this" },
            );
            own.extend(quote_spanned!(span=> ;));
        }
        if own.len() > 1 {
            items.push(Item { keyword, tokens: own.into_iter().collect() });
        }
    }
    items
}

fn is_closed(tokens: &[TokenTree]) -> bool {
    is_punct(tokens.last(), ';') || is_group(tokens.last(), Delimiter::Brace)
}

/// The keyword and the length of the item that `tokens` start with.
fn first_item(tokens: &[TokenTree]) -> (Option<Ident>, usize) {
    let word = |at: usize| {
        if let Some(TokenTree::Ident(word)) = tokens.get(at) { Some(word) } else { None }
    };
    let is_fresh_word =
        |at: usize| word(at).is_some_and(|it| it != "if" && it != "else" && it != "as");
    // `end` is after the last token that is not part of an attribute.
    let (mut keyword, mut end) = (None::<&Ident>, 0);
    for (at, token) in tokens.iter().enumerate() {
        let is_keyword =
            word(at).is_some_and(|it| it == "pub" || KEYWORDS.iter().any(|known| it == known));
        if keyword.is_some() && is_keyword && is_fresh_word(at + 1) {
            return (keyword.cloned(), end);
        }
        keyword = keyword.or(word(at).filter(|it| *it != "pub"));
        // After braces, a word or an attribute can only start the next item.
        let is_followed = is_fresh_word(at + 1) || is_punct(tokens.get(at + 1), '#');
        if is_punct(Some(token), ';') || (is_group(Some(token), Delimiter::Brace) && is_followed) {
            return (keyword.cloned(), at + 1);
        }
        if !tokens[at.saturating_sub(1)..=at].iter().any(|it| is_punct(Some(it), '#'))
            || word(at).is_some()
        {
            end = at + 1;
        }
    }
    (keyword.cloned(), tokens.len())
}

fn parse_item<T: syn::parse::Parse>(item: &Item) -> syn::Result<T> {
    check_depth(&item.tokens)?;
    syn::parse2(item.tokens.clone())
}

pub fn uses(items: &[Item], errors: &mut Diagnostics) -> Vec<Use> {
    fn flatten(tree: UseTree, mut path: syn::Path, found: &mut Vec<Use>) {
        let (last, name) = match tree {
            UseTree::Path(inner) => {
                path.segments.push(inner.ident.into());
                return flatten(*inner.tree, path, found);
            }
            UseTree::Group(group) => {
                return group.items.into_iter().for_each(|it| flatten(it, path.clone(), found));
            }
            UseTree::Glob(_) if path.segments.is_empty() => return,
            UseTree::Glob(_) => return found.push(Use { path, name: None }),
            UseTree::Name(name) => (name.ident, None),
            UseTree::Rename(rename) => (rename.ident, Some(rename.rename)),
        };
        if last != "self" || path.segments.is_empty() {
            path.segments.push(last.into());
        }
        let name = name.or_else(|| path.segments.last().map(|last| last.ident.clone()));
        found.push(Use { path, name });
    }

    let mut found = Vec::new();
    for item in items.iter().filter(|item| item.is("use")) {
        if let Some(item) = errors.ok(parse_item::<syn::ItemUse>(item)) {
            if let Some(attribute) =
                item.attrs.iter().find(|attribute| !attribute.path().is_ident("doc"))
            {
                errors.push(syn::Error::new_spanned(
                    attribute,
                    "a `use` in `rules!` takes no attributes",
                ));
            }
            flatten(
                item.tree,
                syn::Path { leading_colon: item.leading_colon, segments: Punctuated::new() },
                &mut found,
            );
        }
    }
    found
}

pub fn structs(items: &[Item], errors: &mut Diagnostics) -> Vec<Struct> {
    let mut found: Vec<Struct> = Vec::new();
    for item in items.iter().filter(|item| item.is("struct")) {
        let Some(mut item) = errors.ok(parse_item::<syn::ItemStruct>(item)) else { continue };
        let mut take = |name: &str| item.attrs.extract_if(.., |it| it.path().is_ident(name)).last();
        let is_bytecode = take("bytecode").is_some();
        let constants = take("constants").and_then(|attribute| errors.ok(attribute.parse_args()));
        if found.iter().any(|other| other.is_bytecode == is_bytecode) {
            errors.error(
                item.ident.span(),
                "one `rules!` can declare one static struct and one `#[bytecode]` struct",
            );
        }
        found.push(Struct { item, is_bytecode, constants });
    }
    if !items.iter().any(|item| item.is("struct")) {
        errors.error(
            Span::call_site(),
            "`rules!` needs a struct to hold the rules, such as `pub struct Simplify;`",
        );
    }
    found
}

/// Which parameters of each named pattern take Rust expressions.
pub type Inputs = HashMap<String, Vec<bool>>;

pub fn rules_and_patterns(items: Vec<Item>, errors: &mut Diagnostics) -> Source {
    let (patterns, others): (Vec<Item>, Vec<Item>) =
        items.into_iter().partition(|item| item.is("pattern"));
    let mut source = Source::default();
    let mut headers = Vec::new();
    for item in patterns {
        match errors.ok(header.parse2(item.tokens.clone())) {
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
    Reader { inputs: &inputs, rules: &mut source.rules, errors, fuel: family::MAX_ITEMS }
        .items(others, &Options::default());
    source
}

struct Reader<'a> {
    inputs: &'a Inputs,
    rules: &'a mut Vec<Rule>,
    errors: &'a mut Diagnostics,
    /// How many more members families may have.
    fuel: usize,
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
fn header(input: ParseStream<'_>) -> syn::Result<(NamedPattern, TokenStream)> {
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
        Attribute::parse_outer(input)?.iter().find(|attribute| !attribute.path().is_ident("doc"))
    {
        return Err(syn::Error::new_spanned(other, "a `pattern` takes only doc comments"));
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
    let name = input.parse()?;
    input.parse::<Token![:]>()?;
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

fn separated<T>(
    input: ParseStream<'_>,
    mut item: impl FnMut(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(item(input)?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(items)
}

fn parenthesized<T>(
    input: ParseStream<'_>,
    item: impl FnMut(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let content;
    syn::parenthesized!(content in input);
    separated(&content, item)
}

fn bracketed<T>(
    input: ParseStream<'_>,
    item: impl FnMut(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let content;
    syn::bracketed!(content in input);
    separated(&content, item)
}

fn braced<T>(
    input: ParseStream<'_>,
    item: impl FnMut(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let content;
    syn::braced!(content in input);
    separated(&content, item)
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

fn field_key(input: ParseStream<'_>) -> syn::Result<super::ast::FieldKey> {
    use super::ast::FieldKey;
    use syn::ext::IdentExt;
    if input.peek(syn::LitStr) {
        input.parse().map(FieldKey::Quoted)
    } else {
        Ident::parse_any(input).map(FieldKey::Name)
    }
}
