//! Answering one request: from its recording, or from the upstream with bounded retries.

use std::cell::Cell;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use http_body_util::BodyExt;
use hyper::{Request, StatusCode};
use serde_json::Value;
use tokio::task::block_in_place;
use url::Url;

use super::fault::{Fault, gist};
use super::incoming::Incoming;
use super::mcp::Session;
use super::outgoing::{Exchange, quote};
use super::reading::Reading;
use super::response::{self, Head, Response};
use super::{stream, upstream};
use crate::calls::caller::Caller;
use crate::calls::lookup::Found;
use crate::calls::price::Bill;
use crate::calls::recording::Reply;
use crate::calls::shared::OMITTED;
use crate::calls::throttle::Queue;
use crate::fingerprint::Fingerprint;
use crate::record::{CallOrigin, Stage};
use crate::score::Unknown;

/// How often a client may repeat a failed request before it is refused, since some never give up.
const CLIENT_TRIES: usize = 4;

/// How one try ended.
enum Tried {
    Answered(Response),
    Stream(Head, upstream::Reply),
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
    let mut request = request.map_err(|reason| caller.unresolved(reason))?;
    leave_out(caller, &mut request);
    let canonical = request.canonical(&mut caller.state().secrets);
    let reading = Reading::of(&request, &canonical);
    let session = Session::of(&request, &canonical["body"]);
    let (found, recorded_error) = look_up(caller, upstream, canonical, &reading)?;
    let mut response = match found {
        Found::Replayed(response) => {
            session.iter().for_each(|session| session.note_replayed(&request));
            response
        }
        Found::Live(call) => {
            let subject = format!("{} {}", request.method, request.address());
            let session = session.clone();
            Exchange { call, reading, session, recorded_error, subject }.run(&request).await?
        }
    };
    session.inspect(|session| session.name_in(&mut response));
    Ok(response)
}

/// Under `--mutate`, takes a piece out of a request that a case's system makes.
fn leave_out(caller: &Caller, request: &mut Incoming) {
    let is_system = caller.stage() == Stage::System && !caller.is_fixture();
    if let Some(omission) = caller.calls().omission.as_ref().filter(|_| is_system)
        && let Some(body) =
            omission.apply(request.method.as_str(), request.url.path(), &request.body)
    {
        request.body = body.into();
        caller.trace().metric(OMITTED, 1.0);
    }
}

/// Passes over a recording that holds a fault. A live run passes over an unheard-of error too, which
/// may have been one and costs nothing to ask about again, and gets its gist.
fn look_up(
    caller: &Caller,
    upstream: &Url,
    canonical: Value,
    reading: &Reading,
) -> Result<(Found<Response>, Option<Fingerprint>), Unknown> {
    let recorded_error = Cell::new(None);
    let provider = format!("{upstream} {:?}", reading.route.model);
    let found = caller.look_up(canonical, CallOrigin::Model, &provider, &|recording| {
        let (head, body) = response::replayed(&recording.reply)?;
        // No fault has tokens counted, and reading thousands of embeddings again would be slow.
        if let Some(Bill::Model { tokens: Some(_), .. }) = recording.usage {
            return Ok(head.with_bytes(body));
        }
        match reading.fault_in(&head, &body) {
            None => Ok(head.with_bytes(body)),
            Some(Fault::Unheard) if !caller.calls().live => Ok(head.with_bytes(body)),
            Some(fault) => {
                let text = String::from_utf8_lossy(&body);
                recorded_error.set((fault == Fault::Unheard).then(|| gist(&text)));
                Err(format!("the provider {}", failure(&head, &text)))
            }
        }
    })?;
    Ok((found, recorded_error.get()))
}

impl Exchange {
    async fn run(self, request: &Incoming) -> Result<Response, Unknown> {
        let (call, calls) = (&self.call, self.call.caller().calls());
        if call.earlier_faults() >= CLIENT_TRIES {
            return Err(call.fail(&format!("{} has failed {CLIENT_TRIES} times", self.subject)));
        }
        let lack = self.reading.route.model.as_ref().and_then(|model| calls.prices.lack(model));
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

    async fn try_once(&self, request: &Incoming) -> Result<Tried, Unknown> {
        let unreachable = |cause: String| {
            let what = format!("gave no reply: {cause}");
            let response = response::error(StatusCode::BAD_GATEWAY, &what);
            Ok(Tried::Failed { fault: Fault::Passing(None), what, response })
        };
        let sent = match &self.session {
            Some(session) => session.send(request).await,
            None => upstream::send(request).await,
        };
        let reply = match sent {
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
        let (said, fault) = self.reading.read(head, headers, &body);
        match fault {
            None if head.status.is_success() => {
                self.record(said, self.without_grants(head, &body))?
            }
            None => self.call.record(head.recorded(&body).into())?,
            Some(Fault::Unheard) => self.take_unheard(head, &body)?,
            Some(fault) => {
                let text = said.error.unwrap_or_else(|| String::from_utf8_lossy(&body).into());
                let what = failure(head, &self.redacted(&text));
                let response = if head.status.is_client_error() || head.status.is_server_error() {
                    head.with_bytes(body)
                } else {
                    response::error(StatusCode::BAD_GATEWAY, &what)
                };
                return Ok(Tried::Failed { fault, what, response });
            }
        }
        Ok(Tried::Answered(head.with_bytes(body)))
    }

    /// A token that a reply grants goes to the client, but not into the file.
    fn without_grants(&self, head: &Head, body: &[u8]) -> Reply {
        let caller = self.call.caller();
        match str::from_utf8(body) {
            Ok(text) if !self.reading.route.asks_a_model() => {
                let environment = &caller.calls().secrets;
                head.recorded(caller.state().secrets.without_grants(text, environment).as_bytes())
            }
            _ => head.recorded(body),
        }
    }

    fn take_unheard(&self, head: &Head, body: &[u8]) -> Result<(), Unknown> {
        let error = String::from_utf8_lossy(body);
        if self.recorded_error == Some(gist(&error)) {
            return self.call.record(head.recorded(body).into());
        }
        let what = format!("{} {}", self.subject, failure(head, &self.redacted(&error)));
        self.call.leave_in_doubt(head.recorded(body), gist(&error), &self.redacted(&what));
        Ok(())
    }
}

/// What the provider did, if it replied with `text` and that is a fault.
fn failure(head: &Head, text: &str) -> String {
    let lack = if head.status.is_success() { " with no answer of a model" } else { "" };
    format!("answered {}{lack}: {}", head.status, quote(text))
}
