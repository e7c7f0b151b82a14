//! What a result rests on, so that others can check it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::fingerprint::{Fingerprint, sha256_of_file};
use crate::gate::Decision;
use crate::record::{Checkout, Replies, Settings, Target, Variant};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Evidence {
    pub suite: String,
    pub variant: Variant,
    /// The variant whose baseline the run is compared with.
    pub against: Variant,
    pub(crate) case_set: Fingerprint,
    #[serde(flatten)]
    pub sources: Sources,
    pub checkout: Option<Checkout>,
    pub labels: BTreeMap<String, String>,
    pub policy: Settings,
    pub replies: Replies,
}

/// The files behind a run.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Sources {
    pub data: Vec<Hashed>,
    pub baseline: Option<Hashed>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Hashed {
    pub file: String,
    pub sha256: String,
}

impl Evidence {
    pub(super) fn new(decision: &Decision<'_>, against: &Variant, sources: Sources) -> Self {
        let header = &decision.run.header;
        Self {
            suite: header.suite.clone(),
            variant: header.variant.clone(),
            against: against.clone(),
            case_set: header.cases,
            sources,
            checkout: decision.run.checkout.clone(),
            labels: header.labels.clone(),
            policy: decision.gate.policy.settings(),
            replies: header.replies,
        }
    }
}

impl Sources {
    pub fn hash(target: &Target, data: &[PathBuf], baseline: &Path) -> Self {
        let hashed = |path: &Path| {
            Some(Hashed { file: target.shown(path), sha256: sha256_of_file(path).ok()? })
        };
        Self {
            data: data.iter().filter_map(|path| hashed(path)).collect(),
            baseline: hashed(baseline),
        }
    }
}
