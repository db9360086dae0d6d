//! One program through every engine: measuring, and checking the results.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use drr_race::{Outcome, output};

use crate::Options;
use crate::build::{COMPILED, UserCrate};
use crate::program::{generate, meaning};
use crate::rules::Set;

#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    pub set: &'static str,
    functions: usize,
    size: usize,
}

pub const CASES: [Case; 6] = [
    Case { name: "peephole", set: "peephole", functions: 300, size: 1000 },
    // The result of `peephole`, with nothing left to rewrite.
    Case { name: "settled", set: "peephole", functions: 300, size: 1000 },
    Case { name: "tiny-functions", set: "peephole", functions: 15_000, size: 16 },
    Case { name: "one-function", set: "peephole", functions: 1, size: 300_000 },
    Case { name: "select", set: "select", functions: 300, size: 1000 },
    Case { name: "lower", set: "lower", functions: 300, size: 1000 },
];

/// Nanoseconds of rewriting for each op, seconds for the process, peak megabytes, and seconds to load the rules.
pub type Figures = [f64; 4];

struct Engine {
    name: &'static str,
    program: PathBuf,
    rules: PathBuf,
    /// MLIR's driver, or drr's number of threads.
    mode: String,
}

struct Race<'a> {
    case: Case,
    set: &'a Set,
    work: &'a Path,
    input: PathBuf,
    ops: usize,
}

impl Case {
    /// The median figures of each engine, MLIR's two first.
    pub fn run(
        self,
        work: &Path,
        set: &Set,
        user: &UserCrate,
        options: &Options,
    ) -> Outcome<Vec<(&'static str, Figures)>> {
        let mut race =
            Race { case: self, set, work, input: work.join(format!("{}.mlir", self.name)), ops: 1 };
        fs::write(
            &race.input,
            generate(&mut fastrand::Rng::with_seed(options.seed), set, self.functions, self.size),
        )?;
        if self.name == "settled" {
            race.peer("top-down", &race.input, &race.input)?;
        }
        race.peer("top-down", &race.input, &race.file("expected"))?;
        race.ops = meaning(&fs::read_to_string(&race.input)?).ops;

        let patterns = work.join(format!("{}.pdl.mlir", set.name));
        let ours = |name, binary: &str| Engine {
            name,
            program: user.binary(binary),
            rules: patterns.clone(),
            mode: "1".to_owned(),
        };
        let mut engines = vec![
            race.best_driver("mlir-drr", set.name.into())?,
            race.best_driver("mlir-pdl", patterns.clone())?,
        ];
        engines.extend(COMPILED.map(|(name, _)| ours(name, &format!("{}-{name}", set.name))));
        engines.push(ours("loaded", "loaded"));
        let threaded = ours("threaded", &format!("{}-static", set.name));
        engines.push(Engine { mode: options.threads.to_string(), ..threaded });

        let round =
            |_| engines.iter().map(|engine| race.measure(engine)).collect::<Outcome<Vec<_>>>();
        let rounds = (0..options.runs.get()).map(round).collect::<Outcome<Vec<_>>>()?;
        for engine in &engines {
            race.check(engine).map_err(|problem| {
                format!("{}: the result of {} is wrong: {problem}", self.name, engine.name)
            })?;
        }
        if fs::read(race.file("threaded"))? != fs::read(race.file("static"))? {
            return Err(format!("{}: threads change the result", self.name).into());
        }
        let median = |engine: usize, figure: usize| {
            let mut all: Vec<f64> = rounds.iter().map(|round| round[engine][figure]).collect();
            all.sort_by(f64::total_cmp);
            all[all.len() / 2]
        };
        Ok(engines
            .iter()
            .enumerate()
            .map(|(index, engine)| {
                (engine.name, std::array::from_fn(|figure| median(index, figure)))
            })
            .collect())
    }
}

impl Race<'_> {
    fn file(&self, name: &str) -> PathBuf {
        self.work.join(format!("{name}.out"))
    }

    fn peer(&self, driver: &str, input: &Path, result: &Path) -> Outcome<String> {
        output(
            Command::new(self.work.join("peer"))
                .arg(self.set.name)
                .args([input, result])
                .arg(driver),
        )?;
        Ok(fs::read_to_string(result)?)
    }

    /// One of MLIR's engines, with the fastest of its drivers that finishes the job.
    fn best_driver(&self, name: &'static str, rules: PathBuf) -> Outcome<Engine> {
        // A walk removes no dead ops, so it does the whole job only where every op is replaced.
        let drivers = ["top-down", "bottom-up", "once"]
            .into_iter()
            .chain((self.case.name == "lower").then_some("walk"));
        let mut finishers = Vec::new();
        for driver in drivers {
            let engine = Engine {
                name,
                program: self.work.join("peer"),
                rules: rules.clone(),
                mode: driver.to_owned(),
            };
            let [rewrite, ..] = self.measure(&engine)?;
            finishers.extend(self.check(&engine).is_ok().then_some((rewrite, engine)));
        }
        Ok(finishers
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .ok_or("none of MLIR's drivers finishes the job")?
            .1)
    }

    fn measure(&self, engine: &Engine) -> Outcome<Figures> {
        let (memory, start) = (self.file("memory"), Instant::now());
        let files = [&memory, &engine.program, &engine.rules, &self.input, &self.file(engine.name)];
        let phases = output(
            Command::new("/usr/bin/time").args(["-f", "%M", "-o"]).args(files).arg(&engine.mode),
        )?;
        let process = start.elapsed().as_secs_f64();
        let phase = |name: &str| -> Outcome<f64> {
            Ok(phases
                .lines()
                .find_map(|line| line.strip_prefix(name))
                .ok_or("no time")?
                .trim()
                .parse()?)
        };
        let kilobytes: f64 = fs::read_to_string(memory)?.trim().parse()?;
        Ok([phase("rewrite")? / self.ops as f64 * 1e9, process, kilobytes / 1024.0, phase("load")?])
    }

    /// MLIR must accept the result and find no rule left to fire, and it must compute what MLIR's does.
    fn check(&self, engine: &Engine) -> Outcome<()> {
        let plain = self.peer("none", &self.file(engine.name), &self.file("plain"))?;
        let (ours, theirs) =
            (meaning(&plain), meaning(&fs::read_to_string(self.file("expected"))?));
        // Peepholes overlap, so the order of rewriting can leave a few ops more or fewer.
        let most_ops = theirs.ops + if self.set.is_arith() { theirs.ops / 100 } else { 0 };
        if plain != self.peer("top-down", &self.file("plain"), &self.file("again"))? {
            Err("rules still apply, or dead ops remain".into())
        } else if ours.digest != theirs.digest
            || plain.contains("overflow<nsw")
            || plain.contains("overflow<nuw")
        {
            Err("it computes something else".into())
        } else if ours.ops > most_ops {
            Err(format!("{} ops are left, and MLIR leaves {}", ours.ops, theirs.ops).into())
        } else {
            Ok(())
        }
    }
}
