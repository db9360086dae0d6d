//! Selects instructions for a machine like RISC-V, and runs the program before and after: `cargo run --example isel`.

use std::collections::HashMap;
use std::error::Error;

use drr::eval::{Datum, evaluate};
use drr::{Context, Greedy, Int, Module, Value};
use drr_dialects::{arith, func};

drr::dialect! {
    /// The source program's access to memory.
    pub mod mem {
        #[eval(memory), format = "$address attr-dict"]
        op Load(address: i32) -> i32;
    }
}

drr::dialect! {
    /// The machine. Each `eval` says what an instruction computes.
    pub mod rv {
        const REGISTERS: &str = "operands attr-dict";
        const IMMEDIATE: &str = "$source `,` $imm attr-dict";

        /// The register that always reads as zero.
        #[pure, eval(|| Int::from(0)), format = "attr-dict"]
        op Zero -> i32;
        /// Loads the upper 20 bits.
        #[pure, eval(|op: rv::Lui| Int::from(op.imm()) << 12), format = "$imm attr-dict"]
        op Lui { imm: i32 } -> i32;
        #[pure, eval(|op: rv::Addi, x: Int| x + op.imm()), format = IMMEDIATE]
        op Addi(source: i32) { imm: i32 } -> i32;
        #[pure, eval(|op: rv::Slli, x: Int| x << op.imm()), format = IMMEDIATE]
        op Slli(source: i32) { imm: i32 } -> i32;
        /// Adds, and sets the carry flag.
        #[pure, eval(|x: Int, y: Int| (x + y, (x + y).ult(x))), format = REGISTERS]
        op Add(lhs: i32, rhs: i32) -> (sum: i32, carry: i1);
        #[pure, eval(|x: Int, y: Int| x * y), format = REGISTERS]
        op Mul(lhs: i32, rhs: i32) -> i32;
        /// Computes `x * y + z`.
        #[pure, eval(|x: Int, y: Int, z: Int| x * y + z), format = REGISTERS]
        op Madd(x: i32, y: i32, z: i32) -> i32;
        /// Loads from `base + 4 * index + offset`.
        #[eval(|op: rv::Lw, base: Int, index: Int| memory(base + index * 4 + op.offset()))]
        #[format = "$offset `(` operands `)` attr-dict"]
        op Lw(base: i32, index: i32) { offset: i32 = 0 } -> i32;
    }
}

/// A memory that holds another word at each address.
fn memory(address: Int) -> Int {
    address * 0x1f35_a7bd
}

drr::rules! {
    use drr_dialects::arith::*;
    use mem;
    use rv;

    /// A rule's benefit is the number of ops that it covers, so by default the largest pattern wins.
    pub struct Select;

    pattern Imm12(n: i32) = Int(c) if c.fits_signed(12) && let Some(n) = c.to_i32();
    pattern Pow2(n: i32) = Int(c) if let Some(log) = c.exact_log2() && let n = log.cast_signed();

    // Addressing modes. The index defaults to the zero register, and the offset to 0.
    rule load:         mem::Load(base) => rv::Lw(base, rv::Zero);
    rule load_offset:  mem::Load(AddI(base, Imm12(n))) => rv::Lw(base, rv::Zero) { offset: n };
    rule load_indexed: mem::Load(AddI(AddI(base, MulI(index, 4)), Imm12(n))) => rv::Lw(base, index) { offset: n };

    rule add:       AddI(x, y) => rv::Add(x, y).sum;
    rule add_carry: AddUIExtended(x, y) => rv::Add(x, y);
    rule add_imm:   AddI(x, Imm12(n)) => rv::Addi(x) { imm: n };
    rule mul:       MulI(x, y) => rv::Mul(x, y);
    rule shift:     MulI(x, Pow2(n)) => rv::Slli(x) { imm: n };
    rule mul_add:   AddI(#[one_use] MulI(x, y), z) => rv::Madd(x, y, z);
    rule shift_add: AddI(#[one_use] MulI(x, Pow2(n)), z) => rv::Add(rv::Slli(x) { imm: n }, z).sum;
    // This covers no more than `shift`, but on this machine adding costs less than shifting.
    #[benefit(+1)]
    rule double:    MulI(x, 2) => rv::Add(x, x).sum;

    // The constants that no immediate took. `addi` extends the sign of the lower bits, so the upper ones round up.
    rule small: Constant { value } if let Some(c) = value.as_int() && c.fits_signed(12)
        => rv::Addi(rv::Zero) { imm: c.to_i32()? };
    rule large: Constant { value } if let Some(c) = value.as_int() && let upper = (c + 0x800).lshr(12)
        => rv::Addi(rv::Lui { imm: upper.to_i32()? }) { imm: (c - (upper << 12)).to_i32()? };
}

const PROGRAM: &str = "
func.func @f(%array: i32, %i: i32) -> (i32, i1) {
  %c2 = arith.constant 2 : i32
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %big = arith.constant 1000000 : i32
  %0 = arith.muli %i, %c4 : i32
  %1 = arith.addi %0, %array : i32
  %2 = arith.addi %1, %c8 : i32
  %a = mem.load %2
  %b = mem.load %array
  %3 = arith.muli %a, %c8 : i32
  %4 = arith.addi %3, %b : i32
  %5 = arith.muli %b, %big : i32
  %6 = arith.addi %5, %a : i32
  %7 = arith.addi %6, %c4 : i32
  %8 = arith.muli %7, %c2 : i32
  %sum, %carry = arith.addui_extended %4, %8 : i32, i1
  return %sum, %carry : i32, i1
}";

/// Runs the module's first function, in any dialect whose ops have `eval`.
fn call(module: &Module, arguments: &[i32]) -> Result<Vec<Int>, Box<dyn Error>> {
    let function = module.walk().find_map(func::Func::new).ok_or("no function")?;
    let body = function.body().entry().ok_or("no body")?;
    let arguments = arguments.iter().map(|&n| Datum::Constant(module.context().i32_attr(n)));
    let mut values: HashMap<_, _> = body.arguments().map(Value::id).zip(arguments).collect();
    for op in body.ops() {
        let inputs: Vec<_> = op.operands().map(|operand| values[&operand.id()]).collect();
        if func::Return::new(op).is_some() {
            let results = inputs.iter().map(|datum| datum.constant()?.as_int());
            return Ok(results.collect::<Option<_>>().ok_or("a result is poison")?);
        }
        values.extend(op.results().map(Value::id).zip(evaluate(op, &inputs)?));
    }
    Err("no return".into())
}

pub(crate) fn run() -> Result<String, Box<dyn Error>> {
    let cx = Context::new()
        .with(func::Dialect)
        .with(arith::Dialect)
        .with(mem::Dialect)
        .with(rv::Dialect);
    let mut module = Module::parse(&cx, PROGRAM)?;
    let before = call(&module, &[4096, 5])?;
    // A load must see its address before that is selected by itself.
    Greedy::new(Select).users_first(true).run(&mut module)?;
    let after = call(&module, &[4096, 5])?;
    assert_eq!(before, after);
    Ok(format!("{module}// before: {before:?}\n// after:  {after:?}\n"))
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", run()?);
    Ok(())
}
