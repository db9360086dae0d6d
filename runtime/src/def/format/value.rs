//! One attribute, spelled without what its field's type implies.

use smallvec::SmallVec;

use super::Parsed;
use crate::def::{EnumDef, FieldDef, ParametricDef, Spelling};
use crate::text::{Parser, Printer, SyntaxError};
use crate::{AttrId, Attribute, TypeId};

impl ParametricDef {
    /// The enum that this attribute wraps, if that is what it does.
    pub(super) fn wrapped_enum(&self) -> Option<&'static EnumDef> {
        match self.params {
            [FieldDef { spelling: Spelling::Keywords(cases), optional: false, .. }]
                if !self.named =>
            {
                Some(cases)
            }
            _ => None,
        }
    }

    /// As `wrapped_enum`, but not for flags, whose separator could not be told from a comma after them.
    fn bare_enum(&self) -> Option<&'static EnumDef> {
        self.wrapped_enum().filter(|cases| cases.separator.is_none())
    }
}

impl EnumDef {
    fn value_of(&self, keyword: &str) -> Option<u64> {
        self.cases.iter().find(|(case, _)| *case == keyword).map(|&(_, value)| value)
    }

    fn comes_next(&self, parser: &Parser<'_>) -> bool {
        parser.peek_keyword().is_some_and(|keyword| self.value_of(keyword).is_some())
    }

    pub(super) fn parse(&self, parser: &mut Parser<'_>) -> Parsed<AttrId> {
        let mut value = 0;
        loop {
            let start = parser.position();
            value |= parser
                .keyword_or_string()
                .ok()
                .and_then(|keyword| self.value_of(&keyword))
                .ok_or_else(|| {
                    let keywords: Vec<&str> =
                        self.cases.iter().map(|&(keyword, _)| keyword).collect();
                    SyntaxError::new(start, format_args!("expected one of {}", keywords.join(", ")))
                })?;
            if !self
                .separator
                .is_some_and(|separator| parser.eat(separator.trim()) || parser.eat("|"))
            {
                return Ok(self.write(parser.context(), value));
            }
        }
    }
}

impl FieldDef {
    /// Reads a value, and checks that it has the field's type.
    pub(super) fn parse(&self, parser: &mut Parser<'_>) -> Parsed<AttrId> {
        let start = parser.position();
        let value = self.spelling.parse(parser)?;
        self.check(parser.context().attr(value), start)
    }

    pub(super) fn check(&self, value: Attribute<'_>, start: usize) -> Parsed<AttrId> {
        let expected = || {
            SyntaxError::new(start, format_args!("expected `{}` for `{}`", self.text, self.name))
        };
        (self.accepts)(value).then_some(value.id()).ok_or_else(expected)
    }
}

impl Spelling {
    pub(super) fn comes_next(self, parser: &Parser<'_>) -> bool {
        match self {
            Spelling::Attribute | Spelling::Unit => parser.at_attribute(),
            Spelling::Number(TypeId::I1) => parser.at("true") || parser.at("false"),
            Spelling::Number(_) => parser.at_number(),
            Spelling::String => parser.at("\""),
            Spelling::Type => parser.at_type(),
            Spelling::List(_) => parser.at("["),
            Spelling::Keywords(cases) => cases.comes_next(parser),
            Spelling::Parametric(def) => {
                parser.at("<")
                    || parser.at("#")
                    || def().bare_enum().is_some_and(|cases| cases.comes_next(parser))
            }
        }
    }

    pub(super) fn parse(self, parser: &mut Parser<'_>) -> Parsed<AttrId> {
        let cx = parser.context();
        match self {
            Spelling::Attribute | Spelling::Unit => parser.attribute(),
            _ if parser.at("#") => parser.attribute(),
            Spelling::Number(ty) => parser.number(ty),
            Spelling::String => parser.string().map(|text| cx.string_attr(&text).id()),
            Spelling::Type => parser.ty().map(|ty| cx.type_attr(ty).id()),
            Spelling::List(item) => {
                let mut items = SmallVec::<AttrId, 8>::new();
                parser.delimited("[", "]", |parser| {
                    item.parse(parser).map(|value| items.push(value))
                })?;
                Ok(item.list_of(cx, &items).id())
            }
            Spelling::Keywords(cases) => cases.parse(parser),
            Spelling::Parametric(def) if !parser.at("<") && def().wrapped_enum().is_none() => {
                parser.attribute()
            }
            Spelling::Parametric(def) => parser
                .nested(|parser| def().parse_params(parser))
                .map(|params| cx.dialect_attr(def(), &params).id()),
        }
    }

    /// Writes `value`. A declared attribute, other than an enum, keeps its name unless `strip` is set.
    pub(super) fn print(self, printer: &mut Printer<'_>, value: Attribute<'_>, strip: bool) {
        match self {
            Spelling::Number(_) => printer.number(value),
            Spelling::String => printer.attribute_without_type(value),
            Spelling::List(item) => {
                printer.text("[");
                item.print_items(printer, value);
                printer.text("]");
            }
            Spelling::Keywords(cases) => {
                _ = cases.spell(cases.read(value).unwrap_or_default(), printer)
            }
            Spelling::Parametric(def) if let Some(params) = value.params_of(def()) => {
                let def = def();
                match (def.bare_enum(), params.get(0)) {
                    (Some(cases), Some(case)) => {
                        Spelling::Keywords(cases).print(printer, case, strip)
                    }
                    _ if def.wrapped_enum().is_some() || (strip && !params.is_empty()) => {
                        def.print_params(printer, params)
                    }
                    _ => printer.attribute(value),
                }
            }
            _ => printer.attribute(value),
        }
    }

    /// Writes the items of a list, each with this spelling, and commas between.
    pub(super) fn print_items(self, printer: &mut Printer<'_>, list: Attribute<'_>) {
        printer
            .separated(crate::field::items(list), |printer, item| self.print(printer, item, false));
    }
}
