//! Something expensive that many cases need, built once for a run.

use std::fmt::{self, Debug};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::handle::Attempt;
use crate::calls::Caller;
use crate::calls::store::fixture_case;
use crate::calls::trace::{Identity, Traced};
use crate::fingerprint::Fingerprint;
use crate::record::{Call, CallOrigin, Cause};
use crate::run::panic::catch_panic;
use crate::run::thread::start_thread;
use crate::score::{Outcome, Unknown, describe_error};
use crate::sort::sort;
use crate::{files, text};

/// Something expensive, such as a vector index, that is built when a case first asks for it and
/// then shared by all. Under `--compare`, each variant builds its own.
///
/// It is built on its own thread with its own [`Attempt`], and so has its own endpoint, recordings
/// and timeout. Its time and cost are no case's, and reports give its cost apart. If it cannot be
/// built, every attempt that asks for it is `unknown`. Its endpoint closes once it is built: later
/// calls go through the case's own.
///
/// ```
/// use std::time::Duration;
/// use eval_harness::{Attempt, Fixture, Unknown};
/// # fn embed(text: &str) -> std::io::Result<Vec<f32>> { Ok(vec![0.5]) }
///
/// static INDEX: Fixture<Vec<f32>> = Fixture::new("index").timeout(Duration::from_secs(900));
///
/// fn dimensions(attempt: &Attempt) -> Result<usize, Unknown> {
///     let index = INDEX.get(attempt, |setup| setup.recorded("manual", || embed("manual")))?;
///     Ok(index.len())
/// }
/// ```
pub struct Fixture<T> {
    name: &'static str,
    timeout: Duration,
    first: OnceLock<Box<Slot<T>>>,
}

/// One variant's value. A list that only grows can lend its values for as long as it lives.
struct Slot<T> {
    variant: Option<String>,
    built: OnceLock<Result<Built<T>, Failure>>,
    next: OnceLock<Box<Slot<T>>>,
}

struct Built<T> {
    value: T,
    /// One for this fixture and one for each that it used, if they made any calls.
    calls: Vec<Call>,
    /// Its workspace and its processes last as long as its value.
    setup: Attempt,
}

struct Failure {
    cause: Option<Cause>,
    reason: String,
}

type Build<T> = Box<dyn FnOnce(&Attempt) -> Result<T, String> + Send>;

