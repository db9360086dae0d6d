//! Integer and float attributes.

use num_bigint::BigInt;

use super::storage::AttrData;
use super::{AttrId, Attribute, Signedness, TypeId};
use crate::Context;
use crate::num::{Float, Int};

/// The bits that an attribute of an integer or index type holds.
#[inline]
pub(crate) fn integer_width(ty: TypeId) -> Option<u32> {
    if ty == TypeId::INDEX { Some(64) } else { Some(ty.as_integer()?.0) }
}

/// Fills `out` with the low `width` bits of a number in two's complement, low byte first.
pub(crate) fn encode_integer(signed_bytes: &[u8], width: u32, out: &mut [u8]) {
    let fill = if signed_bytes.last().is_some_and(|&byte| byte >= 0x80) { 0xFF } else { 0 };
    for (index, byte) in out.iter_mut().enumerate() {
        let kept = (width as usize).saturating_sub(index * 8).min(8);
        *byte = signed_bytes.get(index).unwrap_or(&fill) & ((1u16 << kept) - 1) as u8;
    }
}

fn join([low, high]: [u64; 2]) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

impl Attribute<'_> {
    /// The value of an integer, or of every element of a splat. `None` past 128 bits.
    #[inline]
    pub fn as_int(self) -> Option<Int> {
        match self.id().as_small_integer() {
            Some((ty, value)) => Int::new(integer_width(ty)?, i128::from(value) as u128),
            None => self.scalar_bits().and_then(|(ty, bits)| Int::new(integer_width(ty)?, bits)),
        }
    }

    /// The value of a float, or of every element of a splat.
    #[inline]
    pub fn as_float(self) -> Option<Float> {
        let (ty, bits) = self.scalar_bits()?;
        Some(Float::from_bits(ty.as_float()?, bits))
    }

    fn scalar_bits(self) -> Option<(TypeId, u128)> {
        match self.data()? {
            AttrData::Number(ty, words) => Some((*ty, join(*words))),
            _ => self.as_dense()?.splat_bits(),
        }
    }

    /// The value of an integer, if it fits. Unsigned types and `i1` read as unsigned, and all others as signed.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        to_i64(self.ty()?.id(), self.as_int()?)
    }

    /// The value of a float, rounded to 64 bits.
    pub fn as_f64(self) -> Option<f64> {
        self.ty()?.is_float().then(|| self.as_float())?.map(Float::to_f64)
    }

    /// The value of `true` or `false`.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        (self == AttrId::TRUE || self == AttrId::FALSE).then_some(self == AttrId::TRUE)
    }

    /// The numbers in `array<i64: 1, 2>`, `[1, 2]` or dense elements alike, as [`as_i64`](Self::as_i64) reads each.
    pub fn to_i64s(self) -> Option<Vec<i64>> {
        if let Some(items) = self.as_array() {
            return items.iter().map(Attribute::as_i64).collect();
        }
        match self.as_dense_array() {
            Some(array) => array.as_i64s().map(<[i64]>::to_vec),
            None => self.as_dense()?.to_i64s(),
        }
    }
}

#[inline]
pub(super) fn to_i64(ty: TypeId, value: Int) -> Option<i64> {
    integer_width(ty)?;
    if TypeId::reads_unsigned(ty) {
        value.to_u128().try_into().ok()
    } else {
        value.to_i128().try_into().ok()
    }
}

impl TypeId {
    /// Whether a number of this type is written without a sign.
    #[inline]
    pub(crate) fn reads_unsigned(self) -> bool {
        matches!(self.as_integer(), Some((_, Signedness::Unsigned) | (1, Signedness::Signless)))
    }
}

/// Numbers.
impl Context {
    /// An integer of type `ty`, or a splat if `ty` has a static shape. `None` if the widths differ; `index` has 64 bits.
    #[inline]
    pub fn int_attr(&self, ty: impl Into<TypeId>, value: Int) -> Option<Attribute<'_>> {
        let ty = ty.into();
        if integer_width(ty) == Some(value.width()) {
            return Some(self.scalar_int(ty, value));
        }
        self.dense_ints(ty, [value])
    }

    #[inline]
    fn scalar_int(&self, ty: TypeId, value: Int) -> Attribute<'_> {
        match AttrId::small_integer(ty, value.to_i128()) {
            Some(id) => self.attr(id),
            None => self.number(ty, value.to_u128()),
        }
    }

    /// A float of type `ty`, or a splat if `ty` has a static shape. `None` if the kinds differ.
    #[inline]
    pub fn float_attr(&self, ty: impl Into<TypeId>, value: Float) -> Option<Attribute<'_>> {
        let ty = ty.into();
        if ty == TypeId::float(value.kind()) {
            return Some(self.number(ty, value.to_bits()));
        }
        self.dense_floats(ty, [value])
    }

    fn number(&self, ty: TypeId, bits: u128) -> Attribute<'_> {
        self.intern_attr(AttrData::Number(ty, [bits as u64, (bits >> 64) as u64]))
    }

    /// An integer or float of type `ty` from its low bits.
    pub(crate) fn number_from_bits(&self, ty: TypeId, bits: u128) -> Attribute<'_> {
        match integer_width(ty).and_then(|width| Int::new(width, bits)) {
            Some(value) => self.scalar_int(ty, value),
            None => self.number(ty, bits),
        }
    }

    /// An integer of any width from its two's complement, low byte first. Bits past the width are dropped. `None` if
    /// `ty` is not an integer or index type.
    pub fn wide_int_attr(
        &self,
        ty: impl Into<TypeId>,
        signed_bytes: &[u8],
    ) -> Option<Attribute<'_>> {
        let ty = ty.into();
        let width = integer_width(ty)?;
        if width <= 128 {
            let mut bits = [0; 16];
            encode_integer(signed_bytes, width, &mut bits);
            return Some(self.number_from_bits(ty, u128::from_le_bytes(bits)));
        }
        let mut value = BigInt::from_signed_bytes_le(signed_bytes);
        let unsigned = ty.reads_unsigned();
        if value.bits() >= u64::from(width) || (unsigned && value < BigInt::ZERO) {
            let modulus = BigInt::from(1) << width;
            value &= &modulus - 1;
            if !unsigned && value.bit(u64::from(width) - 1) {
                value -= modulus;
            }
        }
        Some(self.intern_attr(AttrData::WideInteger(ty, value.to_signed_bytes_le().into())))
    }

    /// `true` or `false`
    #[inline]
    pub fn bool_attr(&self, value: bool) -> Attribute<'_> {
        self.attr(if value { AttrId::TRUE } else { AttrId::FALSE })
    }

    /// `value : i32`
    pub fn i32_attr(&self, value: i32) -> Attribute<'_> {
        self.number_from_bits(TypeId::I32, value as u128)
    }

    /// `value : i64`
    pub fn i64_attr(&self, value: i64) -> Attribute<'_> {
        self.number_from_bits(TypeId::I64, value as u128)
    }

    /// `value : index`
    pub fn index_attr(&self, value: i64) -> Attribute<'_> {
        self.number_from_bits(TypeId::INDEX, value as u128)
    }

    /// `value : f32`
    pub fn f32_attr(&self, value: f32) -> Attribute<'_> {
        self.number(TypeId::F32, value.to_bits().into())
    }

    /// `value : f64`
    pub fn f64_attr(&self, value: f64) -> Attribute<'_> {
        self.number(TypeId::F64, value.to_bits().into())
    }
}
