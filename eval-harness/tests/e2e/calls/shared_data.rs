//! tau-bench's published conversations, sent call by call.

use std::collections::HashMap;

use super::*;

const TRANSCRIPTS: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../shared/data/tau-bench/gpt-4o-airline-transcripts.json"
);

#[test]
#[ignore = "reads ../shared/data"]
fn two_hundred_conversations_take_at_most_4_mb_in_250_files() {
    let all: Vec<Value> = serde_json::from_slice(&std::fs::read(TRANSCRIPTS).unwrap()).unwrap();
    let mut replies: HashMap<String, Value> = HashMap::new();
    for messages in all.iter().map(|it| it["traj"].as_array().unwrap()) {
        for (turn, message) in messages.iter().enumerate().filter(|it| it.1["role"] == "assistant")
        {
            replies.insert(json!(messages[1..turn]).to_string(), message.clone());
        }
    }
    let inputs: Vec<_> = (0..all.len()).map(|index| format!("transcript {index}")).collect();
    let app = App::new("calls-tau-bench", &inputs, move |request| {
        let history = json!(request["messages"].as_array().unwrap()[1..]).to_string();
        completion(&replies[&history])
    });
    for flags in [&["--live", "--accept"][..], &[]] {
        let ran = app.run(flags, &[("TRANSCRIPTS", TRANSCRIPTS)]);
        assert_eq!(counts(ran.exits(0), "pass"), [200]);
    }
    let (files, bytes) = (app.recordings().len(), app.recorded_bytes());
    println!("{bytes} bytes in {files} files");
    assert!(bytes <= 4_000_000 && files <= 250);
    assert_eq!(app.paid(), 2454);
}
