//! Fuses layers of a network, behind an opt tool of its own.
//!
//! `cargo run --example fusion` rewrites a bundled program. With arguments it is the whole tool:
//! `cargo run --example fusion -- examples/fusion.mlir --rules fuse --trace`.

use std::io;
use std::process::ExitCode;

use drr_opt::Tool;

drr::dialect! {
    /// Layers of a network.
    pub mod net {
        /// What a convolution does to each output.
        enum Activation { Linear, Relu, Tanh }

        const UNARY: &str = "$input attr-dict `:` type($input)";

        /// Convolves, adds the bias, and then activates.
        #[pure, format = "$activation `(` operands `)` attr-dict `:` functional-type(operands, results)"]
        op Conv(input: Tensor, filter: Tensor, bias: Option<Tensor>) { activation: Activation } -> Tensor;
        /// Adds one number to each channel.
        #[pure, format = "$input `,` $bias attr-dict `:` type($input) `,` type($bias)"]
        op BiasAdd<T: Tensor>(input: T, bias: Tensor) -> T;
        #[pure, format = UNARY] op Relu<T: Tensor>(input: T) -> T;
        #[pure, format = UNARY] op Tanh<T: Tensor>(input: T) -> T;
        #[pure, format = UNARY] op Sin<T: Tensor>(input: T) -> T;
        #[pure, format = UNARY] op Cos<T: Tensor>(input: T) -> T;
        #[pure, format = UNARY] op SinCos<T: Tensor>(input: T) -> (sin: T, cos: T);
    }
}

drr::rules! {
    use net::*;

    struct Fuse;

    // With a second user, the convolution would be computed twice.
    rule bias: BiasAdd(#[one_use] conv @ Conv(x, w, None) { activation: Linear }, b) => Conv(x, w, Some(b)) { ..conv };
    for (Op, kind) in [(Relu, net::Activation::Relu), (Tanh, net::Activation::Tanh)] {
        rule activation: Op(#[one_use] Conv(x, w, b) { activation: Linear }) => Conv(x, w, b) { activation: kind };
    }

    // Two roots: neither op uses the other.
    rule sin_cos: s @ Sin(x), c @ Cos(x) => {
        let both = SinCos(x);
        replace s with both.sin;
        replace c with both.cos;
    }
}

fn tool() -> Tool {
    Tool::new("net-opt").dialect(net::Dialect).rules("fuse", Fuse)
}

pub(crate) fn run(output: &mut dyn io::Write) -> ExitCode {
    let mut program = include_str!("fusion.mlir").as_bytes();
    tool().run(["-", "--rules", "fuse"], &mut program, output, &mut io::stderr())
}

fn main() -> ExitCode {
    if std::env::args_os().len() > 1 { tool().main() } else { run(&mut io::stdout()) }
}
