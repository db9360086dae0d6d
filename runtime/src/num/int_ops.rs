//! Arithmetic, comparison and bit tests on [`Int`].
//!
//! In arithmetic, a right operand of another width is first wrapped to the width of the left one.

use std::cmp::Ordering;
use std::ops;

use super::Int;

/// An [`Int`], or a Rust integer that takes the width of the `Int` that it is used with.
pub trait IntOperand: Copy {
    /// The value at exactly this width, or `None` if it does not fit.
    fn fit_to(self, width: u32) -> Option<Int>;

    /// The low bits of the value, at the width of `other`.
    fn wrap_like(self, other: Int) -> Int;

    /// The value as a number of places to shift by. Too great or negative a value saturates.
    fn shift_amount(self) -> u32;

    /// How `lhs` compares to the value, or to the signed reading of an `Int`.
    fn compare_signed(self, lhs: i128) -> Ordering;

    /// How `lhs` compares to the value, or to the unsigned reading of an `Int`.
    fn compare_unsigned(self, lhs: u128) -> Ordering;
}

impl IntOperand for Int {
    #[inline]
    fn fit_to(self, width: u32) -> Option<Int> {
        (self.width() == width).then_some(self)
    }

    #[inline]
    fn wrap_like(self, other: Int) -> Int {
        other.with_bits(self.to_u128())
    }

    #[inline]
    fn shift_amount(self) -> u32 {
        self.to_u128().shift_amount()
    }

    #[inline]
    fn compare_signed(self, lhs: i128) -> Ordering {
        lhs.cmp(&self.to_i128())
    }

    #[inline]
    fn compare_unsigned(self, lhs: u128) -> Ordering {
        lhs.cmp(&self.to_u128())
    }
}

macro_rules! rust_integers {
    ($($ty:ty),*) => {$(
        impl IntOperand for $ty {
            #[inline]
            fn fit_to(self, width: u32) -> Option<Int> {
                match i128::try_from(self) {
                    Ok(value) => Int::fit(width, value),
                    Err(_) => Int::new(width, self as u128).filter(|_| width == Int::MAX_WIDTH),
                }
            }

            #[inline]
            fn wrap_like(self, other: Int) -> Int {
                other.with_bits(self as u128)
            }

            #[inline]
            fn shift_amount(self) -> u32 {
                u32::try_from(self).unwrap_or(u32::MAX)
            }

            #[inline]
            fn compare_signed(self, lhs: i128) -> Ordering {
                i128::try_from(self).map_or(Ordering::Less, |rhs| lhs.cmp(&rhs))
            }

            #[inline]
            fn compare_unsigned(self, lhs: u128) -> Ordering {
                u128::try_from(self).map_or(Ordering::Greater, |rhs| lhs.cmp(&rhs))
            }
        }

        /// Holds if the signed or the unsigned reading is this number.
        impl PartialEq<$ty> for Int {
            #[inline]
            fn eq(&self, other: &$ty) -> bool {
                other.fit_to(self.width()) == Some(*self)
            }
        }
    )*};
}

rust_integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

macro_rules! wrapping_operators {
    ($($Trait:ident $method:ident $on_bits:path;)*) => {$(
        impl<R: IntOperand> ops::$Trait<R> for Int {
            type Output = Int;

            #[inline]
            fn $method(self, rhs: R) -> Int {
                self.with_bits($on_bits(self.to_u128(), rhs.wrap_like(self).to_u128()))
            }
        }

        // One Rust integer type only, so that `1 - c` needs no annotation.
        impl ops::$Trait<Int> for i128 {
            type Output = Int;

            #[inline]
            fn $method(self, rhs: Int) -> Int {
                self.wrap_like(rhs).$method(rhs)
            }
        }
    )*};
}

wrapping_operators! {
    Add add u128::wrapping_add;
    Sub sub u128::wrapping_sub;
    Mul mul u128::wrapping_mul;
    BitAnd bitand ops::BitAnd::bitand;
    BitOr bitor ops::BitOr::bitor;
    BitXor bitxor ops::BitXor::bitxor;
}

/// Shifting by the width or more gives zero.
impl<R: IntOperand> ops::Shl<R> for Int {
    type Output = Int;

    #[inline]
    fn shl(self, amount: R) -> Int {
        self.with_bits(self.to_u128().unbounded_shl(amount.shift_amount()))
    }
}

impl ops::Neg for Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        self.with_bits(self.to_u128().wrapping_neg())
    }
}

impl ops::Not for Int {
    type Output = Int;

    #[inline]
    fn not(self) -> Int {
        self.with_bits(!self.to_u128())
    }
}

/// An `i1`.
impl From<bool> for Int {
    #[inline]
    fn from(value: bool) -> Int {
        const { Int::new(1, 0).unwrap() }.with_bits(value.into())
    }
}

macro_rules! from_signed {
    ($($ty:ty),*) => {$(
        /// As wide as the Rust type.
        impl From<$ty> for Int {
            #[inline]
            fn from(value: $ty) -> Int {
                value.wrap_like(const { Int::new(<$ty>::BITS, 0).unwrap() })
            }
        }
    )*};
}

