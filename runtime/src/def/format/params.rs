//! The `<..>` after the name of a declared type or attribute.

use smallvec::SmallVec;

use crate::def::{ParametricDef, Spelling};
use crate::text::{Parser, Printer, SyntaxError};
use crate::{AttrId, Attributes};

impl ParametricDef {
    pub(crate) fn parse_params(
        &self,
        parser: &mut Parser<'_>,
    ) -> Result<SmallVec<[AttrId; 4]>, SyntaxError> {
        let mut values = SmallVec::new();
        parser.delimited("<", ">", |parser| {
            let Some(Spelling::Keywords(def)) = self.params.first().map(|param| param.spelling)
            else {
                return parser.attribute().map(|value| values.push(value));
            };
            let mut bits = 0;
            parser.separated(|parser| {
                let case = def.cases.iter().find(|case| parser.eat(case.0));
                case.map(|case| bits |= case.1).ok_or_else(|| parser.expected("a case"))
            })?;
            values.push(def.write(parser.context(), bits));
            Ok(())
        })?;
        Ok(values)
    }

    pub(crate) fn print_params(&self, printer: &mut Printer<'_>, params: Attributes<'_>) {
        printer.text("<");
        printer.separated(self.params.iter().zip(params.iter()), |printer, (param, value)| {
            match param.spelling {
                Spelling::Keywords(def) => _ = def.spell(def.read(value).unwrap_or(0), printer),
                _ => printer.attribute(value),
            }
        });
        printer.text(">");
    }
}
