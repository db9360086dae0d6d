//! Rules of the kinds that compilers of neural networks hold. Like those, they ignore rounding.

use drr::{Group, Value};

use super::dialect::{nn, permute, sum, with};

drr::rules! {
    use super::dialect::nn::*;

    pub struct Simplify;
    #[bytecode]
    pub struct SimplifyBytecode;

    // A replacement must have the old type, so each of these fires only where the op changes nothing.
    rule identity: Identity(x) => x;
    rule identity_cast: Cast(x) => x;
    rule identity_reshape: Reshape(x) => x;
    rule identity_broadcast: Broadcast(x) => x;
    rule identity_slice: Slice(x) => x;
    rule identity_pad: Pad(x) => x;
    rule identity_reduction: ReduceSum(x) | ReduceMax(x) | ReduceMean(x) => x;
    rule identity_transpose: Transpose(x) { perm } if perm.is_sorted() => x;
    rule identity_reverse: Reverse(x) { axis } if x.ty().dim(axis) == Some(1) => x;

    rule cast_of_widened: Cast(Cast(x: Tensor<f16 | bf16 | f32>): Tensor<f64>) { to } => Cast(x) { to };

    rule transpose_chain: Transpose(Transpose(x) { perm: p }) { perm: q } => Transpose(x) { perm: permute(p, q) };
    rule transpose_of_units: Transpose(x) { perm }: ty
        if perm.iter().filter(|&&axis| x.ty().dim(axis as usize) != Some(1)).is_sorted()
        => Reshape(x) { shape: ty.shape()? };
    for Op in [Neg, Abs, Exp, Relu, Sigmoid, Tanh] {
        rule transpose_sinks: Op(#[one_use] Transpose(x) { perm }) => Transpose(Op(x)) { perm };
    }
    for Op in [Add, Sub, Mul] {
        rule transposes_sink: Op(Transpose(x) { perm }, Transpose(y) { perm }) => Transpose(Op(x, y)) { perm };
    }
    rule as_reshape: (Flatten(x) | Squeeze(x) | Unsqueeze(x)): ty => Reshape(x) { shape: ty.shape()? };
    rule reshape_chain: Reshape(Reshape(x) { shape: _ }) { shape } => Reshape(x) { shape };
    rule reshape_constant: Reshape(Constant { value }): ty => Const(value.reshape(ty)?);
    rule broadcast_chain: Broadcast(Broadcast(x) { shape: _ }) { shape } => Broadcast(x) { shape };
    rule broadcast_is_reshape: Broadcast(x) { shape }: ty
        if ty.element_count() == x.ty().element_count() => Reshape(x) { shape };
    rule move_splat: Broadcast(Float(c)) | Transpose(Float(c)) | Slice(Float(c)) | Reverse(Float(c)) => Float(c);
    rule reverse_twice: Reverse(Reverse(x) { axis }) { axis } => x;

    rule concat_one: Concat([x]) => x;
    rule concat_flattens: Concat(parts) { axis } if let Some(flat) = flattened(parts, axis) => Concat(flat) { axis };
    rule concat_drops_empty: Concat(parts) { axis }
        if let kept = parts.iter().filter(|part| part.ty().dim(axis) != Some(0)).collect::<Vec<_>>()
        && (1..parts.len()).contains(&kept.len())
        => Concat(kept) { axis };
    rule concat_rejoins: Concat([Slice(x) { starts, sizes }, Slice(x) { starts: next }]) { axis }: ty
        if next == with(starts, axis, starts[axis] + sizes[axis])
        => Slice(x) { starts, sizes: ty.shape()? };

    rule slice_chain: Slice(Slice(x) { starts: outer, sizes: _ }) { starts, sizes }
        => Slice(x) { starts: sum(outer, starts), sizes };
    rule slice_undoes_pad: Slice(Pad(x) { low }) { starts: low } => x;
    rule slice_of_first: Slice(Concat([x, ..]) { axis }) { starts, sizes }
        if Some(starts[axis] + sizes[axis]) <= x.ty().dim(axis) => Slice(x) { starts, sizes };
    rule pad_chain: Pad(Pad(x) { low: a, high: b }) { low, high } => Pad(x) { low: sum(a, low), high: sum(b, high) };

    rule add_zero: Add(x, 0.0) | Sub(x, 0.0) => x;
    rule times_one: Mul(x, 1.0) | Div(x, 1.0) | Pow(x, 1.0) => x;
    rule times_minus_one: Mul(x, -1.0) => Neg(x);
    rule add_negated: Add(x, Neg(y)) => Sub(x, y);
    rule sub_negated: Sub(x, Neg(y)) => Add(x, y);
    rule negate_twice: Neg(Neg(x)) => x;
    rule scale_twice: Mul(Mul(x, Float(a)), Float(b)) => Mul(x, Float(a * b));
    rule divide_exactly: Div(x, Float(c)) if let Some(inverse) = c.exact_inverse() => Mul(x, Float(inverse));
    rule square: Pow(x, 2.0) => Mul(x, x);
    rule square_root: Pow(x, 0.5) => Sqrt(x);
    rule abs_ignores_sign: Abs(Neg(x)) | Abs(Abs(x)) => Abs(x);
    rule exp_product: Mul(#[one_use] Exp(x), #[one_use] Exp(y)) => Exp(Add(x, y));
    rule extreme_of_same: Max(x, x) | Min(x, x) => x;

    pattern NotNegative() = Relu(_) | Abs(_) | Exp(_) | Sigmoid(_);

    rule relu_not_needed: Relu(x @ NotNegative()) => x;
    rule find_relu: Max(x, 0.0) => Relu(x);
    rule find_clip: Min(Relu(x), Float(c)) => Clip(x) { min: 0.0, max: c.to_f64() };
    rule clip_chain: Clip(Clip(x) { min: a, max: b }) { min, max }
        if min <= max => Clip(x) { min: a.clamp(min, max), max: b.clamp(min, max) };
    rule find_sigmoid: Div(1.0, Add(1.0, Exp(Neg(x)))) => Sigmoid(x);
    rule find_silu: Mul(x, Sigmoid(x)) => Silu(x);
    rule find_softmax: Div(powers @ Exp(x), Broadcast(ReduceSum(powers) { axis })) => Softmax(x) { axis };
    rule sum_ignores_order: ReduceSum(Reverse(x) { axis }) { axis } => ReduceSum(x) { axis };

    pattern Flipped(x) = Transpose(x) { perm: [1, 0] };

    rule matmul_flipped_lhs: MatMul(Flipped(x), y) => Gemm(x, y, None) { flip_lhs: true };
    rule matmul_flipped_rhs: MatMul(x, Flipped(y)) => Gemm(x, y, None) { flip_rhs: true };
    rule matmul_add: Add(#[one_use] MatMul(x, y), z) => Gemm(x, y, Some(z));
    rule gemm_flipped_rhs: old @ Gemm(x, Flipped(y), z) { flip_rhs } => Gemm(x, y, z) { flip_rhs: !flip_rhs, ..old };
    rule gemm_add: Add(#[one_use] old @ Gemm(x, y, None), z) => Gemm(x, y, Some(z)) { ..old };

    pattern PerChannel(x) = Broadcast(x) if x.ty().rank() == Some(1) && x.ty().dim(0) != Some(1);

    rule conv_bias: Add(#[one_use] conv @ Conv(x, w, None) { activation: Linear }, PerChannel(b))
        => Conv(x, w, Some(b)) { ..conv };
    rule conv_more_bias: Add(#[one_use] conv @ Conv(x, w, Some(a)) { activation: Linear }, PerChannel(b))
        => Conv(x, w, Some(Add(a, b))) { ..conv };
    rule conv_zero_bias: conv @ Conv(x, w, Some(0.0)) => Conv(x, w, None) { ..conv };
    rule conv_scale: Mul(#[one_use] conv @ Conv(x, w, None) { activation: Linear }, PerChannel(scale))
        => Conv(x, Mul(w, Broadcast(scale) { shape: w.ty().shape()? }), None) { ..conv };
    for (Op, kind) in [(Relu, nn::Activation::Relu), (Sigmoid, nn::Activation::Sigmoid), (Tanh, nn::Activation::Tanh)] {
        rule conv_activation: Op(#[one_use] conv @ Conv(x, w, b) { activation: Linear })
            => Conv(x, w, b) { activation: kind, ..conv };
    }
    rule conv_pad: conv @ Conv(Pad(x) { low, high }, w, b) { before, after }
        if let (&[0, more_before, 0], &[0, more_after, 0]) = (low, high)
        => Conv(x, w, b) { before: before + more_before, after: after + more_after, ..conv };
}

/// `parts`, with the inputs of each concatenation along `axis` in its place, if there is any.
fn flattened<'a>(parts: Group<'a, Value<'a>>, axis: usize) -> Option<Vec<Value<'a>>> {
    let nested =
        |part: Value<'a>| nn::Concat::new(part.defining_op()?).filter(|inner| inner.axis() == axis);
    parts.iter().find_map(nested)?;
    Some(
        parts
            .iter()
            .flat_map(|part| nested(part).map_or(vec![part], |inner| inner.inputs().collect()))
            .collect(),
    )
}

drr::rules! {
    use super::dialect::nn::*;

    pub struct Decompose;
    #[bytecode]
    pub struct DecomposeBytecode;

    rule relu: Relu(x) => Max(x, 0.0);
    rule clip: Clip(x) { min, max } => Min(Max(x, Float(min)), Float(max));
    rule sigmoid: Sigmoid(x) => Div(1.0, Add(1.0, Exp(Neg(x))));
    rule silu: Silu(x) => Mul(x, Sigmoid(x));
    rule mean: ReduceMean(x) { axis } => Div(ReduceSum(x) { axis }, Float(x.ty().dim(axis)? as f64));
    rule softmax: Softmax(x) { axis } if let Some(shape) = x.ty().shape() => {
        let powers = Exp(Sub(x, Broadcast(ReduceMax(x) { axis }) { shape }));
        Div(powers, Broadcast(ReduceSum(powers) { axis }) { shape })
    };
    rule gemm: Gemm(x, y, Some(z)) { flip_lhs: false, flip_rhs: false } => Add(MatMul(x, y), z);
    rule batch_norm: BatchNorm(x, scale, shift, mean, variance) { epsilon } if let Some(shape) = x.ty().shape() => {
        let factor = Div(scale, Sqrt(Add(variance, Float(epsilon))));
        Add(Mul(x, Broadcast(factor) { shape }), Broadcast(Sub(shift, Mul(mean, factor))) { shape })
    };
}
