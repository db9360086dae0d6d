//! Simplifies integer arithmetic, with a static matcher and with bytecode: `cargo run --example peephole [FILE]`.

use std::error::Error;
use std::{env, fs};

use drr::{Context, Greedy, Module};
use drr_dialects::{arith, cf, func, scf};

drr::rules! {
    use drr_dialects::arith::*;

    /// The rules as Rust code, which runs faster.
    pub struct Simplify;
    /// The same rules as bytecode, which builds faster.
    #[bytecode]
    struct Interpreted;

    rule add_zero:   AddI(x, 0) => x;                       // also matches 0 + x
    rule sub_self:   SubI(x, x) => 0;
    rule add_consts: AddI(AddI(x, Int(a)), Int(b)) => AddI(x, Int(a + b));
    rule mul_shift:  MulI(x, Int(c)) if let Some(n) = c.exact_log2() => ShLI(x, Int(n));
}

pub(crate) fn run(text: &str) -> Result<String, Box<dyn Error>> {
    let cx = Context::new()
        .with(func::Dialect)
        .with(arith::Dialect)
        .with(cf::Dialect)
        .with(scf::Dialect);
    let mut module = Module::parse(&cx, text)?;
    let mut copy = module.clone();

    let compiled = Greedy::new(Simplify).run(&mut module)?;
    let interpreted = Greedy::new(Interpreted).run(&mut copy)?;
    assert_eq!(module.to_string(), copy.to_string());
    Ok(format!("{module}// static:   {compiled}\n// bytecode: {interpreted}\n"))
}

fn main() -> Result<(), Box<dyn Error>> {
    let text = match env::args_os().nth(1) {
        Some(path) => fs::read_to_string(path)?,
        None => include_str!("peephole.mlir").to_owned(),
    };
    print!("{}", run(&text)?);
    Ok(())
}
