//! The pieces that a format has read, which become the op once all types are known.

use smallvec::SmallVec;

use super::{Groups, Parsed, Values};
use crate::TypeId;
use crate::def::groups::Ranges;
use crate::def::{Arity, Bindings, GroupDef, OpDef};
use crate::text::{OpParser, Operand, Successor, SyntaxError};

/// Items with the group that each is for.
type Tagged<T> = SmallVec<(Groups, T), 4>;

/// The operands, types and successors that a format has read so far.
///
/// The parse function of a `custom<..>` directive adds those that it reads here, by the names of their groups. It
/// gives fields and regions to the parser itself.
pub struct Parts<'a> {
    pub(super) def: &'static OpDef,
    pub(super) operands: Tagged<Operand<'a>>,
    operand_types: Tagged<TypeId>,
    result_types: Tagged<TypeId>,
    pub(super) successors: Tagged<Successor>,
    /// The group of each of the op's regions.
    pub(super) regions: SmallVec<Groups, 2>,
    /// A name that a custom directive gave, and that no group has.
    unknown: Option<String>,
}

fn position(groups: &[GroupDef], name: &str) -> Option<Groups> {
    groups.iter().position(|group| group.name == name).map(Groups::One)
}

fn members<T: Copy>(items: &[(Groups, T)], group: Groups) -> impl Iterator<Item = T> + Clone {
    items.iter().filter(move |item| item.0 == group).map(|item| item.1)
}

impl<'a> Parts<'a> {
    #[inline]
    pub(super) fn new(def: &'static OpDef) -> Self {
        let (operands, operand_types, result_types, successors, regions) = Default::default();
        Parts { def, operands, operand_types, result_types, successors, regions, unknown: None }
    }

    fn values(&self, name: &str) -> Option<Values> {
        position(self.def.operands, name)
            .map(Values::Operands)
            .or(position(self.def.results, name).map(Values::Results))
    }

    /// Appends operands to a group.
    pub fn add_operands(&mut self, group: &str, operands: &[Operand<'a>]) {
        match position(self.def.operands, group) {
            Some(group) => self.operands.extend(operands.iter().map(|&operand| (group, operand))),
            None => self.unknown = Some(group.to_owned()),
        }
    }

    /// Appends types for a group of operands or results.
    pub fn add_types(&mut self, group: &str, types: &[TypeId]) {
        match self.values(group) {
            Some(values) => self.extend_types(values, types),
            None => self.unknown = Some(group.to_owned()),
        }
    }

    /// Appends a block to a group of successors.
    pub fn add_successor(&mut self, group: &str, block: Successor) {
        match self.def.successors.iter().position(|successor| successor.name == group) {
            Some(index) => self.successors.push((Groups::One(index), block)),
            None => self.unknown = Some(group.to_owned()),
        }
    }

    /// The types that have been read for a group of operands or results.
    pub fn types(&self, group: &str) -> Vec<TypeId> {
        match self.values(group) {
            Some(Values::Operands(group)) => members(&self.operand_types, group).collect(),
            Some(Values::Results(group)) => members(&self.result_types, group).collect(),
            None => Vec::new(),
        }
    }

    #[inline]
    pub(super) fn extend_types(&mut self, values: Values, types: &[TypeId]) {
        let (list, group) = match values {
            Values::Operands(group) => (&mut self.operand_types, group),
            Values::Results(group) => (&mut self.result_types, group),
        };
        for &ty in types {
            list.push((group, ty));
        }
    }

    /// A short cut for the commonest ops: the one type of all values, if that and each operand in order are all that
    /// has been read.
    #[inline]
    fn uniform_type(&self) -> Option<TypeId> {
        let def = self.def;
        let (([(Groups::One(_), ty)], []) | ([], [(_, ty)])) =
            (&self.operand_types[..], &self.result_types[..])
        else {
            return None;
        };
        let is_plain = def.uniform
            && def.operand_segments.or(def.result_segments).is_none()
            && self.operands.len() == def.operands.len()
            && self.operands.iter().enumerate().all(|(index, it)| it.0 == Groups::One(index));
        is_plain.then_some(*ty)
    }

    /// Gives the op all that has been read, and the types that follow from it. Errors point at `start`.
    pub(super) fn finish(
        &mut self,
        parser: &mut OpParser<'a>,
        start: usize,
        infers_results: bool,
    ) -> Parsed {
        let def = self.def;
        let error =
            |message: String| SyntaxError::new(start, format_args!("'{}' {message}", def.name));
        if let Some(name) = &self.unknown {
            return Err(error(format!("has no group `{name}`, which its custom directive names")));
        }
        if !infers_results && let Some(ty) = self.uniform_type() {
            for &(_, operand) in &self.operands {
                parser.add_operand(operand, ty)?;
            }
            parser.add_results([ty]);
            return Ok(());
        }
        let wrong_number = |what: &str| error(format!("has the wrong number of {what}"));
        divide(&mut self.operands, def.operands).ok_or_else(|| wrong_number("operands"))?;
        divide(&mut self.result_types, def.results).ok_or_else(|| wrong_number("result types"))?;
        if self.operand_types.first().is_some_and(|ty| ty.0 == Groups::All) {
            if self.operand_types.len() != self.operands.len() {
                return Err(error(format!(
                    "has {} operands, but {} types",
                    self.operands.len(),
                    self.operand_types.len()
                )));
            }
            self.operand_types
                .iter_mut()
                .zip(&self.operands)
                .for_each(|(ty, operand)| ty.0 = operand.0);
        }

        let mut bindings = Bindings::new(def);
        for (types, groups) in
            [(&self.operand_types, def.operands), (&self.result_types, def.results)]
        {
            for (index, group) in groups.iter().enumerate() {
                members(types, Groups::One(index))
                    .take(1)
                    .for_each(|ty| bindings.bind(&group.ty, ty));
            }
        }
        let implied = |parser: &OpParser<'a>, group: &GroupDef| {
            let op = parser.op();
            bindings
                .implied(op.context(), def, &group.ty, |index| op.field(index))
                .map(|ty| ty.id())
        };

        for (index, group) in def.operands.iter().enumerate() {
            let (operands, mut types) = (
                members(&self.operands, Groups::One(index)),
                members(&self.operand_types, Groups::One(index)),
            );
            let (count, given) = (operands.clone().count(), types.clone().count());
            let implied = if given == 0 { implied(parser, group) } else { None };
            if count != given && implied.is_none() {
                return Err(error(format!(
                    "has {count} operands for `{}`, but {given} types",
                    group.name
                )));
            }
            for (operand, ty) in operands.zip(types.by_ref().chain(std::iter::from_fn(|| implied)))
            {
                parser.add_operand(operand, ty)?;
            }
        }
        set_sizes(parser, def.operand_segments, &self.operands, def.operands.len());

        if infers_results {
            parser.infer_results();
        }
        for (index, group) in def.results.iter().enumerate().filter(|_| !infers_results) {
            let is_given = members(&self.result_types, Groups::One(index)).next().is_some();
            if group.arity == Arity::One && !is_given {
                let unknown =
                    || error(format!("has nothing that gives the type of `{}`", group.name));
                self.result_types
                    .push((Groups::One(index), implied(parser, group).ok_or_else(unknown)?));
            }
        }
        self.result_types.sort_by_key(|ty| ty.0);
        parser.add_results(self.result_types.iter().map(|ty| ty.1));
        set_sizes(parser, def.result_segments, &self.result_types, def.results.len());

        self.successors.sort_by_key(|successor| successor.0);
        self.successors.iter().for_each(|successor| parser.add_successor(successor.1));
        self.order_regions(parser);
        Ok(())
    }

