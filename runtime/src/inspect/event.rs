//! What a listener is told.

use std::fmt;

use super::{Position, inert};

/// One change to a module. Ops and values are text, in which a value has the name that it had when the run started,
/// or else `%new0` and so on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What made it.
    pub cause: Cause,
    /// Where the op at which it happened came from.
    pub position: Option<Position>,
    /// That op, after any others that the rule's pattern matched.
    pub before: Vec<String>,
    /// The new ops.
    pub built: Vec<String>,
    /// Those of `before` that were edited in place, as they are now.
    pub changed: Vec<String>,
    /// Each used result of the ops that it replaced, and the value that took its place.
    pub replaced: Vec<(String, String)>,
}

/// What made a change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// A rule fired.
    Rule {
        /// Its name.
        name: String,
        /// Where it is written.
        position: Option<Position>,
        /// How many times rules have now fired, as [`Observer::max_rewrites`](super::Observer::max_rewrites) counts.
        number: u64,
    },
    /// The op was computed from its constant operands.
    Folded,
    /// The op was a constant, and gave way to an equal one.
    Repeated,
    /// The op was removed, since nothing used it.
    Unused,
    /// The op was removed with its block, since nothing led there.
    Unreachable,
    /// The op was a jump and the only way into a block, whose ops took its place.
    Joined,
}

impl Event {
    /// The name of the rule that fired, if one did.
    pub fn rule(&self) -> Option<&str> {
        if let Cause::Rule { name, .. } = &self.cause { Some(name) } else { None }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Cause::Rule { name, position, number } => {
                write!(f, "#{number} `{}`", inert(name))?;
                position.iter().try_for_each(|position| write!(f, " ({position})"))
            }
            Cause::Folded => f.write_str("fold"),
            Cause::Repeated => f.write_str("repeated constant"),
            Cause::Unused => f.write_str("dead op"),
            Cause::Unreachable => f.write_str("unreachable op"),
            Cause::Joined => f.write_str("blocks joined"),
        }?;
        self.position.iter().try_for_each(|position| write!(f, " at {position}"))?;
        let is_match = matches!(self.cause, Cause::Rule { .. } | Cause::Folded);
        let first = if is_match { "matched" } else { "removed" };
        for (verb, ops) in
            [(first, &self.before), ("built", &self.built), ("changed", &self.changed)]
        {
            ops.iter().try_for_each(|op| write!(f, "\n  {verb:8} {}", inert(op)))?;
        }
        self.replaced.iter().try_for_each(|(old, new)| write!(f, "\n  replaced {old} with {new}"))
    }
}
