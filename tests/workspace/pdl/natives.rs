//! Closures that patterns call.

use drr::{AttrId, Attribute, NewOp, Op, OpId, Rewriter, Type, TypeId, Value, ValueId};
use drr_pdl::Natives;

use super::interp::{matcher, with_rewriter};
use super::{apply, assert_contains, context, load, load_error, refusal};

/// Those that `tests/data/pdl/every_op.mlir` names.
pub(super) fn for_every_op() -> Natives {
    Natives::new()
        .constraint("type_of", |value: Value| value.ty().id())
        .constraint("is_used", |op: Op| op.is_used())
        .rewrite("wrap", |rw: &mut Rewriter, values: Vec<ValueId>| {
            rw.build(NewOp::named("u.wrap").operands(values))
        })
        .rewrite("finish", |rw: &mut Rewriter, root: OpId, _: Attribute| rw.erase_op(root))
}

fn natives() -> Natives {
    for_every_op()
        .constraint("is_even", |k: i64| k % 2 == 0)
        .constraint("halve", |k: Attribute, ty: Type| {
            let half = k.context().i64_attr(k.as_int()?.to_i128() as i64 / 2);
            Some((half.id(), vec![ty.id(); 2]))
        })
        .constraint("users", |values: Vec<Value>| {
            values.iter().flat_map(|it| it.users()).map(Op::id).collect::<Vec<_>>()
        })
        .constraint("broken", |name: &str| Err::<(), _>(format!("no target {name}")))
        .expression("double", |k: Attribute| Some(k.context().i64_attr(k.as_i64()? * 2).id()))
        .rewrite("decline", |rw: &mut Rewriter| {
            rw.build(NewOp::named("u.trace"));
            None::<()>
        })
        .rewrite("tag", |rw: &mut Rewriter, op: OpId, types: Vec<TypeId>, value: AttrId| {
            rw.set_attr(op, &format!("n{}", types.len()), value);
        })
}

fn pattern(constraints: &str, rewrite: &str) -> String {
    format!(
        r#"pdl.pattern @p : benefit(1) {{
             %t = type  %x = operand : %t  %k = attribute
             %r = operation "u.a"(%x : :v) {{"k" = %k}}
             {constraints}
             rewrite %r {rewrite}
           }}"#
    )
}

const BODY: &str = r#""u.a"(%x) {k = 6} : (i32) -> ()  "u.a"(%y) {k = 3} : (i32) -> ()  "u.a"(%z) {k = "s"} : (f32) -> ()"#;
const ERASE: &str = "{ erase %r }";

fn run(text: &str) -> String {
    let cx = context();
    apply(&cx, load(&cx, &natives(), text), BODY).replace(" : i64", "")
}

#[test]
fn an_expression_computes_without_a_rewriter_and_may_decline() {
    let rewrite = r#"{ %twice = apply_native_rewrite "double"(%k : :a) : :a
        %new = operation "u.b"(%x : :v) {"k" = %twice}  erase %r }"#;
    assert_eq!(run(&pattern("", rewrite)), r#"b(x){k = 12} b(y){k = 6} a(z){k = "s"}"#);
}

