//! The way from the endpoint to a provider: proxies, TLS, logins and redirects.
//!
//! `provider.test` has no address. The proxy on loopback answers for it.

use std::io::{Read, Write};
use std::sync::mpsc;

use hyper_tls::native_tls::{Identity, TlsAcceptor};

use super::judge_client::{PASS, openai, project};
use super::provider::{Provider, respond};
use crate::kit::{Project, Ran};

/// For `me:p@ss`.
const LOGIN: &str = "authorization: Basic bWU6cEBzcw==";

fn ask(project: &Project, url: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command = project.evals(&["judged", "--live", "--accept"]);
    command.env("NO_PROXY", "nothing.test").env("MODEL", "llama3.2").env("URL", url);
    Ran::of(command.envs(variables.to_vec()))
}

fn with_login(url: &str) -> String {
    url.replace("://", "://me:p%40ss@")
}

fn verdict() -> String {
    let message = &openai(PASS, "stop")["choices"][0]["message"];
    serde_json::json!({"message": message, "done": true}).to_string()
}

#[test]
fn plain_http_goes_to_the_proxy_with_its_login() {
    let proxy = Provider::new(|_, stream| respond(stream, 200, "", verdict()));
    let variables = [("HTTP_PROXY", &*with_login(&proxy.url))];
    ask(&project("judge-proxy"), "http://provider.test", &variables).exits(0);
    let request = &proxy.requests()[0];
    assert!(request.starts_with("POST http://provider.test/api/chat "), "{request}");
    assert!(request.contains(&format!("\r\nproxy-{LOGIN}")), "{request}");
}

#[test]
fn https_goes_through_a_tunnel_to_a_server_that_is_trusted() {
    let project = project("judge-tls");
    let certify = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out root.pem -days 1 \
                   -subj /CN=provider.test -addext subjectAltName=DNS:provider.test";
    Ran::of(project.command("openssl").args(certify.split(' '))).exits(0);
    let [root, key] = ["root.pem", "key.pem"].map(|file| project.read(file));
    let tls = TlsAcceptor::new(Identity::from_pkcs8(root.as_bytes(), key.as_bytes()).unwrap());
    let (tls, (sender, tunnelled)) = (tls.unwrap(), mpsc::channel());
    let proxy = Provider::new(move |_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        let Ok(mut stream) = tls.accept(stream) else { return };
        let (mut request, mut byte) = (Vec::new(), [0]);
        while !request.ends_with(b"\"stream\":false}") && stream.read_exact(&mut byte).is_ok() {
            request.push(byte[0]);
        }
        sender.send(String::from_utf8(request).unwrap()).unwrap();
        let body = verdict();
        write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
    });
    let through = ("HTTPS_PROXY", &*with_login(&proxy.url));

    let untrusted = ask(&project, "https://provider.test", &[through]);
    untrusted.exits(1).says("certificate");
    assert!(tunnelled.try_recv().is_err());

    ask(&project, "https://provider.test", &[through, ("SSL_CERT_FILE", "root.pem")]).exits(0);
    let tunnel = proxy.requests().pop().unwrap();
    assert!(tunnel.starts_with("CONNECT provider.test:443 ") && tunnel.contains(LOGIN), "{tunnel}");
    let request = tunnelled.recv().unwrap();
    assert!(request.starts_with("POST /api/chat ") && !request.contains(LOGIN), "{request}");
}

#[test]
fn a_login_in_the_url_is_sent_and_a_redirect_within_the_origin_is_followed() {
    let provider = Provider::new(|number, stream| match number {
        0 => respond(stream, 307, "location: /v2/api/chat\r\n", ""),
        _ => respond(stream, 200, "", verdict()),
    });
    ask(&project("judge-redirect"), &with_login(&provider.url), &[]).exits(0);
    let request = &provider.requests()[1];
    assert!(request.starts_with("POST /v2/api/chat ") && request.contains(LOGIN), "{request}");
    assert!(request.contains("You grade"), "{request}");
}
