//! Rules as they are written.

use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{LitStr, Member, Path};

use crate::shape::ConstraintSyntax;
use crate::tokens::plain_name;

/// One dialect that a `use` names.
pub struct Use {
    pub path: Path,
    /// The prefix of its ops; none for `::*`.
    pub name: Option<Ident>,
}

pub struct Struct {
    /// Without the attributes that are ours.
    pub item: syn::ItemStruct,
    pub is_bytecode: bool,
    /// The dialect that builds constants.
    pub constants: Option<Path>,
}

#[derive(Default)]
pub struct Source {
    pub patterns: Vec<NamedPattern>,
    pub rules: Vec<Rule>,
}

pub struct NamedPattern {
    pub name: Ident,
    pub params: Vec<Param>,
    /// `None` if it has a syntax error.
    pub body: Option<Pat>,
    pub guard: Vec<Condition>,
}

impl NamedPattern {
    pub fn new(name: Ident) -> NamedPattern {
        NamedPattern { name, params: Vec::new(), body: None, guard: Vec::new() }
    }
}

pub struct Param {
    pub name: Ident,
    pub kind: ParamKind,
}

pub enum ParamKind {
    Pattern,
    /// A Rust value of that type, which the guard gets.
    Input(TokenStream),
    /// A Rust value of that type, which the guard gives.
    Output(TokenStream),
}

pub struct Rule {
    pub name: Ident,
    pub options: Options,
    pub roots: Vec<Pat>,
    pub guard: Vec<Condition>,
    pub statements: Vec<Statement>,
}

/// What the attributes of a rule, and of the families around it, say.
#[derive(Clone, Default)]
pub struct Options {
    pub benefit: Option<i32>,
    pub extra_benefit: i32,
    pub retype: bool,
    pub keep_attrs: bool,
    pub allow_unreachable: bool,
    pub allow_endless: bool,
    /// Lint levels, for the rule's Rust code.
    pub lints: Vec<syn::Attribute>,
}

/// One operand of the `&&`s in a guard.
#[derive(Clone)]
pub struct Condition {
    /// The pattern, if it is a `let`.
    pub pattern: Option<TokenStream>,
    pub expr: TokenStream,
}

impl Condition {
    /// One that always holds, and counts as a use of `name`.
    pub fn using(name: &Ident) -> Condition {
        Condition { pattern: Some(quote!(_)), expr: quote!(&#name) }
    }
}

#[derive(Clone)]
pub struct Literal {
    pub value: LiteralValue,
    pub tokens: TokenStream,
}

#[derive(Clone, Copy)]
pub enum LiteralValue {
    Int(i128),
    Float(f64),
    Bool(bool),
    Str,
}

/// What stands before the parentheses.
#[derive(Clone)]
pub enum Head {
    Path(Path),
    /// An op that no dialect here declares.
    Quoted(LitStr),
}

#[derive(Clone)]
pub enum FieldKey {
    Name(Ident),
    Quoted(LitStr),
}

#[derive(Clone)]
pub struct Pat {
    pub span: Span,
    pub kind: PatKind,
}

#[derive(Clone)]
pub enum PatKind {
    Wild,
    Rest,
    Name(Ident),
    Literal(Literal),
    Bind(Ident, Box<Pat>),
    /// An op, a named pattern, an enum's case, or one of `Int`, `Float`, `Const`, `Some`, `None` and `either`.
    Call(Box<CallPat>),
    Member(Box<Pat>, Member),
    Typed(Box<Pat>, Box<TypePat>),
    OneUse(Box<Pat>),
    Or(Vec<Pat>),
    List(Vec<Pat>),
    /// The argument of an `in` parameter.
    Rust(TokenStream),
}

#[derive(Clone)]
pub struct CallPat {
    pub head: Head,
    pub args: Option<Vec<Pat>>,
    pub fields: Vec<FieldPat>,
    pub ordered: bool,
}

/// A field's pattern, read both ways: as one of ours, and as one of Rust's on the field's value.
#[derive(Clone)]
pub struct FieldPat {
    pub key: FieldKey,
    pub ours: syn::Result<Pat>,
    pub rust: Option<TokenStream>,
}

#[derive(Clone)]
pub struct TypePat {
    pub span: Span,
    pub name: Option<Ident>,
    pub constraint: Option<Rc<ConstraintSyntax>>,
}

#[derive(Clone)]
pub enum Statement {
    Let(Ident, Expr),
    LetTuple(Vec<Option<Ident>>, Expr),
    Build(Expr),
    Replace(Ident, Expr),
    /// Without names, all roots.
    Erase(Span, Vec<Ident>),
    Closure(TokenStream),
    /// What replaces the root.
    Result(Expr),
}

#[derive(Clone)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone)]
pub enum ExprKind {
    Wild,
    Name(Ident),
    Literal(Literal),
    Constant(ConstantKind, TokenStream),
    /// An op, a named pattern, `Some` or `None`.
    Call(Box<Call>),
    Helper(TokenStream, Vec<Expr>),
    Member(Box<Expr>, Member),
    Typed(Box<Expr>, Vec<TypeExpr>),
    Located(Box<Location>, Box<Expr>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    /// `..values` in a list.
    Spread(Box<Expr>),
    Rust(TokenStream),
    /// An argument of a named pattern: built once, however often its parameter is used.
    Shared(Rc<Expr>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConstantKind {
    Int,
    Float,
    Const,
}

impl ConstantKind {
    pub fn named(path: &Path) -> Option<ConstantKind> {
        let all = [
            ("Int", ConstantKind::Int),
            ("Float", ConstantKind::Float),
            ("Const", ConstantKind::Const),
        ];
        all.into_iter().find(|(name, _)| path.is_ident(name)).map(|(_, kind)| kind)
    }
}

#[derive(Clone)]
pub struct Call {
    pub head: Head,
    pub args: Vec<Expr>,
    pub fields: Vec<(FieldKey, syn::Expr)>,
    /// `..old`
    pub rest: Option<Ident>,
}

#[derive(Clone)]
pub enum TypeExpr {
    Name(Ident),
    Rust(TokenStream),
}

#[derive(Clone)]
pub struct Location {
    pub name: Option<LitStr>,
    pub of: Vec<Ident>,
}

impl Head {
    pub fn span(&self) -> Span {
        match self {
            Head::Path(path) => {
                path.segments.last().map_or_else(Span::call_site, |last| last.ident.span())
            }
            Head::Quoted(name) => name.span(),
        }
    }

    pub fn is(&self, name: &str) -> bool {
        matches!(self, Head::Path(path) if path.is_ident(name))
    }
}

impl FieldKey {
    pub fn span(&self) -> Span {
        match self {
            FieldKey::Name(name) => name.span(),
            FieldKey::Quoted(name) => name.span(),
        }
    }

    pub fn text(&self) -> String {
        match self {
            FieldKey::Name(name) => plain_name(name),
            FieldKey::Quoted(name) => name.value(),
        }
    }
}
