//! How errors look, and text that differs only in how it was saved. `tests/mlir` has a case for each message.

use drr::text::SourceFile;

use super::round_trip::context;

fn error(text: &str) -> String {
    SourceFile::new("a.mlir", text).parse(&context()).unwrap_err().to_string()
}

#[test]
fn an_error_shows_its_line_and_the_definition() {
    let text = "func.func @f(%x: i32) {\n  %y = arith.addi %x, %x : i64\n  return\n}";
    insta::assert_snapshot!(error(text), @"
    a.mlir:2:19: error: use of value '%x' expects different type than prior uses: 'i64' vs 'i32'
      %y = arith.addi %x, %x : i64
                      ^
    a.mlir:1:14: note: defined here
    func.func @f(%x: i32) {
                 ^
    ");
}

#[test]
fn a_verifier_error_is_placed_in_the_text_whatever_the_location() {
    let text = "func.func @f() {\n  %a = arith.addi %b, %b : i8 loc(\"other\":9:9)\n  %b = arith.constant 1 : i8\n  return\n}";
    let error = SourceFile::new("a.mlir", text).first_line(11).parse(&context()).unwrap_err();
    let places: Vec<_> = error.diagnostics().map(|found| (found.line, found.column)).collect();
    assert_eq!(places, [(12, 8), (13, 3)]);
}

#[test]
fn an_excerpt_is_short_and_inert() {
    let padding = " ".repeat(100_000);
    let message = error(&format!("{padding}\u{1b}[2J\u{202e}{padding}"));
    assert!(message.len() < 600 && !message.contains(['\u{1b}', '\u{202e}']), "{message}");
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    let text = "// naïve\n#one = 1\nfunc.func @f() {\n  \"demo.op\"() {a = \"日本\", b = #demo.x<1,\n #one>} : () -> ()\n  return\n} // end\n";
    let read = |text: &str| {
        SourceFile::new("a.mlir", text)
            .parse(&context())
            .unwrap()
            .display()
            .locations(true)
            .to_string()
    };
    for variant in [
        text.replace('\n', "\r\n"),
        text.replace("\n  ", "\n\t\t"),
        format!("\u{FEFF}{text}"),
        text.trim_end().to_owned(),
    ] {
        assert_eq!(read(&variant), read(text));
    }
}

#[test]
fn text_that_is_cut_short_anywhere_is_read_or_refused() {
    let (cx, text) = (context(), include_str!("../../mlir/builtin-values.mlir"));
    for (end, _) in text.char_indices() {
        if let Err(error) = SourceFile::new("a.mlir", &text[..end]).parse(&cx) {
            assert!(error.line as usize <= text[..end].lines().count(), "{error}");
        }
    }
}

#[test]
fn a_lone_carriage_return_ends_a_comment() {
    let module = SourceFile::new("a.mlir", "// one\rmodule @kept {}").parse(&context()).unwrap();
    assert_eq!(module.root().symbol_name(), Some("kept"));
}
