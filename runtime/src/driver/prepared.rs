//! Keeping linked rules and working memory from one run to the next, which is most of the cost on a small module.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::worker::Scratch;
use super::{Options, Report, schedule};
use crate::rewrite::{Linked, Matcher, Overrides};
use crate::{Context, Module, RewriteError};

/// Working memory is kept only after a module of at most this many nodes, so that it stays small.
const SMALL_MODULE: usize = 4096;

/// Rules that are linked to one context.
pub(super) struct Prepared {
    pub(super) linked: Linked,
    spare: Mutex<Option<Box<Scratch>>>,
}

/// The macros' sets that were linked to a context, by the addresses of their tables. With it, a new driver is as
/// cheap as an old one.
#[derive(Default)]
pub(crate) struct PreparedSets(Mutex<FxHashMap<SmallVec<usize, 4>, Arc<Prepared>>>);

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Prepared {
    pub(super) fn get(
        cx: &Context,
        sets: &[&dyn Matcher],
        overrides: &Overrides,
    ) -> Result<Arc<Prepared>, RewriteError> {
        let address = |set: &&dyn Matcher| Some(std::ptr::from_ref(set.static_tables()?).addr());
        let key: Option<SmallVec<_, _>> = sets.iter().map(address).collect();
        let (key, known) = (key.filter(|_| overrides.is_empty()), &cx.prepared_sets().0);
        if let Some(key) = &key
            && let Some(prepared) = lock(known).get(key).filter(|it| it.linked.is_current(cx))
        {
            return Ok(prepared.clone());
        }
        let linked = Linked::new(cx, sets, overrides)?;
        let prepared = Arc::new(Prepared { linked, spare: Mutex::default() });
        lock(known).extend(key.map(|key| (key, prepared.clone())));
        Ok(prepared)
    }

    pub(super) fn run(
        &self,
        module: &mut Module,
        sets: &[&dyn Matcher],
        options: Options,
    ) -> Result<Report, RewriteError> {
        let mut scratch = lock(&self.spare).take().unwrap_or_default();
        let report = schedule::run(module, sets, &self.linked, options, &mut scratch)?;
        let mut arenas = module.functions.iter().chain([&module.home]);
        if arenas
            .try_fold(SMALL_MODULE, |room, arena| room.checked_sub(arena.nodes.len()))
            .is_some()
        {
            *lock(&self.spare) = Some(scratch);
        }
        Ok(report)
    }
}
