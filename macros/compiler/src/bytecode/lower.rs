//! A plan's choices and switches as jumps.

use super::{Instruction, Label, Routine};
use crate::plan::{Arg, Does, Plan, Reg, SKIPPED, Step};
use crate::primitive::Primitive;

impl From<&Plan> for Routine {
    fn from(plan: &Plan) -> Routine {
        let mut routine = Routine::default();
        let no_match = routine.label();
        let mut fail = no_match;
        let mut retries = Vec::new();
        for step in &plan.matching {
            routine.step(step, fail);
            if let Does::Choose { choice, next, limit, .. } = step.does {
                let (resume, retry) = (routine.label(), routine.label());
                routine.place(resume);
                let advance = Instruction::Call(
                    next,
                    [Arg::Reg(choice), limit][..].into(),
                    Some(choice),
                    Some(fail),
                );
                retries.push((retry, advance, resume));
                fail = retry;
            }
        }

        let (roll_back, done) = (routine.label(), routine.label());
        plan.rewriting.iter().for_each(|step| routine.step(step, roll_back));
        routine.place(done);
        routine.push(Instruction::Done);

        // Each of these falls into the next, which is where it would have to jump.
        routine.place(roll_back);
        routine.push(Instruction::Call(Primitive::RollBack, [][..].into(), None, Some(done)));
        for (retry, advance, resume) in retries.into_iter().rev() {
            routine.place(retry);
            routine.push(advance);
            routine.push(Instruction::Jump(resume));
        }
        routine.place(no_match);
        routine.push(Instruction::NoMatch);
        routine
    }
}

impl Routine {
    fn step(&mut self, step: &Step, fail: Label) {
        let skip = step.when.map(|(selector, option)| {
            if let Does::Choose { choice, .. } = step.does {
                self.copy(Arg::Word(SKIPPED), choice);
            }
            let skip = self.label();
            let args = [Arg::Reg(selector), Arg::Word(option)];
            self.push(Instruction::Call(Primitive::Equal, args[..].into(), None, Some(skip)));
            skip
        });
        match &step.does {
            Does::Call(primitive, args, result) => {
                let fail = primitive.signature().can_fail.then_some(fail);
                self.push(Instruction::Call(*primitive, args.clone(), *result, fail));
            }
            Does::Native(function, args, results) => {
                self.push(Instruction::Native(*function, args.clone(), results.clone(), fail));
            }
            Does::Choose { choice, first, .. } => self.copy(*first, *choice),
        }
        skip.into_iter().for_each(|skip| self.place(skip));
    }

    fn copy(&mut self, from: Arg, to: Reg) {
        self.push(Instruction::Call(Primitive::Copy, [from][..].into(), Some(to), None));
    }
}
