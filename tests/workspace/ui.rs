//! What the macros say about mistakes. `TRYBUILD=overwrite cargo test ui` records the messages anew.

#[test]
fn messages_and_spans_are_as_recorded() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}
