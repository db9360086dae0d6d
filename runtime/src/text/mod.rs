//! MLIR's text: reading it, printing it, and the hooks that give ops their custom forms.
//!
//! ```
//! use drr::{Context, Module};
//!
//! let cx = Context::new();
//! let module = Module::parse(&cx, r#"%x = "demo.source"() {seed = 7 : i32} : () -> tensor<2xf32>"#)?;
//! assert_eq!(module.to_string(), "module {\n  %0 = \"demo.source\"() {seed = 7 : i32} : () -> tensor<2xf32>\n}\n");
//! # Ok::<(), drr::text::ParseError>(())
//! ```

mod diagnostic;
mod hex;
mod index;
mod parse;
mod print;
mod resources;
mod source;
mod syntax;

pub use diagnostic::{Diagnostic, ParseError, Severity, SyntaxError};
pub use index::{Entity, OpSource, Record, SourceIndex, Span};
pub use parse::{Argument, OpParser, Operand, Parser, Successor};
pub(crate) use print::LastingNames;
pub use print::{OpPrinter, Printed, Printer, RegionStyle};
pub use resources::{Resource, ResourceValue};
pub use source::SourceFile;
#[doc(hidden)]
pub use syntax::Syntax;

/// The deepest that text may nest regions, counting that of the module around them all, and separately the parts of a type or attribute.
pub const MAX_NESTING: usize = 1024;

/// The most bits that an integer in text, or an element of dense data, may have.
pub const MAX_INTEGER_BITS: u32 = 1 << 16;

/// Runs one level of a recursion, on more stack if this thread is running out.
#[inline]
fn with_stack<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(96 << 10, 2 << 20, level)
}

/// Whether `name` can be written without quotes.
fn is_bare_name(name: &[u8]) -> bool {
    name.first().is_some_and(|&first| starts_word(first))
        && name.iter().all(|&byte| continues_word(byte))
}

#[inline]
fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

#[inline]
fn continues_word(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Whether `byte` can be part of the name after a `%`, `^`, `#` or `!`.
#[inline]
fn continues_name(byte: u8) -> bool {
    continues_word(byte) || byte == b'-'
}
