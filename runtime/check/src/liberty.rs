//! Fast-math flags, under which a program has several right results where `eval` gives one.
//!
//! They are known by their keywords, in any dialect.

use drr::def::{EnumDef, Spelling};
use drr::eval::Fault;
use drr::{AttrId, Attribute, Block, Context, Float, FloatKind, Op, Type, TypeId, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::choices::{Choices, any_outcome, outcomes};
use crate::tape::{Data, evaluate};
use crate::values::Datum;

const KEYWORDS: [&str; 5] = ["nsz", "contract", "reassoc", "arcp", "afn"];
/// It holds any product of two `f64`s, and stands in for unbounded precision.
const UNROUNDED: FloatKind = FloatKind::F128;
/// The most ways of taking liberties to try on one input.
const MOST_WAYS: usize = 4096;
/// The most to try in a rewritten program, where each result must be judged.
const MOST_NEW_WAYS: usize = 64;

/// A set of [`KEYWORDS`].
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Liberties(u8);

impl Liberties {
    /// A zero that the op takes or gives may have either sign.
    pub const NSZ: Liberties = Liberties(1);
    /// The op may pass its result unrounded to another that has this too.
    pub const CONTRACT: Liberties = Liberties(2);
    /// These allow too many results to go through.
    pub const UNJUDGED: Liberties = Liberties(4 | 8 | 16);
    /// A NaN that the op gives may be another. Every op has this, with no keyword; a cast to bits shows it.
    const NAN: Liberties = Liberties(32);
    pub const ALL: Liberties = Liberties(u8::MAX);

    pub fn of(op: Op<'_>) -> Liberties {
        let in_field = |(index, field): (usize, &drr::def::FieldDef)| {
            let Spelling::Parametric(def) = field.spelling else { return None };
            let Spelling::Keywords(cases) = def().params.first()?.spelling else { return None };
            let set = cases.read(op.field(index)?.params_of(def())?.get(0)?)?;
            Some(Liberties::each().filter(move |it| it.bits_in(cases) & set != 0))
        };
        let fields = op.def().into_iter().flat_map(|def| def.fields).enumerate();
        fields.filter_map(in_field).flatten().fold(Liberties::default(), Liberties::and)
    }

    fn each() -> impl Iterator<Item = Liberties> {
        (0..KEYWORDS.len()).map(|at| Liberties(1 << at))
    }

    pub fn and(self, other: Liberties) -> Liberties {
        Liberties(self.0 | other.0)
    }

    pub fn without(self, other: Liberties) -> Liberties {
        Liberties(self.0 & !other.0)
    }

    pub fn among(self, other: Liberties) -> Liberties {
        Liberties(self.0 & other.0)
    }

    pub fn has(self, other: Liberties) -> bool {
        self.among(other) == other
    }

    pub fn keywords(self) -> impl Iterator<Item = &'static str> {
        Liberties::each().zip(KEYWORDS).filter(move |(it, _)| self.has(*it)).map(|(_, word)| word)
    }

    /// The flags of `def` that stand for these.
    pub fn bits_in(self, def: &EnumDef) -> u64 {
        let cases = def.cases.iter().filter(|(case, _)| self.keywords().any(|it| it == *case));
        cases.filter(|_| def.separator.is_some()).fold(0, |bits, (_, flag)| bits | flag)
    }
}

/// Whether each of `new` may stand for its counterpart in `old`: that is poison, or the same but for a NaN's payload.
pub fn refines(cx: &Context, old: &[Datum], new: &[Datum]) -> bool {
    let are_alike = |old: AttrId, new: Datum| {
        let (old, new) = (cx.attr(old), cx.attr(new?));
        let is_alike = |(a, b): (Float, Float)| a == b || (a.is_nan() && b.is_nan());
        Some(old.ty() == new.ty() && floats(old)?.into_iter().zip(floats(new)?).all(is_alike))
    };
    let holds = |(old, new): (&Datum, &Datum)| {
        old == new || old.is_none_or(|old| are_alike(old, *new) == Some(true))
    };
    old.len() == new.len() && old.iter().zip(new).all(holds)
}

/// Whether `nsz`, `contract` and the choice of NaNs let a function's block give results that `new` refines.
pub fn allow(block: Block<'_>, inputs: &[Datum], new: &[Datum]) -> bool {
    let allows = |open| {
        any_outcome(MOST_WAYS, |choices| match run(block, inputs, open, choices) {
            Ok(old) => block.last().is_some_and(|op| refines(op.context(), &old, new)),
            Err(fault) => fault == Fault::Undefined,
        })
    };
    // Zeros explain most, and cost far less than unrounded results.
    allows(Liberties::NSZ) || allows(Liberties::ALL)
}

/// The results that `nsz` lets a function's block give.
pub fn with_flipped_zeros(block: Block<'_>, inputs: &[Datum]) -> Vec<Data> {
    let ways = outcomes(MOST_NEW_WAYS, |choices| run(block, inputs, Liberties::NSZ, choices)).0;
    let mut seen = FxHashSet::default();
    ways.into_iter().flatten().filter(|it| seen.insert(it.clone())).collect()
}

