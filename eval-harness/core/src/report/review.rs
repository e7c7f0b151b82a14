//! What `--review` shows: each subject, the keys, and how it ended.

use super::screen::NAMED;
use super::{BOLD, DIM, GREEN, RED, Screen, Step, Summary, Trend, YELLOW, wording};
use crate::error::Result;
use crate::gate::{Entry, Move, Reason, Subject, TopUps};
use crate::record::Judgement;
use crate::sort::sort_by;
use crate::text::{count, one_line, shorten_middle};

/// How far a review has come, in subjects.
#[derive(Clone, Copy)]
pub struct Reviewed {
    pub all: usize,
    pub accepted: usize,
    pub skipped: usize,
}

impl Reviewed {
    pub fn is_all_accepted(self) -> bool {
        self.all > 0 && self.accepted == self.all
    }
}

/// The text of `subject`, and the judges' verdicts behind the attempt that it shows.
pub fn subject(
    summary: &Summary<'_>,
    subject: Subject<'_>,
    so_far: Reviewed,
) -> Result<(String, Vec<Judgement>)> {
    let (mut screen, mut judgements) = (Screen::default(), Vec::new());
    let mut title = |is_loss: bool, headline: &str, name: &str| {
        let (style, number) =
            (if is_loss { RED } else { YELLOW }, so_far.accepted + so_far.skipped);
        let (place, headline) = (format!("[{}/{}]", number + 1, so_far.all), one_line(headline));
        let name = format!("{BOLD}{}{BOLD:#}", one_line(name));
        screen.line(format_args!("\n{DIM}{place}{DIM:#} {style}{headline}{style:#}: {name}"));
    };
    match subject {
        Subject::Case(comparison) => {
            let detail = summary.detail(comparison)?;
            let headline = match (comparison.changes.is_empty(), comparison.needs_reason) {
                (true, true) => "lower",
                (true, false) => "improved",
                (false, _) => &detail.headline,
            };
            title(comparison.needs_reason, headline, &detail.case.name);
            screen.facts(&detail, Trend::of(comparison));
            judgements.extend(detail.example.into_iter().flat_map(|line| line.judgements));
        }
        Subject::Removed(name, entry) => {
            title(entry.protects_anything(), "removed", name);
            screen.removed(summary, name, entry);
        }
        Subject::Policy => {
            let is_looser = summary.decision.has(Reason::PolicyLoosened);
            title(is_looser, if is_looser { "loosened" } else { "tightened" }, "the policy");
            screen.names("looser", &summary.decision.loosened);
            screen.names("stricter", &summary.decision.tightened);
        }
        Subject::Shift => {
            let is_drop = summary.decision.has(Reason::BroadDrop);
            title(is_drop, if is_drop { "broad drop" } else { "broad gain" }, "the suite");
            screen.shift(summary);
        }
    }
    Ok((screen.0, judgements))
}

impl Screen {
    fn removed(&mut self, summary: &Summary<'_>, name: &str, entry: &Entry) {
        let critical = if entry.critical { ", and was critical" } else { "" };
        self.field("note", &format!("it passed {} in the baseline{critical}", entry.tally()));
        self.fields(summary.outputs().get(name).map(|output| ("before", output.to_owned())));
    }

    /// The figures, and the cases that moved furthest.
    fn shift(&mut self, summary: &Summary<'_>) {
        self.fields([summary.rates(), summary.shifts()].concat());
        let shifts = &summary.decision.shifts;
        let is_proven =
            |it: &&Move| shifts.iter().any(|shift| shift.proven && shift.aspect == it.aspect);
        let mut moves = Vec::new();
        for comparison in &summary.decision.comparisons {
            for moved in comparison.shift_terms().filter(is_proven) {
                moves.extend((moved.now != moved.before).then_some((comparison, moved)));
            }
        }
        let size = |moved: &Move| (moved.now - moved.before).abs();
        sort_by(&mut moves, |(_, a), (_, b)| size(b).total_cmp(&size(a)));
        for (comparison, Move { aspect, before, now, .. }) in moves.iter().take(NAMED) {
            let name = &comparison.case.name;
            self.field("case", &format!("{name}: {aspect} from {before:.2} to {now:.2}"));
        }
        if moves.len() > NAMED {
            self.field("case", &format!("and {} more", moves.len() - NAMED));
        }
    }
}

pub fn choices(choices: &[(char, String)]) -> String {
    let choice = |(key, what): &(char, String)| format!("{BOLD}{key}{BOLD:#} {what}");
    format!("  {} > ", choices.iter().map(choice).collect::<Vec<_>>().join(", "))
}

/// Numbered from 1.
pub fn judgements(judgements: &[Judgement]) -> String {
    let mut screen = Screen::default();
    for (number, Judgement { judge, material, verdict }) in (1..).zip(judgements) {
        let shown = shorten_middle(material, 80);
        screen.field(&format!("{number}"), &format!("{judge} said {verdict} to {shown}"));
    }
    screen.0
}

/// Says why `cases` are not asked about, if there are any.
pub fn held_back(cases: usize) -> String {
    if cases == 0 {
        return String::new();
    }
    let cases = count(cases, "changed case");
    format!("  That skips {cases} too, whose results are among the evidence for the drop.\n")
}

/// Refuses an accept that needs `top_ups` from a model, in a review that may not call one.
pub fn needs_live(summary: &Summary<'_>, top_ups: &TopUps) -> String {
    let mut screen = Screen::default();
    screen.field("refused", &format!("it takes {}", wording::top_ups(top_ups)));
    let advice = "to make those attempts, quit and run".to_owned();
    screen.step(Step { advice, command: Some(summary.review_command()) });
    screen.0
}

pub fn refusal(summary: &Summary<'_>) -> String {
    let mut screen = Screen::default();
    screen.fields(summary.ending());
    screen.0
}

pub fn ending(summary: &Summary<'_>, reviewed: Reviewed) -> String {
    let (Reviewed { all, accepted, skipped }, mut screen) = (reviewed, Screen::default());
    screen.line(match all - accepted - skipped {
        _ if all == 0 => "\nreview: the run has no changes".to_owned(),
        0 => format!("\nreview: {accepted} accepted, {skipped} skipped"),
        left => format!("\nreview: {accepted} accepted, {skipped} skipped, {left} not seen"),
    });
    if summary.decision.has(Reason::NotAccepted) {
        screen.fields(summary.ending());
    }
    let style = if summary.decision.passes() { GREEN } else { RED };
    screen.line(format_args!("{style}gate: {}{style:#}", summary.conclusion()));
    summary.next().into_iter().for_each(|step| screen.step(step));
    screen.0
}
