//! Checking that a rewrite's new branches leave every use dominated by its definition.
//!
//! A new edge takes dominance only from the blocks that it *bypasses*: those that dominated its target and do not
//! dominate its source. So only their values are followed, from each use back to its definition. If that leaves any
//! doubt, the region is searched.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dominance::Dominance;
use super::validation::{Objection, Verdict};
use super::{Machine, Refusal};
use crate::Region;
use crate::ir::Ix;

impl Machine<'_> {
    /// This has to be the last check, since what it leaves in `dominance` holds only after the commit.
    pub(super) fn check_new_branches(&mut self) -> Verdict {
        let is_branch = |op: &Ix| self.arena().successors(*op).len() > 0 && !self.is_doomed(*op);
        let branches: Vec<Ix> =
            self.drafts.iter().copied().chain(self.moved_ops()).filter(is_branch).collect();
        if branches.is_empty() {
            return Ok(());
        }
        let mut dominance = std::mem::take(&mut self.dominance);
        let replacements = self.requests.replacements.iter();
        let sources: FxHashSet<Ix> =
            replacements.map(|it| self.arena().defining_block(it.new)).collect();
        let offender = branches.into_iter().find_map(|branch| {
            let region = self.op_at(branch).parent_region()?;
            // The uses that a replacement will get are not there to be followed yet.
            let live =
                |block| self.live_blocks(region, block).filter(|_| !sources.contains(&block));
            if self.is_harmless(&mut dominance, region, branch, live) {
                return None;
            }
            self.first_undominated_in(&mut dominance, region)
        });
        match offender {
            Some(user) => return Err(Objection::Unfit(Refusal::NotDominated(self.name(user)))),
            None => self.dominance = dominance,
        }
        Ok(())
    }

    /// Whether all blocks that a branch bypasses are sure to dominate the uses of their values still.
    fn is_harmless(
        &self,
        dominance: &mut Dominance,
        region: Region<'_>,
        branch: Ix,
        live: impl Fn(Ix) -> Option<FxHashSet<Ix>>,
    ) -> bool {
        let arena = self.arena();
        let from = arena.cold(branch).block;
        let last = arena[from].prev;
        let was_there = |op: &Ix| *op == self.root && self.moved_ops().is_empty();
        let old: FxHashSet<Ix> =
            Some(last).filter(was_there).into_iter().flat_map(|op| arena.successors(op)).collect();
        let mut new = arena.successors(branch).filter(|to| !old.contains(to)).peekable();
        if new.peek().is_none() {
            return true;
        }
        dominance.forget_branches();
        // Skipping a block that only jumps is common, and needs no dominator tree.
        let jumps: FxHashMap<Ix, Ix> = (old.iter().map(|block| (arena[*block].next, *block)))
            .filter(|(first, _)| arena.successors(*first).len() == 1)
            .filter(|(first, _)| !self.drafts.contains(first))
            .map(|(jump, block)| (arena.successor(jump, 0), block))
            .collect();
        let is_closed = |block: &&Ix| live(**block).is_some_and(|blocks| blocks.is_empty());
        new.all(|to| match jumps.get(&to).filter(is_closed) {
            Some(block) => {
                dominance.bypass(region, *block);
                true
            }
            None => dominance.add_edge(region, from, to, &live),
        })
    }

    /// The other blocks at whose start a value of `block` is still needed. `None` if the entry is one of them.
    fn live_blocks(&self, region: Region<'_>, block: Ix) -> Option<FxHashSet<Ix>> {
        let (arena, view) = (self.arena(), |block| self.op_at(self.root).block_at(block));
        let home = |user: Ix| {
            let around = std::iter::successors(Some(user), |op| arena.parent_op(*op));
            around.map(|op| arena.cold(op).block).find(|it| view(*it).region() == region)
        };
        let results = arena.ops(block).flat_map(|op| arena.results(op));
        let values = arena.block(block).arguments.iter().copied().chain(results);
        let uses = values.flat_map(|value| arena.uses(value));
        let mut pending: Vec<Ix> =
            uses.filter_map(|at| home(arena.user(at))).filter(|it| *it != block).collect();
        let mut live = FxHashSet::default();
        while let Some(next) = pending.pop() {
            if view(next).is_entry() {
                return None;
            }
            if next != block && live.insert(next) {
                pending.extend(view(next).predecessors().map(|it| it.ix));
            }
        }
        Some(live)
    }

    /// An op that, after the commit, would use a value of `region` which does not dominate it.
    fn first_undominated_in(&self, dominance: &mut Dominance, region: Region<'_>) -> Option<Ix> {
        let arena = self.arena();
        let mut nodes = arena.with_nested(&dominance.start_afresh(region)).into_iter();
        nodes.find(|&user| {
            let values = arena.operands(user).map(|it| self.replacement(it).unwrap_or(it));
            let mut own =
                values.map(|it| self.value_at(it)).filter(|it| it.parent_region() == region);
            arena[user].is_op()
                && !self.is_doomed(user)
                && !own.all(|value| dominance.dominates(value, self.op_at(user)))
        })
    }
}
