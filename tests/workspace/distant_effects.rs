//! Changes of branches and symbols, which can break IR that the rewrite does not touch.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use drr::{At, Greedy, Module, NewOp, OpId, RewriteError, Rewriter, TypeId, Walk};
use fastrand::Rng;

use crate::ir::{find, parse};
use crate::rewriter::by_hand;

/// A block defines `%v` with its own number and uses another's, unless it only jumps.
#[derive(Clone)]
struct Block {
    uses: Option<usize>,
    successors: Vec<usize>,
}

fn function(blocks: &[Block]) -> Option<Module> {
    let block = |(at, block): (usize, &Block)| {
        let successors: Vec<_> = block.successors.iter().map(|to| format!("^b{to}")).collect();
        let body = block.uses.map(|used| {
            format!(r#"%v{at} = "u.def"() : () -> i32  "u.use"(%v{used}) : (i32) -> ()"#)
        });
        let (body, successors) = (body.unwrap_or_default(), successors.join(", "));
        format!("^b{at}: {body} \"u.br\"()[{successors}] : () -> ()\n")
    };
    let blocks: String = blocks.iter().enumerate().map(block).collect();
    Module::parse(parse("").context(), &format!("\"u.f\"() ({{ {blocks} }}) : () -> ()")).ok()
}

/// Gives the block of `branch` the successors and the use of `new`, if it is the one at `position`.
fn reshape(rw: &mut Rewriter, branch: OpId, position: usize, new: &Block) -> Option<()> {
    let home = rw.op(branch).ok()?.block()?;
    let blocks: Vec<_> = home.region().blocks().collect();
    (blocks[position] == home).then_some(())?;
    let value = new.uses.and_then(|used| Some(blocks[used].first()?.result(0)?.id()));
    let user = home.last()?.previous().map(|op| op.id());
    let new = NewOp::named("u.br").successors(new.successors.iter().map(|to| blocks[*to].id()));
    rw.build(new);
    rw.erase_op(branch);
    if let Some((user, value)) = user.zip(value) {
        rw.set_operand(user, 0, value);
    }
    Some(())
}

/// Rewrites the first state into each next, which differs in the block at its position. Only an invalid one may be
/// refused, and has to be.
fn is_refused(states: &[(usize, Vec<Block>)], case: &str) -> bool {
    let done = AtomicUsize::new(0);
    let rule = by_hand("u.br", |branch, rw| {
        let (at, blocks) = states.get(done.load(Ordering::Relaxed) + 1)?;
        reshape(rw, branch, *at, &blocks[*at])?;
        done.fetch_add(1, Ordering::Relaxed);
        Some(())
    });
    let mut module = function(&states[0].1).unwrap();
    let outcome = Greedy::new(rule).fold(false).run(&mut module);
    let done = done.load(Ordering::Relaxed);
    let expected = function(&states[done].1);
    assert_eq!(outcome.is_ok(), expected.is_some(), "{case}: {outcome:?}");
    let expected = expected.or_else(|| function(&states[done - 1].1)).unwrap();
    assert_eq!(module.to_string(), expected.to_string(), "{case}");
    outcome.is_err()
}

#[test]
fn a_branch_back_to_between_a_bypassed_value_and_its_use_is_refused() {
    let block = |(used, next)| Block { uses: Some(used), successors: vec![next] };
    let mut blocks = [(0, 1), (1, 2), (1, 3), (3, 4), (4, 4)].map(block).to_vec();
    let mut states = vec![(0, blocks.clone())];
    for (from, to) in [(3, 3), (0, 3), (3, 2)] {
        blocks[from].successors.push(to);
        states.push((from, blocks.clone()));
    }
    assert!(is_refused(&states, "back"));
}

#[test]
fn a_new_branch_is_refused_exactly_if_it_breaks_dominance() {
    const COUNT: usize = 7;
    let mut refused = 0;
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let block = |at: usize| Block {
            uses: (at == 0 || rng.u8(..3) > 0).then_some(at),
            successors: vec![(at + 1).min(COUNT - 1)],
        };
        let mut states = vec![(0, (0..COUNT).map(block).collect::<Vec<_>>())];
        while let Some((_, last)) = states.last().filter(|(_, last)| function(last).is_some())
            && states.len() < 25
        {
            let (mut next, at) = (last.clone(), rng.usize(..COUNT));
            let used = Some(rng.usize(..COUNT)).filter(|used| next[*used].uses.is_some());
            match (rng.u8(..4), next[at].uses.and(used)) {
                (0, Some(used)) => next[at].uses = Some(used),
                (1, _) => next[at].successors.push(rng.usize(1..COUNT)),
                (2, _) => next[at].successors.truncate(1),
                _ => {
                    let skipped = &last[next[at].successors[0]];
                    next[at].successors.push(skipped.successors[0]);
                }
            }
            if function(&next).is_some() || rng.u8(..4) == 0 {
                states.push((at, next));
            }
        }

        refused += usize::from(is_refused(&states, &format!("seed {seed}")));
    }
    assert!(refused > 100, "{refused}");
}

/// At this size, each of these would take minutes if it were quadratic.
const MANY: usize = 20_000;

#[test]
fn a_new_branch_from_every_block_takes_linear_time() {
    let block = |at: usize| Block { uses: Some(0), successors: vec![(at + 1).min(MANY - 1)] };
    let mut module = function(&(0..MANY).map(block).collect::<Vec<_>>()).unwrap();
    let exit = find(&module, "u.f").region(0).unwrap().blocks().last().unwrap().id();
    let rule = by_hand("u.br", |branch, rw| {
        let next = rw.op(branch).ok()?.successors().next()?.id();
        rw.build(NewOp::named("u.check").successors([next, exit]));
        rw.erase_op(branch);
        Some(())
    });
    assert_eq!(Walk::new(rule).run(&mut module).unwrap().rewrites(), MANY as u64);
    module.verify().unwrap();
}

