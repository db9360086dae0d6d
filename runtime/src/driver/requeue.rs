//! Finding the ops at which a rule may match now that something has changed.

use rustc_hash::FxHashSet;

use crate::ir::{Arena, Ix, Node, kinds};
use crate::rewrite::Effects;

/// An op may have only one user if its first so many uses are by one op.
const FEW_USES: usize = 16;

/// An op with more operands could be visited again for each of them, which would take quadratic time.
const FEW_OPERANDS: usize = 16;

/// Working memory, which is empty between passes.
#[derive(Default)]
pub(super) struct Requeuer {
    /// Ops whose users may have to be visited again, each with how many levels of them.
    upward: Vec<(Ix, u32)>,
    /// Those with no levels, which have to come after the others.
    leaves: Vec<Ix>,
    climbed: FxHashSet<Ix>,
    /// Ops with many operands, which wait for the end of the pass.
    deferred: Vec<Ix>,
}

impl Requeuer {
    /// Queues the ops within `reach` of what `effects` lists as changed or thinned.
    #[inline(never)]
    pub(super) fn run(&mut self, arena: &mut Arena, effects: &mut Effects, reach: u32) {
        for holder in effects.changed.drain(..) {
            let is_carrier = arena[holder].kind == kinds::CARRIER;
            self.upward.push((if is_carrier { arena[holder].owner() } else { holder }, reach));
        }
        for value in effects.thinned.drain(..) {
            // A rule may ask whether a value has no user, or one.
            let Some(op) = arena.defining_op(value).some() else { continue };
            if !arena[value].is_used() {
                self.leaves.push(op);
            }
            if arena.result_count(op) > FEW_USES {
                // One more pass costs less than a search of its results for each use that goes.
                effects.restructured = true;
                continue;
            }
            let uses = arena.results(op).flat_map(|result| arena.uses(result));
            let mut users = uses.take(FEW_USES).map(|at| arena.user(at));
            if let Some(user) = users.next().filter(|first| users.all(|user| user == *first)) {
                self.leaves.push(op);
                self.upward.push((user, reach));
            }
        }
        self.upward.extend(self.leaves.drain(..).map(|op| (op, 0)));
        self.climb(arena, effects, 0);
    }

    /// Queues the ops that had to wait, and those within `reach` of them. False if there were none.
    pub(super) fn run_deferred(
        &mut self,
        arena: &mut Arena,
        effects: &mut Effects,
        reach: u32,
    ) -> bool {
        if self.deferred.is_empty() {
            return false;
        }
        self.deferred.sort_unstable_by_key(|op| op.0);
        self.deferred.dedup();
        self.upward.extend(self.deferred.drain(..).map(|op| (op, reach)));
        self.climb(arena, effects, self.upward.len());
        true
    }

    /// Empties `upward` into the queue. Its first `due` entries have waited already.
    #[inline]
    fn climb(&mut self, arena: &mut Arena, effects: &mut Effects, due: usize) {
        // The driver is yet to come to such an op, and to its users.
        let is_ahead = |node: &Node| node.mark == Effects::UNREACHED && !effects.unordered;

        // Breadth first, so that an op is first met with the most levels left.
        let queued = effects.pending.len();
        let mut next = 0;
        while let Some(&(op, levels)) = self.upward.get(next) {
            next += 1;
            let node = &arena[op];
            if !node.is_op() || node.mark == Effects::IGNORED || is_ahead(node) {
                continue;
            }
            if next > due && arena.operand_count(op) > FEW_OPERANDS {
                self.deferred.push(op);
                continue;
            }
            if node.mark == Effects::SETTLED {
                arena[op].mark = Effects::PENDING;
                effects.pending.push(op);
            }
            if let Some(levels) = levels.checked_sub(1) {
                let users = arena
                    .results(op)
                    .flat_map(|result| arena.uses(result))
                    .map(|at| arena.user(at));
                for user in users {
                    if !is_ahead(&arena[user]) && (levels == 0 || self.climbed.insert(user)) {
                        self.upward.push((user, levels));
                    }
                }
            }
        }
        effects.pending[queued..].reverse();
        for (op, _) in self.upward.drain(..).filter(|(_, levels)| *levels > 0) {
            self.climbed.remove(&op);
        }
    }
}
