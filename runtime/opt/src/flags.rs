//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, ValueParser};
use clap::{CommandFactory, FromArgMatches, Parser, ValueEnum};

use crate::Tool;
use crate::inspect::{Place, parse_place};

/// Reads MLIR text, verifies it, rewrites it, and prints it.
#[derive(Parser)]
#[command(args_override_self = true)]
pub(crate) struct Flags {
    /// The file to read, or - for standard input
    #[arg(value_name = "FILE", default_value = "-")]
    pub input: PathBuf,
    /// The file to write, which is left as it was on an error [default: standard output]
    #[arg(short, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Accept ops, types and attributes that no dialect declares
    #[arg(long)]
    pub allow_unregistered_dialect: bool,
    /// Print every op in generic form
    #[arg(long)]
    pub mlir_print_op_generic: bool,
    /// Print locations
    #[arg(long)]
    pub mlir_print_debuginfo: bool,
    /// Fold constants, remove dead code and apply the canonicalisation rules
    #[arg(long)]
    pub canonicalize: bool,
    /// Apply a rule set; all that are given run together
    #[arg(long, value_name = "NAME")]
    pub rules: Vec<String>,
    /// Apply the `pdl` or `pdl_interp` patterns of a file, together with all other rules
    #[arg(long, value_name = "FILE")]
    pub pdl: Vec<PathBuf>,
    /// Print the program or the chosen rules in another form
    #[arg(long, value_name = "FORM")]
    pub emit: Option<Emit>,
    /// With `--emit pdl`: export for programs that have only these types, so that literals need no native function
    #[arg(long, value_name = "TYPE", requires = "emit")]
    pub pdl_type: Vec<String>,
    /// Print why each rule does or does not fire at the op in that place, and rewrite nothing
    #[arg(long, value_name = "LINE[:COL]", value_parser = parse_place)]
    #[arg(conflicts_with_all = ["emit", "trace", "stats", "max_rewrites", "verify_diagnostics"])]
    pub explain: Option<Place>,
    /// Print each change to standard error, as it is made
    #[arg(long)]
    pub trace: bool,
    /// Print to standard error how often each rule fired
    #[arg(long)]
    pub stats: bool,
    /// Let no rule fire after N rewrites
    #[arg(long, value_name = "N")]
    pub max_rewrites: Option<u64>,
    /// Try the rules once at each op, with no folding and no removal of dead code
    #[arg(long, conflicts_with = "canonicalize")]
    pub walk: bool,
    /// Rewrite up to N functions at once; 0 means one for each core
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub threads: usize,
    /// Treat each part between lines that read MARKER as a file of its own
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = SPLIT_MARKER)]
    pub split_input_file: Option<String>,
    /// Succeed if the errors are those that `expected-error` comments describe
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub verify_diagnostics: Option<Strictness>,
}

pub(crate) const SPLIT_MARKER: &str = "// -----";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Strictness {
    /// Every error and note must be expected
    All,
    /// Those that are not expected are ignored
    OnlyExpected,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Emit {
    /// The rules' bytecode
    Bytecode,
    /// Patterns that MLIR runs to the same result
    Pdl,
    /// The program as a Graphviz graph
    Dot,
    /// The rules' plans as a Graphviz graph
    MatcherDot,
}

impl Flags {
    /// A flag that was given and says nothing without rules.
    pub fn about_rules(&self) -> Option<&'static str> {
        let flags = [
            ("--explain", self.explain.is_some()),
            ("--trace", self.trace),
            ("--stats", self.stats),
            ("--max-rewrites", self.max_rewrites.is_some()),
            ("--emit", self.emit.is_some_and(|what| what != Emit::Dot)),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    pub fn read(tool: &Tool, args: impl Iterator<Item = OsString>) -> Result<Flags, clap::Error> {
        let sets = if tool.sets.is_empty() {
            let none = "this tool has no named rule sets; use --canonicalize or --pdl";
            ValueParser::new(move |_: &str| Err::<String, _>(none))
        } else {
            PossibleValuesParser::new(tool.sets.iter().map(|(name, _)| *name)).into()
        };
        let command = Flags::command().name(tool.name).version(tool.version).no_binary_name(true);
        let command = command.mut_arg("rules", |rules| rules.value_parser(sets));

        // LLVM's tools take long flags with one dash too, and most tests are written so.
        let is_long = |name: &str| {
            matches!(name, "help" | "version")
                || command.get_arguments().any(|arg| arg.get_long() == Some(name))
        };
        let with_two_dashes = |arg: OsString| match arg
            .to_str()
            .and_then(|arg| arg.strip_prefix('-'))
        {
            Some(flag) if flag.split('=').next().is_some_and(is_long) => format!("--{flag}").into(),
            _ => arg,
        };
        let args: Vec<OsString> = args.map(with_two_dashes).collect();
        Flags::from_arg_matches(&command.try_get_matches_from(args)?)
    }
}
