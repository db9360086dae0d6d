//! Numbers, alone and as dense elements.

use num_bigint::BigInt;
use rustc_apfloat::Float as _;
use rustc_apfloat::ieee::{Double, Quad, X87DoubleExtended};

use super::Printer;
use crate::text::hex;
use crate::{AttrKind, Attribute, DenseElements, Float, FloatKind};

/// More elements than this are written in hexadecimal.
const MOST_IN_DECIMAL: u64 = 100;

fn is_exact<F: rustc_apfloat::Float>(text: &str, value: Float) -> bool {
    text.parse::<F>().is_ok_and(|read| read.to_bits() == value.to_bits())
}

/// A decimal literal that reads back as exactly `value`: six digits if they do, or else all that its kind needs.
fn decimal(value: Float) -> Option<String> {
    let wide = value.to_f64();
    if !wide.is_finite() {
        return None;
    }
    let reads_back = |text: &String| {
        text.contains('.')
            && text
                .parse()
                .is_ok_and(|read| Float::from_f64(value.kind(), read).to_bits() == value.to_bits())
    };
    // The library rounds as MLIR does, but slowly; a value with few digits needs no rounding.
    let exact = Double::from_bits(wide.to_bits().into());
    let short = match format!("{wide:.6e}").split_once('e') {
        Some((digits, exponent)) if wide.abs() < 1e4 && (wide * 4.0).fract() == 0.0 => {
            format!("{digits}e{:+03}", exponent.parse::<i32>().ok()?)
        }
        _ => format!("{exact:#0width$.6}", width = 0),
    };
    // Decimals are read as `f64`; a wider kind gets all its digits, so that they are right for any reader.
    let (digits, short_is_exact) = match value.kind() {
        FloatKind::F32 => (9, true),
        FloatKind::F80 => (21, is_exact::<X87DoubleExtended>(&short, value)),
        FloatKind::F128 => (36, is_exact::<Quad>(&short, value)),
        _ => (17, true),
    };
    Some(short)
        .filter(|short| short_is_exact && reads_back(short))
        .or_else(|| Some(format!("{exact:.digits$}")).filter(reads_back))
}

impl Printer<'_> {
    /// Writes an integer or a float without its type, for [`Parser::number`](crate::text::Parser::number).
    pub fn number(&mut self, attr: Attribute<'_>) {
        match attr.kind() {
            AttrKind::Integer(_) if let Some(value) = attr.as_bool() => self.display(value),
            AttrKind::Integer(value) if attr.ty().is_some_and(|ty| ty.id().reads_unsigned()) => {
                self.display(value.to_u128())
            }
            AttrKind::Integer(value) => self.integer(value.to_i128()),
            AttrKind::WideInteger(bytes) => self.display(BigInt::from_signed_bytes_le(bytes)),
            AttrKind::Float(value) => _ = self.float(value),
            _ => self.attribute(attr),
        }
    }

    /// Returns whether it was written in decimal.
    pub(super) fn float(&mut self, value: Float) -> bool {
        let text = decimal(value);
        match &text {
            Some(text) => self.text(text),
            None => self.display(format_args!("0x{:X}", value.to_bits())),
        }
        text.is_some()
    }

    /// Writes `count` elements as nested lists of that shape.
    fn lists(&mut self, shape: &[i64], count: u64, mut element: impl FnMut(&mut Self, u64)) {
        let mut position = vec![0; shape.len()];
        let mut closed = shape.len();
        for index in 0..count {
            self.text(if index > 0 { ", " } else { "" });
            self.buffer.extend(std::iter::repeat_n('[', closed));
            element(self, index);
            closed = 0;
            for (at, &size) in position.iter_mut().zip(shape).rev() {
                *at = (*at + 1) % size;
                if *at != 0 {
                    break;
                }
                closed += 1;
            }
            self.buffer.extend(std::iter::repeat_n(']', closed));
        }
    }

    fn element(&mut self, dense: DenseElements<'_>, index: u64) {
        let layout = dense.layout();
        let stored = dense.raw_bytes().chunks(layout.element_bytes()).nth(if dense.is_splat() {
            0
        } else {
            index as usize
        });
        self.text(if layout.complex { "(" } else { "" });
        self.joined(
            ",",
            stored.unwrap_or_default().chunks(layout.scalar_bytes()),
            |printer, bytes| match layout.width {
                1 => printer.display(bytes != [0]),
                _ => printer.number(layout.decode(printer.cx, bytes)),
            },
        );
        self.text(if layout.complex { ")" } else { "" });
    }

    /// Writes what stands inside `dense<..>`.
    pub(super) fn elements(&mut self, attr: Attribute<'_>) {
        match attr.kind() {
            AttrKind::DenseElements(dense) if dense.is_splat() => self.element(dense, 0),
            AttrKind::DenseElements(dense) if dense.len() > MOST_IN_DECIMAL => {
                self.hex_string(hex::pack(dense.layout(), dense.raw_bytes()).iter());
            }
            AttrKind::DenseElements(dense) => self.element_lists(dense),
            AttrKind::DenseStrings(strings) => {
                let shape = attr
                    .ty()
                    .and_then(|ty| ty.shape())
                    .filter(|_| strings.len() > 1)
                    .unwrap_or_default();
                self.lists(shape, strings.len() as u64, |printer, index| {
                    printer.string(
                        strings
                            .get(index as usize)
                            .and_then(Attribute::as_bytes)
                            .unwrap_or_default(),
                    );
                });
            }
            _ => {}
        }
    }

    fn element_lists(&mut self, dense: DenseElements<'_>) {
        self.lists(dense.shape(), dense.len(), |printer, index| printer.element(dense, index));
    }

    /// Writes what stands inside `sparse<..>`.
    pub(super) fn sparse(&mut self, indices: Attribute<'_>, values: Attribute<'_>) {
        let Some(indices) = indices.as_dense() else { return };
        match *indices.shape() {
            [0, ..] => return,
            [rows, 0] if !indices.is_splat() => {
                self.lists(&[rows], rows as u64, |printer, _| printer.text("[]"))
            }
            // A lone number reads back as one row.
            [1, _] if indices.is_splat() => self.element(indices, 0),
            _ => self.element_lists(indices),
        }
        self.text(", ");
        self.elements(values);
    }
}
