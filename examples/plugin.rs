//! Loads PDL patterns at run time, and runs them beside compiled rules: `cargo run --example plugin [PATTERNS]`.
//!
//! The patterns are by default those in `examples/plugin.mlir`. Edit them and run again: nothing is rebuilt.

use std::error::Error;
use std::{env, fs};

use drr::text::SourceFile;
use drr::{Attribute, Context, Greedy, Module, Rewriter};
use drr_dialects::{arith, func};
use drr_pdl::{Natives, Patterns};

drr::rules! {
    use drr_dialects::arith::*;

    /// The rules that the compiler ships with.
    struct Compiled;

    rule shift_twice: ShRUI(ShRUI(x, Int(a)), Int(b)) if let Some(n) = a.checked_uadd(b) && n.ult(n.width())
        => ShRUI(x, Int(n));
}

/// What the patterns may call. Each closure's types are checked against its calls when they load.
fn natives() -> Natives {
    Natives::new()
        .constraint("exact_log2", |number: Attribute| {
            let n = number.as_int()?;
            let log = n.with_bits(n.exact_log2()?.into());
            Some(number.context().int_attr(number.ty()?, log)?.id())
        })
        .rewrite("constant", |rw: &mut Rewriter, value: Attribute| {
            rw.build_value(arith::Constant::build(rw.context(), value))
        })
}

/// ((x / 4 + y) - y) / 8. The compiled rule can fire only after both loaded ones.
const PROGRAM: &str = "
func.func @f(%x: i32, %y: i32) -> i32 {
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %0 = arith.divui %x, %c4 : i32
  %1 = arith.addi %0, %y : i32
  %2 = arith.subi %1, %y : i32
  %3 = arith.divui %2, %c8 : i32
  return %3 : i32
}";

pub(crate) const PATTERNS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/plugin.mlir");

pub(crate) fn run(path: &str) -> Result<String, Box<dyn Error>> {
    let cx = Context::new().with(func::Dialect).with(arith::Dialect);
    let text = fs::read_to_string(path)?;
    let loaded = Patterns::from_source(&cx, &natives(), &SourceFile::new(path, &text))?;

    let mut module = Module::parse(&cx, PROGRAM)?;
    let report = Greedy::new((Compiled, loaded)).run(&mut module)?;
    let counts: String =
        report.rules().map(|(rule, count)| format!("// {rule}: {count}\n")).collect();
    Ok(format!("{module}{counts}"))
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", run(env::args().nth(1).as_deref().unwrap_or(PATTERNS))?);
    Ok(())
}
