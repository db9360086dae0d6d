//! Compiles rewrite patterns to a matcher plan, and the plan to bytecode.

#![forbid(unsafe_code)]
