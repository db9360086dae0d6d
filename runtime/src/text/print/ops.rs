//! Ops: their results, the generic form, and what a print hook uses.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::names::Names;
use super::printer::Mode;
use super::{Printed, Printer, RegionStyle};
use crate::builtin::Item;
use crate::{AttrId, Attribute, Block, Op, Value};

/// Writes ops, and is what the print hook of a custom form gets. It is also a [`Printer`].
pub struct OpPrinter<'a> {
    pub(super) printer: Printer<'a>,
    pub(super) names: &'a Names,
    generic: bool,
    pub(super) locations: bool,
    pub(super) indent: usize,
    /// The dialect whose name is left out here, and the one for the regions of the op being written.
    pub(super) default_dialect: &'static str,
    pub(super) inner_dialect: &'static str,
    /// By kind of op.
    repeats: Vec<Repeats>,
}

/// The text that ops of one kind tend to share in generic form.
#[derive(Clone, Default)]
struct Repeats {
    quoted_name: String,
    /// The only field of the last such op, and the `<{..}>` that it made.
    field: Option<AttrId>,
    properties: String,
}

type Entries<'a> = SmallVec<(&'a [u8], AttrId), 4>;

impl<'a> Deref for OpPrinter<'a> {
    type Target = Printer<'a>;

    #[inline]
    fn deref(&self) -> &Printer<'a> {
        &self.printer
    }
}

impl DerefMut for OpPrinter<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.printer
    }
}

impl std::fmt::Write for OpPrinter<'_> {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.printer.write_str(text)
    }
}

fn entries_of<'c>(dictionary: Option<Attribute<'c>>) -> impl Iterator<Item = (&'c [u8], AttrId)> {
    dictionary.and_then(Attribute::as_dictionary).into_iter().flat_map(|dictionary| {
        let cx = dictionary.context();
        dictionary
            .entries()
            .iter()
            .map(move |&(name, value)| (cx.attr(name).as_bytes().unwrap_or_default(), value))
    })
}

