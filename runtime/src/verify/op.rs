//! What can be checked of one op by itself, against its declaration.

use std::ops::Range;

use super::{Place, Problem};
use crate::def::{Arity, Bindings, GroupDef, OpDef, TypeRule, compatible, type_of_field};
use crate::{Op, Type, Value};

/// Checks a declared op against its declaration, and runs its `verify` function. An undeclared op always passes.
///
/// What involves other ops, such as dominance, is left to [`Module::verify`](crate::Module::verify).
///
/// # Errors
/// The first thing found wrong.
pub fn check_op(op: Op<'_>) -> Result<(), Problem> {
    let Some(def) = op.def() else { return Ok(()) };
    if is_plainly_uniform(op, def) || is_plain_constant(op, def) {
        check_fields(op, def)?;
    } else {
        check_parts(op, def)?;
        check_types(op, def)?;
    }
    if !def.successors.is_empty() {
        check_successor_arguments(op, def)?;
    }
    if def.single_block
        && let Some(index) = op.regions().position(|region| region.blocks().nth(1).is_some())
    {
        return Err(Problem::SeveralBlocks(index));
    }
    if !def.parents.is_empty()
        && !op.parent().is_some_and(|parent| def.parents.contains(&parent.name()))
    {
        return Err(Problem::Parent(format!("'{}'", def.parents.join("' or '"))));
    }
    if def.symbol {
        check_symbol(op)?;
    }
    def.verify.map_or(Ok(()), |verify| verify(op).map_err(Problem::Custom))
}

/// A short cut for the commonest ops. If it says no, the op may still be valid.
#[inline]
fn is_plainly_uniform(op: Op<'_>, def: &OpDef) -> bool {
    let (true, [bound], Some(result)) = (def.uniform, def.params, op.result(0)) else {
        return false;
    };
    let (ty, mut operands) = (result.ty(), op.operands());
    operands.len() == def.operands.len()
        && operands.all(|operand| operand.ty() == ty)
        && (op.results().len(), op.regions().len(), op.successors().len()) == (1, 0, 0)
        && (bound.accepts)(ty)
}

/// The same for an op whose one result has the type of its value, and that has no other parts.
#[inline]
fn is_plain_constant(op: Op<'_>, def: &OpDef) -> bool {
    let [GroupDef { arity: Arity::One, ty: TypeRule::TypeOf(field), .. }] = *def.results else {
        return false;
    };
    let node = &op.arena[op.ix];
    (def.operands.is_empty() && def.regions.is_empty() && def.successors.is_empty())
        && (node.is_plain() && op.operand(0).is_none())
        && op.field(field).and_then(type_of_field).is_some_and(|ty| ty == node.ty)
}

/// Checks the signature of an op that may have no results yet.
pub(crate) fn check_inputs(op: Op<'_>, def: &OpDef) -> Result<(), Problem> {
    check_parts(op, def)?;
    check_operand_types(op, def, &mut Bindings::new(def))
}

