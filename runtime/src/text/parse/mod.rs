//! Reading text. There is no separate lexer: each rule reads the bytes that it expects.

mod affine;
mod attributes;
mod dense;
mod dialect;
mod file;
mod hooks;
mod lists;
mod locations;
mod numbers;
mod ops;
mod regions;
mod scanner;
mod strings;
mod types;
mod values;

pub(super) use dialect::fits_after_dot;
pub use ops::OpParser;
pub use regions::{Argument, Successor};
pub use scanner::Parser;
pub use values::Operand;

use super::{ParseError, SourceFile, SourceIndex, SyntaxError};
use crate::{Attribute, Context, Module, Type};

type Result<T, E = SyntaxError> = std::result::Result<T, E>;

/// The name of text that came without one.
const UNNAMED: &str = "<input>";

impl Module {
    /// Reads and verifies MLIR text, in generic or custom form. Unless the text is one `builtin.module`, its ops are
    /// put in a new one. [`SourceFile`] gives the text a name, and has options.
    ///
    /// # Errors
    /// At the first fault in the text.
    pub fn parse(cx: &Context, text: &str) -> Result<Module, ParseError> {
        SourceFile::new(UNNAMED, text).parse(cx)
    }
}

impl SourceFile<'_> {
    /// Reads the text as [`Module::parse`] does.
    ///
    /// # Errors
    /// At the first fault in the text.
    pub fn parse(&self, cx: &Context) -> Result<Module, ParseError> {
        let (module, _) =
            OpParser::new(cx, self, false).file().map_err(|error| self.locate(error))?;
        if self.verify && module.verify().is_err() {
            // Only an index knows where the op at fault stands, and valid text should not pay for one.
            drop(module);
            return self.parse_indexed(cx).map(|(module, _)| module);
        }
        Ok(module)
    }

    /// Reads the text, and also notes where everything in it is defined and used.
    ///
    /// # Errors
    /// At the first fault in the text.
    pub fn parse_indexed(&self, cx: &Context) -> Result<(Module, SourceIndex), ParseError> {
        let (module, recorder) =
            OpParser::new(cx, self, true).file().map_err(|error| self.locate(error))?;
        let index = recorder.unwrap_or_default().finish(&module);
        match self.verify.then(|| module.verify()) {
            Some(Err(error)) => Err(self.locate(index.explain(&module, &error))),
            _ => Ok((module, index)),
        }
    }
}

impl Context {
    /// Reads one type.
    ///
    /// # Errors
    /// If the text is anything else.
    pub fn parse_type(&self, text: &str) -> Result<Type<'_>, ParseError> {
        self.parse_whole(text, |parser| parser.ty()).map(|ty| self.ty(ty))
    }

    /// Reads one attribute.
    ///
    /// # Errors
    /// If the text is anything else.
    pub fn parse_attr(&self, text: &str) -> Result<Attribute<'_>, ParseError> {
        self.parse_whole(text, |parser| parser.attribute()).map(|attr| self.attr(attr))
    }

    fn parse_whole<T>(
        &self,
        text: &str,
        read: fn(&mut Parser<'_>) -> Result<T>,
    ) -> Result<T, ParseError> {
        let source = SourceFile::new(UNNAMED, text);
        let mut parser = Parser::new(self, &source, false);
        let value = read(&mut parser).map_err(|error| source.locate(error))?;
        if parser.at_end() {
            Ok(value)
        } else {
            Err(source.locate(parser.expected("the end of the text")))
        }
    }
}
