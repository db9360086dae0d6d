//! Looking into what rules do: why one did not fire, what each rewrite changed, and pictures.
//!
//! Start from [`Greedy::explain`](crate::Greedy::explain) and [`Greedy::run_observed`](crate::Greedy::run_observed).
//!
//! ```
//! use drr::{Context, Greedy, Module};
//!
//! drr::rules! {
//!     struct Simplify;
//!
//!     rule neg_twice: "my.neg"("my.neg"(x)) => x;
//! }
//!
//! let module = Module::parse(&Context::new(), r#"
//!     %0 = "my.input"() : () -> i32
//!     %1 = "my.neg"(%0) : (i32) -> i32"#)?;
//! let neg = module.walk().find(|op| op.name() == "my.neg").unwrap();
//! let explanation = Greedy::new(Simplify).explain(neg)?;
//! assert!(explanation.to_string().contains("expected `my.neg`"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dot;
mod event;
mod explain;
mod explanation;
mod flowchart;
mod mismatch;
mod observe;
mod position;
mod source;
mod stepper;
mod trial;

pub use dot::{matcher_dot, program_dot};
pub use event::{Cause, Event};
pub use explanation::{Attempt, Explanation, Found, Mismatch, Outcome};
#[doc(hidden)]
pub use flowchart::{Flowchart, Probe, Unmatched};
pub use observe::Observer;
pub(crate) use observe::{Watch, Watcher};
pub use position::Position;
#[doc(hidden)]
pub use source::{Meaning, Source};
#[doc(hidden)]
pub use trial::{Trial, TrialRule};

/// Text that a terminal shows, and does not obey, on one line.
fn inert(text: &str) -> String {
    let spell = |c: char| match c {
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    text.chars().map(spell).collect()
}
