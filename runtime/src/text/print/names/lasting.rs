//! Names that stay the same while a module is rewritten.

use std::fmt;

use rustc_hash::FxHashMap;

use super::super::{Mode, OpPrinter, Printer};
use super::{Kind, Name, Names};
use crate::{Module, Op, Value, ValueId};

/// Prints single ops in time that does not depend on their function. A value keeps the name that it had at the start,
/// and later ones are `%new0` and so on.
pub(crate) struct LastingNames {
    known: FxHashMap<ValueId, Name>,
    /// Holds the names of the op that is being printed.
    scratch: Names,
    added: usize,
}

/// The values that the text of an op mentions.
fn mentioned(op: Op<'_>) -> impl Iterator<Item = Value<'_>> {
    op.walk().flat_map(|op| {
        let blocks = op.regions().flat_map(|region| region.blocks());
        op.operands().chain(op.results()).chain(blocks.flat_map(|block| block.arguments()))
    })
}

impl LastingNames {
    pub(crate) fn new(module: &Module) -> LastingNames {
        let names = Names::around(module.root(), false);
        let known =
            mentioned(module.root()).map(|it| (it.id(), names.get(it.arena, it.ix))).collect();
        LastingNames { known, scratch: Names { texts: names.texts, ..Names::default() }, added: 0 }
    }

    fn prepare<'a>(&mut self, values: impl Iterator<Item = Value<'a>>) {
        let (Names { starts, table, texts }, mut end) = (&mut self.scratch, 0);
        starts.clear();
        for value in values {
            let start = *starts.entry(value.arena.slot).or_insert_with(|| {
                end += value.arena.nodes.len();
                table.resize(end.max(table.len()), Name::default());
                end - value.arena.nodes.len()
            });
            table[start + value.ix.index()] = *self.known.entry(value.id()).or_insert_with(|| {
                texts.push(format!("%new{}", self.added).into());
                self.added += 1;
                Name { kind: Kind::Text, id: texts.len() as u32 - 1, ..Name::default() }
            });
        }
    }

    /// The op on one line: what follows the opening of a region is left out.
    pub(crate) fn op(&mut self, op: Op<'_>) -> String {
        let entries = op.regions().filter_map(|region| region.entry());
        let arguments = entries.flat_map(|block| block.arguments());
        self.prepare(op.operands().chain(op.results()).chain(arguments));
        for block in op.successors() {
            let number = block.region().blocks().take_while(|other| *other != block).count();
            let Names { starts, table, .. } = &mut self.scratch;
            let start = *starts.entry(block.arena.slot).or_default();
            table.resize(table.len().max(start + block.arena.nodes.len()), Name::default());
            table[start + block.ix.index()].id = number as u32;
        }
        let mut line = FirstLine(String::new());
        let printed = fmt::from_fn(|f| {
            let printer = Printer::new(op.context(), Some(f), Mode::alone());
            let mut printer = OpPrinter::new(printer, &self.scratch, op.display());
            printer.op(op);
            printer.printer.finish()
        });
        let is_cut = fmt::write(&mut line, format_args!("{printed}")).is_err();
        line.0 + if is_cut { " ... }" } else { "" }
    }

    pub(crate) fn value(&mut self, value: Value<'_>) -> String {
        self.prepare([value].into_iter());
        let printed = fmt::from_fn(|f| {
            let mut printer = Printer::new(value.context(), Some(f), Mode::alone());
            self.scratch.write(&mut printer, value);
            printer.finish()
        });
        printed.to_string()
    }
}

/// Fails at the first line break.
struct FirstLine(String);

impl fmt::Write for FirstLine {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let cut = text.split_once('\n');
        self.0.push_str(cut.map_or(text, |(line, _)| line));
        cut.map_or(Ok(()), |_| Err(fmt::Error))
    }
}
