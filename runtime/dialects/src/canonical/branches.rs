//! Branches between blocks.

use drr::{AttrId, Attribute, Builder, OpId, Value, ValueId};

use crate::cf::{Br, Switch};

drr::rules! {
    use crate::cf::*;

    /// Branches and assertions of `cf` whose outcome is known.
    pub struct Branches;

    rule assert_true: Assert(true) => erase;
    rule branch_known: CondBr(true, arguments, _) { on_true: dest } | CondBr(false, _, arguments) { on_false: dest }
        => Br(arguments) { dest };
    rule branch_same: CondBr(_, arguments, arguments) { on_true: dest, on_false: dest } => Br(arguments) { dest };

    rule switch_known: op @ Switch(Const(flag), _, _) => { branch_to_case(op, { Some(flag.id()) }); erase };
    rule switch_same: op @ Switch(..) if always_takes_default(op) => { branch_to_case(op, { None }); erase };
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
    let arguments: Vec<ValueId> = arguments.into_iter().map(Value::id).collect();
    let branch = Br::build(builder.context(), &arguments, block);
    builder.build(branch);
    Some(())
}
