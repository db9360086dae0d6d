//! Applying a function of single elements to scalars, splats and dense constants.

use smallvec::SmallVec;

use super::columns::{Column, Source};
use super::{Data, Datum, Fault, Outcome};
use crate::def::support::Subject;
use crate::{Float, Int, Op};

/// One element of a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// An integer or an index.
    Int(Int),
    /// A float.
    Float(Float),
}

/// A parameter of a function of elements.
///
/// Poison in an `Int`, `Float`, `bool` or `Scalar` makes the results poison. An `Option` of one takes it as `None`.
pub trait Lane: Sized {
    /// Converts an element, which is `None` for poison.
    ///
    /// # Errors
    /// If it is poison, or of another kind.
    fn from_element(element: Option<Scalar>) -> Result<Self, Fault>;
}

/// What a function of elements returns: an `Int`, `Float`, `bool` or `Scalar`, a pair of those for two results, or
/// either in a `Result` with a [`Fault`].
pub trait Lanes {
    /// Gives `put` one element for each result.
    ///
    /// # Errors
    /// If the function gave a fault.
    fn put_elements(self, put: &mut impl FnMut(Scalar)) -> Result<(), Fault>;
}

macro_rules! lanes {
    ($($ty:ty: $pattern:pat => $value:expr, $wrap:expr;)*) => {$(
        impl Lane for $ty {
            #[inline]
            fn from_element(element: Option<Scalar>) -> Result<Self, Fault> {
                #[allow(unreachable_patterns, reason = "`Scalar` takes every element")]
                match element.ok_or(Fault::Poison)? {
                    $pattern => Ok($value),
                    _ => Err(Fault::Unknown),
                }
            }
        }

        impl Lanes for $ty {
            #[inline]
            fn put_elements(self, put: &mut impl FnMut(Scalar)) -> Result<(), Fault> {
                put($wrap(self));
                Ok(())
            }
        }
    )*};
}

lanes! {
    Int: Scalar::Int(value) => value, Scalar::Int;
    Float: Scalar::Float(value) => value, Scalar::Float;
    bool: Scalar::Int(value) => !value.is_zero(), |value: bool| Scalar::Int(value.into());
    Scalar: value => value, std::convert::identity;
}

impl<T: Lane> Lane for Option<T> {
    #[inline]
    fn from_element(element: Option<Scalar>) -> Result<Self, Fault> {
        element.map(|element| T::from_element(Some(element))).transpose()
    }
}

impl<A: Lanes, B: Lanes> Lanes for (A, B) {
    #[inline]
    fn put_elements(self, put: &mut impl FnMut(Scalar)) -> Result<(), Fault> {
        self.0.put_elements(put)?;
        self.1.put_elements(put)
    }
}

impl<T: Lanes> Lanes for Result<T, Fault> {
    #[inline]
    fn put_elements(self, put: &mut impl FnMut(Scalar)) -> Result<(), Fault> {
        self?.put_elements(put)
    }
}

/// A function that `#[eval(..)]` accepts for the op `V`. `Form` only tells the forms apart.
#[diagnostic::on_unimplemented(
    message = "this is not an `eval` function for `{V}`",
    note = "it may take the op, then takes an `Int`, `Float` or `bool` for each operand, or else the op and `&[Datum]`"
)]
pub trait Evaluator<'a, V, Form> {
    /// Computes the results of `op`.
    ///
    /// # Errors
    /// If there are no values.
    fn evaluate(self, op: V, inputs: &[Datum<'a>]) -> Outcome<'a>;
}

#[diagnostic::do_not_recommend]
impl<'a, V, S: Subject<V>, F: FnOnce(S, &[Datum<'a>]) -> Outcome<'a>> Evaluator<'a, V, [S; 0]>
    for F
{
    fn evaluate(self, op: V, inputs: &[Datum<'a>]) -> Outcome<'a> {
        self(S::from_view(op), inputs)
    }
}

/// The form of an [`Evaluator`] that suits an op with that many operands. Any other would never give an answer.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "this `eval` function needs a parameter for each operand, and the op has {OPERANDS}",
    label = "wrong number of parameters"
)]
pub trait Takes<const OPERANDS: usize> {}

