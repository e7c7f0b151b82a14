//! The words and number formats that all reports share.

use std::collections::BTreeMap;

use crate::gate::{Bound, Change, Check, Comparison, Finding, Move, Rate, Reason, TopUps, Unit};
use crate::record::{Aspect, Cases, Counts, Usage};
use crate::score::Outcome;
use crate::stats::{Difference, Range, Tally};
use crate::text::count;

/// What is to be said of a case in a few words; empty if it simply passed.
pub fn headline(comparison: &Comparison<'_>) -> String {
    let Comparison { case, reasons, counts, .. } = comparison;
    let mut words: Vec<_> = reasons.iter().map(Reason::to_string).collect();
    if comparison.has(Change::Win) && !reasons.contains(&Reason::Win) {
        words.push(Change::Win.to_string());
    }
    // A new case has no entry to be better or worse than.
    if comparison.has(Change::Added) && !comparison.is_unresolved() && counts.declared > 0 {
        words.push(if counts.pass == counts.declared { "passes" } else { "fails" }.to_owned());
    }
    if !words.is_empty() {
        return words.join(", ");
    }
    match case.ignored() {
        Some(why) if comparison.counts.declared == 0 => why,
        _ if comparison.is_suspected() => "suspected drop",
        _ if !comparison.losses.is_empty() => "lower",
        _ if comparison.found(Finding::Gain) => "better",
        _ if comparison.is_known_failure() => "known failure",
        _ if comparison.counts.pass == 0 => "within noise",
        _ if comparison.is_flaky() => "flaky",
        _ => "",
    }
    .to_owned()
}

/// What explains a case's headline.
pub(super) fn remarks(comparison: &Comparison<'_>) -> Vec<String> {
    let Comparison { case, counts, entry, .. } = comparison;
    let mut remarks = Vec::new();
    let before = entry.map(|entry| entry.tally()).filter(|before| before.attempts > 0);
    if counts.declared > 1 || before.is_some_and(|before| before.attempts > 1) {
        let before =
            before.map(|before| format!(", and {before} in the baseline")).unwrap_or_default();
        let unresolved = match counts.unresolved() {
            0 => String::new(),
            unresolved => format!(" with {unresolved} unresolved"),
        };
        remarks.push(format!("passed {} now{unresolved}{before}", counts.worst()));
    }
    if comparison.confirmations().attempts > 0 {
        remarks.push(format!("passed {} confirmation attempts", comparison.confirmations()));
    }
    let moves = comparison.movement.iter().flat_map(|movement| &movement.moves[1..]);
    remarks.extend(moves.filter_map(moved));
    if comparison.is_open {
        remarks.push("it needs a confirmation attempt that has no verdict".to_owned());
    }
    if counts.missing > 0 {
        remarks.push(format!("no result for {}", count(counts.missing as usize, "attempt")));
    }
    remarks.extend(cut_off(comparison.cut_off_attempts()));
    remarks.extend(comparison.edit.map(|edit| edit.to_string()));
    remarks.extend(comparison.moved_from.map(|name| format!("it was {name}")));
    remarks.extend(comparison.losses.iter().map(ToString::to_string));
    if let Some(entry) = entry.filter(|_| comparison.has(Change::Tightened)) {
        remarks.push(if case.is_critical() && !entry.critical {
            "it has become critical, which its entry must record".to_owned()
        } else {
            format!("its entry is to rest on {} attempts, and has {}", case.depth(), entry.attempts)
        });
    }
    remarks
}

/// Such as "value fell from 0.990 to 0.510", unless it stayed within noise.
fn moved(&Move { ref aspect, before, now, finding, .. }: &Move) -> Option<String> {
    let (verb, doubt) = match finding {
        Finding::Drop => ("fell", ""),
        Finding::SuspectedDrop => ("fell", ", which is not proven"),
        Finding::Gain => ("rose", ""),
        Finding::Noise | Finding::Open => return None,
    };
    Some(format!(
        "{aspect} {verb} from {} to {}{doubt}",
        figure(aspect, before),
        figure(aspect, now)
    ))
}

/// A part's figure is its pass rate.
pub(super) fn figure(aspect: &Aspect, figure: f64) -> String {
    if matches!(aspect, Aspect::Part(_)) { percent(figure) } else { format!("{figure:.3}") }
}

/// Such as "about $0.83": cents, or two digits of a smaller sum.
pub(super) fn about_dollars(usd: f64) -> String {
    let digits = if usd > 0.0 { 1.0 - usd.log10().floor() } else { 0.0 };
    format!("about ${usd:.*}", digits.max(2.0) as usize)
}

/// Such as "950 more attempts to deepen the baseline of 50 cases, for about $0.83".
pub fn top_ups(top_ups: &TopUps) -> String {
    let (attempts, cases) =
        (count(top_ups.attempts.len(), "more attempt"), count(top_ups.cases, "case"));
    let cost = match top_ups.cost_usd {
        Some(usd) => format!(", for {}", about_dollars(usd)),
        None if top_ups.calls_a_model => ", with live calls that have no price".to_owned(),
        None => String::new(),
    };
    format!("{attempts} to deepen the baseline of {cases}{cost}")
}

pub(super) fn cut_off(attempts: usize) -> Option<String> {
    let text =
        || format!("a reply was cut off at the token limit in {}", count(attempts, "attempt"));
    (attempts > 0).then(text)
}

