//! Recording any call through a key and a closure, and values such as the time.

use std::any::type_name_of_val;
use std::cell::Cell;
use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::caller::Caller;
use super::live::{Answered, LiveCall};
use super::lookup::Found;
use super::price::Bill;
use super::recording::{Recording, Reply};
use super::throttle::Queue;
use crate::record::{CallOrigin, Usage};
use crate::score::{Outcome, Unknown, describe_error};

thread_local! {
    /// Set while a recorded closure runs on this thread, to the usage that it has reported.
    static CLOSURE: Cell<Option<Option<Usage>>> = const { Cell::new(None) };
}

/// Adds `usage` to the recorded closure that is running, if there is one and `usage` is sound.
fn add_to_closure(usage: Usage) -> bool {
    let is_sound = usage.cost_usd.is_none_or(|cost| cost.is_finite() && cost >= 0.0);
    let Some(mut total) = CLOSURE.get().filter(|_| is_sound) else { return false };
    usage.add_to(&mut total);
    CLOSURE.set(Some(total));
    true
}

pub(super) fn is_in_closure() -> bool {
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

impl Caller {
    pub(crate) fn spend(&self, usage: Usage) {
        if !add_to_closure(usage) {
            self.trace().spend(self.stage(), usage);
        }
    }

    pub(crate) fn recorded<T, E>(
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
        let live = match self.look_up_key(serde_json::to_value(key), type_name_of_val(&call))? {
            Found::Replayed(value) => return Ok(value),
            Found::Live(live) => live,
        };
        live.wait_for_turn(Queue::Closure)?;
        let mut usage = None;
        let result = in_closure(&mut usage, call);
        record(&live, result, usage)
    }

    #[cfg(feature = "async")]
    pub(crate) async fn recorded_async<T, E, F>(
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
        let live = match self.look_up_key(serde_json::to_value(key), type_name_of_val(&call))? {
            Found::Replayed(value) => return Ok(value),
            Found::Live(live) => live,
        };
        live.await_turn(Queue::Closure).await?;
        let mut usage = None;
        let mut future = std::pin::pin!(in_closure(&mut usage, call));
        let result = std::future::poll_fn(|context| {
            in_closure(&mut usage, || future.as_mut().poll(context))
        })
        .await;
        record(&live, result, usage)
    }

    pub(crate) fn pinned<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        make: impl FnOnce() -> T,
    ) -> T {
        if is_in_closure() {
            return make();
        }
        let cell = self.state().pinned.entry(name.to_owned()).or_default().clone();
        let mut make = Some(make);
        let mut made = None;
        let json = cell.get_or_init(|| {
            let check =
                |recording: &Recording| decode::<T>(recording).and_then(|_| decode(recording));
            match self.look_up(json!({ "pinned": name }), CallOrigin::Pinned, "", &check).ok()? {
                Found::Replayed(json) => Some(json),
                Found::Live(live) => {
                    live.start(None);
                    let value = made.insert(make.take()?());
                    let (json, _) = encode::<T>(&live, value).ok()?;
                    live.record(Reply::Value(json.clone().into()).into()).ok().map(|()| json)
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
        closure: &str,
    ) -> Result<Found<T>, Unknown> {
        let key = key.map_err(|cause| {
            self.unresolved(format_args!(
                "the key of a recorded call cannot be written as JSON: {cause}"
            ))
        })?;
        self.look_up(Value::from_iter([("key", key)]), CallOrigin::Model, closure, &decode)
    }
}

fn describe(error: &dyn Debug) -> String {
    format!("a recorded call gave no value: {}", describe_error(error, Outcome::Fail).reason)
}

fn decode<T: DeserializeOwned>(recording: &Recording) -> Result<T, String> {
    let Reply::Value(json) = &recording.reply else { return Err("it holds no value".into()) };
    serde_json::from_str(json.get())
        .map_err(|cause| format!("its value is of another type: {cause}"))
}

/// `value` as it is recorded, and as it is read back, so that a live run sees what a replay will.
fn encode<T: Serialize + DeserializeOwned>(
    live: &LiveCall,
    value: &T,
) -> Result<(Box<RawValue>, T), Unknown> {
    let round_trip = || {
        // A raw value may have line breaks between its tokens, and a recording is one line.
        let json = serde_json::to_string(value)?.replace(['\n', '\r'], "");
        let value = serde_json::from_str(&json)?;
        serde_json::Result::Ok((RawValue::from_string(json)?, value))
    };
    round_trip().map_err(|cause| {
        live.refuse(&format!("a value to record cannot be written as JSON and read back: {cause}"))
    })
}

fn record<T: Serialize + DeserializeOwned, E: Debug>(
    live: &LiveCall,
    result: Result<T, E>,
    usage: Option<Usage>,
) -> Result<T, Unknown> {
    let value = result.map_err(|error| live.give_up(&describe(&error), usage))?;
    let (json, value) = encode(live, &value)?;
    let uncounted = "--max-cost cannot count a recorded closure that reports no cost: \
                     within it, call `caller.usage(Usage::tokens(input, output).cost(usd))`";
    live.record(Answered {
        usage: usage.map(Bill::Reported),
        uncounted: Some(uncounted.into()),
        ..Reply::Value(json.into()).into()
    })?;
    Ok(value)
}
