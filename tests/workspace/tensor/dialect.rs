//! A dialect for neural networks. Every result type is inferred.

use drr::{Op, TypeId};

drr::dialect! {
    /// Tensors of floats with known sizes.
    pub mod nn {
        enum Activation { Linear, Relu, Sigmoid, Tanh }

        #[constant(value)]
        op Constant { value: DenseElements } -> TypeOf<value>;
        #[pure] op Identity<T: Tensor>(input: T) -> T;
        #[pure, infer(|op: Cast<'_>| op.input().ty().with_element(op.to()).id())]
        op Cast(input: Tensor) { to: Type } -> Tensor;

        /// Axis `i` of the result is axis `perm[i]` of the input.
        #[pure, infer(|op: Transpose<'_>| resized(*op, |sizes| Some(permute(sizes, op.perm()))))]
        op Transpose(input: Tensor) { perm: [i64] } -> Tensor;
        #[pure, infer(|op: Reshape<'_>| resized(*op, |_| Some(op.shape().to_vec())))]
        op Reshape(input: Tensor) { shape: [i64] } -> Tensor;
        /// A matrix, whose columns run over `axis` and all after it.
        #[pure, infer(flattened)]
        op Flatten(input: Tensor) { axis: usize } -> Tensor;
        #[pure, infer(|op: Squeeze<'_>| resized(*op, |sizes| Some([&sizes[..op.axis()], &sizes[op.axis() + 1..]].concat())))]
        op Squeeze(input: Tensor) { axis: usize } -> Tensor;
        #[pure, infer(|op: Unsqueeze<'_>| resized(*op, |sizes| Some([&sizes[..op.axis()], &[1], &sizes[op.axis()..]].concat())))]
        op Unsqueeze(input: Tensor) { axis: usize } -> Tensor;
        /// Repeats along new leading axes, and along those of size 1.
        #[pure, infer(|op: Broadcast<'_>| resized(*op, |_| Some(op.shape().to_vec())))]
        op Broadcast(input: Tensor) { shape: [i64] } -> Tensor;
        #[pure, infer(concatenated)]
        op Concat(inputs: [Tensor]) { axis: usize } -> Tensor;
        #[pure, infer(|op: Slice<'_>| resized(*op, |_| Some(op.sizes().to_vec())))]
        op Slice(input: Tensor) { starts: [i64], sizes: [i64] } -> Tensor;
        /// Puts zeros before and after each axis.
        #[pure, infer(|op: Pad<'_>| resized(*op, |sizes| Some(sum(sizes, &sum(op.low(), op.high())))))]
        op Pad(input: Tensor) { low: [i64], high: [i64] } -> Tensor;
        #[pure] op Reverse<T: Tensor>(input: T) { axis: usize } -> T;

        #[pure, commutative] op Add<T: Tensor>(lhs: T, rhs: T) -> T;
        #[pure, commutative] op Mul<T: Tensor>(lhs: T, rhs: T) -> T;
        #[pure, commutative] op Max<T: Tensor>(lhs: T, rhs: T) -> T;
        #[pure, commutative] op Min<T: Tensor>(lhs: T, rhs: T) -> T;
        #[pure] op Sub<T: Tensor>(lhs: T, rhs: T) -> T;
        #[pure] op Div<T: Tensor>(lhs: T, rhs: T) -> T;
        #[pure] op Pow<T: Tensor>(lhs: T, rhs: T) -> T;
        #[pure] op Neg<T: Tensor>(input: T) -> T;
        #[pure] op Abs<T: Tensor>(input: T) -> T;
        #[pure] op Exp<T: Tensor>(input: T) -> T;
        #[pure] op Sqrt<T: Tensor>(input: T) -> T;
        #[pure] op Relu<T: Tensor>(input: T) -> T;
        #[pure] op Sigmoid<T: Tensor>(input: T) -> T;
        #[pure] op Tanh<T: Tensor>(input: T) -> T;
        #[pure] op Silu<T: Tensor>(input: T) -> T;
        #[pure] op Clip<T: Tensor>(input: T) { min: f64, max: f64 } -> T;

        /// The reductions leave their axis with size 1.
        #[pure, infer(reduced)] op ReduceSum(input: Tensor) { axis: usize } -> Tensor;
        #[pure, infer(reduced)] op ReduceMax(input: Tensor) { axis: usize } -> Tensor;
        #[pure, infer(reduced)] op ReduceMean(input: Tensor) { axis: usize } -> Tensor;
        #[pure] op Softmax<T: Tensor>(input: T) { axis: usize } -> T;

        #[pure, name = "matmul", infer(|op: MatMul<'_>| product(*op, false, false))]
        op MatMul(lhs: Tensor, rhs: Tensor) -> Tensor;
        #[pure, infer(|op: Gemm<'_>| product(*op, op.flip_lhs(), op.flip_rhs()))]
        op Gemm(lhs: Tensor, rhs: Tensor, addend: Option<Tensor>) { flip_lhs: bool = false, flip_rhs: bool = false } -> Tensor;
        /// The input is batch, width, channels. The filter is width, channels, features.
        #[pure, infer(convolved)]
        op Conv(input: Tensor, filter: Tensor, bias: Option<Tensor>) {
            before: i64 = 0,
            after: i64 = 0,
            activation: Activation = Activation::Linear,
        } -> Tensor;
        /// All but the input have one element for each channel, which is the last axis.
        #[pure]
        op BatchNorm<T: Tensor, C: Tensor>(input: T, scale: C, shift: C, mean: C, variance: C) { epsilon: f64 } -> T;
    }
}

