//! Integer rules that are wrong in one corner only, beside sound ones that look like them.

use drr::Int;
use drr_dialects::arith::{IntPredicate, Overflow};

/// The checker cannot read these in a rule's text.
const BYTE: u32 = 256;
const LIMIT: u64 = 70_000;
const PACKED_WIDTH: u32 = 24;

fn is_packed(c: Int) -> bool {
    c.width() == PACKED_WIDTH
}

drr::rules! {
    use drr_dialects::arith::*;

    struct Widths;

    rule bad_at_24_bits: MulI(x, Int(c)) if c.is_one() || (is_packed(c) && c.is_all_ones()) => x;
    rule bad_at_100_bits: OrI(x, Int(c)) if c.is_zero() || c.width() == 100 => x;
    rule bad_at_5_bits: CmpI(AndI(_, 15), 16) { predicate: Slt } => true;
    rule bad_past_64_bits: AndI(x, Int(c)) if c.to_u128() as u64 == u64::MAX => x;
    rule bad_double_at_i1: AddI(x, x) => ShLI(x, 1);
    rule bad_for_index: MulI(x: index, 4294967296) => SubI(x, x);
    rule bad_index_sign: IndexCast(ExtUI(x)) => IndexCast(x);
    rule bad_sign_twice: ExtUI(ExtSI(x)) => ExtSI(x);
    rule unsigned_index: IndexCastUI(ExtUI(x)) => IndexCastUI(x);
    rule sign_to_mask: ShRSI(x, Int(c)) if c.to_u128() == (c.width() - 1).into() => ExtSI(CmpI(x, 0) { predicate: Slt });
    rule only_when_packed: SubI(x, Int(c)) if is_packed(c) && c.is_zero() => x;
}

#[test]
fn wrong_at_one_width() {
    super::sorts(Widths);
}

drr::rules! {
    use drr_dialects::arith::*;

    struct Guards;

    rule bad_hidden_bound: CmpI(ExtUI(_: i8), Int(c)) { predicate: Ult } if c.uge(BYTE - 1) => true;
    rule hidden_bound: CmpI(ExtUI(_: i8), Int(c)) { predicate: Ult } if c.uge(BYTE) => true;
    rule bad_far_bound: CmpI(RemUI(_, 70001), Int(c)) { predicate: Ult } if c.uge(LIMIT) => true;
    rule bad_wide_literal: XOrI(x, Int(c)) if c.is_zero() || c.to_u128() == 0xDEAD_BEEF_CAFE_F00D => x;
    rule bad_shifted_literal: AddI(x, Int(c)) if c.to_u128() % (1 << 40) == 0 => x;
    rule bad_last_shift: ShRUI(ShRUI(_, Int(a)), Int(b))
        if a.width() > 8 && a.to_u128().saturating_add(b.to_u128()) == (a.width() - 1).into() => 0;
    rule shifts_all_out: ShRUI(ShRUI(_, Int(a)), Int(b))
        if a.to_u128().saturating_add(b.to_u128()) >= a.width().into() => 0;
    rule bad_at_the_top: CmpI(x, Int(c)) { predicate: Sle } => CmpI(x, Int(c + 1)) { predicate: Slt };
    rule below_the_top: CmpI(x, Int(c)) { predicate: Ule } if !c.is_all_ones() => CmpI(x, Int(c + 1)) { predicate: Ult };
    rule bad_for_one_input: CmpI(XOrI(_: i32, 0x1234), 0x5678) { predicate: Eq } => false;
    rule bad_for_one_factor: CmpI(MulI(_: i32, 12346), 2) { predicate: Eq } => false;
    rule bad_for_three_inputs: Select(CmpI(_: i32, 1000) { predicate: Eq },
        AndI(CmpI(_: i32, 2000) { predicate: Eq }, CmpI(_: i32, 3000) { predicate: Eq }), false) => false;
    rule bad_for_four_constants: OrI(AndI(ShLI(x: i32, Int(a)), Int(m)), AndI(ShRUI(x, Int(b)), Int(n)))
        if [a, b, m, n].map(Int::to_u128) == [8, 24, 0xFF00_FF00, 0xFF] || (m & n).is_all_ones()
        => OrI(ShLI(x, Int(a)), ShRUI(x, Int(b)));
    rule bad_for_the_last_dividend: DivUI(x: i32, 100256) => TruncI(ShRUI(MulI(ExtUI(x): i128, 1403781204), 47));
    rule bad_magic_number: DivUI(x: i32, 7) => MulUIExtended(x, 613566757).high;
    rule magic_number: DivUI(x: i32, 3) => ShRUI(MulUIExtended(x, 2863311531).high, 1);
    rule bad_remainder: RemSI(x, Int(c)) if c.exact_log2().is_some() => AndI(x, Int(c - 1));
    rule remainder: RemUI(x, Int(c)) if c.exact_log2().is_some() => AndI(x, Int(c - 1));
}

