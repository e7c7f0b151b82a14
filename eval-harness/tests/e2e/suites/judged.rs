//! A judged suite whose judge is set by variables, so that one binary serves many tests.

use std::env::var;
use std::sync::LazyLock;

use eval_harness::Fixture;
use eval_harness::judge::{Judge, Model, Prompt, Reply, Rubric};
use eval_harness::prelude::*;
use serde_json::{Value, json};

fn setting(name: &str) -> Option<&'static str> {
    var(name).ok().map(|value| &*value.leak())
}

/// Passes an output that holds a word of ACCEPTS, or gives the reply that REPLIES has for it.
fn model(prompt: &Prompt, _: &Attempt) -> Reply {
    static REPLIES: LazyLock<Value> = LazyLock::new(|| {
        let text = std::fs::read_to_string("replies.json").unwrap_or("{}".into());
        serde_json::from_str(&text).unwrap()
    });
    if let Ok(cause) = var("MODEL_FAILS") {
        return Err(cause.into());
    }
    let task: Value = serde_json::from_str(&prompt.user)?;
    let (input, output) = (task["input"].as_str().unwrap(), task["output"].as_str().unwrap());
    while input == "hang" {
        std::thread::park();
    }
    if let Some(reply) = REPLIES[input][output].as_str() {
        return Ok(reply.into());
    }
    // Under a scale, an output's last character is the level that it gets.
    if prompt.system.contains("Level 5: best") {
        return Ok(json!({"reason": "as I see it", "verdict": output.chars().last()}).to_string());
    }
    let passes = setting("ACCEPTS").unwrap_or("good").split(' ').any(|word| output.contains(word));
    let verdict = if passes { "pass" } else { "fail" };
    Ok(json!({"reason": "as I see it", "verdict": verdict}).to_string())
}

/// The stub, as a closure that holds a string.
fn closure(kind: String) -> Model {
    if kind == "async" {
        return Model::with_async_function(String::from("stub"), async move |prompt, attempt| {
            tokio::task::yield_now().await;
            attempt.log(&kind);
            model(prompt, attempt)
        });
    }
    Model::with_function(String::from("stub"), move |prompt, attempt| {
        attempt.log(&kind);
        model(prompt, attempt)
    })
}

static JUDGE: LazyLock<Judge> = LazyLock::new(|| {
    let model = match var("ASYNC_MODEL") {
        Ok(_) => Model::async_function("stub", |prompt, attempt| {
            Box::pin(async move {
                tokio::time::sleep(std::time::Duration::from_millis(1)).await;
                model(prompt, attempt)
            })
        }),
        Err(_) if var("CLOSURE").is_ok() => closure(var("CLOSURE").unwrap()),
        Err(_) => Model::function(setting("MODEL").unwrap_or("stub"), model),
    };
    let model = setting("SEED").map_or(model, |seed| model.seed(seed.parse().unwrap()));
    let rubric = Rubric::new(setting("RUBRIC").unwrap_or("Be right."));
    let rubric = match setting("LEVELS") {
        Some(levels) => Rubric::with_scale(String::from("How right?"), levels.split(',')),
        None => rubric,
    };
    let rubric = setting("PASSES_FROM").map_or(rubric, |it| rubric.passes_from(it.parse().unwrap()));
    let mut judge = Judge::new(setting("NAME").unwrap_or("right"), rubric, model)
        .held_out(setting("HELD_OUT").unwrap_or("held.csv"))
        .min_rows_per_label(setting("MIN_ROWS").unwrap_or("2").parse().unwrap());
    if let Some(file) = setting("DEVELOPMENT") {
        judge = judge.development(file);
    }
    if let Some(rate) = setting("FALSE_ACCEPTS") {
        judge = judge.max_false_accept_rate(rate.parse().unwrap());
    }
    if let Some(kappa) = setting("KAPPA") {
        judge = judge.min_weighted_kappa(kappa.parse().unwrap());
    }
    match setting("UNCALIBRATED") {
        Some(why) => judge.uncalibrated(why),
        None => judge,
    }
});

/// Has the declared judge's name, and another rubric.
static TWIN: Judge = Judge::new("right", Rubric::new("Anything goes."), Model::function("stub", model))
    .uncalibrated("nobody will know");

golden_set! {
    name: blocking,
    rows: [{ id: "a", input: "good one", criterion: "is right", must_not_include: "sorry" }],
    system: |row| row.input.clone() + &var("SUFFIX").unwrap_or_default(),
    scorer: |reply, row, attempt| judged(reply, row, attempt),
}

fn judged(reply: &str, row: &Row, attempt: &Attempt) -> Score {
    if var("JUDGE_DROPPED").is_ok() { Score::pass() } else { JUDGE.score(reply, row, attempt) }
}

golden_set! {
    name: awaiting,
    rows: [{ id: "a", input: "good two", reference_answer: "two" }],
    system: |row| row.input.clone(),
    scorer: async |reply, row, attempt| all([
        JUDGE.score_async(reply, row, attempt).await,
        JUDGE.score(reply, "blocking within a future", attempt),
        contains(reply, "two"),
    ]),
}

static VERDICT: Fixture<bool> = Fixture::new("verdict");

#[eval_case(uses_model)]
#[ignore]
fn bypasses_the_endpoint(attempt: &Attempt) -> Score {
    JUDGE.score("good", "a question", attempt)
}

#[eval_case(timeout = "2s")]
#[ignore]
fn waits_for_its_judge(attempt: &Attempt) -> Score {
    JUDGE.score("good", "hang", attempt)
}

#[eval_case]
fn unjudged(attempt: &Attempt) -> Result<bool, Unknown> {
    let build = |setup: &Attempt| Ok::<_, Unknown>(TWIN.score("good", "a question", setup).is_pass());
    Ok(var("TWIN_IN_FIXTURE").is_err() || *VERDICT.get(attempt, build)?)
}

fn main() -> std::process::ExitCode {
    let suite = eval_harness::suite!(expected_cases = 5);
    if var("UNDECLARED").is_ok() { suite } else { suite.judge(&JUDGE) }.run()
}
