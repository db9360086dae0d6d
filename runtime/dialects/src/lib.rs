//! MLIR's core dialects, declared with drr.

#![forbid(unsafe_code)]
