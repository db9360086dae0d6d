//! The values to try for an input, a constant or a field.

use std::rc::Rc;

use drr::def::Spelling;
use drr::{AttrId, Attribute, Context, Float, FloatKind, Int, Type, TypeId};
use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::hints::Hints;
use crate::sketch::{Fixed, Hole};
use crate::typing::Typing;

/// A domain lists every value of a type with at most this many bits.
const LISTED_BITS: u32 = 8;

/// The significant bits of `bf16`, `f16`, `f32` and `f64`.
const PRECISIONS: [u32; 4] = [8, 11, 24, 53];

/// An attribute. For an input, `None` is poison; for a field, it is absence.
pub type Datum = Option<AttrId>;

/// The values of one type or field.
pub struct Domain {
    /// The simplest first.
    pub listed: Vec<Datum>,
    /// How many of the first are the likeliest to show a fault.
    pub edges: usize,
    /// The type, if it has values that are not listed.
    pub open: Option<TypeId>,
    /// The first is a default. Flags tend to hide faults, so sampling favours it.
    pub has_default: bool,
    /// Those that stand for values which cannot be guessed, such as the strings that an `eval` knows.
    pub stand_ins: Vec<Datum>,
}

/// Makes domains for one rule.
pub struct Values<'c> {
    pub cx: &'c Context,
    pub hints: &'c Hints,
    known: FxHashMap<TypeId, Rc<Domain>>,
    pub rng: Rng,
}

pub fn bit_width(ty: Type<'_>) -> Option<u32> {
    let element = ty.element_type();
    if element.is_index() { Some(64) } else { element.bit_width() }
}

/// The bits of a scalar or a splat. Those of an integer are extended with its sign.
pub fn bits_of(attr: Attribute<'_>) -> Option<u128> {
    attr.as_int().map(|int| int.to_i128() as u128).or_else(|| attr.as_float().map(Float::to_bits))
}

