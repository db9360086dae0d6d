//! Rules that are wrong only for some fields, types or numbers of results of a dialect's own ops.

use drr::eval::{Datum, Fault, Outcome};
use drr::{Builder, Context, Float, Int, ValueId};
use drr_check::{Error, check, check_with};

drr::dialect! {
    pub mod own {
        enum Step { Keep, Negate }
        attr Range { low: i64, high: Option<i64> }

        #[pure, eval(|op: own::Clip<'_>, x: Int| op.range().map_or(x, |it| x.smax(it.low())))]
        op Clip<T: SignlessInteger>(input: T) { range: Option<Range> } -> T;
        #[pure, eval(|op: own::Gain<'_>, x: Float| op.by().map_or(x, |by| x * by.convert(x.kind())))]
        op Gain<T: Float>(input: T) { by: Option<Float> } -> T;
        #[pure, eval(|op: own::Times<'_>, x: Int| x * x.with_bits(op.by().to_u128()))]
        op Times<T: SignlessInteger>(input: T) { by: Int } -> T;
        #[pure, eval(through)]
        op Through<T: SignlessInteger>(input: T) { via: Option<Type> } -> T;
        #[pure, eval(|op: own::Poly<'_>, x: Int| op.terms().iter().fold(x.with_bits(0), |sum, it| sum * x + x.with_bits(*it as u128)))]
        op Poly<T: SignlessInteger>(input: T) { terms: [i64] } -> T;
        #[pure, eval(|op: own::Steps<'_>, x: Int| op.steps().iter().fold(x, |x, it| if it == own::Step::Keep { x } else { -x }))]
        op Steps<T: SignlessInteger>(input: T) { steps: [Step] } -> T;
        #[pure, eval(|op: own::Call<'_>, x: Int| if op.function() == "neg" { -x } else { x })]
        op Call<T: SignlessInteger>(input: T) { function: String } -> T;
        #[pure, eval(|op: own::Map<'_>, x: Int| if op.map().is_some() { -x } else { x })]
        op Map<T: SignlessInteger>(input: T) { map: Option<AffineMap> } -> T;
        #[pure, eval(|op: own::Magnitude<'_>, x: Int| if op.input().ty().to_string().starts_with("si") { x.abs() } else { x })]
        op Magnitude<T: Integer>(input: T) -> T;
        #[pure, eval(|x: Int| x & x.with_bits(0xffff))]
        op Low<T: i16 | i24>(input: T) -> T;
        #[pure, eval(count)]
        op Count<T: SignlessInteger>(from: T) -> [T];
    }
}

fn through(op: own::Through<'_>, x: Int) -> Int {
    let narrow = op.via().and_then(|ty| x.trunc(ty.bit_width()?));
    narrow.map_or(x, |narrow| x.with_bits(narrow.to_u128()))
}

fn count<'a>(op: own::Count<'a>, inputs: &[Datum<'a>]) -> Outcome<'a> {
    let from = inputs[0].constant().and_then(|it| it.as_int()).ok_or(Fault::Poison)?;
    let next = |step: usize| {
        let value = op.context().int_attr(op.from().ty(), from + from.with_bits(step as u128));
        value.map(Datum::Constant).ok_or(Fault::Unknown)
    };
    (0..(*op).results().len()).map(next).collect()
}

fn copies(_: &mut Builder, x: ValueId, count: usize) -> Vec<ValueId> {
    vec![x; count]
}

drr::rules! {
    use self::own::*;

    struct Own;

    rule no_range: Clip(x) { range: None } => x;
    rule bad_range: Clip(x) => x;
    rule bad_gain: Gain(x) => x;
    rule times_one: Times(x) { by } if by.is_one() => x;
    rule bad_times: Times(x) { by } if by.width() > 1 && !by.is_zero() => x;
    rule bad_through: Through(x) => x;
    rule line: Poly(x) { terms: [1, 0] } => x;
    rule bad_line: Poly(x) { terms: [_, 0] } => x;
    rule bad_long_list: Poly(x) { terms } if terms == [1, 0] || terms.len() > 4 => x;
    rule bad_steps: Steps(x) => x;
    rule other_function: Call(x) { function: "id" } => x;
    rule no_map: Map(x) { map: None } => x;
    rule bad_signed: Magnitude(x) => x;
    rule bad_named_width: Low(x) => x;
    rule first_of_two: Count(x) => (x, _);
    rule bad_count: Count(x) => copies(x, { x.users().next()?.results().len() });
}

#[test]
fn varies_all_that_a_declaration_leaves_open() {
    super::sorts(Own);
}

#[test]
fn values_that_cannot_be_guessed_must_be_given() {
    drr::rules! {
        use self::own::*;

        struct Blind;

        rule any_function: Call(x) => x;
        rule any_map: Map(x) => x;
    }
    assert_eq!(check(&Context::new(), Blind).unwrap().not_checked(), ["any_function", "any_map"]);

    let program = r#"func.func @f(%x: i8) -> i8 {
      %0 = "own.call"(%x) <{function = "neg"}> : (i8) -> i8
      return %0 : i8
    }"#;
    std::assert_matches!(check_with(&Context::new(), Blind, &[program]), Err(Error::Failed { .. }));
}
