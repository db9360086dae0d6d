//! Faulty rules end in an error that names them, with the IR untouched, however they are written.

use drr::{Greedy, Module, NewOp, OpId, Rewriter, Rule, RuleSet, ValueId};
use drr_dialects::arith;
use drr_pdl::Natives;

use super::interp::with_rewriter;
use super::{apply, assert_contains, context, function, load, outline, refusal};

const USED: &str = r#"%a = "u.a"(%x) : (i32) -> i32  "u.sink"(%a) : (i32) -> ()"#;

/// What a rule does to a `u.a`, given its operand and its result.
type Steps = fn(&mut Rewriter<'_, '_>, OpId, ValueId, ValueId);

struct ByHand(Steps);

impl Rule for ByHand {
    fn name(&self) -> &str {
        "only"
    }

    fn root(&self) -> Option<&str> {
        Some("u.a")
    }

    fn rewrite(&self, op: OpId, rw: &mut Rewriter<'_, '_>) -> Option<()> {
        take(self.0, rw, op)
    }
}

fn take(steps: Steps, rw: &mut Rewriter<'_, '_>, op: OpId) -> Option<()> {
    let view = rw.op(op).ok()?;
    let (operand, result) = (view.operand(0)?.id(), view.result(0)?.id());
    steps(rw, op, operand, result);
    Some(())
}

drr::rules! {
    struct Static { steps: Steps }
    #[bytecode]
    struct Bytecode { steps: Steps }

    rule only: op @ "u.a"(_) => |rw| { take(self.steps, rw, op); };
}

