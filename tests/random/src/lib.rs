//! Random rule sets give the same IR through the static matcher, the interpreter and a naive matcher.

#![cfg(test)]

mod generator;
mod program;
mod reference;
#[allow(unused, reason = "random rules do not use all that they bind")]
mod compiled {
    include!(concat!(env!("OUT_DIR"), "/sets.rs"));
}

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use compiled::SETS;
use drr::{Context, Greedy, Module, RuleSet, Walk};
use reference::reference;

drr::dialect! {
    mod t {
        #[repr(i64)]
        enum Mode { M0, M1, M2 }

        #[constant(value)] op Num { value: Int } -> TypeOf<value>;
        #[pure] op Id(a: Integer) -> Integer;
        #[pure] op Neg(a: Integer) -> Integer;
        #[pure] op Not(a: Integer) -> Integer;
        #[pure] op Bin(a: Integer, b: Integer) -> Integer;
        #[pure] op Sub(a: Integer, b: Integer) -> Integer;
        #[pure] op Tri(a: Integer, b: Integer, c: Integer) -> Integer;
        #[pure, commutative] op Com(a: Integer, b: Integer) -> Integer;
        #[pure, commutative] op Mul(a: Integer, b: Integer) -> Integer;
        #[pure, commutative] op Sum(a: Integer, b: Integer, c: Integer) -> Integer;
        #[pure, commutative] op Same<T: Integer>(a: T, b: T) -> T;
        #[pure] op Cat(all: [Integer]) -> Integer;
        #[pure] op Opt(a: Integer, b: Option<Integer>) -> Integer;
        #[pure] op Pair<T: Integer>(a: T, b: Integer) -> (lo: T, hi: T);
        #[pure] op Mark<T: Integer>(a: T) -> T;
        #[pure] op Tag(a: Integer) {
            #[droppable] n: i64, #[droppable] opt: Option<i64>, #[droppable] depth: i64 = 1, #[droppable] mode: Mode,
        } -> Integer;

        #[isolated] op Func { body: Region };
        #[single_block, no_terminator] op Scope { body: Region };
        #[graph_region] op Graph { body: Region };
        #[terminator] op Jump { targets: [Block] };
    }
}

fn small(int: drr::Int) -> i64 {
    int.to_i128() as i64
}

fn mix(a: i64, b: i64) -> i64 {
    (a + 2 * b).rem_euclid(3)
}

fn half(value: i64) -> Option<i64> {
    (value % 2 == 0).then_some(value / 2)
}

const PROGRAMS: u64 = 25;

fn parse(text: &str) -> Module {
    Module::parse(&Context::new().with(t::Dialect), text).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_same(found: &str, expected: &str, what: &str) {
    let (found, expected): (Vec<&str>, Vec<&str>) =
        (found.lines().collect(), expected.lines().collect());
    if let Some(line) =
        (0..found.len().max(expected.len())).find(|line| found.get(*line) != expected.get(*line))
    {
        let near =
            |lines: &[&str]| lines[line.saturating_sub(12)..lines.len().min(line + 6)].join("\n");
        panic!(
            "{what} differs at line {line}:\n{}\n\nexpected:\n{}",
            near(&found),
            near(&expected)
        );
    }
}

/// `Greedy` may visit ops in any order, so it is `Walk` that has exactly one right result.
#[test]
fn both_back_ends_rewrite_as_the_reference_does() {
    let (mut fired, mut total, mut skipped) = (BTreeSet::new(), 0, 0);
    for (set, rules) in generator::sets().iter().enumerate() {
        total += rules.len();
        for seed in 0..PROGRAMS {
            let (text, ambiguous) = (program::function(rules, seed), AtomicBool::new(false));
            let mut run = |rules: &dyn RuleSet| {
                let (mut module, walk, mut log) = (parse(&text), Walk::new(rules), String::new());
                for _ in 0..3 {
                    let report = walk.run(&mut module).unwrap();
                    for (name, count) in report.rules().filter(|(_, count)| *count > 0) {
                        log += &format!("{name} fired {count} times\n");
                        fired.insert((set, name.to_owned()));
                    }
                    module.verify().unwrap();
                    log += &module.to_string();
                    Greedy::new(()).fold(false).run(&mut module).unwrap();
                }
                log
            };
            let [compiled, interpreted] = SETS[set].map(&mut run);
            let expected = run(&reference(rules, &ambiguous));
            assert_same(
                &interpreted,
                &compiled,
                &format!("bytecode of set {set} on program {seed}"),
            );
            if ambiguous.load(Ordering::Relaxed) {
                skipped += 1;
            } else {
                assert_same(&compiled, &expected, &format!("set {set} on program {seed}"));
            }
        }
    }
    println!("{} of {total} rules fired; {skipped} programs were ambiguous", fired.len());
    assert!(fired.len() * 4 > total * 3, "only {} of {total} rules fired", fired.len());
    assert!(skipped < 2 * PROGRAMS, "no program with several roots was compared");
}

#[test]
fn greedy_leaves_nothing_to_rewrite() {
    for (set, rules) in generator::sets().iter().enumerate() {
        for seed in 0..PROGRAMS {
            let (text, what) =
                (program::function(rules, 100 + seed), format!("set {set} on program {seed}"));
            let (fold, ambiguous) = (seed % 3 == 0, AtomicBool::new(false));
            let [compiled, interpreted] = SETS[set].map(|compiled| {
                let mut module = parse(&text);
                Greedy::new(compiled)
                    .fold(fold)
                    .users_first(seed % 4 == 1)
                    .run(&mut module)
                    .unwrap();
                module.verify().unwrap();
                let settled = module.to_string();
                let again =
                    Greedy::new(reference(rules, &ambiguous)).fold(fold).run(&mut module).unwrap();
                let fired: Vec<_> = again.rules().filter(|(_, count)| *count > 0).collect();
                assert_same(
                    &settled,
                    &module.to_string(),
                    &format!("{what}, then {again} {fired:?},"),
                );
                settled
            });
            assert_same(&interpreted, &compiled, &format!("bytecode of {what}"));
        }
    }
}

#[test]
fn threads_change_nothing() {
    let sets = generator::sets();
    // Enough ops that the driver does start threads.
    let text: String =
        (0..480).map(|seed| program::function(&sets[seed % sets.len()], seed as u64)).collect();
    let mixed = || Vec::from_iter(SETS.iter().enumerate().map(|(index, both)| both[index % 2]));
    let [one, four] = [1, 4].map(|threads| {
        let mut module = parse(&text);
        assert!(module.walk().count() > 40_000);
        let report = Greedy::new(mixed()).threads(threads).run(&mut module).unwrap();
        format!("{report:?}\n{module}")
    });
    assert_same(&four, &one, "the output of four threads");
}
