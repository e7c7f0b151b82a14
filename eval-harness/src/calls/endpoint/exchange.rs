//! Answering one request: from its recording, or from the upstream with bounded retries.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use http_body_util::BodyExt;
use hyper::{Request, StatusCode};
use reqwest::Url;
use serde_json::Value;
use tokio::task::block_in_place;

use super::fault::{self, Fault};
use super::incoming::{self, Incoming};
use super::reading::Reading;
use super::response::{self, Head, Response};
use super::{stream, upstream};
use crate::calls::caller::Caller;
use crate::calls::live::LiveCall;
use crate::calls::lookup::Found;
use crate::calls::recording::Reply;
use crate::calls::throttle::Queue;
use crate::record::CallOrigin;
use crate::score::Unknown;
use crate::text;

/// How often a client may repeat a failed request before it is refused, since some never give up.
const CLIENT_TRIES: usize = 4;

/// A call on its way to the upstream.
pub(super) struct Exchange {
    pub(super) call: LiveCall,
    pub(super) model: Option<String>,
    /// The method and URL, for messages.
    pub(super) subject: String,
}

/// How one try ended.
enum Tried {
    Answered(Response),
    Stream(Head, reqwest::Response),
    Failed { fault: Fault, what: String, response: Response },
}

pub(super) async fn answer(
    caller: &Caller,
    upstream: &Url,
    prefix: usize,
    request: Request<hyper::body::Incoming>,
) -> Result<Response, Unknown> {
    let (head, body) = request.into_parts();
    let body = body.collect().await.map_err(|cause| {
        caller.unresolved(format_args!("the client broke off a request: {cause}"))
    })?;
    let request = Incoming::new(upstream, prefix, head, body.to_bytes());
    let request = request.map_err(|reason| caller.unresolved(reason))?;
    let canonical = request.canonical(&mut caller.state().secrets);
    let model = incoming::model(&canonical);
    let found = caller.look_up(canonical, CallOrigin::Model, &response::replayed)?;
    match found {
        Found::Replayed(response) => Ok(response),
        Found::Live(call) => {
            let subject = format!("{} {}", request.method, request.address());
            Exchange { call, model, subject }.run(&request).await
        }
    }
}

