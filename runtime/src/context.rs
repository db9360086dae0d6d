//! The shared home of dialects, types and attributes.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::builtin::Storage;
use crate::def::{self, Dialect, Registry};
use crate::driver::PreparedSets;

/// Owns the dialects in use and every type and attribute. A clone is another handle to the same context, and any
/// number of threads may use it at once.
///
/// ```
/// use drr::{Context, TypeId};
///
/// let cx = Context::new();
/// let matrix = cx.tensor_type(&[2, 3], TypeId::F32);
/// assert_eq!(matrix, cx.parse_type("tensor<2x3xf32>")?);
/// assert_eq!(cx.i32_attr(7).to_string(), "7 : i32");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Context(Arc<Shared>);

struct Shared {
    storage: Storage,
    registry: Registry,
    prepared_sets: PreparedSets,
    allow_unregistered: AtomicBool,
}

impl Context {
    /// A context with only the builtin dialect.
    pub fn new() -> Self {
        Self(Arc::new(Shared {
            storage: Storage::default(),
            registry: Registry::default(),
            prepared_sets: PreparedSets::default(),
            allow_unregistered: AtomicBool::new(true),
        }))
        .with(def::builtin::Dialect)
    }

    /// Adds a dialect. Adding one twice changes nothing.
    #[must_use]
    pub fn with(self, dialect: impl Dialect) -> Self {
        self.registry().register(&self, dialect.def());
        self
    }

    /// Sets whether text may hold ops, types and attributes of dialects that were not added. By default it may.
    #[must_use]
    pub fn allow_unregistered(self, allow: bool) -> Self {
        self.0.allow_unregistered.store(allow, Ordering::Relaxed);
        self
    }

    /// Whether text may use dialects that were not added.
    pub fn allows_unregistered(&self) -> bool {
        self.0.allow_unregistered.load(Ordering::Relaxed)
    }

    /// Whether both handles are to one context.
    #[inline]
    pub fn same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The ops and dialects that this context knows.
    #[inline]
    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    pub(crate) fn prepared_sets(&self) -> &PreparedSets {
        &self.0.prepared_sets
    }

    #[inline]
    pub(crate) fn storage(&self) -> &Storage {
        &self.0.storage
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
