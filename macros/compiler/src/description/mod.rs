//! A set's rules as data, which a macro embeds for the tools that read rules and do not just run them.

mod wire;

use crate::pattern::{Constant, Rule};

use wire::Wire;

/// All the rules of a set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Description {
    /// By id. They are the first of the set's linked constants, in the same order.
    pub constants: Vec<Constant>,
    /// In the order written, those that `#[cfg]` switches off included.
    pub rules: Vec<SourceRule>,
}

/// A rule, and how it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceRule {
    /// What it means.
    pub rule: Rule,
    /// The file that holds it.
    pub file: String,
    /// Where it starts, counting from one.
    pub line: u32,
    /// Where it starts in that line, counting from one.
    pub column: u32,
    /// The number and the source text of each native function that it calls.
    pub natives: Vec<(u32, String)>,
}

impl SourceRule {
    /// The source text of a native function.
    pub fn native(&self, function: u32) -> &str {
        self.natives.iter().find(|(number, _)| *number == function).map_or("", |(_, text)| text)
    }
}

impl Description {
    /// The bytes for a macro to emit.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.put(&mut bytes);
        bytes
    }

    /// Reads what [`encode`](Self::encode) wrote.
    pub fn decode(mut bytes: &[u8]) -> Option<Description> {
        Description::take(&mut bytes).filter(|_| bytes.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::{AttrKey, ConstId, Expr, OpPat, Part, Pat, Sort};

    #[test]
    fn decodes_what_it_encoded_and_nothing_shorter() {
        let mut rule = Rule::new("négatif".to_owned());
        let ty = rule.var(Sort::Type);
        let literals = Pat::Or(vec![Pat::Int(Some(i128::MIN)), Pat::Float(Some(-0.5))]);
        rule.benefit = -3;
        rule.roots.push(Pat::Op(Box::new(OpPat {
            name: Some(ConstId(300)),
            operands: vec![(Part::Between(1, 2), Pat::Typed(Box::new(Pat::Var(ty))))],
            attributes: vec![(AttrKey::Field(1), literals)],
            ..OpPat::default()
        })));
        rule.define(Sort::Attr, Expr::Int(-1, ty));
        let natives = vec![(7, "a + b".to_owned())];
        let description = Description {
            constants: vec![Constant::Word(u32::MAX), Constant::Op("a.b".to_owned())],
            rules: vec![SourceRule { rule, file: "x.rs".to_owned(), line: 9, column: 5, natives }],
        };
        let bytes = description.encode();
        assert_eq!(Description::decode(&bytes), Some(description));
        assert!((0..bytes.len()).all(|end| Description::decode(&bytes[..end]).is_none()));
    }
}
