//! A dialect as it was written.

use proc_macro2::{Ident, Span};
use syn::{Attribute, Expr, LitInt, LitStr, Path, Visibility};

use super::field_type::FieldType;
use super::format::Compiled;
use crate::diagnostics::Diagnostics;
use crate::shape::{Arity, ConstraintSyntax, OpShape};

pub struct Dialect {
    pub docs: Vec<Attribute>,
    pub visibility: Visibility,
    pub ident: Ident,
    pub name: Option<LitStr>,
    pub rename_all: Option<Case>,
    pub compatible: Option<Expr>,
    pub constants: Option<Path>,
    pub items: Vec<Item>,
    /// Each `const NAME: &str = "..";`, a format that ops share.
    pub formats: Vec<(Ident, LitStr)>,
    /// Those that belong to no named item.
    pub errors: Diagnostics,
}

/// How the Rust names of fields are spelled in text.
#[derive(Clone, Copy)]
pub enum Case {
    Snake,
    Camel,
    Pascal,
}

pub struct Item {
    pub docs: Vec<Attribute>,
    pub ident: Ident,
    pub name: Option<LitStr>,
    /// The name in text, with the dialect. Set by the checker.
    pub full_name: String,
    pub rename_all: Option<Case>,
    pub keyword: Keyword,
    /// `None` after a syntax error.
    pub body: Option<Body>,
    pub errors: Diagnostics,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Keyword {
    Op,
    Enum,
    Flags,
    Type,
    Attr,
}

pub enum Body {
    Op(Box<Op>),
    Enum(Enum),
    Parametric(Parametric),
}

/// An `enum` or `flags`.
pub struct Enum {
    /// The width of the bare integer that stores it; `None` for an attribute of its own.
    pub repr: Option<u32>,
    pub separator: Option<LitStr>,
    pub cases: Vec<EnumCase>,
}

pub struct EnumCase {
    pub docs: Vec<Attribute>,
    pub ident: Ident,
    pub name: Option<LitStr>,
    /// What follows `=`: numbers and earlier cases, joined by `|`.
    pub terms: Vec<CaseTerm>,
    /// Set by the checker, as is `value`.
    pub keyword: String,
    pub value: u64,
}

pub enum CaseTerm {
    Number(LitInt),
    Case(Ident),
}

/// A `type` or `attr`.
pub struct Parametric {
    pub named: bool,
    pub params: Vec<Field>,
}

#[derive(Default)]
pub struct Op {
    /// The flags that were written, such as `pure`.
    pub flags: Vec<Ident>,
    pub constant: Option<Ident>,
    pub parents: Vec<Ident>,
    pub verify: Option<Expr>,
    pub infer: Option<Expr>,
    pub eval: Option<Expr>,
    pub format: Option<Format>,
    pub parse: Option<Expr>,
    pub print: Option<Expr>,
    pub value_name: Option<Expr>,
    pub implicit_terminator: Option<Ident>,
    pub params: Vec<TypeParam>,
    pub operands: Vec<Group>,
    pub results: Vec<Group>,
    pub fields: Vec<Field>,
    pub regions: Vec<Part>,
    pub successors: Vec<Part>,
    /// Set by the checker, as is `compiled`.
    pub shape: Option<OpShape>,
    pub compiled: Option<Compiled>,
}

pub enum Format {
    Text(LitStr),
    /// The name of a `const`.
    Shared(Ident),
}

impl Op {
    pub fn flag(&self, name: &str) -> Option<&Ident> {
        self.flags.iter().find(|flag| *flag == name)
    }
}

pub const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
pub const RESULT_SEGMENTS: &str = "resultSegmentSizes";

pub struct TypeParam {
    pub ident: Ident,
    pub bound: Option<ConstraintSyntax>,
}

/// A run of operands or results.
pub struct Group {
    pub docs: Vec<Attribute>,
    pub ident: Ident,
    pub arity: Arity,
    pub ty: GroupType,
}

pub enum GroupType {
    /// Or the name of a type parameter.
    Constraint(ConstraintSyntax),
    ElementOf(Ident),
    BoolLike(Ident),
    TypeOf(Ident),
}

/// An attribute of an op, or a parameter of a type or attribute.
pub struct Field {
    pub docs: Vec<Attribute>,
    pub ident: Ident,
    pub name: Option<LitStr>,
    /// Set by the checker.
    pub text_name: String,
    pub droppable: Option<Span>,
    pub optional: bool,
    pub ty: FieldType,
    pub default: Option<Expr>,
}

/// A run of regions or successors.
pub struct Part {
    pub docs: Vec<Attribute>,
    pub ident: Ident,
    pub arity: Arity,
    /// The operand group in `Block(operands)`.
    pub operands: Option<Ident>,
}
