//! The description of a set: what its rules mean, and how and where they were written.

use drr_compiler::description::{Description, Layout, Place, Snippet, SourceRule};
use proc_macro2::{Span, TokenStream, TokenTree};

use super::native;
use crate::rules::ast::Statement;
use crate::rules::lower::{Lowered, Set};
use crate::rules::native::{Code, Native};

pub fn set(set: &Set<'_>) -> Description {
    Description {
        constants: set.pool.constants.as_slice().to_vec(),
        rules: set.rules.iter().map(rule).collect(),
    }
}

/// Outside a compiler, as in this crate's tests, spans have no place.
fn locate(span: Span) -> Option<(String, Place)> {
    let span = proc_macro::is_available().then(|| span.unwrap())?;
    Some((span.file(), Place { line: span.line() as u32, column: span.column() as u32 }))
}

/// The `let` of a condition is the macro's own, and so has no place.
fn start(code: TokenStream) -> Option<Span> {
    let is_let = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "let");
    code.into_iter().find(|token| !is_let(token)).map(|token| token.span())
}

/// A part of `native` as the user wrote it, on one line.
fn text(code: &impl ToString, native: &Native) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let written = |piece: &str| {
        let name = piece.trim_end_matches(|c| !is_in_name(c));
        match native.aliases.iter().find(|(alias, _)| alias == name) {
            Some((_, own)) => format!("{own}{}", &piece[name.len()..]),
            None => piece.to_owned(),
        }
    };
    let text: String = code.to_string().split_inclusive(|c| !is_in_name(c)).map(written).collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace(" ?", "?").replace(" :: ", "::")
}

fn rule(rule: &Lowered<'_>) -> SourceRule {
    let (file, Place { line, column }) = locate(rule.source.name.span()).unwrap_or_default();
    // A part that another macro supplies may be in another file.
    let place = |span: Option<Span>| {
        span.and_then(locate).filter(|(other, _)| *other == file).unwrap_or_default().1
    };
    let (mut natives, mut snippets) = (Vec::new(), Vec::new());
    for (function, native) in (0..).zip(&rule.natives) {
        let first = snippets.len();
        snippets.extend(pieces(native).into_iter().map(|code| Snippet {
            function,
            text: text(&code, native),
            place: place(start(code)),
            inputs: native.inputs.iter().map(|(name, _)| text(name, native)).collect(),
        }));
        let texts: Vec<&str> = snippets[first..].iter().map(|it| it.text.as_str()).collect();
        natives.push((function, texts.join(" && ")));
    }
    let result = place(rule.source.statements.first().and_then(statement_start));
    let tests = rule.tests.iter().map(|span| place(Some(*span))).collect();
    let layout = Layout { tests, snippets, result };
    SourceRule { rule: rule.model.clone(), file, line, column, natives, layout }
}

fn pieces(native: &Native) -> Vec<TokenStream> {
    match &native.code {
        Code::Check(conditions, _) | Code::Guard(conditions) if !conditions.is_empty() => {
            conditions.iter().map(native::test).collect()
        }
        _ => vec![native::tokens(native)],
    }
}

fn statement_start(statement: &Statement) -> Option<Span> {
    match statement {
        Statement::Let(_, expr)
        | Statement::LetTuple(_, expr)
        | Statement::Build(expr)
        | Statement::Replace(_, expr)
        | Statement::Result(expr) => Some(expr.span),
        Statement::Erase(span, _) => Some(*span),
        Statement::Closure(code) => start(code.clone()),
    }
}
