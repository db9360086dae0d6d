//! Rules for floats, and what fast-math flags do and do not excuse.

use drr::{Context, Float};
use drr_dialects::arith::{FastMath, FloatPredicate};

fn precision(ty: drr::Type<'_>) -> u32 {
    if ty == drr::TypeId::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS }
}

drr::rules! {
    use drr_dialects::arith::*;

    struct Special;

    rule bad_self_equal: CmpF(x, x) { predicate: Oeq } => true;
    rule self_equal: CmpF(x, x) { predicate: Ueq } => true;
    rule bad_inverse: XOrI(CmpF(x, y) { predicate: Olt }, true) => CmpF(x, y) { predicate: Oge };
    rule inverse: XOrI(CmpF(x, y) { predicate: Ogt }, true) => CmpF(x, y) { predicate: Ule };
    rule bad_one_predicate: CmpF(SubF(x, y), 0.0) { predicate } if predicate == FloatPredicate::Oeq => CmpF(x, y) { predicate };
    rule bad_select_to_minimum: Select(CmpF(x, y) { predicate: Olt }, x, y) => MinNumF(x, y);
    rule bad_for_subnormals: MulF(MulF(x, 0.5), 2.0) => x;
    rule bad_for_the_largest: DivF(AddF(x, x), 2.0) => x;
    rule bad_subnormal_constant: MulF(x, Float(c)) if c.compare(Float::from_bits(c.kind(), 1)).is_some_and(|it| it.is_eq())
        => MulF(x, 0.0);
    rule bad_negation: SubF(0.0, x) => NegF(x);
    rule doubling: MulF(x, 2.0) => AddF(x, x);
    rule reciprocal: DivF(x, Float(c)) if let Some(inverse) = c.exact_inverse() => MulF(x, Float(inverse));
    rule bad_only_for_bf16: FPToSI(SIToFP(x: i16): t) if t.bit_width() >= Some(32) || t.to_string() == "bf16" => x;
    rule bad_integer_rounded_twice: TruncF(SIToFP(x: i64): f64) { rounding: None }: f32 => SIToFP(x);
    rule bad_unsigned_rounded_twice: TruncF(UIToFP(x): f32) { rounding: None }: bf16 => UIToFP(x);
    rule integer_rounded_once: TruncF(SIToFP(x: i32): f64) { rounding: None } => SIToFP(x);
    rule bad_one_bit_too_wide: FPToUI(UIToFP(x): t @ (f32 | f64)) if x.ty().bit_width()? <= precision(t) + 1 => x;
    rule just_narrow_enough: FPToUI(UIToFP(x): t @ (f32 | f64)) if x.ty().bit_width()? <= precision(t) => x;
    rule bad_for_large_powers: MulF(MulF(x, Float(a)), Float(b))
        if [a, b].iter().all(|it| it.exact_inverse().is_some() && it.to_f64() > 1.0) => MulF(x, Float(a * b));
    rule bits_of_any_nan: Bitcast(MulF(x, 1.0)): t => Bitcast(x): t;
    rule bad_bits_of_negation: Bitcast(NegF(x)): t => Bitcast(x): t;
    rule bad_through_float: SIToFP(FPToSI(x)) => x;
}

#[test]
fn wrong_for_special_values() {
    super::sorts(Special);
}

drr::dialect! {
    pub mod fused {
        #[pure, eval(multiply_add)]
        op Fma<T: f16 | f32>(a: T, b: T, c: T) -> T;
    }
}

/// The sum is rounded to odd in `f64`, so that rounding it again gives the nearest.
fn multiply_add(a: Float, b: Float, c: Float) -> Float {
    let (product, addend) = (a.to_f64() * b.to_f64(), c.to_f64());
    let sum = product + addend;
    let error = (product - (sum - (sum - product))) + (addend - (sum - product));
    let odd = match error {
        _ if !sum.is_finite() || sum.to_bits() % 2 == 1 => sum,
        0.0 => sum,
        ..0.0 => sum.next_down(),
        _ => sum.next_up(),
    };
    Float::from_f64(a.kind(), odd)
}

