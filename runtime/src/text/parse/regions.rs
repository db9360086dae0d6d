//! Regions, blocks and their arguments.

use rustc_hash::FxHashMap;

use super::ops::Place;
use super::values::Binding;
use super::{OpParser, Result};
use crate::ir::{Ix, Loc, Slot};
use crate::text::{Entity, MAX_NESTING, SyntaxError, with_stack};
use crate::{BlockId, TypeId};

/// An argument of a region's entry block that a custom form declares outside the region.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    name: &'a str,
    start: usize,
    place: Place<'a>,
    /// Its type: `none` until it is set.
    pub ty: TypeId,
}

/// A block that has been read but not yet given to an op.
#[derive(Clone, Copy, Debug)]
pub struct Successor(pub(super) Ix);

/// The blocks of one region by name.
pub(super) type Labels<'a> = FxHashMap<&'a str, Label>;

pub(super) struct Label {
    block: Ix,
    /// Where it is defined, or else first used.
    start: usize,
    defined: bool,
}

impl<'a> OpParser<'a> {
    /// Reads the name of an argument, such as the `%i` of a loop. The caller sets its type.
    pub fn argument_name(&mut self) -> Result<Argument<'a>> {
        let (start, (line, column)) = (self.position(), self.line_and_column());
        let name = self.name(b'%', "an argument such as '%x'")?;
        Ok(Argument { name, start, place: Place::Source(line, column), ty: TypeId::NONE })
    }

    /// Reads `loc(..)` as the argument's location, if that comes next.
    pub fn argument_location(&mut self, argument: &mut Argument<'a>) -> Result<()> {
        argument.place = self.trailing_location()?.unwrap_or(argument.place);
        Ok(())
    }

    /// Reads `%x: type`, and a location if there is one.
    pub fn argument(&mut self) -> Result<Argument<'a>> {
        let mut argument = self.argument_name()?;
        self.expect(":")?;
        argument.ty = self.ty()?;
        self.argument_location(&mut argument).map(|()| argument)
    }

    fn add_argument(&mut self, block: Ix, argument: &Argument<'a>) -> Result<()> {
        let node = self.arena_mut().add_argument(block, argument.ty, Loc::UNKNOWN);
        self.set_place(node, argument.place);
        self.bind(argument.name, Binding { node, first: 0, count: 1, start: argument.start as u32 })
    }

    /// Reads a block's name, such as `^bb1`. The block may be defined later.
    pub fn successor(&mut self) -> Result<Successor> {
        let start = self.position();
        let name = self.name(b'^', "a block such as '^bb0'")?;
        let arena = self.module.arena_mut(self.slot);
        let block = self
            .labels
            .entry(name)
            .or_insert_with(|| Label { block: arena.add_block(), start, defined: false })
            .block;
        self.parser
            .record_use(start..start + name.len(), || Entity::Block(BlockId(arena.handle(block))));
        Ok(Successor(block))
    }

    /// Reads `{ .. }` as the op's next region. If there are `arguments`, they are those of its entry block, which then
    /// has no label and exists even if it is empty.
    pub fn region(&mut self, arguments: &[Argument<'a>]) -> Result<()> {
        let open = self.position();
        self.note_depth(self.depth + 1);
        self.check_depth(0)?;
        self.expect("{")?;
        let (slot, region) = self.module.add_region(self.slot, self.draft.op);
        let isolated = self.draft.def.is_some_and(|def| def.isolated);
        let default_dialect = self.draft.def.map_or("", |def| def.syntax.default_dialect);
        let default_dialect =
            if default_dialect.is_empty() { self.default_dialect } else { default_dialect };

        let spare = self.spare_drafts.pop().unwrap_or_default();
        let outer = (
            std::mem::replace(&mut self.slot, slot),
            std::mem::replace(&mut self.draft, spare),
            std::mem::replace(&mut self.default_dialect, default_dialect),
            std::mem::take(&mut self.labels),
        );
        let mark = self.scope.mark();
        if isolated {
            self.open_scope();
        }
        self.depth += 1;
        let read =
            with_stack(|| self.blocks(region, open, arguments)).and_then(|()| self.check_labels());
        self.depth -= 1;
        let spare = std::mem::take(&mut self.draft);
        (self.slot, self.draft, self.default_dialect, self.labels) = outer;
        self.spare_drafts.push(spare);
        // The scopes are out of step after an error, so a hook must not be able to go on as if there were none.
        let read = read.and_then(|()| if isolated { self.close_scope() } else { Ok(()) });
        read.inspect_err(|error| self.failure = Some(error.clone()))?;
        self.scope.forget_since(mark);
        Ok(())
    }

    /// Regions that a custom form leaves out count too, since the generic form has them.
    pub(super) fn note_depth(&mut self, depth: usize) {
        if depth > self.deepest.0 {
            self.deepest = (depth, self.position());
        }
    }

    /// Fails if the regions so far nest too deep, with that many more around them all.
    pub(super) fn check_depth(&self, around: usize) -> Result<()> {
        let (depth, start) = self.deepest;
        if depth + around > MAX_NESTING {
            return Err(SyntaxError::new(
                start,
                format_args!("regions nest more than {MAX_NESTING} deep here"),
            ));
        }
        Ok(())
    }

    fn blocks(&mut self, region: u32, open: usize, arguments: &[Argument<'a>]) -> Result<()> {
        let mut block = Ix::NONE;
        if !arguments.is_empty() && self.at("^") {
            return Err(self.error("invalid block name in region with named arguments"));
        }
        if !arguments.is_empty() || !(self.at("^") || self.at("}")) {
            block = self.append_block(self.slot, region);
            let id = BlockId(self.arena().handle(block));
            self.record_definition(open..open, || Entity::Block(id));
            arguments.iter().try_for_each(|argument| self.add_argument(block, argument))?;
        }
        loop {
            match self.peek() {
                b'}' => return self.expect("}"),
                b'^' => block = self.block_header(region)?,
                _ if self.at_end() => {
                    return Err(self.expected("'}'").with_note(open, "to match this '{'"));
                }
                _ => self.operation(block)?,
            }
        }
    }

    pub(super) fn append_block(&mut self, slot: Slot, region: u32) -> Ix {
        let arena = self.module.arena_mut(slot);
        let block = arena.add_block();
        arena.link_block(block, region, Ix::NONE);
        block
    }

    fn block_header(&mut self, region: u32) -> Result<Ix> {
        let start = self.position();
        let name = self.name(b'^', "a block")?;
        let arena = self.module.arena_mut(self.slot);
        let label = self.labels.entry(name).or_insert_with(|| Label {
            block: arena.add_block(),
            start,
            defined: false,
        });
        if label.defined {
            let error = SyntaxError::new(start, format_args!("redefinition of block '{name}'"));
            return Err(error.with_note(label.start, "previously defined here"));
        }
        (label.defined, label.start) = (true, start);
        let block = label.block;
        arena.link_block(block, region, Ix::NONE);
        self.parser.record_definition(start..start + name.len(), || {
            Entity::Block(BlockId(arena.handle(block)))
        });
        if self.at("(") {
            self.delimited("(", ")", |parser| {
                parser.argument().and_then(|argument| parser.add_argument(block, &argument))
            })?;
        }
        self.expect(":").map(|()| block)
    }

    pub(super) fn check_labels(&self) -> Result<()> {
        let undefined = self
            .labels
            .iter()
            .filter(|(_, label)| !label.defined)
            .map(|(name, label)| (label.start, name));
        match undefined.min() {
            Some((start, name)) => Err(SyntaxError::new(
                start,
                format_args!("reference to an undefined block '{name}'"),
            )),
            None => Ok(()),
        }
    }
}
