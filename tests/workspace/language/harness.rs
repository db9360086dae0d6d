//! Runs a set through both back ends, on MLIR text or on the shorter *terms*.
//!
//! A term is one of [`ARGUMENTS`], a constant such as `0` or `0.5:f32`, or `op(terms){attributes}:type#result`. An op's
//! type is by default that of its first operand. Equal terms are one op, and the values of a list of terms are used,
//! but for those that end in `#_`.

use std::collections::HashMap;

use drr::{Context, Greedy, Module, Op, RuleSet, Value};
use drr_dialects::{arith, cf, func};

use super::{loose, toy};

const ARGUMENTS: &str = "%x: i32, %y: i32, %z: i32, %b: i1, %h: i8, %k: i8, %s: i16, %w: i64, %f: f32, \
    %t: tensor<2x3xf32>, %u: tensor<2x3xf32>, %v: vector<4xi32>, %r: !toy.record<i32>";

/// Declares `Static` and `Bytecode` with the same rules.
macro_rules! both {
    ($($rules:tt)*) => {
        drr::rules! {
            use crate::language::{loose, toy::*};
            use drr_dialects::{arith::*, cf};
            #[constants(arith)]
            struct Static;
            #[bytecode]
            struct Bytecode;
            $($rules)*
        }
    };
}

/// Checks what the sets of `both!` make of terms. Those with no `=>` must stay as they are.
macro_rules! rewrites {
    ($($input:literal $(=> $output:literal)?),* $(,)?) => {
        $(crate::language::harness::check(Static, Bytecode, $input, *[$input $(, $output)?].last().unwrap());)*
    };
}

pub fn context() -> Context {
    let cx = Context::new().with(func::Dialect).with(arith::Dialect).with(cf::Dialect);
    cx.with(toy::Dialect).with(loose::Dialect)
}

#[track_caller]
pub fn function(body: &str) -> Module {
    let text = format!("func.func @test({ARGUMENTS}) {{\n{body}\nreturn\n}}");
    Module::parse(&context(), &text).unwrap_or_else(|error| panic!("{error}"))
}

/// The function that both sets make of `body`.
#[track_caller]
pub fn run(first: impl RuleSet, second: impl RuleSet, body: &str) -> Module {
    let (mut one, mut other) = (function(body), function(body));
    Greedy::new(first).fold(false).run(&mut one).unwrap();
    Greedy::new(second).fold(false).run(&mut other).unwrap();
    assert_eq!(one.to_string(), other.to_string(), "the back ends differ on {body}");
    one.verify().unwrap();
    one
}

#[track_caller]
pub fn check_text(first: impl RuleSet, second: impl RuleSet, input: &str, expected: &str) {
    assert_eq!(run(first, second, input).to_string(), function(expected).to_string());
}

#[track_caller]
pub fn check(first: impl RuleSet, second: impl RuleSet, input: &str, expected: &str) {
    assert_terms(&run(first, second, &mlir(input)), expected);
}

/// Compares all but the order of pure ops, and which of them are shared.
#[track_caller]
pub fn assert_terms(module: &Module, expected: &str) {
    let print = |module: &Module| {
        let outermost = module.walk().filter(|op| !op.is_used() && op.regions().len() == 0);
        outermost.map(print_op).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(print(module), print(&function(&mlir(expected))), "expected {expected}");
}

pub fn print_op(op: Op<'_>) -> String {
    let print = |value: Value<'_>| {
        let source = value.defining_op().map_or("argument".to_owned(), print_op);
        format!("{source}#{}:{}", value.index(), value.ty())
    };
    let operands: Vec<String> = op.operands().map(print).collect();
    let fields: String = op.fields().map(|(name, attr)| format!("{{{name} = {attr}}}")).collect();
    let others = op.attributes().map(|attrs| attrs.to_string()).unwrap_or_default();
    format!("{}({}){fields}{others}", op.name(), operands.join(", "))
}

/// A list of terms as MLIR text.
pub fn mlir(terms: &str) -> String {
    let mut writer = Writer::default();
    let (values, types) = writer.list(terms);
    format!("{}\"test.use\"({}) : ({}) -> ()", writer.text, values.join(", "), types.join(", "))
}

#[derive(Default)]
struct Writer {
    text: String,
    ops: HashMap<String, usize>,
}

/// `text` before and after the first `separator` that is outside brackets.
pub fn cut(text: &str, separator: char) -> (&str, &str) {
    let mut depth = 0;
    for (at, next) in text.char_indices() {
        if next == separator && depth == 0 {
            return (text[..at].trim(), text[at + 1..].trim());
        }
        depth += i32::from("({<[".contains(next)) - i32::from(")}>]".contains(next));
    }
    (text.trim(), "")
}

impl Writer {
    fn list(&mut self, mut terms: &str) -> (Vec<String>, Vec<String>) {
        let mut all = Vec::new();
        while !terms.is_empty() {
            let (term, rest) = cut(terms, ',');
            all.extend(self.term(term));
            terms = rest;
        }
        all.into_iter().unzip()
    }

    /// Its value and type, if it has a result.
    fn term(&mut self, term: &str) -> Option<(String, String)> {
        if let Some(ty) =
            ARGUMENTS.split(", ").find_map(|it| it.strip_prefix(&format!("%{term}: ")))
        {
            return Some((format!("%{term}"), ty.to_owned()));
        }
        let (op, result) = cut(term, '#');
        let (head, written) = cut(op, ':');
        let (call, attributes) = cut(head, '{');
        let (name, operands) = cut(call, '(');
        let (values, types) = self.list(operands.strip_suffix(')').unwrap_or_default());
        let ty =
            if written.is_empty() { types.first().map_or("i32", String::as_str) } else { written };
        let results: Vec<&str> = ty.trim_matches(['(', ')']).split_terminator(',').collect();
        let generic = |name: &str| {
            let attributes = if attributes.is_empty() { "}" } else { attributes };
            format!(
                "\"{name}\"({}) {{{attributes} : ({}) -> {ty}",
                values.join(", "),
                types.join(", ")
            )
        };
        let line = match name {
            _ if name.parse::<f64>().is_ok() || name.starts_with("dense<") => {
                format!("arith.constant {name} : {ty}")
            }
            _ if name.contains('.') => generic(name),
            _ if toy::Dialect::DEF.ops.iter().any(|op| op.name == format!("toy.{name}")) => {
                generic(&format!("toy.{name}"))
            }
            _ => generic(&format!("arith.{name}")),
        };
        let next = self.ops.len();
        let number = *self.ops.entry(op.to_owned()).or_insert_with(|| {
            let names = if results.is_empty() {
                String::new()
            } else {
                format!("%{next}:{} = ", results.len())
            };
            self.text += &format!("{names}{line}\n");
            next
        });
        let index = if result.is_empty() { 0 } else { result.parse().ok()? };
        results.get(index).map(|ty| (format!("%{number}#{index}"), (*ty).to_owned()))
    }
}
