//! The attributes, regions and successors of a new op.

use drr_compiler::pattern::{AttrKey, Expr, Piece, Sort, Var};
use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;

use super::build::Draft;
use super::capture::Captures;
use super::fields::{Target, enum_case, place as place_of, target, targets, with_cases};
use super::item::{Item, OpItem};
use super::{Lowerer, RULE};
use crate::rules::ast::{self, Call};
use crate::rules::native::Code;
use crate::rules::scope::Op;
use crate::shape::{Arity, Field, Presence};
use crate::tokens::is_capitalised;

impl<'s> Lowerer<'s, '_> {
    pub(super) fn given_fields(&mut self, draft: &mut Draft<'s>, call: &Call) {
        let op = draft.item.declared;
        let mut given: Vec<(Target, &syn::Expr)> = Vec::new();
        let mut is_sound = true;
        for (index, (key, value)) in call.fields.iter().enumerate() {
            let found = target(op, key);
            let is_given =
                found.as_ref().is_ok_and(|found| given.iter().any(|(other, _)| other == found));
            if is_given || call.fields[..index].iter().any(|(other, _)| other.text() == key.text())
            {
                self.error(key.span(), format!("`{}` is given twice", key.text()));
            }
            match found {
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

        for (name, target) in targets(op.shape) {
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
            && !matched.any(|it| it.has_unknown_field || it.mentioned.iter().any(|it| it == name));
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
            let parts =
                if is_region { &mut draft.build.regions } else { &mut draft.build.successors };
            parts.push(piece);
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
