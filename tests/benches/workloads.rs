//! One rule set, and a program for each feature of it.

use drr::{AttrId, Attribute, Int, NewOp, OpId, Rewriter, Rule};
use drr_dialects::arith;
use drr_pdl::Natives;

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

/// The rules `plain` and `guard`, by hand.
pub const BY_HAND: (Plain, Guard) = (Plain, Guard);

pub struct Plain;

impl Rule for Plain {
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

pub struct Guard;

impl Rule for Guard {
    fn root(&self) -> Option<&str> {
        Some("arith.muli")
    }

    fn rewrite(&self, op: OpId, rw: &mut Rewriter) -> Option<()> {
        let mul = arith::MulI::new(rw.op(op).ok()?)?;
        let (x, factor) = (mul.lhs().id(), mul.rhs().constant()?.id());
        let count = log2(rw.context().attr(factor))?;
        let count = rw.build_value(NewOp::new(arith::Constant::DEF).field(0, count));
        let shift = rw.build_value(NewOp::new(arith::ShLI::DEF).operands([x, count]));
        rw.replace_op(op, [shift]);
        Some(())
    }
}

fn log2(factor: Attribute<'_>) -> Option<AttrId> {
    let value = factor.as_int()?;
    let count = Int::new(value.width(), value.exact_log2()?.into())?;
    Some(factor.context().int_attr(factor.ty()?, count)?.id())
}

/// What [`PDL`] calls.
pub fn natives() -> Natives {
    Natives::new()
        .constraint("is_power", |factor: Int| factor.exact_log2().is_some())
        .expression("log2", |factor: Attribute| log2(factor))
}

/// The rules `plain` and `guard`, to load.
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
    }
    pdl.pattern : benefit(2) {
      %t = type
      %x = operand
      %factor = attribute
      %constant = operation "arith.constant" {"value" = %factor} -> (%t : !pdl.type)
      %y = result 0 of %constant
      %mul = operation "arith.muli"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      apply_native_constraint "is_power"(%factor : !pdl.attribute)
      rewrite %mul {
        %log = apply_native_rewrite "log2"(%factor : !pdl.attribute) : !pdl.attribute
        %new = operation "arith.constant" {"value" = %log} -> (%t : !pdl.type)
        %count = result 0 of %new
        %shift = operation "arith.shli"(%x, %count : !pdl.value, !pdl.value) -> (%t : !pdl.type)
        replace %mul with %shift
      }
    }"#;

#[derive(Clone, Copy)]
pub struct Feature {
    pub name: &'static str,
    /// Ops that use it. They take `%in`, may name values with `$` in them, and give `%out`.
    pub step: &'static str,
    pub folds: bool,
    /// Its rule is also loaded, and written by hand.
    pub in_all_engines: bool,
}

const fn feature(name: &'static str, step: &'static str) -> Feature {
    Feature { name, step, folds: false, in_all_engines: false }
}

pub const FEATURES: [Feature; 8] = [
    Feature {
        in_all_engines: true,
        ..feature(
            "plain",
            "%a$ = arith.addi %in, %y : i32\n%b$ = arith.subi %a$, %y : i32\n%out = arith.xori %b$, %y : i32",
        )
    },
    Feature {
        in_all_engines: true,
        ..feature("guard", "%c$ = arith.constant 8 : i32\n%out = arith.muli %in, %c$ : i32")
    },
    feature("looking-guard", "%a$ = arith.ori %in, %y : i32\n%out = arith.andi %y, %a$ : i32"),
    feature(
        "variadic",
        "%a$ = \"demo.concat\"(%in, %y, %y) : (i32, i32, i32) -> i32\n\
         %b$ = \"demo.concat\"(%a$, %y) : (i32, i32) -> i32\n%out = arith.xori %b$, %y : i32",
    ),
    feature(
        "roots",
        "%c$ = \"demo.cos\"(%in) : (i32) -> i32\n%d$ = arith.xori %c$, %y : i32\n\
         %s$ = \"demo.sin\"(%in) : (i32) -> i32\n%out = arith.xori %s$, %d$ : i32",
    ),
    Feature {
        folds: true,
        ..feature(
            "dense",
            "%a$ = arith.constant dense<[$, 1, 2, 3, 4, 5, 6, 7]> : vector<8xi32>\n%b$ = arith.addi %a$, %a$ : vector<8xi32>\n\
         \"demo.sink\"(%b$) : (vector<8xi32>) -> ()\n%out = arith.shli %in, %y : i32",
        )
    },
    feature(
        "regions",
        "%out = scf.if %flag -> i32 {\n%a$ = arith.addi %in, %y : i32\n%b$ = arith.subi %a$, %y : i32\n\
         scf.yield %b$ : i32\n} else {\nscf.yield %y : i32\n}",
    ),
    feature(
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
