//! The one listener of a process, and which attempt each of its paths belongs to.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Runtime;
use url::Url;

use super::response::{self, Response};
use super::{exchange, mcp};
use crate::calls::caller::Caller;
use crate::calls::open_files;
use crate::calls::shared::Context;
use crate::lock::locked;

const TOKEN_LENGTH: usize = 32;

#[derive(Clone)]
pub(super) enum Route {
    Open {
        caller: Caller,
        upstream: Arc<Url>,
    },
    /// That of a redirected variable, which the system, the scorer and fixtures all use.
    Redirected {
        caller: Caller,
        upstream: Arc<Url>,
    },
    Ended {
        owner: Arc<str>,
        context: Arc<Context>,
    },
    CutShort,
}

/// By the first step of their path.
static ROUTES: Mutex<BTreeMap<String, Route>> = Mutex::new(BTreeMap::new());

pub(super) struct Server {
    address: SocketAddr,
}

impl Server {
    /// `port` counts only the first time, and 0 is any port.
    pub(super) fn started(port: u16, runtime: &Runtime) -> Result<&'static Self, String> {
        static SERVER: OnceLock<io::Result<Server>> = OnceLock::new();
        let server = SERVER.get_or_init(|| Self::start(port, runtime)).as_ref();
        server.map_err(|cause| format!("the endpoint cannot listen on loopback: {cause}"))
    }

    fn start(port: u16, runtime: &Runtime) -> io::Result<Self> {
        let _inside = runtime.enter();
        let listener = bound(port)?.listen(1024)?;
        let address = listener.local_addr()?;
        runtime.spawn(accept(listener));
        Ok(Self { address })
    }

    /// Returns the route's URL.
    pub(super) fn add(&self, route: Route) -> Result<String, String> {
        let root = new_root(self.address)?;
        replace(&root, route);
        Ok(root)
    }
}

pub(super) fn bound(port: u16) -> io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    // A parent process holds the port until its child listens on it.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind((Ipv4Addr::LOCALHOST, port).into())?;
    Ok(socket)
}

/// A URL at `address` that nobody else on this machine can guess.
pub(super) fn new_root(address: SocketAddr) -> Result<String, String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|cause| format!("the system gave no random bytes: {cause}"))?;
    Ok(format!("http://{address}/{:0TOKEN_LENGTH$x}", u128::from_le_bytes(bytes)))
}

pub(super) fn replace(root: &str, route: Route) {
    let token = root.rsplit('/').next().unwrap_or_default();
    locked(&ROUTES).insert(token.to_owned(), route);
}

async fn accept(listener: TcpListener) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Most likely out of file descriptors, until some connection closes.
            if open_files::are_short() {
                open_files::note_shortage();
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
            continue;
        };
        // The last descriptors are left to the calls that are paid for and must be written down.
        if open_files::is_among_the_last(&stream) {
            open_files::note_shortage();
            continue;
        }
        // Otherwise the second small write of a reply waits 40 ms for an acknowledgement.
        let _ = stream.set_nodelay(true);
        let service = service_fn(|request| async { Ok::<_, Infallible>(route(request).await) });
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn route(request: Request<Incoming>) -> Response {
    // Not up to the next slash, since some clients append a path to the base URL without one.
    let token = request.uri().path().get(1..=TOKEN_LENGTH).unwrap_or_default().to_owned();
    let route = locked(&ROUTES).get(&token).cloned();
    if route.is_some()
        && let Some(response) = mcp::upkeep(request.method(), request.headers()).await
    {
        return response;
    }
    let (caller, upstream) = match route {
        Some(Route::Open { caller, upstream }) => (caller, upstream),
        Some(Route::Redirected { caller, upstream }) => (caller.at_this_moment(), upstream),
        Some(Route::Ended { owner, context }) => {
            return response::refusal(&context.calls.strays.add(&owner));
        }
        Some(Route::CutShort) => return response::refusal("the attempt is over"),
        None => {
            return response::error(StatusCode::NOT_FOUND, "keep the whole path of the base URL");
        }
    };
    let answer = exchange::answer(&caller, &upstream, 1 + token.len(), request).await;
    answer.unwrap_or_else(|unknown| response::refusal(&unknown.0))
}
