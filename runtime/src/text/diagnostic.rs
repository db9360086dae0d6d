//! Messages about places in text.

use std::fmt::{self, Write};

use super::SourceFile;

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

impl SourceFile<'_> {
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
