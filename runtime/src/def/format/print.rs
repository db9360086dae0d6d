//! Writing an op by its format, with spaces where MLIR puts them.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Element, Format, Groups, Values};
use crate::def::support::members;
use crate::def::{Arity, GroupDef, OpDef, Spelling};
use crate::text::{OpPrinter, RegionStyle};
use crate::{Block, Op, Region, Type, Value};

impl Format {
    /// Writes what follows the name of a valid op.
    pub fn print(&self, printer: &mut OpPrinter<'_>, op: Op<'_>) {
        let Some(def) = op.def() else { return };
        let mut writer =
            Writer { format: self, printer, op, def, wants_space: true, after_punctuation: false };
        writer.sequence(self.elements);
    }
}

struct Writer<'w, 'p, 'a> {
    format: &'w Format,
    printer: &'w mut OpPrinter<'p>,
    op: Op<'a>,
    def: &'static OpDef,
    wants_space: bool,
    after_punctuation: bool,
}

/// The names of fields.
type Names = SmallVec<&'static str, 8>;

/// The positions of some of a valid op's operands or results.
#[inline]
fn value_range(
    groups: Groups,
    declared: &[GroupDef],
    count: impl FnOnce() -> usize,
    group: impl FnOnce(usize) -> Option<Range<usize>>,
) -> Range<usize> {
    match groups {
        Groups::All => 0..count(),
        Groups::One(index) if declared.iter().take(index + 1).all(|it| it.arity == Arity::One) => {
            index..index + 1
        }
        Groups::One(index) => group(index).unwrap_or_default(),
    }
}

impl<'a> Writer<'_, '_, 'a> {
    #[inline]
    fn operand_range(&self, groups: Groups) -> Range<usize> {
        let op = self.op;
        value_range(
            groups,
            self.def.operands,
            || op.operands().len(),
            |index| op.operand_group(index),
        )
    }

    #[inline]
    fn range(&self, values: Values) -> Range<usize> {
        let op = self.op;
        match values {
            Values::Operands(groups) => self.operand_range(groups),
            Values::Results(groups) => value_range(
                groups,
                self.def.results,
                || op.results().len(),
                |index| op.result_group(index),
            ),
        }
    }

    fn regions(&self, groups: Groups) -> impl Iterator<Item = Region<'a>> + use<'a> {
        let op = self.op;
        members(op.regions(), groups.range(op.regions().len(), |index| op.region_group(index)))
    }

    fn successors(&self, groups: Groups) -> impl Iterator<Item = Block<'a>> + use<'a> {
        let op = self.op;
        members(
            op.successors(),
            groups.range(op.successors().len(), |index| op.successor_group(index)),
        )
    }

    #[inline]
    fn types(&self, values: Values) -> impl Iterator<Item = Type<'a>> + use<'a> {
        let op = self.op;
        self.range(values).filter_map(move |index| match values {
            Values::Operands(_) => op.operand(index).map(Value::ty),
            Values::Results(_) => op.result(index).map(Value::ty),
        })
    }

    /// Whether a field is there, with anything but its default.
    #[inline]
    fn is_set(&self, index: usize) -> bool {
        let default =
            || self.op.context().registry().defaults(self.op.kind()).get(index).copied().flatten();
        self.op.field(index).is_some_and(|value| Some(value.id()) != default())
    }

    fn is_present(&self, element: &Element) -> bool {
        match *element {
            Element::Field { index, .. } => self.is_set(index),
            Element::Operands(groups) => !self.operand_range(groups).is_empty(),
            Element::Regions(groups) => self.regions(groups).any(|region| !region.is_empty()),
            Element::Successors(groups) => self.successors(groups).next().is_some(),
            Element::Types(values) => !self.range(values).is_empty(),
            Element::Custom { parts, .. } => parts.iter().any(|part| self.is_present(part)),
            Element::Optional { then, anchor, .. } => {
                // A field has the dictionary to go to, but these would be lost.
                let has_no_other_place = |part: &&Element| {
                    matches!(
                        part,
                        Element::Operands(_) | Element::Regions(_) | Element::Successors(_)
                    )
                };
                self.is_present(&then[anchor])
                    || then.iter().filter(has_no_other_place).any(|part| self.is_present(part))
            }
            _ => false,
        }
    }

