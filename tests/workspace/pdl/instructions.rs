//! The instructions that only `rules!` makes. With the samples of loaded patterns, that is all of them.

use std::collections::BTreeSet;

use drr_compiler::primitive::Primitive;
use drr_dialects::cf;
use drr_pdl::disassemble;

use super::export::{PlainBytecode, context};
use super::{apply, assert_contains, function};

drr::dialect! {
    pub mod kit {
        op Lane<T>(x: T) -> ElementOf<T>;
        #[infer(|op: Guess<'_>| [op.x().ty().id()])]
        op Guess(x: Any) -> Any;
        op Maybe(x: Any, extra: Option<Any>);
        op Perhaps(x: Any, extra: Option<Any>);
        op Many(xs: [Any]);
        #[commutative]
        op Sum(xs: [Any]) -> i32;
        #[commutative]
        op Three<T>(a: T, b: T, c: T) -> T;
        op Scope { body: Region };
        op Inline { body: Region };
    }
}

drr::rules! {
    use drr_dialects::arith::*;
    use drr_dialects::cf;
    use super::seg;
    use kit::*;

    #[bytecode]
    #[constants(drr_dialects::arith)]
    struct Forms;

    rule float: MulF(x, 2.0) => AddF(x, MulF(x, 1.0));
    rule numbers: "u.numbers"(Int(_), Float(_), x: FloatLike) => { Many([x]); erase };
    rule lone: SubI(#[one_use] ShLI(x, 1), x) => x;
    rule derived: "u.derived"(x: IntLike, y) => { Many([Lane(x), CmpI(x, y) { predicate: Eq }, Guess(x)]); erase };
    rule optional: Maybe(x, extra) => { Perhaps(x, extra); erase };
    rule last: Many([xs @ .., x: f32]) => { "u.last"(x, ..xs); erase };
    rule typed: seg::Zip(xs: Integer, [_, _]) => { Many(xs); erase };
    rule anywhere: Sum([0, rest @ ..]) => Sum(rest);
    rule roots: a @ "u.a"(x), b @ "u.b"(x) => { #[loc("both", a, b)] Many([x]); erase a; erase b; };
    rule group: Many(seg::Split(_, m, _).tails) => { "u.middle"(m); erase };
    rule region: old @ Scope { body } => Inline { body, ..old };
    rule branch: cf::CondBr(true, yes, _) { on_true } => cf::Br(yes) { dest: on_true };
    rule dead: Guess(Guess(_)) => erase;
    rule guarded: DivUI(x, Int(c)) if c.is_one() => x;
}

#[test]
fn each_form_runs() {
    let cases = [
        (
            r#"%two = arith.constant 2.0 : f32  %m = arith.mulf %two, %z : f32  "u.sink"(%m) : (f32) -> ()"#,
            "constant()->f32 mulf(z,constant#0)->f32 addf(z,mulf#0)->f32 sink(addf#0)",
        ),
        (
            r#"%i = arith.constant 1 : i8  %f = arith.constant 1.0 : f16  "u.numbers"(%i, %f, %z) : (i8, f16, f32) -> ()"#,
            "last(z)",
        ),
        (
            r#"%one = arith.constant 1 : i32  %s = arith.shli %x, %one : i32  %d = arith.subi %s, %x : i32
               %q = arith.divui %d, %one : i32  "u.sink"(%q) : (i32) -> ()"#,
            "sink(x)",
        ),
        (
            r#""u.derived"(%x, %y) : (i32, i32) -> ()"#,
            "lane(x)->i32 cmpi(x,y)->i1 guess(x)->i32 many(lane#0,cmpi#0,guess#0)",
        ),
        (
            r#""kit.maybe"(%x) : (i32) -> ()  "kit.maybe"(%x, %z) : (i32, f32) -> ()"#,
            "perhaps(x) perhaps(x,z)",
        ),
        (r#""kit.many"(%x, %y, %z) : (i32, i32, f32) -> ()"#, "last(z,x,y)"),
        (r#""seg.zip"(%x, %y, %z, %z) : (i32, i32, f32, f32) -> ()"#, "many(x,y)"),
        (
            r#"%zero = arith.constant 0 : i32  %s = "kit.sum"(%x, %zero, %y) : (i32, i32, i32) -> i32"#,
            "sum(x,y)->i32",
        ),
        (
            r#""u.a"(%x) : (i32) -> ()  "u.other"(%x) : (i32) -> ()  "u.b"(%x) : (i32) -> ()"#,
            "many(x) other(x)",
        ),
        (
            r#"%s:2 = "seg.split"(%y) <{operandSegmentSizes = array<i32: 0, 1, 0>, resultSegmentSizes = array<i32: 1, 1>}> : (i32) -> (i1, i2)
               "kit.many"(%s#1) : (i2) -> ()"#,
            "split(y)->i1,i2 middle(y)",
        ),
        (
            r#"%a = "kit.guess"(%x) : (i32) -> i32  %b = "kit.guess"(%a) : (i32) -> i32"#,
            "guess(x)->i32",
        ),
        (
            r#""kit.scope"() ({ "u.inner"() : () -> () }) {kept} : () -> ()"#,
            "inline(){kept} inner()",
        ),
    ];
    let cx = context().with(kit::Dialect).with(cf::Dialect);
    for (body, expected) in cases {
        assert_eq!(apply(&cx, Forms, body), expected);
    }

    let mut module =
        function(&cx, r#"%yes = arith.constant true  cf.cond_br %yes, ^a, ^b  ^b: cf.br ^a  ^a:"#);
    drr::Walk::new(Forms).run(&mut module).unwrap();
    assert_contains(&module.to_string(), "true\n    cf.br ^bb2");
}

#[test]
fn the_tests_have_every_instruction() {
    let loaded = super::bytecode::samples().into_iter().map(|(patterns, _)| patterns.disassemble());
    let listings = loaded.collect::<String>() + &disassemble(&(Forms, PlainBytecode)).unwrap();
    let words: BTreeSet<&str> = listings.split_whitespace().collect();
    let control = ["jump", "switch", "native", "record_match", "apply_matches", "done", "no_match"];
    let names = Primitive::ALL.iter().map(|primitive| primitive.signature().name).chain(control);
    assert_eq!(names.filter(|name| !words.contains(name)).collect::<Vec<_>>(), [""; 0]);
}
