//! Which types and attributes are written through an alias, and in what order.
//!
//! MLIR's own choices are kept: affine maps, sets, locations, distinct attributes and long tuples. Three more keep the
//! text faithful and linear in size: what an undeclared type or attribute mentions by alias, what is large and used
//! twice, and what nests too deep to be read back.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::{AttrData, Extent, Item, OpaqueData, TypeData};
use crate::text::with_stack;
use crate::{AttrId, Context};

#[derive(Default)]
pub(super) struct Survey {
    /// In the order in which they were met.
    seen: Vec<Seen>,
    position: FxHashMap<Item, u32>,
    /// The position of each item, after those of all that it holds.
    finished: Vec<u32>,
    /// The names that undeclared types and attributes use, in order, with what each stands for.
    pinned: Vec<(String, Item)>,
    /// An undeclared attribute has a `distinct[n]` inside, whose number cannot be changed.
    keep_labels: bool,
}

struct Seen {
    item: Item,
    shared: bool,
    /// Only the locations of ops need it, so it can be defined at the end of the file.
    late: bool,
    /// Its alias is used everywhere, and not only inside undeclared types and attributes.
    replaces: bool,
    /// An alias is defined after those that it uses, which have lower levels.
    level: u32,
    /// Where its alias stands in [`Aliases::names`]. Empty if it has none.
    name: Range<usize>,
}

/// What the name of an alias starts with, in alphabetical order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stem {
    Tuple,
    Type,
    Attr,
    Distinct,
    Loc,
    Map,
    Set,
}

const STEMS: [&str; 7] = ["!tuple", "!type", "#attr", "#distinct", "#loc", "#map", "#set"];

pub(super) struct Alias<'a> {
    pub name: &'a str,
    pub synonyms: &'a [String],
    pub item: Item,
}

#[derive(Default)]
pub(super) struct Aliases {
    seen: Vec<Seen>,
    position: FxHashMap<Item, u32>,
    /// The positions of the items with an alias, in the order of their definitions.
    defined: Vec<u32>,
    names: String,
    /// The names that undeclared types and attributes have for an item. The first is its alias.
    pins: FxHashMap<Item, Vec<String>>,
    pinned: FxHashMap<String, Item>,
    distinct: FxHashMap<AttrId, u64>,
}

impl Aliases {
    /// Those for the end of the file, or else those for its start.
    pub fn definitions(&self, late: bool) -> impl Iterator<Item = Alias<'_>> {
        let all = self.defined.iter().map(|&position| &self.seen[position as usize]);
        all.filter(move |seen| seen.late == late).map(|seen| Alias {
            name: self.name(seen),
            synonyms: self
                .pins
                .get(&seen.item)
                .and_then(|names| names.get(1..))
                .unwrap_or_default(),
            item: seen.item,
        })
    }

    #[inline]
    fn get(&self, item: Item) -> Option<&Seen> {
        self.position.get(&item).map(|&position| &self.seen[position as usize])
    }

    fn name(&self, seen: &Seen) -> &str {
        &self.names[seen.name.clone()]
    }

    #[inline]
    pub fn replacement(&self, item: Item) -> Option<&str> {
        self.get(item).filter(|seen| seen.replaces).map(|seen| self.name(seen))
    }

    /// The name to use for `item` where text had called it `written`.
    pub fn mention<'a>(&'a self, item: Item, written: &'a str) -> &'a str {
        match self.get(item).filter(|seen| !seen.name.is_empty()) {
            Some(seen) if self.pinned.get(written) != Some(&item) => self.name(seen),
            _ => written,
        }
    }

    /// Adds the next numbered name that no undeclared type or attribute uses.
    fn push_fresh_name(&mut self, stem: &str, count: &mut u32) {
        let start = self.names.len();
        loop {
            self.names.push_str(stem);
            if *count > 0 {
                self.names.push_str(itoa::Buffer::new().format(*count));
            }
            *count += 1;
            if !self.pinned.contains_key(&self.names[start..]) {
                return;
            }
            self.names.truncate(start);
        }
    }

    pub fn distinct_number(&self, attr: AttrId) -> Option<u64> {
        self.distinct.get(&attr).copied()
    }
}

fn opaque(cx: &Context, item: Item) -> Option<&OpaqueData> {
    match item {
        Item::Type(ty) if let Some(TypeData::Opaque(data)) = cx.ty(ty).data() => Some(data),
        Item::Attr(attr) if let Some(AttrData::Opaque(data, _)) = cx.attr(attr).data() => {
            Some(data)
        }
        _ => None,
    }
}

/// The name of the alias that MLIR gives to `item`, before its number.
fn usual_stem(cx: &Context, item: Item) -> Option<Stem> {
    match item {
        Item::Type(ty) => matches!(cx.ty(ty).data()?, TypeData::Tuple(types) if types.len() > 16)
            .then_some(Stem::Tuple),
        Item::Attr(attr) if cx.attr(attr).is_location() => Some(Stem::Loc),
        Item::Attr(attr) => match cx.attr(attr).data()? {
            AttrData::AffineMap { .. } => Some(Stem::Map),
            AttrData::IntegerSet { .. } => Some(Stem::Set),
            AttrData::Distinct { value, .. } if *value != AttrId::UNIT => Some(Stem::Distinct),
            _ => None,
        },
    }
}

