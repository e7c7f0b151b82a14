//! Styled text for a stream that strips styles where they are not wanted.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::wording;
use crate::record::Cases;
use crate::text::{self, one_line};

/// How many of a list are named.
pub(super) const NAMED: usize = 10;

/// Of a long value, so many bytes and lines from its start, and as many from its end.
const EXCERPT_BYTES: usize = 400;
const EXCERPT_LINES: usize = 6;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

/// Why cases that are in the source may not be in the binary.
pub(crate) const VANISHED: [&str; 3] = [
    "cases that are still in the source vanish for two usual causes:",
    "- their crate is not linked: add `use my_crate as _;` to the test target, or list another package in `crates = [...]`",
    "- they are under `#[cfg(test)]` in a library, which a test target never sees: use `#[cfg(feature = \"evals\")]`",
];

/// Advice, and the command that follows it.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Step {
    pub(crate) advice: String,
    pub(crate) command: Option<String>,
}

#[derive(Default)]
pub(crate) struct Screen(pub(crate) String);

impl Screen {
    pub(crate) fn line(&mut self, line: impl Display) {
        let _ = writeln!(self.0, "{line}");
    }

    /// Users' text never starts a line, where a CI runner would take it for a command.
    pub(crate) fn field(&mut self, label: &str, value: &str) {
        for (index, line) in excerpt(value).iter().enumerate() {
            let label = if index == 0 { format!("{label}:") } else { "|".to_owned() };
            self.line(format_args!("  {DIM}{label:>10}{DIM:#} {}", one_line(line)));
        }
    }

    pub(super) fn fields(&mut self, facts: impl IntoIterator<Item = (&'static str, String)>) {
        facts.into_iter().for_each(|(label, value)| self.field(label, &value));
    }

    pub(super) fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.line("");
        }
    }

    pub(super) fn names(&mut self, label: &str, names: &[impl AsRef<str>]) {
        for name in names.iter().take(NAMED) {
            self.line(format_args!("  {label}: {}", one_line(name.as_ref())));
        }
        if names.len() > NAMED {
            self.line(format_args!(
                "  {label}: and {} more, listed in report.json",
                names.len() - NAMED
            ));
        }
    }

    pub(crate) fn wrong_count(
        &mut self,
        cases: &Cases,
        gone: &[impl AsRef<str>],
        new: &[impl AsRef<str>],
    ) {
        self.line(format_args!("{RED}error{RED:#}: {}", wording::wrong_count(cases)));
        self.names("gone", gone);
        self.names("new", new);
        if cases.len() < cases.pinned {
            self.line(format_args!("  {}", VANISHED.join("\n  ")));
        }
        self.line("");
    }

    pub(super) fn step(&mut self, step: Step) {
        match step.command {
            Some(command) => self.line(format_args!(
                "  {}:\n    {BOLD}{}{BOLD:#}",
                step.advice,
                one_line(&command)
            )),
            None => self.line(format_args!("  {}", step.advice)),
        }
    }
}

/// The lines of `value`, without its middle if it is long: answers tend to come last.
fn excerpt(value: &str) -> Vec<String> {
    let value = value.trim_end_matches('\n');
    if value.is_empty() {
        return vec!["(empty)".to_owned()];
    }
    let kept = text::shorten_middle(value, EXCERPT_BYTES);
    let mut lines: Vec<_> = kept.split('\n').map(str::to_owned).collect();
    if lines.len() > 2 * EXCERPT_LINES + 1 {
        lines.splice(EXCERPT_LINES..lines.len() - EXCERPT_LINES, ["…".to_owned()]);
    }
    lines
}