/// Such as "76 regressions, 360 wins, below a floor".
pub fn reasons(reasons: &BTreeMap<Reason, usize>) -> String {
    let phrase = |(&reason, &cases): (&Reason, &usize)| match reason {
        Reason::CriticalFailure | Reason::Regression | Reason::Win => {
            count(cases, &reason.to_string())
        }
        Reason::Floor | Reason::Budget | Reason::IgnoredCaseFailed => reason.to_string(),
        _ if cases == 0 => reason.to_string(),
        _ => format!("{cases} {reason}"),
    };
    reasons.iter().map(phrase).collect::<Vec<_>>().join(", ")
}

/// Never rounds to all or nothing a rate that is neither.
pub fn percent(rate: f64) -> String {
    let is_between = rate > 1e-12 && rate < 1.0 - 1e-12;
    format!("{:.1}%", if is_between { rate.clamp(0.001, 0.999) } else { rate } * 100.0)
}

pub fn range(range: Range) -> String {
    let (low, high) = (percent(range.low), percent(range.high));
    if low == high { low } else { format!("{low} to {high}") }
}

/// From every unresolved attempt failing to every one passing.
pub fn span(rate: &Rate) -> Range {
    let Rate { tally, unresolved, .. } = *rate;
    Range { low: tally.rate(), high: Tally::new(tally.passes + unresolved, tally.attempts).rate() }
}

/// Such as "56.3% (742/1319)", or "37.5% to 50.0% (6 to 8/16)".
pub fn rate(rate: &Rate) -> String {
    let Rate { tally: Tally { passes, attempts }, unresolved, .. } = *rate;
    let best = if unresolved > 0 { format!(" to {}", passes + unresolved) } else { String::new() };
    format!("{} ({passes}{best}/{attempts})", range(span(rate)))
}

/// A rate with its interval.
pub fn estimate(of: &Rate) -> String {
    format!("{}, 95% interval {}", rate(of), range(of.interval))
}

pub fn usage(Usage { input_tokens, output_tokens, cost_usd }: Usage) -> String {
    let cost = cost_usd.map(|usd| format!(", {}", amount(usd, Unit::Usd))).unwrap_or_default();
    if input_tokens == 0 && output_tokens == 0 {
        return format!("no tokens reported{cost}");
    }
    format!("{input_tokens} tokens in, {output_tokens} out{cost}")
}

/// A reason, after its outcome unless that is a plain failure.
pub fn reason(outcome: Outcome, reason: &str) -> String {
    if outcome == Outcome::Fail { reason.to_owned() } else { format!("{outcome}: {reason}") }
}

pub(crate) fn p_value(p: f64) -> String {
    match p {
        ..1e-300 => "p < 1e-300".to_owned(),
        ..0.001 => format!("p = {p:.2e}"),
        _ => format!("p = {p:.3}"),
    }
}

/// A difference without its interval and p-value.
pub(super) fn points(difference: &Difference) -> String {
    format!(
        "{:+.1} points over {}",
        difference.mean * 100.0,
        count(difference.cases, "paired case")
    )
}

pub fn difference(difference: &Difference) -> String {
    let interval = difference.interval.map(|Range { low, high }| {
        format!("95% interval {:+.1} to {:+.1}, ", low * 100.0, high * 100.0)
    });
    let p = p_value(difference.p_value);
    format!("{} ({}{p})", points(difference), interval.unwrap_or_default())
}

/// Such as "16 declared: 6 pass, 5 fail".
pub fn attempts(counts: &Counts) -> String {
    let Counts { declared, pass, fail, not_earned, timeout, unknown, missing } = *counts;
    let outcomes = [
        (pass, "pass"),
        (fail, "fail"),
        (not_earned, "not_earned"),
        (timeout, "timeout"),
        (unknown, "unknown"),
        (missing, "missing"),
    ];
    let seen = outcomes.iter().filter(|(number, _)| *number > 0);
    let seen: Vec<_> = seen.map(|(number, outcome)| format!("{number} {outcome}")).collect();
    format!("{declared} declared: {}", seen.join(", "))
}

pub fn amount(value: f64, unit: Unit) -> String {
    let trimmed = |digits: usize| {
        format!("{value:.digits$}").trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    match unit {
        Unit::Rate => percent(value),
        Unit::Milliseconds => format!("{} ms", trimmed(if value < 10.0 { 3 } else { 1 })),
        Unit::Usd if value >= 1.0 => format!("${value:.2}"),
        Unit::Usd => format!("${}", trimmed(7)),
        Unit::Number | Unit::Cases => trimmed(6),
    }
}

/// Such as "pass rate: 91.7%, at least 90.0%".
pub fn check(check: &Check) -> String {
    let figure = match (check.figure, check.unit) {
        (Some(figure), unit) => amount(figure, unit),
        (None, Unit::Usd) => "no data (no usage, or usage without a price)".to_owned(),
        (None, _) => "no data".to_owned(),
    };
    let bound = match check.bound {
        Bound::AtLeast => "at least",
        Bound::AtMost => "at most",
    };
    format!("{}: {figure}, {bound} {}", check.rule, amount(check.limit, check.unit))
}

pub(super) fn wrong_count(cases: &Cases) -> String {
    format!("the suite pins {} and found {}", count(cases.pinned, "case"), cases.len())
}
