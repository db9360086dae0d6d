//! The bytecode: a register machine with 32-bit operands.
//!
//! An instruction is its opcode and then its operands. For a [`Primitive`] those are its arguments, its result if it
//! has one, and where to go if it can fail. The others are listed under [`control`].
//!
//! Every argument is an index into one *frame*: the registers, the first of which starts with the root op, and after
//! them the set's linked constants and the tables of its switches. A list is one word, so any register can hold a range.

mod assemble;
mod decode;
mod disassemble;
mod lower;
mod registers;
mod verify;

pub use assemble::{Assembler, Instruction, Label, Program, Routine};
pub use verify::{Effect, Fault, Flaw, NativeSignature};

use crate::Word;
use crate::pattern::Constant;
use crate::primitive::Primitive;

/// Bytecode as little-endian words, so that a macro can emit it as one byte string.
pub type Code = [[u8; 4]];

/// Bytecode with all that it refers to, for verifying and printing.
#[derive(Clone, Copy, Debug)]
pub struct Listing<'a> {
    /// All routines.
    pub code: &'a Code,
    /// How many words of the frame come before the constants.
    pub registers: u32,
    /// By id.
    pub constants: &'a [Constant],
    /// How many words of the frame come after the constants.
    pub tables: usize,
    /// By number. `None` for a macro's set, in which each does a whole rewrite from any words.
    pub natives: Option<&'a [NativeSignature]>,
    /// The name of each rule, and where it starts.
    pub rules: &'a [(&'a str, Word)],
}

/// The opcodes that are not primitives.
pub mod control {
    use super::{Primitive, Word};

    /// `target`
    pub const JUMP: Word = Primitive::ALL.len() as Word;
    /// Ends the routine: the IR was rewritten, or an error was recorded.
    pub const DONE: Word = JUMP + 1;
    /// Ends the routine with no match.
    pub const NO_MATCH: Word = JUMP + 2;
    /// `function, argument count, result count, target on failure, arguments.., results..`
    pub const NATIVE: Word = JUMP + 3;
    /// `subject, table, case count, default target, (case, target)..`
    ///
    /// The table starts that far before the end of the frame. It lists the cases in order of their linked words.
    pub const SWITCH: Word = JUMP + 4;
    /// `site, rewriter, argument count, arguments..`
    ///
    /// Notes a match. The rewriter is a routine that starts with the arguments in its first registers.
    pub const RECORD_MATCH: Word = JUMP + 5;
    /// `site, matcher`
    ///
    /// Runs the matcher, unless it has run at this root, and then ends the routine with the first match of that site
    /// whose rewriter succeeds. So each site is a rule to the driver, with a benefit and a name of its own.
    pub const APPLY_MATCHES: Word = JUMP + 6;
}
