//! The naive matcher: it lists every way in which a pattern matches, and takes the first that can be built.

use std::sync::atomic::{AtomicBool, Ordering};

use drr::{Int, Module, NewOp, Op, OpId, Rewriter, TypeId, Value, ValueId};

use crate::generator::{Build, Expr, FieldPat, Guard, Kind, Name, OpPat, Pat, Rule, Ty};
use crate::{half, mix, small};

pub struct Reference<'a> {
    rule: &'a Rule,
    root: Option<String>,
    /// Set when several ops could be the second root, since the language does not say which is taken.
    ambiguous: &'a AtomicBool,
}

pub fn reference<'a>(rules: &'a [Rule], ambiguous: &'a AtomicBool) -> Vec<Reference<'a>> {
    let root =
        |rule: &Rule| if let Pat::Op(op) = &rule.pattern { Some(op.kind.name()) } else { None };
    rules.iter().map(|rule| Reference { rule, root: root(rule), ambiguous }).collect()
}

impl drr::Rule for Reference<'_> {
    fn name(&self) -> &str {
        &self.rule.name
    }

    fn root(&self) -> Option<&str> {
        self.root.as_deref()
    }

    fn benefit(&self) -> i32 {
        op_count(&self.rule.pattern)
            + i32::from(self.rule.marked.is_some())
            + self.rule.extra_benefit
    }

    fn rewrite(&self, op: OpId, rw: &mut Rewriter) -> Option<()> {
        let root = rw.op(op).ok()?;
        let ways = Env::default().matches(&self.rule.pattern, root.result(0)?);
        let (env, mark) = ways.into_iter().find_map(|env| self.accept(env, root))?;
        let old: Vec<ValueId> = root.results().map(Value::id).collect();
        for (old, build) in old.into_iter().zip(&self.rule.results) {
            if let Some(build) = build {
                let new = env.build(build, rw.ty(old).id(), rw);
                rw.replace_all_uses_with(old, new);
            }
        }
        rw.erase_op(op);
        if let Some((mark, value)) = mark {
            rw.replace_op(mark, [value]);
        }
        Some(())
    }
}

impl Reference<'_> {
    fn accept(&self, mut env: Env, root: Op<'_>) -> Option<(Env, Option<(OpId, ValueId)>)> {
        let module = root.module();
        for guard in &self.rule.guards {
            env = match guard {
                Guard::AtMost(a, b) => (env.eval(a)? <= env.eval(b)?).then_some(env)?,
                Guard::LetHalf(name, a) => env.bind(*name, Bound::Number(half(env.eval(a)?)?))?,
                Guard::Differ(a, b) => (env.get(*a) != env.get(*b)).then_some(env)?,
                Guard::Shared(name) => {
                    (env.value(*name, module).uses().count() != 1).then_some(env)?
                }
            };
        }
        let fits = |(old, build): (Value<'_>, &Option<Build>)| match build {
            Some(build) => env.check(build, old.ty().id(), module) == Some(old.ty().id()),
            None => !old.is_used(),
        };
        if !root.results().zip(&self.rule.results).all(fits) {
            return None;
        }
        let Some(value) = self.rule.marked.map(|name| env.value(name, module)) else {
            return Some((env, None));
        };
        let marks: Vec<Op<'_>> = value.users().filter(|user| user.name() == "t.mark").collect();
        self.ambiguous.fetch_or(marks.len() > 1, Ordering::Relaxed);
        Some((env, Some((marks.first()?.id(), value.id()))))
    }
}

fn op_count(pat: &Pat) -> i32 {
    match pat {
        Pat::Any | Pat::Value(_) => 0,
        Pat::Literal(_) | Pat::Int(_) => 1,
        Pat::Op(op) => 1 + op.operands.iter().map(op_count).sum::<i32>(),
        Pat::Or(both) => op_count(&both[0]).min(op_count(&both[1])),
        Pat::Typed(inner, _) => op_count(inner),
    }
}

/// The orders in which the op's operands are tried.
pub fn orders(op: &OpPat) -> Vec<Vec<usize>> {
    let written: Vec<usize> = (0..op.operands.len()).collect();
    let commutes = op.kind.commutes() && !op.ordered;
    if commutes && written.len() == 3 {
        return [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]
            .map(Vec::from)
            .into();
    }
    let Some(first) = op.either.or(commutes.then_some(0)) else { return vec![written] };
    let mut swapped = written.clone();
    swapped.swap(first, first + 1);
    vec![written, swapped]
}

#[derive(Clone, PartialEq)]
enum Bound {
    Values(Vec<ValueId>),
    Int(Int),
    Number(i64),
    Type(TypeId),
}

#[derive(Clone, Default)]
struct Env(Vec<(Name, Bound)>);

