//! The drivers, which decide where rules are tried and when to stop.

mod blocks;
mod fold;
mod inspect;
mod order;
mod prepared;
mod report;
mod requeue;
mod schedule;
mod worker;

use std::sync::{Arc, Mutex};

pub(crate) use prepared::PreparedSets;
pub use report::Report;
pub(crate) use worker::first_cell;

use self::prepared::{Prepared, lock};
use crate::rewrite::Overrides;
use crate::{Context, Module, RewriteError, RuleSet};

#[derive(Clone, Copy, Debug)]
struct Options {
    /// Go on to a fixed point, and remove dead ops.
    greedy: bool,
    fold: bool,
    users_first: bool,
    threads: usize,
    budget: u64,
}

/// What the drivers share.
struct Driver<S> {
    rules: S,
    options: Options,
    overrides: Overrides,
    /// The rules as linked to the context of the last run.
    last: Mutex<Option<(Context, Arc<Prepared>)>>,
}

impl<S: RuleSet> Driver<S> {
    fn new(rules: S, greedy: bool) -> Driver<S> {
        let options = Options { greedy, fold: greedy, users_first: false, threads: 1, budget: 32 };
        Driver { rules, options, overrides: Overrides::new(), last: Mutex::new(None) }
    }

    fn run(&self, module: &mut Module) -> Result<Report, RewriteError> {
        let mut sets = Vec::new();
        self.rules.matchers(&mut sets);
        let (cx, mut last) = (module.context(), lock(&self.last));
        let prepared = match &*last {
            Some((known, prepared)) if known.same_as(cx) && prepared.linked.is_current(cx) => {
                prepared.clone()
            }
            _ => last.insert((cx.clone(), Prepared::get(cx, &sets, &self.overrides)?)).1.clone(),
        };
        drop(last);
        prepared.run(module, &sets, self.options)
    }
}

/// Rewrites until no rule matches anywhere, and removes pure ops that nothing uses.
///
/// Ops are visited in program order, and again whenever something that a rule could see of them changes.
///
/// ```
/// use drr::{Context, Greedy, Module};
///
/// drr::rules! {
///     struct Simplify;
///
///     rule drop_copy: "my.copy"(x) => x;
/// }
///
/// let mut module = Module::parse(&Context::new(), r#"
///     %0 = "my.input"() : () -> i32
///     %1 = "my.copy"(%0) : (i32) -> i32
///     %2 = "my.copy"(%1) : (i32) -> i32"#)?;
/// let driver = Greedy::new(Simplify).threads(4).fold(false);
/// assert_eq!(driver.run(&mut module)?.count("drop_copy"), 2);
/// assert!(!driver.run(&mut module)?.changed());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Greedy<S>(Driver<S>);

/// Tries the rules once at each op, in program order. It does not visit the ops that they build, and removes only
/// what they replace or erase.
pub struct Walk<S>(Driver<S>);

macro_rules! common_methods {
    ($driver:ident, greedy: $greedy:literal) => {
        impl<S: RuleSet> $driver<S> {
            /// A driver for those rules.
            pub fn new(rules: S) -> Self {
                Self(Driver::new(rules, $greedy))
            }

            /// Rewrites up to that many functions at once; zero means one for each core. The default is one.
            /// The result is the same for any number.
            #[must_use]
            pub fn threads(mut self, threads: usize) -> Self {
                self.0.options.threads = threads;
                self
            }

            /// Gives the rules of that name another benefit.
            #[must_use]
            pub fn benefit(self, rule: impl Into<String>, benefit: i32) -> Self {
                self.with_override(rule.into(), Some(benefit))
            }

            /// Switches off the rules of that name.
            #[must_use]
            pub fn disable(self, rule: impl Into<String>) -> Self {
                self.with_override(rule.into(), None)
            }

            fn with_override(mut self, rule: String, benefit: Option<i32>) -> Self {
                self.0.overrides.push((rule, benefit));
                self.0.last = Mutex::new(None);
                self
            }

            /// The rules, with their fields.
            pub fn rules(&self) -> &S {
                &self.0.rules
            }

            /// Rewrites a module: first the body of each function, then what is outside them. Unreachable blocks are
            /// not rewritten. Rules are linked to a context once: by the context if all are from `rules!` and as
            /// declared, or else by the driver.
            ///
            /// # Errors
            /// If a rule asks for invalid IR, if the rules do not settle, or if they do not suit the context.
            pub fn run(&self, module: &mut Module) -> Result<Report, RewriteError> {
                self.0.run(module)
            }
        }

        impl<S> std::fmt::Debug for $driver<S> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($driver)).field(&self.0.options).finish()
            }
        }
    };
}

common_methods!(Greedy, greedy: true);
common_methods!(Walk, greedy: false);

impl<S: RuleSet> Greedy<S> {
    /// Sets whether it also computes ops whose operands are all constants, merges equal constants at the start of
    /// their function, and removes unreachable blocks. By default it does.
    #[must_use]
    pub fn fold(mut self, fold: bool) -> Self {
        self.0.options.fold = fold;
        self
    }

    /// Sets whether it visits ops in reverse program order. A rule then meets an op while its operands are still as
    /// they were written, so the largest pattern wins, as instruction selection needs. By default it does not.
    #[must_use]
    pub fn users_first(mut self, users_first: bool) -> Self {
        self.0.options.users_first = users_first;
        self
    }

    /// Sets how many rewrites a function may have for each of its ops, before the rules count as running away.
    /// A function counts as having at least 1,000 ops. The default is 32.
    #[must_use]
    pub fn budget(mut self, rewrites_per_op: u64) -> Self {
        self.0.options.budget = rewrites_per_op;
        self
    }
}
