//! Why a run failed.

use std::io;

use drr::text::Diagnostic;

/// What the tool prints before it exits with 1. Names of files are escaped, so that they stay text.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Usage(clap::Error),
    #[error("error: cannot read '{}': {source}", file.escape_debug())]
    Read { file: String, source: io::Error },
    #[error("error: cannot write '{}': {source}", file.escape_debug())]
    Write { file: String, source: io::Error },
    #[error(
        "{}: error: this is MLIR's binary format (bytecode); turn it into text with `mlir-opt --mlir-print-op-generic`",
        .0.escape_debug()
    )]
    Bytecode(String),
    #[error("{}:{line}:{column}: error: this is not UTF-8; save the file in that encoding", file.escape_debug())]
    Encoding { file: String, line: usize, column: usize },
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
    Diagnostics(Vec<Diagnostic>),
    #[error("{}:{line}: error: there is no op to explain here", file.escape_debug())]
    NoOp { file: String, line: u32 },
    #[error("error: {0} needs rules; choose some with --canonicalize, --rules or --pdl")]
    NoRules(&'static str),
    #[error("error: invalid type '{}' for --pdl-type: {}", text.escape_debug(), source.message.escape_debug())]
    Type { text: String, source: drr::ParseError },
    #[error("error: {0}")]
    Link(#[from] drr::RewriteError),
    #[error("{}", .0.to_string().lines().map(|line| format!("error: {line}")).collect::<Vec<_>>().join("\n"))]
    Export(#[from] drr_pdl::ExportError),
    #[error("error: {0}")]
    Unverified(#[from] drr_pdl::Fault),
}
