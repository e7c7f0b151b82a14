//! The life of recordings: live, fresh, resumed, merged, moved, promoted and pruned.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::json;

use crate::kit::{Project, Ran};

/// A model that answers with `model.txt` and costs a dollar a call, which it notes in `paid.txt`.
const EVALS: &str = r#"
use std::{fs, io::Write};
use eval_harness::{Attempt, Fixture, Unknown, Usage, golden_set};

static INDEX: Fixture<String> = Fixture::new("index");

fn model(attempt: &Attempt, prompt: &str) -> Result<String, Unknown> {
    attempt.recorded(prompt, || {
        fs::File::options().create(true).append(true).open("paid.txt")?.write_all(b"$")?;
        attempt.usage(Usage::tokens(10, 1).cost(1.0));
        fs::read_to_string("model.txt")
    })
}

fn answer(question: &str, attempt: &Attempt) -> Result<String, Unknown> {
    let prompt = fs::read_to_string("prompt.txt").unwrap();
    assert_ne!(prompt, "panic", "the prompt is broken");
    INDEX.get(attempt, |setup| model(setup, "embed the manual"))?;
    attempt.pinned("now", std::time::SystemTime::now);
    if prompt == "no key" {
        return Ok("yes".into());
    }
    if prompt == "race" {
        // A global client, which the last case to come by has pointed at itself.
        static CLIENT: std::sync::Mutex<(usize, Option<Attempt>)> = std::sync::Mutex::new((0, None));
        static TOGETHER: std::sync::Barrier = std::sync::Barrier::new(3);
        let mut client = CLIENT.lock().unwrap();
        *client = (client.0 + 1, Some(attempt.clone()));
        let is_racing = client.0 <= 3;
        drop(client);
        model(attempt, "hello")?;
        is_racing.then(|| TOGETHER.wait());
        let client = CLIENT.lock().unwrap().1.clone().unwrap();
        let reply = model(&client, question);
        is_racing.then(|| TOGETHER.wait());
        return reply;
    }
    match model(attempt, &format!("{prompt} {question}"))? {
        reply if reply == "garbled" => Err(Unknown::new("the reply is garbled")),
        reply => Ok(reply),
    }
}

#[derive(serde::Deserialize)]
struct Question {
    input: String,
    expected: String,
}

golden_set! {
    name: faq,
    row: Question,
    file: "faq.jsonl",
    uses_model,
    system: |row, attempt| answer(&row.input, attempt),
    scorer: |answer, row| *answer == row.expected,
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 3).max_concurrent_calls(1).run()
}
"#;

const FAQ: &str = r#"{"id": "a", "input": "first?", "expected": "yes"}
{"id": "b", "input": "second?", "expected": "yes"}
{"id": "c", "input": "third?", "expected": "yes"}
"#;

fn project(name: &str) -> Project {
    static BINARY: LazyLock<PathBuf> =
        LazyLock::new(|| Project::new("recordings", EVALS).build().binary());
    let project = Project::empty(name);
    project.install(&BINARY).write("faq.jsonl", FAQ).write("prompt.txt", "Be brief.");
    project.write("model.txt", "yes").write("paid.txt", "");
    project
}

fn accepted(name: &str) -> Project {
    let project = project(name);
    project.run(&["--live", "--accept"]).exits(0);
    assert_eq!(paid(&project), 4);
    project
}

/// How many calls were made since this was last asked.
fn paid(project: &Project) -> usize {
    let calls = project.read("paid.txt").len();
    project.write("paid.txt", "");
    calls
}

fn files(path: &Path) -> Vec<(PathBuf, String)> {
    if path.is_file() {
        return vec![(path.to_owned(), fs::read_to_string(path).unwrap())];
    }
    let children = fs::read_dir(path).into_iter().flatten();
    let mut files: Vec<_> = children.flat_map(|child| files(&child.unwrap().path())).collect();
    files.sort();
    files
}

fn committed(project: &Project) -> Vec<(PathBuf, String)> {
    files(&project.path("tests/evals"))
}

