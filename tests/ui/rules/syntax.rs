drr::rules! {
    use drr_dialects::arith::*;

    struct Syntax;

    rule no_colon AddI(x, 0) => x;
    rule no_arrow: AddI(x, 0) -> x;
    rule no_result: AddI(x, 0) => ;
    rule bare_rust: AddI(x, Int(c)) => SubI(x, c + 1);
    rule branch: AddI(x, y) => if x == y { x } else { y };
    rule statement: AddI(x, _) => { let n = x.index(); Int(n) }
    rule shaped: AddI(x: tensor<2xi8>, _) => x;
    rule suffix: AddI(x, 0i32) => x;
    rule no_semicolon: SubI(x, 0) => x
    rule after_it: SubI(x, 1) => y;
    rule comma: MulI(x, 1) => x,
    rule after_that: MulI(x, 2) => y;
    for (A, B) in [(AddI, SubI), (SubI)] {}
    pattern lower(x) = AddI(x, x);
    pattern Unused(x, y) = AddI(x, x);

    rule AddI(x, 0) => x;
    rule range: AddI(x, Int(1..=3)) => x;
    rule rest: "a.b"(x, others..) => x;
    rule constant: AddI(x, u8::MAX) => x;
    rule twice: AddI(x, y) { overflow: _, "overflowFlags": _ } => SubI(x, y) { overflow: Nsw, "overflowFlags": Nuw };
}

fn main() {}
