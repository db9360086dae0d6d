//! Which rule wins, families, and sets of any size.

use drr::{Greedy, OpId, Rewriter, Rule, Walk};

use super::harness::{assert_terms, check, function, mlir};

#[test]
fn families_range_over_paths_and_literals_and_nest() {
    both! {
        for (Op, Inverse) in [(AddI, SubI), (SubI, AddI)] {
            /// Doc comments are allowed.
            rule cancel: Op(Inverse(x, y), y) => x;
        }
        for Op in [Sin, Cos] {
            for (n, amount) in [(1, -1), (2, 5)] {
                rule shift: Op(Pair(x, n)) => Shift(x) { amount };
            }
        }
        for (From, To) in [(Slt, Sgt), (Ult, Ugt)] {
            rule flip: CmpI(c @ Int(_), x) { predicate: From } => CmpI(x, c) { predicate: To };
        }
    }
    rewrites! {
        "addi(y, subi(x, y)), subi(addi(y, z), y)" => "x, z",
        "sin(pair(x, 1)), cos(pair(x, 2))" => "shift(x){amount = -1}, shift(x){amount = 5}",
        "cmpi(1, x){predicate = 6}:i1" => "cmpi(x, 1){predicate = 8}:i1",
    }
}

#[test]
fn the_highest_benefit_wins_and_then_the_earlier_rule() {
    both! {
        rule small: Pair(x, _) => Sin(x);
        rule large: Pair(x, 0) => Cos(x);
        rule later: Pair(0, y) => Neg(y);
        rule least: Pair(Id(Id(x)) | Tile(x), 0) => x;
        #[benefit(+1)]
        rule raised: Pair(x, x) => x;
        #[benefit(+2)]
        rule highest: Pair(x: i8, _) => Id(x);
    }
    rewrites! {
        "pair(x, y)" => "sin(x)", "pair(x, 0)" => "cos(x)", "pair(0, 0)" => "cos(0)", "pair(x, x)" => "x",
        "pair(tile(x), 0)" => "x", "pair(h, 0:i8)" => "id(h)",
    }
}

#[test]
fn tuples_of_sets_share_one_order() {
    struct ByHand;
    impl Rule for ByHand {
        fn root(&self) -> Option<&str> {
            Some("toy.tile")
        }

        fn rewrite(&self, op: OpId, rw: &mut Rewriter<'_, '_>) -> Option<()> {
            let input = rw.op(op).ok()?.operand(0)?.id();
            rw.replace_op(op, [input]);
            Some(())
        }
    }
    drr::rules! {
        use super::toy;
        struct Second;
        #[bytecode]
        struct SecondCode;
        rule tie: toy::Id(x) => toy::Cos(x);
        rule better: toy::Id(toy::Neg(x)) | toy::Tile(toy::Neg(x)) => x;
    }
    both! { rule tie: Id(x) => Sin(x); }
    let input = "id(x), id(neg(y)), tile(neg(z)), tile(x)";
    check((ByHand, Static, SecondCode), (ByHand, Bytecode, Second), input, "sin(x), y, z, x");
    check((SecondCode, Static, ByHand), (Second, Bytecode, ByHand), input, "cos(x), y, z, x");
}

#[test]
fn walk_tries_each_op_once() {
    both! {
        #[allow(endless)]
        rule grow: Id(x) => Id(Neg(x));
    }
    let mut modules = [(); 2].map(|()| function(&mlir("id(id(x))")));
    assert_eq!(Walk::new(Static).run(&mut modules[0]).unwrap().count("grow"), 2);
    assert_eq!(Walk::new(Bytecode).run(&mut modules[1]).unwrap().count("grow"), 2);
    modules.iter().for_each(|module| assert_terms(module, "id(neg(id(neg(x))))"));
}

#[test]
fn twelve_commutative_ops_match_in_any_order() {
    both! {
        rule deep: AddI(1, AddI(2, AddI(3, AddI(4, AddI(5, AddI(6,
            AddI(7, AddI(8, AddI(9, AddI(10, AddI(11, AddI(12, x)))))))))))) => x;
    }
    let wrap = |inner, n| {
        if n % 3 == 0 { format!("addi({n}, {inner})") } else { format!("addi({inner}, {n})") }
    };
    check(Static, Bytecode, &(1..=12).rev().fold("x".to_owned(), wrap), "x");
}

#[test]
fn a_thousand_rules_run_on_a_small_stack() {
    both! {
        for a in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {
            for b in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {
                for c in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {
                    rule digits: Fma(a, b, c) => Int(100 * a + 10 * b + c);
                }
            }
        }
    }
    let mut modules = [(); 2].map(|()| function(&mlir("fma(0, 0, 1), fma(4, 2, 7), fma(9, 9, 9)")));
    std::thread::scope(|scope| {
        let run = || {
            Greedy::new(Static).run(&mut modules[0]).unwrap();
            Greedy::new(Bytecode).run(&mut modules[1]).unwrap();
        };
        std::thread::Builder::new().stack_size(256 << 10).spawn_scoped(scope, run).unwrap();
    });
    modules.iter().for_each(|module| assert_terms(module, "1, 427, 999"));
}

#[test]
fn a_rule_that_may_decline_can_have_a_fallback() {
    both! {
        rule large: Neg(_) => 300;
        rule computed: Neg(_) => Int(100);
        rule otherwise: Neg(x) => x;
    }
    rewrites! { "neg(x), neg(h), neg(b)" => "300, 100:i8, b" }
}

#[test]
fn names_are_the_users_own() {
    drr::dialect! {
        #[constants(drr_dialects::arith)]
        mod odd {
            #[pure] op Int(r#in: Any) { r#type: Option<i64> } -> Any;
            #[pure] op Vec(m: Any) -> Any;
        }
    }
    drr::rules! {
        use odd::*;
        struct Static(i64);
        #[bytecode]
        struct Bytecode(i64);
        rule r#match: odd::Int(Int(m)) { r#type: Some(k) } if let root = self.0 => Vec(Int(m.to_i64()? + k + root): i8);
    }
    let cx = super::harness::context().with(odd::Dialect);
    let module = |terms| drr::Module::parse(&cx, &mlir(terms)).unwrap();
    let mut modules = [(); 2].map(|()| module("odd.int(1){type = 2}"));
    assert_eq!(Greedy::new(Static(4)).run(&mut modules[0]).unwrap().count("match"), 1);
    Greedy::new(Bytecode(4)).run(&mut modules[1]).unwrap();
    modules
        .iter()
        .for_each(|it| assert_eq!(it.to_string(), module("odd.vec(7:i8):i32").to_string()));
}

#[test]
fn another_macro_can_supply_the_parts() {
    macro_rules! identity {
        ([$($set:item)*], $op:path, $unit:literal, $ty:ty, $guard:expr) => {
            drr::rules! {
                use drr_dialects::arith::*;
                $($set)*
                rule identity: $op(x: $ty, $unit) if $guard => x;
            }
        };
    }
    identity!([struct Static; #[bytecode] struct Bytecode;], AndI, -1, i32, cfg!(test));
    rewrites! { "andi(-1, x)" => "x", "andi(h, -1:i8)" }
}
