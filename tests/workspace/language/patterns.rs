//! The left-hand side of a rule.

use super::harness::check_text;

#[test]
fn a_repeated_name_is_the_same_value_attribute_or_type() {
    both! {
        rule value: Pair(x, x) => x;
        rule wild: Fma(_, y, _) => y;
        rule attribute: Shift(Shift(x) { amount }) { amount } => x;
        rule ty: Cast(x: t): t => x;
        rule constant: SubI(AddI(x, Int(c)), Int(c)) => x;
    }
    rewrites! {
        "pair(x, x)" => "x", "pair(x, y)", "fma(x, y, z)" => "y",
        "shift(shift(x){amount = 1}){amount = 1}" => "x", "shift(shift(x){amount = 1}){amount = 2}",
        "cast(x)" => "x", "cast(x):i64",
        "subi(addi(5, x), 5)" => "x", "subi(addi(x, 5), 6)",
    }
}

#[test]
fn operands_can_be_ignored_or_absent() {
    both! {
        rule none: Pair(x, Zero) => x;
        rule ignored: Neg(Fma(..)) => Zero;
        rule some: Sin(Fma(.., c)) => c;
    }
    rewrites! { "pair(x, zero)" => "x", "neg(fma(x, y, z))" => "zero", "sin(fma(x, y, z))" => "z", "neg(x)" }
}

#[test]
fn fields_match_by_name_and_read_as_their_defaults() {
    both! {
        rule tile: Tile(x) { axis: 0, tile: None, order } if order.len() == 1 => x;
        rule tiled: Tile(x) { tile: Some(n @ (2 | 3)), axis: -1 } => Shift(x) { amount: n };
        rule range: Tile(x) { axis: 10..=20 } => Neg(x);
        rule list: Tile(x) { order: [1, last], .. } => Shift(x) { amount: *last };
        rule case: Conv(x, _, _) { padding: Same } => x;
        rule text: Named(x) { label: "a" | "b", fast: true } => x;
        rule ty: Named(x) { kind: Some(kind) } if kind == x.ty() => Neg(x);
        rule compare: CmpI(x, x) { predicate: Eq | Sle | IntPredicate::Ule } => true;
        rule flags: old @ AddI(x, y) { overflow } if !overflow.is_empty() => Pair(AddI(x, y), y): { old.ty() };
    }
    rewrites! {
        "tile(x)" => "x", "tile(x){axis = 1}", "tile(x){tile = 2}", "tile(x){order = array<i64: 0, 1>}",
        "tile(x){tile = 3, axis = -1}" => "shift(x){amount = 3}", "tile(x){tile = 4, axis = -1}",
        "tile(x){axis = 15}" => "neg(x)", "tile(x){order = array<i64: 1, 5>}" => "shift(x){amount = 5}",
        "conv(x, y)" => "x", "conv(x, y){padding = #toy.padding<valid>}",
        r#"named(x){label = "b", fast = true}"# => "x", r#"named(x){label = "b"}"#,
        r#"named(x){label = "", kind = i32}"# => "neg(x)", r#"named(x){label = "", kind = i8}"#,
        "cmpi(x, x){predicate = 3}:i1" => "constant{value = true}:i1", "cmpi(x, x){predicate = 1}:i1",
        "addi(x, y){overflowFlags = #arith.overflow<nsw>}" => "pair(addi(x, y), y)",
    }
}

#[test]
fn discardable_attributes_match_by_their_text() {
    both! {
        rule some: Id(x) { "my.hint": Some(h) } => Neg(x) { "my.other": h };
        rule none: Sin(x) { "my.hint": None } => x;
        rule value: Cos(x) { "my.hint": 3 | "three" } => x;
    }
    rewrites! {
        "id(x){my.hint = 1}" => "neg(x){my.other = 1}", "id(x)", "sin(x)" => "x", "sin(x){my.hint}",
        "cos(x){my.hint = 3 : i8}" => "x", r#"cos(x){my.hint = "three"}"# => "x", "cos(x){my.hint = 4}", "cos(x)",
    }
}

