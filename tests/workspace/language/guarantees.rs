//! A rewrite is whole, builds only what verifies, and loses no attribute by accident.

use drr::{Builder, ValueId, Walk};

use super::harness::{function, mlir};
use super::toy;

#[test]
fn a_declined_rewrite_leaves_no_trace() {
    fn gives_up(b: &mut Builder<'_, '_>, x: ValueId) -> Option<ValueId> {
        b.build(toy::Store::build(b.context(), x, x));
        None
    }
    both! {
        rule late: Id(x) => { let n = Neg(x); Store(n, x); Shift(n) { amount: n.ty().rank()? as i64 } }
        rule helper: Sin(x) => { Store(x, x); gives_up(Neg(x)) }
        rule region: If(c) { then, otherwise } => { If(c) { then: otherwise, otherwise: then }; gives_up(c); }
        rule first: Cos(x) => Pair(Neg(x), Int(None::<i32>?));
        rule second: Cos(x) => x;
    }
    rewrites! { "id(t)" => "store(neg(t), t):(), shift(neg(t)){amount = 2}", "cos(x)" => "x" }
    let regions = r#""toy.if"(%b) ({ "toy.yield"(%x) : (i32) -> () }, { "toy.yield"() : () -> () }) : (i1) -> ()"#;
    let input = format!("{regions}\n{}", mlir("id(x), sin(y)"));
    let (mut first, mut second) = (function(&input), function(&input));
    assert!(!Walk::new(Static).run(&mut first).unwrap().changed());
    assert!(!Walk::new(Bytecode).run(&mut second).unwrap().changed());
    assert_eq!(
        [first.to_string(), second.to_string()],
        [(); 2].map(|()| function(&input).to_string())
    );
}

#[test]
fn what_signatures_leave_open_is_part_of_the_match() {
    both! {
        rule narrow: XOrI(ExtUI(x), ExtUI(y)) => ExtUI(XOrI(x, y));
        rule replacement: Cast(x) => x;
        rule constraint: Neg(x) => SubI(0, x);
        rule hook: Tile(x) { axis } => Shift(x) { amount: axis };
        rule field: Id(x) { "n": n } => Shift(x) { amount: n };
        rule group: Concat(xs) => Sum(xs);
        rule compatible: loose::Relax(x) => x;
    }
    rewrites! {
        "xori(extui(h):i32, extui(k):i32)" => "extui(xori(h, k)):i32", "xori(extui(h):i32, extui(s):i32)",
        "cast(x)" => "x", "cast(x):i64", "neg(x)" => "subi(0, x)", "neg(r)",
        "tile(x){axis = 7}" => "shift(x){amount = 7}", "tile(x){axis = 8}",
        "id(x){n = 1}" => "shift(x){amount = 1}", "id(x){n = 1.0}", "concat(x, y)" => "sum(x, y)", "concat(x, h)",
        "loose.relax(t):tensor<?x?xf32>" => "t", "loose.relax(x):i64",
    }
}

#[test]
fn retype_lets_a_replacement_change_the_type() {
    both! {
        #[retype]
        rule widen: TruncI(x) => x;
        #[retype]
        rule built: Id(x: i32) => Cast(x): i64;
    }
    rewrites! { "trunci(w):i32" => "w", "id(x)" => "cast(x):i64" }
}

#[test]
fn attributes_are_carried_over_only_on_request() {
    both! {
        rule copied: old @ Tile(Neg(x)) => Tile(x) { axis: 0, ..old };
        rule other_op: old @ Concat([x]) => Tile(x) { ..old };
        rule dropped: AddI(Neg(x), y) => AddI(x, y);
        #[keep_attrs]
        rule kept: Sin(x) => Cos(Id(x)) { "b": 2, "c": None };
        rule but_one: old @ Id(Id(x)) => Neg(x) { "a": None, ..old };
    }
    rewrites! {
        "tile(neg(x)){axis = 3, tile = 4, a}" => "tile(x){tile = 4, a}", "concat(x){axis = 2, a}" => "tile(x){axis = 2, a}",
        "addi(neg(x), y){overflowFlags = #arith.overflow<nsw>, a}" => "addi(x, y)",
        "sin(x){a, b = 1, c}" => "cos(id(x)){a, b = 2}", "id(id(x)){a, b}" => "neg(x){b}",
    }
}