from_signed!(i8, i16, i32, i64, i128);

macro_rules! comparisons {
    ($($(#[$doc:meta])* $name:ident $order:ident $test:ident;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(self, rhs: impl IntOperand) -> bool {
            self.$order(rhs).$test()
        }
    )*};
}

/// Comparison. A Rust integer is compared as the number that it is, whether or not it fits the width.
impl Int {
    /// Compares the signed readings.
    #[inline]
    pub fn scmp(self, rhs: impl IntOperand) -> Ordering {
        rhs.compare_signed(self.to_i128())
    }

    /// Compares the unsigned readings.
    #[inline]
    pub fn ucmp(self, rhs: impl IntOperand) -> Ordering {
        rhs.compare_unsigned(self.to_u128())
    }

    comparisons! {
        /// Signed `<`.
        slt scmp is_lt;
        /// Signed `<=`.
        sle scmp is_le;
        /// Signed `>`.
        sgt scmp is_gt;
        /// Signed `>=`.
        sge scmp is_ge;
        /// Unsigned `<`.
        ult ucmp is_lt;
        /// Unsigned `<=`.
        ule ucmp is_le;
        /// Unsigned `>`.
        ugt ucmp is_gt;
        /// Unsigned `>=`.
        uge ucmp is_ge;
    }

    /// The lesser, read as signed.
    pub fn smin(self, rhs: impl IntOperand) -> Int {
        if self.sle(rhs) { self } else { rhs.wrap_like(self) }
    }

    /// The greater, read as signed.
    pub fn smax(self, rhs: impl IntOperand) -> Int {
        if self.sge(rhs) { self } else { rhs.wrap_like(self) }
    }

    /// The lesser, read as unsigned.
    pub fn umin(self, rhs: impl IntOperand) -> Int {
        if self.ule(rhs) { self } else { rhs.wrap_like(self) }
    }

    /// The greater, read as unsigned.
    pub fn umax(self, rhs: impl IntOperand) -> Int {
        if self.uge(rhs) { self } else { rhs.wrap_like(self) }
    }
}

macro_rules! checked_operations {
    ($($(#[$doc:meta])* $name:ident $reading:ident $operation:expr;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(self, rhs: impl IntOperand) -> Option<Int> {
            self.$reading(rhs.wrap_like(self), $operation)
        }
    )*};
}

/// Arithmetic that gives `None` where the true result does not exist or does not fit the width.
impl Int {
    #[inline]
    fn signed(self, rhs: Int, operation: impl FnOnce(i128, i128) -> Option<i128>) -> Option<Int> {
        let exact = operation(self.to_i128(), rhs.to_i128())?;
        Some(exact.wrap_like(self)).filter(|result| result.to_i128() == exact)
    }

    #[inline]
    fn unsigned(self, rhs: Int, operation: impl FnOnce(u128, u128) -> Option<u128>) -> Option<Int> {
        let exact = operation(self.to_u128(), rhs.to_u128())?;
        Some(self.with_bits(exact)).filter(|result| result.to_u128() == exact)
    }

    checked_operations! {
        /// Signed `+`.
        checked_sadd signed i128::checked_add;
        /// Unsigned `+`.
        checked_uadd unsigned u128::checked_add;
        /// Signed `-`.
        checked_ssub signed i128::checked_sub;
        /// Unsigned `-`.
        checked_usub unsigned u128::checked_sub;
        /// Signed `*`.
        checked_smul signed i128::checked_mul;
        /// Unsigned `*`.
        checked_umul unsigned u128::checked_mul;
        /// Signed division, rounding toward zero.
        sdiv signed i128::checked_div;
        /// Unsigned division, rounding down.
        udiv unsigned u128::checked_div;
        /// The remainder of [`Int::sdiv`], which has the sign of `self`; zero where that overflows.
        srem signed |a, b| (b != 0).then(|| a.wrapping_rem(b));
        /// The remainder of [`Int::udiv`].
        urem unsigned u128::checked_rem;
        /// Signed division, rounding down.
        sdiv_floor signed |a, b| Some(a.checked_div(b)? - i128::from(a % b != 0 && (a < 0) != (b < 0)));
        /// Signed division, rounding up.
        sdiv_ceil signed |a, b| Some(a.checked_div(b)? + i128::from(a % b != 0 && (a < 0) == (b < 0)));
        /// Unsigned division, rounding up.
        udiv_ceil unsigned |a, b| (b != 0).then(|| a.div_ceil(b));
    }

    /// `<<`, if the amount is below the width and the signed reading is only scaled.
    pub fn checked_sshl(self, amount: impl IntOperand) -> Option<Int> {
        Some(self << amount)
            .filter(|shifted| amount.shift_amount() < self.width() && shifted.ashr(amount) == self)
    }

