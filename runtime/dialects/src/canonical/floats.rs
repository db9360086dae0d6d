//! Floating-point arithmetic.

use crate::arith::FastMath;

drr::rules! {
    use crate::arith::*;

    /// Identities that hold for all floats: zeros of either sign, infinities and NaN.
    pub struct Floats;

    rule negate_twice: NegF(NegF(x)) => x;
    /// Adding +0 would turn -0 into +0. A format without -0 has only that zero.
    rule add_negative_zero: AddF(x, Float(c)) if c.is_zero() && !(-c).is_negative() => x;
    rule sub_zero: SubF(x, Float(c)) if c.is_zero() && !c.is_negative() => x;
    for Op in [MulF, DivF] {
        rule float_neutral_one: Op(x, 1.0) => x;
        rule signs_cancel: Op(NegF(x), NegF(y)) { fastmath } if has_sign(x.ty()) => Op(x, y) { fastmath };
    }

    for Op in [MaximumF, MinimumF, MaxNumF, MinNumF] {
        rule float_idempotent: Op(x, x) => x;
    }
    rule maximum_of_least: MaximumF(x, Float(c)) if c.is_infinite() && c.is_negative() => x;
    rule minimum_of_greatest: MinimumF(x, Float(c)) if c.is_infinite() && !c.is_negative() => x;
    for Op in [MaxNumF, MinNumF] {
        rule nan_gives_way: Op(x, Float(c)) if c.is_nan() => x;
    }

    for Op in [AddF, MulF, MaximumF, MinimumF, MaxNumF, MinNumF] {
        #[benefit(-2)]
        rule float_constant_last: old @ #[ordered] Op(c @ Constant, x) if x.constant().is_none() => Op(x, c) { ..old };
    }
}

drr::rules! {
    use crate::arith::*;

    /// Rules that may change a result, as far as its fast-math flags allow.
    pub struct Relaxed;

    rule mul_zero: MulF(_, Float(c)) { fastmath }
        if c.is_zero() && fastmath.contains(FastMath::Nnan | FastMath::Nsz) => Float(c);
    rule skip_rounding: ExtF(TruncF(x) { fastmath: Some(f) }) { fastmath: Some(g) }
        if (f & g).contains(FastMath::Contract) => x;
}

fn has_sign(ty: drr::Type<'_>) -> bool {
    ty.element_type().float_kind() != Some(drr::FloatKind::F8E8M0FNU)
}
