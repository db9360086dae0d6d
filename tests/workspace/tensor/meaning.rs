//! What the ops of `nn` compute, one element at a time.

use drr::Value;

use super::dialect::{nn, sum, with};

fn sizes(value: Value<'_>) -> &[i64] {
    value.ty().shape().unwrap()
}

/// The index of the element that comes at `position` in row-major order.
fn index_at(mut position: i64, sizes: &[i64]) -> Vec<i64> {
    let mut index = sizes.to_vec();
    for size in index.iter_mut().rev() {
        (*size, position) = (position % *size, position / *size);
    }
    index
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// All the elements of a value. Those of an argument are fixed, of both signs, and differ from each other.
pub fn elements(value: Value<'_>) -> Vec<f64> {
    (0..sizes(value).iter().product())
        .map(|position| element(value, &index_at(position, sizes(value))))
        .collect()
}

/// Zero outside the tensor.
fn element(value: Value<'_>, index: &[i64]) -> f64 {
    if index.iter().zip(sizes(value)).any(|(at, size)| !(0..*size).contains(at)) {
        return 0.0;
    }
    let position =
        index.iter().zip(sizes(value)).fold(0, |position, (at, size)| position * size + at);
    let Some(op) = value.defining_op() else {
        return 3.0 * (position as f64 * 2.1 + value.index() as f64).sin();
    };
    let input = |operand: usize| op.operand(operand).unwrap();
    let at = |operand: usize, index: &[i64]| {
        op.operand(operand).map_or(0.0, |value| element(value, index))
    };
    let attr = |name: &str| op.attr(name).unwrap();
    let list = |name: &str| attr(name).to_i64s().unwrap();
    let number = |name: &str| attr(name).as_f64().unwrap();
    let axis = || attr("axis").as_i64().unwrap() as usize;
    let (x, y) = (|| at(0, index), || at(1, index));
    let line = || (0..sizes(input(0))[axis()]).map(|step| at(0, &with(index, axis(), step)));

    match op.name().trim_start_matches("nn.") {
        "constant" => {
            attr("value").as_dense().unwrap().element(position as u64).unwrap().as_f64().unwrap()
        }
        "identity" | "cast" => x(),
        "transpose" => {
            let source = list("perm").into_iter().zip(index);
            at(
                0,
                &source
                    .fold(index.to_vec(), |source, (axis, at)| with(&source, axis as usize, *at)),
            )
        }
        "reshape" | "flatten" | "squeeze" | "unsqueeze" => {
            at(0, &index_at(position, sizes(input(0))))
        }
        "broadcast" => {
            let own = index[index.len() - sizes(input(0)).len()..].iter().zip(sizes(input(0)));
            at(0, &own.map(|(at, size)| at % size).collect::<Vec<_>>())
        }
        "concat" => {
            let mut step = index[axis()];
            let from_part = |part| {
                let found = element(part, &with(index, axis(), step));
                step -= sizes(part)[axis()];
                found
            };
            op.operands().map(from_part).sum()
        }
        "slice" => at(0, &sum(index, &list("starts"))),
        "pad" => {
            at(0, &index.iter().zip(list("low")).map(|(at, low)| at - low).collect::<Vec<_>>())
        }
        "reverse" => at(0, &with(index, axis(), sizes(value)[axis()] - 1 - index[axis()])),
        "add" => x() + y(),
        "sub" => x() - y(),
        "mul" => x() * y(),
        "div" => x() / y(),
        "max" => x().max(y()),
        "min" => x().min(y()),
        "pow" => x().powf(y()),
        "neg" => -x(),
        "abs" => x().abs(),
        "exp" => x().exp(),
        "sqrt" => x().sqrt(),
        "relu" => x().max(0.0),
        "sigmoid" => sigmoid(x()),
        "tanh" => x().tanh(),
        "silu" => x() * sigmoid(x()),
        "clip" => x().clamp(number("min"), number("max")),
        "reduce_sum" => line().sum(),
        "reduce_max" => line().fold(f64::MIN, f64::max),
        "reduce_mean" => line().sum::<f64>() / line().count() as f64,
        "softmax" => x().exp() / line().map(f64::exp).sum::<f64>(),
        "matmul" | "gemm" => {
            let flips =
                nn::Gemm::new(op).map_or([false; 2], |gemm| [gemm.flip_lhs(), gemm.flip_rhs()]);
            let entry = |side: usize, row, column| {
                at(side, &if flips[side] { [column, row] } else { [row, column] })
            };
            let inner = 0..sizes(input(0))[usize::from(!flips[0])];
            inner.map(|k| entry(0, index[0], k) * entry(1, k, index[1])).sum::<f64>() + at(2, index)
        }
        "conv" => {
            let (conv, filter) = (nn::Conv::new(op).unwrap(), sizes(input(1)));
            let taps =
                (0..filter[0]).flat_map(|tap| (0..filter[1]).map(move |channel| (tap, channel)));
            let term = |(tap, channel)| {
                at(0, &[index[0], index[1] + tap - conv.before(), channel])
                    * at(1, &[tap, channel, index[2]])
            };
            let total = taps.map(term).sum::<f64>() + at(2, &index[2..]);
            match conv.activation() {
                nn::Activation::Linear => total,
                nn::Activation::Relu => total.max(0.0),
                nn::Activation::Sigmoid => sigmoid(total),
                nn::Activation::Tanh => total.tanh(),
            }
        }
        "batch_norm" => {
            let [scale, shift, mean, variance] =
                [1, 2, 3, 4].map(|operand| at(operand, &index[index.len() - 1..]));
            (x() - mean) / (variance + number("epsilon")).sqrt() * scale + shift
        }
        other => panic!("no meaning for {other}"),
    }
}
