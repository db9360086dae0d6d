//! Types.

use super::Printer;
use super::attributes::Typed;
use super::printer::Mode;
use crate::builtin::{Item, OpaqueData, TypeData};
use crate::text::parse::fits_after_dot;
use crate::text::with_stack;
use crate::{DYNAMIC, Signedness, Type, TypeId, TypeKind};

impl Printer<'_> {
    /// Writes a type.
    #[inline]
    pub fn ty(&mut self, ty: impl Into<TypeId>) {
        match ty.into() {
            TypeId::I32 => self.text("i32"),
            ty => self.any_type(self.cx.ty(ty)),
        }
    }

    fn any_type(&mut self, ty: Type<'_>) {
        if ty.data().is_none() {
            self.type_in_full(ty);
        } else if !self.abbreviate(Item::Type(ty.id())) {
            with_stack(|| self.type_in_full(ty));
        }
    }

    /// Writes types with commas between.
    #[inline]
    pub fn types(&mut self, types: impl IntoIterator<Item = impl Into<TypeId>>) {
        self.separated(types, |printer, ty| printer.ty(ty));
    }

    /// Writes what follows an arrow: one type, or any number in parentheses.
    #[inline]
    pub fn result_types(&mut self, types: impl IntoIterator<Item = impl Into<TypeId>>) {
        let mut types = types.into_iter().map(Into::into).peekable();
        match types.next() {
            Some(only)
                if types.peek().is_none()
                    && !matches!(self.cx.ty(only).data(), Some(TypeData::Function { .. })) =>
            {
                self.ty(only);
            }
            first => {
                self.text("(");
                self.types(first.into_iter().chain(types));
                self.text(")");
            }
        }
    }

    /// Writes `(inputs) -> results`.
    #[inline]
    pub fn signature(
        &mut self,
        inputs: impl IntoIterator<Item = impl Into<TypeId>>,
        results: impl IntoIterator<Item = impl Into<TypeId>>,
    ) {
        self.text("(");
        self.types(inputs);
        self.text(") -> ");
        self.result_types(results);
    }

    pub(super) fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.text("?") } else { self.integer(size) }
    }

    fn shaped(&mut self, open: &str, shape: Option<&[i64]>, scalable: &[bool], element: Type<'_>) {
        self.text(open);
        if shape.is_none() {
            self.text("*x");
        }
        for (index, &size) in shape.unwrap_or_default().iter().enumerate() {
            let (before, after) =
                if scalable.get(index) == Some(&true) { ("[", "]x") } else { ("", "x") };
            self.text(before);
            self.size(size);
            self.text(after);
        }
        self.ty(element);
    }

    pub(super) fn type_in_full(&mut self, ty: Type<'_>) {
        match ty.kind() {
            TypeKind::None => return self.text("none"),
            TypeKind::Index => return self.text("index"),
            TypeKind::Float(kind) => return self.text(kind.name()),
            TypeKind::Integer { width, signedness } => {
                self.text(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                return self.integer(width);
            }
            TypeKind::Function(function) => {
                return self.signature(function.inputs().iter(), function.results().iter());
            }
            TypeKind::Dialect { def, params } => {
                self.text("!");
                self.text(def.name);
                return def.print_params(self, params);
            }
            TypeKind::Opaque { .. } => {
                if let Some(TypeData::Opaque(data)) = ty.data() {
                    self.opaque("!", data);
                }
                return;
            }
            TypeKind::Complex(element) => self.shaped("complex<", Some(&[]), &[], element),
            TypeKind::Tuple(types) => {
                self.text("tuple<");
                self.types(types.iter());
            }
            TypeKind::Vector { shape, scalable, element } => {
                self.shaped("vector<", Some(shape), scalable, element)
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.shaped("tensor<", shape, &[], element);
                if let Some(encoding) = encoding {
                    self.text(", ");
                    self.attribute(encoding);
                }
            }
            TypeKind::MemRef { shape, element, layout, space } => {
                self.shaped("memref<", shape, &[], element);
                for attr in layout.into_iter().chain(space) {
                    self.text(", ");
                    self.attribute_typed(attr.id(), Typed::UnlessDefault);
                }
            }
        }
        self.text(">");
    }

    pub(super) fn opaque(&mut self, sigil: &str, data: &OpaqueData) {
        let pretty = fits_after_dot(self.cx, &data.body);
        self.text(sigil);
        self.text(&data.dialect);
        self.text(if pretty { "." } else { "<" });
        let mut written = 0;
        if let Mode::File(aliases) = self.mode {
            for &(start, end, item) in &data.aliases {
                self.text(&data.body[written..start]);
                self.text(aliases.mention(item, &data.body[start..end]));
                written = end;
            }
        }
        self.text(&data.body[written..]);
        self.text(if pretty { "" } else { ">" });
    }
}
