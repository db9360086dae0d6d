//! Trying one chosen rule at one chosen op, on a copy of the module.

use std::sync::Arc;

use drr_compiler::Word;
use drr_compiler::description::{Place, Progress, SourceRule};
use drr_compiler::index::Rank;
use drr_compiler::pattern::{ConstId, Constant};

use super::{Meaning, Position, Source};
use crate::def::{OpDef, OpKind};
use crate::driver::first_cell;
use crate::ir::{Ix, Slot};
use crate::rewrite::{Linked, Machine, Matcher, Overrides};
use crate::{AttrId, Context, Module, Op, Refusal, RewriteError, RuleSet, TypeId};

/// Rules that are linked to a context, for tools that try them one at a time.
pub struct Trial<'r> {
    pub(super) sets: Vec<&'r dyn Matcher>,
    pub(super) sources: Vec<Option<Source<'r>>>,
    pub(crate) linked: Linked,
}

/// One rule of a [`Trial`].
#[derive(Clone, Copy)]
pub struct TrialRule<'t> {
    /// Its name.
    pub name: &'t str,
    /// Its set and its pattern. A rule in plain Rust or in `pdl_interp` has no pattern.
    pub written: Option<(&'t Source<'t>, &'t SourceRule)>,
    /// The linked constants of its set, by id.
    pub(super) constants: &'t [Word],
    pub(super) rank: Rank,
}

/// What a rule did.
pub(super) enum Tried {
    Fired,
    /// With where its rewriting gave up, if it has Rust code and got that far.
    Declined(Option<Progress>),
    Refused(Refusal),
}

impl TrialRule<'_> {
    /// Where it is written.
    pub fn position(&self) -> Option<Position> {
        let (_, rule) = self.written?;
        self.position_of(Place { line: rule.line, column: rule.column })
    }

    pub(super) fn position_of(&self, Place { line, column }: Place) -> Option<Position> {
        let (_, rule) = self.written.filter(|_| line > 0)?;
        Some(Position { file: rule.file.clone(), line, column })
    }
}

impl<'r> Trial<'r> {
    /// Links the rules.
    ///
    /// # Errors
    /// If they do not suit the context.
    pub fn new(cx: &Context, rules: &'r dyn RuleSet) -> Result<Trial<'r>, RewriteError> {
        Trial::with_overrides(cx, rules, &Overrides::new())
    }

    pub(crate) fn with_overrides(
        cx: &Context,
        rules: &'r dyn RuleSet,
        overrides: &Overrides,
    ) -> Result<Trial<'r>, RewriteError> {
        let (mut sets, mut origins) = (Vec::new(), Vec::new());
        rules.matchers(&mut sets);
        rules.origins(&mut origins);
        let sources = origins.into_iter().map(Source::new).collect();
        Ok(Trial { linked: Linked::new(cx, &sets, overrides)?, sets, sources })
    }

