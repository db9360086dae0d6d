//! Definitions of ops.

use smallvec::SmallVec;

use super::{DialectDef, Spelling};
use crate::eval::{Datum, Outcome};
use crate::text::Syntax;
use crate::{AttrId, Attribute, Context, Op, Type, TypeId};

/// A declared op.
pub struct OpDef {
    /// The name in text, with the dialect.
    pub name: &'static str,
    /// The dialect that declares it.
    pub dialect: &'static DialectDef,
    /// It has no effect but its results, provided that all the ops in its regions have none.
    pub pure: bool,
    /// Its operands can be swapped.
    pub commutative: bool,
    /// It ends a block.
    pub terminator: bool,
    /// Its regions use no value from outside.
    pub isolated: bool,
    /// Its `sym_name` field names it in the symbol table around it.
    pub symbol: bool,
    /// The symbols directly inside it have distinct names.
    pub symbol_table: bool,
    /// In its regions a use may come before the definition, and a block needs no terminator.
    pub graph_region: bool,
    /// Each of its regions has at most one block.
    pub single_block: bool,
    /// Its blocks need not end in a terminator.
    pub no_terminator: bool,
    /// Its variadic and optional groups all have one size.
    pub same_size: bool,
    /// It has single operands and one result, all of its one type parameter, and no regions or successors.
    #[doc(hidden)]
    pub uniform: bool,
    /// For a constant, the field that holds its value.
    pub constant: Option<usize>,
    /// The names of the ops that it may be directly inside; empty for any.
    pub parents: &'static [&'static str],
    /// The bound of each type parameter.
    #[doc(hidden)]
    pub params: &'static [TypeSet],
    /// The groups of operands.
    pub operands: &'static [GroupDef],
    /// The groups of results.
    pub results: &'static [GroupDef],
    /// The declared attributes, then those that hold segment sizes.
    pub fields: &'static [FieldDef],
    /// The groups of regions.
    pub regions: &'static [RegionDef],
    /// The groups of successors.
    pub successors: &'static [SuccessorDef],
    /// The field that holds the size of each operand group, if counting cannot tell.
    #[doc(hidden)]
    pub operand_segments: Option<usize>,
    /// The field that holds the size of each result group, if counting cannot tell.
    #[doc(hidden)]
    pub result_segments: Option<usize>,
    /// Checks what the signature cannot say. It sees only ops that satisfy the signature.
    #[doc(hidden)]
    pub verify: Option<VerifyHook>,
    /// Gives the result types that the signature leaves open.
    #[doc(hidden)]
    pub infer: Option<InferHook>,
    /// Computes the results from the operands.
    #[doc(hidden)]
    pub eval: Option<EvalHook>,
    /// Its custom form.
    #[doc(hidden)]
    pub syntax: Syntax,
}

type VerifyHook = fn(Op<'_>) -> Result<(), String>;
type InferHook = fn(Op<'_>) -> Option<SmallVec<TypeId, 2>>;
type EvalHook = for<'a> fn(Op<'a>, &[Datum<'a>]) -> Outcome<'a>;

impl OpDef {
    /// An op with no flags, parts or hooks.
    #[doc(hidden)]
    pub const fn new(name: &'static str, dialect: &'static DialectDef) -> OpDef {
        OpDef {
            name,
            dialect,
            pure: false,
            commutative: false,
            terminator: false,
            isolated: false,
            symbol: false,
            symbol_table: false,
            graph_region: false,
            single_block: false,
            no_terminator: false,
            same_size: false,
            uniform: false,
            constant: None,
            parents: &[],
            params: &[],
            operands: &[],
            results: &[],
            fields: &[],
            regions: &[],
            successors: &[],
            operand_segments: None,
            result_segments: None,
            verify: None,
            infer: None,
            eval: None,
            syntax: Syntax::GENERIC,
        }
    }

    /// The index of the field that has this name in text.
    pub fn field_index(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }
}

/// How many members a group has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Variadic,
}

/// A named run of operands or results.
pub struct GroupDef {
    /// The name in Rust.
    pub name: &'static str,
    /// How many values it has.
    pub arity: Arity,
    /// The type of each.
    #[doc(hidden)]
    pub ty: TypeRule,
}

/// What decides the type of an operand or result.
pub enum TypeRule {
    /// It is in a set.
    In(TypeSet),
    /// It is that of this type parameter.
    Param(usize),
    /// It is the element type of this type parameter.
    ElementOf(usize),
    /// It is this type parameter, with `i1` for its elements.
    BoolLike(usize),
    /// It is the type of the attribute in this field, or the type that the field holds.
    TypeOf(usize),
}

/// A constraint on types, as data.
pub struct TypeSet {
    /// The constraint as written.
    pub text: &'static str,
    /// Whether a type satisfies it.
    pub accepts: fn(Type<'_>) -> bool,
    /// The type, if just one does.
    pub exact: Option<TypeId>,
    /// The same, for a type that has to be made in a context.
    pub only: Option<fn(&Context) -> TypeId>,
}

impl TypeSet {
    /// The type, if the set has just one.
    #[inline]
    pub fn single(&self, cx: &Context) -> Option<TypeId> {
        self.exact.or_else(|| Some(self.only?(cx)))
    }
}

/// A declared attribute of an op, or a parameter of a type or attribute.
pub struct FieldDef {
    /// The name in text.
    pub name: &'static str,
    /// Whether an op is valid without it.
    pub optional: bool,
    /// Its type as written.
    pub text: &'static str,
    /// Whether an attribute has that type.
    #[doc(hidden)]
    pub accepts: fn(Attribute<'_>) -> bool,
    /// Its value where none is given.
    #[doc(hidden)]
    pub default: Option<fn(&Context) -> AttrId>,
    /// How a custom form spells it.
    #[doc(hidden)]
    pub spelling: Spelling,
}

/// A named run of regions.
pub struct RegionDef {
    /// The name in Rust.
    pub name: &'static str,
    /// How many regions it has.
    pub arity: Arity,
}

/// A named run of successors.
pub struct SuccessorDef {
    /// The name in Rust.
    pub name: &'static str,
    /// How many blocks it has.
    pub arity: Arity,
    /// The operand group that is passed to the block's arguments.
    pub operands: Option<usize>,
}
