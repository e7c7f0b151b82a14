//! Recording any call through a key and a closure, and values such as the time.

use std::cell::Cell;
use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::live::{Answered, Flight};
use super::lookup::Found;
use crate::calls::price::Bill;
use crate::calls::recording::Reply;
use crate::calls::throttle::Queue;
use crate::outcome::Outcome;
use crate::run::Attempt;
use crate::score::{Unknown, describe_error};
use crate::trace::{CallOrigin, Usage};

thread_local! {
    /// Set while a recorded closure runs on this thread, to the usage that it has reported.
    static CLOSURE: Cell<Option<Option<Usage>>> = const { Cell::new(None) };
}

/// Adds `usage` to the recorded closure that is running, if there is one and `usage` is sound.
pub(crate) fn add_to_closure(usage: Usage) -> bool {
    let is_sound = usage.cost_usd.is_none_or(|cost| cost.is_finite() && cost >= 0.0);
    let Some(mut total) = CLOSURE.get().filter(|_| is_sound) else { return false };
    usage.add_to(&mut total);
    CLOSURE.set(Some(total));
    true
}

pub(crate) fn is_in_closure() -> bool {
    CLOSURE.get().is_some()
}

fn in_closure<T>(usage: &mut Option<Usage>, code: impl FnOnce() -> T) -> T {
    struct Leave<'a>(&'a mut Option<Usage>);
    impl Drop for Leave<'_> {
        fn drop(&mut self) {
            *self.0 = CLOSURE.take().flatten();
        }
    }
    CLOSURE.set(Some(*usage));
    let _leave = Leave(usage);
    code()
}

impl Attempt {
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
        // The closure around this one is recorded, and a replay never gets here.
        if is_in_closure() {
            return call().map_err(|error| Unknown(describe(&error)));
        }
        let flight = match self.look_up_key(serde_json::to_value(key))? {
            Found::Replayed(value) => return Ok(value),
            Found::Live(flight) => flight,
        };
        flight.wait_for_turn(Queue::Closure)?;
        let mut usage = None;
        let result = in_closure(&mut usage, call);
        land(&flight, result, usage)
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
        if is_in_closure() {
            return call().await.map_err(|error| Unknown(describe(&error)));
        }
        let flight = match self.look_up_key(serde_json::to_value(key))? {
            Found::Replayed(value) => return Ok(value),
            Found::Live(flight) => flight,
        };
        flight.await_turn(Queue::Closure).await?;
        let mut usage = None;
        let mut future = std::pin::pin!(in_closure(&mut usage, call));
        let result = std::future::poll_fn(|context| {
            in_closure(&mut usage, || future.as_mut().poll(context))
        })
        .await;
        land(&flight, result, usage)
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
        if is_in_closure() {
            return make();
        }
        let cell = self.call_state().pinned.entry(name.to_owned()).or_default().clone();
        let mut make = Some(make);
        let mut made = None;
        let json = cell.get_or_init(|| {
            let check = |reply: &Reply| decode::<T>(reply).and_then(|_| decode(reply));
            match self.look_up(json!({ "pinned": name }), CallOrigin::Pinned, &check).ok()? {
                Found::Replayed(json) => Some(json),
                Found::Live(flight) => {
                    flight.start(None);
                    let value = made.insert(make.take()?());
                    let (json, _) = encode::<T>(&flight, value).ok()?;
                    flight.land(Reply::Value(json.clone()).into()).ok().map(|()| json)
                }
            }
        });
        let read = json.as_ref().map(|json| serde_json::from_str(json.get()));
        if let Some(Err(cause)) = &read {
            self.unresolved(format_args!("the value `{name}` is pinned as another type: {cause}"));
        }
        let value = read.and_then(Result::ok).or(made).or_else(|| make.map(|make| make()));
        value.expect("`make` is taken only to fill `made`")
    }

    fn look_up_key<T: DeserializeOwned>(
        &self,
        key: serde_json::Result<Value>,
    ) -> Result<Found<T>, Unknown> {
        let key = key.map_err(|cause| {
            self.unresolved(format_args!(
                "the key of a recorded call cannot be written as JSON: {cause}"
            ))
        })?;
        self.look_up(Value::from_iter([("key", key)]), CallOrigin::Model, &decode)
    }
}

fn describe(error: &dyn Debug) -> String {
    format!("a recorded call gave no value: {}", describe_error(error, Outcome::Fail).reason)
}

fn decode<T: DeserializeOwned>(reply: &Reply) -> Result<T, String> {
    let Reply::Value(json) = reply else { return Err("it holds no value".into()) };
    serde_json::from_str(json.get())
        .map_err(|cause| format!("its value is of another type: {cause}"))
}

/// `value` as it is recorded, and as it is read back, so that a live run sees what a replay will.
fn encode<T: Serialize + DeserializeOwned>(
    flight: &Flight,
    value: &T,
) -> Result<(Box<RawValue>, T), Unknown> {
    let round_trip = || {
        let mut json = serde_json::to_string(value)?;
        flight.attempt().call_state().secrets.redact(&mut json);
        let value = serde_json::from_str(&json)?;
        serde_json::Result::Ok((RawValue::from_string(json)?, value))
    };
    round_trip().map_err(|cause| {
        flight
            .refuse(&format!("a value to record cannot be written as JSON and read back: {cause}"))
    })
}

fn land<T: Serialize + DeserializeOwned, E: Debug>(
    flight: &Flight,
    result: Result<T, E>,
    usage: Option<Usage>,
) -> Result<T, Unknown> {
    let value = result.map_err(|error| flight.give_up(&describe(&error), usage))?;
    let (json, value) = encode(flight, &value)?;
    let uncounted = "--max-cost cannot count a recorded closure that reports no cost: \
                     within it, call `attempt.usage(Usage::tokens(input, output).cost(usd))`";
    flight.land(Answered {
        usage: usage.map(Bill::Reported),
        uncounted: Some(uncounted.into()),
        ..Reply::Value(json).into()
    })?;
    Ok(value)
}
