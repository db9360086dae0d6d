//! Spelling rules as `rules!`.

use super::{Build, Expr, FieldPat, Guard, Kind, OpPat, Pat, Rule, Ty};

/// Declares `Static` and `Bytecode`.
pub fn source(rules: &[Rule]) -> String {
    let mut patterns = Vec::new();
    let rules: Vec<String> = rules.iter().map(|it| rule(it, &mut patterns)).collect();
    format!(
        "drr::rules! {{\nuse crate::t::*;\n#[constants(t)] pub struct Static;\n#[constants(t)] #[bytecode] pub struct Bytecode;\n{}\n{}\n}}",
        patterns.join("\n"),
        rules.join("\n")
    )
}

fn rule(rule: &Rule, patterns: &mut Vec<String>) -> String {
    let mut left = match &rule.pattern {
        Pat::Op(op) => op_pattern(op, true, patterns),
        other => pattern(other, patterns),
    };
    let results: Vec<String> =
        rule.results.iter().map(|it| it.as_ref().map_or("_".into(), build)).collect();
    let mut right =
        if let [one] = &results[..] { one.clone() } else { format!("({})", results.join(", ")) };
    if let Some(name) = rule.marked {
        left = format!("root @ {left}, mark @ Mark(v{name})");
        right = format!("{{ replace root with {right}; replace mark with v{name}; }}");
    }
    for (index, guard) in rule.guards.iter().enumerate() {
        left += if index == 0 { " if " } else { " && " };
        left += &match guard {
            Guard::AtMost(a, b) => format!("{} <= {}", expr(a), expr(b)),
            Guard::LetHalf(name, a) => format!("let Some(v{name}) = half({})", expr(a)),
            Guard::Differ(a, b) => format!("v{a} != v{b}"),
            Guard::Shared(name) => format!("!v{name}.has_one_use()"),
        };
    }
    format!(
        "#[allow(unreachable)] #[benefit({:+})] rule {}: {left} => {right};",
        rule.extra_benefit, rule.name
    )
}

fn pattern(pat: &Pat, patterns: &mut Vec<String>) -> String {
    match pat {
        Pat::Any => "_".into(),
        Pat::Value(name) => format!("v{name}"),
        Pat::Literal(value) => value.to_string(),
        Pat::Int(name) => format!("Int(v{name})"),
        Pat::Op(op) => op_pattern(op, false, patterns),
        Pat::Or(both) => {
            format!("({} | {})", pattern(&both[0], patterns), pattern(&both[1], patterns))
        }
        Pat::Typed(inner, ty) => format!("({})", typed(pattern(inner, patterns), Some(*ty))),
    }
}

fn op_pattern(op: &OpPat, is_root: bool, patterns: &mut Vec<String>) -> String {
    let arguments: Vec<String> = op.operands.iter().map(|it| pattern(it, patterns)).collect();
    let parameters: Vec<String> = (0..arguments.len()).map(|index| format!("p{index}")).collect();
    let mut operands = if op.named { parameters.clone() } else { arguments.clone() };
    if let Some(first) = op.either {
        let second = operands.remove(first + 1);
        operands[first] = format!("either({}, {second})", operands[first]);
    }
    operands.extend(op.rest.map(|name| format!("v{name} @ ..")));
    let fields = op.fields.iter().map(|(field, pat)| match pat {
        FieldPat::Absent => format!("{field}: None"),
        FieldPat::Is(value) => field_is(field, &value.to_string()),
        FieldPat::Bind(name) => field_is(field, &format!("v{name}")),
    });
    let mut text = call(op.kind, &operands, fields, (!is_root).then_some(op.result));
    for (_, option) in [(op.ordered, "ordered"), (op.one_use, "one_use")].iter().filter(|it| it.0) {
        text = format!("#[{option}] {text}");
    }
    if !op.named {
        return text;
    }
    let name = format!("Named{}", patterns.len());
    patterns.push(format!("pattern {name}({}) = {text};", parameters.join(", ")));
    format!("{name}({})", arguments.join(", "))
}

fn field_is(field: &str, value: &str) -> String {
    match field {
        "opt" => format!("opt: Some({value})"),
        "mode" => format!("mode: M{}", value.trim_end_matches("_i64")),
        _ => format!("{field}: {value}"),
    }
}

fn call(
    kind: Kind,
    operands: &[String],
    fields: impl Iterator<Item = String>,
    result: Option<usize>,
) -> String {
    let all = operands.join(", ");
    match (kind, operands, result) {
        (Kind::Cat, ..) => format!("Cat([{all}])"),
        (Kind::Ext, ..) => format!("\"u.ext\"({all})"),
        (Kind::Opt, [first], _) => format!("Opt({first}, None)"),
        (Kind::Opt, [first, second], _) => format!("Opt({first}, Some({second}))"),
        (Kind::Tag, ..) => format!("Tag({all}) {{ {} }}", fields.collect::<Vec<_>>().join(", ")),
        (Kind::Pair, _, Some(result)) => format!("Pair({all}).{}", ["lo", "hi"][result]),
        _ => format!("{kind:?}({all})"),
    }
}

fn typed(text: String, ty: Option<Ty>) -> String {
    match ty {
        Some(Ty::Width(width)) => format!("{text}: i{width}"),
        Some(Ty::Named(name)) => format!("{text}: v{name}"),
        None => text,
    }
}

fn expr(it: &Expr) -> String {
    match it {
        Expr::Literal(value) => format!("{value}_i64"),
        Expr::Int(name) => format!("small(v{name})"),
        Expr::Number(name) => format!("v{name}"),
        Expr::Mix(both) => format!("mix({}, {})", expr(&both[0]), expr(&both[1])),
        Expr::Half(inner) => format!("half({})?", expr(inner)),
    }
}

fn build(it: &Build) -> String {
    match it {
        Build::Value(name) => format!("v{name}"),
        Build::Int(Expr::Literal(value), ty) => typed(value.to_string(), *ty),
        Build::Int(value, ty) => typed(format!("Int({})", expr(value)), *ty),
        Build::Op(op) => {
            let rest = op.rest.map(|name| format!("..v{name}"));
            let operands: Vec<String> = op.operands.iter().map(build).chain(rest).collect();
            let fields = op.fields.iter().map(|(field, value)| field_is(field, &expr(value)));
            typed(call(op.kind, &operands, fields, Some(op.result)), op.ty)
        }
    }
}
