//! Custom forms as data: the formats of ops, and the parameters of declared types and attributes.
//!
//! `dialect!` has checked each format, so that it holds every part of its op once.

mod params;
mod parse;
mod parts;
mod print;
mod value;

use std::ops::Range;

pub use parts::Parts;

use crate::Op;
use crate::text::{OpParser, OpPrinter, SyntaxError};

type Parsed<T = ()> = Result<T, SyntaxError>;

pub struct Format {
    pub elements: &'static [Element],
    /// The name of the op that ends each region, if text leaves it out.
    pub implicit_terminator: Option<&'static str>,
    /// It has no type of a result, and the op has an `infer` function.
    pub infers_results: bool,
}

/// `dialect!` parses a format to a tree of the same cases, and spells that out as this.
pub enum Element {
    /// A keyword or punctuation.
    Literal(&'static str),
    Space,
    NoSpace,
    Newline,
    /// With `qualified`, the attribute is written in full.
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
    /// `then` is printed if its element at `anchor` is present, and parsed if its first element comes next.
    Optional {
        then: &'static [Element],
        anchor: usize,
        otherwise: &'static [Element],
    },
    /// Clauses that each start with a literal, and may come in any order or not at all.
    AnyOrder(&'static [&'static [Element]]),
    /// The user's functions, and what they read and write.
    Custom {
        parse: CustomParse,
        print: fn(&mut OpPrinter<'_>, Op<'_>),
        parts: &'static [Element],
    },
}

type CustomParse = for<'a> fn(&mut OpParser<'a>, &mut Parts<'a>) -> Parsed;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Groups {
    All,
    One(usize),
}

#[derive(Clone, Copy)]
pub enum Values {
    Operands(Groups),
    Results(Groups),
}

impl Groups {
    /// The positions that these groups cover among `count` members.
    fn range(
        self,
        count: usize,
        group: impl FnOnce(usize) -> Option<Range<usize>>,
    ) -> Option<Range<usize>> {
        match self {
            Groups::All => Some(0..count),
            Groups::One(index) => group(index),
        }
    }
}

impl Element {
    fn is_whitespace(&self) -> bool {
        matches!(self, Element::Space | Element::NoSpace | Element::Newline)
    }
}
