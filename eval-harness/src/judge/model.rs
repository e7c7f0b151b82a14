//! Whom a judge asks, and with which settings.

use std::fmt::{self, Display};
#[cfg(feature = "async")]
use std::pin::Pin;

use super::keep::keep;
use super::prompt::Prompt;
use crate::run::Attempt;

/// What a [`Model::function`] returns: the model's reply, as it came.
pub type Reply = Result<String, Box<dyn std::error::Error>>;

#[cfg(feature = "async")]
pub(super) type Pending<'a> = Pin<Box<dyn Future<Output = Reply> + 'a>>;

#[cfg(feature = "async")]
type AsyncFunction = for<'a> fn(&'a Prompt, &'a Attempt) -> Pending<'a>;

#[cfg(feature = "async")]
type AsyncClosure = dyn for<'a> Fn(&'a Prompt, &'a Attempt) -> Pending<'a> + Sync;

/// A model and its settings. There is no default model, and no setting is sent unless it is set.
///
/// Each `const fn` that takes text or a function has a twin that starts with `with_`, for strings
/// and closures that are made at run time. What a twin is given is kept until the process ends.
///
/// ```
/// # #[cfg(feature = "judge")] {
/// use eval_harness::judge::Model;
///
/// const HOSTED: Model = Model::named("claude-haiku-4-5");
/// const LOCAL: Model = Model::named("openai::small").url("http://127.0.0.1:8080/v1").temperature(0.0);
///
/// let name = std::env::var("JUDGE_MODEL").unwrap_or("gpt-4.1-mini".into());
/// let chosen = Model::with_name(name).max_tokens(200);
/// # }
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Model {
    pub(super) name: &'static str,
    pub(super) caller: Caller,
    pub(super) url: Option<&'static str>,
    pub(super) key_variable: Option<&'static str>,
    pub(super) has_schema: bool,
    pub(super) temperature: Option<f64>,
    pub(super) max_tokens: Option<u32>,
    pub(super) seed: Option<u64>,
    pub(super) reasoning_effort: Option<&'static str>,
}

