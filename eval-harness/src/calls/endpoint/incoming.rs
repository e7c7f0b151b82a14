//! A client's request: what is sent on, and the canonical form by which it is known.

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::Method;
use hyper::body::Bytes;
use hyper::header::{CONTENT_TYPE, HeaderMap};
use hyper::http::request::Parts;
use serde_json::{Map, Value};
use url::Url;

use crate::calls::secrets::{Secrets, is_secret_field, name_ends_in};
use crate::fingerprint::sha256;
use crate::sort::sort_by;

/// About one connection, and so not sent on. The endpoint asks for its own compression.
const OF_THE_CONNECTION: [&str; 12] = [
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "host",
    "http2-settings",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

/// The starts and the endings of headers that say who asks or when, and not what is asked.
const NOISE_STARTS: [&str; 15] = [
    "amz-sdk-",
    "b3",
    "baggage",
    "mcp-session-id",
    "openai-organization",
    "openai-project",
    "sentry-",
    "traceparent",
    "tracestate",
    "x-amz-content-sha256",
    "x-b3-",
    "x-datadog-",
    "x-goog-api-client",
    "x-goog-user-project",
    "x-stainless-",
];
const NOISE_ENDINGS: [&str; 8] = [
    "useragent",
    "requestid",
    "correlationid",
    "traceid",
    "spanid",
    "tracecontext",
    "idempotencykey",
    "amzdate",
];

const SECRET_ENDINGS: [&str; 10] = [
    "auth",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "key",
    "password",
    "secret",
    "signature",
    "token",
];

/// Known to hold no credential. Any other header is recorded as a digest.
const READABLE: [&str; 6] = [
    "accept",
    "anthropic-beta",
    "anthropic-version",
    "content-encoding",
    "content-type",
    "openai-beta",
];

#[derive(Clone)]
pub(super) struct Incoming {
    pub(super) method: Method,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) body: Bytes,
}

impl Incoming {
    /// `prefix` is the length of the part of the path that names the endpoint.
    pub(super) fn new(
        upstream: &Url,
        prefix: usize,
        head: Parts,
        body: Bytes,
    ) -> Result<Self, String> {
        let mut url = upstream.clone();
        url.set_path(&head.uri.path()[prefix..]);
        let queries: Vec<_> = upstream.query().into_iter().chain(head.uri.query()).collect();
        url.set_query(Some(&*queries.join("&")).filter(|query| !query.is_empty()));
        let rest = url.path().strip_prefix(upstream.path().trim_end_matches('/'));
        if !rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/')) {
            return Err(format!(
                "the client asked for {}, which is outside the upstream's path {}\n\
                 give `endpoint` a URL that all of the client's requests start with",
                url.path(),
                upstream.path()
            ));
        }
        let mut headers = head.headers;
        OF_THE_CONNECTION.iter().for_each(|name| drop(headers.remove(*name)));
        Ok(Self { method: head.method, url, headers, body })
    }

    /// The URL with no credentials and no query.
    pub(super) fn address(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }

    /// Everything that bears on the reply. Credentials go to `secrets` instead.
    pub(super) fn canonical(&self, secrets: &mut Secrets) -> Value {
        self.learn_login(secrets);
        let mut request = Map::new();
        request.insert("method".into(), self.method.as_str().into());
        request.insert("url".into(), self.address().into());
        request.insert("headers".into(), self.canonical_headers(secrets).into());
        let query = parameters(&self.url, secrets);
        if !query.is_empty() {
            request.insert("query".into(), query.into());
        }
        if !self.body.is_empty() {
            let (name, body) = self.canonical_body(secrets);
            request.insert(name.into(), body);
        }
        request.into()
    }

    fn learn_login(&self, secrets: &mut Secrets) {
        let (user, password) = (self.url.username(), self.url.password().unwrap_or_default());
        if !user.is_empty() || !password.is_empty() {
            secrets.learn(if password.is_empty() { user } else { password });
            secrets.learn(&BASE64_STANDARD.encode(format!("{user}:{password}")));
        }
    }

    fn canonical_headers(&self, secrets: &mut Secrets) -> Map<String, Value> {
        let mut kept = Map::new();
        for name in self.headers.keys().map(|name| name.as_str()) {
            let values = self.headers.get_all(name).iter();
            let values: Vec<_> =
                values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
            let value = values.join(", ");
            let value = if name == "content-type" {
                value.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
            } else if name == "accept" && value == "*/*" {
                continue;
            } else if READABLE.contains(&name) {
                value
            } else if name == "date"
                || NOISE_STARTS.iter().any(|start| name.starts_with(start))
                || name_ends_in(name, &NOISE_ENDINGS)
            {
                continue;
            } else if name_ends_in(name, &SECRET_ENDINGS) {
                learn_header(name, &value, secrets);
                continue;
            } else {
                format!("sha256:{}", &sha256(value)[..16])
            };
            kept.insert(name.to_owned(), value.into());
        }
        kept
    }

    fn canonical_body(&self, secrets: &mut Secrets) -> (&'static str, Value) {
        if let Ok(json) = serde_json::from_slice(&self.body) {
            return ("body", json);
        }
        let content_type = self.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let content_type = content_type.unwrap_or_default();
        let boundary =
            content_type.split(';').find_map(|part| part.trim().strip_prefix("boundary="));
        // Clients choose the boundary of a multipart body at random.
        let unbound = |text: &str| match boundary.map(|boundary| boundary.trim_matches('"')) {
            Some(boundary) => text.replace(&format!("--{boundary}"), "--boundary"),
            None => text.to_owned(),
        };
        match str::from_utf8(&self.body) {
            Ok(text) if content_type.starts_with("application/x-www-form-urlencoded") => {
                let mut form = self.url.clone();
                form.set_query(Some(text));
                ("form", parameters(&form, secrets).into())
            }
            Ok(text) => ("text", unbound(text).into()),
            Err(_) => {
                ("bytes_sha256", sha256(unbound(&self.body.escape_ascii().to_string())).into())
            }
        }
    }
}

fn learn_header(name: &str, value: &str, secrets: &mut Secrets) {
    if name == "cookie" {
        let cookies = value.split([';', ',']).filter_map(|cookie| cookie.split_once('='));
        return cookies.for_each(|(_, secret)| secrets.learn(secret));
    }
    match value.split_once(' ') {
        Some((_scheme, secret)) => secrets.learn(secret.trim()),
        // What is left of `Bearer {key}` when there is no key.
        None if value.eq_ignore_ascii_case("bearer") => {}
        None => secrets.learn(value),
    }
}

/// The query of `url` in order of name, less its credentials.
fn parameters(url: &Url, secrets: &mut Secrets) -> Vec<String> {
    const SECRET: [&str; 6] = ["auth", "key", "password", "secret", "sig", "token"];
    const ENDINGS: [&str; 6] =
        ["accesskey", "appkey", "credential", "securitytoken", "signature", "subscriptionkey"];
    let raw = url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
    let mut kept = Vec::new();
    for ((name, value), raw) in url.query_pairs().zip(raw) {
        if SECRET.contains(&&*name.to_ascii_lowercase())
            || is_secret_field(&name)
            || name_ends_in(&name, &ENDINGS)
        {
            secrets.learn(&value);
            secrets.learn(raw.split_once('=').unwrap_or_default().1);
        } else {
            kept.push((name, value));
        }
    }
    sort_by(&mut kept, |a, b| a.0.cmp(&b.0));
    kept.into_iter().map(|(name, value)| format!("{name}={value}")).collect()
}
