//! The `bench` dialect and the rule sets in each engine's language.

pub mod pdl;
pub mod rust;
pub mod tablegen;

use crate::rules::arith;

/// An op's name in Rust, which TableGen's follows.
fn type_name(name: &str) -> String {
    arith(name).map_or_else(|| name[..1].to_uppercase() + &name[1..], |(rust, _)| rust.to_owned())
}

fn operator(name: &str) -> char {
    arith(name).map_or('?', |(_, operator)| operator)
}

fn operand_list(arity: usize, spell: impl Fn(char) -> String) -> String {
    ('a'..).take(arity).map(spell).collect::<Vec<_>>().join(", ")
}
