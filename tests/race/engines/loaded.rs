// The rules of the engine that loads the same PDL file as MLIR.
fn rules(cx: &drr::Context, path: &str) -> drr_pdl::Patterns {
    use drr::{Attribute, Int};

    let operators: [(&str, fn(Int, Int) -> Int); 6] = [
        ("addi", |a, b| a + b),
        ("subi", |a, b| a - b),
        ("muli", |a, b| a * b),
        ("andi", |a, b| a & b),
        ("ori", |a, b| a | b),
        ("xori", |a, b| a ^ b),
    ];
    let natives = operators.into_iter().fold(drr_pdl::Natives::new(), |natives, (name, operator)| {
        natives.expression(name, move |a: Attribute, b: Attribute| {
            Some(a.context().int_attr(a.ty()?, operator(a.as_int()?, b.as_int()?))?.id())
        })
    });
    drr_pdl::Patterns::parse(cx, &natives, &std::fs::read_to_string(path).unwrap()).unwrap()
}

