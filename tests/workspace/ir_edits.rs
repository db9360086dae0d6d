//! Random edits do to a module what they do to a plain model of it, and keep every link right.

use std::collections::{HashMap, HashSet};

use drr::{
    At, BlockId, Context, IrError, Mapping, Module, NewOp, Op, OpId, RegionId, TypeId, ValueId,
};
use fastrand::Rng;

#[derive(Clone, Debug, Default, PartialEq)]
struct ModelOp {
    operands: Vec<ValueId>,
    successors: Vec<BlockId>,
    results: Vec<ValueId>,
    regions: Vec<RegionId>,
}

/// Only the links from holders and users. Those that lead back follow from them.
#[derive(Clone, Debug, Default, PartialEq)]
struct Model {
    ops: HashMap<OpId, ModelOp>,
    blocks: HashMap<BlockId, Vec<OpId>>,
    arguments: HashMap<BlockId, Vec<ValueId>>,
    regions: HashMap<RegionId, Vec<BlockId>>,
}

impl Model {
    /// Adds `root` and all inside it, and checks the links that lead back up.
    fn read(&mut self, root: Op<'_>) {
        for op in root.walk() {
            let entry = ModelOp {
                operands: op.operands().map(Into::into).collect(),
                successors: op.successors().map(Into::into).collect(),
                results: op.results().map(Into::into).collect(),
                regions: op.regions().map(Into::into).collect(),
            };
            self.ops.insert(op.id(), entry);
            assert!(
                op.results()
                    .enumerate()
                    .all(|(at, it)| it.index() == at && it.defining_op() == Some(op))
            );
            assert!(op.regions().enumerate().all(|(at, it)| it.index() == at && it.op() == op));
            for region in op.regions() {
                self.regions.insert(region.id(), region.blocks().map(Into::into).collect());
                for block in region.blocks() {
                    assert_eq!(block.region(), region);
                    assert!(block.ops().all(|op| op.block() == Some(block)));
                    assert!(
                        block
                            .arguments()
                            .enumerate()
                            .all(|(at, it)| it.index() == at && it.block() == block)
                    );
                    let backwards: Vec<_> =
                        std::iter::successors(block.last(), |op| op.previous()).collect();
                    assert!(block.ops().eq(backwards.into_iter().rev()));
                    self.blocks.insert(block.id(), block.ops().map(Into::into).collect());
                    self.arguments.insert(block.id(), block.arguments().map(Into::into).collect());
                }
            }
        }
    }

    fn check(&self, module: &Module) {
        let mut found = Model::default();
        found.read(module.root());
        assert_eq!(found, *self);
        let (mut uses, mut branches) =
            (HashMap::<_, HashSet<_>>::new(), HashMap::<_, usize>::new());
        for (id, op) in &self.ops {
            op.operands
                .iter()
                .enumerate()
                .for_each(|(at, it)| _ = uses.entry(*it).or_default().insert((*id, at)));
            op.successors.iter().for_each(|it| *branches.entry(*it).or_default() += 1);
        }
        for id in
            self.ops.values().flat_map(|op| &op.results).chain(self.arguments.values().flatten())
        {
            let (value, expected) =
                (module.value(*id).unwrap(), uses.remove(id).unwrap_or_default());
            assert_eq!(
                value.uses().map(|it| (it.op().id(), it.index())).collect::<HashSet<_>>(),
                expected
            );
            assert_eq!(
                (value.uses().count(), value.has_one_use()),
                (expected.len(), expected.len() == 1)
            );
        }
        for id in self.blocks.keys() {
            assert_eq!(
                module.block(*id).unwrap().predecessors().count(),
                branches.remove(id).unwrap_or(0)
            );
        }
        assert!(uses.is_empty() && branches.is_empty(), "something that was erased is still used");
    }

    fn place(&self, op: OpId) -> (BlockId, usize) {
        self.blocks
            .iter()
            .find_map(|(block, ops)| Some((*block, ops.iter().position(|it| *it == op)?)))
            .unwrap()
    }

    fn insert(&mut self, op: OpId, at: At) {
        let (block, index) = match at {
            At::Before(other) => self.place(other),
            At::After(other) => (self.place(other).0, self.place(other).1 + 1),
            At::Start(block) => (block, 0),
            At::End(block) => (block, self.blocks[&block].len()),
        };
        self.blocks.get_mut(&block).unwrap().insert(index, op);
    }

    fn unlink(&mut self, op: OpId) {
        self.blocks.values_mut().for_each(|ops| ops.retain(|it| *it != op));
    }

