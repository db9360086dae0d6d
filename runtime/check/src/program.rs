//! Building a sketch as a function.

use drr::{At, Block, Context, Module, NewOp, Op, OpId, TypeId, ValueId};

use crate::sketch::Sketch;
use crate::typing::Typing;
use crate::values::Datum;

/// A sketch with its types, whose holes can be filled again and again.
pub struct Program<'s> {
    pub sketch: &'s Sketch,
    module: Module,
    ops: Vec<OpId>,
    filling: Vec<Datum>,
}

impl<'s> Program<'s> {
    /// `None` if the ops cannot be built. They need not verify.
    pub fn new(cx: &Context, sketch: &'s Sketch, typing: &Typing) -> Option<Program<'s>> {
        let types = |values: &[usize]| -> Vec<TypeId> {
            values.iter().map(|value| typing.of(sketch.values[*value])).collect()
        };
        let (mut module, inputs) = (Module::new(cx), types(&sketch.arguments));
        let signature = cx.function_type(inputs.iter().copied(), types(&sketch.returned));
        let function = NewOp::named("func.func")
            .attr("sym_name", cx.string_attr("f"))
            .attr("function_type", cx.type_attr(signature));
        let function = module.build(At::End(module.body()?.id()), function.regions(1)).ok()?;
        let block = module.add_block(module.op(function).ok()?.region(0)?.id(), &inputs).ok()?;

        let mut values: Vec<Option<ValueId>> = vec![None; sketch.values.len()];
        for (value, argument) in sketch.arguments.iter().zip(module.block(block).ok()?.arguments())
        {
            values[*value] = Some(argument.id());
        }
        let mut ops = Vec::new();
        for op in &sketch.ops {
            let operands = op.operands.iter().flatten().filter_map(|value| values[*value]);
            let new = op.def.map_or_else(|| NewOp::named(op.name.clone()), NewOp::new);
            let mut new = new.operands(operands).results(types(&op.results));
            if let Some(field) = op.def.and_then(|def| def.operand_segments) {
                let sizes: Vec<i32> = op.operands.iter().map(|group| group.len() as i32).collect();
                new = new.field(field, cx.i32_array(&sizes));
            }
            if let Some(field) = op.def.and_then(|def| def.result_segments) {
                let sizes: Vec<i32> = op.result_sizes.iter().map(|size| *size as i32).collect();
                new = new.field(field, cx.i32_array(&sizes));
            }
            let built = module.build(At::End(block), new).ok()?;
            for (value, result) in op.results.iter().zip(module.op(built).ok()?.results()) {
                values[*value] = Some(result.id());
            }
            ops.push(built);
        }
        let returned = sketch.returned.iter().filter_map(|value| values[*value]);
        module.build(At::End(block), NewOp::named("func.return").operands(returned)).ok()?;
        Some(Program { sketch, module, ops, filling: Vec::new() })
    }

    /// Gives each hole its attribute. Returns the root, if the ops that this changes verify.
    pub fn fill(&mut self, filling: &[Datum]) -> Option<Op<'_>> {
        // After an invalid filling, the next starts afresh.
        let before = std::mem::take(&mut self.filling);
        for (op, &id) in self.sketch.ops.iter().zip(&self.ops) {
            let mut is_changed = before.is_empty();
            for &(ref name, hole) in &op.attributes {
                if before.get(hole) != Some(&filling[hole]) {
                    is_changed = true;
                    match filling[hole] {
                        Some(attr) => self.module.set_attr(id, name, attr).ok()?,
                        None => self.module.remove_attr(id, name).ok()?,
                    }
                }
            }
            if is_changed {
                drr::verify::check_op(self.module.op(id).ok()?).ok()?;
            }
        }
        self.filling = filling.to_vec();
        self.module.op(self.ops[self.sketch.root]).ok()
    }
}

/// A copy of a program whose inputs come from ops, since a guard may tell those from arguments.
pub fn with_opaque_inputs(program: &Module) -> Option<Module> {
    let mut copy = program.clone();
    let block = entry(&copy, 0)?;
    let first = block.first()?.id();
    let inputs: Vec<_> = block.arguments().map(|it| (it.id(), it.ty().id())).collect();
    for (argument, ty) in inputs {
        let input = NewOp::named("check.input").results([ty]);
        let input = copy.build_value(At::Before(first), input).ok()?;
        copy.replace_all_uses_with(argument, input).ok()?;
    }
    Some(copy)
}

/// The entry block of the function at that position of a module.
pub fn entry(module: &Module, position: usize) -> Option<Block<'_>> {
    module.body()?.ops().nth(position)?.region(0)?.entry()
}
