//! The generated code must build here with no warning, from rustc or from clippy.

#![deny(
    warnings,
    missing_docs,
    rust_2018_idioms,
    unreachable_pub,
    unused_qualifications,
    clippy::pedantic
)]
#![forbid(unsafe_code)]

use rewrite::{Int, Type};

rewrite::dialect! {
    #[compatible(same_elements)]
    pub mod sample {
        enum Padding { Same, Valid }
        flags Access { Read, Write, Both = Read | Write }
        type Record(fields: [Type]);
        attr Layout { order: [i64], tile: Option<i64>, padding: Padding = Padding::Same }

        #[constant(value), format = "attr-dict $value"]
        op Constant { value: Typed } -> TypeOf<value>;
        #[pure, commutative, eval(|a: Int, b: Int| a + b), format = "$lhs `,` $rhs attr-dict `:` type($lhs)"]
        op Add<T: IntLike>(lhs: T, rhs: T) { #[droppable] access: Access = Access::empty() } -> T;
        #[verify(|op: Gather<'_>| op.axis() >= 0), infer(first_type)]
        op Gather(from: Record | Tensor<f32>, sizes: [index], mask: Option<BoolLike>) {
            axis: i64 = 0,
            layout: Option<Layout>,
            r#type: String,
        } -> Any;
        #[isolated, symbol]
        op Func { sym_name: String, body: Region, others: [Region] };
        #[terminator]
        op Br(arguments: [Any]) { dest: Block(arguments) };
    }
}

rewrite::dialect! {
    mod unused {
        op Nothing(value: sample::Record) { layout: sample::Layout };
    }
}

fn same_elements(a: Type<'_>, b: Type<'_>) -> bool {
    a.element_type() == b.element_type()
}

fn first_type(op: sample::Gather<'_>) -> Type<'_> {
    op.from().ty()
}
