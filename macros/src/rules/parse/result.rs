//! The right-hand side of a rule.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::token::{Brace, Bracket, Paren};
use syn::{Attribute, Token};

use super::{field_key, is_colon, is_dot, is_literal, literal, next_span};
use crate::rules::ast::{
    Call, ConstantKind, Expr, ExprKind, FieldKey, Head, Location, Statement, TypeExpr,
};
use crate::tokens::{braced, bracketed, comma_separated, is_capitalised, parenthesized};

mod keyword {
    syn::custom_keyword!(erase);
    syn::custom_keyword!(replace);
    syn::custom_keyword!(with);
}

/// Whether our own syntax goes on as only Rust would.
fn is_rust_next(input: ParseStream<'_>) -> bool {
    match input.cursor().token_tree() {
        Some((TokenTree::Punct(punct), _)) => !matches!(punct.as_char(), ',' | ';' | '#'),
        _ => input.peek(Paren),
    }
}

pub(super) fn expect_end(input: ParseStream<'_>, is_end: bool, expected: &str) -> syn::Result<()> {
    let hint = if is_rust_next(input) {
        "; Rust code in a result goes in braces, or in `Int(..)`"
    } else {
        ""
    };
    if is_end { Ok(()) } else { Err(input.error(format!("expected {expected}{hint}"))) }
}

pub(super) fn statements(input: ParseStream<'_>) -> syn::Result<Vec<Statement>> {
    if !input.peek(Brace) {
        return Ok(vec![statement(input, true)?]);
    }
    let content;
    syn::braced!(content in input);
    let mut statements = Vec::new();
    while !content.is_empty() {
        if matches!(statements.last(), Some(Statement::Closure(_))) {
            return Err(content.error("a closure must be the last statement"));
        }
        statements.push(statement(&content, false)?);
        if !content.is_empty() && !content.peek(Token![;]) {
            let hint = "these braces hold statements, so Rust code needs its own, as in `let n = { a + 1 };`";
            return Err(content.error(if is_rust_next(&content) {
                format!("expected `;`; {hint}")
            } else {
                "expected `;`".to_owned()
            }));
        }
        content.parse::<Option<Token![;]>>()?;
    }
    Ok(statements)
}

fn statement(input: ParseStream<'_>, is_whole_result: bool) -> syn::Result<Statement> {
    let span = input.span();
    if input.peek(Token![|]) || input.peek(Token![move]) {
        return Ok(Statement::Closure(input.parse::<syn::ExprClosure>()?.into_token_stream()));
    }
    if input.peek(keyword::erase) && !input.peek2(Paren) {
        input.parse::<keyword::erase>()?;
        let mut names = Vec::new();
        while input.peek(syn::Ident) {
            names.push(input.parse()?);
            input.parse::<Option<Token![,]>>()?;
        }
        return Ok(Statement::Erase(span, names));
    }
    if input.peek(keyword::replace) && input.peek2(syn::Ident) {
        let (_, name, _): (keyword::replace, _, keyword::with) =
            (input.parse()?, input.parse()?, input.parse()?);
        return Ok(Statement::Replace(name, expr(input)?));
    }
    if !is_whole_result && input.parse::<Option<Token![let]>>()?.is_some() {
        let name = |input: ParseStream<'_>| match input.parse::<Option<Token![_]>>()? {
            Some(_) => Ok(None),
            None => input.parse().map(Some),
        };
        let value = |input: ParseStream<'_>| input.parse::<Token![=]>().and_then(|_| expr(input));
        return Ok(if input.peek(Paren) {
            Statement::LetTuple(parenthesized(input, name)?, value(input)?)
        } else if let Some(name) = name(input)? {
            Statement::Let(name, if is_colon(input) { typed_value(input)? } else { value(input)? })
        } else {
            Statement::Build(value(input)?)
        });
    }
    let expr = expr(input)?;
    Ok(if is_whole_result || input.is_empty() {
        Statement::Result(expr)
    } else {
        Statement::Build(expr)
    })
}

