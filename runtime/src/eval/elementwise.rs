//! Applying a function of single elements to scalars, splats and dense constants.

use smallvec::{SmallVec, smallvec};

use super::{Datum, Fault, Outcome};
use crate::builtin::DenseElements;
use crate::def::support::Subject;
use crate::{Attribute, Float, Int, Op, Type};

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
    /// One element for each result.
    ///
    /// # Errors
    /// If the function gave a fault.
    fn into_elements(self) -> Result<Elements, Fault>;
}

type Elements = SmallVec<[Scalar; 2]>;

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
            fn into_elements(self) -> Result<Elements, Fault> {
                Ok(smallvec![$wrap(self)])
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
    fn into_elements(self) -> Result<Elements, Fault> {
        Ok(self.0.into_elements()?.into_iter().chain(self.1.into_elements()?).collect())
    }
}

impl<T: Lanes> Lanes for Result<T, Fault> {
    #[inline]
    fn into_elements(self) -> Result<Elements, Fault> {
        self?.into_elements()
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

macro_rules! evaluators {
    ($(($($L:ident $lane:ident),*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, V: Into<Op<'a>>, $($L: Lane,)* R: Lanes, F: Fn($($L),*) -> R> Evaluator<'a, V, ($($L,)*)> for F {
            fn evaluate(self, op: V, inputs: &[Datum<'a>]) -> Outcome<'a> {
                map(op.into(), inputs, &|elements| {
                    let &[$($lane),*] = elements else { return Err(Fault::Unknown) };
                    self($($L::from_element($lane)?),*).into_elements()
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

evaluators!(() (A a) (A a, B b) (A a, B b, C c) (A a, B b, C c, D d));

/// Where the elements of one operand come from.
enum Source<'a> {
    Same(Option<Scalar>),
    Each(DenseElements<'a>),
}

fn scalar(attr: Attribute<'_>) -> Option<Scalar> {
    attr.as_int().map(Scalar::Int).or_else(|| attr.as_float().map(Scalar::Float))
}

impl<'a> Source<'a> {
    fn new(datum: Datum<'a>) -> Option<Source<'a>> {
        let Datum::Constant(attr) = datum else { return Some(Source::Same(None)) };
        scalar(attr)
            .map(|value| Source::Same(Some(value)))
            .or_else(|| attr.as_dense().map(Source::Each))
    }

    fn elements(&self) -> Option<Box<dyn Iterator<Item = Option<Scalar>> + 'a>> {
        Some(match *self {
            Source::Same(element) => Box::new(std::iter::repeat(element)),
            Source::Each(dense) => match dense.ints() {
                Some(ints) => Box::new(ints.map(Scalar::Int).map(Some)),
                None => Box::new(dense.floats()?.map(Scalar::Float).map(Some)),
            },
        })
    }
}

type Function<'f> = &'f dyn Fn(&[Option<Scalar>]) -> Result<Elements, Fault>;

fn map<'a>(op: Op<'a>, inputs: &[Datum<'a>], function: Function<'_>) -> Outcome<'a> {
    let sources: SmallVec<[Source<'a>; 3]> = inputs
        .iter()
        .map(|datum| Source::new(*datum))
        .collect::<Option<_>>()
        .ok_or(Fault::Unknown)?;
    let same = |source: &Source<'_>| {
        if let Source::Same(element) = *source { Some(element) } else { None }
    };
    let columns = match sources.iter().map(same).collect::<Option<SmallVec<[_; 3]>>>() {
        Some(elements) => {
            let results = function(&elements)?;
            return op
                .results()
                .zip(results)
                .map(|(result, element)| constant(result.ty(), &[element]))
                .collect();
        }
        None => map_each(op, &sources, function)?,
    };
    op.results().zip(columns).map(|(result, column)| constant(result.ty(), &column)).collect()
}

/// All the elements of each result.
fn map_each(
    op: Op<'_>,
    sources: &[Source<'_>],
    function: Function<'_>,
) -> Result<Vec<Vec<Scalar>>, Fault> {
    let mut dense = sources
        .iter()
        .filter_map(|source| if let Source::Each(dense) = source { Some(*dense) } else { None });
    let first = dense.next().ok_or(Fault::Unknown)?;
    if dense.any(|other| other.shape() != first.shape()) {
        return Err(Fault::Unknown);
    }
    let mut streams =
        sources.iter().map(Source::elements).collect::<Option<Vec<_>>>().ok_or(Fault::Unknown)?;
    let (mut columns, mut poisoned, mut unknown) = (vec![Vec::new(); op.results().len()], 0, false);
    for _ in 0..first.len() {
        let elements: SmallVec<[_; 3]> = streams.iter_mut().filter_map(Iterator::next).collect();
        match function(&elements) {
            Ok(results) => {
                columns.iter_mut().zip(results).for_each(|(column, element)| column.push(element))
            }
            Err(Fault::Undefined) => return Err(Fault::Undefined),
            Err(Fault::Poison) => poisoned += 1,
            Err(Fault::Unknown) => unknown = true,
        }
    }
    match poisoned {
        0 if !unknown => Ok(columns),
        _ if poisoned == first.len() => Err(Fault::Poison),
        _ => Err(Fault::Unknown),
    }
}

/// A constant from one element or from all.
fn constant<'a>(ty: Type<'a>, elements: &[Scalar]) -> Result<Datum<'a>, Fault> {
    let cx = ty.context();
    let attr = match *elements {
        [Scalar::Int(value)] => cx.int_attr(ty, value),
        [Scalar::Float(value)] => cx.float_attr(ty, value),
        [Scalar::Float(_), ..] => cx.dense_floats(
            ty,
            elements.iter().flat_map(|&element| Float::from_element(Some(element))),
        ),
        _ => {
            cx.dense_ints(ty, elements.iter().flat_map(|&element| Int::from_element(Some(element))))
        }
    };
    attr.map(Datum::Constant).ok_or(Fault::Unknown)
}
