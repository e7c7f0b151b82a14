//! Failures in groups, so that hundreds of them read as a few patterns.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use super::Coverage;

use crate::gate::{Change, Comparison};
use crate::sort::{in_key_order, sort_by_key};

use crate::record::Lines;
use crate::score::Outcome;
use crate::text::shorten;

/// Reasons are on disk. A run that nobody has to look into pays for reading only so many.
pub(super) const GLANCE: usize = 200;
pub(super) const STUDY: usize = 20_000;
const BYTES_READ: usize = 64 << 20;
const REASON_BYTES: usize = 120;
const GROUPS: usize = 20;
const EXAMPLES: usize = 3;

/// The cases with an attempt that did not pass.
#[derive(Debug, Serialize)]
pub struct Failures<'a> {
    pub cases: usize,
    /// How many of them `by_cause` rests on: all, or an even sample.
    pub(crate) examined: usize,
    /// The largest groups, the largest first.
    pub(crate) by_cause: Vec<Cause<'a>>,
    pub(crate) by_slice: Vec<FailingSlice>,
}

#[derive(Debug, Serialize)]
pub struct Cause<'a> {
    pub outcome: Outcome,
    pub cause: String,
    pub cases: usize,
    pub(crate) regressions: usize,
    pub(crate) examples: Vec<&'a str>,
    /// The positions of its cases.
    #[cfg(feature = "html")]
    #[serde(skip)]
    pub members: Vec<usize>,
}

#[derive(Debug, Serialize)]
pub(crate) struct FailingSlice {
    pub slice: String,
    pub cases: usize,
    pub of: usize,
    pub(crate) regressions: usize,
}

struct Failure<'a> {
    comparison: &'a Comparison<'a>,
    outcome: Outcome,
    /// Its reason, from word for word to ever more general.
    wordings: [String; 3],
}

impl<'a> Failures<'a> {
    pub(super) fn of(
        comparisons: &'a [Comparison<'a>],
        coverage: &Coverage,
        lines: &Lines,
        at_most: usize,
    ) -> Self {
        let mut failing = Vec::new();
        for comparison in comparisons {
            if comparison.counts.pass < comparison.counts.declared {
                failing.push(comparison);
            }
        }
        let examined = examine(&failing, lines, at_most);
        Self {
            cases: failing.len(),
            examined: examined.len(),
            by_cause: by_cause(&examined),
            by_slice: by_slice(coverage, failing.len()),
        }
    }
}

/// Strides through `failing`, so that stopping early leaves a sample of all of it.
fn examine<'a>(failing: &[&'a Comparison<'a>], lines: &Lines, at_most: usize) -> Vec<Failure<'a>> {
    const PRIME: u64 = 2_654_435_761;
    let (mut examined, mut read) = (Vec::new(), 0);
    for step in 0..failing.len().min(at_most) as u64 {
        let comparison = failing[(step * PRIME % failing.len() as u64) as usize];
        let (outcome, reason) = match comparison.example(|outcome| !outcome.is_pass()) {
            Some((_, ended)) if !ended.outcome.is_pass() => {
                let Ok(line) = lines.get(ended) else { continue };
                read += line.weight();
                (line.outcome, line.reason)
            }
            _ => (Outcome::Missing, "no result".to_owned()),
        };
        examined.push(Failure { comparison, outcome, wordings: wordings(&reason) });
        if read > BYTES_READ {
            break;
        }
    }
    sort_by_key(&mut examined, |failure| {
        (!is_regression(failure.comparison), failure.comparison.position)
    });
    examined
}

fn is_regression(comparison: &Comparison<'_>) -> bool {
    comparison.has(Change::Regression)
}

fn wordings(reason: &str) -> [String; 3] {
    let line = reason.trim().lines().next().unwrap_or("no reason was given");
    let pattern = shorten(&masked(&shorten(line, 16 * REASON_BYTES)), REASON_BYTES).into_owned();
    let topic = pattern.split_once(": ").map_or(pattern.clone(), |(head, _)| format!("{head}: …"));
    [shorten(line, REASON_BYTES).into_owned(), pattern, topic]
}

