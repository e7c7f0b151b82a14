//! Putting a prompt to a model, whichever code calls it.

#[cfg(feature = "judge")]
use super::client::Client;
use super::model::{Caller, Model};
use super::prompt::{self, Prompt};
use super::rubric::Rubric;
#[cfg(feature = "judge")]
use crate::provider::ask::{Effort, Hosted};
use crate::run::Attempt;
use crate::score::Unknown;

impl Model {
    /// Why it cannot be asked, if it cannot.
    pub(super) fn mistake(&self) -> Option<String> {
        if self.name.trim().is_empty() {
            return Some("the model has no name".into());
        }
        if self.temperature.is_some_and(|it| !(it.is_finite() && it >= 0.0)) {
            return Some("`temperature` must be a number, 0 or more".into());
        }
        #[cfg(feature = "judge")]
        if self.is_built_in() {
            let effort = self.reasoning_effort.map(Effort::parse);
            return Hosted::find(self.name).err().or(effort.and_then(Result::err));
        }
        let unused = "`url` and `key_variable` do nothing for a model that is a function";
        self.url.or(self.key_variable).map(|_| unused.into())
    }

    /// All of it that bears on a verdict.
    pub(super) fn identity(&self) -> String {
        // Stored verdicts under the plain name are those of another model, and must not count.
        #[cfg(feature = "judge")]
        if self.is_built_in()
            && self.reasoning_effort.is_none()
            && Hosted::find(self.name).is_ok_and(|model| model.was_cut_short())
        {
            return format!("{self}, by its whole name");
        }
        self.to_string()
    }

    pub(super) fn prompt(&self, rubric: &Rubric, material: String) -> Prompt {
        let schema = serde_json::from_str(&prompt::schema(rubric)).expect("the schema is JSON");
        self.prompt_of(prompt::instructions(rubric), material, schema)
    }

    pub(super) fn prompt_of(
        &self,
        system: String,
        user: String,
        schema: serde_json::Value,
    ) -> Prompt {
        Prompt {
            system,
            user,
            schema: self.has_schema.then_some(schema),
            temperature: self.temperature,
            max_tokens: self.max_tokens,
            seed: self.seed,
            reasoning_effort: self.reasoning_effort,
        }
    }

    pub(super) fn ask(&self, prompt: &Prompt, attempt: &Attempt) -> Result<String, Unknown> {
        let key = (self.name, prompt);
        match self.caller {
            Caller::Function(ask) => attempt.recorded(key, || ask(prompt, attempt)),
            Caller::Closure(ask) => attempt.recorded(key, || ask(prompt, attempt)),
            #[cfg(feature = "async")]
            _ => wait_for(attempt, || self.ask_async(prompt, attempt)),
        }
    }

    #[cfg(feature = "async")]
    pub(super) async fn ask_async(
        &self,
        prompt: &Prompt,
        attempt: &Attempt,
    ) -> Result<String, Unknown> {
        let key = (self.name, prompt);
        match self.caller {
            Caller::Function(_) | Caller::Closure(_) => on_own_thread(|| self.ask(prompt, attempt)),
            Caller::AsyncFunction(ask) => {
                attempt.recorded_async(key, || ask(prompt, attempt)).await
            }
            Caller::AsyncClosure(ask) => attempt.recorded_async(key, || ask(prompt, attempt)).await,
            #[cfg(feature = "judge")]
            Caller::BuiltIn => Box::pin(self.client()?.chat(prompt, attempt)).await,
        }
    }

    #[cfg(feature = "judge")]
    pub(super) fn is_built_in(&self) -> bool {
        matches!(self.caller, Caller::BuiltIn)
    }

    #[cfg(feature = "judge")]
    pub(super) fn client(&self) -> Result<Client, Unknown> {
        Client::new(self.name, self.url, self.key_variable)
    }
}

/// Drives a future from code that may itself be running in one.
#[cfg(feature = "async")]
pub(super) fn wait_for<F: Future<Output: Send>>(
    attempt: &Attempt,
    future: impl FnOnce() -> F + Send,
) -> F::Output {
    on_own_thread(|| crate::run::runtime::block_on(attempt.trace(), future()))
}

/// Tokio, and the blocking clients built on it, refuse to block a thread that is within a runtime.
#[cfg(feature = "async")]
fn on_own_thread<T: Send>(code: impl FnOnce() -> T + Send) -> T {
    let joined = std::thread::scope(|scope| scope.spawn(code).join());
    joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
