//! `array<i32: 1, 2>`: a flat list of numbers.

use std::borrow::Cow;

use super::list::{ids, narrow_view};
use super::storage::AttrData;
use super::{AttrId, Attribute, Type, TypeId};
use crate::Context;

/// A flat list of integers or floats of one type.
#[derive(Clone, Copy)]
pub struct DenseArray<'c> {
    attr: Attribute<'c>,
    element: TypeId,
    /// Each element in whole words, low word first, so that lists of small integers can be lent as they are.
    words: &'c [i64],
}
narrow_view!(DenseArray.attr: Attribute, AttrId);

/// The words in each element, if an array may have this element type.
fn words_per_element(element: Type<'_>) -> Option<usize> {
    let width = element.bit_width().filter(|_| !element.is_shaped())?;
    (element == TypeId::I1 || width % 8 == 0).then_some(width.div_ceil(64).max(1) as usize)
}

impl<'c> Attribute<'c> {
    /// This attribute, if it is written `array<..>`.
    #[inline]
    pub fn as_dense_array(self) -> Option<DenseArray<'c>> {
        let AttrData::DenseArray(element, words) = self.data()? else { return None };
        Some(DenseArray { attr: self, element: *element, words })
    }
}

impl<'c> DenseArray<'c> {
    /// The type of the elements.
    pub fn element_type(self) -> Type<'c> {
        self.context().ty(self.element)
    }

    fn stride(self) -> usize {
        words_per_element(self.element_type()).unwrap_or(1)
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.words.len() / self.stride()
    }

    /// Whether it has no elements.
    pub fn is_empty(self) -> bool {
        self.words.is_empty()
    }

    /// The elements, if they are integers of at most 64 bits. Narrower ones are extended as
    /// [`Attribute::as_i64`] reads them.
    #[inline]
    pub fn as_i64s(self) -> Option<&'c [i64]> {
        (self.element.as_integer()?.0 <= 64).then_some(self.words)
    }

    /// The elements, if they are floats, rounded to 64 bits.
    pub fn to_f64s(self) -> Option<Vec<f64>> {
        self.element.as_float()?;
        self.iter().map(Attribute::as_f64).collect()
    }

    /// Each element as an attribute of its own.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Attribute<'c>> + Clone + use<'c> {
        self.words.chunks(self.stride()).map(move |words| self.decode(words))
    }

    /// The element at `index`.
    pub fn element(self, index: usize) -> Option<Attribute<'c>> {
        Some(self.decode(self.words.chunks(self.stride()).nth(index)?))
    }

    fn decode(self, words: &[i64]) -> Attribute<'c> {
        let cx = self.context();
        let wide = || {
            let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            cx.wide_int_attr(self.element, &bytes)
        };
        let bits =
            words.iter().take(2).rev().fold(0, |bits, &word| bits << 64 | u128::from(word as u64));
        (words.len() > 2)
            .then(wide)
            .flatten()
            .unwrap_or_else(|| cx.number_from_bits(self.element, bits))
    }
}

/// Flat lists of numbers.
impl Context {
    /// `array<element: values>`. `None` unless `element` is `i1` or a number of whole bytes, and each value has that
    /// type.
    pub fn dense_array(
        &self,
        element: impl Into<TypeId>,
        values: impl IntoIterator<Item = impl Into<AttrId>>,
    ) -> Option<Attribute<'_>> {
        let element = self.ty(element.into());
        let stride = words_per_element(element)?;
        let (mut words, mut bytes) = (Vec::new(), vec![0; stride * 8]);
        for value in values {
            let value = self.attr(value.into());
            (value.ty()? == element).then(|| value.write_bits(&mut bytes))??;
            match value.as_i64().filter(|_| stride == 1) {
                Some(word) => words.push(word),
                None => {
                    words.extend(bytes.as_chunks().0.iter().map(|&word| i64::from_le_bytes(word)))
                }
            }
        }
        Some(self.word_array(element.id(), &words))
    }

    fn word_array(&self, element: TypeId, words: &[i64]) -> Attribute<'_> {
        self.intern_attr(AttrData::DenseArray(element, Cow::Borrowed(words)))
    }

    /// `array<i64: values>`
    pub fn i64_array(&self, values: &[i64]) -> Attribute<'_> {
        self.word_array(TypeId::I64, values)
    }

    /// `array<i32: values>`
    pub fn i32_array(&self, values: &[i32]) -> Attribute<'_> {
        self.word_array(TypeId::I32, &ids(values.iter().copied()))
    }

    /// `array<i1: values>`
    pub fn bool_array(&self, values: &[bool]) -> Attribute<'_> {
        self.word_array(TypeId::I1, &ids(values.iter().copied()))
    }

    /// `array<f32: values>`
    pub fn f32_array(&self, values: &[f32]) -> Attribute<'_> {
        self.word_array(TypeId::F32, &ids(values.iter().map(|value| value.to_bits())))
    }

    /// `array<f64: values>`
    pub fn f64_array(&self, values: &[f64]) -> Attribute<'_> {
        self.word_array(TypeId::F64, &ids(values.iter().map(|value| value.to_bits() as i64)))
    }
}
