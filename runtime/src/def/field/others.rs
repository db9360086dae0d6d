//! Fields that hold strings, types, symbols, and attributes of one kind or of any.

use super::numbers::{float_attr, signless_attr};
use super::{AttrConstraint, Spelling, stored_as};
use crate::builtin::{AffineMap, DenseArray, DenseElements, Dictionary, FunctionType, SymbolRef};
use crate::{AttrId, Attribute, Float, Int, Type, TypeId};

/// A flat reference such as `@main`, read as its name.
pub struct Symbol;

/// An attribute that has a type, such as a number or dense elements.
pub struct Typed;

/// `unit`, read as `()`. An `Option<Unit>` field is a switch.
pub struct Unit;

macro_rules! constraints {
    ($($constraint:ty: $view:ty, $spelling:ident, |$attr:ident| $read:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl AttrConstraint for $constraint {
            type View<'c> = $view;
            const SPELLING: Spelling = Spelling::$spelling;

            #[inline]
            fn read($attr: Attribute<'_>) -> Option<Self::View<'_>> {
                $read
            }
        }
    )*};
}

constraints! {
    String: &'c str, String, |attr| attr.as_str();
    Symbol: &'c str, Attribute, |attr| attr.as_symbol_ref()?.as_flat();
    SymbolRef<'_>: SymbolRef<'c>, Attribute, |attr| attr.as_symbol_ref();
    Type<'_>: Type<'c>, Type, |attr| attr.as_type();
    FunctionType<'_>: FunctionType<'c>, Type, |attr| attr.as_type()?.as_function();
    Unit: (), Unit, |attr| attr.is_unit().then_some(());
    Attribute<'_>: Attribute<'c>, Attribute, |attr| Some(attr);
    Typed: Attribute<'c>, Attribute, |attr| attr.ty().map(|_| attr);
    DenseElements<'_>: DenseElements<'c>, Attribute, |attr| attr.as_dense();
    DenseArray<'_>: DenseArray<'c>, Attribute, |attr| attr.as_dense_array();
    Dictionary<'_>: Dictionary<'c>, Attribute, |attr| attr.as_dictionary();
    AffineMap<'_>: AffineMap<'c>, Attribute, |attr| attr.as_affine_map();
}

stored_as!(String: &str, String, &String => |text, cx| cx.string_attr(AsRef::<str>::as_ref(&text)));
stored_as!(Symbol: &str, String, &String => |name, cx| cx.symbol_ref(AsRef::<str>::as_ref(&name)));
stored_as!(SymbolRef<'_>: &str, String, &String => |name, cx| cx.symbol_ref(AsRef::<str>::as_ref(&name)));
stored_as!(SymbolRef<'_>: SymbolRef<'_> => |view, _| view);
stored_as!(Type<'_>: Type<'_>, TypeId, FunctionType<'_> => |ty, cx| cx.type_attr(ty));
stored_as!(FunctionType<'_>: FunctionType<'_> => |ty, cx| cx.type_attr(ty));
stored_as!(Unit: () => |(), _| AttrId::UNIT);
stored_as!(DenseElements<'_>: DenseElements<'_> => |view, _| view);
stored_as!(DenseArray<'_>: DenseArray<'_> => |view, _| view);
stored_as!(Dictionary<'_>: Dictionary<'_> => |view, _| view);
stored_as!(AffineMap<'_>: AffineMap<'_> => |view, _| view);

#[diagnostic::do_not_recommend]
impl super::IntoAttr<FunctionType<'_>> for Type<'_> {
    fn into_attr(self, cx: &crate::Context) -> AttrId {
        cx.type_attr(self).id()
    }
}

macro_rules! typed_values {
    ($($constraint:ty),*) => {$(
        stored_as!($constraint: i64 => |value, cx| cx.i64_attr(value));
        stored_as!($constraint: f64 => |value, cx| cx.f64_attr(value));
        stored_as!($constraint: bool => |value, cx| cx.bool_attr(value));
        stored_as!($constraint: Int => |value, cx| signless_attr(cx, value));
        stored_as!($constraint: Float => |value, cx| float_attr(cx, value));
        stored_as!($constraint: DenseElements<'_> => |view, _| view);
    )*};
}

typed_values!(Attribute<'_>, Typed);
stored_as!(Attribute<'_>: &str, String, &String => |text, cx| cx.string_attr(AsRef::<str>::as_ref(&text)));
stored_as!(Attribute<'_>: Type<'_>, TypeId => |ty, cx| cx.type_attr(ty));
stored_as!(Attribute<'_>: SymbolRef<'_>, DenseArray<'_>, Dictionary<'_>, AffineMap<'_> => |view, _| view);
stored_as!(Attribute<'_>: () => |(), _| AttrId::UNIT);
