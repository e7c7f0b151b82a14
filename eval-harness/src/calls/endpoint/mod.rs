//! A loopback address that stands in for a provider, for whichever HTTP client the application has.

mod exchange;
mod fault;
mod incoming;
mod reading;
mod response;
mod server;
mod stream;
pub(crate) mod upstream;

use std::sync::Arc;

use reqwest::Url;

use super::recorded::is_in_closure;
use crate::run::Attempt;
use server::{Route, Server};

/// Has no scheme, so that no client can send anything there.
const NOWHERE: &str = "no-endpoint";

/// An endpoint that an attempt has asked for.
pub(crate) struct Opened {
    upstream: Arc<Url>,
    token: String,
    /// The endpoint's address, which stands for the upstream's origin.
    root: String,
}

impl Opened {
    pub(crate) fn unmask(&self, text: &mut String) {
        if text.contains(&self.root) {
            *text = text.replace(&self.root, &self.upstream.origin().ascii_serialization());
        }
    }
}

impl Attempt {
    /// A base URL for the application's HTTP client to use in place of `upstream`.
    ///
    /// Requests to it are answered from this attempt's recordings. With `--live`, one that has no
    /// recording goes to `upstream` and is recorded; without, it makes the attempt `unknown`. The
    /// URL ends in the path of `upstream`, and works until the attempt ends.
    ///
    /// ```
    /// use eval_harness::Attempt;
    ///
    /// fn ask(question: &str, attempt: &Attempt) -> Result<String, ureq::Error> {
    ///     let base = attempt.endpoint("https://api.openai.com/v1");
    ///     let body = serde_json::json!({ "model": "small", "input": question });
    ///     ureq::post(format!("{base}/responses"))
    ///         .content_type("application/json")
    ///         .send(body.to_string())?
    ///         .body_mut()
    ///         .read_to_string()
    /// }
    /// ```
    pub fn endpoint(&self, upstream: impl AsRef<str>) -> String {
        self.open_endpoint(upstream.as_ref().trim()).unwrap_or_else(|reason| {
            self.unresolved(reason);
            NOWHERE.to_owned()
        })
    }

    fn open_endpoint(&self, given: &str) -> Result<String, String> {
        if is_in_closure() {
            return Err("`endpoint` is called within `recorded`, which would record its calls \
                        twice: use one or the other"
                .into());
        }
        // The text is not shown, since it may hold a key.
        let wrong = |why: &dyn std::fmt::Display| {
            format!("the upstream given to `endpoint` is no URL like https://host/v1: {why}")
        };
        let upstream = Url::parse(given).map_err(|cause| wrong(&cause))?;
        if !matches!(upstream.scheme(), "http" | "https") {
            return Err(wrong(&"it does not start with http:// or https://"));
        }
        // Clients join paths in their own ways, so a last slash is neither added nor dropped.
        let has_slash = given.split(['?', '#']).next().is_some_and(|base| base.ends_with('/'));
        let path =
            if upstream.path() == "/" && !has_slash { "" } else { upstream.path() }.to_owned();
        let server = Server::get()?;
        let mut state = self.call_state();
        if let Some(opened) = state.endpoints.iter().find(|opened| *opened.upstream == upstream) {
            return Ok(format!("{}{path}", opened.root));
        }
        if self.trace().is_over() {
            return Ok(NOWHERE.to_owned());
        }
        let upstream = Arc::new(upstream);
        let token =
            server.add(Route::Open { attempt: self.clone(), upstream: upstream.clone() })?;
        let root = format!("http://{}/{token}", server.address);
        let url = format!("{root}{path}");
        state.endpoints.push(Opened { upstream, token, root });
        Ok(url)
    }
}

/// Closes an attempt's endpoints. One that was `cut_short` may well go on sending requests.
pub(crate) fn close(attempt: &Attempt, cut_short: bool) {
    for opened in &attempt.call_state().endpoints {
        let (owner, context) = (attempt.identity().case.clone(), attempt.context().clone());
        let route = if cut_short { Route::CutShort } else { Route::Ended { owner, context } };
        Server::get().into_iter().for_each(|server| server.replace(&opened.token, route.clone()));
    }
}
