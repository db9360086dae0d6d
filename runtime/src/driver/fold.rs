//! What `Greedy::fold` does to ops: computing constants, and merging equal ones.

use drr_compiler::Word;
use drr_compiler::pattern::Checks;
use rustc_hash::{FxHashMap, FxHashSet};

use super::worker::Worker;
use crate::inspect::{Cause, Watch};
use crate::ir::{Flags, Handle, Ix};
use crate::rewrite::Machine;
use crate::{AttrId, TypeId, eval};

/// The block that constants gather in, and all that a constant without an `Extra` consists of.
type Identity = (Ix, Word, TypeId, Option<AttrId>, Option<AttrId>);

/// The constants that stand at the start of their function.
#[derive(Default)]
pub(super) struct Constants {
    by_value: FxHashMap<Identity, Handle>,
    leading: FxHashSet<Handle>,
}

impl Constants {
    pub(super) fn clear(&mut self) {
        // Clearing takes time in the capacity, which one large function could leave for many small ones.
        if self.leading.capacity() > 4 * self.leading.len().max(16) {
            *self = Constants::default();
        }
        self.by_value.clear();
        self.leading.clear();
    }
}

impl<W: Watch> Worker<'_, W> {
    /// Whether the op is gone.
    #[inline(never)]
    pub(super) fn fold(&mut self, op: Ix) -> bool {
        self.machine.start(op);
        if self.machine.arena()[op].flags.has(Flags::CONSTANT) {
            return self.watched(op, Cause::Repeated, |this| this.merge_constant(op));
        }
        let folded = self.watched(op, Cause::Folded, |this| {
            replace_with_constants(&mut this.machine, op).is_some() || !this.machine.roll_back()
        });
        self.report.folded += u64::from(folded);
        folded
    }

    fn merge_constant(&mut self, op: Ix) -> bool {
        let arena = self.machine.arena();
        let node = &arena[op];
        if node.flags.has(Flags::EXTRA)
            || !node.flags.has(Flags::PURE)
            || arena.operand_count(op) > 0
        {
            return false;
        }
        let Some(home) = gathering_block(&self.machine, op) else { return false };
        let identity = |op: Ix| {
            (home, arena[op].kind, arena[op].ty, arena[op].field, arena.cold(op).attributes)
        };
        let known =
            self.constants.by_value.get(&identity(op)).and_then(|known| arena.resolve(*known).ok());
        // A rule may have edited or moved the known one since.
        let is_leading = |op: Ix| {
            arena.cold(op).block == home && self.constants.leading.contains(&arena.handle(op))
        };
        match known.filter(|known| identity(*known) == identity(op) && is_leading(*known)) {
            Some(known) if known == op => false,
            Some(known) => {
                self.report.removed += 1;
                self.machine.replace_root(op.0, known.0)
            }
            None => {
                let (before, first) = (arena[op].prev, arena[home].next);
                let in_place = before == home || is_leading(before);
                self.constants.by_value.insert(identity(op), arena.handle(op));
                self.constants.leading.insert(arena.handle(op));
                if !in_place {
                    self.machine.move_op(op, first);
                    self.report.tidied += 1;
                }
                false
            }
        }
    }
}

/// The entry block of the nearest region around `op` that may be isolated.
fn gathering_block(machine: &Machine<'_>, op: Ix) -> Option<Ix> {
    let (arena, block) = (machine.arena(), machine.arena().cold(op).block);
    if let Some(body) = arena.block(block).region.filter(|region| arena.is_body(*region)) {
        return Some(arena.region(body).first);
    }
    let mut regions = std::iter::successors(machine.op_at(op).parent_region(), |region| {
        region.op().parent_region()
    });
    Some(regions.find(|region| region.op().def().is_none_or(|def| def.isolated))?.entry()?.ix)
}

fn replace_with_constants(machine: &mut Machine<'_>, op: Ix) -> Option<()> {
    let view = machine.op_at(op);
    let values = eval::fold(view).filter(|_| view.is_pure())?;
    let kind = match view.def()?.dialect.constants {
        Some(def) => machine.cx.registry().kind_of(def)?,
        None => view.operand(0)?.defining_op()?.kind(),
    };
    let (loc, mut list) = (machine.location(op.0), machine.empty_list());
    for (index, value) in (0..).zip(values) {
        let ty = machine.type_of(machine.result(op.0, index));
        let constant = machine.build_constant(kind.raw(), loc, value.raw(), ty)?;
        list = machine.push(list, constant);
    }
    // New constants fit anywhere, so if the op has no other parts there is nothing left to check.
    if machine.arena()[op].is_plain() {
        return machine.replace_root(op.0, machine.item(list, 0)).then_some(());
    }
    machine.replace(op.0, list);
    machine.commit(Checks::default().0).then_some(())
}
