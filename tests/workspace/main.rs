//! End-to-end tests of the public interface.

mod checker;
mod custom_forms;
mod dialects;
mod eval;
mod inspect;
mod language;
mod mlir_files;
mod numbers;
mod pdl;
mod tensor;
mod text;
mod tool;
mod ui;
mod verifier;
