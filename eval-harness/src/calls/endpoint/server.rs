//! The one listener of a process, and which attempt each of its paths belongs to.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode};
use hyper_util::rt::TokioIo;
use reqwest::Url;
use tokio::net::{TcpListener, TcpSocket};

use super::exchange;
use super::response::{self, Response};
use crate::attempt::runtime::RUNTIME;
use crate::attempt::{Attempt, Context};
use crate::lock::locked;

#[derive(Clone)]
pub(super) enum Route {
    Open { attempt: Attempt, upstream: Arc<Url> },
    Ended { owner: Arc<str>, context: Arc<Context> },
    CutShort,
}

pub(super) struct Server {
    pub(super) address: SocketAddr,
    routes: Mutex<BTreeMap<String, Route>>,
}

impl Server {
    pub(super) fn get() -> Result<&'static Self, String> {
        static SERVER: LazyLock<io::Result<Server>> = LazyLock::new(Server::start);
        SERVER.as_ref().map_err(|cause| format!("the endpoint cannot listen on loopback: {cause}"))
    }

    fn start() -> io::Result<Self> {
        let _runtime = RUNTIME.enter();
        let socket = TcpSocket::new_v4()?;
        socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
        let listener = socket.listen(1024)?;
        let address = listener.local_addr()?;
        RUNTIME.spawn(accept(listener));
        Ok(Self { address, routes: Mutex::default() })
    }

    /// Returns the first step of the route's path, which nobody else on this machine can guess.
    pub(super) fn add(&self, route: Route) -> Result<String, String> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)
            .map_err(|cause| format!("the system gave no random bytes: {cause}"))?;
        let token = format!("{:032x}", u128::from_le_bytes(bytes));
        self.replace(&token, route);
        Ok(token)
    }

    pub(super) fn replace(&self, token: &str, route: Route) {
        locked(&self.routes).insert(token.to_owned(), route);
    }
}

async fn accept(listener: TcpListener) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Most likely out of file descriptors, until some connection closes.
            tokio::time::sleep(Duration::from_millis(20)).await;
            continue;
        };
        // Otherwise the second small write of a reply waits 40 ms for an acknowledgement.
        let _ = stream.set_nodelay(true);
        let service = service_fn(async |request| Ok::<_, Infallible>(route(request).await));
        let mut builder = http1::Builder::new();
        tokio::spawn(
            builder.auto_date_header(false).serve_connection(TokioIo::new(stream), service),
        );
    }
}

async fn route(request: Request<Incoming>) -> Response {
    let token = request.uri().path().split('/').nth(1).unwrap_or_default().to_owned();
    let route = Server::get().ok().and_then(|server| locked(&server.routes).get(&token).cloned());
    match route {
        Some(Route::Open { attempt, upstream }) => {
            let answer = exchange::answer(&attempt, &upstream, 1 + token.len(), request).await;
            answer.unwrap_or_else(|unknown| response::refusal(&unknown.0))
        }
        Some(Route::Ended { owner, context }) => {
            response::refusal(&context.calls.strays.add(&owner))
        }
        Some(Route::CutShort) => response::refusal("the attempt is over"),
        None => response::error(StatusCode::NOT_FOUND, "keep the whole path of the base URL"),
    }
}
