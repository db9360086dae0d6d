//! What an op declares about its custom form.

use std::borrow::Cow;

use super::{OpParser, OpPrinter, SyntaxError};
use crate::{Op, Value};

/// How an op is written, beyond the generic form that every op has.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// Reads what follows the op's name, up to its location.
    pub parse: Option<ParseHook>,
    /// Writes what follows the op's name, starting with a space if one is wanted. It sees only ops that verify.
    pub print: Option<PrintHook>,
    /// Suggests a name, without the `%`, for a result of the op or an argument of a block in its regions.
    pub value_name: Option<NameHook>,
    /// The dialect whose name may be left out of ops directly inside this one, or nothing.
    pub default_dialect: &'static str,
}

type ParseHook = fn(&mut OpParser<'_>) -> Result<(), SyntaxError>;
type PrintHook = fn(&mut OpPrinter<'_>, Op<'_>);
pub(super) type NameHook = fn(Op<'_>, Value<'_>) -> Option<Cow<'static, str>>;

impl Syntax {
    /// The generic form only.
    pub const GENERIC: Syntax =
        Syntax { parse: None, print: None, value_name: None, default_dialect: "" };
}
