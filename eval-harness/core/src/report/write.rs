//! The files that a run's reports are written to.

use std::fs;
use std::path::Path;

use super::{Summary, github, json, markdown};
use crate::error::Result;
use crate::files;
use crate::gate::Reason;

pub(super) const JSON: &str = "report.json";
pub(super) const MARKDOWN: &str = "summary.md";
pub(super) const HTML: &str = "report.html";
const JUNIT: &str = "junit.xml";

/// Removes the reports of an earlier run, so that none outlives the results it was drawn from.
pub fn clear(folder: &Path) {
    for name in [JSON, MARKDOWN, HTML, JUNIT] {
        let _ = fs::remove_file(folder.join(name));
    }
}

/// Writes the run's reports into its folder, and on GitHub Actions adds the job summary.
pub fn write(summary: &Summary<'_>, folder: &Path) -> Result<()> {
    // A run that is drawn again, as when it is accepted, must not keep a page with the old decision.
    let wants_junit = summary.invocation.audience.wants_junit;
    for (name, is_wanted) in [(HTML, wants_page(summary)), (JUNIT, wants_junit)] {
        if !is_wanted {
            let _ = fs::remove_file(folder.join(name));
        }
    }
    files::overwrite(&folder.join(JSON), |out| json::write(summary, out))?;
    let markdown = markdown::markdown(summary)?;
    files::overwrite(&folder.join(MARKDOWN), |out| out.write_all(markdown.as_bytes()))?;
    github::add_job_summary(summary, &markdown, folder);
    #[cfg(feature = "html")]
    if wants_page(summary) {
        files::overwrite(&folder.join(HTML), |out| super::html::write(summary, out))?;
    }
    #[cfg(feature = "junit")]
    if wants_junit {
        files::overwrite(&folder.join(JUNIT), |out| super::junit::write(summary, out))?;
    }
    Ok(())
}

/// On request, and whenever a person at this machine has changes to review.
pub(super) fn wants_page(summary: &Summary<'_>) -> bool {
    let is_change =
        |reason: &Reason| reason.is_settled_by_accepting() && *reason != Reason::PolicyLoosened;
    let has_changes =
        summary.decision.gate.has_baseline && summary.decision.reasons.keys().any(is_change);
    let audience = summary.invocation.audience;
    audience.wants_html || has_changes && !audience.is_ci
}
