//! Attributes and locations.

use super::Printer;
use super::printer::{Mode, stands_for_itself};
use crate::builtin::{AttrData, Item};
use crate::text::with_stack;
use crate::{AttrId, AttrKind, Attribute, Location, TypeId};

/// Whether an attribute's type is written after it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Typed {
    Yes,
    /// Not `i64` or `f64`, which a bare number has.
    UnlessDefault,
    No,
}

impl Printer<'_> {
    /// Writes an attribute.
    #[inline]
    pub fn attribute(&mut self, attr: impl Into<AttrId>) {
        self.attribute_typed(attr.into(), Typed::Yes);
    }

    /// Writes an attribute without the type after it, for [`Parser::attribute_of_type`](crate::text::Parser::attribute_of_type).
    pub fn attribute_without_type(&mut self, attr: impl Into<AttrId>) {
        self.attribute_typed(attr.into(), Typed::No);
    }

    pub(super) fn attribute_typed(&mut self, id: AttrId, typed: Typed) {
        if !self.abbreviate(Item::Attr(id)) {
            with_stack(|| self.attribute_in_full(self.cx.attr(id), typed));
        }
    }

    /// Writes `name = value`, or just the name if the value is `unit`.
    pub(super) fn entry(&mut self, name: &[u8], value: AttrId) {
        self.keyword_or_string(name);
        if value != AttrId::UNIT {
            self.text(" = ");
            self.attribute(value);
        }
    }

    fn string_attr(&mut self, attr: Attribute<'_>) {
        match attr.as_str() {
            Some(text) if text.bytes().all(stands_for_itself) => {
                self.text("\"");
                self.text(text);
                self.text("\"");
            }
            _ => self.string(attr.as_bytes().unwrap_or_default()),
        }
    }

    pub(super) fn attribute_in_full(&mut self, attr: Attribute<'_>, typed: Typed) {
        let cx = self.cx;
        let mut implied = None;
        match attr.kind() {
            AttrKind::Unit => self.text("unit"),
            AttrKind::Integer(_) if let Some(value) = attr.as_bool() => {
                return self.text(if value { "true" } else { "false" });
            }
            AttrKind::Integer(_) | AttrKind::WideInteger(_) => {
                self.number(attr);
                implied = Some(TypeId::I64);
            }
            AttrKind::Float(value) => implied = self.float(value).then_some(TypeId::F64),
            AttrKind::String(bytes) => self.string(bytes),
            AttrKind::Type(ty) => self.ty(ty),
            AttrKind::Array(items) => {
                self.text("[");
                self.separated(items.ids(), |printer, &item| {
                    printer.attribute_typed(item, Typed::UnlessDefault)
                });
                self.text("]");
            }
            AttrKind::Dictionary(dictionary) => {
                self.text("{");
                self.separated(dictionary.entries(), |printer, &(name, value)| {
                    printer.entry(cx.attr(name).as_bytes().unwrap_or_default(), value);
                });
                self.text("}");
            }
            AttrKind::SymbolRef(reference) => {
                self.joined("::", reference.path().iter(), |printer, name| {
                    printer.symbol_name(name.as_bytes().unwrap_or_default());
                })
            }
            AttrKind::DenseArray(array) => {
                self.text("array<");
                self.ty(array.element_type());
                self.text(if array.is_empty() { "" } else { ": " });
                self.separated(array.iter(), Self::number);
                self.text(">");
            }
            AttrKind::DenseElements(_) | AttrKind::DenseStrings(_) => {
                self.angled("dense", |printer| printer.elements(attr))
            }
            AttrKind::DenseResource(name) => {
                self.angled("dense_resource", |printer| printer.keyword_or_string(name))
            }
            AttrKind::Sparse { indices, values } => {
                self.angled("sparse", |printer| printer.sparse(indices, values))
            }
            AttrKind::AffineMap(map) => {
                self.angled("affine_map", |printer| printer.affine_map(map))
            }
            AttrKind::IntegerSet(set) => {
                self.angled("affine_set", |printer| printer.integer_set(set))
            }
            AttrKind::Strided { strides, offset } => self.angled("strided", |printer| {
                printer.text("[");
                printer.separated(strides.iter().copied(), Self::size);
                printer.text("]");
                if offset != 0 {
                    printer.text(", offset: ");
                    printer.size(offset);
                }
            }),
            AttrKind::Distinct(value) => self.distinct(attr, value),
            AttrKind::Location(_) => {
                self.text("loc(");
                self.location_in_full(attr);
                self.text(")");
            }
            AttrKind::Dialect { def, params } => {
                self.text("#");
                self.text(def.name);
                def.print_params(self, params);
            }
            AttrKind::Opaque { .. } => {
                if let Some(AttrData::Opaque(data, _)) = attr.data() {
                    self.opaque("#", data);
                }
            }
        }
        let needed = |ty: TypeId| {
            typed == Typed::Yes || (typed == Typed::UnlessDefault && implied != Some(ty))
        };
        if let Some(ty) = attr.ty().filter(|ty| needed(ty.id())) {
            self.text(" : ");
            self.ty(ty);
        }
    }

    fn angled(&mut self, word: &str, inner: impl FnOnce(&mut Self)) {
        self.text(word);
        self.text("<");
        inner(self);
        self.text(">");
    }

    fn distinct(&mut self, attr: Attribute<'_>, value: Attribute<'_>) {
        let in_file = if let Mode::File(aliases) = self.mode {
            aliases.distinct_number(attr.id())
        } else {
            None
        };
        let identity =
            if let Some(AttrData::Distinct { identity, .. }) = attr.data() { *identity } else { 0 };
        self.text("distinct[");
        self.integer(in_file.unwrap_or(identity));
        self.angled("]", |printer| {
            if !value.is_unit() {
                printer.attribute(value);
            }
        });
    }

    /// Writes what stands inside `loc(..)`.
    pub(super) fn location(&mut self, attr: Attribute<'_>) {
        if !self.abbreviate(Item::Attr(attr.id())) {
            with_stack(|| self.location_in_full(attr));
        }
    }

    pub(super) fn location_in_full(&mut self, attr: Attribute<'_>) {
        match attr.as_location() {
            None => self.attribute_in_full(attr, Typed::Yes),
            Some(Location::Unknown) => self.text("unknown"),
            Some(Location::File(range)) => {
                self.string_attr(range.file);
                for number in [range.line, range.column] {
                    self.text(":");
                    self.integer(number);
                }
                if range.end_line != range.line {
                    self.display(format_args!(" to {}:{}", range.end_line, range.end_column));
                } else if range.end_column != range.column {
                    self.display(format_args!(" to :{}", range.end_column));
                }
            }
            Some(Location::Name { name, child }) => {
                self.string_attr(name);
                if child != AttrId::UNKNOWN_LOC {
                    self.text("(");
                    self.location(child);
                    self.text(")");
                }
            }
            Some(Location::CallSite { callee, caller }) => {
                self.text("callsite(");
                self.joined(" at ", [callee, caller], Self::location);
                self.text(")");
            }
            Some(Location::Fused { parts, metadata }) => {
                match metadata {
                    Some(metadata) => self.angled("fused", |printer| printer.attribute(metadata)),
                    None => self.text("fused"),
                }
                self.text("[");
                self.separated(parts.iter(), Self::location);
                self.text("]");
            }
        }
    }
}
