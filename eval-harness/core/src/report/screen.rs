//! Styled text for a stream that strips styles where they are not wanted.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::diff::{Diff, Piece, Trend};
use super::wording;
use crate::record::Cases;
use crate::text::{self, one_line};

/// How many of a list are named.
pub(super) const NAMED: usize = 10;

/// Of a long value, so many bytes and lines from its start, and as many from its end.
const EXCERPT_BYTES: usize = 400;
const EXCERPT_LINES: usize = 6;

/// Two values of one line and up to so many bytes are easier to read whole than as a diff.
const SHORT_BYTES: usize = 40;
/// Of a diff, so many bytes on each side of a change, so many changes, and so many lines.
const DIFF_CONTEXT: usize = 60;
const DIFF_CHANGES: usize = 12;
const DIFF_LINES: usize = 40;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const MAGENTA: Style = AnsiColor::Magenta.on_default().bold();
const CYAN: Style = AnsiColor::Cyan.on_default().bold();

/// Why cases that are in the source may not be in the binary.
pub const VANISHED: [&str; 3] = [
    "cases that are still in the source vanish for two usual causes:",
    "- their crate is not linked: add `use my_crate as _;` to the test target, or list another package in `crates = [...]`",
    "- they are under `#[cfg(test)]` in a library, which a test target never sees: use `#[cfg(feature = \"evals\")]`",
];

/// Advice, and the command that follows it.
#[derive(Debug, Clone, Serialize)]
pub struct Step {
    pub advice: String,
    pub command: Option<String>,
}

#[derive(Default)]
pub struct Screen(pub String);

impl Screen {
    pub fn line(&mut self, line: impl Display) {
        let _ = writeln!(self.0, "{line}");
    }

    /// Users' text never starts a line, where a CI runner would take it for a command.
    pub fn field(&mut self, label: &str, value: &str) {
        self.labelled(label, excerpt(value).iter().map(|line| one_line(line)));
    }

    /// Shows how `before` became `now`, as `kept [-removed-]{+added+}`, or both if they are short.
    pub fn diff(&mut self, before: &str, now: &str, trend: Trend) {
        let is_short = |text: &str| text.len() <= SHORT_BYTES && !text.contains('\n');
        let differ_unseen = before != now && before.trim() == now.trim();
        if is_short(before) && is_short(now) && !differ_unseen {
            self.field("before", before);
            self.field("now", now);
        } else if before == now {
            self.field("unchanged", now);
        } else {
            let diff = Diff::new(before, now).abridged(DIFF_CONTEXT, EXCERPT_BYTES);
            self.labelled("diff", marked_lines(&diff, trend));
        }
    }

    fn labelled(&mut self, label: &str, lines: impl IntoIterator<Item: Display>) {
        for (index, line) in lines.into_iter().enumerate() {
            let label = if index == 0 { format!("{label}:") } else { "|".to_owned() };
            self.line(format_args!("  {DIM}{label:>10}{DIM:#} {line}"));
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

    pub fn wrong_count(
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

/// The styled lines of `diff`. The marks say all that the colours do.
fn marked_lines(diff: &Diff, trend: Trend) -> Vec<String> {
    let (removed, added) = match trend {
        Trend::Better => (RED, GREEN),
        Trend::Worse => (GREEN, RED),
        Trend::Neither => (MAGENTA, CYAN),
    };
    let (shown, rest) = diff.pieces.split_at(diff.pieces.len().min(3 * DIFF_CHANGES));
    let mut marked = String::new();
    for piece in shown {
        let (style, text) = match piece {
            Piece::Same(text) => (Style::new(), text.clone()),
            Piece::Removed(text) => (removed, format!("[-{text}-]")),
            Piece::Added(text) => (added, format!("{{+{text}+}}")),
        };
        let styled = text.split('\n').map(|line| format!("{style}{}{style:#}", one_line(line)));
        marked += &styled.collect::<Vec<_>>().join("\n");
    }
    let mut lines: Vec<_> = marked.lines().map(str::to_owned).collect();
    if lines.len() > DIFF_LINES || rest.iter().any(|piece| !matches!(piece, Piece::Same(_))) {
        lines.truncate(DIFF_LINES);
        lines.push("… and more".to_owned());
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(before: &str, now: &str) -> String {
        let mut screen = Screen::default();
        screen.diff(before, now, Trend::Worse);
        anstream::adapter::strip_str(&screen.0).to_string()
    }

    #[test]
    fn short_values_are_shown_whole() {
        assert_eq!(drawn("18", "17"), "     before: 18\n        now: 17\n");
        assert_eq!(drawn("1\n8", "1\n8"), "  unchanged: 1\n           | 8\n");
        assert_eq!(drawn("18", "18 "), "       diff: 18{+ +}\n");
    }

    #[test]
    fn a_diff_reads_without_colour_and_cannot_steer_the_terminal() {
        let drawn = drawn("Total:\n18 eggs", "Total:\n17 eggs\n::error::\u{1b}[2J");
        let lines = [
            "       diff: Total:",
            "           | [-18-]{+17+} eggs{+",
            r"           | ::error::\u{1b}[2J+}",
        ];
        assert_eq!(drawn.lines().collect::<Vec<_>>(), lines);
    }

    #[test]
    fn a_diff_of_many_changes_is_cut_and_says_so() {
        let drawn = drawn(&"keep old\n".repeat(500), &"keep new\n".repeat(500));
        assert!(drawn.lines().count() <= DIFF_LINES + 1, "{drawn}");
        assert!(drawn.ends_with("… and more\n"), "{drawn}");
    }
}
