//! Signs that the check of a case has changed, even where its code looks the same.

use std::collections::BTreeMap;

use super::Entry;
use super::baseline::Judges;
use crate::fingerprint::Fingerprint;
use crate::record::{AcceptedAttempt, Aspect, Ended, Results};

/// What a row's scorer now says of evidence that was accepted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Regraded {
    Alike,
    Otherwise,
    /// It passes what it failed.
    AsAPass,
}

/// Over the first `used` attempts, so that attempts made for other purposes change nothing.
pub(super) fn regraded(entry: &Entry, results: &Results, used: u32) -> Regraded {
    let attempts: Vec<_> = results.resolved().take(used as usize).collect();
    let accepted = entry.accepted();
    let mut regraded = Regraded::Alike;
    for ended in &attempts {
        // Version 1 did not keep a scorer's replies apart from the others.
        let is_same_evidence = |then: &&AcceptedAttempt| {
            then.has_evidence_of(ended)
                || entry.verdicts_only && then.has_output_of(ended) && then.has_replies_of(ended)
        };
        let is_alike = |then: &AcceptedAttempt| {
            then.unsteady
                || then.is_scored_as(ended)
                || entry.verdicts_only && then.passed == ended.outcome.is_pass()
        };
        let same: Vec<_> = accepted.iter().filter(is_same_evidence).collect();
        if same.iter().any(|then| is_alike(then)) || same.is_empty() {
            continue;
        }
        if is_unsteady(ended, &attempts) {
            return Regraded::Alike;
        }
        let is_gain = ended.outcome.is_pass() && same.iter().all(|then| !then.passed);
        regraded = regraded.max(if is_gain { Regraded::AsAPass } else { Regraded::Otherwise });
    }
    regraded
}

/// Whether another of `attempts` was scored otherwise on the evidence of `ended`.
pub(super) fn is_unsteady(ended: &Ended, attempts: &[&Ended]) -> bool {
    let one = AcceptedAttempt::new(0, ended);
    attempts.iter().any(|other| one.has_evidence_of(other) && !one.is_scored_as(other))
}

/// The parts of the entry that the scorer no longer checks. A failure may end before it comes to
/// a part, so a part is lost only if a pass lacks it, or an output that it was checked on.
pub(super) fn lost_parts<'a>(entry: &'a Entry, results: &Results) -> Vec<&'a Aspect> {
    let is_lost = |part: &&Aspect| {
        matches!(part, Aspect::Part(_))
            && !results.iter().any(|(_, ended)| ended.scores().has(part))
            && was_due(entry, results, |then, _| then.scores.has(part))
    };
    entry.aspects().filter(is_lost).collect()
}

/// The judges of the entry that are no longer asked, by the same rule. `None` stands for those of
/// a version 1 entry, which has no names.
pub(super) fn lost_judges<'a>(entry: &'a Entry, results: &Results) -> Vec<Option<&'a str>> {
    let Some(judges) = entry.judges.as_deref() else { return Vec::new() };
    if !was_due(entry, results, |then, ended| then.read.is_some() && then.read != ended.read()) {
        return Vec::new();
    }
    let used = results.judges();
    match judges {
        Judges::Unnamed(_) => used.is_empty().then_some(None).into_iter().collect(),
        Judges::Named(judges) => {
            let lost = judges.keys().filter(|name| used.iter().all(|judge| judge.name != **name));
            lost.map(|name| Some(name.as_str())).collect()
        }
    }
}

fn was_due(
    entry: &Entry,
    results: &Results,
    had_it: impl Fn(&AcceptedAttempt, &Ended) -> bool,
) -> bool {
    results.resolved().any(|ended| {
        ended.outcome.is_pass()
            || entry.accepted().iter().any(|then| then.has_output_of(ended) && had_it(then, ended))
    })
}

/// Whether a judge of the entry has another rubric, model or settings.
pub(super) fn has_judge_changed(entry: &Entry, results: &Results) -> bool {
    match entry.judges.as_deref() {
        None => false,
        Some(Judges::Unnamed(then)) => results.judges_digest().is_some_and(|now| now != *then),
        Some(Judges::Named(then)) => results
            .judges()
            .iter()
            .any(|judge| then.get(&judge.name).is_some_and(|then| *then != judge.digest)),
    }
}

/// The judges for the next entry: those of `old` that are not lost, and those of every pass now.
pub(super) fn next_judges(old: Option<&Entry>, results: &Results) -> Option<Box<Judges>> {
    let (used, mut judges) = (results.judges(), BTreeMap::<String, Fingerprint>::new());
    if let Some(old) = old {
        let lost = lost_judges(old, results);
        match old.judges.as_deref() {
            Some(Judges::Unnamed(_)) if used.is_empty() && lost.is_empty() => {
                return old.judges.clone();
            }
            Some(Judges::Named(named)) => judges.clone_from(named),
            _ => {}
        }
        judges.retain(|name, _| !lost.contains(&Some(name)));
    }
    for judge in used {
        let mut passes = results.resolved().filter(|ended| ended.outcome.is_pass());
        if judges.contains_key(&judge.name) || passes.all(|ended| ended.judges().contains(judge)) {
            judges.insert(judge.name.clone(), judge.digest);
        }
    }
    (!judges.is_empty()).then(|| Box::new(Judges::Named(judges)))
}
