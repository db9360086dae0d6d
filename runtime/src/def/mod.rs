//! What a dialect declares, as the static data that `dialect!` emits, and a context's registry of it.
//!
//! What is hidden here is for generated code and for drr's other crates, and may change in any release.

mod builtin_ops;
pub mod constraint;
mod dialect;
pub mod field;
#[doc(hidden)]
pub mod format;
mod groups;
mod infer;
mod op;
mod registry;
#[doc(hidden)]
pub mod support;

pub use builtin_ops::builtin;
pub use dialect::{Dialect, DialectDef, ParametricDef};
pub use format::Parts;
pub(crate) use infer::{Bindings, compatible, implied_result_types, type_of_field};
pub use op::{Arity, FieldDef, GroupDef, OpDef, RegionDef, SuccessorDef};
pub use registry::{OpKind, Registry};
#[doc(hidden)]
pub use {
    dialect::{EnumDef, Spelling},
    op::{TypeRule, TypeSet},
};
