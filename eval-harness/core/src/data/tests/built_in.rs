use serde_json::json;

use super::*;
use crate::data::{InlineRow, Labels, Row};
use crate::score::Outcome;

fn row(line: &str) -> Row {
    load::<Row>("s.jsonl", line).table.row(0).clone()
}

#[test]
fn each_row_is_scored_by_its_own_scorer() {
    for (scorer, expected, right, wrong) in [
        ("exact", "Yes", "Yes", "yes"),
        ("normalized", "Yes", " yes", "no"),
        ("exact_match", "Yes", " yes", "no"),
        ("contains", "Paris", "It is Paris", "Rome"),
        ("substring", "Paris", "It is Paris", "Rome"),
        ("number", "7", "It is 7.0", "47"),
        ("numeric_tolerance", "7", "It is 7", "-7"),
        ("json", r#"{"a": 1}"#, r#"{ "a":1 }"#, r#"{"a": 2}"#),
        ("Short answer", "the Nile", "Nile", "Amazon"),
        ("token_f1", "blue whale", "whale blue", "red fox"),
        #[cfg(feature = "regex")]
        ("regex", "^a+$", "aaa", "ab"),
    ] {
        let row = row(&json!({"input": "q", "expected": expected, "scorer": scorer}).to_string());
        assert!(row.score(right).is_pass(), "{scorer}");
        assert_eq!(row.score(wrong).outcome(), Outcome::Fail, "{scorer}");
    }
}

#[test]
fn phrases_are_checked_with_or_without_an_expected_value() {
    let row = row(r#"{"input": "q", "must_include": ["30 days"], "must_not_include": "sorry"}"#);
    assert!(row.score("Within 30 days").is_pass());
    assert!(!row.score("sorry, 30 days").is_pass());
    assert!(!row.score("soon").is_pass());
}

#[test]
fn a_criterion_that_nobody_judged_never_passes() {
    let row = row(r#"{"input": "q", "expected": "a", "criterion": "Is it polite?"}"#);
    assert_eq!(row.score("a").outcome(), Outcome::Unknown);
    assert!(row.score_without_criterion("a", &Default::default).unwrap().is_pass());
}

#[test]
fn rows_that_could_pass_by_mistake_are_refused() {
    for (fields, cause) in [
        (r#""expected": "a", "must_inclde": "b""#, "did you mean `must_include`?"),
        (r#""must_include": ["a", " "]"#, "a phrase is empty"),
        (r#""must_not_include": """#, "a phrase is empty"),
        (r#""expected": ["a", ""]"#, "an answer is empty"),
        (r#""expected": "", "scorer": "contains""#, "nothing to check"),
        (r#""expected": [], "wrong": "b""#, "nothing to check"),
        (r#""expected": [null]"#, "null is not text"),
        (r#""expected": "a", "answer": "b""#, "both give the row's `expected`"),
        (r#""expected": "a", "expected": "b""#, "appears twice"),
        (r#""expected": "a", "scorer": "exakt""#, r#""exakt" is not one of exact, "#),
        (r#""expected": "many", "scorer": "number""#, "column `expected`"),
        (r#""expected": [1, 2], "scorer": "json""#, "[[1, 2]]"),
        (r#""expected": "a", "critical": "very""#, r#""very" is not true or false"#),
        (r#""expected": "a", "critical": true, "Critical": false"#, "the same name"),
    ] {
        let error = refusal::<Row>("s.jsonl", format!("\n{{\"input\": \"q\", {fields}}}"));
        assert_has(&error, "error: s.jsonl:2: ");
        assert_has(&error, cause);
    }
}

#[test]
fn values_are_data_and_stay_as_typed() {
    let row = row(
        "{\"question\": \"{{name}} a\u{2028}b\u{85}\\n\\ud83d\\ude00\", \"target\": [1.10, 123456789012345678901234567890, true]}",
    );
    assert_eq!(row.input, "{{name}} a\u{2028}b\u{85}\n😀");
    assert_eq!(row.expected[..], ["1.10", "123456789012345678901234567890", "true"]);
}

#[test]
fn chat_messages_lose_nothing() {
    let lone = row(r#"{"input": [{"role": "user", "content": "Hi"}], "target": "a"}"#);
    assert_eq!((&*lone.input, lone.messages().len()), ("Hi", 1));
    let chat = row(
        r#"{"input": [{"role": "system", "content": "Be brief"}, {"role": "user", "content": [{"type": "text", "text": "Hi"}]}], "target": "a"}"#,
    );
    assert_eq!(chat.input, "system: Be brief\n\nuser: Hi");
    let image = r#"{"input": [{"role": "user", "content": [{"image": "a.png"}]}], "target": "a"}"#;
    assert_has(&refusal::<Row>("s.jsonl", image), "row type of its own");
}

#[test]
fn an_edit_changes_only_the_fingerprint_of_its_side() {
    let identity = |more: &str| {
        let line = format!(r#"{{"input": "q", {more}}}"#);
        load::<Row>("s.jsonl", line).identity().remove(0)
    };
    let plain = identity(r#""expected": "a""#);
    assert_eq!(plain, identity(r#""answer": ["a"], "scorer": "exact", "tags": "x", "wrong": []"#));
    for edit in
        ["scorer", "must_include", "must_not_include", "wrong", "criterion", "reference_answer"]
    {
        let edited = identity(&format!(r#""expected": "a", "{edit}": "contains""#));
        assert_eq!((&edited.0, edited.1), (&plain.0, plain.1), "{edit}");
        assert_ne!(edited.2, plain.2, "{edit}");
    }
    let with_metadata = identity(r#""expected": "a", "metadata": {"k": 1}"#);
    assert_eq!((&with_metadata.0, with_metadata.2), (&plain.0, plain.2));
    assert_ne!(with_metadata.1, plain.1);
}

#[test]
fn labels_slices_and_groups_are_read() {
    let line = r#"{"name": "n", "input": "q", "expected": "a", "tags": "x, y", "critical": "yes", "source": "ticket 1", "ignore": "flaky", "Topic": 3, "metadata": {"doc": "d"}}"#;
    let columns = Columns { slice_by: &["topic"], group_by: Some("doc"), ..Columns::default() };
    let set = try_load::<Row>("s.jsonl", line, columns).unwrap();
    assert_eq!(set.names(), ["n"]);
    assert_eq!(set.table.row(0).metadata(), json!({"doc": "d"}));
    let labels = Labels {
        tags: vec!["x".into(), "y".into()],
        slices: vec![("topic", "3".into())],
        group: Some("d".into()),
        critical: true,
        source: Some("ticket 1".into()),
        rationale: None,
        ignore: Some("flaky".into()),
    };
    assert_eq!(set.infos[0].labels.as_deref(), Some(&labels));
}

#[test]
fn a_setting_must_name_a_column() {
    let none = Columns::default();
    for (option, columns) in [
        ("id", Columns { id: Some("key"), ..none }),
        ("slice_by", Columns { slice_by: &["key"], ..none }),
        ("group_by", Columns { group_by: Some("key"), ..none }),
        ("expected", Columns { expected: &["key"], ..none }),
    ] {
        let error = try_load::<Row>("s.jsonl", r#"{"input": "q", "answer": "a"}"#, columns).err();
        let cause = "names the column `key`, and the set has only input, answer";
        assert_eq!(error, Some(format!("error: s.jsonl: `{option}` {cause}")));
    }
}

#[test]
fn bad_rows_are_reported_together_up_to_a_limit() {
    let error = refusal::<Row>("s.jsonl", "{\"input\": \"q\"}\n{oops\n{\"input\": \"r\"}\n7\n");
    assert_has(&error, "s.jsonl:1: the row has nothing to check");
    assert_has(&error, "the same on 1 more line: 3");
    assert_has(&error, "s.jsonl:2: invalid JSON");
    assert_has(&error, "s.jsonl:4: a row must have named fields");
    let many: String = (0..99).map(|n| format!("{{\"k{n}\": 1}}\n")).collect();
    let error = refusal::<Row>("s.jsonl", many);
    assert_eq!(error.matches("error:").count(), 20);
    assert_has(&error, "more may follow");
}

#[test]
fn missing_empty_and_oversized_sets_are_refused() {
    let missing = open::<Row>(&request(Path::new("."), "golden/none.jsonl", Columns::default()));
    assert_has(&missing.err().unwrap(), "error: golden/none.jsonl: cannot read it");
    assert_eq!(refusal::<Row>("s.jsonl", "\n\n"), "error: s.jsonl: the set has no rows");
    assert_eq!(refusal::<Row>("s.json", "[]"), "error: s.json: the set has no rows");
    assert_has(&refusal::<Row>("s.xlsx", "PK"), "save it as .jsonl");
    assert_has(&refusal::<Row>("s.jsonl", b"\n\"caf\xe9\""), "s.jsonl:2: this is not UTF-8");
    let deep = format!("{{\"input\": {}{}}}", "[".repeat(5000), "]".repeat(5000));
    assert_has(&refusal::<Row>("s.jsonl", deep), "limit of 100 levels");
    let long = format!("{{}}\n{{\"input\": \"{}\"}}", "x".repeat(32 << 20));
    assert_has(&refusal::<Row>("s.jsonl", long), "s.jsonl:2: the row is over the limit of 32 MiB");
}

#[test]
fn inline_rows_equal_rows_in_a_file_and_point_at_the_source() {
    const ROWS: &[InlineRow] = &[
        InlineRow { line: 7, value: || Ok(json!({"input": "q", "expected": 4})) },
        InlineRow { line: 8, value: || Ok(json!({"input": "r"})) },
    ];
    let inline = |rows| {
        open::<Row>(&Request {
            rows: Rows::Inline(rows),
            ..request(Path::new("."), "", Columns::default())
        })
    };
    let in_file = load::<Row>("s.jsonl", r#"{"input": "q", "expected": "4"}"#);
    assert_eq!(inline(&ROWS[..1]).unwrap().identity(), in_file.identity());
    assert_has(&inline(ROWS).err().unwrap(), "error: src/lib.rs:8: ");
    assert_has(&inline(&[]).err().unwrap(), "no rows");
}

#[cfg(not(feature = "csv"))]
#[test]
fn a_format_that_is_off_names_its_feature() {
    assert_has(&refusal::<Row>("s.csv", "input"), "needs the `csv` feature");
}
