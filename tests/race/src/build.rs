//! Building both sides, and timing that.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::Outcome;
use crate::rules::Set;
use crate::spell::{pdl, rust, tablegen};

const MLIR_LIBRARIES: &str = "ArithDialect FuncDialect ControlFlowInterfaces CastInterfaces CallInterfaces \
    FunctionInterfaces InferIntRangeCommon InferIntRangeInterface InferTypeOpInterface SideEffectInterfaces \
    ShapedOpInterfaces UBDialect DataLayoutInterfaces LoopLikeInterface ViewLikeInterface MemorySlotInterfaces \
    SubsetOpInterface DestinationStyleOpInterface ValueBoundsOpInterface Presburger DialectUtils Dialect PDLDialect \
    PDLInterpDialect PDLToPDLInterp Rewrite RewritePDL TransformUtils Analysis Pass Parser AsmParser BytecodeReader \
    BytecodeWriter BytecodeOpInterface IR Support";

/// Each of drr's compiled engines, with the attribute that selects it.
pub const COMPILED: [(&str, &str); 2] = [("static", ""), ("bytecode", "#[bytecode]")];

pub fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Runs a command to success, and returns what it printed.
pub fn output(command: &mut Command) -> Outcome<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output =
        command.stderr(Stdio::inherit()).output().map_err(|error| format!("{name}: {error}"))?;
    if output.status.success() {
        Ok(String::from_utf8(output.stdout)?)
    } else {
        Err(format!("{name} failed").into())
    }
}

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
    let llvm = PathBuf::from(output(Command::new("llvm-config-22").arg("--prefix"))?.trim());
    let run = |program: PathBuf, args: &str, paths: &[PathBuf]| {
        output(
            Command::new(program)
                .current_dir(work)
                .arg("-I")
                .arg(llvm.join("include"))
                .args(args.split(' '))
                .args(paths),
        )
    };
    let tblgen = |args: &str| run(llvm.join("bin/mlir-tblgen"), args, &[]);
    let cxx = |args: &str, paths: &[PathBuf]| {
        run("g++".into(), &format!("-std=c++17 -O2 -DNDEBUG -fno-exceptions -w -I. {args}"), paths)
    };

    fs::write(work.join("peer.h"), include_str!("../engines/peer.h"))?;
    fs::write(work.join("peer.cpp"), include_str!("../engines/peer.cpp"))?;
    fs::write(work.join("dialect.td"), tablegen::dialect())?;
    for (what, name) in [("dialect", "dialect"), ("op", "ops")] {
        tblgen(&format!("-gen-{what}-decls dialect.td -o {name}.h.inc"))?;
        tblgen(&format!("-gen-{what}-defs dialect.td -o {name}.cpp.inc"))?;
    }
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
            tblgen(&format!("-gen-rewriters {name}.td -o {name}.inc"))
                .and(cxx(&format!("-c {name}.cpp"), &[]))
        })?);
    }
    let libraries = MLIR_LIBRARIES
        .split_whitespace()
        .map(|name| format!("MLIR{name}"))
        .chain(["LLVMSupport", "LLVMDemangle"].map(String::from));
    let mut inputs: Vec<PathBuf> =
        sets.iter().map(|set| format!("{}.o", set.name).into()).collect();
    inputs.push("-Wl,--start-group".into());
    inputs.extend(
        libraries
            .map(|name| llvm.join(format!("lib/lib{name}.a")))
            .chain(["-Wl,--end-group".into()]),
    );
    cxx("-Wl,--gc-sections -o peer peer.cpp", &inputs)?;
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
