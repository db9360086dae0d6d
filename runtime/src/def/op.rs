//! Definitions of ops.

use super::DialectDef;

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
    /// Its variadic and optional groups all have one size.
    pub same_size: bool,
    /// For a constant, the field that holds its value.
    pub constant: Option<usize>,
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
    pub operand_segments: Option<usize>,
    /// The field that holds the size of each result group, if counting cannot tell.
    pub result_segments: Option<usize>,
}

impl OpDef {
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
}

/// A declared attribute of an op.
pub struct FieldDef {
    /// The name in text.
    pub name: &'static str,
    /// Whether an op is valid without it.
    pub optional: bool,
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
