//! Tokens: punctuation, words and names.

use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::Result;
use crate::builtin::Item;
use crate::text::index::Recorder;
use crate::text::{
    Entity, MAX_NESTING, SourceFile, Span, SyntaxError, continues_name, continues_word,
    starts_word, with_stack,
};
use crate::{AttrId, Context};

/// Reads tokens, types and attributes. Spaces and comments between tokens are skipped.
///
/// A method named for what it reads, such as [`ty`](Self::ty), fails if the text has something else. One that starts
/// with `at` only looks, and one that starts with `eat` reads its token only if that comes next.
pub struct Parser<'a> {
    pub(super) cx: &'a Context,
    pub(super) text: &'a str,
    pub(super) cursor: Cursor,
    depth: usize,
    /// By name with its `#` or `!`: the value, and where it was defined.
    pub(super) aliases: FxHashMap<&'a str, (Item, usize)>,
    /// By number: the attribute, and the value that it holds.
    pub(super) distinct: FxHashMap<u64, (AttrId, AttrId)>,
    /// The short dialect types and attributes read so far, by their text. Most programs repeat a few.
    pub(super) spelled: FxHashMap<&'a str, Item>,
    pub(super) recorder: Option<Recorder>,
}

#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// The start of the next token.
    pub at: usize,
    /// The end of the token before.
    pub last_end: usize,
    pub line: u32,
    pub line_start: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(cx: &'a Context, source: &SourceFile<'a>, index: bool) -> Self {
        let at = source.start();
        let mut parser = Self {
            cx,
            text: source.text,
            cursor: Cursor { at, last_end: at, line: source.first_line, line_start: at },
            depth: 0,
            aliases: FxHashMap::default(),
            distinct: FxHashMap::default(),
            spelled: FxHashMap::default(),
            recorder: index.then(Recorder::default),
        };
        parser.advance(0);
        parser
    }

    /// The context that types and attributes are made in.
    pub fn context(&self) -> &'a Context {
        self.cx
    }

    /// The byte offset of the next token.
    #[inline]
    pub fn position(&self) -> usize {
        self.cursor.at
    }

    /// From `start` to the end of the last token read.
    #[inline]
    pub(super) fn span_from(&self, start: usize) -> Span {
        start..self.cursor.last_end
    }

    #[inline]
    pub(super) fn line_and_column(&self) -> (u32, u32) {
        (self.cursor.line, (self.cursor.at - self.cursor.line_start + 1) as u32)
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.cursor.at..]
    }

    /// The byte at `offset` in the text, or zero past its end.
    #[inline]
    pub(super) fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.byte(self.cursor.at)
    }

    pub(super) fn at_end(&self) -> bool {
        self.cursor.at >= self.text.len()
    }

    /// Moves past a token of `len` bytes that holds no line break, and past the space after it.
    #[inline]
    pub(super) fn advance(&mut self, len: usize) {
        let end = self.cursor.at + len;
        self.cursor.last_end = end;
        self.cursor.at = end + usize::from(self.byte(end) == b' ');
        if matches!(self.peek(), b'\t'..=b' ' | b'/') {
            self.skip_space();
        }
    }

    fn skip_space(&mut self) {
        let mut at = self.cursor.at;
        loop {
            match self.byte(at) {
                b' ' | b'\t' | b'\r' => at += 1,
                b'\n' => {
                    at += 1;
                    self.start_line(at);
                }
                b'/' if self.byte(at + 1) == b'/' => at = self.comment_end(at),
                _ => break,
            }
        }
        self.cursor.at = at;
    }

    pub(super) fn comment_end(&self, start: usize) -> usize {
        self.run_end(start, |byte| !matches!(byte, b'\n' | b'\r'))
    }

    #[inline]
    pub(super) fn start_line(&mut self, at: usize) {
        self.cursor.line = self.cursor.line.saturating_add(1);
        self.cursor.line_start = at;
    }

    /// Where the run of bytes that `accepts` and that starts at `from` ends.
    #[inline]
    pub(super) fn run_end(&self, from: usize, accepts: impl Fn(u8) -> bool) -> usize {
        let bytes = self.text.as_bytes().get(from..).unwrap_or_default();
        from + bytes.iter().position(|&byte| !accepts(byte)).unwrap_or(bytes.len())
    }

    /// Reads the token that ends at `end`.
    #[inline]
    pub(super) fn take(&mut self, end: usize) -> &'a str {
        let token = &self.text[self.cursor.at..end];
        self.advance(token.len());
        token
    }

    /// Whether `token`, which is punctuation or a keyword, comes next. Give `"%"`, `"^"`, `"@"` or `"\""` to look for
    /// a value, a block, a symbol or a string.
    #[inline(always)]
    pub fn at(&self, token: &str) -> bool {
        let rest = self.rest();
        let follows = |byte: u8| match token.as_bytes() {
            [b'-'] => byte != b'>',
            [first, ..] if starts_word(*first) => !continues_word(byte),
            _ => true,
        };
        // A format's tokens are not known when this is compiled, and most are not worth a call to compare.
        let starts = match token.as_bytes() {
            [only] => rest.first() == Some(only),
            [first, ..] if rest.first() != Some(first) => false,
            token => rest.starts_with(token),
        };
        starts && rest.get(token.len()).is_none_or(|&byte| follows(byte))
    }

    /// Reads `token` if it comes next.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    /// Reads `token`.
    #[inline(always)]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    #[cold]
    fn expected_token(&self, token: &str) -> SyntaxError {
        self.expected(format_args!("'{token}'"))
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl Display) -> SyntaxError {
        SyntaxError::new(self.position(), message)
    }

    /// The error that `what` should have come next. It points just past the last token if that ended its line.
    #[cold]
    pub fn expected(&self, what: impl Display) -> SyntaxError {
        let Cursor { at, last_end, line_start, .. } = self.cursor;
        let after_token = self.text[..last_end].chars().any(|c| c != '\u{FEFF}');
        let place =
            if after_token && (self.at_end() || line_start > last_end) { last_end } else { at };
        let Some(first) = self.text[at..].chars().next() else {
            return SyntaxError::new(
                place,
                format_args!("expected {what}, found the end of the text"),
            );
        };
        let named = first.is_ascii_alphanumeric() || "_%^#!@-".contains(first);
        let end = if named {
            self.run_end(at + 1, continues_word).min(at + 40)
        } else {
            at + first.len_utf8()
        };
        SyntaxError::new(place, format_args!("expected {what}, found '{}'", &self.text[at..end]))
    }

    /// The keyword that comes next, without reading it.
    #[inline]
    pub fn peek_keyword(&self) -> Option<&'a str> {
        let at = self.cursor.at;
        starts_word(self.peek()).then(|| &self.text[at..self.run_end(at + 1, continues_word)])
    }

    /// Reads any keyword.
    #[inline]
    pub fn keyword(&mut self) -> Result<&'a str> {
        let word = self.peek_keyword().ok_or_else(|| self.expected("a keyword"))?;
        self.advance(word.len());
        Ok(word)
    }

    /// Where the name after the `%`, `^`, `#` or `!` that comes next ends.
    #[inline]
    pub(super) fn name_end(&self) -> Result<usize> {
        let start = self.cursor.at + 1;
        let end = if self.byte(start).is_ascii_digit() {
            self.run_end(start, |byte| byte.is_ascii_digit())
        } else {
            self.run_end(start, continues_name)
        };
        if end > start {
            Ok(end)
        } else {
            Err(self.error(format_args!("expected a name after '{}'", self.peek() as char)))
        }
    }

    /// Reads a name that starts with `sigil`, and returns both.
    #[inline]
    pub(super) fn name(&mut self, sigil: u8, what: &str) -> Result<&'a str> {
        if self.peek() != sigil {
            return Err(self.expected(what));
        }
        Ok(self.take(self.name_end()?))
    }

    /// Reads something that may hold more of its kind. This is what keeps deep text from overflowing the stack.
    #[inline]
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.error(format_args!(
                "types and attributes nest more than {MAX_NESTING} deep here"
            )));
        }
        self.depth += 1;
        let result = with_stack(|| inner(self));
        self.depth -= 1;
        result
    }

    #[inline]
    pub(super) fn record_definition(&mut self, span: Span, entity: impl FnOnce() -> Entity) {
        if let Some(recorder) = &mut self.recorder {
            recorder.add_definition(entity(), span);
        }
    }

    #[inline]
    pub(super) fn record_use(&mut self, span: Span, entity: impl FnOnce() -> Entity) {
        if let Some(recorder) = &mut self.recorder {
            recorder.add_use(entity(), span);
        }
    }
}