#[test]
fn ops_and_their_results_have_names() {
    both! {
        rule one: Neg(inner @ Id(_)) => inner;
        rule several: Id(both @ SinCos(_).sin) => Neg(both);
        rule by_name: Sin((op @ SinCos(_)).cos) if op.sin.ty() == op.1.ty() => Pair(op.sin, op.1);
        rule carry: ExtUI(AddUIExtended(_, 0).overflow) => 0;
        rule numbered: Cos(Split(x).1) => x;
    }
    rewrites! {
        "neg(id(x))" => "id(x)",
        "id(sin_cos(x):(i32,i32))" => "neg(sin_cos(x):(i32,i32))",
        "sin(sin_cos(x):(i32,i32)#1)" => "pair(sin_cos(x):(i32,i32), sin_cos(x):(i32,i32)#1)",
        "sin(sin_cos(x):(i32,i32)#0)",
        "extui(addui_extended(0, x):(i32,i1)#1):i64" => "0:i64", "extui(addui_extended(0, x):(i32,i1)):i64",
        "cos(split(x):(i32,i32)#1)" => "x", "cos(split(x):(i32,i32))",
    }
}

#[test]
fn types_are_tested_and_bound() {
    both! {
        rule exact: Id(x: i32) => x;
        rule class: Neg(x: Tensor<f32>) => x;
        rule union: Sin(x: (i8 | Vector | Record)) => x;
        rule bound: Cast(Cast(x: t @ Integer)): u if t.bit_width() < u.bit_width() => ExtUI(x);
        rule group: Concat(xs: i8) => Sum(xs);
    }
    rewrites! {
        "id(x)" => "x", "id(w)", "neg(t)" => "t", "neg(v)", "sin(h), sin(v), sin(r), sin(x)" => "h, v, r, sin(x)",
        "cast(cast(h):f32):i32" => "extui(h):i32", "cast(cast(w):f32):i32", "cast(cast(f):i8):i64",
        "concat(h, k)" => "sum(h, k)", "concat(h, x)",
    }
}

#[test]
fn literals_match_scalars_and_splats_of_any_constant_op() {
    both! {
        rule zero: Pair(x, 0) => x;
        rule ones: Pair(x, -1) => Neg(x);
        rule byte: Pair(x, 200) => Sin(x);
        rule half: Pair(x, 0.5) => Cos(x);
        rule float_zero: Pair(x, 0.0) => Id(x);
        rule yes: Select(true, x, _) => x;
    }
    rewrites! {
        "pair(x, 0)" => "x", "pair(v, dense<0>:vector<4xi32>)" => "v", "pair(v, dense<[0,0,0,1]>:vector<4xi32>)",
        "pair(x, loose.literal{value = 0 : i32})" => "x", "pair(h, 255:i8)" => "neg(h)", "pair(x, 255)",
        "pair(h, -56:i8)" => "sin(h)", "pair(cast(x):i4, 8:i4)", "pair(f, 0.5:f32)" => "cos(f)",
        "pair(f, 0.0:f32)" => "id(f)", "pair(f, -0.0:f32)",
        "select(constant{value = true}:i1, x, y):i32" => "x", "select(constant{value = false}:i1, x, y):i32",
    }
}

#[test]
fn constants_bind_as_ints_floats_or_attributes() {
    both! {
        rule int: Neg(Int(c)) => Int(-c);
        rule float: Neg(Float(c)) => Float(c + c);
        rule any: Id(Const(c)) => Const(c);
        rule named: Pair(_, c @ Int(_)) => c;
    }
    rewrites! {
        "neg(-128:i8)" => "-128:i8", "neg(dense<2>:vector<4xi32>)" => "dense<-2>:vector<4xi32>",
        "neg(1.5:f32)" => "3.0:f32", "neg(1:i200)", "id(1:i200)" => "1:i200", "id(x)", "pair(x, 4)" => "4",
    }
}

#[test]
fn alternatives_are_tried_until_the_guard_holds() {
    both! {
        rule operand: Neg(Sin(x) | Cos(Id(x))) => x;
        rule root: SubI(x, 0) | MulI(x, 1) => x;
        rule guard: Pair(Int(c), _) | Pair(_, Int(c)) if c.is_negative() => Int(c);
    }
    rewrites! {
        "neg(sin(x)), neg(cos(id(y)))" => "x, y", "neg(cos(x))", "subi(x, 0), muli(1, y)" => "x, y",
        "pair(1, -2)" => "-2", "pair(-1, -2)" => "-1", "pair(1, 2)",
    }
}

