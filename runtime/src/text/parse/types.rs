//! Builtin types.

use smallvec::SmallVec;

use super::{Parser, Result};
use crate::builtin::Item;
use crate::text::SyntaxError;
use crate::{AttrId, AttrKind, DYNAMIC, FloatKind, Signedness, TypeId, TypeKind};

type Shape = SmallVec<i64, 8>;

/// The signedness and the digits of a word such as `si32`.
#[inline]
fn split_integer_type(word: &str) -> Option<(Signedness, &[u8])> {
    let (signedness, digits) = match word.as_bytes() {
        [b'i', digits @ ..] => (Signedness::Signless, digits),
        [b's', b'i', digits @ ..] => (Signedness::Signed, digits),
        [b'u', b'i', digits @ ..] => (Signedness::Unsigned, digits),
        _ => return None,
    };
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit)).then_some((signedness, digits))
}

impl Parser<'_> {
    /// Whether a type comes next.
    pub fn at_type(&self) -> bool {
        let names_type = |word| {
            matches!(word, "index" | "none" | "tensor" | "memref" | "vector" | "complex" | "tuple")
                || split_integer_type(word).is_some()
                || FloatKind::from_name(word).is_some()
        };
        matches!(self.peek(), b'(' | b'!') || self.peek_keyword().is_some_and(names_type)
    }

    /// Reads a type.
    pub fn ty(&mut self) -> Result<TypeId> {
        let word = self.peek_keyword().unwrap_or_default();
        let scalar = match (split_integer_type(word), word) {
            (Some((signedness, digits)), _) => {
                let width = digits.iter().fold(0u32, |width, digit| {
                    width.saturating_mul(10).saturating_add((digit - b'0').into())
                });
                TypeId::integer(width, signedness).ok_or_else(|| {
                    self.error(format_args!(
                        "integer bitwidth is limited to {} bits",
                        TypeId::MAX_INTEGER_WIDTH
                    ))
                })?
            }
            (_, "f32") => TypeId::F32,
            (_, "index") => TypeId::INDEX,
            (_, "none") => TypeId::NONE,
            (_, "" | "tensor" | "memref" | "vector" | "complex" | "tuple") => {
                return self.nested(|parser| parser.composite_type(word));
            }
            _ => TypeId::float(FloatKind::from_name(word).ok_or_else(|| self.expected("a type"))?),
        };
        self.advance(word.len());
        Ok(scalar)
    }

    /// Reads one or more types with commas between.
    pub fn types(&mut self) -> Result<SmallVec<TypeId, 4>> {
        let mut types = SmallVec::new();
        self.separated(|parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// Reads `(a, b)` into `types`.
    #[inline]
    pub(super) fn parenthesized_types(&mut self, types: &mut impl Extend<TypeId>) -> Result<()> {
        self.delimited("(", ")", |parser| parser.ty().map(|ty| types.extend([ty])))
    }

    /// Reads what follows an arrow into `types`: one type, or any number in parentheses.
    #[inline]
    pub fn result_types(&mut self, types: &mut impl Extend<TypeId>) -> Result<()> {
        if self.at("(") {
            self.parenthesized_types(types)
        } else {
            self.ty().map(|ty| types.extend([ty]))
        }
    }

    /// Reads a function type, or an alias of one, into its inputs and its results.
    #[inline]
    pub fn signature(
        &mut self,
        inputs: &mut impl Extend<TypeId>,
        results: &mut impl Extend<TypeId>,
    ) -> Result<()> {
        if self.at("(") {
            self.parenthesized_types(inputs)?;
            self.expect("->")?;
            return self.result_types(results);
        }
        let start = self.position();
        let function = self.cx.ty(self.ty()?).as_function();
        let function =
            function.ok_or_else(|| SyntaxError::new(start, "expected a function type"))?;
        inputs.extend(function.inputs().ids().iter().copied());
        results.extend(function.results().ids().iter().copied());
        Ok(())
    }

    fn composite_type(&mut self, word: &str) -> Result<TypeId> {
        let (mut inputs, mut results) =
            (SmallVec::<TypeId, 8>::new(), SmallVec::<TypeId, 8>::new());
        match self.peek() {
            b'(' => {
                self.signature(&mut inputs, &mut results)?;
                return Ok(self.cx.function_type(inputs, results).id());
            }
            b'!' if let Item::Type(ty) = self.dialect_item(None)? => return Ok(ty),
            _ if word.is_empty() => return Err(self.expected("a type")),
            _ => self.advance(word.len()),
        }
        if word == "tuple" {
            self.delimited("<", ">", |parser| parser.ty().map(|ty| inputs.push(ty)))?;
            return Ok(self.cx.tuple_type(inputs).id());
        }
        self.expect("<")?;
        let ty = match word {
            "tensor" => self.tensor()?,
            "memref" => self.memref()?,
            "vector" => self.vector()?,
            _ => self.cx.complex_type(self.element("complex")?).id(),
        };
        self.expect(">")?;
        Ok(ty)
    }

    fn element(&mut self, container: &str) -> Result<TypeId> {
        let start = self.position();
        let element = self.cx.ty(self.ty()?);
        let allowed = match element.kind() {
            TypeKind::Integer { .. } | TypeKind::Float(_) => true,
            TypeKind::Index | TypeKind::Dialect { .. } | TypeKind::Opaque { .. } => {
                container != "complex"
            }
            TypeKind::Complex(_) | TypeKind::Vector { .. } => {
                matches!(container, "tensor" | "memref")
            }
            TypeKind::MemRef { .. } => container == "memref",
            _ => false,
        };
        if allowed {
            Ok(element.id())
        } else {
            Err(SyntaxError::new(start, format_args!("invalid {container} element type")))
        }
    }

    /// Reads decimal digits only: in `0xf32` the size is 0.
    fn size(&mut self) -> Result<i64> {
        let start = self.position();
        let digits = self.take(self.run_end(start, |byte| byte.is_ascii_digit()));
        digits.parse().map_err(|_| SyntaxError::new(start, "invalid dimension"))
    }

    fn times(&mut self) -> Result<()> {
        if self.peek() != b'x' {
            return Err(self.expected("'x' in dimension list"));
        }
        self.advance(1);
        Ok(())
    }

    /// Reads `2x?x`, or `*x` for no shape.
    fn shape(&mut self) -> Result<Option<Shape>> {
        if self.eat("*") {
            return self.times().map(|()| None);
        }
        let mut shape = Shape::new();
        while self.peek().is_ascii_digit() || self.at("?") {
            shape.push(if self.eat("?") { DYNAMIC } else { self.size()? });
            self.times()?;
        }
        Ok(Some(shape))
    }

    fn tensor(&mut self) -> Result<TypeId> {
        let (shape, element) = (self.shape()?, self.element("tensor")?);
        let Some(shape) = shape else { return Ok(self.cx.unranked_tensor_type(element).id()) };
        let encoding = self.eat(",").then(|| self.attribute()).transpose()?;
        Ok(self.cx.encoded_tensor_type(shape, element, encoding).id())
    }

    fn vector(&mut self) -> Result<TypeId> {
        let (mut shape, mut scalable) = (Shape::new(), SmallVec::<bool, 8>::new());
        while self.peek().is_ascii_digit() || self.at("[") {
            let (bracketed, start) = (self.eat("["), self.position());
            shape.push(self.size()?);
            scalable.push(bracketed);
            if shape.ends_with(&[0]) {
                return Err(SyntaxError::new(
                    start,
                    "vector types must have positive constant sizes",
                ));
            }
            if bracketed {
                self.expect("]")?;
            }
            self.times()?;
        }
        Ok(self.cx.scalable_vector_type(shape, &scalable, self.element("vector")?).id())
    }

    fn memref(&mut self) -> Result<TypeId> {
        let (shape, element) = (self.shape()?, self.element("memref")?);
        let cx = self.cx;
        let layout_rank = |attr: AttrId| match cx.attr(attr).kind() {
            AttrKind::AffineMap(map) => Some(map.dims as usize),
            AttrKind::Strided { strides, .. } => Some(strides.len()),
            _ => None,
        };
        let (mut layout, mut space) = (None, None);
        while self.eat(",") {
            let start = self.position();
            let attr = self.attribute()?;
            let of_dialect =
                matches!(cx.attr(attr).kind(), AttrKind::Opaque { .. } | AttrKind::Dialect { .. });
            let fault = match (layout_rank(attr), &shape) {
                _ if space.is_some() => "the memory space must come last in a memref type",
                (Some(_), _) if layout.is_some() => "a memref type has at most one layout",
                (Some(_), None) => "an unranked memref type cannot have a layout",
                (Some(rank), Some(shape)) if rank != shape.len() => {
                    "memref layout mismatch: its rank is not the memref's"
                }
                // Only what follows tells a dialect's layout from its memory space.
                (rank, Some(_))
                    if rank.is_some() || (of_dialect && layout.is_none() && self.at(",")) =>
                {
                    layout = Some(attr);
                    continue;
                }
                _ => {
                    space = Some(attr);
                    continue;
                }
            };
            return Err(SyntaxError::new(start, fault));
        }
        Ok(cx.memref_type(shape.as_deref(), element, layout, space).id())
    }
}
