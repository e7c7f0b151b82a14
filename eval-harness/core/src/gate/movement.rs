//! How the verdict, value and parts of one case have moved since its entry.

use super::noise::{NoiseTests, Series};
use super::{Entry, Finding};
use crate::record::{Aspect, Ended, Results};
use crate::sort::distinct;
use crate::stats::{Tally, mean};

#[derive(Debug, Clone)]
pub(crate) struct Movement {
    /// One for each aspect that the entry protects, the verdict first.
    pub moves: Vec<Move>,
    /// The attempts beyond the declared ones that it took to tell.
    pub(crate) confirmations: Tally,
}

#[derive(Debug, Clone)]
pub(crate) struct Move {
    pub(crate) aspect: Aspect,
    /// Means over the attempts that were compared.
    pub before: f64,
    pub now: f64,
    pub finding: Finding,
    /// Whether nothing was left to chance, so that no statistics were needed.
    pub(crate) is_strict: bool,
}

/// What chance had to do with the replies that are not the accepted ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Chance {
    /// A reply is new only where there was no recording, as after an edit of the prompt.
    AskedIfChanged,
    /// Under `--fresh`, an unchanged system gets new replies too.
    AskedAgain,
    /// The run was just accepted, so only strict comparisons find anything.
    Settled,
}

impl Movement {
    /// Of a case whose `declared` attempts all have a verdict.
    pub(super) fn new(
        entry: &Entry,
        results: &Results,
        declared: u32,
        tests: &NoiseTests,
        chance: Chance,
    ) -> Self {
        let attempts: Vec<_> = results.resolved().collect();
        let declared = declared as usize;
        let aspects = aspects(entry, &attempts[..declared]);
        let (mut moves, mut most_used) = (Vec::new(), declared);
        for aspect in &aspects {
            let now: Vec<_> = attempts.iter().map(|ended| ended.figure(aspect)).collect();
            let strict =
                strictly(entry, aspect, &attempts[..declared], tests.margin(aspect), chance);
            // One loss on accepted replies is proof, whatever the other attempts do.
            if let Some((strict, compared)) = &strict
                && (*compared == declared || strict.finding == Finding::Drop)
            {
                moves.push(strict.clone());
                continue;
            }
            let before = entry.sample(aspect);
            let series =
                Series { aspect, before: &before, now: &now, declared, aspects: aspects.len() };
            let (mut finding, used) = if chance == Chance::Settled {
                (Finding::Noise, declared)
            } else {
                tests.case(&series)
            };
            if finding == Finding::Noise {
                finding = strict.map_or(finding, |(strict, _)| strict.finding);
            }
            most_used = most_used.max(used);
            let (before, now) = (before.mean(), mean(&now[..used]));
            moves.push(Move { aspect: aspect.clone(), before, now, finding, is_strict: false });
        }
        let further = &attempts[declared..most_used];
        let passes = further.iter().filter(|ended| ended.outcome.is_pass()).count();
        Self { moves, confirmations: Tally::new(passes as u32, further.len() as u32) }
    }

    pub fn verdict(&self) -> &Move {
        &self.moves[0]
    }

    pub fn has(&self, finding: Finding) -> bool {
        self.moves.iter().any(|moved| moved.finding == finding)
    }

    /// Once one aspect has dropped, no further attempt can change the decision.
    pub fn is_open(&self) -> bool {
        self.has(Finding::Open) && !self.has(Finding::Drop)
    }
}

/// Those of the entry, and the values that were just 0 or 1 in it and are graded now.
fn aspects(entry: &Entry, attempts: &[&Ended]) -> Vec<Aspect> {
    let mut aspects = vec![Aspect::Verdict];
    if entry.verdicts_only {
        return aspects;
    }
    aspects.extend(entry.aspects().cloned());
    for aspect in attempts.iter().flat_map(|ended| ended.scores().0.keys()) {
        let is_new = aspect.is_graded() && !aspects.contains(aspect);
        if is_new && aspect.stand_in().is_some_and(|it| aspects.contains(&it)) {
            aspects.push(aspect.clone());
        }
    }
    distinct(aspects)
}

/// An entry of one attempt can prove no fall, so it holds a part as it does its verdict.
pub(super) fn has_lost_part(entry: &Entry, aspect: &Aspect, ended: &Ended) -> bool {
    entry.attempts == 1
        && matches!(aspect, Aspect::Part(_))
        && ended.figure(aspect) == 0.0
        && entry.sample(aspect).mean() == 1.0
        && entry.accepted().iter().all(|then| then.mark(aspect) == 1.0)
}

/// The move over the attempts that leave nothing to chance, and how many those are.
fn strictly(
    entry: &Entry,
    aspect: &Aspect,
    attempts: &[&Ended],
    margin: f64,
    chance: Chance,
) -> Option<(Move, usize)> {
    let (mut marks, mut now) = (Vec::new(), Vec::new());
    for (index, ended) in (0..).zip(attempts) {
        let calls_no_model = !entry.calls && ended.replies().is_none();
        let mark = if entry.attempts == 1 && (*aspect == Aspect::Verdict || calls_no_model) {
            Some(entry.sample(aspect).mean())
        } else if let Some(then) = entry.replayed(index, ended) {
            Some(then.mark(aspect))
        } else {
            (chance == Chance::AskedIfChanged && has_lost_part(entry, aspect, ended)).then_some(1.0)
        };
        if let Some(mark) = mark {
            marks.push(mark);
            now.push(ended.figure(aspect));
        }
    }
    if marks.is_empty() {
        return None;
    }
    let changes = || now.iter().zip(&marks).map(|(now, mark)| now - mark);
    let finding = if changes().any(|change| change < -margin) {
        Finding::Drop
    } else if changes().any(|change| change > margin) {
        Finding::Gain
    } else {
        Finding::Noise
    };
    let (aspect, before) = (aspect.clone(), mean(&marks));
    Some((Move { aspect, before, now: mean(&now), finding, is_strict: true }, marks.len()))
}
