//! Fields that hold one number.

use super::{AttrConstraint, Spelling, stored_as};
use crate::constraint::{Index, Signed, Signless, TypeConstraint, Unsigned};
use crate::{Attribute, Context, Float, Int, TypeId};

/// The type of a constraint that allows just one.
const fn exact<C: TypeConstraint>() -> TypeId {
    C::EXACT.expect("the constraint is a concrete type")
}

macro_rules! integers {
    ($($constraint:ty: $view:ty, $ty:ty, $reading:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl AttrConstraint for $constraint {
            type View<'c> = $view;
            const SPELLING: Spelling = Spelling::Number(exact::<$ty>());

            #[inline]
            fn read(attr: Attribute<'_>) -> Option<$view> {
                <$ty>::accepts(attr.ty()?).then(|| attr.as_int())??.$reading().try_into().ok()
            }
        }

        stored_as!($constraint: $view => |value, cx| cx.number_from_bits(const { exact::<$ty>() }, value as u128));
        stored_as!($constraint: &$view => |value, cx| super::IntoAttr::<$constraint>::into_attr(*value, cx));
    )*};
}

integers! {
    i8: i8, Signless<8>, to_i128;
    i16: i16, Signless<16>, to_i128;
    i32: i32, Signless<32>, to_i128;
    i64: i64, Signless<64>, to_i128;
    u8: u8, Unsigned<8>, to_u128;
    u16: u16, Unsigned<16>, to_u128;
    u32: u32, Unsigned<32>, to_u128;
    u64: u64, Unsigned<64>, to_u128;
    usize: usize, Index, to_u128;
    Index: i64, Index, to_i128;
    Signed<8>: i8, Signed<8>, to_i128;
    Signed<16>: i16, Signed<16>, to_i128;
    Signed<32>: i32, Signed<32>, to_i128;
    Signed<64>: i64, Signed<64>, to_i128;
}

macro_rules! floats {
    ($($view:ty: $id:expr, $make:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl AttrConstraint for $view {
            type View<'c> = $view;
            const SPELLING: Spelling = Spelling::Number($id);

            #[inline]
            fn read(attr: Attribute<'_>) -> Option<$view> {
                let value = attr.as_float().filter(|_| attr.ty().is_some_and(|ty| ty == $id))?;
                value.to_bits().try_into().ok().map(<$view>::from_bits)
            }
        }

        stored_as!($view: $view => |value, cx| cx.$make(value));
        stored_as!($view: &$view => |value, cx| cx.$make(*value));
    )*};
}

floats! {
    f32: TypeId::F32, f32_attr;
    f64: TypeId::F64, f64_attr;
}

#[diagnostic::do_not_recommend]
impl AttrConstraint for bool {
    type View<'c> = bool;
    const SPELLING: Spelling = Spelling::Number(TypeId::I1);

    #[inline]
    fn read(attr: Attribute<'_>) -> Option<bool> {
        attr.as_bool()
    }
}

stored_as!(bool: bool => |value, cx| cx.bool_attr(value));
stored_as!(bool: &bool => |value, cx| cx.bool_attr(*value));

/// An integer of any type, up to 128 bits wide. An `Int` is stored as signless, and a literal as `i64`.
#[diagnostic::do_not_recommend]
impl AttrConstraint for Int {
    type View<'c> = Int;

    #[inline]
    fn read(attr: Attribute<'_>) -> Option<Int> {
        attr.as_int().filter(|_| attr.as_dense().is_none())
    }
}

pub(super) fn signless_attr(cx: &Context, value: Int) -> Attribute<'_> {
    let ty = cx.int_type(value.width()).map_or(TypeId::I128, Into::into);
    cx.number_from_bits(ty, value.to_u128())
}

stored_as!(Int: Int => |value, cx| signless_attr(cx, value));
stored_as!(Int: i64 => |value, cx| cx.i64_attr(value));

/// A float of any format. A literal is stored as `f64`.
#[diagnostic::do_not_recommend]
impl AttrConstraint for Float {
    type View<'c> = Float;

    #[inline]
    fn read(attr: Attribute<'_>) -> Option<Float> {
        attr.as_float().filter(|_| attr.as_dense().is_none())
    }
}

pub(super) fn float_attr(cx: &Context, value: Float) -> Attribute<'_> {
    cx.number_from_bits(TypeId::float(value.kind()), value.to_bits())
}

stored_as!(Float: Float => |value, cx| float_attr(cx, value));
stored_as!(Float: f64 => |value, cx| cx.f64_attr(value));
