//! A set from `rules!`, as the tools here read it.

use drr::Described;
use drr::rewrite::{self, Tables};
use drr_compiler::bytecode::{Code, Fault, Listing};
use drr_compiler::description::Description;
use drr_compiler::pattern::Constant;
use drr_compiler::summary::Summary;

/// What a set from `drr::rules!` tells of itself, for [`export`](crate::export) and for listing its bytecode.
///
/// ```
/// drr::rules! {
///     #[bytecode]
///     struct Simplify;
///
///     rule drop_copy: "demo.copy"(x) => x;
/// }
///
/// let set = drr_pdl::Compiled::of::<Simplify>();
/// assert!(set.disassemble().unwrap().contains("is_kind r0, op(demo.copy)"));
/// assert_eq!(set.verify(), Ok(()));
/// ```
#[derive(Clone, Copy)]
pub struct Compiled {
    description: &'static [u8],
    pub(crate) tables: &'static Tables,
    code: Option<&'static Code>,
}

impl Compiled {
    /// That of the set `S`.
    pub fn of<S: Described>() -> Compiled {
        Compiled { description: S::DESCRIPTION, tables: S::tables(), code: S::bytecode() }
    }

    /// Its bytecode as text, or `None` if the set is not `#[bytecode]`.
    pub fn disassemble(&self) -> Option<String> {
        self.with_listing(|listing| listing.to_string())
    }

    /// Runs the verifier on its bytecode, if it has any.
    ///
    /// # Errors
    /// Only if drr has a bug.
    pub fn verify(&self) -> Result<(), Fault> {
        self.with_listing(|listing| listing.verify()).unwrap_or(Ok(()))
    }

    pub(crate) fn description(&self) -> Description {
        Description::decode(self.description).unwrap_or_default()
    }

    fn with_listing<T>(&self, read: impl FnOnce(Listing<'_>) -> T) -> Option<T> {
        let (code, tables) = (self.code?, self.tables);
        // The assembler adds words after the constants that the rules name.
        let mut constants = self.description().constants;
        constants.extend(tables.constants.iter().skip(constants.len()).map(
            |constant| match constant {
                rewrite::Constant::Word(word) => Constant::Word(*word),
                _ => Constant::Word(drr_compiler::NONE),
            },
        ));
        let rules: Vec<_> = tables
            .names
            .lines()
            .zip(Summary::decode(tables.summaries).map(|it| it.entry))
            .collect();
        Some(read(Listing {
            code,
            registers: tables.registers,
            constants: &constants,
            tables: 0,
            natives: None,
            rules: &rules,
        }))
    }
}

impl std::fmt::Debug for Compiled {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.tables.names.lines()).finish()
    }
}