impl Env {
    fn get(&self, name: Name) -> Option<&Bound> {
        self.0.iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    fn bind(&self, name: Name, to: Bound) -> Option<Env> {
        let agrees = self.get(name).is_none_or(|old| *old == to);
        agrees.then(|| Env([&self.0[..], &[(name, to)]].concat()))
    }

    fn values(&self, name: Name) -> &[ValueId] {
        let Some(Bound::Values(values)) = self.get(name) else { panic!("v{name} holds no values") };
        values
    }

    fn value<'m>(&self, name: Name, module: &'m Module) -> Value<'m> {
        module.value(self.values(name)[0]).unwrap()
    }

    fn ty(&self, ty: Ty) -> TypeId {
        match ty {
            Ty::Width(8) => TypeId::I8,
            Ty::Width(_) => TypeId::I32,
            Ty::Named(name) => {
                let Some(Bound::Type(ty)) = self.get(name) else { panic!("v{name} is no type") };
                *ty
            }
        }
    }

    fn matches(&self, pat: &Pat, value: Value<'_>) -> Vec<Env> {
        let int = || value.constant()?.as_int();
        Vec::from_iter(match pat {
            Pat::Any => Some(self.clone()),
            Pat::Value(name) => self.bind(*name, Bound::Values(vec![value.id()])),
            Pat::Literal(wanted) => (int().map(small) == Some(*wanted)).then(|| self.clone()),
            Pat::Int(name) => int().and_then(|int| self.bind(*name, Bound::Int(int))),
            Pat::Op(op) => return self.matches_op(op, value).unwrap_or_default(),
            Pat::Or(both) => return both.iter().flat_map(|pat| self.matches(pat, value)).collect(),
            Pat::Typed(inner, ty) => {
                let env = match ty {
                    Ty::Named(name) => self.bind(*name, Bound::Type(value.ty().id())),
                    Ty::Width(_) => (self.ty(*ty) == value.ty().id()).then(|| self.clone()),
                };
                return env.map(|env| env.matches(inner, value)).unwrap_or_default();
            }
        })
    }

    fn matches_op(&self, pat: &OpPat, value: Value<'_>) -> Option<Vec<Env>> {
        let op = value
            .defining_op()
            .filter(|op| value.index() == pat.result && op.name() == pat.kind.name())?;
        let operands: Vec<Value<'_>> = op.operands().collect();
        let rest = operands.get(pat.operands.len()..)?;
        let mut env = match pat.rest {
            Some(name) => {
                self.bind(name, Bound::Values(rest.iter().map(|it| it.id()).collect()))?
            }
            None => rest.is_empty().then(|| self.clone())?,
        };
        let users = || op.results().flat_map(Value::users).map(Op::id);
        if pat.one_use && users().any(|user| Some(user) != users().next()) {
            return None;
        }
        for (field, pat) in &pat.fields {
            let found = op.attr(field).map(|attr| small(attr.as_int().unwrap()));
            env = match *pat {
                FieldPat::Absent => found.is_none().then_some(env)?,
                FieldPat::Is(wanted) => (found? == wanted).then_some(env)?,
                FieldPat::Bind(name) => env.bind(name, Bound::Number(found?))?,
            };
        }
        let in_order = |order: Vec<usize>| {
            pat.operands.iter().zip(order).fold(vec![env.clone()], |ways, (pat, index)| {
                ways.iter().flat_map(|env| env.matches(pat, operands[index])).collect()
            })
        };
        Some(orders(pat).into_iter().flat_map(in_order).collect())
    }

    fn eval(&self, expr: &Expr) -> Option<i64> {
        match expr {
            Expr::Literal(value) => Some(*value),
            Expr::Int(name) | Expr::Number(name) => match self.get(*name) {
                Some(Bound::Int(int)) => Some(small(*int)),
                Some(Bound::Number(number)) => Some(*number),
                _ => panic!("v{name} is no number"),
            },
            Expr::Mix(both) => Some(mix(self.eval(&both[0])?, self.eval(&both[1])?)),
            Expr::Half(inner) => half(self.eval(inner)?),
        }
    }

    /// The type that it would have, unless it declines or would not verify.
    fn check(&self, build: &Build, replaced: TypeId, module: &Module) -> Option<TypeId> {
        let written = |ty: Option<Ty>| ty.map_or(replaced, |ty| self.ty(ty));
        match build {
            Build::Value(name) => Some(self.value(*name, module).ty().id()),
            Build::Int(value, ty) => self.eval(value).map(|_| written(*ty)),
            Build::Op(op) => {
                let types: Vec<TypeId> = op
                    .operands
                    .iter()
                    .map(|it| self.check(it, replaced, module))
                    .collect::<Option<_>>()?;
                op.fields.iter().try_for_each(|(_, value)| self.eval(value).map(drop))?;
                (op.kind != Kind::Same || types[0] == types[1])
                    .then(|| if op.kind.infers() { types[0] } else { written(op.ty) })
            }
        }
    }

    fn build(&self, build: &Build, replaced: TypeId, rw: &mut Rewriter) -> ValueId {
        let (cx, ty) = (rw.context(), self.check(build, replaced, rw).unwrap());
        let number = |ty: TypeId, value: &Expr| {
            let int = Int::fit(cx.ty(ty).bit_width().unwrap(), self.eval(value).unwrap().into());
            cx.int_attr(ty, int.unwrap()).unwrap()
        };
        match build {
            Build::Value(name) => self.values(*name)[0],
            Build::Int(value, _) => {
                rw.build_value(NewOp::named("t.num").attr("value", number(ty, value)))
            }
            Build::Op(op) => {
                let mut operands: Vec<ValueId> =
                    op.operands.iter().map(|it| self.build(it, replaced, rw)).collect();
                operands.extend(op.rest.iter().flat_map(|name| self.values(*name)));
                let results = vec![ty; if op.kind == Kind::Pair { 2 } else { 1 }];
                let new = NewOp::named(op.kind.name()).operands(operands).results(results);
                let new = op
                    .fields
                    .iter()
                    .fold(new, |new, (field, value)| new.attr(*field, number(TypeId::I64, value)));
                let built = rw.build(new);
                rw.result(built, op.result)
            }
        }
    }
}