fn mentions(project: &Project, text: &str) -> usize {
    files(&project.path("tests/evals/recordings"))
        .iter()
        .filter(|file| file.1.contains(text))
        .count()
}

#[test]
fn a_fixture_is_costed_once_and_apart_live_and_in_replay() {
    let project = accepted("recordings-fixture-cost");
    for (flags, live) in [(&[][..], 0), (&["faq::b"], 0), (&["--fresh"], 1)] {
        let report =
            project.run(flags).exits(0).says("fixtures: 10 tokens in, 1 out, $1.00").report();
        assert_eq!([&report["fixture_usage"]["cost_usd"], &report["mean_cost_usd"]], [1.0, 1.0]);
        assert_eq!([&report["live_fixtures"], &report["replayed_fixtures"]], [live, 1 - live]);
    }
}

#[test]
fn a_changed_prompt_blocks_until_it_is_recorded_and_accepted() {
    let project = accepted("recordings-prompt");
    let before = committed(&project);
    project.run(&[]).exits(0);
    project.run(&["--accept"]).exits(0);
    assert_eq!((paid(&project), committed(&project)), (0, before));

    project.write("prompt.txt", "Be rude.").write("model.txt", "no");
    project.run(&[]).exits(1).says("Be brief. first?").says("Be rude. first?").says("--live");
    project.run(&["--accept", "--reason", "hope"]).exits(1);
    assert_eq!(
        project.run(&["--live"]).exits(1).report()["regressions"],
        json!(["faq::a", "faq::b", "faq::c"])
    );
    assert_eq!((paid(&project), mentions(&project, "Be brief.")), (3, 3));

    project.run(&["faq::a", "--accept", "--reason", "rude"]).exits(0);
    assert_eq!(mentions(&project, "Be brief."), 3);
    project.run(&["--accept", "--reason", "rude"]).exits(0);
    assert_eq!((mentions(&project, "Be brief."), mentions(&project, "embed the manual")), (0, 1));
    project.run(&[]).exits(0);
    assert_eq!(paid(&project), 0);
}

#[test]
fn a_case_that_returns_early_without_a_key_never_passes() {
    let project = accepted("recordings-no-key");
    project.write("prompt.txt", "no key");
    assert_eq!(project.run(&[]).exits(1).says("uses_model").report()["attempts"]["unknown"], 3);
}

#[test]
fn a_fresh_run_stops_at_its_cost_resumes_and_changes_nothing_until_accepted() {
    let project = accepted("recordings-fresh");
    let before = committed(&project);
    project.write("model.txt", "no");
    project.run(&["--fresh", "--max-cost", "2"]).exits(1).says("reaches --max-cost 2");
    assert_eq!(paid(&project), 2);
    let folder = project.run(&["--fresh", "--resume"]).exits(1).run_folder();
    assert_eq!((paid(&project), committed(&project)), (2, before));

    project.run(&["--accept", "--from", "last", "--reason", "the model changed"]).exits(0);
    assert!(!folder.join("recordings").exists());
    project.run(&[]).exits(0).says("known failure");
    assert_eq!(paid(&project), 0);
}

#[test]
fn a_second_fresh_run_into_one_folder_calls_anew_and_keeps_the_first() {
    let project = accepted("recordings-out");
    project.write("model.txt", "paid for").run(&["--fresh", "--out", "out"]).exits(1);
    project.write("model.txt", "yes").run(&["--fresh", "--out", "out"]).exits(0);
    assert_eq!(paid(&project), 8);
    let kept = files(&project.path("target/evals"));
    let is_first = |(path, text): &&(PathBuf, String)| {
        !path.ends_with("run.jsonl") && text.contains("paid for")
    };
    assert_eq!(kept.iter().filter(is_first).count(), 4);
    project.run(&["--fresh", "--out", "tests/evals"]).exits(2).says("another --out");
    project.run(&[]).exits(0);
}

#[test]
fn fresh_shards_are_merged_and_accepted_with_their_recordings() {
    let project = project("recordings-shards");
    project.run(&["--fresh", "--shard", "1/2", "--out", "one"]);
    project.run(&["--fresh", "--shard", "2/2", "--out", "two"]);
    project.run(&["--from", "one", "two"]).exits(1);
    project.run(&["--from", "last", "--rescore", "--accept"]).exits(0);
    project.write("model.txt", "no").run(&[]).exits(0);
}

