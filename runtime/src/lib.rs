//! MLIR's declarative rewrite rules as a Rust macro, with an IR to run them on.

#![forbid(unsafe_code)]
