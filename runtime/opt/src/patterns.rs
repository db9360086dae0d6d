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

/// The rules in a form other than [`Emit::Dot`], which is for programs.
pub(crate) fn emit(
    flags: &Flags,
    cx: &Context,
    compiled: &[&dyn RuleSet],
    loaded: &[Patterns],
) -> Result<String, Error> {
    let all = together(compiled, loaded);
    Ok(match flags.emit {
        Some(Emit::Pdl) if flags.pdl_type.is_empty() => drr_pdl::export(cx, &all)?.to_string(),
        Some(Emit::Pdl) => {
            let parse = |text: &String| match cx.parse_type(text) {
                Ok(ty) => Ok(ty.id()),
                Err(source) => Err(Error::Type { text: text.clone(), source }),
            };
            let types = flags.pdl_type.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
            drr_pdl::export_for_types(cx, &all, &types)?.to_string()
        }
        Some(Emit::Bytecode) => {
            let mut listing = drr_pdl::disassemble(&compiled.to_vec())?;
            for patterns in loaded {
                patterns.verify()?;
                listing += &patterns.disassemble();
            }
            listing
        }
        _ => drr::inspect::matcher_dot(cx, &all)?,
    })
}

/// All the sets, in their order of preference.
pub(crate) fn together<'a>(
    compiled: &[&'a dyn RuleSet],
    loaded: &'a [Patterns],
) -> Vec<&'a dyn RuleSet> {
    compiled.iter().copied().chain(loaded.iter().map(|patterns| patterns as &dyn RuleSet)).collect()
}
