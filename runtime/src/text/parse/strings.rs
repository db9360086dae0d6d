//! String literals.

use std::borrow::Cow;

use super::{Parser, Result};
use crate::text::SyntaxError;

impl<'a> Parser<'a> {
    /// The end of the string whose quote is at `start`, and whether it has an escape.
    #[inline]
    pub(super) fn string_end(&self, start: usize) -> Result<(usize, bool)> {
        let (mut at, mut escapes) = (start + 1, false);
        loop {
            at = self.run_end(at, |byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            match (self.byte(at), self.byte(at + 1)) {
                (b'"', _) => return Ok((at + 1, escapes)),
                (b'\\', b'"' | b'\\' | b'n' | b't') => at += 2,
                (b'\\', high)
                    if high.is_ascii_hexdigit() && self.byte(at + 2).is_ascii_hexdigit() =>
                {
                    at += 3
                }
                (b'\\', _) => return Err(SyntaxError::new(at, "unknown escape in string literal")),
                _ => {
                    return Err(SyntaxError::new(
                        start,
                        "expected '\"' to end this string before the end of its line",
                    ));
                }
            }
            escapes = true;
        }
    }

    /// Reads a string, whose escapes may stand for any bytes.
    #[inline]
    pub fn bytes(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (end, escapes) = self.string_end(self.cursor.at)?;
        let token = self.take(end).as_bytes();
        let body = &token[1..token.len() - 1];
        Ok(if escapes { Cow::Owned(unescape(body)) } else { Cow::Borrowed(body) })
    }

    /// Reads a string that is UTF-8.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        let start = self.position();
        match self.bytes()? {
            Cow::Borrowed(body) => Ok(Cow::Borrowed(&self.text[start + 1..start + 1 + body.len()])),
            Cow::Owned(bytes) => String::from_utf8(bytes)
                .map(Cow::Owned)
                .map_err(|_| SyntaxError::new(start, "this string must be UTF-8")),
        }
    }

    /// Reads a keyword or a string.
    pub fn keyword_or_string(&mut self) -> Result<Cow<'a, str>> {
        if self.at("\"") { self.string() } else { self.keyword().map(Cow::Borrowed) }
    }
}

/// The bytes that pairs of hexadecimal digits stand for.
pub(super) fn from_hex(digits: &[u8]) -> Option<Vec<u8>> {
    let (pairs, []) = digits.as_chunks() else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}

fn unescape(mut body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(body.len());
    loop {
        let (byte, len) = match *body {
            [] => return bytes,
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', quoted @ (b'"' | b'\\'), ..] => (quoted, 2),
            [b'\\', high, low, ..] => (from_hex(&[high, low]).map_or(0, |byte| byte[0]), 3),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        body = &body[len..];
    }
}
