//! Register allocation: each register's live range is found by walking back from its reads, and ranges that do not
//! overlap share a place in the frame.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::{Instruction, Routine};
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
#[derive(Default)]
struct Mentions {
    reads: SmallVec<[usize; 4]>,
    writes: SmallVec<[usize; 2]>,
}

pub(super) fn allocate(routine: &Routine) -> Allocation {
    let mentions = mentions(routine);
    let mut jumps_to: Vec<SmallVec<[usize; 2]>> =
        routine.instructions.iter().map(|_| SmallVec::new()).collect();
    for (at, instruction) in routine.instructions.iter().enumerate() {
        instruction.targets().for_each(|label| jumps_to[routine.position(label)].push(at));
    }

    let mut ranges = Vec::with_capacity(mentions.len());
    let mut pending = Vec::<usize>::new();
    let mut live = vec![usize::MAX; routine.instructions.len()];
    for (register, Mentions { reads, writes }) in mentions.iter().enumerate() {
        let mut range =
            writes.iter().fold((usize::MAX, 0), |(start, end), at| (start.min(*at), end.max(*at)));
        pending.extend(reads);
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
    fn reads(instruction: &Instruction) -> impl Iterator<Item = Reg> {
        instruction
            .arguments()
            .iter()
            .filter_map(|argument| if let Arg::Reg(read) = argument { Some(*read) } else { None })
    }

    let named =
        routine.instructions.iter().flat_map(|it| reads(it).chain(it.results().iter().copied()));
    let last = named.fold(routine.last_input, |last, register| last.max(register.0));
    let mut all: Vec<Mentions> = (0..=last).map(|_| Mentions::default()).collect();
    for (at, instruction) in routine.instructions.iter().enumerate() {
        reads(instruction).for_each(|register| all[register.0 as usize].reads.push(at));
        instruction.results().iter().for_each(|register| all[register.0 as usize].writes.push(at));
    }
    all
}
