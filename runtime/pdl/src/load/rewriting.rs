//! A pattern's native constraints and its rewrite, as actions.

use drr::def::{Arity, GroupDef, OpDef, TypeRule};
use drr::{Op, Value};
use drr_compiler::pattern::{Action, Build, Declared, Expr, NativeCall, Part, Piece, Sort, Var};

use super::error::{Problem, misplaced};
use super::matching::{Layout, comes_from, extraction, has_sole_result, operation};
use super::pattern::Translation;
use super::{Loaded, needs_sizes, opens_ir};
use crate::dialects::handles::{is_range, sort_of};
use crate::natives::Role;
use crate::pdl;

/// The ops that compute a value and do nothing else. Each is translated when that is first asked for.
fn is_lazy(op: Op<'_>) -> bool {
    let lazy = [
        pdl::TypeOp::DEF,
        pdl::Types::DEF,
        pdl::AttributeOp::DEF,
        pdl::ResultOp::DEF,
        pdl::Results::DEF,
    ];
    op.def().is_some_and(|def| lazy.contains(&def))
}

/// Whether an op's signature alone gives its result types.
fn implies_results(def: &OpDef) -> bool {
    let is_bound = |param: usize| {
        let binds = |group: &GroupDef| matches!(group.ty, TypeRule::Param(other) if other == param);
        def.operands.iter().any(binds)
    };
    def.results.iter().all(|group| match &group.ty {
        _ if group.arity != Arity::One => false,
        TypeRule::In(set) => set.exact.is_some() || set.only.is_some(),
        TypeRule::Param(param) | TypeRule::ElementOf(param) | TypeRule::BoolLike(param) => {
            is_bound(*param)
        }
        TypeRule::TypeOf(_) => true,
    })
}

