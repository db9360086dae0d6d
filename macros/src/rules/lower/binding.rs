//! The names that patterns bind, and what they stand for across alternatives.

use drr_compiler::pattern::{Expr, Part, Pat, Sort, Var};
use proc_macro2::Ident;

use super::item::{AttrItem, Item, Name};
use super::pattern::Subject;
use super::types::Ty;
use super::{Env, Lowerer, RULE};
use crate::rules::ast;
use crate::rules::native::View;
use crate::shape::Constraint;
use crate::tokens::plain_name;

impl<'s> Lowerer<'s, '_> {
    /// The variable of a name. A name that stands for an op and for its result has two.
    pub(super) fn var_of(&mut self, env: Env, ident: &Ident, sort: Sort) -> Var {
        *self
            .vars
            .entry((env, plain_name(ident), sort == Sort::Op))
            .or_insert_with(|| self.rule.var(sort))
    }

    /// Binds a name, or tests that it is equal to what it is bound to.
    pub(super) fn name(&mut self, ident: &Ident, env: Env, subject: &Subject<'s>) -> Pat {
        let text = plain_name(ident);
        let Some(earlier) = self.lookup(env, &text).map(|name| name.item.clone()) else {
            let var = self.var_of(env, ident, subject.sort());
            self.bind(env, ident, subject.item(var));
            let argument =
                self.argument(env, &text).map(|(pat, caller)| self.pattern(&pat, caller, subject));
            return Pat::all([Pat::Var(var)].into_iter().chain(argument));
        };
        if env == RULE {
            self.used.insert(text);
        }
        match (&earlier, subject) {
            (Item::Error, _) | (_, Subject::Error) => self.failed = true,
            (Item::Value(_, a, _), Subject::Value(b)) | (Item::Type(_, a), Subject::Type(b)) => {
                let outcome = self.types.equate(*a, *b);
                self.conflict(ident.span(), outcome);
            }
            (Item::Op(op), Subject::Values(..)) => {
                return Pat::ResultOf(Part::ALL, Box::new(Pat::Var(op.var)));
            }
            (Item::Value(..) | Item::Optional(..), Subject::Optional(_)) => {}
            _ if earlier.describe() == subject.item(Var(0)).describe() => {}
            _ => {
                let (before, here) = (earlier.describe(), subject.item(Var(0)).describe());
                self.error(
                    ident.span(),
                    format!("`{ident}` is {before} elsewhere in the pattern, but {here} here"),
                );
                self.declare(env, ident, Item::Error);
            }
        }
        earlier.var().map_or(Pat::Any, Pat::Var)
    }

    /// Declares a name of the pattern, from which a rewrite can then read its type.
    pub(super) fn bind(&mut self, env: Env, ident: &Ident, item: Item<'s>) {
        match item {
            Item::Value(var, ty, _) => self.read_type_from(ty, var),
            Item::Type(var, ty) => self.types.offer_source(ty, var),
            _ => {}
        }
        self.declare(env, ident, item);
    }

    pub(super) fn read_type_from(&mut self, ty: Ty, value: Var) {
        if self.types.source(ty).is_none() {
            let source = self.pending(Sort::Type, Expr::TypeOf(value));
            self.types.offer_source(ty, source);
        }
    }

    /// Lowers each option. What one of them shows of types does not hold after them.
    pub(super) fn alternatives<T>(
        &mut self,
        options: &[ast::Pat],
        mut lower: impl FnMut(&mut Self, &ast::Pat) -> T,
    ) -> Vec<T> {
        let (types, outer_names, outer_envs) =
            (self.types.clone(), self.names.len(), self.uses.len());
        let (mut lowered, mut bound) = (Vec::new(), Vec::<Vec<Name<'s>>>::new());
        for option in options {
            lowered.push(lower(self, option));
            bound.push(
                self.names.drain(outer_names..).filter(|name| name.env < outer_envs).collect(),
            );
            self.types.restore(&types);
        }
        for name in bound.concat() {
            if self.lookup(name.env, &name.text).is_some() {
                continue;
            }
            let mut item = name.item.clone();
            for (option, names) in options.iter().zip(&bound) {
                let other =
                    names.iter().find(|other| other.env == name.env && other.text == name.text);
                if other.is_none() && !matches!(item, Item::Error) {
                    self.error(
                        option.span,
                        format!("this alternative does not bind `{}`, as another does", name.ident),
                    );
                }
                item = other.map_or(Item::Error, |other| self.common(item, other));
            }
            self.bind(name.env, &name.ident, item);
        }
        lowered
    }

    /// What a name stands for whichever of two alternatives binds it.
    fn common(&mut self, first: Item<'s>, second: &Name<'s>) -> Item<'s> {
        let weaker =
            |a: Constraint, b: &Constraint| if b.implies(&a) { a } else { Constraint::Any };
        match (first, &second.item) {
            (Item::Error, _) | (_, Item::Error) => Item::Error,
            (Item::Value(var, _, a), Item::Value(_, _, b)) => {
                let op = a.zip(b.as_ref()).map(|(a, b)| self.common_op(a, b));
                Item::Value(
                    var,
                    op.as_ref().and_then(|op| op.at(0).ty).unwrap_or_else(|| self.types.fresh()),
                    op,
                )
            }
            (ref a, b) if let Some((a, b)) = a.op().zip(b.op()) => {
                Item::Op(self.common_op(a.clone(), b))
            }
            (Item::Optional(var, a), Item::Optional(_, b)) => Item::Optional(var, weaker(a, b)),
            (Item::Values(var, a), Item::Values(_, b)) => Item::Values(var, weaker(a, b)),
            (Item::Type(var, _), Item::Type(..)) => Item::Type(var, self.types.fresh()),
            (Item::Attr(a), Item::Attr(b)) => {
                let is_alike = match (&a.view, &b.view) {
                    (View::Checked(a), View::Checked(b)) => a == b,
                    _ => a.field_type == b.field_type && a.is_optional == b.is_optional,
                };
                let is_optional = a.is_optional || b.is_optional;
                let view = if is_optional { View::Plain("attr") } else { View::Checked("attr") };
                Item::Attr(if is_alike {
                    a
                } else {
                    AttrItem { var: a.var, view, field_type: None, is_optional }
                })
            }
            (a, b) if a.describe() == b.describe() => a,
            (a, b) => {
                let (ident, here, other) = (&second.ident, b.describe(), a.describe());
                self.error(
                    ident.span(),
                    format!("`{ident}` is {here} here, but {other} in another alternative"),
                );
                Item::Error
            }
        }
    }
}
