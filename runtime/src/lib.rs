//! MLIR's declarative rewrite rules as a Rust macro, with an IR to run them on.

#![forbid(unsafe_code)]

pub mod def;
mod num;

pub use num::{Float, FloatKind, Int, IntOperand, Rounding};
