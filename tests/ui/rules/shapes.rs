drr::dialect! {
    pub mod toy {
        op Neg<T>(input: T) -> T;
        op SinCos<T>(input: T) -> (sin: T, cos: T);
        op Concat(inputs: [Any]) { axis: i64 = 0 } -> Any;
        op Shift<T>(input: T) { amount: i64 } -> T;
        op Store(value: Any);
        op Scope { body: Region };
    }
}

drr::rules! {
    use toy::*;

    struct Shapes;

    rule too_many_operands: Neg(x, y) => x;
    rule too_few_new_operands: Neg(x) => Shift() { amount: 1 };
    rule too_few_results: SinCos(x) => x;
    rule too_many_results: Neg(x) => SinCos(x);
    rule which_result: Neg(SinCos(x)) => x;
    rule no_such_result: Neg(SinCos(x).2) => x;
    rule nothing_replaces: Neg(x) => { Store(x); }
    rule range_for_value: Concat(xs) => Neg(xs);
    rule value_for_range: Neg(x) => Concat(x);
    rule range_pattern: Neg([x]) => x;
    rule value_pattern: Concat(Neg(x)) => x;
    rule value_for_attribute: Neg(x) => Shift(x) { amount: x };
    rule value_pattern_for_attribute: Shift(x) { amount: Neg(_) } => x;
    rule attribute_for_value: Shift(_) { amount } => Neg(amount);
    rule value_for_type: Neg(x) => Concat([x]): x;
    rule two_meanings: Shift(x) { amount: x } => x;
    rule missing_attribute: Neg(x) => Shift(x);
    rule lost_field: Concat([x, _]) => Concat([x]);
    rule region_twice: Scope { body } => { Scope { body }; Scope { body }; }
    rule strangers: a @ Neg(x), b @ Shift(y) => { replace a with x; replace b with y; }
    rule which_root: Neg(x), Shift(x) => x;
    rule own_root: root @ Neg(_) => Shift(root) { amount: 1 };
    rule no_constants: Neg(_) => 0;
}

fn main() {}
