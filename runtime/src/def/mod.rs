//! What a dialect declares, as the static data that `dialect!` emits, and a context's registry of it.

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
pub use dialect::{Dialect, DialectDef, EnumDef, ParametricDef, Spelling};
pub use format::Parts;
pub(crate) use infer::{Bindings, compatible, infer_result_types};
pub use op::{Arity, FieldDef, GroupDef, OpDef, RegionDef, SuccessorDef, TypeRule, TypeSet};
pub use registry::{OpKind, Registry};