    /// The rules, in their order of preference.
    pub fn rules(&self) -> impl Iterator<Item = TrialRule<'_>> {
        let ranked = (0..).zip(self.linked.names.iter().zip(&self.linked.entries));
        ranked.map(|(rank, (name, &(set, entry)))| {
            let source = self.sources.get(set as usize).and_then(Option::as_ref);
            let registers = source.map_or(0, |source| source.registers as usize);
            TrialRule {
                name,
                written: source.and_then(|source| Some((source, source.rule_at(entry)?))),
                constants: &self.linked.frames[set as usize][registers..],
                rank,
            }
        })
    }

    /// What a constant in the rule's pattern stands for.
    pub fn meaning<'t>(&self, rule: TrialRule<'t>, id: ConstId) -> Meaning<'t> {
        let word = rule.constants[id.0 as usize];
        let meaning = rule.written.and_then(|(source, _)| match &source.constants[id.0 as usize] {
            Constant::Op(name) => Some(Meaning::Op(name)),
            Constant::String(_) | Constant::Attr(_) => AttrId::from_raw(word).map(Meaning::Attr),
            Constant::Type(_) => TypeId::from_raw(word).map(Meaning::Type),
            Constant::Constraint(_) => {
                Some(Meaning::Constraint(self.linked.constraints[word as usize]))
            }
            Constant::Word(_) | Constant::ConstantOp(_) => None,
        });
        meaning.unwrap_or(Meaning::Other)
    }

    /// The declared op at which a rule in plain Rust starts, if it names one.
    pub fn sole_root(&self, cx: &Context, rule: TrialRule<'_>) -> Option<&'static OpDef> {
        let set = self.linked.entries[rule.rank as usize].0 as usize;
        self.sources[set].is_none().then_some(())?;
        let alone = Linked::new(cx, &self.sets[set..=set], &Overrides::new()).ok()?;
        let mut roots = (0..cx.registry().len() as Word).filter(|kind| alone.kind(*kind).is_root);
        let root = roots.next().filter(|_| roots.next().is_none())?;
        cx.registry().def(OpKind::from_raw(root))
    }

    /// The module of `op` as the rule leaves it, or `None` if the rule does not match there.
    ///
    /// # Errors
    /// If the rule asks for invalid IR.
    pub fn apply(&self, rule: TrialRule<'_>, op: Op<'_>) -> Result<Option<Module>, Refusal> {
        match self.attempt(rule, op) {
            (Tried::Fired, module) => Ok(Some(module)),
            (Tried::Declined(_), _) => Ok(None),
            (Tried::Refused(refusal), _) => Err(refusal),
        }
    }

    pub(super) fn attempt(&self, rule: TrialRule<'_>, op: Op<'_>) -> (Tried, Module) {
        let (set, entry) = self.linked.entries[rule.rank as usize];
        self.on_copy(
            op,
            |_| (),
            |machine, ()| {
                let mut frame = self.linked.frames[set as usize].clone();
                // A matcher may rely on what the index has tested.
                let fired = candidates(machine, op.ix).contains(&rule.rank)
                    && self.sets[set as usize].apply(entry, machine, &mut frame, op.ix.0);
                match machine.refusal.take() {
                    Some(refusal) => Tried::Refused(refusal),
                    None if fired => Tried::Fired,
                    None => Tried::Declined(Progress::from_word(machine.reached.get())),
                }
            },
        )
    }

    /// Runs `work` on a machine that stands at `op` in a copy of its module, and sees of that what a driver's would.
    /// `survey` sees the whole copy first.
    pub(super) fn on_copy<S, T>(
        &self,
        op: Op<'_>,
        survey: impl FnOnce(&Module) -> S,
        work: impl FnOnce(&mut Machine<'_>, S) -> T,
    ) -> (T, Module) {
        let (mut copy, slot) = (op.module.clone(), op.arena.slot);
        let surveyed = survey(&copy);
        let run = |module: Module| {
            let mut machine = Machine::new(op.context(), &self.linked, module);
            machine.start(op.ix);
            (work(&mut machine, surveyed), machine.module)
        };
        if slot == Slot::OUTER {
            return run(copy);
        }
        let mut functions = std::mem::take(&mut copy.functions);
        let outer = Arc::new(copy);
        let mut shell = outer.shell(Some(outer.clone()));
        std::mem::swap(&mut shell.home, &mut functions[slot.0 as usize]);
        let (outcome, mut shell) = run(shell);
        std::mem::swap(&mut shell.home, &mut functions[slot.0 as usize]);
        drop(shell);
        let mut copy = Arc::unwrap_or_clone(outer);
        copy.functions = functions;
        (outcome, copy)
    }
}

/// The rules that a driver would try at `op`.
pub(super) fn candidates(machine: &Machine<'_>, op: Ix) -> Vec<Rank> {
    let (arena, index) = (machine.arena(), &machine.linked.index);
    let [first, second, _] = arena[op].operands.map(|operand| &arena[operand]);
    let cell = first_cell(index, &arena[op], first, second);
    index.listed(cell).map(<[Rank]>::to_vec).unwrap_or_else(|| {
        let mut ranks = Vec::new();
        index.search(cell, &|probe| machine.answer(op, probe), &mut ranks);
        ranks
    })
}
