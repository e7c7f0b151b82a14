//! What a result rests on, so that others can check it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::checksum::sha256_of_file;
use crate::fingerprint::Fingerprint;
use crate::flags::Replies;
use crate::plan::{self, Target, Variant};
use crate::policy::Settings;
use crate::record::Checkout;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Evidence {
    pub(crate) suite: String,
    pub(crate) variant: Variant,
    /// The variant whose baseline the run is compared with.
    pub(crate) against: Variant,
    pub(crate) case_set: Fingerprint,
    #[serde(flatten)]
    pub(crate) sources: Sources,
    pub(crate) labels: BTreeMap<String, String>,
    pub(crate) policy: Settings,
    pub(crate) replies: Replies,
}

/// The files and the commit behind a run.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Sources {
    pub(crate) data: Vec<Hashed>,
    pub(crate) baseline: Option<Hashed>,
    pub(crate) checkout: Option<Checkout>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Hashed {
    pub(crate) file: String,
    pub(crate) sha256: String,
}

impl Sources {
    pub(crate) fn gather(target: &Target, baseline: &Path) -> Self {
        let checkout = Checkout::of(&target.root);
        let data =
            plan::data_files(target).iter().filter_map(|file| Hashed::of(target, file)).collect();
        Self { data, baseline: Hashed::of(target, baseline), checkout }
    }

    /// After an accept, the gate rests on the new baseline.
    pub(crate) fn rehash_baseline(&mut self, target: &Target, baseline: &Path) {
        self.baseline = Hashed::of(target, baseline);
    }
}

impl Hashed {
    fn of(target: &Target, path: &Path) -> Option<Self> {
        let sha256 = sha256_of_file(path, &target.scratch().join(".checksums")).ok()?;
        Some(Self { file: target.shown(path), sha256 })
    }
}
