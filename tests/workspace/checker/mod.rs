//! `drr-check` finds unsound rules of many kinds, and passes their sound counterparts.

mod fields;
mod floats;
mod integers;
mod other_rules;
mod settling;

use drr::eval::{Datum, Fault, Outcome};
use drr::{Context, RuleSet};
use drr_check::{Error, Failure, Problem, Report, Verdict, check, check_with};
use drr_dialects::arith::{FastMath, IntPredicate, Overflow};

fn failures(rules: impl RuleSet) -> (Vec<Failure>, String) {
    match check(&Context::new(), rules) {
        Err(Error::Failed { failures, report }) => (failures, report.to_string()),
        other => panic!("expected failures, got {other:?}"),
    }
}

/// Asserts that each rule whose name starts with `bad_` is shown to be wrong, and that each other one passes.
fn sorts(rules: impl RuleSet) {
    sorts_outcome(check(&Context::new(), rules));
}

fn sorts_outcome(outcome: Result<Report, Error>) {
    let Err(Error::Failed { failures, report }) = outcome else {
        panic!("expected failures, got {outcome:?}")
    };
    for failure in failures {
        let is_wrong =
            matches!(failure.problem, Problem::Differs { .. } | Problem::NewLiberty { .. });
        assert!(is_wrong && failure.rule.starts_with("bad_"), "{failure}\n{report:#}");
    }
    let missed = report.rules().any(|(name, _)| name.starts_with("bad_"));
    assert!(!missed && report.not_checked().is_empty(), "{report:#}");
}

drr::rules! {
    use drr_dialects::arith::*;

    struct Unsound;

    rule kept_nsw: AddI(AddI(x, Int(a)), Int(b)) { overflow } => AddI(x, Int(a + b)) { overflow };
    rule signed_shift: DivSI(x, Int(c)) if let Some(n) = c.exact_log2() => ShRSI(x, Int(n));
    rule signed_compare: CmpI(_, 0) { predicate: Sge } => true;
    rule only_at_i1: CmpI(MinSI(_, 0), 1) { predicate: Slt } => true;
    rule shift_past_width: ShLI(ShLI(x, Int(a)), Int(b)) => ShLI(x, Int(a + b));
    rule lossy_cast: ExtSI(TruncI(x)) => x;
    rule lossy_index: IndexCast(IndexCast(x)) => x;
    rule lossy_float: FPToSI(SIToFP(x)) => x;
    rule negative_zero: AddF(x, 0.0) => x;
    rule not_a_number: SubF(x, x) => 0.0;
    rule rounding: DivF(x, 3.0) => MulF(x, 0.3333333333333333);
    rule spreads_poison: Select(c, x, false) => AndI(c, x);
    rule new_division: SubI(x, x) => RemUI(x, x);
    rule one_alternative: AndI(x, x) | OrI(x, x) | XOrI(x, x) => x;
    rule one_case: CmpI(x, x) { predicate } if predicate != IntPredicate::Ne => true;
    rule one_constant: OrI(x, Int(c)) if c.is_zero() || c.to_u128() == 123_456 => x;
    rule only_when_wide: ShRUI(_, Int(c)) if c.uge(32) => 0;
    rule wrong_result: MulSIExtended(x, 1) => (x, 0);
}

#[test]
fn finds_each_kind_of_unsound_rule() {
    let (failures, others) = failures(Unsound);
    assert_eq!(others, "0 passed, 0 not checked");
    let line = |failure: &Failure| match &failure.problem {
        Problem::Differs { inputs, before, after, .. } => {
            format!("{}: {inputs:?} gave {before:?}, now {after:?}\n", failure.rule)
        }
        _ => panic!("{failure}"),
    };
    insta::assert_snapshot!(failures.iter().map(line).collect::<String>());
    let kept = failures.iter().find(|failure| failure.rule == "kept_nsw").unwrap();
    insta::assert_snapshot!(kept);
}

