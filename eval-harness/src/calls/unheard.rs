//! Errors that we have never heard of. Only a run's other calls can tell whether one is about its
//! request, and so an answer, or about the account or the setup, and so a fault.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::fingerprint::Fingerprint;

/// What an unheard-of error is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Blame {
    /// The model has just answered another request.
    Request,
    /// Another request has just met the same error.
    Provider,
    Unclear,
}

/// How each model's live calls have gone in this run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unheard(BTreeMap<String, Lately>);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Lately {
    /// The last two unlike requests that were answered, so that one differs from any request.
    answered: Vec<Fingerprint>,
    /// The requests that have met an unheard-of error since, each with its gist.
    refused: Vec<(Fingerprint, Fingerprint)>,
}

impl Unheard {
    pub(crate) fn note_answer(&mut self, model: &str, request: Fingerprint) {
        let lately = self.0.entry(model.to_owned()).or_default();
        lately.answered.retain(|earlier| *earlier != request);
        lately.answered.insert(0, request);
        lately.answered.truncate(2);
        lately.refused.clear();
    }

    pub(crate) fn note_error(&mut self, model: &str, request: Fingerprint, error: &str) -> Blame {
        let Lately { answered, refused } = self.0.entry(model.to_owned()).or_default();
        let met = (request, gist(error));
        if !refused.contains(&met) {
            refused.push(met);
        }
        let others = || refused.iter().filter(|(other, _)| *other != request);
        if others().any(|(_, gist)| *gist == met.1) {
            Blame::Provider
        } else if others().next().is_none() && answered.iter().any(|other| *other != request) {
            Blame::Request
        } else {
            Blame::Unclear
        }
    }
}

/// The same for errors that differ only in their ids, times and counts.
pub(crate) fn gist(error: &str) -> Fingerprint {
    let words = error.split(|it: char| !it.is_alphanumeric() && !"-_".contains(it));
    let plain = words.filter(|word| !word.contains(|it: char| it.is_ascii_digit()));
    plain.fold(Fingerprint::default(), Fingerprint::then)
}
