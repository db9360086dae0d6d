//! Replacing and erasing matched ops.

use drr_compiler::pattern::{Action, Checks, Expr, Part, Pat, Piece, Sort};
use proc_macro2::{Ident, Span};

use super::Lowerer;
use super::build::Use;
use super::item::{Item, OpItem};
use super::result::{Place, Values};
use crate::diagnostics::counted;
use crate::rules::ast::{self, ExprKind};

impl<'s> Lowerer<'s, '_> {
    /// The matched op that a name stands for, by the variable of its root if it is one.
    pub(super) fn matched_op(&mut self, name: &Ident) -> Option<OpItem<'s>> {
        let op = self.op_named(name)?;
        if self.rewrite.is_pending(op.var) {
            self.error(
                name.span(),
                format!("`{name}` is a new op; only a matched one can be replaced or erased"),
            );
            return None;
        }
        let root = self.rewrite.root_aliases.iter().find(|(alias, _)| *alias == op.var);
        Some(OpItem { var: root.map_or(op.var, |(_, root)| *root), ..op })
    }

    fn remove(&mut self, op: &OpItem<'s>, span: Span) {
        if self.rewrite.removed.iter().any(|(other, _)| *other == op.var) {
            self.error(span, "this op is replaced or erased already");
        }
        self.rewrite.removed.push((op.var, span));
        if self.roots.len() > 1 || self.roots[0].var != op.var {
            self.rewrite.require(Checks::DOMINANCE);
        } else if !op.is_simple {
            let is_plain = op.declared.is_some_and(|op| !op.shape.terminator && !op.shape.symbol);
            self.rewrite.has_open_checks |= !is_plain || op.results.is_none();
            self.rewrite.require(Checks::default());
        }
    }

    /// The commit would decline in any case. In the pattern, this also has the driver come back when a use goes.
    fn require_unused(&mut self, op: &OpItem<'s>, index: Option<usize>) {
        self.rewrite.require(Checks::default());
        match (index, self.rule.roots.as_mut_slice()) {
            (Some(index), [root]) if self.roots[0].var == op.var => {
                let unused = Pat::Results(op.at(index).part, Box::new(Pat::Unused));
                *root = Pat::all([std::mem::replace(root, Pat::Any), unused]);
            }
            _ => self.rule.looks_around = true,
        }
    }

    pub(super) fn erase(&mut self, op: &OpItem<'s>, span: Span) {
        self.remove(op, span);
        self.rewrite.require(Checks::default());
        match &op.results {
            Some(types) => (0..types.len()).for_each(|index| self.require_unused(op, Some(index))),
            None => self.require_unused(op, None),
        }
        self.step(Action::Erase(op.var));
    }

    pub(super) fn replace(&mut self, old: &OpItem<'s>, expr: &ast::Expr, options: &ast::Options) {
        self.remove(old, expr.span);
        let first_draft = self.rewrite.drafts.len();
        let values = self.replacements(old, expr);
        let is_counted = values.iter().all(|value| !matches!(value, Some(Values::Unknown(..))));
        if let Some(types) = old
            .results
            .as_ref()
            .filter(|types| is_counted && types.len() != values.len() && !self.failed)
        {
            let (has, given) = (counted(types.len(), "result"), counted(values.len(), "value"));
            return self.error(
                expr.span,
                format!("the op that this replaces has {has}, but this gives {given}"),
            );
        }

        let mut pieces = Vec::new();
        for (index, value) in values.iter().enumerate() {
            let Some(value) = value else {
                self.require_unused(old, is_counted.then_some(index));
                let absent = Expr::Constant(self.pool.absent());
                pieces.push(Piece::One(self.pending(Sort::Value, absent)));
                continue;
            };
            pieces.push(value.piece());
            if let Values::One(new, new_type) = *value
                && is_counted
                && let Item::Value(result, old_type, _) = self.result(old, &old.at(index))
            {
                let outcome = self.types.unify(old_type, new_type);
                if !options.retype && !old.dialect.is_some_and(|dialect| dialect.shape.compatible) {
                    self.conflict(expr.span, outcome);
                }
                self.rewrite.replacements.push(((result, old_type), (new, new_type)));
            }
        }
        if options.keep_attrs {
            self.keep_attributes(old, first_draft, &pieces);
        }
        if !is_counted || old.results.is_none() {
            self.require_same_count(old, &pieces);
        }
        self.step(Action::Replace(old.var, pieces));
    }

    /// The new values, with `None` for each `_`.
    fn replacements(&mut self, old: &OpItem<'s>, expr: &ast::Expr) -> Vec<Option<Values>> {
        let (ExprKind::Tuple(items) | ExprKind::List(items)) = &expr.kind else {
            let values = match self.item(expr, Place::new(Use::Replacing(old))) {
                item @ Item::Returned(_)
                    if old.results.as_ref().is_some_and(|types| types.len() == 1) =>
                {
                    let (var, ty) = self.as_one(item, expr.span, old.dialect);
                    vec![Values::One(var, ty)]
                }
                item => self.as_values(item, expr.span, old.dialect),
            };
            return values.into_iter().map(Some).collect();
        };
        let lower = |item: &ast::Expr| match item.kind {
            ExprKind::Wild => vec![None],
            _ => {
                self.items(std::slice::from_ref(item), old.dialect).into_iter().map(Some).collect()
            }
        };
        items.iter().flat_map(lower).collect()
    }

    /// Gives the discardable attributes of `old` to the new ops that take over its results, or else to the last one.
    fn keep_attributes(&mut self, old: &OpItem<'s>, first_draft: usize, pieces: &[Piece]) {
        let heirs: Vec<_> = pieces.iter().filter_map(|piece| self.op_of(piece.var())).collect();
        let last = self.rewrite.drafts[first_draft..]
            .last()
            .map(|draft| draft.item.var)
            .filter(|_| pieces.is_empty());
        for draft in self
            .rewrite
            .drafts
            .iter_mut()
            .filter(|it| heirs.contains(&it.item.var) || last == Some(it.item.var))
        {
            draft.build.copy_attributes.push(old.var);
        }
    }

    /// Where the number of values is not known, a wrong one is no match.
    fn require_same_count(&mut self, old: &OpItem<'s>, pieces: &[Piece]) {
        self.rewrite.require(Checks::default());
        self.rewrite.has_open_checks = true;
        let count = self.rule.var(Sort::Number);
        for list in [Expr::Results(old.var, Part::ALL), Expr::List(pieces.to_vec())] {
            let list = self.pending(Sort::Values, list);
            self.step(Action::Let(count, Expr::Length(list)));
        }
    }
}
