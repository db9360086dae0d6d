//! Builtin attributes, apart from numbers, dense data, affine maps and locations.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Parser, Result};
use crate::builtin::Item;
use crate::text::SyntaxError;
use crate::{AttrId, DYNAMIC, TypeId};

/// An entry of a dictionary: its name, its value, and where it starts.
pub(super) type Entry = (AttrId, AttrId, usize);

/// Fails if two entries have one name.
pub(super) fn check_unique(cx: &crate::Context, entries: &mut [Entry]) -> Result<()> {
    entries.sort_unstable_by_key(|&(name, _, start)| (name.raw(), start));
    let repeats = entries.windows(2).filter(|pair| pair[0].0 == pair[1].0);
    match repeats.min_by_key(|pair| pair[1].2) {
        Some(&[(name, _, first), (_, _, second)]) => {
            Err(duplicate_key(cx.attr(name), second).with_note(first, "first given here"))
        }
        _ => Ok(()),
    }
}

pub(super) fn duplicate_key(name: impl std::fmt::Display, start: usize) -> SyntaxError {
    SyntaxError::new(start, format_args!("duplicate key {name} in dictionary attribute"))
}

impl<'a> Parser<'a> {
    /// Whether an attribute comes next. A type is one too.
    pub fn at_attribute(&self) -> bool {
        const WORDS: [&str; 12] = [
            "true",
            "false",
            "unit",
            "loc",
            "dense",
            "dense_resource",
            "sparse",
            "array",
            "affine_map",
            "affine_set",
            "strided",
            "distinct",
        ];
        matches!(self.peek(), b'"' | b'#' | b'@' | b'[' | b'{')
            || self.at_number()
            || self.peek_keyword().is_some_and(|word| WORDS.contains(&word))
            || self.at_type()
    }

    /// Reads an attribute.
    #[inline]
    pub fn attribute(&mut self) -> Result<AttrId> {
        self.attribute_with(None)
    }

    /// Reads an attribute whose type is known, and so is not written after it. With `none`, a number is an `i64` or
    /// an `f64`.
    pub fn attribute_of_type(&mut self, ty: TypeId) -> Result<AttrId> {
        self.attribute_with(Some(ty))
    }

    /// `known`, or else the type after a colon if there is one.
    #[inline]
    pub(super) fn trailing_type(&mut self, known: Option<TypeId>) -> Result<Option<TypeId>> {
        match known {
            Some(ty) => Ok(Some(ty).filter(|&ty| ty != TypeId::NONE)),
            None => self.eat(":").then(|| self.ty()).transpose(),
        }
    }

    fn attribute_with(&mut self, known: Option<TypeId>) -> Result<AttrId> {
        let cx = self.cx;
        match self.peek() {
            b'0'..=b'9' | b'-' => {
                let literal = self.literal()?;
                let ty = self.trailing_type(known)?.unwrap_or(literal.default_type());
                Ok(self.number_attr(literal.value(ty)?, ty))
            }
            b'"' => {
                let bytes = self.bytes()?;
                Ok(cx.bytes_attr(&bytes, self.nested(|parser| parser.trailing_type(known))?).id())
            }
            b'#' if let Item::Attr(attr) = self.dialect_item(known)? => Ok(attr),
            b'@' => self.symbol_ref(),
            b'{' => self.dictionary(),
            _ => self.nested(|parser| parser.composite_attribute(known)),
        }
    }

    fn composite_attribute(&mut self, known: Option<TypeId>) -> Result<AttrId> {
        if self.at("[") {
            let mut items = SmallVec::<AttrId, 8>::new();
            self.delimited("[", "]", |parser| parser.attribute().map(|item| items.push(item)))?;
            return Ok(self.cx.array_attr(items).id());
        }
        let word = self.peek_keyword().unwrap_or_default();
        let read: fn(&mut Self, Option<TypeId>) -> Result<AttrId> = match word {
            "true" => |_, _| Ok(AttrId::TRUE),
            "false" => |_, _| Ok(AttrId::FALSE),
            "unit" => |_, _| Ok(AttrId::UNIT),
            "dense" => Self::dense,
            "dense_resource" => Self::dense_resource,
            "sparse" => Self::sparse,
            "array" => |parser, _| parser.dense_array(),
            "affine_map" => |parser, _| parser.affine_map(),
            "affine_set" => |parser, _| parser.integer_set(),
            "strided" => |parser, _| parser.strided(),
            "distinct" => |parser, _| parser.distinct(),
            "loc" => |parser, _| parser.parenthesized_location(),
            _ if self.at_type() => return Ok(self.cx.type_attr(self.ty()?).id()),
            _ => return Err(self.expected("an attribute value")),
        };
        self.advance(word.len());
        read(self, known)
    }

