//! MLIR's declarative rewrite rules as a Rust macro, with an IR to run them on.
//!
//! [`dialect!`] declares ops, [`rules!`] says how to rewrite them, and [`Greedy`] applies the rules to a [`Module`].
//! `cargo check` finds the mistakes in both macros, and a rule cannot build an op that fails to verify.
//!
//! ```
//! use drr::{Context, Greedy, Module};
//!
//! drr::dialect! {
//!     pub mod calc {
//!         #[pure, format = "$input attr-dict `:` type($input)"]
//!         op Neg<T: Float>(input: T) -> T;
//!     }
//! }
//!
//! drr::rules! {
//!     use calc::*;
//!
//!     struct Simplify;
//!
//!     rule neg_twice: Neg(Neg(x)) => x;
//! }
//!
//! let cx = Context::new().with(calc::Dialect);
//! let mut module = Module::parse(&cx, r#"
//!     %0 = "my.input"() : () -> f32
//!     %1 = calc.neg %0 : f32
//!     %2 = calc.neg %1 : f32
//!     "my.output"(%2) : (f32) -> ()"#)?;
//! let report = Greedy::new(Simplify).run(&mut module)?;
//! assert_eq!(report.count("neg_twice"), 1);
//! assert!(!module.to_string().contains("calc.neg"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to look
//!
//! | To | Start from |
//! |---|---|
//! | Declare ops, types and attributes | [`dialect!`]; [`constraint`], [`field`] and [`eval`] to extend it |
//! | Write rules | [`rules!`], with [`Int`] and [`Float`] for constants; [`Rule`] and [`Rewriter`] for plain Rust |
//! | Run rules | [`Greedy`], [`Walk`] |
//! | Find out what rules did, or why they did not | [`inspect`] |
//! | Read the IR | [`Module`], and the views [`Op`], [`Value`], [`Block`] and [`Region`] |
//! | Build and edit it | [`Module`], [`NewOp`], and handles such as [`OpId`] |
//! | Make and read types and attributes | [`Context`], [`Type`], [`Attribute`] |
//! | Parse and print MLIR's text | [`text`] |
//!
//! The manual, with a tutorial, is in the `docs` folder of the repository.
//!
//! # Other crates
//!
//! | Crate | Has |
//! |---|---|
//! | `drr-dialects` | MLIR's func, arith, cf and scf, and their canonicalisation rules |
//! | `drr-check` | a test that rules keep a program's meaning |
//! | `drr-pdl` | MLIR's PDL patterns, loaded at run time or exported |
//! | `drr-opt` | a command line like `mlir-opt` for your dialects and rules |

#![forbid(unsafe_code)]

pub mod builtin;
mod context;
pub mod def;
mod driver;
pub mod eval;
pub mod inspect;
mod interpreter;
mod ir;
mod num;
#[doc(hidden)]
pub mod rewrite;
pub mod text;
pub mod verify;

pub use builtin::{
    AttrId, AttrKind, Attribute, Attributes, DYNAMIC, DenseArray, DenseElements, Dictionary,
    FunctionType, Location, Signedness, SymbolRef, Type, TypeId, TypeKind, Types,
};
pub use context::Context;
pub use def::{constraint, field};
pub use driver::{Greedy, Report, Walk};
pub use ir::{
    At, Block, BlockId, IrError, Mapping, Module, NewOp, Op, OpId, Ops, Region, RegionId, Use,
    Value, ValueId,
};
pub use num::{Float, FloatKind, Int, IntOperand, Rounding};
pub use rewrite::{
    Builder, Described, Group, OpRef, Provenance, Refusal, RewriteError, Rewriter, Rule, RuleSet,
};
pub use text::ParseError;
pub use verify::VerifyError;

