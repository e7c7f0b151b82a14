//! The endpoints that redirected variables point at.
//!
//! A process is given its variables when it starts, so its parent chooses their addresses.

use std::io;
use std::process::Command;
use std::sync::Arc;

use tokio::runtime::Runtime;

use super::server::{self, Route, Server};
use crate::calls::address;
use crate::calls::caller::{Caller, Endpoint};
use crate::calls::handover::{Addresses, Reservation};

impl Caller {
    /// Sets the redirected variables of the process that `command` starts for this attempt.
    pub(crate) fn redirect(&self, command: &mut Command) -> io::Result<(Addresses, Reservation)> {
        let redirects = &self.calls().application.redirects;
        if redirects.is_empty() {
            return Ok((Addresses::default(), Reservation::default()));
        }
        let socket = server::bound(0)?;
        let address = socket.local_addr()?;
        let mut roots = Vec::new();
        for redirect in redirects {
            let root = server::new_root(address).map_err(io::Error::other)?;
            let (upstream, path) =
                address::parse(&redirect.upstream, "redirect").map_err(io::Error::other)?;
            command.env(&redirect.variable, format!("{root}{path}"));
            self.note_redirect(&upstream, &root);
            roots.push(root);
        }
        bypass_proxies(command);
        // Only Linux lets one socket listen on a port that another is bound to.
        let reservation = Reservation(cfg!(target_os = "linux").then(|| Box::new(socket) as _));
        Ok((Addresses { port: address.port(), roots }, reservation))
    }

    /// Answers, for this attempt, at the addresses that the parent process chose.
    pub(crate) fn serve(&self, addresses: &Addresses, runtime: &Runtime) -> Result<(), String> {
        Server::started(addresses.port, runtime)?;
        for (redirect, root) in self.calls().application.redirects.iter().zip(&addresses.roots) {
            let (upstream, _) = address::parse(&redirect.upstream, "redirect")?;
            self.note_redirect(&upstream, root);
            let route = Route::Redirected { caller: self.clone(), upstream: Arc::new(upstream) };
            server::replace(root, route);
        }
        Ok(())
    }

    fn note_redirect(&self, upstream: &url::Url, root: &str) {
        let (origin, root) = (upstream.origin().ascii_serialization(), root.to_owned());
        let upstream = String::new();
        self.state().endpoints.push(Endpoint { upstream, stage: self.stage(), origin, root });
    }
}

/// A client that sent its requests for the endpoint to a proxy would never reach it.
fn bypass_proxies(command: &mut Command) {
    let value = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    let proxies = ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];
    let exempt = value("NO_PROXY").or_else(|| value("no_proxy"));
    if proxies.into_iter().any(|name| value(name).is_some()) && exempt.as_deref() != Some("*") {
        let hosts = exempt.map(|hosts| hosts + ",").unwrap_or_default() + "127.0.0.1";
        command.env("NO_PROXY", &hosts).env("no_proxy", &hosts);
    }
}
