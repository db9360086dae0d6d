//! Locations.

use super::{Parser, Result};
use crate::AttrId;
use crate::text::SyntaxError;

impl Parser<'_> {
    /// Reads what follows `loc`.
    pub(super) fn parenthesized_location(&mut self) -> Result<AttrId> {
        self.expect("(")?;
        let location = self.location()?;
        self.expect(")").map(|()| location)
    }

    pub(super) fn location(&mut self) -> Result<AttrId> {
        self.nested(|parser| match parser.peek() {
            b'"' => parser.file_or_name(),
            b'#' => {
                let start = parser.position();
                let attr = parser.attribute()?;
                parser.require_location(attr, start)
            }
            _ if parser.eat("unknown") => Ok(AttrId::UNKNOWN_LOC),
            _ if parser.eat("callsite") => parser.call_site(),
            _ if parser.eat("fused") => parser.fused(),
            _ => Err(parser.expected("a location")),
        })
    }

    pub(super) fn require_location(&self, attr: AttrId, start: usize) -> Result<AttrId> {
        // A dialect may have locations of its own.
        if self.cx.attr(attr).is_location()
            || matches!(self.cx.attr(attr).kind(), crate::AttrKind::Opaque { .. })
        {
            return Ok(attr);
        }
        Err(SyntaxError::new(start, "expected a location, but this is another attribute"))
    }

    fn file_or_name(&mut self) -> Result<AttrId> {
        let cx = self.cx;
        let name = cx.bytes_attr(&self.bytes()?, None).id();
        if !self.eat(":") {
            let child = self.at("(").then(|| self.parenthesized_location()).transpose()?;
            return Ok(cx.name_loc(name, child).id());
        }
        let line = self.integer()?;
        let start = (line, if self.eat(":") { self.integer()? } else { 0 });
        let mut end = start;
        if self.eat("to") {
            end.0 = if self.at(":") { line } else { self.integer()? };
            self.expect(":")?;
            end.1 = self.integer()?;
        }
        Ok(cx.file_range_loc(name, start, end).id())
    }

    fn call_site(&mut self) -> Result<AttrId> {
        self.expect("(")?;
        let callee = self.location()?;
        self.expect("at")?;
        let caller = self.location()?;
        self.expect(")")?;
        Ok(self.cx.call_site_loc(callee, caller).id())
    }

    fn fused(&mut self) -> Result<AttrId> {
        let (mut metadata, mut parts) = (None, Vec::new());
        if self.eat("<") {
            metadata = Some(self.attribute()?);
            self.expect(">")?;
        }
        self.delimited("[", "]", |parser| parser.location().map(|part| parts.push(part)))?;
        Ok(self.cx.fused_loc(&parts, metadata).id())
    }
}
