//! `drr-opt` as a library: its flags, files and exit codes.

use std::io::{self, Write};
use std::process::ExitCode;

use drr::{NewOp, OpId, Rewriter, Rule};
use drr_opt::Tool;

/// Whether it succeeded, its standard output, and its standard error.
pub fn run(tool: &Tool, args: &[&str], mut input: &[u8]) -> (bool, String, String) {
    let (mut out, mut errors) = (Vec::new(), Vec::new());
    let code = tool.run(args, &mut input, &mut out, &mut errors);
    (code == ExitCode::SUCCESS, String::from_utf8(out).unwrap(), String::from_utf8(errors).unwrap())
}

/// What the standard tool says as it fails, with nothing on its standard output.
fn failure(args: &[&str], input: &[u8]) -> String {
    let (succeeded, out, errors) = run(&Tool::new("drr-opt"), args, input);
    assert!(!succeeded && out.is_empty(), "{out}");
    errors
}

struct Rename(&'static str, &'static str);

impl Rule for Rename {
    fn root(&self) -> Option<&str> {
        Some(self.0)
    }

    fn rewrite(&self, op: OpId, rw: &mut Rewriter) -> Option<()> {
        let new = rw.build(NewOp::named(self.1));
        rw.replace_op_with(op, new);
        Some(())
    }
}

#[test]
fn a_tool_of_ones_own_runs_its_rules() {
    let tool = Tool::bare("my-opt")
        .version("9.9")
        .rules("ab", Rename("demo.a", "demo.b"))
        .rules("bc", Rename("demo.b", "demo.c"));
    let tool = tool.rules("ba", Rename("demo.b", "demo.a"));
    let run = |args: &str| {
        let args: Vec<&str> = args.split(' ').chain(["-allow-unregistered-dialect"]).collect();
        run(&tool, &args, b"\n  \"demo.a\"() : () -> ()")
    };
    assert!(run("--rules ab").1.contains("demo.b"));
    assert!(run("--rules ab --rules=bc").1.contains("demo.c"));
    assert!(run("--rules ab --rules bc --walk").1.contains("demo.b"));
    assert!(run("--rules ac").2.contains("[possible values: ab, bc, ba]"));
    assert!(failure(&["--rules", "ab"], b"").contains("this tool has no named rule sets"));
    let errors = run("--rules ab --rules ba").2;
    assert!(errors.starts_with("<stdin>:2:3: error: the rules did not settle"), "{errors}");
    assert_eq!(run("--version"), (true, "my-opt 9.9\n".to_owned(), String::new()));
}

#[test]
fn an_invalid_result_names_the_rules_that_fired() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("patterns.mlir");
    let skip = |op: &str| {
        format!(
            r#"pdl.pattern @skip_{op} : benefit(1) {{
                 %x = operand
                 %type = type
                 %root = operation "arith.{op}"(%x : !pdl.value) -> (%type : !pdl.type)
                 rewrite %root {{ replace %root with (%x : !pdl.value) }}
               }}"#
        )
    };
    std::fs::write(&path, ["extsi", "extui", "trunci"].map(skip).concat()).unwrap();
    let with = |second: &str| {
        let program = format!(
            "func.func @f(%x: i8) -> i32 {{
               %0 = arith.extui %x : i8 to i16
               %1 = arith.{second} %0 : i16 to i32
               return %1 : i32
             }}"
        );
        failure(&["--pdl", path.to_str().unwrap()], program.as_bytes())
    };
    let errors = with("extui");
    assert!(errors.starts_with("<stdin>:4:16: error: after rewriting, 'func.return'"), "{errors}");
    assert!(errors.contains("; `skip_extui` may have changed a value's type"), "{errors}");
    assert!(with("extsi").contains("; one of `skip_extsi`, `skip_extui` may have"));
}

#[test]
fn input_that_is_not_text_is_named() {
    assert!(failure(&[], b"ML\xEFR\x0DMLIR22\0").contains("MLIR's binary format"));
    assert!(
        failure(&[], b"// a\n// caf\xE9\n").starts_with("<stdin>:2:7: error: this is not UTF-8")
    );
    assert!(failure(&["no/such.mlir"], b"").starts_with("error: cannot read 'no/such.mlir'"));
}

#[test]
fn an_error_leaves_the_output_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.mlir");
    let args = ["-o", path.to_str().unwrap(), "--split-input-file"];
    failure(&args, b"oops");
    assert!(!path.exists());
    for name in ["first", "second"] {
        let text = format!("module @{name} {{\n}}\n\n");
        assert_eq!(
            run(&Tool::new("drr-opt"), &args, text.as_bytes()),
            (true, String::new(), String::new())
        );
        assert!(failure(&args, b"module {}\n// -----\noops").starts_with("<stdin>:3:1: error"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    struct Failing(io::ErrorKind);

    impl Write for Failing {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(self.0.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    for (kind, code) in [
        (io::ErrorKind::BrokenPipe, ExitCode::SUCCESS),
        (io::ErrorKind::StorageFull, ExitCode::FAILURE),
    ] {
        let mut errors = Vec::new();
        assert_eq!(
            Tool::new("drr-opt").run(["-"], &mut io::empty(), &mut Failing(kind), &mut errors),
            code
        );
        assert_eq!(errors.is_empty(), code == ExitCode::SUCCESS);
    }
}

#[test]
fn wrong_expectations_fail() {
    let errors = failure(&["--verify-diagnostics"], b"// expected-error {{unknown}}\noops");
    assert!(errors.contains("<stdin>:2:1: error: unexpected error: custom op 'oops'"), "{errors}");
    assert!(
        errors.contains("<stdin>:1:4: error: expected error \"unknown\" was not produced"),
        "{errors}"
    );
    assert!(
        failure(&["--verify-diagnostics"], b"oops // expected-error-re {{a{{(}}}}")
            .contains("invalid regular")
    );
    assert!(run(&Tool::new("drr-opt"), &["--verify-diagnostics=only-expected"], b"oops").0);
}
