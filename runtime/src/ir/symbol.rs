//! Finding symbols by name in constant time.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Arena, Ix, Op};
use crate::{AttrId, Attribute};

/// The attribute that makes an op a symbol.
pub(super) const SYMBOL_NAME: &str = "sym_name";

/// The ops of each name in each block. Valid IR has one, but a rewrite builds the new op before it erases the old.
pub(super) type SymbolIndex = FxHashMap<(Ix, AttrId), SmallVec<Ix, 2>>;

impl Arena {
    /// Files `op` under `name` in its present block.
    pub(crate) fn set_symbol(&mut self, op: Ix, name: Option<AttrId>) {
        let old = self.extra(op).and_then(|extra| extra.symbol);
        if old == name {
            return;
        }
        let block = self.cold(op).block;
        if let Some(old) = old
            && let Some(ops) = self.symbols.get_mut(&(block, old))
        {
            if let Some(position) = ops.iter().position(|other| *other == op) {
                ops.swap_remove(position);
            }
            if ops.is_empty() {
                self.symbols.remove(&(block, old));
            }
        }
        self.extra_mut(op).symbol = name;
        if let Some(name) = name {
            self.symbols.entry((block, name)).or_default().push(op);
        }
    }
}

impl<'a> Op<'a> {
    /// Its `sym_name`.
    pub fn symbol_name(self) -> Option<&'a str> {
        self.context().attr(self.arena.extra(self.ix)?.symbol?).as_str()
    }

    /// The ops that are directly inside this one and have that string as their `sym_name`.
    pub(crate) fn symbols_named(self, name: AttrId) -> impl Iterator<Item = Op<'a>> {
        self.region(0).and_then(|region| region.entry()).into_iter().flat_map(move |block| {
            let ops = block.arena.symbols.get(&(block.ix, name)).into_iter().flatten();
            ops.map(move |ix| Op { module: block.module, arena: block.arena, ix: *ix })
        })
    }

    /// The symbol of that name directly inside this op.
    pub fn symbol(self, name: &str) -> Option<Op<'a>> {
        self.symbols_named(self.context().string_attr(name).id()).next()
    }

    /// The nearest op around this one that is a symbol table, or is undeclared and so may be one.
    pub fn symbol_table(self) -> Option<Op<'a>> {
        self.ancestors().find(|op| op.def().map_or(op.regions().len() == 1, |def| def.symbol_table))
    }

    /// The op that a symbol reference such as `@a::@b` names, as seen from this op.
    ///
    /// An undeclared op around this one may or may not be a symbol table, so the search goes on past it.
    pub fn lookup(self, reference: Attribute<'_>) -> Option<Op<'a>> {
        let mut path = reference.as_symbol_ref()?.path().ids().iter().copied();
        let first = path.next()?;
        let mut table = self.symbol_table()?;
        let found = loop {
            match table.symbols_named(first).next() {
                None if table.def().is_none() => table = table.symbol_table()?,
                found => break found?,
            }
        };
        path.try_fold(found, |table, name| table.symbols_named(name).next())
    }
}
