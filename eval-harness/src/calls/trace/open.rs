//! The live calls that an attempt is waiting for.

use std::collections::HashMap;
use std::time::Instant;

use crate::fingerprint::Fingerprint;
use crate::sort::in_key_order;

/// Records that a call was still open when its attempt ran out of time.
pub(crate) type CutOff = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub(super) struct OpenCalls(HashMap<Fingerprint, Open>);

struct Open {
    deadline: Option<Instant>,
    /// Gone once somebody has claimed the call.
    cut_off: Option<CutOff>,
}

impl OpenCalls {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn contains(&self, key: Fingerprint) -> bool {
        self.0.contains_key(&key)
    }

    pub(super) fn insert(&mut self, key: Fingerprint, cut_off: CutOff) {
        self.0.insert(key, Open { deadline: None, cut_off: Some(cut_off) });
    }

    pub(super) fn remove(&mut self, key: Fingerprint) {
        self.0.remove(&key);
    }

    pub(super) fn set_deadline(&mut self, key: Fingerprint, deadline: Option<Instant>) {
        if let Some(open) = self.0.get_mut(&key) {
            open.deadline = deadline;
        }
    }

    pub(super) fn any_past_deadline(&self) -> bool {
        self.0.values().filter_map(|open| open.deadline).any(|deadline| deadline <= Instant::now())
    }

    pub(super) fn claim(&mut self, key: Fingerprint) -> Option<CutOff> {
        let open = self.0.get_mut(&key)?;
        open.deadline = None;
        open.cut_off.take()
    }

    pub(super) fn claim_all(&mut self) -> Vec<(Fingerprint, CutOff)> {
        in_key_order(self.0.iter_mut().filter_map(|(key, open)| Some((*key, open.cut_off.take()?))))
    }
}
