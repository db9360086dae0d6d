drr::dialect! {
    pub mod toy {
        opp Typo(a: Any);
        op NoSemicolon(a: Any) -> Tensor
        op NoName(Tensor);
        op NoComma(a: Any b: Any);
        op NoType(a:);
        pub op Public;
        op Nested(a: [[Any]]);
        op RegionOperand(body: Region);
        op RustList { sizes: Vec<i64> };
        op InnerOption { sizes: [Option<i64>] };
        op Arguments(a: Tensor<f32, f64>);
        op NoArguments(a: i32<f32>);
        op Bare(a: Like);
        op 5;
        enum Padding { Same Valid }
        op Sound(a: Any) { padding: Padding } -> i32;
    }
}

drr::dialect! {
    op Add;
}

drr::dialect! {
    mod first {}
    mod second {}
}

drr::dialect! {
    mod habits {
        enum Padding { Same }
        enum Negative { One = -1 }
        op Order(input: Any) -> Any { axis: i64 };
        op Default(input: Any, axis: i64 = 0);
        op Operands(a: Padding, b: u32, c: usize, d: tensor<f32>);
        op Text { label: str };
        #[pure, cfg(all())]
        op Joined;
        #[infer(f)]
        op Segments -> (heads: [Any], tails: [Any]);
    }
}

// Nothing more is said about uses of what is already wrong.
fn uses(op: toy::NoComma<'_>, sound: toy::Sound<'_>) -> bool {
    op.a() == sound.a() && sound.padding() == toy::Padding::Same
}

fn main() {
    let _ = (uses, toy::Typo::DEF, drr::Context::new().with(toy::Dialect));
}
