//! Where each piece of a module stands in the text that it was read from.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::SyntaxError;
use crate::verify::{Problem, VerifyError};
use crate::{BlockId, Module, OpId, ValueId};

/// A stretch of text, in bytes. [`SourceFile::position`](super::SourceFile::position) gives lines and columns.
pub type Span = Range<usize>;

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
    pub uses: SmallVec<Span, 1>,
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
    pub result_groups: SmallVec<(usize, Span), 1>,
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
    record_of: Positions,
    /// In the order of the text.
    ops: Vec<OpSource>,
    /// The position in `ops` of the op around each.
    parents: Vec<Option<u32>>,
    /// Every use with the position of its record, in the order of the text.
    uses: Vec<(ShortSpan, u32)>,
}

/// The parser refuses text whose offsets would not fit.
type ShortSpan = Range<u32>;

fn widen(span: &ShortSpan) -> Span {
    span.start as usize..span.end as usize
}

/// The position of each entity's record. Only the record can tell a stale or foreign handle from the right one.
#[derive(Clone, Debug, Default)]
struct Positions {
    /// For each arena from the outer one, two cells for each node: an op shares one with its first result.
    nodes: Vec<Vec<u32>>,
    aliases: FxHashMap<Entity, u32>,
}

impl Positions {
    fn cell(entity: &Entity) -> Option<(usize, usize)> {
        let (handle, side) = match *entity {
            Entity::Op(OpId(handle)) => (handle, 1),
            Entity::Value(ValueId(handle)) | Entity::Block(BlockId(handle)) => (handle, 0),
            Entity::AttrAlias(_) | Entity::TypeAlias(_) => return None,
        };
        Some((
            handle.slot.0.wrapping_add(1) as usize,
            (handle.index as usize).saturating_mul(2) | side,
        ))
    }

    fn insert(&mut self, entity: &Entity, position: u32) {
        let Some((arena, cell)) = Self::cell(entity) else {
            self.aliases.insert(entity.clone(), position);
            return;
        };
        if self.nodes.len() <= arena {
            self.nodes.resize(arena + 1, Vec::new());
        }
        let cells = &mut self.nodes[arena];
        if cells.len() <= cell {
            cells.resize((cell + 1).next_multiple_of(32), u32::MAX);
        }
        cells[cell] = position;
    }

    fn get(&self, entity: &Entity) -> Option<u32> {
        match Self::cell(entity) {
            Some((arena, cell)) => self.nodes.get(arena)?.get(cell).copied(),
            None => self.aliases.get(entity).copied(),
        }
    }
}

impl SourceIndex {
    /// Everything that the text defines, in the order of the definitions.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The definition and uses of `entity`.
    pub fn get(&self, entity: &Entity) -> Option<&Record> {
        self.records
            .get(self.record_of.get(entity)? as usize)
            .filter(|found| found.entity == *entity)
    }

    /// What is defined or used at a byte offset.
    pub fn at(&self, offset: usize) -> Option<&Record> {
        self.defined_at(offset).or_else(|| {
            let after = self.uses.partition_point(|(span, _)| span.start as usize <= offset);
            let (span, record) = &self.uses[after.checked_sub(1)?];
            widen(span).contains(&offset).then(|| &self.records[*record as usize])
        })
    }

    /// Of the results that share a definition, this gives the first.
    fn defined_at(&self, offset: usize) -> Option<&Record> {
        let after = self.records.partition_point(|record| record.definition.start <= offset);
        let start = self.records[after.checked_sub(1)?].definition.start;
        let first = self.records.partition_point(|record| record.definition.start < start);
        let named = self.records[first..after].iter().find(|record| !record.definition.is_empty());
        named.filter(|record| record.definition.contains(&offset))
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
        let outwards = std::iter::successors(last, |&inner| Some(self.parents[inner]? as usize));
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
    records: Vec<Record>,
    uses: Vec<(Entity, ShortSpan)>,
    /// In the order of the text.
    pub ops: Vec<OpSource>,
    /// The symbol references in the ops that are being read, each with the span of each of its parts.
    pub open_references: Vec<(crate::AttrId, Vec<Span>)>,
    pub references: Vec<(OpId, crate::AttrId, Vec<Span>)>,
}

impl Recorder {
    #[inline]
    pub fn add_definition(&mut self, entity: Entity, definition: Span) {
        self.records.push(Record { entity, definition, uses: SmallVec::new() });
    }

    #[inline]
    pub fn add_use(&mut self, entity: Entity, span: Span) {
        self.uses.push((entity, span.start as u32..span.end as u32));
    }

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
                self.add_use(Entity::Op(symbol.id()), span);
            }
        }
    }

    pub fn finish(mut self, module: &Module) -> SourceIndex {
        self.resolve_symbols(module);
        let Self { mut records, uses, ops, .. } = self;
        records.sort_by_cached_key(|record| record.definition.start as u32);
        let mut record_of = Positions::default();
        for (record, position) in records.iter().zip(0..) {
            record_of.insert(&record.entity, position);
        }

        let record = |entity| {
            let found = record_of.get(&entity)?;
            (records.get(found as usize)?.entity == entity).then_some(found)
        };
        let mut uses: Vec<_> =
            uses.into_iter().filter_map(|(entity, span)| Some((span, record(entity)?))).collect();
        uses.sort_by_key(|(span, _)| span.start);
        uses.dedup();
        for (span, record) in &uses {
            records[*record as usize].uses.push(widen(span));
        }

        let (mut parents, mut open) = (Vec::with_capacity(ops.len()), Vec::<u32>::new());
        for (op, position) in ops.iter().zip(0..) {
            while open.pop_if(|outer| ops[*outer as usize].whole.end <= op.whole.start).is_some() {}
            parents.push(open.last().copied());
            open.push(position);
        }
        SourceIndex { records, record_of, ops, parents, uses }
    }
}
