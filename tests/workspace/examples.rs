//! What the examples print.
#![allow(dead_code, reason = "each example has a `main`")]

#[path = "../../examples/fusion.rs"]
mod fusion;
#[path = "../../examples/isel.rs"]
mod isel;
#[path = "../../examples/peephole.rs"]
mod peephole;
#[path = "../../examples/plugin.rs"]
mod plugin;
#[path = "../../examples/toy.rs"]
mod toy;

#[test]
fn peephole() {
    insta::assert_snapshot!(peephole::run(include_str!("../../examples/peephole.mlir")).unwrap());
}

#[test]
fn peephole_rules_pass_the_checker() {
    let report = drr_check::check(&drr::Context::new(), peephole::Simplify).unwrap();
    assert!(report.not_checked().is_empty(), "{report}");
}

#[test]
fn plugin() {
    insta::assert_snapshot!(plugin::run(plugin::PATTERNS).unwrap());
}

#[test]
fn toy() {
    insta::assert_snapshot!(toy::run().unwrap());
}

#[test]
fn fusion() {
    let mut output = Vec::new();
    assert_eq!(fusion::run(&mut output), std::process::ExitCode::SUCCESS);
    insta::assert_snapshot!(String::from_utf8(output).unwrap());
}

#[test]
fn isel() {
    insta::assert_snapshot!(isel::run().unwrap());
}

#[test]
fn isel_selects_only_instructions_that_compute_the_same() {
    let cx = drr::Context::new().with(isel::mem::Dialect).with(isel::rv::Dialect);
    let report = drr_check::check(&cx, isel::Select).unwrap();
    assert!(report.not_checked().is_empty(), "{report}");
}