/// One rule at `u.a`, in each of the six ways to write it. In both dialects `%r` is the op, `%x` its operand and `%t` its
/// type; in `pdl_interp`, `%v` is its result.
fn every_kind(cx: &drr::Context, steps: Steps, pdl: &str, interp: &str) -> Vec<Box<dyn RuleSet>> {
    let natives =
        Natives::new().rewrite("steps", move |rw: &mut Rewriter, op: OpId| take(steps, rw, op));
    let pattern = |rewrite: &str| {
        format!(
            r#"pdl.pattern @only : benefit(1) {{ %t = type  %x = operand  %r = operation "u.a"(%x : :v) -> (%t : :t)  rewrite %r {rewrite} }}"#
        )
    };
    let rewriter = format!(
        "%x = i.get_operand 0 of %r  %v = i.get_result 0 of %r  %t = i.get_value_type of %v : :t {interp}"
    );
    let texts = [
        pattern(&format!("{{ {pdl} }}")),
        pattern(r#"with "steps""#),
        with_rewriter(" i.branch ^yes", &rewriter),
    ];
    let compiled: [Box<dyn RuleSet>; 3] =
        [Box::new(ByHand(steps)), Box::new(Static { steps }), Box::new(Bytecode { steps })];
    compiled.into_iter().chain(texts.map(|text| Box::new(load(cx, &natives, &text)) as _)).collect()
}

#[track_caller]
fn all_are_refused(steps: Steps, pdl: &str, interp: &str, message: &str) {
    let cx = context();
    for rules in every_kind(&cx, steps, pdl, interp) {
        let error = refusal(&cx, rules, USED);
        assert_contains(&error, "rule `only` at 'u.a'");
        assert_contains(&error, message);
    }
}

#[test]
fn erasing_what_is_used() {
    all_are_refused(
        |rw, op, _, _| rw.erase_op(op),
        "erase %r",
        " i.erase %r",
        "which 'u.sink' still uses",
    );
}

#[test]
fn erasing_twice() {
    let steps: Steps = |rw, op, x, _| {
        rw.replace_op(op, [x]);
        rw.erase_op(op);
    };
    all_are_refused(
        steps,
        "replace %r with (%x : :v)  erase %r",
        " i.replace %r with (%x : :v)  i.erase %r",
        "twice",
    );
}

#[test]
fn a_wrong_count_of_values() {
    let (pdl, interp) =
        ("replace %r with (%x, %x : :v, :v)", " i.replace %r with (%x, %x : :v, :v)");
    all_are_refused(
        |rw, op, x, _| rw.replace_op(op, [x, x]),
        pdl,
        interp,
        "gives 2 values where 1 are needed",
    );
}

#[test]
fn a_replacement_that_uses_its_root() {
    let steps: Steps = |rw, op, _, result| {
        let new = NewOp::named("u.wrap").operands([result]).results([rw.ty(result)]);
        let wrapped = rw.build_value(new);
        rw.replace_op(op, [wrapped]);
    };
    let pdl =
        r#"%v = result 0 of %r  %n = operation "u.wrap"(%v : :v) -> (%t : :t)  replace %r with %n"#;
    let interp = r#"%n = i.create_operation "u.wrap"(%v : :v) -> (%t : :t)  %w = i.get_result 0 of %n  i.replace %r with (%w : :v)"#;
    all_are_refused(steps, pdl, interp, "uses a value that the rewrite erases");
}

#[test]
fn a_new_op_may_use_a_value_until_that_is_replaced() {
    let pdl =
        [r#"%v = result 0 of %r  %n = operation "u.note"(%v : :v)"#, "replace %r with (%x : :v)"];
    let interp = [r#"%n = i.create_operation "u.note"(%v : :v)"#, " i.replace %r with (%x : :v)"];
    let before: Steps = |rw, op, x, result| {
        rw.build(NewOp::named("u.note").operands([result]));
        rw.replace_op(op, [x]);
    };
    let cx = context();
    for rules in every_kind(&cx, before, &pdl.join(" "), &interp.join(" ")) {
        assert_eq!(apply(&cx, rules, USED), "note(x) sink(x)");
    }

    let after: Steps = |rw, op, x, result| {
        rw.replace_op(op, [x]);
        rw.build(NewOp::named("u.note").operands([result]));
    };
    // Without the empty attributes, the next name would be read as an operand of `replace`.
    let [pdl, interp] = [pdl, interp].map(|[build, replace]| format!("{replace} {{}} {build}"));
    all_are_refused(after, &pdl, &interp, "uses a value that the rewrite erases");
}

#[test]
fn a_type_that_cannot_be_inferred() {
    let steps: Steps = |rw, _, _, _| _ = rw.build(NewOp::new(arith::Constant::DEF));
    all_are_refused(
        steps,
        r#"%n = operation "arith.constant""#,
        r#"%n = i.create_operation "arith.constant" -> <inferred>"#,
        "infer",
    );
}

#[test]
fn a_new_op_that_does_not_verify() {
    let steps: Steps = |rw, op, x, _| {
        let sum = rw
            .build_value(NewOp::new(arith::AddF::DEF).operands([x, x]).results([drr::TypeId::I32]));
        rw.replace_op(op, [sum]);
    };
    let pdl = r#"%n = operation "arith.addf"(%x, %x : :v, :v) -> (%t : :t)  replace %r with %n"#;
    let interp = r#"%n = i.create_operation "arith.addf"(%x, %x : :v, :v) -> (%t : :t)  %w = i.get_result 0 of %n  i.replace %r with (%w : :v)"#;
    all_are_refused(steps, pdl, interp, "it would leave invalid IR: 'arith.addf'");
}

#[test]
fn a_use_before_its_definition() {
    let steps: Steps = |rw, _, _, result| _ = rw.build(NewOp::named("u.early").operands([result]));
    let pdl = r#"%v = result 0 of %r  %n = operation "u.early"(%v : :v)"#;
    all_are_refused(
        steps,
        pdl,
        r#"%n = i.create_operation "u.early"(%v : :v)"#,
        "does not dominate",
    );
}

#[test]
fn replacing_a_value_with_itself_is_no_match() {
    let cx = context();
    for rules in every_kind(
        &cx,
        |rw, op, x, _| rw.replace_op(op, [x]),
        "replace %r with (%x : :v)",
        " i.replace %r with (%x : :v)",
    ) {
        let mut module =
            Module::parse(&cx, r#"%a = "u.a"(%a) : (i32) -> i32  "u.sink"(%a) : (i32) -> ()"#)
                .unwrap();
        assert_eq!(Greedy::new(rules).run(&mut module).unwrap().rewrites(), 0);
        assert_eq!(outline(&module), "a(a#0)->i32 sink(a#0)");
    }
}

drr::rules! {
    struct Back;

    rule back: "u.b"(x) => "u.a"(x);
}

fn to_b(cx: &drr::Context) -> Vec<Box<dyn RuleSet>> {
    let steps: Steps = |rw, op, x, result| {
        let new = NewOp::named("u.b").operands([x]).results([rw.ty(result)]);
        let new = rw.build(new);
        rw.replace_op_with(op, new);
    };
    let interp = r#"%n = i.create_operation "u.b"(%x : :v) -> (%t : :t)  %w = i.get_result 0 of %n  i.replace %r with (%w : :v)"#;
    every_kind(cx, steps, r#"%n = operation "u.b"(%x : :v)  replace %r with %n"#, interp)
}

#[test]
fn rules_that_undo_each_other_are_both_named() {
    let cx = context();
    for rules in to_b(&cx) {
        let mut module = function(&cx, USED);
        let error = Greedy::new((rules, Back)).budget(1).run(&mut module).unwrap_err();
        assert_contains(&error.to_string(), "still firing: `only`, `back`");
        module.verify().unwrap();
    }
}

#[test]
fn at_equal_benefit_the_earlier_rule_wins() {
    let cx = context();
    let forward = || ByHand(|rw, op, x, _| rw.replace_op(op, [x]));
    for (first, second) in to_b(&cx).into_iter().zip(to_b(&cx)) {
        assert_eq!(apply(&cx, (first, forward()), USED), "b(x)->i32 sink(b#0)");
        assert_eq!(apply(&cx, (forward(), second), USED), "sink(x)");
    }
}

drr::rules! {
    struct Pairs;

    rule same: "u.pair"(x, x) => x;
    rule both: a @ "u.a"(x), b @ "u.b"(x) => { let n = "u.both"(x): i32; replace a with n; replace b with n; };
}

const PAIRS: &str = r#"
    pdl.pattern : benefit(1) { %t = type  %x = operand  %r = operation "u.pair"(%x, %x : :v, :v) -> (%t : :t)
      rewrite %r { replace %r with (%x : :v) } }
    pdl.pattern : benefit(1) { %t = type  %x = operand
      %a = operation "u.a"(%x : :v) -> (%t : :t)  %b = operation "u.b"(%x : :v) -> (%t : :t)
      rewrite { %n = operation "u.both"(%x : :v) -> (%t : :t)  replace %a with %n  replace %b with %n } }"#;

#[test]
fn names_repeat_and_several_roots_find_their_place() {
    let body = r#"%b = "u.b"(%x) : (i32) -> i32
                  %p = "u.pair"(%b, %b) : (i32, i32) -> i32
                  %q = "u.pair"(%p, %y) : (i32, i32) -> i32
                  %a = "u.a"(%x) : (i32) -> i32
                  "u.sink"(%a) : (i32) -> ()"#;
    let (cx, expected) = (context(), "both(x)->i32 pair(both#0,y)->i32 sink(both#0)");
    assert_eq!(apply(&cx, Pairs, body), expected);
    assert_eq!(apply(&cx, load(&cx, &Natives::new(), PAIRS), body), expected);
}

drr::rules! {
    struct Chained;

    rule chained: b @ "u.b"(x, y), a @ "u.a"(x) => { let n = "u.n"(y): i32; replace b with n; replace a with x; };
}

#[test]
fn one_root_may_use_another() {
    let pattern = r#"pdl.pattern : benefit(1) { %t = type  %x = operand  %y = operand
      %a = operation "u.a"(%x : :v) -> (%t : :t)  %b = operation "u.b"(%x, %y : :v, :v) -> (%t : :t)
      rewrite %b { %n = operation "u.n"(%y : :v) -> (%t : :t)  replace %b with %n  replace %a with (%x : :v) } }"#;
    let body = r#"%a = "u.a"(%x) : (i32) -> i32  %b = "u.b"(%x, %a) : (i32, i32) -> i32  "u.sink"(%b) : (i32) -> ()"#;
    let (cx, expected) = (context(), "n(x)->i32 sink(n#0)");
    assert_eq!(apply(&cx, Chained, body), expected);
    assert_eq!(apply(&cx, load(&cx, &Natives::new(), pattern), body), expected);
}

/// What MLIR makes of the second of `PAIRS`.
const BOTH: &str = r#" i.func @matcher(%a: :op) {
      i.check_operation_name of %a is "u.a" -> ^a, ^end
    ^a: %x = i.get_operand 0 of %a  %users = i.get_users of %x : :v
      i.foreach %b : :op in %users {
        i.check_operation_name of %b is "u.b" -> ^b, ^next
      ^b: i.record_match @rewriters::@both(%a, %b, %x : :op, :op, :v) : benefit(1), loc([%a, %b]) -> ^next
      ^next: i.continue
      } -> ^end
    ^end: i.finalize
    }
    module @rewriters { i.func @both(%a: :op, %b: :op, %x: :v) {
      %t = i.get_value_type of %x : :t  %n = i.create_operation "u.both"(%x : :v) -> (%t : :t)  %v = i.get_result 0 of %n
      i.replace %a with (%v : :v)  i.replace %b with (%v : :v)  i.finalize
    } }"#;

#[test]
fn several_roots_with_no_place_are_no_match() {
    let body = r#""u.left"() ({ %a = "u.a"(%x) : (i32) -> i32  "u.sink"(%a) : (i32) -> () }) : () -> ()
                  "u.right"() ({ %b = "u.b"(%x) : (i32) -> i32  "u.sink"(%b) : (i32) -> () }) : () -> ()
                  %c = "u.a"(%y) : (i32) -> i32  %d = "u.b"(%y) : (i32) -> i32"#;
    let expected = "left() a(x)->i32 sink(a#0) right() b(x)->i32 sink(b#0) both(y)->i32";
    let cx = context();
    assert_eq!(apply(&cx, Pairs, body), expected);
    for text in [PAIRS, BOTH] {
        assert_eq!(apply(&cx, load(&cx, &Natives::new(), text), body), expected);
    }
}

#[test]
fn a_rule_that_only_builds_never_settles() {
    let cx = context();
    let steps: Steps = |rw, _, _, _| _ = rw.build(NewOp::named("u.more"));
    let (pdl, interp) = (r#"%n = operation "u.more""#, r#"%n = i.create_operation "u.more""#);
    for rules in every_kind(&cx, steps, pdl, interp) {
        let error = Greedy::new(rules).run(&mut function(&cx, USED)).unwrap_err();
        assert_contains(&error.to_string(), "still firing: `only`");
    }
}

drr::rules! {
    struct Doubling;
    #[bytecode]
    struct DoublingBytecode;

    rule only: "u.a"(xs @ ..): i32 => "u.a"(..xs, ..xs): i32;
}

#[test]
fn a_rule_that_doubles_its_operands_is_stopped() {
    let pattern = r#"pdl.pattern @only : benefit(1) { %t = type  %xs = operands
      %r = operation "u.a"(%xs : :vs) -> (%t : :t)
      rewrite %r { %n = operation "u.a"(%xs, %xs : :vs, :vs) -> (%t : :t)  replace %r with %n } }"#;
    let cx = context();
    let sets: [Box<dyn RuleSet>; 3] = [
        Box::new(Doubling),
        Box::new(DoublingBytecode),
        Box::new(load(&cx, &Natives::new(), pattern)),
    ];
    for rules in sets {
        let error =
            |driver: Greedy<_>| driver.run(&mut function(&cx, USED)).unwrap_err().to_string();
        assert_contains(&error(Greedy::new(&*rules)), "still firing: `only`");
        let unlimited = Greedy::new(&*rules).budget(u64::MAX);
        assert_contains(&error(unlimited), "rule `only` at 'u.a': it joins ranges");
    }
}

#[test]
fn an_empty_name_is_an_error_at_load() {
    let pdl =
        r#"pdl.pattern : benefit(1) { %r = operation "u.a"  rewrite %r { %n = operation "" } }"#;
    let interp = r#"%k = i.create_attribute 1  %n = i.create_operation "u.b" {"" = %k}"#;
    for text in [pdl, &with_rewriter(" i.branch ^yes", interp)] {
        assert_contains(&super::load_error(&Natives::new(), text), "has an empty name");
    }
}
