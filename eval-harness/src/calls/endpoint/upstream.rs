//! The client that sends requests on.
//!
//! Cargo gives a crate one set of features for the whole build. With reqwest or rustls here, the
//! application's own client would get another TLS provider, proxy or compression under test.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::Read;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http_body_util::{BodyExt, Either, Full};
use hyper::body::{Bytes, Incoming as Body};
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use hyper_http_proxy::{Intercept, Proxy, ProxyConnector};
use hyper_tls::HttpsConnector;
use hyper_tls::native_tls::TlsConnector;
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::legacy::{self, ResponseFuture};
use hyper_util::rt::TokioExecutor;
use url::Url;

use super::incoming::Incoming;
use super::proxy;
use crate::lock::locked;

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MOST_REDIRECTS: usize = 5;

pub(crate) type Failure = Box<dyn Error + Send + Sync>;

/// Sends a request over a pool of connections to one origin.
type Client = Arc<dyn Fn(Request<Full<Bytes>>) -> ResponseFuture + Send + Sync>;

/// An answer whose body may still be on its way.
pub(crate) struct Reply(Response<Either<Body, Full<Bytes>>>);

impl Reply {
    pub(crate) fn status(&self) -> StatusCode {
        self.0.status()
    }

    pub(crate) fn headers(&self) -> &HeaderMap {
        self.0.headers()
    }

    /// The next piece of the body, until it ends.
    pub(crate) async fn chunk(&mut self) -> Result<Option<Bytes>, Failure> {
        let frame = self.0.frame().await.transpose()?;
        Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
    }

    pub(crate) async fn bytes(self) -> Result<Bytes, Failure> {
        Ok(self.0.collect().await?.to_bytes())
    }
}

/// Sends `request` on. The error says what went wrong.
pub(super) async fn send(request: &Incoming) -> Result<Reply, String> {
    fetch(&request.method, &request.url, &request.headers, &request.body).await.map_err(describe)
}

/// Sends a request once, following redirects within its origin.
pub(crate) async fn fetch(
    method: &Method,
    url: &Url,
    headers: &HeaderMap,
    body: &Bytes,
) -> Result<Reply, Failure> {
    let client = client(url)?;
    let mut request = Request::new(Full::new(body.clone()));
    *request.method_mut() = method.clone();
    *request.headers_mut() = with_defaults(headers, url);
    let (mut url, mut redirects) = (url.clone(), 0);
    loop {
        *request.uri_mut() = without_login(&url).parse()?;
        let response = client(request.clone()).await?;
        let Some(next) = redirect(&response, &url).filter(|_| redirects < MOST_REDIRECTS) else {
            return unzipped(response).await;
        };
        if !matches!(response.status().as_u16(), 307 | 308) && request.method() != Method::HEAD {
            *request.method_mut() = Method::GET;
            *request.body_mut() = Full::default();
            request.headers_mut().remove(header::CONTENT_TYPE);
        }
        (url, redirects) = (next, redirects + 1);
    }
}

/// What went wrong, with its causes. It never holds the URL, which may hold a key.
pub(crate) fn describe(error: Failure) -> String {
    let causes = std::iter::successors(Some(&*error as &dyn Error), |&error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn with_defaults(headers: &HeaderMap, url: &Url) -> HeaderMap {
    let mut headers = headers.clone();
    headers.entry(header::ACCEPT).or_insert(HeaderValue::from_static("*/*"));
    // A compressed stream could not be passed on as it arrives.
    headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    if let Some(login) = proxy::login(url) {
        headers.entry(header::AUTHORIZATION).or_insert(login);
    }
    headers
}

fn without_login(url: &Url) -> String {
    url.origin().ascii_serialization() + &url[url::Position::BeforePath..url::Position::AfterQuery]
}

fn redirect(response: &Response<Body>, from: &Url) -> Option<Url> {
    let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
    let to = from.join(response.headers().get(header::LOCATION)?.to_str().ok()?).ok()?;
    (is_redirect && to.origin() == from.origin()).then_some(to)
}

/// Some servers compress unasked, and a reply must be text to be counted and redacted.
async fn unzipped(response: Response<Body>) -> Result<Reply, Failure> {
    if response.headers().get(header::CONTENT_ENCODING).is_none_or(|name| name != "gzip") {
        return Ok(Reply(response.map(Either::Left)));
    }
    let (mut head, body) = response.into_parts();
    let (zipped, mut body) = (body.collect().await?.to_bytes(), Vec::new());
    if !zipped.is_empty() {
        flate2::read::MultiGzDecoder::new(&*zipped).read_to_end(&mut body)?;
    }
    head.headers.remove(header::CONTENT_ENCODING);
    Ok(Reply(Response::from_parts(head, Either::Right(Full::new(body.into())))))
}

fn client(url: &Url) -> Result<Client, Failure> {
    static CLIENTS: Mutex<BTreeMap<String, Client>> = Mutex::new(BTreeMap::new());
    let (mut clients, origin) = (locked(&CLIENTS), url.origin().ascii_serialization());
    if let Some(client) = clients.get(&origin) {
        return Ok(client.clone());
    }
    let client = new_client(url, proxy::for_url(url, |name| std::env::var(name).ok())?)?;
    clients.insert(origin, client.clone());
    Ok(client)
}

fn new_client(url: &Url, proxy_url: Option<Url>) -> Result<Client, Failure> {
    let mut tcp = HttpConnector::new();
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    tcp.set_nodelay(true);
    tcp.enforce_http(false);
    // Reading the root certificates takes time, and a local model must work without them.
    if url.scheme() == "http" && proxy_url.is_none() {
        return Ok(pool(tcp, HeaderMap::new()));
    }
    let tls = TlsConnector::new()?;
    let direct = HttpsConnector::from((tcp, tls.clone().into()));
    let Some(proxy_url) = proxy_url else { return Ok(pool(direct, HeaderMap::new())) };
    let mut proxy = Proxy::new(Intercept::All, without_login(&proxy_url).parse()?);
    if let Some(login) = proxy::login(&proxy_url) {
        proxy.set_header(header::PROXY_AUTHORIZATION, login);
    }
    let for_proxy = proxy.headers().clone();
    let proxied = ProxyConnector::from_proxy_unsecured(direct, proxy);
    Ok(match url.scheme() {
        "http" => pool(proxied, for_proxy),
        _ => pool(HttpsConnector::from((proxy::Tunnel(proxied), tls.into())), HeaderMap::new()),
    })
}

fn pool(connector: impl Connect + Clone + Send + Sync + 'static, headers: HeaderMap) -> Client {
    let client = legacy::Client::builder(TokioExecutor::new()).build(connector);
    Arc::new(move |mut request| {
        request.headers_mut().extend(headers.clone());
        client.request(request)
    })
}
