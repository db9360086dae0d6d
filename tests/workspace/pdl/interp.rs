//! What each op of `pdl_interp` does.

use drr::{Greedy, Module};
use drr_pdl::{Natives, Patterns};

use super::{
    apply, assert_contains, context, expand, function, load, load_error, outline, refusal, rewrite,
};

/// A matcher of `u.a` ops that runs `tests`, which go on to `^yes` or `^no`. A match builds `u.hit`, and erases the op.
pub(super) fn matcher(tests: &str) -> String {
    with_rewriter(tests, r#"%n = i.create_operation "u.hit"  i.erase %r"#)
}

pub(super) fn with_rewriter(tests: &str, rewriter: &str) -> String {
    format!(
        r#" i.func @matcher(%r: :op) {{
              i.check_operation_name of %r is "u.a" -> ^tests, ^no
            ^tests: {tests}
            ^yes: i.record_match @rewriters::@only(%r : :op) : benefit(1), loc([%r]) -> ^no
            ^no: i.finalize
            }}
            module @rewriters {{ i.func @only(%r: :op) {{ {rewriter} i.finalize }} }}"#
    )
}

pub(super) const PROGRAM: &str = r#"
    %s:2 = "u.source"() : () -> (i32, f32)
    "u.a"() : () -> ()
    "u.a"(%x) {k = 1 : i32} : (i32) -> i32
    "u.a"(%s#0, %s#1) {k = "s"} : (i32, f32) -> (i32, f32)
    "u.a"(%z, %z, %s#1) <{operandSegmentSizes = array<i32: 2, 0, 1>}> {k = 1.0 : f32} : (f32, f32, f32) -> (f32, i1, i1)"#;

/// Tests, and which of the four `u.a` ops of `PROGRAM` pass them.
pub(super) const CASES: &[(&str, &str)] = &[
    (" i.branch ^yes", "0123"),
    (" i.check_operand_count of %r is 2 -> ^yes, ^no", "2"),
    (" i.check_operand_count of %r is at_least 2 -> ^yes, ^no", "23"),
    (" i.check_result_count of %r is 0 -> ^yes, ^no", "0"),
    (" i.check_result_count of %r is at_least 1 -> ^no, ^yes", "0"),
    (" i.switch_operand_count of %r to dense<[3, 0, 1]> : vector<3xi32>(^yes, ^no, ^yes) -> ^no", "13"),
    (" i.switch_result_count of %r to dense<[2, 2]> : vector<2xi32>(^no, ^yes) -> ^yes", "013"),
    (r#" i.switch_operation_name of %r to ["u.b", "u.a", "u.c"](^no, ^yes, ^no) -> ^no"#, "0123"),
    (r#"%k = i.get_attribute "k" of %r  i.is_not_null %k : :a -> ^yes, ^no"#, "123"),
    (r#"%k = i.get_attribute "k" of %r  i.check_attribute %k is "s" -> ^yes, ^no"#, "2"),
    (r#"%k = i.get_attribute "k" of %r  i.switch_attribute %k to [1 : i64, "s", 1 : i32](^yes, ^no, ^yes) -> ^no"#, "1"),
    (r#"%k = i.get_attribute "k" of %r  %c = i.create_attribute 1.0 : f32  i.are_equal %k, %c : :a -> ^yes, ^no"#, "3"),
    (r#"%k = i.get_attribute "k" of %r  %t = i.get_attribute_type of %k  i.check_type %t is f32 -> ^yes, ^no"#, "3"),
    (r#"%k = i.get_attribute "k" of %r  %t = i.get_attribute_type of %k  i.check_type %t is none -> ^yes, ^no"#, "2"),
    ("%v = i.get_operand 1 of %r  %t = i.get_value_type of %v : :t  i.is_not_null %t : :t -> ^yes, ^no", "23"),
    ("%v = i.get_result 1 of %r  %t = i.get_value_type of %v : :t  i.switch_type %t to [i1, f32](^no, ^yes) -> ^no", "2"),
    ("%v = i.get_result 0 of %r  %t = i.get_value_type of %v : :t  %c = i.create_type i32  i.are_equal %t, %c : :t -> ^yes, ^no", "12"),
    ("%a = i.get_operand 0 of %r  %b = i.get_operand 1 of %r  i.are_equal %a, %b : :v -> ^yes, ^no", "03"),
    ("%v = i.get_operand 0 of %r  %o = i.get_defining_op of %v : :v  i.is_not_null %o : :op -> ^yes, ^no", "2"),
    (r#"%v = i.get_operands 2 of %r : :vs  %o = i.get_defining_op of %v : :vs  i.check_operation_name of %o is "u.source" -> ^yes, ^no"#, "3"),
    ("%v = i.get_operands of %r : :vs  i.is_not_null %v : :vs -> ^yes, ^no", "0123"),
    ("%v = i.get_operands 2 of %r : :vs  i.is_not_null %v : :vs -> ^yes, ^no", "23"),
    ("%v = i.get_operands 1 of %r : :v  i.is_not_null %v : :v -> ^yes, ^no", "2"),
    ("%v = i.get_results of %r : :v  i.is_not_null %v : :v -> ^yes, ^no", "1"),
    ("%v = i.get_results 1 of %r : :vs  %t = i.get_value_type of %v : :ts  i.check_types %t are [i1, i1] -> ^yes, ^no", "3"),
    ("%v = i.get_results of %r : :vs  %t = i.get_value_type of %v : :ts  i.switch_types %t to [[], [i32], [i32, f32]](^yes, ^no, ^yes) -> ^no", "02"),
    ("%v = i.get_operands of %r : :vs  %t = i.get_value_type of %v : :ts  %c = i.create_types [i32]  i.are_equal %t, %c : :ts -> ^yes, ^no", "1"),
    ("%v = i.get_operands of %r : :vs  %e = i.create_range : :vs  i.are_equal %v, %e : :vs -> ^yes, ^no", "0"),
    ("%v = i.get_operands of %r : :vs  %e = i.extract 2 of %v : :v  i.is_not_null %e : :v -> ^yes, ^no", "3"),
    ("%v = i.get_operand 0 of %r  %u = i.get_users of %v : :v  %e = i.extract 1 of %u : :op  i.is_not_null %e : :op -> ^yes, ^no", "3"),
    (
        "%v = i.get_operands of %r : :vs  %t = i.get_value_type of %v : :ts
         i.foreach %each : :t in %t { i.check_type %each is i32 -> ^next, ^stop ^next: i.continue ^stop: i.finalize } -> ^yes",
        "01",
    ),
];

#[test]
fn each_test_passes_just_its_ops() {
    for (tests, expected) in CASES {
        let result = rewrite(&matcher(tests), PROGRAM);
        let outcomes = result
            .split_inclusive('(')
            .filter(|part| part.ends_with(" a(") || part.ends_with(" hit("));
        let passed: String = outcomes
            .zip('0'..)
            .filter(|(op, _)| op.ends_with("hit("))
            .map(|(_, index)| index)
            .collect();
        assert_eq!(passed, *expected, "{tests}");
    }
}

pub(super) const BUILDER: &str = r#"
    %v = i.get_operand 0 of %r
    %sum = i.create_operation "arith.addi"(%v, %v : :v, :v) -> <inferred>
    %sums = i.get_results of %sum : :vs
    %all = i.create_range %v, %sums : :v, :vs
    %k = i.create_attribute unit
    %t = i.create_type i32
    %ts = i.create_types [i1, i2]
    %split = i.create_operation "seg.split"(%all, %v, %sums : :vs, :v, :vs) {"k" = %k} -> (%t, %ts : :t, :ts)
    %new = i.get_results 0 of %split : :v
    i.replace %r with (%new : :v)"#;

#[test]
fn a_rewriter_builds_and_replaces() {
    let result = rewrite(
        &with_rewriter(" i.branch ^yes", BUILDER),
        r#"%a = "u.a"(%x) : (i32) -> i32  "u.sink"(%a) : (i32) -> ()"#,
    );
    assert_eq!(result, "addi(x,x)->i32 split(x,addi#0,x,addi#0){k}->i32,i1,i2 sink(split#0)");
}

#[test]
fn a_rewriter_may_loop_and_branch() {
    let rewriter = r#"%all = i.get_operands of %r : :vs
        i.foreach %v : :v in %all { %n = i.create_operation "u.each"(%v : :v)  i.continue } -> ^after
        ^after: i.erase %r"#;
    assert_eq!(
        rewrite(&with_rewriter(" i.branch ^yes", rewriter), r#""u.a"(%y, %x) : (i32, i32) -> ()"#),
        "each(y) each(x)"
    );
}

pub(super) const RIVALS: &str = r#"
     i.func @matcher(%r: :op) {
       i.check_operation_name of %r is "u.a" -> ^low, ^end
     ^low: i.record_match @rewriters::@low(%r : :op) : benefit(1), loc([%r]) -> ^users
     ^users:
       %v = i.get_operands of %r : :vs
       %users = i.get_users of %v : :vs
       i.foreach %user : :op in %users {
         i.check_operation_name of %user is "u.b" -> ^found, ^next
       ^found: i.record_match @rewriters::@high(%r, %user : :op, :op) : benefit(3), loc([%r, %user]) -> ^next
       ^next: i.continue
       } -> ^end
     ^end: i.finalize
     }
     module @rewriters {
       i.func @low(%r: :op) { %n = i.create_operation "u.low"  i.erase %r  i.finalize }
       i.func @high(%r: :op, %b: :op) { %n = i.create_operation "u.high"  i.erase %r  i.erase %b  i.finalize }
     }"#;

#[test]
fn recorded_matches_are_rules_with_benefits_names_and_locations() {
    let cx = context();
    let natives = Natives::new();
    let middle = r#"pdl.pattern : benefit(2) {
        %x = operand  %r = operation "u.a"(%x : :v)  rewrite %r { %n = operation "u.middle"  erase %r }
      }"#;
    let body = r#""u.a"(%x) : (i32) -> () loc("a")  "u.b"(%x) : (i32) -> () loc("b")  "u.a"(%y) : (i32) -> ()"#;
    let mut module = function(&cx, body);
    Greedy::new((load(&cx, &natives, RIVALS), load(&cx, &natives, middle)))
        .run(&mut module)
        .unwrap();
    assert_eq!(outline(&module), "high() middle()");
    assert_eq!(
        module.walk().find(|op| op.name() == "u.high").unwrap().location().to_string(),
        r#"loc(fused["a", "b"])"#
    );

    let mut module = function(&cx, body);
    Greedy::new(load(&cx, &natives, RIVALS)).disable("high").run(&mut module).unwrap();
    assert_eq!(outline(&module), "low() b(x) low()");
}

#[test]
fn a_null_in_a_rewrite_is_an_error() {
    let cases = [
        (r#"%v = i.get_operand 3 of %r  %n = i.create_operation "u.n"(%v : :v)"#, "a value"),
        (
            r#"%v = i.get_operand 3 of %r  %t = i.get_value_type of %v : :t  %n = i.create_operation "u.n" -> (%t : :t)"#,
            "a type",
        ),
        ("%v = i.get_operand 0 of %r  %o = i.get_defining_op of %v : :v  i.erase %o", "an op"),
        (
            "%v = i.get_operand 0 of %r  %o = i.get_defining_op of %v : :v  i.replace %o with (%v : :v)",
            "an op",
        ),
    ];
    let cx = context();
    for (rewriter, what) in cases {
        let patterns = load(&cx, &Natives::new(), &with_rewriter(" i.branch ^yes", rewriter));
        let error = refusal(&cx, patterns, r#""u.a"(%x) : (i32) -> ()"#);
        assert_contains(
            &error,
            &format!("rule `only` at 'u.a': it uses {what} that does not exist"),
        );
    }
}

#[test]
fn a_matcher_that_could_hang_or_change_the_ir_is_refused() {
    let cases = [
        (matcher(" i.branch ^tests"), "make a loop"),
        (matcher(" i.erase %r  i.branch ^yes"), "'pdl_interp.erase' cannot stand in a matcher"),
        (
            matcher(" i.branch ^yes").replace("@only(%r : :op)", "@only"),
            "does not name a 'pdl_interp.func' that takes those",
        ),
        (
            matcher(" i.branch ^yes").replace("@matcher(%r: :op", "@matcher(%r: :op, %t: :t"),
            "a matcher takes one",
        ),
        (matcher(r#" i.switch_operation_name of %r to ["u.a"]() -> ^no"#), "one block for each"),
    ];
    for (text, message) in cases {
        assert_contains(&load_error(&Natives::new(), &text), message);
    }
}

#[test]
fn every_op_reads_back_from_both_forms() {
    let cx = context().with(drr_pdl::pdl::Dialect).with(drr_pdl::pdl_interp::Dialect);
    let texts =
        CASES.iter().map(|(tests, _)| with_rewriter(tests, BUILDER)).chain([RIVALS.to_owned()]);
    for text in texts {
        let module = Module::parse(&cx, &expand(&text)).unwrap();
        let listing =
            |text: String| Patterns::parse(&cx, &Natives::new(), &text).unwrap().disassemble();
        assert_eq!(listing(module.to_string()), listing(module.generic().to_string()));
    }
}

#[test]
fn a_large_switch_finds_each_case() {
    let names: Vec<String> = (0..500).rev().map(|index| format!("\"u.a{index}\"")).collect();
    let blocks: Vec<&str> =
        (0..500).rev().map(|index| if index % 7 == 0 { "^yes" } else { "^no" }).collect();
    let switch = format!(
        " i.switch_operation_name of %r to [{}]({}) -> ^no",
        names.join(", "),
        blocks.join(", ")
    );
    let text = matcher(&switch)
        .replace(r#"i.check_operation_name of %r is "u.a" -> ^tests, ^no"#, "i.branch ^tests");
    let body: String = (0..510).map(|index| format!("\"u.a{index}\"() : () -> ()\n")).collect();
    let expected = (0..510).map(|index| {
        if index % 7 == 0 && index < 500 { "hit()".to_owned() } else { format!("a{index}()") }
    });
    let cx = context();
    assert_eq!(
        apply(&cx, load(&cx, &Natives::new(), &text), &body),
        expected.collect::<Vec<_>>().join(" ")
    );
}

/// Tests that read `count` operands, and then compare each in a loop of its own.
fn keeping_live(count: usize) -> String {
    let reads = (0..count).map(|at| format!("%v{at} = i.get_operand {at} of %r\n"));
    let loops = (0..count).map(|at| {
        format!(
            " i.foreach %item : :v in %all {{ i.are_equal %item, %v{at} : :v -> ^next, ^next
              ^next: i.continue }} -> ^b{at}  ^b{at}:"
        )
    });
    format!(
        "%all = i.get_operands of %r : :vs {} i.branch ^yes",
        String::from_iter(reads.chain(loops))
    )
}

#[test]
fn many_live_values_load_in_linear_time_up_to_the_limit() {
    let within = matcher(&keeping_live(drr_pdl::MAX_LIVE_VALUES - 10));
    assert_eq!(rewrite(&within, r#""u.a"(%x) : (i32) -> ()"#), "hit()");
    let beyond = matcher(&keeping_live(drr_pdl::MAX_LIVE_VALUES));
    assert_contains(&load_error(&Natives::new(), &beyond), "more than 16384 values at once");
}
