//! MLIR's [`func`], [`arith`], [`cf`] and [`scf`] dialects for [`drr`], and their [`canonical`] rules.
//!
//! Each dialect reads and prints as in MLIR 22. Its module has a `Dialect` to add to a context and a typed view of each op,
//! and is what `use` names in [`drr::rules!`].
//!
//! ```
//! use drr::{Context, Greedy, Module};
//! use drr_dialects::{arith, canonical, func};
//!
//! drr::rules! {
//!     use drr_dialects::arith::*;
//!
//!     struct Mine;
//!
//!     rule double: MulF(x, 2.0) => AddF(x, x);
//! }
//!
//! let cx = Context::new().with(func::Dialect).with(arith::Dialect);
//! let mut module = Module::parse(&cx, "
//!     func.func @f(%x: f32) -> f32 {
//!       %one = arith.constant 1.0 : f32
//!       %two = arith.addf %one, %one : f32
//!       %y = arith.mulf %x, %two : f32
//!       return %y : f32
//!     }")?;
//! Greedy::new((Mine, canonical::all())).run(&mut module)?;
//! let sum = module.walk().find_map(arith::AddF::new).unwrap();
//! assert!(sum.lhs().is_argument() && sum.lhs() == sum.rhs());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod canonical;
mod ops;

pub use ops::arith::arith;
pub use ops::cf::cf;
pub use ops::func::func;
pub use ops::scf::scf;
