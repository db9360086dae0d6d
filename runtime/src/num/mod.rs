//! Integers and floats of the widths that IR constants have.

mod float;
mod float_kind;
mod float_ops;
mod int;
mod int_ops;
mod minifloat;

pub use float::{Float, Rounding};
pub use float_kind::FloatKind;
pub use int::Int;
pub use int_ops::IntOperand;