#[test]
fn accepting_part_of_a_fresh_run_leaves_the_other_cases_and_their_paid_replies() {
    let project = accepted("recordings-part");
    let folder = project.write("model.txt", "no").run(&["--fresh"]).exits(1).run_folder();
    project.run(&["faq::a", "--accept", "--from", "last", "--reason", "expected"]).exits(0);
    assert_eq!(project.run(&[]).exits(0).report()["attempts"]["pass"], 2);
    assert_eq!(files(&folder.join("recordings")).len(), 4);
}

#[test]
fn recordings_follow_a_moved_case_and_stay_for_an_ignored_one() {
    let project = accepted("recordings-moved");
    project.edit("faq.jsonl", r#""a""#, r#""renamed""#);
    assert_eq!(project.run(&[]).exits(1).says("moved").report()["attempts"]["pass"], 3);
    project.edit("faq.jsonl", r#""b""#, r#""b", "ignore": "later""#);
    project.run(&["--accept", "--reason", "later"]).exits(0);
    project.run(&[]).exits(0);
    assert_eq!(
        (mentions(&project, "first?"), mentions(&project, "second?"), paid(&project)),
        (1, 1, 0)
    );
}

#[test]
fn a_variant_has_its_own_recordings_which_promotion_copies() {
    let project = accepted("recordings-variant");
    project.run(&["--variant", "next"]).exits(1).says("no recording");
    project.write("model.txt", "no");
    let folder = project.run(&["--variant", "next", "--live", "--accept"]).exits(0).run_folder();
    assert_eq!(project.run(&["--accept"]).exits(0).report()["attempts"]["pass"], 3);
    project.run(&["--from", folder.to_str().unwrap(), "--accept", "--reason", "cheaper"]).exits(0);
    for variant in ["default", "next"] {
        assert_eq!(project.run(&["--variant", variant]).exits(0).report()["attempts"]["fail"], 3);
    }
    assert_eq!(paid(&project), 4);
}

#[test]
fn live_asks_again_only_where_the_attempt_ended_unknown() {
    let project = project("recordings-again");
    project.run(&["--live", "faq::b"]);
    project.write("model.txt", "garbled").run(&["--live"]).exits(1).says("garbled");
    assert_eq!(paid(&project), 4);
    project.write("model.txt", "yes").run(&[]).exits(1).says("garbled");
    project.run(&["--live", "--accept"]).exits(0);
    assert_eq!(paid(&project), 2);
    project.run(&[]).exits(0);
}

#[test]
fn a_damaged_or_vanished_recording_is_bad_input() {
    let project = accepted("recordings-damaged");
    let before = committed(&project);
    let (path, text) = before.iter().find(|file| file.1.contains("Be brief. second?")).unwrap();
    fs::remove_file(path).unwrap();
    project.run(&["--accept", "--from", "last"]).exits(2).says("`faq::b` rests on");
    fs::write(path, text.replace("\"request\"", "=======")).unwrap();
    project.run(&["--live", "--accept"]).exits(2).says(".jsonl:2: this recording is damaged");
    fs::write(path, text).unwrap();
    assert_eq!((committed(&project), paid(&project)), (before, 0));
}

#[test]
fn the_processes_of_a_nextest_run_share_the_fixture_and_the_cost() {
    let project = accepted("recordings-nextest");
    let status = |id, case, cost| {
        let mut command = project.evals(&["--exact", case, "--nocapture"]);
        command.envs([("NEXTEST_RUN_ID", id), ("EVAL_FRESH", "1"), ("EVAL_MAX_COST", cost)]);
        Ran::of(command.env("EVAL_ACCEPT", if id == "whole" { "1" } else { "0" })).status.unwrap()
    };
    let cases = ["faq::a", "faq::b", "faq::c"];
    assert_eq!((cases.map(|case| status("capped", case, "3")), paid(&project)), ([0, 0, 1], 3));
    assert_eq!((cases.map(|case| status("whole", case, "9")), paid(&project)), ([0, 0, 0], 4));
    project.run(&[]).exits(0);
}

#[test]
fn endpoint_names_its_feature_when_that_is_off() {
    let evals = r#"fn main() { let _ = |attempt: eval_harness::Attempt| attempt.endpoint("http://localhost"); }"#;
    let project = Project::new("recordings-feature-off", evals);
    project.cargo(&["test", "--test", "evals"]).exits(101).says(r#"features = ["endpoint"]"#);
}

#[test]
fn a_run_is_accepted_only_with_its_own_replies_and_a_failed_accept_replaces_none() {
    let project = accepted("recordings-replaced");
    let before = committed(&project);
    let outputs = project.read("tests/evals/outputs.jsonl");
    project.edit("tests/evals/outputs.jsonl", "\"version\": 2", "\"version\": 99");
    let accept = ["--accept", "--reason", "why"];
    project.write("model.txt", "no").run(&[&accept[..], &["--fresh"]].concat()).exits(2);
    project.write("tests/evals/outputs.jsonl", outputs);
    project.run(&["--fresh", "--accept", "--out", "first"]).exits(1).says("needs --reason");
    assert_eq!(committed(&project), before);

    let accept_first = [&accept[..], &["--from", "first"]].concat();
    project.run(&accept_first).exits(0);
    project.write("model.txt", "yes").run(&["--fresh", "--accept"]).exits(0);
    project.run(&accept_first).exits(2).says("was replaced");
}

#[test]
fn a_panic_before_any_call_keeps_its_message() {
    let project = accepted("recordings-panic");
    project.write("prompt.txt", "panic").run(&[]).exits(1).says("the prompt is broken");
}

#[test]
fn a_call_that_was_recorded_under_another_case_is_not_accepted() {
    let project = project("recordings-race");
    let ran = project.write("prompt.txt", "race").run(&["--live", "--accept", "--test-threads=3"]);
    ran.exits(1).says("does not replay as it ran: it was pass, and is unknown");
    assert!(!project.path("tests/evals/baseline.json").exists());
}

#[test]
fn the_paid_replies_of_a_stale_fresh_run_are_used_again() {
    let project = accepted("recordings-stale");
    project
        .write("notes.md", "one")
        .write("Cargo.toml", "")
        .write(".gitignore", "/target\n/paid.txt");
    for arguments in [&["init"][..], &["add", "-A"], &["commit", "-m", "step"]] {
        project.git(arguments).exits(0);
    }
    project.run(&["--fresh"]).exits(0);
    assert_eq!(paid(&project), 4);
    project
        .write("notes.md", "two")
        .run(&["--from", "last", "--accept"])
        .exits(1)
        .says("--fresh --resume");
    project.run(&["--fresh", "--resume", "--accept"]).exits(0);
    assert_eq!(paid(&project), 0);
}

#[test]
fn a_plain_run_gives_the_edit_behind_its_misses_and_their_bill() {
    let project = accepted("recordings-bill");
    let ran = project.write("prompt.txt", "Be rude.").run(&[]);
    ran.says("in 3 cases, about 3 calls, about $3.00")
        .says("before: Be brief.\n")
        .never_says("unsure");
    assert_eq!(ran.stdout.matches("the nearest one differs").count(), 1, "{ran}");
    let edit = json!({"place": "the key of a recorded call", "before": "Be brief.", "now": "Be rude.", "cases": 3, "calls": 3, "cost_usd": 3.0});
    assert_eq!(
        ran.blocks(&["unresolved"])["misses"],
        json!({"cases": 3, "calls": 3, "cost_usd": 3.0, "unsure": [], "edits": [edit]})
    );

    assert_eq!(paid(&project), 0);
    project.run(&["--live"]).exits(0).says("no case used 3 recordings");
    project.run(&["--accept"]).exits(0);
    project.run(&[]).exits(0).never_says("no case used");
    project.edit("faq.jsonl", r#""c", "input": "third?""#, r#""d", "input": "fourth?""#);
    project.run(&[]).exits(1).says("1 case, about 1 call, about $1.00").says("no old recording");
}
