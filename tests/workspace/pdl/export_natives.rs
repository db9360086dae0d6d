//! Rules that `pdl` can say only with the help of native functions.

use drr::{Builder, NewOp, Op, OpId, Rewriter, RuleSet, Type, Value, ValueId};
use drr_dialects::canonical;
use drr_pdl::{Natives, Patterns, export};

use super::export::{context, mlir_opt};
use super::instructions::kit;
use super::{apply, assert_contains};

drr::dialect! {
    #[compatible(|a: drr::Type<'_>, b: drr::Type<'_>| a.is_integer() && b.is_integer())]
    pub mod lax {
        op Cast(x: Any) -> Any;
    }
}

drr::rules! {
    use super::export::net::*;
    use drr_dialects::arith::*;
    use kit::*;

    struct Helped;

    rule absent: Out([x]) { note: None, tag: _ } => x;
    rule optional: Out([x, _]) { note, tag: _ } => Out([x, x, x]) { note, tag: 1 };
    rule keeps: old @ Cast(Neg(x)) => Cast(x) { ..old };
    rule three: Three(x, Neg(x), _) => x;
    rule lone: Maybe(x, None) => { Many([x]); erase };
    rule extra: Maybe(x, extra) => { Perhaps(x, extra); erase };
    rule helped: RootSub(x, _) => narrowed(x);
    rule dead: "u.dead"(_) => erase;
    rule verified: XOrI(ExtUI(x), ExtUI(y)) => ExtUI(XOrI(x, y));
    rule inferred: "u.guess"(x) => { Many([Guess(x)]); erase };
    rule sizes: "u.pad"(x, rest @ ..) => { Many([Padded(rest, x, []): i1]); erase };
    rule roots: a @ RootTwo(x), b @ Neg(x) => { let p = Pair(x); replace b with x; replace a with p; };
}

/// An `i32`, which does not suit every place.
fn narrowed(builder: &mut Builder<'_, '_>, x: ValueId) -> ValueId {
    builder.build_value(NewOp::named("u.narrow").operands([x]).results([drr::TypeId::I32]))
}

fn helped_natives() -> Natives {
    Natives::standard()
        .constraint("verifies.arith.extui", |_: Op, x: Value, _: Value, _: Type, to: Type| {
            x.ty().bit_width() < to.bit_width()
        })
        .constraint("is.IntLike", |ty: Type| ty.element_type().is_integer())
        .constraint("infer.kit.guess", |x: Value, _: i64| x.ty().id())
        .rewrite("sizes", |rw: &mut Rewriter, rest: Vec<ValueId>, _: ValueId| {
            rw.context().i32_array(&[rest.len() as i32, 1, 0]).id()
        })
        .rewrite("helped.0", |rw: &mut Rewriter, x: ValueId| vec![narrowed(rw, x)])
        .rewrite("helped.1", |_: &mut Rewriter, values: Vec<ValueId>| values.first().copied())
        .rewrite("replaces", |rw: &mut Rewriter, old: Vec<ValueId>, new: ValueId| {
            rw.ty(old[0]) == rw.ty(new)
        })
        .constraint("roots.fits", |_: Op, _: Value, _: Op, _: Type| true)
        .rewrite(
            "roots.commit",
            |rw: &mut Rewriter,
             b: OpId,
             x: ValueId,
             a: OpId,
             low: ValueId,
             high: ValueId,
             _: OpId| {
                rw.replace_op(b, [x]);
                rw.replace_op(a, [low, high]);
            },
        )
}

