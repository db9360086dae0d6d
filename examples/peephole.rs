//! Simplifies integer arithmetic: `cargo run --example peephole [FILE] [--bytecode]`.

use std::process::ExitCode;

use drr::{Context, Greedy, Module, RuleSet};
use drr_dialects::{arith, cf, func, scf};

drr::rules! {
    use drr_dialects::arith::*;

    /// The rules as a static matcher.
    struct Simplify;
    /// The same rules as bytecode.
    #[bytecode]
    struct Interpreted;

    rule add_zero:   AddI(x, 0) => x;                       // also matches 0 + x
    rule sub_self:   SubI(x, x) => 0;
    rule add_consts: AddI(AddI(x, Int(a)), Int(b)) => AddI(x, Int(a + b));
    rule mul_shift:  MulI(x, Int(c)) if let Some(n) = c.exact_log2() => ShLI(x, Int(n));
}

fn run(path: Option<&String>, rules: &dyn RuleSet) -> Result<(), Box<dyn std::error::Error>> {
    let text = match path {
        Some(path) => std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?,
        None => include_str!("peephole.mlir").to_owned(),
    };
    let cx = Context::new()
        .with(func::Dialect)
        .with(arith::Dialect)
        .with(cf::Dialect)
        .with(scf::Dialect);
    let mut module = Module::parse(&cx, &text)?;
    let report = Greedy::new(rules).run(&mut module)?;
    println!("{module}// {report}");
    Ok(())
}

fn main() -> ExitCode {
    let (flags, paths): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|arg| arg == "--bytecode");
    let rules: &dyn RuleSet = if flags.is_empty() { &Simplify } else { &Interpreted };
    run(paths.first(), rules)
        .map_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
