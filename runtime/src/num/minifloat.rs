//! The formats of at most eight bits that `rustc_apfloat` cannot describe.
//!
//! Their magnitudes grow with their bit patterns, so rounding is a binary search.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Quad};
use rustc_apfloat::{Float as _, FloatConvert, Round};

use super::FloatKind;

pub(super) struct Minifloat {
    fraction_bits: u32,
    bias: i32,
    /// Zero in a format of positive values only, which has no zero either.
    sign_bit: u32,
    largest: u32,
    nan: Option<u32>,
}

impl Minifloat {
    pub(super) fn of(kind: FloatKind) -> Option<Minifloat> {
        let (fraction_bits, bias, sign_bit, largest, nan) = match kind {
            FloatKind::F8E5M2FNUZ => (2, 16, 0x80, 0x7f, Some(0x80)),
            FloatKind::F8E4M3FNUZ => (3, 8, 0x80, 0x7f, Some(0x80)),
            FloatKind::F8E4M3B11FNUZ => (3, 11, 0x80, 0x7f, Some(0x80)),
            FloatKind::F8E8M0FNU => (0, 127, 0, 0xfe, Some(0xff)),
            FloatKind::F6E2M3FN => (3, 1, 0x20, 0x1f, None),
            FloatKind::F6E3M2FN => (2, 3, 0x20, 0x1f, None),
            FloatKind::F4E2M1FN => (1, 1, 0x8, 0x7, None),
            _ => return None,
        };
        Some(Minifloat { fraction_bits, bias, sign_bit, largest, nan })
    }

    fn magnitude(&self, code: u32) -> Quad {
        let implicit_bit = 1 << self.fraction_bits;
        let (exponent, significand) = match code >> self.fraction_bits {
            0 if self.sign_bit != 0 => (1, code),
            exponent => (exponent, implicit_bit | (code % implicit_bit)),
        };
        let scale = exponent.cast_signed() - self.bias - self.fraction_bits.cast_signed();
        Quad::from_u128(significand.into()).value.scalbn(scale)
    }

    pub(super) fn decode(&self, bits: u32) -> Quad {
        if self.nan == Some(bits) {
            return Double::NAN.convert(&mut false).value;
        }
        let magnitude = self.magnitude(bits & !self.sign_bit);
        if bits & self.sign_bit == 0 { magnitude } else { -magnitude }
    }

    /// A value that the format lacks becomes NaN or, failing that, the largest value.
    pub(super) fn encode(&self, value: Quad, round: Round) -> u32 {
        if value.is_nan() || (self.sign_bit == 0 && value < Quad::ZERO) {
            return self.nan.unwrap_or(self.largest);
        }
        let sign = if value.is_negative() { self.sign_bit } else { 0 };
        let round = if value.is_negative() { -round } else { round };
        let code = self.round_magnitude(value.abs(), round);
        match self.nan {
            Some(nan) if code > self.largest || value.is_infinite() => nan,
            Some(nan) if nan == code | sign => code,
            _ => code.min(self.largest) | sign,
        }
    }

    /// Gives `largest + 1` on overflow.
    fn round_magnitude(&self, value: Quad, round: Round) -> u32 {
        let below = (0..u8::BITS).rev().fold(0, |code, bit| {
            let next = code | 1 << bit;
            if next <= self.largest && self.magnitude(next) <= value { next } else { code }
        });
        let low = self.magnitude(below);
        let midpoint = (low + self.magnitude(below + 1)).value.scalbn(-1);
        let up = match (round, value.partial_cmp(&midpoint)) {
            (Round::TowardZero | Round::TowardNegative, _) => false,
            (Round::TowardPositive, _) => value > low,
            // Without fraction bits every significand is odd.
            (Round::NearestTiesToEven, Some(Ordering::Equal)) => {
                below % 2 == 1 || self.fraction_bits == 0
            }
            _ => value >= midpoint,
        };
        below + u32::from(up)
    }
}
