//! Register allocation by linear scan: registers whose live ranges do not overlap share a place in the frame.
//!
//! A register lives from its first mention to its last, and on to the end of each loop that starts in between. That is
//! enough because every instruction is first reached from above, and no register is read before it is written.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Routine;
use crate::Word;
use crate::plan::{Arg, Reg};

pub(super) struct Allocation {
    places: Vec<Word>,
    pub(super) count: u32,
}

impl Allocation {
    pub(super) fn of(&self, register: Reg) -> Word {
        self.places[register.0 as usize]
    }
}

/// A stretch of instructions, which count from one. Inputs are written at zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Span {
    first: usize,
    last: usize,
}

pub(super) fn allocate(routine: &Routine) -> Allocation {
    let mut ranges = mentions(routine);
    extend_over_loops(&mut ranges, routine);

    let last = ranges.iter().map(|(register, _)| register.0).max().unwrap_or(0);
    let mut allocation = Allocation { places: vec![0; last as usize + 1], count: 0 };
    let mut taken = BinaryHeap::<Reverse<(usize, Word)>>::new();
    for (register, range) in ranges {
        let is_free = taken.peek().is_some_and(|Reverse((last, _))| *last < range.first);
        let free = if is_free { taken.pop() } else { None };
        let place = free.map_or(allocation.count, |Reverse((_, place))| place);
        allocation.count = allocation.count.max(place + 1);
        allocation.places[register.0 as usize] = place;
        taken.push(Reverse((range.last, place)));
    }
    allocation
}

/// Each register with its first and last mention, in order of the first. The inputs lead, and so keep their places.
fn mentions(routine: &Routine) -> Vec<(Reg, Span)> {
    let (mut ranges, mut indices) = (Vec::<(Reg, Span)>::new(), Vec::new());
    let mut mention = |register: Reg, at: usize| {
        indices.resize(indices.len().max(register.0 as usize + 1), None);
        let index = *indices[register.0 as usize].get_or_insert_with(|| {
            ranges.push((register, Span { first: at, last: at }));
            ranges.len() - 1
        });
        ranges[index].1.last = at;
    };
    (0..=routine.last_input).for_each(|input| mention(Reg(input), 0));
    for (at, instruction) in (1..).zip(&routine.instructions) {
        for argument in instruction.arguments() {
            if let Arg::Reg(register) = argument {
                mention(*register, at);
            }
        }
        instruction.results().iter().for_each(|register| mention(*register, at));
    }
    ranges
}

fn extend_over_loops(ranges: &mut [(Reg, Span)], routine: &Routine) {
    let jumps = (1..).zip(&routine.instructions).flat_map(|(last, instruction)| {
        instruction.targets().map(move |label| Span { first: routine.position(label) + 1, last })
    });
    let mut loops: Vec<Span> = jumps.filter(|jump| jump.first <= jump.last).collect();
    loops.sort_unstable();

    // The loops that start after the present range does, last first. Those that overlap are joined.
    let mut later = Vec::<Span>::new();
    for (_, range) in ranges.iter_mut().rev() {
        while let Some(mut joined) = loops.pop_if(|it| it.first > range.first) {
            while let Some(next) = later.pop_if(|it| it.first <= joined.last) {
                joined.last = joined.last.max(next.last);
            }
            later.push(joined);
        }
        let reached = later.get(later.partition_point(|it| it.first > range.last));
        range.last = reached.map_or(range.last, |it| it.last.max(range.last));
    }
}
