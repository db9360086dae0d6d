//! The declaration of each dialect, with its hooks.

pub mod arith;
pub mod cf;
mod checks;
pub mod func;
pub mod scf;
mod text;
