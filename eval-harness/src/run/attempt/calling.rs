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
