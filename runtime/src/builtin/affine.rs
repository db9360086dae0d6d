//! Affine expressions, and the maps and sets made of them.

use std::borrow::Cow;

use super::list::{ids, narrow_view};
use super::storage::AttrData;
use super::{AttrId, Attribute};
use crate::Context;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct AffineId(u32);

#[derive(Clone, Copy, PartialEq, Hash)]
enum Shape {
    Dim(u32),
    Symbol(u32),
    Constant(i64),
    Binary(AffineOp, AffineId, AffineId),
}

#[derive(Clone, Copy)]
pub(super) struct AffineNode {
    shape: Shape,
    has_dim: bool,
    divisor: u64,
}

/// An operator in an affine expression. `a - b` is `a + b * -1`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineOp {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`
    Mod,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
}

impl AffineOp {
    /// How it is written.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::Mod => "mod",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
        }
    }
}

/// An expression over the dimensions and symbols of a map or set.
#[derive(Clone, Copy)]
pub struct AffineExpr<'c> {
    cx: &'c Context,
    id: AffineId,
}

impl PartialEq for AffineExpr<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for AffineExpr<'_> {}

/// What an affine expression is, with its parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AffineKind<'c> {
    /// `d0`
    Dim(u32),
    /// `s0`
    Symbol(u32),
    /// `4`
    Constant(i64),
    /// `d0 + 4`
    Binary(AffineOp, AffineExpr<'c>, AffineExpr<'c>),
}

impl<'c> AffineExpr<'c> {
    fn node(self) -> AffineNode {
        let zero = AffineNode { shape: Shape::Constant(0), has_dim: false, divisor: 0 };
        self.cx.storage().affine.get(self.id.0).copied().unwrap_or(zero)
    }

    /// The context that it belongs to.
    pub fn context(self) -> &'c Context {
        self.cx
    }

    /// What this expression is, with its parts.
    pub fn kind(self) -> AffineKind<'c> {
        match self.node().shape {
            Shape::Dim(index) => AffineKind::Dim(index),
            Shape::Symbol(index) => AffineKind::Symbol(index),
            Shape::Constant(value) => AffineKind::Constant(value),
            Shape::Binary(op, lhs, rhs) => {
                AffineKind::Binary(op, Self { id: lhs, ..self }, Self { id: rhs, ..self })
            }
        }
    }

    /// The value of a constant.
    pub fn as_constant(self) -> Option<i64> {
        if let Shape::Constant(value) = self.node().shape { Some(value) } else { None }
    }

    /// Whether it depends on a dimension.
    pub fn has_dim(self) -> bool {
        self.node().has_dim
    }

    /// `x` and `c`, if this is `x op c` for a constant `c`.
    pub(crate) fn split_constant(self, op: AffineOp) -> Option<(Self, i64)> {
        match self.kind() {
            AffineKind::Binary(own, lhs, rhs) if own == op => Some((lhs, rhs.as_constant()?)),
            _ => None,
        }
    }

    /// A number that divides each of its values.
    pub(super) fn known_divisor(self) -> u64 {
        self.node().divisor
    }

    /// `self op rhs`, as it is.
    pub(super) fn plain(self, op: AffineOp, rhs: Self) -> Self {
        let (left, right) = (self.known_divisor(), rhs.known_divisor());
        let divisor = match op {
            AffineOp::Add | AffineOp::Mod => gcd(left, right),
            AffineOp::Mul => left.checked_mul(right).unwrap_or(left),
            _ if rhs.as_constant().is_some() && left.checked_rem(right) == Some(0) => left / right,
            _ => 1,
        };
        self.cx.affine(Shape::Binary(op, self.id, rhs.id), self.has_dim() || rhs.has_dim(), divisor)
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// `affine_map<(d0)[s0] -> (d0 + s0)>`
#[derive(Clone, Copy)]
pub struct AffineMap<'c> {
    attr: Attribute<'c>,
    /// The number of dimensions.
    pub dims: u32,
    /// The number of symbols.
    pub symbols: u32,
    results: &'c [AffineId],
}
narrow_view!(AffineMap.attr: Attribute, AttrId);

