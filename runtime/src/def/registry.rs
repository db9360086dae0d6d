//! The dialects of one context, and dense ids for op names.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{DialectDef, FieldDef, OpDef, ParametricDef};
use crate::{AttrId, Context};

/// An op's name as a dense id, valid in one context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpKind(u32);

impl OpKind {
    /// Ids below this have no name, and are for the IR's own use.
    pub(crate) const RESERVED: u32 = 8;

    /// A small number, for tables by kind.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(crate) const fn from_raw(raw: u32) -> OpKind {
        OpKind(raw)
    }

    #[inline]
    pub(crate) const fn raw(self) -> u32 {
        self.0
    }
}

#[derive(Default)]
struct Entry {
    name: Box<str>,
    def: Option<&'static OpDef>,
    defaults: Box<[Option<AttrId>]>,
}

#[derive(Default)]
struct Names {
    ops: FxHashMap<Box<str>, OpKind>,
    dialects: FxHashMap<&'static str, &'static DialectDef>,
    types: FxHashMap<&'static str, &'static ParametricDef>,
    attrs: FxHashMap<&'static str, &'static ParametricDef>,
    dialects_of_undeclared_ops: FxHashSet<Box<str>>,
}

/// The dialects and op names that a context knows. Reading by [`OpKind`] takes no lock.
pub struct Registry {
    kinds: boxcar::Vec<Entry>,
    names: RwLock<Names>,
    /// By the address of a definition, a guess at its kind. It spares building an op the lock and the hashing of a name.
    guesses: [AtomicU32; GUESSES],
}

const GUESSES: usize = 256;

impl Default for Registry {
    fn default() -> Registry {
        Registry {
            kinds: (0..OpKind::RESERVED).map(|_| Entry::default()).collect(),
            names: RwLock::default(),
            guesses: [const { AtomicU32::new(0) }; GUESSES],
        }
    }
}

impl Registry {
    fn read(&self) -> RwLockReadGuard<'_, Names> {
        self.names.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Names> {
        self.names.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, names: &mut Names, entry: Entry) -> OpKind {
        let name = entry.name.clone();
        let kind = OpKind(self.kinds.push(entry) as u32);
        names.ops.insert(name, kind);
        kind
    }

    /// Adds a dialect, and the one that builds its constants. Of two with one name, the first stays.
    ///
    /// A name that was used before its op was declared gets a new kind.
    #[doc(hidden)]
    pub fn register(&self, cx: &Context, dialect: &'static DialectDef) {
        // A default is the user's code, which may use the registry, so it runs outside the lock.
        let entries = dialect.ops.iter().map(|&def| {
            let default = |field: &FieldDef| {
                Some(field.default?(cx)).filter(|&value| (field.accepts)(cx.attr(value)))
            };
            let defaults = def.fields.iter().map(default).collect();
            Entry { name: def.name.into(), def: Some(def), defaults }
        });
        let entries: Vec<Entry> = entries.collect();
        let mut names = self.write();
        if names.dialects.contains_key(dialect.name) {
            return;
        }
        names.dialects.insert(dialect.name, dialect);
        names.types.extend(dialect.types.iter().map(|&def| (def.name, def)));
        names.attrs.extend(dialect.attrs.iter().map(|&def| (def.name, def)));
        for entry in entries {
            self.add(&mut names, entry);
        }
        drop(names);
        if let Some(constant) = dialect.constants {
            self.register(cx, constant.dialect);
        }
    }

    /// The kind of the op with this name, which need not be declared.
    pub fn kind(&self, name: &str) -> OpKind {
        if let Some(kind) = self.find(name) {
            return kind;
        }
        let mut names = self.write();
        if let Some(&kind) = names.ops.get(name) {
            return kind;
        }
        let dialect = name.split_once('.').map_or(name, |(dialect, _)| dialect);
        names.dialects_of_undeclared_ops.insert(dialect.into());
        self.add(&mut names, Entry { name: name.into(), ..Entry::default() })
    }

    /// The kind of the op with this name, if it is declared or has been used.
    pub fn find(&self, name: &str) -> Option<OpKind> {
        self.read().ops.get(name).copied()
    }

    /// The kind of a declared op, if its dialect is registered.
    #[inline]
    pub(crate) fn kind_of(&self, def: &'static OpDef) -> Option<OpKind> {
        let guess = &self.guesses[std::ptr::from_ref(def).addr() / size_of::<OpDef>() % GUESSES];
        let kind = OpKind(guess.load(Ordering::Relaxed));
        if self.def(kind) == Some(def) {
            return Some(kind);
        }
        let kind = self.find(def.name).filter(|kind| self.def(*kind) == Some(def))?;
        guess.store(kind.0, Ordering::Relaxed);
        Some(kind)
    }

    /// The name of a kind; empty if this registry never issued it.
    #[inline]
    pub fn name(&self, kind: OpKind) -> &str {
        self.kinds.get(kind.index()).map_or("", |entry| &entry.name)
    }

    /// The definition of a declared kind.
    #[inline]
    pub fn def(&self, kind: OpKind) -> Option<&'static OpDef> {
        self.kinds.get(kind.index())?.def
    }

    /// The default of each field of a declared kind. One that lacks the field's type counts as none.
    #[inline]
    pub(crate) fn defaults(&self, kind: OpKind) -> &[Option<AttrId>] {
        self.kinds.get(kind.index()).map_or(&[], |entry| &entry.defaults)
    }

    /// A bound on the index of every kind issued so far.
    pub(crate) fn len(&self) -> usize {
        self.kinds.count()
    }

    /// The registered dialect with this name.
    pub fn dialect(&self, name: &str) -> Option<&'static DialectDef> {
        self.read().dialects.get(name).copied()
    }

    /// The registered dialects, by name.
    pub fn dialects(&self) -> Vec<&'static DialectDef> {
        let mut dialects: Vec<_> = self.read().dialects.values().copied().collect();
        dialects.sort_by_key(|dialect| dialect.name);
        dialects
    }

    /// Whether a dialect with this name is registered.
    pub(crate) fn has_dialect(&self, name: &str) -> bool {
        self.dialect(name).is_some()
    }

    /// Whether an op name with this dialect prefix was ever used without being declared.
    pub(crate) fn saw_undeclared(&self, dialect: &str) -> bool {
        self.read().dialects_of_undeclared_ops.contains(dialect)
    }

    /// The declared type with this name, such as `toy.record`.
    pub(crate) fn type_def(&self, name: &str) -> Option<&'static ParametricDef> {
        self.read().types.get(name).copied()
    }

    /// The declared attribute with this name, such as `arith.overflow`.
    #[doc(hidden)]
    pub fn attr_def(&self, name: &str) -> Option<&'static ParametricDef> {
        self.read().attrs.get(name).copied()
    }
}
