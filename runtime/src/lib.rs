//! MLIR's declarative rewrite rules as a Rust macro, with an IR to run them on.

#![forbid(unsafe_code)]

pub mod builtin;
mod context;
pub mod def;
mod driver;
pub mod eval;
pub mod inspect;
mod interpreter;
mod ir;
mod num;
#[doc(hidden)]
pub mod rewrite;
pub mod text;
pub mod verify;

pub use builtin::{
    AttrId, AttrKind, Attribute, Attributes, DYNAMIC, DenseArray, DenseElements, Dictionary,
    FunctionType, Location, Signedness, SymbolRef, Type, TypeId, TypeKind, Types,
};
pub use context::Context;
pub use def::{constraint, field};
pub use driver::{Greedy, Report, Walk};
pub use ir::{
    At, Block, BlockId, IrError, Mapping, Module, NewOp, Op, OpId, Ops, Region, RegionId, Use,
    Value, ValueId,
};
pub use num::{Float, FloatKind, Int, IntOperand, Rounding};
pub use rewrite::{
    Builder, Described, Group, OpRef, Provenance, Refusal, RewriteError, Rewriter, Rule, RuleSet,
};
pub use text::ParseError;
pub use verify::VerifyError;

/// Declares a dialect: its ops, types and attributes.
#[macro_export]
macro_rules! dialect {
    ($($body:tt)*) => { $crate::__private::dialect! { $crate; $($body)* } };
}

/// Declares a set of rewrite rules.
#[macro_export]
macro_rules! rules {
    ($($body:tt)*) => { $crate::__private::rules! { $crate; $($body)* } };
}

#[doc(hidden)]
pub mod __private {
    pub use drr_macros::{dialect, rules};

    pub use crate::interpreter::{Natives, interpret};
    pub use crate::rewrite::carry::{Carried, CarryAsIs};
    pub use crate::rewrite::native::{
        AttrValue, FloatValue, IntValue, IntoTypes, IntoValues, Unexpanded, with_rewriter,
    };
    pub use crate::rewrite::{Constant, Linker, Machine, Matcher, Origin, Tables};
}
