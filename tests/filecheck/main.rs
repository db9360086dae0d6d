//! Runs each file in `tests/mlir` as its `// RUN: drr-opt %s FLAGS [| FileCheck %s [--check-prefix=NAME]]` lines say.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use drr_opt::Tool;
use litcheck_filecheck::{Config, filecheck, litcheck};

/// LLVM's FileCheck takes any run of spaces as one, which the library does not.
fn with_single_spaces(text: &str) -> String {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

fn run_line(path: &Path, text: &str, line: &str) {
    let (command, check) =
        line.split_once('|').map_or((line, None), |(command, check)| (command, Some(check)));
    let words = command
        .split_whitespace()
        .map(|word| if word == "%s" { path.to_str().unwrap() } else { word });
    let words: Vec<&str> = words.collect();
    assert_eq!(words[0], "drr-opt");
    let (mut out, mut errors) = (Vec::new(), Vec::new());
    let code = Tool::new("drr-opt").run(&words[1..], &mut std::io::empty(), &mut out, &mut errors);
    assert!(code == ExitCode::SUCCESS, "{}", String::from_utf8_lossy(&errors));
    let out = String::from_utf8(out).unwrap();

    let Some(check) = check else { return };
    let mut config = Config::default();
    match check.split_whitespace().collect::<Vec<_>>()[..] {
        ["FileCheck", "%s"] => {}
        ["FileCheck", "%s", flag] if let Some(prefix) = flag.strip_prefix("--check-prefix=") => {
            config.options.check_prefixes = vec![litcheck::Symbol::intern(prefix)];
        }
        _ => panic!("cannot run `{check}`"),
    }
    filecheck!(with_single_spaces(&out), with_single_spaces(text), config);
}

#[test]
fn each_file_does_what_its_comments_say() {
    let mut failed = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../mlir")).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let lines: Vec<&str> =
            text.lines().filter_map(|line| line.strip_prefix("// RUN:")).collect();
        assert!(!lines.is_empty(), "{} has no RUN line", path.display());
        let fails =
            |line: &&str| std::panic::catch_unwind(|| run_line(&path, &text, line)).is_err();
        failed.extend(
            lines.into_iter().filter(fails).map(|line| format!("{}:{line}", path.display())),
        );
    }
    assert!(failed.is_empty(), "{failed:#?}");
}
