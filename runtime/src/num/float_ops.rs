//! Arithmetic, comparison and classification of [`Float`].
//!
//! Results are rounded to nearest, in the format of the left operand.

use std::cmp::Ordering;
use std::ops;

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float as _, Round, Status};

use super::float::with_apfloat;
use super::{Float, FloatKind, Int, Rounding};

macro_rules! operators {
    ($($Trait:ident $method:ident;)*) => {$(
        impl<R: Into<Float>> ops::$Trait<R> for Float {
            type Output = Float;

            fn $method(self, rhs: R) -> Float {
                let (kind, rhs) = (self.kind(), rhs.into().convert(self.kind()));
                // Quadruple precision is so much finer than a minifloat that rounding twice does no harm.
                with_apfloat!(kind, F => {
                    let result = F::from_bits(self.to_bits()).$method(F::from_bits(rhs.to_bits()));
                    Float::from_bits(kind, result.value.to_bits())
                }, else self.with_quad(self.to_quad().$method(rhs.to_quad()).value))
            }
        }
    )*};
}

operators! {
    Add add;
    Sub sub;
    Mul mul;
    Div div;
    Rem rem;
}

impl ops::Neg for Float {
    type Output = Float;

    fn neg(self) -> Float {
        with_apfloat!(self.kind(), F => Float::from_bits(self.kind(), self.to_bits() ^ 1 << (F::BITS - 1)),
            else self.with_quad(-self.to_quad()))
    }
}

/// Holds if the value is exactly this number, with the same sign of zero.
impl PartialEq<f64> for Float {
    fn eq(&self, other: &f64) -> bool {
        self.to_quad().bitwise_eq(Float::from(*other).to_quad())
    }
}

impl Float {
    fn with_quad(self, value: Quad) -> Float {
        Float::from_quad(self.kind(), value, Rounding::NearestEven)
    }

    /// The value of this format that is nearest to the signed reading of `value`.
    pub fn from_signed(kind: FloatKind, value: Int) -> Float {
        Float::from_magnitude(kind, value.is_negative(), value.abs().to_u128())
    }

    /// The value of this format that is nearest to the unsigned reading of `value`.
    pub fn from_unsigned(kind: FloatKind, value: Int) -> Float {
        Float::from_magnitude(kind, false, value.to_u128())
    }

    fn from_magnitude(kind: FloatKind, negative: bool, magnitude: u128) -> Float {
        let truncated = Quad::from_u128_r(magnitude, Round::TowardZero);
        // Rounding to odd first makes the second rounding exact.
        let magnitude = match kind {
            FloatKind::F128 => Quad::from_u128(magnitude).value,
            _ => Quad::from_bits(
                truncated.value.to_bits() | u128::from(truncated.status != Status::OK),
            ),
        };
        Float::from_quad(kind, if negative { -magnitude } else { magnitude }, Rounding::NearestEven)
    }

    /// The integer part, if it is the signed reading of an integer of this width.
    pub fn to_signed(self, width: u32) -> Option<Int> {
        let integer = self.to_quad().to_i128(Int::MAX_WIDTH as usize);
        Int::fit(width, integer.value).filter(|int| {
            !integer.status.contains(Status::INVALID_OP) && int.to_i128() == integer.value
        })
    }

    /// The integer part, if it is the unsigned reading of an integer of this width.
    pub fn to_unsigned(self, width: u32) -> Option<Int> {
        let integer = self.to_quad().to_u128(Int::MAX_WIDTH as usize);
        Int::new(width, integer.value).filter(|int| {
            !integer.status.contains(Status::INVALID_OP) && int.to_u128() == integer.value
        })
    }

    /// The same value in another format, if that has it.
    pub fn convert_exact(self, kind: FloatKind) -> Option<Float> {
        Some(self.convert(kind)).filter(|converted| converted.to_quad().bitwise_eq(self.to_quad()))
    }

    /// Compares as IEEE 754 does: the zeros are equal, and a NaN is unordered.
    pub fn compare(self, rhs: impl Into<Float>) -> Option<Ordering> {
        self.to_quad().partial_cmp(&rhs.into().to_quad())
    }

    /// The lesser, with -0 below +0; NaN if either is.
    pub fn minimum(self, rhs: Float) -> Float {
        self.with_quad(self.to_quad().minimum(rhs.to_quad()))
    }

    /// The greater, with -0 below +0; NaN if either is.
    pub fn maximum(self, rhs: Float) -> Float {
        self.with_quad(self.to_quad().maximum(rhs.to_quad()))
    }

    /// As [`Float::minimum`], but a NaN gives way to the other operand.
    pub fn min_num(self, rhs: Float) -> Float {
        self.unless_nan(rhs).minimum(rhs.unless_nan(self))
    }

    /// As [`Float::maximum`], but a NaN gives way to the other operand.
    pub fn max_num(self, rhs: Float) -> Float {
        self.unless_nan(rhs).maximum(rhs.unless_nan(self))
    }

    fn unless_nan(self, other: Float) -> Float {
        if self.is_nan() { other.convert(self.kind()) } else { self }
    }

    /// The value without its sign.
    pub fn abs(self) -> Float {
        if self.is_negative() { -self } else { self }
    }

    /// A neighbouring integer.
    pub fn round(self, rounding: Rounding) -> Float {
        self.with_quad(self.to_quad().round_to_integral(rounding.to_apfloat()).value)
    }

    /// `1 / self`, if multiplying by that is the same as dividing by `self`.
    pub fn exact_inverse(self) -> Option<Float> {
        let inverse = self.to_quad().get_exact_inverse()?;
        Float::from_bits(FloatKind::F128, inverse.to_bits()).convert_exact(self.kind())
    }

    /// Whether it is not a number.
    pub fn is_nan(self) -> bool {
        self.to_quad().is_nan()
    }

    /// Whether it is an infinity of either sign.
    pub fn is_infinite(self) -> bool {
        self.to_quad().is_infinite()
    }

    /// Whether it is neither an infinity nor NaN.
    pub fn is_finite(self) -> bool {
        self.to_quad().is_finite()
    }

    /// Whether it is a zero of either sign.
    pub fn is_zero(self) -> bool {
        self.to_quad().is_zero()
    }

    /// Whether its sign is set, as that of -0 is.
    pub fn is_negative(self) -> bool {
        self.to_quad().is_negative()
    }

    /// Whether it is finite, with no fraction.
    pub fn is_integer(self) -> bool {
        self.to_quad().is_integer()
    }
}