/// The code that calls the model.
#[derive(Clone, Copy)]
pub(super) enum Caller {
    #[cfg(feature = "judge")]
    BuiltIn,
    Function(fn(&Prompt, &Attempt) -> Reply),
    Closure(&'static (dyn Fn(&Prompt, &Attempt) -> Reply + Sync)),
    #[cfg(feature = "async")]
    AsyncFunction(AsyncFunction),
    #[cfg(feature = "async")]
    AsyncClosure(&'static AsyncClosure),
}

impl fmt::Debug for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl Model {
    const fn new(name: &'static str, caller: Caller) -> Self {
        Self {
            name,
            caller,
            url: None,
            key_variable: None,
            has_schema: true,
            temperature: None,
            max_tokens: None,
            seed: None,
            reasoning_effort: None,
        }
    }

    /// A provider's model. Needs the `judge` feature.
    ///
    /// The name tells the provider if it starts as `gpt-`, `claude-`, `gemini-`, `command`,
    /// `deepseek-` or `grok` do, and any unknown name is taken for Ollama's. A prefix settles it:
    ///
    /// | Prefix | Requests |
    /// | --- | --- |
    /// | `openai::`, `openai_resp::` | OpenAI's Chat Completions; its Responses, the default from GPT-5 on |
    /// | `anthropic::`, `minimax::` | Anthropic's Messages, whose `max_tokens` is the model's limit unless set |
    /// | `gemini::`, `gemini_ix::` | Gemini's `generateContent`; its Interactions |
    /// | `ollama::`, `ollama_cloud::` | Ollama's own |
    /// | `aihubmix::`, `aliyun::`, `api_route::`, `atlascloud::`, `baidu::`, `bigmodel::`, `cloudgpu::`, `cohere::`, `deepseek::`, `fireworks::`, `github_copilot::`, `groq::`, `heabsy::`, `kimi::`, `mimo::`, `mistral::`, `moonshot::`, `nebius::`, `omlx::`, `open_router::`, `qwen_cloud::`, `requesty::`, `runcrate::`, `together::`, `xai::`, `zai::` | Chat Completions, at that service |
    ///
    /// The key is in a variable such as `OPENAI_API_KEY` or `OPEN_ROUTER_API_KEY`, which a failed
    /// call names. The rest of the name is sent as it is written.
    #[cfg(feature = "judge")]
    pub const fn named(name: &'static str) -> Self {
        Self::new(name, Caller::BuiltIn)
    }

    /// As [`named`](Self::named), for a name that is made at run time.
    #[cfg(feature = "judge")]
    pub fn with_name(name: impl AsRef<str>) -> Self {
        Self::named(keep(name))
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
        Self::new(name, Caller::Function(ask))
    }

    /// As [`function`](Self::function), for a closure that holds something, such as a client.
    ///
    /// ```
    /// use eval_harness::judge::Model;
    /// # struct Client;
    /// # impl Client { fn chat(&self, _: &str, _: &str) -> std::io::Result<String> { Ok(String::new()) } }
    /// # let (client, version) = (Client, 2);
    ///
    /// let ours = Model::with_function(format!("small-v{version}"), move |prompt, _| {
    ///     Ok(client.chat(&prompt.system, &prompt.user)?)
    /// });
    /// ```
    pub fn with_function(
        name: impl AsRef<str>,
        ask: impl Fn(&Prompt, &Attempt) -> Reply + Sync + 'static,
    ) -> Self {
        Self::new(keep(name), Caller::Closure(Box::leak(Box::new(ask))))
    }

    /// As [`function`](Self::function), for `|prompt, attempt| Box::pin(async move { ... })`.
    #[cfg(feature = "async")]
    pub const fn async_function(name: &'static str, ask: AsyncFunction) -> Self {
        Self::new(name, Caller::AsyncFunction(ask))
    }

    /// As [`with_function`](Self::with_function), for `async move |prompt, attempt| { ... }`.
    #[cfg(feature = "async")]
    pub fn with_async_function(
        name: impl AsRef<str>,
        ask: impl AsyncFn(&Prompt, &Attempt) -> Reply + Sync + 'static,
    ) -> Self {
        let ask = &*Box::leak(Box::new(ask));
        let boxed: Box<AsyncClosure> =
            Box::new(move |prompt, attempt| Box::pin(ask(prompt, attempt)));
        Self::new(keep(name), Caller::AsyncClosure(Box::leak(boxed)))
    }

    /// The base URL of a server to ask in place of the provider's. It is sent no key but that of
    /// [`key_variable`](Self::key_variable).
    pub const fn url(mut self, base: &'static str) -> Self {
        self.url = Some(base);
        self
    }

    /// As [`url`](Self::url), for text that is made at run time.
    pub fn with_url(self, base: impl AsRef<str>) -> Self {
        self.url(keep(base))
    }

    /// The variable that holds the key, if not the provider's usual one. A replay needs no key.
    pub const fn key_variable(mut self, name: &'static str) -> Self {
        self.key_variable = Some(name);
        self
    }

    /// As [`key_variable`](Self::key_variable), for text that is made at run time.
    pub fn with_key_variable(self, name: impl AsRef<str>) -> Self {
        self.key_variable(keep(name))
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

    /// The sampling seed. It is not sent to Anthropic or to OpenAI's Responses, which have none.
    pub const fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// How hard a reasoning model is to think: `none`, `minimal`, `low`, `medium`, `high`, `xhigh`
    /// or `max`. Anthropic, Gemini and Ollama are sent the nearest setting that the model has.
    pub const fn reasoning_effort(mut self, effort: &'static str) -> Self {
        self.reasoning_effort = Some(effort);
        self
    }

    /// As [`reasoning_effort`](Self::reasoning_effort), for text that is made at run time.
    pub fn with_reasoning_effort(self, effort: impl AsRef<str>) -> Self {
        self.reasoning_effort(keep(effort))
    }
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