#[diagnostic::do_not_recommend]
impl<S, const OPERANDS: usize> Takes<OPERANDS> for [S; 0] {}

macro_rules! evaluators {
    ($($count:literal($($L:ident $lane:ident),*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($L),*> Takes<$count> for ($($L,)*) {}

        #[diagnostic::do_not_recommend]
        impl<S, $($L),*> Takes<$count> for fn(S, $($L),*) {}

        #[diagnostic::do_not_recommend]
        impl<'a, V: Into<Op<'a>>, $($L: Lane,)* R: Lanes, F: Fn($($L),*) -> R> Evaluator<'a, V, ($($L,)*)> for F {
            fn evaluate(self, op: V, inputs: &[Datum<'a>]) -> Outcome<'a> {
                map(op.into(), inputs, &|sources, _index, columns| {
                    let [$($lane),*] = sources else { return Err(Fault::Unknown) };
                    let mut columns = columns.iter_mut();
                    self($($L::from_element($lane.get(_index))?),*).put_elements(&mut |element| {
                        if let Some(column) = columns.next() {
                            column.push(element);
                        }
                    })
                })
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, V, S, $($L: Lane,)* R: Lanes, F> Evaluator<'a, V, fn(S, $($L),*)> for F
        where
            V: Into<Op<'a>> + Copy,
            S: Subject<V>,
            F: Fn(S, $($L),*) -> R,
        {
            fn evaluate(self, op: V, inputs: &[Datum<'a>]) -> Outcome<'a> {
                let bound = |$($lane: $L),*| self(S::from_view(op), $($lane),*);
                Evaluator::<V, ($($L,)*)>::evaluate(bound, op, inputs)
            }
        }
    )*};
}

evaluators!(0() 1(A a) 2(A a, B b) 3(A a, B b, C c) 4(A a, B b, C c, D d));

/// Adds to each column what the sources give at an index.
type Function<'f> = &'f dyn Fn(&[Source<'_>], usize, &mut [Column<'_>]) -> Result<(), Fault>;

fn map<'a>(op: Op<'a>, inputs: &[Datum<'a>], function: Function<'_>) -> Outcome<'a> {
    let (mut sources, mut shape, mut count) = (SmallVec::<Source<'a>, 3>::new(), None, 1);
    for &datum in inputs {
        if let Some(source) = Source::same(datum) {
            sources.push(source);
            continue;
        }
        let dense = datum.constant().and_then(|attr| attr.as_dense()).ok_or(Fault::Unknown)?;
        if shape.replace(dense.shape()).is_some_and(|other| other != dense.shape()) {
            return Err(Fault::Unknown);
        }
        sources.push(Source::each(dense).ok_or(Fault::Unknown)?);
        count = dense.raw_bytes().len() / dense.layout().element_bytes();
    }
    let mut columns = SmallVec::<Column<'a>, 2>::new();
    for result in op.results() {
        columns.push(Column::new(result.ty(), count));
    }

    let (mut poisoned, mut unknown) = (0, false);
    for index in 0..count {
        match function(&sources, index, &mut columns) {
            Ok(()) => {}
            Err(Fault::Undefined) => return Err(Fault::Undefined),
            Err(Fault::Poison) => poisoned += 1,
            Err(Fault::Unknown) => unknown = true,
        }
    }
    if poisoned > 0 || unknown {
        return Err(if poisoned == count { Fault::Poison } else { Fault::Unknown });
    }
    let mut results = Data::new();
    for column in &columns {
        results.push(Datum::Constant(column.finish().ok_or(Fault::Unknown)?));
    }
    Ok(results)
}
