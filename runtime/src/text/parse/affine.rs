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

fn negate<'c>(parser: &Parser<'c>, expr: AffineExpr<'c>) -> AffineExpr<'c> {
    expr.combine(AffineOp::Mul, parser.cx.affine_constant(-1))
}

impl<'a> Parser<'a> {
    pub(super) fn affine_map(&mut self) -> Result<AttrId> {
        let (names, mut results) = (self.affine_names()?, Vec::new());
        self.expect("->")?;
        self.delimited("(", ")", |parser| {
            parser.affine_sum(&names).map(|result| results.push(result))
        })?;
        self.expect(">")?;
        Ok(self.cx.affine_map(names.dims, names.symbols, &results).id())
    }

    pub(super) fn integer_set(&mut self) -> Result<AttrId> {
        let (names, mut constraints) = (self.affine_names()?, Vec::new());
        self.expect(":")?;
        self.delimited("(", ")", |parser| {
            let lhs = parser.affine_sum(&names)?;
            let relation = [">", "<", "="].into_iter().find(|first| parser.eat(first));
            let relation = relation
                .filter(|_| parser.eat("="))
                .ok_or_else(|| parser.expected("'>=', '<=' or '=='"))?;
            let rhs = parser.affine_sum(&names)?;
            let (larger, smaller) = if relation == "<" { (rhs, lhs) } else { (lhs, rhs) };
            constraints
                .push((larger.combine(AffineOp::Add, negate(parser, smaller)), relation == "="));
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

    fn affine_sum(&mut self, names: &Names<'a>) -> Result<AffineExpr<'a>> {
        let mut sum = self.affine_product(names)?;
        while let Some(sign) = ["+", "-"].into_iter().find(|sign| self.eat(sign)) {
            let term = self.affine_product(names)?;
            sum = sum.combine(AffineOp::Add, if sign == "-" { negate(self, term) } else { term });
        }
        Ok(sum)
    }

    fn affine_product(&mut self, names: &Names<'a>) -> Result<AffineExpr<'a>> {
        use AffineOp::{CeilDiv, FloorDiv, Mod, Mul};
        let mut product = self.affine_operand(names)?;
        loop {
            let start = self.position();
            let Some(op) =
                [Mul, Mod, FloorDiv, CeilDiv].into_iter().find(|op| self.eat(op.symbol()))
            else {
                return Ok(product);
            };
            let factor = self.affine_operand(names)?;
            if factor.has_dim() && (op != Mul || product.has_dim()) {
                let side = if op == Mul { "one operand" } else { "the right operand" };
                let message = format_args!(
                    "non-affine expression: {side} of '{}' must be constant or symbolic",
                    op.symbol()
                );
                return Err(SyntaxError::new(start, message));
            }
            product = product.combine(op, factor);
        }
    }

    fn affine_operand(&mut self, names: &Names<'a>) -> Result<AffineExpr<'a>> {
        if self.eat("(") {
            let inner = self.nested(|parser| parser.affine_sum(names))?;
            return self.expect(")").map(|()| inner);
        }
        if self.at("-") && !self.byte(self.position() + 1).is_ascii_digit() {
            self.advance(1);
            return self
                .nested(|parser| parser.affine_operand(names))
                .map(|inner| negate(self, inner));
        }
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
