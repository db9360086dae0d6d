//! What the ops of `arith` compute. An `index` has 64 bits.

use drr::eval::{Datum, Evaluator, Fault, Outcome, Scalar};
use drr::{Float, FloatKind, Int, Op, Rounding, Type, TypeId};

use super::arith::*;

type Computed<T> = Result<T, Fault>;

fn unless_poison<T>(is_poison: bool, value: T) -> Computed<T> {
    if is_poison { Err(Fault::Poison) } else { Ok(value) }
}

/// `wrapped`, unless a flag rules out the overflow that happened. Reading the flags costs more than the arithmetic.
fn checked(
    flags: impl Fn() -> Overflow,
    wrapped: Int,
    fits_signed: bool,
    fits_unsigned: bool,
) -> Computed<Int> {
    let broken = (!fits_signed && flags().contains(Overflow::Nsw))
        || (!fits_unsigned && flags().contains(Overflow::Nuw));
    unless_poison(broken, wrapped)
}

pub fn addi(op: AddI<'_>, a: Int, b: Int) -> Computed<Int> {
    checked(|| op.overflow(), a + b, a.checked_sadd(b).is_some(), a.checked_uadd(b).is_some())
}

pub fn subi(op: SubI<'_>, a: Int, b: Int) -> Computed<Int> {
    checked(|| op.overflow(), a - b, a.checked_ssub(b).is_some(), a.checked_usub(b).is_some())
}

pub fn muli(op: MulI<'_>, a: Int, b: Int) -> Computed<Int> {
    checked(|| op.overflow(), a * b, a.checked_smul(b).is_some(), a.checked_umul(b).is_some())
}

pub fn addui_extended(a: Int, b: Int) -> (Int, bool) {
    (a + b, a.checked_uadd(b).is_none())
}

pub fn mulsi_extended(a: Int, b: Int) -> (Int, Int) {
    (a * b, a.smul_high(b))
}

pub fn mului_extended(a: Int, b: Int) -> (Int, Int) {
    (a * b, a.umul_high(b))
}

/// A poison operand may be any value, so a division is undefined if it would be for the worst one.
fn divide(
    a: Option<Int>,
    b: Option<Int>,
    division: impl Fn(Int, Int) -> Option<Int>,
) -> Computed<Int> {
    let b = b.ok_or(Fault::Undefined)?;
    let signed_min = b.with_bits(1) << b.width().saturating_sub(1);
    let quotient = division(a.unwrap_or(signed_min), b).ok_or(Fault::Undefined)?;
    unless_poison(a.is_none(), quotient)
}

/// As [`divide`], with poison for a remainder if the division is `exact`.
fn divide_exactly(
    exact: Option<()>,
    a: Option<Int>,
    b: Option<Int>,
    division: fn(Int, Int) -> Option<Int>,
) -> Computed<Int> {
    let quotient = divide(a, b, division)?;
    unless_poison(exact.is_some() && b.map(|b| quotient * b) != a, quotient)
}

pub fn divui(op: DivUI<'_>, a: Option<Int>, b: Option<Int>) -> Computed<Int> {
    divide_exactly(op.exact(), a, b, Int::udiv)
}

pub fn divsi(op: DivSI<'_>, a: Option<Int>, b: Option<Int>) -> Computed<Int> {
    divide_exactly(op.exact(), a, b, Int::sdiv)
}

pub fn ceildivui(a: Option<Int>, b: Option<Int>) -> Computed<Int> {
    divide(a, b, Int::udiv_ceil)
}

pub fn ceildivsi(a: Option<Int>, b: Option<Int>) -> Computed<Int> {
    divide(a, b, Int::sdiv_ceil)
}

pub fn floordivsi(a: Option<Int>, b: Option<Int>) -> Computed<Int> {
    divide(a, b, Int::sdiv_floor)
}

pub fn remui(a: Option<Int>, b: Option<Int>) -> Computed<Int> {
    divide(a, b, Int::urem)
}

pub fn remsi(a: Option<Int>, b: Option<Int>) -> Computed<Int> {
    divide(a, b, Int::srem)
}

