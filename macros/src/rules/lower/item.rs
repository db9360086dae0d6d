//! What names and expressions stand for.

use drr_compiler::pattern::{Part, Sort, Var};
use proc_macro2::Ident;
use syn::Member;

use super::types::Ty;
use super::{Env, Lowerer};
use crate::diagnostics::{counted, did_you_mean};
use crate::rules::native::View;
use crate::rules::scope::Op;
use crate::shape::{Arity, Constraint};
use crate::tokens::plain_name;

#[derive(Clone)]
pub struct Name<'s> {
    pub env: Env,
    pub text: String,
    pub ident: Ident,
    pub item: Item<'s>,
}

#[derive(Clone)]
pub enum Item<'s> {
    /// With its op, if it is known to be that op's only result.
    Value(Var, Ty, Option<OpItem<'s>>),
    /// An op that is not known to have exactly one result.
    Op(OpItem<'s>),
    /// An optional value, with what is known of its type.
    Optional(Var, Constraint),
    Values(Var, Constraint),
    /// The list that a helper returns, which may stand for its only item.
    Returned(Var),
    Type(Var, Ty),
    Attr(AttrItem),
    /// A region, a block, or a list of those or of types.
    Other(Var, Sort),
    /// A Rust variable. One from a pattern is held in a slot.
    Rust {
        slot: Option<usize>,
        is_early: bool,
    },
    /// A mistake that has been reported.
    Error,
}

#[derive(Clone)]
pub struct AttrItem {
    pub var: Var,
    pub view: View,
    /// The dialect and the type of the field that it comes from.
    pub field_type: Option<(String, String)>,
    pub is_optional: bool,
}

#[derive(Clone)]
pub struct OpItem<'s> {
    pub var: Var,
    /// Unless it is undeclared, or differs between alternatives.
    pub declared: Option<Op<'s>>,
    /// The type of each result, if their number is known.
    pub results: Option<Vec<Ty>>,
    /// It is declared, has one result, and is neither a terminator nor a symbol.
    pub is_simple: bool,
    /// The dialect in which it builds constants.
    pub dialect: Option<crate::rules::scope::Dialect<'s>>,
}

impl<'s> Item<'s> {
    pub fn describe(&self) -> &'static str {
        match self {
            Item::Value(..) => "a value",
            Item::Op(_) => "an op",
            Item::Optional(..) => "an optional value",
            Item::Values(..) | Item::Returned(_) => "a range of values",
            Item::Type(..) => "a type",
            Item::Attr(_) => "an attribute",
            Item::Other(_, Sort::Region) => "a region",
            Item::Other(_, Sort::Regions) => "a range of regions",
            Item::Other(_, Sort::Block) => "a block",
            Item::Other(_, Sort::Blocks) => "a range of blocks",
            Item::Other(..) => "a range of types",
            Item::Rust { .. } => "a Rust value",
            Item::Error => "a mistake",
        }
    }

    pub fn op(&self) -> Option<&OpItem<'s>> {
        match self {
            Item::Value(_, _, op) => op.as_ref(),
            Item::Op(op) => Some(op),
            _ => None,
        }
    }

    pub fn var(&self) -> Option<Var> {
        match self {
            Item::Value(var, ..)
            | Item::Optional(var, _)
            | Item::Values(var, _)
            | Item::Returned(var)
            | Item::Type(var, _)
            | Item::Attr(AttrItem { var, .. })
            | Item::Op(OpItem { var, .. })
            | Item::Other(var, _) => Some(*var),
            Item::Rust { .. } | Item::Error => None,
        }
    }
}

