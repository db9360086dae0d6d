//! What each op of `pdl` matches and builds.

use std::fmt::Write;

use drr::{Greedy, Module, RewriteError};
use drr_pdl::{MAX_PATTERN_DEPTH, Natives, Patterns};

use super::{apply, assert_contains, context, function, load, load_error, outline, rewrite};

/// A pattern that matches `%r`, and puts a `u.hit` of `uses` in its place.
fn hit(matching: &str, uses: &str) -> String {
    format!(
        "pdl.pattern : benefit(1) {{ {matching}\n rewrite %r {{ %n = operation \"u.hit\" {uses}\n erase %r }} }}"
    )
}

fn rename(name: &str, benefit: u32, old: &str, new: &str) -> String {
    format!(
        r#"pdl.pattern @{name} : benefit({benefit}) {{
             %r = operation "{old}"
             rewrite %r {{ %n = operation "{new}"  erase %r }}
           }}"#
    )
}

#[test]
fn types_and_attributes_constrain_a_match() {
    let pattern = hit(
        r#"%i = type : i32  %t = type  %x = operand : %t  %k = attribute : %t  %c = attribute = "s"
           %r = operation "u.a"(%x : :v) {"k" = %k, "c" = %c} -> (%i : :t)"#,
        r#"(%x : :v) {"was" = %k} -> (%t : :t)"#,
    );
    let body = r#""u.a"(%z) <{k = 1.0 : f32}> {c = "s"} : (f32) -> i32
                  "u.a"(%z) {k = 1 : i32, c = "s"} : (f32) -> i32
                  "u.a"(%x) {k = 1 : i32, c = "t"} : (i32) -> i32
                  "u.a"(%x) {c = "s"} : (i32) -> i32
                  "u.a"(%x) {k = 1 : i32, c = "s"} : (i32) -> i64"#;
    let result = rewrite(&pattern, body);
    assert!(result.starts_with("hit(z){was = 1.000000e+00 : f32}->f32 a(z)"), "{result}");
    assert_eq!(result.matches("hit").count(), 1);
}

#[test]
fn ranges_have_types_and_compare() {
    let typed = hit(
        r#"%ts = types : [i32, f32]  %xs = operands : %ts  %r = operation "u.a"(%xs : :vs)"#,
        "-> (%ts : :ts)",
    );
    let body = r#""u.a"(%x, %z) : (i32, f32) -> ()  "u.a"(%x) : (i32) -> ()"#;
    assert_eq!(rewrite(&typed, body), "hit()->i32,f32 a(x)");

    let repeated = hit(
        r#"%ts = types  %xs = operands : %ts  %r = operation "u.a"(%xs : :vs) -> (%ts : :ts)"#,
        "",
    );
    let body =
        r#""u.a"(%x, %z) : (i32, f32) -> (i32, f32)  "u.a"(%x, %z) : (i32, f32) -> (f32, i32)"#;
    assert_eq!(rewrite(&repeated, body), "hit() a(x,z)->f32,i32");
}

#[test]
fn values_stand_on_either_side_of_a_range() {
    let pattern = hit(
        r#"%a = operand  %m = operands  %b = operand  %r = operation "u.a"(%a, %m, %b : :v, :vs, :v)"#,
        "(%b, %m, %a : :v, :vs, :v)",
    );
    let body = r#""u.a"(%x, %y, %y, %z) : (i32, i32, i32, f32) -> ()  "u.a"(%x, %z) : (i32, f32) -> ()  "u.a"(%x) : (i32) -> ()"#;
    assert_eq!(rewrite(&pattern, body), "hit(z,y,y,x) hit(z,x) a(x)");
}

