//! A small tensor language, in which transposes and reshapes simplify away: `cargo run --example toy`.

use std::error::Error;

use drr::{Context, Greedy, Module, Type};
use drr_dialects::func;

drr::dialect! {
    /// Tensors of `f64`.
    pub mod toy {
        /// The given elements.
        #[constant(value), format = "$value attr-dict"]
        op Constant { value: DenseElements } -> TypeOf<value>;
        /// Multiplies element by element.
        #[pure, commutative, format = "$lhs `,` $rhs attr-dict `:` type($lhs)"]
        op Mul<T: Tensor<f64>>(lhs: T, rhs: T) -> T;
        /// Reverses the order of the axes.
        #[pure, infer(transposed), format = "$input attr-dict `:` type($input)"]
        op Transpose(input: StaticTensor<f64>) -> StaticTensor<f64>;
        /// The same elements in another shape.
        #[pure, verify(keeps_count), format = "$input attr-dict `:` type($input) `to` type($result)"]
        op Reshape(input: StaticTensor<f64>) -> StaticTensor<f64>;
        /// Shows a tensor.
        #[format = "$input attr-dict `:` type($input)"]
        op Print(input: Tensor<f64>);
    }
}

/// Shape inference: the parser and the rules both call it, so neither text nor rule spells out the result's type.
fn transposed(op: toy::Transpose<'_>) -> Option<Type<'_>> {
    let ty = op.input().ty();
    let mut shape = ty.shape()?.to_vec();
    shape.reverse();
    Some(ty.with_shape(shape))
}

fn keeps_count(op: toy::Reshape<'_>) -> Result<(), &'static str> {
    let same = op.input().ty().element_count() == op.result().ty().element_count();
    if same { Ok(()) } else { Err("must keep the number of elements") }
}

drr::rules! {
    use toy::*;

    struct Simplify;

    rule transpose_twice:  Transpose(Transpose(x)) => x;
    rule transpose_last:   Mul(Transpose(x), Transpose(y)) => Transpose(Mul(x, y));
    rule reshape_to_same:  Reshape(x) => x;                  // only where the types agree
    rule reshape_twice:    Reshape(Reshape(x)) => Reshape(x);
    rule reshape_constant: Reshape(Constant { value }): ty => Const(value.reshape(ty)?);
}

const PROGRAM: &str = "
func.func @main(%input: tensor<2x3xf64>) {
  %list = toy.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]> : tensor<6xf64>
  %weights = toy.reshape %list : tensor<6xf64> to tensor<2x3xf64>
  %flat = toy.reshape %input : tensor<2x3xf64> to tensor<6xf64>
  %matrix = toy.reshape %flat : tensor<6xf64> to tensor<2x3xf64>
  %a = toy.transpose %weights : tensor<2x3xf64>
  %b = toy.transpose %matrix : tensor<2x3xf64>
  %product = toy.mul %a, %b : tensor<3x2xf64>
  %result = toy.transpose %product : tensor<3x2xf64>
  toy.print %result : tensor<2x3xf64>
  return
}";

pub(crate) fn run() -> Result<String, Box<dyn Error>> {
    let cx = Context::new().with(func::Dialect).with(toy::Dialect);
    let mut module = Module::parse(&cx, PROGRAM)?;
    let before = module.to_string();
    let report = Greedy::new(Simplify).run(&mut module)?;
    Ok(format!("{before}// {report}\n{module}"))
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", run()?);
    Ok(())
}
