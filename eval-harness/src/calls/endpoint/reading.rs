//! What a reply means to the request that it answers: whether it may be recorded, and what it cost.

use hyper::header::{AUTHORIZATION, HeaderMap};
use serde_json::Value;

use super::fault::{self, Fault};
use super::incoming::Incoming;
use super::response::Head;
use crate::calls::live::Answered;
use crate::calls::price::{Bill, Prices};
use crate::calls::recording;
use crate::calls::recording::SHOWN;
use crate::provider::{Format, Reply, Route};
use crate::text;

const SIGNED: &str = "the request is signed with AWS SigV4, and a signature covers the host, so it \
                      cannot pass through the endpoint: use a Bedrock API key, or make the call \
                      within `attempt.recorded`";

/// What must be known of a request to read its reply.
pub(super) struct Reading {
    pub(super) route: Route,
    is_signed: bool,
    is_streamed: bool,
}

impl Reading {
    pub(super) fn of(request: &Incoming, canonical: &Value) -> Self {
        let body = &canonical["body"];
        let authorization = request.headers.get(AUTHORIZATION);
        Self {
            route: Route::of(request.method.as_str(), request.url.path(), body),
            is_signed: authorization.is_some_and(|value| value.as_bytes().starts_with(b"AWS4-")),
            is_streamed: body["stream"] == true,
        }
    }

    /// Reads a reply that has come to its end, and says what keeps it from being recorded.
    pub(super) fn read(
        &self,
        head: &Head,
        headers: &HeaderMap,
        body: &[u8],
    ) -> (Reply, Option<Fault>) {
        let classify = |error: &str| fault::classify(&self.route, head.status, headers, error);
        if self.is_signed && matches!(head.status.as_u16(), 401 | 403) {
            return (Reply::default(), Some(Fault::Fatal(SIGNED)));
        }
        if !head.status.is_success() {
            return (Reply::default(), classify(&String::from_utf8_lossy(body)));
        }
        let reply = Reply::read(self.route.format, body);
        // Gateways send the status before they know how a model's reply will end.
        let is_cut = || {
            let is_json = head.is("json") && !head.is("ndjson") && head.content_encoding.is_none();
            is_json && serde_json::from_slice::<serde::de::IgnoredAny>(body).is_err()
        };
        let fault = match &reply.error {
            _ if !self.route.asks_a_model() || reply.is_answer() => None,
            Some(error) => classify(error),
            None if is_cut() => Some(Fault::Passing(None)),
            None if self.route.format.is_none() => None,
            None if body.trim_ascii().is_empty() => Some(Fault::Passing(None)),
            // A sign-in page will come again, and a reply that we cannot read would be paid again.
            None => Some(Fault::Lasting),
        };
        (reply, fault)
    }

    /// The fault that a recorded reply would be today. Earlier versions recorded some.
    pub(super) fn fault_in(&self, head: &Head, body: &[u8]) -> Option<Fault> {
        let is_unchecked = head.status.is_success() && self.route.format.is_none();
        if is_unchecked || !self.route.asks_a_model() {
            return None;
        }
        self.read(head, &HeaderMap::new(), body).1
    }

    /// What to record of `reply`, whose bytes are `recorded`.
    pub(super) fn answered(
        &self,
        reply: &Reply,
        recorded: recording::Reply,
        prices: &Prices,
    ) -> Answered {
        let is_paid =
            reply.tokens.is_some() || (self.route.asks_a_model() && reply.error.is_none());
        // Users give prices for the name in the request, which a reply may make longer.
        let name = self.route.model.as_ref().or(reply.model.as_ref()).cloned().unwrap_or_default();
        let lack =
            std::iter::once(&name).chain(reply.consulted.keys()).find_map(|it| prices.lack(it));
        let uncounted = is_paid.then(|| lack.unwrap_or_else(|| self.no_tokens(&name)));
        let (tokens, consulted, cost_usd) = (reply.tokens, reply.consulted.clone(), reply.cost_usd);
        Answered {
            reply: recorded,
            answer: text::shorten(&reply.message.text, SHOWN).into_owned(),
            truncated: reply.is_cut_off(),
            usage: is_paid.then_some(Bill::Model { name, tokens, consulted, cost_usd }),
            uncounted,
        }
    }

    fn no_tokens(&self, model: &str) -> String {
        let is_openai = matches!(self.route.format, Some(Format::OpenAiChat) | None);
        let way_out = if is_openai && self.is_streamed {
            "an OpenAI-style stream needs `stream_options.include_usage` in its request"
        } else {
            "say what to count for such a call by adding `.per_uncounted_call(usd)` to its price"
        };
        format!("--max-cost cannot count a reply of `{model}` that gives no tokens: {way_out}")
    }
}
