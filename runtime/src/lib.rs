//! MLIR's declarative rewrite rules as a Rust macro, with an IR to run them on.

#![forbid(unsafe_code)]

pub mod builtin;
mod context;
pub mod def;
mod num;
pub mod text;

pub use builtin::{
    AttrId, AttrKind, Attribute, Attributes, DYNAMIC, DenseArray, DenseElements, Dictionary,
    FunctionType, Location, Signedness, SymbolRef, Type, TypeId, TypeKind, Types,
};
pub use context::Context;
pub use num::{Float, FloatKind, Int, IntOperand, Rounding};
