//! Calls, and the casts that stand between dialects.

use drr::{Op, Value};

drr::rules! {
    use crate::func::*;

    /// Calls of a known function, and unrealised casts that cancel.
    pub struct Calls;

    rule call_known: op @ CallIndirect(Constant { value }, arguments) => Call(arguments) { callee: value, ..op };

    rule cast_to_same: op @ "builtin.unrealized_conversion_cast"(inputs @ ..) if gives_types_of(op, inputs) => inputs;
    rule cast_back: op @ "builtin.unrealized_conversion_cast"(inputs @ ..)
        if let Some(source) = inputs.first().and_then(Value::defining_op)
        && source.name() == op.name()
        && source.results().eq(inputs)
        && gives_types_of(op, source.operands())
        && let originals = super::ids(source.operands())
        => originals;
}

fn gives_types_of<'a>(op: Op<'a>, values: impl IntoIterator<Item = Value<'a>>) -> bool {
    op.results().map(Value::ty).eq(values.into_iter().map(Value::ty))
}
