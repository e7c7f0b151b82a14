//! What `--mutate` found, and its reports.

mod cost;
mod terminal;
mod write;

use std::fmt::{self, Display};

use serde::Serialize;

use super::Step;
use crate::provider::spaced;
use crate::record::Target;
use crate::text::{count, shorten, some_of};
pub use cost::{Estimate, Spent};

pub struct Mutants<'a> {
    pub target: &'a Target,
    pub mutants: Vec<Mutant>,
    /// Each prompt, and the list of tools.
    pub prompts: Vec<Vec<Span>>,
    /// The sentences that are no pieces, since they vary with the row.
    pub varying: &'a [String],
    /// Whether pieces or cases were filtered out.
    pub is_partial: bool,
    /// Those that match no piece.
    pub idle_waivers: Vec<&'a Waiver>,
    pub estimate: Estimate,
    pub spent: Spent,
    pub stopped: Option<String>,
    pub is_live: bool,
    pub live_command: String,
}

/// A piece of a prompt, and what came of leaving it out.
#[derive(Serialize)]
pub struct Mutant {
    pub text: String,
    pub kind: Kind,
    #[serde(flatten)]
    pub finding: Finding,
    /// How many cases send it.
    pub cases: usize,
    pub token_share: f64,
    /// The reason of the waiver that matches it.
    pub waived: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Instruction,
    Tool,
}

#[derive(Clone, Serialize)]
pub struct Finding {
    pub status: Status,
    pub by: Vec<String>,
    /// How a case got worse, or why nothing can be said.
    detail: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Caught,
    Missed,
    Unresolved,
}

/// A stretch of a prompt as it is written, and the place of its mutant if it was tried.
pub struct Span {
    pub text: String,
    pub mutant: Option<usize>,
}

/// The suite's word that the pieces which hold `text` need no case.
#[derive(Debug, Clone, Serialize)]
pub struct Waiver {
    pub text: String,
    pub reason: String,
}

impl Waiver {
    pub fn covers(&self, piece: &str) -> bool {
        piece.contains(&spaced(&self.text))
    }
}

impl Finding {
    pub const MISSED: Self = Self { status: Status::Missed, by: Vec::new(), detail: None };

    pub fn caught(case: &str, how: String) -> Self {
        Self { status: Status::Caught, by: vec![case.to_owned()], detail: Some(how) }
    }

    pub fn unresolved(why: &str) -> Self {
        Self { status: Status::Unresolved, by: Vec::new(), detail: Some(why.to_owned()) }
    }
}

impl Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Caught => "caught",
            Self::Missed => "missed",
            Self::Unresolved => "unresolved",
        })
    }
}

impl Mutant {
    /// Its status, unless a waiver excuses that.
    pub(super) fn mark(&self) -> String {
        match (self.finding.status, &self.waived) {
            (Status::Missed, Some(_)) => "waived".to_owned(),
            (status, _) => status.to_string(),
        }
    }

    pub(super) fn note(&self) -> String {
        let Finding { status, by, detail } = &self.finding;
        let detail = detail.as_deref().unwrap_or_default();
        let size = format!(
            "sent by {}, about {} of the input tokens",
            count(self.cases, "case"),
            super::percent(self.token_share)
        );
        match (status, &self.waived) {
            (Status::Caught, _) => format!("by {}: {detail}", by.join(", ")),
            (Status::Missed, None) => size,
            (Status::Missed, Some(reason)) => format!("{reason}; {size}"),
            (Status::Unresolved, _) => detail.to_owned(),
        }
    }
}

impl Mutants<'_> {
    pub fn passes(&self) -> bool {
        self.marked("missed").chain(self.marked("unresolved")).next().is_none()
    }

    fn marked(&self, mark: &str) -> impl Iterator<Item = &Mutant> {
        self.mutants.iter().filter(move |mutant| mutant.mark() == mark)
    }

    /// Such as "block (2 caught, 2 missed)".
    pub(super) fn verdict(&self) -> String {
        let marks = ["caught", "missed", "waived", "unresolved"];
        let counts = marks.map(|mark| (self.marked(mark).count(), mark));
        let seen = counts.iter().filter(|(number, _)| *number > 0);
        let seen: Vec<_> = seen.map(|(number, mark)| format!("{number} {mark}")).collect();
        let partial = if self.is_partial { "; partial" } else { "" };
        format!("{} ({}{partial})", if self.passes() { "pass" } else { "block" }, seen.join(", "))
    }

    pub(super) fn facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = Vec::new();
        let missed: f64 = self.marked("missed").map(|mutant| mutant.token_share).sum();
        if missed > 0.0 {
            facts.push(("missed", format!("about {} of the input tokens", super::percent(missed))));
        }
        if let Some(first) = self.varying.first() {
            let (all, first) = (count(self.varying.len(), "sentence"), shorten(first, 80));
            facts.push((
                "not tried",
                format!("text that varies with the row: {all}, such as {first:?}"),
            ));
        }
        if self.is_live {
            facts.push(("spent", self.spent.to_string()));
        }
        if self.is_live || self.marked("unresolved").next().is_some() {
            let Estimate { once, most } = &self.estimate;
            facts.push(("estimate", format!("{once} to try each piece on all its cases")));
            facts.push(("at most", format!("{most}, if every case were in doubt to the end")));
        }
        facts.extend(self.stopped.clone().map(|why| ("stopped", why)));
        for Waiver { text, .. } in &self.idle_waivers {
            facts.push(("waiver", format!("{text:?} matches no piece")));
        }
        let needless = self.marked("caught").filter(|mutant| mutant.waived.is_some());
        let needless: Vec<_> = needless.map(|mutant| format!("{:?}", mutant.text)).collect();
        if !needless.is_empty() {
            facts.push(("waiver", format!("none is needed for {}", some_of(needless.iter(), 3))));
        }
        facts
    }

    pub(super) fn next(&self) -> Vec<Step> {
        let missed = "for a missed piece: add a case that fails without it, delete it, or `.waive(text, reason)` it in the suite";
        let unresolved = match self.is_live {
            true => "mend any cause, then go on from the replies that are kept",
            false => "to ask the model",
        };
        let steps =
            [("missed", missed, None), ("unresolved", unresolved, Some(self.live_command.clone()))];
        let needed = steps.into_iter().filter(|(mark, ..)| self.marked(mark).next().is_some());
        needed.map(|(_, advice, command)| Step { advice: advice.to_owned(), command }).collect()
    }
}
