//! Which proxy a request goes through, by the variables that curl reads.

use std::io;
use std::net::IpAddr;
use std::pin::Pin;
use std::task::{Context, Poll};

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::Uri;
use hyper::header::HeaderValue;
use hyper_http_proxy::{ProxyConnector, ProxyStream};
use hyper_tls::HttpsConnector;
use hyper_util::client::legacy::connect::HttpConnector;
use ipnet::IpNet;
use percent_encoding::percent_decode_str;
use tower_service::Service;
use url::Url;

/// The proxy for `url`. A server on this machine has none.
pub(super) fn for_url(
    url: &Url,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Url>, String> {
    let first_set = |names: &[String]| {
        let spellings = names.iter().flat_map(|name| [name.to_uppercase(), name.clone()]);
        let mut set = spellings.filter_map(|name| Some((variable(&name)?, name)));
        set.find(|(value, _)| !value.trim().is_empty())
    };
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let (exempt, _) = first_set(&["no_proxy".into()]).unwrap_or_default();
    if is_loopback(host) || exempt.split(',').any(|rule| covers(rule.trim(), host)) {
        return Ok(None);
    }
    let names = [format!("{}_proxy", url.scheme()), "all_proxy".into()];
    let Some((value, name)) = first_set(&names) else { return Ok(None) };
    let scheme = if value.contains("://") { "" } else { "http://" };
    match Url::parse(&format!("{scheme}{}", value.trim())) {
        Ok(proxy) if matches!(proxy.scheme(), "http" | "https") => Ok(Some(proxy)),
        // The value is not shown, since it may hold a password.
        _ => Err(format!("{name} is not the URL of an http:// or https:// proxy")),
    }
}

/// The header for the user and password in `url`, if it has any.
pub(super) fn login(url: &Url) -> Option<HeaderValue> {
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let digits = BASE64_STANDARD.encode(percent_decode_str(&pair).collect::<Vec<_>>());
    HeaderValue::try_from(format!("Basic {digits}")).ok().filter(|_| pair != ":")
}

type Direct = HttpsConnector<HttpConnector>;

/// Hands over a tunnel as a plain connection, so that requests in it are not written as for a proxy.
#[derive(Clone)]
pub(super) struct Tunnel(pub(super) ProxyConnector<Direct>);

impl Service<Uri> for Tunnel {
    type Response = <Direct as Service<Uri>>::Response;
    type Error = io::Error;
    type Future = Pin<Box<dyn Future<Output = io::Result<Self::Response>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, upstream: Uri) -> Self::Future {
        let opening = self.0.call(upstream);
        Box::pin(async {
            match opening.await? {
                ProxyStream::Regular(tunnel) => Ok(tunnel),
                _ => Err(io::Error::other("the proxy opened no tunnel")),
            }
        })
    }
}

fn is_loopback(host: &str) -> bool {
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => covers("localhost", host),
    }
}

/// Whether one entry of `NO_PROXY` names `host`, a domain above it, or a network that holds it.
fn covers(rule: &str, host: &str) -> bool {
    if let (Ok(network), Ok(address)) = (rule.parse::<IpNet>(), host.parse::<IpAddr>()) {
        return network.contains(&address);
    }
    let domain = rule.trim_start_matches(['*', '.']).to_ascii_lowercase();
    rule == "*" || host == domain || host.ends_with(&format!(".{domain}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(url: &str, variables: &[(&str, &str)]) -> Result<Option<String>, String> {
        let variable = |name: &str| Some(variables.iter().find(|it| it.0 == name)?.1.to_owned());
        Ok(for_url(&url.parse().unwrap(), variable)?.map(String::from))
    }

    #[test]
    fn the_scheme_chooses_the_variable() {
        let variables = [("https_proxy", "secure:1"), ("HTTP_PROXY", " "), ("ALL_PROXY", "any:2")];
        assert_eq!(chosen("https://a.test", &variables), Ok(Some("http://secure:1/".into())));
        assert_eq!(chosen("http://a.test", &variables), Ok(Some("http://any:2/".into())));
        assert_eq!(chosen("http://a.test", &[]), Ok(None));
        let refusal = chosen("https://a.test", &[("ALL_PROXY", "socks5://me:secret@b")]);
        assert_eq!(refusal, Err("ALL_PROXY is not the URL of an http:// or https:// proxy".into()));
    }

    #[test]
    fn loopback_and_the_hosts_in_no_proxy_are_asked_directly() {
        let variables = [("ALL_PROXY", "p:1"), ("no_proxy", "A.test, .b.test,10.0.0.0/8,")];
        let is_direct = |host| chosen(&format!("http://{host}"), &variables) == Ok(None);
        for host in ["a.test", "x.a.test", "b.test", "10.1.2.3", "localhost", "[::1]", "127.0.0.2"]
        {
            assert!(is_direct(host), "{host}");
        }
        for host in ["xa.test", "a.test.x", "11.1.2.3"] {
            assert!(!is_direct(host), "{host}");
        }
    }
}
