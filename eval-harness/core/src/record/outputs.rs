//! `outputs.jsonl`: each case's accepted output and attempts, which change with every new reply.
//!
//! Git cannot merge a change to a line with an insertion next to it. So each case's line stands
//! between two that never change: one that names the case, and a blank one.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::output_digest::{digest, quoted};
use super::{AcceptedAttempt, AttemptLine};
use crate::error::Result;
use crate::fingerprint::Fingerprint;
use crate::json_lines::JsonLines;
use crate::score::trajectory::Outline;
use crate::{files, text};

const VERSION: u32 = 2;
const CASE: &str = "{\"case\":";
/// Longer outputs are shortened, to keep the file fit for version control.
const OUTPUT_LIMIT: usize = 4096;

/// What is shown of each case as "before".
#[derive(Debug, Default)]
pub struct Outputs(HashMap<String, Before>);

#[derive(Debug)]
pub struct Before {
    output: Option<String>,
    /// Only of an attempt that called a tool or had several replies.
    steps: Option<Outline>,
}

/// One case's line.
pub struct OutputLine<'a> {
    pub case: Cow<'a, str>,
    /// These two are JSON.
    output: Option<&'a str>,
    steps: Option<&'a str>,
    /// Left out where the output and the baseline say it all.
    pub attempts: Vec<AcceptedAttempt>,
}

#[derive(Deserialize)]
struct StoredLine<'a> {
    case: String,
    #[serde(borrow)]
    output: Option<&'a RawValue>,
    #[serde(borrow)]
    steps: Option<&'a RawValue>,
    #[serde(default)]
    attempts: Vec<AcceptedAttempt>,
}

impl<'a> OutputLine<'a> {
    /// Gives `take` each line that can be read; a case that needs one and has none is the gate's to
    /// notice. Returns the number of the line on which a merge conflict starts.
    pub fn read_each(
        baseline_folder: &Path,
        mut take: impl FnMut(OutputLine<'_>),
    ) -> Result<Option<usize>> {
        let (path, mut conflict) = (Outputs::path(baseline_folder), None);
        for line in JsonLines::if_present(&path)? {
            let line = line?;
            if line.bytes.starts_with(CASE.as_bytes()) {
                let text = String::from_utf8_lossy(&line.bytes);
                OutputLine::parse(text.trim_ascii_end()).into_iter().for_each(&mut take);
            } else if line.bytes.starts_with(b"<<<<<<<") {
                conflict.get_or_insert(line.number);
            } else if line.number == 1
                && let Ok(files::Versioned { version }) = line.parse()
            {
                files::check_version(&path, version, VERSION)?;
            }
        }
        Ok(conflict)
    }

    fn parse(text: &'a str) -> Option<Self> {
        Self::parse_plain(text).or_else(|| {
            let StoredLine { case, output, steps, attempts } = serde_json::from_str(text).ok()?;
            let [output, steps] = [output, steps].map(|json| json.map(RawValue::get));
            Some(Self { case: case.into(), output, steps, attempts })
        })
    }

    /// Every run reads every line, and unoptimised serde would add a tenth to a plain row's time.
    fn parse_plain(text: &'a str) -> Option<Self> {
        let (case, rest) = text.strip_prefix(CASE)?.strip_prefix(" \"")?.split_once('"')?;
        let output = rest.strip_prefix(", \"output\": ")?.strip_suffix('}')?;
        let is_plain = output.ends_with('"') && !case.contains('\\');
        is_plain.then(|| Self {
            case: case.into(),
            output: Some(output),
            steps: None,
            attempts: Vec::new(),
        })
    }

    pub fn digest(&self) -> Option<Fingerprint> {
        digest_if_whole(self.output?)
    }
}

fn digest_if_whole(json: &str) -> Option<Fingerprint> {
    (!json.ends_with("…\"")).then(|| digest(json))
}

impl Outputs {
    pub fn path(baseline_folder: &Path) -> PathBuf {
        baseline_folder.join("outputs.jsonl")
    }

    pub fn read(baseline_folder: &Path) -> Result<Self> {
        let mut outputs = HashMap::new();
        OutputLine::read_each(baseline_folder, |line| {
            let output = line.output.and_then(|json| serde_json::from_str(json).ok());
            let steps = line.steps.and_then(|json| serde_json::from_str(json).ok());
            if output.is_some() || steps.is_some() {
                outputs.insert(line.case.into_owned(), Before { output, steps });
            }
        })?;
        Ok(Self(outputs))
    }

    pub fn get(&self, case: &str) -> Option<&str> {
        self.0.get(case)?.output.as_deref()
    }

    pub fn steps(&self, case: &str) -> Option<&Outline> {
        self.0.get(case)?.steps.as_ref()
    }

    /// The output, unless it may have been shortened.
    pub fn whole(&self, case: &str) -> Option<&str> {
        self.get(case).filter(|output| output.len() < OUTPUT_LIMIT / 2 || !output.ends_with('…'))
    }

    pub fn insert(&mut self, case: &str, line: &AttemptLine) {
        let output = line.output_text().map(|it| text::shorten(&it, OUTPUT_LIMIT).into_owned());
        let steps = line.trajectory.as_deref().filter(|it| it.is_eventful()).map(Outline::of);
        self.0.insert(case.to_owned(), Before { output, steps });
    }

    /// Puts back what [`Self::remove`] gave.
    pub fn restore(&mut self, case: &str, before: Before) {
        self.0.insert(case.to_owned(), before);
    }

    pub fn remove(&mut self, case: &str) -> Option<Before> {
        self.0.remove(case)
    }

    pub(crate) fn write_version(out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{{\"version\": {VERSION}}}\n")
    }

    /// Writes the lines of `case`. `attempts` is given the digest that a reader gets from the
    /// output, and returns those that have to be spelled out.
    pub(crate) fn write_case(
        &self,
        case: &str,
        attempts: impl FnOnce(Option<Fingerprint>) -> Vec<AcceptedAttempt>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let output = self.get(case).map(quoted);
        let attempts = attempts(output.as_deref().and_then(digest_if_whole));
        if output.is_none() && self.steps(case).is_none() && attempts.is_empty() {
            return Ok(());
        }
        let (steps, case) = (self.steps(case), quoted(case));
        write!(out, "{{\"next\": {case}}}\n{{\"case\": {case}")?;
        if let Some(output) = output {
            write!(out, ", \"output\": {output}")?;
        }
        if let Some(steps) = steps {
            write!(out, ", \"steps\": {}", serde_json::to_string(steps)?)?;
        }
        if !attempts.is_empty() {
            write!(out, ", \"attempts\": {}", serde_json::to_string(&attempts)?)?;
        }
        writeln!(out, "}}\n")
    }
}
