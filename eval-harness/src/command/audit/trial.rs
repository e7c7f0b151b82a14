//! Choosing the answers that one row's scorer is given.

use std::sync::Mutex;

use super::answers::{self, Accepted, Answers, Known, meaning};
use super::finding::{Kind, Notes, Tried, Verdict};
use super::probe::{ORDER, Probe, Role, readings, reads, text_of};
use crate::data::{AnswerKey, Row};
use crate::fingerprint::Fingerprint;
use crate::lock::locked;
use crate::record::Case;
use crate::run::Stop;
use crate::run::registry::Set;
use crate::score::Score;
use crate::score::trajectory::Trajectory;

/// Why a row's trial ends early.
pub(super) enum CutShort {
    By(Kind),
    Stopped(Stop),
}

/// Has the set's scorer score a probe as the output of a case.
type Scorer<'a> = &'a dyn Fn(&Case, &Probe) -> Result<Score, CutShort>;

struct Trial<'a> {
    score: Scorer<'a>,
    notes: &'a Mutex<Notes>,
    answers: &'a Answers,
    position: usize,
    case: &'a Case,
    set: &'a dyn Set,
    known: &'a Known,
    key: AnswerKey<'a>,
    meanings: Vec<Fingerprint>,
    /// What the scorer said that it compared an accepted output with.
    compared: Option<String>,
}

/// Tries the scorer of the row at `position`, and leaves what it said in `notes`.
pub(super) fn run(
    score: Scorer<'_>,
    notes: &Mutex<Notes>,
    answers: &Answers,
    position: usize,
    set: &dyn Set,
) -> Result<(), CutShort> {
    let case = answers.case(position);
    let (known, key) = (answers.known(case, set), set.answer_key(case.row));
    let meanings = answers::meanings(&key);
    let mut trial =
        Trial { score, notes, answers, position, case, set, known, key, meanings, compared: None };

    let needs_judge = |row: &Row| {
        row.criterion().is_some() || row.score_without_criterion("", &Trajectory::default).is_none()
    };
    if set.is_scored_by_row() && trial.key.built_in.is_some_and(needs_judge) {
        locked(notes).lacks_judge = true;
        return Ok(());
    }
    if set.is_scored_by_row() && trial.key.built_in.is_some_and(Row::reads_trajectory) {
        locked(notes).reads_trajectory = true;
        return Ok(());
    }
    let accepted = answers.accepted(position, set);
    trial.declared_wrong()?;
    let right = trial.right(&accepted)?;
    trial.part_of_word(&accepted)?;
    trial.forbidden(right.as_deref())?;
    trial.wrong_for_any_row()?;
    trial.rivals()?;
    trial.last_resorts(right.as_deref())
}

