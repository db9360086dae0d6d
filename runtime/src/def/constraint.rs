//! Constraints on types, as `dialect!` and `rules!` name them.
//!
//! The constraints here need no import in either macro. To add your own, implement [`TypeConstraint`]:
//!
//! ```
//! pub struct Matrix;
//!
//! impl drr::constraint::TypeConstraint for Matrix {
//!     fn accepts(ty: drr::Type<'_>) -> bool {
//!         ty.is_tensor() && ty.rank() == Some(2)
//!     }
//! }
//! ```

use std::marker::PhantomData;

use crate::builtin::{Signedness, TypeKind};
use crate::{Context, FloatKind, Type, TypeId};

/// A set of types.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a constraint on types",
    label = "not a `TypeConstraint`"
)]
pub trait TypeConstraint {
    /// The type, if it is the only one in the set. A result with such a constraint needs no annotation.
    const EXACT: Option<TypeId> = None;

    /// As `EXACT`, for a type that has to be made in a context.
    const ONLY: Option<fn(&Context) -> TypeId> = None;

    /// Whether `ty` is in the set.
    fn accepts(ty: Type<'_>) -> bool;
}

macro_rules! plain_constraints {
    ($($(#[$doc:meta])* $name:ident = $test:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name;

        #[diagnostic::do_not_recommend]
        impl TypeConstraint for $name {
            #[inline]
            fn accepts(ty: Type<'_>) -> bool {
                let test: fn(Type<'_>) -> bool = $test;
                test(ty)
            }
        }
    )*};
}

plain_constraints! {
    /// Every type.
    Any = |_| true;
    /// An integer of any width and signedness, but not `index`.
    Integer = |ty| ty.is_integer();
    /// `i1`, `i32` and so on.
    SignlessInteger = |ty| ty.signedness() == Some(Signedness::Signless);
    /// A float of any format.
    Float = |ty| ty.is_float();
    /// A function type.
    Function = |ty| ty.as_function().is_some();
    /// A tuple.
    Tuple = |ty| matches!(ty.kind(), TypeKind::Tuple(_));
}

macro_rules! containers {
    ($($(#[$doc:meta])* $name:ident = $element:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name<E = Any>(PhantomData<E>);

        #[diagnostic::do_not_recommend]
        impl<E: TypeConstraint> TypeConstraint for $name<E> {
            #[inline]
            fn accepts(ty: Type<'_>) -> bool {
                let element: fn(Type<'_>) -> Option<Type<'_>> = $element;
                element(ty).is_some_and(E::accepts)
            }
        }
    )*};
}

containers! {
    /// A complex number with parts `E`.
    Complex = |ty| if let TypeKind::Complex(part) = ty.kind() { Some(part) } else { None };
    /// A vector of `E`.
    Vector = |ty| ty.is_vector().then(|| ty.element_type());
    /// A memref of `E`, ranked or not.
    MemRef = |ty| ty.is_memref().then(|| ty.element_type());
    /// A tensor of `E`, ranked or not.
    Tensor = |ty| ty.is_tensor().then(|| ty.element_type());
    /// A tensor of `E` whose rank is known.
    RankedTensor = |ty| (ty.is_tensor() && ty.rank().is_some()).then(|| ty.element_type());
    /// A tensor of `E` whose sizes are all known.
    StaticTensor = |ty| (ty.is_tensor() && ty.has_static_shape()).then(|| ty.element_type());
    /// A vector, tensor or memref of `E`.
    Shaped = |ty| ty.is_shaped().then(|| ty.element_type());
}

/// `E`, or a vector or tensor of `E`.
pub type Like<E> = Or<E, Or<Vector<E>, Tensor<E>>>;
/// A signless integer or `index`, or a vector or tensor of those.
pub type IntLike = Like<Or<SignlessInteger, Index>>;
/// A float, or a vector or tensor of floats.
pub type FloatLike = Like<Float>;
/// `i1`, or a vector or tensor of `i1`.
pub type BoolLike = Like<Signless<1>>;

/// What the macros spell `A | B`.
#[doc(hidden)]
pub struct Or<A, B>(PhantomData<(A, B)>);

#[diagnostic::do_not_recommend]
impl<A: TypeConstraint, B: TypeConstraint> TypeConstraint for Or<A, B> {
    #[inline]
    fn accepts(ty: Type<'_>) -> bool {
        A::accepts(ty) || B::accepts(ty)
    }
}

macro_rules! exact_types {
    ($($(#[$doc:meta])* $name:ident $(<$parameter:ident>)? = $id:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name $(<const $parameter: u32>)?;

        #[diagnostic::do_not_recommend]
        impl $(<const $parameter: u32>)? TypeConstraint for $name $(<$parameter>)? {
            const EXACT: Option<TypeId> = $id;

            #[inline]
            fn accepts(ty: Type<'_>) -> bool {
                Some(ty.id()) == Self::EXACT
            }
        }
    )*};
}

exact_types! {
    /// What the macros spell `index`.
    Index = Some(TypeId::INDEX);
    /// What the macros spell `none`.
    NoneType = Some(TypeId::NONE);
    /// What the macros spell `i32`.
    Signless<WIDTH> = TypeId::integer(WIDTH, Signedness::Signless);
    /// What the macros spell `si32`.
    Signed<WIDTH> = TypeId::integer(WIDTH, Signedness::Signed);
    /// What the macros spell `ui32`.
    Unsigned<WIDTH> = TypeId::integer(WIDTH, Signedness::Unsigned);
    /// What the macros spell `f32`, by its position in [`FloatKind::ALL`].
    FloatOfKind<KIND> = Some(TypeId::float(FloatKind::ALL[KIND as usize]));
}
