//! MLIR's core dialects, declared with drr.

#![forbid(unsafe_code)]

pub mod canonical;
mod ops;

pub use ops::arith::arith;
pub use ops::cf::cf;
pub use ops::func::func;
pub use ops::scf::scf;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/dialects.md")]
struct DialectsManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rules.md")]
struct RulesManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/from-mlir.md")]
struct FromMlirManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/text.md")]
struct TextManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/ir.md")]
struct IrManual;
