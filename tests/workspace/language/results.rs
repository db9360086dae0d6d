//! The right-hand side of a rule.

use super::harness::{check, check_text, run};

#[test]
fn ops_are_built_with_expressions_and_defaults() {
    const AXIS: i64 = 7;
    both! {
        rule nested: Shift(x) { amount: a } => Neg(Tile(Id(x)) { axis: a + 1, order: [a, 2], tile: (a > 1).then_some(a) });
        rule outer: Sin(x) => Tile(x) { axis: AXIS, tile: Some(2), order: vec![1; 3] };
        rule text: Cos(x: t) => Named(x) { label: format!("{t}!"), kind: Some(t), fast: true };
        rule case: Pair(x, y) => Conv(x, y, None) { padding: match (x == y).then_some(Same) { Some(Same) => Same, _ => Valid } };
    }
    rewrites! {
        "shift(x){amount = 1}" => "neg(tile(id(x)){axis = 2, order = array<i64: 1, 2>})",
        "shift(x){amount = 2}" => "neg(tile(id(x)){axis = 3, order = array<i64: 2, 2>, tile = 2})",
        "sin(x)" => "tile(x){axis = 7, tile = 2, order = array<i64: 1, 1, 1>}",
        "cos(x)" => r#"named(x){label = "i32!", kind = i32, fast = true}"#,
        "pair(x, y)" => "conv(x, y){padding = #toy.padding<valid>}",
    }
}

#[test]
fn types_are_written_or_come_from_signature_use_or_inference() {
    both! {
        rule bound: Sin(Cast(x: t)) => Cast(Neg(Cast(x): t));
        rule scalar: Cos(x) => Select(0: i1, x, Cast(Cast(x): f64));
        rule rust: Neg(x: Tensor) => Cast(Cast(x): { x.ty().element_type() });
        rule signature: Pair(x, y) => Select(CmpI(x, y) { predicate: Slt }, x, 1);
        rule inferred: Id(x: Tensor) => Transpose(Transpose(x));
        rule derived: Fma(x, ..) => Cast(First(x));
        rule on_let: Named(x) => { let y: i8 = Cast(x); let n: u8 = { 200 }; Cast(SubI(y, Int(n))) }
        rule several: Shift(x) => Concat(Split(x): (i8, i16));
        rule picked: Tile(x) => Cast((Split(x): (i8, i16)).1);
    }
    rewrites! {
        "sin(cast(h):i32)" => "cast(neg(cast(h):i8)):i32",
        "cos(x)" => "select(constant{value = false}:i1, x, cast(cast(x):f64):i32):i32",
        "neg(t)" => "cast(cast(t):f32):tensor<2x3xf32>",
        "pair(v, v)" => "select(cmpi(v, v){predicate = 2}:vector<4xi1>, v, dense<1>:vector<4xi32>):vector<4xi32>",
        "id(t)" => "transpose(transpose(t):tensor<3x2xf32>):tensor<2x3xf32>",
        "shift(x){amount = 1}" => "concat(split(x):(i8,i16), split(x):(i8,i16)#1):i32",
        "fma(t, t, t)" => "cast(first(t):f32):tensor<2x3xf32>", "fma(x, x, x)",
        r#"named(x){label = ""}"# => "cast(subi(cast(x):i8, 200:i8)):i32",
        "tile(x)" => "cast(split(x):(i8,i16)#1):i32",
    }
}

#[test]
fn constants_take_the_type_needed_or_decline() {
    both! {
        rule int: Neg(x) => Pair(x, 300);
        rule float: Sin(_) => -0.5;
        rule rust: Cos(x) => Int(x.ty().bit_width()?);
        rule attribute: Id(_: i32) => Const(cx.i32_attr(9));
        rule wide: ExtUI(Int(c)): t => Int(c.zext(t.bit_width()?)?);
    }
    rewrites! {
        "neg(x)" => "pair(x, 300)", "neg(h)", "neg(f)", "sin(t)" => "dense<-0.5>:tensor<2x3xf32>", "sin(x)",
        "cos(w)" => "64:i64", "id(x)" => "9", "extui(-1:i8):i32" => "255",
    }
}

#[test]
fn constants_are_built_by_the_dialect_that_uses_them() {
    drr::rules! {
        use drr_dialects::arith::{self as std_ops};
        use super::loose::*;
        struct Static;
        #[bytecode]
        struct Bytecode;
        rule mixed: Relax(x) => Add(std_ops::SubI(x, 1), 2);
    }
    check(
        Static,
        Bytecode,
        "loose.relax(x)",
        "loose.add(subi(x, 1), loose.literal{value = 2 : i32})",
    );
}

#[test]
fn groups_are_built_from_values_and_ranges() {
    both! {
        rule flatten: Concat([Concat(inner) { axis }, rest @ ..]) { axis } => Concat([..inner, ..rest]) { axis };
        rule segments: Sum([a, rest @ ..]) => Slice([a, ..rest], a, []);
        rule rust: Id(Concat(xs)) => Concat({ xs.iter().rev().collect::<Vec<_>>() }) { axis: 1 };
    }
    rewrites! {
        "concat(concat(x, y), z)" => "concat(x, y, z)", "concat(concat(x, y){axis = 1}, z)",
        "sum(x, y)" => "slice(x, y, x){operandSegmentSizes = array<i32: 2, 1, 0>}",
        "id(concat(x, y))" => "concat(y, x){axis = 1}",
    }
}

