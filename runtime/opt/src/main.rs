//! The tool for the dialects that come with drr.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    drr_opt::Tool::new("drr-opt").main()
}
