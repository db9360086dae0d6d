//! A set of values with dense indices: locked to add, lock-free to read.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Threads that add different values seldom wait for each other.
const SHARDS: usize = 8;

/// Handles keep their top bits for values that they hold themselves.
const CAPACITY: usize = 1 << 29;

pub(super) struct Interner<T> {
    values: boxcar::Vec<T>,
    shards: [Shard; SHARDS],
}

/// Each has its own cache lines, or taking a lock would slow down other threads that only read.
#[derive(Default)]
#[repr(align(128))]
struct Shard(Mutex<HashTable<Slot>>);

/// The hash is kept so that a table grows without reading the values again.
struct Slot {
    hash: u32,
    index: u32,
}

/// A short hash as a table wants it, with bits at both ends.
#[inline]
pub(crate) fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: boxcar::Vec::new(), shards: Default::default() }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.values.get(index as usize)
    }

    /// The index of the value that `is` equal to `key`, which `make` builds if there is none yet.
    pub fn intern<K: Hash>(
        &self,
        key: K,
        is: impl Fn(&T, &K) -> bool,
        make: impl FnOnce(K) -> T,
    ) -> u32 {
        let full = FxBuildHasher.hash_one(&key);
        let hash = full as u32;
        let mut table = self.shards[(full >> 32) as usize % SHARDS]
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let same = |slot: &Slot| slot.hash == hash && is(&self.values[slot.index as usize], &key);
        if let Some(slot) = table.find(spread(hash), same) {
            return slot.index;
        }
        let index = self.values.push(make(key));
        assert!(
            index < CAPACITY,
            "a context holds at most {CAPACITY} types and as many attributes"
        );
        table.insert_unique(spread(hash), Slot { hash, index: index as u32 }, |slot| {
            spread(slot.hash)
        });
        index as u32
    }
}
