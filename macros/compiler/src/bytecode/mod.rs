//! The bytecode: a register machine with 32-bit operands.
//!
//! An instruction is its opcode and then its operands. For a [`Primitive`] those are its arguments, its result if it
//! has one, and where to go if it can fail. The others are listed under [`control`].
//!
//! Every argument is an index into one *frame*: the registers, the first of which starts with the root op, and after
//! them the set's linked constants. A list is one word, so any register can hold a range.

mod assemble;
mod lower;
mod registers;

pub use assemble::{Assembler, Instruction, Label, Program, Routine};

use crate::Word;
use crate::primitive::Primitive;

/// Bytecode as little-endian words, so that a macro can emit it as one byte string.
pub type Code = [[u8; 4]];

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
}
