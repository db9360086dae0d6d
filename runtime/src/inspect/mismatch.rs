//! Putting a step that failed into words.

use drr_compiler::pattern::{Constant, Sort};
use drr_compiler::plan::{Arg, Reg};
use drr_compiler::primitive::Primitive as P;
use drr_compiler::{NONE, Word};

use super::stepper::Stepper;
use super::{Found, Mismatch, Position};
use crate::def::{Arity, FieldDef, GroupDef, Spelling};
use crate::ir::Ix;
use crate::rewrite::Machine;
use crate::text::LastingNames;
use crate::{Block, Op, verify};

pub(super) struct Narrator<'a> {
    pub(super) stepper: &'a Stepper<'a>,
    pub(super) machine: &'a Machine<'a>,
    pub(super) constants: &'a [Constant],
    pub(super) names: &'a mut LastingNames,
}

impl<'a> Narrator<'a> {
    fn word(&self, arg: Arg) -> Word {
        self.stepper.word(arg).unwrap_or(NONE)
    }

    /// The op that `arg` is, or is a result of.
    fn op(&self, arg: Arg) -> Option<Op<'a>> {
        op_of(self.machine, self.word(arg))
    }

    fn text(&self, arg: Arg) -> String {
        let Arg::Const(id) = arg else { return self.word(arg).to_string() };
        self.constants[id.0 as usize].text()
    }

    fn owner(&self, arg: Arg) -> String {
        match self.op(arg) {
            Some(op) if arg != Arg::Reg(Reg::ROOT) => format!("the `{}`", op.name()),
            _ => "this op".to_owned(),
        }
    }

    /// Where an item of `list` stands, counted in the whole list if that is a slice of one.
    fn item(&self, list: Arg, index: Word) -> String {
        match self.stepper.origin(list) {
            Some((P::Slice, args)) => self.item(args[0], self.word(args[1]) + index),
            Some((P::Operands, args)) => format!("operand {index} of {}", self.owner(args[0])),
            Some((P::Results, args)) => format!("result {index} of {}", self.owner(args[0])),
            _ if self.group(list).is_some_and(|it| it.arity != Arity::Variadic) => self.place(list),
            _ => format!("item {index} of {}", self.place(list)),
        }
    }

    /// The declared group that `list` is.
    fn group(&self, list: Arg) -> Option<&'static GroupDef> {
        let (primitive, args) = self.stepper.origin(list)?;
        let (whole, op) = match primitive {
            P::Slice => self.stepper.origin(args[0]).map(|(whole, args)| (whole, args[0]))?,
            _ => (primitive, *args.first()?),
        };
        let groups = match (primitive, whole) {
            (P::OperandGroup, _) | (P::Slice, P::Operands) => self.op(op)?.def()?.operands,
            (P::ResultGroup, _) | (P::Slice, P::Results) => self.op(op)?.def()?.results,
            _ => return None,
        };
        let at = self.word(args[1]) as usize;
        let is_whole = |group: &&GroupDef| {
            group.arity != Arity::One && at + 1 + self.word(args[2]) as usize == groups.len()
        };
        groups.get(at).filter(|group| primitive != P::Slice || is_whole(group))
    }

    /// Where `arg` stands in the program.
    fn place(&self, arg: Arg) -> String {
        let owner = |args: &[Arg]| self.owner(args[0]);
        let Some((primitive, args)) = self.stepper.origin(arg) else {
            let is_root = arg == Arg::Reg(Reg::ROOT);
            return if is_root { "this op" } else { "what the rule gives" }.to_owned();
        };
        match primitive {
            _ if let Some(group) = self.group(arg) => {
                let whole = self.stepper.origin(args[0]).filter(|_| primitive == P::Slice);
                format!("`{}` of {}", group.name, owner(whole.map_or(args, |(_, args)| args)))
            }
            P::Operand => format!("operand {} of {}", self.word(args[1]), owner(args)),
            P::Result => format!("result {} of {}", self.word(args[1]), owner(args)),
            P::Operands => format!("the operands of {}", owner(args)),
            P::Results => format!("the results of {}", owner(args)),
            P::OperandGroup | P::OperandSegment => {
                format!("operand group {} of {}", self.word(args[1]), owner(args))
            }
            P::ResultGroup | P::ResultSegment => {
                format!("result group {} of {}", self.word(args[1]), owner(args))
            }
            P::Regions => format!("the regions of {}", owner(args)),
            P::Successors => format!("the successors of {}", owner(args)),
            P::Field => {
                format!("`{}` of {}", self.field(arg).map_or("a field", |it| it.name), owner(args))
            }
            P::Attribute => format!("`{}` of {}", self.text(args[1]), owner(args)),
            P::TypeOf | P::AttrType => format!("the type of {}", self.place(args[0])),
            P::TypesOf => format!("the types of {}", self.place(args[0])),
            P::ElementOf => format!("the elements of {}", self.place(args[0])),
            P::BoolLike => format!("`i1` in the shape of {}", self.place(args[0])),
            P::Length => format!("the number of {}", self.place(args[0])),
            P::Item => self.item(args[0], self.word(args[1])),
            P::ItemFromEnd | P::Only => format!("one of {}", self.place(args[0])),
            P::User => "this root, a user of the shared value".to_owned(),
            P::Slice | P::Without => format!("the rest of {}", self.place(args[0])),
            P::Constant | P::DefiningOp => self.place(args[0]),
            _ => "what the rule builds".to_owned(),
        }
    }

    /// Where the op or argument from which `arg` was read came from.
    fn position(&self, arg: Arg) -> Option<Position> {
        let own = position(self.machine, self.word(arg), self.stepper.sort(arg)?);
        own.or_else(|| self.position(*self.stepper.origin(arg)?.1.first()?))
    }

    /// The declaration of the field that `arg` was read from.
    fn field(&self, arg: Arg) -> Option<&'static FieldDef> {
        let (P::Field, args) = self.stepper.origin(arg)? else { return None };
        self.op(args[0])?.def()?.fields.get(self.word(args[1]) as usize)
    }

    /// What `arg` holds.
    fn shown(&mut self, arg: Arg) -> Option<String> {
        self.shown_in(arg, self.stepper.word(arg)?)
    }

    /// A word, as it would read in the place of `arg`.
    fn shown_in(&mut self, arg: Arg, word: Word) -> Option<String> {
        if let Some(Spelling::Keywords(cases)) = self.field(arg).map(|field| field.spelling)
            && let Some(case) = self.machine.attr(word).and_then(|attr| cases.read(attr))
        {
            return Some(format!("`{}`", std::fmt::from_fn(|f| cases.spell(case, f))));
        }
        Some(show(self.machine, self.names, word, self.stepper.sort(arg)?))
    }

    fn expected(&mut self, what: &str, arg: Arg) -> Mismatch {
        let found = self.shown(arg).map(|text| Found { text, position: self.position(arg) });
        let reason = format!("for {}, expected {what}", self.place(arg));
        Mismatch { found: found.into_iter().collect(), ..Mismatch::new(reason) }
    }

    /// Native code that failed.
    pub(super) fn declined(&mut self, code: &str, args: &[Arg], names: &[String]) -> Mismatch {
        Mismatch {
            found: self.inputs(code, args, names),
            ..Mismatch::new(format!("the pattern matches, but this declines: {code}"))
        }
    }

    /// The type of the constant that a macro's code gives the value for, which follows the `inputs` of that code.
    pub(super) fn type_to_fit(&mut self, args: &[Arg], inputs: usize) -> Option<Found> {
        let ty = *args.get(inputs).filter(|it| self.stepper.sort(**it) == Some(Sort::Type))?;
        let text = format!("the type {}, which the value must fit", self.shown(ty)?);
        Some(Found { text, position: self.position(ty) })
    }

    /// Those arguments of native code that it mentions by `names`, or else all.
    pub(super) fn inputs(&mut self, code: &str, args: &[Arg], names: &[String]) -> Vec<Found> {
        let words = || code.split(|c: char| !c.is_alphanumeric() && c != '_');
        let is_mentioned = |name: &str| name.split('.').all(|part| words().any(|it| it == part));
        let mut found = Vec::new();
        for (at, arg) in args.iter().enumerate() {
            let label = match names.get(at) {
                _ if matches!(self.stepper.sort(*arg), Some(Sort::Region | Sort::Regions)) => {
                    continue;
                }
                Some(name) if is_mentioned(name) => format!("{name} = "),
                _ if names.is_empty() => String::new(),
                _ => continue,
            };
            let position = self.position(*arg);
            found.extend(self.shown(*arg).map(|text| Found { text: label + &text, position }));
        }
        found
    }

    /// Why a call failed. One that builds may have arguments that are not known.
    pub(super) fn failure(&mut self, primitive: P, args: &[Arg]) -> Mismatch {
        let number = literal(primitive, args);
        let what = match primitive {
            P::IsKind => format!("`{}`", self.text(args[1])),
            P::DefiningOp => "the result of an op".to_owned(),
            P::Constant => "a constant".to_owned(),
            P::IsInt => "an integer of at most 128 bits, or a splat".to_owned(),
            P::IsFloat => "a float, or a splat".to_owned(),
            P::IntIs | P::FloatIs => format!("the constant {}", number.unwrap_or_default()),
            P::IntAttr | P::FloatAttr => {
                format!("a type that the constant {} fits", number.unwrap_or_default())
            }
            P::OperandCountIs => format!("an operand count of {}", self.word(args[1])),
            P::ResultCountIs => format!("a result count of {}", self.word(args[1])),
            P::AtLeast => format!("at least {}", self.word(args[1])),
            P::Satisfies | P::AllSatisfy => format!("`{}`", self.text(args[1])),
            P::HasOneUser => "an op with one user".to_owned(),
            P::IsUnused => "no use".to_owned(),
            P::AttrType => "an attribute with a type".to_owned(),
            P::Differ if args[1] == Arg::NONE => "something".to_owned(),
            P::Differ | P::FirstUse => {
                return Mismatch::new("no other op uses the value that this root shares");
            }
            P::Equal | P::ListsEqual if !matches!(args[1], Arg::Reg(_)) => {
                self.shown_in(args[0], self.word(args[1])).unwrap_or_else(|| self.text(args[1]))
            }
            P::Equal | P::ListsEqual => {
                let first = self.shown(args[0]).unwrap_or_else(|| self.text(args[0]));
                return self
                    .expected(&format!("the same as {}: {first}", self.place(args[0])), args[1]);
            }
            P::OperandGroup
            | P::ResultGroup
            | P::OperandSegment
            | P::ResultSegment
            | P::Only
            | P::Slice => "as many values as the pattern has".to_owned(),
            _ => {
                let reason = format!("the pattern matches, but {}", self.unfit(primitive, args));
                // The replacement is at fault, if it is in the program.
                let new = args.get(1).filter(|_| primitive == P::CanReplace);
                let found = new.and_then(|new| {
                    Some(Found { position: Some(self.position(*new)?), text: self.shown(*new)? })
                });
                return Mismatch { found: found.into_iter().collect(), ..Mismatch::new(reason) };
            }
        };
        self.expected(&what, args[0])
    }

    /// Why what the rule builds cannot be used.
    fn unfit(&self, primitive: P, args: &[Arg]) -> String {
        let ty = |arg: Arg| Some(self.machine.value_at(Ix(self.stepper.word(arg)?)).ty());
        match primitive {
            P::Verify => match self.op(args[0]).map(|op| (op, verify::check_op(op))) {
                Some((op, Err(problem))) => {
                    format!("the `{}` that it builds would be invalid: it {problem}", op.name())
                }
                _ => match self.stepper.origin(args[0]) {
                    Some((_, args)) => {
                        format!("the `{}` that it builds would be invalid", self.text(args[0]))
                    }
                    None => "an op that it builds would be invalid".to_owned(),
                },
            },
            P::CanReplace => match ty(args[0]).zip(ty(args[1])) {
                Some((old, new)) => {
                    format!("it would replace a value of type `{old}` with one of type `{new}`")
                }
                None => "its replacement would have another type".to_owned(),
            },
            P::BuildConstant => "a constant that it builds would be invalid".to_owned(),
            P::InferResults | P::RequireResults => {
                "an op that it builds has no result type".to_owned()
            }
            P::MoveRegions => "a region cannot move to the op that it builds".to_owned(),
            _ => {
                "its result would be invalid here, have another type, or change nothing".to_owned()
            }
        }
    }
}

