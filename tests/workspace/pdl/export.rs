//! Rules written as `pdl`, and run from that text here and by MLIR.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::process::{Command, Stdio};

use drr::{Context, Greedy, Int, Module, RuleSet, Type};
use drr_pdl::{Export, Natives, Patterns, export, export_for_types};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{apply, assert_contains};

drr::dialect! {
    /// Only the ops named `Root..` are roots of rules, so that the order of rewriting does not matter.
    pub mod net {
        enum Mode { Fast, Exact }

        op Neg<T>(x: T) -> T;
        op Cast(x: Any) { mode: Mode = Mode::Fast } -> Any;
        op Pair<T>(x: T) -> (low: T, high: T);
        #[commutative]
        op Mul<T>(a: T, b: T) -> T;
        op Pack(parts: [Any]) -> Any;
        op Out(parts: [Any]) { tag: i64 = 0, note: Option<String> } -> Any;
        op Both<T>(a: T, b: T) -> (first: T, second: T);
        op Padded(before: [Any], x: Any, after: [Any]) -> Any;

        #[commutative]
        op RootAdd<T>(a: T, b: T) -> T;
        op RootSub<T>(a: T, b: T) -> T;
        op RootCall(parts: [Any]) { tag: i64 = 0 } -> Any;
        op RootTwo<T>(x: T) -> (low: T, high: T);
    }
}

drr::rules! {
    use net::*;
    use drr_dialects::arith;

    #[constants(arith)]
    pub(super) struct Plain;
    #[bytecode]
    #[constants(arith)]
    pub(super) struct PlainBytecode;

    rule fused: RootAdd(Mul(a, Neg(b)), c) => Out([a, b, c]) { tag: 1 };
    rule add_zero: RootAdd(x: i32, 0) => x;
    rule negated: RootAdd(Neg(a), b) => Out([b, a]) { tag: 2, note: Some("minus \"a\"") };
    rule add_first: RootAdd(Pair(a).low | Cast(a) { mode: Exact }, _) => Out([a]) { tag: 3 };
    rule sub_self: RootSub(x: i32, x) => -1;
    rule sub_twice: RootSub(n @ Neg(a), n) => Out([a, n]) { tag: 4 };
    rule halves: RootSub(Pair(a).high, Pair(a).low) => Neg(a);
    rule round_trip: RootSub(Cast(Cast(x)), _) => x;
    rule mixed: RootSub(Cast(a), Cast(b)) => Cast(Mul(a, b)) { mode: Exact };
    rule flatten: RootCall([Pack(inner), rest @ ..]) { tag } => Out([..inner, ..rest]) { tag };
    rule two_parts: RootCall([a, "u.other"(b, more @ ..) { k: "s0" }]) { tag: 1 } => "u.built"(a, b, ..more) { k: "v" };
    rule padded: RootCall([Padded(before, x, after)]) { tag: _ } => Out([..after, x, ..before]) { tag: 5 };
    rule pad: RootCall([x: f32, y]) { tag: _ } => Padded([x, y], x, []);
    rule unwrap: "u.root"(Neg(x) | Cast(x)) => x;
    rule typed: "u.root"(Pack([x: i32, _])) => Mul(x, 1);
    rule rename: "u.root"(x, y) => "u.renamed"(y, x);
    rule both: RootTwo(Mul(a, b)) => Both(a, b);
    rule swapped: RootTwo(Neg(a)) => { let p = Pair(a); (p.high, p.low) };
}

pub(super) fn context() -> Context {
    super::context().with(net::Dialect)
}

/// A function in which roots use other ops, and sinks use roots.
pub(super) fn program(seed: u8) -> String {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut values = vec![("%x".to_owned(), "i32"), ("%y".to_owned(), "f32")];
    let mut text = String::from("func.func @f(%x: i32, %y: f32) {\n");
    for index in 0..600 {
        let recent = &values[values.len().saturating_sub(5)..];
        let [a, mut b, c] = [(); 3].map(|()| recent[rng.random_range(0..recent.len())].clone());
        let (any, tag) = (["i32", "f32"][rng.random_range(0..2)], rng.random_range(0..2));
        let (kind, other) = (rng.random_range(0..18), b.clone());
        if b.1 != a.1 {
            b = a.clone();
        }
        let (ty, none) = (a.1, String::new());
        let (name, operands, fields, types) = match kind {
            0 | 1 => ("net.neg", vec![a], none, vec![ty]),
            2 | 3 => (
                "net.cast",
                vec![a],
                format!("<{{mode = #net.mode<{}>}}>", ["fast", "exact"][tag]),
                vec![any],
            ),
            4 => ("net.pair", vec![a], none, vec![ty, ty]),
            5 => ("net.mul", vec![a, b], none, vec![ty]),
            6 if tag == 0 => ("net.pack", vec![a, other], none, vec![any]),
            6 => (
                "net.padded",
                vec![a, other, c],
                "<{operandSegmentSizes = array<i32: 2, 1, 0>}>".to_owned(),
                vec![any],
            ),
            7 => ("u.other", vec![a, other], format!("{{k = \"s{tag}\"}}"), vec![any]),
            8 => ("arith.constant", vec![], format!("<{{value = {tag} : i32}}>"), vec!["i32"]),
            9 | 10 => ("net.root_add", vec![a, b], none, vec![ty]),
            11 | 12 => ("net.root_sub", vec![a, b], none, vec![ty]),
            13 | 14 => (
                "net.root_call",
                [a, other][..kind - 12].to_vec(),
                format!("<{{tag = {tag}}}>"),
                vec![any],
            ),
            15 | 16 => ("u.root", [a, other][..kind - 14].to_vec(), none, vec![any; 1 + tag]),
            _ => ("net.root_two", vec![a], none, vec![ty, ty]),
        };
        let results: Vec<_> =
            types.iter().enumerate().map(|(at, ty)| (format!("%v{index}#{at}"), *ty)).collect();
        let apply = |name: &str, fields: &str, operands: &[(String, &str)]| {
            let (names, types): (Vec<_>, Vec<_>) = operands.iter().cloned().unzip();
            format!("\"{name}\"({}) {fields} : ({})", names.join(", "), types.join(", "))
        };
        text += &format!(
            "%v{index}:{} = {} -> ({})\n",
            types.len(),
            apply(name, &fields, &operands),
            types.join(", ")
        );
        if name.contains("root") {
            text += &format!("{} -> ()\n", apply("u.sink", "", &results));
        } else {
            values.extend(results);
        }
    }
    text + "return\n}\n"
}

