//! Whom a judge asks, and with which settings.

use std::fmt::{self, Display};
#[cfg(feature = "async")]
use std::pin::Pin;

use super::Prompt;
use crate::attempt::Attempt;
use crate::error::Error;
use crate::score::Unknown;

/// What a [`Model::function`] returns: the model's reply, as it came.
pub type Reply = Result<String, Box<dyn std::error::Error>>;

#[cfg(feature = "async")]
type AsyncFunction =
    for<'a> fn(&'a Prompt, &'a Attempt) -> Pin<Box<dyn Future<Output = Reply> + 'a>>;

/// A model and its settings. There is no default model, and no setting is sent unless it is set.
///
/// ```
/// use eval_harness::judge::Model;
///
/// const HOSTED: Model = Model::named("claude-haiku-4-5");
/// const LOCAL: Model = Model::named("openai::small").url("http://127.0.0.1:8080/v1").temperature(0.0);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Model {
    pub(super) name: &'static str,
    client: Client,
    pub(super) url: Option<&'static str>,
    pub(super) key_variable: Option<&'static str>,
    pub(super) has_schema: bool,
    pub(super) temperature: Option<f64>,
    pub(super) max_tokens: Option<u32>,
    pub(super) seed: Option<u64>,
    pub(super) reasoning_effort: Option<&'static str>,
}

#[derive(Debug, Clone, Copy)]
enum Client {
    BuiltIn,
    Function(fn(&Prompt, &Attempt) -> Reply),
    #[cfg(feature = "async")]
    AsyncFunction(AsyncFunction),
}

impl Model {
    /// A provider's model, through the `genai` crate and the `judge` feature. The name tells the
    /// provider, or a prefix such as `openai::`, `anthropic::`, `gemini::` or `ollama::` does.
    pub const fn named(name: &'static str) -> Self {
        Self {
            name,
            client: Client::BuiltIn,
            url: None,
            key_variable: None,
            has_schema: true,
            temperature: None,
            max_tokens: None,
            seed: None,
            reasoning_effort: None,
        }
    }

    /// A function of your own, which calls the model directly. It is [recorded](Attempt::recorded),
    /// so it runs only under `--live`. `name` stands for all that the function does: change it
    /// when the model, or anything that the function adds to the prompt, changes.
    ///
    /// ```
    /// use eval_harness::judge::Model;
    /// # fn chat(system: &str, user: &str) -> std::io::Result<String> { Ok(String::new()) }
    ///
    /// const OURS: Model = Model::function("small-v2", |prompt, _| Ok(chat(&prompt.system, &prompt.user)?));
    /// ```
    pub const fn function(name: &'static str, ask: fn(&Prompt, &Attempt) -> Reply) -> Self {
        Self { client: Client::Function(ask), ..Self::named(name) }
    }

    /// As [`function`](Self::function), for `|prompt, attempt| Box::pin(async move { ... })`.
    #[cfg(feature = "async")]
    pub const fn async_function(name: &'static str, ask: AsyncFunction) -> Self {
        Self { client: Client::AsyncFunction(ask), ..Self::named(name) }
    }

    /// The base URL of a server to ask in place of the provider's. It is sent no key but that of
    /// [`key_variable`](Self::key_variable).
    pub const fn url(mut self, base: &'static str) -> Self {
        self.url = Some(base);
        self
    }

    /// The variable that holds the key, if not the provider's usual one. A replay needs no key.
    pub const fn key_variable(mut self, name: &'static str) -> Self {
        self.key_variable = Some(name);
        self
    }

    /// Asks for JSON in words alone, for a model that refuses a schema.
    pub const fn without_schema(mut self) -> Self {
        self.has_schema = false;
        self
    }

    /// The sampling temperature.
    pub const fn temperature(mut self, temperature: f64) -> Self {
        self.temperature = Some(temperature);
        self
    }

