//! Programs and plans in Graphviz's DOT language.

use std::fmt::Write;

use drr_compiler::description::SourceRule;
use drr_compiler::pattern::Constant;
use drr_compiler::plan::{Arg, Does, Plan, Reg, Step};
use drr_compiler::primitive::Primitive;
use rustc_hash::FxHashMap;

use super::mismatch::literal;
use super::{Trial, inert};
use crate::text::LastingNames;
use crate::{Block, Context, Module, Op, RewriteError, RuleSet};

const HEADER: &str = "  compound=true; fontname=monospace; labeljust=l;
  node [shape=box, fontname=monospace]; edge [fontname=monospace];\n";
/// A longer line of a label is cut.
const MOST_CHARACTERS: usize = 120;

/// Left-aligned lines as a quoted string, in which Graphviz finds no escapes or entities of the user's.
fn label(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let line = |line: &str| {
        let line = inert(line);
        let mut text: String = line.chars().take(MOST_CHARACTERS).collect();
        text += if line.chars().nth(MOST_CHARACTERS).is_some() { "..." } else { "" };
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;") + "\\l"
    };
    format!("\"{}\"", lines.into_iter().map(|it| line(it.as_ref())).collect::<String>())
}

/// A module's data flow: a node for each op and argument, a frame for each block, and dashed edges to successors.
pub fn program_dot(module: &Module) -> String {
    enum Task<'a> {
        Op(Op<'a>),
        Block(Block<'a>, String),
        Close,
    }
    let (mut names, mut out) = (LastingNames::new(module), format!("digraph program {{\n{HEADER}"));
    let ops: FxHashMap<_, _> = module.walk().map(Op::id).zip(0..).collect();
    let (mut sources, mut blocks) = (FxHashMap::default(), FxHashMap::default());
    let mut tasks = vec![Task::Op(module.root())];
    while let Some(task) = tasks.pop() {
        let start = tasks.len();
        match task {
            Task::Close => out += "  }\n",
            Task::Block(block, title) => {
                let number = blocks.len();
                blocks.insert(block.id(), number);
                _ = writeln!(
                    out,
                    "  subgraph cluster_b{number} {{ label={}; style=dashed;",
                    label([title])
                );
                for (index, argument) in block.arguments().enumerate() {
                    let text = label([format!("{}: {}", names.value(argument), argument.ty())]);
                    _ = writeln!(
                        out,
                        "  b{number}_{index} [shape=box, style=rounded, label={text}];"
                    );
                    sources.insert(argument.id(), format!("b{number}_{index}"));
                }
                tasks.extend(block.ops().map(Task::Op).chain([Task::Close]));
            }
            Task::Op(op) => {
                let number = ops[&op.id()];
                sources.extend(op.results().map(|result| (result.id(), format!("o{number}"))));
                for (at, region) in op.regions().enumerate() {
                    let titled =
                        |(index, block)| Task::Block(block, format!("region {at}, ^bb{index}"));
                    tasks.extend(region.blocks().enumerate().map(titled));
                }
                if number == 0 {
                    tasks.splice(
                        start..,
                        module.body().into_iter().flat_map(Block::ops).map(Task::Op),
                    );
                } else {
                    if tasks.len() > start {
                        _ = writeln!(
                            out,
                            "  subgraph cluster_o{number} {{ label=\"\"; style=solid;"
                        );
                        tasks.push(Task::Close);
                    }
                    _ = writeln!(out, "  o{number} [label={}];", label([names.op(op)]));
                }
            }
        }
        tasks[start..].reverse();
    }
    for (number, op) in module.walk().enumerate().skip(1) {
        for source in op.operands().filter_map(|operand| sources.get(&operand.id())) {
            _ = writeln!(out, "  {source} -> o{number};");
        }
        for block in op.successors() {
            if let Some((first, frame)) = block.first().zip(blocks.get(&block.id())) {
                let to = ops[&first.id()];
                _ = writeln!(out, "  o{number} -> o{to} [style=dashed, lhead=cluster_b{frame}];");
            }
        }
    }
    out + "}\n"
}

/// The plan of each rule, under the ops at which it starts and in order of preference. A step that fails follows the
/// dashed edge back to a choice.
///
/// # Errors
/// If the rules do not suit the context.
pub fn matcher_dot(cx: &Context, rules: &dyn RuleSet) -> Result<String, RewriteError> {
    let (trial, mut out) =
        (Trial::new(cx, rules)?, format!("digraph matcher {{\n  rankdir=LR;\n{HEADER}"));
    let mut kinds: FxHashMap<String, usize> = FxHashMap::default();
    for (rank, rule) in trial.rules().enumerate() {
        let title = label(
            [format!("{}. {}", rank + 1, rule.name)]
                .into_iter()
                .chain(rule.position().map(|it| it.to_string())),
        );
        _ = writeln!(out, "  r{rank}_0 [style=bold, label={title}];");
        let Some((source, written)) = rule.written else { continue };
        let Ok(plan) = Plan::new(&written.rule) else { continue };
        let spell = |step: &Step| spell(step, &source.constants, written);
        for step in &plan.matching {
            if let Does::Call(Primitive::IsKind, args, _) = &step.does
                && args[0] == Arg::Reg(Reg::ROOT)
            {
                let (name, count) = (argument(args[1], &source.constants), kinds.len());
                let kind = kinds.entry(name).or_insert_with_key(|name| {
                    _ = writeln!(out, "  k{count} [style=rounded, label={}];", label([name]));
                    count
                });
                _ = writeln!(out, "  k{kind} -> r{rank}_0;");
            }
        }
        let is_choice = |step: &Step| matches!(step.does, Does::Choose { .. });
        let runs = plan.matching.chunk_by(|a, b| !is_choice(a) && !is_choice(b));
        let mut choice = None;
        for (at, run) in (1..).zip(runs.chain([&plan.rewriting[..]])) {
            let is_choice = run.first().is_some_and(is_choice);
            let style = match run {
                _ if is_choice => ", style=rounded",
                _ if std::ptr::eq(run, &plan.rewriting[..]) => ", style=filled, fillcolor=gray92",
                _ => "",
            };
            _ = writeln!(out, "  r{rank}_{at} [label={}{style}];", label(run.iter().map(spell)));
            _ = writeln!(out, "  r{rank}_{} -> r{rank}_{at};", at - 1);
            if let Some(back) = choice {
                _ = writeln!(
                    out,
                    "  r{rank}_{at} -> r{rank}_{back} [style=dashed, constraint=false];"
                );
            }
            choice = is_choice.then_some(at).or(choice);
        }
    }
    Ok(out + "}\n")
}

fn argument(arg: Arg, constants: &[Constant]) -> String {
    match arg {
        Arg::Reg(reg) => format!("r{}", reg.0),
        Arg::Word(word) => word.to_string(),
        Arg::Const(id) => constants[id.0 as usize].text(),
    }
}

fn spell(step: &Step, constants: &[Constant], rule: &SourceRule) -> String {
    let list = |args: &[Arg]| {
        args.iter().map(|arg| argument(*arg, constants)).collect::<Vec<_>>().join(", ")
    };
    let does = match &step.does {
        Does::Call(primitive, args, _) => {
            match (primitive.signature().name, literal(*primitive, args)) {
                (name, Some(number)) => format!("{name} {}, {number}", list(&args[..1])),
                (name, None) => format!("{name} {}", list(args)),
            }
        }
        Does::Native(function, args, _) => {
            format!("{{ {} }} {}", rule.native(*function), list(args))
        }
        Does::Choose { next: Primitive::NextChoice, limit, .. } => {
            format!("each of 0..{}", list(&[*limit]))
        }
        Does::Choose { first, .. } => format!("each use from {}", list(&[*first])),
    };
    let when = step.when.map(|(choice, option)| format!("if r{} is {option}: ", choice.0));
    let results: Vec<Arg> = step.writes().iter().copied().map(Arg::Reg).collect();
    format!(
        "{}{}{}{does}",
        when.unwrap_or_default(),
        list(&results),
        if results.is_empty() { "" } else { " = " }
    )
}
