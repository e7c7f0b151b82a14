//! The result as the terminal shows it: the changes, the figures, the decision, the next command.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

use super::detail::Detail;
use super::{Accepted, Summary, wording};
use crate::attempt::Usage;
use crate::error::Result;
use crate::gate::{Reason, Refusal, Unit};
use crate::outcome::Outcome;
use crate::record::Ending;
use crate::text::{self, count, one_line};

/// So many cases are shown in full, and so many more by name. The reports have the rest.
const DETAILED: usize = 10;
const NAMED: usize = 10;
/// Of a long value, so many bytes and lines from its start, and as many from its end.
const EXCERPT_BYTES: usize = 400;
const EXCERPT_LINES: usize = 6;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

/// Styled text for a stream that strips styles where they are not wanted.
pub(crate) fn terminal(summary: &Summary<'_>) -> Result<String> {
    let mut screen = Screen(String::new());
    if summary.gate.has(Reason::Count) {
        screen.wrong_count(summary);
    } else {
        screen.cases(summary)?;
        screen.figures(summary);
    }
    screen.decision(summary);
    Ok(screen.0)
}

pub(super) struct Screen(pub(super) String);

impl Screen {
    pub(super) fn line(&mut self, line: impl Display) {
        let _ = writeln!(self.0, "{line}");
    }

