//! The test over the whole suite, for changes that no case proves alone.
//!
//! It sums each case's change in one aspect, and sets the sum against its standard error. While
//! the trend would end in proof, every case's attempts are doubled.

use std::collections::HashMap;

use serde::Serialize;

use super::noise::NoiseTests;
use super::{Change, Comparison, Edit, Entry, Finding, Move, Wanted};
use crate::record::{Aspect, MAX_ATTEMPTS};
use crate::sort::{sort, sort_by};
use crate::stats::{Changes, chance_of_no_pass, normal_bound, normal_tail};

/// Beyond so many attempts of every case, more would cost too much for what they add.
const MOST_ATTEMPTS: u32 = 16;
/// The share of its level that the test may spend at each look before the last.
const EARLY: f64 = 0.05;
/// How many standard errors of luck a trend may count on. A fall is pursued further than a gain.
const LUCK_OF_A_FALL: f64 = 0.3;
const LUCK_OF_A_GAIN: f64 = -1.0;
/// A run with no pass is proof at the latest once it has ten times the attempts of its entries.
const NO_PASS_ATTEMPTS: u32 = 10;

#[derive(Debug, Clone, Serialize)]
pub struct Shift {
    #[serde(rename = "of")]
    pub(crate) aspect: Aspect,
    pub cases: usize,
    pub(crate) mean: f64,
    /// One-sided, like the level.
    pub(crate) p_value: f64,
    pub level: f64,
    pub(crate) proven: bool,
}

/// One aspect of one case, as a term of the sum.
struct Term<'a> {
    comparison: &'a Comparison<'a>,
    entry: &'a Entry,
    moved: &'a Move,
}

/// The shift in each aspect, or else the attempts that are needed to tell.
pub(super) fn test(
    tests: &NoiseTests,
    comparisons: &[Comparison<'_>],
) -> Result<Vec<Shift>, Vec<Wanted>> {
    let mut open = HashMap::<_, Vec<_>>::new();
    for comparison in comparisons {
        let (Some(entry), Some(movement)) = (comparison.entry, &comparison.movement) else {
            continue;
        };
        for moved in movement.moves.iter().filter(|moved| is_term(comparison, moved)) {
            open.entry(&moved.aspect).or_default().push(Term { comparison, entry, moved });
        }
    }
    if let Some(verdicts) = open.get(&Aspect::Verdict)
        && let Some(shift) = without_a_pass(tests, comparisons, verdicts)?
    {
        return Ok(vec![shift]);
    }

    let (aspects, most) = (open.len() as f64, MOST_ATTEMPTS.min(tests.confirm_up_to));
    let (mut shifts, mut doublings) = (HashMap::new(), 0);
    while !open.is_empty() && !shifts.values().any(Shift::is_drop) {
        require(open.values().flatten(), |term| term.attempts(doublings, most))?;
        open.retain(|&aspect, terms| {
            let (shift, goes_on) = look(tests, terms, aspects, doublings, most);
            shifts.insert(aspect, shift);
            goes_on
        });
        doublings += 1;
    }
    let mut shifts = Vec::from_iter(shifts.into_values());
    sort_by(&mut shifts, |a, b| a.aspect.cmp(&b.aspect));
    Ok(shifts)
}

/// Whether the suite's test takes in this move, which proves nothing alone.
pub(super) fn is_term(comparison: &Comparison<'_>, moved: &Move) -> bool {
    let is_changed = comparison.has(Change::Regression)
        || comparison.edit == Some(Edit::Check)
        || comparison.gained_a_verdict()
        || moved.finding == Finding::Gain;
    !is_changed && (is_left_to_chance(comparison, moved) || moved.now != moved.before)
}

/// Replies that only a partial run has accepted are still new to the suite's test.
pub(super) fn is_left_to_chance(comparison: &Comparison<'_>, moved: &Move) -> bool {
    let is_partial = |entry: &Entry| entry.accepted().iter().any(|then| then.partial);
    !moved.is_strict || comparison.entry.is_some_and(|entry| entry.calls && is_partial(entry))
}

impl Shift {
    pub(crate) fn is_drop(&self) -> bool {
        self.proven && self.mean < 0.0
    }

    pub(crate) fn is_gain(&self) -> bool {
        self.proven && self.mean > 0.0
    }
}

impl Term<'_> {
    /// How many attempts count after so many doublings. More than the entry has would add little.
    fn attempts(&self, doublings: u32, most: u32) -> u32 {
        let declared = self.comparison.counts.declared;
        if !is_left_to_chance(self.comparison, self.moved) {
            return declared;
        }
        declared.saturating_mul(1 << doublings).min(most).min(self.entry.attempts).max(declared)
    }

    fn add_to(&self, changes: &mut Changes, attempts: u32, attempts_at_end: u32) {
        let Self { comparison, entry, moved } = self;
        if !is_left_to_chance(comparison, moved) {
            return changes.add_exact(moved.now - moved.before);
        }
        let attempts = comparison.results.resolved().take(attempts as usize);
        let now: Vec<_> = attempts.map(|ended| ended.figure(&moved.aspect)).collect();
        changes.add(entry.sample(&moved.aspect).values(), &now, attempts_at_end);
    }
}

