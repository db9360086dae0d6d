//! What a rule builds, replaces and erases.

use super::{AttrKey, ConstId, NativeCall, Part, Var};
use crate::Word;

/// A piece of a list that is being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// One item.
    One(Var),
    /// One item, or nothing if it is absent.
    Optional(Var),
    /// All items of a list.
    Many(Var),
}

/// Something that a rewrite computes.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// A constant.
    Constant(ConstId),
    /// What another name stands for.
    Same(Var),
    /// What another name stands for. If that is absent, there is no match.
    Present(Var),
    /// The number of items in a list.
    Length(Var),
    /// The type of a value or attribute, or the types of a list of values.
    TypeOf(Var),
    /// A type's element type.
    ElementOf(Var),
    /// `i1` in a type's shape.
    BoolLike(Var),
    /// That part of an op's results.
    Results(Var, Part),
    /// That part of an op's regions.
    Regions(Var, Part),
    /// That part of an op's successors.
    Successors(Var, Part),
    /// An attribute of an op, which may be absent.
    Attribute(Var, AttrKey),
    /// An integer attribute of that type.
    Int(i128, Var),
    /// A float attribute of that type.
    Float(f64, Var),
    /// A list.
    List(Vec<Piece>),
    /// The fused locations of ops and values, under a name if there is one.
    Location(Option<ConstId>, Vec<Var>),
    /// The fused locations of all matched ops.
    MatchedLocation,
    /// The result of a new constant op of that kind, with an attribute, a type and a location.
    #[expect(missing_docs, reason = "described above")]
    BuildConstant { kind: ConstId, attr: Var, ty: Var, loc: Var },
    /// A new op.
    Build(Box<Build>),
}

/// An op to build.
#[derive(Clone, Debug, PartialEq)]
pub struct Build {
    /// Its kind.
    pub name: ConstId,
    /// Its location.
    pub loc: Var,
    /// One piece for each declared group.
    pub operands: Vec<Piece>,
    /// One piece for each declared group, or nothing to infer them.
    pub result_types: Option<Vec<Piece>>,
    /// The attributes that are given.
    pub attributes: Vec<(AttrKey, Var)>,
    /// The ops whose other attributes it takes over.
    pub copy_attributes: Vec<Var>,
    /// The regions that move to it.
    pub regions: Vec<Piece>,
    /// Its successors.
    pub successors: Vec<Piece>,
    /// What its declaration says, if the front end knows it.
    pub declared: Option<Declared>,
    /// It is not proved to verify.
    pub verify: bool,
}

/// What building an op needs to know of its declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Declared {
    /// It has exactly one result, at most one field, and no region or successor; it is no symbol.
    pub plain: bool,
    /// Counting does not tell its operand groups apart.
    pub operand_segments: bool,
    /// Counting does not tell its result groups apart.
    pub result_segments: bool,
}

/// One step of a rewrite.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Gives a name its meaning. If it has one already, there is no match unless the two are equal.
    Let(Var, Expr),
    /// Calls native code.
    Native(NativeCall),
    /// Declines unless the type of the second value may stand for that of the first.
    CanReplace(Var, Var),
    /// Replaces an op's results and erases it.
    Replace(Var, Vec<Piece>),
    /// Erases an op.
    Erase(Var),
}

impl Piece {
    /// The name in it.
    pub fn var(self) -> Var {
        let (Piece::One(var) | Piece::Optional(var) | Piece::Many(var)) = self;
        var
    }
}

impl Action {
    /// The names that it reads.
    pub fn reads(&self) -> Vec<Var> {
        let vars = |pieces: &[Piece]| pieces.iter().map(|piece| piece.var()).collect::<Vec<_>>();
        let expr = match self {
            Action::Let(_, expr) => expr,
            Action::Native(call) => return call.arguments.clone(),
            Action::CanReplace(old, new) => return vec![*old, *new],
            Action::Replace(op, values) => return [vec![*op], vars(values)].concat(),
            Action::Erase(op) => return vec![*op],
        };
        match expr {
            Expr::Constant(_) | Expr::MatchedLocation => Vec::new(),
            Expr::Same(var)
            | Expr::Present(var)
            | Expr::Length(var)
            | Expr::TypeOf(var)
            | Expr::ElementOf(var)
            | Expr::BoolLike(var)
            | Expr::Results(var, _)
            | Expr::Regions(var, _)
            | Expr::Successors(var, _)
            | Expr::Attribute(var, _)
            | Expr::Int(_, var)
            | Expr::Float(_, var) => vec![*var],
            Expr::List(pieces) => vars(pieces),
            Expr::Location(_, of) => of.clone(),
            Expr::BuildConstant { attr, ty, loc, .. } => vec![*attr, *ty, *loc],
            Expr::Build(build) => {
                let types = build.result_types.as_deref().unwrap_or_default();
                let mut all =
                    [&build.operands, &build.regions, &build.successors, types].map(vars).concat();
                all.extend(build.attributes.iter().map(|(_, attr)| *attr));
                all.extend(build.copy_attributes.iter().chain([&build.loc]));
                all
            }
        }
    }
}

/// What a commit must check, beyond what it always does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checks(pub Word);

impl Checks {
    /// New ops must verify.
    pub const VERIFY: Checks = Checks(1);
    /// A replacement's type must be compatible with the old one.
    pub const TYPES: Checks = Checks(2);
    /// Definitions must dominate uses. New ops move if that takes it.
    pub const DOMINANCE: Checks = Checks(4);
    /// A new op that does not verify, a type that does not fit or a lack of a place for new ops is an error in the
    /// rule. Without this, it is no match.
    pub const STRICT: Checks = Checks(8);
    /// The roots may lie anywhere, so a lack of a place is no match even with `STRICT`.
    pub const SEVERAL_ROOTS: Checks = Checks(16);

    /// Whether all of `other` are asked for.
    pub const fn has(self, other: Checks) -> bool {
        self.0 & other.0 == other.0
    }

    /// These and `other`.
    #[must_use]
    pub const fn and(self, other: Checks) -> Checks {
        Checks(self.0 | other.0)
    }
}
