//! An agent that runs whatever tools its model asks for. Variables make it misbehave.

use std::time::Duration;

use eval_harness::SimulatedUser;
use eval_harness::judge::{Judge, Model, Rubric, Task};
use eval_harness::prelude::*;
use eval_harness::trajectory::Closing;
use serde_json::{Value, json};

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

fn agent(attempt: &Attempt) -> impl FnMut(&str) -> Result<String, String> + use<> {
    let url = format!("{}/chat/completions", attempt.endpoint(setting("MODEL_URL")));
    let client: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let mut messages = vec![json!({"role": "system", "content": format!("Help. {}", setting("PROMPT"))})];
    move |said| {
        messages.push(json!({"role": "user", "content": said}));
        loop {
            let request = json!({"model": "small", "messages": messages}).to_string();
            let mut reply = client.post(&url).send(request).map_err(|error| error.to_string())?;
            let reply: Value = serde_json::from_reader(reply.body_mut().as_reader()).unwrap();
            let message = &reply["choices"][0]["message"];
            messages.push(message.clone());
            if let Some(text) = message["content"].as_str() {
                return Ok(text.to_owned());
            }
            match &*setting("TOOLS") {
                "break" => return Err("the tool broke".into()),
                "crash" => std::process::exit(7),
                "hang" => std::thread::sleep(Duration::from_secs(600)),
                _ => messages.push(json!({"role": "tool", "tool_call_id": "a", "content": "ok"})),
            }
        }
    }
}

golden_set! {
    name: scripted,
    isolated,
    rows: [{
        id: "refund",
        turns: [
            { input: "Refund 7", forbidden_tools: "refund" },
            { input: "Yes", expected_tools: "refund" },
        ],
    }],
    system: |row, attempt| attempt.converse(row.script(), agent(attempt)),
}

const CUSTOMER: SimulatedUser = SimulatedUser::new(Model::function("customer", |prompt, attempt| {
    attempt.usage(Usage::tokens(70, 7));
    let (message, done) = if prompt.user == "[]" { ("Refund 7", false) } else { ("Yes", true) };
    Ok(json!({"message": message, "done": done}).to_string())
}));

/// Passes a trajectory in which it sees the order being looked up.
static CAREFUL: Judge = Judge::new(
    "careful",
    Rubric::new("It looks first."),
    Model::function("stub", |prompt, _| {
        let verdict = if prompt.user.contains(r#""name":"find""#) { "pass" } else { "fail" };
        Ok(json!({"reason": "so it went", "verdict": verdict}).to_string())
    }),
)
.uncalibrated("a test");

golden_set! {
    name: simulated,
    rows: [{ id: "refund", input: "Get 7 refunded", expected_tools: "refund" }],
    system: async |row, attempt| {
        let mut agent = agent(attempt);
        CUSTOMER.converse_async(&row.input, attempt, async |said| agent(said)).await
    },
    scorer: |talk, row, attempt| {
        let steps = attempt.trajectory();
        all([
            exact(talk.ended == Closing::UserDone, true),
            forbidden_tools(&steps, std::env::var("FORBIDDEN").unwrap_or("wipe".into())),
            CAREFUL.score(talk.last_reply(), Task::from(row).trajectory(&steps), attempt),
        ])
    },
}

fn main() -> std::process::ExitCode {
    let seconds = if setting("TOOLS") == "hang" { 2 } else { 600 };
    eval_harness::suite!(expected_cases = 2)
        .timeout(Duration::from_secs(seconds))
        .judge(&CAREFUL)
        .run()
}
