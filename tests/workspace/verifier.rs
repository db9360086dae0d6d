//! What the verifier accepts and refuses.

use std::fmt::Write;

use drr::text::SourceFile;
use drr::verify::check_tree;
use drr::{Context, Module};
use drr_dialects::{arith, cf, func, scf};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn unverified(text: &str) -> Module {
    let cx = Context::new()
        .with(func::Dialect)
        .with(arith::Dialect)
        .with(cf::Dialect)
        .with(scf::Dialect);
    SourceFile::new("test", text).verify(false).parse(&cx).unwrap_or_else(|error| panic!("{error}"))
}

/// Each case is valid, or has a line `// error: ` with what is said of it.
#[test]
fn cases_end_as_their_comments_say() {
    for case in include_str!("../data/verifier.mlir").split("// -----") {
        let expected = case.lines().find_map(|line| line.strip_prefix("// error: "));
        let module = unverified(case);
        assert_eq!(
            module.verify().err().map(|error| error.message()).as_deref(),
            expected,
            "{case}"
        );
        assert_eq!(check_tree(module.root()), module.verify(), "{case}");
        // What is not valid still prints in a form that reads back, but an entry block has no name to branch to.
        if !case.contains("^entry") {
            assert_eq!(
                unverified(&module.to_string()).generic().to_string(),
                module.generic().to_string(),
                "{case}"
            );
        }
    }
}

#[test]
fn one_op_is_checked_without_what_is_around_it() {
    let module = unverified(
        r#"func.func @f(%c: i1) {
          scf.if %c { "test.use"(%later) : (i1) -> () }
          scf.if %c { "test.use"(%inner) : (i1) -> ()  %inner = "test.def"() : () -> i1 }
          %later = "test.def"() : () -> i1
          return
        }"#,
    );
    let verdicts: Vec<bool> =
        module.walk().filter_map(scf::If::new).map(|op| check_tree(*op).is_ok()).collect();
    assert_eq!(verdicts, [true, false]);
}

#[test]
fn a_long_chain_of_blocks_needs_no_stack() {
    let mut text = String::from("func.func @f(%c: i1) {\ncf.br ^b0\n");
    for block in 0..20_000 {
        writeln!(text, "^b{block}: cf.cond_br %c, ^b{}, ^b{}", block + 1, block / 2).unwrap();
    }
    assert_eq!(unverified(&(text + "^b20000: return }")).verify(), Ok(()));
}

/// Whether a path leads from block 0 to `goal` without passing `avoid`.
fn reaches(successors: &[Vec<usize>], goal: usize, avoid: Option<usize>) -> bool {
    let (mut seen, mut pending) = (vec![false; successors.len()], vec![0]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoid && !std::mem::replace(&mut seen[block], true) {
            pending.extend(&successors[block]);
        }
    }
    seen[goal]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_definition_dominates_a_use_if_no_path_avoids_it(
        successors in prop::collection::vec(prop::collection::vec(1..9usize, 1..3), 9),
        user in 0..9usize,
    ) {
        for definer in 0..successors.len() {
            let mut text = String::from("func.func @f() {\n");
            for (block, next) in successors.iter().enumerate() {
                let next: Vec<String> = next.iter().map(|next| format!("^b{next}")).collect();
                writeln!(text, "^b{block}: %v{block} = \"test.def\"() : () -> i1").unwrap();
                if block == user {
                    writeln!(text, "\"test.use\"(%v{definer}) : (i1) -> ()").unwrap();
                }
                writeln!(text, "\"test.branch\"()[{}] : () -> ()", next.join(", ")).unwrap();
            }
            prop_assert_eq!(unverified(&(text + "}")).verify().is_ok(), !reaches(&successors, user, Some(definer)));
        }
    }
}
