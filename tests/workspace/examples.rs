//! What the examples print.
#![allow(dead_code, reason = "each example has a `main`")]

#[path = "../../examples/fusion.rs"]
mod fusion;
#[path = "../../examples/isel.rs"]
mod isel;
#[path = "../../examples/toy.rs"]
mod toy;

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
