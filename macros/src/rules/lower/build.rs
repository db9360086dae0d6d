//! Ops in a result: their operands, and what is left to check of them as the rule runs.

use drr_compiler::pattern::{Action, Build, Checks, Declared, Expr, Piece, Sort, Var};
use proc_macro2::Span;

use super::Lowerer;
use super::item::{Item, OpItem};
use super::op_pattern::bound_of;
use super::result::{Place, Values};
use super::schedule::Definition;
use super::types::{Derivation, Ty};
use crate::rules::ast::{self, Call, ExprKind, Head};
use crate::rules::scope::Op;
use crate::shape::{Arity, Constraint, Group, TypeExpr};

/// What is done with a new op's results. That settles their number, if its declaration does not.
#[derive(Clone, Copy)]
pub enum Use<'p, 's> {
    One,
    Count(usize),
    /// All of them, or some by name.
    Members,
    Unused,
    Replacing(&'p OpItem<'s>),
}

/// What must hold for a new op to verify.
pub enum Need {
    Equal(Ty, Ty),
    Meets(Ty, Constraint),
}

/// A new op, until the types are unified.
pub struct Draft<'s> {
    pub item: OpItem<'s>,
    pub span: Span,
    /// Without its result types.
    pub build: Build,
    params: Vec<Ty>,
    /// The types of each group of results. `None` if only inference can tell.
    pub results: Option<Vec<Vec<ResultType>>>,
    pub needs: Vec<Need>,
    /// Its signature can give its result types once it is built.
    pub infers_from_parts: bool,
}

#[derive(Clone, Copy)]
pub enum ResultType {
    One(Ty),
    Many(Var),
}