/// The fields of a declared op, and its other properties.
fn properties(op: Op<'_>) -> Entries<'_> {
    let mut entries: Entries<'_> =
        op.fields().map(|(name, value)| (name.as_bytes(), value.id())).collect();
    if let Some(others) = op.arena.other_properties(op.ix) {
        entries.extend(entries_of(Some(op.context().attr(others))));
    }
    entries
}

impl<'a> OpPrinter<'a> {
    pub(super) fn new(printer: Printer<'a>, names: &'a Names, choices: Printed<'_>) -> Self {
        let Printed { generic, locations, .. } = choices;
        Self {
            printer,
            names,
            generic,
            locations,
            indent: 0,
            default_dialect: "builtin",
            inner_dialect: "",
            repeats: Vec::new(),
        }
    }

    /// Writes a whole op, from its results to its location.
    pub fn op(&mut self, op: Op<'_>) {
        let location = self.locations.then(|| op.location());
        if let (Mode::Survey(survey), Some(location)) = (&mut self.printer.mode, location) {
            survey.visit(op.context(), Item::Attr(location.id()), true);
        }
        if !self.is_surveying() {
            self.results(op);
        }
        let outer = self.inner_dialect;
        match op.def() {
            // A custom form has no place for properties that are not declared.
            Some(def)
                if let Some(print) = def.syntax.print.filter(|_| !self.generic)
                    && op.arena.other_properties(op.ix).is_none()
                    && crate::verify::check_op(op).is_ok() =>
            {
                let rest = def
                    .name
                    .strip_prefix(self.default_dialect)
                    .and_then(|rest| rest.strip_prefix('.'));
                self.text(rest.filter(|rest| !rest.contains('.')).unwrap_or(def.name));
                self.inner_dialect = def.syntax.default_dialect;
                print(self, op);
            }
            _ => {
                self.inner_dialect = "";
                if self.is_surveying() { self.survey_generic(op) } else { self.generic_form(op) }
            }
        }
        self.inner_dialect = outer;
        if let Some(location) = location.filter(|_| !self.is_surveying()) {
            self.text(" loc(");
            self.location(location);
            self.text(")");
        }
    }

    #[inline]
    fn is_surveying(&self) -> bool {
        matches!(self.mode, Mode::Survey(_))
    }

    #[inline]
    fn results(&mut self, op: Op<'_>) {
        let names = self.names;
        let mut results = op.results().map(|result| names.get(result.arena, result.ix)).peekable();
        while let Some(first) = results.next() {
            names.write_group(self, first);
            if let Some(last) =
                std::iter::from_fn(|| results.next_if(|name| name.member > 0)).last()
            {
                self.text(":");
                self.integer(last.member + 1);
            }
            if results.peek().is_some() { self.text(", ") } else { self.text(" = ") }
        }
    }

    /// MLIR numbers aliases in this order, which is not that of the text.
    fn survey_generic(&mut self, op: Op<'_>) {
        op.regions().for_each(|region| self.region(region, RegionStyle::FULL));
        op.operands().chain(op.results()).for_each(|value| self.ty(value.ty()));
        let has_entries =
            op.def().is_none() || op.attributes().is_some() || op.arena.extra(op.ix).is_some();
        match op.field(0) {
            _ if has_entries => self.all_attributes("", op, &[]),
            Some(only) => self.attribute(only),
            None => {}
        }
        if let Some(lone) = op
            .def()
            .is_none()
            .then(|| op.properties())
            .flatten()
            .filter(|all| all.as_dictionary().is_none())
        {
            self.attribute(lone);
        }
    }

    #[inline]
    fn generic_form(&mut self, op: Op<'_>) {
        self.quoted_name(op);
        self.text("(");
        self.operands(op.operands());
        self.text(")");
        if op.successors().len() > 0 {
            self.text("[");
            self.separated(op.successors(), Self::successor);
            self.text("]");
        }
        if op.def().is_some() {
            self.declared_properties(op);
        } else if let Some(properties) = op.arena.other_properties(op.ix) {
            self.text(" <");
            self.attribute(properties);
            self.text(">");
        }
        if op.regions().len() > 0 {
            self.text(" (");
            self.separated(op.regions(), |printer, region| {
                printer.region(region, RegionStyle::FULL)
            });
            self.text(")");
        }
        if op.attributes().is_some() {
            self.discardable_attr_dict(op, &[]);
        }
        self.text(" : ");
        self.signature(op.operands().map(Value::ty), op.results().map(Value::ty));
    }

    #[inline]
    fn quoted_name(&mut self, op: Op<'_>) {
        let kind = op.kind().index();
        if let Some(known) = self.repeats.get(kind).filter(|known| !known.quoted_name.is_empty()) {
            return self.printer.text(&known.quoted_name);
        }
        let start = self.buffer.len();
        self.string(op.name());
        self.repeats.resize(self.repeats.len().max(kind + 1), Repeats::default());
        self.repeats[kind].quoted_name = self.buffer[start..].to_owned();
    }

    #[inline]
    fn declared_properties(&mut self, op: Op<'_>) {
        if op.arena.extra(op.ix).is_some() {
            return self.prop_dict(op, &[]);
        }
        let (kind, field) = (op.kind().index(), op.arena.field(op.ix, 0));
        if self.repeats[kind].field == field {
            return self.printer.text(&self.repeats[kind].properties);
        }
        let start = self.buffer.len();
        self.prop_dict(op, &[]);
        // A large value may be written shorter the next time.
        if field.is_none_or(|field| !self.cx.storage().extent(Item::Attr(field)).special) {
            let Repeats { field: last, properties, .. } = &mut self.repeats[kind];
            *last = field;
            properties.replace_range(.., &self.printer.buffer[start..]);
        }
    }

    /// As [`Printer::separated`], for items that need this printer.
    #[inline]
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            write(self, item);
        }
    }

    /// Writes the name of a value.
    #[inline]
    pub fn operand(&mut self, value: Value<'_>) {
        if !self.is_surveying() {
            self.names.write(&mut self.printer, value);
        }
    }

    /// Writes the names of values with commas between.
    #[inline]
    pub fn operands<'v>(&mut self, values: impl IntoIterator<Item = Value<'v>>) {
        self.separated(values, Self::operand);
    }

    /// Writes the name of a block.
    pub fn successor(&mut self, block: Block<'_>) {
        self.text("^bb");
        self.printer.integer(self.names.block_number(block));
    }

    /// Writes `open`, then `{name = value}`, and returns `true`; or nothing, if all entries are `elided`.
    fn dictionary(&mut self, open: &str, mut entries: Entries<'_>, elided: &[&str]) -> bool {
        entries.retain(|(name, _)| !elided.iter().any(|elided| elided.as_bytes() == *name));
        if entries.is_empty() {
            return false;
        }
        entries.sort_by_key(|entry| entry.0);
        self.text(open);
        self.text("{");
        self.printer.separated(entries, |printer, (name, value)| printer.entry(name, value));
        self.text("}");
        true
    }

    fn all_attributes(&mut self, open: &str, op: Op<'_>, elided: &[&str]) {
        let mut entries = properties(op);
        entries.extend(entries_of(op.attributes()));
        self.dictionary(open, entries, elided);
    }

    /// Writes a space and `{name = value}` for the op's fields and discardable attributes, apart from those `elided`,
    /// unless there are none.
    pub fn attr_dict(&mut self, op: Op<'_>, elided: &[&str]) {
        self.all_attributes(" ", op, elided);
    }

    /// The same, after the keyword `attributes`.
    pub fn attr_dict_with_keyword(&mut self, op: Op<'_>, elided: &[&str]) {
        self.all_attributes(" attributes ", op, elided);
    }

    /// The same, for the discardable attributes only.
    pub fn discardable_attr_dict(&mut self, op: Op<'_>, elided: &[&str]) {
        self.dictionary(" ", entries_of(op.attributes()).collect(), elided);
    }

    /// The same, for the fields only, as `<{name = value}>`.
    pub fn prop_dict(&mut self, op: Op<'_>, elided: &[&str]) {
        if self.dictionary(" <", properties(op), elided) {
            self.text(">");
        }
    }
}
