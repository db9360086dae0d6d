//! Proving that bytecode cannot make the interpreter panic.
//!
//! One pass checks that the words are instructions, and that all they name exists. A second follows every path from
//! each rule's entry, to check that each argument has its sort, and that a rewrite is committed or rolled back once.
//! What is left is checked as it runs: that an op or value is present where a rewrite needs one.

mod held;
mod state;

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::fmt;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Listing;
use super::decode::{Decoded, Operation, instructions};
use crate::Word;
use crate::pattern::Sort;
use crate::primitive::Primitive as P;
use held::Held;
use state::{Phase, State};

/// What a call does to the rewrite in progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing.
    Reads,
    /// It adds to it.
    Builds,
    /// It adds to it and, if it succeeds, has committed it.
    Commits,
}

/// What the verifier needs to know of a native function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NativeSignature {
    /// For listings.
    pub name: String,
    /// The sort of each argument.
    pub arguments: Vec<Sort>,
    /// The sort of each result.
    pub results: Vec<Sort>,
    /// What it does.
    pub effect: Effect,
}

/// Why bytecode does not verify.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The address of the instruction.
    pub at: usize,
    /// What is wrong with it.
    pub flaw: Flaw,
}

/// What is wrong with an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Its opcode is unknown, or the code ends inside or before it.
    NoInstruction,
    /// It goes to an address at which no instruction starts.
    Target,
    /// It reads outside the frame, or writes outside the registers.
    Place,
    /// It calls a native function that does not exist, or with other numbers of arguments or results.
    Native,
    /// On some path, the argument at that position is unset or of another sort.
    Argument(usize),
    /// On some path it comes before or after a commit or roll-back, where it must not.
    Order,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the bytecode at {} ", self.at)?;
        match self.flaw {
            Flaw::NoInstruction => f.write_str("is no instruction"),
            Flaw::Target => f.write_str("goes to where no instruction starts"),
            Flaw::Place => f.write_str("names a register or constant that it cannot use"),
            Flaw::Native => f.write_str("does not suit any native function"),
            Flaw::Argument(index) => {
                write!(f, "has an argument {index} that may be unset or of the wrong sort")
            }
            Flaw::Order => {
                f.write_str("is out of order with the commit or roll-back of its rewrite")
            }
        }
    }
}

impl std::error::Error for Fault {}

/// The states at the addresses where paths meet.
#[derive(Default)]
struct Flow {
    states: FxHashMap<usize, State>,
    pending: BTreeSet<usize>,
}

impl Flow {
    fn reach(&mut self, at: usize, state: &State) -> Result<(), Flaw> {
        let changed = match self.states.entry(at) {
            Entry::Occupied(mut known) => known.get_mut().merge(state)?,
            Entry::Vacant(unknown) => {
                unknown.insert(state.clone());
                true
            }
        };
        self.pending.extend(changed.then_some(at));
        Ok(())
    }
}

