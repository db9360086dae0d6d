//! Messages about places in text.

use std::cell::OnceCell;
use std::fmt::{self, Write};

use super::Span;

/// What a parser or a parse hook found wrong, by byte offset. It becomes a [`ParseError`] when parsing ends.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct SyntaxError(Box<Fault>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Fault {
    offset: usize,
    message: String,
    notes: Vec<(usize, String)>,
}

impl SyntaxError {
    /// An error at a byte offset, as [`Parser::position`](super::Parser::position) gives it.
    #[cold]
    pub fn new(offset: usize, message: impl fmt::Display) -> Self {
        Self(Box::new(Fault { offset, message: message.to_string(), notes: Vec::new() }))
    }

    /// Adds a remark about another place.
    #[must_use]
    pub fn with_note(mut self, offset: usize, message: impl fmt::Display) -> Self {
        self.0.notes.push((offset, message.to_string()));
        self
    }
}

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The input cannot be used.
    Error,
    /// More about the error before it.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Severity::Error { "error" } else { "note" })
    }
}

/// A message about one place. It prints as `file:line:column: error: message`, then the line and a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// What it says.
    pub message: String,
    /// The name of the file.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, in bytes from 1.
    pub column: u32,
    /// The text of the line before the place and from it on, each cut short if it is long.
    excerpt: (String, String),
}

/// Writes text so that a terminal shows it, and does not obey it.
fn write_inert(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    let reorders = |c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.chars().try_for_each(|c| {
        f.write_char(if (c.is_control() && c != '\t') || reorders(c) { '\u{FFFD}' } else { c })
    })
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { severity, message, file, line, column, excerpt: (before, after) } = self;
        write_inert(f, &format!("{file}:{line}:{column}: {severity}: {message}"))?;
        f.write_char('\n')?;
        write_inert(f, &format!("{before}{after}"))?;
        f.write_char('\n')?;
        before.chars().try_for_each(|c| f.write_char(if c == '\t' { '\t' } else { ' ' }))?;
        f.write_char('^')
    }
}

/// Why text could not be read: an error, and any notes on it.
#[derive(Clone, PartialEq, Eq)]
pub struct ParseError {
    error: Box<Diagnostic>,
    notes: Vec<Diagnostic>,
}

impl ParseError {
    /// The notes, such as where something was defined.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.notes
    }

    /// The error, then its notes.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        [&*self.error].into_iter().chain(&self.notes)
    }
}

impl std::ops::Deref for ParseError {
    type Target = Diagnostic;

    fn deref(&self) -> &Diagnostic {
        &self.error
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.error)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

/// The same as `Display`, since this is what `unwrap` and a `main` that returns the error show.
impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ParseError {}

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

    fn line(&self, index: usize) -> Option<Span> {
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

    /// A message about the place at a byte offset.
    pub fn diagnostic(
        &self,
        severity: Severity,
        offset: usize,
        message: impl fmt::Display,
    ) -> Diagnostic {
        const CONTEXT: usize = 120;
        let text = self.text;
        let offset = text.floor_char_boundary(offset).max(self.start());
        let (line, column) = self.position(offset);
        let whole = self.line((line - self.first_line) as usize).unwrap_or(offset..offset);
        let from = text.ceil_char_boundary(offset.saturating_sub(CONTEXT)).max(whole.start);
        let to = text.floor_char_boundary(offset + CONTEXT).min(whole.end);
        let dots = |cut| if cut { "..." } else { "" };
        let excerpt = (
            format!("{}{}", dots(from > whole.start), &text[from..offset]),
            format!("{}{}", text[offset..to].trim_end_matches('\r'), dots(to < whole.end)),
        );
        Diagnostic {
            severity,
            message: message.to_string(),
            file: self.name.to_owned(),
            line,
            column,
            excerpt,
        }
    }

    /// Gives an error in this text its lines and columns.
    pub fn locate(&self, SyntaxError(fault): SyntaxError) -> ParseError {
        ParseError {
            error: Box::new(self.diagnostic(Severity::Error, fault.offset, fault.message)),
            notes: fault
                .notes
                .iter()
                .map(|(offset, note)| self.diagnostic(Severity::Note, *offset, note))
                .collect(),
        }
    }
}
