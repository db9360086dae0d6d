//! Conditionals and loops with regions.

use drr::{At, Group, Int, Op, OpId, Region, RegionId, Rewriter, Value, ValueId};

use super::{ids, select_each};
use crate::scf::{If, IndexSwitch, Yield};

drr::rules! {
    use crate::arith;
    use crate::scf::*;

    /// Ops of `scf` of which it is known which regions run, and how often.
    pub struct Regions;

    rule if_known: op @ If(true) { then: taken } | op @ If(false) { otherwise: taken } => |rw| { inline(rw, op, taken, &[]); };
    rule if_not: op @ If(arith::XOrI(c, true)) { then, otherwise } if !otherwise.is_empty()
        => If(c) { then: otherwise, otherwise: then, ..op };
    rule if_again: op @ If(c) { then, otherwise } if let Some(is_set) = known_in_region(*op, c)
        => { let taken = { if is_set { then.id() } else { otherwise.id() } }; |rw| { inline(rw, op, taken, &[]); } };
    rule if_selects: If(c) { then, otherwise }
        if let Some((yes, no)) = bare_yield(then).zip(bare_yield(otherwise))
        => select_each(c, { ids(yes) }, { ids(no) });
    rule index_switch_known: op @ IndexSwitch(Int(index)) => |rw| { inline_case(rw, op, index); };
    rule execute_one_block: op @ ExecuteRegion { no_inline: None, body } if only_yields(body).is_some()
        => |rw| { inline(rw, op, body, &[]); };

    rule loop_never_runs: For(lower, upper, _, inits) { unsigned }
        if lower == upper || trips(lower, upper, None, unsigned.is_some()) == Some(0) => inits;
    rule loop_only_yields: For(lower, upper, Int(step), inits) { unsigned, body }
        if let Some(values) = bare_yield(body)
        && let Some(outputs) = unchanging(body, &values, inits, trips(lower, upper, Some(step), unsigned.is_some()))
        => { outputs };
    rule loop_runs_once: op @ For(lower, upper, Int(step), inits) { unsigned, body }
        if trips(lower, upper, Some(step), unsigned.is_some()) == Some(1)
        => |rw| { inline(rw, op, body, &[vec![lower], inits].concat()); };
}

/// The terminator of a region that is one block and ends by yielding.
fn only_yields(region: Region<'_>) -> Option<Yield<'_>> {
    Yield::new(region.entry().filter(|_| region.has_one_block())?.last()?)
}

/// What a region yields, if it does nothing else.
fn bare_yield(region: Region<'_>) -> Option<Vec<Value<'_>>> {
    Some(only_yields(region).filter(|end| end.previous().is_none())?.values().collect())
}

/// The value of a condition at `op`, if that stands directly in an `If` on it.
fn known_in_region(op: Op<'_>, condition: Value<'_>) -> Option<bool> {
    let outer = If::new(op.parent()?).filter(|outer| outer.condition() == condition)?;
    Some(op.parent_region()? == outer.then())
}

/// The outputs of a loop that yields `values`, if each is passed on as it came, or comes from outside a loop that runs.
fn unchanging<'a>(
    body: Region<'a>,
    values: &[Value<'a>],
    inits: Group<'a, Value<'a>>,
    trips: Option<u128>,
) -> Option<Vec<Value<'a>>> {
    let output = |(index, value): (usize, &Value<'a>)| {
        if value.parent_region() == body {
            inits.get(index).filter(|_| value.index() == index + 1)
        } else {
            (trips? > 0).then_some(*value)
        }
    };
    values.iter().enumerate().map(output).collect()
}

/// How often a loop runs, if that is known.
fn trips(lower: Value<'_>, upper: Value<'_>, step: Option<Int>, is_unsigned: bool) -> Option<u128> {
    let (lower, upper) = (lower.constant()?.as_int()?, upper.constant()?.as_int()?);
    if if is_unsigned { lower.uge(upper) } else { lower.sge(upper) } {
        return Some(0);
    }
    let step = step.filter(|step| is_unsigned || !step.is_negative())?;
    (upper - lower).udiv_ceil(step).map(Int::to_u128)
}

/// Replaces `op` with one run of a region of at most one block.
fn inline(
    rw: &mut Rewriter<'_, '_>,
    op: OpId,
    region: RegionId,
    arguments: &[ValueId],
) -> Option<()> {
    let Some(block) = rw.region(region).ok()?.entry() else {
        rw.erase_op(op);
        return Some(());
    };
    let parameters: Vec<ValueId> = block.arguments().map(Value::id).collect();
    let ops: Vec<OpId> = block.ops().map(Op::id).collect();
    let (terminator, body) = ops.split_last()?;
    for (parameter, argument) in parameters.into_iter().zip(arguments) {
        rw.replace_all_uses_with(parameter, *argument);
    }
    body.iter().for_each(|inner| rw.move_op(*inner, At::Before(op)));
    let results: Vec<ValueId> = rw.op(*terminator).ok()?.operands().map(Value::id).collect();
    rw.replace_op(op, results);
    Some(())
}

fn inline_case(rw: &mut Rewriter<'_, '_>, op: OpId, index: Int) -> Option<()> {
    let switch = IndexSwitch::new(rw.op(op).ok()?)?;
    let case = switch
        .cases()
        .iter()
        .zip(switch.case_regions())
        .find(|(value, _)| index.to_i64() == Some(**value));
    let region = case.map_or(switch.default(), |(_, region)| region).id();
    inline(rw, op, region, &[])
}
