//! The statements of a result.

use drr_compiler::pattern::{Action, Checks, Expr};
use proc_macro2::{Ident, TokenStream};

use super::build::Use;
use super::capture::Captures;
use super::item::Item;
use super::result::Place;
use super::{Lowerer, RULE};
use crate::diagnostics::counted;
use crate::rules::ast::{self, ExprKind, Statement};
use crate::rules::native::Code;

impl<'s> Lowerer<'s, '_> {
    pub(super) fn statements(&mut self, rule: &ast::Rule) {
        for statement in &rule.statements {
            self.rewrite.statement += 1;
            self.statement(statement, &rule.options);
        }
        let has_closure = matches!(rule.statements.last(), Some(Statement::Closure(_)));
        if self.rewrite.removed.is_empty() && !has_closure && !self.failed {
            if !matches!(self.roots.as_slice(), [root] if root.results.as_ref().is_none_or(Vec::is_empty))
            {
                let message = "this rule replaces nothing; end its block with a value and no `;`, or use `replace` or `erase`";
                return self.error(rule.name.span(), message);
            }
            let nothing = ast::Expr { span: rule.name.span(), kind: ExprKind::Tuple(Vec::new()) };
            self.statement(&Statement::Result(nothing), &rule.options);
        }
        self.finish(rule);
    }

    fn statement(&mut self, statement: &Statement, options: &ast::Options) {
        match statement {
            Statement::Let(name, ast::Expr { kind: ExprKind::Rust(code), .. }) => {
                self.rust_let(name, code)
            }
            Statement::Let(name, expr) => {
                let item = self.item(expr, Place::new(Use::One));
                self.force(&item);
                self.declare(RULE, name, item);
            }
            Statement::LetTuple(names, expr) => {
                let values = self.exactly(expr, names.len());
                for (name, item) in names.iter().zip(values) {
                    self.force(&item);
                    name.iter().for_each(|name| self.declare(RULE, name, item.clone()));
                }
            }
            Statement::Build(ast::Expr { kind: ExprKind::Rust(code), span }) => {
                self.rust_let(&Ident::new("_", *span), code)
            }
            Statement::Build(expr) => {
                let item = self.item(expr, Place::new(Use::Unused));
                self.force(&item);
            }
            Statement::Result(expr) => match self.roots.as_slice() {
                [root] => self.replace(&root.clone(), expr, options),
                _ => self.error(
                    expr.span,
                    "with several roots, say which this replaces: `{ replace name with ..; }`",
                ),
            },
            Statement::Replace(name, expr) => match self.matched_op(name) {
                Some(op) => self.replace(&op, expr, options),
                None => _ = self.item(expr, Place::new(Use::One)),
            },
            Statement::Erase(span, names) if names.is_empty() => {
                self.roots.clone().iter().for_each(|root| self.erase(root, *span))
            }
            Statement::Erase(_, names) => {
                for name in names {
                    self.matched_op(name).into_iter().for_each(|op| self.erase(&op, name.span()));
                }
            }
            Statement::Closure(closure) => {
                let mut captures = Captures::handles();
                let closure = self.capture(RULE, closure.clone(), &mut captures);
                let call = self.native(captures, Code::Closure(closure), &[], None);
                self.step(Action::Native(call));
                self.rewrite.require(Checks::default());
                (self.rule.looks_around, self.is_guarded) = (true, true);
            }
        }
    }

    pub(super) fn rust_let(&mut self, name: &Ident, code: &TokenStream) {
        let mut captures = Captures::default();
        let code = self.capture(RULE, code.clone(), &mut captures);
        // Running early, it would shadow a variable for the late code before it, or be shadowed by one from there.
        captures.is_late |= self.natives.iter().any(|native| {
            native.carried.contains(name)
                || matches!(&native.code, Code::Let(other, _) if other == name && !native.is_early)
        });
        let is_early = !captures.is_late;
        let call = self.native(captures, Code::Let(name.clone(), code), &[], None);
        self.step(Action::Native(call));
        self.declare(RULE, name, Item::Rust { slot: None, is_early });
    }

    /// Has `var` computed by this statement, even if nothing reads it.
    pub(super) fn force(&mut self, item: &Item<'s>) {
        if let Some(var) = item.var() {
            let alias = self.rule.var(self.rule.sort(var));
            self.step(Action::Let(alias, Expr::Same(var)));
        }
    }

    /// The `count` values of a `let (a, b) = ..`.
    fn exactly(&mut self, expr: &ast::Expr, count: usize) -> Vec<Item<'s>> {
        let found = match self.item(expr, Place::new(Use::Count(count))) {
            Item::Returned(list) => {
                return (0..count as u32)
                    .map(|index| self.returned_item(list, index, Some(count as u32)))
                    .collect();
            }
            ref item
                if let Some(op) = item.op()
                    && op.results.as_ref().is_none_or(|types| types.len() == count) =>
            {
                return (0..count).map(|index| self.result(op, &op.at(index))).collect();
            }
            item => item,
        };
        self.mismatch(expr.span, &format!("an op with {}", counted(count, "result")), &found);
        vec![Item::Error; count]
    }
}
