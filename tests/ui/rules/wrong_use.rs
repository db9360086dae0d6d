drr::rules! {
    use drr_dialects::arth::*;

    struct Misspelt;

    rule add_zero: AddI(x, 0) => x;
}

drr::rules! {
    use drr_dialects::arith::*;
    use std::collections::HashMap;

    struct NoDialect;

    rule add_zero: AddI(x, 0) => x;
}

fn main() {
    drr::Greedy::new((Misspelt, NoDialect));
}
