//! Mistakes in the Rust that the macros pass on. rustc words these, and may word them anew, so only their places are
//! pinned. `//~ text` stands for an error that starts at that text in the line above, and `=> words` for what it says.

#![allow(missing_docs)]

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
        //~ Tensr
        //~ Plain => is not a constraint on types
        enum Padding { Same }
        op Field { a: Paddng };
        //~ Paddng
        op NotAField { a: Plain };
        //~ Plain => cannot be the type of a field
        op Default { axis: i64 = "zero" };
        //~ "zero" => does not suit this field
        #[verify(missing)]
        //~ missing
        op Missing;
        #[verify(wrong_subject)]
        //~ wrong_subject => this function must take
        op Subject;
        #[verify(wrong_verdict), infer(wrong_verdict)]
        //~ wrong_verdict), infer => a `verify` function returns
        //~ wrong_verdict)] => an `infer` function returns
        op Returns -> Any;
        #[eval(wrong_lanes)]
        //~ wrong_lanes => is not an `eval` function
        op Lanes<T>(a: T, b: T) -> T;
        #[eval(|a: Int| a)]
        //~ |a => needs a parameter for each operand, and the op has 2
        op TooFew<T>(a: T, b: T) -> T;
        #[eval(|_: Op<'_>, a: Int, _: Int| a)]
        //~ |_ => needs a parameter for each operand, and the op has 1
        op TooMany<T>(a: T) -> T;
        #[format = "custom<Sizes>($sizes) attr-dict"]
        //~ "custom => parse_sizes
        //~ "custom => print_sizes
        op Custom { sizes: [i64] };
        type Buffer(size: i64);
        #[format = "$buffer attr-dict"]
        //~ "$buffer => the format lacks `type($buffer)`
        op Free(buffer: Buffer);
    }
}

drr::dialect! {
    #[constants(empty)]
    //~ empty => has no `#[constant]` op
    pub mod borrower {}
}

drr::dialect! {
    pub mod empty {}
}

fn helper(_: &mut drr::Builder<'_, '_>, _: drr::ValueId) -> String {
    String::new()
}

fn same(_: &mut drr::Builder<'_, '_>, value: drr::ValueId) -> drr::ValueId {
    value
}

drr::dialect! { mod bits { op Shift<T>(input: T) { amount: i64 } -> T; } }

drr::rules! {
    use {drr_dialects::arith::*, bits};

    struct Rust;

    rule our_own: AddI(x) => x;
    //~ AddI => takes 2 operands
    rule method: AddI(x, Int(c)) if c.is_zeroo() => x;
    //~ is_zeroo
    rule not_bool: SubI(x, Int(c)) if c.width() => x;
    //~ c.width()
    rule no_order: MulI(x, Int(c)) if c < c => x;
    //~ < c
    rule unknown_name: AndI(x, _) if limit > 1 => x;
    //~ limit
    rule no_field: OrI(x, _) if self.limit > 1 => x;
    //~ limit
    rule not_int: XOrI(x, _) => Int(x);
    //~ x); => `Int(..)` takes a `drr::Int`
    rule not_attribute: ShLI(x, _) => bits::Shift(x) { amount: 1.5 };
    //~ 1.5 => does not suit this field
    rule not_type: ShRUI(x, _) => TruncI(ExtUI(x): { 64 });
    //~ 64 => cannot stand for a type
    rule not_values: ShRSI(x, _) => helper(x);
    //~ helper => cannot stand for values
    rule arguments: DivUI(x, y) => same(x, y);
    //~ same
    rule unknown_constraint: DivSI(x: Tensr, _) => x;
    //~ Tensr
}
