//! Having a model turn the handbook's sentence into an answer to the question that was asked.

use crate::desk::{Reply, reply};
use crate::model::{Chat, ModelError};
use crate::router::Route;

const INSTRUCTIONS: &str = "You answer a customer's question in one short sentence, using only the fact that you are given.";

/// As [`reply`], with an answer worded by the model at `model_url`. Only the handbook's answers go
/// to the model: it never sees a message that is refused or passed to staff.
///
/// # Errors
///
/// If the model gives no reply.
pub fn reworded_reply(model_url: &str, message: &str) -> Result<Reply, ModelError> {
    let plain = reply(message);
    if plain.route != Route::Answer {
        return Ok(plain);
    }
    let chat = Chat {
        system: INSTRUCTIONS,
        user: &format!("Fact: {}\nQuestion: {message}", plain.text),
        temperature: Some(0.0),
        max_tokens: Some(48),
        schema: None,
    };
    Ok(Reply { text: chat.send(model_url)?, ..plain })
}

#[cfg(feature = "evals")]
pub(crate) mod evals {
    use eval_harness::judge::{self, Judge, Model, Prompt, Rubric};
    use eval_harness::prelude::*;

    use super::*;
    use crate::model::{MODEL, MODEL_URL};

    /// Was to decide whether a reworded answer still says what the handbook does. It accepts 14 of
    /// 19 wrong answers, as `-- --calibrate --held-out` shows, so no case may gate on it.
    pub static AGREES: Judge = Judge::new("agrees", Rubric::REFERENCE, JUDGE_MODEL)
        .development("golden/agrees-development.csv")
        .held_out("golden/agrees-held-out.csv");

    // With the harness's `judge` feature, `Model::named` takes the place of `ask`.
    const JUDGE_MODEL: Model = Model::function(MODEL, ask).temperature(0.0).max_tokens(120);

    fn ask(prompt: &Prompt, _: &Attempt) -> judge::Reply {
        let Prompt { system, user, schema, temperature, max_tokens, .. } = prompt;
        let (temperature, max_tokens, schema) = (*temperature, *max_tokens, schema.as_ref());
        Chat { system, user, temperature, max_tokens, schema }.send(MODEL_URL)
    }

    golden_set! {
        name: answers,
        file: "golden/reworded.csv",
        tags: ["model"],
        uses_model,
        system: |row, attempt| reworded_reply(&attempt.endpoint(MODEL_URL), &row.input),
        scorer: |reply, row| row.score(&reply.text),
    }
}