    /// Reads `{name = value, flag}`, and shows `entry` each name and value with where it starts.
    #[inline]
    pub(super) fn entries(
        &mut self,
        mut entry: impl FnMut(&[u8], AttrId, usize) -> Result<()>,
    ) -> Result<()> {
        self.delimited("{", "}", |parser| {
            let start = parser.position();
            let name = match parser.peek() {
                b'"' => parser.bytes()?,
                _ => Cow::Borrowed(
                    parser.keyword().map_err(|_| parser.expected("an attribute name"))?.as_bytes(),
                ),
            };
            if name.is_empty() {
                return Err(SyntaxError::new(start, "an attribute name cannot be empty"));
            }
            entry(&name, if parser.eat("=") { parser.attribute()? } else { AttrId::UNIT }, start)
        })
    }

    /// Reads `{name = value, flag}`.
    pub fn dictionary(&mut self) -> Result<AttrId> {
        let (cx, mut entries) = (self.cx, SmallVec::<Entry, 8>::new());
        self.nested(|parser| {
            parser.entries(|name, value, start| {
                entries.push((cx.bytes_attr(name, None).id(), value, start));
                Ok(())
            })
        })?;
        check_unique(cx, &mut entries)?;
        Ok(cx.dictionary_of(entries.iter().map(|&(name, value, _)| (name, value))).id())
    }

    /// Reads `@name` as a string attribute. This is for defining a symbol; [`symbol_ref`](Self::symbol_ref) uses one.
    pub fn symbol_name(&mut self) -> Result<AttrId> {
        if self.peek() != b'@' {
            return Err(self.expected("a symbol name such as '@name'"));
        }
        self.cursor.at += 1;
        self.cursor.last_end = self.cursor.at;
        let name = match self.peek() {
            b'"' => self.bytes()?,
            _ => Cow::Borrowed(
                self.keyword()
                    .map_err(|_| self.expected("a name or a string after '@'"))?
                    .as_bytes(),
            ),
        };
        Ok(self.cx.bytes_attr(&name, None).id())
    }

    /// Reads `@name` or `@outer::@inner` as a reference to a symbol.
    pub fn symbol_ref(&mut self) -> Result<AttrId> {
        let (mut path, mut spans) = (SmallVec::<AttrId, 2>::new(), SmallVec::<_, 2>::new());
        while path.is_empty() || self.eat("::") {
            let start = self.position();
            path.push(self.symbol_name()?);
            spans.push(self.span_from(start));
        }
        let reference = self.cx.nested_symbol_ref(path[0], &path[1..]).id();
        if let Some(recorder) = &mut self.recorder {
            recorder.open_references.push((reference, spans.into_vec()));
        }
        Ok(reference)
    }

    fn stride(&mut self) -> Result<i64> {
        if self.eat("?") { Ok(DYNAMIC) } else { self.integer() }
    }

    fn strided(&mut self) -> Result<AttrId> {
        let (mut strides, mut offset) = (Vec::new(), 0);
        self.expect("<")?;
        self.delimited("[", "]", |parser| parser.stride().map(|stride| strides.push(stride)))?;
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = self.stride()?;
        }
        self.expect(">")?;
        Ok(self.cx.strided_layout(&strides, offset).id())
    }

    fn distinct(&mut self) -> Result<AttrId> {
        self.expect("[")?;
        let start = self.position();
        let label = self.integer()?;
        self.expect("]")?;
        self.expect("<")?;
        let value = if self.at(">") { AttrId::UNIT } else { self.attribute()? };
        self.expect(">")?;
        let new = || (self.cx.labelled_distinct_attr(Some(label), value).id(), value);
        match *self.distinct.entry(label).or_insert_with(new) {
            (attr, held) if held == value => Ok(attr),
            _ => Err(SyntaxError::new(
                start,
                "referenced attribute does not match previous definition",
            )),
        }
    }
}
