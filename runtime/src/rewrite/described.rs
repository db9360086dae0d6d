//! What a macro's set tells of itself beyond what running it takes.

use drr_compiler::Word;
use drr_compiler::bytecode::Code;
use drr_compiler::description::SourceRule;
use drr_compiler::pattern::Constant;

use super::Tables;
use crate::inspect::Flowchart;
use crate::interpreter::Natives;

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

/// What one part of a [`RuleSet`](super::RuleSet) tells of itself.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// It is [`Described`], by these.
    #[allow(missing_docs, reason = "as in the trait")]
    Macro { description: &'static [u8], tables: &'static Tables, bytecode: Option<&'static Code> },
    /// It was loaded at run time. Each rule that has a pattern comes with its entry, in ascending order.
    #[allow(missing_docs, reason = "as for a macro's set")]
    Loaded {
        rules: &'a [(Word, SourceRule)],
        constants: &'a [Constant],
        registers: u32,
        natives: &'a (dyn Natives + Sync),
        flowchart: &'a dyn Flowchart,
    },
    /// It has no description, but that name.
    Other(&'a str),
}

impl Origin<'_> {
    /// That of a macro's set.
    pub fn of<S: Described + ?Sized>() -> Self {
        Origin::Macro { description: S::DESCRIPTION, tables: S::tables(), bytecode: S::bytecode() }
    }
}
