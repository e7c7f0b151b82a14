//! What all the calls of a run share.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::application::Application;
use super::handover::Handover;
use super::mask::{Mask, Masks};
use super::open_files;
use super::price::Prices;
use super::recording::RecordedCall;
use super::secrets::Secrets;
use super::store::{Packer, Store};
use super::strays::Strays;
use super::throttle::{Caps, Throttle};
use super::timeouts::{Timeouts, Unanswered};
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::lock::locked;
use crate::provider::Omission;

/// The metric of an attempt from which the run's omission was indeed left out.
pub(crate) const OMITTED: &str = "a piece was left out";

/// What a suite says about its calls.
#[derive(Debug, Clone, Default)]
pub(crate) struct CallSettings {
    pub(crate) masks: Vec<Mask>,
    pub(crate) prices: Prices,
    pub(crate) caps: Caps,
    /// Variables whose values are written down, whatever their names suggest.
    pub(crate) not_secret: Vec<String>,
    pub(crate) application: Application,
}

/// What a run may do about a call that has no usable recording.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Live<'a> {
    pub(crate) max_cost: Option<f64>,
    /// A folder of this run alone, if several processes share the run and so its caps.
    pub(crate) shared: Option<&'a Path>,
}

/// All that the calls of one run share.
#[derive(Default)]
pub(crate) struct Calls {
    pub(crate) store: Store,
    pub(crate) live: bool,
    /// What the endpoint leaves out of the system's requests, under `--mutate`.
    pub(crate) omission: Option<Omission>,
    pub(crate) masks: Masks,
    pub(crate) prices: Prices,
    pub(crate) throttle: Arc<Throttle>,
    pub(crate) shared: Option<PathBuf>,
    pub(crate) strays: Arc<Strays>,
    pub(super) application: Application,
    pub(super) secrets: Secrets,
    pub(super) restores_nothing: bool,
    pub(super) timeouts: Timeouts,
    /// The calls that this run has made, each as the fingerprint of its case and key.
    pub(super) made: Mutex<HashSet<Fingerprint>>,
    /// Replies that are paid for and could not be written yet, each with its case.
    unsaved: Mutex<Vec<(String, RecordedCall)>>,
    /// The first merge conflict that was met in the recordings. Both of its sides were replayed.
    pub(crate) conflict: OnceLock<Error>,
    failure: OnceLock<Error>,
}

impl Calls {
    /// Replays from `store`, and adds to it if the run is `live`.
    pub(crate) fn new(
        settings: &CallSettings,
        store: Store,
        live: Option<Live<'_>>,
    ) -> Result<Self> {
        settings.prices.check()?;
        let shared = live.and_then(|live| live.shared).map(Path::to_owned);
        let max_cost = live.and_then(|live| live.max_cost);
        let mut secrets = Secrets::of_environment(&settings.not_secret);
        settings.application.key_values().for_each(|key| secrets.learn(key.trim()));
        Ok(Self {
            store,
            live: live.is_some(),
            masks: Masks::compile(&settings.masks)?,
            prices: settings.prices.clone(),
            throttle: Arc::new(Throttle::new(settings.caps, max_cost, shared.clone())?),
            application: settings.application.clone(),
            secrets,
            timeouts: Timeouts::new(shared.as_deref()),
            shared,
            ..Self::default()
        })
    }

    /// What another process needs to call as this one does.
    pub(crate) fn handover(&self) -> std::io::Result<Handover> {
        // Each field is named, so that a new one cannot be forgotten here.
        let Self {
            store,
            live,
            throttle,
            shared,
            restores_nothing,
            omission,
            // The process makes these from the suite's settings, or has its own.
            masks: _,
            prices: _,
            strays: _,
            application: _,
            secrets: _,
            timeouts: _,
            made: _,
            unsaved: _,
            conflict: _,
            failure: _,
        } = self;
        // The process may change its working directory.
        let absolute = |path: &PathBuf| match path.as_os_str().is_empty() {
            true => Ok(PathBuf::new()),
            false => std::path::absolute(path),
        };
        if *live && shared.is_none() {
            return Err(std::io::Error::other("the run has no folder in which to share its caps"));
        }
        Ok(Handover {
            recordings: absolute(&store.folder)?,
            live: *live,
            max_cost: throttle.max_cost,
            shared: shared.as_ref().map(absolute).transpose()?,
            caps: throttle.shared.as_ref().map(absolute).transpose()?,
            restores_nothing: *restores_nothing,
            omission: omission.clone(),
        })
    }

