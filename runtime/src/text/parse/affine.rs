//! Affine maps and integer sets.

use rustc_hash::FxHashMap;

use super::{Parser, Result};
use crate::AttrId;
use crate::builtin::{AffineExpr, AffineOp};
use crate::text::SyntaxError;

#[derive(Default)]
struct Names<'a> {
    bound: FxHashMap<&'a str, AffineExpr<'a>>,
    dims: u32,
    symbols: u32,
}

/// An expression in one pair of parentheses, as far as it has been read.
#[derive(Default)]
struct Unfinished<'a> {
    /// The terms so far, and whether the next is subtracted.
    sum: Option<(AffineExpr<'a>, bool)>,
    /// The factors so far, the operator after them, and where that stands.
    product: Option<(AffineExpr<'a>, AffineOp, usize)>,
    /// How many `-` stand before the next operand.
    negations: usize,
}

fn negate(expr: AffineExpr<'_>) -> AffineExpr<'_> {
    expr.combine(AffineOp::Mul, expr.context().affine_constant(-1))
}

impl<'a> Unfinished<'a> {
    /// Ends the product with `operand`.
    fn product_with(&mut self, operand: AffineExpr<'a>) -> Result<AffineExpr<'a>> {
        let factor = (0..std::mem::take(&mut self.negations)).fold(operand, |expr, _| negate(expr));
        let Some((product, op, start)) = self.product.take() else { return Ok(factor) };
        if factor.has_dim() && (op != AffineOp::Mul || product.has_dim()) {
            let side = if op == AffineOp::Mul { "one operand" } else { "the right operand" };
            let message = format_args!(
                "non-affine expression: {side} of '{}' must be constant or symbolic",
                op.symbol()
            );
            return Err(SyntaxError::new(start, message));
        }
        Ok(product.combine(op, factor))
    }

    /// Ends the sum with `term`.
    fn sum_with(&mut self, term: AffineExpr<'a>) -> AffineExpr<'a> {
        let Some((sum, subtracts)) = self.sum.take() else { return term };
        sum.combine(AffineOp::Add, if subtracts { negate(term) } else { term })
    }
}

impl<'a> Parser<'a> {
    pub(super) fn affine_map(&mut self) -> Result<AttrId> {
        let (names, mut results) = (self.affine_names()?, Vec::new());
        self.expect("->")?;
        self.delimited("(", ")", |parser| {
            parser.affine_expr(&names).map(|result| results.push(result))
        })?;
        self.expect(">")?;
        Ok(self.cx.affine_map(names.dims, names.symbols, &results).id())
    }

    pub(super) fn integer_set(&mut self) -> Result<AttrId> {
        let (names, mut constraints) = (self.affine_names()?, Vec::new());
        self.expect(":")?;
        self.delimited("(", ")", |parser| {
            let lhs = parser.affine_expr(&names)?;
            let relation = [">", "<", "="].into_iter().find(|first| parser.eat(first));
            let relation = relation
                .filter(|_| parser.eat("="))
                .ok_or_else(|| parser.expected("'>=', '<=' or '=='"))?;
            let rhs = parser.affine_expr(&names)?;
            let (larger, smaller) = if relation == "<" { (rhs, lhs) } else { (lhs, rhs) };
            constraints.push((larger.combine(AffineOp::Add, negate(smaller)), relation == "="));
            Ok(())
        })?;
        self.expect(">")?;
        if constraints.is_empty() {
            constraints.push((self.cx.affine_constant(0), true));
        }
        Ok(self.cx.integer_set(names.dims, names.symbols, &constraints).id())
    }

    /// Reads `<(i, j)[n]`.
    fn affine_names(&mut self) -> Result<Names<'a>> {
        let Names { mut bound, mut dims, mut symbols } = Names::default();
        let mut bind = |parser: &mut Self, count: &mut u32, expr| {
            let start = parser.position();
            let name = parser.keyword()?;
            *count += 1;
            match bound.insert(name, expr) {
                Some(_) => Err(SyntaxError::new(
                    start,
                    format_args!("redefinition of identifier '{name}'"),
                )),
                None => Ok(()),
            }
        };
        self.expect("<")?;
        self.delimited("(", ")", |parser| {
            let dim = parser.cx.affine_dim(dims);
            bind(parser, &mut dims, dim)
        })?;
        if self.at("[") {
            self.delimited("[", "]", |parser| {
                let symbol = parser.cx.affine_symbol(symbols);
                bind(parser, &mut symbols, symbol)
            })?;
        }
        Ok(Names { bound, dims, symbols })
    }

    /// A chain of operators prints with parentheses that it was read without, so they may nest to any depth.
    fn affine_expr(&mut self, names: &Names<'a>) -> Result<AffineExpr<'a>> {
        use AffineOp::{CeilDiv, FloorDiv, Mod, Mul};
        let (mut inner, mut outer) = (Unfinished::default(), Vec::new());
        loop {
            if self.eat("(") {
                outer.push(std::mem::take(&mut inner));
                continue;
            }
            if !self.byte(self.position() + 1).is_ascii_digit() && self.eat("-") {
                inner.negations += 1;
                continue;
            }
            let mut operand = self.affine_leaf(names)?;
            loop {
                let (product, start) = (inner.product_with(operand)?, self.position());
                if let Some(op) =
                    [Mul, Mod, FloorDiv, CeilDiv].into_iter().find(|op| self.eat(op.symbol()))
                {
                    inner.product = Some((product, op, start));
                    break;
                }
                operand = inner.sum_with(product);
                if let Some(sign) = ["+", "-"].into_iter().find(|sign| self.eat(sign)) {
                    inner.sum = Some((operand, sign == "-"));
                    break;
                }
                let Some(around) = outer.pop() else { return Ok(operand) };
                self.expect(")")?;
                inner = around;
            }
        }
    }

    fn affine_leaf(&mut self, names: &Names<'a>) -> Result<AffineExpr<'a>> {
        if self.at_number() {
            return Ok(self.cx.affine_constant(self.integer()?));
        }
        let start = self.position();
        let name = self.keyword().map_err(|_| self.expected("an affine expression"))?;
        let found = names.bound.get(name).copied();
        found.ok_or_else(|| {
            SyntaxError::new(start, format_args!("use of undeclared identifier '{name}'"))
        })
    }
}
