//! What a scorer's verdicts on the probes say of it.

use std::sync::LazyLock;

use serde::Serialize;

use super::probe::{Probe, Role};
use crate::calls::Secrets;
use crate::record::Cases;
use crate::score::Score;
use crate::sort::distinct;
use crate::text;

/// So many bytes from each end of a probe or a reason are kept.
const EXCERPT: usize = 120;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    CannotFail,
    CannotPass,
    LacksJudge,
    AcceptsWrong,
    AcceptsForbidden,

    RejectsExpected,
    AcceptsEmpty,
    AcceptsUnrelated,
    AcceptsOrder,
    AcceptsQuestion,
    AcceptsOtherAnswer,
    PartOfWord,
    NoVerdict,

    Function,
    CallsModel,
    ReadsTrajectory,
    ReadsWorkspace,
    Timeout,
    AfterTimeouts,
    UnreadableWrong,
    NoRightAnswer,
    NoWrongAnswer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Weight {
    Fault,
    Lead,
    NotProbed,
}

impl Kind {
    pub(super) fn weight(self) -> Weight {
        use Kind::*;
        match self {
            CannotFail | CannotPass | LacksJudge | AcceptsWrong | AcceptsForbidden => Weight::Fault,
            RejectsExpected | AcceptsEmpty | AcceptsUnrelated | AcceptsOrder | AcceptsQuestion
            | AcceptsOtherAnswer | PartOfWord | NoVerdict => Weight::Lead,
            Function | CallsModel | ReadsTrajectory | ReadsWorkspace | Timeout | AfterTimeouts
            | UnreadableWrong | NoRightAnswer | NoWrongAnswer => Weight::NotProbed,
        }
    }
}

pub(super) struct Finding {
    pub(super) kind: Kind,
    pub(super) probes: Vec<Shown>,
}

/// A probe as a finding shows it.
#[derive(Serialize)]
pub(super) struct Shown {
    pub(super) role: Role,
    pub(super) output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) of: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) reason: String,
}

/// All that the audit says of one case.
pub(super) struct Probed {
    pub(super) probes: usize,
    pub(super) findings: Vec<Finding>,
}

impl Probed {
    pub(super) fn not(why: Kind) -> Self {
        Self { probes: 0, findings: vec![Finding { kind: why, probes: Vec::new() }] }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Accepts,
    Rejects,
    None,
}

impl Verdict {
    pub(super) fn of(score: &Score) -> Self {
        match score.outcome {
            outcome if outcome.is_pass() => Self::Accepts,
            outcome if outcome.is_unresolved() => Self::None,
            _ => Self::Rejects,
        }
    }
}

pub(super) struct Tried {
    pub(super) probe: Probe,
    pub(super) verdict: Verdict,
    pub(super) reason: String,
}

/// What is known so far of the row under trial.
#[derive(Default)]
pub(super) struct Notes {
    pub(super) tried: Vec<Tried>,
    /// Declared wrong answers that are not of the output type.
    pub(super) unreadable: Vec<Probe>,
    /// No right answer passed, and the expected value is surely one.
    pub(super) must_pass: bool,
    /// No right answer passed, and the expected value looks like one.
    pub(super) may_be_answer: bool,
    pub(super) lacks_judge: bool,
    pub(super) reads_trajectory: bool,
    /// The accepted output, if it passes on a part of a word.
    pub(super) part_of_word: Option<Tried>,
}

impl Notes {
    pub(super) fn can_fail(&self) -> bool {
        self.tried.iter().any(|it| it.verdict == Verdict::Rejects && it.probe.role != Role::Empty)
    }

    fn with(&self, verdict: Verdict) -> impl Iterator<Item = &Tried> {
        self.tried.iter().filter(move |it| it.verdict == verdict)
    }

    fn cannot_fail(&self) -> bool {
        let filled = || self.tried.iter().filter(|it| it.probe.role != Role::Empty);
        if filled().any(|it| it.verdict != Verdict::Accepts) {
            return false;
        }
        // The system's outputs may all be right here. So may one other structure, as a superset is.
        let is_own = |it: &&Tried| {
            matches!(it.probe.role, Role::Expected | Role::AcceptedPass | Role::AcceptedFailure)
        };
        let others = distinct(filled().filter(|it| !is_own(it)).map(|it| &*it.probe.json));
        others.len() >= 2
    }