impl Listing<'_> {
    /// Checks the code. It does not prove that it ends: front ends only make loops over lists and choices.
    ///
    /// # Errors
    /// The first fault found.
    pub fn verify(&self) -> Result<(), Fault> {
        let is_join = self.check_layout()?;
        let mut flow = Flow::default();
        for (_, entry) in self.rules {
            let at = *entry as usize;
            flow.reach(at, &State::start([Held::Is(Sort::Entity)], false))
                .map_err(|flaw| Fault { at, flaw })?;
        }
        while let Some(mut at) = flow.pending.pop_first() {
            let mut state = flow.states[&at].clone();
            loop {
                let fault = |flaw| Fault { at, flaw };
                let decoded = Decoded::at(self.code, at).ok_or(fault(Flaw::NoInstruction))?;
                if !self.step(&decoded, &mut state, &mut flow).map_err(fault)? {
                    break;
                }
                if is_join.get(decoded.end) == Some(&true) {
                    flow.reach(decoded.end, &state).map_err(fault)?;
                    break;
                }
                at = decoded.end;
            }
        }
        Ok(())
    }

    /// Returns, for each address, whether something goes there.
    fn check_layout(&self) -> Result<Vec<bool>, Fault> {
        let (mut is_start, mut end) = (vec![false; self.code.len()], 0);
        let entries = self.rules.iter().map(|(_, entry)| (*entry as usize, *entry as usize));
        let mut jumps: Vec<(usize, usize)> = entries.collect();
        for (at, decoded) in instructions(self.code) {
            (is_start[at], end) = (true, decoded.end);
            jumps.extend(decoded.destinations().map(|to| (at, to)));
            if !self.places_exist(&decoded) {
                return Err(Fault { at, flaw: Flaw::Place });
            }
        }
        if end != self.code.len() {
            return Err(Fault { at: end, flaw: Flaw::NoInstruction });
        }
        let mut is_join = vec![false; self.code.len()];
        for (at, to) in jumps {
            if is_start.get(to) != Some(&true) {
                return Err(Fault { at, flaw: Flaw::Target });
            }
            is_join[to] = true;
        }
        Ok(is_join)
    }

    fn places_exist(&self, decoded: &Decoded) -> bool {
        let (registers, count) = (self.registers as usize, decoded.arguments.len());
        let has_room = match decoded.operation {
            Operation::Switch { table } => (count - 1..=self.tables).contains(&(table as usize)),
            Operation::RecordMatch { .. } => count <= registers,
            _ => registers > 0,
        };
        has_room
            && decoded
                .arguments
                .iter()
                .all(|place| (*place as usize) < registers + self.constants.len())
            && decoded.results.iter().all(|place| *place < self.registers)
    }

    /// Passes `state` on to the instruction's targets, and leaves it as it is after it. False if nothing comes after.
    fn step(&self, decoded: &Decoded, state: &mut State, flow: &mut Flow) -> Result<bool, Flaw> {
        let read = |place: &Word| match place.checked_sub(self.registers) {
            Some(id) => Held::of_constant(&self.constants[id as usize]),
            None => state.read(*place),
        };
        let arguments: SmallVec<Held, 8> = decoded.arguments.iter().map(read).collect();
        check_arguments(&arguments, std::iter::repeat(&Sort::Any))?;
        let in_order = match decoded.operation {
            Operation::Jump => true,
            Operation::Done => state.phase == Phase::Ended,
            Operation::NoMatch | Operation::RecordMatch { .. } => state.phase == Phase::Matching,
            Operation::ApplyMatches { .. } => state.phase == Phase::Matching && !state.is_nested,
            _ => state.phase != Phase::Ended,
        };
        in_order.then_some(()).ok_or(Flaw::Order)?;

        let (effect, results): (Effect, SmallVec<Held, 2>) = match decoded.operation {
            Operation::Call(P::RollBack) => {
                let mut ended = state.clone();
                ended.phase = Phase::Ended;
                flow.reach(decoded.targets[0] as usize, &ended)?;
                state.roll_back();
                return Ok(true);
            }
            Operation::Call(primitive) => {
                (effect_of(primitive), call(primitive, &arguments)?.into_iter().collect())
            }
            Operation::Native(_) if self.natives.is_none() && decoded.results.is_empty() => {
                (Effect::Commits, SmallVec::new())
            }
            Operation::Native(function) => {
                let counts = (arguments.len(), decoded.results.len());
                let native = self.natives.and_then(|natives| natives.get(function as usize));
                let native = native
                    .filter(|it| (it.arguments.len(), it.results.len()) == counts)
                    .ok_or(Flaw::Native)?;
                check_arguments(&arguments, &native.arguments)?;
                (native.effect, native.results.iter().copied().map(Held::of_sort).collect())
            }
            Operation::RecordMatch { rewriter, .. } => {
                return flow
                    .reach(rewriter as usize, &State::start(arguments, true))
                    .map(|()| true);
            }
            Operation::ApplyMatches { matcher, .. } => {
                return flow
                    .reach(matcher as usize, &State::start([Held::Is(Sort::Entity)], true))
                    .map(|()| false);
            }
            Operation::Jump | Operation::Switch { .. } | Operation::Done | Operation::NoMatch => {
                return decoded
                    .destinations()
                    .try_for_each(|to| flow.reach(to, state))
                    .map(|()| false);
            }
        };
        if effect != Effect::Reads {
            state.phase = Phase::Building;
        }
        decoded.destinations().try_for_each(|to| flow.reach(to, state))?;
        decoded.results.iter().zip(results).for_each(|(place, held)| state.write(*place, held));
        if effect == Effect::Commits {
            state.phase = Phase::Ended;
        }
        Ok(true)
    }
}

fn check_arguments<'s>(
    arguments: &[Held],
    sorts: impl IntoIterator<Item = &'s Sort>,
) -> Result<(), Flaw> {
    let unsuited = arguments.iter().zip(sorts).position(|(held, sort)| !held.suits(*sort));
    unsuited.map_or(Ok(()), |index| Err(Flaw::Argument(index)))
}

/// Whether its first argument is an op that it changes in place, which only a new one may be.
fn completes_op(primitive: P) -> bool {
    use P::*;
    matches!(
        primitive,
        AddResults
            | InferResults
            | RequireResults
            | AddSuccessors
            | MoveRegions
            | SetField
            | SetAttribute
            | SetOperandSizes
            | SetResultSizes
            | CopyAttributes
    )
}

fn builds_op(primitive: P) -> bool {
    matches!(primitive, P::Build | P::BuildConstant | P::Create)
}

fn effect_of(primitive: P) -> Effect {
    match primitive {
        P::Commit | P::ReplaceRoot | P::ReplaceAndCommit => Effect::Commits,
        P::Replace | P::Erase | P::Fuse | P::FuseAll | P::Join | P::NameLoc => Effect::Builds,
        _ if builds_op(primitive) || completes_op(primitive) => Effect::Builds,
        _ => Effect::Reads,
    }
}

/// Checks the arguments of a primitive, and gives its result.
fn call(primitive: P, arguments: &[Held]) -> Result<Option<Held>, Flaw> {
    let signature = primitive.signature();
    check_arguments(arguments, signature.arguments)?;
    if completes_op(primitive) && arguments[0] != Held::NewOp {
        return Err(Flaw::Argument(0));
    }
    let typed = || arguments.iter().zip(signature.arguments);
    // What all the lists, and all the items put in them, have in common.
    let list = typed().fold(Held::Empty, |list, (held, sort)| match sort {
        Sort::List => list.join(*held),
        Sort::Item => list.join(held.list()),
        _ => list,
    });
    Ok(signature.result.map(|sort| match sort {
        _ if builds_op(primitive) => Held::NewOp,
        Sort::List => list,
        Sort::Item => list.item(),
        Sort::Any => {
            let options = typed().filter(|(_, sort)| **sort == Sort::Any).map(|(held, _)| *held);
            options.reduce(Held::join).unwrap_or(Held::Nothing)
        }
        sort => Held::of_sort(sort),
    }))
}
