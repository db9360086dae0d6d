//! The left-hand side of a rule.

use std::rc::Rc;

use proc_macro2::Ident;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;
use syn::token::{Brace, Bracket, Paren};
use syn::{Attribute, Token};

use super::{Inputs, field_key, is_colon, is_dot, is_literal, literal, next_span};
use crate::diagnostics::did_you_mean;
use crate::rules::ast::{CallPat, FieldKey, FieldPat, Head, Pat, PatKind, TypePat};
use crate::shape::ConstraintSyntax;
use crate::tokens::{braced, bracketed, is_capitalised, parenthesized};

pub(super) fn pattern(input: ParseStream<'_>, inputs: &Inputs) -> syn::Result<Pat> {
    input.parse::<Option<Token![|]>>()?;
    let first = bound(input, inputs)?;
    if !input.peek(Token![|]) {
        return Ok(first);
    }
    let (span, mut options) = (first.span, vec![first]);
    while input.parse::<Option<Token![|]>>()?.is_some() {
        options.push(bound(input, inputs)?);
    }
    Ok(Pat { span, kind: PatKind::Or(options) })
}

/// `name @ p`, `#[attribute] p`, or anything tighter.
fn bound(input: ParseStream<'_>, inputs: &Inputs) -> syn::Result<Pat> {
    if input.peek(Token![#]) {
        let attributes = Attribute::parse_outer(input)?;
        return attributes.iter().try_fold(bound(input, inputs)?, marked);
    }
    if input.peek(syn::Ident) && input.peek2(Token![@]) {
        let name: Ident = input.parse()?;
        input.parse::<Token![@]>()?;
        return Ok(Pat {
            span: name.span(),
            kind: PatKind::Bind(name, Box::new(bound(input, inputs)?)),
        });
    }
    let mut pat = primary(input, inputs)?;
    if input.peek(Token![..]) {
        return Err(input.error(match pat.kind {
PatKind::Name(_) => "the rest of a list is named with `name @ ..`",
_ => "a range can only match a field; for a constant, write a guard such as `if c.ult(8)`",
}));
    }
    if is_dot(input) {
        input.parse::<Token![.]>()?;
        pat = Pat { span: pat.span, kind: PatKind::Member(Box::new(pat), input.parse()?) };
    }
    if is_colon(input) {
        input.parse::<Token![:]>()?;
        pat = Pat {
            span: pat.span,
            kind: PatKind::Typed(Box::new(pat), Box::new(type_pattern(input)?)),
        };
    }
    Ok(pat)
}

fn marked(mut pat: Pat, attribute: &Attribute) -> syn::Result<Pat> {
    fn order(pat: &mut Pat) -> bool {
        match &mut pat.kind {
            PatKind::Call(call) => call.ordered = true,
            PatKind::Bind(_, inner)
            | PatKind::Member(inner, _)
            | PatKind::Typed(inner, _)
            | PatKind::OneUse(inner) => {
                return order(inner);
            }
            PatKind::Or(options) => return options.iter_mut().all(order),
            _ => return false,
        }
        true
    }

    let name = attribute.meta.require_path_only()?.to_token_stream().to_string();
    let message = match name.as_str() {
        "one_use" => return Ok(Pat { span: pat.span, kind: PatKind::OneUse(Box::new(pat)) }),
        "ordered" if order(&mut pat) => return Ok(pat),
        "ordered" => "`#[ordered]` goes on an op".to_owned(),
        _ => format!(
            "a pattern takes no attribute `{name}`{}",
            did_you_mean(&name, ["one_use", "ordered"])
        ),
    };
    Err(syn::Error::new_spanned(attribute.path(), message))
}

fn type_pattern(input: ParseStream<'_>) -> syn::Result<TypePat> {
    let span = input.span();
    if input.parse::<Option<Token![_]>>()?.is_some() {
        return Ok(TypePat { span, name: None, constraint: None });
    }
    let is_name = |word: &Ident| {
        !is_capitalised(word) && !ConstraintSyntax::is_scalar_name(&word.to_string())
    };
    let mut name = None;
    if input.fork().parse::<Ident>().is_ok_and(|word| is_name(&word)) && !input.peek2(Token![::]) {
        name = Some(input.parse()?);
        if input.peek(Token![<]) {
            return Err(syn::Error::new(
                span,
                "only scalar types can be written out; try a constraint such as `Tensor<f32>`, and a guard",
            ));
        }
        if input.parse::<Option<Token![@]>>()?.is_none() {
            return Ok(TypePat { span, name, constraint: None });
        }
    }
    let constraint = if input.peek(Paren) {
        let content;
        syn::parenthesized!(content in input);
        content.parse()?
    } else {
        ConstraintSyntax::parse_single(input)?
    };
    Ok(TypePat { span, name, constraint: Some(Rc::new(constraint)) })
}

fn primary(input: ParseStream<'_>, inputs: &Inputs) -> syn::Result<Pat> {
    let span = next_span(input);
    let kind = if input.peek(syn::LitStr) && (input.peek2(Paren) || input.peek2(Brace)) {
        return call(Head::Quoted(input.parse()?), input, inputs);
    } else if is_literal(input) {
        PatKind::Literal(literal(input)?)
    } else if input.parse::<Option<Token![_]>>()?.is_some() {
        PatKind::Wild
    } else if input.peek(Ident::peek_any) || input.peek(Token![::]) {
        let path = syn::Path::parse_mod_style(input)?;
        match path.get_ident() {
            Some(name) if !is_capitalised(name) && !input.peek(Paren) && !input.peek(Brace) => {
                PatKind::Name(name.clone())
            }
            _ => return call(Head::Path(path), input, inputs),
        }
    } else if input.parse::<Option<Token![..]>>()?.is_some() {
        PatKind::Rest
    } else if input.peek(Bracket) {
        PatKind::List(bracketed(input, |input| pattern(input, inputs))?)
    } else if input.peek(Paren) {
        let mut inner = parenthesized(input, |input| pattern(input, inputs))?;
        return inner
            .pop()
            .filter(|_| inner.is_empty())
            .ok_or_else(|| syn::Error::new(span, "a pattern has no tuples"));
    } else {
        return Err(input.error("expected a pattern"));
    };
    Ok(Pat { span, kind })
}

fn call(head: Head, input: ParseStream<'_>, inputs: &Inputs) -> syn::Result<Pat> {
    let mut is_rust = match &head {
        Head::Path(path) if !inputs.is_empty() => {
            path.get_ident().and_then(|name| inputs.get(&name.to_string()))
        }
        _ => None,
    }
    .into_iter()
    .flatten();
    let argument = |input: ParseStream<'_>| match is_rust.next() {
        Some(true) => Ok(Pat {
            span: input.span(),
            kind: PatKind::Rust(input.parse::<syn::Expr>()?.into_token_stream()),
        }),
        _ => pattern(input, inputs),
    };
    let args = input.peek(Paren).then(|| parenthesized(input, argument)).transpose()?;
    let fields =
        input.peek(Brace).then(|| braced(input, |input| field(input, inputs))).transpose()?;
    let fields = fields.into_iter().flatten().flatten().collect();
    Ok(Pat {
        span: head.span(),
        kind: PatKind::Call(Box::new(CallPat { head, args, fields, ordered: false })),
    })
}