impl<'c> Values<'c> {
    pub fn new(cx: &'c Context, hints: &'c Hints) -> Values<'c> {
        Values { cx, hints, known: FxHashMap::default(), rng: Rng::with_seed(0) }
    }

    /// A scalar or a splat with those bits.
    pub fn with_bits(&self, ty: TypeId, bits: u128) -> Datum {
        let attr = match self.cx.ty(ty).element_type().float_kind() {
            Some(kind) => self.cx.float_attr(ty, Float::from_bits(kind, bits)),
            None => self.cx.int_attr(ty, Int::new(bit_width(self.cx.ty(ty))?, bits)?),
        };
        attr.map(Attribute::id)
    }

    pub fn of_type(&mut self, ty: TypeId) -> Rc<Domain> {
        if let Some(known) = self.known.get(&ty) {
            return known.clone();
        }
        let view = self.cx.ty(ty);
        let width = bit_width(view).unwrap_or(u32::MAX).clamp(1, Int::MAX_WIDTH);
        let edges = match view.element_type().float_kind() {
            Some(kind) => float_edges(kind, self.hints),
            None => int_edges(width, self.hints),
        };
        let mut seen = FxHashSet::default();
        let mut distinct = |bits: &u128| self.with_bits(ty, *bits).filter(|it| seen.insert(*it));
        let mut listed: Vec<Datum> = edges.iter().filter_map(&mut distinct).map(Some).collect();
        let edges = listed.len();
        if width <= LISTED_BITS {
            listed.extend((0..1 << width).filter_map(|bits| distinct(&bits)).map(Some));
        }
        let open = (width > LISTED_BITS || view.is_shaped()).then_some(ty);
        let domain =
            Rc::new(Domain { listed, edges, open, has_default: false, stand_ins: Vec::new() });
        self.known.insert(ty, domain.clone());
        domain
    }

    pub fn of_hole(&mut self, hole: &Hole, typing: &Typing) -> Rc<Domain> {
        let field = hole.field.map(|(def, index)| &def.fields[index]);
        let number = field.and_then(|field| match field.spelling {
            Spelling::Number(ty) => Some(ty),
            _ => None,
        });
        let ty = hole.ty.map(|slot| typing.of(slot)).or(number);
        let is_optional = field.is_none_or(|field| field.optional && field.default.is_none());
        let may_be_absent = is_optional && hole.present != Some(true);
        let view = self.cx.ty(ty.unwrap_or(TypeId::I64));
        let mut stand_ins = Vec::new();
        let listed: Vec<Datum> = match (hole.fixed, ty) {
            _ if hole.present == Some(false) => vec![None],
            (Some(Fixed::Attr(attr)), _) => vec![Some(attr)],
            (Some(Fixed::Int(value)), _) => {
                let int = bit_width(view).and_then(|width| Int::fit(width, value));
                int.and_then(|int| self.with_bits(view.id(), int.to_u128()))
                    .map(Some)
                    .into_iter()
                    .collect()
            }
            (Some(Fixed::Float(value)), _) => {
                let bits = view
                    .element_type()
                    .float_kind()
                    .and_then(|kind| Some(Float::fit(kind, value)?.to_bits()));
                bits.and_then(|bits| self.with_bits(view.id(), bits))
                    .map(Some)
                    .into_iter()
                    .collect()
            }
            (None, Some(ty)) if !may_be_absent => return self.with_example(ty, hole.example),
            (None, _) => {
                let guesses = self.of_field(field, &typing.types());
                let default = field.and_then(|field| field.default).map(|make| make(self.cx));
                let others = hole.example.into_iter().chain(guesses.iter().map(|it| it.attr));
                let mut seen = FxHashSet::default();
                let present = default.into_iter().chain(others).filter(|it| seen.insert(*it));
                let listed: Vec<Datum> =
                    may_be_absent.then_some(None).into_iter().chain(present.map(Some)).collect();
                let made_up = guesses.iter().filter(|it| it.is_stand_in).map(|it| Some(it.attr));
                stand_ins = if guesses.is_empty() { listed.clone() } else { made_up.collect() };
                listed
            }
        };
        let has_default = may_be_absent || field.is_some_and(|field| field.default.is_some());
        Rc::new(Domain { edges: listed.len(), listed, open: None, has_default, stand_ins })
    }

    /// The domain of a type, with `example` among its edges if it has that type.
    fn with_example(&mut self, ty: TypeId, example: Datum) -> Rc<Domain> {
        let domain = self.of_type(ty);
        let suits = example.and_then(|it| self.cx.attr(it).ty()).is_some_and(|own| own == ty);
        if !suits || domain.listed[..domain.edges].contains(&example) {
            return domain;
        }
        let others = domain.listed.iter().copied().filter(|other| *other != example);
        let listed = [example].into_iter().chain(others).collect();
        Rc::new(Domain { listed, edges: domain.edges + 1, stand_ins: Vec::new(), ..*domain })
    }

    /// The values of a type at and beside a constant of any type, where a comparison with it changes its answer.
    pub fn beside(&self, ty: TypeId, constant: AttrId) -> impl Iterator<Item = Datum> {
        let (attr, kind) = (self.cx.attr(constant), self.cx.ty(ty).element_type().float_kind());
        let bits = match (kind, attr.as_float()) {
            (Some(kind), Some(float)) => Some(float.convert(kind).to_bits()),
            (Some(kind), None) => attr.as_int().map(|int| Float::from_signed(kind, int).to_bits()),
            (None, Some(float)) => float.to_signed(Int::MAX_WIDTH).map(Int::to_u128),
            (None, None) => bits_of(attr),
        };
        let around =
            |bits: u128| [bits, bits.wrapping_add(1), bits.wrapping_sub(1), bits.wrapping_neg()];
        bits.into_iter().flat_map(around).filter_map(move |bits| self.with_bits(ty, bits)).map(Some)
    }

    /// The values of a type from which one operation with the integer `by` gives the integer `goal`.
    pub fn solutions(&self, ty: TypeId, by: AttrId, goal: AttrId) -> impl Iterator<Item = Datum> {
        let [by, goal] = [by, goal].map(|it| self.cx.attr(it).as_int().map(Int::to_i128));
        let solve = |(by, goal): (i128, i128)| {
            let shift = u32::try_from(by).unwrap_or(u32::MAX);
            let scaled = [
                goal.checked_div(by),
                goal.checked_mul(by),
                goal.checked_shl(shift),
                goal.checked_shr(shift),
                wrapping_quotient(goal, by),
            ];
            [goal ^ by, goal.wrapping_sub(by), goal.wrapping_add(by)]
                .into_iter()
                .chain(scaled.into_iter().flatten())
        };
        let values = by.zip(goal).into_iter().flat_map(solve);
        values.filter_map(move |value| self.with_bits(ty, value.cast_unsigned())).map(Some)
    }

    /// The largest values of a type that leave the largest remainder by `divisor`, signed and unsigned. A product that
    /// stands in for the division is furthest off there.
    pub fn last_dividends(&self, ty: TypeId, divisor: AttrId) -> impl Iterator<Item = Datum> {
        let divisor = self
            .cx
            .attr(divisor)
            .as_int()
            .filter(|_| self.cx.attr(divisor).ty().is_some_and(|it| it == ty));
        let last = |divisor: Int| {
            let most = divisor.with_bits(u128::MAX).to_u128();
            [most, most >> 1].map(|top| (top - top.checked_rem(divisor.to_u128())?).checked_sub(1))
        };
        let values = divisor.into_iter().flat_map(last).flatten();
        values.filter_map(move |bits| self.with_bits(ty, bits)).map(Some)
    }

    /// The rule's own numbers, as values of a type.
    pub fn literals(&self, ty: TypeId) -> Vec<Datum> {
        let bits: Vec<u128> = match self.cx.ty(ty).element_type().float_kind() {
            Some(kind) => {
                self.hints.floats.iter().map(|it| Float::from_f64(kind, *it).to_bits()).collect()
            }
            None => self.hints.ints.iter().map(|it| it.cast_unsigned()).collect(),
        };
        let mut seen = FxHashSet::default();
        let values = bits.into_iter().filter_map(|bits| self.with_bits(ty, bits));
        values.filter(|it| seen.insert(*it)).map(Some).collect()
    }

    /// A value at random: often an edge, or close to one of `near`, since guards and comparisons relate values.
    pub fn sample(&mut self, domain: &Domain, near: &[Datum]) -> Datum {
        let choice = if domain.has_default && self.rng.bool() { 1 } else { domain.edges };
        let edge = domain.listed[self.rng.usize(..choice)];
        let other =
            self.rng.choice(near).copied().flatten().and_then(|it| bits_of(self.cx.attr(it)));
        let ty = edge.and_then(|edge| self.cx.attr(edge).ty());
        let Some(ty) = ty.filter(|_| domain.edges < domain.listed.len() || domain.open.is_some())
        else {
            return edge;
        };
        let bits = match (self.rng.u8(..8), other) {
            (..=2, _) if ty.is_shaped() => return self.mixed(ty).or(edge),
            (0..=3, _) => return edge,
            (4 | 5, Some(other)) => {
                let related = [
                    other,
                    other,
                    !other,
                    other.wrapping_neg(),
                    other.wrapping_add(1),
                    other.wrapping_sub(1),
                    u128::from(bit_width(ty).unwrap_or(0)).wrapping_sub(other),
                ];
                related[self.rng.usize(..related.len())]
            }
            (4..=6, _) if let Some(kind) = ty.element_type().float_kind() => self.near_tie(kind),
            (6, _) => {
                let width = bit_width(ty).unwrap_or(1).clamp(1, 128);
                let power = 1_u128 << self.rng.u32(..width);
                [power, power - 1, power.wrapping_neg(), self.past_tie(width)][self.rng.usize(..4)]
            }
            _ => self.rng.u128(..),
        };
        self.with_bits(ty.id(), bits).or(edge)
    }

    /// A float of middling size with few digits, or its neighbour: where rounding is hardest.
    fn near_tie(&mut self, kind: FloatKind) -> u128 {
        let [low, high] = [0.0625, 16.0].map(|value| Float::from_f64(kind, value).to_bits());
        let dropped = self.rng.u32(..kind.width());
        let short = (self.rng.u128(low..=high.max(low)) >> dropped << dropped).max(low);
        short.wrapping_add(self.rng.u128(..3)).wrapping_sub(1)
    }

    /// A large integer just past halfway between two floats, which rounding twice takes the wrong way.
    fn past_tie(&mut self, width: u32) -> u128 {
        let large = 1_u128 << width.saturating_sub(2);
        large + (large >> PRECISIONS[self.rng.usize(..PRECISIONS.len())]) + 1
    }

    /// A constant whose elements differ.
    pub fn mixed(&mut self, ty: Type<'_>) -> Datum {
        let (domain, cx) = (self.of_type(ty.element_type().id()), self.cx);
        let count = ty.element_count().filter(|count| *count <= 64)?;
        let elements = (0..count).filter_map(|_| self.sample(&domain, &[])).map(|id| cx.attr(id));
        cx.dense_attr(ty, elements.collect::<Vec<_>>()).map(Attribute::id)
    }
}

