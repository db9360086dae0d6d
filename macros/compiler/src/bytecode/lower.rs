//! A plan's choices and alternatives as jumps.

use rustc_hash::FxHashMap;

use super::{Instruction, Label, Routine};
use crate::plan::{Arg, Does, Plan, Reg, SKIPPED, Step};
use crate::primitive::Primitive;

impl From<&Plan> for Routine {
    fn from(plan: &Plan) -> Routine {
        Routine::default().followed_by(plan)
    }
}

impl Routine {
    /// This routine, which goes on into that of a plan.
    #[must_use]
    pub fn followed_by(self, plan: &Plan) -> Routine {
        let mut routine = self;
        routine.instructions.reserve(plan.matching.len() + plan.rewriting.len() + 8);
        let no_match = routine.label();
        let mut fail = no_match;
        let mut retries = Vec::new();
        routine.clear_skippable(&plan.matching, &plan.rewriting);
        for run in runs(&plan.matching) {
            routine.run(run, fail);
            if let Does::Choose { choice, next, limit, .. } = run[0].does {
                let (resume, retry) = (routine.label(), routine.label());
                routine.place(resume);
                let arguments = [Arg::Reg(choice), limit][..].into();
                let advance = Instruction::Call(next, arguments, Some(choice), Some(fail));
                retries.push((retry, advance, resume));
                fail = retry;
            }
        }

        let (roll_back, done) = (routine.label(), routine.label());
        routine.clear_skippable(&plan.rewriting, &[]);
        runs(&plan.rewriting).for_each(|run| routine.run(run, roll_back));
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

/// The stretches of steps that one test switches on. A choice is a stretch by itself, since matching resumes after it.
fn runs(steps: &[Step]) -> impl Iterator<Item = &[Step]> {
    let is_choice = |step: &Step| matches!(step.does, Does::Choose { .. });
    steps.chunk_by(move |a, b| a.when == b.when && !is_choice(a) && !is_choice(b))
}

impl Routine {
    /// Empties the registers that are read outside the alternative that writes them. Such a read never comes when the
    /// write was skipped, but the verifier cannot know that.
    fn clear_skippable(&mut self, steps: &[Step], later: &[Step]) {
        if steps.iter().all(|step| step.when.is_none()) {
            return;
        }
        // The run that first writes each register, for as long as that may have been skipped.
        let mut skippable = FxHashMap::<Reg, Option<usize>>::default();
        for (index, run) in runs(steps).chain([later]).enumerate() {
            for step in run {
                for register in step.reads() {
                    let writer = skippable.get_mut(&register);
                    if writer.and_then(|run| run.take_if(|run| *run != index)).is_some() {
                        self.copy(Arg::NONE, register);
                    }
                }
                let is_skippable = step.when.is_some() && !matches!(step.does, Does::Choose { .. });
                for register in step.writes() {
                    skippable.entry(*register).or_insert(is_skippable.then_some(index));
                }
            }
        }
    }

    fn run(&mut self, steps: &[Step], fail: Label) {
        let skip = steps[0].when.map(|(selector, option)| {
            if let Does::Choose { choice, .. } = steps[0].does {
                self.copy(Arg::Word(SKIPPED), choice);
            }
            let skip = self.label();
            let args = [Arg::Reg(selector), Arg::Word(option)];
            self.push(Instruction::Call(Primitive::Equal, args[..].into(), None, Some(skip)));
            skip
        });
        for step in steps {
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
        }
        skip.into_iter().for_each(|skip| self.place(skip));
    }

    /// Appends a copy.
    pub fn copy(&mut self, from: Arg, to: Reg) {
        self.push(Instruction::Call(Primitive::Copy, [from][..].into(), Some(to), None));
    }
}
