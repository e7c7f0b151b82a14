//! The result as the terminal shows it: the changes, the figures, the decision, the next command.

use super::detail::Detail;
use super::facts::Fact;
use super::misses::is_explained;
use super::screen::{BOLD, GREEN, NAMED, RED, Screen, YELLOW};
use super::write::{HTML, wants_page};
use super::{Summary, Trend, github, wording};
use crate::error::Result;
use crate::gate::Reason;
use crate::record::Rescored;
use crate::text::{count, one_line};

/// Up to so many cases are all shown in full. Of more, only a few are, and some more by name.
const DETAILED: usize = 10;
const FEW: usize = 3;

/// GitHub's annotations are part of it, and so keep off stdout when that carries JSON.
pub fn terminal(summary: &Summary<'_>) -> Result<String> {
    let mut screen = Screen(github::annotations(summary)?);
    if summary.decision.has(Reason::Count) {
        screen.wrong_count(&summary.run.cases, &summary.names.removed, &summary.names.added);
    } else {
        screen.cases(summary)?;
        summary.misses.iter().for_each(|misses| misses.draw(&mut screen));
        screen.figures(summary);
    }
    screen.decision(summary);
    Ok(screen.0)
}

impl Screen {
    fn cases(&mut self, summary: &Summary<'_>) -> Result<()> {
        let (passing, mut cases): (Vec<_>, Vec<_>) =
            summary.worth_showing().partition(|comparison| comparison.is_new_pass());

        // One case shows what a miss is like, and the edits stand for the others.
        let mut explained = 0;
        cases.retain(|case| {
            explained += usize::from(is_explained(case));
            explained <= 1 || !is_explained(case)
        });
        let (shown, rest) = cases.split_at(if cases.len() > DETAILED { FEW } else { cases.len() });
        for comparison in shown {
            let (detail, counts) = (summary.detail(comparison)?, &comparison.counts);
            let got_better = counts.pass == counts.declared && !comparison.needs_reason;
            let style = if got_better { YELLOW } else { RED };
            let (headline, name) = (one_line(&detail.headline), one_line(&detail.case.name));
            self.line(format_args!("{style}{headline}{style:#}: {BOLD}{name}{BOLD:#}"));
            self.facts(&detail, Trend::of(comparison));
            self.gap();
        }
        for comparison in rest.iter().take(NAMED) {
            let headline = wording::headline(comparison);
            self.line(one_line(&format!("{headline}: {}", comparison.case.name)));
        }
        if rest.len() > NAMED {
            self.line(format_args!("and {} more, listed in the reports", rest.len() - NAMED));
        }
        for comparison in passing.iter().take(NAMED) {
            let (headline, name) = (wording::headline(comparison), one_line(&comparison.case.name));
            self.line(format_args!("{GREEN}{headline}{GREEN:#}: {name}"));
        }
        if passing.len() > NAMED {
            self.line(format_args!("and {} more that pass", passing.len() - NAMED));
        }
        if summary.invocation.audience.wants_logs {
            let others = summary
                .decision
                .comparisons
                .iter()
                .filter(|c| !shown.iter().any(|s| s.position == c.position));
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

    /// A case's facts, with its two outputs as one diff if both are whole.
    pub fn facts(&mut self, detail: &Detail<'_>, trend: Trend) {
        let mut facts = detail.facts().into_iter().peekable();
        while let Some((label, value)) = facts.next() {
            let starts_diff = label == "before" && !detail.is_before_shortened;
            match facts.next_if(|(next, _)| starts_diff && *next == "now") {
                Some((_, now)) => self.diff(&value, &now, trend),
                None => self.field(label, &value),
            }
        }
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
        self.names("policy", &[&*summary.decision.loosened, &summary.decision.tightened].concat());
        self.fields(summary.rescoring());
        let change =
            |r: &Rescored| format!("{} attempt {}: {} to {}", r.case, r.attempt, r.before, r.now);
        self.names(
            "rescored",
            &summary.run.rescored.iter().flatten().map(change).collect::<Vec<_>>(),
        );
        self.fields(rates(summary));
        self.fields(results(summary));
        self.fields(summary.label_lines());
        for (index, line) in summary.confusion_lines().iter().enumerate() {
            let label = if index == 0 { "confusion:" } else { "" };
            self.line(format_args!("  {label:>10} {line}"));
        }
        if summary.decision.passes() {
            self.fields(summary.judge_warnings().map(|line| ("judge", line)));
            let rules = summary.decision.checks.len();
            self.fields((rules > 0).then(|| ("ok", count(rules, "rule"))));
        } else {
            self.fields(summary.judge_lines().into_iter().map(|line| ("judge", line)));
            self.rules(summary);
        }
        self.fields(summary.spending());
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
            if wants_page(summary) && page.exists() {
                self.field("page", &target.shown(&page));
            }
        }
        self.gap();
        if summary.decision.passes() {
            self.line(format_args!("{GREEN}gate: pass{GREEN:#}"));
        } else {
            self.line(format_args!(
                "{RED}gate: block{RED:#} ({})",
                wording::reasons(&summary.decision.reasons)
            ));
        }
        summary.next().into_iter().for_each(|step| self.step(step));
    }
}

/// A passing run whose rate has not moved gives it once.
fn rates(summary: &Summary<'_>) -> Vec<Fact> {
    let overall = &summary.decision.figures.overall;
    match overall.before.zip(overall.now) {
        Some((before, now)) if summary.decision.passes() && before.tally == now.tally => {
            vec![("now", format!("{}, as before", wording::rate(&now)))]
        }
        _ => summary.rates(),
    }
}

/// Without what only repeats the rate, and on a pass what nobody has to act on.
fn results(summary: &Summary<'_>) -> impl Iterator<Item = Fact> {
    let attempts = summary.decision.figures.attempts;
    let is_in_the_rate = attempts.pass + attempts.fail == attempts.declared;
    let passes = summary.decision.passes();
    let mut parts = summary.decision.figures.quality.parts.values();
    let is_as_before = parts.all(|rates| rates.before == rates.now);
    summary.results().into_iter().filter(move |(label, _)| match *label {
        "attempts" => !is_in_the_rate,
        "repeats" | "spread" => !passes,
        "part" => !(passes && is_as_before),
        _ => true,
    })
}
