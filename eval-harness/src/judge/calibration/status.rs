//! Whether a judge is fit to gate: its stored verdicts against today's labelled rows.

use std::collections::{HashMap, HashSet};

use super::sample::{Calibration, Labelled, Sample};
use super::store::{StoredVerdict, VerdictStore};
use crate::fingerprint::Fingerprint;
use crate::record::{
    Fitness, JudgeStatus, Label, LevelAgreement, Remedy, SampleKind, SampleResult, VerdictCounts,
    WrongRow,
};
use crate::sort::in_key_order;
use crate::text::{count, some_of};

/// The stored verdicts of one judge, digest and sample, by the text that they are for.
pub(super) type Verdicts<'a> = HashMap<Fingerprint, Vec<&'a StoredVerdict>>;

impl Calibration {
    pub(crate) fn status(&self, store: &VerdictStore) -> JudgeStatus {
        let judge = self.judge;
        let find = |kind| Some(result_on(kind, self.sample(kind)?, self.verdicts(store, kind)));
        let (development, held_out) = (find(SampleKind::Development), find(SampleKind::HeldOut));
        let problems = match self.held_out.as_ref().zip(held_out.as_ref()) {
            Some((sample, result)) => self.problems(store, sample, result),
            None => vec![(Remedy::NewSample, "it has no held-out sample".to_owned())],
        };
        JudgeStatus {
            name: judge.name.to_owned(),
            digest: judge.digest(),
            model: Some(judge.model.to_string()),
            fitness: if problems.is_empty() { Fitness::Fit } else { Fitness::Unfit },
            uncalibrated: judge.uncalibrated,
            remedy: problems.iter().map(|(remedy, _)| *remedy).min(),
            problems: problems.into_iter().map(|(_, problem)| problem).collect(),
            limits: Some(judge.limits),
            samples: development.into_iter().chain(held_out).collect(),
        }
    }

    pub(super) fn verdicts<'a>(&self, store: &'a VerdictStore, kind: SampleKind) -> Verdicts<'a> {
        let (digest, mut verdicts) = (self.judge.digest(), Verdicts::new());
        let entries = store.of(self.judge.name).entries.iter();
        for entry in entries.filter(|entry| (entry.digest, entry.sample) == (digest, kind)) {
            verdicts.entry(entry.text).or_default().push(entry);
        }
        verdicts
    }

    fn problems(
        &self,
        store: &VerdictStore,
        sample: &Sample,
        found: &SampleResult,
    ) -> Vec<(Remedy, String)> {
        let (limits, mut problems) = (&self.judge.limits, Vec::new());
        if let Some(line) = store.of(self.judge.name).malformed.first() {
            let problem = format!("line {line} of its record is malformed, or was edited");
            problems.push((Remedy::RestoreRecord, problem));
        }
        if let Some(problem) = self.spent(store) {
            problems.push((Remedy::NewSample, problem));
            return problems;
        }
        let short = limits.shortfalls(sample.labelled(Label::Pass), sample.labelled(Label::Fail));
        problems.extend(short.into_iter().map(|problem| (Remedy::MoreRows, problem)));
        let excesses = limits.excesses(&found.figures.table);
        problems.extend(excesses.into_iter().map(|problem| (Remedy::Revise, problem)));
        problems.extend(found.levels.and_then(|levels| limits.level_problem(&levels)));

        let unknown: Vec<_> = found.unknown.iter().map(|judged| judged.row.clone()).collect();
        let dropped = self.dropped_disagreements(store);
        for (remedy, what, rows) in [
            (Remedy::Calibrate, "the verdict is missing for", &found.missing),
            (Remedy::Calibrate, "the judge gave no verdict on", &unknown),
            (Remedy::Calibrate, "an extra verdict is stored for the old text of", &found.extra),
            (Remedy::RestoreRows, "it was wrong on, and the sample has since lost,", &dropped),
        ] {
            problems.extend(some_rows(rows).map(|rows| (remedy, format!("{what} {rows}"))));
        }
        problems
    }

    fn dropped_disagreements(&self, store: &VerdictStore) -> Vec<String> {
        let mut verdicts = self.verdicts(store, SampleKind::HeldOut);
        for row in self.held_out.iter().flat_map(|sample| &sample.rows) {
            verdicts.remove(&row.text);
        }
        let dropped = verdicts.values().flatten().filter(|entry| entry.disagrees());
        dropped.map(|entry| entry.row.clone()).collect()
    }

    /// Why the held-out sample can be no test of this judge, if any row of it may have shaped it.
    pub(super) fn spent(&self, store: &VerdictStore) -> Option<String> {
        let (rows, digest) = (&self.held_out.as_ref()?.rows, self.judge.digest());
        let texts: HashSet<_> = rows.iter().map(|row| row.text).collect();
        let (mut tested, mut developed) = (HashSet::new(), HashSet::new());
        for (judge, entry) in store.entries() {
            let is_own = (judge, entry.digest) == (self.judge.name, digest);
            match entry.sample {
                SampleKind::Development => developed.insert(entry.gist),
                SampleKind::HeldOut if is_own && texts.contains(&entry.text) => continue,
                SampleKind::HeldOut => tested.insert(entry.gist),
            };
        }
        let development = self.development.iter().flat_map(|sample| &sample.rows);
        let in_both: HashSet<_> = development.map(|row| row.gist).collect();
        let verdicts = self.verdicts(store, SampleKind::HeldOut);
        // A row with a verdict was unseen when it got that, whatever it has served for since.
        let is_spent = |row: &&Labelled| {
            tested.contains(&row.gist)
                || in_both.contains(&row.gist)
                || developed.contains(&row.gist) && !verdicts.contains_key(&row.text)
        };
        let spent: Vec<_> = rows.iter().filter(is_spent).map(|row| row.id.clone()).collect();
        Some(format!(
            "the held-out sample is spent: it has {}, seen in development or by another judge, \
             rubric, model or settings",
            some_rows(&spent)?
        ))
    }
}

