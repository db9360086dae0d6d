//! The patterns behind a matcher.

use std::borrow::Cow;

use drr_compiler::Word;
use drr_compiler::description::{Description, SourceRule};
use drr_compiler::pattern::Constant;
use drr_compiler::summary::Summary;

use super::Flowchart;
use crate::interpreter::Natives;
use crate::rewrite::Origin;
use crate::{AttrId, Type, TypeId};

/// What a constant of a set stands for in one context.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "as `drr_compiler::pattern::Constant`")]
pub enum Meaning<'a> {
    Op(&'a str),
    Attr(AttrId),
    Type(TypeId),
    Constraint(fn(Type<'_>) -> bool),
    Other,
}

/// The patterns of one part of a set.
pub struct Source<'r> {
    /// Each with where it starts in the matcher, in ascending order.
    rules: Cow<'r, [(Word, SourceRule)]>,
    /// By id.
    pub constants: Cow<'r, [Constant]>,
    /// How many words of the frame come before the constants.
    pub(super) registers: u32,
    /// A macro's native code cannot be called apart from its rule.
    pub(super) natives: Option<&'r (dyn Natives + Sync)>,
    pub(super) flowchart: Option<&'r dyn Flowchart>,
}

impl<'r> Source<'r> {
    pub(super) fn new(origin: Origin<'r>) -> Option<Source<'r>> {
        match origin {
            Origin::Macro { description, tables, .. } => {
                let Description { constants, rules } = Description::decode(description)?;
                let entries = Summary::decode(tables.summaries).map(|summary| summary.entry);
                Some(Source {
                    rules: entries.zip(rules).collect(),
                    constants: constants.into(),
                    registers: tables.registers,
                    natives: None,
                    flowchart: None,
                })
            }
            Origin::Loaded { rules, constants, registers, natives, flowchart } => Some(Source {
                rules: rules.into(),
                constants: constants.into(),
                registers,
                natives: Some(natives),
                flowchart: Some(flowchart),
            }),
            Origin::Other(_) => None,
        }
    }

    pub(super) fn rule_at(&self, entry: Word) -> Option<&SourceRule> {
        let at = self.rules.binary_search_by_key(&entry, |(entry, _)| *entry).ok()?;
        Some(&self.rules[at].1)
    }
}
