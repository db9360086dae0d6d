//! No input makes the macro panic, overflow its stack, or emit anything but Rust items.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;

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

fn flatten(tokens: TokenStream, all: &mut Vec<TokenTree>) {
    for token in tokens {
        if let TokenTree::Group(group) = &token {
            flatten(group.stream(), all);
        }
        all.push(token);
    }
}

/// Drops, repeats or replaces about one token in `rarity`, and edits some strings.
fn mutate(
    tokens: TokenStream,
    pool: &[TokenTree],
    rarity: usize,
    rng: &mut fastrand::Rng,
) -> TokenStream {
    let mutate_token = |token: TokenTree| match (rng.usize(..rarity * 3), token) {
        (0, _) => vec![],
        (1, token) => vec![token.clone(), token],
        (2, _) => vec![pool[rng.usize(..pool.len())].clone()],
        (_, TokenTree::Group(group)) => {
            vec![Group::new(group.delimiter(), mutate(group.stream(), pool, rarity, rng)).into()]
        }
        (_, TokenTree::Literal(literal)) if rng.usize(..8) == 0 => {
            let mut text: Vec<char> = literal.to_string().trim_matches('"').chars().collect();
            let start = rng.usize(..=text.len());
            let end = rng.usize(start..=text.len().min(start + 6));
            text.splice(
                start..end,
                rng.choice(["", "`", "$", "(", ")", "^", "?", "é", " $x ", "9"]).unwrap().chars(),
            );
            vec![proc_macro2::Literal::string(&String::from_iter(text)).into()]
        }
        (_, token) => vec![token],
    };
    tokens.into_iter().flat_map(mutate_token).collect()
}

#[test]
fn mutated_dialects_expand_to_items() {
    let valid: TokenStream = VALID.parse().unwrap();
    assert!(!expand(&valid).contains("compile_error"));
    let mut pool = Vec::new();
    flatten(valid.clone(), &mut pool);
    let odd = "_ __ r#type é Self self 0 18446744073709551615 340282366920938463463374607431768211456 'a i0 i99999999999 -1.5";
    flatten(odd.parse().unwrap(), &mut pool);
    let rounds = std::env::var("DRR_MUTATIONS").map_or(300, |rounds| rounds.parse().unwrap());
    let refused = (0..rounds).filter(|&seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let rarity = rng.usize(30..400);
        expand(&mutate(valid.clone(), &pool, rarity, &mut rng)).contains("compile_error")
    });
    assert!(refused.count() as u64 > rounds / 2);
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
        for depth in [5, 24, 49, 60, 120, 240, 1000] {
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