    /// `cut_short` is why the trial did not reach its end, and at which probe.
    pub(super) fn conclude(self, cases: &Cases, cut_short: Option<(Kind, Probe)>) -> Probed {
        let mut findings = Vec::new();
        let show = |it: &Tried| shown(cases, &it.probe, &it.reason);
        let mut add = |kind, probes: Vec<Shown>| findings.push(Finding { kind, probes });
        let cannot_fail = cut_short.is_none() && self.cannot_fail();
        if cannot_fail {
            let one = |role| self.with(Verdict::Accepts).find(|it| it.probe.role == role);
            let telling =
                [Role::OtherAnswer, Role::ExpectedWithOrder, Role::Unrelated, Role::Other];
            add(Kind::CannotFail, telling.into_iter().filter_map(one).take(3).map(show).collect());
        }
        for (role, kind) in [
            (Role::Wrong, Kind::AcceptsWrong),
            (Role::Forbidden, Kind::AcceptsForbidden),
            (Role::Empty, Kind::AcceptsEmpty),
            (Role::Unrelated, Kind::AcceptsUnrelated),
            (Role::Order, Kind::AcceptsOrder),
            (Role::Question, Kind::AcceptsQuestion),
            (Role::OtherAnswer, Kind::AcceptsOtherAnswer),
        ] {
            let accepted = self.with(Verdict::Accepts).filter(|it| it.probe.role == role);
            let probes: Vec<_> = accepted.map(show).collect();
            let is_lead = kind.weight() == Weight::Lead;
            if !(probes.is_empty() || is_lead && cannot_fail) {
                add(kind, probes);
            }
            // A check that takes nonsense takes the rest too, which tells nothing more.
            if role == Role::Unrelated
                && self.with(Verdict::Accepts).any(|it| it.probe.role == role)
            {
                break;
            }
        }
        if let Some(tried) = &self.part_of_word {
            add(Kind::PartOfWord, vec![show(tried)]);
        }
        if !self.unreadable.is_empty() {
            add(
                Kind::UnreadableWrong,
                self.unreadable.iter().map(|it| shown(cases, it, "")).collect(),
            );
        }
        match cut_short {
            Some((why, probe)) => add(why, vec![shown(cases, &probe, "")]),
            None if self.reads_trajectory => add(Kind::ReadsTrajectory, Vec::new()),
            None if self.lacks_judge => add(Kind::LacksJudge, Vec::new()),
            None => {
                if let Some((kind, tried)) = self.doubt_of_passing() {
                    add(kind, tried.map(show).into_iter().collect());
                }
                let undecided = self.with(Verdict::None).find(|it| it.probe.role != Role::Expected);
                if let Some(tried) = undecided {
                    add(Kind::NoVerdict, vec![show(tried)]);
                }
                if !cannot_fail && !self.can_fail() && !self.tried.iter().any(is_rejected_structure)
                {
                    add(Kind::NoWrongAnswer, Vec::new());
                }
            }
        }
        Probed { probes: self.tried.len(), findings }
    }

    fn doubt_of_passing(&self) -> Option<(Kind, Option<&Tried>)> {
        let is_right = |it: &Tried| matches!(it.probe.role, Role::Expected | Role::AcceptedPass);
        if self.with(Verdict::Accepts).any(is_right) {
            return None;
        }
        let expected = self.tried.iter().find(|it| it.probe.role == Role::Expected);
        let passes_nothing = self.with(Verdict::Accepts).next().is_none();
        let kind = match expected {
            Some(_) if self.must_pass && passes_nothing => Kind::CannotPass,
            Some(_) if self.must_pass || self.may_be_answer => Kind::RejectsExpected,
            _ if passes_nothing => Kind::NoRightAnswer,
            _ => return None,
        };
        Some((kind, expected))
    }
}

/// An empty list or object is a real output, and may be the only wrong one that is known.
fn is_rejected_structure(tried: &Tried) -> bool {
    tried.verdict == Verdict::Rejects && !tried.probe.json.starts_with('"')
}

fn shown(cases: &Cases, probe: &Probe, reason: &str) -> Shown {
    let mut output = serde_json::from_str(&probe.json).unwrap_or_else(|_| probe.json.to_string());
    // A probe is made of a row's texts, and a row that forbids a secret holds it.
    static SECRETS: LazyLock<Secrets> = LazyLock::new(Secrets::default);
    SECRETS.redact(&mut output);
    Shown {
        role: probe.role,
        output: text::shorten_middle(&output, EXCERPT).into_owned(),
        of: probe.of.map(|case| cases[case].name.to_string()),
        reason: text::shorten_middle(reason, EXCERPT).into_owned(),
    }
}
