//! Finishing a result: settling the types that are still open, deciding what to check, and ordering the actions.

use std::collections::HashSet;

use drr_compiler::pattern::{Action, Checks, Expr, Var};
use proc_macro2::Span;

use super::Lowerer;
use super::build::{Need, ResultType};
use super::types::Ty;
use crate::rules::ast::{self, LiteralValue};

/// How a variable of a result is computed, once something needs it.
pub struct Pending {
    pub definition: Definition,
    pub statement: usize,
}

pub enum Definition {
    Action(Action),
    /// The draft at that position.
    Build(usize),
    /// Whatever the source of that class is.
    Type(Ty, Span),
}

impl Lowerer<'_, '_> {
    /// The op whose result a pending variable is.
    pub(super) fn op_of(&self, value: Var) -> Option<Var> {
        match self.rewrite.pending.get(&value)?.definition {
            Definition::Action(Action::Let(_, Expr::Results(op, _))) => Some(op),
            _ => None,
        }
    }

    pub(super) fn finish(&mut self, rule: &ast::Rule) {
        self.check_root_uses();
        if self.failed {
            return;
        }
        let trusts_types = self.settle_drafts();
        self.settle_constants();
        if rule.options.retype {
            self.rewrite.require(Checks::default());
        }
        for draft in &mut self.rewrite.drafts {
            let is_proved = |need: &Need| match need {
                Need::Equal(a, b) => self.types.proves_equal(*a, *b),
                Need::Meets(ty, constraint) => self.types.proves(*ty, constraint),
            };
            draft.build.verify |= !trusts_types || !draft.needs.iter().all(is_proved);
            self.rewrite.has_open_checks |= draft.build.verify;
        }

        let mut steps = std::mem::take(&mut self.rewrite.steps);
        self.rule.checks = self
            .rewrite
            .checks
            .map(|checks| if rule.options.retype { checks } else { checks.and(Checks::TYPES) });
        let unproved = self.rewrite.replacements.iter().filter(|((_, old), (_, new))| {
            !(rule.options.retype || (trusts_types && self.types.proves_equal(*old, *new)))
        });
        let unproved: Vec<Action> =
            unproved.map(|((old, _), (new, _))| Action::CanReplace(*old, *new)).collect();
        self.rewrite.has_open_checks |= !unproved.is_empty();
        if self.rule.checks.is_none() {
            // This replacement commits, so it goes last.
            steps.sort_by_key(|(_, action)| matches!(action, Action::Replace(..)));
            for check in unproved {
                steps.insert(steps.len() - 1, (self.rewrite.statement, check));
            }
        }
        for (statement, action) in steps {
            if !self.failed {
                self.schedule(statement, action);
            }
        }
    }

    fn check_root_uses(&mut self) {
        for (var, span) in std::mem::take(&mut self.rewrite.result_uses) {
            let op = self
                .rewrite
                .root_aliases
                .iter()
                .find(|(alias, _)| *alias == var)
                .map_or(var, |(_, root)| *root);
            if self.rewrite.removed.iter().any(|(removed, _)| *removed == op) {
                self.error(span, "the replacement cannot use a result of the op that it replaces");
            }
        }
    }

    /// Has each op whose result types are still open infer them. False if that may give two types to one class.
    fn settle_drafts(&mut self) -> bool {
        let (mut drafts, mut inferred) = (std::mem::take(&mut self.rewrite.drafts), Vec::new());
        let mut trusts_types = true;
        for draft in &mut drafts {
            let classes = draft
                .results
                .iter()
                .flatten()
                .flatten()
                .filter_map(|ty| if let ResultType::One(ty) = ty { Some(*ty) } else { None });
            let sources: Vec<Option<Var>> = classes.map(|ty| self.types.source(ty)).collect();
            let has_hook = draft.item.declared.is_some_and(|op| op.shape.has_infer);
            // An op that can work its type out does not borrow one that another op worked out.
            let borrows =
                has_hook && sources.iter().flatten().any(|source| inferred.contains(source));
            let is_open = sources.contains(&None)
                || (draft.results.is_none() && draft.item.results.is_none());
            if (is_open || borrows) && (has_hook || draft.infers_from_parts) {
                trusts_types &= sources.iter().all(Option::is_none);
                self.infer(draft);
                inferred.extend(
                    draft.item.results.iter().flatten().filter_map(|ty| self.types.source(*ty)),
                );
            } else if draft.results.is_none() && is_open {
                self.cannot_infer(draft.span);
            }
        }
        self.rewrite.drafts = drafts;
        trusts_types
    }

