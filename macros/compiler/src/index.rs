//! From an op to the rules that may match there, best first.
//!
//! One index serves all the sets of a driver, so benefit holds across them. It is built when they are linked, since only
//! then is it known which names mean the same op, and which ops are constants.
//!
//! The first step is one look-up, with no branch, on the root's kind and the kinds and traits of its first two
//! operands. Where that
//! leaves many rules, a backtracking trie of hashed switches narrows them down on their other keys.

use rustc_hash::FxHashMap;

use crate::Word;
use crate::summary::{Key, Path, Probe, Question, Variant, traits};

/// A rule's place in the order of preference.
pub type Rank = u32;

/// Trying this many rules costs less than asking another question.
const FEW: usize = 6;
/// The room in the table that each variant earns, and the room that all roots share on top of that.
const ROOM_PER_VARIANT: usize = 64;
const SHARED_ROOM: usize = 1 << 16;
/// How many questions in a row the trie asks at most.
const MAX_DEPTH: usize = 8;

const ROOT_KIND: Probe = (Path::ROOT, Question::Kind);
const TRAITS: Probe = (Path::ROOT, Question::Traits);
const OPERAND_KINDS: [Probe; 2] = match (Path::ROOT.operand(0), Path::ROOT.operand(1)) {
    (Some(first), Some(second)) => [(first, Question::Kind), (second, Question::Kind)],
    _ => unreachable!(),
};

/// What the table needs to know of one kind of op.
#[derive(Clone, Copy, Debug, Default)]
struct KindEntry {
    /// As a root: where its cells start, and how far a step in each operand's class, or in their traits, goes.
    base: u32,
    strides: [u32; 3],
    /// As the first or second operand: its class. Zero if no rule asks for it there.
    classes: [u32; 2],
}

/// Some rules, or a way to find them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell(u32);

impl Cell {
    const SWITCH: u32 = 1 << 31;

    /// Whether there are no rules.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    fn switch(self) -> Option<usize> {
        self.0.checked_sub(Cell::SWITCH).map(|index| index as usize)
    }
}

#[derive(Debug)]
struct Switch {
    probe: Probe,
    cases: FxHashMap<Word, Cell>,
    /// The rules that do not ask this question.
    rest: Cell,
}

/// See the module's documentation.
#[derive(Debug, Default)]
pub struct Index {
    /// The last entry stands for all kinds that the index does not know.
    kinds: Vec<KindEntry>,
    table: Vec<Cell>,
    /// Each list is its length and then its ranks, in order.
    lists: Vec<Rank>,
    switches: Vec<Switch>,
    asks_traits: bool,
}

/// One way in which one rule matches.
type Entry<'v> = (Rank, &'v [Key]);

fn answer(keys: &[Key], probe: Probe) -> Option<Word> {
    keys.iter().find(|key| key.0 == probe).map(|key| key.1)
}

impl Index {
    /// Indexes linked variants, given in order of rank. All kinds in them are below `kind_count`.
    pub fn new(kind_count: usize, variants: &[(Rank, Variant)]) -> Index {
        let kinds = vec![KindEntry::default(); kind_count + 1];
        let mut index =
            Index { kinds, table: vec![Cell::default()], lists: vec![0], ..Index::default() };

        let mut class_counts = [1, 1];
        let (mut rooted, mut anywhere) = (Vec::with_capacity(variants.len()), Vec::new());
        for (rank, keys) in variants {
            for (side, probe) in OPERAND_KINDS.into_iter().enumerate() {
                if let Some(kind) = answer(keys, probe)
                    && let class @ 0 = &mut index.kinds[kind as usize].classes[side]
                {
                    *class = class_counts[side];
                    class_counts[side] += 1;
                }
            }
            match answer(keys, ROOT_KIND) {
                Some(kind) => rooted.push((kind, (*rank, keys.as_slice()))),
                None => anywhere.push((*rank, keys.as_slice())),
            }
        }
        rooted.sort_by_key(|(kind, _)| *kind);

        index.table[0] = index.cell(&anywhere, &mut vec![TRAITS]);
        let mut room = SHARED_ROOM;
        for group in rooted.chunk_by(|a, b| a.0 == b.0) {
            let mut entries: Vec<Entry<'_>> =
                group.iter().map(|(_, entry)| *entry).chain(anywhere.iter().copied()).collect();
            entries.sort_by_key(|(rank, _)| *rank);
            room += ROOM_PER_VARIANT * group.len();
            index.add_root(group[0].0 as usize, &entries, class_counts, &mut room);
        }
        index
    }