/// `items[perm[0]]`, `items[perm[1]]` and so on.
pub fn permute(items: &[i64], perm: &[i64]) -> Vec<i64> {
    perm.iter().map(|&from| items[from as usize]).collect()
}

pub fn sum(a: &[i64], b: &[i64]) -> Vec<i64> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

/// `items` with one of them changed.
pub fn with(items: &[i64], index: usize, item: i64) -> Vec<i64> {
    [&items[..index], &[item], &items[index + 1..]].concat()
}

/// The type of the first operand, with other sizes.
fn resized(op: Op<'_>, sizes: impl FnOnce(&[i64]) -> Option<Vec<i64>>) -> Option<TypeId> {
    let ty = op.operand(0)?.ty();
    Some(ty.with_shape(sizes(ty.shape()?)?).id())
}

fn flattened(op: nn::Flatten<'_>) -> Option<TypeId> {
    resized(*op, |sizes| {
        let (rows, columns) = sizes.split_at_checked(op.axis())?;
        Some(vec![rows.iter().product(), columns.iter().product()])
    })
}

fn concatenated(op: nn::Concat<'_>) -> Option<TypeId> {
    let total = op.inputs().map(|input| input.ty().dim(op.axis())).sum::<Option<i64>>()?;
    resized(*op, |sizes| Some(with(sizes, op.axis(), total)))
}

fn reduced(op: Op<'_>) -> Option<TypeId> {
    resized(op, |sizes| Some(with(sizes, op.attr("axis")?.as_i64()? as usize, 1)))
}

fn product(op: Op<'_>, flip_lhs: bool, flip_rhs: bool) -> Option<TypeId> {
    let columns = op.operand(1)?.ty().dim(usize::from(!flip_rhs))?;
    resized(op, |sizes| Some(vec![sizes[usize::from(flip_lhs)], columns]))
}

fn convolved(op: nn::Conv<'_>) -> Option<TypeId> {
    let &[taps, _, features] = op.filter().ty().shape()? else { return None };
    resized(*op, |sizes| {
        Some(vec![sizes[0], op.before() + sizes[1] + op.after() - taps + 1, features])
    })
}
