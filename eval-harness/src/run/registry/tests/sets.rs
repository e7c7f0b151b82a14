use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{attempt, load, outcomes, registered};
use crate::data::Rows;
use crate::run::registry::Body;
use crate::score::Outcome::{self, Fail, Pass};
use crate::{Attempt, Row, Score, Unknown, golden_set};

#[derive(Serialize, Deserialize)]
struct Word {
    text: String,
}

const LINE_BEFORE: u32 = line!();
golden_set! {
    name: every_option,
    row: serde_json::Value,
    rows: [
        { "no.": 1 + 1, type: "a".repeat(2), list: [null, -1, { deep: [true] }], length: [0; 3].len() },
        Word { text: "b".into() },
    ],
    id: "no.",
    slice_by: ["type"],
    group_by: "length",
    expected: ["list"],
    attempts: 2,
    critical,
    ignore: "later",
    system: |row| row.to_string(),
    scorer: |output, _| output.is_empty(),
}

#[test]
fn options_and_inline_rows_are_registered() {
    let entry = registered("every_option");
    let options = entry.options;
    assert_eq!(
        (options.attempts, options.critical, options.ignore),
        (Some(2), true, Some("later"))
    );
    assert_eq!((entry.line, entry.is_async), (LINE_BEFORE + 2, false));
    let Body::Set(spec) = entry.body else { panic!("not a set") };
    assert_eq!((spec.columns.id, spec.columns.group_by), (Some("no."), Some("length")));
    assert_eq!([spec.columns.slice_by, spec.columns.expected], [["type"], ["list"]]);
    let Rows::Inline([first, second]) = spec.rows else { panic!("not two inline rows") };
    assert_eq!([first.line, second.line], [LINE_BEFORE + 5, LINE_BEFORE + 6]);
    assert_eq!(
        (first.value)().unwrap(),
        json!({ "no.": 2, "type": "aa", "list": [null, -1, { "deep": [true] }], "length": 3 })
    );
    assert_eq!((second.value)().unwrap(), json!({ "text": "b" }));
}

/// A set over the words "1" and "x".
macro_rules! over_words {
    ($name:ident, $system:expr, $scorer:expr) => {
        golden_set! {
            name: $name,
            row: Word,
            rows: [{ text: "1" }, { text: "x" }],
            system: $system,
            scorer: $scorer,
        }
    };
}

fn text_of(word: &Word) -> &str {
    &word.text
}

fn numbered(word: &Word, attempt: &Attempt) -> Result<usize, std::num::ParseIntError> {
    Ok(word.text.parse::<usize>()? + attempt.index())
}

fn is_one(output: &str, _: &Word) -> bool {
    output == "1"
}

fn is_four(output: &usize, _: &Word, attempt: &Attempt) -> bool {
    *output == attempt.index() + 1
}

over_words!(paths, text_of, is_one);
over_words!(paths_with_attempt, numbered, is_four);
over_words!(borrowed, |word| word.text.as_str(), |output: &str, _| output == "1");
over_words!(cow, |Word { text }| Ok::<_, ()>(Cow::from(text)), |output, _| output == "1");
over_words!(both, |w, a| numbered(w, a), |output, _, attempt| *output == attempt.index() + 1);
over_words!(question_mark, |word| Ok(word.text.parse::<u8>()?), |number, _| *number == 1);
over_words!(asserts, text_of, |output, _| assert_eq!(output, "1"));

#[test]
fn systems_and_scorers_take_every_shape() {
    for name in
        ["paths", "paths_with_attempt", "borrowed", "cow", "both", "question_mark", "asserts"]
    {
        assert_eq!(outcomes(name), [Pass, Fail], "{name}");
    }
}

over_words!(scorer_errs, text_of, |output, _| Ok(output.parse::<u8>()? == 1));
over_words!(scorer_panics, text_of, |output, _| output.parse::<u8>().unwrap() == 1);
over_words!(no_key, |word| word.text.parse::<u8>().map_err(Unknown::new), |_, _| true);
over_words!(
    not_json,
    |word| word.text.matches('x').map(|_| ((1, 2), 3)).collect::<BTreeMap<_, _>>(),
    |_, _| true
);

#[test]
fn no_verdict_is_unknown() {
    for name in ["scorer_errs", "scorer_panics", "no_key", "not_json"] {
        assert_eq!(outcomes(name), [Pass, Outcome::Unknown], "{name}");
    }
}

over_words!(logs, text_of, |_, _, attempt| attempt.log("scored"));

#[test]
fn the_output_is_kept_and_a_decided_attempt_is_not_scored() {
    let set = load("logs").set;
    let (open, decided) = (attempt(), attempt());
    decided.trace().overrule(Score::unknown("no recording"));
    assert_eq!(set.run(0, &open).outcome, Pass);
    assert_eq!(set.run(0, &decided).outcome, Outcome::Unknown);
    let [open, decided] = [open, decided].map(|attempt| attempt.trace().end().unwrap());
    assert_eq!([open.log, decided.log], ["scored\n", ""]);
    assert_eq!(decided.output.unwrap().get(), r#""1""#);
}

#[test]
fn a_stored_output_is_scored_without_the_system() {
    let set = load("paths").set;
    assert_eq!(set.score(1, r#""1""#, &attempt()).unwrap().outcome, Pass);
    assert_eq!(set.score(0, r#""2""#, &attempt()).unwrap().outcome, Fail);
    assert!(set.score(0, "1", &attempt()).is_err());
}

#[test]
fn code_is_told_by_the_scorer_alone() {
    assert_eq!(registered("no_key").code, registered("not_json").code);
    assert_ne!(registered("scorer_errs").code, registered("scorer_panics").code);
}

golden_set! {
    #[ignore]
    name: texts,
    rows: [{ input: "a", expected: "A" }, { input: "b", expected: "b" }],
    system: |row| row.input.to_uppercase(),
}

golden_set! {
    name: values,
    row: Row,
    rows: [
        { input: "\"quoted\"", expected: "quoted" },
        { input: "[1, \"a\"]", expected: "[1,\"a\"]" },
        { input: "2", expected: "3" },
    ],
    system: |row| serde_json::from_str::<serde_json::Value>(&row.input),
}

#[test]
fn built_in_rows_score_text_as_it_is_and_other_values_as_json() {
    assert_eq!(registered("texts").options.ignore, Some(""));
    assert_eq!(outcomes("texts"), [Pass, Fail]);
    assert_eq!(outcomes("values"), [Pass, Pass, Fail]);
}
