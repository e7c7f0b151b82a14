//! Putting one sample before a judge: which rows to ask about, and what the record keeps.

use std::collections::HashSet;

use super::sample::{Calibration, Labelled, Sample};
use super::store::{StoredVerdict, VerdictStore};
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::record::{Label, SampleKind};
use crate::score::Score;

pub(crate) struct SampleRun<'a> {
    calibration: &'a Calibration,
    kind: SampleKind,
    sample: &'a Sample,
    digest: Fingerprint,
    /// The rows with no verdict yet. One that is given stands, so nobody can ask until it suits.
    pub(crate) rows: Vec<Labelled>,
    answers: Vec<StoredVerdict>,
}

impl Calibration {
    /// `None` if the judge has no such sample. A spent one is refused.
    pub(crate) fn start(
        &self,
        kind: SampleKind,
        store: &VerdictStore,
    ) -> Result<Option<SampleRun<'_>>> {
        let Some(sample) = self.sample(kind) else { return Ok(None) };
        if let Some(cause) = self.spent(store).filter(|_| kind == SampleKind::HeldOut) {
            let name = self.judge.name;
            return Err(Error::new(format_args!("{}: refused as a test of `{name}`", sample.file))
                .help(cause)
                .help("make those rows part of the development sample, and label new ones"));
        }
        let verdicts = self.verdicts(store, kind);
        let is_open = |row: &&Labelled| !matches!(verdicts.get(&row.text).map(|it| &it[..]), Some([it]) if it.verdict.is_some());
        let (rows, digest) =
            (sample.rows.iter().filter(is_open).cloned().collect(), self.judge.digest());
        Ok(Some(SampleRun { calibration: self, kind, sample, digest, rows, answers: Vec::new() }))
    }
}

impl SampleRun<'_> {
    /// Notes what the judge said of `rows[index]`.
    pub(crate) fn answer(&mut self, index: usize, score: Score, recordings: Vec<Fingerprint>) {
        let (row, scale) = (&self.rows[index], self.calibration.judge.rubric.scale);
        let verdict = (!score.outcome.is_unresolved()).then(|| Label::pass_if(score.is_pass()));
        let level = scale.zip(score.value()).map(|(scale, value)| scale.level_of(value));
        // The first part is the judge's own, whose reason does not start with its name.
        let reason = score.parts.into_iter().next().map_or(score.reason, |part| part.reason);
        let entry = StoredVerdict {
            digest: self.digest,
            sample: self.kind,
            row: row.id.clone(),
            label: row.label,
            verdict,
            label_level: row.level,
            verdict_level: level,
            reason,
            text: row.text,
            gist: row.gist,
            recordings,
            check: Fingerprint::default(),
        };
        self.answers.push(entry.sealed());
    }

    /// Writes the judge's record, with the answers in it.
    pub(crate) fn finish(self, store: &mut VerdictStore) -> Result<()> {
        let name = self.calibration.judge.name;
        let in_sample: HashSet<_> = self.sample.rows.iter().map(|row| row.text).collect();
        let answered: HashSet<_> = self.answers.iter().map(|entry| entry.text).collect();
        let mut entries = Vec::new();
        for old in &store.of(name).entries {
            let is_current = old.digest == self.digest;
            match old.sample {
                kind if kind != self.kind => entries.push(old.clone()),
                // One line is enough to tell that a row has served for development.
                SampleKind::Development if answered.contains(&old.text) => {}
                SampleKind::HeldOut if is_current && answered.contains(&old.text) => {}
                // A row may leave the test, unless the judge got it wrong. It stays spent.
                SampleKind::HeldOut
                    if is_current && !in_sample.contains(&old.text) && !old.disagrees() =>
                {
                    entries.push(
                        StoredVerdict { sample: SampleKind::Development, ..old.clone() }.sealed(),
                    );
                }
                _ => entries.push(old.clone()),
            }
        }
        entries.extend(self.answers);
        store.write(name, entries)
    }
}
