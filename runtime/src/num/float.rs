//! A floating-point value of any format, and conversion between formats.

use std::fmt;

use rustc_apfloat::ieee::{IeeeFloat, Quad, Semantics};
use rustc_apfloat::{Float as _, FloatConvert, Round};

use super::FloatKind;
use super::minifloat::Minifloat;

/// A floating-point value that knows its format.
///
/// `==` between two `Float`s compares format and bits: a NaN equals itself, and the zeros differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    bits: u128,
    kind: FloatKind,
}

/// Which neighbour stands in for a value that a format lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// The nearer one, and on a tie the even one.
    #[default]
    NearestEven,
    /// The nearer one, and on a tie the one further from zero.
    NearestAway,
    /// The lesser one.
    Down,
    /// The greater one.
    Up,
    /// The one nearer to zero.
    TowardZero,
}

impl Rounding {
    pub(super) fn to_apfloat(self) -> Round {
        match self {
            Rounding::NearestEven => Round::NearestTiesToEven,
            Rounding::NearestAway => Round::NearestTiesToAway,
            Rounding::Down => Round::TowardNegative,
            Rounding::Up => Round::TowardPositive,
            Rounding::TowardZero => Round::TowardZero,
        }
    }
}

/// A format laid out as in IEEE 754.
pub(super) struct Layout<const WIDTH: usize, const EXPONENT: usize>;

impl<const WIDTH: usize, const EXPONENT: usize> Semantics for Layout<WIDTH, EXPONENT> {
    const BITS: usize = WIDTH;
    const EXP_BITS: usize = EXPONENT;
}

pub(super) type Ieee<const WIDTH: usize, const EXPONENT: usize> =
    IeeeFloat<Layout<WIDTH, EXPONENT>>;

/// Evaluates `$body` with `$F` as the `rustc_apfloat` type of `$kind`, or `$otherwise` if it has none.
macro_rules! with_apfloat {
    ($kind:expr, $F:ident => $body:expr, else $otherwise:expr) => {{
        use rustc_apfloat::ieee::*;
        use $crate::num::float::Ieee;
        with_apfloat!(@ $kind, $F, $body, $otherwise;
            F16: Half, BF16: BFloat, TF32: Ieee<19, 8>, F32: Single, F64: Double, F80: X87DoubleExtended,
            F128: Quad, F8E5M2: Float8E5M2, F8E4M3: Ieee<8, 4>, F8E3M4: Ieee<8, 3>, F8E4M3FN: Float8E4M3FN)
    }};
    (@ $kind:expr, $F:ident, $body:expr, $otherwise:expr; $($case:ident: $ty:ty),*) => {
        match $kind {
            $(FloatKind::$case => {
                type $F = $ty;
                $body
            })*
            _ => $otherwise,
        }
    };
}
pub(super) use with_apfloat;

impl Float {
    /// The value with the low bits of `bits` as its bit pattern.
    #[inline]
    pub const fn from_bits(kind: FloatKind, bits: u128) -> Float {
        Float { bits: bits & !u128::MAX.unbounded_shl(kind.width()), kind }
    }

    /// The value of this format that is nearest to `value`.
    #[inline]
    pub fn from_f64(kind: FloatKind, value: f64) -> Float {
        match kind {
            FloatKind::F32 if !value.is_nan() => Float::from(value as f32),
            _ => Float::from(value).convert(kind),
        }
    }

    /// As [`Float::from_f64`], unless `value` is so far outside the format's range that rounding would change it by
    /// half or more: to an infinity, a zero or the largest number.
    #[inline]
    pub fn fit(kind: FloatKind, value: f64) -> Option<Float> {
        let nearest = Float::from_f64(kind, value);
        let found = nearest.to_f64();
        let is_close = found == value || (found - value).abs() < value.abs() / 2.0;
        (is_close || (found.is_nan() && value.is_nan())).then_some(nearest)
    }

    /// Whether it is what the literal `value` stands for in its format, which is how a rule's pattern compares.
    #[inline]
    pub fn stands_for(self, value: impl Into<f64>) -> bool {
        Float::fit(self.kind, value.into()) == Some(self)
    }

    /// The format.
    #[inline]
    pub const fn kind(self) -> FloatKind {
        self.kind
    }

    /// The bit pattern.
    #[inline]
    pub const fn to_bits(self) -> u128 {
        self.bits
    }

    /// The nearest `f64`, which is exact for all formats but `f80` and `f128`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        let single = f32::from_bits(self.bits as u32);
        match self.kind {
            FloatKind::F32 if !single.is_nan() => single.into(),
            _ => f64::from_bits(self.convert(FloatKind::F64).bits as u64),
        }
    }

    /// The nearest value of another format.
    ///
    /// A format without infinities gives NaN in their place, and one without NaN its largest value.
    #[inline]
    pub fn convert(self, kind: FloatKind) -> Float {
        self.convert_rounding(kind, Rounding::NearestEven)
    }

    /// As [`Float::convert`], with a choice of rounding.
    #[inline]
    pub fn convert_rounding(self, kind: FloatKind, rounding: Rounding) -> Float {
        if kind == self.kind { self } else { Float::from_quad(kind, self.to_quad(), rounding) }
    }

    /// Quadruple precision holds every value of every format.
    pub(super) fn to_quad(self) -> Quad {
        with_apfloat!(self.kind, F => F::from_bits(self.bits).convert(&mut false).value,
            else Minifloat::of(self.kind).map_or(Quad::NAN, |format| format.decode(self.bits as u32)))
    }

    pub(super) fn from_quad(kind: FloatKind, value: Quad, rounding: Rounding) -> Float {
        let round = rounding.to_apfloat();
        let bits = with_apfloat!(kind, F => FloatConvert::<F>::convert_r(value, round, &mut false).value.to_bits(),
            else Minifloat::of(kind).map_or(0, |format| format.encode(value, round).into()));
        Float::from_bits(kind, bits)
    }
}

impl From<f32> for Float {
    #[inline]
    fn from(value: f32) -> Float {
        Float::from_bits(FloatKind::F32, value.to_bits().into())
    }
}

impl From<f64> for Float {
    #[inline]
    fn from(value: f64) -> Float {
        Float::from_bits(FloatKind::F64, value.to_bits().into())
    }
}

/// Shows the nearest `f64`.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_f64(), f)
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : {}", self.kind.name())
    }
}
