//! Actions to steps.

use super::matching::Side;
use super::{Arg, Args, Does, PlanError, Planner, Reg, with_float, with_int};
use crate::pattern::{Action, AttrKey, Build, Checks, Expr, NativeCall, Piece, Var};
use crate::primitive::Primitive as P;

impl Planner<'_> {
    pub(super) fn rewrite(&mut self) -> Result<(), PlanError> {
        for (when, condition) in std::mem::take(&mut self.conditions) {
            self.when = when;
            self.native(condition)?;
        }
        self.when = None;
        let (actions, last) = match self.rule.actions.split_last() {
            Some((Action::Replace(op, values), rest))
                if let ([Piece::One(value)], true) = (&values[..], self.is_strict()) =>
            {
                (rest, Some((*op, *value)))
            }
            _ => (&self.rule.actions[..], None),
        };
        for action in actions {
            self.action(action)?;
        }
        if let Some(mut checks) = self.rule.checks {
            let is_unproved = |action: &Action| matches!(action, Action::Let(_, Expr::Build(build)) if build.verify);
            if self.rule.actions.iter().any(is_unproved) {
                checks = checks.and(Checks::VERIFY);
            }
            let checks = Arg::Word(checks.0);
            match last {
                Some((op, value)) => {
                    self.call(P::ReplaceAndCommit, &[self.read(op)?, self.read(value)?, checks])
                }
                None => self.call(P::Commit, &[checks]),
            }
        }
        Ok(())
    }

    fn is_strict(&self) -> bool {
        self.rule.checks.is_some_and(|checks| checks.has(Checks::STRICT))
    }

    fn action(&mut self, action: &Action) -> Result<(), PlanError> {
        match action {
            Action::Let(var, expr) => {
                let result = self.expr(expr)?;
                self.bind(*var, result);
            }
            Action::Native(call) => self.native(call)?,
            Action::CanReplace(old, new) => {
                self.call(P::CanReplace, &[self.read(*old)?, self.read(*new)?])
            }
            Action::Replace(op, values) => match (self.rule.checks, values.as_slice()) {
                (None, [Piece::One(value)]) => {
                    self.call(P::ReplaceRoot, &[self.read(*op)?, self.read(*value)?])
                }
                _ => {
                    let values = self.pieces(values)?;
                    self.call(P::Replace, &[self.read(*op)?, values]);
                }
            },
            Action::Erase(op) => self.call(P::Erase, &[self.read(*op)?]),
        }
        Ok(())
    }

    fn read_all(&self, vars: &[Var]) -> Result<Args, PlanError> {
        vars.iter().map(|var| self.read(*var)).collect()
    }

    fn native(&mut self, call: &NativeCall) -> Result<(), PlanError> {
        let results: Vec<Reg> = call.results.iter().map(|_| self.register()).collect();
        self.push(Does::Native(call.function, self.read_all(&call.arguments)?, results.clone()));
        for (var, result) in call.results.iter().zip(results) {
            self.bind(*var, Arg::Reg(result));
        }
        Ok(())
    }

    fn expr(&mut self, expr: &Expr) -> Result<Arg, PlanError> {
        Ok(match expr {
            Expr::Constant(constant) => Arg::Const(*constant),
            Expr::Same(var) => self.read(*var)?,
            Expr::Present(var) => {
                self.call(P::Differ, &[self.read(*var)?, Arg::NONE]);
                self.read(*var)?
            }
            Expr::Length(list) => self.get(P::Length, &[self.read(*list)?]),
            Expr::TypeOf(var) => self.type_of(self.read(*var)?, self.rule.sort(*var)).0,
            Expr::ElementOf(ty) => self.get(P::ElementOf, &[self.read(*ty)?]),
            Expr::BoolLike(ty) => self.get(P::BoolLike, &[self.read(*ty)?]),
            Expr::Results(op, part) => self.part(self.read(*op)?, Side::Results, *part),
            Expr::Regions(op, part) => self.part(self.read(*op)?, Side::Regions, *part),
            Expr::Successors(op, part) => self.part(self.read(*op)?, Side::Successors, *part),
            Expr::Attribute(op, key) => self.attribute(self.read(*op)?, *key),
            Expr::Int(value, ty) => self.get(P::IntAttr, &with_int(self.read(*ty)?, *value)),
            Expr::Float(value, ty) => self.get(P::FloatAttr, &with_float(self.read(*ty)?, *value)),
            Expr::List(pieces) => self.pieces(pieces)?,
            Expr::Location(name, vars) => {
                let fused = self.fuse(&self.read_all(vars)?);
                name.map_or(fused, |name| self.get(P::NameLoc, &[Arg::Const(name), fused]))
            }
            Expr::MatchedLocation => self.matched_location(),
            Expr::BuildConstant { kind, attr, ty, loc } => self.get(
                P::BuildConstant,
                &[Arg::Const(*kind), self.read(*loc)?, self.read(*attr)?, self.read(*ty)?],
            ),
            Expr::Build(build) => self.build(build)?,
        })
    }

    fn fuse(&mut self, entities: &[Arg]) -> Arg {
        let mut fused = Arg::NONE;
        for chunk in entities.chunks(4) {
            let part = match chunk {
                [only] => self.get(P::Location, &[*only]),
                _ => self.get(P::Fuse, &padded::<4>(chunk)),
            };
            fused = if fused == Arg::NONE { part } else { self.get(P::Join, &[fused, part]) };
        }
        fused
    }

    fn matched_location(&mut self) -> Arg {
        let mut always = vec![Arg::Reg(Reg::ROOT)];
        let mut sometimes = Vec::new();
        for &(when, op) in &self.matched {
            match when {
                _ if always.contains(&op) => {}
                None => always.push(op),
                Some(_) => sometimes.push((when, op)),
            }
        }
        let fused = self.fuse(&always);
        if let Arg::Reg(register) = fused {
            for (when, op) in sometimes {
                self.when = when;
                let part = self.get(P::Location, &[op]);
                self.push(Does::Call(P::Join, [fused, part][..].into(), Some(register)));
            }
        }
        self.when = None;
        fused
    }

    fn pieces(&mut self, pieces: &[Piece]) -> Result<Arg, PlanError> {
        let (mut list, rest) = match pieces {
            [Piece::Many(first), rest @ ..] => (self.read(*first)?, rest),
            _ => (self.get(P::EmptyList, &[]), pieces),
        };
        for piece in rest {
            let (append, var) = match *piece {
                Piece::One(var) => (P::Push, var),
                Piece::Optional(var) => (P::PushPresent, var),
                Piece::Many(var) => (P::Concat, var),
            };
            list = self.get(append, &[list, self.read(var)?]);
        }
        Ok(list)
    }

    /// How many items each piece has.
    fn sizes(&mut self, pieces: &[Piece]) -> Result<Arg, PlanError> {
        let mut sizes = Vec::new();
        for piece in pieces {
            sizes.push(match piece {
                Piece::One(_) => Arg::Word(1),
                _ => {
                    let list = self.pieces(&[*piece])?;
                    self.get(P::Length, &[list])
                }
            });
        }
        let empty = self.get(P::EmptyList, &[]);
        Ok(sizes.into_iter().fold(empty, |list, size| self.get(P::Push, &[list, size])))
    }

    fn build(&mut self, build: &Build) -> Result<Arg, PlanError> {
        let op = match self.build_plain(build)? {
            Some(op) => op,
            None => self.build_in_parts(build)?,
        };
        for from in &build.copy_attributes {
            self.call(P::CopyAttributes, &[op, self.read(*from)?]);
        }
        // Copying fills in what is absent, so one that the rule gives as `None` has to go again.
        for (key, attr) in build.attributes.iter().filter(|_| !build.copy_attributes.is_empty()) {
            if let AttrKey::Named(name) = *key {
                self.call(P::SetAttribute, &[op, Arg::Const(name), self.read(*attr)?]);
            }
        }
        if build.verify && self.rule.checks.is_none() {
            self.call(P::Verify, &[op]);
        }
        Ok(op)
    }

    /// Most ops take one call.
    fn build_plain(&mut self, build: &Build) -> Result<Option<Arg>, PlanError> {
        let one = |piece: &Piece| if let Piece::One(var) = piece { Some(*var) } else { None };
        let operands: Option<Vec<Var>> = build.operands.iter().map(one).collect();
        let (Some(operands), Some([Piece::One(ty)])) = (operands, build.result_types.as_deref())
        else {
            return Ok(None);
        };
        let field = match build.attributes.as_slice() {
            _ if operands.len() > 3 || !build.declared.is_some_and(|declared| declared.plain) => {
                return Ok(None);
            }
            [] => Arg::NONE,
            [(AttrKey::Field(0), attr)] => self.read(*attr)?,
            _ => return Ok(None),
        };
        let [a, b, c] = padded(&self.read_all(&operands)?);
        Ok(Some(self.get(
            P::Build,
            &[Arg::Const(build.name), self.read(build.loc)?, self.read(*ty)?, field, a, b, c],
        )))
    }

    fn build_in_parts(&mut self, build: &Build) -> Result<Arg, PlanError> {
        let operands = self.pieces(&build.operands)?;
        let op = self.get(P::Create, &[Arg::Const(build.name), self.read(build.loc)?, operands]);
        if build.declared.is_some_and(|declared| declared.operand_segments) {
            let sizes = self.sizes(&build.operands)?;
            self.call(P::SetOperandSizes, &[op, sizes]);
        }
        for (key, attr) in &build.attributes {
            match *key {
                AttrKey::Field(index) => {
                    self.call(P::SetField, &[op, Arg::Word(index), self.read(*attr)?])
                }
                AttrKey::Named(name) => {
                    self.call(P::SetAttribute, &[op, Arg::Const(name), self.read(*attr)?])
                }
            }
        }
        for (add, pieces) in
            [(P::AddSuccessors, &build.successors), (P::MoveRegions, &build.regions)]
        {
            if !pieces.is_empty() {
                let list = self.pieces(pieces)?;
                self.call(add, &[op, list]);
            }
        }
        match build.result_types.as_deref() {
            None if self.is_strict() => self.call(P::RequireResults, &[op]),
            None => self.call(P::InferResults, &[op]),
            Some([]) => {}
            Some(pieces) => {
                let types = self.pieces(pieces)?;
                self.call(P::AddResults, &[op, types]);
                if build.declared.is_some_and(|declared| declared.result_segments) {
                    let sizes = self.sizes(pieces)?;
                    self.call(P::SetResultSizes, &[op, sizes]);
                }
            }
        }
        Ok(op)
    }
}

fn padded<const N: usize>(args: &[Arg]) -> [Arg; N] {
    std::array::from_fn(|index| args.get(index).copied().unwrap_or(Arg::NONE))
}
