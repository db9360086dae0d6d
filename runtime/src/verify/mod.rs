//! Checking that IR is valid.

pub(crate) mod dominators;
mod error;
mod op;
mod structure;

pub use error::{Place, Problem, VerifyError};
pub use op::check_op;
pub(crate) use op::{check_inputs, check_parts};
pub use structure::check_tree;
