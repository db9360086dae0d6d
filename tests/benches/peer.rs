//! Having MLIR do the same jobs, in a process of its own.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use drr_race::{Outcome, Toolchain, project};

const SOURCE: &str = include_str!("mlir/peer.cpp");
const DIALECT: &str = include_str!("mlir/dialect.td");

/// The folder in which MLIR's side is built.
pub struct Peer(PathBuf);

impl Peer {
    /// Builds MLIR's side, unless that is done.
    pub fn build() -> Outcome<Peer> {
        let work = project().join("target/features");
        let (record, sources) = (work.join("built"), [SOURCE, DIALECT].concat());
        if !fs::read_to_string(&record).is_ok_and(|built| built == sources) {
            fs::create_dir_all(&work)?;
            fs::write(work.join("peer.cpp"), SOURCE)?;
            let tools = Toolchain::new(&work)?;
            tools.dialect(DIALECT)?;
            tools.link("peer", &["peer.cpp".to_owned()])?;
            fs::write(record, sources)?;
        }
        fs::write(work.join("patterns.mlir"), crate::workloads::PDL)?;
        Ok(Peer(work))
    }

    /// Gets ready to do one of the jobs that `peer.cpp` knows, on a program.
    pub fn start(&self, job: &str, program: &str) -> Outcome<Job> {
        fs::write(self.0.join("input.mlir"), program)?;
        let mut command = Command::new(self.0.join("peer"));
        command.current_dir(&self.0).args([job, "input.mlir", "patterns.mlir"]);
        Ok(Job(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?))
    }
}

pub struct Job(Child);

impl Job {
    /// How long that many repeats take, and how many ops each ends with.
    pub fn run(&mut self, repeats: u64) -> Outcome<(Duration, usize)> {
        let (requests, answers) =
            self.0.stdin.as_mut().zip(self.0.stdout.as_mut()).ok_or("no pipes")?;
        writeln!(requests, "{repeats}")?;
        let answer = BufReader::new(answers).lines().next().ok_or("MLIR failed")??;
        let (nanoseconds, ops) = answer.split_once(' ').ok_or("no answer")?;
        Ok((Duration::from_nanos(nanoseconds.parse()?), ops.parse()?))
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        // This closes its input, at which it ends.
        drop(self.0.wait());
    }
}