    /// The sequences inside `element` that are written for this op.
    fn chosen(&self, element: &Element) -> SmallVec<&'static [Element], 2> {
        match *element {
            Element::Optional { then, otherwise, .. } => {
                [if self.is_present(element) { then } else { otherwise }].into_iter().collect()
            }
            Element::AnyOrder(clauses) => clauses
                .iter()
                .copied()
                .filter(|clause| clause.iter().any(|part| self.is_present(part)))
                .collect(),
            _ => SmallVec::new(),
        }
    }

    /// The fields that no dictionary needs to hold.
    fn spelled_fields(&self) -> Names {
        let is_implied = |index: &usize| {
            !self.is_set(*index)
                || [self.def.operand_segments, self.def.result_segments].contains(&Some(*index))
        };
        let mut names: Names = (0..self.def.fields.len())
            .filter(is_implied)
            .map(|index| self.def.fields[index].name)
            .collect();
        if names.len() < self.def.fields.len() {
            self.add_spelled(self.format.elements, &mut names);
        }
        names
    }

    fn add_spelled(&self, elements: &[Element], names: &mut Names) {
        for element in elements {
            match *element {
                Element::Field { index, .. } => names.push(self.def.fields[index].name),
                Element::Custom { parts, .. } => self.add_spelled(parts, names),
                _ => self
                    .chosen(element)
                    .into_iter()
                    .for_each(|inner| self.add_spelled(inner, names)),
            }
        }
    }

    fn sequence(&mut self, elements: &[Element]) {
        for element in elements {
            self.element(element);
        }
    }

    #[inline(always)]
    fn element(&mut self, element: &Element) {
        let op = self.op;
        match *element {
            Element::Literal(token) => self.literal(token),
            Element::Space => self.whitespace(|printer| printer.text(" ")),
            Element::NoSpace => self.whitespace(|_| {}),
            Element::Newline => self.whitespace(OpPrinter::newline),
            Element::Field { index, qualified } => self.field(index, qualified),
            Element::Operands(groups) => {
                let operands = self.operand_range(groups).filter_map(|index| op.operand(index));
                self.spaced().operands(operands);
            }
            Element::Regions(groups) => {
                let (regions, terminator, empty_block) =
                    (self.regions(groups), self.format.implicit_terminator, !self.def.single_block);
                self.spaced().separated(regions, |printer, region| {
                    let terminators = !ends_implicitly(region, terminator);
                    printer.region(
                        region,
                        RegionStyle { entry_arguments: true, terminators, empty_block },
                    );
                });
            }
            Element::Successors(groups) => {
                let blocks = self.successors(groups);
                self.spaced().separated(blocks, OpPrinter::successor);
            }
            Element::Types(values) => {
                let types = self.types(values);
                self.spaced().types(types);
            }
            Element::FunctionalType(inputs, results) => {
                let (inputs, results) = (self.types(inputs), self.types(results));
                self.spaced().signature(inputs, results);
            }
            Element::AttrDict { .. }
                if op.attributes().is_none()
                    && !(0..self.def.fields.len()).any(|index| self.is_set(index)) =>
            {
                self.after_punctuation = false;
            }
            Element::AttrDict { keyword } => {
                let has_prop_dict =
                    self.format.elements.iter().any(|element| matches!(element, Element::PropDict));
                let skipped = if has_prop_dict {
                    self.def.fields.iter().map(|field| field.name).collect()
                } else {
                    self.spelled_fields()
                };
                if keyword {
                    self.printer.attr_dict_with_keyword(op, &skipped)
                } else {
                    self.printer.attr_dict(op, &skipped)
                }
                self.after_punctuation = false;
            }
            Element::PropDict => {
                self.printer.prop_dict(op, &self.spelled_fields());
                self.after_punctuation = false;
            }
            Element::Optional { then, otherwise, .. } => {
                self.sequence(if self.is_present(element) { then } else { otherwise })
            }
            Element::AnyOrder(_) => {
                self.chosen(element).into_iter().for_each(|inner| self.sequence(inner))
            }
            Element::Custom { print, .. } => print(self.spaced(), op),
        }
    }

    fn field(&mut self, index: usize, qualified: bool) {
        let (field, Some(value)) = (&self.def.fields[index], self.op.field(index)) else { return };
        match (field.spelling, value.as_str()) {
            (Spelling::Unit, _) => {}
            _ if qualified => self.spaced().attribute(value),
            (_, Some(name)) if field.name == "sym_name" => self.spaced().symbol_name(name),
            (spelling, _) => spelling.print(self.spaced(), value, true),
        }
    }
}

impl<'p> Writer<'_, 'p, '_> {
    #[inline]
    fn literal(&mut self, token: &str) {
        let opens = matches!(token.as_bytes(), [b'<' | b'(' | b'{' | b'[']);
        let closes = matches!(token.as_bytes(), [b'>' | b')' | b'}' | b']' | b',']);
        if self.wants_space && !closes && (self.after_punctuation || !opens) {
            self.printer.text(" ");
        }
        self.printer.short_text(token);
        self.wants_space = !opens;
        self.after_punctuation =
            !matches!(token.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..]);
    }

    /// Writes something in place of the space that would come next.
    fn whitespace(&mut self, write: impl FnOnce(&mut OpPrinter<'p>)) {
        write(self.printer);
        (self.wants_space, self.after_punctuation) = (false, true);
    }

    /// The printer, after any space that goes before a part of the op.
    #[inline]
    fn spaced(&mut self) -> &mut OpPrinter<'p> {
        if self.wants_space || !self.after_punctuation {
            self.printer.text(" ");
        }
        (self.wants_space, self.after_punctuation) = (true, false);
        self.printer
    }
}

/// Whether reading the region without its last op would put the same op back.
fn ends_implicitly(region: Region<'_>, terminator: Option<&str>) -> bool {
    let Some((name, last)) = terminator.zip(region.entry().and_then(Block::last)) else {
        return false;
    };
    let is_bare = last.operands().len()
        + last.results().len()
        + last.regions().len()
        + last.successors().len()
        == 0;
    is_bare && last.name() == name && last.attributes().is_none() && last.properties().is_none()
}
