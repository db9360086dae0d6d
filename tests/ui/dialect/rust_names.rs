use drr::{Int, Op};

struct Plain;

fn wrong_subject(_: i32) -> bool {
    true
}

fn wrong_verdict(_: Op<'_>) -> i32 {
    0
}

fn wrong_lanes(a: Int, _: &str) -> Int {
    a
}

drr::dialect! {
    pub mod toy {
        op Constraint(a: Tensr, b: Plain);
        enum Padding { Same }
        op Field { a: Paddng };
        op NotAField { a: Plain };
        op Default { axis: i64 = "zero" };
        #[verify(missing)]
        op Missing;
        #[verify(wrong_subject)]
        op Subject;
        #[verify(wrong_verdict), infer(wrong_verdict)]
        op Returns -> Any;
        #[eval(wrong_lanes)]
        op Lanes<T>(a: T, b: T) -> T;
        #[format = "custom<Sizes>($sizes) attr-dict"]
        op Custom { sizes: [i64] };
        type Buffer(size: i64);
        #[format = "$buffer attr-dict"]
        op Free(buffer: Buffer);
    }
}

drr::dialect! {
    #[constants(empty)]
    pub mod borrower {}
}

drr::dialect! {
    pub mod empty {}
}

fn main() {}
