//! The result as the terminal shows it: the changes, the figures, the decision, the next command.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

use super::facts::Fact;
use super::{HTML, Rescored, Summary, github, wording};
use crate::error::Result;
use crate::gate::Reason;
use crate::text::{self, count, one_line};

/// Up to so many cases are all shown in full. Of more, only a few are, and some more by name.
const DETAILED: usize = 10;
const FEW: usize = 3;
const NAMED: usize = 10;
/// Of a long value, so many bytes and lines from its start, and as many from its end.
const EXCERPT_BYTES: usize = 400;
const EXCERPT_LINES: usize = 6;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

/// Styled text for a stream that strips styles where they are not wanted. GitHub's annotations
/// are part of it, and so keep off stdout when that carries JSON.
pub(crate) fn terminal(summary: &Summary<'_>) -> Result<String> {
    let mut screen = Screen(github::annotations(summary)?);
    if summary.gate.has(Reason::Count) {
        let counts = (summary.run.expected_cases, summary.run.comparer.plan.cases.len());
        screen.wrong_count(counts, &summary.names.removed, &summary.names.added);
    } else {
        screen.cases(summary)?;
        screen.figures(summary);
    }
    screen.decision(summary);
    Ok(screen.0)
}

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

    fn fields(&mut self, facts: impl IntoIterator<Item = Fact>) {
        facts.into_iter().for_each(|(label, value)| self.field(label, &value));
    }

    fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.line("");
        }
    }

    fn names(&mut self, label: &str, names: &[impl AsRef<str>]) {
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
        (expected, found): (usize, usize),
        gone: &[impl AsRef<str>],
        new: &[impl AsRef<str>],
    ) {
        self.line(format_args!("{RED}error{RED:#}: {}", wording::wrong_count(expected, found)));
        self.names("gone", gone);
        self.names("new", new);
        if found < expected {
            self.line(format_args!("  {}", crate::plan::VANISHED.join("\n  ")));
        }
        self.line("");
    }

    fn cases(&mut self, summary: &Summary<'_>) -> Result<()> {
        let run = summary.run;
        let cases: Vec<_> = summary.worth_showing().collect();
        let (shown, rest) = cases.split_at(if cases.len() > DETAILED { FEW } else { cases.len() });
        for comparison in shown {
            let (detail, counts) = (summary.detail(comparison)?, &comparison.counts);
            let got_better = counts.pass == counts.declared && !comparison.needs_reason;
            let style = if got_better { YELLOW } else { RED };
            let (headline, name) = (one_line(&detail.headline), one_line(&detail.case.name));
            self.line(format_args!("{style}{headline}{style:#}: {BOLD}{name}{BOLD:#}"));
            self.fields(detail.facts());
            self.gap();
        }
        for comparison in rest.iter().take(NAMED) {
            let headline = wording::headline(&run.comparer, comparison, summary.policy);
            self.line(one_line(&format!("{headline}: {}", run.case(comparison).name)));
        }
        if rest.len() > NAMED {
            self.line(format_args!("and {} more, listed in the reports", rest.len() - NAMED));
        }
        if summary.invocation.flags.libtest.show_output {
            let others = run.comparisons.iter().filter(|c| !shown.iter().any(|s| s.case == c.case));
            for comparison in others {
                let detail = summary.detail(comparison)?;
                if let Some(line) = detail.example.filter(|line| !line.log.is_empty()) {
                    self.line(format_args!("{BOLD}{}{BOLD:#}", one_line(&detail.case.name)));
                    self.field("log", &line.log);
                }
            }
        }
        self.gap();
        if !rest.is_empty() {
            self.failures(summary);
        }
        Ok(())
    }

    /// The patterns among failures that are too many to show.
    fn failures(&mut self, summary: &Summary<'_>) {
        let failures = &summary.failures;
        let regressions = |cases| match cases {
            0 => String::new(),
            _ => format!(" ({})", count(cases, "regression")),
        };
        if !failures.by_cause.is_empty() {
            self.line(format_args!("{BOLD}failures by cause{BOLD:#}, in {}", summary.examined()));
        }
        for cause in failures.by_cause.iter().take(FEW) {
            let (why, lost) = (wording::reason(cause.outcome, &cause.cause), cause.regressions);
            self.line(format_args!(
                "  {:>10} {}{}",
                cause.cases,
                one_line(&why),
                regressions(lost)
            ));
        }
        if !failures.by_slice.is_empty() {
            self.line(format_args!("{BOLD}failures by slice{BOLD:#}"));
        }
        for slice in failures.by_slice.iter().take(FEW) {
            let (share, name) = (format!("{}/{}", slice.cases, slice.of), one_line(&slice.slice));
            self.line(format_args!("  {share:>10} {name}{}", regressions(slice.regressions)));
        }
        self.gap();
    }

    fn figures(&mut self, summary: &Summary<'_>) {
        self.names("removed", &summary.names.removed);
        self.names("policy", &summary.gate.loosened);
        self.fields(summary.rescoring());
        let change =
            |r: &Rescored| format!("{} attempt {}: {} to {}", r.case, r.attempt, r.before, r.now);
        self.names("rescored", &summary.rescored.iter().flatten().map(change).collect::<Vec<_>>());
        self.fields([summary.rates(), summary.results(), summary.spending()].concat());
        self.fields(summary.judge_lines().into_iter().map(|line| ("judge", line)));
        self.rules(summary);
        self.fields(summary.notes().into_iter().map(|note| ("note", note)));
    }

    fn rules(&mut self, summary: &Summary<'_>) {
        let checks = summary.checks();
        let (shown, rest) = checks.split_at(checks.len().min(DETAILED + NAMED));
        for check in shown {
            let (style, word) = if check.holds { (GREEN, "ok:") } else { (RED, "BROKEN:") };
            let rule = wording::check(check);
            self.line(format_args!("  {style}{word:>10}{style:#} {}", one_line(&rule)));
        }
        if !rest.is_empty() {
            self.field("rules", &format!("{} more, listed in the reports", rest.len()));
        }
    }

    fn decision(&mut self, summary: &Summary<'_>) {
        self.fields(summary.ending());
        if let Some(folder) = summary.invocation.folder {
            let (target, page) = (summary.invocation.target, folder.join(HTML));
            self.field("reports", &target.shown(folder));
            if super::wants_page(summary) && page.exists() {
                self.field("page", &target.shown(&page));
            }
        }
        self.gap();
        if summary.gate.passes() {
            self.line(format_args!("{GREEN}gate: pass{GREEN:#}"));
        } else {
            self.line(format_args!(
                "{RED}gate: block{RED:#} ({})",
                wording::reasons(&summary.gate.reasons)
            ));
        }
        summary.next().into_iter().for_each(|step| self.step(step));
    }

    pub(super) fn step(&mut self, step: super::next::Step) {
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
