//! The built-in client, which reaches a provider through the attempt's endpoint.

use hyper::Method;
use hyper::header::{HeaderMap, HeaderValue};

use super::prompt::Prompt;
use super::verdict::no_verdict;
use crate::calls::endpoint::upstream;
use crate::provider::ask::{Effort, Hosted, Question, Request};
use crate::provider::{Ending, Reply, Route};
use crate::run::Attempt;
use crate::score::Unknown;
use crate::text;

pub(super) struct Client {
    model: Hosted<'static>,
    base_url: &'static str,
    key_variable: Option<&'static str>,
}

impl Client {
    pub(super) fn new(
        name: &'static str,
        url: Option<&'static str>,
        key_variable: Option<&'static str>,
    ) -> Result<Self, Unknown> {
        let model = Hosted::find(name).map_err(Unknown)?;
        // A provider's key is for that provider's own address.
        let key_variable = key_variable.or(model.service.key_variable.filter(|_| url.is_none()));
        Ok(Self { model, base_url: url.unwrap_or(model.service.base_url), key_variable })
    }

    pub(super) async fn chat(&self, prompt: &Prompt, attempt: &Attempt) -> Result<String, Unknown> {
        let request = self.model.chat(&Question {
            system: &prompt.system,
            user: &prompt.user,
            schema: prompt.schema.as_ref(),
            temperature: prompt.temperature,
            max_tokens: prompt.max_tokens,
            seed: prompt.seed,
            effort: prompt.reasoning_effort.map(Effort::parse).transpose().map_err(Unknown)?,
        });
        let reply = self.post(&request, attempt).await?;
        let text = reply.message.text;
        // Providers keep to a schema only in a reply that ends of itself.
        match reply.ending {
            None | Some(Ending::Whole) => Ok(text),
            Some(Ending::CutOff) => {
                Err(no_verdict("its reply was truncated: raise `max_tokens`", &text))
            }
            Some(Ending::Other(why)) => Err(no_verdict(&format!("it stopped with `{why}`"), &text)),
        }
    }

    pub(super) async fn embed(
        &self,
        texts: &[&str],
        attempt: &Attempt,
    ) -> Result<Vec<Vec<f32>>, Unknown> {
        let reply = self.post(&self.model.embed(texts).map_err(Unknown)?, attempt).await?;
        Ok(reply.vectors)
    }

    async fn post(&self, request: &Request, attempt: &Attempt) -> Result<Reply, Unknown> {
        let key = self.key_variable.and_then(|name| std::env::var(name).ok());
        let key = key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        self.exchange(request, key, attempt).await.map_err(|cause| {
            if let (Some(variable), None) = (self.key_variable, key) {
                attempt.log(format_args!("{variable} is not set, and a live call needs it"));
            }
            Unknown(format!("the call to the model failed: {}", upstream::describe(cause)))
        })
    }

    async fn exchange(
        &self,
        request: &Request,
        key: Option<&str>,
        attempt: &Attempt,
    ) -> Result<Reply, upstream::Failure> {
        let base = attempt.endpoint(self.base_url);
        let url: url::Url = format!("{}/{}", base.trim_end_matches('/'), request.path).parse()?;
        let mut headers = HeaderMap::new();
        for (name, value) in self.model.headers(key) {
            let value = HeaderValue::try_from(value).map_err(|_| "its key is not one line")?;
            headers.insert(name, value);
        }
        let body = request.body.to_string().into();
        let reply = upstream::fetch(&Method::POST, &url, &headers, &body).await?;
        let (status, body) = (reply.status(), reply.bytes().await?);
        let route = Route::of("POST", url.path(), &request.body);
        let reply = Reply::read(route.format, &body);
        if status.is_success() && reply.is_answer() {
            return Ok(reply);
        }
        let body = String::from_utf8_lossy(&body);
        Err(format!("it answered {status}: {}", text::shorten(&body, 500)).into())
    }
}