#[test]
fn each_result_is_replaced() {
    both! {
        rule both: SinCos(x) => (Sin(x), Cos(x));
        rule sum: AddUIExtended(x, y) => (AddI(x, y), _);
        rule whole: MulSIExtended(x, y) => MulUIExtended(y, x);
        rule range: Split(Concat(xs)) => xs;
    }
    rewrites! {
        "sin_cos(x):(i32,i32)#1" => "cos(x)",
        "addui_extended(x, y):(i32,i1)" => "addi(x, y)", "addui_extended(x, y):(i32,i1)#1",
        "mulsi_extended(x, y):(i32,i32)#1" => "mului_extended(y, x):(i32,i32)#1",
        "split(concat(x, h)):(i32,i8)#1" => "h", "split(concat(x, h)):(i32,i32)", "split(concat(x)):(i32,i8)",
    }
}

#[test]
fn statements_are_built_in_order() {
    both! {
        rule block: Fma(x, p, _) => { let t = Neg(x); Store(t, p); Store(p, t); Pair(t, t) }
        rule tuple: Sin(x) => { let (a, b) = SinCos(x); let n = { 2 + 3 }; Shift(Pair(b, a)) { amount: n } }
        rule erased: Store(x, x) => erase;
        rule swapped: Store(Id(x), y) => Store(y, x);
        rule two: Store(Cos(x), y) => { Store(x, y); Store(y, x); }
    }
    rewrites! {
        "fma(x, y, z)" => "store(neg(x), y):(), store(y, neg(x)):(), pair(neg(x), neg(x))",
        "sin(x)" => "shift(pair(sin_cos(x):(i32,i32)#1, sin_cos(x):(i32,i32))){amount = 5}",
        "store(x, x):()" => "", "store(id(x), y):()" => "store(y, x):()",
        "store(cos(x), y):()" => "store(x, y):(), store(y, x):()",
    }
}

#[test]
fn regions_move_to_the_new_op() {
    both! {
        rule flip: If(XOrI(c, true)) { then, otherwise } => If(c) { then: otherwise, otherwise: then };
        rule copy: old @ If(Id(c)) => If(c) { ..old };
    }
    let branch = |c: &str, first: &str, second: &str| {
        let region = |value| format!(r#"{{ "toy.yield"({value}) : (i32) -> () }}"#);
        format!(
            r#"%o = "toy.if"({c}) ({}, {}) : (i1) -> i32  "test.use"(%o) : (i32) -> ()"#,
            region(first),
            region(second)
        )
    };
    let not =
        r#"%1 = arith.constant true  %i = "toy.id"(%b) : (i1) -> i1  %n = arith.xori %i, %1 : i1"#;
    check_text(
        Static,
        Bytecode,
        &format!("{not}\n{}", branch("%n", "%x", "%y")),
        &branch("%b", "%y", "%x"),
    );
}

#[test]
fn successors_pass_to_a_new_terminator() {
    both! {
        rule taken: cf::CondBr(true, yes, _) { on_true } => cf::Br(yes) { dest: on_true };
    }
    let blocks = r#"^a(%p: i32): "test.use"(%p) : (i32) -> ()  cf.br ^b  ^b:"#;
    let input = format!("%1 = arith.constant true  cf.cond_br %1, ^a(%x : i32), ^b {blocks}");
    check_text(Static, Bytecode, &input, &format!("cf.br ^a(%x : i32) {blocks}"));
}

#[test]
fn locations_are_fused_unless_given() {
    both! {
        rule located: outer @ Neg(inner @ Id(x)) => Fma(#[loc(inner)] Sin(x), #[loc("name", outer, inner)] Cos(x), #[loc("one")] 1);
    }
    let input = r#"%0 = "toy.id"(%x) : (i32) -> i32 loc("a")  %1 = "toy.neg"(%0) : (i32) -> i32 loc("b")
        "test.use"(%1) : (i32) -> ()"#;
    for module in [run(Static, Bytecode, input), run(Bytecode, Static, input)] {
        let found: Vec<String> =
            module.walk().filter(|op| op.is_used()).map(|op| op.location().to_string()).collect();
        let expected = [
            r#"loc("a")"#,
            r#"loc(fused<"name">["b", "a"])"#,
            r#"loc("one")"#,
            r#"loc(fused["b", "a"])"#,
        ];
        assert_eq!(found, expected);
    }
}

#[test]
fn a_root_with_no_dialect_takes_constants_from_the_only_one_that_has_them() {
    drr::rules! {
        use drr_dialects::arith;
        struct Static;
        #[bytecode]
        struct Bytecode;
        rule clamp: Int(c) if c.is_negative() => 0;
    }
    check(Static, Bytecode, "-4, 4", "0, 4");
}

#[test]
fn a_float_outside_the_range_of_a_type_is_neither_matched_nor_built() {
    both! {
        rule large: Pair(x, 1e39) => x;
        rule small: Pair(x, 1e-50) => Id(x);
        rule literal: Sin(_) => 1e39;
        rule rust: Cos(_) => Float(100.0 * 1e-50);
        rule saturated: Neg(_) => 100.0;
    }
    rewrites! {
        "pair(1.0:f64, 1.0e39:f64)" => "1.0:f64", "pair(f, 1.0e39:f32)", "pair(f, 0.0:f32)",
        "sin(1.0:f64)" => "1.0e39:f64", "sin(f)", "cos(f)", "neg(f)" => "100.0:f32", "neg(1.0:f4E2M1FN)",
    }
}
