//! Telling a request that gets no reply from a provider that gives none.
//!
//! When a call runs out of time, or meets an error that we have never heard of, the provider's other
//! calls may still be under way. So its attempt is `unknown` for the present, and the matter is
//! decided once the run's attempts have ended.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};

use super::common::Common;
use super::recording::RecordedCall;
use crate::error::Result;
use crate::fingerprint::Fingerprint;

/// How many answered requests are remembered for each provider. More timeouts are an outage.
const MOST_ANSWERED: usize = 256;

/// A call that got no answer, with the recording that it gets if its request is to blame.
#[derive(Serialize, Deserialize)]
pub(super) struct Unanswered {
    pub(super) provider: Fingerprint,
    pub(super) case: String,
    pub(super) call: RecordedCall,
}

#[derive(Default)]
pub(super) struct Timeouts {
    seen: Common<Seen>,
    answers: AtomicUsize,
}

#[derive(Default, Serialize, Deserialize)]
struct Seen {
    /// The requests that each provider answered in this run.
    answered: HashMap<Fingerprint, HashSet<Fingerprint>>,
    unanswered: Vec<Unanswered>,
    /// For each provider, the requests that met an error since its last answer, each with its gist.
    errors: HashMap<Fingerprint, HashSet<(Fingerprint, Fingerprint)>>,
    /// The cases and keys of the timeouts that this run has recorded.
    blamed: HashSet<(String, Fingerprint)>,
}

impl Timeouts {
    pub(super) fn new(shared: Option<&Path>) -> Self {
        Self { seen: Common::new(shared, "timeouts.json"), answers: AtomicUsize::new(0) }
    }

    /// How many live calls of this process have been answered.
    pub(super) fn answers(&self) -> usize {
        self.answers.load(Ordering::SeqCst)
    }

    pub(super) fn answered(&self, provider: Fingerprint, request: Fingerprint) -> Result<()> {
        self.answers.fetch_add(1, Ordering::SeqCst);
        self.seen.update(|seen| {
            seen.errors.remove(&provider);
            let requests = seen.answered.entry(provider).or_default();
            if requests.len() < MOST_ANSWERED {
                requests.insert(request);
            }
        })
    }

    pub(super) fn unanswered(&self, call: Unanswered) -> Result<()> {
        self.seen.update(|seen| seen.unanswered.push(call))
    }

    /// Notes an error, and says whether another request has met its like since the last answer.
    pub(super) fn is_alike(
        &self,
        provider: Fingerprint,
        request: Fingerprint,
        gist: Fingerprint,
    ) -> Result<bool> {
        self.seen.update(|seen| {
            let errors = seen.errors.entry(provider).or_default();
            errors.insert((request, gist));
            errors.iter().any(|other| other.0 != request && other.1 == gist)
        })
    }

    pub(super) fn was_blamed(&self, case: &str, key: Fingerprint) -> Result<bool> {
        self.seen.update(|seen| seen.blamed.contains(&(case.to_owned(), key)))
    }

    /// Takes the calls whose provider answered at least as many other requests as it left unanswered.
    pub(super) fn blame(&self) -> Result<Vec<Unanswered>> {
        self.seen.update(|Seen { answered, unanswered, blamed, .. }| {
            let is_working = |(provider, answered): &(&Fingerprint, &HashSet<_>)| {
                let own = unanswered.iter().filter(|call| call.provider == **provider);
                let hung: HashSet<_> = own.map(|it| it.call.recording.request).collect();
                answered.difference(&hung).count() >= hung.len()
            };
            let working: Vec<_> = answered.iter().filter(is_working).map(|it| *it.0).collect();
            let calls: Vec<_> =
                unanswered.extract_if(.., |call| working.contains(&call.provider)).collect();
            blamed.extend(calls.iter().map(|it| (it.case.clone(), it.call.recording.key())));
            calls
        })
    }
}
