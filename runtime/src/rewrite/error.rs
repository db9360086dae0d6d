//! Why rewriting stopped.

use std::fmt;

use crate::inspect::Position;
use crate::{Attribute, IrError, Op};

/// Why a driver stopped. Rewrites that were made before it stay, and each of them is whole.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RewriteError {
    /// A rule asked for something that would have left invalid IR. None of that rewrite was done.
    Refused {
        /// The rule's name.
        rule: String,
        /// The name of the op that it matched.
        op: String,
        /// Where that op came from.
        location: Provenance,
        /// What was wrong.
        reason: Box<Refusal>,
    },
    /// The rules were still firing when the budget ran out.
    Diverged {
        /// The rules that fired last, in their order of preference.
        rules: Vec<String>,
        /// How many rewrites the function was allowed.
        rewrites: u64,
        /// Where the op that was rewritten last came from.
        location: Provenance,
    },
    /// The rules use a dialect that the context lacked when it read ops of that dialect.
    MissingDialect(&'static str),
    /// A rule has a constant that does not suit the field it is written for.
    BadConstant(&'static str),
    /// Patterns that were loaded at run time hold the types and attributes of the context that they were loaded in.
    OtherContext,
    /// A driver was given the name of a rule that is in none of its sets.
    UnknownRule(String),
}

impl RewriteError {
    /// Where the op at fault came from, if the error is about one op.
    pub fn location(&self) -> Option<&Provenance> {
        match self {
            Self::Refused { location, .. } | Self::Diverged { location, .. } => Some(location),
            _ => None,
        }
    }

    /// What the error says after its [`location`](Self::location).
    pub fn message(&self) -> String {
        match self {
            Self::Refused { rule, op, reason, .. } => {
                format!("rule `{}` at '{}': {reason}", rule.escape_debug(), op.escape_debug())
            }
            Self::Diverged { rules, rewrites, .. } => format!(
                "the rules did not settle after {rewrites} rewrites; still firing: {}",
                quoted(rules)
            ),
            Self::MissingDialect(dialect) => format!(
                "the rules use the dialect `{dialect}`, which the context lacks; add it with `Context::with` before parsing"
            ),
            Self::BadConstant(text) => format!("`{text}` in a rule does not suit its field"),
            Self::OtherContext => {
                "the patterns were loaded in another context than the module's".to_owned()
            }
            Self::UnknownRule(name) => format!("there is no rule named `{}`", name.escape_debug()),
        }
    }
}

impl fmt::Display for RewriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location().iter().try_for_each(|location| write!(f, "{location}: "))?;
        f.write_str(&self.message())
    }
}

/// Where an op came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// The first place in a file that its location mentions.
    File(Position),
    /// The text of a location that mentions none.
    Other(String),
}

impl Provenance {
    pub(crate) fn of(location: Attribute<'_>) -> Provenance {
        Position::of(location).map_or_else(|| Self::Other(location.to_string()), Self::File)
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(position) => position.fmt(f),
            Self::Other(text) => f.write_str(text),
        }
    }
}

fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("`{}`", name.escape_debug())).collect::<Vec<_>>().join(", ")
}

/// What was wrong with a rewrite.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Refusal {
    #[error(transparent)]
    Edit(#[from] IrError),
    #[error("it gives {found} values where {expected} are needed")]
    WrongCount { expected: usize, found: usize },
    #[error("it replaces or erases '{0}' twice")]
    ErasedTwice(String),
    #[error("it erases '{op}', which '{user}' still uses")]
    StillUsed { op: String, user: String },
    #[error("the replacement of '{0}' uses a value that the rewrite erases")]
    UsesErased(String),
    #[error("it replaces a value of type `{old}` with one of type `{new}`")]
    TypeChanged { old: String, new: String },
    #[error("'{0}' would use a value whose definition does not dominate it")]
    NotDominated(String),
    #[error("it would leave invalid IR: {0}")]
    Invalid(String),
    #[error("it takes a region from '{0}', which stays in use")]
    RegionInUse(String),
    #[error("a helper can only add to ops that it has built")]
    OutsideNewOps,
    #[error("it uses {0} that does not exist")]
    Absent(&'static str),
    #[error("it joins ranges into one of more than {limit} items")]
    TooLong { limit: usize },
    #[error("{0}")]
    Native(String),
}

/// An op's name, fit for a terminal.
pub(super) fn name_of(op: Op<'_>) -> String {
    op.name().escape_debug().to_string()
}
