//! Looking into what rules do: why one did not fire, what each rewrite changed, and pictures.
//!
//! Start from [`Greedy::explain`](crate::Greedy::explain) and [`Greedy::run_observed`](crate::Greedy::run_observed).

mod dot;
mod explain;
mod mismatch;
mod observe;
mod source;
mod stepper;
mod trial;

pub use dot::{matcher_dot, program_dot};
pub use explain::{Attempt, Explanation, Outcome};
pub use observe::{Event, Observer};
#[doc(hidden)]
pub use source::Source;
#[doc(hidden)]
pub use trial::{Trial, TrialRule};

/// Text that a terminal shows, and does not obey, on one line.
fn inert(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let spell = |c: char| match c {
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    words.chars().map(spell).collect()
}

/// The file, line and column of a location.
fn position(location: crate::Attribute<'_>) -> Option<String> {
    let range = location.file_range()?;
    Some(format!("{}:{}:{}", inert(range.file.as_str()?), range.line, range.column))
}
