//! One rule set, and a program for each feature of it.

use drr::{OpId, Rewriter, Rule};
use drr_dialects::arith;

drr::dialect! {
    pub mod demo {
        #[pure]
        op Concat(inputs: [Any]) { axis: i64 = 0 } -> Any;
        #[pure]
        op Sin<T>(x: T) -> T;
        #[pure]
        op Cos<T>(x: T) -> T;
        #[pure]
        op SinCos<T>(x: T) -> (sin: T, cos: T);
        op Sink(values: [Any]);
    }
}

drr::rules! {
    use drr_dialects::arith::*;
    use demo::*;

    pub struct Static;
    #[bytecode]
    pub struct Bytecode;

    rule plain: SubI(AddI(x, y), y) => x;
    rule guard: MulI(x, Int(c)) if let Some(n) = c.exact_log2() => ShLI(x, Int(n));
    rule looking_guard: AndI(x, y @ OrI(..)) if y.has_one_use() && x.ty().is_integer() => XOrI(x, y);
    rule variadic: Concat([Concat(xs) { axis }, rest @ ..]) { axis } => Concat([..xs, ..rest]) { axis };
    rule roots: s @ Sin(x), c @ Cos(x) => { let both = SinCos(x); replace s with both.sin; replace c with both.cos; };
}

/// The rule `plain`, by hand.
pub struct ByHand;

impl Rule for ByHand {
    fn root(&self) -> Option<&str> {
        Some("arith.subi")
    }

    fn rewrite(&self, op: OpId, rw: &mut Rewriter) -> Option<()> {
        let sub = arith::SubI::new(rw.op(op).ok()?)?;
        let add =
            arith::AddI::new(sub.lhs().defining_op()?).filter(|add| add.rhs() == sub.rhs())?;
        let x = add.lhs().id();
        rw.replace_op(op, [x]);
        Some(())
    }
}

/// The rule `plain`, to load.
pub const PDL: &str = r#"
    pdl.pattern : benefit(2) {
      %t = type
      %x = operand
      %y = operand
      %add = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      %sum = result 0 of %add
      %sub = operation "arith.subi"(%sum, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      rewrite %sub {
        replace %sub with (%x : !pdl.value)
      }
    }"#;

/// A feature, and ops that use it. They take `%in`, may name values with `$` in them, and give `%out`.
pub const STEPS: [(&str, &str); 8] = [
    (
        "plain",
        "%a$ = arith.addi %in, %y : i32\n%b$ = arith.subi %a$, %y : i32\n%out = arith.xori %b$, %y : i32",
    ),
    ("guard", "%c$ = arith.constant 8 : i32\n%out = arith.muli %in, %c$ : i32"),
    ("looking-guard", "%a$ = arith.ori %in, %y : i32\n%out = arith.andi %y, %a$ : i32"),
    (
        "variadic",
        "%a$ = \"demo.concat\"(%in, %y, %y) : (i32, i32, i32) -> i32\n\
         %b$ = \"demo.concat\"(%a$, %y) : (i32, i32) -> i32\n%out = arith.xori %b$, %y : i32",
    ),
    (
        "roots",
        "%c$ = \"demo.cos\"(%in) : (i32) -> i32\n%d$ = arith.xori %c$, %y : i32\n\
         %s$ = \"demo.sin\"(%in) : (i32) -> i32\n%out = arith.xori %s$, %d$ : i32",
    ),
    (
        "dense",
        "%a$ = arith.constant dense<[$, 1, 2, 3, 4, 5, 6, 7]> : vector<8xi32>\n%b$ = arith.addi %a$, %a$ : vector<8xi32>\n\
         \"demo.sink\"(%b$) : (vector<8xi32>) -> ()\n%out = arith.xori %in, %y : i32",
    ),
    (
        "regions",
        "%out = scf.if %flag -> i32 {\n%a$ = arith.addi %in, %y : i32\n%b$ = arith.subi %a$, %y : i32\n\
         scf.yield %b$ : i32\n} else {\nscf.yield %y : i32\n}",
    ),
    (
        "blocks",
        "%a$ = arith.addi %in, %y : i32\n%b$ = arith.subi %a$, %y : i32\n\
         cf.cond_br %flag, ^next$(%b$ : i32), ^next$(%y : i32)\n^next$(%out: i32):",
    ),
];

/// One function with that many steps in a chain.
pub fn program(step: &str, count: usize) -> String {
    let numbered = |index: usize| {
        let (input, output) = (format!("%v{index}"), format!("%v{}", index + 1));
        step.replace("%in", &input).replace("%out", &output).replace('$', &index.to_string()) + "\n"
    };
    let body: String = (0..count).map(numbered).collect();
    format!(
        "func.func @f(%v0: i32, %y: i32, %flag: i1) -> i32 {{\n{body}return %v{count} : i32\n}}\n"
    )
}
