//! Ops in a result: their operands, fields and result types, and what is left to check of them as the rule runs.

use drr_compiler::pattern::{
    Action, AttrKey, Build, Checks, Declared, Expr, Part, Piece, Sort, Var,
};
use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;

use super::capture::Captures;
use super::fields::{Target, enum_case, place as place_of, target, with_cases};
use super::item::{Item, OpItem, part_of};
use super::op_pattern::bound_of;
use super::result::{Place, Values};
use super::schedule::Definition;
use super::types::{Derivation, Ty};
use super::{Lowerer, RULE, counted};
use crate::rules::ast::{self, Call, ExprKind, Head, TypeExpr as Written};
use crate::rules::rust::{Code, is_capitalised, plain_name};
use crate::rules::scope::Op;
use crate::shape::{Arity, Constraint, Field, Group, Presence, TypeExpr};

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
        for param in op.into_iter().flat_map(|op| &op.shape.params) {
            let ty = self.types.fresh();
            self.need(&mut draft, ty, &param.bound, span);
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
    fn obey(&mut self, draft: &mut Draft<'s>, op: Op<'s>, group: &Group, ty: Ty, span: Span) {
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

    fn given_fields(&mut self, draft: &mut Draft<'s>, call: &Call) {
        let op = draft.item.declared;
        let mut given: Vec<(Target, &syn::Expr)> = Vec::new();
        let mut is_sound = true;
        for (index, (key, value)) in call.fields.iter().enumerate() {
            if call.fields[..index].iter().any(|(other, _)| other.text() == key.text()) {
                self.error(key.span(), format!("`{}` is given twice", key.text()));
            }
            match target(op, key) {
                Ok(Target::Undeclared) => {
                    let key = AttrKey::Named(self.pool.string(&key.text()));
                    draft.build.attributes.push((key, self.attr(value, None, false)));
                }
                Ok(target) => given.push((target, value)),
                Err(error) => {
                    self.report(error);
                    is_sound = false;
                }
            }
        }
        let old = call.rest.as_ref().and_then(|name| self.op_named(name));
        is_sound &= old.is_some() == call.rest.is_some();
        draft.build.copy_attributes.extend(old.as_ref().map(|old| old.var));
        let Some(op) = op else { return };

        let shape = op.shape;
        let fields =
            shape.fields.iter().enumerate().map(|(index, it)| (Target::Field(index), &it.name));
        let regions =
            shape.regions.iter().enumerate().map(|(index, it)| (Target::Region(index), &it.name));
        let successors = shape
            .successors
            .iter()
            .enumerate()
            .map(|(index, it)| (Target::Successor(index), &it.name));
        for (target, name) in fields.chain(regions).chain(successors) {
            let value = given.iter().find(|(other, _)| *other == target).map(|(_, value)| *value);
            let is_set = match target {
                Target::Field(index) => self.field(draft, (op, index), value, old.as_ref()),
                _ => self.regions_or_blocks(draft, (op, target, name), value, old.as_ref()),
            };
            if !is_set && is_sound {
                self.check_left_out(op, target, name, draft.span);
            }
        }
    }

    fn check_left_out(&mut self, op: Op<'s>, target: Target, name: &str, span: Span) {
        let mut matched = self.matched.iter().filter(|matched| matched.op.is(op)).peekable();
        let hint = if matched.peek().is_some() {
            ", or copy it from a matched op with `..name`"
        } else {
            ""
        };
        let is_lost = matched.peek().is_some()
            && !matched.any(|it| it.mentioned.iter().any(|it| it.trim_start_matches('?') == name));
        let (ident, shape) = (&op.shape.ident, op.shape);
        let what = match target {
            Target::Field(index) if shape.fields[index].presence == Presence::Required => {
                "attribute"
            }
            Target::Field(index) if is_lost && !shape.fields[index].droppable => {
                let message = format!(
                    "this would lose the `{name}` of the matched `{ident}`: set it, copy it with `..name`, or match it with `{{ {name}: _ }}`"
                );
                return self.error(span, message);
            }
            Target::Region(index) if shape.regions[index].arity == Arity::One || is_lost => {
                "region"
            }
            Target::Successor(index) if shape.successors[index].arity == Arity::One || is_lost => {
                "successor"
            }
            _ => return,
        };
        self.error(span, format!("`{ident}` needs the {what} `{name}`: give it in braces{hint}"));
    }

    /// The op that a name stands for.
    pub(super) fn op_named(&mut self, name: &syn::Ident) -> Option<OpItem<'s>> {
        let item = self.read(name);
        match (item.op(), &item) {
            (None, Item::Value(..)) => self.error(
                name.span(),
                format!("`{name}` is only a value; to name an op, write `{name} @ Op(..)`"),
            ),
            (None, _) => self.mismatch(name.span(), "an op", &item),
            _ => {}
        }
        item.op().cloned()
    }

    /// Sets a field from what is given, or else from `old`. False if neither has it.
    fn field(
        &mut self,
        draft: &mut Draft<'s>,
        (op, index): (Op<'s>, usize),
        given: Option<&syn::Expr>,
        old: Option<&OpItem<'s>>,
    ) -> bool {
        let field = &op.shape.fields[index];
        let attr = match (given, old) {
            (Some(value), _) => {
                self.attr(value, Some((op, field)), field.presence == Presence::Optional)
            }
            (None, Some(OpItem { var, declared: Some(from), .. })) => {
                let Some(position) =
                    from.shape.fields.iter().position(|other| other.name == field.name)
                else {
                    return false;
                };
                let other = &from.shape.fields[position];
                let is_alike =
                    from.dialect.shape.name == op.dialect.shape.name && other.ty == field.ty;
                draft.build.verify |= !is_alike
                    || (other.presence == Presence::Optional
                        && field.presence == Presence::Required);
                self.pending(Sort::Attr, Expr::Attribute(*var, AttrKey::Field(position as u32)))
            }
            (None, Some(old)) => {
                draft.build.verify = true;
                let key = AttrKey::Named(self.pool.string(&field.text_name));
                self.pending(Sort::Attr, Expr::Attribute(old.var, key))
            }
            (None, None) => return false,
        };
        draft.build.attributes.push((AttrKey::Field(index as u32), attr));
        true
    }

    /// An attribute from a Rust expression. Names, cases and literals need no Rust code at run time.
    fn attr(
        &mut self,
        value: &syn::Expr,
        field: Option<(Op<'s>, &'s Field)>,
        is_option: bool,
    ) -> Var {
        let (span, mut is_option) = (value.span(), is_option);
        let may_be_absent = field.is_none_or(|(_, field)| field.presence == Presence::Optional);
        let constant = match value {
            syn::Expr::Path(path) if path.path.is_ident("None") && may_be_absent => {
                Some(self.pool.absent())
            }
            syn::Expr::Call(call)
                if may_be_absent
                    && call.args.len() == 1
                    && call.func.to_token_stream().to_string() == "Some" =>
            {
                return self.attr(&call.args[0], field, false);
            }
            syn::Expr::Path(path)
                if let Some(case) = field.and_then(|field| enum_case(field, &path.path)) =>
            {
                let case = case.map_err(|error| self.report(error)).unwrap_or_default();
                Some(self.attr_constant(field, &case, span))
            }
            syn::Expr::Path(path)
                if let Some(name) = path.path.get_ident().filter(|name| !is_capitalised(name)) =>
            {
                let wanted =
                    field.map(|(op, field)| (op.dialect.shape.name.clone(), field.ty.clone()));
                match self.read(name) {
                    Item::Attr(attr)
                        if field.is_none()
                            || (attr.field_type == wanted && attr.is_optional <= may_be_absent) =>
                    {
                        return attr.var;
                    }
                    Item::Attr(attr) => is_option &= attr.is_optional,
                    Item::Type(..) => is_option = false,
                    Item::Rust { .. } => {}
                    other => self.mismatch(span, "an attribute", &other),
                }
                None
            }
            _ if is_literal(value) => {
                Some(self.attr_constant(field, &value.to_token_stream(), span))
            }
            _ => None,
        };
        if let Some(constant) = constant {
            return self.pending(Sort::Attr, Expr::Constant(constant));
        }
        let mut captures = Captures::default();
        let code = self.capture(RULE, value.to_token_stream(), &mut captures);
        let write = field.map(|(op, field)| op.accessor("write", field, span));
        self.pending_native(
            Sort::Attr,
            captures,
            Code::Attr { expr: with_cases(field, code.clone(), code), write, is_option },
            &[],
        )
    }

    fn regions_or_blocks(
        &mut self,
        draft: &mut Draft<'s>,
        (op, target, name): (Op<'s>, Target, &str),
        given: Option<&syn::Expr>,
        old: Option<&OpItem<'s>>,
    ) -> bool {
        let is_region = matches!(target, Target::Region(_));
        let [one, many] =
            if is_region { [Sort::Region, Sort::Regions] } else { [Sort::Block, Sort::Blocks] };
        let is_list = place_of(op, target).is_none_or(|(_, sort)| sort == many);
        let mut pieces = Vec::new();
        match (given, old) {
            (Some(syn::Expr::Array(items)), _) if is_list => {
                pieces.extend(items.elems.iter().filter_map(|item| {
                    Some((Piece::One(self.named_part(item, one)?), item.span()))
                }));
            }
            (Some(value), _) if is_list => pieces
                .extend(self.named_part(value, many).map(|var| (Piece::Many(var), value.span()))),
            (Some(value), _) => pieces
                .extend(self.named_part(value, one).map(|var| (Piece::One(var), value.span()))),
            (None, Some(OpItem { var, declared: Some(from), .. })) => {
                let key = ast::FieldKey::Name(crate::rules::scope::ident(name, draft.span));
                let found = super::fields::target(Some(*from), &key)
                    .ok()
                    .and_then(|target| place_of(*from, target));
                let Some((part, sort)) =
                    found.filter(|(_, sort)| *sort == if is_list { many } else { one })
                else {
                    return false;
                };
                let taken = self.pending(
                    sort,
                    if is_region {
                        Expr::Regions(*var, part)
                    } else {
                        Expr::Successors(*var, part)
                    },
                );
                pieces.push((
                    if is_list { Piece::Many(taken) } else { Piece::One(taken) },
                    draft.span,
                ));
            }
            _ => return false,
        }
        for (piece, span) in pieces {
            if is_region && self.rewrite.moved_regions.contains(&piece.var()) {
                self.error(span, "this region has moved to another op already");
            }
            self.rewrite.moved_regions.push(piece.var());
            if is_region { &mut draft.build.regions } else { &mut draft.build.successors }
                .push(piece);
        }
        true
    }

    fn named_part(&mut self, value: &syn::Expr, sort: Sort) -> Option<Var> {
        let expected = Item::Other(Var(0), sort).describe();
        let name = if let syn::Expr::Path(path) = value { path.path.get_ident() } else { None };
        match name.map(|name| self.read(name)) {
            Some(Item::Other(var, found)) if found == sort => return Some(var),
            Some(other) => self.mismatch(value.span(), expected, &other),
            None => self.error(
                value.span(),
                format!("expected the name of {expected} that the pattern binds"),
            ),
        }
        None
    }

    fn result_types(&mut self, draft: &mut Draft<'s>, place: Place<'_, 's>) {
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
    let has_segments = |groups: &[Group]| {
        groups.iter().filter(|group| group.arity != Arity::One).count() > 1 && !shape.same_size
    };
    let is_bare = shape.regions.is_empty() && shape.successors.is_empty() && !shape.symbol;
    let (operand_segments, result_segments) =
        (has_segments(&shape.operands), has_segments(&shape.results));
    let has_one_field =
        shape.fields.len() <= 1 && shape.fields.iter().all(|field| field.text_name != "sym_name");
    let has_sole_result = matches!(shape.results.as_slice(), [only] if only.arity == Arity::One);
    Declared {
        plain: is_bare && has_one_field && has_sole_result && !operand_segments,
        operand_segments,
        result_segments,
    }
}

fn is_literal(expr: &syn::Expr) -> bool {
    match expr {
        syn::Expr::Lit(_) => true,
        syn::Expr::Unary(unary) => {
            matches!(unary.op, syn::UnOp::Neg(_)) && matches!(*unary.expr, syn::Expr::Lit(_))
        }
        syn::Expr::Array(array) => array.elems.iter().all(is_literal),
        syn::Expr::Tuple(tuple) => tuple.elems.is_empty(),
        _ => false,
    }
}
