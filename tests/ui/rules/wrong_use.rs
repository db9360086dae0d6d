drr::rules! {
    use drr_dialects::arth::*;

    struct Misspelt;

    rule add_zero: AddI(x, 0) => x;
}

drr::rules! {
    use drr_dialects::*;

    struct NoDialect;

    rule add_zero: AddI(x, 0) => x;
}

drr::rules! {
    use drr_dialects::arith::{AddI, Overflow::*};
    use std::cmp;

    struct RustNames;

    rule add_zero: AddI(x, 0) => x;
}

fn main() {
    drr::Greedy::new((Misspelt, NoDialect, RustNames));
}
