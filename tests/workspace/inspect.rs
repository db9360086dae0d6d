//! Explaining, tracing, statistics and pictures, mostly through the command line.

use std::process::ExitCode;

use drr::inspect::{Observer, Outcome};
use drr::{Context, Greedy, Module, OpId, Rewriter, Rule, RuleSet, ValueId};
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

drr::rules! {
    use drr_dialects::arith::*;

    struct Parts;
    #[bytecode]
    struct BytecodeParts;

    pattern Twice(x) = MulI(x, 2);
    pattern Odd(c: drr::Int) = Int(c) if c.to_u128() % 2 == 1;

    rule named: SubI(Twice(x), _) => x;
    rule named_guard: SubI(MulI(x, Odd(_c)), _) => x;
    rule second_condition: SubI(MulI(x, Int(c)), y) if x != y && c.is_one() && y.has_one_use() => x;
    rule question: SubI(MulI(x, Int(c)), _) => ShLI(x, Int(c.exact_log2()?));
    rule furthest: SubI(XOrI(x, _) | MulI(AddI(x: i8, _), _), _) => x;
    rule second_root: a @ SubI(x, y), b @ DivSI(x, y) => { replace a with x; replace b with y; };
}

#[test]
fn explains_down_to_the_part_that_fails() {
    let explained = opt(Parts, "--explain 7", PROGRAM);
    assert_eq!(explained, opt(BytecodeParts, "--explain 7", PROGRAM));
    insta::assert_snapshot!(explained.1);
}

drr::dialect! {
    #[constants(arith)]
    pub mod lanes {
        #[verify(|op: lanes::Shift<'_>| op.by() < 16)]
        op Shift<T>(input: T) { by: i64 } -> T;
        op Most<T>(first: T, others: [T]) -> T;
        op Sum<T>(terms: [T], bias: Option<T>) -> T;
    }
}

drr::rules! {
    use self::lanes::*;

    struct Lanes;
    #[bytecode]
    struct BytecodeLanes;

    rule too_far: Shift(Shift(x) { by: a }) { by: b } => Shift(x) { by: a + b };
    rule too_far_later: Shift(Shift(x) { by: a }) { by: b } => Shift(Most(Shift(x) { by: a - b }, [])) { by: 2 * a };
    rule alone: Most(x, []) => x;
    rule one_term: Sum([x], _) => x;
    rule no_bias: Sum([x, ..], None) => x;
    rule helped: Most(x, [y, _]) => decline(x, Sum([x, y], None), { usize::from(y.is_used()) });
    rule too_large: Most(x, [_, _]) => Sum([x, Int(1 << 20)], None);
    rule by_result: Most(_, [s @ Shift(x), _]) if !s.result.is_used() => x;
}

fn decline(_: &mut drr::Builder, _: ValueId, _: ValueId, _: usize) -> Option<ValueId> {
    None
}

#[test]
fn explains_groups_and_what_rust_code_computes() {
    let program = r#"%x = "demo.source"() : () -> i16
      %0 = "lanes.shift"(%x) <{by = 9}> : (i16) -> i16
      %1 = "lanes.shift"(%0) <{by = 8}> : (i16) -> i16
      %2 = "lanes.most"(%x, %0, %1) : (i16, i16, i16) -> i16
      %3 = "lanes.sum"(%x, %0, %1) <{operandSegmentSizes = array<i32: 2, 1>}> : (i16, i16, i16) -> i16"#;
    let module = Module::parse(&Context::new().with(lanes::Dialect), program).unwrap();
    let mut all = String::new();
    for op in module.body().unwrap().ops().skip(2) {
        let explained = Greedy::new(Lanes).explain(op).unwrap();
        assert_eq!(explained, Greedy::new(BytecodeLanes).explain(op).unwrap());
        all += &format!("{explained}\n");
    }
    insta::assert_snapshot!(all);
}

const MATCHER: &str = r#"pdl_interp.func @matcher(%root: !pdl.operation) {
  pdl_interp.switch_operation_name of %root to ["arith.subi", "arith.addi"](^sub, ^add) -> ^end
^sub:
  %x = pdl_interp.get_operand 0 of %root
  %y = pdl_interp.get_operand 1 of %root
  pdl_interp.are_equal %x, %y : !pdl.value -> ^same, ^other
^same:
  pdl_interp.record_match @rewriters::@same(%root : !pdl.operation) : benefit(3), loc([%root]) -> ^other
^other:
  %source = pdl_interp.get_defining_op of %x : !pdl.value
  pdl_interp.check_operation_name of %source is "arith.addi" -> ^sum, ^any
^sum:
  pdl_interp.record_match @rewriters::@of_sum(%root : !pdl.operation) : benefit(2), loc([%root]) -> ^any
^any:
  pdl_interp.record_match @rewriters::@idle(%root : !pdl.operation) : benefit(1), loc([%root]) -> ^end
^add:
  pdl_interp.record_match @rewriters::@elsewhere(%root : !pdl.operation) : benefit(1), loc([%root]) -> ^end
^end:
  pdl_interp.finalize
}
module @rewriters {
  pdl_interp.func @same(%op: !pdl.operation) { pdl_interp.finalize }
  pdl_interp.func @of_sum(%op: !pdl.operation) { pdl_interp.finalize }
  pdl_interp.func @idle(%op: !pdl.operation) { pdl_interp.finalize }
  pdl_interp.func @elsewhere(%op: !pdl.operation) { pdl_interp.finalize }
}
"#;

/// A rule for `arith.subi`, with a name that a terminal would obey.
struct ByHand(fn() -> Option<()>);

impl Rule for ByHand {
    fn name(&self) -> &str {
        "by\x1b[2J\nhand"
    }

