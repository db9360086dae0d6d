//! What `rules!` knows about a dialect: the shapes of its ops, with no Rust paths in them.
//!
//! `dialect!` stores a [`DialectShape`] in a hidden macro, which hands it to each `rules!`.

mod constraint;
mod syntax;
mod wire;

pub use constraint::Constraint;
pub use syntax::ConstraintSyntax;
use wire::wire_structs;

/// The name of that macro in the dialect's module. Where a `use` names another module, rustc says that it could not
/// find this there.
pub const SHAPES_MACRO: &str = "a_dialect_declared_with_drr";

wire_structs! {
    pub struct DialectShape {
        pub name: String,
        /// The dialect has reported errors of its own, and its shapes may be incomplete.
        pub has_errors: bool,
        /// It accepts some types that differ as the same.
        pub compatible: bool,
        pub has_constants: bool,
        pub enums: Vec<EnumShape>,
        pub types: Vec<String>,
        pub ops: Vec<OpShape>,
    }

    pub struct EnumShape {
        pub ident: String,
        pub cases: Vec<String>,
    }

    pub struct OpShape {
        pub ident: String,
        /// The name in text, with the dialect.
        pub name: String,
        pub commutative: bool,
        pub terminator: bool,
        pub symbol: bool,
        pub same_size: bool,
        pub has_verify: bool,
        pub has_infer: bool,
        /// For a constant, the field that holds its value.
        pub constant: Option<usize>,
        /// The bound of each type parameter.
        pub params: Vec<Constraint>,
        pub operands: Vec<Group>,
        pub results: Vec<Group>,
        pub fields: Vec<Field>,
        pub regions: Vec<RegionShape>,
        pub successors: Vec<SuccessorShape>,
    }

    /// A run of operands or results.
    pub struct Group {
        pub name: String,
        pub arity: Arity,
        pub ty: TypeExpr,
    }

    pub struct Field {
        pub name: String,
        pub text_name: String,
        pub presence: Presence,
        pub droppable: bool,
        /// Its type in [`DialectShape::enums`].
        pub enum_index: Option<usize>,
        /// Its type as written, without `Option`.
        pub ty: String,
    }

    pub struct RegionShape {
        pub name: String,
        pub arity: Arity,
    }

    pub struct SuccessorShape {
        pub name: String,
        pub arity: Arity,
        /// The operand group that is passed to the block.
        pub operands: Option<usize>,
    }
}

impl OpShape {
    /// Whether counting cannot tell `groups` apart, so that an attribute holds their sizes.
    pub fn has_segments(&self, groups: &[Group]) -> bool {
        !self.same_size && groups.iter().filter(|group| group.arity != Arity::One).count() > 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    Default,
}

/// The type of each value in a group. Indices are of type parameters, but that of `TypeOf` is of a field.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeExpr {
    Param(usize),
    ElementOf(usize),
    BoolLike(usize),
    TypeOf(usize),
    Constraint(Constraint),
}
