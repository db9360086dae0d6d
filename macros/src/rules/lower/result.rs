//! The expressions of a result.
//!
//! Each expression becomes a *pending* variable, with the action that would compute it. Actions are put in order only
//! once all types are unified, since a type can come from anywhere in the result.

use std::collections::HashMap;
use std::rc::Rc;

use drr_compiler::pattern::{Action, Checks, Expr, Part, Piece, Sort, Var};
use proc_macro2::Span;
use quote::ToTokens;

use super::build::{Draft, Use};
use super::capture::Captures;
use super::item::{Item, OpItem, Selected};
use super::schedule::{Definition, Pending};
use super::types::Ty;
use super::{Env, Lowerer, RULE};
use crate::diagnostics::counted;
use crate::rules::ast::{self, ExprKind, LiteralValue, TypeExpr};
use crate::rules::native::Code;
use crate::rules::scope::Dialect;
use crate::shape::{Arity, Constraint, ConstraintSyntax};

/// The state of lowering one result.
#[derive(Default)]
pub struct Rewrite<'s> {
    pub pending: HashMap<Var, Pending>,
    /// What each statement does, in order.
    pub steps: Vec<(usize, Action)>,
    pub statement: usize,
    pub drafts: Vec<Draft<'s>>,
    pub constants: Vec<NewConstant<'s>>,
    /// The ops that it replaces or erases, and where it says so.
    pub removed: Vec<(Var, Span)>,
    /// Each old and new value whose types must fit.
    pub replacements: Vec<((Var, Ty), (Var, Ty))>,
    /// The variables that stand for a root or its result, each with that root's own.
    pub root_aliases: Vec<(Var, Var)>,
    /// Where it uses the result of a matched op.
    pub result_uses: Vec<(Var, Span)>,
    pub moved_regions: Vec<Var>,
    /// What its commit must check, if it needs the general one.
    pub checks: Option<Checks>,
    pub has_open_checks: bool,
    /// The named pattern that is being built.
    pub env: Env,
    default_location: Option<Var>,
    shared: Vec<(Rc<ast::Expr>, Item<'s>)>,
}

impl Rewrite<'_> {
    pub fn is_pending(&self, var: Var) -> bool {
        self.pending.contains_key(&var)
    }

    pub fn require(&mut self, checks: Checks) {
        self.checks = Some(self.checks.unwrap_or_default().and(checks));
    }
}

/// A constant op to build, once its type and its dialect are known.
pub struct NewConstant<'s> {
    pub var: Var,
    pub ty: Ty,
    pub span: Span,
    pub literal: Option<LiteralValue>,
    pub dialect: Option<Dialect<'s>>,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
pub struct Place<'p, 's> {
    pub usage: Use<'p, 's>,
    /// The types that are written after it.
    pub written: Option<&'p [TypeExpr]>,
    pub location: Option<Var>,
}

impl<'p, 's> Place<'p, 's> {
    pub fn new(usage: Use<'p, 's>) -> Self {
        Place { usage, written: None, location: None }
    }
}

/// Some of the values of a list.
pub enum Values {
    One(Var, Ty),
    /// With what is known of the types.
    Unknown(Piece, Constraint),
}

impl Values {
    pub fn piece(&self) -> Piece {
        match self {
            Values::One(var, _) => Piece::One(*var),
            Values::Unknown(piece, _) => *piece,
        }
    }
}

