//! Writes the random rule sets as `rules!`, since a static matcher has to be compiled.

use std::fmt::Write;

#[path = "src/generator/mod.rs"]
mod generator;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src/generator");
    let (mut source, mut pairs) = (String::new(), String::new());
    for (index, rules) in generator::sets().iter().enumerate() {
        writeln!(source, "mod set{index} {{ use crate::*;\n{} }}", generator::source(rules))?;
        write!(pairs, "[&set{index}::Static, &set{index}::Bytecode],")?;
    }
    writeln!(source, "pub const SETS: &[[&dyn drr::RuleSet; 2]] = &[{pairs}];")?;
    Ok(std::fs::write(std::path::Path::new(&std::env::var("OUT_DIR")?).join("sets.rs"), source)?)
}
