//! MLIR's pattern dialects, `pdl` and `pdl_interp`, for drr.
//!
//! [`Patterns`] loads them at run time as a rule set, with [`Natives`] for the functions that they name.
//! [`export()`] and [`export_for_types`] write a set from `drr::rules!` as `pdl`, and
//! [`disassemble`] lists its bytecode.
//!
//! ```
//! use drr::{Context, Greedy, Module, Value};
//! use drr_pdl::{Natives, Patterns};
//!
//! let cx = Context::new();
//! let natives = Natives::new().constraint("is_argument", |value: Value| value.is_argument());
//! let patterns = Patterns::parse(&cx, &natives, r#"
//!     pdl.pattern @drop_copy : benefit(1) {
//!       %type = type
//!       %x = operand
//!       %copy = operation "demo.copy"(%x : !pdl.value) -> (%type : !pdl.type)
//!       apply_native_constraint "is_argument"(%x : !pdl.value)
//!       rewrite %copy {
//!         replace %copy with (%x : !pdl.value)
//!       }
//!     }"#)?;
//!
//! let mut module = Module::parse(&cx, r#"
//!     "demo.body"() ({
//!     ^entry(%x: i32):
//!       %0 = "demo.copy"(%x) : (i32) -> i32
//!       "demo.sink"(%0) : (i32) -> ()
//!     }) : () -> ()"#)?;
//! assert_eq!(Greedy::new(patterns).run(&mut module)?.rewrites(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod compiled;
mod dialects;
mod explain;
mod export;
mod load;
mod natives;
mod patterns;

pub use compiled::disassemble;
pub use dialects::interp::pdl_interp;
pub use dialects::pdl::pdl;
pub use drr_compiler::bytecode::Fault;
pub use export::{Export, ExportError, NativeUse, export, export_for_types};
pub use load::{LoadError, MAX_LIVE_VALUES, MAX_PATTERN_DEPTH, MAX_PATTERN_SIZE};
pub use natives::Natives;
pub use patterns::Patterns;
