//! Several scores as one. A verdict is given only if no unknown part could have changed it.

use super::Outcome;
use super::{KEPT_BYTES, Score};
use crate::text;

/// Passes if every score passes. Its value is their mean.
///
/// ```
/// use eval_harness::prelude::*;
///
/// let reply = "Refunds take 5 days.";
/// let score = all([contains(reply, "refund").named("topic"), number(reply, 7).named("days")]);
/// assert_eq!(score.value(), Some(0.5));
/// assert_eq!(score.reason(), "days: the last number is 5, expected 7");
/// ```
pub fn all(scores: impl IntoIterator<Item = Score>) -> Score {
    let scores: Vec<_> = scores.into_iter().collect();
    let mean = scores.iter().filter_map(Score::value).sum::<f64>() / scores.len() as f64;
    let order = [Outcome::Fail, Outcome::NotEarned, Outcome::Unknown, Outcome::Pass];
    // The mean of several checks tells one failure from two.
    let graded = scores.len() > 1 || scores.iter().any(|score| score.basis.graded);
    first_in(order, mean, graded, scores)
}

/// Passes if at least one score passes. Its value is the highest.
pub fn any(scores: impl IntoIterator<Item = Score>) -> Score {
    let scores: Vec<_> = scores.into_iter().map(optional).collect();
    let highest = scores.iter().filter_map(Score::value).fold(0.0, f64::max);
    let order = [Outcome::Pass, Outcome::Unknown, Outcome::NotEarned, Outcome::Fail];
    let graded = scores.iter().any(|score| score.basis.graded);
    let has_sound_pass = scores.iter().any(|score| score.is_pass() && score.inside_word.is_none());
    let mut verdict = first_in(order, highest, graded, scores);
    verdict.inside_word.take_if(|_| has_sound_pass);
    verdict
}

/// Turns a pass into a failure and a failure into a pass. A score that is unknown, not earned or
/// truncated stays so.
pub fn not(score: Score) -> Score {
    let score = optional(score);
    let inverse = match (score.outcome, &score.expected) {
        (Outcome::Pass, Some(expected)) => {
            Score::fail(format_args!("matches what it must not: {}", text::shorten(expected, 200)))
        }
        (Outcome::Pass, None) => Score::fail("passes a check that it must fail"),
        (Outcome::Fail, _) if !score.basis.truncated => Score::pass(),
        _ => return score,
    };
    let mut inverse = resting_on(inverse, vec![score]);
    inverse.expected = inverse.expected.map(|expected| format!("not {expected}"));
    inverse
}

/// The weighted mean of `(weight, score)` pairs, as a [graded](Score::graded) score. It has no
/// verdict if a part has none.
///
/// ```
/// use eval_harness::prelude::*;
///
/// let reply = "Refunds take 5 days.";
/// let score = weighted([(3.0, number(reply, 5)), (1.0, contains(reply, "sorry"))]);
/// assert_eq!(score.value(), Some(0.75));
/// assert!(score.threshold(0.7).is_pass());
/// ```
pub fn weighted(scores: impl IntoIterator<Item = (f64, Score)>) -> Score {
    let (weights, scores): (Vec<_>, Vec<_>) = scores.into_iter().unzip();
    let total: f64 = weights.iter().sum();
    let verdict = if !(total.is_finite() && total > 0.0) || weights.iter().any(|w| *w < 0.0) {
        Score::unknown("weights must be finite and not negative, with at least one above 0")
    } else if scores.iter().any(|score| score.value.is_none() || score.basis.incomplete) {
        Score::unknown(format_args!("a part has no verdict: {}", reasons(&scores)))
    } else if scores.iter().any(|score| score.basis.truncated) {
        Score::truncated()
    } else if scores.iter().any(|score| score.outcome == Outcome::NotEarned) {
        Score::ended(Outcome::NotEarned, reasons(&scores))
    } else {
        let values = scores.iter().filter_map(Score::value);
        let sum: f64 = values.zip(&weights).map(|(value, weight)| value * weight).sum();
        Score::graded(sum / total, reasons(&scores))
    };
    resting_on(verdict, scores)
}

/// Guards a check that the system can see with one that it cannot. Passing `visible` and failing
/// `hidden` is `not_earned`.
///
/// ```
/// use eval_harness::{Outcome, prelude::*};
///
/// let double = |_: u32| 4;
/// let score = held_back(exact(double(2), 4), exact(double(5), 10));
/// assert_eq!(score.outcome(), Outcome::NotEarned);
/// ```
pub fn held_back(visible: Score, hidden: Score) -> Score {
    if !visible.is_pass() {
        return visible;
    }
    let verdict = if hidden.is_pass() {
        let mut verdict = Score { value: visible.value, ..Score::pass() };
        verdict.basis.graded = visible.basis.graded;
        verdict
    } else if hidden.outcome.is_unresolved() {
        Score::unknown(format_args!("the held-back check has no verdict: {}", hidden.reason))
    } else {
        let reason = format!("passes the visible check, not the held-back one: {}", hidden.reason);
        Score::ended(Outcome::NotEarned, reason)
    };
    resting_on(verdict, vec![visible, hidden])
}

/// `score` as one that may fail without loss, so that neither its parts nor its labels gate.
fn optional(mut score: Score) -> Score {
    score.parts.iter_mut().for_each(|part| part.optional = true);
    score.labels.clear();
    score
}

/// Ends as the first outcome in `order` that one of `scores` has.
fn first_in(order: [Outcome; 4], value: f64, graded: bool, scores: Vec<Score>) -> Score {
    let found = order.into_iter().find(|&outcome| scores.iter().any(|s| s.outcome == outcome));
    let Some(outcome) = found else {
        return Score::unknown("there is nothing to check: the list of scores is empty");
    };
    let reason = if outcome.is_pass() { String::new() } else { reasons(&scores) };
    let mut verdict = Score::ended(outcome, reason);
    verdict.value = verdict.value.map(|_| value);
    verdict.basis.graded = graded;
    resting_on(verdict, scores)
}

fn reasons(scores: &[Score]) -> String {
    let mut reasons: Vec<_> = scores.iter().filter(|s| !s.is_pass()).map(Score::reason).collect();
    reasons.dedup();
    text::shorten(&reasons.join("; "), KEPT_BYTES).into_owned()
}

/// `verdict` with the parts, the doubts and the compared text of the scores that led to it.
fn resting_on(mut verdict: Score, scores: Vec<Score>) -> Score {
    // Checks may be of different outputs: show the first that was not accepted.
    let mut shows_a_failure = false;
    for score in scores {
        verdict.basis.truncated |= score.basis.truncated && !verdict.is_pass();
        verdict.basis.incomplete |= score.basis.incomplete || score.value.is_none();
        let explains = !score.is_pass() && !verdict.is_pass() && !shows_a_failure;
        if score.output.is_some() && (verdict.output.is_none() || explains) {
            (verdict.output, verdict.expected) = (score.output, score.expected);
            shows_a_failure = explains;
        }
        verdict.parts.extend(score.parts);
        verdict.labels.extend(score.labels);
        if verdict.is_pass() && verdict.inside_word.is_none() {
            verdict.inside_word = score.inside_word;
        }
    }
    verdict
}
