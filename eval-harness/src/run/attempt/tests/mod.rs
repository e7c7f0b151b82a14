//! Attempts against real folders and real servers on loopback.

mod accept;
#[cfg(feature = "endpoint")]
mod client;
mod closures;
#[cfg(feature = "endpoint")]
mod conversations;
#[cfg(feature = "endpoint")]
mod faults;
mod files;
#[cfg(feature = "endpoint")]
mod mcp;
#[cfg(feature = "endpoint")]
mod outages;
#[cfg(feature = "endpoint")]
mod provider;
#[cfg(feature = "endpoint")]
mod providers;
#[cfg(feature = "endpoint")]
mod replay;
#[cfg(feature = "endpoint")]
#[expect(dead_code, reason = "the tests of the formats read more of each sample")]
#[path = "../../../../core/src/provider/tests/samples.rs"]
mod samples;
#[cfg(feature = "endpoint")]
mod shared_data;
#[cfg(feature = "endpoint")]
mod streams;
#[cfg(feature = "endpoint")]
mod trajectories;
#[cfg(feature = "endpoint")]
mod trajectories_shared_data;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::Attempt;
use crate::calls::Context;
use crate::calls::trace::{Identity, Traced};
use crate::calls::{CallSettings, Calls, InUse, Live, Store};
use crate::files::{Transaction, children};
use crate::score::Outcome;

/// A suite's settings and its folder.
struct Project {
    folder: tempfile::TempDir,
    settings: CallSettings,
    timeout: Duration,
}

#[derive(Clone)]
struct Run {
    context: Arc<Context>,
    timeout: Duration,
}

impl Project {
    fn new() -> Self {
        let mut settings = CallSettings::default();
        settings.caps.retries = 0;
        Self { folder: tempfile::tempdir().unwrap(), settings, timeout: Duration::from_secs(60) }
    }

    fn store(&self) -> Store {
        Store::under(self.folder.path(), "default")
    }

    fn run(&self, live: Option<Live<'_>>) -> Run {
        let calls = Calls::new(&self.settings, self.store(), live).unwrap();
        Run { context: Arc::new(Context { calls, ..Context::default() }), timeout: self.timeout }
    }

    /// Accepts a whole run.
    fn accept(&self, sources: &[Store], in_use: &InUse) {
        let mut transaction = Transaction::default();
        self.store().adopt_whole(sources, in_use, &mut transaction).unwrap();
        transaction.commit().unwrap();
    }

    fn live(&self) -> Run {
        self.run(Some(Live { max_cost: None, shared: None }))
    }

    fn replay(&self) -> Run {
        self.run(None)
    }

    fn files(&self) -> Vec<PathBuf> {
        fn under(path: &Path) -> Vec<PathBuf> {
            if path.is_file() {
                return vec![path.to_owned()];
            }
            children(path).unwrap().iter().flat_map(|child| under(child)).collect()
        }
        under(&self.store().folder)
    }

    fn recorded_calls(&self) -> usize {
        self.recorded_text().matches(r#"{"attempt":"#).count()
    }

    fn recorded_text(&self) -> String {
        self.files().iter().map(|file| std::fs::read_to_string(file).unwrap()).collect()
    }
}

impl Run {
    fn begin(&self, case: &str, index: u32) -> Attempt {
        let identity = Identity { case: case.into(), moved_from: None, index };
        Attempt::new(identity, self.timeout, Arc::clone(&self.context))
    }

    fn case<T>(&self, case: &str, code: impl FnOnce(&Attempt) -> T) -> (T, Traced) {
        perform(&self.begin(case, 0), code)
    }

    fn attempt<T>(&self, code: impl FnOnce(&Attempt) -> T) -> (T, Traced) {
        self.case("case", code)
    }
}

fn perform<T>(attempt: &Attempt, code: impl FnOnce(&Attempt) -> T) -> (T, Traced) {
    (code(attempt), attempt.end(None).unwrap())
}

#[track_caller]
fn resolved<T>((value, traced): (T, Traced)) -> T {
    assert_eq!(traced.overruled, None);
    value
}

/// The reason of an attempt that must have been made `unknown`.
#[track_caller]
fn unknown<T>((_, traced): (T, Traced)) -> String {
    let score = traced.overruled.expect("nothing overruled the attempt");
    assert_eq!(score.outcome, Outcome::Unknown, "{}", score.reason);
    score.reason
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

fn resting_on<T>(case: &str, (_, traced): &(T, Traced)) -> InUse {
    let mut in_use = InUse::default();
    traced.calls.iter().for_each(|call| in_use.add(case, call));
    in_use
}

/// A recorded call whose closure answers `value`.
fn ask(attempt: &Attempt, key: &str, value: u32) -> Option<u32> {
    attempt.recorded(key, || Ok::<_, ()>(value)).ok()
}