#[inline]
fn check_fields(op: Op<'_>, def: &OpDef) -> Result<(), Problem> {
    if def.fields.is_empty() {
        return Ok(());
    }
    let defaults = op.context().registry().defaults(op.kind());
    for (index, (field, default)) in def.fields.iter().zip(defaults).enumerate() {
        match op.field(index) {
            Some(attr) if Some(attr.id()) == *default => {}
            Some(attr) if !(field.accepts)(attr) => {
                return Err(Problem::FieldType {
                    name: field.name,
                    expected: field.text,
                    found: attr.to_string(),
                });
            }
            None if !field.optional && Some(index) != def.result_segments => {
                return Err(Problem::MissingField(field.name));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Checks the fields, and the number of operands, regions and successors.
#[inline]
pub(crate) fn check_parts(op: Op<'_>, def: &OpDef) -> Result<(), Problem> {
    check_fields(op, def)?;
    if def.operand_ranges(op).is_none() {
        return Err(wrong_groups(
            "operand",
            def,
            def.operands,
            def.operand_segments,
            op.operands().len(),
        ));
    }
    if def.region_ranges(op).is_none() {
        return Err(wrong_count(
            "region",
            def.regions.iter().map(|group| group.arity),
            op.regions().len(),
        ));
    }
    if def.successor_ranges(op).is_none() {
        return Err(wrong_count(
            "successor",
            def.successors.iter().map(|group| group.arity),
            op.successors().len(),
        ));
    }
    Ok(())
}

#[cold]
fn wrong_groups(
    what: &'static str,
    def: &OpDef,
    groups: &[GroupDef],
    segments: Option<usize>,
    found: usize,
) -> Problem {
    match segments.and_then(|index| def.fields.get(index)) {
        Some(field) => Problem::Segments { what, field: field.name, groups: groups.len(), found },
        None => wrong_count(what, groups.iter().map(|group| group.arity), found),
    }
}

#[cold]
fn wrong_count(what: &str, arities: impl Iterator<Item = Arity> + Clone, found: usize) -> Problem {
    let count = |wanted| arities.clone().filter(|arity| *arity == wanted).count();
    let least = count(Arity::One);
    let noun = if least == 1 { what.to_owned() } else { format!("{what}s") };
    let expected = match (count(Arity::Optional), count(Arity::Variadic)) {
        (0, 0) => format!("{least} {noun}"),
        (0, 1) => format!("at least {least} {noun}"),
        (optional, 0) => format!("{least} or {} {what}s", least + optional),
        (optional, variadic) => {
            format!("{least} {noun} and {} groups of one size", optional + variadic)
        }
    };
    Problem::Count { expected, found }
}

/// Calls `visit` on each value, with its group and its position.
#[inline]
fn for_each_value<'a>(
    groups: &'static [GroupDef],
    ranges: impl Iterator<Item = Range<usize>>,
    mut values: impl Iterator<Item = Value<'a>>,
    mut visit: impl FnMut(&'static GroupDef, usize, Type<'a>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    for (group, range) in groups.iter().zip(ranges) {
        range.zip(&mut values).try_for_each(|(index, value)| visit(group, index, value.ty()))?;
    }
    Ok(())
}

#[inline]
fn check_operand_types(op: Op<'_>, def: &OpDef, bindings: &mut Bindings) -> Result<(), Problem> {
    let Some(ranges) = def.operand_ranges(op) else { return Ok(()) };
    for_each_value(def.operands, ranges, op.operands(), |group, index, ty| {
        check_type(
            op,
            def,
            bindings,
            &group.ty,
            ty,
            Place { what: "operand", index, group: group.name },
        )
    })
}

#[inline]
fn check_types(op: Op<'_>, def: &OpDef) -> Result<(), Problem> {
    let Some(results) = def.result_ranges(op) else {
        return Err(wrong_groups(
            "result",
            def,
            def.results,
            def.result_segments,
            op.results().len(),
        ));
    };
    let mut bindings = Bindings::new(def);
    // A derived type may come before the value that binds its parameter, and is then checked in a second pass.
    let is_derived =
        |group: &GroupDef| matches!(group.ty, TypeRule::ElementOf(_) | TypeRule::BoolLike(_));
    for _ in 0..=usize::from(def.operands.iter().chain(def.results).any(is_derived)) {
        check_operand_types(op, def, &mut bindings)?;
        for_each_value(def.results, results.clone(), op.results(), |group, index, ty| {
            check_type(
                op,
                def,
                &mut bindings,
                &group.ty,
                ty,
                Place { what: "result", index, group: group.name },
            )
        })?;
    }
    Ok(())
}

#[inline]
fn check_type(
    op: Op<'_>,
    def: &OpDef,
    bindings: &mut Bindings,
    rule: &TypeRule,
    ty: Type<'_>,
    place: Place,
) -> Result<(), Problem> {
    let mismatch = |expected: &dyn ToString| Problem::Type {
        place,
        expected: expected.to_string(),
        found: ty.to_string(),
    };
    // Asking a set is cheaper than making its only type.
    if matches!(rule, TypeRule::In(set) if set.exact.is_none() && set.only.is_some() && (set.accepts)(ty))
    {
        return Ok(());
    }
    let implied = bindings.implied(op.context(), def, rule, |index| op.field(index));
    if implied == Some(ty) {
        return Ok(());
    }
    let set = match rule {
        TypeRule::In(set) => Some(set),
        TypeRule::Param(index) => def.params.get(*index),
        _ => None,
    };
    if let Some(set) = set.filter(|set| !(set.accepts)(ty)) {
        return Err(mismatch(&set.text));
    }
    match (implied, rule) {
        (Some(implied), _) if !compatible(def, implied, ty) => return Err(mismatch(&implied)),
        (None, TypeRule::TypeOf(index)) => {
            if let Some((field, attr)) = def.fields.get(*index).zip(op.field(*index)) {
                return Err(Problem::FieldType {
                    name: field.name,
                    expected: "Typed",
                    found: attr.to_string(),
                });
            }
        }
        _ => bindings.bind(rule, ty.id()),
    }
    Ok(())
}

fn check_successor_arguments(op: Op<'_>, def: &OpDef) -> Result<(), Problem> {
    for (group, range) in def.successors.iter().zip(def.successor_ranges(op).into_iter().flatten())
    {
        let Some(operands) = group.operands.and_then(|operands| op.operand_group(operands)) else {
            continue;
        };
        let passed = op.operands().skip(operands.start).take(operands.len()).map(Value::ty);
        for (index, block) in op.successors().enumerate().skip(range.start).take(range.len()) {
            let expected = block.arguments().map(Value::ty);
            if passed.len() != expected.len()
                || !passed.clone().zip(expected.clone()).all(|(a, b)| compatible(def, a, b))
            {
                return Err(Problem::SuccessorArguments {
                    index,
                    passed: list(passed),
                    expected: list(expected),
                });
            }
        }
    }
    Ok(())
}

fn list<'a>(types: impl Iterator<Item = Type<'a>>) -> String {
    types.map(|ty| ty.to_string()).collect::<Vec<_>>().join(", ")
}

fn check_symbol(op: Op<'_>) -> Result<(), Problem> {
    if op.symbol_name().is_none() {
        return Ok(());
    }
    match op.attr("sym_visibility") {
        Some(attr) if !matches!(attr.as_str(), Some("public" | "private" | "nested")) => {
            Err(Problem::Visibility(attr.to_string()))
        }
        _ if op.parent().and_then(Op::def).is_some_and(|parent| !parent.symbol_table) => {
            Err(Problem::SymbolOutsideTable)
        }
        _ => Ok(()),
    }
}
