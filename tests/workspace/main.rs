//! End-to-end tests of the public interface.

mod dialects;
mod eval;
mod numbers;
mod ui;
mod verifier;
