//! What must hold of the root wherever a matcher has got to, as keys for the driver's index.

use drr::{Block, BlockId, Op, Value, ValueId};
use drr_compiler::pattern::ConstId;
use drr_compiler::summary::{Path, Probe, Question, Variant};
use rustc_hash::FxHashMap;

use super::super::opens_ir;

/// More keys than this would rule out few more rules.
const MAX_KEYS: usize = 12;

#[derive(Default)]
pub(super) struct Facts {
    /// For each op and value that lies a known way below the root, that way.
    paths: FxHashMap<ValueId, Path>,
    /// For each type and attribute of those, how the index asks for it.
    probes: FxHashMap<ValueId, Probe>,
    /// The keys that hold on every way into a block that has been seen so far.
    keys: FxHashMap<BlockId, Variant>,
    /// How many defining ops were followed to get to each value.
    depths: FxHashMap<ValueId, u32>,
    pub(super) reach: u32,
    pub(super) looks_around: bool,
}

impl Facts {
    pub(super) fn start(&mut self, root: Value<'_>) {
        self.paths.insert(root.id(), Path::ROOT);
    }

    /// Notes that `result` is computed from the operands of `op`, by going down that many levels.
    pub(super) fn descend(&mut self, op: Op<'_>, result: Value<'_>, levels: u32) {
        let depth =
            op.operands().filter_map(|operand| self.depths.get(&operand.id())).max().unwrap_or(&0)
                + levels;
        if depth > 0 {
            self.depths.insert(result.id(), depth);
            self.reach = self.reach.max(depth);
        }
    }

    pub(super) fn call(&mut self, native: Op<'_>) {
        self.looks_around |= native.operands().any(opens_ir);
    }

    /// Notes the way to `result`, if that to `from` is known and `step` leads on from it.
    pub(super) fn step(
        &mut self,
        from: Value<'_>,
        result: Value<'_>,
        step: impl FnOnce(Path) -> Option<Path>,
    ) {
        if let Some(path) = self.paths.get(&from.id()).copied().and_then(step) {
            self.paths.insert(result.id(), path);
        }
    }

    /// Notes that `result` is the answer to a question about `from`.
    pub(super) fn ask(&mut self, from: Value<'_>, result: Value<'_>, question: Question) {
        if let Some(path) = self.paths.get(&from.id()) {
            self.probes.insert(result.id(), (*path, question));
        }
    }

    /// The keys that hold in the block of `op`.
    pub(super) fn at(&self, op: Op<'_>) -> Variant {
        op.block().and_then(|block| self.keys.get(&block.id())).cloned().unwrap_or_default()
    }

    /// Notes a way from `op` to a block, which is taken only if its first operand, or its name, is `answer`.
    pub(super) fn branch(&mut self, op: Op<'_>, to: Block<'_>, answer: Option<ConstId>) {
        let mut keys = self.at(op);
        let probe = op.operand(0).and_then(|subject| {
            let kind = self.paths.get(&subject.id()).map(|path| (*path, Question::Kind));
            kind.or_else(|| self.probes.get(&subject.id()).copied())
        });
        if let Some((probe, answer)) = probe.zip(answer)
            && keys.len() < MAX_KEYS
            && keys.iter().all(|(other, _)| *other != probe)
        {
            keys.push((probe, answer.0));
        }
        self.keys
            .entry(to.id())
            .and_modify(|known| known.retain(|key| keys.contains(key)))
            .or_insert(keys);
    }
}
