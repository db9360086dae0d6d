//! Runs drr beside MLIR 22 on the same rules and programs, checks the results, and prints the ratios.

#![forbid(unsafe_code)]

mod build;
mod case;
mod chart;
mod program;
mod rules;
mod spell;

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use drr_race::{Outcome, project};

use crate::build::{COMPILED, UserCrate};
use crate::case::{CASES, Case};
use crate::rules::Set;

/// One of drr's engines, with MLIR's rewriting time, process time and memory as multiples of its own.
type Ratios = (&'static str, [f64; 3]);

/// Runs drr beside MLIR 22. Each ratio is against the better of MLIR's two engines.
///
/// Needs: apt-get install g++ libmlir-22-dev llvm-22-dev mlir-22-tools time.
/// The first run for a seed builds MLIR's side, which takes minutes.
#[derive(Parser)]
struct Options {
    /// The cases to run; by default, all.
    #[arg(value_parser = CASES.map(|case| case.name))]
    cases: Vec<String>,
    /// Draws the `select` and `lower` rules, and every program.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Interleaved rounds; the median counts.
    #[arg(long, default_value = "3")]
    runs: NonZero<usize>,
    /// The threads of `threaded`, which runs the static matcher. Every other engine has one.
    #[arg(long, default_value_t = 2)]
    threads: usize,
    /// Also draws the ratios of rewriting speed in this SVG file.
    #[arg(long)]
    chart: Option<PathBuf>,
}

fn main() -> ExitCode {
    race(&Options::parse())
        .map_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn race(options: &Options) -> Outcome<()> {
    let work = project().join(format!("target/race-{}", options.seed));
    std::fs::create_dir_all(&work)?;
    let is_wanted = |case: &Case| {
        options.cases.is_empty() || options.cases.iter().any(|name| name == case.name)
    };
    let (cases, sets): (Vec<Case>, _) =
        (CASES.into_iter().filter(is_wanted).collect(), Set::all(options.seed));
    let (mlir_seconds, user) = (build::mlir(&work, &sets)?, UserCrate::new(&work)?);

    println!(
        "| rules | engine | build s | vs MLIR | check after an edit s | vs MLIR's build |\n|---|---|--:|--:|--:|--:|"
    );
    for (set, theirs) in sets
        .iter()
        .zip(mlir_seconds)
        .filter(|(set, _)| cases.iter().any(|case| case.set == set.name))
    {
        println!("| {} | mlir-drr | {theirs:.1} | | | |", set.name);
        for engine in COMPILED {
            let (check, built) = (user.recheck(set, engine)?, user.build(set, engine)?);
            println!(
                "| {} | {} | {built:.1} | {:.0}x | {check:.2} | {:.0}x |",
                set.name,
                engine.0,
                theirs / built,
                theirs / check
            );
        }
    }

    println!(
        "\n| case | engine | rewrite ns/op | vs MLIR | process s | vs MLIR | peak MB | vs MLIR | load s |\n|---|---|{}",
        "--:|".repeat(7)
    );
    let mut ratios = Vec::<(&str, Vec<Ratios>)>::new();
    for (case, set) in
        cases.iter().filter_map(|case| Some((case, sets.iter().find(|set| set.name == case.set)?)))
    {
        let results = case.run(&work, set, &user, options)?;
        let ratio = |figures: case::Figures| {
            std::array::from_fn(|at| results[0].1[at].min(results[1].1[at]) / figures[at])
        };
        for &(engine, figures @ [rewrite, process, memory, load]) in &results {
            let [a, b, c] = ratio(figures);
            println!(
                "| {} | {engine} | {rewrite:.1} | {a:.1}x | {process:.3} | {b:.1}x | {memory:.0} | {c:.1}x | {load:.3} |",
                case.name
            );
        }
        ratios.push((
            case.name,
            results[2..].iter().map(|&(engine, figures)| (engine, ratio(figures))).collect(),
        ));
    }
    for (index, (engine, _)) in ratios[0].1.iter().enumerate() {
        let mean = |at: usize| {
            (ratios.iter().map(|(_, engines)| engines[index].1[at].ln()).sum::<f64>()
                / ratios.len() as f64)
                .exp()
        };
        println!(
            "| geometric mean | {engine} | | {:.1}x | | {:.1}x | | {:.1}x | |",
            mean(0),
            mean(1),
            mean(2)
        );
    }

    if let Some(path) = &options.chart {
        let speeds = ratios.iter().map(|(case, engines)| {
            let on_one_thread = engines.iter().filter(|(engine, _)| *engine != "threaded");
            (*case, on_one_thread.map(|(engine, ratios)| (*engine, ratios[0])).collect())
        });
        std::fs::write(path, chart::svg(&speeds.collect::<Vec<_>>()))?;
    }
    Ok(())
}
