//! MLIR's core dialects, declared with drr.

#![forbid(unsafe_code)]

pub mod canonical;
mod ops;

pub use ops::arith::arith;
pub use ops::cf::cf;
pub use ops::func::func;
pub use ops::scf::scf;
