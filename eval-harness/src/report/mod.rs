//! Telling people and programs what the gate decided. Every report draws the one [`Summary`].

mod checksum;
mod claims;
mod coverage;
mod detail;
mod evidence;
mod facts;
mod failures;
mod github;
#[cfg(feature = "html")]
mod html;
mod json;
mod judges;
#[cfg(feature = "junit")]
mod junit;
mod markdown;
mod next;
mod summary;
mod tables;
pub(crate) mod terminal;
mod wording;

use std::fs;
use std::path::Path;

use coverage::Coverage;
pub(crate) use evidence::{Evidence, Sources};
pub(crate) use judges::calibration;
pub(crate) use next::Invocation;
pub(crate) use summary::{Accepted, Rescored, Summary};
pub(crate) use terminal::terminal;
pub(crate) use wording::{headline, percent, reasons};

use crate::error::{Error, Result};
use crate::files;
use crate::flags::{self, Flags, ReportKind};
use crate::gate::Reason;

const JSON: &str = "report.json";
const MARKDOWN: &str = "summary.md";
const HTML: &str = "report.html";
const JUNIT: &str = "junit.xml";

/// Refuses a request for a report that this build cannot write.
pub(crate) fn check(flags: &Flags) -> Result<()> {
    let off = flags.report.iter().filter_map(|kind| match kind {
        ReportKind::Html => (!cfg!(feature = "html")).then_some("html"),
        ReportKind::Junit => (!cfg!(feature = "junit")).then_some("junit"),
    });
    Error::all(off.map(|kind| Error::feature_off(format_args!("`--report {kind}`"), kind)))
}

/// Removes the reports of an earlier run, so that none outlives the results it was drawn from.
pub(crate) fn clear(folder: &Path) {
    for name in [JSON, MARKDOWN, HTML, JUNIT] {
        let _ = fs::remove_file(folder.join(name));
    }
}

/// Writes the run's reports into its folder, and on GitHub Actions adds the job summary.
pub(crate) fn write(summary: &Summary<'_>, folder: &Path) -> Result<()> {
    // A run that is drawn again, as when it is accepted, must not keep a page with the old decision.
    let wants_junit = summary.invocation.flags.report.contains(&ReportKind::Junit);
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
        files::overwrite(&folder.join(HTML), |out| html::write(summary, out))?;
    }
    #[cfg(feature = "junit")]
    if wants_junit {
        files::overwrite(&folder.join(JUNIT), |out| junit::write(summary, out))?;
    }
    Ok(())
}

/// On request, and whenever a person at this machine has changes to review.
fn wants_page(summary: &Summary<'_>) -> bool {
    let is_change =
        |reason: &Reason| reason.is_settled_by_accepting() && *reason != Reason::PolicyLoosened;
    let has_changes =
        summary.run.comparer.has_baseline && summary.gate.reasons.keys().any(is_change);
    summary.invocation.flags.report.contains(&ReportKind::Html) || has_changes && !flags::is_ci()
}