impl<T: Send + Sync + 'static> Fixture<T> {
    /// A fixture whose recordings are kept under `name`.
    pub const fn new(name: &'static str) -> Self {
        Self { name, timeout: Duration::from_secs(600), first: OnceLock::new() }
    }

    /// How long building may take. Default: ten minutes.
    #[must_use]
    pub const fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The value, which `build` makes if no attempt has asked for it yet.
    ///
    /// # Errors
    ///
    /// If `build` fails, panics, runs out of time or lacks a recording.
    pub fn get<E: Debug>(
        &self,
        attempt: &Attempt,
        build: impl FnOnce(&Attempt) -> Result<T, E> + Send + 'static,
    ) -> Result<&T, Unknown> {
        let build =
            |setup: &Attempt| build(setup).map_err(|e| describe_error(&e, Outcome::Unknown).reason);
        self.share(&attempt.0, Box::new(build))
    }

    /// Like [`get`](Self::get), for an async `build`.
    ///
    /// # Errors
    ///
    /// As for `get`.
    #[cfg(feature = "async")]
    pub async fn get_async<E: Debug>(
        &'static self,
        attempt: &Attempt,
        build: impl AsyncFnOnce(&Attempt) -> Result<T, E> + Send + 'static,
    ) -> Result<&'static T, Unknown> {
        use crate::run::runtime::{RUNTIME, block_on};
        let build = |setup: &Attempt| block_on(setup.trace(), build(setup));
        if self.built(&attempt.0).get().is_some() {
            return self.get(attempt, build);
        }
        let waiter = attempt.clone();
        let waited = RUNTIME.spawn_blocking(move || self.get(&waiter, build)).await;
        waited.unwrap_or_else(|cause| Err(attempt.0.unresolved(cause)))
    }

    fn built(&self, asker: &Caller) -> &OnceLock<Result<Built<T>, Failure>> {
        let variant = &asker.context().variant;
        let empty = || {
            Box::new(Slot {
                variant: variant.clone(),
                built: OnceLock::new(),
                next: OnceLock::new(),
            })
        };
        let mut slot = self.first.get_or_init(empty);
        while slot.variant != *variant {
            slot = slot.next.get_or_init(empty);
        }
        &slot.built
    }

    fn share(&self, asker: &Caller, build: Build<T>) -> Result<&T, Unknown> {
        let name = self.name;
        if *asker.identity().case == fixture_case(name) {
            return Err(asker.unresolved("it asks for itself while it is being built"));
        }
        let mut is_builder = false;
        // A fixture's own clock runs on, or two that ask for each other would wait for ever.
        let pause = (!asker.is_fixture()).then(|| asker.trace().pause());
        let built = self.built(asker).get_or_init(|| {
            is_builder = true;
            let (value, setup, traced) = self.build(asker, build)?;
            let (own, mut calls) = (summary(name, &traced), traced.calls);
            calls.retain(|call| call.origin.is_fixture());
            calls.extend(own);
            Ok(Built { value, calls, setup })
        });
        drop(pause);
        let Built { value, calls, setup } =
            built.as_ref().map_err(|Failure { cause, reason }| {
                let reason = format_args!("the fixture `{name}` could not be built: {reason}");
                asker.unresolved_for(*cause, reason)
            })?;
        asker.name_folders_of(&setup.0);
        for mut call in calls.iter().cloned() {
            if let (CallOrigin::Fixture { keys, .. }, false) = (&mut call.origin, is_builder) {
                *keys = Vec::new();
            }
            asker.note_fixture(call);
        }
        Ok(value)
    }

    fn build(&self, asker: &Caller, build: Build<T>) -> Result<(T, Attempt, Traced), Failure> {
        let (case, calls) = (fixture_case(self.name), asker.calls());
        let failed = |error| Failure { cause: None, reason: calls.fail(error) };
        // Of the processes that share a run, the first records and the others replay.
        let lock_file = calls.shared.as_ref().map(|at| at.join(text::file_stem(&case) + ".lock"));
        let _lock = lock_file.map(|at| files::lock(&at)).transpose().map_err(failed)?;
        let identity = Identity { case: case.into(), moved_from: None, index: 0 };
        let setup = Attempt::new(identity, self.timeout, Arc::clone(asker.context()));
        let (sender, receiver) = mpsc::channel();
        let (builder, building) = (setup.clone(), setup.0.building());
        start_thread(move || drop(sender.send(catch_panic(|| build(&builder))))).map_err(failed)?;
        let result = loop {
            match receiver.recv_timeout(Duration::from_millis(20)) {
                Ok(result) => break result.flatten(),
                Err(RecvTimeoutError::Timeout) if !setup.trace().is_overdue() => {}
                Err(_) => break Err("it gave no result".to_owned()),
            }
        };
        let mut traced = setup.0.end(None).unwrap_or_default();
        drop(building);
        traced.log.lines().for_each(|line| asker.trace().log(line));
        traced.judges.drain(..).for_each(|judge| asker.trace().judged_by(judge));
        match traced.overruled.take().map_or(result, |score| Err(score.reason)) {
            Ok(value) => Ok((value, setup, traced)),
            Err(mut reason) => {
                setup.1.discard();
                setup.0.scrub(&mut reason);
                Err(Failure { cause: traced.cause, reason })
            }
        }
    }
}

impl<T> Debug for Fixture<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fixture").field("name", &self.name).finish_non_exhaustive()
    }
}

/// One call in place of thousands, which changes whenever any of them does.
fn summary(name: &str, traced: &Traced) -> Option<Call> {
    let (calls, mut usage) = (&traced.calls, traced.usage);
    for spent in [traced.scorer_usage, traced.aside_usage].into_iter().flatten() {
        spent.add_to(&mut usage);
    }
    let mut replies: Vec<_> =
        calls.iter().map(|call| call.key.then_fingerprint(call.reply)).collect();
    sort(&mut replies);
    Some(Call {
        key: Fingerprint::of(fixture_case(name)),
        reply: replies.into_iter().fold(Fingerprint::default(), Fingerprint::then_fingerprint),
        stage: calls.first()?.stage,
        origin: CallOrigin::Fixture {
            name: name.into(),
            keys: calls
                .iter()
                .filter(|call| !call.origin.is_fixture())
                .map(|call| call.key)
                .collect(),
        },
        replayed: calls.iter().all(|call| call.replayed),
        latency_ms: 0.0,
        usage,
        request_text: format!("the fixture `{name}`"),
        cut_off: false,
        reply_text: format!("built from {}", text::count(calls.len(), "recorded call")),
    })
}
