//! The elements of a constant tensor or vector.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::list::{ids, narrow_view};
use super::number::{encode_integer, integer_width, to_i64};
use super::storage::{AttrData, TypeData};
use super::{AttrId, Attribute, Type, TypeId};
use crate::Context;
use crate::num::{Float, Int};

/// How elements are stored: each number in whole bytes, low byte first, with unused bits clear.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    /// The element, or either part of a complex one.
    pub scalar: TypeId,
    pub width: u32,
    pub complex: bool,
}

impl Layout {
    /// `None` unless the elements of `ty` are numbers.
    #[inline]
    pub fn of(ty: Type<'_>) -> Option<Self> {
        let element = ty.element_type();
        let scalar =
            if let Some(&TypeData::Complex(part)) = element.data() { part } else { element.id() };
        let width = integer_width(scalar).or_else(|| Some(scalar.as_float()?.width()))?;
        Some(Self { scalar, width, complex: element != scalar })
    }

    #[inline]
    pub fn scalar_bytes(self) -> usize {
        self.width.div_ceil(8).max(1) as usize
    }

    pub fn element_bytes(self) -> usize {
        self.scalar_bytes() << u8::from(self.complex)
    }

    /// The stored number `bytes` as an attribute.
    pub fn decode<'c>(self, cx: &'c Context, bytes: &[u8]) -> Attribute<'c> {
        let wide = (self.width > 128).then(|| cx.wide_int_attr(self.scalar, bytes));
        wide.flatten().unwrap_or_else(|| cx.number_from_bits(self.scalar, low_bits(bytes)))
    }
}

/// The low 128 bits of a stored number.
#[inline]
pub(crate) fn low_bits(bytes: &[u8]) -> u128 {
    match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ if let Ok(word) = bytes.try_into() => u64::from_le_bytes(word).into(),
        _ => bytes.iter().take(16).rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)),
    }
}

/// A number for each element of a statically shaped type. A splat, whose elements are all equal, is stored once.
#[derive(Clone, Copy)]
pub struct DenseElements<'c> {
    attr: Attribute<'c>,
    ty: TypeId,
    layout: Layout,
    bytes: &'c [u8],
}
narrow_view!(DenseElements.attr: Attribute, AttrId);

impl<'c> Attribute<'c> {
    /// This attribute, if it is dense elements that are numbers.
    #[inline]
    pub fn as_dense(self) -> Option<DenseElements<'c>> {
        let AttrData::DenseElements(ty, bytes) = self.data()? else { return None };
        Some(DenseElements {
            attr: self,
            ty: *ty,
            layout: Layout::of(self.context().ty(*ty))?,
            bytes,
        })
    }

    /// Stores a number in `out` as [`Layout`] describes.
    pub(super) fn write_bits(self, out: &mut [u8]) -> Option<()> {
        let width = Layout::of(self.ty()?)?.width;
        match self.data() {
            Some(AttrData::WideInteger(_, bytes)) => encode_integer(bytes, width, out),
            _ => {
                let bits =
                    self.as_int().map(Int::to_u128).or_else(|| Some(self.as_float()?.to_bits()))?;
                encode_integer(&bits.to_le_bytes(), width, out);
            }
        }
        Some(())
    }
}

impl<'c> DenseElements<'c> {
    /// The most elements that the `to_*` methods expand a splat to.
    pub const MAX_EXPANSION: u64 = 1 << 20;

