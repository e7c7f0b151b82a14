use serde_json::json;

use super::*;
use crate::data::Row;

fn with_ids(ids: &[&str]) -> String {
    ids.iter().map(|id| format!("{}\n", json!({"id": id, "input": "q", "expected": "a"}))).collect()
}

#[test]
fn ids_become_safe_names() {
    let (long, longer) = ("x".repeat(300), "x".repeat(301));
    let ids = [
        "q-1",
        "v1.2",
        "a/b",
        "../up",
        "two\nlines",
        "x::y z",
        "cafe\u{301}",
        "..",
        &long,
        &longer,
    ];
    let set = load::<Row>("s.jsonl", with_ids(&ids));
    let names = set.names();
    assert_eq!(names[..7], ["q-1", "v1.2", "a_b", "up", "two_lines", "x_y_z", "café"]);
    assert_eq!(names[7..].iter().map(|name| name.len()).collect::<Vec<_>>(), [8, 80, 80]);
}

#[test]
fn ids_that_become_one_name_are_refused_with_both_lines() {
    let error = refusal::<Row>("s.jsonl", with_ids(&["a b", "c", "a/b"]));
    assert_has(&error, "s.jsonl:3: this row and the one on line 1 are both named `a_b`");
}

#[test]
fn a_row_without_a_value_in_the_id_column_is_refused() {
    let text = with_ids(&["a", ""]);
    let error = try_load::<Row>("s.jsonl", text, Columns { id: Some("id"), ..Columns::default() });
    assert_has(&error.err().unwrap(), "s.jsonl:2: column `id`");
}

/// Baselines hold these, so a change here breaks every user's.
#[test]
fn names_and_fingerprints_are_stable() {
    let line =
        r#"{"input": "What is the capital of France, and why is it there?", "expected": "Paris"}"#;
    let (name, input, grading) = load::<Row>("s.jsonl", line).identity().remove(0);
    assert_eq!(
        format!("{name} {input} {grading}"),
        "what-is-the-capital-of-france-and-why-is-092d5728 092d5728a7193ec7 40934f509b320a3a"
    );
}

#[test]
fn repeated_rows_all_count_and_their_names_ignore_position() {
    let mut lines = [
        r#"{"input": "q", "expected": "a"}"#,
        r#"{"input": "q", "expected": "a", "critical": true}"#,
        r#"{"input": "q", "expected": "a"}"#,
        r#"{"input": "q", "expected": "b"}"#,
        r#"{"input": "Q!", "expected": "b"}"#,
    ];
    let by_name = |lines: &[&str]| {
        let infos = load::<Row>("s.jsonl", lines.join("\n")).infos;
        let rows = infos.into_iter().map(|info| (info.id, (info.grading, info.labels)));
        rows.collect::<std::collections::BTreeMap<_, _>>()
    };
    let first = by_name(&lines);
    assert_eq!(first.len(), 5);
    for _ in 0..4 {
        lines.rotate_left(1);
        assert_eq!(by_name(&lines), first);
    }
}

#[test]
fn a_row_is_read_again_from_its_text_alone() {
    let root = tempfile::tempdir().unwrap();
    let text = with_ids(&["q1", "q2", "q10", "a b"])
        + &r#"{"input": "Where is q2?", "expected": "a"} "#.replace("} ", "}\n").repeat(2);
    std::fs::write(root.path().join("s.jsonl"), text).unwrap();
    let all = Request { keeps_text: true, ..request(root.path(), "s.jsonl", Columns::default()) };
    let whole = open::<Row>(&all).unwrap();
    std::fs::remove_file(root.path().join("s.jsonl")).unwrap();
    for (info, row) in whole.infos.iter().zip(whole.rows()) {
        let part = open::<Row>(&Request { only: info.text.as_deref(), ..all }).unwrap();
        let [found] = &part.infos[..] else { panic!("{:?}", part.names()) };
        assert_eq!((found.input, found.grading), (info.input, info.grading));
        assert_eq!(part.table.row(0), row);
    }
}