    fn unlink_block(&mut self, block: BlockId) {
        self.regions.values_mut().for_each(|blocks| blocks.retain(|it| *it != block));
    }

    fn erase(&mut self, op: OpId) {
        self.unlink(op);
        for region in self.ops.remove(&op).unwrap().regions {
            self.regions
                .remove(&region)
                .unwrap()
                .into_iter()
                .for_each(|block| self.erase_block(block));
        }
    }

    fn erase_block(&mut self, block: BlockId) {
        self.unlink_block(block);
        self.arguments.remove(&block);
        self.blocks.remove(&block).unwrap().into_iter().for_each(|op| self.erase(op));
    }

    fn op(&mut self, op: OpId) -> &mut ModelOp {
        self.ops.get_mut(&op).unwrap()
    }
}

/// Picks handles, mostly from one function, and now and then from anywhere.
pub struct Picker {
    pub rng: Rng,
    ops: Vec<OpId>,
    values: Vec<ValueId>,
    blocks: Vec<BlockId>,
    regions: Vec<RegionId>,
}

impl Picker {
    pub fn new(mut rng: Rng, module: &Module, home: Op<'_>) -> Picker {
        let strays: Vec<Op<'_>> = module.walk().filter(|_| rng.u8(..30) == 0).collect();
        let ops = || home.walk().chain(strays.iter().copied());
        let blocks = || ops().flat_map(Op::regions).flat_map(|it| it.blocks());
        Picker {
            rng,
            ops: ops().skip(1).map(Into::into).collect(),
            values: ops()
                .flat_map(Op::results)
                .chain(blocks().flat_map(|it| it.arguments()))
                .map(Into::into)
                .collect(),
            blocks: blocks().map(Into::into).collect(),
            regions: ops().flat_map(Op::regions).map(Into::into).collect(),
        }
    }

    pub fn op(&mut self) -> Option<OpId> {
        self.rng.choice(&self.ops).copied()
    }

    pub fn value(&mut self) -> Option<ValueId> {
        self.rng.choice(&self.values).copied()
    }

    pub fn values(&mut self, most: usize) -> Vec<ValueId> {
        (0..self.rng.usize(..=most)).filter_map(|_| self.value()).collect()
    }

    pub fn block(&mut self) -> Option<BlockId> {
        self.rng.choice(&self.blocks).copied()
    }

    pub fn region(&mut self) -> Option<RegionId> {
        self.rng.choice(&self.regions).copied()
    }

    pub fn at(&mut self) -> Option<At> {
        match self.rng.u8(..4) {
            0 => self.op().map(At::Before),
            1 => self.op().map(At::After),
            2 => self.block().map(At::Start),
            _ => self.block().map(At::End),
        }
    }
}

const KINDS_OF_EDIT: usize = 16;

