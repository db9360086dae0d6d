//! The names of values: defining them, using them, and using them before they are defined.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{OpParser, Result};
use crate::builtin::spread;
use crate::ir::{Ix, kinds};
use crate::text::{Entity, Span, SyntaxError};
use crate::{TypeId, ValueId};

/// A use of a value, such as `%x` or `%x#1`, that has been read but not yet given to an op.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    name: &'a str,
    index: u32,
    start: usize,
    end: usize,
}

impl Operand<'_> {
    /// Its byte offset, for errors.
    pub fn position(&self) -> usize {
        self.start
    }
}

/// What a name stands for: a block argument, or `count` results of an op from its `first`.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub node: Ix,
    pub first: u32,
    pub count: u32,
    pub start: u32,
}

/// A value that has been used and not yet defined.
struct Awaited {
    index: u32,
    placeholder: Ix,
    uses: SmallVec<Span, 1>,
}

/// The names inside one isolated op.
#[derive(Default)]
pub(super) struct Scope<'a> {
    /// In order, so that those of a region can be dropped at its end.
    bound: Vec<(&'a str, Binding)>,
    /// The hash of each name and its position in `bound`. Growing the table reads no name again.
    table: HashTable<(u32, u32)>,
    awaited: FxHashMap<&'a str, FxHashMap<u32, Awaited>>,
}