fn finite() -> FastMath {
    FastMath::Nnan | FastMath::Ninf
}

drr::rules! {
    use drr_dialects::arith::*;
    use self::fused::*;

    struct Flagged;

    rule fuse: AddF(MulF(a, b) { fastmath: f }, c) { fastmath: g } if (f & g).contains(FastMath::Contract) => Fma(a, b, c);
    rule bad_fuse_one_flag: AddF(MulF(a, b), c) { fastmath } if fastmath.contains(FastMath::Contract) => Fma(a, b, c);
    rule bad_fuse_sign: SubF(MulF(a, b) { fastmath: f }, c) { fastmath: g }
        if (f & g).contains(FastMath::Contract) => Fma(a, b, c);
    rule bad_skip_one_flag: ExtF(TruncF(x) { fastmath: Some(f) }) if f.contains(FastMath::Contract) => x;
    rule bad_skip_negates: ExtF(TruncF(x) { fastmath: Some(f) }) { fastmath: Some(g) }
        if (f & g).contains(FastMath::Contract) => NegF(x);
    rule bad_contract_reassociates: AddF(AddF(x, y) { fastmath: f }, z) { fastmath: g }
        if (f & g).contains(FastMath::Contract) => AddF(x, AddF(y, z));
    rule inner_zero: MulF(AddF(x, 0.0) { fastmath }, y) if fastmath.contains(FastMath::Nsz) => MulF(x, y);
    rule bad_zero_flag_elsewhere: DivF(1.0, AddF(x, 0.0) { fastmath: f }) { fastmath: g }
        if !(f | g).contains(FastMath::Nsz) && f.contains(FastMath::Nnan) => DivF(1.0, x);
    rule bad_moved_nsz: NegF(DivF(x, y)) { fastmath } => DivF(NegF(x), y) { fastmath: fastmath & FastMath::Nsz };
    rule moved_nsz: NegF(MulF(x, y)) { fastmath } => MulF(NegF(x), y) { fastmath: fastmath & FastMath::Nsz };
    rule bad_needs_nsz: MulF(_, 0.0) { fastmath } if fastmath.contains(finite()) => 0.0;
    rule bad_with_three_flags: DivF(_, 2.0) { fastmath } if fastmath.contains(finite() | FastMath::Nsz) => 0.0;
    rule finite_difference: SubF(x, x) { fastmath } if fastmath.contains(finite()) => 0.0;
    rule bad_new_liberty: SubF(x, NegF(y)) => AddF(x, y) { fastmath: FastMath::Reassoc };
}

#[test]
fn flags_excuse_only_what_they_allow() {
    super::sorts(Flagged);
}

#[test]
fn reassociation_is_not_passed() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Reassociate;

        rule merge: AddF(AddF(x, Float(a)) { fastmath: f }, Float(b)) { fastmath: g }
            if (f & g).contains(FastMath::Reassoc) => AddF(x, Float(a + b));
    }
    let report = drr_check::check(&Context::new(), Reassociate).unwrap();
    assert_eq!(report.not_checked(), ["merge"], "{report}");
}

#[test]
fn a_flag_that_moves_to_another_op_is_not_passed() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Move;

        rule outward: MulF(NegF(x) { fastmath }, NegF(y)) => MulF(x, y) { fastmath: fastmath & FastMath::Reassoc };
        rule to_user: SubF(product @ MulF(_, _) { fastmath }, NegF(y)) => AddF(product, y) { fastmath: fastmath & FastMath::Contract };
        rule from_root: AddF(x, NegF(y)) { fastmath } => SubF(x, y) { fastmath };
        rule with_its_op: NegF(DivF(x, y) { fastmath }) => DivF(NegF(x), y) { fastmath };
    }
    let report = drr_check::check(&Context::new(), Move).unwrap();
    assert_eq!(report.not_checked(), ["outward", "to_user"], "{report}");
}
