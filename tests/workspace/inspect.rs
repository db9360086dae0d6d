//! Explaining, tracing, statistics and pictures, mostly through the command line.

use std::process::ExitCode;

use drr::inspect::{Observer, Outcome};
use drr::{Context, Greedy, Module, RuleSet};
use drr_dialects::{arith, func};

drr::rules! {
    use drr_dialects::arith::*;

    struct Static;
    #[bytecode]
    struct Bytecode;

    rule add_zero: AddI(x, 0) => x;
    rule add_consts: AddI(AddI(x, Int(a)), Int(b)) => AddI(x, Int(a + b));
    rule add_self: AddI(x: i64, x) => ShLI(x, 1);
    rule mul_shift: MulI(x, Int(c)) if let Some(n) = c.exact_log2() => ShLI(x, Int(n));
    rule sub_self: SubI(x, x) => 0;
    rule narrow_xor: XOrI(ExtUI(x), ExtUI(y)) => ExtUI(XOrI(x, y));
    rule undo_ext: TruncI(ExtUI(x)) => x;
    rule widen: TruncI(#[one_use] ExtUI(x)) => ExtUI(x);
    rule equal: CmpI(x, x) { predicate: Eq } => true;
}

const PROGRAM: &str = "func.func @f(%x: i32, %a: i8, %b: i16) -> (i32, i32, i4, i1) {
  %c0 = arith.constant 0 : i32
  %c6 = arith.constant 6 : i32
  %0 = arith.addi %x, %c6 : i32
  %1 = arith.addi %0, %c0 : i32
  %2 = arith.muli %1, %c6 : i32
  %3 = arith.subi %2, %0 : i32
  %4 = arith.extui %a : i8 to i32
  %5 = arith.extui %b : i16 to i32
  %6 = arith.xori %4, %5 : i32
  %7 = arith.trunci %5 : i32 to i4
  %8 = arith.cmpi ult, %x, %x : i32
  %9 = arith.subi %6, %6 : i32
  return %3, %9, %7, %8 : i32, i32, i4, i1
}
";

const PATTERNS: &str = r#"pdl.pattern @sub_of_sum : benefit(1) {
  %x = operand
  %y = operand
  %t = type
  %sum = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %r = result 0 of %sum
  %root = operation "arith.subi"(%r, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}
"#;

/// Whether it succeeded, its output, and its log.
fn opt(rules: impl RuleSet + 'static, args: &str, input: &str) -> (bool, String, String) {
    let tool = drr_opt::Tool::new("opt").rules("set", rules);
    let (args, mut out, mut log) =
        (["--rules", "set"].into_iter().chain(args.split(' ')), vec![], vec![]);
    let code = tool.run(args, &mut input.as_bytes(), &mut out, &mut log);
    (code == ExitCode::SUCCESS, String::from_utf8(out).unwrap(), String::from_utf8(log).unwrap())
}

fn context() -> Context {
    Context::new().with(func::Dialect).with(arith::Dialect)
}

#[test]
fn explains_alike_for_both_back_ends() {
    let mut all = String::new();
    for place in ["4", "5", "6:12", "7", "8", "10", "11", "12"] {
        let args = format!("--explain {place}");
        let explained = opt(Static, &args, PROGRAM);
        assert_eq!(explained, opt(Bytecode, &args, PROGRAM));
        all += &explained.1;
    }
    insta::assert_snapshot!(all);
}

#[test]
fn explains_loaded_patterns() {
    let cx = context();
    let patterns = drr_pdl::Patterns::parse(&cx, &drr_pdl::Natives::standard(), PATTERNS).unwrap();
    let module = Module::parse(&cx, PROGRAM).unwrap();
    let op = module.walk().find(|op| op.name() == "arith.subi").unwrap();
    insta::assert_snapshot!(
        Greedy::new((patterns, Static)).disable("sub_self").explain(op).unwrap()
    );
}

#[test]
fn explaining_agrees_with_the_driver_on_the_winner() {
    let mut module = Module::parse(&context(), PROGRAM).unwrap();
    let driver = Greedy::new(Static).benefit("add_zero", 9);
    let op = module.walk().filter(|op| op.name() == "arith.addi").nth(1).unwrap();
    let attempts = driver.explain(op).unwrap().attempts;
    assert_eq!((attempts[0].rule.as_str(), &attempts[0].outcome), ("add_zero", &Outcome::Fires));
    assert_eq!(attempts[1].outcome, Outcome::LosesTo("add_zero".to_owned()));

    let mut fired = Vec::new();
    let observer = Observer::new().listener(|event| fired.extend(event.rule().map(str::to_owned)));
    driver.run_observed(&mut module, observer).unwrap();
    assert_eq!(fired, ["add_zero", "sub_self"]);
}

#[test]
fn refuses_a_place_without_an_op() {
    for place in ["99", "0", "1:x"] {
        let (succeeded, out, log) = opt(Static, &format!("--explain {place}"), PROGRAM);
        assert!(!succeeded && out.is_empty() && log.contains("error"), "{place}: {log}");
    }
}

#[test]
fn traces_and_counts_without_changing_the_result() {
    let (_, out, log) = opt(Static, "--trace --stats", PROGRAM);
    assert_eq!(out, opt(Static, "--threads 1", PROGRAM).1);
    assert_eq!(log, opt(Bytecode, "--trace --stats", PROGRAM).2);
    insta::assert_snapshot!(log);
}

#[test]
fn stops_after_so_many_rewrites() {
    for (limit, expected) in [(0, "0 rewrites"), (1, "1 rewrite,"), (9, "2 rewrites")] {
        let (_, _, log) = opt(Static, &format!("--stats --max-rewrites {limit}"), PROGRAM);
        assert!(log.starts_with(expected), "{log}");
    }
}

#[test]
fn draws_programs_with_their_strings_escaped() {
    let program = r#"func.func @"a\"];&lt;\n"(%c: i1, %x: i8) -> i8 {
      cf.cond_br %c, ^done(%x : i8), ^other
    ^other:
      %0 = scf.if %c -> i8 {
        %1 = arith.addi %x, %x {note = "\\N"} : i8
        scf.yield %1 : i8
      } else {
        scf.yield %x : i8
      }
      cf.br ^done(%0 : i8)
    ^done(%y: i8):
      return %y : i8
    }"#;
    insta::assert_snapshot!(opt((), "--emit dot", program).1);
}

#[test]
fn draws_plans() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Two;

        rule add_zero: AddI(x, 0) => x;
        rule by_name: AddI(x, y) | OrI(x, y) if x.ty().to_string() != "\"i1\"" => XOrI(x, y);
    }
    insta::assert_snapshot!(opt(Two, "--emit matcher-dot", "").1);
}
