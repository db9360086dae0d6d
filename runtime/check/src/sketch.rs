//! Turning a rule's pattern into the outlines of programs that it may match.

use drr::def::{Arity, GroupDef, OpDef, TypeRule};
use drr::rewrite::Constant;
use drr::{AttrId, Context, Type, TypeId};
use drr_compiler::pattern::{Action, AttrKey, ConstId, OpPat, Part, Pat, Rule, Var};
use drr_dialects::arith;

use crate::choices::Choices;
use crate::typing::{Slot, Slots};

/// The most items that a variadic group gets beyond those that the pattern names.
const MOST_OTHERS: usize = 3;

/// A program whose types, and the attributes that the pattern leaves open, are yet to be chosen.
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
    pub def: &'static OpDef,
    /// By group.
    pub operands: Vec<Vec<usize>>,
    pub results: Vec<usize>,
    /// Names, each with its hole.
    pub attributes: Vec<(&'static str, usize)>,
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
}

#[derive(Clone, Copy)]
pub enum Fixed {
    Attr(AttrId),
    Int(i128),
    Float(f64),
}

/// What a name stands for.
#[derive(Clone)]
enum Bound {
    Op(usize),
    Values(Vec<usize>),
    Hole(usize),
    Type(Slot),
}

/// Why there is no sketch, as a report puts it.
pub type Obstacle = String;
type Drawn<T> = Result<T, Obstacle>;

struct Artist<'a> {
    cx: &'a Context,
    constants: &'static [Constant],
    rule: &'a Rule,
    choices: &'a mut Choices,
    sketch: Sketch,
    bound: Vec<Option<Bound>>,
    /// That of the dialect being drawn.
    constant_op: &'static OpDef,
}

/// The sketch that `choices` select.
pub fn draw(
    cx: &Context,
    constants: &'static [Constant],
    rule: &Rule,
    choices: &mut Choices,
) -> Drawn<Sketch> {
    let (bound, constant_op) = (vec![None; rule.vars.len()], arith::Constant::DEF);
    let mut artist =
        Artist { cx, constants, rule, choices, sketch: Sketch::default(), bound, constant_op };
    let mut observed = Vec::new();
    for root in &rule.roots {
        let parts = artist.conjuncts(root);
        observed.push(artist.op(&parts)?);
    }
    artist.sketch.root = observed.first().copied().unwrap_or_default();
    for action in &rule.actions {
        if let Action::Replace(var, _) = action
            && let Some(Bound::Op(op)) = artist.bound[var.0 as usize]
            && !observed.contains(&op)
        {
            observed.push(op);
        }
    }
    for op in observed {
        // Rules may apply only where some results are unused.
        let results = artist.sketch.ops[op].results.clone();
        let can_skip = results.len() > 1;
        let used = results.into_iter().filter(|_| !can_skip || artist.choices.pick(2) == 0);
        artist.sketch.returned.extend(used);
    }
    Ok(artist.sketch)
}

