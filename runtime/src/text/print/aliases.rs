//! Which types and attributes are written through an alias, and in what order.
//!
//! MLIR's own choices are kept: affine maps, sets, locations, distinct attributes and long tuples. Three more keep the
//! text faithful and linear in size: what an undeclared type or attribute mentions by alias, what is large and used
//! twice, and what nests too deep to be read back.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::{AttrData, Extent, Item, OpaqueData, TypeData};
use crate::text::with_stack;
use crate::{AttrId, Context};

#[derive(Default)]
pub(super) struct Survey {
    seen: FxHashMap<Item, Seen>,
    /// Each item after all that it holds.
    finished: Vec<Item>,
    /// The names that undeclared types and attributes use, in order, with what each stands for.
    pinned: Vec<(String, Item)>,
    /// An undeclared attribute has a `distinct[n]` inside, whose number cannot be changed.
    keep_labels: bool,
}

struct Seen {
    order: usize,
    shared: bool,
    /// Only the locations of ops need it, so it can be defined at the end of the file.
    late: bool,
}

pub(super) struct Alias {
    pub name: String,
    pub synonyms: Vec<String>,
    pub item: Item,
    pub late: bool,
    /// It is used everywhere, and not only inside undeclared types and attributes.
    replaces: bool,
}

#[derive(Default)]
pub(super) struct Aliases {
    list: Vec<Alias>,
    of: FxHashMap<Item, usize>,
    pinned: FxHashMap<String, Item>,
    distinct: FxHashMap<AttrId, u64>,
}

impl Aliases {
    pub fn definitions(&self) -> impl Iterator<Item = &Alias> {
        self.list.iter()
    }

    #[inline]
    pub fn replacement(&self, item: Item) -> Option<&str> {
        self.of
            .get(&item)
            .map(|&index| &self.list[index])
            .filter(|alias| alias.replaces)
            .map(|alias| &*alias.name)
    }

    /// The name to use for `item` where text had called it `written`.
    pub fn mention<'a>(&'a self, item: Item, written: &'a str) -> &'a str {
        match self.of.get(&item).map(|&index| &self.list[index]) {
            Some(alias) if self.pinned.get(written) != Some(&item) => &alias.name,
            _ => written,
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
fn usual_stem(cx: &Context, item: Item) -> Option<&'static str> {
    match item {
        Item::Type(ty) => matches!(cx.ty(ty).data()?, TypeData::Tuple(types) if types.len() > 16)
            .then_some("!tuple"),
        Item::Attr(attr) if cx.attr(attr).is_location() => Some("#loc"),
        Item::Attr(attr) => match cx.attr(attr).data()? {
            AttrData::AffineMap { .. } => Some("#map"),
            AttrData::IntegerSet { .. } => Some("#set"),
            AttrData::Distinct { value, .. } if *value != AttrId::UNIT => Some("#distinct"),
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
        let order = self.seen.len();
        if let Some(seen) = self.seen.get_mut(&item) {
            // A custom form may spell a list out, so the items of a shared one are shared too.
            let is_list = matches!(item, Item::Attr(attr) if cx.attr(attr).as_array().is_some());
            let again = (is_list && !seen.shared) || (seen.late && !late);
            (seen.shared, seen.late) = (true, seen.late && late);
            if again {
                self.visit_children(cx, item, late);
            }
            return;
        }
        self.seen.insert(item, Seen { order, shared: false, late });
        if let Some(data) = opaque(cx, item) {
            self.keep_labels |= data.mentions_distinct();
            self.pinned.extend(
                data.aliases
                    .iter()
                    .map(|&(start, end, item)| (data.body[start..end].to_owned(), item)),
            );
        }
        self.visit_children(cx, item, late);
        self.finished.push(item);
    }

    fn visit_children(&mut self, cx: &Context, item: Item, late: bool) {
        with_stack(|| {
            for alias in opaque(cx, item).iter().flat_map(|data| &data.aliases) {
                self.enter(cx, alias.2, late);
            }
            cx.storage().for_each_child(item, &mut |child| self.visit(cx, child, late));
        });
    }

    pub fn finish(self, cx: &Context) -> Aliases {
        let (mut taken, mut pins) =
            (FxHashSet::default(), FxHashMap::<Item, Vec<String>>::default());
        for (name, item) in &self.pinned {
            pins.entry(*item)
                .or_default()
                .extend(taken.insert(name.as_str()).then(|| name.clone()));
        }

        // An alias is defined after those that it uses, which have lower levels.
        let (mut levels, mut chosen) = (FxHashMap::<Item, usize>::default(), Vec::new());
        for &item in &self.finished {
            let (seen, extent) = (&self.seen[&item], cx.storage().extent(item));
            let plain = if matches!(item, Item::Type(_)) { "!type" } else { "#attr" };
            let unwieldy =
                (seen.shared && extent.size > Extent::LARGE) || extent.depth > Extent::DEEP;
            let stem = usual_stem(cx, item).or(unwieldy.then_some(plain));
            let (aliased, mut below) = (stem.is_some() || pins.contains_key(&item), 0);
            cx.storage().for_each_child(item, &mut |child| {
                below = below.max(*levels.get(&child).unwrap_or(&0))
            });
            let level = below + usize::from(aliased || below > 0);
            levels.insert(item, level);
            chosen.extend(aliased.then_some((
                level,
                stem.unwrap_or(plain),
                seen.order,
                item,
                stem.is_some(),
            )));
        }
        chosen.sort_unstable_by_key(|&(level, stem, order, ..)| (level, stem, order));

        let (mut aliases, mut counts) = (Aliases::default(), FxHashMap::<&str, usize>::default());
        for (_, stem, _, item, replaces) in chosen {
            let mut synonyms = pins.remove(&item).unwrap_or_default();
            aliases.pinned.extend(synonyms.iter().map(|name| (name.clone(), item)));
            let mut name = if synonyms.is_empty() { String::new() } else { synonyms.remove(0) };
            while name.is_empty() {
                let count = counts.entry(stem).or_default();
                let numbered = if *count == 0 { stem.to_owned() } else { format!("{stem}{count}") };
                *count += 1;
                name = Some(numbered)
                    .filter(|name| !taken.contains(name.as_str()))
                    .unwrap_or_default();
            }
            aliases.of.insert(item, aliases.list.len());
            aliases.list.push(Alias {
                name,
                synonyms,
                item,
                late: self.seen[&item].late,
                replaces,
            });
        }
        aliases.distinct = self.number_distinct(cx, aliases.list.iter().map(|alias| alias.item));
        aliases
    }

    fn number_distinct(
        &self,
        cx: &Context,
        aliased: impl Iterator<Item = Item>,
    ) -> FxHashMap<AttrId, u64> {
        let (mut numbers, mut used) = (FxHashMap::default(), FxHashSet::default());
        // Far from any number that may be hidden inside an undeclared attribute.
        let mut fresh = if self.keep_labels { 1 << 40.. } else { 0.. };
        for item in aliased.chain(self.finished.iter().copied()) {
            if let Item::Attr(attr) = item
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