#[test]
fn operands_swap_if_commutative_or_either_unless_ordered() {
    both! {
        rule either: Fma(either(x, 1), y) => Pair(x, y);
        rule ordered: #[ordered] AddI(x, 0) => x;
        rule guard: MulI(Int(a), Int(b)) if a.is_one() => Int(b);
        rule written: AndI(x, _) => x;
        rule three: Median(x, x, _) => x;
        rule group: Sum([0, rest @ ..]) if !rest.is_empty() => Sum(rest);
    }
    rewrites! {
        "fma(x, 1, y), fma(1, y, z)" => "pair(x, y), pair(y, z)", "fma(x, y, 1)", "addi(x, 0)" => "x", "addi(0, x)",
        "muli(7, 1)" => "7", "andi(y, x)" => "y", "sum(x, 0, y)" => "sum(x, y)", "median(y, x, y)" => "y", "median(x, y, z)",
    }
}

#[test]
fn variadic_groups_match_whole_or_as_slices() {
    both! {
        rule two: Concat([a, b]) => Pair(a, b);
        rule front: Concat([Zero, rest @ ..]) => Sum(rest);
        rule back: Concat([.., Neg(last)]) => last;
        rule whole: Id(Concat(xs)) if xs.len() > 3 => Sum(xs);
        rule segments: Slice(same, x, same) => x;
        rule results: Concat(Split(x)) => x;
        rule result_group: Sum(Peel(x).tail) => x;
    }
    rewrites! {
        "concat(x, y)" => "pair(x, y)", "concat(x)", "concat(zero, x, y)" => "sum(x, y)",
        "concat(x, y, neg(z))" => "z", "sum(peel(x):(i8,i32)#1)" => "x", "sum(peel(x):(i32,i32))", "id(concat(x, y, z, x))" => "sum(x, y, z, x)",
        "slice(y, x, y){operandSegmentSizes = array<i32: 1, 1, 1>}" => "x",
        "slice(y, x, y){operandSegmentSizes = array<i32: 2, 1, 0>}",
        "concat(split(x):(i8,i16), split(x):(i8,i16)#1):i32" => "x",
        "concat(split(x):(i8,i16)#1, split(x):(i8,i16)):i32",
    }
}

#[test]
fn optional_operands_are_some_or_none() {
    both! {
        rule fuse: AddI(old @ Conv(x, w, None), b) => Conv(x, w, Some(b)) { ..old };
        rule zero: Conv(x, w, Some(0)) { padding } => Conv(x, w, None) { padding };
        rule any: Conv(Id(x), w, bias) { padding: _ } if bias.is_none_or(|it| it != x) => Conv(x, w, bias);
    }
    rewrites! {
        "addi(z, conv(x, y))" => "conv(x, y, z)", "addi(conv(x, y, z), z)", "conv(x, y, 0)" => "conv(x, y)",
        "conv(id(x), y), conv(id(x), y, z)" => "conv(x, y), conv(x, y, z)", "conv(id(x), y, x)",
    }
}

