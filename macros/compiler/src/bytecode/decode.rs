//! Words back to instructions, for the verifier and the disassembler. The interpreter reads the words directly.

use smallvec::SmallVec;

use super::{Code, control};
use crate::Word;
use crate::primitive::Primitive;

/// An opcode, with the operands that are neither places in the frame nor jumps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Call(Primitive),
    Native(Word),
    Jump,
    Switch { table: Word },
    RecordMatch { site: Word, rewriter: Word },
    ApplyMatches { site: Word, matcher: Word },
    Done,
    NoMatch,
}

pub(super) type Words = SmallVec<Word, 8>;

pub(super) struct Decoded {
    pub(super) operation: Operation,
    /// Of a switch, its subject and then its cases.
    pub(super) arguments: Words,
    pub(super) results: Words,
    /// Of a switch, its default and then those of its cases.
    pub(super) targets: Words,
    /// Where the next instruction starts.
    pub(super) end: usize,
}

impl Decoded {
    /// `None` if the opcode is unknown, or the code ends first.
    pub(super) fn at(code: &Code, at: usize) -> Option<Decoded> {
        let mut rest = code.get(at..)?;
        let mut take = |count: Word| -> Option<Words> {
            Some(
                rest.split_off(..count as usize)?
                    .iter()
                    .copied()
                    .map(Word::from_le_bytes)
                    .collect(),
            )
        };
        let (mut arguments, mut results, mut targets) = Default::default();
        let operation = match take(1)?[0] {
            control::JUMP => {
                targets = take(1)?;
                Operation::Jump
            }
            control::DONE => Operation::Done,
            control::NO_MATCH => Operation::NoMatch,
            control::NATIVE => {
                let head = take(3)?;
                (targets, arguments, results) = (take(1)?, take(head[1])?, take(head[2])?);
                Operation::Native(head[0])
            }
            control::SWITCH => {
                arguments = take(1)?;
                let head = take(2)?;
                targets = take(1)?;
                for case in take(head[1].checked_mul(2)?)?.chunks(2) {
                    arguments.push(case[0]);
                    targets.push(case[1]);
                }
                Operation::Switch { table: head[0] }
            }
            control::RECORD_MATCH => {
                let head = take(3)?;
                arguments = take(head[2])?;
                Operation::RecordMatch { site: head[0], rewriter: head[1] }
            }
            control::APPLY_MATCHES => {
                let head = take(2)?;
                Operation::ApplyMatches { site: head[0], matcher: head[1] }
            }
            opcode => {
                let primitive = *Primitive::ALL.get(opcode as usize)?;
                let signature = primitive.signature();
                arguments = take(signature.arguments.len() as Word)?;
                results = take(signature.result.is_some().into())?;
                targets = take(signature.can_fail.into())?;
                Operation::Call(primitive)
            }
        };
        Some(Decoded { operation, arguments, results, targets, end: code.len() - rest.len() })
    }

    /// Where it may go, other than to the next instruction: its targets, and the routine that it names.
    pub(super) fn destinations(&self) -> impl Iterator<Item = usize> {
        let routine = match self.operation {
            Operation::RecordMatch { rewriter, .. } => Some(rewriter),
            Operation::ApplyMatches { matcher, .. } => Some(matcher),
            _ => None,
        };
        self.targets.iter().copied().chain(routine).map(|at| at as usize)
    }
}

/// Each instruction with its address, up to the first that does not decode.
pub(super) fn instructions(code: &Code) -> impl Iterator<Item = (usize, Decoded)> {
    let at = |at: usize| Some((at, Decoded::at(code, at)?));
    std::iter::successors(at(0), move |(_, decoded)| at(decoded.end))
}
