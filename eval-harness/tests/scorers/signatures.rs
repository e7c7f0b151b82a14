//! The ways to hand values to a scorer.

use eval_harness::prelude::*;

#[derive(Debug, PartialEq)]
enum Route {
    Answer,
    Escalate,
}

#[test]
fn values_compare_owned_or_borrowed() {
    let (route, count) = (&Route::Escalate, &3_usize);
    assert!(exact(Route::Escalate, Route::Escalate).is_pass());
    assert!(exact(route, route).is_pass());
    assert!(exact(route, Route::Escalate).is_pass());
    assert!(all([exact(count, 3), exact(*count, 3), exact(vec![1], [1])]).is_pass());
    assert_eq!(exact(route, Route::Answer).reason(), "got Escalate, expected Answer");
}

#[test]
fn texts_compare_in_every_form() {
    let (text, list) = (&"7".to_owned(), &vec!["8".to_owned(), "7".to_owned()]);
    let (expected, value) = (&Expected::from(list.clone()), &serde_json::json!(7));
    let scores = [
        exact(text, "7"),
        exact(text, text),
        exact(text.clone(), "7"),
        exact(text.as_str(), text),
        exact(text, list),
        exact(text, expected),
        exact(text.as_str(), expected),
        contains(text, text),
        contains(text.clone(), expected),
        normalized(text, expected),
        short_answer(text, list),
        token_f1(text, expected),
        number(text, 7),
        number(text, expected),
        number(0.5, 0.5),
        number("1250", "1,250"),
        json(text, value),
        json(value, "7"),
        json(text, expected),
        must_include(text, &list[1..]),
        must_not_include(text, ["9"]),
    ];
    for (index, score) in scores.iter().enumerate() {
        assert!(score.is_pass(), "{index}: {score:?}");
    }
}

#[test]
fn a_pass_keeps_both_sides_as_plain_text() {
    let text = "a \"b\"\n\\ \u{1b} 'é'";
    for score in [exact(text, text), contains(text, text)] {
        assert_eq!((score.output(), score.expected()), (Some(text), Some(text)));
    }
    let long = "語".repeat(50_000);
    assert!((4_000..4_200).contains(&exact(&long, &long).output().unwrap().len()));
}
