//! What a rewrite rule means, decided once for every front end and back end of drr.
//!
//! A front end describes rules as [`pattern`]s. Each becomes a [`plan`]: a list of calls to the runtime's
//! [`primitive`]s, and a [`summary`] of what its root must look like. The macros spell a plan out as Rust, or
//! [`bytecode`] assembles it. When sets are linked to a context, their summaries become one [`index`].
//!
//! Depend on the `drr` crate. This one has no stable interface.

#![forbid(unsafe_code)]

pub mod bytecode;
pub mod description;
pub mod index;
pub mod overlap;
pub mod pattern;
pub mod plan;
pub mod primitive;
pub mod summary;

/// What a register holds: an op, a value, a type, an attribute, a list or a number.
pub type Word = u32;

/// The word for something that is absent.
pub const NONE: Word = 0;
