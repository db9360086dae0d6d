//! Running a rule's plan one step at a time, to see how far it gets. It calls the primitives that matchers call.

use drr_compiler::pattern::Sort;
use drr_compiler::plan::{Arg, Does, Plan, Reg, SKIPPED, Step};
use drr_compiler::primitive::Primitive;
use drr_compiler::{NONE, Word};

use crate::rewrite::Machine;

macro_rules! caller {
    (@get $call:expr) => { Some($call) };
    (@find $call:expr) => { $call };
    (@test $call:expr) => { $call.then_some(NONE) };
    (@run $call:expr) => {{ $call; Some(NONE) }};
    ($($(#[$_doc:meta])* $variant:ident: $form:ident $name:ident($($argument:ident: $_sort:ident),*) $(-> $_result:ident)?;)*) => {
        fn call(machine: &mut Machine<'_>, primitive: Primitive, arguments: &[Word]) -> Option<Word> {
            match (primitive, arguments) {
                $((Primitive::$variant, &[$($argument),*]) => caller!(@$form machine.$name($($argument),*)),)*
                _ => None,
            }
        }
    };
}

drr_compiler::with_primitives!(caller);

/// A rule with several roots may match once for each user of a value, where a matcher stops at the first that fires.
const MOST_MATCHES: usize = 8;

/// The registers of a plan that is being run.
#[derive(Clone)]
pub(super) struct Stepper<'p> {
    pub(super) constants: &'p [Word],
    /// Each word if it is known, with the step that writes it.
    registers: Vec<(Option<Word>, Option<&'p Step>)>,
}

/// Where matching came to an end, before it goes on with the next choice.
pub(super) enum End<'p> {
    /// At that step, with that many tests passed.
    Failed(&'p Step, usize),
    Matched,
}

impl<'p> Stepper<'p> {
    pub(super) fn new(constants: &'p [Word], root: Word) -> Stepper<'p> {
        Stepper { constants, registers: vec![(Some(root), None)] }
    }

    /// `None` for a register that nothing has written.
    pub(super) fn word(&self, arg: Arg) -> Option<Word> {
        match arg {
            Arg::Reg(reg) => self.registers.get(reg.0 as usize)?.0,
            Arg::Const(id) => self.constants.get(id.0 as usize).copied(),
            Arg::Word(word) => Some(word),
        }
    }

    pub(super) fn words(&self, args: &[Arg]) -> Option<Vec<Word>> {
        args.iter().map(|arg| self.word(*arg)).collect()
    }

    /// The call that made `arg`, looking through copies and operand orders.
    pub(super) fn origin(&self, mut arg: Arg) -> Option<(Primitive, &'p [Arg])> {
        loop {
            let Arg::Reg(reg) = arg else { return None };
            let Does::Call(primitive, args, _) = &self.registers.get(reg.0 as usize)?.1?.does
            else {
                return None;
            };
            arg = match primitive {
                Primitive::Copy => args[0],
                Primitive::Pick => args[if self.word(args[0])? == 0 { 1 } else { 2 }],
                _ => return Some((*primitive, args)),
            };
        }
    }

    pub(super) fn sort(&self, arg: Arg) -> Option<Sort> {
        if arg == Arg::Reg(Reg::ROOT) {
            return Some(Sort::Op);
        }
        let (primitive, args) = self.origin(arg)?;
        match primitive.signature().result? {
            Sort::Item => self.sort(args[0])?.item(),
            Sort::List => self.sort(*args.first()?),
            sort => Some(sort),
        }
    }

    pub(super) fn write(&mut self, reg: Reg, word: impl Into<Option<Word>>, by: &'p Step) {
        let at = reg.0 as usize;
        self.registers.resize(self.registers.len().max(at + 1), (None, None));
        self.registers[at] = (word.into(), Some(by));
    }

    pub(super) fn is_selected(&self, step: &Step) -> bool {
        step.when.is_none_or(|(choice, option)| self.word(Arg::Reg(choice)) == Some(option))
    }

    /// Runs a call of a primitive. False if it fails; `None` if an argument is not known.
    pub(super) fn run(&mut self, machine: &mut Machine<'_>, step: &'p Step) -> Option<bool> {
        let Does::Call(primitive, args, result) = &step.does else { return None };
        let found = call(machine, *primitive, &self.words(args)?);
        result.zip(found).inspect(|(reg, word)| self.write(*reg, *word, step));
        Some(found.is_some())
    }

    /// Goes through every way in which the plan may match, in the order that a matcher does, but stops at the last of
    /// [`MOST_MATCHES`].
    pub(super) fn search(
        &mut self,
        machine: &mut Machine<'_>,
        plan: &'p Plan,
        mut reached: impl FnMut(&Self, &Machine<'_>, End<'p>),
    ) {
        // The position of each open choice, and the tests that were passed before it.
        let mut choices: Vec<(usize, usize)> = Vec::new();
        let (mut at, mut passed, mut matches) = (0, 0, 0);
        loop {
            let step = plan.matching.get(at);
            at += 1;
            match step {
                Some(step @ Step { does: Does::Choose { choice, first, .. }, .. }) => {
                    let first = self.word(*first).filter(|_| self.is_selected(step));
                    self.write(*choice, first.unwrap_or(SKIPPED), step);
                    choices.extend(first.map(|_| (at - 1, passed)));
                    continue;
                }
                Some(step) if !self.is_selected(step) => continue,
                Some(step) if self.run(machine, step) == Some(true) => {
                    let is_test =
                        matches!(step.does, Does::Call(it, ..) if it.signature().can_fail);
                    passed += usize::from(is_test);
                    continue;
                }
                Some(step) => reached(self, machine, End::Failed(step, passed)),
                None => {
                    reached(self, machine, End::Matched);
                    matches += 1;
                    if matches == MOST_MATCHES {
                        return;
                    }
                }
            }
            loop {
                let Some(&(position, before)) = choices.last() else { return };
                let step = &plan.matching[position];
                if let Does::Choose { choice, next, limit, .. } = step.does
                    && let Some(arguments) = self.words(&[Arg::Reg(choice), limit])
                    && let Some(option) = call(machine, next, &arguments)
                {
                    self.write(choice, option, step);
                    (at, passed) = (position + 1, before);
                    break;
                }
                choices.pop();
            }
        }
    }

    /// The ops and constants that the present match has tested.
    pub(super) fn matched_ops(&self, plan: &'p Plan) -> impl Iterator<Item = Word> {
        plan.matching.iter().filter(|step| self.is_selected(step)).filter_map(|step| {
            match &step.does {
                Does::Call(Primitive::IsKind | Primitive::Constant, args, _) => self.word(args[0]),
                _ => None,
            }
        })
    }
}