/// Declares a dialect: its ops, types and attributes.
///
/// It makes a module with a `Dialect` to add to a [`Context`], and a typed view with accessors and `build` for each op.
/// The verifier, type inference, the text form and all that [`rules!`] checks follow from the declaration.
///
/// ```
/// use drr::{Context, Module};
///
/// drr::dialect! {
///     pub mod net {
///         enum Padding { Same, Valid }
///
///         #[pure, commutative, format = "$lhs `,` $rhs attr-dict `:` type($lhs)"]
///         op Add<T: Tensor>(lhs: T, rhs: T) -> T;
///         #[pure]
///         op Conv(input: Tensor, filter: Tensor, bias: Option<Tensor>) { padding: Padding, stride: i64 = 1 } -> Tensor;
///     }
/// }
///
/// let cx = Context::new().with(net::Dialect);
/// let module = Module::parse(&cx, r#"
///     %a = "my.input"() : () -> tensor<4xf32>
///     %b = net.add %a, %a : tensor<4xf32>
///     %c = "net.conv"(%a, %b) <{padding = #net.padding<same>}> : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>"#)?;
/// let conv = module.walk().find_map(net::Conv::new).unwrap();
/// assert_eq!((conv.padding(), conv.stride(), conv.bias()), (net::Padding::Same, 1, None));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// | Item | Declares |
/// |---|---|
/// | `op Name<T: C>(operands) { fields, regions, successors } -> results;` | An op. `[X]` is a group of any size, and `Option<X>` may be absent |
/// | `enum Padding { Same, Valid }`, `flags FastMath { Reassoc, NoNan }` | Attributes that are one of, or any of, some cases |
/// | `type Record(fields: [Type]);`, `attr Layout { order: [i64] }` | A type or an attribute with parameters |
///
/// `docs/dialects.md` in the repository has every option, constraint and format directive.
#[macro_export]
macro_rules! dialect {
    ($($body:tt)*) => { $crate::__private::dialect! { $crate; $($body)* } };
}

/// Declares a set of rewrite rules.
///
/// Each reads like a `match` arm: `rule name: pattern if guard => result;`. The struct is a [`RuleSet`] for [`Greedy`] or
/// [`Walk`]. It is compiled to Rust or, with `#[bytecode]`, to bytecode that means the same and builds faster.
///
/// ```
/// drr::dialect! {
///     pub mod calc {
///         #[constant(value)] op Number { value: Int } -> TypeOf<value>;
///         #[pure, commutative] op Add<T: Integer>(lhs: T, rhs: T) -> T;
///         #[pure, commutative] op Mul<T: Integer>(lhs: T, rhs: T) -> T;
///         #[pure] op Shl<T: Integer>(lhs: T, rhs: T) -> T;
///     }
/// }
///
/// drr::rules! {
///     use calc::*;
///
///     pub struct Simplify;
///
///     pattern Pow2(n: u32) = Int(c) if let Some(n) = c.exact_log2();
///
///     for (Op, neutral) in [(Add, 0), (Mul, 1)] {
///         rule neutral_operand: Op(x, neutral) => x;
///     }
///     rule add_consts: Add(Add(x, Int(a)), Int(b)) => Add(x, Int(a + b));
///     rule mul_shift:  Mul(x, Pow2(n)) if n > 0 => Shl(x, Int(n));
/// }
///
/// let driver = drr::Greedy::new(Simplify);
/// ```
///
/// | Form | In a pattern | In a result |
/// |---|---|---|
/// | `x` | any value; used twice, the same one | that value |
/// | `Op(p, q) { axis: a }` | that op, with its operands in any order if it is commutative | a new op |
/// | `0`, `Int(c)`, `Float(c)`, `Const(c)` | a constant | a new constant, from a Rust expression |
/// | `p: t` | a value of that type, or names its type | gives a new op that type |
/// | `name @ p`, `p \| q`, `[a, rest @ ..]` | as in Rust | |
///
/// Guards and expressions are Rust, and see the pattern's names, `cx` and `self`. A `?` declines the match. At one op, the
/// rule that matches the most ops wins, and then the earlier one.
///
/// `docs/rules.md` in the repository has the whole language.
#[macro_export]
macro_rules! rules {
    ($($body:tt)*) => { $crate::__private::rules! { $crate; $($body)* } };
}

#[doc(hidden)]
pub mod __private {
    pub use drr_macros::{dialect, rules};

    pub use crate::interpreter::{Natives, interpret};
    pub use crate::rewrite::carry::{Carried, CarryAsIs};
    pub use crate::rewrite::native::{
        AttrValue, FloatValue, IntValue, IntoTypes, IntoValues, Unexpanded, with_rewriter,
    };
    pub use crate::rewrite::{Constant, Linker, Machine, Matcher, Origin, Tables};
}
