//! A loopback address that stands in for a provider, for whichever HTTP client the application has.

mod exchange;
mod fault;
mod incoming;
mod mcp;
mod outgoing;
mod proxy;
mod reading;
mod redirect;
mod response;
mod server;
mod stream;
pub(crate) mod upstream;

use std::sync::Arc;

use tokio::runtime::Runtime;

use super::address;
use super::caller::{Caller, Endpoint};
use super::recorded::is_in_closure;
use server::{Route, Server};

/// Has no scheme, so that no client can send anything there.
const NOWHERE: &str = "no-endpoint";

impl Caller {
    /// The base URL that stands for `upstream`. The listener runs on `runtime`.
    pub(crate) fn endpoint(&self, upstream: &str, runtime: &Runtime) -> String {
        self.open_endpoint(upstream, runtime).unwrap_or_else(|reason| {
            self.unresolved(reason);
            NOWHERE.to_owned()
        })
    }

    fn open_endpoint(&self, given: &str, runtime: &Runtime) -> Result<String, String> {
        if is_in_closure() {
            return Err("`endpoint` is called within `recorded`, which would record its calls \
                        twice: use one or the other"
                .into());
        }
        // A redirected variable holds an endpoint already.
        let mut given = given.to_owned();
        self.name_upstreams(&mut given);
        let (upstream, path) = address::parse(&given, "endpoint")?;
        let server = Server::started(0, runtime)?;
        let (mut state, stage) = (self.state(), self.stage());
        let is_same = |open: &&Endpoint| open.upstream == upstream.as_str() && open.stage == stage;
        if let Some(open) = state.endpoints.iter().find(is_same) {
            return Ok(format!("{}{path}", open.root));
        }
        if self.trace().is_over() {
            return Ok(NOWHERE.to_owned());
        }
        let origin = upstream.origin().ascii_serialization();
        let route = Route::Open { caller: self.clone(), upstream: Arc::new(upstream.clone()) };
        let root = server.add(route)?;
        let url = format!("{root}{path}");
        state.endpoints.push(Endpoint { upstream: upstream.into(), stage, origin, root });
        Ok(url)
    }

    /// Closes the attempt's endpoints. One that was `cut_short` may well go on sending requests.
    pub(super) fn close_endpoints(&self, cut_short: bool) {
        for open in &self.state().endpoints {
            let (owner, context) = (self.identity().case.clone(), self.context().clone());
            let route = if cut_short { Route::CutShort } else { Route::Ended { owner, context } };
            server::replace(&open.root, route);
        }
    }
}
