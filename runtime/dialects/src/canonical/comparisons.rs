//! Comparisons and selection.

use std::cmp::Ordering;

use drr::{Float, Int, Type};

use crate::arith::{FloatPredicate, IntPredicate};

drr::rules! {
    use crate::arith::*;

    /// Comparisons whose answer is known or simpler to find, and selections that need not choose.
    pub struct Comparisons;

    pattern Not(x) = XOrI(x, -1);

    #[benefit(+2)]
    rule compare_self: CmpI(x, x) { predicate } => Int(predicate.holds_for_equal());
    rule not_compare: Not(CmpI(x, y) { predicate }) => CmpI(x, y) { predicate: predicate.inverse() };
    rule bit_is_set: CmpI(x: BoolLike, 0) { predicate: Ne } | CmpI(x: BoolLike, 1) { predicate: Eq } => x;
    for Ext in [ExtUI, ExtSI] {
        rule extended_bit_is_set: CmpI(Ext(x: BoolLike), 0) { predicate: Ne } => x;
        rule equal_before_extension: CmpI(Ext(x), Ext(y)) { predicate }
            if matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) => CmpI(x, y) { predicate };
    }
    #[keep_attrs]
    rule compare_constant_last: CmpI(c @ Constant, x) { predicate }
        if x.constant().is_none() => CmpI(x, c) { predicate: predicate.swapped() };

    rule compare_nan: CmpF(either(_, Float(c))) { predicate } if c.is_nan() => Int(predicate.holds_for(None));
    for (Convert, is_signed) in [(SIToFP, true), (UIToFP, false)] {
        rule converted_out_of_reach: CmpF(Convert(x), Float(c)) { predicate }
            if let Some(Test::Always(answer)) = integer_test(x.ty(), is_signed, predicate, c) => Int(answer);
        rule compare_before_conversion: CmpF(Convert(x), Float(c)) { predicate }
            if let Some(Test::Compare(test, bound)) = integer_test(x.ty(), is_signed, predicate, c)
            => CmpI(x, Int(bound)) { predicate: test };
    }

    #[benefit(+2)]
    rule select_same: Select(_, x, x) => x;
    #[benefit(+2)]
    rule select_known: Select(true, x, _) | Select(false, _, x) => x;
    rule select_if_equal: Select(CmpI(either(x, y)) { predicate: Eq }, x, y) => y;
    rule select_if_unequal: Select(CmpI(either(x, y)) { predicate: Ne }, x, y) => x;
    rule select_not: Select(Not(c), x, y) => Select(c, y, x);
    rule select_again: Select(c, Select(c, x, _), y) | Select(c, x, Select(c, _, y)) => Select(c, x, y);
    rule select_is_condition: Select(c, 1, 0) => c;
    rule select_is_negation: Select(c, 0, 1) => Not(c);
    rule select_is_extension: Select(c, 1, 0) => ExtUI(c);
    rule select_is_extended_negation: Select(c, 0, 1) => ExtUI(Not(c));
}

/// A test of an integer.
enum Test {
    Always(bool),
    Compare(IntPredicate, Int),
}

/// The test on integers of type `ty` that is the same as converting them and comparing with `bound`.
///
/// Conversion may round, but it keeps order. So the integers fall into three runs: below, at and above the bound.
fn integer_test(
    ty: Type<'_>,
    is_signed: bool,
    predicate: FloatPredicate,
    bound: Float,
) -> Option<Test> {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Uge, Ugt};

    let width = ty.element_type().bit_width()?;
    let top = width.checked_sub(1)?;
    let least = Int::new(width, is_signed.into())? << top;
    let last = least.with_bits(u128::MAX).to_u128();
    let convert = if is_signed { Float::from_signed } else { Float::from_unsigned };
    let nth = |rank: u128| least + least.with_bits(rank);
    let order = |value: Int| convert(bound.kind(), value).compare(bound);
    // Some formats give a NaN for what they cannot hold.
    order(least).and(order(nth(last))).and(order(least.with_bits(0)))?;

    let first_from = |run: Ordering| first_where(last, |rank| order(nth(rank)) >= Some(run));
    let (at, above) = (first_from(Ordering::Equal), first_from(Ordering::Greater));
    let (from, past) = if is_signed { (Sge, Sgt) } else { (Uge, Ugt) };
    let answers = [Ordering::Less, Ordering::Equal, Ordering::Greater]
        .map(|run| predicate.holds_for(Some(run)));
    let (start, test) = match answers {
        [below, on, over] if below == on && on == over => return Some(Test::Always(below)),
        [_, on, over] if on == over => (at, from),
        [below, on, _] if below == on => (above, past),
        [below, ..] if at == above => return Some(Test::Always(below)),
        [below, ..] => {
            let only = at.filter(|at| *at == above.map_or(last, |above| above - 1))?;
            return Some(Test::Compare(if below { Ne } else { Eq }, nth(only)));
        }
    };
    let [below, _, over] = answers;
    Some(match start {
        None => Test::Always(below),
        Some(0) => Test::Always(over),
        Some(rank) => Test::Compare(
            if over { test } else { test.inverse() },
            nth(rank - u128::from(test == past)),
        ),
    })
}

/// The least number up to `last` with a property that all greater ones then have too.
fn first_where(last: u128, holds: impl Fn(u128) -> bool) -> Option<u128> {
    let (mut low, mut high) = (0, last);
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    holds(low).then_some(low)
}
