//! Reading an op by its format.

use smallvec::SmallVec;

use super::{Element, Format, Groups, Parsed, Parts, Values};
use crate::def::{Arity, Spelling};
use crate::text::{OpParser, SyntaxError};
use crate::{AttrId, TypeId};

impl Format {
    /// Reads what follows the op's name.
    pub fn parse(&self, parser: &mut OpParser<'_>) -> Parsed {
        let (start, Some(def)) = (parser.position(), parser.def()) else { return Ok(()) };
        let mut reader = Reader { format: self, parser, parts: Parts::new(def) };
        reader.sequence(self.elements)?;
        reader.parts.finish(reader.parser, start, self.infers_results)
    }
}

struct Reader<'r, 'a> {
    format: &'r Format,
    parser: &'r mut OpParser<'a>,
    parts: Parts<'a>,
}

impl Reader<'_, '_> {
    fn sequence(&mut self, elements: &[Element]) -> Parsed {
        elements.iter().try_for_each(|element| self.element(element))
    }

    #[inline]
    fn element(&mut self, element: &Element) -> Parsed {
        let def = self.parts.def;
        match *element {
            Element::Literal(token) => self.parser.expect(token),
            Element::Space | Element::NoSpace | Element::Newline => Ok(()),
            Element::Field { index, qualified } => {
                let value = self.field(index, qualified)?;
                self.parser.set_field(index, value);
                Ok(())
            }
            Element::Operands(group) => match arity(group, |index| def.operands[index].arity) {
                Arity::Variadic => {
                    let operands = self.parser.operands()?;
                    self.parts
                        .operands
                        .extend(operands.into_iter().map(|operand| (group, operand)));
                    Ok(())
                }
                arity => self.repeat(arity, "%", |this| {
                    this.parser.operand().map(|it| this.parts.operands.push((group, it)))
                }),
            },
            Element::Regions(group) => {
                self.repeat(arity(group, |index| def.regions[index].arity), "{", |this| {
                    this.region(group)
                })
            }
            Element::Successors(group) => {
                self.repeat(arity(group, |index| def.successors[index].arity), "^", |this| {
                    this.parser.successor().map(|block| this.parts.successors.push((group, block)))
                })
            }
            Element::Types(values) => self.types(values),
            Element::FunctionalType(inputs, results) => {
                let (mut from, mut to) =
                    (SmallVec::<TypeId, 4>::new(), SmallVec::<TypeId, 4>::new());
                self.parser.signature(&mut from, &mut to)?;
                self.parts.extend_types(inputs, &from);
                self.parts.extend_types(results, &to);
                Ok(())
            }
            Element::AttrDict { keyword: false } => self.parser.attr_dict(),
            Element::AttrDict { keyword: true } => self.parser.attr_dict_with_keyword(),
            Element::PropDict => self.parser.prop_dict(),
            Element::Optional { then, otherwise, .. } => self.optional(then, otherwise),
            Element::AnyOrder(clauses) => self.any_order(clauses),
            Element::Custom { parse, parts, .. } => {
                parse(self.parser, &mut self.parts)?;
                let regions = parts.iter().find_map(|part| {
                    if let Element::Regions(group) = part { Some(*group) } else { None }
                });
                self.parts
                    .regions
                    .resize(self.parser.region_count(), regions.unwrap_or(Groups::All));
                Ok(())
            }
        }
    }

    /// Reads as many of `item`, each of which starts with `first`, as `arity` allows.
    #[inline]
    fn repeat(
        &mut self,
        arity: Arity,
        first: &str,
        mut item: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        if arity == Arity::One || self.parser.at(first) {
            item(self)?;
            while arity == Arity::Variadic && self.parser.eat(",") {
                item(self)?;
            }
        }
        Ok(())
    }

    fn field(&mut self, index: usize, qualified: bool) -> Parsed<AttrId> {
        let field = &self.parts.def.fields[index];
        match field.spelling {
            Spelling::Unit => Ok(AttrId::UNIT),
            _ if qualified => self.parser.attribute(),
            _ if field.name == "sym_name" => self.parser.symbol_name(),
            _ => field.parse(self.parser),
        }
    }

    fn region(&mut self, group: Groups) -> Parsed {
        self.parser.region(&[])?;
        match self.format.implicit_terminator {
            Some(terminator) => self.parser.ensure_terminator(terminator),
            None if self.parts.def.single_block => self.parser.ensure_block(),
            None => {}
        }
        self.parts.regions.push(group);
        Ok(())
    }

    fn types(&mut self, values: Values) -> Parsed {
        let (groups, group) = match values {
            Values::Operands(group) => (self.parts.def.operands, group),
            Values::Results(group) => (self.parts.def.results, group),
        };
        let arity = match (group, groups) {
            (Groups::All, [only]) => only.arity,
            _ => arity(group, |index| groups[index].arity),
        };
        if arity != Arity::One && !self.parser.at_type() {
            return Ok(());
        }
        if arity == Arity::Variadic {
            return self.parser.types().map(|types| self.parts.extend_types(values, &types));
        }
        self.parser.ty().map(|ty| self.parts.extend_types(values, &[ty]))
    }

    fn optional(&mut self, then: &[Element], otherwise: &[Element]) -> Parsed {
        let mut rest = then.iter().skip_while(|element| element.is_whitespace());
        let Some(first) = rest.next() else { return Ok(()) };
        let start = self.parser.position();
        // A custom directive has to look for itself, and reads nothing if it is absent.
        if matches!(first, Element::Custom { .. }) || self.comes_next(first) {
            self.element(first)?;
        }
        if self.parser.position() == start {
            self.sequence(otherwise)
        } else {
            rest.try_for_each(|element| self.element(element))
        }
    }

    fn comes_next(&self, element: &Element) -> bool {
        let parser = &*self.parser;
        match *element {
            Element::Literal(token) => parser.at(token),
            Element::Field { index, qualified } => match &self.parts.def.fields[index] {
                _ if qualified => parser.at_attribute(),
                field if field.name == "sym_name" => parser.at("@"),
                field => field.spelling.comes_next(parser),
            },
            Element::Operands(_) => parser.at("%"),
            Element::Regions(_) => parser.at("{"),
            Element::Successors(_) => parser.at("^"),
            Element::Types(_) => parser.at_type(),
            _ => false,
        }
    }

    fn any_order(&mut self, clauses: &[&[Element]]) -> Parsed {
        let mut seen = SmallVec::<usize, 8>::new();
        while let Some(index) = clauses
            .iter()
            .position(|clause| clause.first().is_some_and(|first| self.comes_next(first)))
        {
            if seen.contains(&index) {
                return Err(SyntaxError::new(self.parser.position(), "this clause is given twice"));
            }
            seen.push(index);
            self.sequence(clauses[index])?;
        }
        Ok(())
    }
}

fn arity(groups: Groups, of_group: impl FnOnce(usize) -> Arity) -> Arity {
    match groups {
        Groups::All => Arity::Variadic,
        Groups::One(index) => of_group(index),
    }
}
