//! What the drivers promise: order of preference, where they look, when they stop, and what they report.

use drr::{Greedy, NewOp, OpId, RewriteError, Rewriter, RuleSet, TypeId, Walk};

use crate::ir::parse;
use crate::rewriter::{ByHand, by_hand};

drr::rules! {
    use drr_dialects::arith::*;
    struct Steps;
    rule add_to_sub: AddI(x, y) => SubI(x, y);
    rule sub_to_xor: SubI(x, y) => XOrI(x, y);
}

drr::rules! {
    use drr_dialects::arith::*;
    #[bytecode] struct Circle;
    rule xor_to_sub: XOrI(x, y) => SubI(x, y);
}

const ADD: &str = "func.func @f(%a: i32, %b: i32) -> i32 {
  %unused = arith.muli %a, %b : i32
  %0 = arith.addi %a, %b : i32
  return %0 : i32
}";

fn replace_with_new(op: OpId, rw: &mut Rewriter) -> Option<()> {
    let new = rw.build(NewOp::named("u.new").results([TypeId::I32]));
    rw.replace_op_with(op, new);
    Some(())
}

fn first_fired<S: RuleSet>(walk: Walk<S>) -> String {
    let report = walk.run(&mut parse(ADD)).unwrap();
    report.rules().find(|(_, count)| *count > 0).map_or("none", |(name, _)| name).to_owned()
}

#[test]
fn benefit_and_then_order_decide_between_macro_and_hand_written_rules() {
    let hand = |benefit| ByHand("hand", "arith.addi", benefit, replace_with_new);
    assert_eq!(first_fired(Walk::new((Steps, hand(1)))), "add_to_sub");
    assert_eq!(first_fired(Walk::new((hand(1), Steps))), "hand");
    assert_eq!(first_fired(Walk::new((Steps, hand(2)))), "hand");
    assert_eq!(first_fired(Walk::new((hand(0), Steps))), "add_to_sub");
    assert_eq!(first_fired(Walk::new((by_hand("arith.addi", |_, _| None), Steps))), "add_to_sub");
    assert_eq!(first_fired(Walk::new((Steps, hand(2))).benefit("add_to_sub", 3)), "add_to_sub");
    assert_eq!(first_fired(Walk::new((Steps, hand(0))).disable("add_to_sub")), "hand");
    assert_eq!(first_fired(Walk::new(Steps).disable("add_to_sub")), "none");
    let unknown = Walk::new(Steps).disable("missing").run(&mut parse(ADD));
    assert_eq!(unknown, Err(RewriteError::UnknownRule("missing".into())));
}

#[test]
fn users_first_lets_the_largest_pattern_see_its_operands() {
    drr::rules! {
        use drr_dialects::arith::*;
        struct Tiles;
        #[bytecode] struct Interpreted;
        rule small: MulI(x, y) => "u.mul"(x, y);
        rule large: AddI(MulI(x, y), z) => "u.mul_add"(x, y, z);
        rule late: SubI("u.mul_add"(x, _, _), x) => x;
    }
    let text = "func.func @f(%a: i32, %b: i32) -> i32 {
      %0 = arith.muli %a, %b : i32
      %1 = arith.addi %0, %b : i32
      %2 = arith.subi %1, %a : i32
      return %2 : i32
    }";
    for rules in [&Tiles as &dyn RuleSet, &Interpreted] {
        let counts = |users_first| {
            let report = Greedy::new(rules).users_first(users_first).run(&mut parse(text)).unwrap();
            ["small", "large", "late"].map(|rule| report.count(rule))
        };
        assert_eq!((counts(false), counts(true)), ([1, 0, 0], [0, 1, 1]));
    }
}

#[test]
fn walk_takes_one_step_and_greedy_goes_on() {
    let (mut walked, mut settled) = (parse(ADD), parse(ADD));
    assert_eq!(
        Walk::new(Steps).run(&mut walked).unwrap().to_string(),
        "1 rewrite, 0 ops folded, 0 dead ops removed"
    );
    assert_eq!(
        Greedy::new(Steps).run(&mut settled).unwrap().to_string(),
        "2 rewrites, 0 ops folded, 1 dead op removed"
    );
    assert!(walked.walk().skip(2).map(drr::Op::name).eq([
        "arith.muli",
        "arith.subi",
        "func.return"
    ]));
    assert!(settled.walk().skip(2).map(drr::Op::name).eq(["arith.xori", "func.return"]));
    assert!(!Greedy::new(Steps).run(&mut settled).unwrap().changed());
}

#[test]
fn a_runaway_names_only_the_rules_of_its_cycle() {
    let mut module = parse(ADD);
    let error = Greedy::new((Steps, Circle)).run(&mut module).unwrap_err();
    assert!(error.to_string().ends_with("still firing: `sub_to_xor`, `xor_to_sub`"), "{error}");
    module.verify().unwrap();
}

