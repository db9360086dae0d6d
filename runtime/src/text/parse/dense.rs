//! Dense and sparse elements, and dense arrays.

use smallvec::SmallVec;

use super::numbers::Number;
use super::strings::from_hex;
use super::{Parser, Result};
use crate::builtin::{Layout, encode_integer};
use crate::text::{MAX_INTEGER_BITS, SyntaxError};
use crate::{AttrId, Type, TypeId};

type Shape = SmallVec<i64, 8>;

/// The elements of a literal, as they are read.
enum Elements {
    Numbers(Layout, Vec<u8>),
    Strings(Vec<AttrId>),
}

fn wrong_amount(start: usize, ty: Type<'_>) -> SyntaxError {
    SyntaxError::new(start, format_args!("the amount of data does not suit '{ty}'"))
}

impl<'a> Parser<'a> {
    fn shaped_type(&mut self, known: Option<TypeId>) -> Result<Type<'a>> {
        let start = self.position();
        let ty = self.cx.ty(self
            .trailing_type(known)?
            .ok_or_else(|| self.expected("':' and a shaped type"))?);
        if ty.is_shaped() {
            Ok(ty)
        } else {
            Err(SyntaxError::new(start, "elements literal must be a shaped type"))
        }
    }

    /// Elements mean nothing without their type, which follows them. So this skips them, reads the type, and goes back
    /// to let `read` have them.
    fn with_type_ahead(
        &mut self,
        known: Option<TypeId>,
        read: impl FnOnce(&mut Self, Type<'a>) -> Result<AttrId>,
    ) -> Result<AttrId> {
        let open = self.cursor;
        if self.peek() != b'<' {
            return Err(self.expected("'<'"));
        }
        self.skip_bracketed(true, |_, _| {})?;
        let ty = self.shaped_type(known)?;
        if !ty.has_static_shape() {
            return Err(SyntaxError::new(open.at, "elements literal type must have static shape"));
        }
        let after = std::mem::replace(&mut self.cursor, open);
        self.advance(1);
        let attr = read(self, ty)?;
        self.expect(">")?;
        self.cursor = after;
        Ok(attr)
    }

    pub(super) fn dense(&mut self, known: Option<TypeId>) -> Result<AttrId> {
        self.with_type_ahead(known, |parser, ty| parser.elements(ty, |_| ty))
    }

    pub(super) fn sparse(&mut self, known: Option<TypeId>) -> Result<AttrId> {
        self.with_type_ahead(known, |parser, ty| {
            let (cx, start) = (parser.cx, parser.position());
            let rank = ty.rank().unwrap_or(0) as i64;
            let one_row = [i64::from(!parser.at(">")), rank];
            let positions = cx.tensor_type(one_row, TypeId::I64);
            let indices = parser.elements(positions, |shape| {
                shape.map_or(positions, |shape| positions.with_shape(shape))
            })?;
            let count = cx.attr(indices).ty().and_then(|ty| ty.dim(0)).unwrap_or(0);
            if one_row[0] > 0 {
                parser.expect(",")?;
            }
            let list = cx.tensor_type([count], ty.element_type());
            let values = parser.elements(list, |_| list)?;
            let sparse = cx.sparse_attr(ty, indices, values).map(Into::into);
            sparse.ok_or_else(|| {
                SyntaxError::new(
                    start,
                    "each sparse value needs one index, which lies inside the shape",
                )
            })
        })
    }

    /// Reads nothing, one element, nested lists or hexadecimal data. The elements are those of `like`, and
    /// `type_for` gives the whole type from the shape of the lists.
    fn elements(
        &mut self,
        like: Type<'a>,
        type_for: impl FnOnce(Option<&[i64]>) -> Type<'a>,
    ) -> Result<AttrId> {
        let (cx, start) = (self.cx, self.position());
        let mut elements = match Layout::of(like) {
            Some(layout) if layout.width > MAX_INTEGER_BITS => {
                return Err(
                    self.error(format_args!("an element may have at most {MAX_INTEGER_BITS} bits"))
                );
            }
            Some(layout) => Elements::Numbers(layout, Vec::new()),
            None => Elements::Strings(Vec::new()),
        };
        let mut shape = None;
        match (self.peek(), &mut elements) {
            (b'>', _) => {}
            (b'[', _) => shape = Some(self.element_list(&mut elements)?),
            (b'"', Elements::Numbers(layout, bytes)) => {
                *bytes = self.hex_elements(*layout, like)?
            }
            _ => self.one_element(&mut elements)?,
        }
        let ty = type_for(shape.as_deref());
        if let Some(shape) = shape.filter(|shape| ty.shape() != Some(shape)) {
            let message = format_args!(
                "inferred shape of elements literal ({shape:?}) does not match type '{ty}'"
            );
            return Err(SyntaxError::new(start, message));
        }
        let attr = match elements {
            Elements::Numbers(_, bytes) => cx.dense_from_bytes(ty, &bytes),
            Elements::Strings(strings) => cx.dense_strings(ty, strings),
        };
        attr.map(Into::into).ok_or_else(|| wrong_amount(start, ty))
    }

    fn hex_elements(&mut self, layout: Layout, ty: Type<'_>) -> Result<Vec<u8>> {
        let start = self.position();
        let bytes = self.bytes()?.strip_prefix(b"0x").and_then(from_hex);
        let bytes = bytes.ok_or_else(|| {
            SyntaxError::new(start, "expected a string of hex digits that starts with '0x'")
        })?;
        let unpacked =
            crate::text::hex::unpack(layout, bytes, ty.element_count().unwrap_or(u64::MAX));
        unpacked.ok_or_else(|| wrong_amount(start, ty))
    }

    /// Returns the shape of the list. It nests as deep as its type has dimensions, so this does not recurse.
    fn element_list(&mut self, elements: &mut Elements) -> Result<Shape> {
        const UNKNOWN: i64 = -1;
        let uneven = |at| {
            SyntaxError::new(
                at,
                "tensor literal is invalid; ranks are not consistent between elements",
            )
        };
        // Where each open list starts, and how many items it has had.
        let mut open = SmallVec::<(usize, i64), 8>::new();
        let mut shape = Shape::new();
        loop {
            let start = self.position();
            while self.at("[") {
                open.push((self.position(), 0));
                self.advance(1);
            }
            if shape.is_empty() {
                shape.resize(open.len(), UNKNOWN);
            } else if shape.len() != open.len() {
                return Err(uneven(start));
            }
            let mut items = i64::from(start == self.position() || !self.at("]"));
            if items > 0 {
                self.one_element(elements)?;
            }
            while let Some((start, earlier)) = open.pop() {
                if self.eat(",") {
                    open.push((start, earlier + items));
                    break;
                }
                self.close_list("]")?;
                let size = std::mem::replace(&mut shape[open.len()], earlier + items);
                if size != UNKNOWN && size != earlier + items {
                    return Err(uneven(start));
                }
                items = 1;
            }
            if open.is_empty() {
                return Ok(shape);
            }
        }
    }

    fn one_element(&mut self, elements: &mut Elements) -> Result<()> {
        match elements {
            Elements::Strings(strings) => {
                strings.push(self.cx.bytes_attr(&self.bytes()?, None).id())
            }
            Elements::Numbers(layout, bytes) if layout.complex => {
                for before in ["(", ","] {
                    self.expect(before)?;
                    self.stored_number(*layout, bytes)?;
                }
                self.expect(")")?;
            }
            Elements::Numbers(layout, bytes) => self.stored_number(*layout, bytes)?,
        }
        Ok(())
    }

    fn stored_number(&mut self, layout: Layout, bytes: &mut Vec<u8>) -> Result<()> {
        let start = bytes.len();
        match self.number_value(layout.scalar)? {
            Number::Bits(bits) => {
                bytes.extend_from_slice(&bits.to_le_bytes()[..layout.scalar_bytes()])
            }
            Number::Wide(value) => {
                bytes.resize(start + layout.scalar_bytes(), 0);
                encode_integer(&value, layout.width, &mut bytes[start..]);
            }
        }
        Ok(())
    }

    pub(super) fn dense_resource(&mut self, known: Option<TypeId>) -> Result<AttrId> {
        self.expect("<")?;
        let name = self.keyword_or_string()?;
        self.expect(">")?;
        Ok(self.cx.dense_resource(self.shaped_type(known)?, &name).map_or(AttrId::UNIT, Into::into))
    }

    pub(super) fn dense_array(&mut self) -> Result<AttrId> {
        self.expect("<")?;
        let start = self.position();
        let element = self.ty()?;
        let unfit = || {
            SyntaxError::new(
                start,
                "the element type of an array must be i1, or an integer or float of whole bytes",
            )
        };
        self.cx
            .ty(element)
            .bit_width()
            .filter(|&width| width <= MAX_INTEGER_BITS)
            .ok_or_else(unfit)?;
        let mut values = SmallVec::<AttrId, 8>::new();
        if self.eat(":") {
            self.separated(|parser| parser.number(element).map(|value| values.push(value)))?;
        }
        self.expect(">")?;
        self.cx.dense_array(element, values).map(Into::into).ok_or_else(unfit)
    }
}
