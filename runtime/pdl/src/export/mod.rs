//! Rules from `rules!` as `pdl` text.
//!
//! `pdl` has no choices, so a rule becomes one pattern for each way to take its alternatives and operand orders. Each
//! way is first worked out as [`terms`], in which things that must be equal are made one, and then printed.

mod described;
mod matching;
mod natives;
mod print;
mod rewriting;
mod signature;
mod terms;
mod unify;

use std::cmp::Reverse;
use std::fmt::{self, Write};

use drr::def::OpDef;
use drr::rewrite::Constant;
use drr::{Context, RuleSet, TypeId};
use drr_compiler::description::SourceRule;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compiled::{Compiled, parts};
use natives::Names;
pub use natives::NativeUse;
use terms::{Stop, Way};

/// The most patterns that one rule may become.
const MAX_WAYS: usize = 4096;

/// What a pattern calls its own number.
const NUMBER: &str = "%number";

/// A module of `pdl` patterns. It prints as its text, which starts with a comment that lists the natives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    patterns: String,
    natives: Vec<NativeUse>,
}

/// The rules that `pdl` cannot express.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.iter().map(|(_, message)| message.as_str()).collect::<Vec<_>>().join("\n"))]
pub struct ExportError(Vec<(String, String)>);

impl ExportError {
    /// Their names.
    pub fn rules(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(rule, _)| rule.as_str())
    }

    fn add(&mut self, source: &SourceRule, reason: &str) {
        let SourceRule { rule, file, line, column, .. } = source;
        let (file, name) = (file.escape_debug(), rule.name.escape_debug());
        self.0.push((
            rule.name.clone(),
            format!("{file}:{line}:{column}: PDL cannot express the rule `{name}`: {reason}"),
        ));
    }
}

impl Export {
    /// The functions that the patterns call, in order of first use.
    pub fn natives(&self) -> &[NativeUse] {
        &self.natives
    }
}

impl fmt::Display for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.natives.iter().any(NativeUse::takes_number) {
            writeln!(
                f,
                "// A constraint with results also gets the number of its pattern, which it ignores."
            )?;
        }
        for NativeUse { name, is_rewrite, signature, arguments, meaning } in &self.natives {
            let role = if *is_rewrite { "rewrite" } else { "constraint" };
            // A comment ends with its line.
            let meaning =
                meaning.split(char::is_control).map(str::trim).collect::<Vec<_>>().join(" ");
            let head = (!arguments.is_empty()).then(|| format!("|{}| ", arguments.join(", ")));
            let head = head.unwrap_or_default();
            writeln!(f, "// native {role} {name:?} {signature}\n//   {head}{meaning}")?;
        }
        writeln!(f, "module @patterns {{\n{}}}", self.patterns)
    }
}

/// A pattern without its first line.
struct Printed {
    root: Option<&'static str>,
    body: String,
    natives: Vec<NativeUse>,
}

/// Writes sets as `pdl` patterns that MLIR runs to the same result.
///
/// MLIR breaks ties in its own way, so patterns with the same root get distinct benefits, in the order in which drr tries
/// them. A constant in a pattern stands for each `#[constant]` op that `cx` and the sets know.
///
/// ```
/// drr::rules! {
///     struct Simplify;
///
///     rule twice: "demo.neg"("demo.neg"(x)) => x;
/// }
///
/// let exported = drr_pdl::export(&drr::Context::new(), &Simplify)?;
/// assert!(exported.to_string().contains("pdl.pattern @twice : benefit(1) {"));
/// # Ok::<(), drr_pdl::ExportError>(())
/// ```
///
/// # Errors
/// If `pdl` cannot say exactly what some rules do. The error names them all.
pub fn export(cx: &Context, rules: &dyn RuleSet) -> Result<Export, ExportError> {
    export_for(cx, rules, None)
}

/// As [`export`], for programs whose values have only those types, before and after rewriting.
///
/// `pdl` cannot say "zero, of whatever type", so `AddI(x, 0)` otherwise needs a native function. Here it becomes one
/// pattern for each type that suits. So do constraints on types, and derived types.
///
/// ```
/// use drr::{Context, TypeId};
/// use drr_dialects::arith;
///
/// drr::rules! {
///     use drr_dialects::arith::*;
///
///     struct Simplify;
///
///     rule add_zero: AddI(x, 0) => x;
/// }
///
/// let cx = Context::new().with(arith::Dialect);
/// let exported = drr_pdl::export_for_types(&cx, &Simplify, &[TypeId::I32, TypeId::I64])?;
/// assert!(exported.natives().is_empty());
/// # Ok::<(), drr_pdl::ExportError>(())
/// ```
///
/// # Errors
/// As [`export`].
pub fn export_for_types(
    cx: &Context,
    rules: &dyn RuleSet,
    types: &[TypeId],
) -> Result<Export, ExportError> {
    export_for(cx, rules, Some(types))
}

