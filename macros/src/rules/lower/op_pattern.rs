//! Patterns for ops.

use drr_compiler::pattern::{Count, OpPat, Part, Pat, Sort, Var};
use proc_macro2::{Ident, Span};

use super::item::{Item, OpItem, part_of};
use super::pattern::{Subject, constant_kind, rest_name};
use super::types::{Derivation, Ty};
use super::{Env, Lowerer, MAX_DEPTH};
use crate::diagnostics::counted;
use crate::rules::ast::{self, CallPat, Head, PatKind};
use crate::rules::scope::Op;
use crate::shape::{Arity, Constraint, Group, TypeExpr};
use crate::tokens::plain_name;

/// Where an op's pattern stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Root,
    /// In the place of one value, so it must have one result.
    One,
    Any,
}

/// What is known of the op that a pattern matches.
pub struct Found<'s> {
    /// Its `var` means nothing yet.
    pub op: OpItem<'s>,
    /// The variables that the pattern binds to it and to its result.
    pub vars: Vec<Var>,
    pub is_error: bool,
}

impl<'s> Found<'s> {
    fn new(op: OpItem<'s>) -> Found<'s> {
        Found { op, vars: Vec::new(), is_error: false }
    }

    fn error() -> Found<'s> {
        Found { is_error: true, ..Found::new(unknown_op(None)) }
    }
}

fn unknown_op<'s>(results: Option<Vec<Ty>>) -> OpItem<'s> {
    OpItem { var: Var(0), declared: None, results, is_simple: false, dialect: None }
}

/// An operand's pattern, and whether it may change places with the next.
type Operand<'p> = (&'p ast::Pat, bool);