/// Fails with those of each term's first `attempts` that have no verdict yet.
fn require<'a>(
    terms: impl IntoIterator<Item = &'a Term<'a>>,
    attempts: impl Fn(&Term<'_>) -> u32,
) -> Result<(), Vec<Wanted>> {
    let mut wanted = Vec::new();
    for term in terms {
        wanted.extend(term.comparison.lacking(attempts(term)));
    }
    sort(&mut wanted);
    wanted.dedup();
    if wanted.is_empty() { Ok(()) } else { Err(wanted) }
}

/// The shift so far, and whether doubling the attempts again could change the answer.
fn look(
    tests: &NoiseTests,
    terms: &[Term<'_>],
    aspects: f64,
    doublings: u32,
    most: u32,
) -> (Shift, bool) {
    let (mut changes, mut is_last) = (Changes::default(), true);
    for term in terms {
        let (now, at_end) = (term.attempts(doublings, most), term.attempts(most.ilog2() + 1, most));
        is_last &= now == at_end;
        term.add_to(&mut changes, now, at_end);
    }
    let (level, luck) = if changes.mean() > 0.0 {
        (tests.suite_gain / aspects, LUCK_OF_A_GAIN)
    } else {
        (tests.suite_fall / aspects, LUCK_OF_A_FALL)
    };
    let (z, known) = (changes.z().abs(), changes.share_known());
    let p_value = normal_tail(z);
    let proven = p_value <= if is_last { level } else { EARLY * level };
    let has_hope = z >= normal_bound(level) * known.sqrt() - luck * (1.0 - known).sqrt();
    let (aspect, mean) = (terms[0].moved.aspect.clone(), changes.mean());
    let shift = Shift { aspect, cases: terms.len(), mean, p_value, level, proven };
    (shift, !proven && !is_last && has_hope && z > 0.0)
}

/// If nothing in the run has passed, the cases that used to are tried until one does, or until
/// chance cannot explain it.
fn without_a_pass(
    tests: &NoiseTests,
    comparisons: &[Comparison<'_>],
    verdicts: &[Term<'_>],
) -> Result<Option<Shift>, Vec<Wanted>> {
    let is_told = |it: &Comparison<'_>| it.has_a_pass() || it.has(Change::Regression);
    if comparisons.iter().any(is_told) {
        return Ok(None);
    }
    let is_tried =
        |term: &&Term<'_>| term.entry.passes > 0 && is_left_to_chance(term.comparison, term.moved);
    let terms: Vec<_> = verdicts.iter().filter(is_tried).collect();
    if terms.is_empty() {
        return Ok(None);
    }
    let most = |term: &Term<'_>| (NO_PASS_ATTEMPTS * term.entry.attempts).min(MAX_ATTEMPTS);
    let mut times = 2;
    loop {
        let attempts = |term: &Term<'_>| (term.comparison.counts.declared * times).min(most(term));
        require(terms.iter().copied(), attempts)?;
        let chances =
            terms.iter().map(|term| chance_of_no_pass(term.entry.tally(), attempts(term)));
        let (p_value, level) = (chances.product(), tests.no_pass);
        if p_value <= level || terms.iter().all(|term| attempts(term) == most(term)) {
            let lost: f64 = verdicts.iter().map(|term| term.entry.tally().rate()).sum();
            let (aspect, cases) = (Aspect::Verdict, verdicts.len());
            let mean = -lost / cases as f64;
            return Ok(Some(Shift { aspect, cases, mean, p_value, level, proven: true }));
        }
        times *= 2;
    }
}