drr::rules! {
    use drr_dialects::arith::*;

    #[bytecode]
    struct Sound;

    rule add_consts: AddI(AddI(x, Int(a)), Int(b)) => AddI(x, Int(a + b));
    rule defines_division: DivUI(x, x) => 1;
    rule negative_zero: AddF(x, -0.0) => x;
    rule no_signed_zeros: AddF(x, 0.0) { fastmath } if fastmath.contains(FastMath::Nsz) => x;
    rule cast: TruncI(ExtSI(x) | ExtUI(x)) => x;
    rule low_half: MulSIExtended(x, y) => (MulI(x, y), _);
    rule no_wrap: DivUI(MulI(x, y) { overflow }, y) if overflow.contains(Overflow::Nuw) => x;
    rule odd_width: SubI(x: i7, x) => 0;
}

#[test]
fn passes_sound_rules() {
    let report = check(&Context::new(), Sound).unwrap();
    assert_eq!(report.to_string(), "8 passed, 0 not checked");
    let (_, verdict) = report.rules().find(|(name, _)| *name == "add_consts").unwrap();
    std::assert_matches!(verdict, Verdict::Passed { exhaustive_to: Some(4), .. }, "{report:#}");
}

drr::rules! {
    use drr_dialects::arith::*;

    struct OutOfReach;

    rule opaque: "demo.copy"(x) => x;
    rule builds_opaque: OrI(x, x) => "demo.copy"(x): { x.ty() };
    rule half_tried: AndI(x, x) | RemSI(x, x) if x.users().all(|op| op.name() == "arith.andi") => x;
    rule picky: SubI(x, y) if y.defining_op().is_some_and(|op| op.name() == "arith.xori") => x;
}

#[test]
fn lists_what_it_cannot_check() {
    insta::assert_snapshot!(check(&Context::new(), OutOfReach).unwrap());
}

#[test]
fn tries_the_programs_that_it_is_given() {
    let program = |other: &str| {
        format!(
            "func.func @f(%x: i8, %y: i8) -> i8 {{
               %0 = arith.xori %y, {other} : i8
               %1 = arith.subi %x, %0 : i8
               return %1 : i8
             }}"
        )
    };
    let with = |text: &str| check_with(&Context::new(), OutOfReach, &[text]);
    assert_eq!(with(&program("%y")).unwrap().passed(), 1);
    std::assert_matches!(with(&program("%x")), Err(Error::Failed { .. }));
    std::assert_matches!(with(&program("%z")), Err(Error::Program(_)));
}

#[test]
fn passes_every_shipped_arith_rule() {
    let report = check(&Context::new(), drr_dialects::canonical::arith()).unwrap();
    assert!(report.passed() > 0 && report.not_checked().is_empty(), "{report}");
}

drr::dialect! {
    pub mod calc {
        #[pure, commutative, eval(sum)]
        op Sum<T: si8 | si16>(terms: [T]) -> T;
        #[pure, eval(|op: Scale<'_>, x: drr::Int| x * x.with_bits(op.by() as u128))]
        op Scale<T: IntLike>(input: T) { by: i64 } -> T;
        #[pure, eval(flip)]
        op Flip<T: Tensor<f32>>(input: T) -> T;
        #[pure, eval(|op: Clamp<'_>, x: drr::Int| if op.side() == calc::Side::Low { x.smax(0) } else { x.smin(0) })]
        op Clamp<T: Integer>(input: T) { side: Side } -> T;
        #[pure, eval(|_: drr::Int| Err::<drr::Int, _>(Fault::Unknown))]
        op Oracle<T: Integer>(input: T) -> T;
        #[pure, eval(|op: Named<'_>, x: drr::Int| if op.function() == "neg" { -x } else { x })]
        op Named<T: Integer>(input: T) { function: String } -> T;
        #[pure, eval(|op: Half<'_>, x: drr::Int| if op.side() == calc::Side::Low { Ok(x) } else { Err(Fault::Unknown) })]
        op Half<T: Integer>(input: T) { side: Side } -> T;
        enum Side { Low, High }
    }
}

