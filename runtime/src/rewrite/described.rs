//! What a macro's set tells of itself beyond what running it takes.

use drr_compiler::bytecode::Code;

use super::Tables;

/// A set from [`rules!`](crate::rules), whose patterns tools can read: to export, disassemble or check them.
///
/// A program that uses no such tool does not contain the description.
pub trait Described {
    /// An encoded `drr_compiler::description::Description`.
    #[doc(hidden)]
    const DESCRIPTION: &'static [u8];

    /// What the set is linked from.
    #[doc(hidden)]
    fn tables() -> &'static Tables;

    /// Its code, if it is `#[bytecode]`.
    #[doc(hidden)]
    fn bytecode() -> Option<&'static Code>;
}
