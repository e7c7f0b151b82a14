//! What holds for any input.

use eval_harness::prelude::*;
use proptest::prelude::{ProptestConfig, prop_assert, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;

use crate::text_scores;

fn common_subsequence(a: &str, b: &str) -> usize {
    let mut row = vec![0; b.len() + 1];
    for x in a.bytes() {
        let above = row.clone();
        for (at, y) in b.bytes().enumerate() {
            row[at + 1] = if x == y { above[at] + 1 } else { row[at].max(above[at + 1]) };
        }
    }
    row[b.len()]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_matches_itself(text in "\\PC{0,20}[^\\s\\pC]\\PC{0,20}") {
        for score in text_scores(&text, &text) {
            prop_assert_eq!(score.value(), Some(1.0), "{:?}", score);
        }
    }

    #[test]
    fn any_input_gives_a_value_in_range_and_a_reason(
        output in "([-0-9.,e/{}\\[\\]\": \n]|\\PC|answer|</?think>|```){0,30}",
        expected in "\\PC{0,6}",
    ) {
        let others = [exact(&output, &expected), number(&output, 7), json(&output, "1"), multiple_choice(&output, "A")];
        for score in text_scores(&output, &expected).into_iter().chain(others) {
            prop_assert!(score.value().is_none_or(|value| (0.0..=1.0).contains(&value)));
            prop_assert_eq!(score.is_pass(), score.reason().is_empty());
        }
    }

    #[test]
    fn a_number_matches_only_itself(value: i64, close in "[.,;:!?)% ]{0,2}") {
        let output = format!("From 80 to {value}{close}");
        prop_assert!(number(&output, value).is_pass());
        prop_assert!(!number(&output, value ^ 1).is_pass());
    }

    #[test]
    fn similarities_agree_with_the_plain_tables(a in "[a-c]{1,200}", b in "[a-d]{1,200}") {
        prop_assert_eq!(edit_similarity(&a, &b).value(), Some(strsim::normalized_levenshtein(&a, &b)));
        let f1 = 2.0 * common_subsequence(&a, &b) as f64 / (a.len() + b.len()) as f64;
        prop_assert_eq!(rouge_l(a.replace("", " "), b.replace("", " ")).value(), Some(f1));
    }
}
