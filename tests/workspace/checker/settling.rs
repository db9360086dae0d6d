//! Sets that never settle.

use drr::RuleSet;
use drr_check::Problem;

fn problems(rules: impl RuleSet) -> Vec<Problem> {
    super::failures(rules).0.into_iter().map(|failure| failure.problem).collect()
}

fn names(rules: &[&str]) -> Vec<String> {
    rules.iter().map(ToString::to_string).collect()
}

#[test]
fn two_rules_that_undo_each_other() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Seesaw;

        rule to_shift: MulI(x, Int(c)) if let Some(n) = c.exact_log2() => ShLI(x, Int(n));
        rule to_product: ShLI(x, Int(n)) => MulI(x, Int(n.with_bits(1) << n));
        rule bystander: SubI(x, x) => 0;
    }
    let (failures, others) = super::failures(Seesaw);
    assert_eq!((failures.len(), others.as_str()), (1, "1 passed, 0 not checked"));
    insta::assert_snapshot!(failures[0]);
}

#[test]
fn three_rules_are_named_in_the_order_that_they_fire() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Round;

        rule to_difference: XOrI(x, -1) => SubI(-1, x);
        rule to_complement: AddI(MulI(x, -1), -1) => XOrI(x, -1);
        rule to_sum: SubI(-1, x) => AddI(MulI(x, -1), -1);
    }
    assert_eq!(
        problems(Round),
        [Problem::Cycle(names(&["to_complement", "to_difference", "to_sum"]))]
    );
}

#[test]
fn a_cycle_for_one_constant() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Rare;

        rule to_sum: SubI(x, Int(c)) if !c.is_zero() => AddI(x, Int(-c));
        rule to_difference: AddI(x: i32, Int(c)) if c.to_i128() == -2048 => SubI(x, Int(-c));
    }
    std::assert_matches!(&problems(Rare)[..], [Problem::Cycle(rules)] if rules.len() == 2);
}

#[test]
fn growth_without_a_cycle() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Spread;

        rule spread: AddI(x, y) if x != y => SubI(AddI(x, MulI(y, 3)), MulI(y, 2));
    }
    assert_eq!(problems(Spread), [Problem::Growth(names(&["spread"]))]);
}

drr::dialect! {
    pub mod plain {
        #[pure]
        op Up<T: Tensor>(input: T) { axis: i64 } -> T;
        #[pure]
        op Down<T: Tensor>(input: T) { axis: i64 } -> T;
        type Stream(element: Type);
        attr Window { taps: [i64] }
        #[pure]
        op Delay<T: Stream>(input: T) -> T;
        #[pure]
        op Filter<T: Stream>(input: T) { window: Window } -> T;
    }
}

#[test]
fn ops_need_no_eval_to_show_a_cycle() {
    drr::rules! {
        use self::plain::*;

        struct Opaque;

        rule lower: Up(x) { axis } => Down(x) { axis };
        rule raise: Down(x) { axis } if axis == 1 => Up(x) { axis };
        rule ping: "demo.ping"(x): t => "demo.pong"(x): t;
        rule pong: "demo.pong"(x): t => "demo.ping"(x): t;
    }
    let cycles = [names(&["lower", "raise"]), names(&["ping", "pong"])];
    assert_eq!(problems(Opaque), cycles.map(Problem::Cycle));
}

#[test]
fn a_cycle_over_declared_types_and_attributes() {
    drr::rules! {
        use self::plain::*;

        struct Retime;

        rule early: Delay(Filter(x) { window }) => Filter(Delay(x)) { window };
        rule late: Filter(Delay(x)) { window } => Delay(Filter(x) { window });
    }
    assert_eq!(problems(Retime), [Problem::Cycle(names(&["early", "late"]))]);
}

#[test]
fn a_cycle_only_where_ops_give_both_operands() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Sort;

        rule swap: #[ordered] AddI(x, y) if !x.is_argument() => AddI(y, x);
    }
    assert_eq!(problems(Sort), [Problem::Cycle(names(&["swap"]))]);
}

#[test]
fn a_cycle_only_where_a_free_operand_is_like_another() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Order;

        rule constant_outward: AddI(AddI(x, Int(a)), y) => AddI(AddI(x, y), Int(a));
        rule cast_leftward: CmpI(x, cast @ ExtUI(_)) { predicate: Eq } => CmpI(cast, x) { predicate: Eq };
    }
    let cycles = [names(&["constant_outward"]), names(&["cast_leftward"])];
    assert_eq!(problems(Order), cycles.map(Problem::Cycle));
}

#[test]
fn a_cycle_only_where_two_patterns_overlap() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Order;

        rule constant_rightward: CmpI(Int(c), y) { predicate: Slt } => CmpI(y, Int(c)) { predicate: Sgt };
        rule complement_rightward: CmpI(not @ XOrI(_, -1), y) { predicate: Sgt } => CmpI(y, not) { predicate: Slt };
    }
    let (failures, _) = super::failures(Order);
    insta::assert_snapshot!(failures[0]);
}
