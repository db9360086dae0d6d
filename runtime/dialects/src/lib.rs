//! MLIR's core dialects, declared with drr.

#![forbid(unsafe_code)]

mod ops;

pub use ops::arith::arith;
pub use ops::func::func;