#[test]
fn a_constraint_decides_and_may_be_negated() {
    let even = r#"apply_native_constraint "is_even"(%k : :a)"#;
    assert_eq!(run(&pattern(even, ERASE)), r#"a(y){k = 3} a(z){k = "s"}"#);
    assert_eq!(run(&pattern(&format!("{even} {{isNegated = true}}"), ERASE)), "a(x){k = 6}");

    let even = r#"%k = i.get_attribute "k" of %r  i.apply_constraint "is_even"(%k : :a)"#;
    assert_eq!(
        run(&matcher(&format!("{even} -> ^yes, ^no"))),
        r#"hit() a(y){k = 3} a(z){k = "s"}"#
    );
    assert_eq!(
        run(&matcher(&format!("{even} {{isNegated = true}} -> ^yes, ^no"))),
        "a(x){k = 6} hit() hit()"
    );
}

#[test]
fn results_of_constraints_feed_constraints_and_the_rewrite() {
    let constraints = r#"%h, %ts = apply_native_constraint "halve"(%k, %t : :a, :t) : :a, :ts
                         apply_native_constraint "is_even"(%h : :a) {isNegated = true}"#;
    let rewrite = r#"{ %n = operation "u.half" -> (%ts : :ts)  apply_native_rewrite "tag"(%n, %ts, %h : :op, :ts, :a)  erase %r }"#;
    assert_eq!(
        run(&pattern(constraints, rewrite)),
        r#"half(){n2 = 3}->i32,i32 half(){n2 = 1}->i32,i32 a(z){k = "s"}"#
    );

    let tests = r#"%v = i.get_operands of %r : :vs
        %users = i.apply_constraint "users"(%v : :vs) : :ops -> ^each, ^no
        ^each: i.foreach %user : :op in %users { i.are_equal %user, %r : :op -> ^next, ^other ^next: i.continue ^other: i.finalize } -> ^yes"#;
    assert_eq!(run(&matcher(tests)), "hit() hit() hit()");
}

#[test]
fn a_result_of_a_constraint_can_be_matched_against() {
    let text = r#"pdl.pattern : benefit(1) {
        %x = operand
        %t = apply_native_constraint "type_of"(%x : :v) : :t
        %r = operation "u.a"(%x : :v) -> (%t : :t)
        rewrite %r { erase %r }
      }"#;
    let cx = context();
    assert_eq!(
        apply(
            &cx,
            load(&cx, &natives(), text),
            r#""u.a"(%x) : (i32) -> i32  "u.a"(%x) : (i32) -> i1"#
        ),
        "a(x)->i1"
    );
}

#[test]
fn a_rewrite_can_be_native() {
    assert_eq!(run(&pattern("", r#"with "finish"(%k : :a)"#)), "");
    let rewriter = r#"%v = i.get_operands of %r : :vs  %n = i.apply_rewrite "wrap"(%v : :vs) : :op  i.erase %r"#;
    assert_eq!(run(&with_rewriter(" i.branch ^yes", rewriter)), "wrap(x) wrap(y) wrap(z)");
}

#[test]
fn a_rewrite_that_declines_leaves_no_trace() {
    let untouched = r#"a(x){k = 6} a(y){k = 3} a(z){k = "s"}"#;
    assert_eq!(
        run(&pattern("", r#"{ %n = operation "u.n"  erase %r  apply_native_rewrite "decline" }"#)),
        untouched
    );
    assert_eq!(
        run(&with_rewriter(" i.branch ^yes", r#" i.erase %r  i.apply_rewrite "decline""#)),
        untouched
    );
}

#[test]
fn an_error_in_a_native_names_the_rule() {
    let cx = context();
    let interp = matcher(
        r#"%k = i.get_attribute "k" of %r  i.apply_constraint "broken"(%k : :a) -> ^yes, ^no"#,
    );
    for (text, rule) in
        [(pattern(r#"apply_native_constraint "broken"(%k : :a)"#, ERASE), "p"), (interp, "only")]
    {
        assert_contains(
            &refusal(&cx, load(&cx, &natives(), &text), BODY),
            &format!("rule `{rule}` at 'u.a': no target s"),
        );
    }
}

#[test]
fn an_unknown_name_or_a_wrong_signature_is_an_error_at_load() {
    let cases = [
        (
            pattern(r#"apply_native_constraint "is_evn"(%k : :a)"#, ERASE),
            r#"4:14: error: pattern `p`: no native constraint named "is_evn""#,
        ),
        (pattern("", r#"with "is_even""#), r#"no native rewrite named "is_even""#),
        (
            pattern(r#"apply_native_constraint "is_even"(%x : :v)"#, ERASE),
            r#""is_even" is called as (!pdl.value) -> (), but registered as (!pdl.attribute) -> ()"#,
        ),
        (
            pattern(r#"apply_native_constraint "type_of"(%x : :v)"#, ERASE),
            "but registered as (!pdl.value) -> (!pdl.type)",
        ),
        (
            matcher(r#" i.branch ^yes ^dead: i.apply_rewrite "gone"  i.finalize"#),
            r#"no native rewrite named "gone""#,
        ),
    ];
    for (text, message) in cases {
        assert_contains(&load_error(&natives(), &text), message);
    }
}
