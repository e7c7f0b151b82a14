//! From nothing to a caught regression, by the commands that the harness prints.

use serde_json::json;

use crate::kit::Project;

const EVALS: &str = r#"
use eval_harness::prelude::*;

fn shout(text: &str) -> String {
    text.to_uppercase()
}

#[eval_case]
fn keeps_digits() -> Score {
    exact(shout("42"), "42")
}

golden_set! {
    name: words,
    file: "words.jsonl",
    system: |row| shout(&row.input),
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 3).run()
}
"#;

const WORDS: &str = r#"{"id": "plain", "input": "hello", "expected": "HELLO"}
{"id": "quiet", "input": "hush", "expected": "hush"}
"#;

#[test]
fn a_first_baseline_then_a_regression_and_a_win() {
    let project = Project::new("first-run", EVALS);
    project.write("words.jsonl", WORDS);
    let evals =
        |flags: &[&str]| project.cargo(&[&["test", "--test", "evals", "--"], flags].concat());

    evals(&[]).exits(1).says("no baseline yet").says("cargo test --test evals -- --accept\n");
    evals(&["--accept"]).exits(0).says("words::quiet ... ignored (known failure)");
    evals(&[]).exits(0).says("test result: ok. 3 passed; 0 failed; 1 ignored");

    project.edit("tests/evals.rs", "to_uppercase", "to_lowercase");
    let changed = evals(&[]);
    changed
        .exits(1)
        .says("regression: words::plain\n at: words.jsonl:1\n input: hello\n expected: HELLO");
    changed.says("before: HELLO\n now: hello").says("-- --accept --from last --reason");
    assert_eq!(changed.report()["regressions"], json!(["words::plain"]));
    assert_eq!(changed.report()["wins"], json!(["words::quiet"]));

    evals(&["--accept", "--from", "last"]).exits(1).says("needs --reason");
    evals(&["--accept", "--from", "last", "--reason", "we whisper now"]).exits(0);
    assert!(project.read("tests/evals/baseline.json").contains("we whisper now"));
    project.build().run(&[]).exits(0).never_says("regression");
}
