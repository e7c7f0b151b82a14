//! The ways in which users' code makes a recorded call.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::handle::Attempt;
use crate::score::Unknown;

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
    ///
    /// A request to an endpoint whose attempt has ended is refused, and the attempts that are running start
    /// again. One that keeps meeting such requests is `unknown`, as with a client in a `static`: use
    /// [`Suite::redirect`](crate::Suite::redirect) for that. The endpoint uses the proxy that the environment
    /// names for every upstream but a loopback one, and trusts the system's root certificates. Of a reply's
    /// headers, the client gets only the content type and encoding, today's date, and an MCP session's id.
    ///
    /// # What makes two requests the same
    ///
    /// A recording belongs to a case, a variant, an attempt and an occurrence: five attempts have five
    /// recordings, and a request sent twice has two.
    ///
    /// | Counts | Does not count |
    /// | --- | --- |
    /// | Method, upstream, path, query and body | The order of JSON keys and query parameters, JSON whitespace, a multipart boundary |
    /// | Every header not named on the right | Credentials; user agent; request, session, trace and idempotency ids; OpenAI's organization and project |
    ///
    /// A replayed reply comes at once, so a prompt that depends on which parallel call finished first will miss.
    ///
    /// # Secrets
    ///
    /// Your system and your scorers see each reply as it came, so a check for a leaked key works. In every file and
    /// message of the harness, a secret becomes `<redacted>`, however it is escaped. These are secrets:
    ///
    /// - The values of a request's credential headers, query parameters and JSON fields (`authorization`, `x-api-key`,
    ///   `api_key` and their like), except a stand-in such as `test`. Unfamiliar headers are stored as digests.
    /// - Values of 16 bytes or more in variables whose names end in `API_KEY`, `ACCESS_KEY`, `SECRET_KEY`, `_TOKEN`,
    ///   `_SECRET` or `_PASSWORD`. If `STOP_TOKEN` is no secret, add `.not_secret("STOP_TOKEN")` to the suite.
    ///
    /// A replay or `--rescore` puts a secret back if it has the same value, which a salted digest tells. Otherwise the
    /// attempt is `unknown`. What your code prints by itself is not filtered.
    ///
    /// # Faults and timeouts
    ///
    /// On a route in a provider's format, only the model's answer or a refusal of that very request is recorded.
    /// Other routes, such as a tool's, also record any success, and any 400, 404, 413 or 422.
    ///
    /// | What happens | Result |
    /// | --- | --- |
    /// | 408, 409, 429, 5xx, no connection, or a model's error under status 200 | Retried with backoff, or after `Retry-After`, `retry-after-ms` or Gemini's `retryDelay`. Never recorded. |
    /// | Retries run out; 403; an unknown model; a success that holds no answer, such as a sign-in page; a redirect to another origin; a stream that breaks or carries an error; a client that hangs up before the reply; a closure's `Err` | Not recorded. `unknown`, unless the application sends the same request again and that succeeds. |
    /// | A refused key, a spent quota or budget, a wait of over two minutes, or five cases failing in a row | No more live calls. Attempts that need one are `unknown` with the reason; go on with `--resume`. |
    /// | The prompt is too long or is filtered, or the model botches a tool call | Recorded: it is the answer to that request. |
    /// | Any other 400 or 422 | Recorded on the same condition as a timeout, below. If two unlike requests in a row get the same error, live calls stop. |
    /// | No reply within the case's timeout | `unknown`, unless the same model answers at least as many other requests in that run. Then it is a `timeout`, which replays as one and is asked again by each `--live`. |
    /// | The process runs short of open files | `unknown`. Fewer attempts than `--test-threads` run at once if `ulimit -n` is too low for them. |
    /// | The attempt ends `unknown` on old replies, such as an unreadable verdict | `--live` asks again: for the scorer's calls, or if there are none, the system's. |
    ///
    /// The timeout applies to your own code's time and, apart from that, to the recorded time of the attempt's calls.
    /// So a slow machine replays the same verdicts. Latency is the sum of the two, in which parallel calls count as
    /// parallel. Waiting for a turn, a failed try and its backoff count for nothing.
    #[cfg(feature = "endpoint")]
    pub fn endpoint(&self, upstream: impl AsRef<str>) -> String {
        self.0.endpoint(upstream.as_ref(), &crate::run::runtime::RUNTIME)
    }

    /// Records and replays any call, such as one to an in-process model or a subprocess.
    ///
    /// `key` must hold everything that the result depends on: the model, the prompt, the settings.
    /// `call` runs only under `--live` or `--fresh`. What it gives to [`usage`](Self::usage) is
    /// recorded with its value.
    ///
    /// # Errors
    ///
    /// With no recording, or if `call` returns `Err`, which is never recorded. The attempt is then
    /// `unknown`, unless a later call with the same key clears that `Err`.
    ///
    /// ```
    /// use eval_harness::{Attempt, Unknown};
    /// # fn summarize(model: &str, text: &str) -> std::io::Result<String> { Ok(text.into()) }
    ///
    /// fn summary(text: &str, attempt: &Attempt) -> Result<String, Unknown> {
    ///     attempt.recorded(("small-v2", text), || summarize("small-v2", text))
    /// }
    /// ```
    pub fn recorded<T, E>(
        &self,
        key: impl Serialize,
        call: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, Unknown>
    where
        T: Serialize + DeserializeOwned,
        E: Debug,
    {
        self.0.recorded(key, call)
    }

    /// Like [`recorded`](Self::recorded), for an async closure.
    ///
    /// # Errors
    ///
    /// As for `recorded`.
    #[cfg(feature = "async")]
    pub async fn recorded_async<T, E, F>(
        &self,
        key: impl Serialize,
        call: impl FnOnce() -> F,
    ) -> Result<T, Unknown>
    where
        T: Serialize + DeserializeOwned,
        E: Debug,
        F: Future<Output = Result<T, E>>,
    {
        self.0.recorded_async(key, call).await
    }

    /// A value such as the time or a request id, made once under `--live` and replayed after that,
    /// so that the prompts which hold it stay the same. One name has one value in an attempt.
    ///
    /// With no recording the value is made anew, and the attempt is `unknown`.
    ///
    /// ```
    /// use std::time::SystemTime;
    ///
    /// fn now(attempt: &eval_harness::Attempt) -> SystemTime {
    ///     attempt.pinned("now", SystemTime::now)
    /// }
    /// ```
    pub fn pinned<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        make: impl FnOnce() -> T,
    ) -> T {
        self.0.pinned(name, make)
    }
}
