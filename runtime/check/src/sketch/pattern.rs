//! Turning a rule's pattern into the outlines of programs that it may match.

use drr::def::{Arity, GroupDef, OpDef};
use drr::inspect::Meaning;
use drr::{Context, Type};
use drr_compiler::pattern::{Action, AttrKey, ConstId, Count, OpPat, Part, Pat, Rule, Var};
use drr_dialects::arith;

use super::{Fixed, Hole, Op, Sketch, is_flat};
use crate::choices::Choices;
use crate::hints::USUAL_LENGTH;
use crate::typing::Slot;

/// What a name stands for.
#[derive(Clone)]
enum Bound {
    Op(usize),
    Values(Vec<usize>),
    Hole(usize),
    Type(Slot),
}

/// The error is why there is no sketch, as a report puts it.
pub type Drawn<T> = Result<T, String>;

struct Artist<'a> {
    cx: &'a Context,
    meaning: &'a dyn Fn(ConstId) -> Meaning<'a>,
    rule: &'a Rule,
    lengths: &'a [usize],
    may_vary: bool,
    choices: &'a mut Choices,
    sketch: Sketch,
    bound: Vec<Option<Bound>>,
    /// That of the dialect being drawn.
    constant_op: &'static OpDef,
}

/// The sketch that `choices` select, which is a variation only if it `may_vary`. Variadic groups have the usual
/// lengths, or one of `lengths`.
pub fn from_pattern<'a>(
    cx: &'a Context,
    meaning: &'a dyn Fn(ConstId) -> Meaning<'a>,
    rule: &'a Rule,
    lengths: &'a [usize],
    may_vary: bool,
    choices: &'a mut Choices,
) -> Drawn<Sketch> {
    let (bound, constant_op) = (vec![None; rule.vars.len()], arith::Constant::DEF);
    let mut artist = Artist {
        cx,
        meaning,
        rule,
        lengths,
        may_vary,
        choices,
        sketch: Sketch::default(),
        bound,
        constant_op,
    };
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
    // Rust code may edit a matched op in place, which its other users would see.
    if rule.looks_around && rule.checks.is_some() && artist.variation(2) == 1 {
        artist.sketch.returned =
            artist.sketch.ops.iter().flat_map(|op| op.results.clone()).collect();
        return Ok(artist.sketch);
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

/// The sketch that `choices` select of one op alone, for a rule of which only the root is known.
pub fn from_root(cx: &Context, def: &'static OpDef, choices: &mut Choices) -> Drawn<Sketch> {
    let operands = (0..def.operands.len() as u32).map(|at| (Part::Group(at), Pat::Any)).collect();
    let root = OpPat { name: Some(ConstId(0)), operands, ..OpPat::default() };
    let roots = vec![Pat::Op(Box::new(root))];
    let rule = Rule { roots, checks: None, looks_around: true, ..Rule::new(String::new()) };
    from_pattern(cx, &|_| Meaning::Op(def.name), &rule, &[], true, choices)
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

    /// A choice whose options after the first seldom matter.
    fn variation(&mut self, count: usize) -> usize {
        let option = if self.may_vary { self.choices.pick(count) } else { 0 };
        self.sketch.is_variation |= option > 0;
        option
    }

    fn earlier(&self, parts: &[&Pat]) -> Option<Bound> {
        names(parts).find_map(|var| self.bound[var.0 as usize].clone())
    }

    fn bind(&mut self, parts: &[&Pat], to: &Bound) {
        names(parts).for_each(|var| _ = self.bound[var.0 as usize].get_or_insert(to.clone()));
    }

    fn op(&mut self, parts: &[&Pat]) -> Drawn<usize> {
        let shape =
            parts.iter().find_map(|pat| if let Pat::Op(op) = pat { Some(op) } else { None });
        let op = match (self.earlier(parts), shape) {
            (Some(Bound::Op(op)), _) => op,
            (_, Some(shape)) => self.shaped(shape)?,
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
        let Op { results, result_sizes, .. } = &self.sketch.ops[op];
        let (count, one) = (results.len(), |at: usize| at..at.wrapping_add(1));
        let range = match part {
            Part::Sole => one(0),
            Part::At(index) => one(index as usize),
            Part::FromEnd(after) => one(count.wrapping_sub(after as usize + 1)),
            Part::Between(front, back) => front as usize..count.saturating_sub(back as usize),
            Part::Group(at) | Part::InGroup(at) | Part::Segment(at, _) | Part::InSegment(at, _) => {
                let start = result_sizes.iter().take(at as usize).sum();
                result_sizes.get(at as usize).map_or(0..count, |size| start..start + size)
            }
        };
        results.get(range).unwrap_or_default().to_vec()
    }

    /// How many values a group gets of which the pattern says nothing.
    fn size(&mut self, arity: Arity) -> usize {
        match arity {
            Arity::One => 1,
            Arity::Optional => self.choices.pick(2),
            Arity::Variadic => {
                let option = self.choices.pick(USUAL_LENGTH + 1 + self.lengths.len());
                option.checked_sub(USUAL_LENGTH + 1).map_or(option, |other| self.lengths[other])
            }
        }
    }

    fn shaped(&mut self, pat: &OpPat) -> Drawn<usize> {
        let Some(Meaning::Op(name)) = pat.name.map(self.meaning) else {
            return Err("its pattern does not name an op".to_owned());
        };
        let registry = self.cx.registry();
        match registry.find(name).and_then(|kind| registry.def(kind)) {
            Some(def) if is_flat(def) => self.declared(def, pat),
            Some(def) => Err(format!("`{}` has regions or successors", def.name)),
            None => self.undeclared(name, pat),
        }
    }

    fn declared(&mut self, def: &'static OpDef, pat: &OpPat) -> Drawn<usize> {
        let operands = self.operands(def, pat)?;
        let mut attributes = Vec::new();
        for (index, field) in def.fields.iter().enumerate() {
            if let Some(hole) = self.sketch.field_hole(def, index) {
                let key = AttrKey::Field(index as u32);
                let given = pat.attributes.iter().find(|(other, _)| *other == key);
                let parts = self.conjuncts(given.map_or(&Pat::Any, |(_, pat)| pat));
                attributes.push((field.name.to_owned(), self.attribute(&parts, hole)));
            }
        }
        attributes.extend(self.named_attributes(pat));
        let sizes = def.results.iter().map(|group| self.size(group.arity)).collect();
        Ok(self.sketch.add_declared(self.cx, def, operands, sizes, attributes))
    }

    /// Such an op cannot be run, but the set must still settle on it.
    fn undeclared(&mut self, name: &str, pat: &OpPat) -> Drawn<usize> {
        let mut operands = Vec::new();
        for (part, inner) in &pat.operands {
            let arity = if part.is_list() { Arity::Variadic } else { Arity::One };
            operands.push(self.nested(inner, arity)?);
        }
        let attributes = self.named_attributes(pat);
        let count = match pat.result_count {
            Count::Exactly(count) => count,
            Count::AtLeast(count) => count.max(1),
            Count::Any => 1,
        };
        let result = |_| {
            let ty = self.sketch.slots.fresh();
            self.sketch.new_value(ty)
        };
        let results = (0..count).map(result).collect();
        self.sketch.ops.push(Op {
            name: name.to_owned(),
            def: None,
            operands,
            results,
            result_sizes: Vec::new(),
            attributes,
        });
        Ok(self.sketch.ops.len() - 1)
    }

    fn named_attributes(&mut self, pat: &OpPat) -> Vec<(String, usize)> {
        let mut attributes = Vec::new();
        for (key, inner) in &pat.attributes {
            if let AttrKey::Named(name) = key
                && let Meaning::Attr(name) = (self.meaning)(*name)
                && let Some(name) = self.cx.attr(name).as_str()
            {
                let parts = self.conjuncts(inner);
                attributes.push((name.to_owned(), self.attribute(&parts, Hole::default())));
            }
        }
        attributes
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
            let order = if def.commutative { self.variation(2) } else { self.choices.pick(2) };
            if order == 1 && index + 1 < groups.len() {
                groups.swap(index, index + 1);
            }
        }
        Ok(groups)
    }

    fn constant_op(&mut self, value: &[&Pat]) -> usize {
        let (def, index) = (self.constant_op, self.constant_op.constant.unwrap_or_default());
        let hole = self.sketch.field_hole(def, index).unwrap_or_default();
        let attributes = vec![(def.fields[index].name.to_owned(), self.attribute(value, hole))];
        self.sketch.add_declared(self.cx, def, Vec::new(), vec![1], attributes)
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
            _ => (0..self.size(arity)).map(|_| self.leaf()).collect(),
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
        match (self.variation(forms), last) {
            (2, Some(last)) => last,
            (1, _) => {
                self.constant_op(&[]);
                self.sketch.values.len() - 1
            }
            _ => self.sketch.new_argument(),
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
            match (self.meaning)(*id) {
                Meaning::Type(ty) => self.sketch.slots.fix(slot, ty),
                Meaning::Constraint(accepts) => self.sketch.slots.require(slot, accepts),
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
            _ => self.sketch.new_hole(fresh),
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
                (Pat::Equals(id), slot) if let Meaning::Attr(attr) = (self.meaning)(*id) => {
                    self.sketch.holes[hole].fixed = Some(Fixed::Attr(attr));
                    if let Some((slot, ty)) = slot.zip(self.cx.attr(attr).ty()) {
                        self.sketch.slots.fix(slot, ty.id());
                    }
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
