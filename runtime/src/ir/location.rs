//! Where ops came from.
//!
//! A location is one word: a location attribute, or an entry in the arena's table of fusions. Fusing only lists the
//! parts, and they are flattened when someone asks.

use rustc_hash::FxHashSet;

use crate::{AttrId, Attribute, Context};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Loc(pub(crate) u32);

impl Loc {
    pub(crate) const UNKNOWN: Loc = Loc(0);
    /// Among attributes, only small integers have this bit.
    const FUSION: u32 = 1 << 31;
}

impl From<AttrId> for Loc {
    #[inline]
    fn from(location: AttrId) -> Loc {
        if location.raw() < Loc::FUSION { Loc(location.raw()) } else { Loc::UNKNOWN }
    }
}

/// Each entry is its number of parts, doubled and plus one if it has a name; that name; and the parts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fusions(Vec<u32>);

impl Fusions {
    /// Fuses the first `count` parts. All are copied, so that nothing branches on their number.
    #[inline(always)]
    pub(crate) fn add(&mut self, name: Option<AttrId>, parts: &[Loc], count: usize) -> Loc {
        let start = self.0.len();
        if start >= Loc::FUSION as usize {
            return Loc::UNKNOWN;
        }
        self.0.reserve(parts.len() + 2);
        self.0.push((count as u32) << 1 | u32::from(name.is_some()));
        self.0.extend(name.map(AttrId::raw));
        self.0.extend(parts.iter().map(|part| part.0));
        self.0.truncate(self.0.len() - (parts.len() - count));
        Loc(Loc::FUSION | start as u32)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    fn entry(&self, loc: Loc) -> Option<(Option<AttrId>, &[u32])> {
        let (header, rest) =
            self.0.get(loc.0.checked_sub(Loc::FUSION)? as usize..)?.split_first()?;
        let (name, parts) = rest.split_at((header & 1) as usize);
        Some((name.first().copied().and_then(AttrId::from_raw), &parts[..(header >> 1) as usize]))
    }

    /// A location as MLIR's attribute, in time linear in what was fused.
    pub(crate) fn flatten<'c>(&self, cx: &'c Context, loc: Loc) -> Attribute<'c> {
        let leaf = |loc: Loc| {
            let attribute = AttrId::from_raw(loc.0).map(|id| cx.attr(id));
            attribute
                .filter(|attribute| attribute.is_location())
                .unwrap_or_else(|| cx.unknown_loc())
        };
        let Some((metadata, _)) = self.entry(loc) else { return leaf(loc) };

        // Fusions inside give up their parts, and leave only their names.
        let (mut leaves, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![loc]);
        while let Some(loc) = stack.pop() {
            match self.entry(loc) {
                _ if !seen.insert(loc) => {}
                Some((name, parts)) => {
                    leaves.extend(
                        name.filter(|_| name != metadata).map(|name| cx.name_loc(name, None).id()),
                    );
                    stack.extend(parts.iter().rev().map(|part| Loc(*part)));
                }
                None => leaves.push(leaf(loc).id()),
            }
        }
        cx.fused_loc(&leaves, metadata)
    }
}