    /// The most tokens in a reply. One that is cut off is no verdict.
    pub const fn max_tokens(mut self, tokens: u32) -> Self {
        self.max_tokens = Some(tokens);
        self
    }

    /// The sampling seed, where the provider has one.
    pub const fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// How hard a reasoning model is to think, such as `low` or `high`.
    pub const fn reasoning_effort(mut self, effort: &'static str) -> Self {
        self.reasoning_effort = Some(effort);
        self
    }

    pub(super) fn is_built_in(&self) -> bool {
        matches!(self.client, Client::BuiltIn)
    }

    /// Why it cannot be asked, if it cannot.
    pub(super) fn mistake(&self) -> Option<Error> {
        if self.name.trim().is_empty() {
            Some(Error::new("the model has no name"))
        } else if self.is_built_in() && !cfg!(feature = "judge") {
            Some(feature_off())
        } else if !self.is_built_in() && self.url.or(self.key_variable).is_some() {
            Some(Error::new("`url` and `key_variable` do nothing for a model that is a function"))
        } else if self.temperature.is_some_and(|it| !(it.is_finite() && it >= 0.0)) {
            Some(Error::new("`temperature` must be a number, 0 or more"))
        } else {
            None
        }
    }

    pub(super) fn ask(&self, prompt: &Prompt, attempt: &Attempt) -> Result<String, Unknown> {
        match self.client {
            Client::Function(ask) => attempt.recorded((self.name, prompt), || ask(prompt, attempt)),
            #[cfg(feature = "async")]
            _ => wait_for(attempt, || self.ask_async(prompt, attempt)),
            #[cfg(not(feature = "async"))]
            Client::BuiltIn => Err(Unknown::new(feature_off())),
        }
    }

    #[cfg(feature = "async")]
    pub(super) async fn ask_async(
        &self,
        prompt: &Prompt,
        attempt: &Attempt,
    ) -> Result<String, Unknown> {
        match self.client {
            Client::Function(_) => on_own_thread(|| self.ask(prompt, attempt)),
            Client::AsyncFunction(ask) => {
                attempt.recorded_async((self.name, prompt), || ask(prompt, attempt)).await
            }
            #[cfg(feature = "judge")]
            Client::BuiltIn => Box::pin(super::client::chat(self, prompt, attempt)).await,
            #[cfg(not(feature = "judge"))]
            Client::BuiltIn => Err(Unknown::new(feature_off())),
        }
    }
}

fn feature_off() -> Error {
    Error::feature_off("`Model::named`", "judge")
}

/// Drives a future from code that may itself be running in one.
#[cfg(feature = "async")]
pub(super) fn wait_for<F: Future<Output: Send>>(
    attempt: &Attempt,
    future: impl FnOnce() -> F + Send,
) -> F::Output {
    on_own_thread(|| crate::attempt::runtime::block_on(attempt.trace(), future()))
}

/// Tokio, and the blocking clients built on it, refuse to block a thread that is within a runtime.
#[cfg(feature = "async")]
fn on_own_thread<T: Send>(code: impl FnOnce() -> T + Send) -> T {
    let joined = std::thread::scope(|scope| scope.spawn(code).join());
    joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The name and every setting that bears on a reply. A judge's digest is made from this.
impl Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        // Reports show this, and a URL may hold a key.
        let url = self.url.map(|url| url.split(['?', '#']).next().unwrap_or(url));
        let address = url.and_then(|url| url.rsplit(['@']).next()).map(str::to_owned);
        for (name, value) in [
            ("at", address),
            ("temperature", self.temperature.map(|it| it.to_string())),
            ("max_tokens", self.max_tokens.map(|it| it.to_string())),
            ("seed", self.seed.map(|it| it.to_string())),
            ("reasoning_effort", self.reasoning_effort.map(str::to_owned)),
            ("without", (!self.has_schema).then(|| "schema".to_owned())),
        ] {
            value.map_or(Ok(()), |value| write!(f, ", {name} {value}"))?;
        }
        Ok(())
    }
}