impl<'m> Translation<'_, 'm> {
    pub(super) fn constraints(&mut self, ops: &[Op<'m>]) -> Loaded {
        for &op in ops {
            let is_matched =
                |def| [pdl::Operation::DEF, pdl::Operand::DEF, pdl::Operands::DEF].contains(&def);
            if let Some(call) = pdl::ApplyNativeConstraint::new(op) {
                self.native(op, Role::Constraint, call.function(), call.is_negated())?;
            } else if !is_lazy(op) && !op.def().is_some_and(is_matched) {
                return Err(misplaced(op, "in a pattern"));
            }
        }
        Ok(())
    }

    pub(super) fn rewrite(&mut self, rewrite: pdl::Rewrite<'m>) -> Loaded {
        if let Some(name) = rewrite.function() {
            return self.native(*rewrite, Role::Rewrite, name, false);
        }
        for op in rewrite.body().blocks().flat_map(|block| block.ops()) {
            if let Some(operation) = pdl::Operation::new(op) {
                self.build(operation)?;
            } else if let Some(replace) = pdl::Replace::new(op) {
                self.replace(replace)?;
            } else if let Some(erase) = pdl::Erase::new(op) {
                let erased = self.read(erase.op())?;
                self.rule.actions.push(Action::Erase(erased));
            } else if let Some(range) = pdl::Range::new(op) {
                let list = Expr::List(self.pieces(range.parts())?);
                self.define(range.range(), list);
            } else if let Some(call) = pdl::ApplyNativeRewrite::new(op) {
                self.native(op, Role::Rewrite, call.function(), false)?;
            } else if !is_lazy(op) {
                return Err(misplaced(op, "in a rewrite"));
            }
        }
        Ok(())
    }

    fn define(&mut self, value: Value<'m>, expr: Expr) -> Var {
        let var = self.bind(value);
        self.rule.actions.push(Action::Let(var, expr));
        var
    }

    /// The name of a value, unless it is a type or attribute that nothing has given a meaning.
    fn try_read(&mut self, value: Value<'m>) -> Loaded<Option<Var>> {
        let (None, Some(op)) = (self.vars.get(&value.id()), value.defining_op()) else {
            return Ok(self.vars.get(&value.id()).copied());
        };
        let expr = if let Some((parent, part)) = extraction(value)? {
            Expr::Results(self.read(parent)?, part)
        } else if let Some(ty) = pdl::TypeOp::new(op).and_then(|op| op.constant_type()) {
            Expr::Constant(self.loader.ty(ty))
        } else if let Some(attr) = pdl::AttributeOp::new(op).and_then(|op| op.value()) {
            Expr::Constant(self.loader.attr(attr))
        } else if let Some(types) = pdl::Types::new(op).and_then(|op| op.constant_types()) {
            let piece =
                |ty| Piece::One(self.rule.define(Sort::Type, Expr::Constant(self.loader.ty(ty))));
            Expr::List(types.iter().map(piece).collect())
        } else {
            return Ok(None);
        };
        Ok(Some(self.define(value, expr)))
    }

    fn read(&mut self, value: Value<'m>) -> Loaded<Var> {
        self.try_read(value)?.ok_or_else(|| {
            Problem::Unbound.at(value.defining_op().unwrap_or(value.parent_region().op()))
        })
    }

    fn pieces(&mut self, values: impl Iterator<Item = Value<'m>>) -> Loaded<Vec<Piece>> {
        values
            .map(|value| {
                self.read(value).map(if is_range(value) { Piece::Many } else { Piece::One })
            })
            .collect()
    }

    fn native(&mut self, call: Op<'m>, role: Role, name: &'m str, is_negated: bool) -> Loaded {
        let function = self.loader.native(call, role, name, is_negated)?;
        let arguments =
            call.operands().map(|argument| self.read(argument)).collect::<Loaded<_>>()?;
        let results = call.results().map(|result| self.bind(result)).collect();
        self.rule.actions.push(Action::Native(NativeCall { function, arguments, results }));
        self.rule.looks_around |=
            self.loader.takes_rewriter(function) || call.operands().any(opens_ir);
        self.may_break_dominance |= call.results().any(opens_ir);
        Ok(())
    }

    fn replace(&mut self, replace: pdl::Replace<'m>) -> Loaded {
        let (op, replaced) = (self.read(replace.op())?, replace.op().defining_op());
        let has_no_results = self.matched.contains(&replace.op().id())
            && operation(replace.op()).is_some_and(|op| op.types().len() == 0);
        let values = match replace.replacement() {
            Some(_) if has_no_results => Vec::new(),
            Some(new) => {
                let new_op = self.read(new)?;
                vec![match has_sole_result(new) {
                    true => {
                        Piece::One(self.rule.define(Sort::Value, Expr::Results(new_op, Part::Sole)))
                    }
                    false => Piece::Many(
                        self.rule.define(Sort::Values, Expr::Results(new_op, Part::ALL)),
                    ),
                }]
            }
            None => self.pieces(replace.values())?,
        };
        // Whatever a root uses, directly or not, dominates it, and new ops go right before it.
        self.may_break_dominance |= replaced != self.roots.first().copied();
        self.rule.actions.push(if values.is_empty() {
            Action::Erase(op)
        } else {
            Action::Replace(op, values)
        });
        Ok(())
    }

    fn build(&mut self, op: pdl::Operation<'m>) -> Loaded {
        let (name, def) = self.loader.op(op.op_name().unwrap_or_default());
        let loc = *self
            .location
            .get_or_insert_with(|| self.rule.define(Sort::Loc, Expr::MatchedLocation));
        let operands = self.pieces(op.inputs())?;
        let mut attributes = Vec::new();
        for (name, value) in op.names().iter().zip(op.values()) {
            attributes.push((self.loader.key(def, name), self.read(value)?));
        }
        let mut are_known = op.types().len() > 0;
        for ty in op.types() {
            are_known &= self.try_read(ty)?.is_some();
        }
        let result_types =
            if are_known { Some(self.pieces(op.types())?) } else { self.unwritten_types(op, def)? };

        let has_sizes = |side: fn(&OpDef) -> (&[GroupDef], Option<usize>), pieces: usize| {
            def.is_some_and(|def| needs_sizes(def, side(def), pieces, op.names().iter()))
        };
        // The quick way to build takes an absent operand as the end of them, so none may be absent.
        let is_present = |value: Value<'m>| {
            comes_from(value, pdl::Operand::DEF)
                || matches!(extraction(value), Ok(Some((_, Part::Sole))))
        };
        let is_plain = |def: &OpDef| {
            def.fields.len() <= 1
                && def.regions.is_empty()
                && def.successors.is_empty()
                && !def.symbol
        };
        let declared = Declared {
            plain: def.is_none_or(is_plain)
                && op.inputs().all(is_present)
                && op.types().all(|ty| comes_from(ty, pdl::TypeOp::DEF)),
            operand_segments: has_sizes(|def| (def.operands, def.operand_segments), operands.len()),
            result_segments: are_known
                && has_sizes(|def| (def.results, def.result_segments), op.types().len()),
        };
        let (copy_attributes, regions, successors) = Default::default();
        let declared = Some(declared);
        let build = Build {
            name,
            loc,
            operands,
            result_types,
            attributes,
            copy_attributes,
            regions,
            successors,
            declared,
            verify: true,
        };
        let built = self.define(op.result(), Expr::Build(Box::new(build)));
        if !are_known {
            self.name_result_types(op, built);
        }
        Ok(())
    }

    /// The result types of a new op whose pattern does not give them all. `None` is to infer them.
    fn unwritten_types(
        &mut self,
        op: pdl::Operation<'m>,
        def: Option<&OpDef>,
    ) -> Loaded<Option<Vec<Piece>>> {
        if def.is_some_and(|def| !def.results.is_empty() && implies_results(def)) {
            return Ok(None);
        }
        let replacements = op.result().users().filter_map(pdl::Replace::new);
        let mut replaced =
            replacements.filter(|it| it.replacement() == Some(op.result())).map(|it| it.op());
        if let Some(old) = replaced.find_map(|old| self.vars.get(&old.id()).copied()) {
            let results = self.rule.define(Sort::Values, Expr::Results(old, Part::ALL));
            return Ok(Some(vec![Piece::Many(
                self.rule.define(Sort::Types, Expr::TypeOf(results)),
            )]));
        }
        let has_none = op.types().len() == 0 && def.is_none_or(|def| def.infer.is_none());
        Ok(has_none.then(Vec::new))
    }

    /// Gives the open types of a new op the meaning that building it found for them.
    fn name_result_types(&mut self, op: pdl::Operation<'m>, built: Var) {
        let layout = Layout::of(op.types());
        for (index, ty) in (0..).zip(op.types()) {
            if !ty.has_one_use() && !self.vars.contains_key(&ty.id()) {
                let sort = if sort_of(ty) == Sort::Types { Sort::Values } else { Sort::Value };
                let results =
                    self.rule.define(sort, Expr::Results(built, layout.part(index, is_range(ty))));
                self.define(ty, Expr::TypeOf(results));
            }
        }
    }
}
