//! Routines with labels and unlimited registers, to words.

use super::{control, registers};
use crate::Word;
use crate::pattern::{ConstId, Constant, Constants};
use crate::plan::{Arg, Args, Reg};
use crate::primitive::Primitive;

/// A place in a routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(usize);

/// An instruction before assembly.
#[derive(Clone, Debug, PartialEq)]
pub enum Instruction {
    /// A primitive, its arguments, its result, and where to go if it fails.
    Call(Primitive, Args, Option<Reg>, Option<Label>),
    /// A native function, its arguments, its results, and where to go if it fails.
    Native(u32, Args, Vec<Reg>, Label),
    /// Goes to the label.
    Jump(Label),
    /// Goes to the label of the first constant that equals the subject, or else to the last label.
    Switch(Arg, Vec<(ConstId, Label)>, Label),
    /// See [`control::RECORD_MATCH`].
    #[expect(missing_docs, reason = "described there")]
    RecordMatch { site: Word, rewriter: Word, arguments: Args },
    /// See [`control::APPLY_MATCHES`].
    #[expect(missing_docs, reason = "described there")]
    ApplyMatches { site: Word, matcher: Word },
    /// See [`control::DONE`].
    Done,
    /// See [`control::NO_MATCH`].
    NoMatch,
}

impl Instruction {
    pub(super) fn arguments(&self) -> &[Arg] {
        match self {
            Instruction::Call(_, args, ..) | Instruction::Native(_, args, ..) => args,
            Instruction::RecordMatch { arguments, .. } => arguments,
            Instruction::Switch(subject, ..) => std::slice::from_ref(subject),
            _ => &[],
        }
    }

    pub(super) fn results(&self) -> &[Reg] {
        match self {
            Instruction::Call(_, _, result, _) => result.as_slice(),
            Instruction::Native(_, _, results, _) => results,
            _ => &[],
        }
    }

    /// Where it may go other than to the next instruction. On that path it has written nothing.
    pub(super) fn targets(&self) -> impl Iterator<Item = Label> {
        let (first, cases) = match self {
            Instruction::Call(.., target) => (*target, &[][..]),
            Instruction::Native(.., target) | Instruction::Jump(target) => (Some(*target), &[][..]),
            Instruction::Switch(_, cases, default) => (Some(*default), &cases[..]),
            _ => (None, &[][..]),
        };
        first.into_iter().chain(cases.iter().map(|(_, target)| *target))
    }
}

/// Code that is entered with an op in [`Reg::ROOT`], unless it is a [`rewriter`](Routine::rewriter).
#[derive(Clone, Debug, Default)]
pub struct Routine {
    pub(super) instructions: Vec<Instruction>,
    positions: Vec<usize>,
    /// The last register that has a value on entry.
    pub(super) last_input: u32,
}

impl Routine {
    /// A routine for a recorded match, whose arguments are in the registers up to `last_input`.
    pub fn rewriter(last_input: Reg) -> Routine {
        Routine { last_input: last_input.0, ..Routine::default() }
    }

    /// A label that is yet to be placed.
    pub fn label(&mut self) -> Label {
        self.positions.push(0);
        Label(self.positions.len() - 1)
    }

    /// Makes `label` stand for the next instruction.
    pub fn place(&mut self, label: Label) {
        self.positions[label.0] = self.instructions.len();
    }

    /// Appends an instruction.
    pub fn push(&mut self, instruction: Instruction) {
        self.instructions.push(instruction);
    }

    pub(super) fn position(&self, label: Label) -> usize {
        self.positions[label.0]
    }
}

/// The bytecode of a set.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// All routines, one after another.
    pub code: Vec<[u8; 4]>,
    /// How many registers come before the constants in a frame.
    pub registers: u32,
    /// The cases of each switch, in the order in which their tables follow the constants in a frame.
    pub switches: Vec<Vec<ConstId>>,
}

/// Collects the routines of a set.
#[derive(Debug, Default)]
pub struct Assembler {
    words: Vec<Word>,
    registers: u32,
    /// The words that name constants. They move past the registers once their number is known.
    constant_uses: Vec<usize>,
    switches: Vec<Vec<ConstId>>,
    table_words: Word,
    /// The words of the present routine that name labels.
    jumps: Vec<(usize, Label)>,
}

impl Assembler {
    /// Appends a routine, and returns where it starts. Words that it names are added to `constants`.
    pub fn add(&mut self, routine: &Routine, constants: &mut Constants) -> Word {
        let entry = self.words.len() as Word;
        let allocation = registers::allocate(routine);
        self.registers = self.registers.max(allocation.count);

        let mut addresses = Vec::with_capacity(routine.instructions.len());
        for instruction in &routine.instructions {
            addresses.push(self.words.len() as Word);
            self.push_start(instruction);
            for argument in instruction.arguments() {
                match *argument {
                    Arg::Reg(register) => self.words.push(allocation.of(register)),
                    Arg::Const(constant) => self.push_constant(constant.0),
                    Arg::Word(word) => self.push_constant(constants.add(Constant::Word(word)).0),
                }
            }
            self.words.extend(instruction.results().iter().map(|result| allocation.of(*result)));
            self.push_end(instruction);
        }
        for (at, label) in self.jumps.drain(..) {
            self.words[at] = addresses[routine.position(label)];
        }
        entry
    }

    /// Appends what comes before an instruction's arguments.
    fn push_start(&mut self, instruction: &Instruction) {
        let count = instruction.arguments().len() as Word;
        match *instruction {
            Instruction::Call(primitive, ..) => self.words.push(primitive as Word),
            Instruction::Native(function, _, ref results, target) => {
                self.words.extend([control::NATIVE, function, count, results.len() as Word]);
                self.push_target(target);
            }
            Instruction::Jump(_) => self.words.push(control::JUMP),
            Instruction::Switch(..) => self.words.push(control::SWITCH),
            Instruction::RecordMatch { site, rewriter, .. } => {
                self.words.extend([control::RECORD_MATCH, site, rewriter, count]);
            }
            Instruction::ApplyMatches { site, matcher } => {
                self.words.extend([control::APPLY_MATCHES, site, matcher]);
            }
            Instruction::Done => self.words.push(control::DONE),
            Instruction::NoMatch => self.words.push(control::NO_MATCH),
        }
    }

    /// Appends what comes after an instruction's results.
    fn push_end(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Call(.., Some(target)) | Instruction::Jump(target) => {
                self.push_target(target)
            }
            Instruction::Switch(_, ref cases, default) => {
                self.table_words += cases.len() as Word;
                self.words.extend([self.table_words, cases.len() as Word]);
                self.push_target(default);
                for (case, target) in cases {
                    self.push_constant(case.0);
                    self.push_target(*target);
                }
                self.switches.push(cases.iter().map(|(case, _)| *case).collect());
            }
            _ => {}
        }
    }

    fn push_target(&mut self, label: Label) {
        self.jumps.push((self.words.len(), label));
        self.words.push(0);
    }

    fn push_constant(&mut self, index: u32) {
        self.constant_uses.push(self.words.len());
        self.words.push(index);
    }

    /// The finished bytecode.
    pub fn finish(mut self) -> Program {
        for at in self.constant_uses {
            self.words[at] += self.registers;
        }
        Program {
            code: self.words.into_iter().map(Word::to_le_bytes).collect(),
            registers: self.registers,
            switches: self.switches.into_iter().rev().collect(),
        }
    }
}