impl Exchange {
    async fn run(self, request: &Incoming) -> Result<Response, Unknown> {
        let (call, calls) = (&self.call, self.call.caller().calls());
        if call.earlier_faults() >= CLIENT_TRIES {
            return Err(call.fail(&format!("{} has failed {CLIENT_TRIES} times", self.subject)));
        }
        let lack = self.model.as_ref().and_then(|model| calls.prices.lack(model));
        if let (Some(_), Some(lack)) = (calls.throttle.max_cost, lack) {
            calls.throttle.stop(&lack);
        }
        let mut backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(250))
            .with_max_delay(Duration::from_secs(30))
            .with_max_times(calls.throttle.caps.retries)
            .with_jitter()
            .build();
        loop {
            call.await_turn(Queue::Endpoint).await?;
            let (sent, time_left) = (tokio::time::Instant::now(), call.time_left());
            let tried = tokio::time::timeout(time_left, self.try_once(request)).await;
            let (fault, what, response) = match tried.map_err(|_| call.time_out())?? {
                Tried::Answered(response) => return Ok(response),
                Tried::Stream(head, reply) => {
                    let time_left = time_left.saturating_sub(sent.elapsed());
                    return Ok(stream::relay(self, head, reply, time_left));
                }
                Tried::Failed { fault, what, response } => (fault, what, response),
            };
            if let Fault::Passing(Some(wait)) = fault {
                calls.throttle.hold(wait).map_err(|error| call.refuse(&calls.fail(error)))?;
            }
            match (&fault, backoff.next()) {
                (Fault::Passing(asked), Some(delay)) => {
                    call.rest();
                    call.caller().log(format_args!("trying again: {} {what}", self.subject));
                    tokio::time::sleep(asked.unwrap_or(delay)).await;
                }
                _ => return self.give_up(&fault, &what).map(|()| response),
            }
        }
    }

    /// Ends the call as a fault. `Err` if the client should not try again.
    pub(super) fn give_up(&self, fault: &Fault, what: &str) -> Result<(), Unknown> {
        let mut reason = format!("{} {what}", self.subject);
        let caller = self.call.caller();
        caller.state().secrets.redact_error(&mut reason);
        if let Fault::Fatal(why) = fault {
            let reason = format!("{why}: {reason}");
            caller.calls().throttle.stop(&reason);
            return Err(self.call.refuse(&reason));
        }
        self.call.give_up(&reason, None);
        Ok(())
    }

    async fn try_once(&self, request: &Incoming) -> Result<Tried, Unknown> {
        let unreachable = |cause: String| {
            let what = format!("gave no reply: {cause}");
            let response = response::error(StatusCode::BAD_GATEWAY, &what);
            Ok(Tried::Failed { fault: Fault::Passing(None), what, response })
        };
        let reply = match upstream::send(request).await {
            Ok(reply) => reply,
            Err(cause) => return unreachable(cause),
        };
        let (head, headers) = (Head::of(&reply), reply.headers().clone());
        let is_stream = head.is("event-stream") || head.is("ndjson");
        if head.status.is_success() && is_stream && head.content_encoding.is_none() {
            return Ok(Tried::Stream(head, reply));
        }
        match reply.bytes().await {
            Ok(body) => block_in_place(|| self.take_whole(&head, &headers, body.into())),
            Err(cause) => unreachable(upstream::describe(cause)),
        }
    }

    fn take_whole(
        &self,
        head: &Head,
        headers: &hyper::HeaderMap,
        body: Vec<u8>,
    ) -> Result<Tried, Unknown> {
        let caller = self.call.caller();
        let mut secrets = caller.state().secrets.clone();
        let mut json = serde_json::from_slice::<Value>(&body).ok();
        let mut reading = Reading::default();
        json.iter().for_each(|json| reading.add(json));
        // Gateways send the status before they know how a model's reply will end.
        let is_cut = json.is_none() && head.is("json") && head.content_encoding.is_none();
        let is_false_success = self.model.is_some() && (reading.has_error || is_cut);
        let is_success = head.status.is_success() && !is_false_success;
        let body = match String::from_utf8(body) {
            Ok(mut text) => {
                if is_success {
                    secrets.redact(&mut text)
                } else {
                    secrets.redact_error(&mut text)
                }
                text.into_bytes()
            }
            Err(bytes) => bytes.into_bytes(),
        };
        if !is_success {
            let text = String::from_utf8_lossy(&body);
            let fault = if head.status.is_success() {
                fault::fatal(&text).or(Some(Fault::Passing(None)))
            } else {
                fault::classify(head.status, headers, &text, self.model.is_some())
            };
            if let Some(fault) = fault {
                let what = format!("answered {}: {}", head.status, quote(&text));
                let response = if head.status.is_client_error() || head.status.is_server_error() {
                    head.with_bytes(body)
                } else {
                    response::error(StatusCode::BAD_GATEWAY, &what)
                };
                return Ok(Tried::Failed { fault, what, response });
            }
            self.call.record(head.recorded(&body).into())?;
            return Ok(Tried::Answered(head.with_bytes(body)));
        }
        // A token that the reply grants goes to the client, but not into the file.
        json.iter_mut().filter(|_| self.model.is_none()).for_each(|json| secrets.take_fields(json));
        let reply = match str::from_utf8(&body).map(str::to_owned) {
            Ok(mut text) => {
                secrets.redact(&mut text);
                head.recorded(text.as_bytes())
            }
            Err(_) => head.recorded(&body),
        };
        self.land(reading, reply)?;
        Ok(Tried::Answered(head.with_bytes(body)))
    }

    pub(super) fn land(&self, mut reading: Reading, reply: Reply) -> Result<(), Unknown> {
        let caller = self.call.caller();
        caller.scrub(&mut reading.answer);
        self.call.record(reading.into_answered(reply, self.model.clone(), &caller.calls().prices))
    }
}

/// An error's body on one short line, less the partly starred key that OpenAI quotes.
pub(super) fn quote(body: &str) -> String {
    let words = body
        .split_whitespace()
        .take(200)
        .map(|word| if word.contains("***") { "<redacted>" } else { word });
    text::shorten(&words.collect::<Vec<_>>().join(" "), 500).into_owned()
}
