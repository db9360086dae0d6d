//! Branches between blocks.

use drr::{AttrId, Attribute, Block, Builder, Op, OpId, Value, ValueId};

use super::{ids, select_each};
use crate::cf::{Br, CondBr, Switch};

drr::rules! {
    use crate::cf::*;

    /// Branches and assertions of `cf` whose outcome is known.
    pub struct Branches;

    rule assert_true: Assert(true) => erase;
    rule branch_known: CondBr(true, arguments, _) { on_true: dest } | CondBr(false, _, arguments) { on_false: dest }
        => Br(arguments) { dest };
    rule branch_same: CondBr(_, arguments, arguments) { on_true: dest, on_false: dest } => Br(arguments) { dest };
    rule branch_selects: CondBr(c, yes, no) { on_true: dest, on_false: dest }
        if dest.predecessors().nth(2).is_none() => { let chosen = select_each(c, yes, no); Br([..chosen]) { dest } };
    rule branch_again_true: op @ CondBr(c, arguments, _) { on_true: dest }
        if known_on_entry(*op, c) == Some(true) => Br(arguments) { dest };
    rule branch_again_false: op @ CondBr(c, _, arguments) { on_false: dest }
        if known_on_entry(*op, c) == Some(false) => Br(arguments) { dest };
    rule branch_skips_jumps: op @ CondBr(..) => { skip_jumps(op); erase };

    rule switch_known: op @ Switch(Const(flag), _, _) => { branch_to_case(op, { Some(flag.id()) }); erase };
    rule switch_same: op @ Switch(..) if always_takes_default(op) => { branch_to_case(op, { None::<AttrId> }); erase };
}

/// The value of a condition at `op`, if the only way into its block is a branch on it.
fn known_on_entry(op: Op<'_>, condition: Value<'_>) -> Option<bool> {
    let block = op.block()?;
    let mut sources = block.predecessors();
    let source = sources.next().filter(|source| *source != block && sources.next().is_none())?;
    let branch = CondBr::new(source.last()?).filter(|branch| branch.condition() == condition)?;
    Some(branch.on_true() == block)
}

/// Builds the branch that goes straight to where the jumps after `op` lead, if there are any.
fn skip_jumps(builder: &mut Builder<'_, '_>, op: OpId) -> Option<()> {
    let (cx, op) = (builder.context(), CondBr::new(builder.op(op).ok()?)?);
    let edges =
        [(op.on_true(), ids(op.true_arguments())), (op.on_false(), ids(op.false_arguments()))];
    let shorter = edges.each_ref().map(|(block, arguments)| past_jump(*block, arguments));
    shorter.iter().flatten().next()?;
    let [(on_true, yes), (on_false, no)] =
        [0, 1].map(|edge| shorter[edge].as_ref().unwrap_or(&edges[edge]));
    let mut branch = CondBr::build(cx, op.condition(), yes, no, *on_true, *on_false);
    if let Some(weights) = op.attr("branch_weights") {
        branch = branch.attr("branch_weights", weights);
    }
    builder.build(branch);
    Some(())
}

/// Where a block that only jumps leads, and with which arguments. A jump to another such block may be part of a loop.
fn past_jump<'a>(block: Block<'a>, arguments: &[ValueId]) -> Option<(Block<'a>, Vec<ValueId>)> {
    let only_jump = |block: Block<'a>| Br::new(block.first()?);
    let jump = only_jump(block).filter(|jump| only_jump(jump.dest()).is_none())?;
    if block.arguments().flat_map(Value::users).any(|user| user != *jump) {
        return None;
    }
    let passed = |value: Value<'a>| {
        if value.block() == block {
            arguments.get(value.index()).copied()
        } else {
            Some(value.id())
        }
    };
    Some((jump.dest(), jump.arguments().map(passed).collect::<Option<_>>()?))
}

fn always_takes_default(op: Switch<'_>) -> bool {
    op.cases()
        .all(|(_, block, arguments)| block == op.default() && op.default_arguments().eq(arguments))
}

/// Builds the branch to the case with that value, or else to the default.
fn branch_to_case(builder: &mut Builder<'_, '_>, op: OpId, flag: Option<AttrId>) -> Option<()> {
    let op = Switch::new(builder.op(op).ok()?)?;
    let is_taken = |value: &Attribute<'_>| Some(value.id()) == flag;
    let (block, arguments) = match op.cases().find(|(value, ..)| is_taken(value)) {
        Some((_, block, arguments)) => (block, arguments),
        None => (op.default(), op.default_arguments().collect()),
    };
    let branch = Br::build(builder.context(), &ids(arguments), block);
    builder.build(branch);
    Some(())
}
