//! `--verify-diagnostics`: comments such as `// expected-error @+1 {{text}}` say which errors the input must give.

use std::sync::LazyLock;

use drr::text::{Diagnostic, Severity, SourceFile};
use regex_lite::{Captures, Regex};

use crate::flags::Strictness;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"expected-(error|note|remark|warning)(-re)? *(?:@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}\s*$";
    Regex::new(pattern).expect("the pattern is valid")
});

struct Expectation<'t> {
    severity: &'t str,
    /// `None` for any line.
    line: Option<i64>,
    text: &'t str,
    /// With `-re`: the text, in which `{{..}}` holds a regular expression.
    pattern: Option<Regex>,
    offset: usize,
    met: bool,
}

impl Expectation<'_> {
    fn accepts(&self, found: &Diagnostic) -> bool {
        self.line.is_none_or(|line| line == found.line.into())
            && self.severity == found.severity.to_string()
            && self.pattern.as_ref().map_or_else(
                || found.message.contains(self.text),
                |pattern| pattern.is_match(&found.message),
            )
    }
}

fn to_regex(mut text: &str) -> Result<Regex, String> {
    let mut pattern = String::new();
    while let Some((plain, rest)) = text.split_once("{{") {
        let (regex, rest) =
            rest.split_once("}}").ok_or("found '{{' with no '}}' to end the regular expression")?;
        pattern += &format!("{}(?:{regex})", regex_lite::escape(plain));
        text = rest;
    }
    Regex::new(&(pattern + &regex_lite::escape(text)))
        .map_err(|error| format!("invalid regular expression: {error}"))
}

fn expectations<'t>(source: &SourceFile<'t>) -> Result<Vec<Expectation<'t>>, Diagnostic> {
    let comment =
        |line: &'t str| line.contains("expected-").then(|| COMMENT.captures(line)).flatten();
    let (mut all, mut offset) = (Vec::<Expectation<'t>>::new(), 0);
    // `@above` and `@below` mean the nearest line that has no such comment.
    let (mut last_plain, mut waiting) = (0, Vec::<usize>::new());
    for (line, number) in source.text().split_inclusive('\n').zip(i64::from(source.position(0).0)..)
    {
        if let Some(captures) = comment(line) {
            let part = |index| Captures::get(&captures, index).map_or("", |found| found.as_str());
            let offset = offset + captures.get(0).map_or(0, |whole| whole.start());
            let line = match part(3) {
                "above" => Some(last_plain),
                "below" => {
                    waiting.push(all.len());
                    Some(0)
                }
                "unknown" => None,
                "" => Some(number),
                distance => Some(number.saturating_add(distance.parse().unwrap_or(i64::MAX))),
            };
            let pattern = (!part(2).is_empty()).then(|| to_regex(part(4))).transpose();
            let pattern =
                pattern.map_err(|message| source.diagnostic(Severity::Error, offset, message))?;
            all.push(Expectation {
                severity: part(1),
                line,
                text: part(4),
                pattern,
                offset,
                met: false,
            });
        } else {
            last_plain = number;
            waiting.drain(..).for_each(|index| all[index].line = Some(number));
        }
        offset += line.len();
    }
    Ok(all)
}

/// An error for each of `found` that was not expected, and for each expectation that none of them meets.
pub(crate) fn mismatches(
    source: &SourceFile<'_>,
    found: Vec<Diagnostic>,
    strictness: Strictness,
) -> Vec<Diagnostic> {
    let mut expected = match expectations(source) {
        Ok(expected) => expected,
        Err(fault) => return vec![fault],
    };
    let mut mismatches = Vec::new();
    for mut found in found {
        let matching = expected.iter_mut().filter(|expected| expected.accepts(&found));
        match matching.min_by_key(|expected| expected.met) {
            Some(expected) => expected.met = true,
            None if strictness == Strictness::All => {
                found.message = format!("unexpected {}: {}", found.severity, found.message);
                found.severity = Severity::Error;
                mismatches.push(found);
            }
            None => {}
        }
    }
    mismatches.extend(expected.iter().filter(|expected| !expected.met).map(
        |Expectation { severity, text, offset, .. }| {
            source.diagnostic(
                Severity::Error,
                *offset,
                format_args!("expected {severity} \"{text}\" was not produced"),
            )
        },
    ));
    mismatches
}
