//! Rules that bring `arith`, `cf`, `scf` and `func` into a simpler form.
//!
//! A rule may define what was poison or undefined, never the reverse. An `index` has 64 bits. Ops whose operands are
//! all constants are left to [`Greedy::fold`](drr::Greedy::fold).
//!
//! ```
//! use drr::{Context, Greedy, Module};
//! use drr_dialects::{arith, canonical, func};
//!
//! let cx = Context::new().with(func::Dialect).with(arith::Dialect);
//! let mut module = Module::parse(&cx, "
//!     func.func @f(%a: i8, %b: i8) -> i8 {
//!       %sum = arith.addi %a, %b : i8
//!       %back = arith.subi %sum, %b : i8
//!       return %back : i8
//!     }")?;
//! Greedy::new(canonical::all()).fold(true).run(&mut module)?;
//! assert!(module.to_string().contains("return %arg0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod branches;
mod calls;
mod casts;
mod comparisons;
mod floats;
mod integers;
mod regions;

pub use branches::Branches;
pub use calls::Calls;
pub use casts::Casts;
pub use comparisons::Comparisons;
use drr::{Builder, RuleSet, Value, ValueId};
pub use floats::{Floats, Relaxed};
pub use integers::Integers;
pub use regions::Regions;

/// The rules for `arith`. They keep every defined result, but for the payload of a NaN and what fast-math flags allow.
pub fn arith() -> impl RuleSet {
    (Integers, Floats, Comparisons, Casts, Relaxed)
}

/// Every set in this module: what `drr-opt --canonicalize` runs.
pub fn all() -> impl RuleSet {
    (arith(), Branches, Regions, Calls)
}

fn ids<'a>(values: impl IntoIterator<Item = Value<'a>>) -> Vec<ValueId> {
    values.into_iter().map(Value::id).collect()
}

/// Builds a selection for each pair of values.
fn select_each(
    builder: &mut Builder<'_, '_>,
    condition: ValueId,
    if_true: impl AsRef<[ValueId]>,
    if_false: impl AsRef<[ValueId]>,
) -> Vec<ValueId> {
    let select = |(&a, &b)| {
        builder.build_value(crate::arith::Select::build(builder.context(), condition, a, b))
    };
    if_true.as_ref().iter().zip(if_false.as_ref()).map(select).collect()
}
