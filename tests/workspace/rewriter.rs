//! Rules written by hand: a rewrite happens whole or not at all, and costs no more than its size.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use drr::{
    At, Greedy, IrError, Mapping, Module, NewOp, Op, OpId, Refusal, RewriteError, Rewriter, Rule,
    TypeId, ValueId, Walk,
};
use fastrand::Rng;

use crate::ir::{find, parse};
use crate::ir_edits::Picker;

/// A rule with its name, root and benefit.
pub struct ByHand<F>(pub &'static str, pub &'static str, pub i32, pub F);

pub fn by_hand<F: Fn(OpId, &mut Rewriter) -> Option<()>>(
    root: &'static str,
    rewrite: F,
) -> ByHand<F> {
    ByHand("by_hand", root, 1, rewrite)
}

impl<F: Fn(OpId, &mut Rewriter) -> Option<()> + Sync> Rule for ByHand<F> {
    fn name(&self) -> &str {
        self.0
    }

    fn root(&self) -> Option<&str> {
        Some(self.1)
    }

    fn benefit(&self) -> i32 {
        self.2
    }

    fn rewrite(&self, op: OpId, rw: &mut Rewriter) -> Option<()> {
        self.3(op, rw)
    }
}

const PROGRAM: &str = r#"
func.func @f(%a: i32, %c: i1) -> i32 {
  %early = arith.addi %a, %a : i32
  %root = "u.root"(%early) {hint} : (i32) -> i32
  %late = arith.muli %root, %a : i32
  %wide = arith.extsi %a : i32 to i64
  %if = scf.if %c -> i32 {
    %inner = arith.subi %late, %a : i32
    scf.yield %inner : i32
  } else {
    scf.yield %a : i32
  }
  "u.graph"() ({
    "u.use"(%g, %a, %a, %a, %early) : (i32, i32, i32, i32, i32) -> ()
    %g = "u.node"() : () -> i32
  }) : () -> ()
  cf.cond_br %c, ^left, ^end(%if : i32)
^left:
  %call = call @g() : () -> i32
  cf.br ^end(%call : i32)
^end(%result: i32):
  return %result : i32
}
func.func private @g() -> i32
func.func private @h() -> i32
"u.outer"() : () -> ()"#;

fn op(module: &Module, name: &str) -> OpId {
    find(module, name).id()
}

fn result(module: &Module, name: &str) -> ValueId {
    find(module, name).result(0).unwrap().id()
}

fn unary(name: &'static str, value: ValueId) -> NewOp {
    NewOp::named(name).operands([value]).results([TypeId::I32])
}

fn show(module: &Module) -> String {
    module.generic().locations(true).to_string()
}

#[track_caller]
fn refusal(root: &'static str, rewrite: impl Fn(OpId, &mut Rewriter) + Sync) -> String {
    let mut module = parse(PROGRAM);
    let before = show(&module);
    let rule = by_hand(root, |op, rw| {
        rw.set_attr(op, "touched", rw.context().string_attr("yes"));
        rw.build(NewOp::named("u.effect"));
        rewrite(op, rw);
        Some(())
    });
    let error = Walk::new(rule).run(&mut module).unwrap_err();
    assert!(error.to_string().contains(&format!("rule `by_hand` at '{root}'")), "{error}");
    assert_eq!(show(&module), before);
    let RewriteError::Refused { reason, .. } = error else { panic!("{error}") };
    reason.to_string()
}

