//! The output buffer, and tokens.

use std::fmt::{self, Write};

use rustc_hash::FxHashSet;

use super::aliases::{Aliases, Survey};
use crate::Context;
use crate::builtin::{Extent, Item};
use crate::text::is_bare_name;

/// Writes tokens, types and attributes. Nothing here fails: an error of the output is reported at the end.
pub struct Printer<'a> {
    pub(super) cx: &'a Context,
    pub(super) buffer: String,
    sink: Option<&'a mut dyn Write>,
    status: fmt::Result,
    pub(super) mode: Mode<'a>,
}

pub(super) enum Mode<'a> {
    /// Only noting what is used.
    Survey(Survey),
    /// Printing a file, which has aliases.
    File(&'a Aliases),
    /// Printing a part of a file. Without aliases a value can be exponentially long, so after `budget` bytes of large
    /// values those `seen` before become `...`.
    Alone { seen: FxHashSet<Item>, budget: usize },
}

impl Mode<'_> {
    pub fn alone() -> Self {
        Mode::Alone { seen: FxHashSet::default(), budget: 1 << 20 }
    }
}

const HEX_DIGITS: &[u8; 16] = b"0123456789ABCDEF";

/// Whether a string can hold `byte` without an escape.
pub(super) fn stands_for_itself(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}

impl<'a> Printer<'a> {
    pub(super) fn new(cx: &'a Context, sink: Option<&'a mut dyn Write>, mode: Mode<'a>) -> Self {
        let capacity = if matches!(mode, Mode::Alone { .. }) { 0 } else { 1000 };
        Self { cx, buffer: String::with_capacity(capacity), sink, status: Ok(()), mode }
    }

    /// The context of what is printed.
    pub fn context(&self) -> &'a Context {
        self.cx
    }

    fn flush(&mut self) {
        if let Some(sink) = &mut self.sink {
            self.status = self.status.and_then(|()| sink.write_str(&self.buffer));
        }
        self.buffer.clear();
    }

    #[inline]
    pub(super) fn flush_if_full(&mut self) {
        if self.buffer.len() >= 1 << 16 {
            self.flush();
        }
    }

    pub(super) fn finish(mut self) -> fmt::Result {
        self.flush();
        self.status
    }

    /// Writes text as it is.
    #[inline(always)]
    pub fn text(&mut self, text: &str) {
        self.buffer.push_str(text);
    }

    /// As [`text`](Self::text), for what is often one character, which is not worth a call to copy.
    #[inline(always)]
    pub(crate) fn short_text(&mut self, text: &str) {
        match *text.as_bytes() {
            [byte @ 0..0x80] => self.buffer.push(byte.into()),
            _ => self.text(text),
        }
    }

    /// Writes anything as `Display` does. Types and attributes have methods of their own, which use aliases.
    pub fn display(&mut self, value: impl fmt::Display) {
        self.status = self.status.and(write!(self.buffer, "{value}"));
    }

    /// Writes an integer.
    #[inline]
    pub fn integer(&mut self, value: impl Into<i128>) {
        let (value, mut digits) = (value.into(), itoa::Buffer::new());
        self.short_text(if let Ok(small) = i64::try_from(value) {
            digits.format(small)
        } else {
            digits.format(value)
        });
    }

    pub(super) fn hex_byte(&mut self, byte: u8) {
        self.buffer
            .extend([byte >> 4, byte & 15].map(|digit| char::from(HEX_DIGITS[usize::from(digit)])));
    }

    pub(super) fn hex_string<'b>(&mut self, bytes: impl IntoIterator<Item = &'b u8>) {
        self.text("\"0x");
        for &byte in bytes {
            self.hex_byte(byte);
        }
        self.text("\"");
    }

    /// Writes a string in quotes, with escapes for all but printable ASCII.
    pub fn string(&mut self, text: impl AsRef<[u8]>) {
        self.text("\"");
        for &byte in text.as_ref() {
            match byte {
                b'\\' => self.text("\\\\"),
                _ if stands_for_itself(byte) => self.buffer.push(byte.into()),
                _ => {
                    self.text("\\");
                    self.hex_byte(byte);
                }
            }
        }
        self.text("\"");
    }

    /// Writes a name, in quotes unless it is a keyword.
    pub fn keyword_or_string(&mut self, name: impl AsRef<[u8]>) {
        match str::from_utf8(name.as_ref()) {
            Ok(name) if is_bare_name(name.as_bytes()) => self.text(name),
            _ => self.string(name),
        }
    }

    /// Writes `@name`.
    pub fn symbol_name(&mut self, name: impl AsRef<[u8]>) {
        self.text("@");
        self.keyword_or_string(name);
    }

    /// Writes each of `items` through `write`, with commas between.
    #[inline]
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        write: impl FnMut(&mut Self, T),
    ) {
        self.joined(", ", items, write);
    }

    #[inline(always)]
    pub(super) fn joined<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(separator);
            }
            write(self, item);
        }
    }

    /// Writes what stands in for `item`, and returns whether there is such a thing.
    #[inline]
    pub(super) fn abbreviate(&mut self, item: Item) -> bool {
        match &mut self.mode {
            Mode::Survey(survey) => survey.visit(self.cx, item, false),
            Mode::File(aliases) => match aliases.replacement(item) {
                Some(name) => self.buffer.push_str(name),
                None => return false,
            },
            Mode::Alone { seen, budget } => {
                let size = self.cx.storage().extent(item).size;
                if size <= Extent::LARGE || seen.insert(item) {
                    return false;
                }
                if let Some(left) = budget.checked_sub(size as usize) {
                    *budget = left;
                    return false;
                }
                self.text("...");
            }
        }
        true
    }
}

impl Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text(text);
        Ok(())
    }
}