#[test]
fn one_use_waits_for_other_uses_to_go() {
    both! {
        rule once: Neg(#[one_use] Sin(x)) => x;
        rule later: Pair(_, y) => y;
    }
    rewrites! { "neg(sin(x))" => "x", "neg(sin(x)), sin(x)", "neg(sin(x)), pair(sin(x), y)" => "x, y" }
}

#[test]
fn undeclared_ops_match_and_build() {
    both! {
        rule root: "foo.bar"(p, rest @ ..) { k: a } => "foo.baz"(..rest, p) { j: a, n: 1 };
        rule inner: Neg("foo.one"()) => Id("foo.two"(): i32);
        rule bare: Sin("foo.one"(..)) => "foo.two"();
    }
    rewrites! {
        "foo.bar(x, y, z){k = 5}" => "foo.baz(y, z, x){j = 5, n = 1}", "foo.bar(x)",
        "neg(foo.one)" => "foo.one#_, id(foo.two)", "neg(foo.one(x))", "sin(foo.one)" => "foo.one#_, foo.two",
    }
}

#[test]
fn named_patterns_match_and_build() {
    both! {
        pattern Not(x) = XOrI(x, -1);
        pattern Nand(a, b) = Not(AndI(a, b));
        pattern Twice(x) = Pair(x, x);
        pattern Trig(x) = Sin(x) | Cos(x);
        pattern One = 1;
        rule de_morgan: Nand(a, b) => OrI(Not(a), Not(b));
        rule double: Not(Not(x)) => x;
        rule twice: Neg(Twice(Trig(x))) => Twice(Id(x));
        rule one: MulI(x, One) => SubI(x, One);
    }
    rewrites! {
        "xori(-1, andi(x, xori(y, -1)))" => "ori(xori(x, -1), y)",
        "neg(pair(cos(x), cos(x)))" => "pair(id(x), id(x))", "neg(pair(cos(x), sin(x)))", "muli(1, x)" => "subi(x, 1)",
    }
}

#[test]
fn named_patterns_take_and_give_rust_values() {
    both! {
        pattern Pow2(n: u32) = Int(c) if let Some(n) = c.exact_log2();
        pattern Near(in v: f64) = Float(c) if (c.to_f64() - v).abs() < 0.01;
        pattern Big(n: u32) = Pow2(n) if n > 3;
        rule shift: MulI(x, Pow2(n)) => ShLI(x, Int(n));
        rule near: Pair(x, Near(0.5)) => x;
        rule same: Fma(x, Pow2(n), Pow2(n)) => x;
        rule nested: SubI(_, Big(n) | Neg(Pow2(n))) => Int(n);
        rule literal: Id(Pow2(3)) => 0;
    }
    rewrites! {
        "muli(8, x)" => "shli(x, 3)", "muli(6, 4)" => "shli(6, 2)", "muli(x, 6)",
        "pair(f, 0.501:f32)" => "f", "pair(f, 0.6:f32)", "fma(x, 4, 4)" => "x", "fma(x, 4, 8)",
        "subi(x, 32), subi(x, neg(2))" => "5, 1", "subi(x, 2)", "id(8)" => "0", "id(4)",
    }
}

#[test]
fn several_roots_are_joined_by_a_value() {
    both! {
        rule fuse: s @ Sin(x), c @ Cos(x) => { let p = SinCos(x); replace s with p.0; replace c with p.1; }
        rule late: n @ Neg(x), p @ Pair(x, y) => { let q = Fma(x, y, y); replace n with q; replace p with q; }
    }
    rewrites! {
        "cos(x), sin(x)" => "sin_cos(x):(i32,i32)#1, sin_cos(x):(i32,i32)", "sin(x), cos(y)",
        "neg(x), pair(x, id(y))" => "fma(x, id(y), id(y)), fma(x, id(y), id(y))",
        "pair(x, id(neg(x)))",
    }
    let cos = r#"%c = "toy.cos"(%x) : (i32) -> i32  "test.use"(%c) : (i32) -> ()"#;
    let sin = r#"%d = "toy.sin"(%x) : (i32) -> i32  "test.use"(%d) : (i32) -> ()"#;
    let fused = r#"%p:2 = "toy.sin_cos"(%x) : (i32) -> (i32, i32)
        "test.use"(%p#1) : (i32) -> ()  "test.use"(%p#0) : (i32) -> ()"#;
    check_text(Static, Bytecode, &format!("{cos}\n{sin}"), fused);
}

#[test]
fn a_rust_constant_matches_by_value() {
    const LIMIT: i64 = 7;
    both! {
        rule limit: SubI(x, Int(LIMIT | u8::MAX)) => x;
        rule pi: SubF(x, Float(c @ std::f64::consts::PI)) => AddF(x, Float(-c));
    }
    rewrites! {
        "subi(x, 7)" => "x",
        "subi(x, 8)",
        "subi(h, -1:i8)" => "h",
        "subi(x, -1)",
        "subf(f, 3.1415927:f32)" => "addf(f, -3.1415927:f32)",
        "subf(f, 0.5:f32)",
    }
}