/// What reaches each sink, whatever the order and the sharing of the ops on the way.
fn meaning(module: &Module) -> Vec<u64> {
    let (mut hashes, mut sinks) = (HashMap::new(), Vec::new());
    for op in module.walk() {
        let operands: Vec<_> = op
            .operands()
            .map(|it| (it.index(), it.defining_op().map(|op| hashes[&op.id()])))
            .collect();
        let types: Vec<Type<'_>> = op.results().map(drr::Value::ty).collect();
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((
            op.name(),
            op.properties(),
            op.attributes(),
            types,
            operands,
        ));
        hashes.insert(op.id(), hash);
        sinks.extend((op.name() == "u.sink").then_some(hash));
    }
    sinks
}

fn rewritten(cx: &Context, rules: impl RuleSet, program: &str) -> (Vec<u64>, drr::Report) {
    let mut module = Module::parse(cx, program).unwrap();
    let report = Greedy::new(rules).run(&mut module).unwrap();
    (meaning(&module), report)
}

#[test]
fn exported_rules_load_back_and_do_the_same() {
    let cx = context();
    let exported = export(&cx, &Plain).unwrap();
    assert_eq!(exported.natives(), []);
    assert_eq!(exported, export(&cx, &PlainBytecode).unwrap());
    let patterns = Patterns::parse(&cx, &Natives::new(), &exported.to_string()).unwrap();
    let mut fired = std::collections::BTreeSet::new();
    for seed in 0..12 {
        let (expected, report) = rewritten(&cx, Plain, &program(seed));
        assert_eq!(rewritten(&cx, &patterns, &program(seed)).0, expected, "seed {seed}");
        fired.extend(
            report.rules().filter(|(_, count)| *count > 0).map(|(name, _)| name.to_owned()),
        );
    }
    assert_eq!(fired.len(), 18, "only these fired: {fired:?}");
}

drr::rules! {
    use drr_dialects::arith::*;

    struct Arith;

    rule factor: AddI(MulI(a, b), MulI(a, c)) => MulI(a, AddI(b, c));
    rule not_less: XOrI(CmpI(a: i32, b) { predicate: Slt }, true) => CmpI(a, b) { predicate: Sge };
    rule double: MulI(x: i64, 2) => ShLI(x, 1);
}

const ARITH: &str = r#"func.func @f(%a: i32, %b: i32, %c: i32, %w: i64) {
    %true = arith.constant true
    %two = arith.constant 2 : i64
    %ab = arith.muli %b, %a : i32
    %ac = arith.muli %a, %c overflow<nsw> : i32
    %sum = arith.addi %ab, %ac : i32
    %less = arith.cmpi slt, %a, %b : i32
    %not = arith.xori %less, %true : i1
    %double = arith.muli %w, %two : i64
    "u.sink"(%sum, %not, %double) : (i32, i1, i64) -> ()
    return
}"#;

