//! The committed verdicts: a file for each judge, and a line for each row and digest.
//!
//! Verdicts under old digests stay, since they tell which rows are spent.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::files::{self, Versioned};
use crate::fingerprint::Fingerprint;
use crate::json_lines::JsonLines;
use crate::record::{Label, SampleKind};
use crate::sort::{in_key_order, sort_by_cached_key};

/// Version 2 adds levels. A file that has none is written as version 1, and so stays as it is.
const VERSION: u32 = 2;
const EXTENSION: &str = "jsonl";

/// What a judge said of one row.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredVerdict {
    pub(super) digest: Fingerprint,
    pub(super) sample: SampleKind,
    /// The row's name and label when it was judged. It is found by `text`.
    pub(super) row: String,
    pub(super) label: Label,
    /// `None` if the judge's reply held none.
    pub(super) verdict: Option<Label>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) label_level: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) verdict_level: Option<u8>,
    pub(super) reason: String,
    pub(super) text: Fingerprint,
    pub(super) gist: Fingerprint,
    pub(super) recordings: Vec<Fingerprint>,
    /// Of the fields above, so that an edited line is told from a verdict.
    pub(super) check: Fingerprint,
}

impl StoredVerdict {
    pub(super) fn sealed(mut self) -> Self {
        self.check = Fingerprint::default();
        self.check = Fingerprint::of(self.line());
        self
    }

    fn line(&self) -> String {
        serde_json::to_string(self).expect("an entry can be written as JSON")
    }

    pub(super) fn disagrees(&self) -> bool {
        self.differs_from(self.label, self.label_level)
    }

    pub(super) fn differs_from(&self, label: Label, level: Option<u8>) -> bool {
        let is_other_level = level.is_some() && level != self.verdict_level;
        self.verdict.is_some_and(|verdict| verdict != label || is_other_level)
    }
}

#[derive(Default)]
pub(super) struct VerdictFile {
    pub(super) entries: Vec<StoredVerdict>,
    /// The lines that are no verdicts.
    pub(super) malformed: Vec<usize>,
}

/// The records of all judges, also of those that are gone: a new name does not renew a sample.
pub(crate) struct VerdictStore {
    pub(crate) folder: PathBuf,
    records: HashMap<String, VerdictFile>,
}

impl VerdictStore {
    /// Reads the records under `committed`, which is `tests/<target>`.
    pub(crate) fn read(committed: &Path) -> Result<Self> {
        let mut store = Self { folder: committed.join("calibrations"), records: HashMap::new() };
        // Read as empty, it would make every spent row new again.
        if store.folder.is_file() {
            let cause = format_args!("{}: it is a file, not a folder", store.folder.display());
            return Err(Error::new(cause).help("restore the folder from version control"));
        }
        let paths = files::children(&store.folder)?;
        for path in paths.iter().filter(|path| path.extension().is_some_and(|it| it == EXTENSION)) {
            let judge = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            store.records.insert(judge, VerdictFile::read(path)?);
        }
        Ok(store)
    }

    pub(crate) fn path(&self, judge: &str) -> PathBuf {
        self.folder.join(format!("{judge}.{EXTENSION}"))
    }

    pub(super) fn of(&self, judge: &str) -> &VerdictFile {
        static EMPTY: VerdictFile = VerdictFile { entries: Vec::new(), malformed: Vec::new() };
        self.records.get(judge).unwrap_or(&EMPTY)
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (&str, &StoredVerdict)> {
        in_key_order(&self.records)
            .into_iter()
            .flat_map(|(judge, record)| record.entries.iter().map(|it| (&**judge, it)))
    }

    /// Fails if a line cannot be read, since it may be one that tells of a spent row.
    pub(crate) fn check_sound(&self) -> Result<()> {
        Error::all(in_key_order(&self.records).into_iter().filter_map(|(judge, record)| {
            let cause = "this line is not a verdict as --calibrate wrote it";
            let error = Error::at(self.path(judge).display(), record.malformed.first()?, cause);
            Some(error.help("restore the file; after a merge, keep the lines of both sides"))
        }))
    }

    /// Replaces the record of `judge`, on disk too.
    pub(super) fn write(&mut self, judge: &str, mut entries: Vec<StoredVerdict>) -> Result<()> {
        sort_by_cached_key(&mut entries, |it| (it.digest, it.sample, it.row.clone(), it.text));
        if !entries.is_empty() || self.records.contains_key(judge) {
            let has_levels = entries.iter().any(|it| it.label_level.or(it.verdict_level).is_some());
            let version = if has_levels { VERSION } else { 1 };
            files::replace(&self.path(judge), |out| {
                serde_json::to_writer(&mut *out, &Versioned { version })?;
                writeln!(out)?;
                entries.iter().try_for_each(|entry| writeln!(out, "{}", entry.line()))
            })?;
            self.records.insert(judge.to_owned(), VerdictFile { entries, malformed: Vec::new() });
        }
        Ok(())
    }
}

impl VerdictFile {
    fn read(path: &Path) -> Result<Self> {
        let mut lines = JsonLines::if_present(path)?;
        let mut record = Self::default();
        match lines.next().transpose()?.map(|line| line.parse()) {
            Some(Ok(Versioned { version })) => files::check_version(path, version, VERSION)?,
            _ => record.malformed.push(1),
        }
        for line in lines {
            let line = line?;
            match line.parse::<StoredVerdict>() {
                Ok(entry) if entry.clone().sealed().check == entry.check => {
                    record.entries.push(entry)
                }
                _ => record.malformed.push(line.number),
            }
        }
        Ok(record)
    }
}
