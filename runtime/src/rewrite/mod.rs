//! Running one rule at one op.
//!
//! All rules, however they are written, read and change the IR through a [`Machine`]. A rewrite first builds its new
//! ops and lists what it replaces; its commit checks the whole and applies it, or it is rolled back.

mod branches;
mod building;
pub mod carry;
mod commit;
mod described;
mod dominance;
mod error;
mod explaining;
mod link;
mod lists;
mod loaded;
mod machine;
mod matching;
pub mod native;
mod novelty;
mod placement;
mod rewriter;
mod segments;
mod set;
mod symbols;
mod validation;
mod well_formed;

pub use described::{Described, Origin};
pub use error::{Provenance, Refusal, RewriteError};
pub use link::{Constant, Linker, Tables};
pub use machine::Machine;
pub use native::Group;
pub use rewriter::{Builder, OpRef, Rewriter};
pub use set::{Matcher, Rule, RuleSet};

pub(crate) use link::{Linked, Overrides};
pub(crate) use loaded::Match;
pub(crate) use machine::{Buffers, Effects};
