//! An mlir-opt for drr, as a library and a binary.

#![forbid(unsafe_code)]