/// `reason` with what differs from case to case, its quotations and numbers, left blank.
fn masked(reason: &str) -> String {
    let (mut pattern, mut rest) = (String::with_capacity(reason.len()), reason.chars().peekable());
    while let Some(c) = rest.next() {
        if c == '"' {
            while let Some(quoted) = rest.next().filter(|&quoted| quoted != '"') {
                if quoted == '\\' {
                    rest.next();
                }
            }
            pattern.push_str("\"…\"");
        } else if c.is_ascii_digit() {
            // Signs, separators and further digits belong to the same number.
            let before = pattern.trim_end_matches(['-', '.', ',']);
            if before.ends_with('#') {
                pattern.truncate(before.len());
            } else {
                pattern.truncate(pattern.strip_suffix(" -").map_or(pattern.len(), |s| s.len() + 1));
                pattern.push('#');
            }
        } else {
            pattern.push(c);
        }
    }
    pattern
}

/// Each failure goes under the most exact of its wordings that enough others share.
fn by_cause<'a>(examined: &[Failure<'a>]) -> Vec<Cause<'a>> {
    let enough = (examined.len() / GROUPS).max(2);
    let mut shared = HashMap::<_, usize>::new();
    for failure in examined {
        for (level, wording) in failure.wordings.iter().enumerate() {
            *shared.entry((failure.outcome, level, wording)).or_default() += 1;
        }
    }
    let mut groups = HashMap::<_, Vec<_>>::new();
    for failure in examined {
        let Failure { outcome, wordings, .. } = failure;
        let is_common = |&level: &usize| shared[&(*outcome, level, &wordings[level])] >= enough;
        let level = (0..2).find(is_common).unwrap_or(2);
        groups.entry((*outcome, &wordings[level])).or_default().push(failure);
    }
    let cause = |((outcome, wording), group): ((_, &String), Vec<&Failure<'a>>)| {
        let exact = &group[0].wordings[0];
        let is_uniform = group.iter().all(|failure| failure.wordings[0] == *exact);
        let comparisons = || group.iter().map(|failure| failure.comparison);
        Cause {
            outcome,
            cause: if is_uniform { exact } else { wording }.clone(),
            cases: group.len(),
            regressions: comparisons().filter(|comparison| is_regression(comparison)).count(),
            examples: comparisons().take(EXAMPLES).map(|c| &*c.case.name).collect(),
            #[cfg(feature = "html")]
            members: comparisons().map(|comparison| comparison.position).collect(),
        }
    };
    let mut causes: Vec<_> = in_key_order(groups).into_iter().map(cause).collect();
    sort_by_key(&mut causes, |cause| Reverse(cause.cases));
    causes.truncate(GROUPS);
    causes
}

/// First the slices with the most failures beyond their share, since a large slice has many anyway.
fn by_slice(coverage: &Coverage, failing: usize) -> Vec<FailingSlice> {
    let mut slices: Vec<_> =
        coverage.slices.iter().filter(|(_, cases)| cases.failing > 0).collect();
    sort_by_key(&mut slices, |(_, cases)| {
        let excess = (cases.failing * coverage.cases) as i64 - (cases.all * failing) as i64;
        Reverse((excess, cases.regressions))
    });
    let largest = slices.into_iter().take(GROUPS).map(|(name, cases)| FailingSlice {
        slice: name.clone(),
        cases: cases.failing,
        of: cases.all,
        regressions: cases.regressions,
    });
    largest.collect()
}

#[cfg(test)]
mod tests {
    use super::masked;

    #[test]
    fn quotations_and_numbers_are_left_blank() {
        assert_eq!(masked(r#"got "a \"b\" 1", expected "c""#), r#"got "…", expected "…""#);
        assert_eq!(masked("it is -1,250.5, expected 7."), "it is #, expected #.");
        assert_eq!(masked("got \"never closed"), "got \"…\"");
    }
}
