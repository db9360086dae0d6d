//! End-to-end tests of the public interface.

mod dialects;
mod eval;
mod language;
mod numbers;
mod ui;
mod verifier;
