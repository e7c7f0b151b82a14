//! A comparison in the terminal and in its files.

use std::path::Path;

use super::{NARROW_PARTS, SideBySide, json};
use crate::error::Result;
use crate::files;
use crate::report::markdown::{Page, prose};
use crate::report::write::{HTML, JSON, MARKDOWN};
use crate::report::{BOLD, DIM, GREEN, RED, Screen, github};
use crate::text::one_line;

impl SideBySide<'_> {
    pub fn write(&self, folder: &Path) -> Result<()> {
        files::overwrite(&folder.join(JSON), |out| json::write(self, out))?;
        let markdown = self.markdown();
        files::overwrite(&folder.join(MARKDOWN), |out| out.write_all(markdown.as_bytes()))?;
        let audience = self.invocation.audience;
        if let Some(path) = audience.github.as_ref().and_then(|github| github.summary.as_ref()) {
            github::append_summary(path, &markdown);
        }
        #[cfg(feature = "html")]
        if audience.wants("html") || !audience.is_ci {
            files::overwrite(&folder.join(HTML), |out| {
                crate::report::html::compare::write(self, out)
            })?;
        }
        Ok(())
    }

    pub fn terminal(&self) -> String {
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
}
