//! For `dialect!` and `rules!`.

use super::{operand_list, operator, type_name};
use crate::rules::{Rule, Set, Term, bench_ops};

pub fn dialect() -> String {
    let op = |(name, arity): (String, usize)| {
        format!(
            "    #[pure] op {}<T>({}) -> T;\n",
            type_name(&name),
            operand_list(arity, |name| format!("{name}: T"))
        )
    };
    format!(
        "drr::dialect! {{ pub mod bench {{\n{}    op Sink(a: Any);\n}} }}\n",
        bench_ops().into_iter().map(op).collect::<String>()
    )
}

/// `attribute` goes on the struct.
pub fn rules(set: &Set, attribute: &str) -> String {
    let dialect = if set.is_arith() { "drr_dialects::arith" } else { "user::bench" };
    let rule = |(index, rule): (usize, &Rule)| {
        format!("    rule r{index}: {} => {};\n", term(&rule.0, rule), term(&rule.1, rule))
    };
    let rules: String = set.rules.iter().enumerate().map(rule).collect();
    let constructor = "fn rules(_: &drr::Context, _: &str) -> Rules { Rules }";
    format!(
        "drr::rules! {{\n    use {dialect}::*;\n    {attribute} struct Rules;\n{rules}}}\n{constructor}\n"
    )
}

fn term(whole: &Term, rule: &Rule) -> String {
    match whole {
        Term::Op(name, args) => {
            format!(
                "{}({})",
                type_name(name),
                args.iter().map(|arg| term(arg, rule)).collect::<Vec<_>>().join(", ")
            )
        }
        Term::Var(_)
            if [&rule.0, &rule.1]
                .into_iter()
                .flat_map(Term::parts)
                .filter(|part| *part == whole)
                .count()
                == 1 =>
        {
            "_".to_owned()
        }
        Term::Var(name) => name.clone(),
        Term::Int(value) => value.to_string(),
        Term::Const(name) => format!("Int({name})"),
        Term::Fold(op, lhs, rhs) => format!("Int({lhs} {} {rhs})", operator(op)),
    }
}
