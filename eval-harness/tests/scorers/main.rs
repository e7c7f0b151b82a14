//! The scorers, called as users call them.

mod combining;
mod numbers;
mod properties;
mod replies;
mod shared_data;
mod signatures;
mod structured;
mod text;
mod tool_shapes;
mod trajectories;

use eval_harness::{Outcome, Score};

#[track_caller]
fn assert_all(outcome: Outcome, scores: impl IntoIterator<Item = Score>) {
    let wrong: Vec<_> =
        scores.into_iter().enumerate().filter(|(_, s)| s.outcome() != outcome).collect();
    assert!(wrong.is_empty(), "not {outcome}: {wrong:#?}");
}

/// Every scorer that compares free text with free text.
fn text_scores(output: &str, expected: &str) -> [Score; 8] {
    use eval_harness::scorers::*;
    [
        exact(output, [expected]),
        normalized(output, expected),
        contains(output, expected),
        must_include(output, [expected]),
        short_answer(output, expected),
        token_f1(output, expected),
        edit_similarity(output, expected),
        rouge_l(output, expected),
    ]
}
