//! Patterns in `pdl` and `pdl_interp`, the bytecode, and export.

mod bytecode;
mod export;
mod export_natives;
mod faults;
mod instructions;
mod interp;
mod load;
mod natives;

use drr::{Context, Greedy, Module, RuleSet, Value};
use drr_dialects::{arith, func};
use drr_pdl::{Natives, Patterns};

drr::dialect! {
    /// Ops whose groups only their sizes tell apart.
    pub mod seg {
        op Split(first: [Any], middle: Any, last: [Any]) -> (heads: [Any], tails: [Any]);
        #[same_size]
        op Zip(left: [Any], right: [Any]);
    }
}

fn context() -> Context {
    Context::new().with(func::Dialect).with(arith::Dialect).with(seg::Dialect)
}

/// Lets a test write `:op`, `:v`, `:vs`, `:t`, `:ts` and `:a` for the types of `pdl`, and `i.` for `pdl_interp.`.
fn expand(text: &str) -> String {
    let short = [
        (":ops", "!pdl.range<operation>"),
        (":op", "!pdl.operation"),
        (":vs", "!pdl.range<value>"),
        (":v", "!pdl.value"),
        (":ts", "!pdl.range<type>"),
        (":t", "!pdl.type"),
        (":a", "!pdl.attribute"),
        (" i.", " pdl_interp."),
    ];
    short.iter().fold(text.to_owned(), |text, (short, long)| text.replace(short, long))
}

fn load(cx: &Context, natives: &Natives, text: &str) -> Patterns {
    let patterns = Patterns::parse(cx, natives, &expand(text)).unwrap();
    assert_eq!(patterns.verify(), Ok(()));
    patterns
}

/// A function of `%x: i32, %y: i32, %z: f32`.
fn function(cx: &Context, body: &str) -> Module {
    Module::parse(cx, &format!("func.func @f(%x: i32, %y: i32, %z: f32) {{\n{body}\nreturn\n}}"))
        .unwrap()
}

/// Each op of such a function as `name(operands){attributes}->types`, without the dialect. An operand is the name of an
/// argument, or that of its op and its position.
fn outline(module: &Module) -> String {
    let short = |op: drr::Op<'_>| op.name().split_once('.').unwrap().1.to_owned();
    let operand = |value: Value<'_>| match value.defining_op() {
        Some(op) => format!("{}#{}", short(op), value.index()),
        None => ["x", "y", "z"][value.index()].to_owned(),
    };
    let ops = module
        .walk()
        .filter(|op| !["builtin.module", "func.func", "func.return"].contains(&op.name()));
    let lines = ops.map(|op| {
        let operands = op.operands().map(operand).collect::<Vec<_>>().join(",");
        let types = op.results().map(|it| it.ty().to_string()).collect::<Vec<_>>().join(",");
        let attributes = op.attributes().map(|it| it.to_string()).unwrap_or_default();
        format!(
            "{}({operands}){attributes}{}{types}",
            short(op),
            if types.is_empty() { "" } else { "->" }
        )
    });
    lines.collect::<Vec<_>>().join(" ")
}

fn apply(cx: &Context, rules: impl RuleSet, body: &str) -> String {
    let mut module = function(cx, body);
    Greedy::new(rules).fold(false).run(&mut module).unwrap();
    outline(&module)
}

fn rewrite(patterns: &str, body: &str) -> String {
    let cx = context();
    apply(&cx, load(&cx, &Natives::new(), patterns), body)
}

fn load_error(natives: &Natives, text: &str) -> String {
    Patterns::parse(&context(), natives, &expand(text)).unwrap_err().to_string()
}

/// The error of rules that have to be refused, and to leave the IR as it was.
fn refusal(cx: &Context, rules: impl RuleSet, body: &str) -> String {
    let mut module = function(cx, body);
    let before = module.to_string();
    let error = Greedy::new(rules).fold(false).run(&mut module).unwrap_err();
    assert_eq!(module.to_string(), before, "{error}");
    module.verify().unwrap();
    error.to_string()
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