#[inline]
fn hash(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

impl<'a> Scope<'a> {
    pub fn mark(&self) -> usize {
        self.bound.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for ((name, _), position) in self.bound.drain(mark..).zip(mark as u32..) {
            if let Ok(entry) = self.table.find_entry(spread(hash(name)), |slot| slot.1 == position)
            {
                entry.remove();
            }
        }
    }

    #[inline]
    fn get(&self, name: &str) -> Option<Binding> {
        let slot =
            self.table.find(spread(hash(name)), |slot| self.bound[slot.1 as usize].0 == name)?;
        Some(self.bound[slot.1 as usize].1)
    }

    /// Binds `name`, or else gives what it is bound to already.
    #[inline]
    fn insert(&mut self, name: &'a str, binding: Binding) -> Result<(), Binding> {
        let hash = hash(name);
        let same = |slot: &(u32, u32)| slot.0 == hash && self.bound[slot.1 as usize].0 == name;
        match self.table.entry(spread(hash), same, |slot| spread(slot.0)) {
            Entry::Occupied(entry) => return Err(self.bound[entry.get().1 as usize].1),
            Entry::Vacant(entry) => entry.insert((hash, self.bound.len() as u32)),
        };
        self.bound.push((name, binding));
        Ok(())
    }
}

impl<'a> OpParser<'a> {
    /// Reads the use of a value.
    ///
    /// # Errors
    /// If something else comes next.
    #[inline]
    pub fn operand(&mut self) -> Result<Operand<'a>> {
        let start = self.position();
        let name = self.name(b'%', "a value such as '%x'")?;
        let mut index = 0;
        if self.peek() == b'#' && self.byte(self.position() + 1).is_ascii_digit() {
            let digits = &self.name(b'#', "a result number")?[1..];
            index = digits.parse().map_err(|_| SyntaxError::new(start, "invalid result number"))?;
        }
        Ok(Operand { name, index, start, end: self.cursor.last_end })
    }

    fn value_of(&self, binding: Binding, index: u32) -> Ix {
        let arena = self.arena();
        match arena[binding.node].kind {
            kinds::ARGUMENT => binding.node,
            _ => arena.result(binding.node, (binding.first + index) as usize),
        }
    }

    fn record_value_use(&mut self, value: Ix, span: Span) {
        let arena = self.module.arena(self.slot);
        self.parser.record_use(span, || Entity::Value(ValueId(arena.handle(value))));
    }

    /// The value that `operand` names, which is used as a `ty`.
    #[inline]
    pub(super) fn resolve(&mut self, operand: Operand<'a>, ty: TypeId) -> Result<Ix> {
        let Some(binding) = self.scope.get(operand.name) else {
            return self.await_value(operand, ty);
        };
        if operand.index >= binding.count {
            return Err(no_such_result(operand.name, operand.start, binding));
        }
        let value = self.value_of(binding, operand.index);
        if self.arena()[value].ty != ty {
            return Err(self
                .type_conflict(operand, ty, value)
                .with_note(binding.start as usize, "defined here"));
        }
        if self.recorder.is_some() {
            self.record_value_use(value, operand.start..operand.end);
        }
        Ok(value)
    }

    #[cold]
    fn type_conflict(&self, operand: Operand<'_>, ty: TypeId, value: Ix) -> SyntaxError {
        let (name, used, known) =
            (operand.name, self.cx.ty(ty), self.cx.ty(self.arena()[value].ty));
        let message = format_args!(
            "use of value '{name}' expects different type than prior uses: '{used}' vs '{known}'"
        );
        SyntaxError::new(operand.start, message)
    }

    fn await_value(&mut self, operand: Operand<'a>, ty: TypeId) -> Result<Ix> {
        let (index, arena) = (operand.index, self.module.arena_mut(self.slot));
        let new =
            || Awaited { index, placeholder: arena.add_placeholder(ty), uses: SmallVec::new() };
        let awaited =
            self.scope.awaited.entry(operand.name).or_default().entry(index).or_insert_with(new);
        awaited.uses.push(operand.start..operand.end);
        let (value, first) = (awaited.placeholder, awaited.uses[0].start);
        if self.arena()[value].ty != ty {
            return Err(self.type_conflict(operand, ty, value).with_note(first, "prior use here"));
        }
        Ok(value)
    }

    #[inline]
    pub(super) fn bind(&mut self, name: &'a str, binding: Binding) -> Result<()> {
        let start = binding.start as usize;
        if let Err(earlier) = self.scope.insert(name, binding) {
            let error = SyntaxError::new(start, format_args!("redefinition of SSA value '{name}'"));
            return Err(error.with_note(earlier.start as usize, "previously defined here"));
        }
        if self.recorder.is_some() {
            for index in 0..binding.count {
                let value = ValueId(self.arena().handle(self.value_of(binding, index)));
                self.record_definition(start..start + name.len(), || Entity::Value(value));
            }
        }
        if self.scope.awaited.is_empty() { Ok(()) } else { self.fulfil(name, binding) }
    }

    /// Gives the uses that came before a definition their value.
    fn fulfil(&mut self, name: &str, binding: Binding) -> Result<()> {
        let Some(awaited) = self.scope.awaited.remove(name) else { return Ok(()) };
        let mut awaited: SmallVec<Awaited, 1> = awaited.into_values().collect();
        awaited.sort_unstable_by_key(|awaited| awaited.uses[0].start);
        for Awaited { index, placeholder, uses } in awaited {
            if index >= binding.count {
                return Err(no_such_result(name, uses[0].start, binding));
            }
            let value = self.value_of(binding, index);
            let [defined, used] =
                [value, placeholder].map(|value| self.cx.ty(self.arena()[value].ty));
            if defined != used {
                let message =
                    format_args!("definition of SSA value '{name}#{index}' has type '{defined}'");
                let note = format_args!("previously used here with type '{used}'");
                return Err(SyntaxError::new(binding.start as usize, message)
                    .with_note(uses[0].start, note));
            }
            self.arena_mut().replace_uses(placeholder, value, |_, _| {});
            self.arena_mut().release(placeholder);
            uses.into_iter().for_each(|span| self.record_value_use(value, span));
        }
        Ok(())
    }

    /// Hides all names, for the region of an isolated op.
    pub(super) fn open_scope(&mut self) {
        let fresh = self.spare_scopes.pop().unwrap_or_default();
        self.outer_scopes.push(std::mem::replace(&mut self.scope, fresh));
    }

    pub(super) fn close_scope(&mut self) -> Result<()> {
        let uses = self
            .scope
            .awaited
            .iter()
            .flat_map(|(name, all)| all.values().map(move |one| (one.uses[0].start, *name)));
        if let Some((start, name)) = uses.min() {
            let error =
                SyntaxError::new(start, format_args!("use of undeclared SSA value '{name}'"));
            return Err(match self.outer_scopes.iter().rev().find_map(|scope| scope.get(name)) {
                Some(outer) => error.with_note(
                    outer.start as usize,
                    "defined here, outside an op that is isolated from above",
                ),
                None => error,
            });
        }
        let mut done =
            std::mem::replace(&mut self.scope, self.outer_scopes.pop().unwrap_or_default());
        // Clearing costs as much as the table's capacity, so one that has become too large is not used again.
        if done.table.capacity() <= 8 * done.bound.len() + 256 {
            done.bound.clear();
            done.table.clear();
            self.spare_scopes.push(done);
        }
        Ok(())
    }
}

#[cold]
fn no_such_result(name: &str, start: usize, binding: Binding) -> SyntaxError {
    let message = format_args!(
        "reference to invalid result number: '{name}' stands for {} value(s)",
        binding.count
    );
    SyntaxError::new(start, message).with_note(binding.start as usize, "defined here")
}
