//! Going through the outcomes of code that makes choices.

use fastrand::Rng;

/// Answers the choices of one run.
#[derive(Default)]
pub struct Choices {
    /// Each option taken, and how many there were.
    taken: Vec<(usize, usize)>,
    at: usize,
    random: Option<Rng>,
}

impl Choices {
    /// One of the numbers below `count`, or zero.
    pub fn pick(&mut self, count: usize) -> usize {
        if self.at == self.taken.len() {
            let first = self.random.as_mut().map_or(0, |rng| rng.usize(..count.max(1)));
            self.taken.push((first, count));
        }
        self.at += 1;
        self.taken[self.at - 1].0
    }

    /// Moves on to the next run. False if this was the last.
    fn advance(&mut self) -> bool {
        self.at = 0;
        while let Some((option, count)) = self.taken.pop() {
            if option + 1 < count {
                self.taken.push((option + 1, count));
                return true;
            }
        }
        false
    }
}

/// Every outcome of `run` or, if there are more than `limit`, that many: the first half in order, the rest at random.
/// Also tells if they are all there.
pub fn outcomes<T>(limit: usize, mut run: impl FnMut(&mut Choices) -> T) -> (Vec<T>, bool) {
    let (mut choices, mut found) = (Choices::default(), Vec::new());
    while found.len() < limit {
        found.push(run(&mut choices));
        if !choices.advance() {
            return (found, true);
        }
    }
    for (seed, outcome) in (0..).zip(&mut found[limit / 2..]) {
        *outcome = run(&mut Choices { random: Some(Rng::with_seed(seed)), ..Choices::default() });
    }
    (found, false)
}

/// Whether `test` holds of one of its first `limit` outcomes.
pub fn any_outcome(limit: usize, mut test: impl FnMut(&mut Choices) -> bool) -> bool {
    let mut choices = Choices::default();
    for _ in 0..limit {
        if test(&mut choices) {
            return true;
        }
        if !choices.advance() {
            break;
        }
    }
    false
}

/// The item of each list that belongs to the `index`th of all their combinations. The last list changes fastest.
pub fn combination<T: Copy>(lists: &[&[T]], mut index: usize, into: &mut [T]) {
    for (list, item) in lists.iter().zip(into).rev() {
        *item = list[index % list.len()];
        index /= list.len();
    }
}

/// How many combinations there are.
pub fn count<T>(lists: &[&[T]]) -> usize {
    lists.iter().fold(1, |count, list| count.saturating_mul(list.len()))
}

pub fn slices<T>(lists: &[Vec<T>]) -> Vec<&[T]> {
    lists.iter().map(Vec::as_slice).collect()
}
