//! Random rules as plain data. The build script spells them as `rules!`, and the tests interpret them.

#![allow(dead_code, reason = "the build script and the tests each use a part")]

mod choose;
mod source;

#[allow(unused_imports, reason = "only the build script uses it")]
pub use source::source;

/// The same sets in the build script and the tests. `DRR_SEED=n cargo test -p drr-random` tries others.
pub fn sets() -> Vec<Vec<Rule>> {
    let seed: u64 = option_env!("DRR_SEED").map_or(2, |seed| seed.parse().expect("a number"));
    (0..12).map(|index| choose::set(seed * 1000 + index, index)).collect()
}

/// A rule builds only kinds that come before its root, so every set settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Id,
    Neg,
    Bin,
    Same,
    Tag,
    Com,
    Cat,
    Opt,
    Pair,
    Ext,
    Tri,
    Sum,
    Not,
    Sub,
    Mul,
}

impl Kind {
    pub const ALL: [Kind; 15] = {
        use Kind::*;
        [Id, Neg, Bin, Same, Tag, Com, Cat, Opt, Pair, Ext, Tri, Sum, Not, Sub, Mul]
    };

    pub fn name(self) -> String {
        if self == Kind::Ext { "u.ext".into() } else { format!("t.{self:?}").to_lowercase() }
    }

    pub fn operand_counts(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Kind::Id | Kind::Neg | Kind::Not | Kind::Tag => 1..=1,
            Kind::Opt => 1..=2,
            Kind::Cat | Kind::Ext => 0..=4,
            Kind::Tri | Kind::Sum => 3..=3,
            _ => 2..=2,
        }
    }

    pub fn commutes(self) -> bool {
        matches!(self, Kind::Same | Kind::Com | Kind::Sum | Kind::Mul)
    }

    pub fn is_variadic(self) -> bool {
        matches!(self, Kind::Cat | Kind::Ext)
    }

    /// Whether its results have the type of its first operand.
    pub fn infers(self) -> bool {
        matches!(self, Kind::Same | Kind::Pair)
    }
}

/// The fields of `Tag`: required, optional, with a default, and an enum.
pub const FIELDS: [&str; 4] = ["n", "opt", "depth", "mode"];

pub type Name = usize;

#[derive(Clone, Debug)]
pub enum Pat {
    Any,
    Value(Name),
    Literal(i64),
    Int(Name),
    Op(OpPat),
    Or(Box<[Pat; 2]>),
    Typed(Box<Pat>, Ty),
}

#[derive(Clone, Debug)]
pub struct OpPat {
    pub kind: Kind,
    pub operands: Vec<Pat>,
    pub rest: Option<Name>,
    pub fields: Vec<(&'static str, FieldPat)>,
    pub result: usize,
    /// The first of two operands in `either`.
    pub either: Option<usize>,
    pub ordered: bool,
    pub one_use: bool,
    /// Written through a `pattern`.
    pub named: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum FieldPat {
    Absent,
    Is(i64),
    Bind(Name),
}

#[derive(Clone, Copy, Debug)]
pub enum Ty {
    Width(u32),
    Named(Name),
}

/// A Rust expression whose value is a small `i64`.
#[derive(Clone, Debug)]
pub enum Expr {
    Literal(i64),
    Int(Name),
    Number(Name),
    Mix(Box<[Expr; 2]>),
    /// Declines with `?` if it is odd.
    Half(Box<Expr>),
}

#[derive(Clone, Debug)]
pub enum Guard {
    AtMost(Expr, Expr),
    LetHalf(Name, Expr),
    Differ(Name, Name),
    Shared(Name),
}

#[derive(Clone, Debug)]
pub enum Build {
    Value(Name),
    /// Without a type, it takes that of the value that it replaces.
    Int(Expr, Option<Ty>),
    Op(OpBuild),
}

#[derive(Clone, Debug)]
pub struct OpBuild {
    pub kind: Kind,
    pub operands: Vec<Build>,
    pub rest: Option<Name>,
    pub fields: Vec<(&'static str, Expr)>,
    pub result: usize,
    pub ty: Option<Ty>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub extra_benefit: i32,
    pub pattern: Pat,
    /// A second root `Mark(value)`, which is replaced with that value.
    pub marked: Option<Name>,
    pub guards: Vec<Guard>,
    /// One for each result of the root; `None` where it must be unused.
    pub results: Vec<Option<Build>>,
}
