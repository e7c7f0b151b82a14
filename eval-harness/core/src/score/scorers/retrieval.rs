//! Ranked lists of ids against the relevant ones. An id that comes again earns nothing more.

use std::collections::HashSet;

use super::expected::Answers;
use super::reply::{listed, nothing_to_check};
use crate::score::Score;
use crate::sort::sort;

/// The share of `retrieved` that is `relevant`, as a [graded](Score::graded) score. Pass the first
/// k for precision at k.
pub fn precision(retrieved: impl Answers, relevant: impl Answers) -> Score {
    rank(&retrieved, &relevant, |hits, _| {
        let found = hits.iter().filter(|hit| **hit).count();
        let measure = format!("{found} of {} retrieved are relevant", hits.len());
        Score::graded(found as f64 / hits.len() as f64, measure)
    })
}

/// The share of `relevant` that was `retrieved`, as a [graded](Score::graded) score.
///
/// ```
/// let score = eval_harness::scorers::recall(["faq", "fees"], ["fees", "refunds"]);
/// assert_eq!(score.reason(), r#"0.500 is under the threshold 0.8: not retrieved: "refunds""#);
/// ```
pub fn recall(retrieved: impl Answers, relevant: impl Answers) -> Score {
    rank(&retrieved, &relevant, |hits, missed| {
        let found = hits.iter().filter(|hit| **hit).count();
        let measure = format!("not retrieved: {}", listed(missed, ", "));
        Score::graded(found as f64 / (found + missed.len()) as f64, measure)
    })
}

/// One over the rank of the first `relevant` id in `retrieved`, as a [graded](Score::graded) score.
/// By default only the first rank passes; a threshold of `1.0 / 3.0` lets the top three pass.
pub fn reciprocal_rank(retrieved: impl Answers, relevant: impl Answers) -> Score {
    rank(&retrieved, &relevant, |hits, _| match hits.iter().zip(1_u32..).find(|(hit, _)| **hit) {
        Some((_, rank)) => {
            Score::graded(1.0 / f64::from(rank), format_args!("the first hit is at rank {rank}"))
        }
        None => Score::graded(0.0, "nothing relevant was retrieved"),
    })
}

/// `measure` gets whether each retrieved id is a new hit, and the relevant ids that were missed.
fn rank(
    retrieved: &dyn Answers,
    relevant: &dyn Answers,
    measure: fn(&[bool], &[&str]) -> Score,
) -> Score {
    let (retrieved, relevant) = (retrieved.answers(), relevant.answers());
    let score = nothing_to_check(&relevant).unwrap_or_else(|| {
        if retrieved.is_empty() {
            return Score::fail("nothing was retrieved");
        }
        let mut unseen: HashSet<&str> = relevant.iter().map(AsRef::as_ref).collect();
        let hits: Vec<_> = retrieved.iter().map(|id| unseen.remove(&**id)).collect();
        let mut missed: Vec<_> = unseen.into_iter().collect();
        sort(&mut missed);
        measure(&hits, &missed)
    });
    score.comparing(&retrieved.join(", "), &relevant.join(", "))
}
