//! Building both sides, and timing that.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use drr_race::{Outcome, Toolchain, output, project};

use crate::rules::Set;
use crate::spell::{pdl, rust, tablegen};

/// Each of drr's compiled engines, with the attribute that selects it.
pub const COMPILED: [(&str, &str); 2] = [("static", ""), ("bytecode", "#[bytecode]")];

fn seconds(run: impl FnOnce() -> Outcome<String>) -> Outcome<f64> {
    let start = Instant::now();
    run().map(|_| start.elapsed().as_secs_f64())
}

/// Builds MLIR's side, unless that is done. Returns how long each set took to compile.
pub fn mlir(work: &Path, sets: &[Set]) -> Outcome<Vec<f64>> {
    let record = work.join("peer.seconds");
    if !record.exists() {
        let seconds = compile_mlir(work, sets)?;
        fs::write(
            &record,
            seconds.iter().map(|seconds| format!("{seconds}\n")).collect::<String>(),
        )?;
    }
    Ok(fs::read_to_string(record)?.lines().map(str::parse).collect::<Result<_, _>>()?)
}

fn compile_mlir(work: &Path, sets: &[Set]) -> Outcome<Vec<f64>> {
    let tools = Toolchain::new(work)?;
    fs::write(work.join("peer.h"), include_str!("../engines/peer.h"))?;
    fs::write(work.join("peer.cpp"), include_str!("../engines/peer.cpp"))?;
    tools.dialect(&tablegen::dialect())?;
    let mut times = Vec::new();
    for set @ Set { name, .. } in sets {
        eprintln!("building MLIR's {name} rules");
        let source = format!(
            "#include \"peer.h\"\nusing namespace mlir;\nnamespace {{\n#include \"{name}.inc\"\n}}\n\
             void {name}Rules(RewritePatternSet &set) {{ populateWithGenerated(set); }}\n"
        );
        for (ending, text) in
            [("td", tablegen::rules(set)), ("pdl.mlir", pdl::rules(set)), ("cpp", source)]
        {
            fs::write(work.join(format!("{name}.{ending}")), text)?;
        }
        times.push(seconds(|| {
            tools.tblgen("rewriters", &format!("{name}.td"), &format!("{name}.inc"))?;
            tools.compile(&format!("{name}.cpp"))
        })?);
    }
    let objects = sets.iter().map(|set| format!("{}.o", set.name));
    tools.link("peer", &objects.chain(["peer.cpp".to_owned()]).collect::<Vec<_>>())?;
    Ok(times)
}

/// drr's side: a user's crate, with cargo's default release profile.
pub struct UserCrate(PathBuf);

impl UserCrate {
    pub fn new(work: &Path) -> Outcome<UserCrate> {
        let user = UserCrate(work.join("user"));
        let dependency = |(name, folder): (&str, &str)| {
            format!("{name} = {{ path = {:?} }}\n", project().join(folder))
        };
        let dependencies =
            [("drr", "runtime"), ("drr-dialects", "runtime/dialects"), ("drr-pdl", "runtime/pdl")]
                .map(dependency);
        fs::create_dir_all(user.0.join("src/bin"))?;
        let package =
            "[package]\nname = \"user\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n";
        fs::write(user.0.join("Cargo.toml"), package.to_owned() + &dependencies.concat())?;
        fs::write(user.0.join("src/lib.rs"), rust::dialect())?;
        user.cargo("build --release", "loaded", include_str!("../engines/loaded.rs"))?;
        Ok(user)
    }

    /// Writes a binary's source, and returns how long cargo then takes.
    fn cargo(&self, command: &str, binary: &str, rules: &str) -> Outcome<f64> {
        fs::write(
            self.0.join(format!("src/bin/{binary}.rs")),
            rules.to_owned() + include_str!("../engines/runner.rs"),
        )?;
        let args = command.split(' ').chain(["--quiet", "--target-dir", "target", "--bin", binary]);
        seconds(|| output(Command::new(env!("CARGO")).current_dir(&self.0).args(args)))
    }

    pub fn build(&self, set: &Set, (engine, attribute): (&str, &str)) -> Outcome<f64> {
        self.cargo(
            "build --release",
            &format!("{}-{engine}", set.name),
            &rust::rules(set, attribute),
        )
    }

    /// How long `cargo check` takes after one rule is edited.
    pub fn recheck(&self, set: &Set, (engine, attribute): (&str, &str)) -> Outcome<f64> {
        let (binary, rules) = (format!("{}-{engine}", set.name), rust::rules(set, attribute));
        self.cargo("check", &binary, &rules.replacen("rule r1:", "#[benefit(+1)] rule r1:", 1))?;
        self.cargo("check", &binary, &rules)
    }

    pub fn binary(&self, name: &str) -> PathBuf {
        self.0.join("target/release").join(name)
    }
}
