//! A rule as a straight list of steps on registers.
//!
//! A step that fails goes back to the latest *choice* before it, which moves on to its next option and runs the steps
//! after it again; when no choice is left, the rule does not match. The steps of an alternative stay in line, each
//! switched on by the choice that selects it. So operand orders and alternatives copy nothing, and a plan is as long
//! as its rule.

mod matching;
mod rewriting;
mod roots;

use smallvec::SmallVec;

use crate::Word;
use crate::pattern::{ConstId, Mark, NativeCall, Rule, Sort, Var};
use crate::primitive::Primitive;

/// A register. There is no limit on their number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u32);

impl Reg {
    /// Holds the op at which matching starts.
    pub const ROOT: Reg = Reg(0);
}

/// What a step reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    /// A register.
    Reg(Reg),
    /// A constant of the set, once linked.
    Const(ConstId),
    /// That very word.
    Word(Word),
}

impl Arg {
    /// The word for something that is absent.
    pub const NONE: Arg = Arg::Word(crate::NONE);
}

/// The arguments of a step.
pub type Args = SmallVec<Arg, 4>;

/// What a choice's register holds while the alternative that it is in is not selected. It has no next option.
pub const SKIPPED: Word = Word::MAX;

/// What a step does.
#[derive(Clone, Debug, PartialEq)]
pub enum Does {
    /// Calls a primitive, and puts its result, if it has one, in the register.
    Call(Primitive, Args, Option<Reg>),
    /// Calls the front end's code of that number, and puts its results in the registers.
    Native(u32, Args, Vec<Reg>),
    /// A choice: the register starts at `first`, and each time a later step fails becomes `next(register, limit)`.
    #[expect(missing_docs, reason = "described above")]
    Choose { choice: Reg, first: Arg, next: Primitive, limit: Arg },
}

/// One step of a plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The step is skipped unless that register holds that option.
    pub when: Option<(Reg, Word)>,
    /// What it does.
    pub does: Does,
    /// That of the nearest [`Pat::At`](crate::pattern::Pat::At) around the pattern that it comes from.
    pub mark: Mark,
}

impl Step {
    /// The registers that it reads.
    pub fn reads(&self) -> impl Iterator<Item = Reg> {
        let args = match &self.does {
            Does::Call(_, args, _) | Does::Native(_, args, _) => args.clone(),
            Does::Choose { first, limit, .. } => Args::from(&[*first, *limit]),
        };
        let registers = args
            .into_iter()
            .filter_map(|arg| if let Arg::Reg(reg) = arg { Some(reg) } else { None });
        registers.chain(self.when.map(|(choice, _)| choice))
    }

    /// The registers that it writes.
    pub fn writes(&self) -> &[Reg] {
        match &self.does {
            Does::Call(_, _, result) => result.as_slice(),
            Does::Native(_, _, results) => results,
            Does::Choose { choice, .. } => std::slice::from_ref(choice),
        }
    }
}

/// The steps of one rule.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// Steps that only read the IR.
    pub matching: Vec<Step>,
    /// Native conditions, then steps that build, then the commit. It has no choices. If one of these fails, the
    /// rewrite is rolled back and matching goes on.
    pub rewriting: Vec<Step>,
}

/// Why a rule has no plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlanError {
    /// The root at that position shares no value with the others.
    Disconnected(usize),
    /// A name is read before anything binds it.
    Unbound(Var),
}

impl Plan {
    /// Plans a rule.
    ///
    /// # Errors
    /// If its roots are not joined, or it reads a name that it does not bind.
    pub fn new(rule: &Rule) -> Result<Plan, PlanError> {
        let mut planner = Planner {
            rule,
            steps: Vec::new(),
            registers: 1,
            bound: vec![None; rule.vars.len()],
            when: None,
            mark: Mark::default(),
            matched: Vec::new(),
            conditions: Vec::new(),
        };
        planner.match_roots()?;
        let matching = std::mem::take(&mut planner.steps);
        planner.rewrite()?;
        Ok(Plan { matching, rewriting: planner.steps })
    }

    /// The registers that rewriting takes over from matching, in order.
    pub fn handed_over(&self) -> Vec<Reg> {
        let own: rustc_hash::FxHashSet<Reg> =
            self.rewriting.iter().flat_map(Step::writes).copied().collect();
        let mut read: Vec<Reg> =
            self.rewriting.iter().flat_map(Step::reads).filter(|reg| !own.contains(reg)).collect();
        read.sort_unstable();
        read.dedup();
        read
    }

    /// This plan with all of its rewriting done by one native function, which takes [`Plan::handed_over`].
    #[must_use]
    pub fn with_native_rewriting(&self, function: u32) -> Plan {
        let args = self.handed_over().into_iter().map(Arg::Reg).collect();
        let call = Step {
            when: None,
            does: Does::Native(function, args, Vec::new()),
            mark: Mark::default(),
        };
        Plan { matching: self.matching.clone(), rewriting: vec![call] }
    }
}

type When = Option<(Reg, Word)>;

struct Planner<'r> {
    rule: &'r Rule,
    steps: Vec<Step>,
    registers: u32,
    bound: Vec<Option<Arg>>,
    /// The alternative that is being planned.
    when: When,
    mark: Mark,
    /// Every matched op, for the default location.
    matched: Vec<(When, Arg)>,
    conditions: Vec<(When, &'r NativeCall)>,
}

impl Planner<'_> {
    fn register(&mut self) -> Reg {
        self.registers += 1;
        Reg(self.registers - 1)
    }

    fn push(&mut self, does: Does) {
        self.steps.push(Step { when: self.when, does, mark: self.mark });
    }

    /// Calls a primitive that has a result.
    fn get(&mut self, primitive: Primitive, args: &[Arg]) -> Arg {
        let result = self.register();
        self.push(Does::Call(primitive, args.into(), Some(result)));
        Arg::Reg(result)
    }

    /// Calls a primitive that has none.
    fn call(&mut self, primitive: Primitive, args: &[Arg]) {
        self.push(Does::Call(primitive, args.into(), None));
    }

    /// A choice among the numbers below `count`, which must not be zero.
    fn choose(&mut self, count: Arg) -> Reg {
        let choice = self.register();
        self.push(Does::Choose {
            choice,
            first: Arg::Word(0),
            next: Primitive::NextChoice,
            limit: count,
        });
        choice
    }

    fn read(&self, var: Var) -> Result<Arg, PlanError> {
        self.bound[var.0 as usize].ok_or(PlanError::Unbound(var))
    }

    fn bind(&mut self, var: Var, to: Arg) {
        match self.bound[var.0 as usize] {
            Some(earlier) => self.same(self.rule.sort(var), earlier, to),
            None => self.bound[var.0 as usize] = Some(to),
        }
    }

    fn same(&mut self, sort: Sort, left: Arg, right: Arg) {
        if left != right {
            self.call(
                if sort.item().is_some() { Primitive::ListsEqual } else { Primitive::Equal },
                &[left, right],
            );
        }
    }
}

/// An `i128` as primitives take it.
pub fn int_words(value: i128) -> [Word; 4] {
    [0, 32, 64, 96].map(|shift| (value >> shift) as Word)
}

/// An `f64` as primitives take it.
pub fn float_words(value: f64) -> [Word; 2] {
    [0, 32].map(|shift| (value.to_bits() >> shift) as Word)
}

fn with_int(subject: Arg, value: i128) -> Args {
    std::iter::once(subject).chain(int_words(value).map(Arg::Word)).collect()
}

fn with_float(subject: Arg, value: f64) -> Args {
    std::iter::once(subject).chain(float_words(value).map(Arg::Word)).collect()
}