/// A number whose product with `by` wraps to `goal` at every width, if there is one.
fn wrapping_quotient(goal: i128, by: i128) -> Option<i128> {
    let twos = by.trailing_zeros();
    let odd = by.checked_shr(twos).filter(|_| twos <= goal.trailing_zeros())?;
    // Newton's method: each step doubles the right bits, from three.
    let refine = |it: i128, _| it.wrapping_mul(2_i128.wrapping_sub(odd.wrapping_mul(it)));
    Some((0..6).fold(odd, refine).wrapping_mul(goal >> twos))
}

fn int_edges(width: u32, hints: &Hints) -> Vec<u128> {
    let (sign, width) = (1_u128 << (width - 1), u128::from(width));
    let near_zero = [0, 1, u128::MAX, 2, u128::MAX - 1, 3];
    let by_width = [sign, sign - 1, sign + 1, width - 1, width, 1 << (width / 2)];
    let hinted = hints.ints.iter().flat_map(|&hint| {
        [hint, hint.wrapping_add(1), hint.wrapping_sub(1), hint.wrapping_neg()].map(|it| it as u128)
    });
    near_zero.into_iter().chain(by_width).chain(hinted).collect()
}

fn float_edges(kind: FloatKind, hints: &Hints) -> Vec<u128> {
    let bits = |value: f64| Float::from_f64(kind, value).to_bits();
    let (one, infinity, sign) = (bits(1.0), bits(f64::INFINITY), bits(-0.0));
    let least_normal = bits(2.0).saturating_sub(one);
    let usual = [0.0, 1.0, f64::INFINITY, f64::NAN, 2.0, 0.5, 3.0, 0.1];
    // The reciprocal of the least normal, which is a power of two whose square overflows.
    let large_power = one.saturating_mul(2).saturating_sub(least_normal);
    let extreme = [1, least_normal, large_power, infinity.saturating_sub(1), one + 1];
    let positive = usual.iter().chain(&hints.floats).map(|value| bits(*value)).chain(extreme);
    positive.flat_map(|bits| [bits, bits ^ sign]).collect()
}
