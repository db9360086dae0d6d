//! Running a block of ops on many inputs. What an op's `eval` gives is remembered, since inputs recur.

use drr::def::OpDef;
use drr::eval::{self, Fault};
use drr::{AttrId, Block, Op, TypeId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::liberty::Liberties;
use crate::values::Datum;

pub type Data = SmallVec<Datum, 4>;
/// All that `eval` may read of an op, apart from its inputs.
type Identity = (&'static OpDef, Data, SmallVec<TypeId, 4>);

/// What each op has given for each of its inputs.
#[derive(Default)]
pub struct Memory {
    ids: FxHashMap<Identity, (usize, Liberties)>,
    tables: Vec<FxHashMap<Data, Result<Data, Fault>>>,
}

/// Why a run has no results.
#[derive(Clone, Copy)]
pub enum Stop<'m> {
    Undefined,
    Unknown(Op<'m>),
}

struct Step<'m> {
    op: Op<'m>,
    table: usize,
    liberties: Liberties,
    operands: SmallVec<usize, 4>,
    first_result: usize,
}

/// The block of a function, ready to run.
pub struct Tape<'m> {
    steps: Vec<Step<'m>>,
    /// The arguments, and then each result.
    registers: Vec<Datum>,
    returned: SmallVec<usize, 4>,
    /// Those that any of its ops has.
    pub liberties: Liberties,
    /// Those that all have.
    pub shared: Liberties,
}

impl<'m> Tape<'m> {
    /// # Errors
    /// The first op that cannot be run.
    pub fn new(block: Block<'m>, memory: &mut Memory) -> Result<Tape<'m>, Op<'m>> {
        let mut values: Vec<_> = block.arguments().map(Value::id).collect();
        let (mut steps, mut registers) = (Vec::new(), vec![None; values.len()]);
        let (mut returned, mut liberties) = (SmallVec::new(), Liberties::default());
        let mut shared = Liberties::ALL;
        for op in block.ops() {
            let register = |value: Value<'_>| values.iter().rposition(|it| *it == value.id());
            let operands = op.operands().map(register).collect::<Option<_>>().ok_or(op)?;
            let def = op.def().filter(|def| def.regions.is_empty() && def.successors.is_empty());
            let def = def.ok_or(op)?;
            let constant = def.constant.and_then(|field| op.field(field)).map(|it| it.id());
            if def.terminator {
                returned = operands;
            } else if constant.is_none() {
                def.eval.ok_or(op)?;
                let (table, own) = memory.table(def, op);
                (liberties, shared) = (liberties.and(own), shared.among(own));
                steps.push(Step {
                    op,
                    table,
                    liberties: own,
                    operands,
                    first_result: values.len(),
                });
            }
            values.extend(op.results().map(Value::id));
            registers.resize(values.len(), constant);
        }
        Ok(Tape { steps, registers, returned, liberties, shared })
    }

    /// The values that the block's terminator gets.
    pub fn run(&mut self, inputs: &[Datum], memory: &mut Memory) -> Result<Data, Stop<'m>> {
        self.registers[..inputs.len()].copy_from_slice(inputs);
        for step in &self.steps {
            let operands: Data = step.operands.iter().map(|at| self.registers[*at]).collect();
            let entry = memory.tables[step.table].entry(operands);
            match entry.or_insert_with_key(|operands| evaluate(step.op, operands)) {
                Ok(results) => {
                    self.registers[step.first_result..][..results.len()].copy_from_slice(results);
                }
                Err(Fault::Undefined) => return Err(Stop::Undefined),
                Err(_) => return Err(Stop::Unknown(step.op)),
            }
        }
        Ok(self.returned.iter().map(|at| self.registers[*at]).collect())
    }

    /// Those that an op has although, in `before`, neither `root` nor any op of its kind did.
    pub fn moved_liberties(&self, before: &Tape<'m>, root: Op<'m>) -> Liberties {
        let moved = |step: &Step<'m>| {
            let sources =
                before.steps.iter().filter(|it| it.op == root || it.op.kind() == step.op.kind());
            sources.fold(step.liberties, |left, source| left.without(source.liberties))
        };
        self.steps.iter().map(moved).fold(Liberties::default(), Liberties::and)
    }

    /// The values of its last run, or of its constants if it has not run yet.
    pub fn held(&self) -> impl Iterator<Item = AttrId> {
        self.registers.iter().copied().flatten()
    }
}

impl Memory {
    fn table(&mut self, def: &'static OpDef, op: Op<'_>) -> (usize, Liberties) {
        let fields = (0..def.fields.len()).map(|index| op.field(index)).chain([op.attributes()]);
        let fields = fields.map(|field| field.map(AttrId::from)).collect();
        let types = op.operands().chain(op.results()).map(|value| value.ty().id()).collect();
        *self.ids.entry((def, fields, types)).or_insert_with(|| {
            self.tables.push(FxHashMap::default());
            (self.tables.len() - 1, Liberties::of(op))
        })
    }
}

pub fn evaluate(op: Op<'_>, operands: &[Datum]) -> Result<Data, Fault> {
    let to_eval = |datum: &Datum| {
        datum.map_or(eval::Datum::Poison, |attr| eval::Datum::Constant(op.context().attr(attr)))
    };
    let from_eval = |datum| match datum {
        eval::Datum::Constant(attr) => Some(attr.id()),
        eval::Datum::Poison => None,
    };
    let inputs: SmallVec<_, 4> = operands.iter().map(to_eval).collect();
    Ok(eval::evaluate(op, &inputs)?.into_iter().map(from_eval).collect())
}
