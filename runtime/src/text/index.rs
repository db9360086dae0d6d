//! Where each piece of a module stands in the text that it was read from.

use rustc_hash::FxHashMap;

use super::SyntaxError;
use crate::verify::{Problem, VerifyError};
use crate::{BlockId, Module, OpId, ValueId};

/// A stretch of text, in bytes. [`SourceFile::position`](super::SourceFile::position) gives lines and columns.
pub type Span = std::ops::Range<usize>;

/// Something that text defines and may refer to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    /// An op. It is defined by its name, and used by the references to it as a symbol.
    Op(OpId),
    /// A result or a block argument. The results in a group such as `%x:2` share its name as their definition.
    Value(ValueId),
    /// A block. An entry block without a label is defined by the empty span at its region's `{`.
    Block(BlockId),
    /// An attribute alias, by its name without the `#`.
    AttrAlias(String),
    /// A type alias, by its name without the `!`.
    TypeAlias(String),
}

/// The definition of an [`Entity`] and all its uses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// What is defined.
    pub entity: Entity,
    /// Where it is defined.
    pub definition: Span,
    /// Where it is used, in the order of the text.
    pub uses: Vec<Span>,
}

/// Where the parts of one op stand.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpSource {
    /// The op.
    pub op: OpId,
    /// Its name.
    pub name: Span,
    /// All of it, from its first result to its location.
    pub whole: Span,
    /// Each name for its results, with the index of the first result that it stands for.
    pub result_groups: Vec<(usize, Span)>,
}

/// Every definition and use in a module's text, from [`SourceFile::parse_indexed`](super::SourceFile::parse_indexed).
/// It describes the module as it was read, and does not follow edits.
///
/// ```
/// use drr::Context;
/// use drr::text::SourceFile;
///
/// let text = r#"%x = "demo.source"() : () -> i32  "demo.sink"(%x) : (i32) -> ()"#;
/// let (_module, index) = SourceFile::new("a.mlir", text).parse_indexed(&Context::new())?;
/// let record = index.at(text.rfind("%x").unwrap()).unwrap();
/// assert_eq!(record.definition, 0..2);
/// # Ok::<(), drr::text::ParseError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct SourceIndex {
    records: Vec<Record>,
    record_of: FxHashMap<Entity, usize>,
    /// In the order of the text.
    ops: Vec<OpSource>,
    /// The position in `ops` of the op around each.
    parents: Vec<Option<usize>>,
    /// Every definition and use with its record, in the order of the text.
    mentions: Vec<(Span, usize)>,
}

impl SourceIndex {
    /// Everything that the text defines, in the order of the definitions.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The definition and uses of `entity`.
    pub fn get(&self, entity: &Entity) -> Option<&Record> {
        Some(&self.records[*self.record_of.get(entity)?])
    }

    /// What is defined or used at a byte offset.
    pub fn at(&self, offset: usize) -> Option<&Record> {
        let last =
            self.mentions.partition_point(|(span, _)| span.start <= offset).checked_sub(1)?;
        let (span, record) = &self.mentions[last];
        span.contains(&offset).then(|| &self.records[*record])
    }

    /// Every op in the text, in order. An op that the text only implies, such as the module around it, is not here.
    pub fn ops(&self) -> &[OpSource] {
        &self.ops
    }

    /// Where an op stands.
    pub fn op(&self, op: OpId) -> Option<&OpSource> {
        self.op_at(self.get(&Entity::Op(op))?.definition.start)
    }

    /// The innermost op whose text holds a byte offset.
    pub fn op_at(&self, offset: usize) -> Option<&OpSource> {
        let last = self.ops.partition_point(|op| op.whole.start <= offset).checked_sub(1);
        let outwards = std::iter::successors(last, |&inner| self.parents[inner]);
        outwards.map(|index| &self.ops[index]).find(|op| op.whole.contains(&offset))
    }

