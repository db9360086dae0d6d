//! The types of `pdl`, each of which stands for a sort of thing in the IR.

use drr::constraint::TypeConstraint;
use drr::{Context, Type, TypeId, Value};
use drr_compiler::pattern::Sort;

use super::pdl::pdl::{
    AttributeHandle, Element, OperationHandle, RangeHandle, TypeHandle, ValueHandle,
};
use super::{Verdict, require};

/// Each sort, a range of it, and its name in text.
const ELEMENTS: [(Sort, Sort, Element, &str); 4] = [
    (Sort::Value, Sort::Values, Element::Value, "value"),
    (Sort::Type, Sort::Types, Element::Type, "type"),
    (Sort::Op, Sort::Ops, Element::Operation, "operation"),
    (Sort::Attr, Sort::Attrs, Element::Attribute, "attribute"),
];

/// What a type stands for, if it is one of `pdl`.
pub fn sort_of_type(ty: Type<'_>) -> Option<Sort> {
    let singles = [ValueHandle::DEF, TypeHandle::DEF, OperationHandle::DEF, AttributeHandle::DEF];
    if let Some(index) = singles.into_iter().position(|def| ty.params_of(def).is_some()) {
        return Some(ELEMENTS[index].0);
    }
    let element = RangeHandle::new(ty)?.element();
    ELEMENTS.iter().find(|it| it.2 == element).map(|it| it.1)
}

/// What a value of a verified pattern stands for.
pub fn sort_of(value: Value<'_>) -> Sort {
    sort_of_type(value.ty()).unwrap_or(Sort::Any)
}

pub fn is_range(value: Value<'_>) -> bool {
    value.ty().params_of(RangeHandle::DEF).is_some()
}

/// The type that stands for a sort, if there is one.
pub fn type_of_sort(cx: &Context, sort: Sort) -> Option<TypeId> {
    Some(match sort {
        Sort::Value => ValueHandle::get(cx)?.into(),
        Sort::Type => TypeHandle::get(cx)?.into(),
        Sort::Op => OperationHandle::get(cx)?.into(),
        Sort::Attr => AttributeHandle::get(cx)?.into(),
        _ => RangeHandle::get(cx, ELEMENTS.iter().find(|it| it.1 == sort)?.2)?.into(),
    })
}

/// The same type, as text.
pub fn spell(sort: Sort) -> Option<String> {
    let &(single, .., name) = ELEMENTS.iter().find(|it| it.0 == sort || it.1 == sort)?;
    Some(if sort == single { format!("!pdl.{name}") } else { format!("!pdl.range<{name}>") })
}

/// The sort of a range of `sort`, or of such a range itself.
pub fn range_of(sort: Sort) -> Option<Sort> {
    ELEMENTS.iter().find(|it| it.0 == sort || it.1 == sort).map(|it| it.1)
}

/// Checks that each part of a range is of its element type, or a range of that.
pub fn verify_range(op: drr::Op<'_>) -> Verdict {
    let sort = op.result(0).map(sort_of);
    let suits = |part| range_of(sort_of(part)) == sort;
    require(
        op.operands().all(suits),
        "needs operands of its result's element type, or ranges of that",
    )
}

/// Any type of `pdl`.
pub struct Handle;

impl TypeConstraint for Handle {
    fn accepts(ty: Type<'_>) -> bool {
        sort_of_type(ty).is_some()
    }
}

macro_rules! ranges {
    ($($(#[$doc:meta])* $name:ident = $sort:ident;)*) => {$(
        $(#[$doc])*
        pub struct $name;

        impl TypeConstraint for $name {
            const ONLY: Option<fn(&Context) -> TypeId> = Some(|cx| type_of_sort(cx, Sort::$sort).unwrap_or(TypeId::NONE));

            fn accepts(ty: Type<'_>) -> bool {
                sort_of_type(ty) == Some(Sort::$sort)
            }
        }
    )*};
}

ranges! {
    /// `!pdl.range<value>`
    ValueRange = Values;
    /// `!pdl.range<type>`
    TypeRange = Types;
    /// `!pdl.range<operation>`
    OperationRange = Ops;
}