#[test]
fn each_refusal_names_the_rule_and_changes_nothing() {
    type Case = (&'static str, fn(OpId, &mut Rewriter));
    let cases: &[Case] = &[
        ("gives 0 values where 1 are needed", |root, rw| rw.replace_op(root, [])),
        ("erases 'u.root', which 'arith.muli' still uses", |root, rw| rw.erase_op(root)),
        ("erases 'u.graph' twice", |_, rw| {
            [op(rw, "u.graph"); 2].into_iter().for_each(|op| rw.erase_op(op))
        }),
        ("the replacement of 'u.root' uses a value that the rewrite erases", |root, rw| {
            let own = rw.result(root, 0);
            let new = rw.build_value(unary("u.new", own));
            rw.replace_op(root, [new]);
        }),
        ("'arith.muli' would use a value whose definition does not dominate it", |root, rw| {
            let late = result(rw, "scf.if");
            rw.replace_op(root, [late]);
        }),
        ("'u.root' would use a value whose", |root, rw| {
            let inner = result(rw, "arith.subi");
            rw.set_operand(root, 0, inner);
        }),
        ("'arith.muli' would use a value whose", |root, rw| {
            let later = At::After(op(rw, "arith.muli"));
            rw.move_op(root, later);
        }),
        ("type `i32` with one of type `i64`", |root, rw| {
            let wide = rw.build_value(NewOp::named("u.new").results([TypeId::I64]));
            rw.replace_op(root, [wide]);
        }),
        ("invalid IR: 'arith.muli' op", |root, rw| {
            let value = rw.result(root, 0);
            rw.set_type(value, TypeId::I64);
        }),
        ("invalid IR: 'arith.addf' op", |_, rw| {
            let value = result(rw, "arith.addi");
            rw.build(unary("arith.addf", value).operands([value]));
        }),
        ("a block would have no terminator", |_, rw| {
            let end = op(rw, "cf.br");
            rw.erase_op(end);
        }),
        ("invalid IR: 'func.return' op", |_, rw| {
            let value = result(rw, "arith.addi");
            rw.build(NewOp::named("func.return").operands([value]));
        }),
        ("successor #0 in another region", |_, rw| {
            let (end, inner) = (op(rw, "cf.br"), find(rw, "arith.subi").block().unwrap().id());
            rw.set_insertion_point(At::Before(end));
            rw.build(NewOp::named("cf.br").successors([inner]));
            rw.erase_op(end);
        }),
        ("invalid IR: 'func.call' op", |_, rw| {
            let (call, missing) =
                (op(rw, "func.call"), rw.context().parse_attr("@missing").unwrap());
            rw.set_attr(call, "callee", missing);
        }),
        ("takes a region from 'scf.if', which stays in use", |_, rw| {
            let new = rw.build(NewOp::named("u.new").regions(1));
            let [from, to] =
                [op(rw, "scf.if"), new].map(|op| rw.op(op).unwrap().region(0).unwrap().id());
            rw.move_region(from, to);
        }),
        ("can only add to ops that it has built", |_, rw| {
            let (new, old) = (rw.build(NewOp::named("u.new").regions(1)), op(rw, "u.graph"));
            let block = rw.add_block(new, 0, &[]);
            rw.move_op(old, At::End(block));
            rw.add_block(old, 0, &[]);
        }),
        ("invalid IR: 'scf.yield' op", |_, rw| {
            let (value, other) = (result(rw, "scf.if"), result(rw, "arith.addi"));
            rw.replace_all_uses_with(value, other);
            rw.set_type(value, TypeId::I64);
        }),
        ("to successor #", |_, rw| {
            let (value, other) =
                (find(rw, "func.return").operand(0).unwrap().id(), result(rw, "arith.addi"));
            rw.replace_all_uses_with(value, other);
            rw.set_type(value, TypeId::I64);
        }),
        ("there is no operand 5", |root, rw| {
            let value = rw.result(root, 0);
            rw.set_operand(root, 5, value);
        }),
        ("anything outside it", |_, rw| {
            let outer = op(rw, "u.outer");
            rw.erase_op(outer);
        }),
    ];
    for (expected, rewrite) in cases {
        let found = refusal("u.root", rewrite);
        assert!(found.contains(expected), "expected \"{expected}\", found \"{found}\"");
    }
    let duplicate = refusal("u.outer", |_, rw| {
        let h = rw.root().symbol("h").unwrap().id();
        rw.set_attr(h, "sym_name", rw.context().string_attr("g"));
    });
    assert!(duplicate.contains("redefines the symbol `@g`"), "{duplicate}");
}

#[test]
fn a_stale_handle_is_refused() {
    let mut module = parse(PROGRAM);
    let stale = op(&module, "arith.extsi");
    module.erase_op(stale).unwrap();
    let rule = by_hand("u.root", |_, rw| {
        rw.erase_op(stale);
        None
    });
    let error = Walk::new(rule).run(&mut module).unwrap_err();
    assert!(
        matches!(error, RewriteError::Refused { reason, .. } if *reason == Refusal::Edit(IrError::Stale))
    );
}

#[test]
fn edits_that_cancel_out_are_no_match() {
    let rule = by_hand("u.root", |root, rw| {
        let (old, other) = (result(rw, "arith.addi"), result(rw, "arith.muli"));
        let (next, own) = (op(rw, "arith.muli"), rw.result(root, 0));
        rw.set_operand(root, 0, other);
        rw.set_operand(root, 0, old);
        rw.set_type(own, TypeId::I1);
        rw.set_type(own, TypeId::I32);
        rw.set_attr(root, "note", rw.context().string_attr("x"));
        rw.remove_attr(root, "note");
        rw.move_op(root, At::After(next));
        rw.move_op(root, At::Before(next));
        Some(())
    });
    assert_eq!(Greedy::new(rule).run(&mut parse(PROGRAM)).unwrap().rewrites(), 0);
}

fn random_edit(root: OpId, rw: &mut Rewriter, rng: &mut Rng) -> Option<()> {
    let home = rw.op(root).ok()?.ancestors().find(|op| op.def().is_some_and(|def| def.isolated))?;
    let pick = &mut Picker::new(rng.fork(), rw, home);
    match rng.u8(..15) {
        0 => _ = rw.build(unary("u.new", pick.value()?)),
        1 => _ = rw.build(unary("arith.addi", pick.value()?).operands(pick.value())),
        2 => {
            let new = rw.build(NewOp::named("u.holder").regions(2));
            rw.add_block(new, 0, &[TypeId::I32]);
        }
        3 => _ = rw.append(pick.block()?, unary("u.new", pick.value()?)),
        4 => _ = rw.clone_op(pick.op()?, &mut Mapping::default()),
        5 => rw.replace_op(pick.op()?, pick.value()),
        6 => rw.erase_op(pick.op()?),
        7 => rw.replace_all_uses_with(pick.value()?, pick.value()?),
        8 => rw.set_operand(pick.op()?, 0, pick.value()?),
        9 => rw.set_type(pick.value()?, TypeId::I64),
        10 => {
            let name = rng.choice(["hint", "callee", "overflowFlags", "sym_name"])?;
            if rng.bool() {
                rw.remove_attr(pick.op()?, name)
            } else {
                rw.set_attr(pick.op()?, name, rw.context().string_attr("g"))
            }
        }
        11 => rw.move_op(pick.op()?, pick.at()?),
        12 => rw.set_insertion_point(pick.at()?),
        13 => {
            let (from, new) = (pick.region()?, rw.build(NewOp::named("u.holder").regions(1)));
            let to = rw.op(new).ok()?.region(0)?.id();
            rw.move_region(from, to);
        }
        _ => {
            let end = rw.block(pick.block()?).ok()?.last()?.id();
            rw.set_insertion_point(At::Before(end));
            rw.build(NewOp::named("cf.br").successors(pick.block()));
            rw.erase_op(end);
        }
    }
    Some(())
}

#[test]
fn random_rewrites_leave_valid_ir_or_no_trace() {
    let original = parse(PROGRAM);
    let (before, mut committed) = (show(&original), 0);
    for seed in 0..12_000 {
        let declines = seed % 4 == 0;
        let rule = by_hand(if seed % 7 == 0 { "u.outer" } else { "u.root" }, |root, rw| {
            let mut rng = Rng::with_seed(seed);
            (0..rng.u8(1..if declines { 16 } else { 5 }))
                .for_each(|_| _ = random_edit(root, rw, &mut rng));
            (!declines).then_some(())
        });
        let mut module = original.clone();
        match Walk::new(rule).run(&mut module) {
            Ok(report) if report.changed() => {
                committed += 1;
                module.verify().unwrap_or_else(|error| panic!("seed {seed}: {error}\n{module}"));
            }
            _ => assert_eq!(show(&module), before, "seed {seed}"),
        }
        let operands: usize = module.walk().map(|op| op.operands().len()).sum();
        let values =
            module.walk().flat_map(Op::operands).map(ValueId::from).collect::<HashSet<_>>();
        assert_eq!(
            values.iter().map(|id| module.value(*id).unwrap().uses().count()).sum::<usize>(),
            operands,
            "seed {seed}"
        );
    }
    assert!(committed > 500, "{committed}");
}

/// At this size, each of these would take minutes if it were quadratic.
const MANY: usize = 50_000;

/// An op with many results, and one that uses them all.
fn wide_module() -> Module {
    let mut module = parse(r#"func.func @f() { %0 = "u.first"() : () -> i32  return }"#);
    let at = At::Before(op(&module, "func.return"));
    let root = module.build(at, NewOp::named("u.root").results(vec![TypeId::I32; MANY])).unwrap();
    let results: Vec<ValueId> = module.op(root).unwrap().results().map(Into::into).collect();
    module.build(at, NewOp::named("u.use").operands(results)).unwrap();
    module
}

#[test]
fn large_rewrites_take_linear_time() {
    fn copies(rw: &mut Rewriter) -> Vec<ValueId> {
        let first = result(rw, "u.first");
        (0..MANY).map(|_| rw.build_value(unary("u.new", first))).collect()
    }
    let rewrites: [fn(OpId, &mut Rewriter); 4] = [
        |root, rw| {
            let new = copies(rw);
            rw.replace_op(root, new);
        },
        |root, rw| {
            for (index, new) in copies(rw).into_iter().enumerate() {
                let old = rw.result(root, index);
                rw.replace_all_uses_with(old, new);
            }
            rw.erase_op(root);
        },
        // Each replacement is itself replaced.
        |root, rw| {
            let new = copies(rw);
            new.windows(2).for_each(|pair| rw.replace_op(pair[0], [pair[1]]));
            rw.replace_op(root, new);
        },
        |root, rw| {
            for _ in 0..MANY {
                let holder = rw.build(NewOp::named("u.holder").regions(1));
                let block = rw.add_block(holder, 0, &[]);
                rw.append(block, NewOp::named("u.inner"));
                rw.move_op(holder, At::After(root));
            }
            let first = result(rw, "u.first");
            rw.replace_op(root, vec![first; MANY]);
        },
    ];
    let original = wide_module();
    for rewrite in rewrites {
        let mut module = original.clone();
        let rule = by_hand("u.root", |root, rw| {
            rewrite(root, rw);
            Some(())
        });
        assert_eq!(Greedy::new(rule).run(&mut module).unwrap().rewrites(), 1);
        assert!(module.walk().all(|op| op.name() != "u.root"));
    }
}

#[test]
fn many_small_edits_of_one_large_op_take_linear_time() {
    let (mut module, next) = (wide_module(), AtomicUsize::new(0));
    let (first, user) = (result(&module, "u.first"), op(&module, "u.use"));
    let rule = by_hand("u.use", |_, rw| {
        let index = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|index| *index < MANY)?;
        rw.set_operand(user, index, first);
        Some(())
    });
    Greedy::new(rule).budget(1000).run(&mut module).unwrap();
    assert_eq!(module.value(first).unwrap().uses().count(), MANY);
}

#[test]
fn rewriting_every_branch_takes_linear_time() {
    let count = MANY / 5;
    let block = |n: usize| {
        format!("^b{n}(%v{n}: i1): cf.cond_br %c, ^b{0}(%c : i1), ^b{0}(%c : i1)\n", n + 1)
    };
    let blocks: String = (0..count).map(block).collect();
    let mut module = parse(&format!(
        "func.func @f(%c: i1) {{ cf.br ^b0(%c : i1) {blocks} ^b{count}(%v: i1): return }}"
    ));
    let rule = by_hand("cf.cond_br", |root, rw| {
        let old = rw.op(root).ok()?;
        let new =
            NewOp::named("cf.br").operands(old.operand(1)).successors(old.successors().take(1));
        rw.build(new);
        rw.erase_op(root);
        Some(())
    });
    assert_eq!(Greedy::new(rule).fold(false).run(&mut module).unwrap().rewrites(), count as u64);
    module.verify().unwrap();
}
