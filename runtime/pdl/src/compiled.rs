//! The sets of `rules!`, as the tools here read them.

use drr::RuleSet;
use drr::rewrite::{Origin, Tables};
use drr_compiler::bytecode::{Assembler, Code, Fault, Listing, Routine};
use drr_compiler::description::Description;
use drr_compiler::pattern::Constants;
use drr_compiler::plan::Plan;
use drr_compiler::summary::Summary;

pub(crate) struct Compiled {
    pub(crate) description: Description,
    pub(crate) tables: &'static Tables,
    bytecode: Option<&'static Code>,
}

/// Each set from a macro, and the name of each other part.
pub(crate) fn parts(rules: &dyn RuleSet) -> impl Iterator<Item = Result<Compiled, &str>> {
    let mut origins = Vec::new();
    rules.origins(&mut origins);
    origins.into_iter().map(|origin| match origin {
        Origin::Macro { description, tables, bytecode } => Ok(Compiled {
            description: Description::decode(description).unwrap_or_default(),
            tables,
            bytecode,
        }),
        Origin::Loaded { .. } => Err(std::any::type_name::<crate::Patterns>()),
        Origin::Other(name) => Err(name),
    })
}

/// Verifies and lists the bytecode of sets from `drr::rules!`. For a static set, that is what `#[bytecode]` would give.
///
/// ```
/// drr::rules! {
///     #[bytecode]
///     struct Simplify;
///
///     rule drop_copy: "demo.copy"(x) => x;
/// }
///
/// assert!(drr_pdl::disassemble(&Simplify)?.contains("is_kind r0, op(demo.copy)"));
/// # Ok::<(), drr_pdl::Fault>(())
/// ```
///
/// # Errors
/// If the bytecode does not verify, which is a bug in drr.
pub fn disassemble(rules: &dyn RuleSet) -> Result<String, Fault> {
    let list = |part: Result<Compiled, &str>| match part {
        Ok(set) => set.list(),
        Err(name) => Ok(format!("; `{}` is not from `rules!`\n", name.escape_debug())),
    };
    Ok(parts(rules).map(list).collect::<Result<Vec<_>, _>>()?.join("\n"))
}

impl Compiled {
    fn list(&self) -> Result<String, Fault> {
        let mut constants = Constants::default();
        self.description.constants.iter().for_each(|constant| _ = constants.add(constant.clone()));
        let mut assembler = Assembler::default();
        let entries: Vec<_> = match self.bytecode {
            Some(_) => {
                Summary::decode(self.tables.summaries).map(|summary| summary.entry).collect()
            }
            None => (0..)
                .zip(&self.description.rules)
                .filter_map(|(index, source)| {
                    let plan = Plan::new(&source.rule).ok()?;
                    let plan = if source.natives.is_empty() {
                        plan
                    } else {
                        plan.with_native_rewriting(index)
                    };
                    Some(assembler.add(&Routine::from(&plan), &mut constants))
                })
                .collect(),
        };
        let program = assembler.finish();
        let listing = Listing {
            code: self.bytecode.unwrap_or(&program.code),
            registers: self.tables.registers.max(program.registers),
            constants: constants.as_slice(),
            tables: 0,
            natives: None,
            rules: &self.tables.names.lines().zip(entries).collect::<Vec<_>>(),
        };
        listing.verify().map(|()| listing.to_string())
    }
}
