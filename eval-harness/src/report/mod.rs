//! Telling people and programs what the gate decided. Every report draws the one [`Summary`].

mod detail;
mod evidence;
mod json;
mod judges;
mod next;
mod summary;
mod terminal;
mod wording;

use std::fs;
use std::path::Path;

pub(crate) use evidence::{Evidence, Sources};
pub(crate) use judges::calibration;
pub(crate) use next::Invocation;
pub(crate) use summary::{Accepted, Rescored, Summary};
pub(crate) use terminal::terminal;
pub(crate) use wording::{headline, reasons};

use crate::error::Result;
use crate::files;

const FILE_NAMES: [&str; 4] = ["report.json", "summary.md", "report.html", "junit.xml"];

/// Removes the reports of an earlier run, so that none outlives the results it was drawn from.
pub(crate) fn clear(folder: &Path) {
    for name in FILE_NAMES {
        let _ = fs::remove_file(folder.join(name));
    }
}

/// Writes the run's reports into its folder.
pub(crate) fn write(summary: &Summary<'_>, folder: &Path) -> Result<()> {
    files::overwrite(&folder.join("report.json"), |out| json::write(summary, out))
}
