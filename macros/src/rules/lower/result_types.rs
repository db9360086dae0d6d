//! The result types of a new op.

use drr_compiler::pattern::{Expr, Part, Sort};

use super::build::{Draft, ResultType, Use};
use super::item::{Item, OpItem, part_of};
use super::result::Place;
use super::{Lowerer, RULE};
use crate::diagnostics::counted;
use crate::rules::ast::TypeExpr as Written;
use crate::rules::scope::Op;
use crate::shape::{Arity, Group, TypeExpr};
use crate::tokens::plain_name;

impl<'s> Lowerer<'s, '_> {
    pub(super) fn result_types(&mut self, draft: &mut Draft<'s>, place: Place<'_, 's>) {
        let op = draft.item.declared;
        let groups: &[Group] = op.map_or(&[], |op| &op.shape.results);
        let is_open = op.is_none() || matches!(groups, [only] if only.arity != Arity::One);
        let wants_one = matches!(place.usage, Use::One)
            || matches!(place.usage, Use::Replacing(old) if old.results.as_ref().is_some_and(|it| it.len() == 1));
        let written = |this: &mut Self, ty: &Written, may_be_list: bool| {
            this.written_type(ty, may_be_list).map_or_else(ResultType::Many, ResultType::One)
        };
        let is_range = |this: &Self, ty: &Written| matches!(ty, Written::Name(name) if matches!(this.lookup(RULE, &plain_name(name)), Some(it) if matches!(it.item, Item::Other(..))));
        draft.results = match place.written {
            Some(types) if is_open => Some(vec![
                types
                    .iter()
                    .map(|ty| {
                        written(self, ty, is_range(self, ty) || (types.len() == 1 && !wants_one))
                    })
                    .collect(),
            ]),
            Some(types) if types.len() == groups.len() => Some(
                types
                    .iter()
                    .zip(groups)
                    .map(|(ty, group)| vec![written(self, ty, group.arity != Arity::One)])
                    .collect(),
            ),
            Some(types) => {
                let (results, given) =
                    (counted(groups.len(), "result"), counted(types.len(), "type"));
                self.error(draft.span, format!("this op has {results}, but is given {given}"));
                None
            }
            None if is_open => self.open_results(op, place.usage).map(|types| vec![types]),
            None => (0..groups.len())
                .map(|index| self.group_results(groups, index, place.usage).map(|ty| vec![ty]))
                .collect(),
        };

        let is_type_of = |group: &Group| matches!(group.ty, TypeExpr::TypeOf(_));
        let types = draft.results.clone().unwrap_or_default();
        for (index, ty) in types
            .iter()
            .enumerate()
            .flat_map(|(index, types)| types.iter().map(move |ty| (index, *ty)))
        {
            match (op.zip(groups.get(index)), ty) {
                (Some((op, group)), ResultType::One(ty)) => {
                    self.obey(draft, op, group, ty, draft.span)
                }
                _ => draft.build.verify = true,
            }
        }
        draft.build.verify |= is_open;
        let one = |ty: &ResultType| if let ResultType::One(ty) = ty { Some(*ty) } else { None };
        draft.item.results =
            draft.results.as_ref().and_then(|groups| groups.iter().flatten().map(one).collect());
        if place.written.is_none() && groups.iter().any(is_type_of) {
            self.infer(draft);
        }
    }

    /// The results of an op that may have any number, going by what is done with them.
    fn open_results(&mut self, op: Option<Op<'s>>, usage: Use<'_, 's>) -> Option<Vec<ResultType>> {
        let count = match usage {
            Use::Replacing(old) => match &old.results {
                Some(types) => types.len(),
                None => return Some(vec![self.types_of(old, Part::ALL)]),
            },
            _ if op.is_some_and(|op| op.shape.has_infer) => return None,
            Use::One => 1,
            Use::Count(count) => count,
            Use::Unused => 0,
            Use::Members => return None,
        };
        Some((0..count).map(|_| ResultType::One(self.types.fresh())).collect())
    }

    fn group_results(
        &mut self,
        groups: &[Group],
        index: usize,
        usage: Use<'_, 's>,
    ) -> Option<ResultType> {
        let arities = |groups: &[Group]| groups.iter().map(|group| group.arity).collect::<Vec<_>>();
        match usage {
            Use::Replacing(old) if groups.iter().any(|group| group.arity != Arity::One) => {
                old.declared.filter(|old| arities(&old.shape.results) == arities(groups))?;
                let part = part_of(&arities(groups), index);
                Some(
                    self.types_of(
                        old,
                        if part.is_list() { part } else { Part::Group(index as u32) },
                    ),
                )
            }
            _ => (groups[index].arity == Arity::One).then(|| ResultType::One(self.types.fresh())),
        }
    }

    fn types_of(&mut self, op: &OpItem<'s>, part: Part) -> ResultType {
        let results = self.pending(Sort::Values, Expr::Results(op.var, part));
        ResultType::Many(self.pending(Sort::Types, Expr::TypeOf(results)))
    }

    /// Leaves an op's result types to its declaration, once it is built.
    pub(super) fn infer(&mut self, draft: &mut Draft<'s>) {
        (draft.results, draft.build.verify) = (None, true);
        for (index, ty) in draft.item.results.clone().unwrap_or_default().into_iter().enumerate() {
            let result =
                self.pending(Sort::Value, Expr::Results(draft.item.var, draft.item.at(index).part));
            self.read_type_from(ty, result);
        }
    }
}
