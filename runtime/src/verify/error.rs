//! Why IR is not valid.

use std::fmt;

use crate::{Op, OpId};

/// The first thing found wrong with a module, and the op at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {}", self.location, self.message())]
pub struct VerifyError {
    op: OpId,
    name: String,
    location: String,
    problem: Box<Problem>,
}

impl VerifyError {
    #[cold]
    pub(super) fn new(op: Op<'_>, problem: Problem) -> VerifyError {
        let (name, location) = (op.name().to_owned(), op.location().to_string());
        VerifyError { op: op.id(), name, location, problem: Box::new(problem) }
    }

    /// The op at fault.
    pub fn op(&self) -> OpId {
        self.op
    }

    /// What is wrong with it.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The op's name and what is wrong with it, without its location.
    pub fn message(&self) -> String {
        format!("'{}' op {}", self.name.escape_debug(), self.problem)
    }
}

/// An operand or a result, by its position and the name of its group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub(super) what: &'static str,
    pub(super) index: usize,
    pub(super) group: &'static str,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} #{} (`{}`)", self.what, self.index, self.group)
    }
}

/// What is wrong with one op. It reads as the rest of a sentence that starts with the op's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Problem {
    #[error("takes {expected}, but has {found}")]
    Count { expected: String, found: usize },
    #[error("has {found} {what}s, which `{field}` does not divide among its {groups} groups")]
    Segments { what: &'static str, field: &'static str, groups: usize, found: usize },
    #[error("needs the attribute `{0}`")]
    MissingField(&'static str),
    #[error("needs `{expected}` for the attribute `{name}`, but has `{found}`")]
    FieldType { name: &'static str, expected: &'static str, found: String },
    #[error("needs `{expected}` for {place}, but has `{found}`")]
    Type { place: Place, expected: String, found: String },
    #[error("passes ({passed}) to successor #{index}, which takes ({expected})")]
    SuccessorArguments { index: usize, passed: String, expected: String },
    #[error("must be directly inside {0}")]
    Parent(String),
    #[error("must have at most one block in region #{0}")]
    SeveralBlocks(usize),
    #[error("needs \"public\", \"private\" or \"nested\" for its visibility, but has `{0}`")]
    Visibility(String),
    #[error("is a symbol, so it must be directly inside a symbol table")]
    SymbolOutsideTable,
    #[error("redefines the symbol `@{}`", name.escape_debug())]
    DuplicateSymbol { name: String, first: OpId },
    #[error("ends its block, so it must be the last op there")]
    TerminatorNotLast,
    #[error("is the last op in its block, but is not a terminator")]
    MissingTerminator,
    #[error("has an empty block in region #{0}, which needs a terminator")]
    EmptyBlock(usize),
    #[error("has successor #{0} in another region")]
    SuccessorOutsideRegion(usize),
    #[error("branches to the entry block of its region")]
    BranchToEntry,
    #[error("has operand #{0}, whose definition does not dominate this use")]
    NotDominated(usize),
    #[error("has operand #{0}, which is defined outside an isolated op around it")]
    NotIsolated(usize),
    /// From the op's `verify` function.
    #[error("{0}")]
    Custom(String),
}
