//! No input makes the macro panic, overflow its stack, or emit anything but Rust items.

use proc_macro2::TokenStream;
use quote::quote;

use crate::mutation::survives_mutation;

const VALID: &str = r#"
    /// Docs.
    #[compatible(same), constants(other::arith), rename_all = "camelCase", name = "t"]
    pub mod toy {
        const UNARY: &str = "$input attr-dict `:` type($input)";
        #[repr(i32)] enum Padding { Same, #[name = "v"] Valid = 4 }
        #[separator = "|"] flags FastMath { Reassoc, NoNan, Fast = Reassoc | NoNan }
        type Record(fields: [Type], size: Option<si64>);
        attr Layout { order: [i64], tile_size: i64 = 1 }

        #[pure, commutative, eval(|a: Int, b: Int| a + b)]
        op Add<T: Tensor<FloatLike | i8>>(lhs: T, rhs: T) { #[droppable] fast_math: FastMath = FastMath::empty() } -> T;
        #[format = UNARY, value_name(name)]
        op Sum<T: Record | my::Matrix<2>>(input: T) -> (ElementOf<T>, flag: BoolLike<T>);
        #[constant(value), format = "attr-dict $value"]
        op Constant { value: DenseElements } -> TypeOf<value>;
        #[verify(f), infer(g), format = "$x (`[` $y^ `]`) : (`none`)? oilist(`p` $p | `q` $in) custom<C>($z, ref($x)) attr-dict `:` functional-type(operands, results)"]
        op Conv(x: Tensor, y: Option<Tensor>, z: [Any]) { p: Option<Padding>, r#in: Option<my::Thing> } -> [Tensor];
        #[isolated, symbol, parse(p), print(q), implicit_terminator(CondBr)]
        op Func { sym_name: String, body: Region, more: [Region] };
        #[terminator, parent(Func), format = "$c `,` $a (`(` $yes^ `:` type($yes) `)`)? `,` $b attr-dict-with-keyword"]
        op CondBr(c: i1, yes: [Any]) { a: Block(yes), b: Option<Block> };
    }
"#;

/// The expansion, which must be a list of items.
fn expand(input: &TokenStream) -> String {
    let output = super::expand(quote!(drr; #input));
    if let Err(error) = syn::parse2::<syn::File>(output.clone()) {
        panic!("{error}\ninput: {input}\noutput: {output}");
    }
    output.to_string()
}

#[test]
fn mutated_dialects_expand_to_items() {
    let valid: TokenStream = VALID.parse().unwrap();
    assert!(!expand(&valid).contains("compile_error"));
    survives_mutation(&valid, 30..400, expand);
}

#[test]
fn nesting_is_expanded_or_refused_on_a_small_stack() {
    let nest = |open: &str, middle: &str, close: &str, depth| {
        format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
    };
    let expressions = [
        ("(", ")"),
        ("{", "}"),
        ("-", ""),
        ("1 + ", ""),
        ("|a, b| ", ""),
        ("", ".f()"),
        ("return ", ""),
        ("f::<A<", ">>"),
    ];
    let check = move || {
        for depth in [5, 17, 24, 34, 49, 60, 120, 240, 1000] {
            let defaults = expressions.map(|(open, close)| {
                format!("op A {{ a: i64 = {} }};", nest(open, "x", close, depth))
            });
            let types = [
                format!("op A(a: {});", nest("Like<", "f32", ">", depth)),
                format!("op A {{ a: {} }};", nest("[", "i64", "]", depth)),
                format!("op A {{ a: {} }};", nest("a::B<", "C", ">", depth)),
                format!("#[format = \"{}\"] op A;", nest("(", "`a`", ")?", depth)),
            ];
            for item in defaults.into_iter().chain(types) {
                let output = super::expand(format!("drr; mod toy {{ {item} }}").parse().unwrap())
                    .to_string();
                assert!(depth < 1000 || output.contains("compile_error"), "{item}");
            }
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}
