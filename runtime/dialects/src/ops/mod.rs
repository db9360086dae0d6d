//! The declaration of each dialect, with its hooks.

pub mod arith;
mod checks;
pub mod func;
