//! The client that sends requests on.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, Url};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

use super::incoming::Incoming;

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Sends `request` once. The error says what went wrong, without the URL, which may hold a key.
pub(super) async fn send(request: &Incoming) -> Result<reqwest::Response, String> {
    let Incoming { method, url, headers, body } = request;
    let request = client(url)?.request(method.clone(), url.clone()).headers(headers.clone());
    request.body(body.clone()).send().await.map_err(describe)
}

pub(super) fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |e| e.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn client(url: &Url) -> Result<&'static Client, String> {
    static CLIENTS: [OnceLock<Result<Client, String>>; 4] = [const { OnceLock::new() }; 4];
    let (loopback, tls) = (is_loopback(url), url.scheme() == "https");
    let client = &CLIENTS[usize::from(loopback) * 2 + usize::from(tls)];
    let client = client.get_or_init(|| {
        let builder = builder(loopback, tls).map_err(|cause| cause.to_string())?;
        builder.build().map_err(describe)
    });
    client.as_ref().map_err(Clone::clone)
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host.parse()
        .map_or(host == "localhost" || host.ends_with(".localhost"), |ip: std::net::IpAddr| {
            ip.to_canonical().is_loopback() || ip.is_unspecified()
        })
}

pub(crate) fn builder(
    loopback: bool,
    tls: bool,
) -> Result<ClientBuilder, Box<dyn std::error::Error>> {
    // Named here and not installed, so that the application's own choice of provider stands.
    #[allow(deprecated, reason = "it lacks only post-quantum key exchange, and builds far sooner")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    // A local model must work on a machine that has no root certificates.
    let config = if loopback && !tls {
        config.with_root_certificates(RootCertStore::empty())
    } else {
        config.with_platform_verifier()?
    };
    let within_origin = Policy::custom(|next| {
        let stays =
            next.previous().first().is_some_and(|first| first.origin() == next.url().origin());
        if stays && next.previous().len() <= 5 { next.follow() } else { next.stop() }
    });
    let builder = Client::builder()
        .tls_backend_preconfigured(config.with_no_client_auth())
        .redirect(within_origin)
        .referer(false)
        .connect_timeout(CONNECT_TIMEOUT);
    Ok(if loopback { builder.no_proxy() } else { builder })
}
