//! Where ops came from.
//!
//! A location is one word. A line and column of the module's source fit in it; anything else is an entry in the
//! arena's table. Fusing only lists the parts, and they are flattened when someone asks.

use rustc_hash::FxHashSet;

use super::{Arena, Module};
use crate::{AttrId, Attribute, Context};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Loc(pub(crate) u32);

impl Loc {
    pub(crate) const UNKNOWN: Loc = Loc(0);
    const POSITION: u32 = 1 << 31;
    const COLUMN_BITS: u32 = 9;

    /// The line and column in the module's source, if the location is just that.
    pub(crate) fn position(self) -> Option<(u32, u32)> {
        let bits = self.0.checked_sub(Loc::POSITION)?;
        Some((bits >> Loc::COLUMN_BITS, bits % (1 << Loc::COLUMN_BITS)))
    }
}

/// Each entry is a count of parts, doubled and plus one if it has an attribute; that attribute; and the parts.
/// Without parts, the attribute is the location itself. With them, it is the fusion's metadata.
#[derive(Clone, Debug, Default)]
pub(crate) struct LocationTable(Vec<u32>);

impl LocationTable {
    #[inline]
    pub(crate) fn add(
        &mut self,
        attribute: Option<AttrId>,
        parts: impl ExactSizeIterator<Item = Loc>,
    ) -> Loc {
        let start = self.0.len() + 1;
        if start >= Loc::POSITION as usize {
            return Loc::UNKNOWN;
        }
        self.0.push((parts.len() as u32) << 1 | u32::from(attribute.is_some()));
        self.0.extend(attribute.map(AttrId::raw));
        self.0.extend(parts.map(|part| part.0));
        Loc(start as u32)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    fn entry(&self, loc: Loc) -> Option<(Option<AttrId>, &[u32])> {
        let (header, rest) = self.0.get(loc.0.checked_sub(1)? as usize..)?.split_first()?;
        let (attribute, parts) = rest.split_at((header & 1) as usize);
        Some((
            attribute.first().copied().and_then(AttrId::from_raw),
            &parts[..(header >> 1) as usize],
        ))
    }
}

impl Arena {
    /// The location that a location attribute describes.
    pub(crate) fn attribute_loc(&mut self, location: AttrId) -> Loc {
        self.locations.add(Some(location), std::iter::empty())
    }

    /// A place in the file `source`, which must be the module's.
    #[inline]
    pub(crate) fn source_loc(
        &mut self,
        cx: &Context,
        source: AttrId,
        line: u32,
        column: u32,
    ) -> Loc {
        if line < Loc::POSITION >> Loc::COLUMN_BITS && column < 1 << Loc::COLUMN_BITS {
            Loc(Loc::POSITION | line << Loc::COLUMN_BITS | column)
        } else {
            self.attribute_loc(cx.file_loc(source, line, column).id())
        }
    }
}

impl Module {
    /// A location of `arena` as MLIR's attribute. This flattens fusions, in time linear in what was fused.
    pub(crate) fn location(&self, arena: &Arena, loc: Loc) -> Attribute<'_> {
        let (cx, table) = (&self.cx, &arena.locations);
        let leaf = |loc: Loc| match (loc.position(), table.entry(loc)) {
            (Some((line, column)), _) => cx.file_loc(self.source, line, column),
            (_, Some((Some(attribute), []))) => cx.attr(attribute),
            _ => cx.unknown_loc(),
        };
        let Some((metadata, [_, ..])) = table.entry(loc) else { return leaf(loc) };

        // Fusions inside give up their parts, and leave only their metadata as a name.
        let (mut leaves, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![loc]);
        while let Some(loc) = stack.pop() {
            match table.entry(loc) {
                _ if !seen.insert(loc) => {}
                Some((name, parts @ [_, ..])) => {
                    leaves.extend(
                        name.filter(|_| name != metadata).map(|name| cx.name_loc(name, None).id()),
                    );
                    stack.extend(parts.iter().rev().map(|part| Loc(*part)));
                }
                _ => leaves.push(leaf(loc).id()),
            }
        }
        cx.fused_loc(&leaves, metadata)
    }
}
