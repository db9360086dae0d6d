//! Turning a part of a user's program into a sketch, so that its types, constants and fields vary too.

use drr::def::OpDef;
use drr::{AttrId, Op, OpId, Value, ValueId};
use rustc_hash::FxHashMap;

use super::{Hole, Sketch, is_flat};

/// A value that is more ops than this below the root becomes an argument, unless it is a constant.
const MOST_LEVELS: usize = 3;

#[derive(Default)]
struct Tracer {
    sketch: Sketch,
    ops: FxHashMap<OpId, usize>,
    arguments: FxHashMap<ValueId, usize>,
}

/// The sketch of `root` and the ops that feed it.
pub fn around(root: Op<'_>) -> Option<Sketch> {
    let mut tracer = Tracer::default();
    let at = tracer.op(root, declaration(root)?, 0);
    let results = tracer.sketch.ops[at].results.iter().zip(root.results());
    let kept = results.filter(|(_, result)| result.is_used() || !root.is_used());
    let returned = kept.map(|(value, _)| *value).collect();
    Some(Sketch { root: at, returned, ..tracer.sketch })
}

fn declaration(op: Op<'_>) -> Option<&'static OpDef> {
    op.def().filter(|def| is_flat(def))
}

impl Tracer {
    fn op(&mut self, op: Op<'_>, def: &'static OpDef, level: usize) -> usize {
        if let Some(known) = self.ops.get(&op.id()) {
            return *known;
        }
        let group = |index: usize| {
            let members = op.operand_group(index).unwrap_or_default();
            members.filter_map(|at| Some(self.value(op.operand(at)?, level + 1))).collect()
        };
        let operands = (0..def.operands.len()).map(group).collect();
        let mut attributes = Vec::new();
        for (index, field) in def.fields.iter().enumerate() {
            if let Some(hole) = self.sketch.field_hole(def, index) {
                let hole = Hole { example: op.field(index).map(AttrId::from), ..hole };
                attributes.push((field.name.to_owned(), self.sketch.new_hole(hole)));
            }
        }
        let size = |index: usize| op.result_group(index).map_or(0, |group| group.len());
        let sizes = (0..def.results.len()).map(size).collect();
        let at = self.sketch.add_declared(op.context(), def, operands, sizes, attributes);
        self.ops.insert(op.id(), at);
        at
    }

    fn value(&mut self, value: Value<'_>, level: usize) -> usize {
        let is_kept =
            |def: &&OpDef| def.constant.is_some() || (def.eval.is_some() && level <= MOST_LEVELS);
        match value.defining_op().and_then(|op| Some((op, declaration(op).filter(is_kept)?))) {
            Some((op, def)) => {
                let at = self.op(op, def, level);
                self.sketch.ops[at].results[value.index()]
            }
            None => *self.arguments.entry(value.id()).or_insert_with(|| self.sketch.new_argument()),
        }
    }
}
