//! Reading run records back, and refusing results that are not of today's cases.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::de::DeserializeOwned;

use super::{
    AttemptLine, Build, Cases, Checkout, Ended, Ending, Event, FILE_NAME, Header, MAX_ATTEMPTS,
    Results, Span, Writer,
};
use crate::error::{Error, Result};
use crate::files::{self, Versioned};
use crate::json_lines::{JsonLines, Line};
use crate::lock::locked;
use crate::score::Outcome;

/// How closely stored results must match today's rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    InputAndGrading,
    /// For rescoring.
    InputOnly,
}

/// A run record on disk.
#[derive(Debug, Clone)]
pub struct Stored {
    pub folder: PathBuf,
    pub header: Header,
    /// These three are known once its results have been read.
    pub checkout: Option<Checkout>,
    pub ending: Ending,
    /// The length in bytes of its whole lines. A crash may have left half of another.
    pub whole_lines: u64,
}

impl Stored {
    /// Reads the header alone.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let first = lines(&path)?.next().ok_or_else(|| damaged(&path, 1, "it is empty"))??;
        files::check_version(&path, parse::<Versioned>(&path, &first)?.version, Header::VERSION)?;
        let header: Header = parse(&path, &first)?;
        // No process sees a nextest run end. Whatever it lost shows as missing.
        let ending = if header.nextest.is_some() { Ending::Finished } else { Ending::Interrupted };
        Ok(Self { folder: folder.to_owned(), header, checkout: None, ending, whole_lines: 0 })
    }

    pub fn build(&self) -> Build {
        Build { binary: self.header.binary, checkout: self.checkout.clone() }
    }

    /// Adds its results to `results`, which has a place for each of `cases`. With `copy_to`,
    /// they are written there too, and their spans are of that record.
    pub fn read(
        &mut self,
        cases: &Cases,
        strictness: Strictness,
        results: &mut [Results],
        copy_to: Option<&Writer>,
    ) -> Result<()> {
        let path = self.folder.join(FILE_NAME);
        for (nth, stored) in lines(&path)?.enumerate() {
            let stored = stored?;
            if !stored.bytes.ends_with(b"\n") {
                break;
            }
            let (number, span) =
                (stored.number, Span { start: stored.start, length: stored.bytes.len() as u32 });
            self.whole_lines = span.start + u64::from(span.length);
            if nth == 0 {
                continue;
            }
            if !stored.bytes.starts_with(b"{\"case\"") {
                self.note(parse(&path, &stored)?);
                continue;
            }
            let line: AttemptLine = parse(&path, &stored)?;
            let position = cases.position(&line.case);
            if position.is_none() && !cases.is_whole {
                continue;
            }
            let position = admit(&line, position, cases, strictness, results)
                .map_err(|(cause, help)| Error::at(path.display(), number, cause).help(help))?;
            let index = line.attempt;
            let ended = match copy_to {
                Some(writer) => writer.attempt(line)?,
                None => Ended::new(line, span),
            };
            // A result from one run is not undone by another run's lack of one.
            if results[position].outcome(index).is_unresolved() {
                results[position].set(index, ended);
            }
        }
        if strictness == Strictness::InputAndGrading
            && cases.is_whole
            && self.header.cases != cases.version()
        {
            let cause = "this run is of another version of the cases";
            return Err(Error::at(path.display(), 1, cause).help(RUN_AGAIN));
        }
        Ok(())
    }

    fn note(&mut self, event: Event) {
        match event {
            Event::Checkout(checkout) => self.checkout = Some(checkout),
            Event::Resumed(replies) => {
                self.header.replies = replies;
                self.ending = Ending::Interrupted;
            }
            Event::End(ending) => self.ending = ending,
        }
    }
}

const RUN_AGAIN: &str = "run the evals again on today's data";

/// The position of the case that `line` is a result for, or why it is none.
fn admit(
    line: &AttemptLine,
    position: Option<usize>,
    cases: &Cases,
    strictness: Strictness,
    results: &[Results],
) -> std::result::Result<usize, (String, &'static str)> {
    let (name, index) = (&line.case, line.attempt);
    let position = position.ok_or_else(|| (format!("there is no case `{name}` now"), RUN_AGAIN))?;
    let case = &cases[position];
    let declared = case.attempts();
    if line.input != case.input {
        Err((format!("`{name}` ran on another version of its input"), RUN_AGAIN))
    } else if line.grading != case.grading && strictness == Strictness::InputAndGrading {
        Err((format!("`{name}` was graded by another version of its row"), "add --rescore"))
    } else if line.confirmation != (index >= declared) || index >= MAX_ATTEMPTS {
        let cause = format!(
            "`{name}` declares {declared} attempts, and this is number {}",
            index as u64 + 1
        );
        Err((cause, RUN_AGAIN))
    } else if line.outcome == Outcome::Missing {
        Err((format!("`{name}` has a result that says it has none"), RUN_AGAIN))
    } else if !line.outcome.is_unresolved() && !results[position].outcome(index).is_unresolved() {
        Err((
            format!("a second result for attempt {index} of `{name}`"),
            "give each run or shard once",
        ))
    } else {
        Ok(position)
    }
}

fn lines(path: &Path) -> Result<JsonLines> {
    JsonLines::open(path).map_err(|cause| {
        Error::io("read", path, &cause).help("a run is a folder that holds a run.jsonl")
    })
}

fn parse<T: DeserializeOwned>(path: &Path, line: &Line) -> Result<T> {
    line.parse().map_err(|error| damaged(path, line.number, files::json_cause(&error)))
}

fn damaged(path: &Path, line: usize, cause: impl Display) -> Error {
    Error::at(path.display(), line, format_args!("the run record is damaged: {cause}"))
        .help("run the evals again")
}

/// Fetches whole lines from a record, for the outputs and logs that memory does not keep.
#[derive(Debug)]
pub struct Lines {
    path: PathBuf,
    file: Mutex<Option<File>>,
}

impl Lines {
    pub fn new(folder: &Path) -> Self {
        Self { path: folder.join(FILE_NAME), file: Mutex::default() }
    }

    pub fn get(&self, ended: &Ended) -> Result<AttemptLine> {
        let read = || -> io::Result<AttemptLine> {
            let mut bytes = vec![0; ended.span.length as usize];
            let mut opened = locked(&self.file);
            let file = match &mut *opened {
                Some(file) => file,
                None => opened.insert(File::open(&self.path)?),
            };
            file.seek(SeekFrom::Start(ended.span.start))?;
            file.read_exact(&mut bytes)?;
            drop(opened);
            Ok(serde_json::from_slice(&bytes)?)
        };
        read().map_err(|cause| Error::io("read", &self.path, &cause))
    }
}
