//! The dialect that every context has.

use super::{Arity, DialectDef, FieldDef, GroupDef, OpDef, RegionDef};

/// The builtin dialect.
#[derive(Clone, Copy, Debug)]
pub struct Dialect;

impl Dialect {
    /// The dialect's definition.
    pub const DEF: &'static DialectDef = &DIALECT;
}

impl super::Dialect for Dialect {
    fn def(&self) -> &'static DialectDef {
        Self::DEF
    }
}

static DIALECT: DialectDef =
    DialectDef { name: "builtin", ops: &[&MODULE, &CAST], types: &[], attrs: &[], constants: None };

static MODULE: OpDef = OpDef {
    name: "builtin.module",
    pure: false,
    isolated: true,
    symbol: true,
    symbol_table: true,
    graph_region: true,
    operands: &[],
    results: &[],
    fields: &[
        FieldDef { name: "sym_name", optional: true },
        FieldDef { name: "sym_visibility", optional: true },
    ],
    regions: &[RegionDef { name: "body", arity: Arity::One }],
    ..CAST
};

static CAST: OpDef = OpDef {
    name: "builtin.unrealized_conversion_cast",
    dialect: &DIALECT,
    pure: true,
    commutative: false,
    terminator: false,
    isolated: false,
    symbol: false,
    symbol_table: false,
    graph_region: false,
    same_size: false,
    constant: None,
    operands: &[GroupDef { name: "inputs", arity: Arity::Variadic }],
    results: &[GroupDef { name: "outputs", arity: Arity::Variadic }],
    fields: &[],
    regions: &[],
    successors: &[],
    operand_segments: None,
    result_segments: None,
};
