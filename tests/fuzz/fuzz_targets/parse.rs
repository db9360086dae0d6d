//! Any text is refused with an error, or is read and then survives printing in every form.

#![no_main]

#[path = "../../workspace/text/round_trip.rs"]
mod round_trip;

use drr::text::SourceFile;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match SourceFile::new("fuzz.mlir", text).parse_indexed(&round_trip::context()) {
        Ok((module, _)) => round_trip::assert_survives(&module),
        Err(error) => assert!(error.to_string().starts_with("fuzz.mlir:")),
    }
});