fn sum<'a>(op: calc::Sum<'a>, inputs: &[Datum<'a>]) -> Outcome<'a> {
    let term = |datum: &Datum<'_>| match datum {
        Datum::Constant(attr) => attr.as_int().ok_or(Fault::Unknown),
        Datum::Poison => Err(Fault::Poison),
    };
    let terms = inputs.iter().map(term).collect::<Result<Vec<_>, _>>()?;
    let total = terms.into_iter().reduce(|a, b| a + b).ok_or(Fault::Undefined)?;
    let total = op.context().int_attr(op.result().ty(), total).ok_or(Fault::Unknown)?;
    Ok([Datum::Constant(total)].into_iter().collect())
}

fn flip<'a>(op: calc::Flip<'a>, inputs: &[Datum<'a>]) -> Outcome<'a> {
    let [Datum::Constant(input)] = inputs else { return Err(Fault::Poison) };
    let mut elements = input.as_dense().and_then(|it| it.to_f64s()).ok_or(Fault::Unknown)?;
    elements.reverse();
    let flipped = op.context().dense_f64s(op.result().ty(), &elements).ok_or(Fault::Unknown)?;
    Ok([Datum::Constant(flipped)].into_iter().collect())
}

drr::rules! {
    use self::calc::*;
    use drr_dialects::arith::*;

    struct Mixed;

    rule lone_term: Sum([x]) => x;
    rule bad_first_term: Sum([x, _, ..]) => x;
    rule bad_long_sum: Sum([x, rest @ ..]) if rest.is_empty() || rest.len() > 4 => x;
    rule scale_twice: Scale(Scale(x) { by: a }) { by: b } => Scale(x) { by: a.checked_mul(b)? };
    rule bad_scale: Scale(x) { by } if by <= 1 => x;
    rule flip_twice: Flip(Flip(x)) => x;
    rule bad_flip: Flip(x) => x;
    rule clamp_twice: Clamp(inner @ Clamp(_) { side }) { side } => inner;
    rule bad_name: Named(x) { function } if function == "id" || function == "neg" => x;
    rule bad_clamp_sides: Clamp(inner @ Clamp(_)) => inner;
    rule bad_second_root: q @ DivUI(x, y), r @ RemSI(x, y) => {
        let t = DivSI(x, y);
        replace q with t;
        replace r with SubI(x, MulI(t, y));
    };
    rule bad_order: MaxNumF(x, y) => MaximumF(x, y);
    rule bad_rounding_twice: TruncF(TruncF(x) { rounding: None }) { rounding: None } => TruncF(x);
    rule bad_reassociation: AddF(AddF(x, Float(a)), Float(b)) => AddF(x, Float(a + b));
    rule bad_at_least: DivSI(SubI(0, x), SubI(0, y)) => DivSI(x, y);
    rule bad_exact: ShRUI(ShLI(x, y), y) => x;
    rule bad_compare: CmpI(AddI(x, Int(a)), Int(b)) { predicate } => CmpI(x, Int(b - a)) { predicate };
}

#[test]
fn checks_other_dialects_and_several_roots() {
    sorts(Mixed);
}

#[test]
fn an_eval_without_an_answer_checks_nothing() {
    drr::rules! {
        use self::calc::*;

        struct Guess;

        rule guess: Oracle(x) => x;
        rule one_alternative: Oracle(x) | Scale(x) { by: 1 } => x;
        rule built: Scale(x) { by } if by == 1 => Half(x) { side: calc::Side::High };
        rule other_case: Half(x) { side: Low } => x;
        rule one_case: Half(x) => x;
    }
    let report = check(&Context::new(), Guess).unwrap();
    assert_eq!(report.not_checked(), ["guess", "one_alternative", "built", "one_case"]);
}
