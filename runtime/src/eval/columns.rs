//! Reading and writing the elements of constants in the form that they are stored in.

use smallvec::SmallVec;

use super::{Datum, Scalar};
use crate::builtin::{DenseElements, Layout, integer_width, low_bits};
use crate::{Attribute, Float, Int, Type, TypeId};

/// A zero of the kind of number that `layout` holds, if a [`Scalar`] can be one.
fn zero(layout: Layout) -> Option<Scalar> {
    match layout.scalar.as_float() {
        _ if layout.complex => None,
        Some(kind) => Some(Scalar::Float(Float::from_bits(kind, 0))),
        None => Int::new(layout.width, 0).map(Scalar::Int),
    }
}

/// Where the elements of one operand come from.
pub(super) enum Source<'a> {
    Same(Option<Scalar>),
    Each { zero: Scalar, stride: usize, bytes: &'a [u8] },
}

impl<'a> Source<'a> {
    /// For poison, a number or a splat.
    #[inline]
    pub fn same(datum: Datum<'a>) -> Option<Self> {
        let Datum::Constant(attr) = datum else { return Some(Source::Same(None)) };
        let value =
            attr.as_int().map(Scalar::Int).or_else(|| attr.as_float().map(Scalar::Float))?;
        Some(Source::Same(Some(value)))
    }

    /// For elements that are not a splat.
    pub fn each(dense: DenseElements<'a>) -> Option<Self> {
        let (layout, bytes) = (dense.layout(), dense.raw_bytes());
        Some(Source::Each { zero: zero(layout)?, stride: layout.scalar_bytes(), bytes })
    }

    /// The element at `index`, or `None` for poison.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Scalar> {
        match *self {
            Source::Same(element) => element,
            Source::Each { zero, stride, bytes } => {
                let bits = low_bits(&bytes[index * stride..][..stride]);
                Some(match zero {
                    Scalar::Int(zero) => Scalar::Int(zero.with_bits(bits)),
                    Scalar::Float(zero) => Scalar::Float(Float::from_bits(zero.kind(), bits)),
                })
            }
        }
    }
}

/// The elements of one result, as they are computed.
pub(super) struct Column<'a> {
    ty: Type<'a>,
    /// `None` if the type does not hold real numbers, or once an element has not suited it.
    scalar: Option<TypeId>,
    stride: usize,
    filled: usize,
    /// With room to write a whole word for the last element.
    bytes: SmallVec<u8, 64>,
}

const WORD: usize = size_of::<u128>();

impl<'a> Column<'a> {
    #[inline]
    pub fn new(ty: Type<'a>, count: usize) -> Self {
        let layout = Layout::of(ty).filter(|it| !it.complex && it.scalar_bytes() <= WORD);
        let stride = layout.map_or(0, Layout::scalar_bytes);
        let size = count * stride + WORD;
        let bytes =
            if size <= 64 { SmallVec::inline([0; 64]) } else { SmallVec::from_elem(0, size) };
        Self { ty, scalar: layout.map(|layout| layout.scalar), stride, filled: 0, bytes }
    }

    #[inline(always)]
    pub fn push(&mut self, element: Scalar) {
        let (suits, bits) = match element {
            Scalar::Int(value) => {
                (self.scalar.and_then(integer_width) == Some(value.width()), value.to_u128())
            }
            Scalar::Float(value) => {
                (self.scalar == Some(TypeId::float(value.kind())), value.to_bits())
            }
        };
        if !suits {
            self.scalar = None;
        }
        self.bytes.as_mut_slice()[self.filled..][..WORD].copy_from_slice(&bits.to_le_bytes());
        self.filled += self.stride;
    }

    /// A constant from one element or from all.
    #[inline]
    pub fn finish(&self) -> Option<Attribute<'a>> {
        let (cx, scalar, bytes) = (self.ty.context(), self.scalar?, &self.bytes[..self.filled]);
        if self.ty == scalar && self.filled == self.stride {
            return Some(cx.number_from_bits(scalar, low_bits(bytes)));
        }
        cx.dense_from_bytes(self.ty, bytes)
    }
}
