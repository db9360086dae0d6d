//! Selects instructions for a machine like RISC-V, and runs the program before and after: `cargo run --example isel`.

use std::collections::HashMap;
use std::error::Error;

use drr::{Context, Greedy, Int, Module, RuleSet, Value};
use drr_dialects::{arith, func};

drr::dialect! {
    /// The source program's access to memory.
    pub mod mem {
        #[format = "$address attr-dict"] op Load(address: i32) -> i32;
    }
}

drr::dialect! {
    /// The machine.
    pub mod rv {
        const REGISTERS: &str = "operands attr-dict";
        const IMMEDIATE: &str = "$source `,` $imm attr-dict";

        /// The register that always reads as zero.
        #[pure, format = "attr-dict"] op Zero -> i32;
        #[pure, format = "$imm attr-dict"] op Lui { imm: i32 } -> i32;
        #[pure, format = IMMEDIATE] op Addi(source: i32) { imm: i32 } -> i32;
        #[pure, format = IMMEDIATE] op Slli(source: i32) { imm: i32 } -> i32;
        #[pure, format = REGISTERS] op Sub(lhs: i32, rhs: i32) -> i32;
        #[pure, format = REGISTERS] op Mul(lhs: i32, rhs: i32) -> i32;
        /// Adds, and sets the carry flag.
        #[pure, format = REGISTERS] op Add(lhs: i32, rhs: i32) -> (sum: i32, carry: i1);
        /// Loads from `base + 4 * index + offset`.
        #[format = "$offset `(` operands `)` attr-dict"]
        op Lw(base: i32, index: i32) { offset: i32 = 0 } -> i32;
    }
}

drr::rules! {
    use drr_dialects::arith::*;
    use mem;
    use rv;

    /// A rule's benefit is the number of ops that it matches, so the address that saves most wins.
    struct Loads;

    pattern Imm12(n: i32) = Int(c): i32 if c.fits_signed(12) && let n = signed(c);

    rule load:         mem::Load(base) => rv::Lw(base, rv::Zero);
    rule load_offset:  mem::Load(AddI(base, Imm12(n))) => rv::Lw(base, rv::Zero) { offset: n };
    rule load_indexed: mem::Load(AddI(AddI(base, MulI(index, 4)), Imm12(n))) => rv::Lw(base, index) { offset: n };
}

drr::rules! {
    use drr_dialects::arith::*;
    use rv;

    struct Arithmetic;

    pattern Imm12(n: i32) = Int(c): i32 if c.fits_signed(12) && let n = signed(c);

    rule add:       AddI(x, y) => rv::Add(x, y).sum;
    rule add_carry: AddUIExtended(x, y) => rv::Add(x, y);
    rule add_imm:   AddI(x, Imm12(n)) => rv::Addi(x) { imm: n };
    rule sub:       SubI(x, y) => rv::Sub(x, y);
    rule mul:       MulI(x, y) => rv::Mul(x, y);
    rule shift:     MulI(x, Int(c)) if let Some(n) = c.exact_log2() => rv::Slli(x) { imm: n.cast_signed() };
}

drr::rules! {
    use drr_dialects::arith::*;
    use rv;

    struct Constants;

    rule zero:  Constant { value } if value.as_i64() == Some(0) => rv::Zero;
    rule small: Constant { value } if let Some(c) = value.as_int() && c.fits_signed(12)
        => rv::Addi(rv::Zero) { imm: signed(c) };
    rule large: Constant { value } if let Some(c) = value.as_int() && let upper = (c + 0x800).lshr(12)
        => rv::Addi(rv::Lui { imm: signed(upper) }) { imm: signed(c - (upper << 12)) };
}

fn signed(value: Int) -> i32 {
    value.to_i128() as i32
}

const PROGRAM: &str = "
func.func @f(%array: i32, %i: i32) -> (i32, i1) {
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %big = arith.constant 1000000 : i32
  %0 = arith.muli %i, %c4 : i32
  %1 = arith.addi %0, %array : i32
  %2 = arith.addi %1, %c8 : i32
  %3 = mem.load %2
  %4 = mem.load %array
  %5 = arith.muli %3, %c8 : i32
  %6 = arith.muli %4, %big : i32
  %7 = arith.addi %6, %c4 : i32
  %sum, %carry = arith.addui_extended %5, %7 : i32, i1
  return %sum, %carry : i32, i1
}";

/// The results of the program, in either form.
fn evaluate(module: &Module, arguments: [i32; 2]) -> Option<Vec<i32>> {
    let memory = |address: i32| address.wrapping_mul(0x1f35_a7bd);
    let body = module.walk().find_map(func::Func::new)?.body().entry()?;
    let mut values: HashMap<_, i32> = body.arguments().map(Value::id).zip(arguments).collect();
    for op in body.ops() {
        let inputs: Vec<i32> = op.operands().map(|operand| values[&operand.id()]).collect();
        let field = op.field(0).and_then(|attr| attr.as_int()).map(signed);
        let (result, carry) = match (op.name(), &inputs[..]) {
            ("func.return", _) => return Some(inputs),
            ("arith.addi" | "arith.addui_extended" | "rv.add", &[a, b]) => {
                (a.wrapping_add(b), a.cast_unsigned().checked_add(b.cast_unsigned()).is_none())
            }
            ("arith.subi" | "rv.sub", &[a, b]) => (a.wrapping_sub(b), false),
            ("arith.muli" | "rv.mul", &[a, b]) => (a.wrapping_mul(b), false),
            ("arith.constant", _) => (field?, false),
            ("mem.load", &[address]) => (memory(address), false),
            ("rv.zero", _) => (0, false),
            ("rv.lui", _) => (field? << 12, false),
            ("rv.addi", &[a]) => (a.wrapping_add(field?), false),
            ("rv.slli", &[a]) => (a << field?, false),
            ("rv.lw", &[base, index]) => {
                (memory(base.wrapping_add(index << 2).wrapping_add(field?)), false)
            }
            _ => return None,
        };
        values.extend(op.results().map(Value::id).zip([result, carry.into()]));
    }
    None
}

pub(crate) fn run() -> Result<String, Box<dyn Error>> {
    let cx = Context::new()
        .with(func::Dialect)
        .with(arith::Dialect)
        .with(mem::Dialect)
        .with(rv::Dialect);
    let mut module = Module::parse(&cx, PROGRAM)?;
    let before = evaluate(&module, [4096, 5]).ok_or("cannot run the source")?;
    // Ops are visited in program order. So what can absorb other ops has to be selected before they are.
    let stages: [&dyn RuleSet; 3] = [&Loads, &Arithmetic, &Constants];
    for rules in stages {
        Greedy::new(rules).run(&mut module)?;
    }
    let after = evaluate(&module, [4096, 5]).ok_or("cannot run the instructions")?;
    Ok(format!("{module}// before: {before:?}\n// after:  {after:?}\n"))
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", run()?);
    Ok(())
}
