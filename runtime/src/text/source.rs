//! Text with a name, and its lines and columns.

use std::cell::OnceCell;

use super::Span;

/// Text to read, with the name that errors and locations give it.
///
/// ```
/// use drr::{Context, text::SourceFile};
///
/// let error = SourceFile::new("a.mlir", "\"demo.sink\"(%x) : (i32) -> ()").parse(&Context::new()).unwrap_err();
/// assert_eq!((error.file.as_str(), error.line, error.column), ("a.mlir", 1, 13));
/// ```
#[derive(Clone, Debug)]
pub struct SourceFile<'a> {
    pub(super) name: &'a str,
    pub(super) text: &'a str,
    pub(super) first_line: u32,
    pub(super) verify: bool,
    line_starts: OnceCell<Vec<usize>>,
}

impl<'a> SourceFile<'a> {
    /// The file `name`, which holds `text`.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, first_line: 1, verify: true, line_starts: OnceCell::new() }
    }

    /// Sets the number of the first line, for text that is a part of a file.
    #[must_use]
    pub fn first_line(self, first_line: u32) -> Self {
        Self { first_line, ..self }
    }

    /// Sets whether parsing also verifies. By default it does. Rules may be run only on a module that verifies.
    #[must_use]
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// The name of the file.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Where the text starts, after any byte-order mark.
    pub(super) fn start(&self) -> usize {
        self.text.len() - self.text.strip_prefix('\u{FEFF}').unwrap_or(self.text).len()
    }

    fn line_starts(&self) -> &[usize] {
        let later = self.text.match_indices('\n').map(|(offset, _)| offset + 1);
        self.line_starts.get_or_init(|| [self.start()].into_iter().chain(later).collect())
    }

    pub(super) fn line(&self, index: usize) -> Option<Span> {
        let starts = self.line_starts();
        Some(*starts.get(index)?..starts.get(index + 1).map_or(self.text.len(), |next| next - 1))
    }

    /// The line and column of a byte offset. Both count from 1, and columns count bytes.
    pub fn position(&self, offset: usize) -> (u32, u32) {
        let starts = self.line_starts();
        let index = starts.partition_point(|&start| start <= offset).saturating_sub(1);
        (
            self.first_line.saturating_add(index as u32),
            offset.saturating_sub(starts[index]) as u32 + 1,
        )
    }

    /// The byte offset of a line and column, if the text has that line. A column past its end means its end.
    pub fn offset(&self, line: u32, column: u32) -> Option<usize> {
        let line = self.line(line.checked_sub(self.first_line)? as usize)?;
        Some(line.end.min(line.start + column.saturating_sub(1) as usize))
    }
}