/// Runs a block, taking those of the `open` liberties that `choices` select.
fn run(
    block: Block<'_>,
    inputs: &[Datum],
    open: Liberties,
    choices: &mut Choices,
) -> Result<Data, Fault> {
    let mut values: FxHashMap<ValueId, Datum> =
        block.arguments().map(|it| it.id()).zip(inputs.iter().copied()).collect();
    let mut unrounded = FxHashMap::<ValueId, Datum>::default();
    for op in block.ops() {
        let (cx, liberties) = (op.context(), Liberties::of(op).and(Liberties::NAN).among(open));
        let mut operands: Data = op.operands().map(|it| values[&it.id()]).collect();
        if op.next().is_none() {
            return Ok(operands);
        }
        let flip_zeros = |data: &mut Data, choices: &mut Choices| {
            for datum in data.iter_mut().filter(|_| liberties.has(Liberties::NSZ)) {
                let flip = |it: Float| if it.is_zero() && choices.pick(2) == 1 { -it } else { it };
                *datum = map_floats(cx, *datum, None, flip);
            }
        };
        flip_zeros(&mut operands, choices);
        let mut results = evaluate(op, &operands)?;
        if liberties.has(Liberties::CONTRACT) {
            let mut is_fused = false;
            for (datum, operand) in operands.iter_mut().zip(op.operands()) {
                let skipped = unrounded.get(&operand.id()).filter(|_| choices.pick(2) == 1);
                is_fused |= skipped.is_some();
                let widened =
                    || map_floats(cx, *datum, Some(UNROUNDED), |it| it.convert(UNROUNDED));
                *datum = skipped.copied().unwrap_or_else(widened);
            }
            let exact = evaluate_unrounded(op, &operands);
            if is_fused {
                // An op whose result has a type of its own, as a cast's does, rounds in its own way.
                results =
                    evaluate(op, &operands).or_else(|_| Ok(round(op, &exact.clone()?, choices)))?;
            }
            unrounded.extend(op.results().map(|it| it.id()).zip(exact.into_iter().flatten()));
        }
        flip_zeros(&mut results, choices);
        if liberties.has(Liberties::NAN) {
            let taken = op.operands().filter_map(|it| values[&it.id()]);
            vary_nans(cx, &mut results, taken, choices);
        }
        values.extend(op.results().map(|it| it.id()).zip(results));
    }
    Err(Fault::Unknown)
}

/// Lets each NaN among an op's results be one that it took, or have the other sign.
fn vary_nans(
    cx: &Context,
    results: &mut Data,
    taken: impl Iterator<Item = AttrId>,
    choices: &mut Choices,
) {
    let taken = taken.filter_map(|it| floats(cx.attr(it))).flatten();
    let nans: Vec<Float> = taken.filter(|it| it.is_nan()).collect();
    for datum in results {
        *datum = map_floats(cx, *datum, None, |own| {
            if !own.is_nan() {
                return own;
            }
            let others = nans.iter().copied().filter(|it| it.kind() == own.kind() && *it != own);
            let options: Vec<_> = [own, -own].into_iter().chain(others).collect();
            options[choices.pick(options.len())]
        });
    }
}

/// What an op gives if all its floats are [`UNROUNDED`].
fn evaluate_unrounded(op: Op<'_>, operands: &[Datum]) -> Result<Data, Fault> {
    let position = op.module().walk().position(|other| other == op).ok_or(Fault::Unknown)?;
    let mut copy = op.module().clone();
    let twin = copy.walk().nth(position).ok_or(Fault::Unknown)?;
    let floats = twin.operands().chain(twin.results()).filter(|it| kind_of(it.ty()).is_some());
    let widened = floats.map(|it| (it.id(), it.ty().with_element(TypeId::float(UNROUNDED)).id()));
    let (twin, widened) = (twin.id(), widened.collect::<Vec<_>>());
    for (value, ty) in widened {
        copy.set_type(value, ty).map_err(|_| Fault::Unknown)?;
    }
    evaluate(copy.op(twin).map_err(|_| Fault::Unknown)?, operands)
}

/// Rounds to the result types of `op`. A tie may itself come of rounding to [`UNROUNDED`], so it goes either way.
fn round(op: Op<'_>, exact: &[Datum], choices: &mut Choices) -> Data {
    let each = |(datum, result): (&Datum, drr::Value<'_>)| {
        let Some(kind) = kind_of(result.ty()) else { return *datum };
        map_floats(op.context(), *datum, Some(kind), |value| {
            if value.is_zero() || !value.is_finite() {
                return value.convert(kind);
            }
            let neighbours = [value.to_bits() - 1, value.to_bits() + 1];
            let rounded = neighbours.map(|bits| Float::from_bits(UNROUNDED, bits).convert(kind));
            rounded[if rounded[0] == rounded[1] { 0 } else { choices.pick(2) }]
        })
    };
    exact.iter().zip(op.results()).map(each).collect()
}

pub fn has_zero(cx: &Context, attr: AttrId) -> bool {
    floats(cx.attr(attr)).is_some_and(|all| all.iter().any(|it| it.is_zero()))
}

fn kind_of(ty: Type<'_>) -> Option<FloatKind> {
    ty.element_type().float_kind()
}

fn floats(attr: Attribute<'_>) -> Option<Vec<Float>> {
    match attr.as_dense() {
        Some(dense) => Some(dense.floats()?.collect()),
        None => Some(vec![attr.as_float()?]),
    }
}

/// Changes each float of a datum, into one of that kind if one is given. Any other datum stays.
fn map_floats(
    cx: &Context,
    datum: Datum,
    kind: Option<FloatKind>,
    change: impl FnMut(Float) -> Float,
) -> Datum {
    let changed = || {
        let attr = cx.attr(datum?);
        let (old, elements) = (attr.ty()?, floats(attr)?);
        let ty = kind.map_or(old, |kind| old.with_element(TypeId::float(kind)));
        let mut elements = elements.into_iter().map(change);
        if ty.is_shaped() {
            cx.dense_floats(ty, elements)
        } else {
            cx.float_attr(ty, elements.next()?)
        }
    };
    changed().map(Attribute::id).or(datum)
}
