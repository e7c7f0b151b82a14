//! Putting one sample before a judge: which rows to ask about, and what the record keeps.

use std::collections::BTreeSet;

use super::Calibration;
use super::ledger::{Ledger, StoredVerdict};
use super::sample::{Labelled, Sample};
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::outcome::Outcome;
use crate::record::{Label, Role};

pub(crate) struct Trial<'a> {
    calibration: &'a Calibration,
    role: Role,
    sample: &'a Sample,
    digest: Fingerprint,
    /// The rows with no verdict yet. One that is given stands, so nobody can ask until it suits.
    pub(crate) rows: Vec<Labelled>,
    answers: Vec<StoredVerdict>,
}

impl Calibration {
    /// `None` if the judge has no such sample. A spent one is refused.
    pub(crate) fn trial(&self, role: Role, ledger: &Ledger) -> Result<Option<Trial<'_>>> {
        let Some(sample) = self.sample(role) else { return Ok(None) };
        if let Some(cause) = self.spent(ledger).filter(|_| role == Role::HeldOut) {
            let name = self.judge.name;
            return Err(Error::new(format_args!("{}: refused as a test of `{name}`", sample.file))
                .help(cause)
                .help("make those rows part of the development sample, and label new ones"));
        }
        let verdicts = self.verdicts(ledger, role);
        let is_open = |row: &&Labelled| !matches!(verdicts.get(&row.text).map(|it| &it[..]), Some([it]) if it.verdict.is_some());
        let (rows, digest) =
            (sample.rows.iter().filter(is_open).cloned().collect(), self.judge.digest());
        Ok(Some(Trial { calibration: self, role, sample, digest, rows, answers: Vec::new() }))
    }
}

impl Trial<'_> {
    /// Notes what the judge said of `rows[index]`.
    pub(crate) fn answer(
        &mut self,
        index: usize,
        outcome: Outcome,
        reason: String,
        recordings: Vec<Fingerprint>,
    ) {
        let row = &self.rows[index];
        let verdict = if outcome.is_pass() { Label::Pass } else { Label::Fail };
        let entry = StoredVerdict {
            digest: self.digest,
            sample: self.role,
            row: row.id.clone(),
            label: row.label(),
            verdict: (!outcome.is_unresolved()).then_some(verdict),
            reason,
            text: row.text,
            gist: row.gist,
            recordings,
            check: Fingerprint::default(),
        };
        self.answers.push(entry.sealed());
    }

    /// Writes the judge's record, with the answers in it.
    pub(crate) fn finish(self, ledger: &mut Ledger) -> Result<()> {
        let name = self.calibration.judge.name;
        let in_sample: BTreeSet<_> = self.sample.rows.iter().map(|row| row.text).collect();
        let answered: BTreeSet<_> = self.answers.iter().map(|entry| entry.text).collect();
        let mut entries = Vec::new();
        for old in &ledger.of(name).entries {
            let is_current = old.digest == self.digest;
            match old.sample {
                role if role != self.role => entries.push(old.clone()),
                // One line is enough to tell that a row has served for development.
                Role::Development if answered.contains(&old.text) => {}
                Role::HeldOut if is_current && answered.contains(&old.text) => {}
                // A row may leave the test, unless the judge got it wrong. It stays spent.
                Role::HeldOut
                    if is_current && !in_sample.contains(&old.text) && !old.disagrees() =>
                {
                    entries
                        .push(StoredVerdict { sample: Role::Development, ..old.clone() }.sealed());
                }
                _ => entries.push(old.clone()),
            }
        }
        entries.extend(self.answers);
        ledger.write(name, entries)
    }
}