    /// `<<`, if the amount is below the width and no set bit is lost.
    pub fn checked_ushl(self, amount: impl IntOperand) -> Option<Int> {
        Some(self << amount)
            .filter(|shifted| amount.shift_amount() < self.width() && shifted.lshr(amount) == self)
    }
}

/// Arithmetic that always has a result.
impl Int {
    /// Shifts right, filling with zeros.
    #[inline]
    pub fn lshr(self, amount: impl IntOperand) -> Int {
        self.with_bits(self.to_u128().unbounded_shr(amount.shift_amount()))
    }

    /// Shifts right, filling with the sign bit.
    #[inline]
    pub fn ashr(self, amount: impl IntOperand) -> Int {
        self.to_i128().unbounded_shr(amount.shift_amount()).wrap_like(self)
    }

    /// The magnitude of the signed reading, to be read as unsigned.
    pub fn abs(self) -> Int {
        self.with_bits(self.to_i128().unsigned_abs())
    }

    /// The upper half of the unsigned product at twice the width.
    pub fn umul_high(self, rhs: impl IntOperand) -> Int {
        let (low, high) = self.to_u128().carrying_mul(rhs.wrap_like(self).to_u128(), 0);
        self.with_bits(
            low.unbounded_shr(self.width()) | high.unbounded_shl(Int::MAX_WIDTH - self.width()),
        )
    }

    /// The upper half of the signed product at twice the width.
    pub fn smul_high(self, rhs: impl IntOperand) -> Int {
        let rhs = rhs.wrap_like(self);
        let sign_mask = |value: Int| value.ashr(u32::MAX);
        self.umul_high(rhs) - (sign_mask(self) & rhs) - (sign_mask(rhs) & self)
    }

    /// The unsigned reading at another width: truncated, or filled with zeros. `None` past 128 bits.
    #[inline]
    pub fn zext(self, width: u32) -> Option<Int> {
        Int::new(width, self.to_u128())
    }

    /// The signed reading at another width: truncated, or filled with the sign bit. `None` past 128 bits.
    #[inline]
    pub fn sext(self, width: u32) -> Option<Int> {
        Int::new(width, self.to_i128().cast_unsigned())
    }

    /// The low bits, or `None` if `width` is greater than that of `self`.
    #[inline]
    pub fn trunc(self, width: u32) -> Option<Int> {
        self.zext(width).filter(|_| width <= self.width())
    }
}

/// Tests and counts of bits.
impl Int {
    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.to_u128() == 0
    }

    /// Whether the unsigned reading is one.
    #[inline]
    pub fn is_one(self) -> bool {
        self.to_u128() == 1
    }

    /// Whether no bit is clear.
    #[inline]
    pub fn is_all_ones(self) -> bool {
        (!self).is_zero()
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(self) -> bool {
        self.to_i128() < 0
    }

    /// Whether no integer of this width has a lesser signed reading.
    pub fn is_signed_min(self) -> bool {
        (self - 1).sge(self)
    }

    /// Whether no integer of this width has a greater signed reading.
    pub fn is_signed_max(self) -> bool {
        (self + 1).sle(self)
    }

    /// Whether exactly one bit is set.
    #[inline]
    pub fn is_power_of_two(self) -> bool {
        self.to_u128().is_power_of_two()
    }

    /// The position of the only set bit.
    #[inline]
    pub fn exact_log2(self) -> Option<u32> {
        self.is_power_of_two().then(|| self.trailing_zeros())
    }

    /// Whether the bit at `index`, counted from the lowest, is set.
    pub fn bit(self, index: u32) -> bool {
        self.to_u128().unbounded_shr(index) & 1 == 1
    }

    /// The number of set bits.
    pub fn count_ones(self) -> u32 {
        self.to_u128().count_ones()
    }

    /// The number of clear bits above the highest set bit.
    pub fn leading_zeros(self) -> u32 {
        self.to_u128().leading_zeros() - (Int::MAX_WIDTH - self.width())
    }

    /// The number of clear bits below the lowest set bit.
    #[inline]
    pub fn trailing_zeros(self) -> u32 {
        self.to_u128().trailing_zeros().min(self.width())
    }

    /// Whether `width` bits hold the signed reading.
    pub fn fits_signed(self, width: u32) -> bool {
        self.sext(width).is_none_or(|narrow| narrow.to_i128() == self.to_i128())
    }

    /// Whether `width` bits hold the unsigned reading.
    pub fn fits_unsigned(self, width: u32) -> bool {
        self.lshr(width).is_zero()
    }

    /// The signed reading, if an `i32` holds it.
    #[inline]
    pub fn to_i32(self) -> Option<i32> {
        self.to_i128().try_into().ok()
    }

    /// The signed reading, if an `i64` holds it.
    #[inline]
    pub fn to_i64(self) -> Option<i64> {
        self.to_i128().try_into().ok()
    }

    /// The unsigned reading, if a `u64` holds it.
    #[inline]
    pub fn to_u64(self) -> Option<u64> {
        self.to_u128().try_into().ok()
    }
}
