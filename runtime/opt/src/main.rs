//! The tool for the dialects that come with drr.

fn main() -> std::process::ExitCode {
    drr_opt::Tool::new("drr-opt").main()
}
