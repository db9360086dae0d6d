//! Checking that IR is valid.
//!
//! [`Module::verify`](crate::Module::verify) checks a whole module, as parsing does. [`check_tree`] checks one op and all
//! inside it, and [`check_op`] one op against its declaration alone.
//!
//! ```
//! use drr::verify::Problem;
//! use drr::{At, Context, Module, NewOp};
//!
//! drr::dialect! { mod toy { op Label { text: String }; } }
//!
//! let mut module = Module::new(&Context::new().with(toy::Dialect));
//! module.build(At::End(module.body().unwrap().id()), NewOp::named("toy.label"))?;
//! assert_eq!(module.verify().unwrap_err().problem(), &Problem::MissingField("text"));
//! # Ok::<(), drr::IrError>(())
//! ```

pub(crate) mod dominators;
mod error;
mod op;
mod structure;

pub use error::{Place, Problem, VerifyError};
pub use op::check_op;
pub(crate) use op::{check_inputs, check_parts};
pub use structure::check_tree;
