//! The reports of `--compare`.

mod findings;
mod json;
mod next;
mod table;

use std::path::Path;

use super::markdown::{Page, prose};
use super::write::{HTML, JSON, MARKDOWN};
use super::{BOLD, DIM, GREEN, Invocation, RED, Screen, github, wording};
use crate::data::Shown;
use crate::error::Result;
use crate::files;
use crate::gate::Variants;
use crate::record::Case;
use crate::text::{count, one_line};

/// So many parts get a column in the terminal and the summary. The page has them all.
const NARROW_PARTS: usize = 6;

pub(crate) struct SideBySide<'a> {
    pub(crate) variants: &'a Variants<'a>,
    pub(crate) invocation: Invocation<'a>,
    /// As given to `--out`.
    pub(crate) out: Option<&'a Path>,
    /// Of each variant's run.
    pub(crate) folders: Vec<&'a Path>,
    #[cfg_attr(not(feature = "html"), allow(dead_code, reason = "only the page shows cases"))]
    pub(crate) shown: &'a dyn Fn(&Case) -> Shown,
}

impl SideBySide<'_> {
    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        files::overwrite(&folder.join(JSON), |out| json::write(self, out))?;
        let markdown = self.markdown();
        files::overwrite(&folder.join(MARKDOWN), |out| out.write_all(markdown.as_bytes()))?;
        let audience = self.invocation.audience;
        if let Some(path) = audience.github.as_ref().and_then(|github| github.summary.as_ref()) {
            github::append_summary(path, &markdown);
        }
        #[cfg(feature = "html")]
        if audience.wants_html || !audience.is_ci {
            files::overwrite(&folder.join(HTML), |out| super::html::compare::write(self, out))?;
        }
        Ok(())
    }

    pub(crate) fn terminal(&self) -> String {
        let (mut screen, table) = (Screen::default(), self.table(NARROW_PARTS));
        screen.line(format_args!("\n{BOLD}{}{BOLD:#}\n", self.title()));
        for (number, line) in table.aligned().iter().enumerate() {
            let style = if number == 0 { DIM } else { anstyle::Style::new() };
            screen.line(format_args!("  {style}{line}{style:#}"));
        }
        screen.gap();
        for line in self.findings() {
            screen.line(format_args!("  {}", one_line(&line)));
        }
        if let Some(choice) = self.choice() {
            screen.line(format_args!("  {BOLD}{}{BOLD:#}", one_line(&choice)));
        }
        screen.gap();
        screen.fields(self.notices());
        if let Some(folder) = self.invocation.folder {
            let (target, page) = (self.invocation.target, folder.join(HTML));
            screen.field("reports", &target.shown(folder));
            screen.fields(page.exists().then(|| ("page", target.shown(&page))));
        }
        screen.gap();
        let style = if self.variants.is_complete() { GREEN } else { RED };
        screen.line(format_args!("{style}comparison: {}{style:#}", self.state()));
        self.next().into_iter().for_each(|step| screen.step(step));
        screen.0
    }

    fn markdown(&self) -> String {
        let (mut page, table) = (Page::default(), self.table(NARROW_PARTS));
        page.line(&format!("## Comparison: {}\n", self.state()));
        page.list(self.choice().iter().chain(&self.findings()).map(|line| prose(line)));
        let cells = |row: &Vec<String>| row.iter().map(|cell| prose(cell)).collect::<Vec<_>>();
        let (head, rows) = (cells(&table.head), table.rows.iter().map(cells).collect());
        let head: Vec<_> = head.iter().map(String::as_str).collect();
        page.rows(&self.title(), &head, rows, table.rows.len());
        page.facts(&self.notices());
        page.text
    }

    /// Such as "3 variants on 50 cases".
    pub(super) fn title(&self) -> String {
        let cases = self.variants.first().decision.run.running().count();
        format!("{} on {}", count(self.variants.list.len(), "variant"), count(cases, "case"))
    }

    pub(super) fn state(&self) -> String {
        if self.variants.is_complete() {
            return "complete".to_owned();
        }
        format!("incomplete ({})", wording::reasons(&self.variants.reasons))
    }
}