    pub(crate) fn taken_over(settings: &CallSettings, handover: Handover) -> Result<Self> {
        let Handover { recordings, live, max_cost, shared, caps, restores_nothing, omission } =
            handover;
        let live = live.then_some(Live { max_cost, shared: shared.as_deref() });
        let throttle = Arc::new(Throttle::new(settings.caps, max_cost, caps)?);
        let calls = Self::new(settings, Store { folder: recordings }, live)?;
        Ok(Self { throttle, restores_nothing, omission, ..calls })
    }

    /// The variables to set in a child process, so that it needs no key to replay.
    pub(crate) fn stand_ins(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.application.stand_ins().filter(|_| !self.live)
    }

    /// For runs that go side by side. A stray request may come from either's attempts.
    pub(crate) fn share_caps_of(&mut self, other: &Self) {
        self.throttle = Arc::clone(&other.throttle);
        self.strays = Arc::clone(&other.strays);
    }

    /// Replays as a machine without this one's secrets would. A reply that holds one makes its
    /// attempt `unknown`, with a reason that names the variable and the way out.
    pub(crate) fn without_restoring(self) -> Self {
        Self { restores_nothing: true, ..self }
    }

    /// Writes a new recording. If that fails, [`check`](Self::check) tries again.
    pub(super) fn save(&self, case: &str, call: RecordedCall, packer: &mut Packer) -> Result<()> {
        locked(&self.made).insert(call.recording.key().then(case));
        let appended = self.store.append(case, call.clone(), packer);
        appended.inspect_err(|_| locked(&self.unsaved).push((case.to_owned(), call)))
    }

    /// Whether this run made the call, perhaps in an earlier go at the same attempt.
    pub(super) fn has_made(&self, case: &str, key: Fingerprint) -> bool {
        self.live && locked(&self.made).contains(&key.then(case))
    }

    /// Records as timeouts the unanswered calls whose requests are to blame, and returns their
    /// cases. Call it when no attempt is running. Those of their attempts that ended with
    /// `Cause::NoReply` have a verdict when they are run again.
    pub(crate) fn blame_timeouts(&self) -> Result<BTreeSet<String>> {
        let mut cases = BTreeSet::new();
        if self.live && self.stopped().is_none() {
            for Unanswered { case, call, .. } in self.timeouts.blame()? {
                self.save(&case, call, &mut Packer::default())?;
                cases.insert(case);
            }
        }
        Ok(cases)
    }

    /// Ends the run's calls. Fails if an attempt met bad input, such as a damaged recording.
    pub(crate) fn check(&self) -> Result<()> {
        for (case, call) in std::mem::take(&mut *locked(&self.unsaved)) {
            self.store.append(&case, call, &mut Packer::default())?;
        }
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Why the run makes no more live calls, if it has stopped making them.
    pub(crate) fn stopped(&self) -> Option<String> {
        self.throttle.stopped()
    }

    /// Notes bad input, after which nothing more is paid for. Returns it as an attempt's reason.
    pub(crate) fn fail(&self, error: Error) -> String {
        let reason = error.to_string().trim_start_matches("error: ").to_owned();
        if open_files::is_shortage(&reason) {
            open_files::note_shortage();
            return reason;
        }
        self.throttle.stop(&reason);
        let _ = self.failure.set(error);
        reason
    }
}

/// What all the attempts of a run share.
#[derive(Default)]
pub(crate) struct Context {
    pub(crate) variant: Option<String>,
    /// Whether log lines are printed as they are written (`--no-capture`).
    pub(crate) echo_log: bool,
    pub(crate) calls: Calls,
}
