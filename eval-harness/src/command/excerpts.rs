//! Handing each of nextest's processes its one case, so that none reads a whole set or baseline.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::setup::Setup;
use crate::error::{Error, Result};
use crate::files;
use crate::fingerprint::Fingerprint;
use crate::gate::{Baseline, Gate, SentEntry};
use crate::record::Header;
use crate::run::{Excerpt, Plan};

/// In the run's folder. Each file has a line for each of its cases: the name, a tab and JSON.
pub(super) const FOLDER: &str = ".excerpts";
const CASES_IN_A_FILE: usize = 32;

#[derive(Serialize, Deserialize)]
struct Judged {
    case: Excerpt,
    has_baseline: bool,
    entry: Option<SentEntry>,
}

fn file_count(header: &Header) -> usize {
    header.cases_to_run / CASES_IN_A_FILE + 1
}

fn file_number(header: &Header, name: &str) -> usize {
    Fingerprint::of(name).0 as usize % file_count(header)
}

fn file(run_folder: &Path, number: usize) -> PathBuf {
    run_folder.join(FOLDER).join(number.to_string())
}

pub(super) fn write(run_folder: &Path, header: &Header, plan: &Plan, gate: &Gate) -> Result<()> {
    let mut texts = vec![String::new(); file_count(header)];
    for (position, case) in plan.cases.iter().enumerate() {
        let entry = gate.entry(position).map(SentEntry::new);
        let judged = Judged { case: plan.excerpt(case), has_baseline: gate.has_baseline, entry };
        let json = serde_json::to_string(&judged).map_err(Error::new)?;
        texts[file_number(header, &case.name)].extend([&case.name, "\t", &json, "\n"]);
    }
    for (number, text) in texts.iter().enumerate() {
        let path = file(run_folder, number);
        fs::write(&path, text).map_err(|cause| Error::io("write", &path, &cause))?;
    }
    Ok(())
}

/// The case called `name` beside its own entry, if that is all that judging it takes.
pub(super) fn load(
    setup: &Setup,
    run_folder: &Path,
    header: &Header,
    name: &str,
) -> Result<Option<(Arc<Plan>, Gate)>> {
    let bytes = files::read_if_present(&file(run_folder, file_number(header, name)))?;
    let text = String::from_utf8(bytes.unwrap_or_default()).unwrap_or_default();
    let json = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t'));
    let Some(Ok(Judged { case, has_baseline, entry })) = json.map(serde_json::from_str) else {
        return Ok(None);
    };
    let plan = Plan::load_one(&setup.target, setup.suite.defaults, &case)?;
    let has_entry = entry.is_some();
    let entries = Vec::from_iter(entry.map(SentEntry::received));
    let baseline = has_baseline.then(|| Baseline { entries, ..Baseline::default() });
    let gate = Gate::new(&plan.cases, baseline, &setup.suite.policy);
    Ok((gate.entry(0).is_some() == has_entry).then(|| (Arc::new(plan), gate)))
}
