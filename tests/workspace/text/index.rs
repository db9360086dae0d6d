//! The source index.

use drr::Module;
use drr::text::{Entity, Record, SourceFile, SourceIndex};

use super::round_trip::context;

const TEXT: &str = r#"#seven = 7 : i32
!word = i32
module @outer {
  func.func private @inner(!word)
}
func.func @main(%x: !word) {
  cf.br ^late
^early:
  "demo.use"(%pair#1, %x) {a = #seven, b = [@outer::@inner, @main], c = #demo.x<#seven>} : (i32, i32) -> ()
  return loc(#here)
^late:
  %first, %pair:2 = "demo.three"() : () -> (i1, i8, i32)
  cf.br ^early
}
#here = loc("here")
"#;

fn indexed() -> (Module, SourceIndex) {
    SourceFile::new("a.mlir", TEXT).parse_indexed(&context()).unwrap()
}

/// The definition, then each use, as `line:text`.
fn mentions(record: &Record) -> Vec<String> {
    let source = SourceFile::new("a.mlir", TEXT);
    let spans = [&record.definition].into_iter().chain(&record.uses);
    spans.map(|span| format!("{}:{}", source.position(span.start).0, &TEXT[span.clone()])).collect()
}

#[test]
fn a_position_leads_to_the_definition_and_every_use() {
    let (_, index) = indexed();
    for (place, expected) in [
        ("#seven", &["1:#seven", "9:#seven", "9:#seven"][..]),
        ("!word)", &["2:!word", "4:!word", "6:!word"]),
        ("#here)", &["15:#here", "10:#here"]),
        ("%x)", &["6:%x", "9:%x"]),
        ("%pair#1", &["12:%pair", "9:%pair#1"]),
        ("^late", &["11:^late", "7:^late"]),
        ("^early", &["8:^early", "13:^early"]),
        ("@outer::", &["3:module", "9:@outer"]),
        ("@inner,", &["4:func.func", "9:@inner"]),
        ("@main]", &["6:func.func", "9:@main"]),
    ] {
        assert_eq!(mentions(index.at(TEXT.find(place).unwrap() + 1).unwrap()), expected, "{place}");
    }
    assert_eq!(index.at(TEXT.find("private").unwrap()), None);
}

#[test]
fn ops_have_their_ranges_and_result_groups() {
    let (module, index) = indexed();
    let op = module.walk().find(|op| op.name() == "demo.three").unwrap();
    let source = index.op(op.id()).unwrap();
    assert_eq!(&TEXT[source.name.clone()], "\"demo.three\"");
    assert_eq!(&TEXT[source.whole.clone()], TEXT.lines().nth(11).unwrap().trim());
    let groups: Vec<_> =
        source.result_groups.iter().map(|(first, span)| (*first, &TEXT[span.clone()])).collect();
    assert_eq!(groups, [(0, "%first"), (1, "%pair")]);
    assert_eq!(index.get(&Entity::Value(op.result(2).unwrap().id())).unwrap().uses.len(), 1);

    let name_at = |place| {
        index.op_at(TEXT.find(place).unwrap()).map(|found| module.op(found.op).unwrap().name())
    };
    assert_eq!(
        [name_at("i8"), name_at("^late:"), name_at("#here =")],
        [Some("demo.three"), Some("func.func"), None]
    );
}
