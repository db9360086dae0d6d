//! End-to-end tests of the public interface.

mod checker;
mod custom_forms;
mod dialects;
mod distant_effects;
mod drivers;
mod eval;
mod examples;
mod inspect;
mod ir;
mod ir_edits;
mod language;
mod numbers;
mod pdl;
mod rewriter;
mod tensor;
mod text;
mod tool;
mod ui;
mod verifier;