    /// Adds the regions that text left out, and puts all in the order of their declaration.
    fn order_regions(&mut self, parser: &mut OpParser<'a>) {
        if self.def.regions.is_empty() || self.regions.contains(&Groups::All) {
            return;
        }
        for (index, region) in self.def.regions.iter().enumerate() {
            if region.arity == Arity::One && !self.regions.contains(&Groups::One(index)) {
                parser.empty_region();
                self.regions.push(Groups::One(index));
            }
        }
        let mut sources: Vec<usize> = (0..self.regions.len()).collect();
        sources.sort_by_key(|&position| self.regions[position]);
        // Follows each cycle of the permutation, and marks its places as settled.
        for first in 0..sources.len() {
            let mut place = first;
            loop {
                let source = std::mem::replace(&mut sources[place], place);
                if source == first {
                    break;
                }
                parser.swap_regions(place, source);
                place = source;
            }
        }
    }
}

/// Puts items in the order of their groups, and divides among those any that were read as one list.
fn divide<T>(items: &mut Tagged<T>, groups: &[GroupDef]) -> Option<()> {
    if items.first().is_none_or(|item| item.0 != Groups::All) {
        items.sort_by_key(|item| item.0);
        return Some(());
    }
    for (index, range) in
        Ranges::counted(groups.iter().map(|group| group.arity), items.len())?.enumerate()
    {
        items[range].iter_mut().for_each(|item| item.0 = Groups::One(index));
    }
    Some(())
}

fn set_sizes<T: Copy>(
    parser: &mut OpParser<'_>,
    field: Option<usize>,
    items: &[(Groups, T)],
    groups: usize,
) {
    let Some(field) = field else { return };
    let size = |index| members(items, Groups::One(index)).count().try_into().unwrap_or(i32::MAX);
    let sizes: SmallVec<i32, 8> = (0..groups).map(size).collect();
    parser.set_field(field, parser.context().i32_array(&sizes));
}
