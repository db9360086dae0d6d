//! Regions, blocks and their arguments.

use super::OpPrinter;
use super::printer::Mode;
use crate::builtin::Item;
use crate::text::with_stack;
use crate::{Block, Region, Value};

/// What to write of a region that a custom form may leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionStyle {
    /// The label of the entry block, if it has arguments.
    pub entry_arguments: bool,
    /// The terminator of the entry block.
    pub terminators: bool,
    /// The label of the entry block, if it has no ops.
    pub empty_block: bool,
}

impl RegionStyle {
    /// Everything, as in the generic form.
    pub const FULL: Self = Self { entry_arguments: true, terminators: true, empty_block: true };
    /// A body whose arguments have been written before it.
    pub const BODY: Self = Self { entry_arguments: false, terminators: true, empty_block: false };
}

impl OpPrinter<'_> {
    /// Starts a new line at the present indentation.
    #[inline]
    pub fn newline(&mut self) {
        const SPACES: &str = "                                                                ";
        self.flush_if_full();
        self.text("\n");
        let mut left = self.indent;
        while left > 0 {
            let now = left.min(SPACES.len());
            self.text(&SPACES[..now]);
            left -= now;
        }
    }

    /// Runs `write` with new lines indented one step further.
    pub fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent += 2;
        write(self);
        self.indent -= 2;
    }

    /// Writes `%x: type`, and the argument's location if locations are printed.
    pub fn argument(&mut self, argument: Value<'_>) {
        self.operand(argument);
        self.text(": ");
        self.ty(argument.ty());
        self.argument_location(argument);
    }

    /// Writes a space and `loc(..)` for a block argument, if locations are printed.
    pub fn argument_location(&mut self, argument: Value<'_>) {
        if !self.locations {
            return;
        }
        let location = argument.location();
        if let Mode::Survey(survey) = &mut self.printer.mode {
            return survey.visit(argument.context(), Item::Attr(location.id()), false);
        }
        self.text(" loc(");
        self.location_in_full(location);
        self.text(")");
    }

    /// Writes `{ .. }`.
    pub fn region(&mut self, region: Region<'_>, style: RegionStyle) {
        let inner = self.inner_dialect;
        let outer = std::mem::replace(&mut self.default_dialect, inner);
        self.text("{");
        for (index, block) in region.blocks().enumerate() {
            let has_arguments = block.arguments().len() > 0;
            // Without its label, an empty entry block before others would not be read back.
            let needed = block.first().is_none() && (style.empty_block || block.next().is_some());
            if index > 0 || (has_arguments && style.entry_arguments) || (needed && !has_arguments) {
                self.label(block);
            }
            let implied = !style.terminators && index == 0;
            let hidden =
                block.last().filter(|last| implied && last.def().is_some_and(|def| def.terminator));
            with_stack(|| {
                self.indented(|printer| {
                    for op in
                        block.ops().filter(|op| hidden.is_none_or(|hidden| hidden.ix != op.ix))
                    {
                        printer.newline();
                        printer.op(op);
                    }
                });
            });
        }
        self.newline();
        self.text("}");
        self.default_dialect = outer;
    }

    fn label(&mut self, block: Block<'_>) {
        self.newline();
        self.successor(block);
        if block.arguments().len() > 0 {
            self.text("(");
            self.separated(block.arguments(), Self::argument);
            self.text(")");
        }
        self.text(":");
        let mut predecessors: Vec<u32> =
            block.predecessors().map(|block| self.names.block_number(block)).collect();
        predecessors.sort_unstable();
        match predecessors.len() {
            0 if block.is_entry() => {}
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => self.display(format_args!("  // {count} preds: ")),
        }
        self.printer.separated(predecessors, |printer, number| {
            printer.display(format_args!("^bb{number}"))
        });
    }
}
