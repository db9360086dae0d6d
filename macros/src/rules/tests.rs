//! No input makes the macro panic, hang, overflow its stack, or emit anything but Rust items.

use std::sync::LazyLock;

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use crate::mutation::survives_mutation;
use crate::shape::DialectShape;

const DIALECT: &str = "drr; mod toy {
    enum Padding { Same, Valid }
    #[constant(value)] op Constant { value: Typed } -> TypeOf<value>;
    #[pure, commutative] op Add<T: IntLike>(lhs: T, rhs: T) -> T;
    #[commutative] op Sum<T>(inputs: [T]) -> T;
    op Neg<T>(input: T) -> T;
    op Carry<T: IntLike>(lhs: T, rhs: T) -> (sum: T, carry: BoolLike<T>);
    #[infer(f)] op Conv(x: Any, bias: Option<Any>) { padding: Padding = Padding::Same, tile: Option<i64>, order: [i64] = [0] } -> Any;
    op Slice(starts: [Any], sizes: [Any]) -> (parts: [Any], rest: Option<Any>);
    op Store(value: Any);
    op If(condition: i1) { then: Region, others: [Region] } -> [Any];
    #[terminator] op Br(arguments: [Any]) { dest: Block(arguments) };
}";

const VALID: &str = r#"
    use toy::*;
    #[constants(toy)] pub struct Static { limit: u32 }
    #[bytecode] struct Bytecode;
    pattern Not(x) = Add(x, -1);
    pattern Pow2(n: u32) = Int(c) if let Some(n) = c.exact_log2();
    pattern Near(in v: f64) = Float(c) if c == v;
    /// Docs.
    #[benefit(+1)] #[cfg(all())] rule a: Add(Not(x: t @ i32), Pow2(n) | Neg(Pow2(n))) if n > self.limit && let Some(k) = f(t) => Not(Add(x, Int(k?)): t);
    rule b: old @ Conv(#[one_use] Neg(x) | x, Some(Near(0.5))) { padding: Same, tile: Some(1..=3), order, "h": Some(h) } => Conv(x, None) { tile: 2, "k": h, ..old };
    #[keep_attrs] rule c: Sum([Sum(inner), rest @ ..]) => #[loc("n", )] Sum([..inner, 0, ..rest]);
    #[retype] rule d: #[ordered] Carry(either(x, Const(c))) => (Add(x, Const(c)): { x.ty() }, _);
    rule e: s @ Neg(x), p @ Add(x, (op @ Carry(..)).sum) => { let q = Carry(x, op.0); replace s with q.0; replace p with q.sum; }
    rule f: If(true) { then, others: [one] } => If(false: i1) { then: one, others: [then] };
    rule g: Br([x, ..]) { dest } => { let n = { 1 }; let (a, _) = help(x, Neg(x), n, { n + 1 }); Store(a); Br([a]) { dest } }
    rule h: "a.b"(x, rest @ ..) { k: 1 }: ts => "a.c"(..rest, x) { k: "s" }: ts;
    rule i: Slice(xs, Slice(..).parts) => Slice(xs, []);
    rule j: Store(Neg(_)) => erase;
    rule k: op @ Store(x) => { let y = Neg(x); |rw| rw.set_operand(op, 0, y) }
    for (Op, n) in [(Add, 1), (toy::Add, 2)] { rule l: Neg(Op(x, n)) => Op(x, Int(n)); }
"#;

/// What the dialect's hidden macro passes on.
static SHAPES: LazyLock<String> = LazyLock::new(|| {
    fn find(tokens: TokenStream) -> Option<TokenTree> {
        tokens.into_iter().find_map(|token| match token {
            TokenTree::Group(group) => find(group.stream()),
            _ => syn::parse2::<DialectShape>(token.clone().into()).ok().map(|_| token),
        })
    }
    find(crate::dialect::expand(DIALECT.parse().unwrap())).unwrap().to_string()
});

fn expansion(input: &TokenStream) -> TokenStream {
    let shapes: TokenStream = SHAPES.parse().unwrap();
    super::expand(quote!({ #shapes } drr; #input))
}

fn expand_rules(rules: &str) -> String {
    expansion(&format!("use toy::*; struct A; #[bytecode] struct B; {rules}").parse().unwrap())
        .to_string()
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn mutated_rules_expand_to_items() {
    let expand = |input: &TokenStream| {
        let output = expansion(input);
        if let Err(error) = syn::parse2::<syn::File>(output.clone()) {
            panic!("{error}\ninput: {input}");
        }
        output.to_string()
    };
    let valid: TokenStream = VALID.parse().unwrap();
    assert!(!expand(&valid).contains("compile_error"), "{:.2000}", expand(&valid));
    survives_mutation(&valid, 20..200, expand);
}

#[test]
fn code_grows_linearly_with_commutative_ops() {
    let size = |depth| {
        let output = expand_rules(&format!("rule r: {} => x;", nest("Add(1, ", "x", ")", depth)));
        assert!(!output.contains("compile_error"));
        output.len()
    };
    let [six, twelve, eighteen] = [6, 12, 18].map(size);
    assert!(
        twelve < 2 * six && eighteen - twelve < (twelve - six) * 5 / 4,
        "{six} {twelve} {eighteen}"
    );
}

#[test]
fn large_rules_are_expanded_or_refused_on_a_small_stack() {
    let check = || {
        for size in [5, 24, 49, 60, 95, 240, 2500] {
            let chain = |body: &str| -> String {
                let link =
                    |n| format!("pattern P{n}(x) = {};", body.replace('P', &format!("P{}", n + 1)));
                (0..size).map(link).chain([format!("pattern P{size}(x) = Neg(x);")]).collect()
            };
            let mut rules = vec![
                format!("rule r: {} => x;", nest("Add(1, ", "x", ")", size)),
                format!("rule r: Neg({}) => x;", nest("y @ ", "Neg(x)", "", size)),
                format!("rule r: Neg({}) => x;", nest("#[one_use] ", "Neg(x)", "", size)),
                format!("rule r: Neg({}) => x;", nest("(Neg(x) | ", "x", ")", size)),
                format!("rule r: Conv(x, _) {{ order: {} }} => x;", nest("[", "_", "]", size)),
                format!("rule r: Sum([{}]) => x;", nest("1 | 2, ", "x", "", size)),
                format!("rule r: Neg(x) if {} => x;", nest("let a = b && ", "c", "", size)),
                format!("rule r: Store(x) => {};", nest("f(", "x", ")", size)),
                format!("rule r: Store(x) => {};", nest("#[loc(x)] ", "Neg(x)", "", size)),
                format!("rule r: Store(x) => {{ {} }}", nest("let x = Neg(x);", "", "", size)),
                nest("for a in [1, 2] {", "", "}", size),
            ];
            for body in ["Add(P(x), P(x))", "P(P(x))", "P(x) | P(x)", "P([x, x])"]
                .into_iter()
                .filter(|_| size < 100)
            {
                rules.push(format!(
                    "{} rule r: P0(x) => x; rule s: Store(x) => P0(x);",
                    chain(body)
                ));
            }
            for rule in rules {
                let is_refused = expand_rules(&rule).contains("compile_error");
                assert!(is_refused || size < 2500, "{rule:.60}");
            }
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}
