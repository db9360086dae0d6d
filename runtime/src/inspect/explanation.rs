//! What explaining gives, and how it reads.

use std::fmt;

use super::{Position, inert};

/// What each rule that could start at an op makes of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The op, as text.
    pub op: String,
    /// Where it came from.
    pub position: Option<Position>,
    /// What the driver does to the op before it tries any rule, if anything.
    pub note: Option<&'static str>,
    /// In the rules' order of preference.
    pub attempts: Vec<Attempt>,
}

/// One rule at one op.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The rule's name.
    pub rule: String,
    /// Where it is written.
    pub position: Option<Position>,
    /// What comes of it.
    pub outcome: Outcome,
}

/// What comes of trying a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It matches, and no better rule does.
    Fires,
    /// It matches, but so does the rule of this name, which comes first.
    LosesTo(String),
    /// It does not match, for this reason. Of its alternatives and operand orders, this is the one that got furthest.
    Fails(Mismatch),
    /// It matches, and asks for invalid IR, which stops the driver.
    Refused(String),
}

/// The first part of a rule that failed, and what it met.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// What that part asks for.
    pub reason: String,
    /// Where it is written.
    pub position: Option<Position>,
    /// What stands in the program instead or, for native code, what that was given.
    pub found: Vec<Found>,
}

/// Something in the program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Found {
    /// What it is.
    pub text: String,
    /// Where it came from.
    pub position: Option<Position>,
}

impl Mismatch {
    #[doc(hidden)]
    pub fn new(reason: impl Into<String>) -> Mismatch {
        Mismatch { reason: reason.into(), position: None, found: Vec::new() }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.position.iter().try_for_each(|position| write!(f, "{position}: "))?;
        write!(f, "{}", inert(&self.op))?;
        self.note.iter().try_for_each(|note| write!(f, "\n  note: {note}"))?;
        if self.attempts.is_empty() {
            write!(f, "\n  no rule starts at this op")?;
        }
        for Attempt { rule, position, outcome } in &self.attempts {
            write!(f, "\n  `{}`", inert(rule))?;
            position.iter().try_for_each(|position| write!(f, " ({position})"))?;
            match outcome {
                Outcome::Fires => write!(f, " fires")?,
                Outcome::LosesTo(winner) => {
                    write!(f, " matches, but loses to `{}`", inert(winner))?
                }
                Outcome::Refused(reason) => write!(f, " is refused: {}", inert(reason))?,
                Outcome::Fails(Mismatch { reason, position, found }) => {
                    write!(f, " does not fire:")?;
                    let mut line = |position: &Option<Position>, text: &str| {
                        let place =
                            position.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
                        write!(f, "\n      {place}{}", inert(text))
                    };
                    line(position, reason)?;
                    found
                        .iter()
                        .try_for_each(|it| line(&it.position, &format!("found {}", it.text)))?;
                }
            }
        }
        Ok(())
    }
}
