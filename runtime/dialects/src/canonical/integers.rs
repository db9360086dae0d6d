//! Integer arithmetic and bit operations.

use drr::Int;

use crate::arith::Overflow;

drr::rules! {
    use crate::arith::*;

    /// Identities of integer arithmetic and bit operations, and merging of their constants.
    pub struct Integers;

    pattern Not(x) = XOrI(x, -1);

    for Op in [AddI, SubI, OrI, XOrI, ShLI, ShRUI, ShRSI] {
        rule neutral_zero: Op(x, 0) => x;
    }
    for Op in [MulI, DivUI, DivSI, CeilDivUI, CeilDivSI, FloorDivSI] {
        rule neutral_one: Op(x, 1) => x;
    }
    for Op in [MulI, AndI] {
        rule absorbing_zero: Op(_, 0) => 0;
    }
    for Op in [RemUI, RemSI] {
        rule remainder_by_one: Op(_, 1) => 0;
    }
    for Op in [SubI, XOrI] {
        rule cancel_self: Op(x, x) => 0;
    }
    for Op in [AndI, OrI, MaxSI, MaxUI, MinSI, MinUI] {
        rule idempotent: Op(x, x) => x;
        rule repeated_operand: Op(x, inner @ Op(x, _)) => inner;
    }

    rule add_undoes_sub: AddI(SubI(x, y), y) => x;
    rule sub_undoes_add: SubI(AddI(x, y), y) => x;
    rule sub_undoes_sub: SubI(x, SubI(x, y)) => y;
    rule sub_leaves_negation: SubI(SubI(x, y), x) => SubI(0, y);
    rule add_negated: AddI(x, MulI(y, -1)) => SubI(x, y);
    rule div_undoes_mul_unsigned: DivUI(MulI(x, y) { overflow }, y) if overflow.contains(Overflow::Nuw) => x;
    rule div_undoes_mul_signed: DivSI(MulI(x, y) { overflow }, y) if overflow.contains(Overflow::Nsw) => x;

    // A flag stays if both ops had it and the new constant did not wrap: the exact result is then the same number.
    rule add_add: AddI(AddI(x, Int(a)) { overflow: f }, Int(b)) { overflow: g }
        => AddI(x, Int(a + b)) { overflow: f & g & sum_keeps(a, b) };
    rule add_sub: AddI(SubI(x, Int(a)) { overflow: f }, Int(b)) { overflow: g }
        => AddI(x, Int(b - a)) { overflow: f & g & difference_keeps(b, a) };
    rule add_sub_from: AddI(SubI(Int(a), x) { overflow: f }, Int(b)) { overflow: g }
        => SubI(Int(a + b), x) { overflow: f & g & sum_keeps(a, b) };
    rule sub_add: SubI(AddI(x, Int(a)) { overflow: f }, Int(b)) { overflow: g }
        => AddI(x, Int(a - b)) { overflow: f & g & difference_keeps(a, b) };
    rule sub_sub: SubI(SubI(x, Int(a)) { overflow: f }, Int(b)) { overflow: g }
        => SubI(x, Int(a + b)) { overflow: f & g & sum_keeps(a, b) };
    rule sub_sub_from: SubI(SubI(Int(a), x) { overflow: f }, Int(b)) { overflow: g }
        => SubI(Int(a - b), x) { overflow: f & g & difference_keeps(a, b) };
    rule sub_from_add: SubI(Int(b), AddI(x, Int(a)) { overflow: f }) { overflow: g }
        => SubI(Int(b - a), x) { overflow: f & g & difference_keeps(b, a) };
    rule sub_from_sub: SubI(Int(b), SubI(x, Int(a)) { overflow: f }) { overflow: g }
        => SubI(Int(a + b), x) { overflow: f & g & sum_keeps(a, b) };
    rule sub_from_sub_from: SubI(Int(b), SubI(Int(a), x) { overflow: f }) { overflow: g }
        => AddI(x, Int(b - a)) { overflow: f & g & difference_keeps(b, a) };
    rule mul_mul: MulI(MulI(x, Int(a)) { overflow: f }, Int(b)) { overflow: g }
        => MulI(x, Int(a * b)) { overflow: f & g & product_keeps(a, b) };

    rule and_ones: AndI(x, -1) => x;
    rule or_ones: OrI(_, -1) => -1;
    rule and_complement: AndI(x, Not(x)) => 0;
    rule or_complement: OrI(x, Not(x)) => -1;
    rule xor_twice: XOrI(XOrI(x, y), y) => x;

    for (Max, Min, is_least, is_greatest) in [
        (MaxSI, MinSI, Int::is_signed_min, Int::is_signed_max),
        (MaxUI, MinUI, Int::is_zero, Int::is_all_ones),
    ] {
        rule max_of_least: Max(x, Int(c)) if is_least(c) => x;
        rule min_of_greatest: Min(x, Int(c)) if is_greatest(c) => x;
        rule max_of_greatest: Max(_, Int(c)) if is_greatest(c) => Int(c);
        rule min_of_least: Min(_, Int(c)) if is_least(c) => Int(c);
    }

    rule extended_add_zero: AddUIExtended(x, 0) => (x, 0);
    rule unused_carry: AddUIExtended(x, y) => (AddI(x, y), _);
    for Op in [MulSIExtended, MulUIExtended] {
        rule extended_mul_zero: Op(_, 0) => (0, 0);
        rule unused_high_half: Op(x, y) => (MulI(x, y), _);
    }
    rule extended_mul_one_unsigned: MulUIExtended(x, 1) => (x, 0);
    /// The signed reading of an `i1` that is set is -1, so the extension, which must widen, rules that out.
    rule extended_mul_one_signed: MulSIExtended(x, 1) => (x, ExtSI(CmpI(x, 0) { predicate: Slt }));

    for Op in [AddI, MulI, AndI, OrI, XOrI, MaxSI, MaxUI, MinSI, MinUI, AddUIExtended, MulSIExtended, MulUIExtended] {
        #[benefit(-2)]
        rule constant_last: old @ #[ordered] Op(c @ Constant, x) if x.constant().is_none() => Op(x, c) { ..old };
    }
}

fn sum_keeps(a: Int, b: Int) -> Overflow {
    flags_for(a.checked_sadd(b), a.checked_uadd(b))
}

fn difference_keeps(a: Int, b: Int) -> Overflow {
    flags_for(a.checked_ssub(b), a.checked_usub(b))
}

fn product_keeps(a: Int, b: Int) -> Overflow {
    flags_for(a.checked_smul(b), a.checked_umul(b))
}

/// The flag for each reading in which there is an exact result.
fn flags_for(signed: Option<Int>, unsigned: Option<Int>) -> Overflow {
    let flag = |exact: Option<Int>, flag| exact.map_or(Overflow::empty(), |_| flag);
    flag(signed, Overflow::Nsw) | flag(unsigned, Overflow::Nuw)
}
