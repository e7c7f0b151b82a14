//! What the endpoint sends to the application's client.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use base64::prelude::{BASE64_STANDARD, Engine};
use http_body_util::{Either, Full};
use hyper::StatusCode;
use hyper::body::{Bytes, Frame};
use hyper::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderValue};
use serde_json::json;
use serde_json::value::RawValue;
use tokio::sync::mpsc;

use crate::calls::recording::{Body, Reply};

pub(super) type Response = hyper::Response<Either<Full<Bytes>, Relay>>;

/// The body of a live stream. An `Err` breaks the connection, as the upstream did.
pub(super) struct Relay(pub(super) mpsc::UnboundedReceiver<io::Result<Bytes>>);

impl hyper::body::Body for Relay {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        self.0.poll_recv(context).map(|next| next.map(|bytes| bytes.map(Frame::data)))
    }
}

/// All of a reply's head that is recorded. A live client gets no more, so that a replay is the same.
#[derive(Clone)]
pub(super) struct Head {
    pub(super) status: StatusCode,
    pub(super) content_type: Option<String>,
    pub(super) content_encoding: Option<String>,
}

impl Head {
    pub(super) fn of(reply: &super::upstream::Reply) -> Self {
        let header = |name| Some(reply.headers().get(name)?.to_str().ok()?.to_owned());
        Self {
            status: reply.status(),
            content_type: header(CONTENT_TYPE),
            content_encoding: header(CONTENT_ENCODING).filter(|name| name != "identity"),
        }
    }

    pub(super) fn is(&self, media_type: &str) -> bool {
        self.content_type
            .as_ref()
            .is_some_and(|given| given.to_ascii_lowercase().contains(media_type))
    }

    pub(super) fn with(&self, body: Either<Full<Bytes>, Relay>) -> Response {
        let mut response = Response::new(body);
        *response.status_mut() = self.status;
        for (name, value) in
            [(CONTENT_TYPE, &self.content_type), (CONTENT_ENCODING, &self.content_encoding)]
        {
            if let Some(Ok(value)) = value.as_deref().map(HeaderValue::from_str) {
                response.headers_mut().insert(name, value);
            }
        }
        response
    }

    pub(super) fn with_bytes(&self, bytes: impl Into<Bytes>) -> Response {
        self.with(Either::Left(Full::new(bytes.into())))
    }

    pub(super) fn recorded(&self, bytes: &[u8]) -> Reply {
        let body = match str::from_utf8(bytes) {
            Err(_) => Body::Base64(BASE64_STANDARD.encode(bytes)),
            Ok(text) => match serde_json::from_str::<Box<RawValue>>(text) {
                Ok(json) if json.get() == text && !text.contains(['\n', '\r']) => {
                    Body::Json(json.into())
                }
                _ => {
                    let ending = if self.is("event-stream") && text.contains("\n\n") {
                        "\n\n"
                    } else {
                        "\n"
                    };
                    Body::Text(text.split_inclusive(ending).map(str::to_owned).collect())
                }
            },
        };
        let Self { status, content_type, content_encoding } = self.clone();
        Reply::Http { status: status.as_u16(), content_type, content_encoding, body }
    }
}

/// The head and the body that `reply` recorded.
pub(super) fn replayed(reply: &Reply) -> Result<(Head, Vec<u8>), String> {
    let Reply::Http { status, content_type, content_encoding, body } = reply else {
        return Err("it holds no HTTP reply".into());
    };
    let head = Head {
        status: StatusCode::from_u16(*status).map_err(|cause| cause.to_string())?,
        content_type: content_type.clone(),
        content_encoding: content_encoding.clone(),
    };
    let body = match body {
        Body::Json(json) => json.get().into(),
        Body::Text(parts) => parts.concat().into_bytes(),
        Body::Base64(digits) => {
            BASE64_STANDARD.decode(digits).map_err(|cause| cause.to_string())?
        }
    };
    Ok((head, body))
}

/// A reply that no client retries: they retry 408, 409, 429 and 5xx.
pub(super) fn refusal(message: &str) -> Response {
    let mut response = error(StatusCode::BAD_REQUEST, message);
    response.headers_mut().insert("x-should-retry", HeaderValue::from_static("false"));
    response
}

/// An error in the shape that OpenAI's and Anthropic's clients both read.
pub(super) fn error(status: StatusCode, message: &str) -> Response {
    let error =
        json!({ "type": "invalid_request_error", "message": format!("eval-harness: {message}") });
    let head =
        Head { status, content_type: Some("application/json".into()), content_encoding: None };
    head.with_bytes(json!({ "type": "error", "error": error }).to_string())
}
