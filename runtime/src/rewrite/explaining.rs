//! What explaining a failed rewrite needs of the machine.

use drr_compiler::Word;
use drr_compiler::pattern::Checks;

use super::validation::Objection;
use super::{Machine, Refusal};
use crate::ir::Flags;

impl Machine<'_> {
    /// Notes the `Progress` at which a rule with Rust code gave up, since nothing else can replay that. Returns false.
    #[inline]
    pub fn declined(&self, progress: Word) -> bool {
        self.reached.set(progress);
        false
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
