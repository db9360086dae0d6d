//! Every form of `rules!`, through both back ends.

#[macro_use]
pub mod harness;

mod conditions;
mod guarantees;
mod patterns;
mod results;
mod rust;
mod sets;

use drr::Type;

drr::dialect! {
    pub mod toy {
        enum Padding { Same, Valid }
        type Record(fields: [Type]);

        #[pure] op Zero -> Any;
        #[pure] op Id<T>(input: T) -> T;
        #[pure] op Neg<T>(input: T) -> T;
        #[pure] op Pair<T>(lhs: T, rhs: T) -> T;
        #[pure] op Cast(input: Any) -> Any;
        #[pure] op Fma<T>(a: T, b: T, c: T) -> T;
        #[pure] op Sin<T>(input: T) -> T;
        #[pure] op Cos<T>(input: T) -> T;
        #[pure] op SinCos<T>(input: T) -> (sin: T, cos: T);
        #[pure] op Split(input: Any) -> (parts: [Any]);
        #[pure, commutative] op Sum<T>(inputs: [T]) -> T;
        #[pure] op Concat(inputs: [Any]) { axis: i64 = 0 } -> Any;
        #[pure] op Conv(input: Any, filter: Any, bias: Option<Any>) { padding: Padding = Padding::Same } -> Any;
        #[pure] op Slice(starts: [Any], input: Any, sizes: [Any]) -> Any;
        #[pure] op Tile<T>(input: T) { axis: i64 = 0, tile: Option<i64>, order: [i64] = [0] } -> T;
        #[pure] op Named<T>(input: T) { label: String, kind: Option<Type>, fast: bool = false } -> T;
        #[pure, verify(|op: Shift<'_>| op.amount() < 8)] op Shift<T>(input: T) { amount: i64 } -> T;
        #[pure, infer(transposed)] op Transpose(input: Tensor) -> Tensor;
        #[pure, commutative] op Median<T>(a: T, b: T, c: T) -> T;
        #[pure] op Peel(input: Any) -> (head: Any, tail: [Any]);
        #[pure] op First<T: Tensor>(input: T) -> ElementOf<T>;
        op Store(value: Any, place: Any);
        op If(condition: i1) { then: Region, otherwise: Region } -> [Any];
        #[terminator] op Yield(values: [Any]);
    }
}

drr::dialect! {
    /// Has constants of its own, and takes any two tensors for alike.
    #[compatible(|a, b| a.shape().is_some() && b.shape().is_some())]
    pub mod loose {
        #[constant(value)] op Literal { value: Typed } -> TypeOf<value>;
        #[pure] op Relax(input: Any) -> Any;
        #[pure] op Add<T>(lhs: T, rhs: T) -> T;
    }
}

fn transposed(op: toy::Transpose<'_>) -> Option<Type<'_>> {
    let ty = op.input().ty();
    Some(ty.with_shape(ty.shape()?.iter().rev().copied().collect::<Vec<_>>()))
}
