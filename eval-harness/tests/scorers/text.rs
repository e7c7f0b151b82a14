//! Scorers of text and numbers.

use eval_harness::Outcome::{Fail, Pass, Unknown};
use eval_harness::prelude::*;

use crate::{assert_all, text_scores};

#[test]
fn the_last_number_is_read_whole() {
    let wrong = [
        "The total is 47",
        "-7",
        "1.7",
        "−7",
        "-$7",
        ".7",
        "3/7",
        "1,7",
        "1.2.7",
        "7e3",
        "seven",
        "",
    ];
    assert_all(Fail, wrong.map(|output| number(output, 7)));
    let right = [
        "(7)",
        "**7**.",
        "7,",
        "x=7;",
        "so...7!",
        "3, 7",
        "- 7",
        "7.00",
        "٧",
        "答案是７。",
        "7 m2",
        "\\boxed{7}",
    ];
    assert_all(Pass, right.map(|output| number(output, 7)));
    let grouped = ["It costs €1,250.00.", "1.250,00 €", "1\u{202f}250", "USD1250", "1.25e3"];
    assert_all(Pass, grouped.map(|output| number(output, 1250)));
    assert_all(
        Pass,
        [number("from 80 down to 15%", 15), number("1/2", 0.5), number("0.3", 0.1 + 0.2)],
    );
    assert_all(
        Fail,
        [number("from 80 down to 15%", 80), number("9007199254740993", 9007199254740992_u64)],
    );
    assert_all(Unknown, [number("7", "seven"), number("7", "6 or 7"), number("7", f64::NAN)]);
}

#[test]
fn tolerances_include_their_edge() {
    let (absolute, relative) = (Tolerance::Absolute(0.1), Tolerance::Relative(0.01));
    assert_all(Pass, [number_within("1.1", 1, absolute), number_within("-101", -100, relative)]);
    assert_all(Fail, [number_within("1.11", 1, absolute), number_within("102", 100, relative)]);
    assert_all(Unknown, [number_within("1", 1, Tolerance::Absolute(f64::INFINITY))]);
}

#[test]
fn emptiness_never_passes() {
    assert_all(Fail, text_scores("", "the"));
    assert_all(Fail, [json("", "null"), multiple_choice("", "A"), exact("", "yes")]);
    assert_all(Unknown, text_scores("anything", " "));
    assert_all(Unknown, [must_not_include("x", [""]), must_include("x", Vec::<String>::new())]);
    #[cfg(feature = "regex")]
    assert_all(Unknown, [regex("x", "")]);
}

#[test]
fn accents_match_however_they_are_encoded() {
    assert_all(Pass, text_scores("cafe\u{301}", "café"));
    assert_all(Pass, [exact("café", "cafe\u{301}"), normalized("STRASSE", "Straße")]);
    assert_all(Fail, [contains("cafe\u{301}", "cafe"), short_answer("काम", "कम")]);
}

#[test]
fn reasoning_is_not_the_answer() {
    for reply in ["<think>Lyon?</think>\nParis", "Lyon?\n</think>\n\nParis"] {
        assert_all(Pass, text_scores(reply, "Paris"));
        assert_all(Pass, [exact(reply, "Paris")]);
        assert_all(Fail, text_scores(reply, "Lyon"));
    }
    let cut = "<think>It may be 7";
    let others =
        [exact(cut, "7"), number(cut, 7), must_not_include(cut, ["x"]), not(contains(cut, "x"))];
    for score in text_scores(cut, "7").into_iter().chain(others) {
        assert!(score.outcome() == Fail && score.reason().starts_with("truncated"), "{score:?}");
    }
}

#[test]
fn short_answers_keep_what_changes_the_meaning() {
    assert_all(
        Fail,
        [short_answer("-7", "7"), short_answer("1.7", "17"), short_answer("the", "A")],
    );
    assert_all(Pass, [short_answer("東京。", "東京"), short_answer("the U.S.", "US")]);
    assert_all(Pass, [short_answer("“O’Neal”", "O'Neal")]);
    assert_eq!(token_f1("東京都", "東京").value(), Some(0.8));
}

#[test]
fn phrases_are_found_whatever_the_case_and_spacing() {
    assert_all(Fail, [must_not_include("<think>it is hunter2</think> No.", ["hunter2"])]);
    assert_all(Fail, [contains("cafe\u{301}", "cafe")]);
    assert_all(Fail, [must_not_include("I CAN’T\n  say", ["can't say"])]);
    let score = must_include("red and blue", ["Red", "green"]);
    assert_eq!((score.value(), score.reason()), (Some(0.5), r#"does not include "green""#));
}

#[test]
fn one_option_must_be_chosen() {
    let right = [
        "B",
        "b.",
        "(B) Paris",
        "**Answer:** B",
        "Answer: A. No, the answer is B as shown",
        "The answer is B. Answer A is wrong.",
    ];
    assert_all(Pass, right.map(|output| multiple_choice(output, "B")));
    let wrong = [
        "A bird",
        "A or B",
        "Answer: A, B",
        "The answer is a bird",
        "A) x\nB) y",
        "The answer is not A",
        "Apple",
    ];
    assert_all(Fail, wrong.map(|output| multiple_choice(output, "A")));
    assert_all(Unknown, [multiple_choice("A", "Paris")]);
}

#[test]
#[cfg(feature = "regex")]
fn patterns_match_or_say_why_not() {
    assert_all(Pass, [regex("T-12", ["^x", r"\d+$"])]);
    assert_all(Fail, [regex("T-", r"\d"), regex("", ".*")]);
    assert_all(Unknown, [regex("(", "(")]);
}

#[test]
fn retrieval_counts_an_id_once() {
    let (got, relevant) = ([9, 1, 1, 2], [1, 2, 3, 4, 5]);
    let scores = [precision(got, relevant), recall(got, relevant), reciprocal_rank(got, relevant)];
    assert_eq!(scores.map(|score| score.value()), [Some(0.5), Some(0.4), Some(0.5)]);
    assert_all(Fail, [precision([0; 0], relevant)]);
    assert_all(Unknown, [recall(got, [0; 0])]);
}