    /// Places a verifier's error in the text, with a note on the definition that it is about.
    pub(super) fn explain(&self, module: &Module, error: &VerifyError) -> SyntaxError {
        let start = |entity| self.get(&entity).map(|record| record.definition.start);
        let op = module.op(error.op()).ok();
        let mut outwards = op.into_iter().flat_map(|op| [op].into_iter().chain(op.ancestors()));
        let place = outwards.find_map(|op| start(Entity::Op(op.id()))).unwrap_or(0);
        let note = match *error.problem() {
            Problem::DuplicateSymbol { first, .. } => {
                Some((Entity::Op(first), "first defined here"))
            }
            Problem::NotDominated(index) | Problem::NotIsolated(index) => op.and_then(|op| {
                Some((Entity::Value(op.operand(index)?.id()), "operand defined here"))
            }),
            Problem::SuccessorArguments { index, .. } | Problem::SuccessorOutsideRegion(index) => {
                op.and_then(|op| {
                    Some((Entity::Block(op.successors().nth(index)?.id()), "block defined here"))
                })
            }
            _ => None,
        };
        let located = SyntaxError::new(place, error.message());
        match note.and_then(|(entity, note)| Some((start(entity)?, note))) {
            Some((offset, note)) => located.with_note(offset, note),
            None => located,
        }
    }
}

/// What the parser notes down, in any order, to make an index from.
#[derive(Default)]
pub(super) struct Recorder {
    pub definitions: Vec<(Entity, Span)>,
    pub uses: Vec<(Entity, Span)>,
    pub ops: Vec<OpSource>,
    /// The symbol references in the ops that are being read, each with the span of each of its parts.
    pub open_references: Vec<(crate::AttrId, Vec<Span>)>,
    pub references: Vec<(OpId, crate::AttrId, Vec<Span>)>,
}

impl Recorder {
    fn resolve_symbols(&mut self, module: &Module) {
        let cx = module.context();
        for (user, reference, spans) in std::mem::take(&mut self.references) {
            let (Ok(user), Some(reference)) = (module.op(user), cx.attr(reference).as_symbol_ref())
            else {
                continue;
            };
            let mut found = None;
            for (&name, span) in reference.path().ids().iter().zip(spans) {
                found = match found {
                    Some(table) => crate::Op::symbols_named(table, name).next(),
                    None => (user
                        .symbols_named(name)
                        .next()
                        .filter(|_| user.def().is_some_and(|def| def.symbol_table)))
                    .or_else(|| user.lookup(cx.nested_symbol_ref(name, &[]))),
                };
                let Some(symbol) = found else { break };
                self.uses.push((Entity::Op(symbol.id()), span));
            }
        }
    }

    pub fn finish(mut self, module: &Module) -> SourceIndex {
        self.resolve_symbols(module);
        self.definitions.sort_by_key(|(_, span)| span.start);
        self.uses.sort_by_key(|(_, span)| span.start);
        self.uses.dedup();
        self.ops.sort_by_key(|op| op.whole.start);

        let mut index = SourceIndex::default();
        for (entity, definition) in self.definitions {
            index.record_of.insert(entity.clone(), index.records.len());
            index.mentions.push((definition.clone(), index.records.len()));
            index.records.push(Record { entity, definition, uses: Vec::new() });
        }
        for (entity, span) in self.uses {
            if let Some(&record) = index.record_of.get(&entity) {
                index.records[record].uses.push(span.clone());
                index.mentions.push((span, record));
            }
        }
        index.mentions.retain(|(span, _)| !span.is_empty());
        index.mentions.sort_by_key(|(span, _)| span.start);
        index.mentions.dedup_by_key(|(span, _)| span.start);

        let mut open: Vec<usize> = Vec::new();
        for (position, op) in self.ops.iter().enumerate() {
            while open.pop_if(|outer| self.ops[*outer].whole.end <= op.whole.start).is_some() {}
            index.parents.push(open.last().copied());
            open.push(position);
        }
        index.ops = self.ops;
        index
    }
}