/// Where the group at `index` lies among an op's operands, results, regions or successors.
pub fn part_of(arities: &[Arity], index: usize) -> Part {
    let is_fixed = |groups: &[Arity]| groups.iter().all(|arity| *arity == Arity::One);
    let (before, after) = (&arities[..index], &arities[index + 1..]);
    match arities[index] {
        Arity::One if is_fixed(before) => Part::At(index as u32),
        Arity::One if is_fixed(after) => Part::FromEnd(after.len() as u32),
        Arity::Optional if is_fixed(before) && after.is_empty() => Part::At(index as u32),
        Arity::Variadic if is_fixed(before) && is_fixed(after) => {
            Part::Between(index as u32, after.len() as u32)
        }
        Arity::Variadic => Part::Group(index as u32),
        Arity::One | Arity::Optional => Part::InGroup(index as u32),
    }
}

/// One group of an op's results.
pub struct Selected {
    pub part: Part,
    pub arity: Arity,
    /// Its type, if the op is known to have that result.
    pub ty: Option<Ty>,
}

impl OpItem<'_> {
    /// The result at `index`.
    pub fn at(&self, index: usize) -> Selected {
        let is_sole = index == 0
            && self.declared.is_some_and(
                |op| matches!(op.shape.results.as_slice(), [only] if only.arity == Arity::One),
            );
        let part = if is_sole || (self.is_simple && index == 0) {
            Part::Sole
        } else {
            Part::At(index as u32)
        };
        Selected {
            part,
            arity: Arity::One,
            ty: self.results.as_ref().and_then(|types| types.get(index).copied()),
        }
    }

    /// The result that `.member` names.
    pub fn select(&self, member: &Member) -> syn::Result<Selected> {
        let groups = self.declared.map_or(&[][..], |op| &op.shape.results);
        let op = self.declared.map_or("this op".to_owned(), |op| format!("`{}`", op.shape.ident));
        let name = match (member, &self.results) {
            (Member::Unnamed(index), Some(types)) if index.index as usize >= types.len() => {
                return Err(syn::Error::new(
                    index.span,
                    format!(
                        "{op} has {}, so there is no `.{}`",
                        counted(types.len(), "result"),
                        index.index
                    ),
                ));
            }
            (Member::Unnamed(index), _) => return Ok(self.at(index.index as usize)),
            (Member::Named(name), _) => name,
        };
        let Some(index) = groups.iter().position(|group| group.name == plain_name(name)) else {
            let hint = did_you_mean(&plain_name(name), groups.iter().map(|group| &group.name));
            return Err(syn::Error::new(
                name.span(),
                format!("{op} has no result named `{name}`{hint}"),
            ));
        };
        let arities: Vec<Arity> = groups.iter().map(|group| group.arity).collect();
        Ok(match part_of(&arities, index) {
            Part::At(_) if arities[index] == Arity::One => self.at(index),
            part => Selected { part, arity: arities[index], ty: None },
        })
    }
}

impl<'s> Lowerer<'s, '_> {
    pub(super) fn lookup(&self, env: Env, text: &str) -> Option<&Name<'s>> {
        self.names.iter().rev().find(|name| name.env == env && name.text == text)
    }

    pub(super) fn declare(&mut self, env: Env, ident: &Ident, item: Item<'s>) {
        self.names.push(Name { env, text: plain_name(ident), ident: ident.clone(), item });
    }

    /// What a name of the rule stands for.
    pub(super) fn read(&mut self, ident: &Ident) -> Item<'s> {
        let text = plain_name(ident);
        let Some(item) = self.lookup(super::RULE, &text).map(|name| name.item.clone()) else {
            let known =
                self.names.iter().filter(|name| name.env == super::RULE).map(|name| &name.text);
            self.error(
                ident.span(),
                format!("`{ident}` is not bound by this rule{}", did_you_mean(&text, known)),
            );
            self.declare(super::RULE, ident, Item::Error);
            return Item::Error;
        };
        self.used.insert(text);
        item
    }

    /// Reports that `found` stands where `expected` belongs, unless it is a mistake already.
    pub(super) fn mismatch(&mut self, span: proc_macro2::Span, expected: &str, found: &Item<'_>) {
        if !matches!(found, Item::Error) {
            self.error(span, format!("expected {expected}, but this is {}", found.describe()));
        }
        self.failed = true;
    }
}
