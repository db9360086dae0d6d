//! Joining the programs of two rules. Many cycles need one that neither pattern describes: a rule that moves sums to
//! the left goes on for ever only where both operands are sums.

use std::collections::BTreeMap;

use drr::def::OpKind;
use drr::{At, Mapping, Module, Op, TypeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::entry;
use crate::values::bit_width;

/// Types closest to this width are preferred, since at the least ones most constants are special.
const TYPICAL_WIDTH: u32 = 32;

/// Programs of one sketch that its rule rewrites: enough for each value to have each type that it can.
#[derive(Default)]
pub struct Specimens {
    /// Each with the position of its root among all its ops.
    programs: Vec<(Module, usize)>,
    typed: FxHashSet<(usize, TypeId)>,
    /// The ops of those programs, before and after the rewrite.
    kinds: FxHashSet<OpKind>,
}

/// What one rule asks for below its root, at each type.
pub struct Part<'s> {
    root: OpKind,
    by_type: FxHashMap<TypeId, Value<'s>>,
}

/// The arguments and results in a program's function.
fn values(program: &Module) -> impl Iterator<Item = Value<'_>> {
    entry(program, 0)
        .into_iter()
        .flat_map(|block| block.arguments().chain(block.ops().flat_map(Op::results)))
}

impl Specimens {
    /// Keeps the program of `root` if it has a new type. `rewrite` gives what the rule makes of it.
    pub fn offer(&mut self, root: Op<'_>, rewrite: impl FnOnce() -> Option<Module>) {
        let (program, known) = (root.module(), self.typed.len());
        self.typed.extend(values(program).map(|value| value.ty().id()).enumerate());
        if self.typed.len() > known {
            let rewritten = rewrite();
            let versions = rewritten.iter().chain([program]);
            self.kinds.extend(versions.flat_map(Module::walk).map(Op::kind));
            let position = program.walk().position(|op| op == root);
            self.programs.extend(position.map(|it| (program.clone(), it)));
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let mut parts = BTreeMap::new();
        for (program, root) in &self.programs {
            let Some(root) = program.walk().nth(*root) else { continue };
            for (at, value) in values(program).enumerate() {
                if value.defining_op().is_some_and(|op| op != root) {
                    let new = || Part { root: root.kind(), by_type: FxHashMap::default() };
                    parts.entry(at).or_insert_with(new).by_type.insert(value.ty().id(), value);
                }
            }
        }
        parts.into_values()
    }

    /// Its programs with one argument replaced by one part, of a rule that starts at an op which they have or get.
    pub fn grafts(&self, parts: &[Part<'_>]) -> impl Iterator<Item = Module> {
        let mut places = BTreeMap::<usize, Vec<Value<'_>>>::new();
        for (program, _) in &self.programs {
            for argument in values(program).filter(|value| value.is_argument()) {
                places.entry(argument.index()).or_default().push(argument);
            }
        }
        places.into_values().flat_map(move |mut arguments| {
            arguments.sort_by_key(|it| bit_width(it.ty()).map(|it| it.abs_diff(TYPICAL_WIDTH)));
            let related = parts.iter().filter(|part| self.kinds.contains(&part.root));
            related.filter_map(move |part| {
                let mut pairs =
                    arguments.iter().filter_map(|it| Some((it, part.by_type.get(&it.ty().id())?)));
                pairs.next().and_then(|(argument, value)| graft(*argument, *value))
            })
        })
    }
}

/// A copy of the program of `argument`, with all that computes `value` in its place.
fn graft(argument: Value<'_>, value: Value<'_>) -> Option<Module> {
    let mut program = argument.users().next()?.module().clone();
    let block = entry(&program, 0)?;
    let (function, first) = (program.body()?.first()?.id(), block.first()?.id());
    let results: Vec<_> = block.last()?.operands().map(|it| it.ty().id()).collect();
    let (block, old) = (block.id(), block.arguments().nth(argument.index())?.id());

    let mut needed = vec![value];
    let mut at = 0;
    while let Some(next) = needed.get(at) {
        needed.extend(next.defining_op().into_iter().flat_map(Op::operands));
        at += 1;
    }
    let (source, mut mapping) = (value.block(), Mapping::default());
    for input in source.arguments().filter(|it| needed.contains(it)) {
        mapping.map_value(input.id(), program.add_argument(block, input.ty()).ok()?);
    }
    for op in source.ops().filter(|op| op.results().any(|it| needed.contains(&it))) {
        program.import_op(op, At::Before(first), &mut mapping).ok()?;
    }
    program.replace_all_uses_with(old, mapping.value(value.id())).ok()?;
    program.erase_argument(old).ok()?;

    let inputs: Vec<_> = entry(&program, 0)?.arguments().map(|it| it.ty().id()).collect();
    let cx = value.context();
    let signature = cx.type_attr(cx.function_type(inputs, results));
    program.set_attr(function, "function_type", signature).ok()?;
    Some(program)
}
