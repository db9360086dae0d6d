drr::rules! {
    use drr_dialects::{arith::*, cf};

    struct Types;

    rule in_pattern: AddI(AddF(x, _), _) => x;
    rule written: AddI(x: f32, _) => x;
    rule in_result: AddI(x, y) => AddF(x, y);
    rule replacement: AddI(x: i32, _) => ExtUI(x): i64;
    rule operands: Select(c, x: i8, _) if true => AddI(x, 1: i16);
    rule literal: AddF(x, 0) => x;
    rule not_inferred: AddI(x, _) => TruncI(ExtUI(x));
    rule constant_not_inferred: AddI(_, _) => ExtUI(1);

    rule general: SubI(x, _) => x;
    #[benefit(-1)]
    rule beaten: SubI(x, 0) => x;
    rule first: MulI(x, 0) => x;
    rule mirrored: MulI(0, x) => x;
    #[allow(unreachable)]
    rule allowed: MulI(x, 0) => x;
    rule erased: cf::Assert(_) => erase;
    rule also_erased: cf::Assert(_) => erase;
    rule endless: AndI(x, y) => AndI(y, x);
    rule endless_constant: OrI(x, Int(c)) => OrI(x, Int(c + 1));
    rule guarded: XOrI(x, y) if y.is_argument() && !x.is_argument() => XOrI(y, x);
}

fn main() {}
