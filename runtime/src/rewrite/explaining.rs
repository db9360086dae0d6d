//! What explaining a failed rewrite needs of the machine.

use drr_compiler::Word;
use drr_compiler::pattern::Checks;

use super::validation::Objection;
use super::{Machine, Refusal};
use crate::ir::Flags;

impl Machine<'_> {
    /// Notes the step of rewriting that a rule with Rust code is about to take, since nothing else can replay that.
    #[inline(always)]
    pub fn reach(&self, step: u32) {
        self.reached.set(step);
    }

    /// What a commit would object to.
    pub(crate) fn objection(&mut self, checks: Word) -> Option<Refusal> {
        let verdict = self.validate(Checks(checks));
        for op in &self.requests.erasures {
            self.module.home[*op].flags.set(Flags::DOOMED, false);
        }
        match verdict.err()? {
            Objection::Unfit(reason) | Objection::Error(reason) => Some(reason),
            Objection::NoChange => None,
        }
    }
}