impl<'s> Lowerer<'s, '_> {
    /// Whether a pattern can only match the result of an op that it names.
    pub(super) fn is_op(&self, pat: &ast::Pat, depth: u32) -> bool {
        match &pat.kind {
            _ if depth > MAX_DEPTH => false,
            PatKind::Bind(_, inner) | PatKind::Typed(inner, _) | PatKind::OneUse(inner) => {
                self.is_op(inner, depth + 1)
            }
            // Alternatives count for more, since named patterns could make them multiply.
            PatKind::Or(options) => {
                options.iter().all(|option| self.is_op(option, depth + MAX_DEPTH / 4))
            }
            PatKind::Call(call) => match self.scope.pattern(&call.head) {
                Some(named) => named.body.as_ref().is_some_and(|body| self.is_op(body, depth + 1)),
                None => {
                    constant_kind(call).is_none()
                        && !["Some", "None", "either"].iter().any(|it| call.head.is(it))
                }
            },
            _ => false,
        }
    }

    pub(super) fn op_pattern(
        &mut self,
        pat: &ast::Pat,
        env: Env,
        wanted: Wanted,
    ) -> (Pat, Found<'s>) {
        let lowered = self.nested(pat.span, |this| this.any_op_pattern(pat, env, wanted));
        let (lowered, found) = lowered.unwrap_or((Pat::Any, Found::error()));
        (self.marked(lowered, pat.span), found)
    }

    fn any_op_pattern(&mut self, pat: &ast::Pat, env: Env, wanted: Wanted) -> (Pat, Found<'s>) {
        match &pat.kind {
            PatKind::Call(call) if let Some(named) = self.scope.pattern(&call.head) => {
                let body = self.expand(named, call, env, |this, body, inner| {
                    this.op_pattern(body, inner, wanted)
                });
                body.unwrap_or((Pat::Any, Found::error()))
            }
            PatKind::Call(call) if self.is_op(pat, 0) => self.op_call(pat, call, env, wanted),
            PatKind::Call(_) | PatKind::Literal(_) => {
                let ty = self.types.fresh();
                let constant = self.pattern(pat, env, &Subject::Value(ty));
                let op = OpItem { is_simple: true, ..unknown_op(Some(vec![ty])) };
                (Pat::Results(Part::Sole, Box::new(constant)), Found::new(op))
            }
            PatKind::Bind(name, inner) => {
                let (inner, mut found) = self.op_pattern(inner, env, wanted);
                (Pat::all([inner, self.name_op(name, env, &mut found)]), found)
            }
            PatKind::OneUse(inner) => {
                let (inner, found) = self.op_pattern(inner, env, wanted);
                (Pat::all([inner, Pat::OneUser]), found)
            }
            PatKind::Typed(inner, ty) => {
                let wanted = if ty.constraint.is_some() { Wanted::One } else { wanted };
                let (inner, found) = self.op_pattern(inner, env, wanted);
                let (part, subject) = match found.op.results.as_deref() {
                    Some([only]) => (found.op.at(0).part, Subject::Value(*only)),
                    _ => (Part::ALL, Subject::Values(Constraint::Any, false)),
                };
                (
                    Pat::all([inner, Pat::Results(part, Box::new(self.typed(ty, env, &subject)))]),
                    found,
                )
            }
            PatKind::Or(options) => {
                let lowered =
                    self.alternatives(options, |this, option| this.op_pattern(option, env, wanted));
                let (options, found): (Vec<Pat>, Vec<Found<'s>>) = lowered.into_iter().unzip();
                let common = |a: Found<'s>, b: Found<'s>| Found {
                    op: self.common_op(a.op, &b.op),
                    vars: a.vars.into_iter().filter(|var| b.vars.contains(var)).collect(),
                    is_error: a.is_error || b.is_error,
                };
                (Pat::Or(options), found.into_iter().reduce(common).unwrap_or_else(Found::error))
            }
            PatKind::Name(name) => self.op_name(name, env, wanted),
            _ => {
                self.error(
                    pat.span,
                    if wanted == Wanted::Root {
                        "a rule's root must be a whole op"
                    } else {
                        "expected an op"
                    },
                );
                (self.skip(pat, env), Found::error())
            }
        }
    }

    fn op_name(&mut self, ident: &Ident, env: Env, wanted: Wanted) -> (Pat, Found<'s>) {
        let text = plain_name(ident);
        match (self.lookup(env, &text).map(|name| name.item.clone()), self.argument(env, &text)) {
            (Some(ref item), _) if let Some(op) = item.op() => {
                self.used.insert(text);
                return (Pat::Var(op.var), Found::new(op.clone()));
            }
            (Some(item), _) => self.mismatch(ident.span(), "an op", &item),
            (None, Some((argument, caller))) => {
                let (pat, mut found) = self.op_pattern(&argument, caller, wanted);
                return (Pat::all([pat, self.name_op(ident, env, &mut found)]), found);
            }
            (None, None) => {
                self.error(
                    ident.span(),
                    format!("expected an op; to name one, write `{ident} @ Op(..)`"),
                );
                self.declare(env, ident, Item::Error);
            }
        }
        (Pat::Any, Found::error())
    }

    /// Binds a name to an op and, if that has one result, to the result.
    fn name_op(&mut self, ident: &Ident, env: Env, found: &mut Found<'s>) -> Pat {
        let earlier = self.lookup(env, &plain_name(ident)).map(|name| name.item.clone());
        let result = found.op.results.as_deref().and_then(|types| <[Ty; 1]>::try_from(types).ok());
        let of_result = |pat: Pat| Pat::Results(found.op.at(0).part, Box::new(pat));
        match (earlier, result) {
            _ if found.is_error => self.name(ident, env, &Subject::Error),
            (Some(Item::Op(op)), _) => {
                self.used.insert(plain_name(ident));
                Pat::Var(op.var)
            }
            (Some(earlier), Some([ty])) => {
                found.vars.extend(earlier.var());
                of_result(self.name(ident, env, &Subject::Value(ty)))
            }
            (Some(earlier), None) => {
                self.mismatch(ident.span(), "an op", &earlier);
                Pat::Any
            }
            (None, _) => {
                let op = OpItem { var: self.var_of(env, ident, Sort::Op), ..found.op.clone() };
                let value = result.map(|[ty]| (self.var_of(env, ident, Sort::Value), ty));
                let pat = Pat::all(
                    [Pat::Var(op.var)]
                        .into_iter()
                        .chain(value.map(|(var, _)| of_result(Pat::Var(var)))),
                );
                found.vars.extend([op.var].into_iter().chain(value.map(|(var, _)| var)));
                self.bind(
                    env,
                    ident,
                    value.map_or(Item::Op(op.clone()), |(var, ty)| Item::Value(var, ty, Some(op))),
                );
                pat
            }
        }
    }

    /// What holds of an op whichever of two alternatives matches it.
    pub(super) fn common_op(&mut self, a: OpItem<'s>, b: &OpItem<'s>) -> OpItem<'s> {
        let count = a
            .results
            .zip(b.results.as_ref())
            .filter(|(a, b)| a.len() == b.len())
            .map(|(a, _)| a.len());
        OpItem {
            var: a.var,
            declared: a.declared.filter(|a| b.declared.is_some_and(|b| a.is(b))),
            results: count.map(|count| (0..count).map(|_| self.types.fresh()).collect()),
            is_simple: a.is_simple && b.is_simple,
            dialect: a.dialect.or(b.dialect),
        }
    }

    fn op_call(
        &mut self,
        whole: &ast::Pat,
        call: &CallPat,
        env: Env,
        wanted: Wanted,
    ) -> (Pat, Found<'s>) {
        let mut pat = OpPat::default();
        let mut op = match &call.head {
            Head::Quoted(name) => {
                pat.name = Some(self.pool.undeclared(&name.value()));
                self.fields(&mut pat, None, call, env);
                self.undeclared_operands(&mut pat, call, env);
                unknown_op(None)
            }
            Head::Path(path) => match self.scope.op(path) {
                Ok(op) => {
                    pat.name = Some(self.pool.op(op, path));
                    self.fields(&mut pat, Some(op), call, env);
                    self.declared(&mut pat, op, call, env)
                }
                Err(error) => {
                    self.report(error);
                    return (self.skip(whole, env), Found::error());
                }
            },
        };
        if wanted == Wanted::One && op.results.is_none() {
            pat.result_count = Count::Exactly(1);
            op.results = Some(vec![self.types.fresh()]);
        }
        (Pat::Op(Box::new(pat)), Found::new(op))
    }

    /// The operands' patterns with each `either` taken apart, and where the `..` is.
    fn operands<'p>(
        &mut self,
        call: &'p CallPat,
    ) -> (Vec<Operand<'p>>, Option<(usize, Option<&'p Ident>)>) {
        let (mut operands, mut rest) = (Vec::new(), None);
        for pat in call.args.iter().flatten() {
            match &pat.kind {
                _ if let Some(name) = rest_name(pat) => {
                    if rest.replace((operands.len(), name)).is_some() {
                        self.error(pat.span, "there can be only one `..` among an op's operands");
                    }
                }
                PatKind::Call(either) if either.head.is("either") => match either.args.as_deref() {
                    Some([first, second]) => operands.extend([(first, true), (second, false)]),
                    other => {
                        self.error(pat.span, "`either` takes two patterns");
                        operands.extend(other.into_iter().flatten().map(|pat| (pat, false)));
                    }
                },
                _ => operands.push((pat, false)),
            }
        }
        (operands, rest)
    }

    fn undeclared_operands(&mut self, pat: &mut OpPat, call: &CallPat, env: Env) {
        let (operands, rest) = self.operands(call);
        let (count, front) =
            (operands.len() as u32, rest.map_or(operands.len(), |(at, _)| at) as u32);
        pat.operand_count =
            if rest.is_some() { Count::AtLeast(count) } else { Count::Exactly(count) };
        for (index, (operand, swaps)) in (0..).zip(operands) {
            let part =
                if index < front { Part::At(index) } else { Part::FromEnd(count - 1 - index) };
            let subject = Subject::Value(self.types.fresh());
            pat.either.extend(swaps.then_some(pat.operands.len()));
            pat.operands.push((part, self.pattern(operand, env, &subject)));
        }
        if let Some((_, Some(name))) = rest {
            let others = self.name(name, env, &Subject::Values(Constraint::Any, false));
            pat.operands.push((Part::Between(front, count - front), others));
        }
    }

    fn declared(&mut self, pat: &mut OpPat, op: Op<'s>, call: &CallPat, env: Env) -> OpItem<'s> {
        let shape = op.shape;
        let params: Vec<Ty> = shape.params.iter().map(|bound| self.type_meeting(bound)).collect();
        self.declared_operands(pat, op, &params, call, env);
        let is_fixed = shape.results.iter().all(|group| group.arity == Arity::One);
        let results = is_fixed.then(|| {
            shape.results.iter().map(|group| self.matched_type(op, &params, group)).collect()
        });
        let is_simple = is_fixed
            && shape.results.len() == 1
            && !shape.terminator
            && !shape.symbol
            && shape.successors.is_empty();
        OpItem { var: Var(0), declared: Some(op), results, is_simple, dialect: Some(op.dialect) }
    }

    /// The type of a value in that group of a matched op.
    fn matched_type(&mut self, op: Op<'s>, params: &[Ty], group: &Group) -> Ty {
        // Where a dialect accepts types that differ, a signature does not show that two are equal.
        let (how, from) = match group.ty {
            _ if op.dialect.shape.compatible => return self.type_meeting(&bound_of(op, group)),
            TypeExpr::Param(index) => return params[index],
            TypeExpr::ElementOf(index) => (Derivation::ElementOf, params[index]),
            TypeExpr::BoolLike(index) => (Derivation::BoolLike, params[index]),
            _ => return self.type_meeting(&bound_of(op, group)),
        };
        let ty = self.types.fresh();
        self.types.derive(ty, how, from);
        ty
    }

    fn declared_operands(
        &mut self,
        pat: &mut OpPat,
        op: Op<'s>,
        params: &[Ty],
        call: &CallPat,
        env: Env,
    ) {
        let groups = &op.shape.operands;
        let (mut operands, rest) = self.operands(call);
        let wild = ast::Pat { span: call.head.span(), kind: PatKind::Wild };
        if let Some((at, name)) = rest {
            operands
                .splice(at..at, vec![(&wild, false); groups.len().saturating_sub(operands.len())]);
            if let Some(name) = name {
                self.error(
                    name.span(),
                    "only an undeclared op can name its other operands; a variadic group is `[..]`",
                );
                self.name(name, env, &Subject::Error);
            }
        }
        if operands.len() != groups.len() {
            self.wrong_operand_count(op, call.head.span(), operands.len());
            return operands.into_iter().for_each(|(operand, _)| _ = self.skip(operand, env));
        }

        let arities: Vec<Arity> = groups.iter().map(|group| group.arity).collect();
        let is_fixed = arities.iter().all(|arity| *arity == Arity::One);
        let commutes = op.shape.commutative && !call.ordered;
        if commutes && is_fixed && groups.len() > 2 {
            let items: Vec<ast::Pat> =
                operands.iter().map(|(operand, _)| (*operand).clone()).collect();
            pat.operands
                .push((Part::ALL, self.list(&items, env, &Subject::Values(Constraint::Any, true))));
            return;
        }
        if commutes && arities.starts_with(&[Arity::One; 2]) && !operands[1].1 {
            operands[0].1 = true;
        }
        for (index, (group, &(operand, swaps))) in groups.iter().zip(&operands).enumerate() {
            let partner = if swaps {
                Some(index + 1)
            } else {
                index.checked_sub(1).filter(|before| operands[*before].1)
            };
            let subject = match group.arity {
                Arity::One if partner.is_some_and(|other| groups[other].ty != group.ty) => {
                    Subject::Value(self.types.fresh())
                }
                Arity::One => Subject::Value(self.matched_type(op, params, group)),
                _ if partner.is_some() => {
                    self.error(
                        operand.span,
                        format!("`either` takes single operands, but `{}` is a group", group.name),
                    );
                    Subject::Error
                }
                Arity::Optional => Subject::Optional(bound_of(op, group)),
                Arity::Variadic => {
                    Subject::Values(bound_of(op, group), commutes && groups.len() == 1)
                }
            };
            pat.operands.push((part_of(&arities, index), self.pattern(operand, env, &subject)));
        }
        let differ = |index: &usize| {
            operands[*index].1 && pat.operands[*index].1 != pat.operands[index + 1].1
        };
        pat.either = (0..groups.len()).filter(differ).collect();
    }

    pub(super) fn wrong_operand_count(&mut self, op: Op<'s>, span: Span, found: usize) {
        let groups = &op.shape.operands;
        let spell = |group: &Group| {
            if group.arity == Arity::Variadic {
                format!("[{}]", group.name)
            } else {
                group.name.clone()
            }
        };
        let names = groups.iter().map(spell).collect::<Vec<_>>().join(", ");
        let (name, expected, given) = (
            &op.shape.ident,
            counted(groups.len(), "operand"),
            if found == 1 { "is" } else { "are" },
        );
        self.error(span, format!("`{name}({names})` takes {expected}, but {found} {given} given"));
    }
}

/// What a signature says of each type in a group, by itself.
pub fn bound_of(op: Op<'_>, group: &Group) -> Constraint {
    match &group.ty {
        TypeExpr::Param(index) => op.shape.params[*index].clone(),
        TypeExpr::Constraint(constraint) => constraint.clone(),
        _ => Constraint::Any,
    }
}