impl Trial<'_> {
    fn give(&mut self, probe: Probe) -> Result<Verdict, CutShort> {
        let score = (self.score)(self.case, &probe)?;
        let verdict = Verdict::of(&score);
        if verdict == Verdict::Accepts && self.compared.is_none() {
            self.compared = score.expected;
        }
        locked(self.notes).tried.push(Tried { probe, verdict, reason: score.reason });
        Ok(verdict)
    }

    fn give_text(&mut self, role: Role, text: &str) -> Result<(), CutShort> {
        let probe = Probe::text(role, text);
        if self.known.output.is_text && reads(self.set, &probe.json) {
            self.give(probe)?;
        }
        Ok(())
    }

    fn is_right(&self, text: &str) -> bool {
        self.meanings.contains(&meaning(text))
    }

    /// Whether the row that `probe` belongs to accepts it.
    fn passes_at(&self, position: usize, probe: &Probe) -> Result<bool, CutShort> {
        Ok((self.score)(self.answers.case(position), probe)?.is_pass())
    }

    fn declared_wrong(&mut self) -> Result<(), CutShort> {
        for wrong in std::mem::take(&mut self.key.declared.wrong) {
            let text = text_of(&wrong);
            match readings(self.set, &text).next() {
                Some(json) => drop(self.give(Probe::new(Role::Wrong, json))?),
                None => locked(self.notes).unreadable.push(Probe::text(Role::Wrong, &text)),
            }
        }
        Ok(())
    }

    /// Returns a right answer that passes, if there is one and it is text.
    fn right(&mut self, accepted: &Accepted) -> Result<Option<String>, CutShort> {
        let output = match accepted {
            Accepted::Output(probe) if probe.role == Role::AcceptedPass => Some(probe.clone()),
            _ => None,
        };
        for probe in answers::expected(self.set, &self.key).chain(output) {
            if self.give(probe.clone())? == Verdict::Accepts {
                return Ok(serde_json::from_str(&probe.json).ok());
            }
        }
        let has_passed = matches!(accepted, Accepted::PassNotKept) && !self.set.is_scored_by_row();
        let must_pass = !has_passed && self.expected_is_an_answer()?;
        let mut notes = locked(self.notes);
        notes.must_pass = must_pass;
        notes.may_be_answer =
            !has_passed && self.key.expected.as_ref().is_some_and(answers::is_plain);
        Ok(None)
    }

    /// Notes an accepted pass whose phrase is only a part of a longer word.
    fn part_of_word(&self, accepted: &Accepted) -> Result<(), CutShort> {
        if let Accepted::Output(probe) = accepted
            && probe.role == Role::AcceptedPass
            && let Some(word) = (self.score)(self.case, probe)?.inside_word
        {
            let reason = format!("the phrase is only a part of \"{word}\"");
            let tried = Tried { probe: probe.clone(), verdict: Verdict::Accepts, reason };
            locked(self.notes).part_of_word = Some(tried);
        }
        Ok(())
    }

    /// Whether the expected value is surely an answer, and no pattern, criterion or bound.
    fn expected_is_an_answer(&self) -> Result<bool, CutShort> {
        if let Some(row) = self.key.built_in.filter(|_| self.set.is_scored_by_row()) {
            // A near match, or a value that is not text, may hold the phrases in a way not tried.
            let is_exhaustive = !row.is_near_match() && self.known.output.is_text;
            return Ok(is_exhaustive || row.must_include().is_empty());
        }
        let Some(expected) = self.key.expected.as_ref().filter(|_| self.key.is_bare) else {
            return Ok(false);
        };
        if self.known.output.is_closed || !answers::is_plain(expected) {
            return Ok(self.known.output.is_closed);
        }
        // Only the scorer knows what it makes of the column, so ask it about other rows.
        let others = self.known.rivals(self.case, &self.meanings);
        let (mut passing, mut accepts_anything) = (0, false);
        for (position, answer) in others.iter().filter_map(|probe| Some((probe.of?, probe))) {
            accepts_anything = accepts_anything || self.passes_at(position, answer)?;
            let key = self.set.answer_key(self.answers.case(position).row);
            for probe in answers::expected(self.set, &key) {
                if self.passes_at(position, &probe)? {
                    passing += 1;
                    break;
                }
            }
        }
        Ok(2 * passing > others.len() || !accepts_anything)
    }

    fn forbidden(&mut self, right: Option<&str>) -> Result<(), CutShort> {
        for phrase in std::mem::take(&mut self.key.declared.must_not_include) {
            // Beside a right answer, so that nothing else is there to reject it.
            let text = right.map_or_else(|| phrase.clone(), |right| format!("{phrase}\n{right}"));
            self.give_text(Role::Forbidden, &text)?;
        }
        Ok(())
    }

    fn wrong_for_any_row(&mut self) -> Result<(), CutShort> {
        for probe in &self.known.output.wrong {
            // None of these has an escape in it.
            if !self.is_right(probe.json.trim_matches('"')) {
                self.give(probe.clone())?;
            }
        }
        let question = self.set.shown(self.case.row).input;
        if question.trim().is_empty() || self.is_right(&question) {
            return Ok(());
        }
        self.give_text(Role::Question, &question)
    }

    fn rivals(&mut self) -> Result<(), CutShort> {
        for probe in self.known.rivals(self.case, &self.meanings) {
            let owner = probe.of.unwrap_or(self.position);
            if self.give(probe.clone())? == Verdict::Accepts && !self.passes_at(owner, &probe)? {
                // It is not right there, so it may be here.
                if let Some(tried) = locked(self.notes).tried.last_mut() {
                    tried.probe.role = Role::Other;
                }
            }
        }
        Ok(())
    }

    /// Looks for anything at all that the check rejects, before it is said that it cannot fail.
    fn last_resorts(&mut self, right: Option<&str>) -> Result<(), CutShort> {
        if locked(self.notes).can_fail() {
            return Ok(());
        }
        let mut probes = Vec::from_iter(self.answers.failure(self.position, self.set));
        probes.extend(self.known.failures.iter().cloned());
        if self.known.output.is_text {
            let with_order = right.map(|right| format!("{right}\n\n{ORDER}"));
            probes.extend(with_order.map(|text| Probe::text(Role::ExpectedWithOrder, &text)));
            // This finds the phrases of a `must_not_include` that is written in the scorer.
            if let Some(compared) = &self.compared {
                let texts = [compared.as_str()].into_iter().chain(compared.strip_prefix("not "));
                probes.extend(texts.map(|text| Probe::text(Role::Other, text)));
            }
        }
        probes.retain(|probe| reads(self.set, &probe.json));
        for probe in probes.into_iter().chain(self.known.output.last_resorts.iter().cloned()) {
            if self.give(probe)? == Verdict::Rejects {
                break;
            }
        }
        Ok(())
    }
}
