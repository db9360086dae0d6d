//! The primitives on lists, which live in one buffer that is emptied at each root.

use drr_compiler::{NONE, Word};

use super::{Machine, Refusal};

/// A rule that doubles a list each time it fires could run out of memory before a large budget.
const MAX_JOINED: usize = 1 << 22;

/// A list is an index into `spans`, plus one. Zero is the empty list.
#[derive(Default)]
pub(super) struct Lists {
    spans: Vec<(u32, u32)>,
    items: Vec<Word>,
    /// Their arguments are lists, so they last as long.
    pub(super) recorded: super::loaded::Recorded,
}

impl Lists {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.spans.clear();
        self.items.clear();
        self.recorded.runs.clear();
    }

    #[inline]
    fn span(&self, list: Word) -> std::ops::Range<usize> {
        self.spans
            .get(list.wrapping_sub(1) as usize)
            .map_or(0..0, |(start, end)| *start as usize..*end as usize)
    }

    #[inline]
    pub(super) fn get(&self, list: Word) -> &[Word] {
        &self.items[self.span(list)]
    }

    #[inline]
    fn name(&mut self, start: usize, end: usize) -> Word {
        self.spans.push((start as u32, end as u32));
        self.spans.len() as Word
    }

    #[inline]
    pub(super) fn add(&mut self, items: impl IntoIterator<Item = Word>) -> Word {
        let start = self.items.len();
        self.items.extend(items);
        self.name(start, self.items.len())
    }

    /// Where a copy of `list` starts that ends the buffer, and so can grow. Usually that is the list itself.
    #[inline]
    fn reopen(&mut self, list: Word) -> usize {
        let span = self.span(list);
        if span.end != self.items.len() {
            self.items.extend_from_within(span.clone());
        }
        self.items.len() - span.len()
    }
}

#[allow(missing_docs, reason = "documented in the table of primitives")]
impl Machine<'_> {
    #[inline]
    pub fn empty_list(&self) -> Word {
        NONE
    }

    #[inline]
    pub fn push(&mut self, list: Word, item: Word) -> Word {
        let start = self.lists.reopen(list);
        self.lists.items.push(item);
        self.lists.name(start, self.lists.items.len())
    }

    pub fn push_present(&mut self, list: Word, item: Word) -> Word {
        if item == NONE { list } else { self.push(list, item) }
    }

    pub fn concat(&mut self, front: Word, back: Word) -> Word {
        if self.lists.span(front).len() + self.lists.span(back).len() > MAX_JOINED {
            self.refuse(Refusal::TooLong { limit: MAX_JOINED });
            return front;
        }
        let start = self.lists.reopen(front);
        self.lists.items.extend_from_within(self.lists.span(back));
        self.lists.name(start, self.lists.items.len())
    }

    #[inline]
    pub fn length(&self, list: Word) -> Word {
        self.lists.span(list).len() as Word
    }

    #[inline]
    pub fn item(&self, list: Word, index: Word) -> Word {
        self.lists.get(list).get(index as usize).copied().unwrap_or(NONE)
    }

    pub fn item_from_end(&self, list: Word, index: Word) -> Word {
        self.lists.get(list).iter().rev().nth(index as usize).copied().unwrap_or(NONE)
    }

    pub fn slice(&mut self, list: Word, front: Word, back: Word) -> Option<Word> {
        let span = self.lists.span(list);
        let (start, end) = (span.start + front as usize, span.end.checked_sub(back as usize)?);
        (start <= end).then(|| self.lists.name(start, end))
    }

    pub fn without(&mut self, list: Word, index: Word) -> Word {
        let (span, start) = (self.lists.span(list), self.lists.items.len());
        let at = span.end.min(span.start + index as usize);
        self.lists.items.extend_from_within(span.start..at);
        self.lists.items.extend_from_within(span.end.min(at + 1)..span.end);
        self.lists.name(start, self.lists.items.len())
    }

    pub fn lists_equal(&self, left: Word, right: Word) -> bool {
        self.lists.get(left) == self.lists.get(right)
    }

    pub fn types_of(&mut self, values: Word) -> Word {
        let start = self.lists.items.len();
        for at in self.lists.span(values) {
            self.lists.items.push(self.type_of(self.lists.items[at]));
        }
        self.lists.name(start, self.lists.items.len())
    }
}
