//! MLIR text: reading, printing, errors, limits and the source index.

mod builtin;
mod errors;
mod index;
mod limits;
mod random;
mod round_trip;
