//! Checking one op, and reducing it to its shape.

use proc_macro2::Ident;
use syn::spanned::Spanned;

use super::ast::{self, Format, GroupType, Keyword, OPERAND_SEGMENTS, Op, Part, RESULT_SEGMENTS};
use super::check::{Scope, check_members, check_text_names};
use super::format::{self, Compiled};
use crate::diagnostics::{Diagnostics, did_you_mean};
use crate::shape::{
    Arity, Constraint, ConstraintSyntax, Field, Group, OpShape, Presence, RegionShape,
    SuccessorShape, TypeExpr,
};
use crate::tokens::plain_name;

pub fn check(
    ident: &Ident,
    name: &str,
    op: &mut Op,
    scope: &Scope,
    errors: &mut Diagnostics,
) -> OpShape {
    let parts = op.regions.iter().chain(&op.successors).map(|part| &part.ident);
    let members = op
        .operands
        .iter()
        .map(|group| &group.ident)
        .chain(op.fields.iter().map(|field| &field.ident));
    let members = members.chain(parts).chain(op.results.iter().map(|group| &group.ident));
    check_members(members, &["new", "build", "def"], errors);
    check_members(op.params.iter().map(|param| &param.ident), &[], errors);
    check_text_names(&op.fields, &[OPERAND_SEGMENTS, RESULT_SEGMENTS], errors);

    let params: Vec<String> = op.params.iter().map(|param| plain_name(&param.ident)).collect();
    let fields: Vec<String> = op.fields.iter().map(|field| plain_name(&field.ident)).collect();
    let operands: Vec<String> = op.operands.iter().map(|group| plain_name(&group.ident)).collect();
    let flag = |name| op.flag(name).is_some();
    let mut shape = OpShape {
        ident: ident.to_string(),
        name: name.to_owned(),
        commutative: flag("commutative"),
        terminator: flag("terminator"),
        symbol: flag("symbol"),
        same_size: flag("same_size"),
        has_verify: op.verify.is_some() || !op.parents.is_empty(),
        has_infer: op.infer.is_some(),
        constant: op.constant.as_ref().and_then(|field| find("field", field, &fields, errors)),
        params: Vec::new(),
        operands: Vec::new(),
        results: Vec::new(),
        fields: op.fields.iter().map(|field| field_shape(field, scope)).collect(),
        regions: op
            .regions
            .iter()
            .map(|part| RegionShape { name: plain_name(&part.ident), arity: part.arity })
            .collect(),
        successors: op
            .successors
            .iter()
            .map(|part| successor_shape(part, &operands, errors))
            .collect(),
    };

    let before = errors.len();
    let mut types = Types { params: &params, fields: &fields, scope, errors };
    for param in &mut op.params {
        let bound = param.bound.as_mut().map_or(Constraint::Any, |bound| types.constraint(bound));
        shape.params.push(bound);
    }
    shape.operands = op.operands.iter_mut().map(|group| types.group(group)).collect();
    shape.results = op.results.iter_mut().map(|group| types.group(group)).collect();
    if errors.len() == before {
        check_params_are_used(op, &shape, errors);
    }
    // Rules get a type that has no parameters from the runtime's inference, as they do what `infer` gives.
    let is_plain = |group: &Group| matches!(&group.ty, TypeExpr::Constraint(set) if scope.plain_types.contains(&set.to_string()));
    let is_open = |group: &Group| {
        matches!(&group.ty, TypeExpr::Constraint(set) if set.exact().is_none()) && !is_plain(group)
    };
    let results = || shape.results.iter();
    shape.has_infer |= results().any(is_plain)
        && results().all(|group| group.arity == Arity::One && !is_open(group));
    if let Some(hook) = op.infer.as_ref().filter(|_| shape.has_segments(&shape.results)) {
        errors.error(hook.span(), "a list of types cannot be divided among several groups of results that vary in size, so this op cannot `infer`");
    }
    check_flags(op, errors);
    check_parts(op, scope, errors);
    shape
}

/// The position of `ident` among the names of some `kind` of thing.
fn find(kind: &str, ident: &Ident, names: &[String], errors: &mut Diagnostics) -> Option<usize> {
    let name = plain_name(ident);
    let position = names.iter().position(|known| *known == name);
    if position.is_none() {
        errors.error(
            ident.span(),
            format!("there is no {kind} `{name}`{}", did_you_mean(&name, names)),
        );
    }
    position
}