impl Artist<'_> {
    /// The patterns that must all hold, with one alternative chosen wherever there are several.
    fn conjuncts<'p>(&mut self, pat: &'p Pat) -> Vec<&'p Pat> {
        match pat {
            Pat::Any | Pat::Where(_) => Vec::new(),
            Pat::All(parts) => parts.iter().flat_map(|part| self.conjuncts(part)).collect(),
            Pat::Or(options) => {
                let option = options.get(self.choices.pick(options.len()));
                self.sketch.alternatives.extend(option.map(|it| std::ptr::from_ref(it).addr()));
                option.map(|option| self.conjuncts(option)).unwrap_or_default()
            }
            other => vec![other],
        }
    }

    fn earlier(&self, parts: &[&Pat]) -> Option<Bound> {
        names(parts).find_map(|var| self.bound[var.0 as usize].clone())
    }

    fn bind(&mut self, parts: &[&Pat], to: &Bound) {
        names(parts).for_each(|var| _ = self.bound[var.0 as usize].get_or_insert(to.clone()));
    }

    fn constant(&self, id: ConstId) -> Option<Constant> {
        self.constants.get(id.0 as usize).copied()
    }

    fn new_value(&mut self, ty: Slot) -> usize {
        self.sketch.values.push(ty);
        self.sketch.values.len() - 1
    }

    fn new_hole(&mut self, hole: Hole) -> usize {
        self.sketch.holes.push(hole);
        self.sketch.holes.len() - 1
    }

    fn op(&mut self, parts: &[&Pat]) -> Drawn<usize> {
        let shape =
            parts.iter().find_map(|pat| if let Pat::Op(op) = pat { Some(op) } else { None });
        let op = match (self.earlier(parts), shape) {
            (Some(Bound::Op(op)), _) => op,
            (_, Some(shape)) => self.declared(shape)?,
            _ => self.constant_op(&[]),
        };
        self.bind(parts, &Bound::Op(op));
        for pat in parts {
            let Pat::Results(part, inner) = pat else { continue };
            let (results, inner) = (self.results(op, *part), self.conjuncts(inner));
            self.constrain(&inner, &results);
            for pat in inner {
                if let (Pat::Constant(value), [(_, hole), ..]) =
                    (pat, &self.sketch.ops[op].attributes[..])
                {
                    let (hole, parts) = (*hole, self.conjuncts(value));
                    self.narrow(hole, &parts);
                }
            }
        }
        Ok(op)
    }

    fn results(&self, op: usize, part: Part) -> Vec<usize> {
        let Op { def, results, .. } = &self.sketch.ops[op];
        match group_of(def.results, part) {
            Some(group) => results.get(group).copied().into_iter().collect(),
            None => results.clone(),
        }
    }

    fn declared(&mut self, pat: &OpPat) -> Drawn<usize> {
        let def = match pat.name.and_then(|name| self.constant(name)) {
            Some(Constant::Op(def)) if def.eval.is_some() || def.constant.is_some() => def,
            Some(Constant::Op(def)) => return Err(format!("`{}` has no `eval`", def.name)),
            Some(Constant::Undeclared(name)) => {
                return Err(format!("`{}` has no `eval`", name.escape_debug()));
            }
            _ => return Err("its pattern does not name an op".to_owned()),
        };
        if !def.regions.is_empty() || !def.successors.is_empty() {
            return Err(format!("`{}` has regions or successors", def.name));
        }
        let operands = self.operands(def, pat)?;

        let mut attributes = Vec::new();
        for (index, field) in def.fields.iter().enumerate() {
            if ![def.operand_segments, def.result_segments].contains(&Some(index)) {
                let key = AttrKey::Field(index as u32);
                let given = pat.attributes.iter().find(|(other, _)| *other == key);
                let parts = self.conjuncts(given.map_or(&Pat::Any, |(_, pat)| pat));
                let ty = (def.constant == Some(index)).then(|| self.sketch.slots.fresh());
                let hole = Hole { field: Some((def, index)), ty, ..Hole::default() };
                attributes.push((field.name, self.attribute(&parts, hole)));
            }
        }
        for (key, inner) in &pat.attributes {
            if let AttrKey::Named(name) = key
                && let Some(Constant::String(name)) = self.constant(*name)
            {
                let parts = self.conjuncts(inner);
                attributes.push((name, self.attribute(&parts, Hole::default())));
            }
        }
        Ok(self.add_op(Op { def, operands, results: Vec::new(), attributes }))
    }

    fn operands(&mut self, def: &'static OpDef, pat: &OpPat) -> Drawn<Vec<Vec<usize>>> {
        let mut groups = vec![Vec::new(); def.operands.len()];
        for (part, inner) in &pat.operands {
            self.constant_op = def.dialect.constants.unwrap_or(self.constant_op);
            let parts = self.conjuncts(inner);
            match group_of(def.operands, *part) {
                Some(group) => groups[group] = self.group(&parts, def.operands[group].arity)?,
                None => {
                    let values = self.group(&parts, Arity::Variadic)?;
                    groups.iter_mut().zip(values).for_each(|(group, value)| group.push(value));
                }
            }
        }
        for &index in &pat.either {
            if index + 1 < groups.len() && self.choices.pick(2) == 1 {
                groups.swap(index, index + 1);
                self.sketch.is_variation |= def.commutative;
            }
        }
        Ok(groups)
    }

    /// Gives an op its results, and its values the types that its signature asks for.
    fn add_op(&mut self, mut op: Op) -> usize {
        let def = op.def;
        let params: Vec<Slot> =
            def.params.iter().map(|bound| self.sketch.slots.meeting(self.cx, bound)).collect();
        let slot_of = |sketch: &mut Sketch, group: &GroupDef| match group.ty {
            TypeRule::In(ref set) => sketch.slots.meeting(self.cx, set),
            TypeRule::Param(index) => params[index],
            TypeRule::ElementOf(index) => {
                sketch.slots.derived(params[index], |ty| ty.element_type())
            }
            TypeRule::BoolLike(index) => sketch.slots.derived(params[index], bool_like),
            TypeRule::TypeOf(field) => {
                let hole = op.attributes.iter().find(|(name, _)| *name == def.fields[field].name);
                let Some(&(_, hole)) = hole else { return sketch.slots.fresh() };
                *sketch.holes[hole].ty.get_or_insert_with(|| sketch.slots.fresh())
            }
        };
        for (group, values) in def.operands.iter().zip(&op.operands) {
            for value in values {
                let slot = slot_of(&mut self.sketch, group);
                self.sketch.slots.unify(slot, self.sketch.values[*value]);
            }
        }
        for group in def.results {
            let slot = slot_of(&mut self.sketch, group);
            op.results.push(self.sketch.values.len());
            self.sketch.values.push(slot);
        }
        self.sketch.ops.push(op);
        self.sketch.ops.len() - 1
    }

    fn constant_op(&mut self, value: &[&Pat]) -> usize {
        let (def, ty) = (self.constant_op, Some(self.sketch.slots.fresh()));
        let index = def.constant.unwrap_or_default();
        let hole = self.attribute(value, Hole { field: Some((def, index)), ty, ..Hole::default() });
        let attributes = vec![(def.fields[index].name, hole)];
        let op = self.add_op(Op { def, operands: Vec::new(), results: Vec::new(), attributes });
        if let (Some(ty), [result]) = (self.sketch.holes[hole].ty, &self.sketch.ops[op].results[..])
        {
            self.sketch.slots.unify(ty, self.sketch.values[*result]);
        }
        op
    }

    fn group(&mut self, parts: &[&Pat], arity: Arity) -> Drawn<Vec<usize>> {
        let structure = parts.iter().find(|pat| {
            use Pat::{Absent, Constant, List, Present, ResultOf};
            matches!(pat, Absent | Constant(_) | List(_) | Present(_) | ResultOf(..))
        });
        let values = match (self.earlier(parts), structure) {
            (Some(Bound::Values(values)), _) => values,
            (_, Some(Pat::Absent)) => Vec::new(),
            (_, Some(Pat::Present(inner))) => self.nested(inner, Arity::One)?,
            (_, Some(Pat::ResultOf(part, inner))) => {
                let inner = self.conjuncts(inner);
                let op = self.op(&inner)?;
                self.results(op, *part)
            }
            (_, Some(Pat::Constant(inner))) => {
                let inner = self.conjuncts(inner);
                let op = self.constant_op(&inner);
                self.sketch.ops[op].results.clone()
            }
            (_, Some(Pat::List(list))) => {
                let front = list.front.iter().map(|pat| (pat, Arity::One));
                let rest = list.rest.iter().map(|pat| (pat, Arity::Variadic));
                let mut values = Vec::new();
                for (pat, arity) in
                    front.chain(rest).chain(list.back.iter().map(|pat| (pat, Arity::One)))
                {
                    values.extend(self.nested(pat, arity)?);
                }
                if list.any_order {
                    let places = self.choices.pick(values.len());
                    values.rotate_left(places);
                }
                values
            }
            _ => {
                let count = match arity {
                    Arity::One => 1,
                    Arity::Optional => self.choices.pick(2),
                    Arity::Variadic => self.choices.pick(MOST_OTHERS + 1),
                };
                (0..count).map(|_| self.leaf()).collect()
            }
        };
        self.constrain(parts, &values);
        Ok(values)
    }

    fn nested(&mut self, pat: &Pat, arity: Arity) -> Drawn<Vec<usize>> {
        let parts = self.conjuncts(pat);
        self.group(&parts, arity)
    }

    /// A value of which the pattern says nothing. Rust code that sees it may ask if it is a constant, or another value.
    fn leaf(&mut self) -> usize {
        let last = self.sketch.arguments.last().copied();
        let forms = if self.rule.looks_around { 2 + usize::from(last.is_some()) } else { 1 };
        let form = self.choices.pick(forms);
        self.sketch.is_variation |= form > 0;
        match (form, last) {
            (2, Some(last)) => last,
            (1, _) => {
                self.constant_op(&[]);
                self.sketch.values.len() - 1
            }
            _ => {
                let ty = self.sketch.slots.fresh();
                let value = self.new_value(ty);
                self.sketch.arguments.push(value);
                value
            }
        }
    }

    /// Binds names to values that exist, and notes what the patterns say of their types.
    fn constrain(&mut self, parts: &[&Pat], values: &[usize]) {
        self.bind(parts, &Bound::Values(values.to_vec()));
        for pat in parts {
            if let Pat::Typed(inner) = pat {
                values.iter().for_each(|value| self.typed(inner, self.sketch.values[*value]));
            }
        }
    }

    fn typed(&mut self, pat: &Pat, slot: Slot) {
        let parts = self.conjuncts(pat);
        if let Some(Bound::Type(other)) = self.earlier(&parts) {
            self.sketch.slots.unify(slot, other);
        }
        self.bind(&parts, &Bound::Type(slot));
        for pat in parts {
            let (Pat::Equals(id) | Pat::Satisfies(id)) = pat else { continue };
            match self.constant(*id) {
                Some(Constant::Type(make)) => self.sketch.slots.fix(slot, make(self.cx)),
                Some(Constant::Constraint(accepts)) => self.sketch.slots.require(slot, accepts),
                _ => {}
            }
        }
    }

    fn attribute(&mut self, parts: &[&Pat], fresh: Hole) -> usize {
        let hole = match (self.earlier(parts), parts) {
            (Some(Bound::Hole(hole)), _) => hole,
            (_, [Pat::Present(inner)]) => {
                let inner = self.conjuncts(inner);
                return self.attribute(&inner, Hole { present: Some(true), ..fresh });
            }
            _ => self.new_hole(fresh),
        };
        self.narrow(hole, parts);
        hole
    }

    fn narrow(&mut self, hole: usize, parts: &[&Pat]) {
        self.bind(parts, &Bound::Hole(hole));
        for pat in parts {
            match (pat, self.sketch.holes[hole].ty) {
                (Pat::Absent, _) => self.sketch.holes[hole].present = Some(false),
                (Pat::Present(inner), _) => {
                    self.sketch.holes[hole].present = Some(true);
                    let inner = self.conjuncts(inner);
                    self.narrow(hole, &inner);
                }
                (Pat::Equals(id), _) => {
                    let attr = match self.constant(*id) {
                        Some(Constant::Attr(_, make)) => make(self.cx),
                        Some(Constant::String(text)) => Some(self.cx.string_attr(text).id()),
                        _ => None,
                    };
                    self.sketch.holes[hole].fixed = attr.map(Fixed::Attr);
                }
                (Pat::Int(value), ty) => {
                    self.sketch.holes[hole].fixed = value.map(Fixed::Int);
                    ty.inspect(|ty| self.sketch.slots.require(*ty, |ty| !holds_floats(ty)));
                }
                (Pat::Float(value), ty) => {
                    self.sketch.holes[hole].fixed = value.map(Fixed::Float);
                    ty.inspect(|ty| self.sketch.slots.require(*ty, holds_floats));
                }
                (Pat::Typed(inner), Some(ty)) => self.typed(inner, ty),
                _ => {}
            }
        }
    }
}

fn names<'p>(parts: &'p [&Pat]) -> impl Iterator<Item = Var> + use<'p> {
    parts.iter().filter_map(|pat| if let Pat::Var(var) = pat { Some(*var) } else { None })
}

fn holds_floats(ty: Type<'_>) -> bool {
    ty.element_type().is_float()
}

fn bool_like(ty: Type<'_>) -> Type<'_> {
    ty.with_element(TypeId::I1)
}

/// The declared group that a part stands for, or `None` if it spans them all.
fn group_of(groups: &[GroupDef], part: Part) -> Option<usize> {
    let group = match part {
        Part::Sole => 0,
        Part::At(index) | Part::Group(index) | Part::InGroup(index) => index as usize,
        Part::Segment(index, _) | Part::InSegment(index, _) => index as usize,
        Part::FromEnd(after) => groups.len().checked_sub(after as usize + 1)?,
        Part::Between(..) => groups.iter().position(|group| group.arity != Arity::One)?,
    };
    (group < groups.len()).then_some(group)
}
