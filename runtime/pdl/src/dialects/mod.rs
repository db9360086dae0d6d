//! The declarations of `pdl` and `pdl_interp`.

pub mod handles;
pub mod interp;
pub mod pdl;
mod text;

type Verdict = Result<(), String>;

fn require(holds: bool, problem: &str) -> Verdict {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}