    /// Users' text never starts a line, where a CI runner would take it for a command.
    pub(super) fn field(&mut self, label: &str, value: &str) {
        for (index, line) in excerpt(value).iter().enumerate() {
            let label = if index == 0 { format!("{label}:") } else { "|".to_owned() };
            self.line(format_args!("  {DIM}{label:>10}{DIM:#} {}", one_line(line)));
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

    fn wrong_count(&mut self, summary: &Summary<'_>) {
        let (expected, found) = (summary.run.expected_cases, summary.run.comparer.plan.cases.len());
        self.line(format_args!(
            "{RED}error{RED:#}: the suite pins {} and found {found}",
            count(expected, "case")
        ));
        self.names("gone", &summary.names.removed);
        self.names("new", &summary.names.added);
        if found < expected {
            self.line(format_args!("  {}", crate::plan::VANISHED.join("\n  ")));
        }
        self.line("");
    }

    fn cases(&mut self, summary: &Summary<'_>) -> Result<()> {
        let run = summary.run;
        let is_cut_short = run.ending != Ending::Finished;
        let (shown, rest) = summary.notable.split_at(summary.notable.len().min(DETAILED));
        // A first run has nothing to compare: only what would become a known failure needs a look.
        let tells = |comparison: &crate::compare::Comparison| {
            let counts = &comparison.counts;
            !(is_cut_short && counts.missing > 0 && counts.unknown + counts.unsuccessful() == 0)
                && (run.comparer.has_baseline || counts.pass < counts.declared)
        };
        for comparison in shown.iter().filter(|comparison| tells(comparison)) {
            let got_better =
                comparison.counts.pass == comparison.counts.declared && !comparison.needs_reason;
            self.case(&summary.detail(comparison)?, if got_better { YELLOW } else { RED });
        }
        let rest: Vec<_> = rest.iter().filter(|comparison| tells(comparison)).collect();
        for comparison in rest.iter().take(NAMED) {
            let headline = wording::headline(&run.comparer, comparison, summary.policy);
            self.line(format_args!("{headline}: {}", run.case(comparison).name));
        }
        if rest.len() > NAMED {
            self.line(format_args!("and {} more, listed in the reports", rest.len() - NAMED));
        }
        if summary.invocation.flags.libtest.show_output {
            let shown: Vec<_> =
                shown.iter().filter(|c| tells(c)).map(|comparison| comparison.case).collect();
            for comparison in
                run.comparisons.iter().filter(|comparison| !shown.contains(&comparison.case))
            {
                let detail = summary.detail(comparison)?;
                if let Some(line) = detail.example.filter(|line| !line.log.is_empty()) {
                    self.line(format_args!("{BOLD}{}{BOLD:#}", detail.case.name));
                    self.field("log", &line.log);
                }
            }
        }
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.line("");
        }
        Ok(())
    }

    fn case(&mut self, detail: &Detail<'_>, style: Style) {
        let case = detail.case;
        self.line(format_args!(
            "{style}{}{style:#}: {BOLD}{}{BOLD:#}",
            one_line(&detail.headline),
            case.name
        ));
        self.field("at", &format!("{}:{}", case.origin.file, case.line));
        for remark in &detail.remarks {
            self.field("note", remark);
        }
        for (label, value) in [
            ("input", &*detail.input),
            ("expected", &detail.expected),
            ("rationale", case.rationale().unwrap_or("")),
        ] {
            if !value.is_empty() {
                self.field(label, value);
            }
        }
        if let Some(before) = detail.before {
            self.field("before", before);
        }
        if let Some(line) = &detail.example {
            if let Some(output) = line.output_text() {
                self.field("now", &output);
            }
            match line.outcome {
                Outcome::Pass => {}
                Outcome::Fail => self.field("reason", &line.reason),
                outcome => self.field("reason", &format!("{outcome}: {}", line.reason)),
            }
            for part in &line.parts {
                let value =
                    part.value.map(|value| format!(" ({})", wording::amount(value, Unit::Number)));
                self.field(
                    "part",
                    &format!("{}: {}{}", part.name, part.outcome, value.unwrap_or_default()),
                );
            }
            if !line.log.is_empty() {
                self.field("log", &line.log);
            }
        }
        self.line("");
    }

    fn figures(&mut self, summary: &Summary<'_>) {
        let (gate, names) = (summary.gate, &summary.names);
        let (figures, measures) = (&gate.figures, &gate.figures.measures);
        self.names("removed", &names.removed);
        self.names("policy", &gate.loosened);
        if let Some(rescored) = &summary.rescored {
            self.field("rescored", &format!("{} changed", count(rescored.len(), "stored verdict")));
            let change = |r: &super::Rescored| {
                format!("{} attempt {}: {} to {}", r.case, r.attempt, r.before, r.now)
            };
            self.names("rescored", &rescored.iter().map(change).collect::<Vec<_>>());
        }
        for (label, rate) in [("before", &figures.overall.before), ("now", &figures.overall.now)] {
            if let Some(rate) = rate {
                self.field(
                    label,
                    &format!(
                        "{}, 95% interval {}",
                        wording::rate(rate),
                        wording::range(rate.interval)
                    ),
                );
            }
        }
        if let Some(difference) =
            figures.difference.filter(|d| d.mean != 0.0 || d.interval.is_some_and(|i| i.high > 0.0))
        {
            self.field("change", &wording::difference(&difference));
        }
        if let Some(shift) = gate.shift.filter(|shift| shift.proven) {
            let (points, p) = (shift.mean * 100.0, wording::p_value(shift.p_value));
            self.field(
                "shift",
                &format!(
                    "{points:+.1} points over {} that prove nothing alone ({p})",
                    count(shift.cases, "case")
                ),
            );
        }
        if figures.attempts.declared > 0 {
            self.field("attempts", &wording::attempts(&figures.attempts));
        }
        if let (Some((&k @ 2.., at)), Some((_, all))) =
            (figures.pass_at_k.last_key_value(), figures.pass_all_k.last_key_value())
        {
            self.field(
                "repeats",
                &format!("pass@{k} {}, pass^{k} {}", wording::range(*at), wording::range(*all)),
            );
        }
        if measures.confirmation_attempts > 0 {
            self.field(
                "confirmed",
                &format!(
                    "with {}, outside the rates",
                    count(measures.confirmation_attempts, "more attempt")
                ),
            );
        }
        let kinds = [
            (names.known_failures.len(), "known to fail"),
            (names.flaky.len(), "flaky"),
            (names.suspected.len(), "suspected"),
            (names.ignored.len(), "ignored"),
        ];
        let kinds: Vec<_> =
            kinds.iter().filter(|(n, _)| *n > 0).map(|(n, kind)| format!("{n} {kind}")).collect();
        if !kinds.is_empty() {
            self.field("cases", &kinds.join(", "));
        }
        if !names.flaky.is_empty() {
            let more = names.flaky.len().saturating_sub(3);
            let more = if more > 0 { format!(", and {more} more") } else { String::new() };
            self.field("flaky", &(names.flaky[..names.flaky.len().min(3)].join(", ") + &more));
        }
        let spent = [
            ("system", measures.usage),
            ("scorers", measures.scorer_usage),
            ("confirming", measures.confirmation_usage),
        ];
        for (label, usage) in spent {
            if let Some(Usage { input_tokens, output_tokens, cost_usd }) = usage {
                let cost = cost_usd
                    .map(|usd| format!(", {}", wording::amount(usd, Unit::Usd)))
                    .unwrap_or_default();
                self.field(
                    "usage",
                    &format!("{label}: {input_tokens} tokens in, {output_tokens} out{cost}"),
                );
            }
        }
        if measures.live_calls + measures.replayed_calls > 0 {
            self.field(
                "calls",
                &format!("{} live, {} replayed", measures.live_calls, measures.replayed_calls),
            );
        }
        for line in summary.judge_lines() {
            self.field("judge", &line);
        }
        self.rules(summary);
        for note in summary.notes() {
            self.field("note", &note);
        }
    }

    fn rules(&mut self, summary: &Summary<'_>) {
        let mut checks: Vec<_> = summary.gate.checks.iter().collect();
        checks.sort_by_key(|check| check.holds);
        let (shown, rest) = checks.split_at(checks.len().min(DETAILED + NAMED));
        for check in shown {
            let (style, word) = if check.holds { (GREEN, "ok:") } else { (RED, "BROKEN:") };
            self.line(format_args!(
                "  {style}{word:>10}{style:#} {}",
                one_line(&wording::check(check))
            ));
        }
        if !rest.is_empty() {
            self.field("rules", &format!("{} more, listed in the reports", rest.len()));
        }
    }

    fn decision(&mut self, summary: &Summary<'_>) {
        if let Ending::Stopped(why) = &summary.run.ending {
            self.field("stopped", why);
        }
        match &summary.accepted {
            Some(Accepted::Written(settled)) if settled.is_empty() => {
                self.field("accepted", "no change of verdict")
            }
            Some(Accepted::Written(settled)) => self.field("accepted", &wording::reasons(settled)),
            Some(Accepted::Refused(Refusal::Because(reason))) => {
                self.field("refused", &format!("the baseline is unchanged: {reason}"));
            }
            Some(Accepted::Refused(Refusal::NeedsReason)) => {
                self.field("refused", "losing a pass or loosening the gate needs --reason");
            }
            None => {}
        }
        if let Some(folder) = summary.invocation.folder {
            self.field("reports", &summary.invocation.target.shown(folder));
        }
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.line("");
        }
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
