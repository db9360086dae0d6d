//! The names of values and blocks, chosen as MLIR chooses them.
//!
//! All values of a region are named before any in the regions inside it. In custom form each inner region counts on
//! from its parent; in generic form no number is used twice, and the last region comes first.

mod lasting;

use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use lasting::LastingNames;

use super::Printer;
use crate::ir::{Arena, Ix, Slot};
use crate::text::syntax::NameHook;
use crate::text::{continues_name, with_stack};
use crate::{Block, Op, Region, Value};

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Unknown,
    Number,
    Argument,
    Text,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Name {
    kind: Kind,
    /// Whether the name stands for several results, of which this is the one at `member`.
    grouped: bool,
    id: u32,
    pub member: u32,
}

#[derive(Default)]
pub(super) struct Names {
    /// Where each arena's nodes start in `table`.
    starts: FxHashMap<Slot, usize>,
    table: Vec<Name>,
    texts: Vec<Arc<str>>,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    values: u32,
    arguments: u32,
    conflicts: u32,
}

#[derive(Default)]
struct Namer {
    names: Names,
    generic: bool,
    next: Counters,
    /// The texts in use in the regions around the present one, as a set and in order.
    taken: FxHashSet<Arc<str>>,
    taken_order: Vec<Arc<str>>,
}

fn bump(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}

impl Names {
    /// Names all that printing `op` can mention.
    pub fn around(op: Op<'_>, generic: bool) -> Names {
        let is_isolated = |op: &Op<'_>| op.def().is_some_and(|def| def.isolated);
        let closed = is_isolated(&op)
            && op.operands().len() + op.results().len() + op.successors().len() == 0;
        let scope = if closed { op } else { op.ancestors().find(is_isolated).unwrap_or(op) };
        let mut namer = Namer { generic, ..Namer::default() };
        namer.regions_of(scope);
        namer.names
    }

    #[inline]
    pub fn get(&self, arena: &Arena, ix: Ix) -> Name {
        self.starts
            .get(&arena.slot)
            .map_or_else(Name::default, |start| self.table[start + ix.index()])
    }

    pub fn block_number(&self, block: Block<'_>) -> u32 {
        self.get(block.arena, block.ix).id
    }

    /// Writes `%name`, without the number of a member.
    #[inline]
    pub fn write_group(&self, printer: &mut Printer<'_>, name: Name) {
        match name.kind {
            Kind::Unknown => return printer.text("<<UNKNOWN SSA VALUE>>"),
            Kind::Text => return printer.text(&self.texts[name.id as usize]),
            Kind::Number => printer.text("%"),
            Kind::Argument => printer.text("%arg"),
        }
        printer.integer(name.id);
    }

    #[inline]
    pub fn write(&self, printer: &mut Printer<'_>, value: Value<'_>) {
        let name = self.get(value.arena, value.ix);
        self.write_group(printer, name);
        if name.grouped {
            printer.text("#");
            printer.integer(name.member);
        }
    }
}

impl Namer {
    fn regions_of(&mut self, op: Op<'_>) {
        for region in op.regions().rev() {
            let (next, mark) = (self.next, self.taken_order.len());
            with_stack(|| self.region(op, region));
            if !self.generic {
                self.next = next;
                self.taken_order.drain(mark..).for_each(|text| _ = self.taken.remove(&text));
            }
        }
    }

    fn region(&mut self, owner: Op<'_>, region: Region<'_>) {
        let Names { starts, table, .. } = &mut self.names;
        let start = *starts.entry(region.arena.slot).or_insert_with(|| {
            table.resize(table.len() + region.arena.nodes.len(), Name::default());
            table.len() - region.arena.nodes.len()
        });
        let (hook, mut holders) = (self.hook(owner), Vec::new());
        for (number, block) in region.blocks().enumerate() {
            self.names.table[start + block.ix.index()].id = number as u32;
            for argument in block.arguments() {
                let name = self.suggested(hook, owner, argument);
                self.names.table[start + argument.ix.index()] = name
                    .unwrap_or_else(|| if number == 0 { self.argument() } else { self.number() });
            }
            for op in block.ops() {
                self.results(op, start);
                holders.extend((op.regions().len() > 0).then_some(op));
            }
        }
        holders.into_iter().rev().for_each(|op| self.regions_of(op));
    }

    /// A result with a name of its own starts a group, and any other joins the one before it.
    #[inline]
    fn results(&mut self, op: Op<'_>, start: usize) {
        let (hook, mut previous) = (self.hook(op), None::<usize>);
        for result in op.results() {
            let name = match (self.suggested(hook, op, result), previous) {
                (Some(name), _) => name,
                (None, None) => self.number(),
                (None, Some(previous)) => {
                    let before = &mut self.names.table[previous];
                    before.grouped = true;
                    Name { member: before.member + 1, ..*before }
                }
            };
            self.names.table[*previous.insert(start + result.ix.index())] = name;
        }
    }

    fn number(&mut self) -> Name {
        Name { kind: Kind::Number, id: bump(&mut self.next.values), ..Name::default() }
    }

    fn argument(&mut self) -> Name {
        Name { kind: Kind::Argument, id: bump(&mut self.next.arguments), ..Name::default() }
    }

    /// A hook sees only an op that verifies.
    #[inline]
    fn hook(&self, op: Op<'_>) -> Option<NameHook> {
        let hook = if self.generic { None } else { op.def()?.syntax.value_name };
        hook.filter(|_| crate::verify::check_op(op).is_ok())
    }

    #[inline]
    fn suggested(&mut self, hook: Option<NameHook>, op: Op<'_>, value: Value<'_>) -> Option<Name> {
        hook?(op, value).filter(|text| !text.is_empty()).map(|text| self.unique(&text))
    }

    fn unique(&mut self, suggestion: &str) -> Name {
        let mut text =
            String::from(if suggestion.as_bytes()[0].is_ascii_digit() { "%_" } else { "%" });
        for byte in suggestion.bytes() {
            match byte {
                b' ' => text.push('_'),
                _ if continues_name(byte) => text.push(byte.into()),
                _ => _ = write!(text, "{byte:X}"),
            }
        }
        let (stem, is_argument) = (text.len(), |text: &str| {
            text.strip_prefix("%arg").is_some_and(|n| n.parse::<u32>().is_ok())
        });
        while self.taken.contains(text.as_str()) || is_argument(&text) {
            text.truncate(stem);
            _ = write!(text, "_{}", bump(&mut self.next.conflicts));
        }
        let text = Arc::<str>::from(text);
        self.taken.insert(text.clone());
        self.taken_order.push(text.clone());
        self.names.texts.push(text);
        Name { kind: Kind::Text, id: self.names.texts.len() as u32 - 1, ..Name::default() }
    }
}
