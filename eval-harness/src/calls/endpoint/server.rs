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
    Open { caller: Caller, upstream: Arc<Url> },
    Ended { owner: Arc<str>, context: Arc<Context> },
    CutShort,
}

/// By the first step of their path.
static ROUTES: Mutex<BTreeMap<String, Route>> = Mutex::new(BTreeMap::new());

pub(super) struct Server {
    address: SocketAddr,
}

impl Server {
    pub(super) fn started(runtime: &Runtime) -> Result<&'static Self, String> {
        static SERVER: OnceLock<io::Result<Server>> = OnceLock::new();
        let server = SERVER.get_or_init(|| Self::start(runtime)).as_ref();
        server.map_err(|cause| format!("the endpoint cannot listen on loopback: {cause}"))
    }

    fn start(runtime: &Runtime) -> io::Result<Self> {
        let _inside = runtime.enter();
        let socket = TcpSocket::new_v4()?;
        socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
        let listener = socket.listen(1024)?;
        let address = listener.local_addr()?;
        runtime.spawn(accept(listener));
        Ok(Self { address })
    }

    /// Returns the route's URL, which nobody else on this machine can guess.
    pub(super) fn add(&self, route: Route) -> Result<String, String> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)
            .map_err(|cause| format!("the system gave no random bytes: {cause}"))?;
        let root =
            format!("http://{}/{:0TOKEN_LENGTH$x}", self.address, u128::from_le_bytes(bytes));
        replace(&root, route);
        Ok(root)
    }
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
    match route {
        Some(Route::Open { caller, upstream }) => {
            let answer = exchange::answer(&caller, &upstream, 1 + token.len(), request).await;
            answer.unwrap_or_else(|unknown| response::refusal(&unknown.0))
        }
        Some(Route::Ended { owner, context }) => {
            response::refusal(&context.calls.strays.add(&owner))
        }
        Some(Route::CutShort) => response::refusal("the attempt is over"),
        None => response::error(StatusCode::NOT_FOUND, "keep the whole path of the base URL"),
    }
}