/// The `: type = value` of a `let`. For Rust code, the type is Rust's.
fn typed_value(input: ParseStream<'_>) -> syn::Result<Expr> {
    let (_, ty, _): (Token![:], syn::Type, Token![=]) =
        (input.parse()?, input.parse()?, input.parse()?);
    let value = expr(input)?;
    let span = value.span;
    let kind = match value.kind {
        ExprKind::Rust(code) => {
            ExprKind::Rust(quote_spanned!(span=> ::core::convert::identity::<#ty>(#code)))
        }
        _ => ExprKind::Typed(Box::new(value), vec![type_expr.parse2(ty.into_token_stream())?]),
    };
    Ok(Expr { span, kind })
}

fn argument(input: ParseStream<'_>) -> syn::Result<Expr> {
    let expr = expr(input)?;
    expect_end(input, input.is_empty() || input.peek(Token![,]), "`,`").map(|()| expr)
}

fn expr(input: ParseStream<'_>) -> syn::Result<Expr> {
    if input.peek(Token![#]) {
        let attributes = Attribute::parse_outer(input)?;
        let located = |inner: Expr, attribute| {
            Ok(Expr {
                span: inner.span,
                kind: ExprKind::Located(Box::new(location(attribute)?), Box::new(inner)),
            })
        };
        return attributes.iter().try_fold(expr(input)?, located);
    }
    let mut expr = primary(input)?;
    if is_colon(input) {
        input.parse::<Token![:]>()?;
        let types = if input.peek(Paren) {
            parenthesized(input, type_expr)?
        } else {
            vec![type_expr(input)?]
        };
        expr = Expr { span: expr.span, kind: ExprKind::Typed(Box::new(expr), types) };
    } else if is_dot(input) {
        input.parse::<Token![.]>()?;
        expr = Expr { span: expr.span, kind: ExprKind::Member(Box::new(expr), input.parse()?) };
    }
    Ok(expr)
}

fn location(attribute: &Attribute) -> syn::Result<Location> {
    if !attribute.path().is_ident("loc") {
        return Err(syn::Error::new_spanned(
            attribute.path(),
            "the only attribute in a result is `#[loc(..)]`",
        ));
    }
    attribute.parse_args_with(|input: ParseStream<'_>| {
        let name: Option<syn::LitStr> = input.parse()?;
        if name.is_some() && !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        Ok(Location { name, of: comma_separated(input, |input| input.parse())? })
    })
}

fn type_expr(input: ParseStream<'_>) -> syn::Result<TypeExpr> {
    if input.peek(Brace) {
        return rust_block(input).map(TypeExpr::Rust);
    }
    let expected = |span| {
        syn::Error::new(
            span,
            "expected a bound type, a scalar type such as `i32`, or Rust in braces",
        )
    };
    let name: Ident = input.parse().map_err(|error| expected(error.span()))?;
    if is_capitalised(&name) || input.peek(Token![<]) {
        Err(expected(name.span()))
    } else {
        Ok(TypeExpr::Name(name))
    }
}

fn rust_block(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let block: syn::Block = input.parse()?;
    // Without its braces, rustc has no needless ones to warn of.
    Ok(match block.stmts.as_slice() {
        [syn::Stmt::Expr(only, None)] => only.to_token_stream(),
        _ => block.into_token_stream(),
    })
}

fn primary(input: ParseStream<'_>) -> syn::Result<Expr> {
    let span = next_span(input);
    let kind = if input.peek(syn::LitStr) && (input.peek2(Paren) || input.peek2(Brace)) {
        return call(Head::Quoted(input.parse()?), input);
    } else if is_literal(input) {
        ExprKind::Literal(literal(input)?)
    } else if input.parse::<Option<Token![_]>>()?.is_some() {
        ExprKind::Wild
    } else if input.peek(Token![self]) && input.peek2(Token![.]) {
        let (receiver, dot, method): (Token![self], Token![.], syn::Member) =
            (input.parse()?, input.parse()?, input.parse()?);
        if input.peek(Paren) {
            helper(quote!(#receiver #dot #method), input)?
        } else {
            ExprKind::Rust(quote!(#receiver #dot #method))
        }
    } else if input.peek(Token![if]) || input.peek(Token![match]) {
        return Err(input.error(
            "a result cannot branch; write a rule with a guard for each case, or call a helper",
        ));
    } else if input.peek(Ident::peek_any) || input.peek(Token![::]) {
        return named(input.parse::<syn::ExprPath>()?.path, input);
    } else if input.peek(Brace) {
        ExprKind::Rust(rust_block(input)?)
    } else if input.peek(Bracket) {
        ExprKind::List(bracketed(input, list_item)?)
    } else if input.peek(Paren) {
        let mut items = parenthesized(input, list_item)?;
        match items.pop() {
            Some(only)
                if items.is_empty()
                    && !matches!(only.kind, ExprKind::Wild | ExprKind::Spread(_)) =>
            {
                return Ok(only);
            }
            last => ExprKind::Tuple(items.into_iter().chain(last).collect()),
        }
    } else {
        return Err(input.error("expected a name, an op, a constant, or Rust in braces"));
    };
    Ok(Expr { span, kind })
}

fn list_item(input: ParseStream<'_>) -> syn::Result<Expr> {
    let is_spread = input.parse::<Option<Token![..]>>()?.is_some();
    let item = argument(input)?;
    Ok(if is_spread {
        Expr { span: item.span, kind: ExprKind::Spread(Box::new(item)) }
    } else {
        item
    })
}

fn named(path: syn::Path, input: ParseStream<'_>) -> syn::Result<Expr> {
    let span = Head::Path(path.clone()).span();
    let is_op = path.segments.last().is_some_and(|last| is_capitalised(&last.ident));
    let kind = match (ConstantKind::named(&path), path.get_ident()) {
        (Some(kind), _) => {
            let mut args = parenthesized(input, |input| input.parse::<syn::Expr>())?;
            let only = args.pop().filter(|_| args.is_empty());
            ExprKind::Constant(
                kind,
                only.ok_or_else(|| syn::Error::new(span, "expected one argument"))?
                    .into_token_stream(),
            )
        }
        _ if is_op => return call(Head::Path(path), input),
        (_, Some(name)) if !input.peek(Paren) => ExprKind::Name(name.clone()),
        _ => helper(path.into_token_stream(), input)?,
    };
    Ok(Expr { span, kind })
}

fn helper(function: TokenStream, input: ParseStream<'_>) -> syn::Result<ExprKind> {
    let args = parenthesized(input, argument)?;
    input.parse::<Option<Token![?]>>()?;
    Ok(ExprKind::Helper(function, args))
}

fn call(head: Head, input: ParseStream<'_>) -> syn::Result<Expr> {
    let args = if input.peek(Paren) { parenthesized(input, list_item)? } else { Vec::new() };
    let mut call = Call { head, args, fields: Vec::new(), rest: None };
    if input.peek(Brace) {
        braced(input, |input| {
            if call.rest.is_some() {
                return Err(input.error("`..old` must come last"));
            }
            if input.parse::<Option<Token![..]>>()?.is_some() {
                call.rest = Some(input.parse()?);
                return Ok(());
            }
            let key = field_key(input)?;
            let value = match &key {
                FieldKey::Name(name) if !input.peek(Token![:]) => {
                    syn::parse2(name.to_token_stream())?
                }
                _ => input.parse::<Token![:]>().and_then(|_| input.parse())?,
            };
            call.fields.push((key, value));
            Ok(())
        })?;
    }
    Ok(Expr { span: call.head.span(), kind: ExprKind::Call(Box::new(call)) })
}
