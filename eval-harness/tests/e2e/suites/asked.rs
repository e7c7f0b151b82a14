//! A suite whose judge asks a provider. Variables choose the model and its settings.

use std::sync::LazyLock;

use eval_harness::judge::{Judge, Model, Rubric, Task};
use eval_harness::prelude::*;

fn setting(name: &str) -> Option<&'static str> {
    std::env::var(name).ok().map(|value| &*value.leak())
}

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let mut model = Model::named(setting("MODEL").unwrap());
    if let Some(url) = setting("URL") {
        model = model.url(url);
    }
    if let Some(effort) = setting("EFFORT") {
        model = model.reasoning_effort(effort);
    }
    if let Some(seed) = setting("SEED") {
        model = model.seed(seed.parse().unwrap());
    }
    match setting("TUNED") {
        Some(_) => model.key_variable("TUNED").temperature(0.5).max_tokens(9).without_schema(),
        None => model,
    }
});

static JUDGE: LazyLock<Judge> = LazyLock::new(|| {
    let judge = Judge::new("agrees", Rubric::REFERENCE, *MODEL);
    match setting("HELD_OUT") {
        Some(file) => judge.held_out(file).min_rows_per_label(1),
        None => judge.uncalibrated("a test"),
    }
});

#[eval_case]
fn judged(attempt: &Attempt) -> Score {
    let task = Task::new("{{output}}").criterion("is short").reference_answer("{{name}}");
    JUDGE.score(setting("OUTPUT").unwrap_or("good"), task, attempt)
}

#[eval_case]
async fn embedded(attempt: &Attempt) -> Score {
    MODEL.similarity_async("near", "close", attempt).await.threshold(0.97)
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 2).judge(&JUDGE).run()
}
