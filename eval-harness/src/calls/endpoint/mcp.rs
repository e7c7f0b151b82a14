//! The sessions of MCP over HTTP.
//!
//! A server names a session at random, and a replayed `initialize` opens none. So the client always
//! gets a stand-in name, and the real session is opened when the first live call needs it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use hyper::header::{HeaderMap, HeaderValue};
use hyper::{Method, StatusCode};
use serde_json::Value;

use super::incoming::Incoming;
use super::response::{Head, Response};
use super::upstream;
use crate::lock::locked;

const HEADER: &str = "mcp-session-id";

/// By their stand-in names.
static SESSIONS: Mutex<BTreeMap<HeaderValue, Arc<Session>>> = Mutex::new(BTreeMap::new());

pub(super) struct Session {
    stand_in: HeaderValue,
    /// The request that began it.
    initialize: Incoming,
    /// The steps of the handshake that were replayed, which the server has yet to see.
    unsent: Mutex<Vec<Incoming>>,
    /// The server's name for it, if it gave one. Held while the handshake is made up for.
    name: tokio::sync::Mutex<Option<HeaderValue>>,
}

impl Session {
    /// The session that `request` begins or belongs to. `body` is its JSON.
    pub(super) fn of(request: &Incoming, body: &Value) -> Option<Arc<Self>> {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        if body["method"] != "initialize" || body["params"].get("protocolVersion").is_none() {
            return Self::named_in(&request.headers);
        }
        let stand_in = format!("eval-harness-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        let session = Arc::new(Self {
            stand_in: stand_in.parse().ok()?,
            initialize: request.clone(),
            unsent: Mutex::default(),
            name: tokio::sync::Mutex::default(),
        });
        locked(&SESSIONS).insert(session.stand_in.clone(), Arc::clone(&session));
        Some(session)
    }

    fn named_in(headers: &HeaderMap) -> Option<Arc<Self>> {
        locked(&SESSIONS).get(headers.get(HEADER)?).cloned()
    }

    pub(super) fn note_replayed(&self, request: &Incoming) {
        let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        if matches!(body["method"].as_str(), Some("initialize" | "notifications/initialized")) {
            locked(&self.unsent).push(request.clone());
        }
    }

    pub(super) fn name_in(&self, response: &mut Response) {
        response.headers_mut().insert(HEADER, self.stand_in.clone());
    }

    /// Sends `request` within the real session.
    pub(super) async fn send(&self, request: &Incoming) -> Result<upstream::Reply, String> {
        let name = self.open().await?;
        let reply = upstream::send(&within(request, name.as_ref())).await?;
        if name.is_some() && reply.status() == StatusCode::NOT_FOUND {
            return Err("the MCP server has ended the session".into());
        }
        if let Some(given) = reply.headers().get(HEADER) {
            *self.name.lock().await = Some(given.clone());
        }
        Ok(reply)
    }

    async fn open(&self) -> Result<Option<HeaderValue>, String> {
        let mut name = self.name.lock().await;
        loop {
            let Some(step) = locked(&self.unsent).first().cloned() else { return Ok(name.clone()) };
            let mut reply = upstream::send(&within(&step, name.as_ref())).await?;
            if !reply.status().is_success() {
                return Err(format!("the MCP server answered its handshake {}", reply.status()));
            }
            *name = reply.headers().get(HEADER).cloned().or(name.take());
            // The step is done once its result begins to come.
            reply.chunk().await.map_err(upstream::describe)?;
            locked(&self.unsent).remove(0);
        }
    }
}

fn within(request: &Incoming, name: Option<&HeaderValue>) -> Incoming {
    let mut request = request.clone();
    request.headers.remove(HEADER);
    if let Some(name) = name {
        request.headers.insert(HEADER, name.clone());
    }
    request
}

/// Answers the requests that only keep a session up. Clients send them in the background, so they
/// are no calls, and may come after the attempt has ended.
pub(super) async fn upkeep(method: &Method, headers: &HeaderMap) -> Option<Response> {
    let session = Session::named_in(headers)?;
    let status = match *method {
        // It asks for a stream that never ends, which a server may decline.
        Method::GET => StatusCode::METHOD_NOT_ALLOWED,
        Method::DELETE => {
            if let Some(name) = session.name.lock().await.take() {
                let mut end = within(&session.initialize, Some(&name));
                (end.method, end.body) = (Method::DELETE, Default::default());
                // A session that is not ended expires, so no verdict rests on this.
                let _ = tokio::time::timeout(upstream::CONNECT_TIMEOUT, upstream::send(&end)).await;
            }
            StatusCode::OK
        }
        _ => return None,
    };
    Some(Head { status, content_type: None, content_encoding: None }.with_bytes(""))
}