pub fn shli(op: ShLI<'_>, a: Int, b: Int) -> Computed<Int> {
    let shifted = unless_poison(b.uge(a.width()), a << b)?;
    checked(|| op.overflow(), shifted, a.checked_sshl(b).is_some(), a.checked_ushl(b).is_some())
}

fn shift_right(exact: Option<()>, a: Int, b: Int, shifted: Int) -> Computed<Int> {
    unless_poison(b.uge(a.width()) || (exact.is_some() && shifted << b != a), shifted)
}

pub fn shrui(op: ShRUI<'_>, a: Int, b: Int) -> Computed<Int> {
    shift_right(op.exact(), a, b, a.lshr(b))
}

pub fn shrsi(op: ShRSI<'_>, a: Int, b: Int) -> Computed<Int> {
    shift_right(op.exact(), a, b, a.ashr(b))
}

pub fn cmpi(op: CmpI<'_>, a: Int, b: Int) -> bool {
    match op.predicate() {
        IntPredicate::Eq => a == b,
        IntPredicate::Ne => a != b,
        IntPredicate::Slt => a.slt(b),
        IntPredicate::Sle => a.sle(b),
        IntPredicate::Sgt => a.sgt(b),
        IntPredicate::Sge => a.sge(b),
        IntPredicate::Ult => a.ult(b),
        IntPredicate::Ule => a.ule(b),
        IntPredicate::Ugt => a.ugt(b),
        IntPredicate::Uge => a.uge(b),
    }
}

