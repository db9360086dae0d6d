//! Simplifying an affine expression as it is built. The laws and their order are MLIR's, so that both print alike.

use super::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineKind, AffineOp};

/// How many laws one operator may set off. Some recurse along a sum, which may be of any length.
const MAX_STEPS: u32 = 256;

impl AffineExpr<'_> {
    /// `self op rhs`, simplified as MLIR does: `(d0 * 4) mod 2` is `0`, and `2 + d0` is `d0 + 2`.
    #[must_use]
    pub fn combine(self, op: AffineOp, rhs: Self) -> Self {
        Algebra { steps_left: MAX_STEPS }.combine(self, op, rhs)
    }

    fn split(self, op: AffineOp) -> Option<(Self, Self)> {
        match self.kind() {
            AffineKind::Binary(own, lhs, rhs) if own == op => Some((lhs, rhs)),
            _ => None,
        }
    }

    fn is_multiple_of(self, factor: i64) -> bool {
        self.known_divisor().is_multiple_of(factor.unsigned_abs())
    }

    /// Dimensions go before symbols, and each in their order.
    fn rank(self) -> Option<(bool, u32)> {
        match self.kind() {
            AffineKind::Dim(index) => Some((false, index)),
            AffineKind::Symbol(index) => Some((true, index)),
            _ => None,
        }
    }
}

fn fold(a: i64, op: AffineOp, b: i64) -> Option<i64> {
    match op {
        Add => a.checked_add(b),
        Mul => a.checked_mul(b),
        Mod => (b > 0).then(|| a.rem_euclid(b)),
        FloorDiv => Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0))),
        CeilDiv => Some(a.checked_div(b)? + i64::from(a % b != 0 && (a < 0) == (b < 0))),
    }
}

struct Algebra {
    steps_left: u32,
}

impl Algebra {
    fn combine<'c>(
        &mut self,
        lhs: AffineExpr<'c>,
        op: AffineOp,
        rhs: AffineExpr<'c>,
    ) -> AffineExpr<'c> {
        self.simplify(lhs, op, rhs).unwrap_or_else(|| {
            let is_reversed =
                matches!(op, Add | Mul) && lhs.rank().zip(rhs.rank()).is_some_and(|(a, b)| a > b);
            if is_reversed { rhs.plain(op, lhs) } else { lhs.plain(op, rhs) }
        })
    }

    fn with_constant<'c>(&mut self, lhs: AffineExpr<'c>, op: AffineOp, rhs: i64) -> AffineExpr<'c> {
        self.combine(lhs, op, lhs.context().affine_constant(rhs))
    }

    fn simplify<'c>(
        &mut self,
        lhs: AffineExpr<'c>,
        op: AffineOp,
        rhs: AffineExpr<'c>,
    ) -> Option<AffineExpr<'c>> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        match (lhs.as_constant(), op, rhs.as_constant()) {
            (Some(a), _, Some(b)) => Some(lhs.context().affine_constant(fold(a, op, b)?)),
            (Some(_), Add | Mul, _) => Some(self.combine(rhs, op, lhs)),
            (_, Add | Mul, _) if !lhs.has_dim() && rhs.has_dim() => {
                Some(self.combine(rhs, op, lhs))
            }
            (_, Add, Some(0)) | (_, Mul | FloorDiv | CeilDiv, Some(1)) => Some(lhs),
            (_, Mul, Some(0)) => Some(rhs),
            (_, Add | Mul, Some(b)) if let Some((x, a)) = lhs.split_constant(op) => {
                Some(self.with_constant(x, op, fold(a, op, b)?))
            }
            (_, Add, _) => self.sum(lhs, rhs),
            (_, Mul, _) => self.constant_last(lhs, Mul, rhs),
            (_, FloorDiv | CeilDiv, Some(divisor)) if divisor != 0 => {
                self.quotient(lhs, op, divisor)
            }
            (_, Mod, Some(modulus @ 1..)) => self.remainder(lhs, modulus),
            _ => None,
        }
    }

    /// `(x + 2) + y` is `(x + y) + 2`, and so for products.
    fn constant_last<'c>(
        &mut self,
        lhs: AffineExpr<'c>,
        op: AffineOp,
        rhs: AffineExpr<'c>,
    ) -> Option<AffineExpr<'c>> {
        let (x, constant) = lhs.split_constant(op)?;
        let rest = self.combine(x, op, rhs);
        Some(self.with_constant(rest, op, constant))
    }

    fn sum<'c>(&mut self, lhs: AffineExpr<'c>, rhs: AffineExpr<'c>) -> Option<AffineExpr<'c>> {
        let [(x, a), (y, b)] = [lhs, rhs].map(|term| term.split_constant(Mul).unwrap_or((term, 1)));
        if x == y {
            return Some(self.with_constant(x, Mul, a.checked_add(b)?));
        }
        if let Some(sum) = self.constant_last(lhs, Add, rhs) {
            return Some(sum);
        }

        // `x - (x floordiv q) * q` is `x mod q`.
        let (product, factor) = rhs.split(Mul)?;
        if b == -1
            && let Some((quotient, q)) = product.split(Mul)
            && quotient.split(FloorDiv) == Some((lhs, q))
        {
            return Some(self.combine(lhs, Mod, q));
        }
        let (dividend, q) = product.split(FloorDiv)?;
        if let Some(q @ 1..) = q.as_constant()
            && dividend == lhs
            && factor.as_constant() == Some(-q)
        {
            return Some(self.with_constant(lhs, Mod, q));
        }
        // That may also hold of the last term alone.
        let (earlier, last) = lhs.split(Add)?;
        let last = self.simplify(last, Add, rhs)?;
        Some(self.combine(earlier, Add, last))
    }

    fn quotient<'c>(
        &mut self,
        lhs: AffineExpr<'c>,
        op: AffineOp,
        divisor: i64,
    ) -> Option<AffineExpr<'c>> {
        if let Some((x, factor)) = lhs.split_constant(Mul) {
            return (factor.checked_rem(divisor)? == 0)
                .then(|| self.with_constant(x, Mul, factor / divisor));
        }
        let (x, y) = lhs.split(Add).filter(|_| op == FloorDiv)?;
        (x.is_multiple_of(divisor) || y.is_multiple_of(divisor)).then(|| {
            let [x, y] = [x, y].map(|term| self.with_constant(term, op, divisor));
            self.combine(x, Add, y)
        })
    }

    fn remainder<'c>(&mut self, lhs: AffineExpr<'c>, modulus: i64) -> Option<AffineExpr<'c>> {
        let rest = match (lhs.split(Add), lhs.split_constant(Mod)) {
            _ if lhs.is_multiple_of(modulus) => return Some(lhs.context().affine_constant(0)),
            (Some((x, y)), _) if x.is_multiple_of(modulus) => y,
            (Some((x, y)), _) if y.is_multiple_of(modulus) => x,
            (_, Some((x, inner @ 1..))) if inner % modulus == 0 => x,
            _ => return None,
        };
        Some(self.with_constant(rest, Mod, modulus))
    }
}
