//! Types, attributes and locations.
//!
//! Each is a 32-bit handle ([`TypeId`], [`AttrId`]) that is equal exactly when the values are. A view ([`Type`],
//! [`Attribute`]) pairs a handle with its [`Context`](crate::Context) to read it, and the context makes new ones.

mod affine;
mod affine_algebra;
mod array;
mod attributes;
mod dense;
mod handle;
mod interner;
mod list;
mod location;
mod number;
mod storage;
mod types;

pub use affine::{AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};
pub use array::DenseArray;
pub use attributes::{AttrKind, Attribute, Dictionary, SymbolRef};
pub use dense::DenseElements;
pub use handle::{AttrId, TypeId};
pub use list::{Attributes, Types};
pub use location::{FileRange, Location};
pub use types::{DYNAMIC, FunctionType, Signedness, Type, TypeKind};

pub(crate) use {
    dense::{Layout, low_bits},
    interner::spread,
    number::{encode_integer, integer_width},
    storage::{AttrData, Extent, Item, OpaqueData, Storage, TypeData},
};
