//! Correcting a judge in `--review`.

#![cfg(unix)]

use serde_json::{Value, json};

use super::Judged;
use crate::kit::Terminal;

#[test]
fn a_key_adds_what_the_judge_was_shown_to_its_development_sample() {
    let judged = Judged::green("judge-review");
    judged.write("dev.jsonl", r#"{"input": "q", "output": "bad", "label": "fail"}"#);
    let reply = json!({"reason": "I object", "verdict": "fail"}).to_string();
    judged.write("replies.json", json!({"good one": {"good one!": reply}}).to_string());
    judged.set("DEVELOPMENT", "dev.jsonl").set("SUFFIX", "!").run(&["--live"]).exits(1);

    let mut command = judged.evals(&["--review"]);
    command.envs(&*judged.variables.borrow());
    let mut terminal = Terminal::start(command);
    terminal.shows("regression: blocking::a").shows("I object").shows("j the judge was wrong");
    terminal.answers("j").shows("added to dev.jsonl:2, labelled pass");
    terminal.answers("j").shows("there already").answers("s").exits(1);

    let added: Value =
        serde_json::from_str(judged.read("dev.jsonl").lines().last().unwrap()).unwrap();
    let shown = ["input", "criterion", "output", "label"].map(|key| added[key].as_str().unwrap());
    assert_eq!(shown, ["good one", "is right", "good one!", "pass"]);
    judged.run(super::DEVELOP).says("I object");
}
