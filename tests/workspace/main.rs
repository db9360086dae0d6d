//! End-to-end tests of the public interface.

mod dialects;
mod eval;
mod language;
mod numbers;
mod pdl;
mod ui;
mod verifier;
