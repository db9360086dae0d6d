//! Building and running programs on MLIR 22, for the race and for the benchmarks of features.

#![forbid(unsafe_code)]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What any step of a benchmark comes to.
pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The root of the repository.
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

/// MLIR's tools and g++, at work in one folder.
pub struct Toolchain<'w> {
    llvm: PathBuf,
    work: &'w Path,
}

impl Toolchain<'_> {
    /// Finds MLIR 22.
    pub fn new(work: &Path) -> Outcome<Toolchain<'_>> {
        let llvm = output(Command::new("llvm-config-22").arg("--prefix"))?.trim().into();
        Ok(Toolchain { llvm, work })
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.work).arg("-I").arg(self.llvm.join("include"));
        command
    }

    fn cxx(&self) -> Command {
        let mut command = self.command("g++");
        command.args(["-std=c++17", "-O2", "-DNDEBUG", "-fno-exceptions", "-w", "-I."]);
        command
    }

    /// Runs one of `mlir-tblgen`'s generators.
    pub fn tblgen(&self, generator: &str, source: &str, target: &str) -> Outcome<String> {
        let mut command = self.command(self.llvm.join("bin/mlir-tblgen"));
        output(command.args([&format!("-gen-{generator}"), source, "-o", target]))
    }

    /// Generates `dialect.{h,cpp}.inc` and `ops.{h,cpp}.inc` from a dialect's ODS.
    pub fn dialect(&self, definition: &str) -> Outcome<()> {
        std::fs::write(self.work.join("dialect.td"), definition)?;
        for (what, name) in [("dialect", "dialect"), ("op", "ops")] {
            self.tblgen(&format!("{what}-decls"), "dialect.td", &format!("{name}.h.inc"))?;
            self.tblgen(&format!("{what}-defs"), "dialect.td", &format!("{name}.cpp.inc"))?;
        }
        Ok(())
    }

    /// Compiles a source to an object file of the same stem.
    pub fn compile(&self, source: &str) -> Outcome<String> {
        output(self.cxx().args(["-c", source]))
    }

    /// Builds a program from sources and objects. MLIR is linked statically, which is its faster way.
    pub fn link(&self, program: &str, inputs: &[String]) -> Outcome<String> {
        let mut command = self.cxx();
        command.args(["-Wl,--gc-sections", "-o", program]).args(inputs).arg("-Wl,--start-group");
        for entry in self.llvm.join("lib").read_dir()? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let is_needed = ["libMLIR", "libLLVMSupport.", "libLLVMDemangle."]
                .iter()
                .any(|prefix| name.starts_with(prefix));
            command.args(
                (is_needed && name.ends_with(".a")).then(|| self.llvm.join("lib").join(name)),
            );
        }
        output(command.arg("-Wl,--end-group"))
    }
}