#[test]
fn segment_sizes_divide_operands() {
    let pattern = |name: &str| {
        let matching = format!(
            r#"%a = operands  %m = operand  %b = operands  %ts = types
               %r = operation "{name}"(%a, %m, %b : :vs, :v, :vs) -> (%ts : :ts)"#
        );
        hit(&matching, "(%b, %m, %a : :vs, :v, :vs)")
    };
    let body = |name: &str| {
        format!(
            r#""{name}"(%x, %y, %z, %x) <{{operandSegmentSizes = array<i32: 2, 1, 1>, resultSegmentSizes = array<i32: 0, 0>}}>
                 : (i32, i32, f32, i32) -> ()"#
        )
    };
    for name in ["seg.split", "u.undeclared"] {
        assert_eq!(rewrite(&pattern(name), &body(name)), "hit(x,z,x,y)");
    }
    let miscounted = body("u.a").replace("2, 1, 1", "2, 1, 2");
    assert_eq!(rewrite(&pattern("u.a"), &miscounted), "a(x,y,z,x)");

    let zip = hit(
        r#"%a = operands  %b = operands  %r = operation "seg.zip"(%a, %b : :vs, :vs)"#,
        "(%b : :vs)",
    );
    assert_eq!(
        rewrite(&zip, r#""seg.zip"(%x, %x, %y, %z) : (i32, i32, i32, f32) -> ()"#),
        "hit(y,z)"
    );
}

#[test]
fn segment_sizes_divide_results_and_are_built() {
    let pattern = r#"pdl.pattern : benefit(1) {
        %xs = operands  %heads = types  %tails = types
        %s = operation "seg.split"(%xs : :vs) -> (%heads, %tails : :ts, :ts)
        %first = results 0 of %s -> :v
        %rest = results 1 of %s -> :vs
        %r = operation "u.a"(%rest : :vs)
        rewrite %r {
          %n = operation "seg.split"(%rest, %first, %xs : :vs, :v, :vs) -> (%tails, %heads : :ts, :ts)
          erase %r
        }
      }"#;
    let body = r#"%s:3 = "seg.split"(%x) <{operandSegmentSizes = array<i32: 0, 1, 0>, resultSegmentSizes = array<i32: 1, 2>}>
                    : (i32) -> (i1, i2, i3)
                  "u.a"(%s#1, %s#2) : (i2, i3) -> ()
                  "u.a"(%s#2) : (i3) -> ()"#;
    let cx = context();
    let mut module = function(&cx, body);
    Greedy::new(load(&cx, &Natives::new(), pattern)).run(&mut module).unwrap();
    assert_eq!(
        outline(&module),
        "split(x)->i1,i2,i3 split(split#1,split#2,split#0,x)->i2,i3,i1 a(split#2)"
    );
    assert_contains(
        &module.to_string(),
        "operandSegmentSizes = array<i32: 2, 1, 1>, resultSegmentSizes = array<i32: 2, 1>",
    );
}

#[test]
fn a_result_is_of_an_op_with_just_those_results() {
    let pattern = hit(
        r#"%t = type  %s = operation -> (%t : :t)  %v = result 0 of %s  %r = operation "u.a"(%v : :v)"#,
        "",
    );
    let body = r#"%one = "u.one"() : () -> i32  %two:2 = "u.two"() : () -> (i32, i32)
                  "u.a"(%one) : (i32) -> ()  "u.a"(%two#0) : (i32) -> ()  "u.a"(%two#1) : (i32) -> ()  "u.a"(%x) : (i32) -> ()"#;
    assert_eq!(rewrite(&pattern, body), "one()->i32 two()->i32,i32 hit() a(two#0) a(two#1) a(x)");
}

#[test]
fn any_op_can_be_a_root() {
    let pattern = hit(r#"%k = attribute = unit  %r = operation {"drop" = %k}"#, "");
    assert_eq!(
        rewrite(
            &pattern,
            r#""u.a"() {drop} : () -> ()  "u.b"() : () -> ()  "v.c"() {drop} : () -> ()"#
        ),
        "hit() b() hit()"
    );
}

#[test]
fn other_roots_are_found_through_users() {
    let pattern = r#"pdl.pattern : benefit(1) {
        %t = type  %x = operand
        %a = operation "u.a"(%x : :v) -> (%t : :t)
        %v = result 0 of %a
        %b = operation "u.b"(%v : :v) -> (%t : :t)
        %w = result 0 of %b
        %c = operation "u.c"(%w, %x : :v, :v)
        rewrite %a { %n = operation "u.hit"(%x : :v)  erase %c  erase %b  erase %a }
      }"#;
    let body = r#"%a = "u.a"(%x) : (i32) -> i32  "u.other"(%x) : (i32) -> ()
                  %b = "u.b"(%a) : (i32) -> i32  "u.c"(%b, %x) : (i32, i32) -> ()"#;
    assert_eq!(rewrite(pattern, body), "hit(x) other(x)");
    assert_contains(&rewrite(pattern, &body.replace("%b, %x", "%b, %y")), "c(b#0,y)");
}

#[test]
fn roots_that_share_a_value_may_share_an_empty_range_too() {
    let pattern = r#"pdl.pattern : benefit(1) {
        %t = type  %xs = operands  %x = operand
        %inner = operation "u.inner"(%xs : :vs) -> (%t : :t)
        %v = result 0 of %inner
        %a = operation "u.a"(%v, %x : :v, :v)
        %b = operation "u.b"(%x, %xs : :v, :vs)
        rewrite %a { erase %a  erase %b }
      }"#;
    let body = r#"%v = "u.inner"() : () -> i32  "u.a"(%v, %x) : (i32, i32) -> ()  "u.b"(%x) : (i32) -> ()"#;
    assert_eq!(rewrite(pattern, body), "inner()->i32");
}

#[test]
fn result_types_are_inferred_or_taken_from_what_is_replaced() {
    let pattern = r#"pdl.pattern : benefit(1) {
        %x = operand  %ts = types
        %r = operation "u.a"(%x : :v) -> (%ts : :ts)
        rewrite %r {
          %open = type
          %sum = operation "arith.addi"(%x, %x : :v, :v) -> (%open : :t)
          %s = result 0 of %sum
          %both = range %s, %x : :v, :v
          %copy = operation "u.copy"(%both : :vs) -> (%open : :t)
          %n = operation "u.new"
          replace %r with %n
        }
      }"#;
    let result =
        rewrite(pattern, r#"%r:2 = "u.a"(%x) : (i32) -> (i1, f32)  "u.sink"(%r#1) : (f32) -> ()"#);
    assert_eq!(result, "addi(x,x)->i32 copy(addi#0,x)->i32 new()->i1,f32 sink(new#1)");
}

#[test]
fn a_loaded_pattern_may_change_a_type() {
    let pattern = r#"pdl.pattern : benefit(1) {
        %t = type  %x = operand
        %r = operation "u.cast"(%x : :v) -> (%t : :t)
        rewrite %r { replace %r with (%x : :v) }
      }"#;
    assert_eq!(
        rewrite(pattern, r#"%c = "u.cast"(%z) : (f32) -> i32  "u.sink"(%c) : (i32) -> ()"#),
        "sink(z)"
    );
}

#[test]
fn new_ops_get_the_locations_of_all_matched_ops() {
    let pattern = hit(
        r#"%t = type  %s = operation "u.s" -> (%t : :t)  %v = result 0 of %s  %r = operation "u.a"(%v : :v)"#,
        "",
    );
    let cx = context();
    let mut module =
        function(&cx, r#"%s = "u.s"() : () -> i32 loc("s")  "u.a"(%s) : (i32) -> () loc("a")"#);
    Greedy::new(load(&cx, &Natives::new(), &pattern)).run(&mut module).unwrap();
    let built = module.walk().find(|op| op.name() == "u.hit").unwrap();
    assert_eq!(built.location().to_string(), r#"loc(fused["a", "s"])"#);
}

drr::rules! {
    struct Compiled;

    #[benefit(+1)]
    rule compiled: "u.a"() => { "u.compiled"(); erase };
}

#[test]
fn benefits_hold_across_sets_and_can_be_changed() {
    let cx = context();
    let patterns = load(
        &cx,
        &Natives::new(),
        &(rename("low", 1, "u.a", "u.low") + &rename("high", 3, "u.a", "u.high")),
    );
    let run = |change: fn(Greedy<_>) -> Greedy<_>| {
        let mut module = function(&cx, r#""u.a"() : () -> ()"#);
        change(Greedy::new((Compiled, &patterns as &dyn drr::RuleSet))).run(&mut module).unwrap();
        outline(&module)
    };
    assert_eq!(run(|driver| driver), "high()");
    assert_eq!(run(|driver| driver.disable("high")), "compiled()");
    assert_eq!(run(|driver| driver.benefit("low", 4)), "low()");
}

#[test]
fn both_forms_load_alike() {
    let cx = context().with(drr_pdl::pdl::Dialect);
    let text = include_str!("../../data/pdl/every_op.mlir");
    let module = Module::parse(&cx, text).unwrap();
    assert_eq!(module.to_string(), text);
    let natives = super::natives::for_every_op();
    let generic = Patterns::parse(&cx, &natives, &module.generic().to_string()).unwrap();
    assert_eq!(
        generic.disassemble(),
        Patterns::from_module(&module, &natives).unwrap().disassemble()
    );
}

#[test]
fn fifty_thousand_patterns_are_one_set() {
    const COUNT: usize = 50_000;
    let mut text = String::new();
    for index in 0..COUNT {
        let matching = format!(
            r#"%k = attribute = {index}  %r = operation "u.a{}" {{"k" = %k}}"#,
            index % 2 * index
        );
        writeln!(text, "{}", hit(&matching, "").replace("u.hit", &format!("u.hit{index}")))
            .unwrap();
    }
    let picked = [0, 1, 32_767, 32_768, 33_001, COUNT - 2, COUNT - 1];
    let body =
        picked.map(|index| format!(r#""u.a{}"() {{k = {index}}} : () -> ()"#, index % 2 * index));
    let cx = context();
    let patterns = Patterns::parse(&cx, &Natives::new(), &text).unwrap();
    assert_eq!(
        apply(&cx, patterns, &body.join("\n")),
        picked.map(|index| format!("hit{index}()")).join(" ")
    );
}

fn chain(depth: usize) -> String {
    let link = |at: usize| {
        format!(
            r#"%o{at} = operation "u.a"(%v{at} : :v) -> (%t : :t)  %v{} = result 0 of %o{at} "#,
            at + 1
        )
    };
    let links: String = (0..depth - 1).map(link).collect();
    hit(
        &format!(
            r#"%t = type  %v0 = operand {links} %r = operation "u.root"(%v{} : :v)"#,
            depth - 1
        ),
        "",
    )
}

#[test]
fn depth_and_size_are_limited() {
    load(&context(), &Natives::new(), &chain(MAX_PATTERN_DEPTH));
    assert_contains(
        &load_error(&Natives::new(), &chain(MAX_PATTERN_DEPTH + 1)),
        "nests more than 128 deep",
    );
    assert_contains(
        &load_error(&Natives::new(), &chain(2_100)),
        "more than 10000 ops and operands",
    );
}

#[test]
fn meaningless_patterns_are_errors_at_their_place() {
    let cases = [
        (
            hit("%r = operation \"u.a\"\n%b = operation \"u.b\"", ""),
            "2:6: error: this op shares no value",
        ),
        (
            hit("%r = operation \"u.a\"\n%x = operand", "(%x : :v)"),
            "2:6: error: nothing that it matches or builds gives",
        ),
        (hit("%r = operation \"u.a\"\n%v = result -1 of %r", "(%v : :v)"), "cannot be negative"),
        (
            hit("%r = operation \"u.a\"\n\"u.b\"() : () -> ()", ""),
            "2:1: error: 'u.b' cannot stand in a pattern",
        ),
        ("pdl.pattern @p : benefit(1) { rewrite {} }".to_owned(), "pattern `p`: it matches no op"),
        ("func.func private @f()".to_owned(), "there are ops here, but no 'pdl.pattern'"),
        (rename("p", 1, "u.a", "u.b").replace("benefit(1)", "benefit(-1)"), "not negative"),
    ];
    for (text, message) in cases {
        assert_contains(&load_error(&Natives::new(), &text), message);
    }
}

#[test]
fn patterns_belong_to_their_context() {
    let cx = drr::Context::new().with(drr_dialects::func::Dialect);
    let driver = Greedy::new(load(&cx, &Natives::new(), &rename("p", 1, "arith.addi", "u.b")));
    assert_eq!(driver.run(&mut function(&context(), "")).unwrap_err(), RewriteError::OtherContext);
    let cx = cx.with(drr_dialects::arith::Dialect);
    assert_eq!(
        driver.run(&mut function(&cx, "")).unwrap_err(),
        RewriteError::MissingDialect("arith")
    );
}

#[test]
fn a_pattern_for_any_op_meets_each_module_but_one_that_holds_the_program() {
    let pattern = r#"pdl.pattern : benefit(1) { %k = attribute  %r = operation {"u.k" = %k}  rewrite %r { erase %r } }"#;
    let cx = context();
    let modules_left = |text: &str| {
        let mut module = Module::parse(&cx, text).unwrap();
        Greedy::new(load(&cx, &Natives::new(), pattern)).run(&mut module).unwrap();
        module.walk().count()
    };
    assert_eq!(modules_left("module { module attributes {u.k} {}  module {} }"), 2);
    assert_eq!(
        modules_left("module { module attributes {u.k} { module attributes {u.k} {} } }"),
        2
    );
}
