//! A case's file: what it keeps of requests, and what kills and edits do to it.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use super::*;
use crate::calls::Mask;

/// JSON whose long texts often repeat, extend or overlap one another, under names like our marks.
fn json_values() -> impl Strategy<Value = Value> {
    let piece = prop::sample::select(
        ["é", "ü", "a line.\n", "\"quoted\""].map(|it| it.repeat(30)).to_vec(),
    );
    let text = prop::collection::vec(piece, 0..4).prop_map(|pieces| Value::from(pieces.concat()));
    let leaf = prop_oneof![4 => text, 1 => Just(Value::Null), 1 => (0..3).prop_map(Value::from)];
    leaf.prop_recursive(3, 20, 4, |inner| {
        let name = prop::sample::select(vec!["a", "b", "$same", "$text", "$without", "$$join"]);
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((name, inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

#[test]
fn any_requests_are_read_back_whole_before_and_after_they_are_accepted() {
    let config = Config { cases: 60, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let calls = prop::collection::vec((json_values(), json_values()), 1..7);
    let check = |calls: Vec<(Value, Value)>| {
        let (project, mut in_use) = (Project::new(), InUse::default());
        for case in ["a", "b"] {
            let (_, traced) = project.live().case(case, |attempt| {
                for (key, reply) in &calls {
                    attempt.recorded(key, || Ok::<_, ()>(reply.clone())).unwrap();
                }
            });
            traced.calls.iter().for_each(|call| in_use.add(case, call));
        }
        let expected: Vec<_> = calls
            .iter()
            .map(|(key, reply)| (Some(json!({"key": key})), reply.to_string()))
            .collect();
        for _ in 0..2 {
            let read = project.store().case("b", None).unwrap().calls(0).into_iter();
            let read: Vec<_> =
                read.map(|call| (call.request, call.recording.reply.whole_text())).collect();
            prop_assert_eq!(&read, &expected);
            project.accept(&[], &in_use);
        }
        Ok(())
    };
    runner.run(&calls, check).unwrap();
}

#[test]
fn a_prompt_that_is_one_growing_text_and_its_template_are_stored_once() {
    let (project, mut in_use) = (Project::new(), InUse::default());
    let template = "Think before you act, and say what you did. ".repeat(20);
    for case in ["a", "b", "c"] {
        let (_, traced) = project.live().case(case, |attempt| {
            let mut prompt = format!("Case {case}.\n{template}");
            for step in 0..30 {
                prompt += &format!("Observation {step} of {case}. ");
                ask(attempt, &prompt, step);
            }
        });
        traced.calls.iter().for_each(|call| in_use.add(case, call));
    }
    project.accept(&[], &in_use);
    let times = |text| project.recorded_text().matches(text).count();
    assert_eq!([times("Think before"), times("Observation 7 of b")], [20, 1]);
}

#[test]
fn a_kill_at_any_byte_loses_only_the_call_that_was_being_written() {
    let project = Project::new();
    let both = |value| move |at: &Attempt| (ask(at, "a", value), ask(at, "b", value));
    resolved(project.live().attempt(both(1)));
    let (file, whole) = (project.files().remove(0), project.recorded_text());
    let ends: Vec<_> = whole.match_indices('\n').map(|(at, _)| at).collect();
    for length in 0..whole.len() {
        std::fs::write(&file, &whole[..length]).unwrap();
        let kept = |line: usize| Some(if length >= ends[line] { 1 } else { 2 });
        assert_eq!(resolved(project.live().attempt(both(2))), (kept(1), kept(2)), "at {length}");
        assert_eq!(resolved(project.replay().attempt(both(3))), (kept(1), kept(2)));
    }
}

#[test]
fn a_request_that_is_edited_in_the_file_does_not_get_the_old_reply() {
    let mut project = Project::new();
    project.settings.masks.push(Mask::Pointer("/id".into()));
    resolved(project.live().attempt(|attempt| ask(attempt, "be kind", 1)));
    std::fs::write(&project.files()[0], project.recorded_text().replace("kind", "rude")).unwrap();
    assert_has(&unknown(project.replay().attempt(|at| ask(at, "be rude", 2))), "no recording");
}

#[test]
fn a_long_reply_is_replayed_whole_even_if_its_request_looks_like_a_reply() {
    let (project, numbers) = (Project::new(), Vec::from_iter(0..2000));
    for key in [json!("plain"), json!({"a": 1, "reply": {"value": 2}})] {
        let call = |value: Vec<u32>| |at: &Attempt| at.recorded(&key, || Ok::<_, ()>(value));
        resolved(project.live().attempt(call(numbers.clone()))).unwrap();
        assert_eq!(resolved(project.replay().attempt(call(Vec::new()))).unwrap(), numbers);
    }
}
