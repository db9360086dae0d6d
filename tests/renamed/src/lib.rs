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

use rewrite::{Builder, Int, NewOp, Type, ValueId};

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

rewrite::rules! {
    use sample::*;

    /// Matched by Rust code.
    pub struct Static {
        /// The highest axis.
        pub limit: i64,
    }
    /// Matched by the interpreter.
    #[bytecode]
    #[derive(Debug)]
    pub struct Bytecode {
        /// The highest axis.
        pub limit: i64,
    }

    pattern Double(x) = Add(x, x);
    pattern Pow2(n: u32) = Int(c) if let Some(n) = c.exact_log2();
    pattern Above(in low: u32) = Pow2(n) if n > low;

    for n in [0, -1] {
        rule literal: Add(x: i1, n) => Double(x);
    }
    rule constants: Add(#[one_use] Add(x, Int(a)), Int(b)) => #[loc("sum", x)] Add(x, Int(a + b));
    rule named: Add(x, Pow2(n)) | Add(Double(x), Add(Above(3), Pow2(n))) if n > 1 && let Some(width) = x.ty().bit_width() && n < width => Int(n);
    rule fields: old @ Gather(from, [_, rest @ ..], Some(_) | None) { axis: axis @ 1.., r#type: "a" } if axis < self.limit
        => Gather(from, rest, None) { axis: axis - 1, r#type: format!("{axis}"), ..old };
    rule borrowed: Gather(x, sizes, mask) { "hint": Some(_) } if sizes.iter().map(|it| it == x).any(|is| is) && mask.is_none()
        => { let ty = { x.ty() }; let y = copy(x, ty); Add(y, y) }
    rule roots: a @ Double(x), b @ "other.op"(x) => { replace a with x; erase b; }
    rule branch: op @ Br([x]) { dest } if dest.is_entry() => |rw| rw.set_operand(op, 0, x);
}

rewrite::rules! {
    /// Has no rules, and no dialect.
    pub struct Empty;
    #[cfg(any())]
    #[bytecode]
    struct Absent;
}

fn copy(builder: &mut Builder<'_, '_>, value: ValueId, ty: Type<'_>) -> ValueId {
    builder.build_value(NewOp::named("other.copy").operands([value]).results([ty]))
}

fn same_elements(a: Type<'_>, b: Type<'_>) -> bool {
    a.element_type() == b.element_type()
}

fn first_type(op: sample::Gather<'_>) -> Type<'_> {
    op.from().ty()
}