/// "5 rows (a, b, c and 2 more)", unless there are none.
fn some_rows(ids: &[String]) -> Option<String> {
    (!ids.is_empty()).then(|| format!("{} ({})", count(ids.len(), "row"), some_of(ids.iter(), 3)))
}

fn result_on(kind: SampleKind, sample: &Sample, mut verdicts: Verdicts<'_>) -> SampleResult {
    let (mut table, mut levels) = (VerdictCounts::default(), Vec::new());
    let (mut disagreements, mut unknown, mut missing, mut relabelled) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for row in &sample.rows {
        let Some(&[entry]) = verdicts.remove(&row.text).as_deref() else {
            missing.push(row.id.clone());
            continue;
        };
        let judged = || WrongRow {
            row: row.id.clone(),
            line: row.line,
            label: row.label,
            verdict: entry.verdict,
            label_level: row.level,
            verdict_level: entry.verdict_level,
            input: row.task().input.to_owned(),
            output: row.output().to_owned(),
            reason: entry.reason.clone(),
        };
        let is_relabelled = (entry.label, entry.label_level) != (row.label, row.level);
        relabelled.extend(is_relabelled.then(|| row.id.clone()));
        levels.extend(row.level.zip(entry.verdict_level));
        match entry.verdict {
            None => unknown.push(judged()),
            Some(verdict) => {
                table.add(row.label == Label::Pass, verdict == Label::Pass);
                disagreements.extend(entry.differs_from(row.label, row.level).then(judged));
            }
        }
    }
    let blind = [(Label::Fail, "a false accept"), (Label::Pass, "a false reject")];
    let blind = blind.into_iter().filter(|(label, _)| sample.labelled(*label) == 0);
    SampleResult {
        sample: kind,
        file: sample.file,
        rows: sample.rows.len(),
        coverage: table.judged() as f64 / sample.rows.len().max(1) as f64,
        figures: table.into(),
        levels: LevelAgreement::of(&levels),
        disagreements,
        unknown,
        missing,
        extra: in_key_order(verdicts)
            .into_iter()
            .flat_map(|(_, entries)| entries)
            .map(|entry| entry.row.clone())
            .collect(),
        relabelled,
        cannot_reveal: blind.map(|(_, error)| error).collect(),
    }
}
