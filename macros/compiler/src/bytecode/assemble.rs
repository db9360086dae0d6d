//! Routines with labels and unlimited registers, to words.

use super::{control, registers};
use crate::Word;
use crate::pattern::{Constant, Constants};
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
    /// See [`control::DONE`].
    Done,
    /// See [`control::NO_MATCH`].
    NoMatch,
}

impl Instruction {
    pub(super) fn arguments(&self) -> &[Arg] {
        match self {
            Instruction::Call(_, args, ..) | Instruction::Native(_, args, ..) => args,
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
    pub(super) fn target(&self) -> Option<Label> {
        match self {
            Instruction::Call(.., target) => *target,
            Instruction::Native(.., target) | Instruction::Jump(target) => Some(*target),
            _ => None,
        }
    }

    pub(super) fn falls_through(&self) -> bool {
        matches!(self, Instruction::Call(..) | Instruction::Native(..))
    }
}

/// Code that is entered with an op in [`Reg::ROOT`].
#[derive(Clone, Debug, Default)]
pub struct Routine {
    pub(super) instructions: Vec<Instruction>,
    positions: Vec<usize>,
}

impl Routine {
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
}

/// Collects the routines of a set.
#[derive(Debug, Default)]
pub struct Assembler {
    words: Vec<Word>,
    registers: u32,
    /// The words that name constants. They move past the registers once their number is known.
    constant_uses: Vec<usize>,
}

impl Assembler {
    /// Appends a routine, and returns where it starts. Words that it names are added to `constants`.
    pub fn add(&mut self, routine: &Routine, constants: &mut Constants) -> Word {
        let entry = self.words.len() as Word;
        let allocation = registers::allocate(routine);
        self.registers = self.registers.max(allocation.count);

        let (mut addresses, mut jumps) = (Vec::new(), Vec::new());
        for instruction in &routine.instructions {
            addresses.push(self.words.len() as Word);
            let (arguments, results) = (instruction.arguments(), instruction.results());
            let mut target = instruction.target();
            let mut emit_target = |words: &mut Vec<Word>| {
                if let Some(label) = target.take() {
                    jumps.push((words.len(), label));
                    words.push(0);
                }
            };
            match instruction {
                Instruction::Call(primitive, ..) => self.words.push(*primitive as Word),
                Instruction::Native(function, ..) => {
                    self.words.extend([
                        control::NATIVE,
                        *function,
                        arguments.len() as Word,
                        results.len() as Word,
                    ]);
                    emit_target(&mut self.words);
                }
                Instruction::Jump(_) => self.words.push(control::JUMP),
                Instruction::Done => self.words.push(control::DONE),
                Instruction::NoMatch => self.words.push(control::NO_MATCH),
            }
            for argument in arguments {
                match *argument {
                    Arg::Reg(register) => self.words.push(allocation.of(register)),
                    Arg::Const(constant) => self.push_constant(constant.0),
                    Arg::Word(word) => self.push_constant(constants.add(Constant::Word(word)).0),
                }
            }
            self.words.extend(results.iter().map(|result| allocation.of(*result)));
            emit_target(&mut self.words);
        }
        for (at, label) in jumps {
            self.words[at] = addresses[routine.position(label)];
        }
        entry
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
        }
    }
}
