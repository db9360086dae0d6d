//! What a driver did.

use std::fmt;
use std::sync::Arc;

/// What a driver did. It prints on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub(super) names: Arc<[String]>,
    pub(super) fired: Vec<u64>,
    pub(super) folded: u64,
    pub(super) removed: u64,
    /// Constants that moved, and blocks that went.
    pub(super) tidied: u64,
}

impl Report {
    pub(super) fn new(names: &Arc<[String]>) -> Report {
        Report {
            names: names.clone(),
            fired: vec![0; names.len()],
            folded: 0,
            removed: 0,
            tidied: 0,
        }
    }

    pub(super) fn add(&mut self, other: &Report) {
        self.fired.iter_mut().zip(&other.fired).for_each(|(total, more)| *total += more);
        self.folded += other.folded;
        self.removed += other.removed;
        self.tidied += other.tidied;
    }

    /// How many times rules fired.
    pub fn rewrites(&self) -> u64 {
        self.fired.iter().sum()
    }

    /// How many ops were computed from constants.
    pub fn folded(&self) -> u64 {
        self.folded
    }

    /// How many ops were removed as unused, or as repeated constants.
    pub fn removed(&self) -> u64 {
        self.removed
    }

    /// Whether the module changed at all.
    pub fn changed(&self) -> bool {
        self.rewrites() + self.folded + self.removed + self.tidied > 0
    }

    /// Each rule's name and how often it fired, in their order of preference.
    pub fn rules(&self) -> impl Iterator<Item = (&str, u64)> {
        self.names.iter().map(String::as_str).zip(self.fired.iter().copied())
    }

    /// How often the rules of that name fired.
    pub fn count(&self, rule: &str) -> u64 {
        self.rules().filter(|(name, _)| *name == rule).map(|(_, count)| count).sum()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted =
            |count: u64, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (rewrites, folded) = (counted(self.rewrites(), "rewrite"), counted(self.folded, "op"));
        write!(f, "{rewrites}, {folded} folded, {} removed", counted(self.removed, "dead op"))
    }
}
