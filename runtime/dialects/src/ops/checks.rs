//! What the verifiers of several dialects share.

use drr::{Type, Value};

pub type Verdict = Result<(), String>;

pub fn require(holds: bool, otherwise: &str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

pub fn types<'a>(
    values: impl Iterator<Item = Value<'a>> + Clone,
) -> impl Iterator<Item = Type<'a>> + Clone {
    values.map(Value::ty)
}

/// Checks that two lists of types are equal. Each comes with the words that describe it.
pub fn same_types<'a>(
    (ours, found): (&str, impl Iterator<Item = Type<'a>> + Clone),
    (theirs, expected): (&str, impl Iterator<Item = Type<'a>> + Clone),
) -> Verdict {
    if found.clone().eq(expected.clone()) {
        return Ok(());
    }
    Err(format!("needs {ours} ({}) to match {theirs} ({})", list(found), list(expected)))
}

fn list<'a>(types: impl Iterator<Item = Type<'a>>) -> String {
    types.map(|ty| ty.to_string()).collect::<Vec<_>>().join(", ")
}