    fn settle_constants(&mut self) {
        let fallback = self
            .roots
            .iter()
            .filter_map(|root| root.dialect)
            .find(|dialect| dialect.shape.has_constants);
        // A root that is a constant or undeclared has no dialect, so a lone candidate will do.
        let mut candidates =
            self.scope.dialects.iter().copied().filter(|dialect| dialect.shape.has_constants);
        let lone = candidates.next().filter(|first| {
            self.roots.iter().all(|root| root.dialect.is_none())
                && candidates.all(|other| other.shape.name == first.shape.name)
        });
        let fallback = fallback.or(lone);
        for constant in std::mem::take(&mut self.rewrite.constants) {
            if matches!(constant.literal, Some(LiteralValue::Bool(_)))
                && self.types.source(constant.ty).is_none()
            {
                self.make_exact(constant.ty, "i1");
            }
            constant
                .literal
                .into_iter()
                .for_each(|value| self.check_literal(value, constant.span, constant.ty));
            // It is no match if the number does not suit the type.
            let is_float = self.types.must_meet(constant.ty, &self.scope.float_like);
            self.rewrite.has_open_checks |= !matches!(
                (constant.literal, is_float),
                (Some(LiteralValue::Int(-1..=1) | LiteralValue::Bool(_)), Some(false))
                    | (Some(LiteralValue::Float(_)), Some(true))
            );
            let user = constant.dialect.filter(|dialect| dialect.shape.has_constants);
            let Some(dialect) = self.scope.constants.or(user).or(fallback) else {
                let message = "no op is known to build this constant; name a dialect that has one with `#[constants(arith)]` on the struct";
                self.error(constant.span, message);
                continue;
            };
            if let Some(Pending {
                definition: Definition::Action(Action::Let(_, Expr::BuildConstant { kind, .. })),
                ..
            }) = self.rewrite.pending.get_mut(&constant.var)
            {
                *kind = self.pool.constant_op(dialect);
            }
        }
    }

    fn cannot_infer(&mut self, span: Span) {
        self.error(span, "the type of this cannot be inferred; write it after it, as in `: i32`, `: t` or `: { expression }`");
    }

    /// Appends `action`, after all that it needs and that is still pending.
    fn schedule(&mut self, statement: usize, action: Action) {
        let reads = |action: &Action| action.reads().into_iter().rev().collect::<Vec<_>>();
        // Each entry is an action that waits, what it still needs, and the type that it is needed for.
        let mut stack = vec![(None, reads(&action), action, None)];
        let mut waiting = HashSet::new();
        while let Some((_, needed, _, blamed)) = stack.last_mut() {
            let Some(var) = needed.pop() else {
                if let Some((var, _, action, _)) = stack.pop() {
                    var.iter().for_each(|var| _ = waiting.remove(var));
                    self.rule.actions.push(action);
                }
                continue;
            };
            let mut blamed: Option<Span> = *blamed;
            let action = match self.rewrite.pending.remove(&var) {
                None if waiting.contains(&var) => None,
                None => continue,
                // Building something early for its type would change the order of effects.
                Some(Pending { definition: Definition::Build(_), statement: own })
                    if own > statement && blamed.is_some() =>
                {
                    None
                }
                Some(Pending { definition, .. }) => match definition {
                    Definition::Action(action) => Some(action),
                    Definition::Build(index) => Some(self.build_action(index)),
                    Definition::Type(ty, span) => {
                        blamed = Some(span);
                        self.types.source(ty).map(|source| Action::Let(var, Expr::Same(source)))
                    }
                },
            };
            let Some(action) = action else {
                return self.cannot_infer(blamed.unwrap_or_else(Span::call_site));
            };
            waiting.insert(var);
            stack.push((Some(var), reads(&action), action, blamed));
        }
    }
}
