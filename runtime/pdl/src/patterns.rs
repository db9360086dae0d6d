//! Loaded patterns as a rule set.

use std::fmt;

use drr::__private::interpret;
use drr::def::OpDef;
use drr::rewrite::{Linker, Machine, Matcher, Origin};
use drr::text::{ParseError, SourceFile, SyntaxError};
use drr::{AttrId, Context, Module, RewriteError, RuleSet, TypeId};
use drr_compiler::Word;
use drr_compiler::bytecode::{Fault, Listing, NativeSignature, Program};
use drr_compiler::description::SourceRule;
use drr_compiler::pattern::{Constant, Constants};
use drr_compiler::summary::Summary;

use crate::explain::Original;
use crate::natives::Function;
use crate::{LoadError, Natives, pdl, pdl_interp};

/// Patterns in MLIR's `pdl` or `pdl_interp` dialect, compiled to bytecode. They are a [`RuleSet`] for modules of the
/// context that they were loaded in.
///
/// A pattern's name is its symbol or, without one, the file and line where it starts. In `pdl_interp` it is the name of
/// the rewriter. The [front page](crate) has an example.
pub struct Patterns {
    pub(crate) cx: Context,
    pub(crate) program: Program,
    pub(crate) constants: Constants,
    /// What each constant that is not a plain word stood for when it was loaded.
    pub(crate) meanings: Vec<Meaning>,
    pub(crate) signatures: Vec<NativeSignature>,
    /// By number, each with whether it is negated.
    pub(crate) functions: Vec<(Function, bool)>,
    pub(crate) rules: Vec<(String, Summary)>,
    /// The rules that came from `pdl`, each with its entry.
    pub(crate) written: Vec<(Word, SourceRule)>,
    /// Kept for explaining, if there is a `pdl_interp` matcher.
    pub(crate) original: Option<Box<Original>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    Word,
    Op(Option<&'static OpDef>),
    Attr(AttrId),
    Type(TypeId),
}

impl Patterns {
    /// Loads all patterns in a text, in custom or generic form. This adds both dialects to the context.
    ///
    /// # Errors
    /// At the first fault in the text, or for the reasons that [`from_module`](Self::from_module) gives.
    pub fn parse(cx: &Context, natives: &Natives, text: &str) -> Result<Patterns, ParseError> {
        Patterns::from_source(cx, natives, &SourceFile::new("<patterns>", text))
    }

    /// As [`parse`](Self::parse), for a text that has a name.
    ///
    /// # Errors
    /// As [`parse`](Self::parse).
    pub fn from_source(
        cx: &Context,
        natives: &Natives,
        source: &SourceFile<'_>,
    ) -> Result<Patterns, ParseError> {
        let cx = cx.clone().with(pdl::Dialect).with(pdl_interp::Dialect);
        let module = source.parse(&cx)?;
        crate::load::load(&module, natives).map_err(|error| {
            // Only an index knows where the op stands, and valid text should not pay for one.
            let position = module.walk().position(|op| op.id() == error.op());
            let offset = source.parse_indexed(&cx).ok().and_then(|(module, index)| {
                Some(index.op(module.walk().nth(position?)?.id())?.name.start)
            });
            source.locate(SyntaxError::new(offset.unwrap_or(0), error))
        })
    }

    /// Loads the patterns that are anywhere in a module: each `pdl.pattern`, and each `pdl_interp.func @matcher`.
    ///
    /// # Errors
    /// If the module does not verify, if a native function is missing or has another signature, or if a pattern has no
    /// meaning.
    pub fn from_module(module: &Module, natives: &Natives) -> Result<Patterns, LoadError> {
        module.verify()?;
        crate::load::load(module, natives)
    }

    /// The name of each pattern, in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.rules.iter().map(|(name, _)| name.as_str())
    }

    /// The bytecode as text.
    pub fn disassemble(&self) -> String {
        self.with_listing(|listing| listing.to_string())
    }

    /// Runs the bytecode verifier.
    ///
    /// # Errors
    /// Only if drr has a bug.
    pub fn verify(&self) -> Result<(), Fault> {
        self.with_listing(|listing| listing.verify())
    }

    #[doc(hidden)]
    pub fn code_mut(&mut self) -> &mut [[u8; 4]] {
        &mut self.program.code
    }

    fn with_listing<T>(&self, read: impl FnOnce(Listing<'_>) -> T) -> T {
        let rules: Vec<_> =
            self.rules.iter().map(|(name, summary)| (name.as_str(), summary.entry)).collect();
        read(Listing {
            code: &self.program.code,
            registers: self.program.registers,
            constants: self.constants.as_slice(),
            tables: self.program.switches.iter().map(Vec::len).sum(),
            natives: Some(&self.signatures),
            rules: &rules,
        })
    }
}

impl fmt::Debug for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

impl RuleSet for Patterns {
    fn matchers<'a>(&'a self, into: &mut Vec<&'a dyn Matcher>) {
        into.push(self);
    }

    fn origins<'a>(&'a self, into: &mut Vec<Origin<'a>>) {
        let (constants, registers) = (self.constants.as_slice(), self.program.registers);
        into.push(Origin::Loaded {
            rules: &self.written,
            constants,
            registers,
            natives: self,
            flowchart: self,
        });
    }
}

impl RuleSet for &Patterns {
    fn matchers<'a>(&'a self, into: &mut Vec<&'a dyn Matcher>) {
        into.push(*self);
    }

    fn origins<'a>(&'a self, into: &mut Vec<Origin<'a>>) {
        (**self).origins(into);
    }
}

impl Matcher for Patterns {
    fn link(&self, linker: &mut Linker<'_>) -> Result<(), RewriteError> {
        if !linker.context().same_as(&self.cx) {
            return Err(RewriteError::OtherContext);
        }
        linker.registers(self.program.registers);
        for (id, constant) in self.constants.as_slice().iter().enumerate() {
            match (constant, self.meanings.get(id)) {
                (Constant::Word(word), _) => linker.word(*word),
                (_, Some(Meaning::Attr(attr))) => linker.attr(*attr),
                (_, Some(Meaning::Type(ty))) => linker.ty(*ty),
                (Constant::Op(name), Some(Meaning::Op(loaded))) => {
                    if let (None, Some(def)) = (loaded, crate::load::declaration(&self.cx, name)) {
                        return Err(RewriteError::MissingDialect(def.dialect.name));
                    }
                    linker.op_named(name);
                }
                _ => linker.word(drr_compiler::NONE),
            }
        }
        self.program.switches.iter().for_each(|cases| linker.switch_table(cases));
        self.rules.iter().for_each(|(name, summary)| linker.rule(name, summary.clone()));
        Ok(())
    }

    fn apply(
        &self,
        entry: Word,
        machine: &mut Machine<'_>,
        frame: &mut [Word],
        root: Word,
    ) -> bool {
        interpret((&self.program.code, self.program.registers), self, entry, machine, frame, root)
    }
}

impl drr::__private::Natives for Patterns {
    fn call(
        &self,
        function: Word,
        machine: &mut Machine<'_>,
        _: &[Word],
        arguments: &[Word],
        results: &mut [Word],
    ) -> bool {
        let (function, is_negated) = &self.functions[function as usize];
        (function.call)(machine, arguments, results).is_some() != *is_negated
    }
}
