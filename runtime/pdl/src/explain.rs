//! Why a `pdl_interp` matcher records no match.
//!
//! The module is compiled again with a call before each branch, which leaves a trail. The branch to blame for a rule
//! is the last on the trail from which its `record_match` could still be reached.

use std::sync::{Arc, Mutex, PoisonError};

use drr::inspect::{Flowchart, Mismatch, Position, Probe, Unmatched};
use drr::{Block, BlockId, Module, Op, OpId};
use drr_compiler::Word;
use drr_compiler::pattern::Constant;
use drr_compiler::summary::{Path, Question, Summary};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialects::handles::sort_of;
use crate::natives::Function;
use crate::{Natives, Patterns, pdl_interp};

/// What patterns with a matcher were loaded from.
pub(crate) struct Original {
    pub(crate) module: Module,
    pub(crate) natives: Natives,
}

/// Each branch that has run, with the words of its operands.
type Trail = Vec<(OpId, Vec<Word>)>;

/// What a load for explaining notes, and leaves in the code.
#[derive(Default)]
pub(crate) struct Tracer {
    trail: Arc<Mutex<Trail>>,
    /// Where each matcher starts.
    pub(crate) matchers: Vec<Word>,
    /// Each `record_match`, with the position of its rule.
    pub(crate) sites: Vec<(OpId, usize)>,
}

impl Tracer {
    /// A function to call with the operands of `branch`.
    pub(crate) fn function(&self, branch: OpId) -> Function {
        let trail = self.trail.clone();
        let call = move |_: &mut drr::rewrite::Machine<'_>, words: &[Word], _: &mut [Word]| {
            trail.lock().ok().map(|mut trail| trail.push((branch, words.to_vec())))
        };
        Function {
            arguments: Vec::new(),
            results: Vec::new(),
            takes_rewriter: false,
            call: Arc::new(call),
        }
    }
}

impl Flowchart for Patterns {
    fn unmatched(&self, probe: &mut Probe<'_, '_>) -> Option<Vec<Unmatched>> {
        let Original { module, natives } = self.original.as_deref()?;
        let mut tracer = Tracer::default();
        let traced = crate::load::load_traced(module, natives, Some(&mut tracer)).ok()?;
        probe.run(&traced, &tracer.matchers)?;
        let trail = tracer.trail.lock().unwrap_or_else(PoisonError::into_inner);

        let (sources, root) = (sources(module), probe.root().name().to_owned());
        let sites =
            tracer.sites.iter().filter(|(_, rule)| self.may_start(&self.rules[*rule].1, &root));
        let explain = |&(site, rule): &(OpId, usize)| {
            let site = module.op(site).ok()?;
            let leading = leading_to(site.block()?.id(), &sources);
            let ran = trail.iter().filter_map(|(op, words)| Some((module.op(*op).ok()?, words)));
            let mut ran =
                ran.filter(|(op, _)| op.block().is_some_and(|it| leading.contains(&it.id())));
            let (branch, words) = ran.clone().find(|(op, _)| *op == site).or(ran.next_back())?;
            let (entry, position) = (self.rules[rule].1.entry, Position::of(site.location()));
            Some(Unmatched { entry, position, mismatch: mismatch(branch, words, probe) })
        };
        Some(sites.filter_map(explain).collect())
    }
}

impl Patterns {
    fn may_start(&self, summary: &Summary, op: &str) -> bool {
        let mut keys = summary.variants.iter().flatten();
        let kind = keys.find(|(probe, _)| *probe == (Path::ROOT, Question::Kind));
        kind.is_none_or(|(_, id)| matches!(&self.constants.as_slice()[*id as usize], Constant::Op(name) if name == op))
    }
}

fn mismatch(branch: Op<'_>, words: &[Word], probe: &mut Probe<'_, '_>) -> Mismatch {
    let mut mismatch =
        Mismatch::new("the match is recorded, but its rewriter declines or changes nothing");
    if pdl_interp::RecordMatch::new(branch).is_none() {
        let text = branch.to_string();
        let head = text.lines().next().and_then(|line| line.split(" -> ^").next());
        mismatch.reason = format!("the matcher turns away at `{}`", head.unwrap_or_default());
        let operands = branch.operands().zip(words);
        mismatch.found = operands.map(|(value, word)| probe.found(*word, sort_of(value))).collect();
    }
    mismatch.position = Position::of(branch.location());
    mismatch
}

/// For each block, those that lead straight to it. The next round of a loop does not count.
fn sources(module: &Module) -> FxHashMap<BlockId, Vec<BlockId>> {
    let mut sources = FxHashMap::<BlockId, Vec<BlockId>>::default();
    for op in module.walk() {
        let bodies = op.regions().filter_map(|region| region.entry());
        let bodies = bodies.filter(|_| pdl_interp::ForEach::new(op).is_some());
        for target in op.successors().chain(bodies) {
            sources.entry(target.id()).or_default().extend(op.block().map(Block::id));
        }
    }
    sources
}

/// The blocks from which `goal` can be reached, itself included.
fn leading_to(goal: BlockId, sources: &FxHashMap<BlockId, Vec<BlockId>>) -> FxHashSet<BlockId> {
    let (mut found, mut pending) = (FxHashSet::default(), vec![goal]);
    while let Some(block) = pending.pop() {
        if found.insert(block) {
            pending.extend(sources.get(&block).into_iter().flatten());
        }
    }
    found
}