fn field_shape(field: &ast::Field, scope: &Scope) -> Field {
    let ty = field.ty.to_string();
    Field {
        name: plain_name(&field.ident),
        text_name: field.text_name.clone(),
        presence: match field.default {
            _ if field.optional => Presence::Optional,
            Some(_) => Presence::Default,
            None => Presence::Required,
        },
        droppable: field.droppable.is_some(),
        enum_index: scope.enums.get(&ty).copied(),
        ty,
    }
}

fn successor_shape(part: &Part, operands: &[String], errors: &mut Diagnostics) -> SuccessorShape {
    let operands =
        part.operands.as_ref().and_then(|group| find("operand", group, operands, errors));
    SuccessorShape { name: plain_name(&part.ident), arity: part.arity, operands }
}

/// Resolves the types in one signature.
struct Types<'a> {
    params: &'a [String],
    fields: &'a [String],
    scope: &'a Scope,
    errors: &'a mut Diagnostics,
}

impl Types<'_> {
    fn group(&mut self, group: &mut ast::Group) -> Group {
        let mut param = |ident| find("type parameter", ident, self.params, self.errors);
        let ty =
            match &mut group.ty {
                GroupType::ElementOf(ident) => param(ident).map(TypeExpr::ElementOf),
                GroupType::BoolLike(ident) => param(ident).map(TypeExpr::BoolLike),
                GroupType::TypeOf(ident) => {
                    find("field", ident, self.fields, self.errors).map(TypeExpr::TypeOf)
                }
                GroupType::Constraint(syntax) => {
                    let text = syntax.to_string();
                    let param = self.params.iter().position(|name| *name == text);
                    Some(param.map_or_else(
                        || TypeExpr::Constraint(self.constraint(syntax)),
                        TypeExpr::Param,
                    ))
                }
            };
        Group {
            name: plain_name(&group.ident),
            arity: group.arity,
            ty: ty.unwrap_or(TypeExpr::Constraint(Constraint::Any)),
        }
    }

    fn constraint(&mut self, syntax: &mut ConstraintSyntax) -> Constraint {
        syntax.resolve(&mut |path| {
            let ident = path.get_ident()?;
            if self.params.contains(&plain_name(ident)) {
                let message = format!(
                    "the type parameter `{ident}` must stand alone, or in `ElementOf` or `BoolLike`"
                );
                self.errors.error(ident.span(), message);
            } else if let Some(advice) = advice_on_non_type(ident, self.scope.keyword(path)) {
                self.errors
                    .error(ident.span(), format!("`{ident}` is not a type of values; {advice}"));
            }
            let module = Ident::new_raw(&plain_name(&self.scope.module), ident.span());
            (self.scope.keyword(path)? == Keyword::Type)
                .then(|| syn::parse_quote_spanned!(ident.span()=> #module::#ident))
        });
        syntax.shape_in(&self.scope.name)
    }
}

/// What was probably meant, if `ident` is known not to be a constraint. `declared` is the item of that name.
fn advice_on_non_type(ident: &Ident, declared: Option<Keyword>) -> Option<&'static str> {
    Some(match (declared, ident.to_string().as_str()) {
        (Some(Keyword::Type), _) => return None,
        (Some(Keyword::Enum | Keyword::Flags | Keyword::Attr), _) | (_, "String" | "Type") => {
            "attributes go in braces"
        }
        (_, "bool") => "the type is `i1`",
        (_, "usize" | "isize") => "the type is `index`",
        (_, "u8" | "u16" | "u32" | "u64" | "u128") => "unsigned types are written as in `ui32`",
        (_, "tensor" | "vector" | "memref") => {
            "try a constraint such as `Tensor<f32>`, and `verify` for its sizes"
        }
        _ => return None,
    })
}

fn check_params_are_used(op: &Op, shape: &OpShape, errors: &mut Diagnostics) {
    for (index, param) in op.params.iter().enumerate() {
        let is_repeat = op.params[..index].iter().any(|earlier| earlier.ident == param.ident);
        if !is_repeat
            && !shape
                .operands
                .iter()
                .chain(&shape.results)
                .any(|group| group.ty == TypeExpr::Param(index))
        {
            errors.error(
                param.ident.span(),
                format!("no operand or result has the type `{}`", param.ident),
            );
        }
    }
}

