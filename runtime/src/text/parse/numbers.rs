//! Integer and float literals. A literal is read first and given its type later, since the type follows it.

use num_bigint::{BigInt, Sign};

use super::{Parser, Result};
use crate::builtin::integer_width;
use crate::text::{MAX_INTEGER_BITS, SyntaxError};
use crate::{AttrId, Float, FloatKind, Signedness, TypeId};

#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    start: usize,
    negative: bool,
    /// Without the sign and any `0x`.
    digits: &'a str,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Decimal,
    Hex,
    Float,
}

/// A literal's value in a type.
pub(super) enum Number {
    /// The bits of a float, or of an integer of at most 128 bits extended with its sign.
    Bits(u128),
    /// The two's complement of an integer, low byte first.
    Wide(Vec<u8>),
}

impl Literal<'_> {
    pub fn default_type(self) -> TypeId {
        if self.form == Form::Float { TypeId::F64 } else { TypeId::I64 }
    }

    fn error(self, message: impl std::fmt::Display) -> SyntaxError {
        SyntaxError::new(self.start, message)
    }

    fn radix(self) -> u32 {
        if self.form == Form::Hex { 16 } else { 10 }
    }

    #[inline]
    fn magnitude(self) -> Option<u128> {
        let short = u64::from_str_radix(self.digits, self.radix()).map(u128::from);
        short.or_else(|_| u128::from_str_radix(self.digits, self.radix())).ok()
    }

    fn float(self, kind: FloatKind) -> Result<u128> {
        match self.form {
            Form::Decimal => Err(self
                .error("unexpected decimal integer literal for a floating point value; add a '.'")),
            Form::Hex if self.negative => {
                Err(self.error("hexadecimal float literal should not have a leading minus"))
            }
            Form::Hex => (self.magnitude().filter(|bits| bits.bit_width() <= kind.width()))
                .ok_or_else(|| self.error("hexadecimal float constant out of range for type")),
            Form::Float => {
                let value: f64 = self.digits.parse().map_err(|error| self.error(error))?;
                Ok(Float::from_f64(kind, if self.negative { -value } else { value }).to_bits())
            }
        }
    }

    #[inline]
    fn integer(self, ty: TypeId, width: u32) -> Result<Number> {
        let signedness = ty.as_integer().map_or(Signedness::Signed, |(_, signedness)| signedness);
        if self.negative && signedness == Signedness::Unsigned {
            return Err(self.error("negative integer literal not valid for unsigned integer type"));
        }
        // The bits in the value, or for a negative one in its complement; a sign takes one more.
        let fits = |bits: u64, zero: bool| {
            zero || bits + u64::from(self.negative || signedness == Signedness::Signed)
                <= u64::from(width)
        };
        let number = if width <= 128 {
            self.magnitude().and_then(|magnitude| {
                let bits = magnitude.saturating_sub(self.negative.into()).bit_width();
                let value = if self.negative { magnitude.wrapping_neg() } else { magnitude };
                fits(bits.into(), magnitude == 0).then_some(Number::Bits(value))
            })
        } else {
            let short = self.digits.trim_start_matches('0').len() <= MAX_INTEGER_BITS as usize / 3;
            let magnitude =
                short.then(|| BigInt::parse_bytes(self.digits.as_bytes(), self.radix())).flatten();
            let magnitude = (magnitude
                .filter(|magnitude| magnitude.bits() <= MAX_INTEGER_BITS.into()))
            .ok_or_else(|| {
                self.error(format_args!("an integer may have at most {MAX_INTEGER_BITS} bits"))
            })?;
            let fits = fits(
                (&magnitude - u8::from(self.negative)).bits(),
                magnitude.sign() == Sign::NoSign,
            );
            fits.then(|| {
                Number::Wide(
                    if self.negative { -magnitude } else { magnitude }.to_signed_bytes_le(),
                )
            })
        };
        number.ok_or_else(|| self.error("integer constant out of range for its type"))
    }

    #[inline]
    pub fn value(self, ty: TypeId) -> Result<Number> {
        match (integer_width(ty), ty.as_float()) {
            (Some(width), _) if self.form != Form::Float => self.integer(ty, width),
            (_, Some(kind)) => self.float(kind).map(Number::Bits),
            _ if self.form == Form::Float => {
                Err(self.error("floating point value not valid for specified type"))
            }
            _ => Err(self.error("integer literal not valid for specified type")),
        }
    }
}

impl<'a> Parser<'a> {
    /// Whether a number comes next.
    #[inline]
    pub fn at_number(&self) -> bool {
        self.peek().is_ascii_digit() || self.at("-")
    }

    #[inline]
    pub(super) fn literal(&mut self) -> Result<Literal<'a>> {
        let start = self.position();
        let negative = self.eat("-");
        let first = self.position();
        let digits_end = |from| self.run_end(from, |byte| byte.is_ascii_digit());
        if self.rest().starts_with(b"0x") && self.byte(first + 2).is_ascii_hexdigit() {
            let digits = &self.take(self.run_end(first + 2, |byte| byte.is_ascii_hexdigit()))[2..];
            return Ok(Literal { start, negative, digits, form: Form::Hex });
        }
        let (mut end, mut form) = (digits_end(first), Form::Decimal);
        if end == first {
            return Err(self.expected("a number"));
        }
        if self.byte(end) == b'.' {
            (end, form) = (digits_end(end + 1), Form::Float);
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
                end = digits_end(exponent);
            }
        }
        Ok(Literal { start, negative, digits: self.take(end), form })
    }

    /// Reads an integer that fits a `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let literal = self.literal()?;
        if literal.form == Form::Float {
            return Err(literal.error("expected an integer"));
        }
        let magnitude = literal.magnitude().and_then(|magnitude| i128::try_from(magnitude).ok());
        let value = magnitude
            .and_then(|value| T::try_from(if literal.negative { -value } else { value }).ok());
        value.ok_or_else(|| literal.error("integer out of range"))
    }

    /// Reads a number of type `ty` that is written without its type. For a one-bit integer, `true` and `false` are
    /// numbers too.
    pub fn number(&mut self, ty: TypeId) -> Result<AttrId> {
        let number = self.number_value(ty)?;
        Ok(self.number_attr(number, ty))
    }

    #[inline]
    pub(super) fn number_value(&mut self, ty: TypeId) -> Result<Number> {
        match self.peek_keyword() {
            Some(word @ ("true" | "false")) if integer_width(ty) == Some(1) => {
                self.advance(word.len());
                Ok(Number::Bits((word == "true").into()))
            }
            Some("true" | "false") => {
                Err(self.error("expected i1 type for 'true' or 'false' values"))
            }
            _ => self.literal()?.value(ty),
        }
    }

    #[inline]
    pub(super) fn number_attr(&self, number: Number, ty: TypeId) -> AttrId {
        match number {
            Number::Bits(bits) => self.cx.number_from_bits(ty, bits).id(),
            Number::Wide(bytes) => {
                self.cx.wide_int_attr(ty, &bytes).map_or(AttrId::UNIT, Into::into)
            }
        }
    }
}
