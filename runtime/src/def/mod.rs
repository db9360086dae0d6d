//! What a dialect declares, as the static data that `dialect!` emits, and a context's registry of it.

pub mod builtin;
mod dialect;
mod op;
mod registry;

pub use dialect::{Dialect, DialectDef, ParametricDef};
pub use op::{Arity, FieldDef, GroupDef, OpDef, RegionDef, SuccessorDef};
pub use registry::{OpKind, Registry};