#[test]
fn unreachable_blocks_are_not_rewritten() {
    let text = "func.func @f(%a: i32) -> i32 { return %a : i32  ^dead: %0 = arith.addi %a, %a : i32  return %0 : i32 }";
    let mut module = parse(text);
    assert!(!Walk::new(Steps).run(&mut module).unwrap().changed());
    assert!(!Greedy::new(Steps).fold(false).run(&mut module).unwrap().changed());
    let report = Greedy::new(Steps).run(&mut module).unwrap();
    assert_eq!((report.rewrites(), report.changed(), module.walk().count()), (0, true, 3));
}

#[test]
fn the_first_error_is_the_same_for_any_number_of_threads() {
    let function = |index: usize| {
        let bad = format!(
            "%0 = \"u.bad\"() : () -> i32 loc(\"f\":{index}:1)  \"u.use\"(%0) : (i32) -> ()"
        );
        let bad = if index >= 97 && index % 3 == 1 { &bad } else { "" };
        format!(
            "func.func @f{index}() {{ {} {bad} return }}",
            "\"u.op\"() : () -> ()\n".repeat(200)
        )
    };
    let module = parse(&(0..300).map(function).collect::<String>());
    for threads in [1, 2, 4, 0] {
        let rule = by_hand("u.bad", |op, rw| {
            rw.erase_op(op);
            Some(())
        });
        let error = Greedy::new(rule).threads(threads).run(&mut module.clone()).unwrap_err();
        assert_eq!(
            error.to_string(),
            "f:97:1: rule `by_hand` at 'u.bad': it erases 'u.bad', which 'u.use' still uses"
        );
    }
}

#[test]
fn drivers_of_one_context_share_nothing_that_shows() {
    let module = parse(ADD);
    let run = |greedy: Greedy<&dyn RuleSet>| {
        let mut copy = module.clone();
        greedy.run(&mut copy).map(|report| (report.rewrites(), copy.to_string()))
    };
    let first = run(Greedy::new(&Steps)).unwrap();
    assert_eq!(first.0, 2);
    assert_eq!(run(Greedy::new(&Steps as _).disable("sub_to_xor")).unwrap().0, 1);
    std::assert_matches!(run(Greedy::new(&(Steps, Circle))), Err(RewriteError::Diverged { .. }));
    assert_eq!(run(Greedy::new(&Circle)).unwrap().0, 0);
    // A new kind of op puts the links out of date.
    drr::Module::parse(module.context(), r#""u.unseen"() : () -> ()"#).unwrap();
    assert_eq!(run(Greedy::new(&Steps)).unwrap(), first);
}

#[test]
fn one_driver_serves_several_contexts() {
    let driver = Greedy::new(Steps);
    let other =
        drr::Context::new().with(drr_dialects::arith::Dialect).with(drr_dialects::func::Dialect);
    for mut module in [parse(ADD), drr::Module::parse(&other, ADD).unwrap(), parse(ADD)] {
        assert_eq!(driver.run(&mut module).unwrap().rewrites(), 2);
        assert!(module.to_string().contains("arith.xori"));
    }
}

drr::rules! {
    struct Wide { tries: std::sync::atomic::AtomicUsize }
    rule unwrap: "u.wrap"(x) => x;
    rule all_same: "u.join"(first, rest @ ..) if self.all_are(first, rest) => first;
    rule on_source: "u.use"("u.source"()) => "u.done"();
}

impl Wide {
    fn all_are<'a>(
        &self,
        first: drr::Value<'a>,
        rest: impl IntoIterator<Item = drr::Value<'a>>,
    ) -> bool {
        self.tries.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        rest.into_iter().all(|other| other == first)
    }
}

#[test]
fn an_op_is_not_visited_again_for_each_of_many_operands() {
    let list = |item: &dyn Fn(usize) -> String, between| {
        (0..500).map(item).collect::<Vec<_>>().join(between)
    };
    let text = format!(
        "%x = \"u.source\"() : () -> i32\n{}\n%j = \"u.join\"({}) : ({}) -> i32\n\"u.use\"(%j) : (i32) -> ()",
        list(&|n| format!("%w{n} = \"u.wrap\"(%x) : (i32) -> i32"), "\n"),
        list(&|n| format!("%w{n}"), ", "),
        list(&|_| "i32".to_owned(), ", "),
    );
    let (mut module, driver) =
        (parse(&text), Greedy::new(Wide { tries: 0.into() }).users_first(true));
    let report = driver.run(&mut module).unwrap();
    assert_eq!((report.count("all_same"), report.count("on_source")), (1, 1));
    assert!(driver.rules().tries.load(std::sync::atomic::Ordering::Relaxed) <= 3);
}

drr::rules! {
    struct Widen;
    #[bytecode]
    struct WidenBytecode;
    rule widen: "u.join"(first, rest @ ..) if !rest.is_empty() => "u.join"(first, first, ..rest);
}

#[test]
fn a_rule_that_keeps_adding_an_operand_stops_early() {
    let text = r#"%0 = "u.source"() : () -> i32  %1 = "u.join"(%0, %0) : (i32, i32) -> i32"#;
    for rules in [&Widen as &dyn RuleSet, &WidenBytecode] {
        std::assert_matches!(
            Greedy::new(rules).run(&mut parse(text)),
            Err(RewriteError::Diverged { rules, rewrites: 3_000..4_000, .. }) if rules == ["widen"]
        );
    }
}
