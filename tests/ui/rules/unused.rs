#![deny(unused_variables)]

drr::rules! {
    use drr_dialects::arith::*;

    pub struct Static;
    #[bytecode]
    pub struct Bytecode;

    rule value: MulI(x, 0) => 0;
    rule constant: AddI(x, Int(c)) => x;
    rule guard: SubI(x, Int(c)) if let Some(n) = c.exact_log2() => x;
    rule statement: OrI(x, _) => { let t = AndI(x, x); x }
    rule repeated: XOrI(x, x) => 0;
    rule underscore: AndI(_x, 0) => 0;
    #[allow(unused_variables)]
    rule allowed: ShLI(x, y) => x;
}

fn main() {}
