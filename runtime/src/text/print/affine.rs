//! Affine maps and integer sets.

use super::Printer;
use crate::builtin::{AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};
use crate::text::with_stack;

impl Printer<'_> {
    fn affine_names(&mut self, dims: u32, symbols: u32) {
        self.text("(");
        self.separated(0..dims, |printer, index| printer.display(format_args!("d{index}")));
        self.text(")");
        if symbols > 0 {
            self.text("[");
            self.separated(0..symbols, |printer, index| printer.display(format_args!("s{index}")));
            self.text("]");
        }
    }

    pub(super) fn affine_map(&mut self, map: AffineMap<'_>) {
        self.affine_names(map.dims, map.symbols);
        self.text(" -> (");
        self.separated(map.results(), |printer, result| printer.affine_expr(result, false));
        self.text(")");
    }

    pub(super) fn integer_set(&mut self, set: IntegerSet<'_>) {
        self.affine_names(set.dims, set.symbols);
        self.text(" : (");
        self.separated(set.constraints(), |printer, (expr, equal)| {
            printer.affine_expr(expr, false);
            printer.text(if equal { " == 0" } else { " >= 0" });
        });
        self.text(")");
    }

    /// With `tight`, an expression that has an operator is put in parentheses.
    pub(super) fn affine_expr(&mut self, expr: AffineExpr<'_>, tight: bool) {
        match expr.kind() {
            AffineKind::Dim(index) => self.display(format_args!("d{index}")),
            AffineKind::Symbol(index) => self.display(format_args!("s{index}")),
            AffineKind::Constant(value) => self.integer(value),
            AffineKind::Binary(op, lhs, rhs) => with_stack(|| {
                self.text(if tight { "(" } else { "" });
                if op == AffineOp::Add {
                    self.affine_expr(lhs, false);
                    self.affine_term(rhs);
                } else if op == AffineOp::Mul && rhs.as_constant() == Some(-1) {
                    self.text("-");
                    self.affine_expr(lhs, true);
                } else {
                    self.affine_expr(lhs, true);
                    self.display(format_args!(" {} ", op.symbol()));
                    self.affine_expr(rhs, true);
                }
                self.text(if tight { ")" } else { "" });
            }),
        }
    }

    /// Writes the right side of a sum with its sign.
    fn affine_term(&mut self, term: AffineExpr<'_>) {
        match (term.split_constant(AffineOp::Mul), term.as_constant()) {
            (Some((inner, -1)), _) => {
                self.text(" - ");
                self.affine_expr(
                    inner,
                    matches!(inner.kind(), AffineKind::Binary(AffineOp::Add, ..)),
                );
            }
            (Some((inner, factor)), _) if (-i64::MAX..0).contains(&factor) => {
                self.text(" - ");
                self.affine_expr(inner, true);
                self.display(format_args!(" * {}", -factor));
            }
            (_, Some(value)) if (-i64::MAX..0).contains(&value) => {
                self.display(format_args!(" - {}", -value))
            }
            _ => {
                self.text(" + ");
                // MLIR leaves these parentheses out, and so reads back another tree.
                self.affine_expr(
                    term,
                    matches!(term.kind(), AffineKind::Binary(AffineOp::Add, ..)),
                );
            }
        }
    }
}
