//! End-to-end tests of the public interface.

mod custom_forms;
mod dialects;
mod eval;
mod language;
mod numbers;
mod pdl;
mod ui;
mod verifier;
