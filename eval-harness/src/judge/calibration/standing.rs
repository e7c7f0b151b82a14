//! Whether a judge is fit to gate: its stored verdicts against today's labelled rows.

use std::collections::{BTreeMap, BTreeSet};

use super::Calibration;
use super::ledger::{Ledger, StoredVerdict};
use super::sample::{Labelled, Sample};
use crate::fingerprint::Fingerprint;
use crate::record::{Confusion, Fitness, Judged, Label, Remedy, Role, SampleResult, Standing};
use crate::text::{count, some_of};

/// The stored verdicts of one judge, digest and sample, by the text that they are for.
pub(super) type Verdicts<'a> = BTreeMap<Fingerprint, Vec<&'a StoredVerdict>>;

impl Calibration {
    pub(crate) fn standing(&self, ledger: &Ledger) -> Standing {
        let judge = self.judge;
        let find =
            |role| Some(SampleResult::new(role, self.sample(role)?, self.verdicts(ledger, role)));
        let (development, held_out) = (find(Role::Development), find(Role::HeldOut));
        let problems = match self.held_out.as_ref().zip(held_out.as_ref()) {
            Some((sample, result)) => self.problems(ledger, sample, result),
            None => vec![(Remedy::NewSample, "it has no held-out sample".to_owned())],
        };
        Standing {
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

    pub(super) fn verdicts<'a>(&self, ledger: &'a Ledger, role: Role) -> Verdicts<'a> {
        let (digest, mut verdicts) = (self.judge.digest(), Verdicts::new());
        let entries = ledger.of(self.judge.name).entries.iter();
        for entry in entries.filter(|entry| (entry.digest, entry.sample) == (digest, role)) {
            verdicts.entry(entry.text).or_default().push(entry);
        }
        verdicts
    }

    fn problems(
        &self,
        ledger: &Ledger,
        sample: &Sample,
        found: &SampleResult,
    ) -> Vec<(Remedy, String)> {
        let (limits, mut problems) = (&self.judge.limits, Vec::new());
        if let Some(line) = ledger.of(self.judge.name).malformed.first() {
            let problem = format!("line {line} of its record is malformed, or was edited");
            problems.push((Remedy::RestoreRecord, problem));
        }
        if let Some(problem) = self.spent(ledger) {
            problems.push((Remedy::NewSample, problem));
            return problems;
        }
        let short = limits.shortfalls(sample.labelled(Label::Pass), sample.labelled(Label::Fail));
        problems.extend(short.into_iter().map(|problem| (Remedy::MoreRows, problem)));
        let excesses = limits.excesses(&found.figures.table);
        problems.extend(excesses.into_iter().map(|problem| (Remedy::Revise, problem)));

        let unknown: Vec<_> = found.unknown.iter().map(|judged| judged.row.clone()).collect();
        let dropped = self.dropped_disagreements(ledger);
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

    fn dropped_disagreements(&self, ledger: &Ledger) -> Vec<String> {
        let mut verdicts = self.verdicts(ledger, Role::HeldOut);
        for row in self.held_out.iter().flat_map(|sample| &sample.rows) {
            verdicts.remove(&row.text);
        }
        let dropped = verdicts.values().flatten().filter(|entry| entry.disagrees());
        dropped.map(|entry| entry.row.clone()).collect()
    }

    /// Why the held-out sample can be no test of this judge, if any row of it may have shaped it.
    pub(super) fn spent(&self, ledger: &Ledger) -> Option<String> {
        let (rows, digest) = (&self.held_out.as_ref()?.rows, self.judge.digest());
        let texts: BTreeSet<_> = rows.iter().map(|row| row.text).collect();
        let (mut tested, mut developed) = (BTreeSet::new(), BTreeSet::new());
        for (judge, entry) in ledger.entries() {
            let is_own = (judge, entry.digest) == (self.judge.name, digest);
            match entry.sample {
                Role::Development => developed.insert(entry.gist),
                Role::HeldOut if is_own && texts.contains(&entry.text) => continue,
                Role::HeldOut => tested.insert(entry.gist),
            };
        }
        let development = self.development.iter().flat_map(|sample| &sample.rows);
        let in_both: BTreeSet<_> = development.map(|row| row.gist).collect();
        let verdicts = self.verdicts(ledger, Role::HeldOut);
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

impl SampleResult {
    fn new(role: Role, sample: &Sample, mut verdicts: Verdicts<'_>) -> Self {
        let mut table = Confusion::default();
        let (mut disagreements, mut unknown, mut missing, mut relabelled) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for row in &sample.rows {
            let Some(&[entry]) = verdicts.remove(&row.text).as_deref() else {
                missing.push(row.id.clone());
                continue;
            };
            let judged = || Judged {
                row: row.id.clone(),
                line: row.line,
                label: row.label(),
                verdict: entry.verdict,
                input: row.task().input.to_owned(),
                output: row.output().to_owned(),
                reason: entry.reason.clone(),
            };
            relabelled.extend((entry.label != row.label()).then(|| row.id.clone()));
            match entry.verdict {
                None => unknown.push(judged()),
                Some(verdict) => {
                    table.add(row.label() == Label::Pass, verdict == Label::Pass);
                    disagreements.extend((verdict != row.label()).then(judged));
                }
            }
        }
        let blind = [(Label::Fail, "a false accept"), (Label::Pass, "a false reject")];
        let blind = blind.into_iter().filter(|(label, _)| sample.labelled(*label) == 0);
        Self {
            sample: role,
            file: sample.file,
            rows: sample.rows.len(),
            coverage: table.judged() as f64 / sample.rows.len().max(1) as f64,
            figures: table.into(),
            disagreements,
            unknown,
            missing,
            extra: verdicts.values().flatten().map(|entry| entry.row.clone()).collect(),
            relabelled,
            cannot_reveal: blind.map(|(_, error)| error).collect(),
        }
    }
}
