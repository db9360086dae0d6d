//! Tying the steps of a plan to the source, through the position of each test in a rule's patterns.
//!
//! A *test* is a pattern other than `Any`, `All` and `At`. Those three come and go as patterns are tidied, and the order
//! of the tests stays.

use super::{Pat, Rule};

/// A number that leads back to where a pattern is written. It is no part of the meaning, so all are equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark(pub u32);

impl PartialEq for Mark {
    fn eq(&self, _: &Mark) -> bool {
        true
    }
}

impl Pat {
    fn is_test(&self) -> bool {
        !matches!(self, Pat::Any | Pat::All(_) | Pat::At(..))
    }

    /// This pattern under a mark, unless it tests nothing or has one.
    #[must_use]
    pub fn marked(self, mark: Mark) -> Pat {
        if matches!(self, Pat::Any | Pat::At(..)) { self } else { Pat::At(mark, Box::new(self)) }
    }

    /// Makes it what it would be had nothing in it been marked.
    pub fn unmark(&mut self) {
        self.each_child(&mut Pat::unmark);
        *self = match std::mem::replace(self, Pat::Any) {
            Pat::At(_, inner) => *inner,
            Pat::All(parts) => Pat::all(parts),
            other => other,
        };
    }

    /// Appends for each test, in preorder, the place of the nearest pattern around it that has one, or else `outer`.
    pub fn place_tests<T: Copy>(
        &self,
        outer: T,
        place_of: &impl Fn(&Pat) -> Option<T>,
        places: &mut Vec<T>,
    ) {
        let place = place_of(self).unwrap_or(outer);
        places.extend(self.is_test().then_some(place));
        self.for_each_child(|child| child.place_tests(place, place_of, places));
    }

    fn number_tests(&mut self, count: &mut u32) {
        let (is_test, mark) = (self.is_test(), Mark(*count));
        *count += u32::from(is_test);
        self.each_child(&mut |child| child.number_tests(count));
        if is_test {
            *self = std::mem::replace(self, Pat::Any).marked(mark);
        }
    }

    /// As [`Pat::for_each_child`], to change them.
    fn each_child(&mut self, visit: &mut dyn FnMut(&mut Pat)) {
        match self {
            Pat::All(parts) | Pat::Or(parts) => parts.iter_mut().for_each(visit),
            Pat::At(_, inner)
            | Pat::Present(inner)
            | Pat::Results(_, inner)
            | Pat::ResultOf(_, inner)
            | Pat::Constant(inner)
            | Pat::Typed(inner) => visit(inner),
            Pat::Op(op) => {
                let parts = op.operands.iter_mut().chain(&mut op.regions).chain(&mut op.successors);
                parts.for_each(|(_, pat)| visit(pat));
                op.attributes.iter_mut().for_each(|(_, pat)| visit(pat));
            }
            Pat::List(list) => {
                list.front.iter_mut().chain(&mut list.rest).chain(&mut list.back).for_each(visit);
            }
            _ => {}
        }
    }
}

impl Rule {
    /// This rule with each test marked by its position. Its plan has the same steps, which then tell their tests.
    #[must_use]
    pub fn with_numbered_tests(&self) -> Rule {
        let (mut rule, mut count) = (self.clone(), 0);
        rule.roots.iter_mut().for_each(|root| root.number_tests(&mut count));
        rule
    }
}
