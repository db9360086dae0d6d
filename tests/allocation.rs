//! Rewriting allocates nothing for each op. This is a binary of its own, since it replaces the allocator.

use drr::{Context, Greedy, Module, NewOp, OpId, Rewriter, Rule, RuleSet};
use drr_dialects::{arith, func};

drr::rules! {
    use drr_dialects::arith::*;
    struct Static;
    #[bytecode] struct Bytecode;

    rule add_zero: AddI(x, 0) => x;
    rule gather: AddI(AddI(x, Int(a)), Int(b)) => AddI(x, Int(a + b));
    rule shift: MulI(x, Int(c)) if let Some(n) = c.exact_log2() => ShLI(x, Int(n));
    rule narrow: XOrI(ExtUI(x), ExtUI(y)) => ExtUI(XOrI(x, y));
    rule both: p @ MinSI(x, y), q @ MaxSI(x, y) => { replace p with x; replace q with y; };
}

struct OrToXor;

impl Rule for OrToXor {
    fn root(&self) -> Option<&str> {
        Some("arith.ori")
    }

    fn rewrite(&self, op: OpId, rw: &mut Rewriter) -> Option<()> {
        let new = NewOp::new(arith::XOrI::DEF).operands(rw.op(op).ok()?.operands());
        let new = rw.build(new);
        rw.replace_op_with(op, new);
        Some(())
    }
}

fn allocations(rules: &dyn RuleSet, fold: bool, steps: u64) -> u64 {
    let step = |n: u64| {
        format!(
            "%a{n} = arith.addi %v{n}, %zero : i32  %b{n} = arith.addi %a{n}, %four : i32
             %c{n} = arith.addi %four, %b{n} : i32  %d{n} = arith.muli %c{n}, %four : i32
             %e{n} = arith.trunci %d{n} : i32 to i8  %f{n} = arith.extui %e{n} : i8 to i32
             %g{n} = arith.xori %f{n}, %f{n} : i32  %h{n} = arith.minsi %g{n}, %d{n} : i32
             %i{n} = arith.maxsi %g{n}, %d{n} : i32  %v{} = arith.ori %h{n}, %i{n} : i32\n",
            n + 1
        )
    };
    let text = format!(
        "func.func @f(%v0: i32) -> i32 {{ %zero = arith.constant 0 : i32  %four = arith.constant 4 : i32
         {} return %v{steps} : i32 }}",
        (0..steps).map(step).collect::<String>()
    );
    let mut module =
        Module::parse(&Context::new().with(func::Dialect).with(arith::Dialect), &text).unwrap();
    let driver = Greedy::new((rules, OrToXor)).fold(fold);
    let count = || assert_eq!(driver.run(&mut module).unwrap().rewrites(), 6 * steps);
    allocation_counter::measure(count).count_total
}

#[test]
fn rewriting_allocates_nothing_per_op() {
    for rules in [&Static as &dyn RuleSet, &Bytecode] {
        for fold in [false, true] {
            let (few, many) = (allocations(rules, fold, 100), allocations(rules, fold, 3200));
            // Each buffer may double five more times.
            assert!(many < few + 100, "{few} allocations for 1,000 ops, but {many} for 32,000");
        }
    }
}
