//! The custom forms of the builtin, `func`, `arith`, `cf` and `scf` dialects.

use drr::{Context, Module};
use drr_dialects::{arith, cf, func, scf};

/// As `mlir-opt` 22 prints it.
const FORMS: &str = include_str!("../data/custom_forms.mlir");

fn parse(text: &str) -> Result<Module, String> {
    let cx = Context::new()
        .with(func::Dialect)
        .with(arith::Dialect)
        .with(cf::Dialect)
        .with(scf::Dialect);
    Module::parse(&cx, text).map_err(|error| error.to_string())
}

#[test]
fn each_form_prints_as_in_mlir() {
    let module = parse(FORMS).unwrap();
    assert_eq!(module.to_string(), FORMS);
    assert_eq!(parse(&module.generic().to_string()).unwrap().to_string(), FORMS);
}

#[test]
fn a_terminator_with_attributes_is_not_left_out() {
    let text = "func.func @f(%c: i1) { scf.if %c { scf.yield {kept} } return }";
    assert!(parse(text).unwrap().to_string().contains("scf.yield {kept}"));
}

#[test]
fn text_that_lacks_a_word_is_refused_or_reads_back() {
    let (mut refused, words) =
        (0, FORMS.split_inclusive([' ', '\n', '(', '[']).collect::<Vec<_>>());
    for dropped in (0..words.len()).filter(|&index| !words[index].trim().is_empty()) {
        let text = [&words[..dropped], &words[dropped + 1..]].concat().concat();
        let Ok(module) = parse(&text).inspect_err(|_| refused += 1) else { continue };
        assert_eq!(
            parse(&module.to_string()).unwrap().generic().to_string(),
            module.generic().to_string()
        );
    }
    assert!(refused > 400);
}
