//! The files that a run's reports are written to.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::{Summary, github, json, markdown};
use crate::error::{Error, Result};
use crate::files;
use crate::gate::Reason;

pub(super) const JSON: &str = "report.json";
pub(super) const MARKDOWN: &str = "summary.md";
pub(super) const HTML: &str = "report.html";

type Draw = fn(&Summary<'_>, &mut dyn Write) -> io::Result<()>;

/// A report that `--report` asks for.
pub struct OptionalReport {
    /// Also that of its Cargo feature.
    pub name: &'static str,
    file: &'static str,
    /// `None` if its feature is off.
    draw: Option<Draw>,
}

pub const OPTIONAL_REPORTS: [OptionalReport; 2] = [
    OptionalReport {
        name: "html",
        file: HTML,
        draw: cfg_select! { feature = "html" => Some(super::html::write), _ => None },
    },
    OptionalReport {
        name: "junit",
        file: "junit.xml",
        draw: cfg_select! { feature = "junit" => Some(super::junit::write), _ => None },
    },
];

/// Fails if one of `names` is a report whose feature is off.
pub fn check_features(names: &[String]) -> Result<()> {
    let off = OPTIONAL_REPORTS.iter().filter(|it| it.draw.is_none()).map(|it| it.name);
    let wanted = off.filter(|name| names.iter().any(|it| it == name));
    Error::all(wanted.map(|name| Error::feature_off(format_args!("`--report {name}`"), name)))
}

/// Removes the reports of an earlier run, so that none outlives the results it was drawn from.
pub fn clear(folder: &Path) {
    for file in [JSON, MARKDOWN].into_iter().chain(OPTIONAL_REPORTS.map(|it| it.file)) {
        let _ = fs::remove_file(folder.join(file));
    }
}

/// Writes the run's reports into its folder, and on GitHub Actions adds the job summary.
pub fn write(summary: &Summary<'_>, folder: &Path) -> Result<()> {
    // A run that is drawn again, as when it is accepted, must not keep a page with the old decision.
    for report in OPTIONAL_REPORTS {
        let _ = fs::remove_file(folder.join(report.file));
    }
    files::overwrite(&folder.join(JSON), |out| json::write(summary, out))?;
    let markdown = markdown::markdown(summary)?;
    files::overwrite(&folder.join(MARKDOWN), |out| out.write_all(markdown.as_bytes()))?;
    github::add_job_summary(summary, &markdown, folder);
    for OptionalReport { name, file, draw } in OPTIONAL_REPORTS {
        let is_wanted =
            summary.invocation.audience.wants(name) || file == HTML && wants_page(summary);
        if let Some(draw) = draw.filter(|_| is_wanted) {
            files::overwrite(&folder.join(file), |out| draw(summary, out))?;
        }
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
    audience.wants("html") || has_changes && !audience.is_ci
}
