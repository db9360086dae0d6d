//! The declarations of `pdl` and `pdl_interp`.

pub mod handles;
pub mod interp;
pub mod pdl;
mod text;

type Verdict = Result<(), String>;

/// Checks the names in an op that matches or builds another, which has that many attributes.
fn verify_names<'a>(
    op: Option<&'a str>,
    attributes: impl Iterator<Item = &'a str> + Clone,
    count: usize,
) -> Verdict {
    require(attributes.clone().count() == count, "needs one name for each attribute")?;
    require(op.into_iter().chain(attributes).all(|name| !name.is_empty()), "has an empty name")
}

fn require(holds: bool, problem: &str) -> Verdict {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}