#[test]
fn new_branches_round_blocks_that_share_values_take_linear_time() {
    // In each three blocks, the last uses a value of the second, and the first gets a branch round both.
    let block = |at: usize| Block {
        uses: Some(if at % 3 == 2 { at - 1 } else { at }),
        successors: vec![(at + 1).min(3 * MANY)],
    };
    let mut module = function(&(0..=3 * MANY).map(block).collect::<Vec<_>>()).unwrap();
    let blocks: Vec<_> =
        find(&module, "u.f").region(0).unwrap().blocks().map(|it| it.id()).collect();
    let targets: HashMap<_, _> = blocks
        .array_windows()
        .step_by(3)
        .map(|[from, next, _, to]| (*from, [*next, *to]))
        .collect();
    let rule = by_hand("u.br", |branch, rw| {
        let successors = *targets.get(&rw.op(branch).ok()?.block()?.id())?;
        rw.build(NewOp::named("u.check").successors(successors));
        rw.erase_op(branch);
        Some(())
    });
    assert_eq!(Walk::new(rule).run(&mut module).unwrap().rewrites(), MANY as u64);
    module.verify().unwrap();
}

const CALLS: &str = r#"
func.func @caller() { call @callee() : () -> ()  return }
func.func private @callee()
func.func @recursive() { call @recursive() : () -> ()  return }
module @inner { "u.inside"() : () -> () }
"u.root"() : () -> ()"#;

fn symbol(module: &Module, name: &str) -> OpId {
    module.root().symbol(name).unwrap().id()
}

fn declare(rw: &mut Rewriter, name: &str, inputs: &[TypeId]) {
    let cx = rw.context();
    let function = NewOp::named("func.func")
        .attr("sym_name", cx.string_attr(name))
        .attr("sym_visibility", cx.string_attr("private"))
        .attr("function_type", cx.type_attr(cx.function_type(inputs.to_vec(), [TypeId::I1; 0])))
        .regions(1);
    rw.build(function);
}

fn rewrite_calls(steps: fn(&mut Rewriter)) -> Result<(), RewriteError> {
    let mut module = parse(CALLS);
    let rule = by_hand("u.root", |_, rw| {
        steps(rw);
        Some(())
    });
    let outcome = Walk::new(rule).run(&mut module);
    module.verify().unwrap();
    assert_eq!(module.to_string() == parse(CALLS).to_string(), outcome.is_err());
    outcome.map(drop)
}

#[test]
fn a_change_that_breaks_a_use_of_a_symbol_is_refused() {
    let faults: [fn(&mut Rewriter); 6] = [
        |rw| rw.erase_op(symbol(rw, "callee")),
        |rw| {
            rw.allow_retype();
            rw.erase_op(symbol(rw, "callee"));
        },
        |rw| rw.set_attr(symbol(rw, "callee"), "sym_name", rw.context().string_attr("other")),
        |rw| {
            rw.erase_op(symbol(rw, "callee"));
            declare(rw, "callee", &[TypeId::I32]);
        },
        |rw| rw.move_op(symbol(rw, "callee"), At::Before(find(rw, "u.inside").id())),
        |rw| rw.move_op(symbol(rw, "caller"), At::Before(find(rw, "u.inside").id())),
    ];
    for steps in faults {
        let error = rewrite_calls(steps).unwrap_err().to_string();
        assert!(error.contains("rule `by_hand`") && error.contains("'func.call'"), "{error}");
    }
}

#[test]
fn a_symbol_may_go_with_its_users_or_give_way_to_its_like() {
    let changes: [fn(&mut Rewriter); 3] = [
        |rw| rw.erase_op(symbol(rw, "recursive")),
        |rw| ["callee", "caller"].into_iter().for_each(|name| rw.erase_op(symbol(rw, name))),
        |rw| {
            rw.erase_op(symbol(rw, "callee"));
            declare(rw, "callee", &[]);
        },
    ];
    changes.into_iter().for_each(|steps| rewrite_calls(steps).unwrap());
}

drr::rules! {
    use drr_dialects::func;

    struct Refer;

    rule refer: "u.refer"() { name: Some(name) } => func::Constant { value: name };
}

#[test]
fn a_use_that_an_earlier_rewrite_made_counts() {
    let mut module = parse(
        r#"func.func private @first()  func.func private @second()
        "u.drop"() {name = @first} : () -> ()
        %f = "u.refer"() {name = @second} : () -> (() -> ())
        "u.drop"() {name = @second} : () -> ()"#,
    );
    let drop = by_hand("u.drop", |op, rw| {
        let op = rw.op(op).ok()?;
        rw.erase_op(op.lookup(op.attr("name")?)?.id());
        Some(())
    });
    let error = Walk::new((Refer, drop)).run(&mut module).unwrap_err();
    assert!(error.to_string().contains("refers to `@second`"), "{error}");
    module.verify().unwrap();
}

#[test]
fn erasing_every_symbol_takes_linear_time() {
    let function =
        |at| format!("func.func @f{at}() {{ call @f{}() : () -> ()  return }}\n", at + 1);
    let functions: String = (0..MANY).map(function).collect();
    let mut module = parse(&format!("{functions} func.func private @f{MANY}()"));
    let rule = by_hand("func.func", |op, rw| {
        rw.erase_op(op);
        Some(())
    });
    Walk::new(rule).run(&mut module).unwrap();
    assert_eq!(module.walk().count(), 1);
}
