//! What the macros say about mistakes. `TRYBUILD=overwrite cargo test ui` records the messages anew.

#[test]
fn messages_and_spans_are_as_recorded() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}

#[test]
fn rustc_blames_the_token_at_fault() {
    let source: Vec<&str> = include_str!("../ui/mistakes.rs").lines().collect();
    let output = std::process::Command::new(env!("CARGO"))
        // With the whole workspace, libraries have the features with which they are built already.
        .args(["build", "--workspace", "--test=mistakes"])
        .args(["--quiet", "--message-format=short", "--color=never"])
        .output()
        .unwrap();
    let output = String::from_utf8(output.stderr).unwrap();
    let mut errors: Vec<&str> = output.lines().filter(|line| line.contains(": error")).collect();

    let mut above = 0;
    for (index, line) in source.iter().enumerate() {
        let Some(note) = line.trim().strip_prefix("//~ ") else {
            above = index;
            continue;
        };
        let (text, words) = note.split_once(" => ").unwrap_or((note, ""));
        let place = format!("mistakes.rs:{}:{}:", above + 1, source[above].find(text).unwrap() + 1);
        let found = errors.iter().position(|error| error.contains(&place) && error.contains(words));
        errors.remove(found.unwrap_or_else(|| panic!("no error for `{note}` in\n{output}")));
    }
    assert!(errors.is_empty(), "unexpected: {errors:#?}");
}
