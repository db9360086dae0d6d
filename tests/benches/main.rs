//! Times each feature through each interface, on a small and a large program. Throughput is in ops of the input.
//! With the feature `mlir`, MLIR 22 does the same jobs.

#![forbid(unsafe_code)]

mod peer;
mod workloads;

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BatchSize, BenchmarkGroup, Criterion, Throughput};
use drr::text::SourceFile;
use drr::{At, Context, Greedy, Module, NewOp, RuleSet, TypeId};
use drr_dialects::{arith, cf, func, scf};
use drr_pdl::Patterns;
use drr_race::Outcome;

use crate::peer::Peer;
use crate::workloads::{BY_HAND, Bytecode, FEATURES, PDL, Static, demo, natives, program};

/// How many times a program repeats its step.
const SIZES: [usize; 2] = [3, 20_000];

struct Benches {
    criterion: Criterion,
    peer: Option<Peer>,
    cx: Context,
}

/// The ways of doing one job on one program.
struct Group<'b>(BenchmarkGroup<'b, WallTime>, Option<&'b Peer>);

impl Group<'_> {
    /// Leaves out making the input, and dropping it and the output.
    fn time<I, O>(&mut self, name: &str, input: impl Fn() -> I, job: impl Fn(&mut I) -> O) {
        self.0
            .bench_function(name, |it| it.iter_batched_ref(&input, &job, BatchSize::PerIteration));
    }

    /// MLIR must end with as many ops as `result` has.
    fn time_mlir(&mut self, job: &str, program: &str, result: &Module) {
        let Some(peer) = self.1 else { return };
        let mut started = None;
        self.0.bench_function(format!("mlir-{job}"), |it| {
            let job = started.get_or_insert_with(|| peer.start(job, program).expect("it starts"));
            it.iter_custom(|repeats| {
                let (time, ops) = job.run(repeats).expect("MLIR does the job");
                assert_eq!(ops, result.walk().count(), "MLIR ends with other ops");
                time
            });
        });
    }
}

impl Benches {
    fn group(&mut self, name: &str, module: &Module) -> Group<'_> {
        let ops = module.walk().count();
        let mut group = self.criterion.benchmark_group(format!("{name}/{ops}"));
        group.throughput(Throughput::Elements(ops as u64));
        Group(group, self.peer.as_ref())
    }

    fn rewriting(&mut self, size: usize) -> Outcome<()> {
        let loaded = Patterns::parse(&self.cx, &natives(), PDL)?;
        for feature in FEATURES {
            let text = program(feature.step, size);
            let module = Module::parse(&self.cx, &text)?;
            let driver = |rules| Greedy::<&dyn RuleSet>::new(rules).fold(feature.folds);
            let mut result = module.clone();
            assert!(driver(&Static).run(&mut result)?.changed(), "{} does nothing", feature.name);

            let mut group = self.group(feature.name, &module);
            group.time_mlir(if feature.folds { "folding" } else { "compiled" }, &text, &result);
            let mut engines: Vec<(_, &dyn RuleSet)> =
                vec![("static", &Static), ("bytecode", &Bytecode)];
            if feature.in_all_engines {
                engines.extend([("by-hand", &BY_HAND as _), ("loaded", &loaded as _)]);
                group.time_mlir("loaded", &text, &result);
            }
            for (engine, rules) in engines {
                let (linked, mut other) = (driver(rules), module.clone());
                linked.run(&mut other)?;
                assert_eq!(other.to_string(), result.to_string(), "{engine} differs");
                group.time(engine, || module.clone(), |module| linked.run(module));
            }
            if feature.name == "plain" {
                group.time("new-driver", || module.clone(), |module| driver(&Static).run(module));
                group.time_mlir("new-driver", &text, &result);
            }
        }
        Ok(())
    }

    fn text(&mut self, size: usize) -> Outcome<()> {
        let (cx, custom) = (self.cx.clone(), program(FEATURES[0].step, size));
        let module = Module::parse(&cx, &custom)?;
        let generic = || module.generic().to_string();
        let located = || module.generic().locations(true).to_string();
        let forms: [(_, &dyn Fn() -> String); 3] =
            [("custom", &|| module.to_string()), ("generic", &generic), ("locations", &located)];

        let mut group = self.group("text", &module);
        for (form, print) in forms {
            let (text, parsing, printing) =
                (print(), format!("parse-{form}"), format!("print-{form}"));
            group.time(&parsing, || (), |()| Module::parse(&cx, &text).expect("it is valid"));
            group.time_mlir(&parsing, &text, &module);
            group.time(&printing, || (), |()| print());
            group.time_mlir(&printing, &custom, &module);
        }
        let file = SourceFile::new("input.mlir", &custom);
        group.time("parse-indexed", || (), |()| file.parse_indexed(&cx).expect("it is valid"));
        group.time_mlir("parse-indexed", &custom, &module);
        group.time("verify", || (), |()| module.verify().expect("it is valid"));
        group.time_mlir("verify", &custom, &module);
        Ok(())
    }

    fn builder(&mut self, size: usize) -> Outcome<()> {
        let cx = self.cx.clone();
        let built = chain(&cx, size * 3)?;
        let mut group = self.group("builder", &built);
        group.time("build", || (), |()| chain(&cx, size * 3));
        group.time_mlir("build", &built.to_string(), &built);
        Ok(())
    }
}

fn chain(cx: &Context, length: usize) -> Outcome<Module> {
    let mut module = Module::new(cx);
    let end = At::End(module.body().ok_or("a new module has a body")?.id());
    let mut value = module.build_value(end, NewOp::named("other.source").results([TypeId::I32]))?;
    for _ in 0..length {
        value = module.build_value(end, NewOp::new(arith::AddI::DEF).operands([value, value]))?;
    }
    Ok(module)
}

fn main() -> Outcome<()> {
    let quick = Duration::from_millis(150);
    let criterion = Criterion::default()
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
    let peer = cfg!(feature = "mlir").then(Peer::build).transpose()?;
    let mut benches = Benches { criterion, peer, cx };
    for size in SIZES {
        benches.rewriting(size)?;
        benches.text(size)?;
        benches.builder(size)?;
    }
    Ok(())
}
