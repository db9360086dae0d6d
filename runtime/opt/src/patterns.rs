//! `--pdl`, which loads patterns, and `--emit`, which prints rules in place of a program.

use std::io::Read;

use drr::text::SourceFile;
use drr::{Context, RuleSet};
use drr_pdl::Patterns;

use crate::flags::{Emit, Flags};
use crate::{Error, Tool, files};

/// The patterns of each file that `--pdl` names.
pub(crate) fn load(
    tool: &Tool,
    flags: &Flags,
    cx: &Context,
    stdin: &mut dyn Read,
) -> Result<Vec<Patterns>, Error> {
    let load = |path: &std::path::PathBuf| {
        let (name, text) = files::read(path, stdin)?;
        Patterns::from_source(cx, &tool.natives, &SourceFile::new(&name, &text))
            .map_err(|error| Error::Diagnostics(error.diagnostics().cloned().collect()))
    };
    flags.pdl.iter().map(load).collect()
}

pub(crate) fn emit<'a>(
    what: Emit,
    cx: &Context,
    mut sets: Vec<&'a dyn RuleSet>,
    loaded: &'a [Patterns],
) -> Result<String, Error> {
    if what != Emit::Bytecode {
        sets.extend(loaded.iter().map(|patterns| patterns as &dyn RuleSet));
        return Ok(match what {
            Emit::Pdl => drr_pdl::export(cx, &sets)?.to_string(),
            _ => drr::inspect::matcher_dot(cx, &sets)?,
        });
    }
    let mut listing = drr_pdl::disassemble(&sets)?;
    for patterns in loaded {
        patterns.verify()?;
        listing += &patterns.disassemble();
    }
    Ok(listing)
}
