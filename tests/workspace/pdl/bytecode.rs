//! The verifier, the disassembler, and `drr-opt`'s flags for them.

use std::collections::BTreeSet;
use std::process::ExitCode;

use drr::{Module, Walk};
use drr_compiler::primitive::Primitive;
use drr_pdl::{Natives, Patterns, disassemble, export};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::export::{Plain, PlainBytecode, context, program};
use super::interp::{BUILDER, CASES, PROGRAM, RIVALS, with_rewriter};
use super::{assert_contains, expand, function, load};

const SWAP: &str = r#"pdl.pattern @swap : benefit(1) {
    %t = type  %x = operand  %y = operand  %k = attribute = "\1B[2J"
    %r = operation "u.a"(%x, %y : :v, :v) {"k" = %k} -> (%t : :t)
    rewrite %r { %n = operation "u.b"(%y, %x : :v, :v) -> (%t : :t)  replace %r with %n }
  }"#;

#[test]
fn listings_show_each_rule() {
    let (cx, natives) = (context(), Natives::new());
    insta::assert_snapshot!(
        load(&cx, &natives, SWAP).disassemble() + "\n" + &load(&cx, &natives, RIVALS).disassemble()
    );
}

#[test]
fn a_static_set_lists_as_its_bytecode_twin() {
    assert_eq!(disassemble(&Plain).unwrap(), disassemble(&PlainBytecode).unwrap());
}

#[test]
fn registers_are_reused() {
    let step = |at: usize| {
        format!(
            "%v{at} = i.get_operands of %r : :vs  %t{at} = i.get_value_type of %v{at} : :ts  i.is_not_null %t{at} : :ts -> ^b{at}, ^no ^b{at}:"
        )
    };
    let tests = (0..300).map(step).collect::<String>() + " i.branch ^yes";
    assert_contains(
        &load(&context(), &Natives::new(), &super::interp::matcher(&tests)).disassemble(),
        " 3 registers",
    );
}

/// Sets that between them have every instruction that loaded patterns can.
pub(super) fn samples() -> Vec<(Patterns, Module)> {
    let cx = context();
    let interp = CASES
        .iter()
        .map(|(tests, _)| with_rewriter(tests, BUILDER))
        .chain([RIVALS.to_owned(), SWAP.to_owned()]);
    let mut samples: Vec<_> =
        interp.map(|text| (load(&cx, &Natives::new(), &text), function(&cx, PROGRAM))).collect();
    let short: String = program(0).lines().take(120).map(|line| format!("{line}\n")).collect();
    for text in
        [&export(&cx, &Plain).unwrap().to_string(), include_str!("../../data/pdl/every_op.mlir")]
    {
        let module = Module::parse(&cx, &format!("{short}return\n}}")).unwrap();
        samples
            .push((Patterns::parse(&cx, &super::natives::for_every_op(), text).unwrap(), module));
    }
    samples
}

#[test]
fn damaged_bytecode_is_refused_or_runs_without_a_panic() {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[1; 32]);
    let (mut ran, mut faults) = (0, BTreeSet::new());
    for (mut patterns, module) in samples() {
        let (intact, text) = (patterns.code_mut().to_vec(), module.generic().to_string());
        for _ in 0..std::env::var("ROUNDS").map_or(150, |it| it.parse().unwrap()) {
            let code = patterns.code_mut();
            code.copy_from_slice(&intact);
            for _ in 0..rng.random_range(1..3) {
                let at = rng.random_range(0..code.len());
                let word = match rng.random_range(0..8) {
                    0 => rng.random(),
                    1..3 => rng.random_range(0..Primitive::ALL.len() as u32 + 8),
                    3..5 => rng.random_range(0..8),
                    _ => u32::from_le_bytes(code[at]).wrapping_add_signed(rng.random_range(-3..=3)),
                };
                code[at] = word.to_le_bytes();
            }
            let listing = patterns.disassemble();
            match patterns.verify() {
                Err(fault) => {
                    _ = faults.insert(format!("{:?}", fault.flaw).replace(char::is_numeric, ""))
                }
                Ok(()) if may_loop(&listing) => {}
                Ok(()) => {
                    let mut module = Module::parse(module.context(), &text).unwrap();
                    _ = Walk::new(&patterns).run(&mut module);
                    ran += 1;
                }
            }
        }
    }
    assert!(ran > 200, "only {ran} ran");
    assert!(faults.len() >= 5, "{faults:?}");
}

/// The verifier does not prove that code ends, so damage to code that jumps back is not run.
fn may_loop(listing: &str) -> bool {
    listing.lines().any(|line| {
        let words: Vec<&str> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let Some(Ok(at)) = words.first().map(|word| word.parse::<u32>()) else { return false };
        words.windows(2).any(|pair| {
            ["else", "jump", "->"].contains(&pair[0])
                && pair[1].parse().is_ok_and(|to: u32| to <= at)
        })
    })
}

fn opt(args: &[&str], stdin: &str) -> Result<String, String> {
    let natives = Natives::new().constraint("never", |_: drr::Op| false);
    let tool = drr_opt::Tool::new("opt")
        .dialect(super::export::net::Dialect)
        .rules("plain", Plain)
        .natives(natives);
    let (mut out, mut errors) = (Vec::new(), Vec::new());
    let status = tool.run(
        args.iter().chain(&["--allow-unregistered-dialect"]),
        &mut stdin.as_bytes(),
        &mut out,
        &mut errors,
    );
    if status == ExitCode::SUCCESS {
        Ok(String::from_utf8(out).unwrap())
    } else {
        Err(String::from_utf8(errors).unwrap())
    }
}

#[test]
fn the_tool_loads_files_and_emits_rules() {
    let file = |name: &str, benefit: u32, constraint: &str| {
        let path = format!("{}/{name}.mlir", env!("CARGO_TARGET_TMPDIR"));
        let text = format!(
            r#"pdl.pattern @{name} : benefit({benefit}) {{
                 %xs = operands  %ts = types  %r = operation "net.root_two"(%xs : :vs) -> (%ts : :ts) {constraint}
                 rewrite %r {{ %n = operation "u.{name}"  replace %r with %n }}
               }}"#
        );
        std::fs::write(&path, expand(&text)).unwrap();
        path
    };
    let never = file("never", 9, r#"apply_native_constraint "never"(%r : :op)"#);
    let (low, high) = (file("low", 1, ""), file("high", 3, ""));
    let input = r#"%x = "u.x"() : () -> i32  %n = "net.neg"(%x) : (i32) -> i32  %r:2 = "net.root_two"(%n) : (i32) -> (i32, i32)"#;
    assert_contains(&opt(&["--pdl", &low], input).unwrap(), "u.low");
    assert_contains(
        &opt(&["--pdl", &low, "--rules", "plain", "--pdl", &never], input).unwrap(),
        "net.pair",
    );
    assert_contains(
        &opt(&["--pdl", &low, "--rules", "plain", "--pdl", &high], input).unwrap(),
        "u.high",
    );

    let listing = opt(&["--rules", "plain", "--pdl", &never, "--emit", "bytecode"], "").unwrap();
    ["rule fused:", "rule never:", "native \"never\" r0"]
        .iter()
        .for_each(|part| assert_contains(&listing, part));
    assert_eq!(
        opt(&["--rules", "plain", "--emit", "pdl"], ""),
        Ok(export(&context(), &Plain).unwrap().to_string())
    );
    let unknown = file("unknown", 1, r#"apply_native_constraint "other"(%r : :op)"#);
    assert_contains(&opt(&["--pdl", &unknown], input).unwrap_err(), "unknown.mlir:2:");
}