fn check_flags(op: &Op, errors: &mut Diagnostics) {
    let variable =
        |groups: &[ast::Group]| groups.iter().filter(|group| group.arity != Arity::One).count();
    let has_regions = !op.regions.is_empty();
    for flag in &op.flags {
        let (holds, need) = match flag.to_string().as_str() {
            "commutative" => {
                (op.operands.len() > 1 || variable(&op.operands) > 0, "at least two operands")
            }
            "symbol" => (
                op.fields.iter().any(|field| field.text_name == "sym_name"),
                "the field `sym_name: String`",
            ),
            "same_size" => (
                variable(&op.operands).max(variable(&op.results)) > 1,
                "several variadic or optional groups",
            ),
            "symbol_table" => {
                (matches!(op.regions[..], [Part { arity: Arity::One, .. }]), "exactly one region")
            }
            "isolated" | "graph_region" | "single_block" | "no_terminator" | "default_dialect" => {
                (has_regions, "a region")
            }
            _ => continue,
        };
        if !holds {
            errors.error(flag.span(), format!("an op with `#[{flag}]` needs {need}"));
        }
    }
    if let Some(constant) = &op.constant {
        let is_optional = op.fields.iter().any(|field| field.ident == *constant && field.optional);
        if !op.operands.is_empty()
            || op.results.len() != 1
            || variable(&op.results) > 0
            || has_regions
        {
            errors.error(
                constant.span(),
                "a `#[constant]` op has one result, and no operands or regions",
            );
        } else if is_optional {
            errors.error(constant.span(), "the value of a `#[constant]` op cannot be optional");
        }
    }
    for (hook, name) in [(&op.infer, "infer"), (&op.eval, "eval")] {
        if let Some(hook) = hook.as_ref().filter(|_| op.results.is_empty()) {
            errors.error(hook.span(), format!("an op with no results has nothing to `{name}`"));
        }
    }
}

fn check_parts(op: &Op, scope: &Scope, errors: &mut Diagnostics) {
    for (parts, kind) in [(&op.regions, "regions"), (&op.successors, "successors")] {
        for extra in parts.iter().filter(|part| part.arity != Arity::One).skip(1) {
            errors.error(
                extra.ident.span(),
                format!("only one group of {kind} can be variadic or optional"),
            );
        }
    }
    if let Some(first) = op.successors.first().filter(|_| op.flag("terminator").is_none()) {
        errors.error(first.ident.span(), "an op with successors must be a `#[terminator]`");
    }
    for other in op.parents.iter().chain(&op.implicit_terminator) {
        let ops = scope
            .items
            .iter()
            .filter(|(_, keyword)| *keyword == Keyword::Op)
            .map(|(name, _)| name.clone());
        find("op", other, &ops.collect::<Vec<_>>(), errors);
    }
}

/// The op's format, if it has one.
pub fn check_format(
    op: &Op,
    shape: &OpShape,
    scope: &Scope,
    errors: &mut Diagnostics,
) -> Option<Compiled> {
    // A mistake in the signature would only be reported again.
    let signature_is_sound = errors.is_empty();
    match (&op.format, &op.parse, &op.print) {
        (Some(_), Some(hook), _) | (Some(_), _, Some(hook)) => {
            errors.error(
                hook.span(),
                "this op has a `format`; call Rust from that with `custom<Name>(..)`",
            );
        }
        (None, Some(hook), None) => errors.error(hook.span(), "`parse` needs `print` beside it"),
        (None, None, Some(hook)) => errors.error(hook.span(), "`print` needs `parse` beside it"),
        _ => {}
    }
    let (text, span) = match op.format.as_ref()? {
        Format::Text(text) => (text, text.span()),
        Format::Shared(ident) => {
            let names: Vec<String> =
                scope.formats.iter().map(|(name, _)| plain_name(name)).collect();
            (&scope.formats[find("`const`", ident, &names, errors)?].1, ident.span())
        }
    };
    signature_is_sound.then(|| format::compile(&text.value(), span, shape, errors))?
}
