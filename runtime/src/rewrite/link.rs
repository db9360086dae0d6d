//! Linking sets to a context: names become kinds, constants become handles, and all rules join one index.

use std::cmp::Reverse;
use std::sync::Arc;

use drr_compiler::Word;
use drr_compiler::index::{Index, Rank};
use drr_compiler::summary::{Path, Question, Summary, Variant};

use super::{Matcher, RewriteError};
use crate::def::{DialectDef, OpDef, OpKind};
use crate::ir::Flags;
use crate::{AttrId, Context, Type, TypeId};

/// How to make one of a macro's constants.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "as `drr_compiler::pattern::Constant`")]
pub enum Constant {
    Word(Word),
    Op(&'static OpDef),
    Undeclared(&'static str),
    ConstantOp(&'static DialectDef),
    String(&'static str),
    /// With its text, for when it turns out not to suit its field.
    Attr(&'static str, fn(&Context) -> Option<AttrId>),
    Type(fn(&Context) -> TypeId),
    Constraint(fn(Type<'_>) -> bool),
}

/// What a macro knows of its set.
pub struct Tables {
    /// The name of each rule, one to a line.
    pub names: &'static str,
    /// The [`Summary`] of each rule.
    pub summaries: &'static [u8],
    /// How many words of the frame come before the constants.
    pub registers: u32,
    /// By id.
    pub constants: &'static [Constant],
}

/// Benefits that a driver sets by the rule's name. `None` switches the rule off.
pub(crate) type Overrides = Vec<(String, Option<i32>)>;

/// Takes in the sets of one driver. Each adds its registers, then its constants in order of id, then its rules.
pub struct Linker<'c> {
    cx: &'c Context,
    frames: Vec<Vec<Word>>,
    frame: Vec<Word>,
    first_constant: usize,
    constraints: Vec<fn(Type<'_>) -> bool>,
    rules: Vec<(String, u32, Summary)>,
}

impl<'c> Linker<'c> {
    /// The context being linked to.
    pub fn context(&self) -> &'c Context {
        self.cx
    }

    /// Starts the frame with that many registers.
    pub fn registers(&mut self, count: u32) {
        self.first_constant = count as usize;
        self.frame.resize(self.first_constant, 0);
    }

    /// Adds a constant that is that very word.
    pub fn word(&mut self, word: Word) {
        self.frame.push(word);
    }

    /// Adds the kind of the op with that name, declared or not.
    pub fn op_named(&mut self, name: &str) {
        self.word(self.cx.registry().kind(name).raw());
    }

    /// Adds an attribute.
    pub fn attr(&mut self, attr: impl Into<AttrId>) {
        self.word(attr.into().raw());
    }

    /// Adds a type.
    pub fn ty(&mut self, ty: impl Into<TypeId>) {
        self.word(ty.into().raw());
    }

    /// Adds the table of a switch on those constants, after all constants.
    pub fn switch_table(&mut self, cases: &[drr_compiler::pattern::ConstId]) {
        let mut order: Vec<Word> = (0..cases.len() as Word).collect();
        order
            .sort_by_key(|case| self.frame[self.first_constant + cases[*case as usize].0 as usize]);
        self.frame.extend(order);
    }

    /// A dialect that rules only build need not be in the context yet.
    fn op(&mut self, def: &'static OpDef) -> Result<(), RewriteError> {
        let (registry, dialect) = (self.cx.registry(), def.dialect);
        if registry.kind_of(def).is_none() && !registry.saw_undeclared(dialect.name) {
            registry.register(self.cx, dialect);
        }
        let kind = registry.kind_of(def);
        self.word(kind.ok_or(RewriteError::MissingDialect(dialect.name))?.raw());
        Ok(())
    }

    /// Adds a rule of the present set.
    pub fn rule(&mut self, name: &str, mut summary: Summary) {
        let constant = |id: Word| self.frame[self.first_constant + id as usize];
        for ((_, question), answer) in summary.variants.iter_mut().flatten() {
            if let Question::Attribute(name) = question {
                *name = constant(*name);
            }
            if matches!(
                question,
                Question::Kind | Question::Type | Question::Field(_) | Question::Attribute(_)
            ) {
                *answer = constant(*answer);
            }
        }
        self.rules.push((name.to_owned(), self.frames.len() as u32, summary));
    }

    /// Adds a macro's set.
    ///
    /// # Errors
    /// If a dialect is missing, or a constant does not suit its field.
    pub fn tables(&mut self, tables: &Tables) -> Result<(), RewriteError> {
        self.registers(tables.registers);
        for constant in tables.constants {
            match *constant {
                Constant::Word(word) => self.word(word),
                Constant::Op(def) => self.op(def)?,
                Constant::Undeclared(name) => self.op_named(name),
                Constant::ConstantOp(of) => {
                    self.op(of.constants.ok_or(RewriteError::MissingDialect(of.name))?)?
                }
                Constant::String(text) => self.attr(self.cx.string_attr(text)),
                Constant::Attr(text, make) => {
                    self.attr(make(self.cx).ok_or(RewriteError::BadConstant(text))?)
                }
                Constant::Type(make) => self.ty(make(self.cx)),
                Constant::Constraint(accepts) => {
                    self.word(self.constraints.len() as Word);
                    self.constraints.push(accepts);
                }
            }
        }
        for (name, summary) in tables.names.lines().zip(Summary::decode(tables.summaries)) {
            self.rule(name, summary);
        }
        Ok(())
    }
}

/// What building and driving need to know of one kind of op.
#[derive(Clone, Copy, Default)]
pub(crate) struct KindInfo {
    pub(crate) flags: Flags,
    /// Some rule starts at it.
    pub(crate) is_root: bool,
    /// Some rule that starts at it may depend on any of the IR.
    pub(crate) looks_around: bool,
    pub(crate) first_default: Option<AttrId>,
}

/// The sets of one driver, linked to one context.
pub(crate) struct Linked {
    /// Each set's frame, as matching starts with it.
    pub(crate) frames: Vec<Vec<Word>>,
    pub(crate) constraints: Vec<fn(Type<'_>) -> bool>,
    /// The set and the entry of each rule, by rank.
    pub(crate) entries: Vec<(u32, Word)>,
    pub(crate) names: Arc<[String]>,
    pub(crate) index: Index,
    /// The last entry stands for the kinds that were issued after linking.
    kinds: Vec<KindInfo>,
    pub(crate) reach: u32,
    pub(crate) counts_uses: bool,
    pub(crate) looks_around: bool,
}

impl Linked {
    pub(crate) fn new(
        cx: &Context,
        sets: &[&dyn Matcher],
        overrides: &Overrides,
    ) -> Result<Linked, RewriteError> {
        let (frames, frame, constraints, rules) = Default::default();
        let mut linker = Linker { cx, frames, frame, first_constant: 0, constraints, rules };
        for set in sets {
            linker.first_constant = 0;
            set.link(&mut linker)?;
            linker.frames.push(std::mem::take(&mut linker.frame));
        }
        let Linker { frames, constraints, mut rules, .. } = linker;
        apply_overrides(&mut rules, overrides)?;
        rules.sort_by_key(|(.., summary)| Reverse(summary.benefit));

        let registry = cx.registry();
        let info = |kind: OpKind| KindInfo {
            flags: Flags::of(registry.def(kind)),
            first_default: registry.defaults(kind).first().copied().flatten(),
            ..KindInfo::default()
        };
        let mut kinds: Vec<KindInfo> =
            (0..registry.len() as u32).map(OpKind::from_raw).map(info).collect();
        let constant_kinds: Vec<Word> = (0..)
            .zip(&kinds)
            .filter(|(_, info)| info.flags.has(Flags::CONSTANT))
            .map(|(kind, _)| kind)
            .collect();
        kinds.push(KindInfo::default());

        let mut variants = Vec::with_capacity(rules.len());
        for (rank, (.., summary)) in (0..).zip(&mut rules) {
            for variant in summary.variants.drain(..) {
                let root = variant.iter().find(|(probe, _)| *probe == (Path::ROOT, Question::Kind));
                let roots =
                    root.map_or(0..kinds.len(), |(_, kind)| *kind as usize..*kind as usize + 1);
                for info in &mut kinds[roots] {
                    info.is_root = true;
                    info.looks_around |= summary.looks_around;
                }
                add_for_each_constant_op(&mut variants, rank, variant, &constant_kinds);
            }
        }
        let summaries = || rules.iter().map(|(.., summary)| summary);
        Ok(Linked {
            frames,
            constraints,
            entries: rules.iter().map(|(_, set, summary)| (*set, summary.entry)).collect(),
            index: Index::new(kinds.len() - 1, &variants),
            kinds,
            reach: summaries().map(|summary| summary.reach).max().unwrap_or(0),
            counts_uses: summaries().any(|summary| summary.counts_uses || summary.looks_around),
            looks_around: summaries().any(|summary| summary.looks_around),
            names: rules.into_iter().map(|(name, ..)| name).collect(),
        })
    }

    /// Whether linking again to `cx`, its own context, would give the same.
    pub(crate) fn is_current(&self, cx: &Context) -> bool {
        self.kinds.len() == cx.registry().len() + 1
    }

    #[inline]
    pub(crate) fn kind(&self, kind: Word) -> KindInfo {
        self.kinds[(kind as usize).min(self.kinds.len() - 1)]
    }
}

fn apply_overrides(
    rules: &mut [(String, u32, Summary)],
    overrides: &Overrides,
) -> Result<(), RewriteError> {
    for (name, benefit) in overrides {
        let mut named = rules.iter_mut().filter(|(other, ..)| other == name).peekable();
        named.peek().ok_or_else(|| RewriteError::UnknownRule(name.clone()))?;
        for (.., summary) in named {
            match benefit {
                Some(benefit) => summary.benefit = *benefit,
                None => summary.variants.clear(),
            }
        }
    }
    Ok(())
}

/// Adds `variant`, with "is a constant" on the root and its first two operands turned into each kind that is one.
fn add_for_each_constant_op(
    variants: &mut Vec<(Rank, Variant)>,
    rank: Rank,
    variant: Variant,
    constant_kinds: &[Word],
) {
    let is_early = |path: Path| {
        [Some(Path::ROOT), Path::ROOT.operand(0), Path::ROOT.operand(1)].contains(&Some(path))
    };
    let found = variant
        .iter()
        .position(|((path, question), _)| *question == Question::IsConstant && is_early(*path));
    let Some(at) = found else { return variants.push((rank, variant)) };
    for kind in constant_kinds {
        let mut specific = variant.clone();
        specific[at] = ((variant[at].0.0, Question::Kind), *kind);
        add_for_each_constant_op(variants, rank, specific, constant_kinds);
    }
}