#[test]
fn with_the_listed_natives_exported_rules_do_the_same() {
    let cx = context().with(kit::Dialect);
    let exported = export(&cx, &Helped).unwrap().to_string();
    insta::assert_snapshot!(exported.split("module @").next().unwrap());
    let patterns = Patterns::parse(&cx, &helped_natives(), &exported).unwrap();
    let cases = [
        (
            r#"%a = "net.out"(%x) : (i32) -> i32  %b = "net.out"(%y) <{note = "n"}> : (i32) -> i32
               "u.sink"(%a, %b) : (i32, i32) -> ()"#,
            "out(y)->i32 sink(x,out#0)",
        ),
        (
            r#"%a = "net.out"(%x, %y) : (i32, i32) -> i32  %b = "net.out"(%y, %x) <{note = "n"}> : (i32, i32) -> i32"#,
            "out(x,x,x)->i32 out(y,y,y)->i32",
        ),
        (
            r#"%n = "net.neg"(%x) : (i32) -> i32  %c = "net.cast"(%n) {kept} : (i32) -> i1"#,
            "neg(x)->i32 cast(x){kept}->i1",
        ),
        (
            r#"%a:2 = "u.dead"(%x) : (i32) -> (i1, i1)  %b:2 = "u.dead"(%y) : (i32) -> (i1, i1)  "u.sink"(%b#1) : (i1) -> ()"#,
            "dead(y)->i1,i1 sink(dead#1)",
        ),
        (
            r#"%a = arith.extui %x : i32 to i64  %b = arith.extui %y : i32 to i64  %c = arith.xori %a, %b : i64
               "u.sink"(%c) : (i64) -> ()"#,
            "xori(x,y)->i32 extui(xori#0)->i64 sink(extui#0)",
        ),
        (
            r#"%n = "net.neg"(%x) : (i32) -> i32  %t = "kit.three"(%n, %y, %x) : (i32, i32, i32) -> i32
               "u.sink"(%t) : (i32) -> ()"#,
            "neg(x)->i32 sink(x)",
        ),
        (
            r#""kit.maybe"(%x) : (i32) -> ()  "kit.maybe"(%x, %z) : (i32, f32) -> ()"#,
            "many(x) perhaps(x,z)",
        ),
        (
            r#"%a = "net.root_sub"(%x, %x) : (i32, i32) -> i32  %b = "net.root_sub"(%z, %z) : (f32, f32) -> f32"#,
            "narrow(x)->i32 root_sub(z,z)->f32",
        ),
        (r#""u.guess"(%z) : (f32) -> ()"#, "guess(z)->f32 many(guess#0)"),
        (r#""u.pad"(%x, %y, %z) : (i32, i32, f32) -> ()"#, "padded(y,z,x)->i1 many(padded#0)"),
        (
            r#"%n = "net.neg"(%x) : (i32) -> i32  %t:2 = "net.root_two"(%x) : (i32) -> (i32, i32)
               "u.sink"(%n, %t#1) : (i32, i32) -> ()"#,
            "pair(x)->i32,i32 sink(x,pair#1)",
        ),
    ];
    for (body, expected) in cases {
        assert_eq!(apply(&cx, Helped, body), expected);
        assert_eq!(apply(&cx, &patterns, body), expected);
    }
}

drr::rules! {
    use super::export::net::*;
    use drr_dialects::arith;
    use lax;

    struct Listed;

    for limit in [1, 2] {
        rule family: Out([x]) { tag } if tag == limit => x;
    }
    rule maybe: Out([x, _]) { note, tag: _ } if note.is_none_or(str::is_empty) => x;
    rule located: RootSub(x, y) => #[loc("negated", x, y)] Neg(x);
    rule compatible: lax::Cast(x) => x;
    rule computed: arith::Bitcast(Const(c)): ty => Const(c.as_dense()?.reshape(ty)?);
    rule counted: "u.copy"(xs @ ..) => xs;
    rule inner: outer @ Cast(inner @ Neg(x)) => { replace outer with x; erase inner; };
}

#[test]
fn natives_that_differ_have_names_that_differ() {
    let exported = export(&context(), &Listed).unwrap().to_string();
    insta::assert_snapshot!(exported.split("module @").next().unwrap());
    assert_contains(&exported, r#"apply_native_constraint "family.0.v2""#);
}

fn arith_rules() -> impl RuleSet {
    use canonical::{Casts, Comparisons, Floats, Integers, Relaxed};
    (Integers, Floats, Relaxed, Comparisons, Casts)
}

#[test]
fn every_rule_for_arith_exports() {
    export(&context(), &arith_rules()).unwrap();
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn mlir_compiles_exported_rules_that_call_natives() {
    let rules = (arith_rules(), canonical::Calls, Helped, Listed);
    // The constant has MLIR load `arith`, whose attributes the patterns name.
    let text = format!("%c = arith.constant true\n{}", export(&context(), &rules).unwrap());
    let text = text.replace("module @patterns {", "").replace("\n}\n", "\n");
    assert_contains(&mlir_opt("--convert-pdl-to-pdl-interp", &text), "pdl_interp.record_match");
}