    /// The shaped type.
    pub fn ty(self) -> Type<'c> {
        self.context().ty(self.ty)
    }

    /// The type of the elements.
    pub fn element_type(self) -> Type<'c> {
        self.ty().element_type()
    }

    /// The sizes of the dimensions.
    pub fn shape(self) -> &'c [i64] {
        self.ty().shape().unwrap_or_default()
    }

    /// The number of elements, or `u64::MAX` if there are more.
    pub fn len(self) -> u64 {
        self.ty().element_count().unwrap_or(u64::MAX)
    }

    /// Whether it has no elements.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Whether all elements are equal.
    pub fn is_splat(self) -> bool {
        self.bytes.len() == self.layout.element_bytes()
    }

    /// The stored data in row-major order: one element for a splat. Each number takes whole bytes, low byte first.
    pub fn raw_bytes(self) -> &'c [u8] {
        self.bytes
    }

    pub(crate) fn layout(self) -> Layout {
        self.layout
    }

    pub(super) fn splat_bits(self) -> Option<(TypeId, u128)> {
        (self.is_splat() && !self.layout.complex)
            .then(|| (self.layout.scalar, low_bits(self.bytes)))
    }

    /// The element at `index` in row-major order. A complex one is an array of its two parts.
    pub fn element(self, index: u64) -> Option<Attribute<'c>> {
        let stored =
            if self.is_splat() && index < self.len() { 0 } else { index.try_into().ok()? };
        let bytes = self.bytes.chunks(self.layout.element_bytes()).nth(stored)?;
        let mut parts = bytes
            .chunks(self.layout.scalar_bytes())
            .map(|part| self.layout.decode(self.context(), part));
        if self.layout.complex { Some(self.context().array_attr(parts)) } else { parts.next() }
    }

    /// The value of every element, if this is a splat.
    pub fn splat(self) -> Option<Attribute<'c>> {
        self.element(0).filter(|_| self.is_splat())
    }

    fn bits(self) -> Option<impl Iterator<Item = u128> + Clone + use<'c>> {
        let count = usize::try_from(self.len()).unwrap_or(usize::MAX);
        (!self.layout.complex).then(|| {
            self.bytes.chunks(self.layout.scalar_bytes()).map(low_bits).cycle().take(count)
        })
    }

    /// Each element, if they are integers of at most 128 bits. A splat repeats its value, perhaps very many times.
    pub fn ints(self) -> Option<impl Iterator<Item = Int> + Clone + use<'c>> {
        let width = integer_width(self.layout.scalar).filter(|&width| width <= 128)?;
        Some(self.bits()?.filter_map(move |bits| Int::new(width, bits)))
    }

    /// Each element, if they are floats. A splat repeats its value, perhaps very many times.
    pub fn floats(self) -> Option<impl Iterator<Item = Float> + Clone + use<'c>> {
        let kind = self.layout.scalar.as_float()?;
        Some(self.bits()?.map(move |bits| Float::from_bits(kind, bits)))
    }

    fn expandable(self) -> Option<Self> {
        (!self.is_splat() || self.len() <= Self::MAX_EXPANSION).then_some(self)
    }

    /// The elements as [`Attribute::as_i64`] reads each. `None` for a splat of over
    /// [`MAX_EXPANSION`](Self::MAX_EXPANSION).
    pub fn to_i64s(self) -> Option<Vec<i64>> {
        self.expandable()?.ints()?.map(|value| to_i64(self.layout.scalar, value)).collect()
    }

    /// The elements, if they are floats, rounded to 64 bits. `None` for a splat of over
    /// [`MAX_EXPANSION`](Self::MAX_EXPANSION).
    pub fn to_f64s(self) -> Option<Vec<f64>> {
        Some(self.expandable()?.floats()?.map(Float::to_f64).collect())
    }

    /// The same elements in the shape of `ty`, which must have the same element type and, unless this is a splat, as
    /// many elements.
    pub fn reshape(self, ty: impl Into<TypeId>) -> Option<Attribute<'c>> {
        let ty = self.context().ty(ty.into());
        self.context()
            .dense_from_bytes(ty, self.bytes)
            .filter(|_| ty.element_type() == self.element_type())
    }
}

/// The items to store for `ty`, given one element or all of them: just one if all are equal.
fn compact<'a, T: PartialEq>(ty: Type<'_>, items: &'a [T], stride: usize) -> Option<&'a [T]> {
    ty.static_shape()?;
    if items.len() != stride
        && ty.element_count()?.checked_mul(stride as u64)? != items.len() as u64
    {
        return None;
    }
    let splat = items.len() > stride && items[stride..] == items[..items.len() - stride];
    Some(if splat { &items[..stride] } else { items })
}

