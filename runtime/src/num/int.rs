//! A wrapping integer that knows its width.

use std::fmt;

/// An integer of 0 to 128 bits, with no sign of its own.
///
/// Arithmetic wraps. Whatever depends on a sign comes as a signed and an unsigned method, and no
/// operation panics. Two `Int`s are equal if their widths and bits are.
///
/// ```
/// use drr::Int;
///
/// let x = Int::from(100_i8) + 100;
/// assert_eq!((x.to_i128(), x.to_u128()), (-56, 200));
/// assert!(x.slt(0) && x.ugt(100));
/// assert_eq!(x.checked_uadd(100), None);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Int {
    /// Zero above `width`.
    bits: u128,
    width: u32,
}

impl Int {
    /// The greatest width.
    pub const MAX_WIDTH: u32 = u128::BITS;

    /// The low `width` bits of `bits`, or `None` past [`Int::MAX_WIDTH`].
    #[inline]
    pub const fn new(width: u32, bits: u128) -> Option<Int> {
        if width > Self::MAX_WIDTH { None } else { Some(Int { bits: 0, width }.with_bits(bits)) }
    }

    /// `value` at `width`, if either the signed or the unsigned reading gives it back.
    #[inline]
    pub const fn fit(width: u32, value: i128) -> Option<Int> {
        match Int::new(width, value.cast_unsigned()) {
            Some(int) if int.to_i128() == value || int.bits == value.cast_unsigned() => Some(int),
            _ => None,
        }
    }

    /// An integer of the same width, with the low bits of `bits`.
    #[inline]
    pub const fn with_bits(self, bits: u128) -> Int {
        Int { bits: bits & !u128::MAX.unbounded_shl(self.width), width: self.width }
    }

    /// The number of bits.
    #[inline]
    pub const fn width(self) -> u32 {
        self.width
    }

    /// The unsigned reading.
    #[inline]
    pub const fn to_u128(self) -> u128 {
        self.bits
    }

    /// The signed reading.
    #[inline]
    pub const fn to_i128(self) -> i128 {
        let spare = Self::MAX_WIDTH - self.width;
        self.bits.unbounded_shl(spare).cast_signed().unbounded_shr(spare)
    }
}

/// Shows the signed reading.
impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_i128().fmt(f)
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : i{}", self.width)
    }
}