/// `None` for a `..`, which changes nothing.
fn field(input: ParseStream<'_>, inputs: &Inputs) -> syn::Result<Option<FieldPat>> {
    if input.parse::<Option<Token![..]>>()?.is_some() {
        return Ok(None);
    }
    let key = field_key(input)?;
    if let FieldKey::Name(name) = &key
        && !input.peek(Token![:])
    {
        let ours = Ok(Pat { span: name.span(), kind: PatKind::Name(name.clone()) });
        return Ok(Some(FieldPat { key, ours, rust: None }));
    }
    input.parse::<Token![:]>()?;

    let ends = |fork: ParseStream<'_>| {
        if fork.is_empty() || fork.peek(Token![,]) {
            Ok(())
        } else {
            Err(fork.error("expected `,`"))
        }
    };
    let (our_fork, rust_fork) = (input.fork(), input.fork());
    let ours = pattern(&our_fork, inputs).and_then(|pat| ends(&our_fork).map(|()| pat));
    let rust = syn::Pat::parse_multi(&rust_fork)
        .and_then(|pat| ends(&rust_fork).map(|()| pat.into_token_stream()))
        .ok();
    input.advance_to(if rust.is_some() { &rust_fork } else { &our_fork });
    if rust.is_none() {
        ours.map(|pat| Some(FieldPat { key, ours: Ok(pat), rust }))
    } else {
        Ok(Some(FieldPat { key, ours, rust }))
    }
}