impl<'c> AffineMap<'c> {
    /// The expression for each result.
    pub fn results(self) -> impl ExactSizeIterator<Item = AffineExpr<'c>> + Clone + use<'c> {
        let cx = self.context();
        self.results.iter().map(move |&id| AffineExpr { cx, id })
    }

    /// Whether the results are the dimensions, in order.
    pub fn is_identity(self) -> bool {
        self.symbols == 0
            && self.results().map(AffineExpr::kind).eq((0..self.dims).map(AffineKind::Dim))
    }
}

/// `affine_set<(d0)[s0] : (d0 - s0 >= 0)>`
#[derive(Clone, Copy)]
pub struct IntegerSet<'c> {
    attr: Attribute<'c>,
    /// The number of dimensions.
    pub dims: u32,
    /// The number of symbols.
    pub symbols: u32,
    constraints: &'c [(AffineId, bool)],
}
narrow_view!(IntegerSet.attr: Attribute, AttrId);

impl<'c> IntegerSet<'c> {
    /// Each expression, with `true` if it must equal zero and `false` if it must be at least zero.
    pub fn constraints(
        self,
    ) -> impl ExactSizeIterator<Item = (AffineExpr<'c>, bool)> + Clone + use<'c> {
        let cx = self.context();
        self.constraints.iter().map(move |&(id, equal)| (AffineExpr { cx, id }, equal))
    }
}

impl<'c> Attribute<'c> {
    /// This attribute, if it is an affine map.
    pub fn as_affine_map(self) -> Option<AffineMap<'c>> {
        let AttrData::AffineMap { dims, symbols, ref results } = *self.data()? else { return None };
        Some(AffineMap { attr: self, dims, symbols, results })
    }

    /// This attribute, if it is an integer set.
    pub fn as_integer_set(self) -> Option<IntegerSet<'c>> {
        let AttrData::IntegerSet { dims, symbols, ref constraints } = *self.data()? else {
            return None;
        };
        Some(IntegerSet { attr: self, dims, symbols, constraints })
    }
}

/// Affine expressions, maps and sets.
impl Context {
    fn affine(&self, shape: Shape, has_dim: bool, divisor: u64) -> AffineExpr<'_> {
        let table = &self.storage().affine;
        let index = table.intern(
            shape,
            |node, shape| node.shape == *shape,
            |shape| AffineNode { shape, has_dim, divisor },
        );
        AffineExpr { cx: self, id: AffineId(index) }
    }

    /// The dimension `index`.
    pub fn affine_dim(&self, index: u32) -> AffineExpr<'_> {
        self.affine(Shape::Dim(index), true, 1)
    }

    /// The symbol `index`.
    pub fn affine_symbol(&self, index: u32) -> AffineExpr<'_> {
        self.affine(Shape::Symbol(index), false, 1)
    }

    /// A constant.
    pub fn affine_constant(&self, value: i64) -> AffineExpr<'_> {
        self.affine(Shape::Constant(value), false, value.unsigned_abs())
    }

    /// A map with that many dimensions and symbols.
    pub fn affine_map(&self, dims: u32, symbols: u32, results: &[AffineExpr<'_>]) -> Attribute<'_> {
        let results = ids(results.iter().map(|result| result.id));
        self.intern_attr(AttrData::AffineMap { dims, symbols, results: Cow::Borrowed(&results) })
    }

    /// A set with that many dimensions and symbols, and constraints as [`IntegerSet::constraints`] gives them.
    pub fn integer_set(
        &self,
        dims: u32,
        symbols: u32,
        constraints: &[(AffineExpr<'_>, bool)],
    ) -> Attribute<'_> {
        let constraints = ids(constraints.iter().map(|&(expr, equal)| (expr.id, equal)));
        self.intern_attr(AttrData::IntegerSet {
            dims,
            symbols,
            constraints: Cow::Borrowed(&constraints),
        })
    }
}
