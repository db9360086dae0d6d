//! Times each feature through each interface, on a small and a large program. Throughput is in ops of the input.

#![forbid(unsafe_code)]

mod workloads;

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BatchSize, BenchmarkGroup, Criterion, Throughput};
use drr::text::SourceFile;
use drr::{At, Context, Greedy, Module, NewOp, RuleSet, TypeId};
use drr_dialects::{arith, cf, func, scf};
use drr_pdl::{Natives, Patterns};

use crate::workloads::{ByHand, Bytecode, PDL, STEPS, Static, demo, program};

const SIZES: [usize; 2] = [3, 20_000];

fn group<'c>(
    criterion: &'c mut Criterion,
    name: &str,
    module: &Module,
) -> BenchmarkGroup<'c, WallTime> {
    let ops = module.walk().count();
    let mut group = criterion.benchmark_group(format!("{name}/{ops}"));
    group.throughput(Throughput::Elements(ops as u64));
    group
}

fn rewriting(criterion: &mut Criterion, cx: &Context) {
    let loaded = Patterns::parse(cx, &Natives::new(), PDL).expect("the pattern is valid");
    let engines: [(&str, &dyn RuleSet); 4] =
        [("static", &Static), ("bytecode", &Bytecode), ("loaded", &loaded), ("by-hand", &ByHand)];
    for ((feature, step), size) in STEPS.into_iter().flat_map(|step| SIZES.map(|size| (step, size)))
    {
        let module = Module::parse(cx, &program(step, size)).expect("the program is valid");
        let mut group = group(criterion, feature, &module);
        for (engine, rules) in engines.into_iter().take(if feature == "plain" { 4 } else { 2 }) {
            let driver = || Greedy::new(rules).fold(feature == "dense");
            let (linked, run) = (driver(), |driver: &Greedy<_>, module: &mut Module| {
                driver.run(module).expect("it settles")
            });
            assert!(
                run(&linked, &mut module.clone()).changed(),
                "{engine} does nothing for {feature}"
            );
            group.bench_function(engine, |it| {
                it.iter_batched_ref(
                    || module.clone(),
                    |module| run(&linked, module),
                    BatchSize::LargeInput,
                )
            });
            if (feature, engine) == ("plain", "static") {
                let timed = |module: &mut Module| run(&driver(), module);
                group.bench_function("new-driver", |it| {
                    it.iter_batched_ref(|| module.clone(), timed, BatchSize::LargeInput)
                });
            }
        }
    }
}

fn text(criterion: &mut Criterion, cx: &Context) {
    for size in SIZES {
        let custom = program(STEPS[0].1, size);
        let module = Module::parse(cx, &custom).expect("the program is valid");
        let (generic, located) =
            (module.generic().to_string(), module.generic().locations(true).to_string());
        let mut group = group(criterion, "text", &module);
        for (form, text) in [("custom", &custom), ("generic", &generic), ("locations", &located)] {
            group.bench_function(format!("parse-{form}"), |it| {
                it.iter(|| Module::parse(cx, text).expect("it is valid"))
            });
        }
        let file = SourceFile::new("bench.mlir", &custom);
        group.bench_function("parse-indexed", |it| {
            it.iter(|| file.parse_indexed(cx).expect("it is valid"))
        });
        group.bench_function("print-custom", |it| it.iter(|| module.to_string()));
        group.bench_function("print-generic", |it| it.iter(|| module.generic().to_string()));
        group.bench_function("print-locations", |it| {
            it.iter(|| module.generic().locations(true).to_string())
        });
        group.bench_function("verify", |it| it.iter(|| module.verify().expect("it is valid")));
    }
}

fn chain(cx: &Context, length: usize) -> Result<Module, Box<dyn std::error::Error>> {
    let mut module = Module::new(cx);
    let end = At::End(module.body().ok_or("a new module has a body")?.id());
    let mut value = module.build_value(end, NewOp::named("other.source").results([TypeId::I32]))?;
    for _ in 0..length {
        value = module.build_value(end, NewOp::new(arith::AddI::DEF).operands([value, value]))?;
    }
    Ok(module)
}

fn main() {
    let quick = Duration::from_millis(150);
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(quick)
        .measurement_time(quick * 3)
        .nresamples(1001)
        .configure_from_args();
    let cx = Context::new()
        .with(func::Dialect)
        .with(arith::Dialect)
        .with(cf::Dialect)
        .with(scf::Dialect)
        .with(demo::Dialect);
    rewriting(&mut criterion, &cx);
    text(&mut criterion, &cx);
    for size in SIZES {
        let build = || chain(&cx, size * 3).expect("the ops are valid");
        group(&mut criterion, "builder", &build()).bench_function("chain", |it| it.iter(build));
    }
}
