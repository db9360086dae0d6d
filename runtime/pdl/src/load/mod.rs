//! Compiling a module of patterns. `pdl` becomes rules and then plans, as in `rules!`; `pdl_interp` becomes routines.

mod error;
mod interp;
mod matching;
mod pattern;
mod rewriting;

use drr::def::{GroupDef, OpDef, builtin};
use drr::{Attribute, Context, Module, Op, Type, Value};
use drr_compiler::Word;
use drr_compiler::bytecode::{Assembler, Effect, Instruction, NativeSignature, Routine};
use drr_compiler::description::SourceRule;
use drr_compiler::pattern::{AttrKey, ConstId, Constant, Constants, Sort};
use drr_compiler::plan::{Arg, Reg};
use drr_compiler::primitive::Primitive;
use drr_compiler::summary::{Path, Question, Summary};
use rustc_hash::FxHashMap;

pub use error::LoadError;

use crate::dialects::handles::{sort_of, spell};
use crate::explain::{Original, Tracer};
use crate::natives::{Function, Role};
use crate::patterns::Meaning;
use crate::{Natives, Patterns, pdl, pdl_interp};
use error::Problem;

/// The most ops that may lie on one path from a pattern's root, and the most loops that `pdl_interp` may nest.
pub const MAX_PATTERN_DEPTH: usize = 128;

/// The most ops and operands that a `pdl.pattern` may hold.
pub const MAX_PATTERN_SIZE: usize = 10_000;

/// The most values that a `pdl_interp.func` may need to keep at once.
pub const MAX_LIVE_VALUES: usize = 16_384;

type Loaded<T = ()> = Result<T, LoadError>;

/// What all the patterns of a module share.
struct Loader<'m> {
    cx: &'m Context,
    natives: &'m Natives,
    assembler: Assembler,
    constants: Constants,
    meanings: Vec<Meaning>,
    ids: FxHashMap<Meaning, ConstId>,
    ops: FxHashMap<&'m str, (ConstId, Option<&'static OpDef>)>,
    numbers: FxHashMap<(Role, &'m str, bool), u32>,
    signatures: Vec<NativeSignature>,
    functions: Vec<(Function, bool)>,
    rules: Vec<(String, Summary)>,
    written: Vec<(Word, SourceRule)>,
    tracer: Option<&'m mut Tracer>,
}

/// Loads a module that verifies.
pub(crate) fn load(module: &Module, natives: &Natives) -> Loaded<Patterns> {
    load_traced(module, natives, None)
}

/// With a tracer, the patterns serve only to explain those that were loaded without.
pub(crate) fn load_traced(
    module: &Module,
    natives: &Natives,
    tracer: Option<&mut Tracer>,
) -> Loaded<Patterns> {
    let is_traced = tracer.is_some();
    let (assembler, constants, meanings, ids, ops, numbers, signatures, functions, rules) =
        Default::default();
    let cx = module.context();
    let mut loader = Loader {
        cx,
        natives,
        assembler,
        constants,
        meanings,
        ids,
        ops,
        numbers,
        signatures,
        functions,
        rules,
        written: Vec::new(),
        tracer,
    };
    let (mut has_matcher, mut other) = (false, None);
    let mut pending = vec![module.root()];
    while let Some(op) = pending.pop() {
        if let Some(pattern) = pdl::Pattern::new(op) {
            pattern::load(&mut loader, pattern)?;
        } else if let Some(matcher) =
            pdl_interp::Func::new(op).filter(|function| function.sym_name() == "matcher")
        {
            has_matcher = true;
            interp::load(&mut loader, matcher)?;
        } else {
            other = other.or((op.def() != Some(builtin::Module::DEF)).then_some(op));
            let start = pending.len();
            pending.extend(
                op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops()),
            );
            pending[start..].reverse();
        }
    }
    if let Some(other) = other.filter(|_| loader.rules.is_empty() && !has_matcher) {
        return Err(Problem::NoPatterns.at(other));
    }

    let Loader { assembler, constants, meanings, signatures, functions, rules, written, .. } =
        loader;
    let program = assembler.finish();
    if has_matcher && program.registers as usize > MAX_LIVE_VALUES {
        return Err(Problem::TooManyValues.at(module.root()));
    }
    let patterns = Patterns {
        cx: cx.clone(),
        program,
        constants,
        meanings,
        signatures,
        functions,
        rules,
        written,
        original: (has_matcher && !is_traced)
            .then(|| Box::new(Original { module: module.clone(), natives: natives.clone() })),
    };
    // A plan's code is right by construction. A matcher's has the control flow that its author wrote.
    if !is_traced && (has_matcher || cfg!(debug_assertions)) {
        patterns.verify().map_err(|fault| Problem::Bytecode(fault).at(module.root()))?;
    }
    Ok(patterns)
}

/// Unlike `Registry::kind`, this leaves an unknown name unknown.
pub(crate) fn declaration(cx: &Context, name: &str) -> Option<&'static OpDef> {
    cx.registry().def(cx.registry().find(name)?)
}

