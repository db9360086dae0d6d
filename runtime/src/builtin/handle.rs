//! The bits of the two handles. The commonest values are held in the handle and never interned.

use std::num::NonZeroU32;

use super::Signedness;
use crate::num::FloatKind;

/// Handles below this are fixed values; from here up they index the context's tables.
const FIRST_INTERNED: u32 = 64;
const INTEGER: u32 = 1 << 31;

const fn non_zero(raw: u32) -> NonZeroU32 {
    match NonZeroU32::new(raw) {
        Some(raw) => raw,
        None => NonZeroU32::MIN,
    }
}

/// A type. Two handles from one context are equal exactly when their types are.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct TypeId(NonZeroU32);

/// An attribute or a location. Two handles from one context are equal exactly when their values are.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct AttrId(NonZeroU32);

macro_rules! raw_access {
    ($($handle:ident)*) => {$(
        #[allow(dead_code)]
        impl $handle {
            #[inline]
            pub(crate) const fn raw(self) -> u32 {
                self.0.get()
            }

            #[inline]
            pub(crate) fn from_raw(raw: u32) -> Option<Self> {
                NonZeroU32::new(raw).map(Self)
            }

            pub(super) fn interned(index: u32) -> Self {
                Self(non_zero(index + FIRST_INTERNED))
            }

            #[inline]
            pub(super) fn index(self) -> Option<u32> {
                (FIRST_INTERNED..FILE_POINT).contains(&self.raw()).then(|| self.raw() - FIRST_INTERNED)
            }
        }
    )*};
}
raw_access!(TypeId AttrId);

impl TypeId {
    const FIRST_FLOAT: u32 = 3;

    /// The widest integer type, in bits.
    pub const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;
    /// `none`
    pub const NONE: Self = Self(non_zero(1));
    /// `index`
    pub const INDEX: Self = Self(non_zero(2));
    /// `i1`
    pub const I1: Self = Self::signless(1);
    /// `i8`
    pub const I8: Self = Self::signless(8);
    /// `i16`
    pub const I16: Self = Self::signless(16);
    /// `i32`
    pub const I32: Self = Self::signless(32);
    /// `i64`
    pub const I64: Self = Self::signless(64);
    /// `i128`
    pub const I128: Self = Self::signless(128);
    /// `f16`
    pub const F16: Self = Self::float(FloatKind::F16);
    /// `bf16`
    pub const BF16: Self = Self::float(FloatKind::BF16);
    /// `f32`
    pub const F32: Self = Self::float(FloatKind::F32);
    /// `f64`
    pub const F64: Self = Self::float(FloatKind::F64);

    const fn signless(width: u32) -> Self {
        Self::pack_integer(width, Signedness::Signless)
    }

    const fn pack_integer(width: u32, signedness: Signedness) -> Self {
        Self(non_zero(INTEGER | (signedness as u32) << 24 | width))
    }

    /// An integer type, or `None` past [`MAX_INTEGER_WIDTH`](Self::MAX_INTEGER_WIDTH).
    #[inline]
    pub const fn integer(width: u32, signedness: Signedness) -> Option<Self> {
        if width <= Self::MAX_INTEGER_WIDTH {
            Some(Self::pack_integer(width, signedness))
        } else {
            None
        }
    }

    /// A float type.
    #[inline]
    pub const fn float(kind: FloatKind) -> Self {
        Self(non_zero(Self::FIRST_FLOAT + kind as u32))
    }

    /// The width and signedness of an integer type. `index` is not one.
    #[inline]
    pub const fn as_integer(self) -> Option<(u32, Signedness)> {
        let signedness = match self.raw() >> 24 {
            0x80 => Signedness::Signless,
            0x81 => Signedness::Signed,
            0x82 => Signedness::Unsigned,
            _ => return None,
        };
        Some((self.raw() & Self::MAX_INTEGER_WIDTH, signedness))
    }

    /// The kind of a float type.
    #[inline]
    pub fn as_float(self) -> Option<FloatKind> {
        FloatKind::ALL.get(self.raw().wrapping_sub(Self::FIRST_FLOAT) as usize).copied()
    }
}

/// The types whose small values fit in a handle: 3 bits pick one, and 28 hold the value.
const SMALL_TYPES: [TypeId; 8] = [
    TypeId::I32,
    TypeId::I64,
    TypeId::INDEX,
    TypeId::I1,
    TypeId::I8,
    TypeId::I16,
    TypeId::pack_integer(64, Signedness::Signed),
    TypeId::pack_integer(32, Signedness::Unsigned),
];

/// Marks a position in a file: 2 bits pick the file, 21 hold the line and 7 the column. Every op that is read from text
/// has such a location, and no two share one.
const FILE_POINT: u32 = 1 << 30;
pub(super) const INLINE_FILES: usize = 4;

impl AttrId {
    /// `unit`
    pub const UNIT: Self = Self(non_zero(1));
    /// `loc(unknown)`
    pub const UNKNOWN_LOC: Self = Self(non_zero(2));
    /// `{}`
    pub const EMPTY_DICTIONARY: Self = Self(non_zero(3));
    /// `false`
    pub const FALSE: Self = Self::pack_integer(3, 0);
    /// `true`
    pub const TRUE: Self = Self::pack_integer(3, -1);

    const fn pack_integer(slot: u32, value: i32) -> Self {
        Self(non_zero(INTEGER | slot << 28 | value as u32 & 0x0FFF_FFFF))
    }

    /// `value` is the signed reading of the bits, whatever the type's signedness.
    #[inline]
    pub(super) fn small_integer(ty: TypeId, value: i128) -> Option<Self> {
        let slot = SMALL_TYPES.iter().position(|&small| small == ty)?;
        (-(1 << 27)..1 << 27)
            .contains(&value)
            .then(|| Self::pack_integer(slot as u32, value as i32))
    }

    /// Whether the handle alone shows an integer other than -1, 0 and 1.
    #[inline]
    pub(crate) fn is_beyond_unit(attr: Option<Self>) -> bool {
        let raw = attr.map_or(0, Self::raw);
        (raw & INTEGER != 0) & (raw.wrapping_add(1) & 0x0FFF_FFFF > 2)
    }

    #[inline]
    pub(crate) fn as_small_integer(self) -> Option<(TypeId, i32)> {
        let raw = self.raw();
        (raw & INTEGER != 0)
            .then(|| (SMALL_TYPES[(raw >> 28 & 7) as usize], (raw << 4) as i32 >> 4))
    }

    #[inline]
    pub(super) fn file_point(file: usize, line: u32, column: u32) -> Option<Self> {
        (line < 1 << 21 && column < 1 << 7)
            .then(|| Self(non_zero(FILE_POINT | (file as u32) << 28 | line << 7 | column)))
    }

    #[inline]
    pub(super) fn as_file_point(self) -> Option<(usize, u32, u32)> {
        let raw = self.raw();
        (raw >> 30 == 1).then_some(((raw >> 28 & 3) as usize, raw >> 7 & 0x1F_FFFF, raw & 0x7F))
    }
}