    fn root(&self) -> Option<&str> {
        Some("arith.subi")
    }

    fn rewrite(&self, _: OpId, _: &mut Rewriter) -> Option<()> {
        self.0()
    }
}

#[test]
fn explains_rules_that_have_no_pattern() {
    let cx = context();
    let matcher = drr_pdl::Patterns::parse(&cx, &drr_pdl::Natives::standard(), MATCHER).unwrap();
    let module = Module::parse(&cx, PROGRAM).unwrap();
    let op = module.walk().find(|op| op.name() == "arith.subi").unwrap();
    insta::assert_snapshot!(Greedy::new((&matcher, ByHand(|| None))).explain(op).unwrap());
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
fn traces_what_the_driver_does_by_itself() {
    let program = "func.func @f(%x: i8) -> i8 {
      %two = arith.constant 2 : i8
      %again = arith.constant 2 : i8
      %four = arith.muli %two, %again : i8
      cf.br ^next(%four : i8)
    ^next(%y: i8):
      %0 = arith.subi %x, %y : i8
      return %0 : i8
    ^never:
      return %x : i8
    }";
    let (_, out, log) = opt((), "--trace", program);
    assert_eq!(out, opt((), "--threads 1", program).1);
    insta::assert_snapshot!(log);
}

#[test]
fn a_trace_outlasts_a_panic() {
    let tool = drr_opt::Tool::new("opt").rules("set", (Static, ByHand(|| panic!("a bug"))));
    let mut log = Vec::new();
    let run =
        || tool.run(["--rules=set", "--trace"], &mut PROGRAM.as_bytes(), &mut vec![], &mut log);
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_err());
    assert!(String::from_utf8(log).unwrap().contains("#1 `add_consts`"));
}

#[test]
fn names_and_strings_stay_text() {
    let program = "func.func @f(%x: i8) -> i8 {
      %0 = \"a.\\1B[2J\\0A\"(%x) {k = \"\\1B\", o = #a.b<\"\x1b\u{202e}\">} : (i8) -> i8 loc(\"\\1B[1m\\0A\":1:1)
      %1 = arith.subi %0, %x {o = #a.b<\"\x1b\u{202e}\">} : i8
      %2 = arith.subi %1, %1 : i8
      return %2 : i8
    }";
    for args in
        ["--explain 2", "--explain 3", "--emit dot", "--emit matcher-dot", "--trace --stats"]
    {
        let args = format!("--allow-unregistered-dialect {args}");
        let (succeeded, out, log) = opt((Static, ByHand(|| None)), &args, program);
        let shown = if log.is_empty() { out } else { log };
        assert!(
            succeeded && !shown.contains(['\x1b', '\u{202e}']) && !shown.contains("\nhand"),
            "{args}: {shown}"
        );
    }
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

#[test]
fn notes_what_keeps_all_rules_from_an_op() {
    let program = "func.func @f(%x: i8) -> i8 {
      %c = arith.constant 1 : i8
      %0 = arith.subi %c, %c : i8
      %1 = arith.subi %x, %x : i8
      return %0 : i8
    ^never:
      %2 = arith.subi %x, %x : i8
      return %2 : i8
    }";
    for (line, note) in [(3, "is folded"), (4, "is removed"), (7, "no branch leads")] {
        let (_, out, _) = opt(Static, &format!("--explain {line}"), program);
        assert!(out.lines().nth(1).is_some_and(|second| second.contains(note)), "{out}");
    }
}

#[test]
fn counts_a_family_on_one_line() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Family;

        for Op in [AddI, OrI, XOrI] {
            rule neutral: Op(x, 0) => x;
        }
    }
    let (_, _, log) = opt(Family, "--stats", PROGRAM);
    assert!(log.ends_with("removed\n        1  neutral (never for 2 of its 3 members)\n"), "{log}");
}

#[test]
fn flags_about_rules_need_some() {
    for flag in ["--explain=4", "--trace", "--stats", "--max-rewrites=1", "--emit=matcher-dot"] {
        let mut log = Vec::new();
        let code =
            drr_opt::Tool::new("opt").run([flag], &mut PROGRAM.as_bytes(), &mut vec![], &mut log);
        assert!(
            code == ExitCode::FAILURE && String::from_utf8(log).unwrap().contains("needs rules")
        );
    }
}

#[test]
fn exports_for_the_types_that_are_given() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Literal;

        rule add_zero: AddI(x, 0) => x;
    }
    let (_, out, _) = opt(Literal, "--emit pdl --pdl-type i16", "");
    assert!(out.contains("0 : i16") && !out.contains("native"), "{out}");
    let (succeeded, _, log) = opt(Literal, "--emit pdl --pdl-type int", "");
    assert!(!succeeded && log.contains("invalid type 'int'"), "{log}");
}

/// `mlir-pdll` writes each nested op so.
#[test]
fn explains_which_range_of_operands_fails() {
    let text = r#"pdl.pattern : benefit(1) {
      %x = operand
      %types = types
      %zero = operation "arith.constant" -> (%types : !pdl.range<type>)
      %rest = results of %zero
      %root = operation "arith.subi"(%x, %rest : !pdl.value, !pdl.range<value>) -> (%types : !pdl.range<type>)
      rewrite %root { replace %root with (%x : !pdl.value) }
    }"#;
    let cx = context();
    let patterns = drr_pdl::Patterns::parse(&cx, &drr_pdl::Natives::standard(), text).unwrap();
    let module = Module::parse(&cx, PROGRAM).unwrap();
    let op = module.walk().find(|op| op.name() == "arith.subi").unwrap();
    let said = Greedy::new(patterns).explain(op).unwrap().to_string();
    assert!(said.contains("for item 0 of operand group 1 of this op, expected"), "{said}");
}
