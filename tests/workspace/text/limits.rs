//! Deep and repetitive text, on a 2 MB stack.

use std::fmt::Write;

use drr::Module;
use drr::text::MAX_NESTING;

use super::round_trip::{assert_survives, context};

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

fn with_attribute(value: &str) -> String {
    format!("\"demo.op\"() {{a = {value}}} : () -> ()")
}

/// Each kind of nesting, `depth` deep.
fn nests(depth: usize) -> [String; 9] {
    let nest = |open: &str, core: &str, close: &str| {
        format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
    };
    [
        nest("\"demo.op\"() ({", "", "}) : () -> ()"),
        format!("func.func @f(%c: i1) {{ {} return }}", nest("scf.if %c {", "", "}")),
        with_attribute(&nest("[", "1", "]")),
        with_attribute(&nest("{a = ", "1", "}")),
        with_attribute(&nest("tuple<", "i1", ">")),
        with_attribute(&nest("(", "i1", ") -> i1")),
        with_attribute(&format!("loc({})", nest("\"n\"(", "unknown", ")"))),
        format!("module {{ {} }} module {{}}", nest("module {", "", "}")),
        format!(
            "module {{ {} }}",
            nest("module {", "func.func private @f() scf.forall (%i) in (1) {}", "}")
        ),
    ]
}

#[test]
fn a_thousand_levels_are_read_and_printed() {
    on_small_stack(|| {
        nests(1000)
            .iter()
            .for_each(|text| assert_survives(&Module::parse(&context(), text).unwrap()))
    });
}

#[test]
fn what_is_read_at_the_limit_reads_back() {
    on_small_stack(|| {
        for kind in 0..nests(0).len() {
            let mut depths = (1000..=MAX_NESTING).rev();
            assert_survives(
                &depths
                    .find_map(|depth| Module::parse(&context(), &nests(depth)[kind]).ok())
                    .unwrap(),
            );
        }
    });
}

#[test]
fn affine_expressions_and_dense_lists_nest_to_any_depth() {
    const DEPTH: usize = 20_000;
    on_small_stack(|| {
        for value in [
            format!("affine_map<(i) -> (i{})>", " floordiv 2".repeat(DEPTH)),
            format!("affine_map<(i) -> ({}i{})>", "-(".repeat(DEPTH), " + 1)".repeat(DEPTH)),
            format!("affine_map<(i, j) -> (({}i) floordiv 2)>", "i * 2 + j * 2 + ".repeat(DEPTH)),
            format!("dense<\"0x0102\"> : tensor<{}2xi8>", "1x".repeat(DEPTH)),
        ] {
            let printed = Module::parse(&context(), &with_attribute(&value)).unwrap().to_string();
            Module::parse(&context(), &printed).unwrap();
        }
    });
}

#[test]
fn more_than_the_limit_is_refused() {
    on_small_stack(|| {
        for text in nests(MAX_NESTING + 1).into_iter().chain(nests(100_000)) {
            let error = Module::parse(&context(), &text).unwrap_err();
            assert!(error.message.contains("nest more than 1024 deep"), "{error}");
        }
    });
}

#[test]
fn aliases_that_double_stay_linear() {
    on_small_stack(|| {
        for (sigil, first, double) in [
            ('#', "1", "[@, @]"),
            ('!', "i1", "tuple<@, @>"),
            ('!', "i1", "(@) -> @"),
            ('#', "1", "{a = @, b = [@]}"),
            ('#', "1", "#demo.pair<@, @>"),
            ('#', "loc(unknown)", "loc(callsite(@ at @))"),
        ] {
            let mut text = format!("{sigil}a0 = {first}\n");
            for step in 1..=3000 {
                writeln!(
                    text,
                    "{sigil}a{step} = {}",
                    double.replace('@', &format!("{sigil}a{}", step - 1))
                )
                .unwrap();
            }
            text += &with_attribute(&format!("{sigil}a3000"));
            let module = Module::parse(&context(), &text).unwrap();
            assert!(module.to_string().len() < 2 * text.len(), "{double}");
            assert!(module.root().to_string().len() < 16 << 20, "{double}");
            assert_survives(&module);
        }
    });
}

#[test]
fn huge_integers_are_refused() {
    let error = Module::parse(
        &context(),
        &with_attribute(&format!("{} : i16000000", "9".repeat(1_000_000))),
    )
    .unwrap_err();
    assert_eq!(error.message, "an integer may have at most 65536 bits");
    assert_eq!(context().parse_attr("-1 : i16777215").unwrap().to_string(), "-1 : i16777215");
}
