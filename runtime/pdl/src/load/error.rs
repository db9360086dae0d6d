//! Why patterns cannot be loaded.

use drr::{Op, OpId, VerifyError};
use drr_compiler::bytecode::Fault;

use super::{MAX_LIVE_VALUES, MAX_PATTERN_DEPTH, MAX_PATTERN_SIZE};
use crate::natives::Role;

/// Why patterns cannot be loaded.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{problem}", pattern.as_ref().map(|name| format!("pattern `{}`: ", name.escape_debug())).unwrap_or_default())]
pub struct LoadError {
    op: OpId,
    pattern: Option<String>,
    problem: Box<Problem>,
}

impl LoadError {
    /// The op at fault.
    pub fn op(&self) -> OpId {
        self.op
    }
}

impl From<VerifyError> for LoadError {
    fn from(error: VerifyError) -> LoadError {
        LoadError {
            op: error.op(),
            pattern: None,
            problem: Box::new(Problem::Invalid(error.message())),
        }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("{0}")]
    Invalid(String),
    #[error("no native {0} named {1:?} is registered")]
    UnknownNative(Role, String),
    #[error("the native {role} {name:?} is called as {called}, but registered as {registered}")]
    Signature { role: Role, name: String, called: String, registered: String },
    #[error("'{}' cannot stand {}", .0.escape_debug(), .1)]
    Misplaced(String, &'static str),
    #[error("there are ops here, but no 'pdl.pattern' and no 'pdl_interp.func @matcher'")]
    NoPatterns,
    #[error("it has more than {MAX_PATTERN_SIZE} ops and operands")]
    TooLarge,
    #[error("it has more than {MAX_PATTERN_DEPTH} roots")]
    TooManyRoots,
    #[error("a function here needs more than {MAX_LIVE_VALUES} values at once")]
    TooManyValues,
    #[error("it matches no op")]
    NoRoot,
    #[error("this op shares no value with the others that it matches")]
    Disconnected,
    #[error("nothing that it matches or builds gives this a value")]
    Unbound,
    #[error("it nests more than {MAX_PATTERN_DEPTH} deep")]
    TooDeep,
    #[error("a count or an index cannot be negative")]
    Negative,
    #[error("these branches make a loop, which only 'pdl_interp.foreach' may")]
    Loop,
    #[error(
        "only the first block of a function or loop can have arguments, and they need types of `pdl`"
    )]
    BlockArguments,
    #[error("a matcher takes one `!pdl.operation`")]
    MatcherSignature,
    #[error("this does not name a 'pdl_interp.func' that takes those inputs")]
    NoRewriter,
    #[error(transparent)]
    Bytecode(Fault),
}

impl Problem {
    pub(super) fn at(self, op: Op<'_>) -> LoadError {
        let pattern = std::iter::once(op).chain(op.ancestors()).find_map(crate::pdl::Pattern::new);
        let pattern = pattern.and_then(|pattern| pattern.sym_name()).map(str::to_owned);
        LoadError { op: op.id(), pattern, problem: Box::new(self) }
    }
}

pub(super) fn misplaced(op: Op<'_>, place: &'static str) -> LoadError {
    Problem::Misplaced(op.name().to_owned(), place).at(op)
}