#[test]
fn wrong_at_the_edge_of_a_guard() {
    super::sorts(Guards);
}

drr::rules! {
    use drr_dialects::arith::*;

    struct Cases;

    rule bad_one_predicate: CmpI(SubI(x, y), 0) { predicate }
        if matches!(predicate, IntPredicate::Eq | IntPredicate::Ne | IntPredicate::Sgt) => CmpI(x, y) { predicate };
    rule bad_other_flag: DivSI(MulI(x, y) { overflow }, y) if overflow != Overflow::empty() => x;
    rule bad_negated_nsw: SubI(x, Int(c)) { overflow } if !overflow.contains(Overflow::Nuw) => AddI(x, Int(-c)) { overflow };
    rule bad_shift_nsw: MulI(x, Int(c)) { overflow } if let Some(n) = c.exact_log2() => ShLI(x, Int(n)) { overflow };
    rule bad_new_exact: DivUI(x, 2) => ShRUI(x, 1) { exact: Some(()) };
    rule exact_stays: DivUI(x, Int(c)) { exact } if let Some(n) = c.exact_log2() => ShRUI(x, Int(n)) { exact };
    rule bad_order: SubI(either(x, 0)) => x;
    rule bad_inner_order: AddI(SubI(either(x, y)), y) => x;
    rule bad_inner_alternative: XOrI(OrI(x, y), AndI(x, y) | MinUI(x, y)) => XOrI(x, y);
    rule bad_last_of_many_forms: OrI(OrI(OrI(a, b), OrI(c, d)), OrI(e, a)) | XOrI(OrI(OrI(a, b), OrI(c, d)), OrI(e, a))
        if a != c => OrI(OrI(OrI(a, b), OrI(c, d)), e);
    rule bad_carry: AddUIExtended(x, -1) => (SubI(x, 1), CmpI(x, 0) { predicate: Sgt });
    rule carry: AddUIExtended(x, 1) => (AddI(x, 1), CmpI(x, -1) { predicate: Eq });
    rule bad_high_half: MulUIExtended(x, y) => (_, MulSIExtended(x, y).high);
    rule bad_inner_result: OrI(MulUIExtended(x, 1).high, _) => x;
}

#[test]
fn wrong_for_one_case_flag_order_or_result() {
    super::sorts(Cases);
}

drr::rules! {
    use drr_dialects::arith::*;

    struct Definedness;

    rule bad_speculation: Select(CmpI(y, 0) { predicate: Eq }, 0, MulI(x, y)) => MulI(y, DivUI(MulI(x, y), y));
    rule bad_division_by_minus_one: SubI(0, x) => DivSI(x, -1);
    rule remainder_by_minus_one: RemSI(_, -1) => 0;
    rule bad_merged_divisors: DivUI(DivUI(x, y), z) => DivUI(x, MulI(y, z));
    rule bad_select_to_or: Select(c, true, x) => OrI(c, x);
    rule bad_rotation: OrI(ShLI(x, 1), ShRUI(y, 1)) => ShRUI(OrI(ShLI(x, 2), y), 1);
    rule bad_new_wrap: AddI(x, SubI(0, y)) => SubI(x, y) { overflow: Overflow::Nuw };
    rule bad_select_to_min: Select(CmpI(x, y) { predicate: Slt }, x, y) => MinUI(x, y);
    rule select_to_min: Select(CmpI(x, y) { predicate: Sle }, x, y) => MinSI(x, y);
    rule bad_for_splats: AndI(x, Int(c)) if c.is_all_ones() || (x.ty().is_vector() && c.is_one()) => x;
    rule bad_first_lane: AddI(x, Const(c))
        if c.as_dense().and_then(|it| it.ints()?.next()).is_some_and(Int::is_zero) => x;
    rule bad_scalar_condition: Select(c: i1, x: Vector, _) if c.constant().is_none() => x;
}

#[test]
fn wrong_for_poison_division_select_or_vectors() {
    super::sorts(Definedness);
}