impl<'s> Lowerer<'s, '_> {
    pub(super) fn define(&mut self, var: Var, definition: Definition) -> Var {
        self.rewrite.pending.insert(var, Pending { definition, statement: self.rewrite.statement });
        var
    }

    pub(super) fn pending(&mut self, sort: Sort, expr: Expr) -> Var {
        let var = self.rule.var(sort);
        self.define(var, Definition::Action(Action::Let(var, expr)))
    }

    pub(super) fn pending_native(
        &mut self,
        sort: Sort,
        captures: Captures,
        code: Code,
        extra: &[Var],
    ) -> Var {
        let var = self.rule.var(sort);
        let call = self.native(captures, code, extra, Some(var));
        self.define(var, Definition::Action(Action::Native(call)))
    }

    /// A variable for whatever type the class turns out to have. `span` is blamed if it has none.
    pub(super) fn type_var(&mut self, ty: Ty, span: Span) -> Var {
        let var = self.rule.var(Sort::Type);
        self.define(var, Definition::Type(ty, span))
    }

    pub(super) fn step(&mut self, action: Action) {
        self.rewrite.steps.push((self.rewrite.statement, action));
    }

    pub(super) fn item(&mut self, expr: &ast::Expr, place: Place<'_, 's>) -> Item<'s> {
        self.nested(expr.span, |this| this.any_item(expr, place)).unwrap_or(Item::Error)
    }

    fn any_item(&mut self, expr: &ast::Expr, place: Place<'_, 's>) -> Item<'s> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Call(call) if let Some(named) = self.scope.pattern(&call.head) => {
                return self.build_named(named, call, |this, body| this.item(body, place));
            }
            ExprKind::Call(call) if !call.head.is("Some") && !call.head.is("None") => {
                return self.build(call, place);
            }
            ExprKind::Literal(literal) => return self.literal_constant(literal.value, span, place),
            ExprKind::Constant(kind, code) => return self.rust_constant(*kind, code, span, place),
            ExprKind::Typed(inner, types) => {
                return self.item(inner, Place { written: Some(types), ..place });
            }
            ExprKind::Located(location, inner) => {
                let location = Some(self.location(location));
                return self.item(inner, Place { location, ..place });
            }
            ExprKind::Shared(inner) => return self.shared(inner),
            _ if place.written.is_some() => {
                self.error(span, "only a new op or constant can be given a type")
            }
            ExprKind::Helper(..) | ExprKind::Member(..) => {}
            _ if place.location.is_some() => {
                self.error(span, "only a new op or constant can be given a location")
            }
            _ => {}
        }
        match &expr.kind {
            ExprKind::Name(name) => match self.read(name) {
                Item::Rust { .. } => self.rust_values(&name.to_token_stream()),
                item => item,
            },
            ExprKind::Rust(code) => self.rust_values(code),
            ExprKind::Helper(function, args) => self.helper(function, args, place),
            ExprKind::Member(inner, member) => {
                let item = self.item(inner, Place { usage: Use::Members, ..place });
                self.member(&item, member, inner.span)
            }
            ExprKind::List(_) | ExprKind::Tuple(_) => {
                let pieces = self.values(expr, None).iter().map(Values::piece).collect();
                Item::Values(self.pending(Sort::Values, Expr::List(pieces)), Constraint::Any)
            }
            other => {
                let message = match other {
                    ExprKind::Wild => {
                        "`_` can only stand for one of the root's results, as in `(x, _)`"
                    }
                    ExprKind::Spread(_) => "`..` can only stand in a list",
                    _ => "expected a value; `Some` and `None` are for optional operands",
                };
                self.error(span, message);
                Item::Error
            }
        }
    }

    fn shared(&mut self, expr: &Rc<ast::Expr>) -> Item<'s> {
        if let Some((_, item)) =
            self.rewrite.shared.iter().find(|(other, _)| Rc::ptr_eq(other, expr))
        {
            return item.clone();
        }
        // An argument is the caller's, so it may use the same pattern again.
        let env = std::mem::take(&mut self.rewrite.env);
        let item = self.item(expr, Place::new(Use::One));
        self.rewrite.env = env;
        self.rewrite.shared.push((expr.clone(), item.clone()));
        item
    }

    fn member(&mut self, item: &Item<'s>, member: &syn::Member, span: Span) -> Item<'s> {
        if let (Item::Returned(list), syn::Member::Unnamed(index)) = (item, member) {
            return self.returned_item(*list, index.index, None);
        }
        let Some(op) = item.op() else {
            self.mismatch(span, "an op", item);
            return Item::Error;
        };
        self.rewrite.result_uses.push((op.var, span));
        op.select(member)
            .map_err(|error| self.report(error))
            .map_or(Item::Error, |selected| self.result(op, &selected))
    }

    pub(super) fn result(&mut self, op: &OpItem<'s>, selected: &Selected) -> Item<'s> {
        let sort = if selected.part.is_list() { Sort::Values } else { Sort::Value };
        let var = self.pending(sort, Expr::Results(op.var, selected.part));
        match (selected.arity, selected.ty) {
            (Arity::Variadic, _) => Item::Values(var, Constraint::Any),
            (Arity::Optional, _) => Item::Optional(var, Constraint::Any),
            (Arity::One, Some(ty)) => {
                if !self.rewrite.is_pending(op.var) {
                    self.read_type_from(ty, var);
                }
                Item::Value(var, ty, None)
            }
            (Arity::One, None) => {
                let present = self.pending(Sort::Value, Expr::Present(var));
                self.opaque_value(present)
            }
        }
    }

    /// A value of whose type nothing is known.
    pub(super) fn opaque_value(&mut self, var: Var) -> Item<'s> {
        let ty = self.types.fresh();
        self.read_type_from(ty, var);
        Item::Value(var, ty, None)
    }

    /// One value, for an op of that dialect to use.
    pub(super) fn one(&mut self, expr: &ast::Expr, user: Option<Dialect<'s>>) -> (Var, Ty) {
        let item = self.item(expr, Place::new(Use::One));
        self.as_one(item, expr.span, user)
    }

    pub(super) fn as_one(
        &mut self,
        item: Item<'s>,
        span: Span,
        user: Option<Dialect<'s>>,
    ) -> (Var, Ty) {
        match item {
            Item::Value(var, ty, _) => {
                self.rewrite.result_uses.push((var, span));
                for constant in self.rewrite.constants.iter_mut().filter(|constant| constant.var == var) {
                    constant.dialect = constant.dialect.or(user);
                }
                return (var, ty);
            }
            Item::Returned(list) => {
                let only = self.returned_item(list, 0, Some(1));
                return self.as_one(only, span, user);
            }
            Item::Op(OpItem { results: Some(types), .. }) => {
                let hint = if types.is_empty() { "" } else { "; pick one, as with `.0`" };
                self.error(span, format!("expected one value, but this op has {}{hint}", counted(types.len(), "result")));
            }
            Item::Op(_) => self.error(span, "expected one value, but this op has a range of results; pick one, as with `.0`"),
            Item::Attr(_) => self.error(span, "expected a value, but this is an attribute; `Int(..)`, `Float(..)` or `Const(..)` makes a constant"),
            other => self.mismatch(span, "one value", &other),
        }
        (self.rule.var(Sort::Value), self.types.fresh())
    }

    /// Any number of values: a list, a range, or all results of an op.
    pub(super) fn values(&mut self, expr: &ast::Expr, user: Option<Dialect<'s>>) -> Vec<Values> {
        let (ExprKind::List(items) | ExprKind::Tuple(items)) = &expr.kind else {
            let item = self.item(expr, Place::new(Use::Members));
            if matches!(item, Item::Value(..)) {
                self.error(
                    expr.span,
                    "expected a range of values, but this is one value; write `[..]` around it",
                );
            }
            return self.as_values(item, expr.span, user);
        };
        self.items(items, user)
    }

    pub(super) fn items(&mut self, items: &[ast::Expr], user: Option<Dialect<'s>>) -> Vec<Values> {
        let mut all = Vec::new();
        for item in items {
            match &item.kind {
                ExprKind::Spread(inner) => all.extend(self.values(inner, user)),
                _ => {
                    let (var, ty) = self.one(item, user);
                    all.push(Values::One(var, ty));
                }
            }
        }
        all
    }

    pub(super) fn as_values(
        &mut self,
        item: Item<'s>,
        span: Span,
        user: Option<Dialect<'s>>,
    ) -> Vec<Values> {
        match item {
            Item::Values(var, known) => vec![Values::Unknown(Piece::Many(var), known)],
            Item::Returned(var) => vec![Values::Unknown(Piece::Many(var), Constraint::Any)],
            Item::Optional(var, known) => vec![Values::Unknown(Piece::Optional(var), known)],
            Item::Op(op) => {
                self.rewrite.result_uses.push((op.var, span));
                let Some(count) = op.results.as_ref().map(Vec::len) else {
                    let all = self.pending(Sort::Values, Expr::Results(op.var, Part::ALL));
                    return vec![Values::Unknown(Piece::Many(all), Constraint::Any)];
                };
                self.force(&Item::Op(op.clone()));
                (0..count)
                    .flat_map(|index| {
                        let result = self.result(&op, &op.at(index));
                        self.as_values(result, span, user)
                    })
                    .collect()
            }
            other => {
                let (var, ty) = self.as_one(other, span, user);
                vec![Values::One(var, ty)]
            }
        }
    }

    pub(super) fn location_of(&mut self, place: Place<'_, 's>) -> Var {
        if let Some(location) = place.location.or(self.rewrite.default_location) {
            return location;
        }
        let location = self.pending(Sort::Loc, Expr::MatchedLocation);
        *self.rewrite.default_location.insert(location)
    }

    fn location(&mut self, location: &ast::Location) -> Var {
        let mut of = Vec::new();
        for name in &location.of {
            match self.read(name) {
                Item::Value(var, ..) | Item::Op(OpItem { var, .. }) => of.push(var),
                other => self.mismatch(name.span(), "a value or an op", &other),
            }
        }
        let name = location.name.as_ref().map(|name| self.pool.string(&name.value()));
        self.pending(Sort::Loc, Expr::Location(name, of))
    }

    /// The class of a type that is written, or else the variable of a list of types.
    pub(super) fn written_type(
        &mut self,
        written: &TypeExpr,
        may_be_list: bool,
    ) -> Result<Ty, Var> {
        let ty = self.types.fresh();
        let code = match written {
            TypeExpr::Rust(code) => code.clone(),
            TypeExpr::Name(name) if ConstraintSyntax::is_scalar_name(&name.to_string()) => {
                self.make_exact(ty, &name.to_string());
                return Ok(ty);
            }
            TypeExpr::Name(name) => match self.read(name) {
                Item::Type(_, bound) => return Ok(bound),
                Item::Other(list, Sort::Types) if may_be_list => return Err(list),
                Item::Rust { .. } | Item::Attr(_) => name.to_token_stream(),
                other => {
                    self.mismatch(name.span(), "a type", &other);
                    return Ok(ty);
                }
            },
        };
        let mut captures = Captures::default();
        let expr = self.capture(RULE, code, &mut captures);
        let sort = if may_be_list { Sort::Types } else { Sort::Type };
        let var =
            self.pending_native(sort, captures, Code::Types { expr, is_one: !may_be_list }, &[]);
        self.types.offer_source(ty, var);
        if may_be_list { Err(var) } else { Ok(ty) }
    }

    /// Makes a class that has no source stand for the scalar type of that name.
    pub(super) fn make_exact(&mut self, ty: Ty, name: &str) {
        let constant = Expr::Constant(self.pool.scalar_type(name));
        let source = self.pending(Sort::Type, constant);
        self.types.offer_source(ty, source);
        syn::parse_str::<ConstraintSyntax>(name)
            .into_iter()
            .for_each(|syntax| _ = self.types.assume(ty, &syntax.shape()));
    }
}
