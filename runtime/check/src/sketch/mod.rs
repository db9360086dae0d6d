//! The outlines of programs to try a rule on.

mod given;
mod pattern;

use drr::def::{GroupDef, OpDef, TypeRule};
use drr::{AttrId, Context, Type, TypeId};

use crate::typing::{Slot, Slots};

pub use given::around;
pub use pattern::{Drawn, from_pattern, from_root};

/// A program whose types, and the attributes that are left open, are yet to be chosen.
#[derive(Default)]
pub struct Sketch {
    /// Each comes after those whose results it uses. The rule starts at `root`.
    pub ops: Vec<Op>,
    pub root: usize,
    /// The type of each value.
    pub values: Vec<Slot>,
    pub arguments: Vec<usize>,
    pub returned: Vec<usize>,
    pub holes: Vec<Hole>,
    pub slots: Slots,
    /// The addresses of the alternatives that it follows.
    pub alternatives: Vec<usize>,
    /// It differs from another in what seldom matters, such as the order of commutative operands.
    pub is_variation: bool,
}

pub struct Op {
    pub name: String,
    pub def: Option<&'static OpDef>,
    /// By group.
    pub operands: Vec<Vec<usize>>,
    pub results: Vec<usize>,
    /// How many results each declared group has.
    pub result_sizes: Vec<usize>,
    /// Names, each with its hole.
    pub attributes: Vec<(String, usize)>,
}

/// An attribute to choose.
#[derive(Clone, Default)]
pub struct Hole {
    /// The field that it must suit.
    pub field: Option<(&'static OpDef, usize)>,
    /// For the value of a constant, its type.
    pub ty: Option<Slot>,
    /// Whether it must be there, or must not.
    pub present: Option<bool>,
    pub fixed: Option<Fixed>,
    /// A value that is known to suit it.
    pub example: Option<AttrId>,
}

#[derive(Clone, Copy)]
pub enum Fixed {
    Attr(AttrId),
    Int(i128),
    Float(f64),
}

impl Sketch {
    /// The name of the first op that cannot be run.
    pub fn without_eval(&self) -> Option<&str> {
        let runs = |def: &OpDef| def.eval.is_some() || def.constant.is_some();
        self.ops.iter().find(|op| !op.def.is_some_and(runs)).map(|op| op.name.as_str())
    }

    fn new_value(&mut self, ty: Slot) -> usize {
        self.values.push(ty);
        self.values.len() - 1
    }

    fn new_argument(&mut self) -> usize {
        let ty = self.slots.fresh();
        let value = self.new_value(ty);
        self.arguments.push(value);
        value
    }

    fn new_hole(&mut self, hole: Hole) -> usize {
        self.holes.push(hole);
        self.holes.len() - 1
    }

    /// A hole for a field, unless that holds the sizes of groups.
    fn field_hole(&mut self, def: &'static OpDef, index: usize) -> Option<Hole> {
        if [def.operand_segments, def.result_segments].contains(&Some(index)) {
            return None;
        }
        let ty = (def.constant == Some(index)).then(|| self.slots.fresh());
        Some(Hole { field: Some((def, index)), ty, ..Hole::default() })
    }

    /// Appends an op. Its values get the types that its signature asks for.
    fn add_declared(
        &mut self,
        cx: &Context,
        def: &'static OpDef,
        operands: Vec<Vec<usize>>,
        result_sizes: Vec<usize>,
        attributes: Vec<(String, usize)>,
    ) -> usize {
        let params: Vec<Slot> =
            def.params.iter().map(|bound| self.slots.meeting(cx, bound)).collect();
        let hole_of = |field: usize| {
            attributes.iter().find(|(name, _)| name == def.fields[field].name).map(|it| it.1)
        };
        let slot_of = |sketch: &mut Sketch, group: &GroupDef| match group.ty {
            TypeRule::In(ref set) => sketch.slots.meeting(cx, set),
            TypeRule::Param(index) => params[index],
            TypeRule::ElementOf(index) => {
                sketch.slots.derived(params[index], |ty| ty.element_type())
            }
            TypeRule::BoolLike(index) => sketch.slots.derived(params[index], bool_like),
            TypeRule::TypeOf(field) => match hole_of(field) {
                Some(hole) => *sketch.holes[hole].ty.get_or_insert_with(|| sketch.slots.fresh()),
                None => sketch.slots.fresh(),
            },
        };
        for (group, values) in def.operands.iter().zip(&operands) {
            for value in values {
                let slot = slot_of(self, group);
                self.slots.unify(slot, self.values[*value]);
            }
        }
        let mut results = Vec::new();
        let groups = def.results.iter().zip(&result_sizes);
        for group in groups.flat_map(|(group, size)| std::iter::repeat_n(group, *size)) {
            let slot = slot_of(self, group);
            if let Some(ty) = def.constant.and_then(hole_of).and_then(|hole| self.holes[hole].ty) {
                self.slots.unify(slot, ty);
            }
            results.push(self.new_value(slot));
        }
        let name = def.name.to_owned();
        self.ops.push(Op { name, def: Some(def), operands, results, result_sizes, attributes });
        self.ops.len() - 1
    }
}

/// Whether a sketch can hold such an op.
fn is_flat(def: &OpDef) -> bool {
    def.regions.is_empty() && def.successors.is_empty()
}

fn bool_like(ty: Type<'_>) -> Type<'_> {
    ty.with_element(TypeId::I1)
}
