//! The IR: ops, values, blocks and regions, held in arenas.
//!
//! There are three ways to name a piece of IR. A *handle* ([`OpId`]) is `Copy`, outlives edits and is checked on each
//! use. A *view* ([`Op`]) borrows the module, so it cannot go stale and cannot change anything. An index (`Ix`) is
//! unchecked, and never leaves this crate.

mod arena;
mod attributes;
mod block;
mod build;
mod clone;
mod edit;
mod erase;
mod error;
mod handle;
mod location;
mod module;
mod node;
mod op;
mod operands;
mod structure;
mod symbol;
mod value;
mod walk;

pub use block::{Block, Region};
pub use build::{At, NewOp};
pub use clone::Mapping;
pub use error::IrError;
pub use handle::{BlockId, OpId, RegionId, ValueId};
pub use module::Module;
pub use op::Op;
pub use value::{Use, Value};
pub use walk::Ops;

pub(crate) use arena::{Arena, RegionRef, Slot};
pub(crate) use handle::Handle;
pub(crate) use location::Loc;
pub(crate) use node::{Extra, Flags, Ix, Node, UseIx, kinds};
pub(crate) use operands::link_use;