/// The op that a word is, or is a result of.
fn op_of<'m>(machine: &'m Machine<'_>, word: Word) -> Option<Op<'m>> {
    let (arena, ix) = (machine.arena(), Ix(word).some()?);
    Some(machine.op_at(if arena[ix].is_op() { ix } else { arena.defining_op(ix).some()? }))
}

/// Where an op or a value came from.
fn position(machine: &Machine<'_>, word: Word, sort: Sort) -> Option<Position> {
    let ix = Ix(word).some().filter(|_| matches!(sort, Sort::Op | Sort::Value))?;
    Position::of(op_of(machine, word).map_or_else(|| machine.value_at(ix).location(), Op::location))
}

pub(super) fn found(
    machine: &Machine<'_>,
    names: &mut LastingNames,
    word: Word,
    sort: Sort,
) -> Found {
    Found { text: show(machine, names, word, sort), position: position(machine, word, sort) }
}

fn show(machine: &Machine<'_>, names: &mut LastingNames, word: Word, sort: Sort) -> String {
    match (sort, sort.item()) {
        (_, Some(item)) => {
            let items =
                machine.view_list(word).iter().map(|word| show(machine, names, *word, item));
            format!("[{}]", items.collect::<Vec<_>>().join(", "))
        }
        (Sort::Number, _) => word.to_string(),
        _ if word == NONE => "nothing".to_owned(),
        (Sort::Op | Sort::Value, _) => match op_of(machine, word) {
            Some(op) if sort == Sort::Op || op.results().len() == 1 => {
                format!("`{}`", names.op(op))
            }
            Some(op) => {
                let index = machine.value_at(Ix(word)).index();
                format!("result {index} of `{}`", names.op(op))
            }
            None => {
                let value = machine.value_at(Ix(word));
                format!("the argument `{}: {}`", names.value(value), value.ty())
            }
        },
        (Sort::Type, _) => format!("`{}`", machine.ty(word)),
        (Sort::Attr, _) => machine.attr(word).map_or_else(String::new, |attr| format!("`{attr}`")),
        (Sort::Block, _) => {
            let block = Block { module: &machine.module, arena: machine.arena(), ix: Ix(word) };
            format!("`^bb{}`", block.region().blocks().take_while(|it| *it != block).count())
        }
        (Sort::Region, _) => "a region".to_owned(),
        _ => "something else".to_owned(),
    }
}

/// The number that a primitive takes in several words after its first argument, if it does.
pub(super) fn literal(primitive: P, args: &[Arg]) -> Option<String> {
    let word = |arg: &Arg| if let Arg::Word(word) = arg { i128::from(*word) } else { 0 };
    let bits = args.get(1..)?.iter().rev().fold(0, |high, arg| high << Word::BITS | word(arg));
    match primitive {
        P::IntIs | P::IntAttr => Some(bits.to_string()),
        P::FloatIs | P::FloatAttr => Some(format!("{:?}", f64::from_bits(bits as u64))),
        _ => None,
    }
}