    fn add_root(
        &mut self,
        kind: usize,
        entries: &[Entry<'_>],
        class_counts: [u32; 2],
        room: &mut usize,
    ) {
        let probes = [OPERAND_KINDS[0], OPERAND_KINDS[1], TRAITS];
        let places: Vec<[Option<u32>; 3]> = entries
            .iter()
            .map(|(_, keys)| {
                let class = |side: usize| {
                    Some(self.kinds[answer(keys, probes[side])? as usize].classes[side])
                };
                [class(0), class(1), answer(keys, TRAITS)]
            })
            .collect();
        let full = [class_counts[0], class_counts[1], traits::COUNT];
        let mut sizes = [0, 1, 2].map(|axis| {
            if places.iter().any(|place| place[axis].is_some()) { full[axis] } else { 1 }
        });

        // A variant is in every cell along an axis that it does not ask about, which can take too much room.
        let cells = |place: &[Option<u32>; 3]| {
            (0..2)
                .map(|axis| place[axis].map_or(sizes[axis] as usize, |_| 1))
                .product::<usize>()
                .saturating_mul(sizes[2] as usize)
        };
        match room
            .checked_sub(places.iter().map(cells).fold(cells(&[None; 3]), usize::saturating_add))
        {
            Some(left) => *room = left,
            None => sizes = [1; 3],
        }
        self.asks_traits |= sizes[2] > 1;
        let strides = [sizes[1] * sizes[2], sizes[2], 1];
        let mut members = Vec::new();
        for (entry, place) in places.iter().enumerate() {
            let along = |axis: usize| {
                place[axis].filter(|_| sizes[axis] > 1).map_or(0..sizes[axis], |at| at..at + 1)
            };
            let needed = place[2].unwrap_or(0) & (sizes[2] - 1);
            for (first, second) in
                along(0).flat_map(|first| along(1).map(move |second| (first, second)))
            {
                let enough = (0..sizes[2]).filter(|traits| traits & needed == needed);
                members.extend(
                    enough.map(|traits| (first * strides[0] + second * strides[1] + traits, entry)),
                );
            }
        }
        members.sort_unstable();

        let base = self.table.len();
        self.table.resize(base + (sizes[0] * strides[0]) as usize, Cell::default());
        let mut asked: Vec<Probe> =
            (0..2).filter(|axis| sizes[*axis] > 1).map(|axis| probes[axis]).collect();
        asked.extend([ROOT_KIND, TRAITS]);
        let mut here = Vec::new();
        for group in members.chunk_by(|a, b| a.0 == b.0) {
            here.clear();
            here.extend(group.iter().map(|(_, entry)| entries[*entry]));
            self.table[base + group[0].0 as usize] = self.cell(&here, &mut asked);
        }
        self.kinds[kind].base = base as u32;
        self.kinds[kind].strides =
            [0, 1, 2].map(|axis| if sizes[axis] > 1 { strides[axis] } else { 0 });
    }

    /// Builds the trie for `entries`, of which the probes in `asked` are known to hold.
    fn cell(&mut self, entries: &[Entry<'_>], asked: &mut Vec<Probe>) -> Cell {
        let worth_asking =
            entries.chunk_by(|a, b| a.0 == b.0).nth(FEW).is_some() && asked.len() < MAX_DEPTH + 4;
        let Some(probe) = worth_asking.then(|| best_probe(entries, asked)).flatten() else {
            return self.list(entries);
        };
        let (mut cases, mut rest) = (Vec::new(), Vec::new());
        for entry in entries {
            match answer(entry.1, probe) {
                Some(answer) => cases.push((answer, *entry)),
                None => rest.push(*entry),
            }
        }
        cases.sort_by_key(|(answer, _)| *answer);

        asked.push(probe);
        let case = |group: &[(Word, Entry<'_>)]| {
            (
                group[0].0,
                self.cell(&group.iter().map(|(_, entry)| *entry).collect::<Vec<_>>(), asked),
            )
        };
        let cases = cases.chunk_by(|a, b| a.0 == b.0).map(case).collect();
        let rest = self.cell(&rest, asked);
        asked.pop();
        self.switches.push(Switch { probe, cases, rest });
        Cell(Cell::SWITCH | (self.switches.len() as u32 - 1))
    }

    fn list(&mut self, entries: &[Entry<'_>]) -> Cell {
        if entries.is_empty() {
            return Cell::default();
        }
        let start = self.lists.len();
        self.lists.push(0);
        self.lists.extend(entries.chunk_by(|a, b| a.0 == b.0).map(|same_rule| same_rule[0].0));
        self.lists[start] = (self.lists.len() - start - 1) as u32;
        Cell(start as u32)
    }

    /// The first step: from the kinds of an op and of its first two operands, and the traits of those.
    #[inline(always)]
    pub fn first_cell(
        &self,
        root: Word,
        operands: [Word; 2],
        traits: impl FnOnce() -> Word,
    ) -> Cell {
        let entry = |kind: Word| &self.kinds[(kind as usize).min(self.kinds.len() - 1)];
        let KindEntry { base, strides, .. } = entry(root);
        let offset =
            entry(operands[0]).classes[0] * strides[0] + entry(operands[1]).classes[1] * strides[1];
        let traits = if self.asks_traits { traits() * strides[2] } else { 0 };
        self.table[(base + offset + traits) as usize]
    }

    /// The rules of a cell, best first, if it takes no more questions to find them.
    #[inline]
    pub fn listed(&self, cell: Cell) -> Option<&[Rank]> {
        let (length, ranks) = self.lists.get(cell.0 as usize..)?.split_first()?;
        ranks.get(..*length as usize)
    }

    /// Replaces `found` with the rules of any cell, best first. `ask` answers a probe, unless there is no such thing.
    pub fn search(&self, cell: Cell, ask: &impl Fn(Probe) -> Option<Word>, found: &mut Vec<Rank>) {
        found.clear();
        self.gather(cell, ask, found);
        found.sort_unstable();
        found.dedup();
    }

    fn gather(&self, mut cell: Cell, ask: &impl Fn(Probe) -> Option<Word>, found: &mut Vec<Rank>) {
        while let Some(switch) = cell.switch().map(|index| &self.switches[index]) {
            if let Some(case) = ask(switch.probe).and_then(|answer| switch.cases.get(&answer)) {
                self.gather(*case, ask, found);
            }
            cell = switch.rest;
        }
        found.extend(self.listed(cell).unwrap_or_default());
    }
}

/// The probe that rules out the most entries whatever its answer, or else the one that most of them ask.
fn best_probe(entries: &[Entry<'_>], asked: &[Probe]) -> Option<Probe> {
    let mut keys: Vec<Key> = entries
        .iter()
        .flat_map(|entry| entry.1)
        .filter(|key| !asked.contains(&key.0))
        .copied()
        .collect();
    keys.sort_unstable();
    let score = |of_probe: &[Key]| {
        let commonest = of_probe.chunk_by(|a, b| a == b).map(<[Key]>::len).max().unwrap_or(0);
        (of_probe.len() - commonest, of_probe.len())
    };
    keys.chunk_by(|a, b| a.0 == b.0)
        .max_by_key(|of_probe| score(of_probe))
        .map(|of_probe| of_probe[0].0)
}