/// What `mlir-opt-22` prints for a text, in generic form.
pub(super) fn mlir_opt(pass: &str, text: &str) -> String {
    let mut mlir = Command::new("mlir-opt-22")
        .args(["--allow-unregistered-dialect", "--mlir-print-op-generic", pass])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    mlir.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = mlir.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn mlir_runs_exported_rules_to_the_same_result() {
    let cx = context();
    let compare = |rules: &dyn RuleSet, exported: &Export, program: &str| {
        let program = Module::parse(&cx, program).unwrap().generic().to_string();
        assert_eq!(exported.natives(), []);
        let text = format!("{exported}\nmodule @ir {{\n{program}\n}}");
        let theirs = Module::parse(&cx, &mlir_opt("--test-pdl-bytecode-pass", &text)).unwrap();
        let (ours, report) = rewritten(&cx, rules, &program);
        assert!(report.rewrites() >= 3);
        assert_eq!(meaning(&theirs), ours);
    };
    let plain = export(&cx, &Plain).unwrap();
    for seed in 0..12 {
        // MLIR sees the segments only of ops that it knows, so to it `net.padded` has none.
        compare(&Plain, &plain, &program(seed).replace("\"net.padded\"", "\"u.padded\""));
    }
    compare(&Arith, &export(&cx, &Arith).unwrap(), ARITH);
    compare(&AnyWidth, &for_widths(&cx), WIDTHS);
}

drr::rules! {
    use drr_dialects::arith::*;

    struct Guarded;

    rule mul_shift: MulI(x, Int(c)) if let Some(n) = c.exact_log2() => ShLI(x, Int(n));
    rule add_zero: AddI(x, 0) => x;
    rule sub_self: SubI(x, x) => 0;
    rule lone: AndI(#[one_use] OrI(x, _), x) => x;
}

#[test]
fn rust_code_becomes_natives_that_are_listed() {
    let cx = context();
    let exported = export(&cx, &Guarded).unwrap();
    insta::assert_snapshot!(exported.to_string().split("module @").next().unwrap());

    let natives = Natives::standard()
        .constraint("mul_shift.0", |c: Int| c.exact_log2().is_some())
        .constraint("mul_shift.1", |ty: Type, c: Int, _: i64| {
            Some(ty.context().int_attr(ty, Int::new(c.width(), c.exact_log2()?.into())?)?.id())
        });
    let patterns = Patterns::parse(&cx, &natives, &exported.to_string()).unwrap();
    let body = r#"%zero = arith.constant 0 : i32  %eight = arith.constant 8 : i32  %six = arith.constant 6 : i32
        %a = arith.muli %eight, %x : i32  %b = arith.muli %y, %six : i32  %c = arith.addi %zero, %b : i32
        %d = arith.subi %c, %c : i32  %or = arith.ori %y, %x : i32  %e = arith.andi %x, %or : i32
        "u.sink"(%a, %c, %d, %e) : (i32, i32, i32, i32) -> ()"#;
    let expected = apply(&cx, Guarded, body);
    assert_contains(&expected, "sink(shli#0,muli#0,constant#0,x)");
    assert_eq!(apply(&cx, patterns, body), expected);
}

drr::rules! {
    use drr_dialects::arith::*;

    struct AnyWidth;

    rule add_zero: AddI(x, 0) => x;
    rule double: MulI(x, 2) => ShLI(x, 1);
    rule same: CmpI(x, x) { predicate: Sle } => true;
    rule mask: AndI(x: Integer, -1) => x;
}

const WIDTHS: &str = r#"func.func @f(%a: i8, %b: index, %v: vector<2xi8>) {
    %two = arith.constant 2 : i8
    %twos = arith.constant dense<2> : vector<2xi8>
    %other = arith.constant 2 : index
    %0 = arith.muli %a, %two : i8
    %1 = arith.muli %twos, %v : vector<2xi8>
    %2 = arith.muli %b, %other : index
    %3 = arith.cmpi sle, %v, %v : vector<2xi8>
    "u.sink"(%0, %1, %2, %3) : (i8, vector<2xi8>, index, vector<2xi1>) -> ()
    return
}"#;

fn for_widths(cx: &Context) -> Export {
    let types = ["i1", "i8", "index", "f32", "vector<2xi8>", "vector<2xi1>"];
    export_for_types(cx, &AnyWidth, &types.map(|ty| cx.parse_type(ty).unwrap().id())).unwrap()
}

#[test]
fn for_known_types_literals_need_no_natives() {
    let cx = context();
    let patterns = Patterns::parse(&cx, &Natives::new(), &for_widths(&cx).to_string()).unwrap();
    let ((expected, _), (found, report)) =
        (rewritten(&cx, AnyWidth, WIDTHS), rewritten(&cx, patterns, WIDTHS));
    assert_eq!((found, report.rewrites()), (expected, 4));
}

drr::rules! {
    use net::*;
    use drr_dialects::cf;

    struct Beyond;

    rule fine: RootAdd(x, x) => x;
    rule last: Pack([_rest @ .., x]) => x;
    rule branch: cf::CondBr(true, yes, _) { on_true } => cf::Br(yes) { dest: on_true };
}

#[test]
fn each_rule_that_pdl_cannot_express_is_named() {
    let error = export(&context(), &Beyond).unwrap_err();
    assert_eq!(error.rules().collect::<Vec<_>>(), ["last", "branch"]);
    assert_contains(
        &error.to_string(),
        "PDL cannot express the rule `branch`: it matches regions or successors",
    );
    assert_contains(&error.to_string(), "export.rs:");

    let loaded = Patterns::parse(&context(), &Natives::new(), "").unwrap();
    assert_contains(
        &export(&context(), &(Plain, loaded)).unwrap_err().to_string(),
        "it is not from `rules!`",
    );
}
