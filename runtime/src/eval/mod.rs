//! Computing an op's results from constants, for constant folding and for checking rules.
//!
//! An op's `#[eval(f)]` names a function of one of two forms:
//!
//! - **Of elements**: `fn(a: Int, b: Int) -> Int`, with one [`Lane`] for each operand (up to four), which may follow the op's view or
//!   an `Op`. It returns [`Lanes`]. It is applied to scalars, once to splats, and to each element of dense constants.
//! - **Of whole values**: `fn(op: Concat<'a>, inputs: &[Datum<'a>]) -> Outcome<'a>`.

mod columns;
mod elementwise;

use smallvec::SmallVec;

pub use elementwise::{Evaluator, Lane, Lanes, Scalar, Takes};

use crate::{AttrId, Attribute, Op};

/// What a value is when a program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Datum<'a> {
    /// A known value.
    Constant(Attribute<'a>),
    /// The result of a mistake that does no harm until it is used.
    Poison,
}

impl<'a> Datum<'a> {
    /// Its value, unless it is poison.
    #[inline]
    pub fn constant(self) -> Option<Attribute<'a>> {
        if let Datum::Constant(attr) = self { Some(attr) } else { None }
    }
}

/// Why there is no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// Every result is poison. [`evaluate`] gives [`Datum::Poison`] in its place.
    #[error("the result is poison")]
    Poison,
    /// Running the op is undefined behaviour.
    #[error("the behaviour is undefined")]
    Undefined,
    /// The op has no `eval`, or that cannot tell. So it is if some elements of a result are poison and some are not.
    #[error("the result is not known")]
    Unknown,
}

/// One datum for each result of an op.
pub type Data<'a> = SmallVec<Datum<'a>, 2>;

/// What running an op comes to.
pub type Outcome<'a> = Result<Data<'a>, Fault>;

/// The results of a valid op, given one datum for each operand.
///
/// # Errors
/// [`Fault::Undefined`] or [`Fault::Unknown`].
pub fn evaluate<'a>(op: Op<'a>, inputs: &[Datum<'a>]) -> Outcome<'a> {
    let def = op.def().filter(|def| {
        inputs.len() == op.operands().len() && crate::def::support::is_viewable(op, def)
    });
    let def = def.ok_or(Fault::Unknown)?;
    if let Some(value) = def.constant.and_then(|field| op.field(field)) {
        return Ok(SmallVec::from([Datum::Constant(value)]));
    }
    match def.eval.ok_or(Fault::Unknown)?(op, inputs) {
        Err(Fault::Poison) => Ok(SmallVec::from_elem(Datum::Poison, op.results().len())),
        Ok(results) if results.len() != op.results().len() => Err(Fault::Unknown),
        outcome => outcome,
    }
}

/// The value of each result, if all operands are constants and no result is poison, undefined or unknown.
#[inline]
pub fn fold(op: Op<'_>) -> Option<SmallVec<AttrId, 2>> {
    op.def()?.eval?;
    let inputs: SmallVec<Datum<'_>, 3> = op
        .operands()
        .map(|operand| operand.constant().map(Datum::Constant))
        .collect::<Option<_>>()?;
    evaluate(op, &inputs).ok()?.into_iter().map(|datum| Some(datum.constant()?.id())).collect()
}
