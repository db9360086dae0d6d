//! An `mlir-opt` for [`drr`]: reads MLIR text, rewrites it, and prints it.
//!
//! The `drr-opt` command has MLIR's core dialects. A [`Tool`] of your own adds dialects and rule sets, and gets the whole
//! command line, with tracing, explaining and PDL; `--help` lists its flags.
//!
//! ```no_run
//! drr::dialect! {
//!     pub mod toy {
//!         #[pure] op Neg<T>(input: T) -> T;
//!     }
//! }
//!
//! drr::rules! {
//!     use toy::*;
//!
//!     struct Simplify;
//!
//!     rule neg_twice: Neg(Neg(x)) => x;
//! }
//!
//! // toy-opt input.mlir --rules simplify
//! fn main() -> std::process::ExitCode {
//!     drr_opt::Tool::new("toy-opt").dialect(toy::Dialect).rules("simplify", Simplify).main()
//! }
//! ```

#![forbid(unsafe_code)]

mod error;
mod expectations;
mod files;
mod flags;
mod inspect;
mod patterns;
mod pipeline;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::ExitCode;

use drr::def::{Dialect, DialectDef};
use drr::{Context, RuleSet};
use drr_pdl::Natives;

use error::Error;
use flags::Flags;

/// A command line over some dialects and rule sets.
#[must_use]
pub struct Tool {
    name: &'static str,
    version: &'static str,
    dialects: Vec<&'static DialectDef>,
    sets: Vec<(&'static str, Box<dyn RuleSet>)>,
    canonical: Vec<Box<dyn RuleSet>>,
    natives: Natives,
}

impl Tool {
    /// A tool that has the dialects and canonicalisations of `drr-dialects`, and the dialects of `drr-pdl`.
    pub fn new(name: &'static str) -> Tool {
        use drr_dialects::{arith, cf, func, scf};
        Tool::bare(name)
            .dialect(func::Dialect)
            .dialect(arith::Dialect)
            .dialect(cf::Dialect)
            .dialect(scf::Dialect)
            .dialect(drr_pdl::pdl::Dialect)
            .dialect(drr_pdl::pdl_interp::Dialect)
            .canonicalize(drr_dialects::canonical::all())
    }

    /// A tool that has only the builtin dialect, and no rules.
    pub fn bare(name: &'static str) -> Tool {
        let version = env!("CARGO_PKG_VERSION");
        Tool {
            name,
            version,
            dialects: Vec::new(),
            sets: Vec::new(),
            canonical: Vec::new(),
            natives: Natives::standard(),
        }
    }

    /// Sets what `--version` prints after the name. The default is drr's version.
    pub fn version(self, version: &'static str) -> Tool {
        Tool { version, ..self }
    }

    /// Adds a dialect.
    pub fn dialect(mut self, dialect: impl Dialect) -> Tool {
        self.dialects.push(dialect.def());
        self
    }

    /// Adds rules that `--rules NAME` runs.
    pub fn rules(mut self, name: &'static str, rules: impl RuleSet + 'static) -> Tool {
        self.sets.push((name, Box::new(rules)));
        self
    }

    /// Adds rules that `--canonicalize` runs.
    pub fn canonicalize(mut self, rules: impl RuleSet + 'static) -> Tool {
        self.canonical.push(Box::new(rules));
        self
    }

    /// Sets the functions that the patterns of `--pdl` may call. The default is [`Natives::standard`].
    pub fn natives(self, natives: Natives) -> Tool {
        Tool { natives, ..self }
    }

    /// Runs on the arguments and standard streams of the process.
    pub fn main(&self) -> ExitCode {
        self.run(
            std::env::args_os().skip(1),
            &mut io::stdin().lock(),
            &mut io::stdout().lock(),
            &mut io::stderr(),
        )
    }

    /// Runs on `args`, which do not include the program's name, and on the given streams.
    pub fn run(
        &self,
        args: impl IntoIterator<Item = impl Into<OsString>>,
        stdin: &mut dyn Read,
        stdout: &mut dyn Write,
        stderr: &mut (dyn Write + Send),
    ) -> ExitCode {
        let outcome = match Flags::read(self, args.into_iter().map(Into::into)) {
            Ok(flags) => pipeline::run(self, &flags, stdin, stdout, stderr),
            Err(usage) if usage.use_stderr() => Err(Error::Usage(usage)),
            Err(help) => files::write(None, stdout, |out| write!(out, "{help}")),
        };
        let Err(error) = outcome else { return ExitCode::SUCCESS };
        // If even this cannot be written, the exit code still says that it failed.
        _ = writeln!(stderr, "{}", error.to_string().trim_end());
        ExitCode::FAILURE
    }

    fn context(&self, flags: &Flags) -> Context {
        let cx = Context::new().allow_unregistered(flags.allow_unregistered_dialect);
        self.dialects.iter().fold(cx, |cx, &dialect| cx.with(dialect))
    }
}