impl<'s> Lowerer<'s, '_> {
    pub(super) fn build(&mut self, call: &Call, place: Place<'_, 's>) -> Item<'s> {
        let span = call.head.span();
        let (name, op) = match &call.head {
            Head::Quoted(name) => (self.pool.undeclared(&name.value()), None),
            Head::Path(path) => match self.scope.op(path) {
                Ok(op) => (self.pool.op(op, path), Some(op)),
                Err(error) => {
                    self.report(error);
                    return self.skip_arguments(call);
                }
            },
        };
        if let Some(op) = op.filter(|op| op.shape.operands.len() != call.args.len()) {
            self.wrong_operand_count(op, span, call.args.len());
            return self.skip_arguments(call);
        }
        let build = Build {
            name,
            loc: self.location_of(place),
            operands: Vec::new(),
            result_types: None,
            attributes: Vec::new(),
            copy_attributes: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            declared: op.map(declared),
            verify: op.is_none_or(|op| op.shape.has_verify),
        };
        let item = OpItem {
            var: self.rule.var(Sort::Op),
            declared: op,
            results: None,
            is_simple: false,
            dialect: op.map(|op| op.dialect),
        };
        let mut draft = Draft {
            item,
            span,
            build,
            params: Vec::new(),
            results: None,
            needs: Vec::new(),
            infers_from_parts: false,
        };
        for bound in op.into_iter().flat_map(|op| &op.shape.params) {
            let ty = self.types.fresh();
            self.need(&mut draft, ty, bound, span);
            draft.params.push(ty);
        }

        match op {
            Some(op) => op
                .shape
                .operands
                .iter()
                .zip(&call.args)
                .for_each(|(group, arg)| self.operand_group(&mut draft, op, group, arg)),
            None => {
                draft.build.operands =
                    self.items(&call.args, None).iter().map(Values::piece).collect()
            }
        }
        self.given_fields(&mut draft, call);
        self.result_types(&mut draft, place);
        if op.is_none_or(|Op { shape, .. }| {
            shape.terminator
                || shape.symbol
                || !shape.regions.is_empty()
                || !shape.successors.is_empty()
        }) {
            draft.build.verify = true;
            self.rewrite.require(Checks::default());
        }

        let item = draft.item.clone();
        self.define(item.var, Definition::Build(self.rewrite.drafts.len()));
        self.rewrite.drafts.push(draft);
        match item.results.as_deref() {
            Some([ty]) => Item::Value(
                self.pending(Sort::Value, Expr::Results(item.var, item.at(0).part)),
                *ty,
                Some(item),
            ),
            _ => Item::Op(item),
        }
    }

    /// Reports the mistakes in the arguments of an op that cannot be built.
    fn skip_arguments(&mut self, call: &Call) -> Item<'s> {
        for arg in call.args.iter().filter(|arg| !matches!(&arg.kind, ExprKind::Call(it) if it.head.is("Some") || it.head.is("None"))) {
            self.item(arg, Place::new(Use::One));
        }
        Item::Error
    }

    fn need(&mut self, draft: &mut Draft<'s>, ty: Ty, constraint: &Constraint, span: Span) {
        let outcome = self.types.want(ty, constraint);
        self.conflict(span, outcome);
        if let Some(name) = constraint.exact().filter(|_| self.types.source(ty).is_none()) {
            self.make_exact(ty, name);
        }
        draft.needs.push(Need::Meets(ty, constraint.clone()));
    }

    /// Ties the type of an operand or result to what the signature says of its group.
    pub(super) fn obey(
        &mut self,
        draft: &mut Draft<'s>,
        op: Op<'s>,
        group: &Group,
        ty: Ty,
        span: Span,
    ) {
        let implied = match group.ty {
            TypeExpr::Constraint(ref constraint) => return self.need(draft, ty, constraint, span),
            TypeExpr::TypeOf(_) => return draft.build.verify = true,
            TypeExpr::Param(index) => draft.params[index],
            TypeExpr::ElementOf(index) => {
                self.derived(Derivation::ElementOf, draft.params[index], span)
            }
            TypeExpr::BoolLike(index) => {
                self.derived(Derivation::BoolLike, draft.params[index], span)
            }
        };
        let outcome = self.types.unify(ty, implied);
        if !op.dialect.shape.compatible {
            self.conflict(span, outcome);
        }
        draft.needs.push(Need::Equal(implied, ty));
    }

    fn derived(&mut self, how: Derivation, from: Ty, span: Span) -> Ty {
        let (ty, base) = (self.types.fresh(), self.type_var(from, span));
        let source = self.pending(
            Sort::Type,
            if how == Derivation::BoolLike { Expr::BoolLike(base) } else { Expr::ElementOf(base) },
        );
        self.types.offer_source(ty, source);
        self.types.derive(ty, how, from);
        ty
    }

    fn operand_group(&mut self, draft: &mut Draft<'s>, op: Op<'s>, group: &Group, arg: &ast::Expr) {
        let user = Some(op.dialect);
        let values = match (group.arity, &arg.kind) {
            (Arity::One, _) => self.items(std::slice::from_ref(arg), user),
            (Arity::Variadic, _) => self.values(arg, user),
            (Arity::Optional, ExprKind::Call(call)) if call.head.is("None") => Vec::new(),
            (Arity::Optional, ExprKind::Call(call))
                if call.head.is("Some") && call.args.len() == 1 =>
            {
                self.items(&call.args, user)
            }
            (Arity::Optional, _) => {
                let item = self.item(arg, Place::new(Use::One));
                if matches!(item, Item::Values(..) | Item::Op(_)) {
                    self.mismatch(arg.span, "an optional value", &item);
                }
                draft.build.verify |= matches!(item, Item::Returned(_));
                self.as_values(item, arg.span, user)
            }
        };
        for value in &values {
            match value {
                Values::One(_, ty) => self.obey(draft, op, group, *ty, arg.span),
                Values::Unknown(_, known) => {
                    let wanted = bound_of(op, group);
                    if known.disjoint(&wanted) {
                        self.conflict(
                            arg.span,
                            Err(super::types::Conflict(known.to_string(), wanted.to_string())),
                        );
                    }
                    draft.infers_from_parts |= matches!(group.ty, TypeExpr::Param(_));
                    draft.build.verify |=
                        !(matches!(group.ty, TypeExpr::Constraint(_)) && known.implies(&wanted));
                }
            }
        }
        draft.build.verify |= group.arity != Arity::One && op.shape.same_size;
        let piece = match values.as_slice() {
            [Values::Unknown(..)] if group.arity == Arity::One => {
                return self.error(arg.span, "expected one value, but this is a range");
            }
            [only] => only.piece(),
            _ => Piece::Many(
                self.pending(Sort::Values, Expr::List(values.iter().map(Values::piece).collect())),
            ),
        };
        draft.build.operands.push(piece);
    }

    /// The action that builds a draft whose types are settled.
    pub(super) fn build_action(&mut self, index: usize) -> Action {
        let Draft { item, span, build, results, .. } = &self.rewrite.drafts[index];
        let (var, span, mut build, results) = (item.var, *span, build.clone(), results.clone());
        let is_undeclared = item.declared.is_none();
        build.result_types = results.map(|groups| {
            let mut pieces = Vec::new();
            for group in groups {
                let piece = |ty: ResultType| match ty {
                    ResultType::One(ty) => Piece::One(self.type_var(ty, span)),
                    ResultType::Many(list) => Piece::Many(list),
                };
                let group: Vec<Piece> = group.into_iter().map(piece).collect();
                if group.len() == 1 || is_undeclared {
                    pieces.extend(group);
                } else {
                    pieces.push(Piece::Many(self.pending(Sort::Types, Expr::List(group))));
                }
            }
            pieces
        });
        Action::Let(var, Expr::Build(Box::new(build)))
    }
}

fn declared(Op { shape, .. }: Op<'_>) -> Declared {
    let is_bare = shape.regions.is_empty() && shape.successors.is_empty() && !shape.symbol;
    let (operand_segments, result_segments) =
        (shape.has_segments(&shape.operands), shape.has_segments(&shape.results));
    let has_one_field =
        shape.fields.len() <= 1 && shape.fields.iter().all(|field| field.text_name != "sym_name");
    let has_sole_result = matches!(shape.results.as_slice(), [only] if only.arity == Arity::One);
    Declared {
        plain: is_bare && has_one_field && has_sole_result && !operand_segments,
        operand_segments,
        result_segments,
    }
}
