//! `format = ".."`: an op's custom form, in the language of MLIR's `assemblyFormat`.

mod check;
mod parse;

use proc_macro2::Span;

use crate::diagnostics::Diagnostics;
use crate::shape::OpShape;

/// One piece of a format, to check. The runtime has the same cases as static data, with functions in place of names.
#[derive(Clone, PartialEq)]
pub enum Element {
    /// A keyword or punctuation.
    Literal(String),
    Space,
    NoSpace,
    Newline,
    Field {
        index: usize,
        qualified: bool,
    },
    Operands(Groups),
    Regions(Groups),
    Successors(Groups),
    Types(Values),
    FunctionalType(Values, Values),
    AttrDict {
        keyword: bool,
    },
    PropDict,
    Optional {
        then: Vec<Element>,
        anchor: usize,
        otherwise: Vec<Element>,
    },
    /// The clauses of an `oilist`.
    AnyOrder(Vec<Vec<Element>>),
    /// The name in `custom<Name>`, and the parts that its functions handle.
    Custom(String, Vec<Element>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Groups {
    All,
    One(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Values {
    Operands(Groups),
    Results(Groups),
}

/// A format that has been parsed and checked.
pub struct Compiled {
    pub elements: Vec<Element>,
    /// The groups whose type only their Rust constraint can give. rustc has to check that it does.
    pub assumed: Vec<String>,
    /// It leaves the result types to the op's `infer` function.
    pub infers_results: bool,
}

/// Parses and checks a format. Its errors go on `span`, since a part of a string has no span of its own.
pub fn compile(text: &str, span: Span, op: &OpShape, errors: &mut Diagnostics) -> Option<Compiled> {
    let compiled = parse::parse(text, op).and_then(|elements| check::check(elements, op));
    compiled
        .map_err(|problems| problems.iter().for_each(|problem| errors.error(span, problem)))
        .ok()
}
