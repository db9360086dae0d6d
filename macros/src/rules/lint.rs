//! Rules that are well-formed, but can never fire or never stop.

use std::collections::HashMap;

use drr_compiler::overlap::{matches_own_result, shadows};
use drr_compiler::summary::{Path, Question, Summary};

use super::lower::{Lowered, Set};
use crate::diagnostics::Diagnostics;

/// Past this many pairs of rules, the rest are not compared.
const MAX_PAIRS: usize = 2_000_000;

pub fn check(set: &Set<'_>, errors: &mut Diagnostics) {
    let mut by_preference: Vec<&Lowered<'_>> = set.rules.iter().collect();
    by_preference.sort_by_key(|rule| std::cmp::Reverse(rule.model.benefit));

    // Only a rule that starts at the same op can beat another.
    let mut certain: HashMap<_, Vec<&Lowered<'_>>> = HashMap::new();
    let mut pairs = 0;
    for rule in by_preference {
        let (name, options) = (&rule.source.name, &rule.source.options);
        let roots = root_kinds(&rule.summary);
        let rivals =
            roots.first().and_then(|root| certain.get(root)).filter(|_| !options.allow_unreachable);
        let mut rivals = rivals
            .into_iter()
            .flatten()
            .take(MAX_PAIRS.saturating_sub(pairs))
            .inspect(|_| pairs += 1);
        if let Some(better) = rivals.find(|better| shadows(&better.model, &rule.model)) {
            let why = if better.model.benefit > rule.model.benefit {
                "has a higher benefit"
            } else {
                "comes first"
            };
            let message = format!(
                "rule `{name}` can never fire: `{}` matches wherever it does, and {why}; \
                 give it a `#[benefit(+n)]`, or `#[allow(unreachable)]`",
                better.source.name
            );
            errors.error(name.span(), message);
        }
        if !rule.is_guarded
            && !options.allow_endless
            && matches_own_result(&rule.model, &rule.known)
        {
            let message = format!(
                "rule `{name}` matches its own result, so it would fire for ever; \
                 add a guard or, if it is only for `Walk`, `#[allow(endless)]`"
            );
            errors.error(name.span(), message);
        }
        if !rule.is_guarded && !rule.has_open_checks {
            roots.into_iter().for_each(|root| certain.entry(root).or_default().push(rule));
        }
    }
}

fn root_kinds(summary: &Summary) -> Vec<u32> {
    let keys = summary.variants.iter().flatten();
    let mut kinds: Vec<u32> =
        keys.filter(|key| key.0 == (Path::ROOT, Question::Kind)).map(|key| key.1).collect();
    kinds.dedup();
    kinds
}
