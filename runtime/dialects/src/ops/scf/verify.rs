//! What the signatures of `scf` cannot say.

use std::collections::HashSet;
use std::iter::{empty, once, repeat_n};

use drr::def::OpDef;
use drr::{Attribute, DYNAMIC, Op, Region, Type, TypeId, Value};

use super::scf::*;
use crate::ops::checks::{Verdict, require, same_types, types};

pub fn type_ids<'a>(values: impl Iterator<Item = Value<'a>>) -> Vec<TypeId> {
    values.map(|value| value.ty().id()).collect()
}

/// Checks that a region has a block, with arguments of these types.
fn takes<'a>(
    name: &str,
    region: Region<'a>,
    expected: impl Iterator<Item = Type<'a>> + Clone,
) -> Verdict {
    let block = region.entry().ok_or_else(|| format!("needs a block in {name}"))?;
    same_types(
        (&format!("the arguments of {name}"), types(block.arguments())),
        ("what it is given", expected),
    )
}

/// The last op of a region's only block, which must be a `def`.
fn ends_in<'a>(name: &str, region: Region<'a>, def: &'static OpDef) -> Result<Op<'a>, String> {
    let last = region.entry().and_then(|block| block.last()).filter(|last| last.def() == Some(def));
    last.ok_or_else(|| format!("needs {name} to end in '{}'", def.name))
}

/// Checks a region that takes nothing and yields the op's results.
fn branch(name: &str, region: Region<'_>) -> Verdict {
    takes(name, region, empty())?;
    ends_in(name, region, Yield::DEF).map(drop)
}

fn results_match<'a>(
    op: Op<'a>,
    name: &str,
    values: impl Iterator<Item = Value<'a>> + Clone,
) -> Verdict {
    same_types(("its results", types(op.results())), (name, types(values)))
}

fn indices(op: Op<'_>, count: usize) -> impl Iterator<Item = Type<'_>> + Clone {
    repeat_n(op.context().ty(TypeId::INDEX), count)
}

pub fn for_loop(op: For<'_>) -> Verdict {
    results_match(*op, "its initial values", op.inits())?;
    takes("its body", op.body(), once(op.lower().ty()).chain(types(op.inits())))?;
    ends_in("its body", op.body(), Yield::DEF).map(drop)
}

pub fn while_loop(op: While<'_>) -> Verdict {
    takes("`before`", op.before(), types(op.inits()))?;
    takes("`after`", op.after(), types(op.results()))?;
    ends_in("`after`", op.after(), Yield::DEF)?;
    let condition = ends_in("`before`", op.before(), Condition::DEF)?;
    results_match(*op, "the values of its condition", condition.operands().skip(1))
}

pub fn yielded(op: Yield<'_>) -> Verdict {
    let Some(parent) = op.parent() else { return Ok(()) };
    let operands = ("its operands", types(op.values()));
    match While::new(parent) {
        Some(parent) => same_types(operands, ("the loop's initial values", types(parent.inits()))),
        None => same_types(operands, ("the results of the op around it", types(parent.results()))),
    }
}

pub fn conditional(op: If<'_>) -> Verdict {
    branch("`then`", op.then())?;
    match op.otherwise().is_empty() {
        true => require(op.results().len() == 0, "has results, so it needs an `else` block"),
        false => branch("`else`", op.otherwise()),
    }
}

pub fn index_switch(op: IndexSwitch<'_>) -> Verdict {
    require(op.cases().len() == op.case_regions().len(), "needs one region for each case")?;
    let mut seen = HashSet::new();
    if let Some(repeated) = op.cases().iter().find(|case| !seen.insert(**case)) {
        return Err(format!("has the case {repeated} twice"));
    }
    op.regions().try_for_each(|region| branch("each region", region))
}

pub fn execute_region(op: ExecuteRegion<'_>) -> Verdict {
    takes("its body", op.body(), empty())
}

pub fn parallel(op: Parallel<'_>) -> Verdict {
    let rank = op.step().len();
    require(rank > 0, "needs at least one loop")?;
    require(
        op.lower().len() == rank && op.upper().len() == rank,
        "needs two bounds and a step for each loop",
    )?;
    let mut constant_steps = op.step().filter_map(Value::constant).filter_map(Attribute::as_i64);
    require(constant_steps.all(|step| step > 0), "needs steps that are positive")?;
    results_match(*op, "its initial values", op.inits())?;
    takes("its body", op.body(), indices(*op, rank))?;
    results_match(
        *op,
        "the reduced values",
        ends_in("its body", op.body(), Reduce::DEF)?.operands(),
    )
}

pub fn reduce(op: Reduce<'_>) -> Verdict {
    require(op.values().len() == op.reductions().len(), "needs one region for each operand")?;
    op.values().zip(op.reductions()).try_for_each(|(value, region)| {
        takes("a reduction", region, repeat_n(value.ty(), 2))?;
        ends_in("a reduction", region, ReduceReturn::DEF).map(drop)
    })
}

pub fn reduce_return(op: ReduceReturn<'_>) -> Verdict {
    let combined = op.block().and_then(|block| block.argument(0));
    same_types(
        ("its operand", types(op.operands())),
        ("the values that it combines", types(combined.into_iter())),
    )
}

pub fn forall(op: Forall<'_>) -> Verdict {
    let rank = op.static_upper_bound().len();
    let lists = [
        (op.static_lower_bound(), op.lower().len()),
        (op.static_upper_bound(), op.upper().len()),
        (op.static_step(), op.step().len()),
    ];
    for (list, operands) in lists {
        require(list.len() == rank, "needs two bounds and a step for each loop")?;
        let dynamic = list.iter().filter(|&&entry| entry == DYNAMIC).count();
        require(
            dynamic == operands,
            "needs one operand for each bound or step that is not static",
        )?;
    }
    require(
        op.mapping().is_none_or(|mapping| mapping.is_empty() || mapping.len() >= rank),
        "needs a mapping for each loop",
    )?;
    results_match(*op, "its shared tensors", op.shared())?;
    takes("its body", op.body(), indices(*op, rank).chain(types(op.shared())))?;
    ends_in("its body", op.body(), InParallel::DEF).map(drop)
}

pub fn in_parallel(op: InParallel<'_>) -> Verdict {
    takes("its body", op.body(), empty())
}