impl Survey {
    pub fn visit(&mut self, cx: &Context, item: Item, late: bool) {
        let is_location = matches!(item, Item::Attr(attr) if cx.attr(attr).is_location());
        if is_location || cx.storage().extent(item).special {
            self.enter(cx, item, late);
        }
    }

    fn enter(&mut self, cx: &Context, item: Item, late: bool) {
        let position = self.seen.len() as u32;
        match self.position.entry(item) {
            Entry::Vacant(entry) => entry.insert(position),
            Entry::Occupied(entry) => {
                let seen = &mut self.seen[*entry.get() as usize];
                // A custom form may spell a list out, so the items of a shared one are shared too.
                let is_list =
                    matches!(item, Item::Attr(attr) if cx.attr(attr).as_array().is_some());
                let again = (is_list && !seen.shared) || (seen.late && !late);
                (seen.shared, seen.late) = (true, seen.late && late);
                if again {
                    self.visit_children(cx, item, late);
                }
                return;
            }
        };
        self.seen.push(Seen { item, shared: false, late, replaces: false, level: 0, name: 0..0 });
        if let Some(data) = opaque(cx, item) {
            self.keep_labels |= data.mentions_distinct();
            self.pinned.extend(
                data.aliases
                    .iter()
                    .map(|&(start, end, item)| (data.body[start..end].to_owned(), item)),
            );
        }
        self.visit_children(cx, item, late);
        self.finished.push(position);
    }

    fn visit_children(&mut self, cx: &Context, item: Item, late: bool) {
        // Most locations are held in their handles, and have no parts.
        if cx.storage().extent(item).depth == 0 {
            return;
        }
        with_stack(|| {
            for alias in opaque(cx, item).iter().flat_map(|data| &data.aliases) {
                self.enter(cx, alias.2, late);
            }
            cx.storage().for_each_child(item, &mut |child| self.visit(cx, child, late));
        });
    }

    pub fn finish(mut self, cx: &Context) -> Aliases {
        let mut aliases = Aliases::default();
        for (name, item) in std::mem::take(&mut self.pinned) {
            let names = aliases.pins.entry(item).or_default();
            if let Entry::Vacant(entry) = aliases.pinned.entry(name) {
                names.push(entry.key().clone());
                entry.insert(item);
            }
        }

        let mut chosen = Vec::with_capacity(self.finished.len());
        for &position in &self.finished {
            let Seen { item, shared, .. } = self.seen[position as usize];
            let extent = cx.storage().extent(item);
            let plain = if matches!(item, Item::Type(_)) { Stem::Type } else { Stem::Attr };
            let unwieldy = (shared && extent.size > Extent::LARGE) || extent.depth > Extent::DEEP;
            let stem = usual_stem(cx, item).or(unwieldy.then_some(plain));
            let (aliased, mut below) = (stem.is_some() || aliases.pins.contains_key(&item), 0);
            cx.storage().for_each_child(item, &mut |child| {
                if let Some(&child) = self.position.get(&child) {
                    below = below.max(self.seen[child as usize].level);
                }
            });
            let seen = &mut self.seen[position as usize];
            (seen.level, seen.replaces) = (below + u32::from(aliased || below > 0), stem.is_some());
            if aliased {
                chosen.push((seen.level, stem.unwrap_or(plain), position));
            }
        }
        chosen.sort();

        let mut counts = [0; STEMS.len()];
        for &(_, stem, position) in &chosen {
            let (seen, start) = (&mut self.seen[position as usize], aliases.names.len());
            match aliases.pins.get(&seen.item).and_then(|names| names.first()) {
                Some(name) => aliases.names.push_str(name),
                None => aliases.push_fresh_name(STEMS[stem as usize], &mut counts[stem as usize]),
            }
            seen.name = start..aliases.names.len();
        }
        let defined: Vec<u32> = chosen.into_iter().map(|(.., position)| position).collect();
        let distinct = self.number_distinct(cx, &defined);
        Aliases { seen: self.seen, position: self.position, defined, distinct, ..aliases }
    }

    fn number_distinct(&self, cx: &Context, aliased: &[u32]) -> FxHashMap<AttrId, u64> {
        let (mut numbers, mut used) = (FxHashMap::default(), FxHashSet::default());
        // Far from any number that may be hidden inside an undeclared attribute.
        let mut fresh = if self.keep_labels { 1 << 40.. } else { 0.. };
        for &position in aliased.iter().chain(&self.finished) {
            if let Item::Attr(attr) = self.seen[position as usize].item
                && let Some(AttrData::Distinct { label, .. }) = cx.attr(attr).data()
            {
                numbers.entry(attr).or_insert_with(|| {
                    let mut candidates =
                        label.filter(|_| self.keep_labels).into_iter().chain(&mut fresh);
                    candidates.find(|&number| used.insert(number)).unwrap_or_default()
                });
            }
        }
        numbers
    }
}
