//! Where an op or a value came from. A location is an attribute.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::storage::AttrData;
use super::{AttrId, Attribute, Attributes};
use crate::Context;

/// What a location is, with its parts. Names are string attributes.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the fields are named as in MLIR")]
pub enum Location<'c> {
    /// `unknown`
    Unknown,
    /// `"file":1:2`, `"file":1:2 to 3:4`
    File(FileRange<'c>),
    /// `"name"(child)`
    Name { name: Attribute<'c>, child: Attribute<'c> },
    /// `callsite(callee at caller)`
    CallSite { callee: Attribute<'c>, caller: Attribute<'c> },
    /// `fused<metadata>[parts]`
    Fused { parts: Attributes<'c>, metadata: Option<Attribute<'c>> },
}

/// A stretch of a file. For a single position, the end is the start.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct FileRange<'c> {
    /// The file's name, a string attribute.
    pub file: Attribute<'c>,
    /// The first line, from 1.
    pub line: u32,
    /// The first column, in bytes from 1.
    pub column: u32,
    /// The last line.
    pub end_line: u32,
    /// The last column.
    pub end_column: u32,
}

impl<'c> Attribute<'c> {
    /// Whether this is a location.
    pub fn is_location(self) -> bool {
        self.as_location().is_some()
    }

    /// The parts of a location.
    pub fn as_location(self) -> Option<Location<'c>> {
        let cx = self.context();
        let range = |file, (line, column), (end_line, end_column)| {
            Location::File(FileRange { file: cx.attr(file), line, column, end_line, end_column })
        };
        if let Some((slot, line, column)) = self.id().as_file_point() {
            return Some(range(*cx.storage().files[slot].get()?, (line, column), (line, column)));
        }
        if self == AttrId::UNKNOWN_LOC {
            return Some(Location::Unknown);
        }
        Some(match *self.data()? {
            AttrData::FileLoc { file, start, end } => range(file, start, end),
            AttrData::NameLoc { name, child } => {
                Location::Name { name: cx.attr(name), child: cx.attr(child) }
            }
            AttrData::CallSiteLoc { callee, caller } => {
                Location::CallSite { callee: cx.attr(callee), caller: cx.attr(caller) }
            }
            AttrData::FusedLoc(ref parts, metadata) => Location::Fused {
                parts: Attributes::new(cx, parts),
                metadata: metadata.map(|id| cx.attr(id)),
            },
            _ => return None,
        })
    }

    /// The first place in a file that this location mentions, a callee before its caller.
    pub fn file_range(self) -> Option<FileRange<'c>> {
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        while let Some(next) = pending.pop() {
            match next.as_location().filter(|_| seen.insert(next.id())) {
                Some(Location::File(range)) => return Some(range),
                Some(Location::Name { child, .. }) => pending.push(child),
                Some(Location::CallSite { callee, caller }) => pending.extend([caller, callee]),
                Some(Location::Fused { parts, .. }) => pending.extend(parts.iter().rev()),
                Some(Location::Unknown) | None => {}
            }
        }
        None
    }
}

/// Locations. Files and names are string attributes.
impl Context {
    /// `loc(unknown)`
    #[inline]
    pub fn unknown_loc(&self) -> Attribute<'_> {
        self.attr(AttrId::UNKNOWN_LOC)
    }

    /// `loc("file":line:column)`
    #[inline]
    pub fn file_loc(&self, file: AttrId, line: u32, column: u32) -> Attribute<'_> {
        let slot = self.storage().files.iter().position(|slot| *slot.get_or_init(|| file) == file);
        match slot.and_then(|slot| AttrId::file_point(slot, line, column)) {
            Some(id) => self.attr(id),
            None => self.intern_attr(AttrData::FileLoc {
                file,
                start: (line, column),
                end: (line, column),
            }),
        }
    }

    /// `loc("file":1:2 to 3:4)`, from two pairs of line and column.
    pub fn file_range_loc(
        &self,
        file: AttrId,
        start: (u32, u32),
        end: (u32, u32),
    ) -> Attribute<'_> {
        if start == end {
            return self.file_loc(file, start.0, start.1);
        }
        self.intern_attr(AttrData::FileLoc { file, start, end })
    }

    /// `loc("name"(child))`
    pub fn name_loc(&self, name: AttrId, child: Option<AttrId>) -> Attribute<'_> {
        self.intern_attr(AttrData::NameLoc { name, child: child.unwrap_or(AttrId::UNKNOWN_LOC) })
    }

    /// `loc(callsite(callee at caller))`
    pub fn call_site_loc(&self, callee: AttrId, caller: AttrId) -> Attribute<'_> {
        self.intern_attr(AttrData::CallSiteLoc { callee, caller })
    }

    /// `loc(fused<metadata>[parts])`. Parts fused with the same metadata are spliced in, unknown and repeated ones
    /// are dropped, and a single part without metadata stands for itself.
    pub fn fused_loc(&self, parts: &[AttrId], metadata: Option<AttrId>) -> Attribute<'_> {
        /// A longer list stays one part, so that fusing a chain takes linear time and space.
        const MAX_SPLICED: usize = 256;

        let mut flat = SmallVec::<AttrId, 8>::new();
        for &part in parts {
            match self.attr(part).data() {
                Some(AttrData::FusedLoc(inner, own))
                    if *own == metadata && inner.len() <= MAX_SPLICED =>
                {
                    flat.extend(inner.iter());
                }
                _ if part == AttrId::UNKNOWN_LOC => {}
                _ => flat.push(part),
            }
        }
        let mut seen = FxHashSet::default();
        flat.retain(|part| seen.insert(*part));
        match (&flat[..], metadata) {
            ([], None) => self.unknown_loc(),
            ([only], None) => self.attr(*only),
            ([], _) => self
                .intern_attr(AttrData::FusedLoc(Cow::Borrowed(&[AttrId::UNKNOWN_LOC]), metadata)),
            (flat, _) => self.intern_attr(AttrData::FusedLoc(flat.into(), metadata)),
        }
    }
}