/// Makes one edit to both. The model changes only once the module has accepted it.
fn edit(
    kind: usize,
    module: &mut Module,
    model: &mut Model,
    pick: &mut Picker,
) -> Option<Result<(), IrError>> {
    Some(match kind {
        0..3 => {
            let (at, operands) = (pick.at()?, pick.values(8));
            let successors = Vec::from_iter(pick.block().filter(|_| pick.rng.u8(..4) == 0));
            let new =
                NewOp::named("u.op").operands(operands.clone()).successors(successors.clone());
            let new = new
                .results(vec![TypeId::I32; pick.rng.usize(..4)])
                .regions(pick.rng.usize(..5).saturating_sub(2));
            module.build(at, new).map(|op| {
                model.read(module.op(op).unwrap());
                model.insert(op, at);
                (model.op(op).operands, model.op(op).successors) = (operands, successors);
            })
        }
        3 => {
            let op = pick.op()?;
            module
                .erase_op(op)
                .map(|()| model.erase(op))
                .inspect(|()| assert!(module.op(op).is_err()))
        }
        4 => {
            let (op, at) = (pick.op()?, pick.at()?);
            module.move_op(op, at).map(|()| {
                if at != At::Before(op) && at != At::After(op) {
                    model.unlink(op);
                    model.insert(op, at);
                }
            })
        }
        5 => {
            // Any op of any function, with what it uses from outside redirected.
            let all: Vec<Op<'_>> = module.walk().filter(|op| op.walk().count() < 12).collect();
            let (op, at, mut mapping) = (pick.rng.choice(all)?, pick.at()?, Mapping::default());
            for value in op.walk().flat_map(Op::operands) {
                mapping.map_value(value.id(), pick.value()?);
            }
            let originals: Vec<OpId> = op.walk().map(Op::id).collect();
            module.clone_op(originals[0], at, &mut mapping).map(|copy| {
                model.read(module.op(copy).unwrap());
                model.insert(copy, at);
                assert_eq!(module.op(copy).unwrap().walk().count(), originals.len());
                for (copy, original) in module.op(copy).unwrap().walk().zip(originals) {
                    let mut mapped = model.op(original).clone();
                    mapped
                        .operands
                        .iter_mut()
                        .chain(&mut mapped.results)
                        .for_each(|it| *it = mapping.value(*it));
                    mapped.successors.iter_mut().for_each(|it| *it = mapping.block(*it));
                    *model.op(copy.id()) =
                        ModelOp { regions: model.op(copy.id()).regions.clone(), ..mapped };
                }
            })
        }
        6 => {
            let (op, values) = (pick.op()?, pick.values(10));
            module.set_operands(op, &values).map(|()| model.op(op).operands = values)
        }
        7 => {
            let (op, index, value) = (pick.op()?, pick.rng.usize(..8), pick.value()?);
            module.set_operand(op, index, value).map(|()| model.op(op).operands[index] = value)
        }
        8 => {
            let (old, new) = (pick.value()?, pick.value()?);
            let operands = model.ops.values_mut().flat_map(|op| &mut op.operands);
            module
                .replace_all_uses_with(old, new)
                .map(|()| operands.filter(|it| **it == old).for_each(|it| *it = new))
        }
        9 => {
            let op = pick.op()?;
            module.split_block(op).map(|new| {
                let (old, index) = model.place(op);
                let tail = model.blocks.get_mut(&old).unwrap().split_off(index);
                model.blocks.insert(new, tail);
                model.arguments.insert(new, Vec::new());
                let blocks =
                    model.regions.values_mut().find(|blocks| blocks.contains(&old)).unwrap();
                blocks.insert(blocks.iter().position(|it| *it == old).unwrap() + 1, new);
            })
        }
        10 => {
            let block = pick.block()?;
            module.erase_block(block).map(|()| model.erase_block(block))
        }
        11 => {
            let region = pick.region()?;
            module.add_block(region, &[]).map(|block| {
                model.regions.get_mut(&region).unwrap().push(block);
                model.blocks.insert(block, Vec::new());
                model.arguments.insert(
                    block,
                    (0..3).map(|_| module.add_argument(block, TypeId::I1).unwrap()).collect(),
                );
            })
        }
        12 => {
            let (a, b) = (pick.region()?, pick.region()?);
            let regions = model
                .ops
                .values_mut()
                .flat_map(|op| &mut op.regions)
                .filter(|it| [a, b].contains(it));
            module
                .exchange_regions(a, b)
                .map(|()| regions.for_each(|it| *it = if *it == a { b } else { a }))
        }
        13 => {
            let (block, region) = (pick.block()?, pick.region()?);
            module.move_block(block, region).map(|()| {
                model.unlink_block(block);
                model.regions.get_mut(&region).unwrap().push(block);
            })
        }
        14 => {
            let value = pick.value()?;
            module.erase_argument(value).map(|()| {
                model.arguments.values_mut().for_each(|all| all.retain(|it| *it != value))
            })
        }
        _ => {
            let (op, block) = (pick.op()?, pick.block()?);
            module.set_successor(op, 0, block).map(|()| model.op(op).successors[0] = block)
        }
    })
}

#[test]
fn random_edits_keep_all_links_right() {
    let cx = Context::new().with(drr_dialects::func::Dialect);
    let text = "func.func @f(%a: i32) { return }  func.func @g(%a: i32, %b: i32) { return }  %0 = \"u.op\"() : () -> i1";
    let mut accepted = [0; KINDS_OF_EDIT];
    for seed in 0..40 {
        let (mut module, mut model, mut rng) =
            (Module::parse(&cx, text).unwrap(), Model::default(), Rng::with_seed(seed));
        model.read(module.root());
        for _ in 0..200 {
            let homes: Vec<Op<'_>> =
                module.walk().filter(|op| op.def().is_some_and(|def| def.isolated)).collect();
            let (home, kind) = (rng.choice(homes).unwrap(), rng.usize(..KINDS_OF_EDIT));
            let mut pick = Picker::new(rng.fork(), &module, home);
            accepted[kind] +=
                usize::from(edit(kind, &mut module, &mut model, &mut pick) == Some(Ok(())));
            model.check(&module);
        }
    }
    assert!(accepted.iter().all(|count| *count >= 10), "{accepted:?}");
}
