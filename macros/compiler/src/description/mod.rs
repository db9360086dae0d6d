//! A set's rules as data, which a macro embeds for the tools that read rules and do not just run them.

mod wire;

use crate::Word;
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
    /// Where its parts are in that file.
    pub layout: Layout,
}

/// A line and a column, each counting from one. The default is no place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "described above")]
pub struct Place {
    pub line: u32,
    pub column: u32,
}

/// Where the parts of a rule are written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// The place of each test in its patterns, as [`Pat::place_tests`](crate::pattern::Pat::place_tests) lists them.
    pub tests: Vec<Place>,
    /// Its native code: each condition of a guard, and each other piece whole.
    pub snippets: Vec<Snippet>,
    /// Where its result starts.
    pub result: Place,
}

/// A piece of native code.
#[derive(Clone, Debug, PartialEq)]
pub struct Snippet {
    /// The function that it is in.
    pub function: u32,
    /// Its source text.
    pub text: String,
    /// Where that starts.
    pub place: Place,
    /// What it calls the function's first arguments.
    pub inputs: Vec<String>,
}

/// How far the rewriting of a rule with Rust code has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The position of a step in the plan's rewriting.
    pub step: usize,
    /// The position of a condition in that step's code.
    pub condition: usize,
}

impl Progress {
    const CONDITION_BITS: u32 = 12;

    /// As generated code holds it.
    pub fn to_word(self) -> Word {
        let last = (1 << Self::CONDITION_BITS) - 1;
        ((self.step + 1) << Self::CONDITION_BITS | self.condition.min(last)) as Word
    }

    /// The reverse, unless the word is zero.
    pub fn from_word(word: Word) -> Option<Progress> {
        let (step, condition) = (word >> Self::CONDITION_BITS, word % (1 << Self::CONDITION_BITS));
        Some(Progress { step: step.checked_sub(1)? as usize, condition: condition as usize })
    }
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
        let place = Place { line: 9, column: 300 };
        let snippet =
            Snippet { function: 7, text: "a".to_owned(), place, inputs: vec!["a".to_owned()] };
        let layout = Layout { tests: vec![place], snippets: vec![snippet], result: place };
        let description = Description {
            constants: vec![Constant::Word(u32::MAX), Constant::Op("a.b".to_owned())],
            rules: vec![SourceRule {
                rule,
                file: "x.rs".to_owned(),
                line: 9,
                column: 5,
                natives,
                layout,
            }],
        };
        let bytes = description.encode();
        assert_eq!(Description::decode(&bytes), Some(description));
        assert!((0..bytes.len()).all(|end| Description::decode(&bytes[..end]).is_none()));
    }
}
