//! Checking that names stay distinct, and that ops which refer to a symbol still verify once it goes or changes.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Machine;
use super::machine::Edit;
use super::validation::Verdict;
use super::well_formed::check_view;
use crate::ir::{Arena, Flags, Ix, Slot};
use crate::verify::Problem;
use crate::{AttrId, AttrKind, Attribute, Op, OpId};

/// For each name, the ops that refer to it and have a `verify` function. Some may have gone or changed since.
#[derive(Default)]
pub(crate) struct SymbolUsers(FxHashMap<AttrId, Vec<OpId>>);

impl SymbolUsers {
    fn add<'a>(&mut self, ops: impl Iterator<Item = Op<'a>>) {
        for op in ops {
            let references = references(op).into_iter().filter_map(Attribute::as_symbol_ref);
            for name in references.flat_map(|reference| reference.path().ids()) {
                self.0.entry(*name).or_default().push(op.id());
            }
        }
    }
}

/// The symbol references in the attributes of an op that can check them.
fn references(op: Op<'_>) -> Vec<Attribute<'_>> {
    if op.def().is_none_or(|def| def.verify.is_none()) {
        return Vec::new();
    }
    let mut pending: Vec<_> = op.fields().map(|(_, attr)| attr).chain(op.attributes()).collect();
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(attr) = pending.pop() {
        match attr.kind() {
            _ if !seen.insert(attr.id()) => {}
            AttrKind::SymbolRef(_) => found.push(attr),
            AttrKind::Array(items) | AttrKind::Dialect { params: items, .. } => {
                pending.extend(items.iter());
            }
            AttrKind::Dictionary(entries) => pending.extend(entries.iter().map(|(_, item)| item)),
            _ => {}
        }
    }
    found
}

impl Machine<'_> {
    fn symbol(&self, op: Ix) -> Option<AttrId> {
        self.arena().extra(op)?.symbol
    }

    /// The ops that are new, or whose attributes or place have changed.
    fn touched_ops(&self) -> impl Iterator<Item = Ix> {
        let edited = self.requests.edits.iter().filter_map(|edit| match *edit {
            Edit::Attributes { op, .. } | Edit::Move { op, .. } => Some(op),
            _ => None,
        });
        self.drafts.iter().copied().chain(edited)
    }

    /// Brings the index of users up to date with the rewrite in progress, if some rewrite has needed one.
    #[cold]
    pub(super) fn note_symbol_users(&mut self) {
        let Some(mut users) = self.symbol_users.take() else { return };
        let edited = self.edited(|edit| match *edit {
            Edit::Attributes { op, .. } => Some(op),
            _ => None,
        });
        users.add(self.drafts.iter().flat_map(|op| self.op_at(*op).walk()));
        users.add(edited.into_iter().map(|op| self.op_at(op)));
        self.symbol_users = Some(users);
    }

    pub(super) fn check_symbols(&mut self) -> Verdict {
        if self.symbol_users.is_some() {
            self.note_symbol_users();
        }
        let erases_symbol = self.requests.erasures.iter().any(|op| self.symbol(*op).is_some());
        if !erases_symbol
            && self.requests.edits.is_empty()
            && self.drafts.iter().all(|op| self.symbol(*op).is_none())
        {
            return Ok(());
        }
        self.check_changed_symbols()
    }

    #[cold]
    fn check_changed_symbols(&mut self) -> Verdict {
        let changed = self.changed_symbols();
        if !changed.is_empty() && self.symbol_users.is_none() {
            self.symbol_users = Some(self.all_symbol_users());
        }
        // Look-ups must not find what is about to go.
        let erasures = self.requests.erasures.iter();
        let hidden: Vec<_> = erasures.filter_map(|op| Some((*op, self.symbol(*op)?))).collect();
        hidden.iter().for_each(|(op, _)| self.module.home.set_symbol(*op, None));
        let verdict = self.check_names_differ().and_then(|()| self.check_symbol_users(&changed));
        hidden.iter().for_each(|(op, name)| self.module.home.set_symbol(*op, Some(*name)));
        verdict
    }

    /// Each name whose meaning may have changed, with the op that has or had it.
    fn changed_symbols(&self) -> SmallVec<(AttrId, Ix), 2> {
        let former = self.requests.edits.iter().filter_map(|edit| {
            let Edit::Attributes { op, properties, attributes } = *edit else { return None };
            let mut places = properties.into_iter().chain(attributes);
            Some((places.find_map(|place| self.cx.attr(place).get("sym_name"))?.id(), op))
        });
        let ops = self.requests.erasures.iter().copied().chain(self.touched_ops());
        let mut seen = FxHashSet::default();
        let present = ops.filter_map(|op| Some((self.symbol(op)?, op)));
        present.chain(former).filter(|(name, _)| seen.insert(*name)).collect()
    }

    fn all_symbol_users(&self) -> SymbolUsers {
        let mut users = SymbolUsers::default();
        if self.arena().slot == Slot::OUTER {
            users.add(self.module.walk());
        } else {
            let ops = self.arena().blocks_of(Arena::BODY).flat_map(|block| self.arena().ops(block));
            users.add(ops.flat_map(|op| self.op_at(op).walk()));
        }
        users
    }

    fn check_names_differ(&self) -> Verdict {
        for op in self.touched_ops().filter(|op| !self.is_doomed(*op)) {
            let is_table = |parent: &Op<'_>| parent.def().is_some_and(|def| def.symbol_table);
            if let Some((table, name)) =
                self.op_at(op).parent().filter(is_table).zip(self.symbol(op))
                && let Some(other) = table.symbols_named(name).find(|other| other.ix != op)
            {
                let name = other.symbol_name().unwrap_or_default().to_owned();
                return Err(self.invalid(op, &Problem::DuplicateSymbol { name, first: other.id() }));
            }
        }
        Ok(())
    }

    fn check_symbol_users(&self, changed: &[(AttrId, Ix)]) -> Verdict {
        let stays = |op: &Op<'_>| {
            let mut around = std::iter::once(*op).chain(op.ancestors());
            !around.any(|op| op.arena[op.ix].flags.has(Flags::DOOMED))
        };
        for &(name, symbol) in changed {
            let known = self.symbol_users.as_ref().and_then(|users| users.0.get(&name));
            let users = known.into_iter().flatten().filter_map(|user| self.module.op(*user).ok());
            // A rewrite that may change types leaves it to later ones to mend the calls of a function.
            let is_excused = |user: &Op<'_>| {
                let is_alike = |found: Op<'_>| found.kind() == self.op_at(symbol).kind();
                let finds_alike = |reference| user.lookup(reference).is_some_and(is_alike);
                self.requests.may_retype && references(*user).into_iter().all(finds_alike)
            };
            users.filter(|user| stays(user) && !is_excused(user)).try_for_each(check_view)?;
        }
        // What has moved may now look its references up in another table.
        let moved = self.moved_ops().into_iter().flat_map(|op| self.op_at(op).walk());
        moved.filter(|op| !references(*op).is_empty() && stays(op)).try_for_each(check_view)
    }
}
