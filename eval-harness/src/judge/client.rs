//! The built-in client: genai, pointed at the attempt's endpoint.

use std::sync::{Arc, LazyLock};

use genai::chat::{ChatOptions, ChatRequest, JsonSpec, ReasoningEffort, StopReason};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ServiceTarget};
use reqwest::dns::{Name, Resolve, Resolving};

use super::verdict::no_verdict;
use super::{Model, Prompt};
use crate::attempt::Attempt;
use crate::score::Unknown;

/// Genai sends no request without a key, and a replay or a local server needs none.
const NO_KEY: &str = "no-key-is-set";

static CLIENT: LazyLock<Result<Client, Unknown>> = LazyLock::new(|| {
    let (loopback, tls) = (true, false);
    let builder = crate::attempt::http_client(loopback, tls).map_err(Unknown::new)?;
    let http = builder.dns_resolver(Arc::new(NoNames)).build().map_err(Unknown::new)?;
    Client::builder().with_reqwest(http).build().map_err(Unknown::new)
});

/// The endpoint's address is a number, so this stops any adapter that would go around it.
struct NoNames;

impl Resolve for NoNames {
    fn resolve(&self, _: Name) -> Resolving {
        Box::pin(async {
            Err("this provider's adapter ignores the endpoint: use `Model::function`".into())
        })
    }
}

pub(super) async fn chat(
    model: &Model,
    prompt: &Prompt,
    attempt: &Attempt,
) -> Result<String, Unknown> {
    let effort = prompt.reasoning_effort.map(|effort| {
        ReasoningEffort::from_keyword(effort)
            .ok_or_else(|| Unknown(format!("`{effort}` is no reasoning effort, as `low` is")))
    });
    let options = ChatOptions {
        temperature: prompt.temperature,
        max_tokens: prompt.max_tokens,
        seed: prompt.seed,
        reasoning_effort: effort.transpose()?,
        response_format: prompt.schema.clone().map(|it| JsonSpec::new("verdict", it).into()),
        ..ChatOptions::default()
    };
    let request = ChatRequest::from_user(&*prompt.user).with_system(&*prompt.system);
    let call = Call::new(model, attempt).await?;
    let response = call.client.exec_chat(call.target.clone(), request, Some(&options)).await;
    let response = response.map_err(|cause| call.failed(&cause))?;
    let reply = response.texts().concat();
    // Providers keep to a schema only in a reply that ends of itself.
    match response.stop_reason {
        None | Some(StopReason::Completed(_)) => Ok(reply),
        Some(StopReason::MaxTokens(_)) => {
            Err(no_verdict("its reply was truncated: raise `max_tokens`", &reply))
        }
        Some(other) => Err(no_verdict(&format!("it stopped with `{}`", other.raw()), &reply)),
    }
}

pub(super) async fn embed(
    model: &Model,
    texts: Vec<String>,
    attempt: &Attempt,
) -> Result<Vec<Vec<f32>>, Unknown> {
    let call = Call::new(model, attempt).await?;
    let response = call.client.embed_batch(call.target.clone(), texts, None).await;
    Ok(response.map_err(|cause| call.failed(&cause))?.into_vectors())
}

struct Call<'a> {
    client: &'static Client,
    target: ServiceTarget,
    attempt: &'a Attempt,
    /// The variable that should hold the key, if it holds none.
    unset: Option<String>,
}

impl<'a> Call<'a> {
    async fn new(model: &Model, attempt: &'a Attempt) -> Result<Self, Unknown> {
        let client = CLIENT.as_ref().map_err(Clone::clone)?;
        let mut target = client.resolve_service_target(model.name).await.map_err(Unknown::new)?;
        let variable = match (model.key_variable, &target.auth) {
            (Some(name), _) => Some(name.to_owned()),
            // A provider's key is for that provider's own address.
            (None, AuthData::FromEnv(name)) if model.url.is_none() => Some(name.clone()),
            _ => None,
        };
        let key = variable.as_ref().and_then(|name| std::env::var(name).ok());
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        let unset = variable.filter(|_| key.is_none());
        target.auth = AuthData::Key(key.unwrap_or_else(|| NO_KEY.to_owned()));
        // Genai joins paths to a base that ends in a slash.
        let base = attempt.endpoint(model.url.unwrap_or(target.endpoint.base_url()));
        target.endpoint = Endpoint::from_owned(format!("{}/", base.trim_end_matches('/')));
        Ok(Self { client, target, attempt, unset })
    }

    fn failed(&self, cause: &genai::Error) -> Unknown {
        if let Some(variable) = &self.unset {
            self.attempt.log(format_args!("{variable} is not set, and a live call needs it"));
        }
        Unknown(format!("the call to the model failed: {cause}"))
    }
}