/// Constant tensors and vectors. Each takes a statically shaped type, and either every element in row-major order or
/// one for a splat. Each gives `None` if the elements do not suit the type.
impl Context {
    /// Dense integers.
    pub fn dense_ints(
        &self,
        ty: impl Into<TypeId>,
        values: impl IntoIterator<Item = Int>,
    ) -> Option<Attribute<'_>> {
        self.dense_from_bits(ty.into(), values, |scalar, value| {
            (integer_width(scalar)? == value.width()).then_some(value.to_u128())
        })
    }

    /// Dense integers from values that fit the element type, read as signed or as unsigned.
    pub fn dense_i64s(&self, ty: impl Into<TypeId>, values: &[i64]) -> Option<Attribute<'_>> {
        self.dense_from_bits(ty.into(), values, |scalar, &value| {
            Some(Int::fit(integer_width(scalar)?, value.into())?.to_u128())
        })
    }

    /// Dense floats.
    pub fn dense_floats(
        &self,
        ty: impl Into<TypeId>,
        values: impl IntoIterator<Item = Float>,
    ) -> Option<Attribute<'_>> {
        self.dense_from_bits(ty.into(), values, |scalar, value| {
            (scalar.as_float()? == value.kind()).then_some(value.to_bits())
        })
    }

    /// Dense floats from values that are rounded to the element type.
    pub fn dense_f64s(&self, ty: impl Into<TypeId>, values: &[f64]) -> Option<Attribute<'_>> {
        self.dense_from_bits(ty.into(), values, |scalar, &value| {
            Some(Float::from_f64(scalar.as_float()?, value).to_bits())
        })
    }

    fn dense_from_bits<T>(
        &self,
        ty: TypeId,
        values: impl IntoIterator<Item = T>,
        bits: impl Fn(TypeId, T) -> Option<u128>,
    ) -> Option<Attribute<'_>> {
        let layout = Layout::of(self.ty(ty)).filter(|layout| !layout.complex)?;
        let mut bytes = SmallVec::<u8, 32>::new();
        for value in values {
            bytes.extend(bits(layout.scalar, value)?.to_le_bytes().get(..layout.scalar_bytes())?);
        }
        self.dense_from_bytes(ty, &bytes)
    }

    /// Dense elements from integer or float attributes. A complex element is two in a row.
    pub fn dense_attr(
        &self,
        ty: impl Into<TypeId>,
        values: impl IntoIterator<Item = impl Into<AttrId>>,
    ) -> Option<Attribute<'_>> {
        let ty = self.ty(ty.into());
        let layout = Layout::of(ty)?;
        let mut bytes = Vec::new();
        for value in values {
            let (value, start) = (self.attr(value.into()), bytes.len());
            bytes.resize(start + layout.scalar_bytes(), 0);
            (value.ty()? == layout.scalar).then(|| value.write_bits(&mut bytes[start..]))??;
        }
        self.dense_from_bytes(ty, &bytes)
    }

    /// Dense elements from data as [`DenseElements::raw_bytes`] gives it. Bits past each number's width are dropped.
    pub fn dense_from_bytes(&self, ty: impl Into<TypeId>, bytes: &[u8]) -> Option<Attribute<'_>> {
        let ty = self.ty(ty.into());
        let layout = Layout::of(ty)?;
        let mut bytes = Cow::Borrowed(bytes);
        if layout.width as usize != layout.scalar_bytes() * 8 {
            let tops = bytes
                .to_mut()
                .iter_mut()
                .skip(layout.scalar_bytes() - 1)
                .step_by(layout.scalar_bytes());
            tops.for_each(|top| *top &= (1 << (layout.width % 8)) - 1);
        }
        let bytes = compact(ty, &bytes, layout.element_bytes())?;
        Some(self.intern_attr(AttrData::DenseElements(ty.id(), bytes.into())))
    }

    /// Dense elements from string attributes, for an element type that is not a number.
    pub fn dense_strings(
        &self,
        ty: impl Into<TypeId>,
        strings: impl IntoIterator<Item = impl Into<AttrId>>,
    ) -> Option<Attribute<'_>> {
        let (ty, strings) = (self.ty(ty.into()), ids::<AttrId>(strings));
        let suits = Layout::of(ty).is_none()
            && strings.iter().all(|&id| self.attr(id).as_bytes().is_some());
        let strings = compact(ty, &strings, 1).filter(|_| suits)?;
        Some(self.intern_attr(AttrData::DenseStrings(ty.id(), strings.into())))
    }

    /// Elements whose data is the module's resource `name`.
    pub fn dense_resource(&self, ty: impl Into<TypeId>, name: &str) -> Option<Attribute<'_>> {
        let ty = self.ty(ty.into());
        ty.is_shaped().then(|| {
            self.intern_attr(AttrData::DenseResource(ty.id(), self.string_attr(name).id()))
        })
    }

    /// Elements that are zero except at `indices`, which has a row of `i64` coordinates for each of `values`.
    pub fn sparse_attr(
        &self,
        ty: impl Into<TypeId>,
        indices: AttrId,
        values: AttrId,
    ) -> Option<Attribute<'_>> {
        let ty = self.ty(ty.into());
        let (shape, positions) = (ty.static_shape()?, self.attr(indices).as_dense()?);
        let dense = matches!(
            self.attr(values).data()?,
            AttrData::DenseElements(..) | AttrData::DenseStrings(..)
        );
        let values_type = self
            .attr(values)
            .ty()
            .filter(|values| dense && values.element_type() == ty.element_type())?;
        let &[count] = values_type.shape()? else { return None };
        let rows_fit = positions.shape() == [count, shape.len() as i64]
            || (shape.len() == 1 && positions.shape() == [count]);
        let checked = if positions.is_splat() { shape.len() } else { usize::MAX };
        let mut coordinates = positions.ints()?.take(checked).zip(shape.iter().cycle());
        let inside = coordinates.all(|(index, &size)| (0..size.into()).contains(&index.to_i128()));
        (rows_fit && inside && positions.element_type() == TypeId::I64)
            .then(|| self.intern_attr(AttrData::Sparse { ty: ty.id(), indices, values }))
    }
}