/// Whether an op that is built from that many pieces gets the sizes of its groups from them, since it needs the field
/// `segments` and the pattern does not give it.
fn needs_sizes<'n>(
    def: &OpDef,
    (groups, segments): (&[GroupDef], Option<usize>),
    pieces: usize,
    mut given: impl Iterator<Item = &'n str>,
) -> bool {
    let field = segments.and_then(|index| def.fields.get(index));
    pieces == groups.len() && field.is_some_and(|field| !given.any(|name| name == field.name))
}

fn non_negative(number: i32, op: Op<'_>) -> Loaded<Word> {
    number.try_into().map_err(|_| Problem::Negative.at(op))
}

impl<'m> Loader<'m> {
    fn constant(
        &mut self,
        meaning: Meaning,
        spell: fn(String) -> Constant,
        text: &dyn ToString,
    ) -> ConstId {
        if let Some(id) = self.ids.get(&meaning) {
            return *id;
        }
        let mut id = self.constants.add(spell(text.to_string()));
        // Distinct attributes may print alike.
        if self.meanings.get(id.0 as usize).is_some() {
            id =
                self.constants.add(spell(format!("{} #{}", text.to_string(), self.meanings.len())));
        }
        self.note(id, meaning);
        self.ids.insert(meaning, id);
        id
    }

    fn note(&mut self, id: ConstId, meaning: Meaning) {
        self.meanings.resize(id.0 as usize, Meaning::Word);
        self.meanings.push(meaning);
    }

    fn attr(&mut self, attr: Attribute<'_>) -> ConstId {
        self.constant(Meaning::Attr(attr.id()), Constant::Attr, &attr)
    }

    fn string(&mut self, text: &str) -> ConstId {
        self.attr(self.cx.string_attr(text))
    }

    /// How to find the attribute of that name on an op.
    fn key(&mut self, def: Option<&OpDef>, name: &str) -> AttrKey {
        let field = def.and_then(|def| def.field_index(name));
        field
            .map_or_else(|| AttrKey::Named(self.string(name)), |index| AttrKey::Field(index as u32))
    }

    fn ty(&mut self, ty: Type<'_>) -> ConstId {
        self.constant(Meaning::Type(ty.id()), Constant::Type, &ty)
    }

    fn op(&mut self, name: &'m str) -> (ConstId, Option<&'static OpDef>) {
        if let Some(known) = self.ops.get(name) {
            return *known;
        }
        let (id, def) =
            (self.constants.add(Constant::Op(name.to_owned())), declaration(self.cx, name));
        self.note(id, Meaning::Op(def));
        self.ops.insert(name, (id, def));
        (id, def)
    }

    /// The start of a rule's routine. A rule for any op does not start at a module that holds the whole program: that
    /// is what MLIR runs patterns on, and so they never meet it there.
    fn start(&self, summary: &Summary) -> Routine {
        let mut routine = Routine::default();
        let mut keys = summary.variants.iter().flatten();
        if !keys.any(|(probe, _)| *probe == (Path::ROOT, Question::Kind)) {
            let (root, other) = ([Arg::Reg(Reg::ROOT)][..].into(), routine.label());
            routine.push(Instruction::Call(Primitive::HoldsProgram, root, None, Some(other)));
            routine.push(Instruction::NoMatch);
            routine.place(other);
        }
        routine
    }

    fn add_rule(&mut self, name: String, summary: Summary, routine: &Routine) -> Word {
        let entry = self.assembler.add(routine, &mut self.constants);
        self.rules.push((name, Summary { entry, ..summary }));
        entry
    }

    /// The number of the function that `call` names, which takes its operands and gives its results.
    fn native(&mut self, call: Op<'m>, role: Role, name: &'m str, is_negated: bool) -> Loaded<u32> {
        let function = self.natives.get(role, name);
        let function =
            function.ok_or_else(|| Problem::UnknownNative(role, name.to_owned()).at(call))?;
        let sorts = |values: &mut dyn Iterator<Item = Value<'_>>| {
            values.map(sort_of).collect::<Vec<Sort>>()
        };
        let (arguments, results) = (sorts(&mut call.operands()), sorts(&mut call.results()));
        if (&arguments, &results) != (&function.arguments, &function.results) {
            let (called, registered) = (
                signature(&arguments, &results),
                signature(&function.arguments, &function.results),
            );
            return Err(
                Problem::Signature { role, name: name.to_owned(), called, registered }.at(call)
            );
        }
        Ok(*self.numbers.entry((role, name, is_negated)).or_insert_with(|| {
            let name = if is_negated { format!("not {name}") } else { name.to_owned() };
            let effect = if role == Role::Rewrite { Effect::Builds } else { Effect::Reads };
            self.signatures.push(NativeSignature { name, arguments, results, effect });
            self.functions.push((function.clone(), is_negated));
            self.functions.len() as u32 - 1
        }))
    }

    fn takes_rewriter(&self, function: u32) -> bool {
        self.functions[function as usize].0.takes_rewriter
    }
}

pub(crate) fn signature(arguments: &[Sort], results: &[Sort]) -> String {
    let list =
        |sorts: &[Sort]| sorts.iter().copied().filter_map(spell).collect::<Vec<_>>().join(", ");
    format!("({}) -> ({})", list(arguments), list(results))
}

/// Whether native code that gets this can look at any of the IR.
fn opens_ir(value: Value<'_>) -> bool {
    matches!(sort_of(value), Sort::Op | Sort::Ops | Sort::Value | Sort::Values)
}
