//! Rust values that a rule reads before it builds, and uses afterwards.
//!
//! What is read from the IR borrows it, which building does not allow. So a type or attribute is tied to the context
//! instead, and a part of the IR becomes its handle. Method resolution picks that, and leaves all else as it is.

use crate::{
    Attribute, Block, BlockId, Context, DenseElements, Op, OpId, Region, RegionId, Type, Value,
    ValueId,
};

/// A value to carry past building.
pub struct Carried<T>(pub T);

impl<T: Detach> Carried<T> {
    /// The value, with no borrow of the IR left in it.
    pub fn carry(self, cx: &Context) -> T::Detached<'_> {
        self.0.detach(cx)
    }
}

/// The `carry` of all types that are not [`Detach`].
pub trait CarryAsIs<T> {
    /// The value itself.
    fn carry(self, cx: &Context) -> T;
}

impl<T> CarryAsIs<T> for Carried<T> {
    fn carry(self, _: &Context) -> T {
        self.0
    }
}

/// A view that has a form which borrows only the context.
pub trait Detach {
    /// That form.
    type Detached<'c>;

    /// The view in that form.
    fn detach(self, cx: &Context) -> Self::Detached<'_>;
}

macro_rules! detach {
    ($c:lifetime: $($view:ty => $detached:ty: |$it:ident, $cx:pat_param| $body:expr,)*) => {$(
        impl Detach for $view {
            type Detached<$c> = $detached;

            fn detach(self, $cx: &Context) -> Self::Detached<'_> {
                let $it = self;
                $body
            }
        }
    )*};
}

detach! { 'c:
    Type<'_> => Type<'c>: |ty, cx| cx.ty(ty.id()),
    Attribute<'_> => Attribute<'c>: |attr, cx| cx.attr(attr.id()),
    DenseElements<'_> => DenseElements<'c>: |dense, cx| cx.attr(dense.into()).as_dense().expect("it is the same attribute"),
    &[i64] => &'c [i64]: |items, cx| cx.i64_array(items).as_dense_array().and_then(|it| it.as_i64s()).unwrap_or_default(),
    &i64 => &'c i64: |item, cx| &std::slice::from_ref(item).detach(cx)[0],
    Value<'_> => ValueId: |value, _| value.id(),
    Op<'_> => OpId: |op, _| op.id(),
    Block<'_> => BlockId: |block, _| block.id(),
    Region<'_> => RegionId: |region, _| region.id(),
}

impl<T: Detach> Detach for Option<T> {
    type Detached<'c> = Option<T::Detached<'c>>;

    fn detach(self, cx: &Context) -> Self::Detached<'_> {
        self.map(|it| it.detach(cx))
    }
}

impl<T: Detach> Detach for Vec<T> {
    type Detached<'c> = Vec<T::Detached<'c>>;

    fn detach(self, cx: &Context) -> Self::Detached<'_> {
        self.into_iter().map(|it| it.detach(cx)).collect()
    }
}
