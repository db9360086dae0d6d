//! The `<..>` after the name of a declared type or attribute.

use smallvec::SmallVec;

use super::Parsed;
use crate::def::{FieldDef, ParametricDef, Spelling};
use crate::text::{Parser, Printer, SyntaxError};
use crate::{AttrId, Attributes};

impl ParametricDef {
    /// How the items are spelled, if the parameter at `index` is a list that goes without brackets.
    fn open_list(&self, index: usize) -> Option<Spelling> {
        match self.params.get(index..)? {
            [FieldDef { spelling: Spelling::List(item), optional: false, .. }] if !self.named => {
                Some(**item)
            }
            _ => None,
        }
    }

    pub(crate) fn parse_params(&self, parser: &mut Parser<'_>) -> Parsed<SmallVec<AttrId, 4>> {
        let (start, mut values) =
            (parser.position(), SmallVec::<Option<AttrId>, 4>::from_elem(None, self.params.len()));
        if !self.params.is_empty() && parser.eat("<") {
            if self.named {
                self.parse_named(parser, &mut values)
            } else {
                self.parse_positional(parser, &mut values)
            }?;
            parser.expect(">")?;
        } else if let Some(cases) = self.wrapped_enum() {
            return Ok(SmallVec::from([cases.parse(parser)?]));
        }
        let is_missing =
            |(param, value): &(&FieldDef, &Option<AttrId>)| value.is_none() && param.is_required();
        let missing = self
            .params
            .iter()
            .zip(&values)
            .find(is_missing)
            .map_or("valid defaults", |(param, _)| param.name);
        let error = || SyntaxError::new(start, format_args!("'{}' needs `{missing}`", self.name));
        self.store(parser.context(), &values).ok_or_else(error)
    }

    fn parse_named(&self, parser: &mut Parser<'_>, values: &mut [Option<AttrId>]) -> Parsed {
        if parser.at(">") {
            return Ok(());
        }
        parser.separated(|parser| {
            let (start, name) = (parser.position(), parser.keyword().unwrap_or_default());
            let Some(index) = self.params.iter().position(|param| param.name == name) else {
                let names: Vec<&str> = self.params.iter().map(|param| param.name).collect();
                return Err(SyntaxError::new(
                    start,
                    format_args!("expected one of {}", names.join(", ")),
                ));
            };
            parser.expect("=")?;
            match values[index].replace(self.params[index].parse(parser)?) {
                Some(_) => Err(SyntaxError::new(start, format_args!("`{name}` is given twice"))),
                None => Ok(()),
            }
        })
    }

    fn parse_positional(&self, parser: &mut Parser<'_>, values: &mut [Option<AttrId>]) -> Parsed {
        let cx = parser.context();
        for (index, (param, value)) in self.params.iter().zip(values).enumerate() {
            let (start, open_list, at_end) =
                (parser.position(), self.open_list(index), parser.at(">"));
            if at_end && open_list.is_none() && !param.is_required() {
                continue;
            }
            if index > 0 && !(at_end && open_list.is_some()) {
                parser.expect(",")?;
            }
            // Brackets are allowed all the same, where they cannot be the start of an item.
            let takes_brackets =
                |item: &Spelling| !matches!(item, Spelling::List(_) | Spelling::Attribute);
            *value =
                Some(match open_list.filter(|item| !(parser.at("[") && takes_brackets(item))) {
                    Some(item) => {
                        let mut items = SmallVec::<AttrId, 8>::new();
                        if !at_end {
                            parser.separated(|parser| {
                                item.parse(parser).map(|value| items.push(value))
                            })?;
                        }
                        param.check(item.list_of(cx, &items), start)?
                    }
                    None => param.parse(parser)?,
                });
        }
        Ok(())
    }

    pub(crate) fn print_params(&self, printer: &mut Printer<'_>, params: Attributes<'_>) {
        if self.params.is_empty() {
            return;
        }
        printer.text("<");
        let mut separator = "";
        for (index, param) in self.params.iter().enumerate() {
            let Some(value) = self.param(params, index) else { continue };
            let is_default = self.named
                && param.default.is_some_and(|default| value == default(value.context()));
            let open_list = self.open_list(index);
            if is_default || (open_list.is_some() && crate::field::items(value).next().is_none()) {
                continue;
            }
            printer.text(std::mem::replace(&mut separator, ", "));
            if self.named {
                printer.display(format_args!("{} = ", param.name));
            }
            match open_list {
                Some(item) => item.print_items(printer, value),
                None => param.spelling.print(printer, value, false),
            }
        }
        printer.text(">");
    }
}

impl FieldDef {
    fn is_required(&self) -> bool {
        !self.optional && self.default.is_none()
    }
}
