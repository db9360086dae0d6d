//! One run: read, rewrite, verify, print.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};

use drr::inspect::Position;
use drr::text::{Diagnostic, Severity, SourceFile};
use drr::{Context, Module, Provenance, RewriteError, RuleSet};

use crate::flags::{Emit, Flags, SPLIT_MARKER};
use crate::inspect::Driver;
use crate::{Error, Tool, expectations, files, patterns};

pub(crate) fn run(
    tool: &Tool,
    flags: &Flags,
    stdin: &mut dyn Read,
    stdout: &mut dyn Write,
    stderr: &mut (dyn Write + Send),
) -> Result<(), Error> {
    let cx = tool.context(flags);
    let canonical = tool.canonical.iter().filter(|_| flags.canonicalize);
    let named = flags
        .rules
        .iter()
        .flat_map(|name| tool.sets.iter().filter(move |set| set.0 == name))
        .map(|set| &set.1);
    let compiled: Vec<&dyn RuleSet> = named.chain(canonical).map(|set| &**set).collect();
    let loaded = patterns::load(tool, flags, &cx, stdin)?;
    let rewrites = flags.canonicalize || !compiled.is_empty() || !loaded.is_empty();
    if let Some(flag) = flags.about_rules().filter(|_| !rewrites) {
        return Err(Error::NoRules(flag));
    }
    if flags.emit.is_some_and(|what| what != Emit::Dot) {
        let text = patterns::emit(flags, &cx, &compiled, &loaded)?;
        return files::write(flags.output.as_deref(), stdout, |out| write!(out, "{text}"));
    }
    let driver = Driver::new(flags, patterns::together(&compiled, &loaded));

    let (name, text) = files::read(&flags.input, stdin)?;
    if let Some(place @ (line, _)) = flags.explain {
        let parts = parts(&text, flags.split_input_file.as_deref());
        let (first_line, text) = parts.into_iter().rfind(|part| part.0 <= line).unwrap_or((1, ""));
        let source = SourceFile::new(&name, text).first_line(first_line);
        let found = driver.explain(&cx, &source, place).map_err(Error::Diagnostics)?;
        let explanation = found.ok_or_else(|| Error::NoOp { file: name.clone(), line })?;
        return files::write(flags.output.as_deref(), stdout, |out| writeln!(out, "{explanation}"));
    }
    let (mut modules, mut faults) = (Vec::new(), Vec::new());
    for (first_line, text) in parts(&text, flags.split_input_file.as_deref()) {
        let source = SourceFile::new(&name, text).first_line(first_line);
        let rewrite = rewrites.then_some(|module: &mut Module| driver.run(flags, module, stderr));
        let (module, mut found) = match process(&cx, &source, rewrite) {
            Ok(module) => (Some(module), Vec::new()),
            Err(found) => (None, found),
        };
        if let Some(strictness) = flags.verify_diagnostics {
            found = expectations::mismatches(&source, found, strictness);
        }
        modules.push(module);
        faults.extend(found);
    }
    if !faults.is_empty() {
        return Err(Error::Diagnostics(faults));
    }

    files::write(flags.output.as_deref(), stdout, |out| print(flags, &modules, out))
}

/// Prints each part. One whose error was expected is empty.
fn print(flags: &Flags, modules: &[Option<Module>], out: &mut dyn Write) -> io::Result<()> {
    for (index, module) in modules.iter().enumerate() {
        if index > 0 {
            writeln!(out, "{SPLIT_MARKER}")?;
        }
        if let (Some(module), Some(Emit::Dot)) = (module, flags.emit) {
            write!(out, "{}", drr::inspect::program_dot(module))?;
        } else if let Some(module) = module {
            let printed = module.display().generic(flags.mlir_print_op_generic);
            writeln!(out, "{}", printed.locations(flags.mlir_print_debuginfo))?;
        }
    }
    Ok(())
}

/// The text between lines that read `marker`, each with the number of its first line.
fn parts<'t>(text: &'t str, marker: Option<&str>) -> Vec<(u32, &'t str)> {
    let (mut parts, mut first_line, mut start, mut at) = (Vec::new(), 1, 0, 0);
    if let Some(marker) = marker {
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            if line.trim_start_matches('\u{FEFF}').trim() == marker {
                parts.push((first_line, &text[start..at]));
                (first_line, start) = (number + 1, at + line.len());
            }
            at += line.len();
        }
    }
    parts.push((first_line, &text[start..]));
    parts
}

fn process(
    cx: &Context,
    source: &SourceFile<'_>,
    rewrite: Option<impl FnOnce(&mut Module) -> Result<drr::Report, RewriteError>>,
) -> Result<Module, Vec<Diagnostic>> {
    let mut module =
        source.parse(cx).map_err(|error| error.diagnostics().cloned().collect::<Vec<_>>())?;
    let Some(rewrite) = rewrite else { return Ok(module) };
    let report = rewrite(&mut module).map_err(|error| vec![stopped(source, &error)])?;
    if let Some(Err(error)) = report.changed().then(|| module.verify()) {
        let position = module.op(error.op()).ok().and_then(|op| Position::of(op.location()));
        let offset = position.and_then(|position| offset_in(source, &position));
        let message = format!("after rewriting, {}{}", error.message(), suspects(&report));
        return Err(vec![source.diagnostic(Severity::Error, offset.unwrap_or(0), message)]);
    }
    Ok(module)
}

/// Names the rules that may have left the IR invalid. Only one that may change types can, and a later rewrite may mend
/// that, so the driver cannot blame any single rewrite.
fn suspects(report: &drr::Report) -> String {
    const MOST_NAMED: usize = 5;
    let fired = report.rules().filter(|(_, count)| *count > 0).map(|(name, _)| name);
    let names = BTreeSet::from_iter(fired);
    let quoted = names.iter().take(MOST_NAMED).map(|name| format!("`{}`", name.escape_debug()));
    let listed = quoted.collect::<Vec<_>>().join(", ");
    let culprit = match names.len() {
        0 => return String::new(),
        1 => listed,
        2..=MOST_NAMED => format!("one of {listed}"),
        all => format!("one of {listed} and {} more", all - MOST_NAMED),
    };
    format!(
        "; {culprit} may have changed a value's type. --trace shows each rewrite, and --max-rewrites N stops after the Nth"
    )
}

/// The error at its place if that is in `source`, and otherwise at the start.
fn stopped(source: &SourceFile<'_>, error: &RewriteError) -> Diagnostic {
    if let Some(Provenance::File(position)) = error.location()
        && let Some(offset) = offset_in(source, position)
    {
        return source.diagnostic(Severity::Error, offset, error.message());
    }
    source.diagnostic(Severity::Error, 0, error)
}

fn offset_in(source: &SourceFile<'_>, position: &Position) -> Option<usize> {
    source.offset(position.line, position.column).filter(|_| position.file == source.name())
}