/// The value that is not chosen may be poison.
pub fn select<'a>(op: Select<'a>, inputs: &[Datum<'a>]) -> Outcome<'a> {
    if let &[Datum::Constant(condition), if_true, if_false] = inputs
        && let Some(condition) = condition.as_int()
    {
        return Ok([if condition.is_zero() { if_false } else { if_true }].into_iter().collect());
    }
    let choose = |condition: bool, a: Option<Scalar>, b: Option<Scalar>| {
        if condition { a } else { b }.ok_or(Fault::Poison)
    };
    if inputs.first() == Some(&Datum::Poison) {
        Err(Fault::Poison)
    } else {
        choose.evaluate(op, inputs)
    }
}

/// `result`, unless the flags rule out it or an operand.
fn fast(flags: FastMath, operands: &[Float], result: Float) -> Computed<Float> {
    let ruled_out = |value: &Float| {
        (flags.contains(FastMath::Nnan) && value.is_nan())
            || (flags.contains(FastMath::Ninf) && value.is_infinite())
    };
    unless_poison(operands.iter().chain([&result]).any(ruled_out), result)
}

/// A format with only finite values has no result for `x / 0`, nor a counterpart of a NaN or an infinity.
fn unless_lost(must_be_special: bool, result: Float) -> Computed<Float> {
    if must_be_special && result.is_finite() { Err(Fault::Unknown) } else { Ok(result) }
}

pub fn negf(op: NegF<'_>, a: Float) -> Computed<Float> {
    fast(op.fastmath(), &[], -a)
}

macro_rules! float_operations {
    ($($name:ident $Op:ident |$a:ident, $b:ident| $result:expr;)*) => {$(
        pub fn $name(op: $Op<'_>, $a: Float, $b: Float) -> Computed<Float> {
            fast(op.fastmath(), &[$a, $b], $result)
        }
    )*};
}

float_operations! {
    addf AddF |a, b| a + b;
    subf SubF |a, b| a - b;
    mulf MulF |a, b| a * b;
    divf DivF |a, b| unless_lost(b.is_zero(), a / b)?;
    remf RemF |a, b| unless_lost(b.is_zero(), a % b)?;
    maximumf MaximumF |a, b| a.maximum(b);
    minimumf MinimumF |a, b| a.minimum(b);
    maxnumf MaxNumF |a, b| a.max_num(b);
    minnumf MinNumF |a, b| a.min_num(b);
}

pub fn cmpf(op: CmpF<'_>, a: Float, b: Float) -> Computed<bool> {
    fast(op.fastmath(), &[a], b)?;
    Ok(op.predicate().holds_for(a.compare(b)))
}

fn result_element(op: Op<'_>) -> Computed<Type<'_>> {
    op.result(0).map(|result| result.ty().element_type()).ok_or(Fault::Unknown)
}

fn result_width(op: Op<'_>) -> Computed<u32> {
    let element = result_element(op)?;
    let width = if element == TypeId::INDEX { Some(64) } else { element.bit_width() };
    width.filter(|width| *width <= Int::MAX_WIDTH).ok_or(Fault::Unknown)
}

fn result_kind(op: Op<'_>) -> Computed<FloatKind> {
    result_element(op)?.float_kind().ok_or(Fault::Unknown)
}

pub fn zero_extend(op: Op<'_>, a: Int) -> Computed<Int> {
    a.zext(result_width(op)?).ok_or(Fault::Unknown)
}

pub fn sign_extend(op: Op<'_>, a: Int) -> Computed<Int> {
    a.sext(result_width(op)?).ok_or(Fault::Unknown)
}

pub fn trunci(op: TruncI<'_>, a: Int) -> Computed<Int> {
    let low = zero_extend(*op, a)?;
    checked(|| op.overflow(), low, a.fits_signed(low.width()), a.fits_unsigned(low.width()))
}

fn convert(
    op: Op<'_>,
    flags: Option<FastMath>,
    mode: Option<RoundingMode>,
    a: Float,
) -> Computed<Float> {
    let rounding = match mode {
        None | Some(RoundingMode::ToNearestEven) => Rounding::NearestEven,
        Some(RoundingMode::ToNearestAway) => Rounding::NearestAway,
        Some(RoundingMode::Downward) => Rounding::Down,
        Some(RoundingMode::Upward) => Rounding::Up,
        Some(RoundingMode::TowardZero) => Rounding::TowardZero,
    };
    let result =
        fast(flags.unwrap_or_default(), &[a], a.convert_rounding(result_kind(op)?, rounding))?;
    unless_lost(!a.is_finite(), result)
}

pub fn extf(op: ExtF<'_>, a: Float) -> Computed<Float> {
    convert(*op, op.fastmath(), None, a)
}

pub fn truncf(op: TruncF<'_>, a: Float) -> Computed<Float> {
    convert(*op, op.fastmath(), op.rounding(), a)
}

/// The value of a scale in the format `kind`. How to take the exponent of anything but a power of two is left open.
fn scale_factor(scale: Float, kind: FloatKind) -> Computed<Float> {
    let exponent = scale.convert_exact(FloatKind::F8E8M0FNU).ok_or(Fault::Unknown)?;
    exponent.convert_exact(kind).ok_or(Fault::Unknown)
}

pub fn scaling_extf(op: ScalingExtF<'_>, a: Float, scale: Float) -> Computed<Float> {
    let wide = convert(*op, op.fastmath(), None, a)?;
    fast(op.fastmath().unwrap_or_default(), &[], wide * scale_factor(scale, wide.kind())?)
}

pub fn scaling_truncf(op: ScalingTruncF<'_>, a: Float, scale: Float) -> Computed<Float> {
    convert(*op, op.fastmath(), op.rounding(), a / scale_factor(scale, a.kind())?)
}

pub fn uitofp(op: Op<'_>, a: Int) -> Computed<Float> {
    Ok(Float::from_unsigned(result_kind(op)?, a))
}

pub fn sitofp(op: Op<'_>, a: Int) -> Computed<Float> {
    Ok(Float::from_signed(result_kind(op)?, a))
}

pub fn fptoui(op: Op<'_>, a: Float) -> Computed<Int> {
    a.to_unsigned(result_width(op)?).ok_or(Fault::Poison)
}

pub fn fptosi(op: Op<'_>, a: Float) -> Computed<Int> {
    a.to_signed(result_width(op)?).ok_or(Fault::Poison)
}

pub fn bitcast(op: Op<'_>, a: Scalar) -> Computed<Scalar> {
    let bits = match a {
        Scalar::Int(value) => value.to_u128(),
        Scalar::Float(value) => value.to_bits(),
    };
    match result_kind(op) {
        Ok(kind) => Ok(Scalar::Float(Float::from_bits(kind, bits))),
        Err(_) => Int::new(result_width(op)?, bits).map(Scalar::Int).ok_or(Fault::Unknown),
    }
}
