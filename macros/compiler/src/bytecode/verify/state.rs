//! What the verifier knows at an instruction, on every path to it.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Flaw;
use super::held::Held;
use crate::Word;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Matching,
    Building,
    /// The rewrite was committed, or was an error.
    Ended,
}

#[derive(Clone, Copy, PartialEq)]
struct Register {
    held: Held,
    /// A roll-back would take that away.
    is_new: bool,
}

const UNSET: Register = Register { held: Held::Nothing, is_new: false };

/// A state is kept wherever paths meet, so states share the pages of registers in which they agree.
const PAGE: usize = 64;

#[derive(Clone)]
pub(super) struct State {
    /// The registers after the last page are unset.
    pages: SmallVec<Rc<[Register; PAGE]>, 1>,
    pub(super) phase: Phase,
    /// It runs within an `apply_matches`, which must not nest.
    pub(super) is_nested: bool,
}

impl State {
    pub(super) fn start(inputs: impl IntoIterator<Item = Held>, is_nested: bool) -> State {
        let mut state = State { pages: SmallVec::new(), phase: Phase::Matching, is_nested };
        (0..).zip(inputs).for_each(|(place, held)| state.write(place, held));
        state
    }

    pub(super) fn read(&self, place: Word) -> Held {
        let page = self.pages.get(place as usize / PAGE);
        page.map_or(Held::Nothing, |page| page[place as usize % PAGE].held)
    }

    pub(super) fn write(&mut self, place: Word, held: Held) {
        let (page, at) = (place as usize / PAGE, place as usize % PAGE);
        if page >= self.pages.len() {
            self.pages.resize(page + 1, Rc::new([UNSET; PAGE]));
        }
        let register = Register { held, is_new: self.phase != Phase::Matching };
        if self.pages[page][at] != register {
            Rc::make_mut(&mut self.pages[page])[at] = register;
        }
    }

    pub(super) fn roll_back(&mut self) {
        for page in &mut self.pages {
            *page = Rc::new(page.map(|register| if register.is_new { UNSET } else { register }));
        }
        self.phase = Phase::Matching;
    }

    /// Adds the paths of `other`. True if that changed anything.
    pub(super) fn merge(&mut self, other: &State) -> Result<bool, Flaw> {
        if (self.phase == Phase::Ended) != (other.phase == Phase::Ended) {
            return Err(Flaw::Order);
        }
        let before = (self.pages.len(), self.phase, self.is_nested);
        self.pages.truncate(other.pages.len());
        self.phase = self.phase.max(other.phase);
        self.is_nested |= other.is_nested;
        let mut changed = before != (self.pages.len(), self.phase, self.is_nested);
        let pairs = self.pages.iter_mut().zip(&other.pages);
        for (own, other) in pairs.filter(|(own, other)| !Rc::ptr_eq(own, other)) {
            let joined = std::array::from_fn(|at| Register {
                held: own[at].held.join(other[at].held),
                is_new: own[at].is_new | other[at].is_new,
            });
            changed |= joined != **own;
            if joined == **other {
                own.clone_from(other);
            } else if joined != **own {
                *own = Rc::new(joined);
            }
        }
        Ok(changed)
    }
}
