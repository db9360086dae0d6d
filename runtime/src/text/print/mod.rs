//! Printing text as `mlir-opt` prints it.

mod affine;
mod aliases;
mod attributes;
mod names;
mod numbers;
mod ops;
mod printer;
mod regions;
mod types;

use std::fmt;

pub(crate) use names::LastingNames;
pub use ops::OpPrinter;
pub use printer::Printer;
pub use regions::RegionStyle;

use super::{Resource, ResourceValue};
use crate::builtin::{AffineExpr, Item};
use crate::{Attribute, Module, Op, Type};
use aliases::{Aliases, Survey};
use names::Names;
use printer::Mode;

/// A module or an op, with choices on how to print it. Use it through `Display`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Printed<'a> {
    op: Op<'a>,
    whole_file: bool,
    generic: bool,
    locations: bool,
}

impl Printed<'_> {
    /// Sets whether every op is in generic form, even if it has a custom one.
    pub fn generic(self, generic: bool) -> Self {
        Self { generic, ..self }
    }

    /// Sets whether locations are printed. By default they are not.
    pub fn locations(self, locations: bool) -> Self {
        Self { locations, ..self }
    }

    /// Goes through the module once without output, to learn which values need an alias.
    fn aliases(self, names: &Names) -> Aliases {
        let cx = self.op.context();
        if !self.locations && !cx.storage().any_special() {
            return Aliases::default();
        }
        let mut printer =
            OpPrinter::new(Printer::new(cx, None, Mode::Survey(Survey::default())), names, self);
        printer.op(self.op);
        match printer.printer.mode {
            Mode::Survey(survey) => survey.finish(cx),
            _ => Aliases::default(),
        }
    }
}

impl fmt::Display for Printed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cx, names) = (self.op.context(), Names::around(self.op, self.generic));
        let aliases = self.whole_file.then(|| self.aliases(&names));
        let mode = aliases.as_ref().map_or_else(Mode::alone, Mode::File);
        let mut printer = OpPrinter::new(Printer::new(cx, Some(f), mode), &names, *self);
        printer.alias_definitions(false);
        printer.op(self.op);
        if self.whole_file {
            printer.text("\n");
            printer.alias_definitions(true);
            printer.resources(self.op.module().resources());
        }
        printer.printer.finish()
    }
}

impl Module {
    /// The module as `Display` prints it: in custom form where an op has one, and without locations.
    pub fn display(&self) -> Printed<'_> {
        Printed { whole_file: true, ..self.root().display() }
    }

    /// The module in generic form, which any MLIR tool can read.
    pub fn generic(&self) -> Printed<'_> {
        self.display().generic(true)
    }
}

impl<'a> Op<'a> {
    /// The op as `Display` prints it. Values are numbered within the function around it, so this takes time in
    /// proportion to that function.
    pub fn display(self) -> Printed<'a> {
        Printed { op: self, whole_file: false, generic: false, locations: false }
    }

    /// The op in generic form.
    pub fn generic(self) -> Printed<'a> {
        self.display().generic(true)
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.display().fmt(f)
    }
}

impl fmt::Display for Op<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.display().fmt(f)
    }
}

macro_rules! display_alone {
    ($($view:ident: |$printer:ident, $this:ident| $print:expr;)*) => {$(
        impl fmt::Display for $view<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let (mut $printer, $this) = (Printer::new(self.context(), Some(f), Mode::alone()), *self);
                $print;
                $printer.finish()
            }
        }
    )*};
}

display_alone! {
    Type: |printer, ty| printer.ty(ty);
    Attribute: |printer, attr| printer.attribute(attr);
    AffineExpr: |printer, expr| printer.affine_expr(expr, false);
}

impl Printer<'_> {
    fn alias_definitions(&mut self, late: bool) {
        let Mode::File(aliases) = self.mode else { return };
        for alias in aliases.definitions(late) {
            self.flush_if_full();
            self.text(alias.name);
            self.text(" = ");
            match alias.item {
                Item::Type(ty) => self.type_in_full(self.cx.ty(ty)),
                Item::Attr(attr) => {
                    self.attribute_in_full(self.cx.attr(attr), attributes::Typed::Yes)
                }
            }
            self.text("\n");
            for synonym in alias.synonyms {
                self.display(format_args!("{synonym} = {}\n", alias.name));
            }
        }
    }

    fn resources(&mut self, resources: &[Resource]) {
        if resources.is_empty() {
            return;
        }
        let mut sorted: Vec<&Resource> = resources.iter().collect();
        sorted.sort_by_key(|entry| entry.external);
        self.text("\n{-#\n");
        self.joined(",\n", sorted.chunk_by(|a, b| a.external == b.external), |printer, section| {
            printer.text(if section[0].external {
                "  external_resources: {\n"
            } else {
                "  dialect_resources: {\n"
            });
            printer.joined(",\n", section.chunk_by(|a, b| a.owner == b.owner), |printer, group| {
                printer.display(format_args!("    {}: {{\n", group[0].owner));
                printer.joined(",\n", group, |printer, entry| printer.resource(entry));
                printer.text("\n    }");
            });
            printer.text("\n  }");
        });
        self.text("\n#-}\n");
    }

    fn resource(&mut self, entry: &Resource) {
        self.text("      ");
        self.keyword_or_string(&entry.key);
        self.text(": ");
        match &entry.value {
            ResourceValue::Bool(value) => self.display(value),
            ResourceValue::String(text) => self.string(text),
            ResourceValue::Blob { alignment, data } => {
                self.hex_string(alignment.to_le_bytes().iter().chain(data))
            }
        }
    }
}