fn export_for(
    cx: &Context,
    rules: &dyn RuleSet,
    types: Option<&[TypeId]>,
) -> Result<Export, ExportError> {
    let (mut patterns, mut errors) = (Vec::new(), ExportError(Vec::new()));
    let mut refuse = |name: &str| {
        errors.0.push((
            name.to_owned(),
            format!("PDL cannot express `{}`: it is not from `rules!`", name.escape_debug()),
        ));
    };
    let sets: Vec<Compiled> =
        parts(rules).filter_map(|part| part.map_err(&mut refuse).ok()).collect();
    let (constant_ops, mut names) = (constant_ops(cx, &sets), Names::default());
    for set @ Compiled { description, .. } in &sets {
        for source in &description.rules {
            let scope = terms::Scope {
                cx,
                source,
                constants: set.tables.constants,
                texts: &description.constants,
                constant_ops: &constant_ops,
                types,
            };
            match ways(scope, &mut names) {
                Ok(ways) => patterns.extend(ways.into_iter().map(|way| (source, way))),
                Err(reason) => errors.add(source, reason),
            }
        }
    }
    patterns.sort_by_key(|(source, _)| Reverse(source.rule.benefit));
    let export = write(cx, &patterns, &mut errors);
    if errors.0.is_empty() { Ok(export) } else { Err(errors) }
}

/// Gives each pattern, best first, its name and benefit.
fn write(cx: &Context, patterns: &[(&SourceRule, Printed)], errors: &mut ExportError) -> Export {
    // Patterns compete if they have one root, and all do if some pattern starts at any op.
    let are_all_rivals = patterns.iter().any(|(_, way)| way.root.is_none());
    let rivalry = |way: &Printed| way.root.filter(|_| !are_all_rivals);
    let mut left = FxHashMap::<_, usize>::default();
    patterns.iter().for_each(|(_, way)| *left.entry(rivalry(way)).or_default() += 1);

    let mut export = Export { patterns: String::new(), natives: Vec::new() };
    let (mut copies, mut listed) = (FxHashMap::<&str, usize>::default(), FxHashSet::default());
    for (number, (source, way)) in patterns.iter().enumerate() {
        let benefit =
            left.get_mut(&rivalry(way)).map_or(0, |left| std::mem::replace(left, *left - 1));
        if benefit == i16::MAX as usize + 1 {
            errors.add(source, "its op is the root of more patterns than PDL has benefits");
        }
        let copy = *copies.entry(&source.rule.name).and_modify(|copies| *copies += 1).or_default();
        let name = if copy == 0 {
            source.rule.name.clone()
        } else {
            format!("{}.{copy}", source.rule.name)
        };
        let number = way
            .natives
            .iter()
            .any(NativeUse::takes_number)
            .then(|| format!("    {NUMBER} = attribute = {number}\n"));
        _ = write!(
            export.patterns,
            "  pdl.pattern {} : benefit({benefit}) {{\n{}{}  }}\n",
            cx.symbol_ref(&name),
            number.unwrap_or_default(),
            way.body
        );
        export.natives.extend(way.natives.iter().filter(|native| listed.insert(*native)).cloned());
    }
    export
}

/// The `#[constant]` ops of the context and of the dialects that the sets use, by name.
fn constant_ops(cx: &Context, sets: &[Compiled]) -> Vec<&'static OpDef> {
    let used =
        sets.iter().flat_map(|set| set.tables.constants).filter_map(|constant| match constant {
            Constant::Op(def) => Some(def.dialect),
            Constant::ConstantOp(dialect) => Some(dialect.constants?.dialect),
            _ => None,
        });
    let dialects: FxHashSet<_> = used.chain(cx.registry().dialects()).collect();
    let mut ops: Vec<_> = dialects
        .iter()
        .flat_map(|dialect| dialect.ops)
        .copied()
        .filter(|def| def.constant.is_some())
        .collect();
    ops.sort_by_key(|def| def.name);
    ops
}

/// A rule's distinct patterns, in the order in which it is tried.
fn ways<'a>(scope: terms::Scope<'a>, names: &mut Names<'a>) -> Result<Vec<Printed>, &'static str> {
    let (mut found, mut seen, mut choices) = (Vec::new(), FxHashSet::default(), Vec::new());
    for _ in 0..MAX_WAYS {
        let mut way = Way::new(scope, choices);
        match way.match_roots().and_then(|()| way.rewrite()).and_then(|()| way.print(names)) {
            Ok(printed) if seen.insert(printed.body.clone()) => found.push(printed),
            Ok(_) | Err(Stop::Never) => {}
            Err(Stop::Inexpressible(reason)) => return Err(reason),
        }
        let Some(next) = way.next_choices() else { return Ok(found) };
        choices = next;
    }
    Err("it has more than 4096 ways to match, each of which would be a pattern")
}
