//! Register allocation: each register's live range is found by walking back from its reads, and ranges that do not
//! overlap share a place in the frame.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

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

/// Where one register is read and written.
#[derive(Clone, Default)]
struct Mentions {
    reads: SmallVec<[usize; 4]>,
    writes: SmallVec<[usize; 2]>,
}

pub(super) fn allocate(routine: &Routine) -> Allocation {
    let mentions = mentions(routine);
    let mut jumps_to = vec![SmallVec::<[usize; 2]>::new(); routine.instructions.len()];
    for (at, instruction) in routine.instructions.iter().enumerate() {
        instruction.targets().for_each(|label| jumps_to[routine.position(label)].push(at));
    }

    let mut ranges = Vec::with_capacity(mentions.len());
    let mut live = vec![usize::MAX; routine.instructions.len()];
    for (register, Mentions { reads, writes }) in mentions.iter().enumerate() {
        let mut range =
            writes.iter().fold((usize::MAX, 0), |(start, end), at| (start.min(*at), end.max(*at)));
        let mut pending = reads.to_vec();
        while let Some(at) = pending.pop() {
            if std::mem::replace(&mut live[at], register) != register {
                range = (range.0.min(at), range.1.max(at));
                pending.extend(&jumps_to[at]);
                let previous =
                    at.checked_sub(1).filter(|at| routine.instructions[*at].falls_through());
                pending.extend(previous.filter(|at| !writes.contains(at)));
            }
        }
        ranges.push((
            if register <= routine.last_input as usize { 0 } else { range.0 },
            register,
            range.1,
        ));
    }
    ranges.sort_unstable();

    let mut allocation = Allocation { places: vec![0; mentions.len()], count: 0 };
    let mut taken = BinaryHeap::<Reverse<(usize, Word)>>::new();
    for (start, register, end) in ranges.into_iter().take_while(|(start, ..)| *start != usize::MAX)
    {
        let free = taken
            .peek()
            .is_some_and(|Reverse((end, _))| *end < start)
            .then(|| taken.pop())
            .flatten();
        let place = free.map_or(allocation.count, |Reverse((_, place))| place);
        allocation.count = allocation.count.max(place + 1);
        allocation.places[register] = place;
        taken.push(Reverse((end, place)));
    }
    allocation
}

fn mentions(routine: &Routine) -> Vec<Mentions> {
    fn entry(all: &mut Vec<Mentions>, register: Reg) -> &mut Mentions {
        let index = register.0 as usize;
        all.resize(all.len().max(index + 1), Mentions::default());
        &mut all[index]
    }

    let mut all = vec![Mentions::default(); routine.last_input as usize + 1];
    for (at, instruction) in routine.instructions.iter().enumerate() {
        for argument in instruction.arguments() {
            if let Arg::Reg(register) = argument {
                entry(&mut all, *register).reads.push(at);
            }
        }
        instruction
            .results()
            .iter()
            .for_each(|register| entry(&mut all, *register).writes.push(at));
    }
    all
}
