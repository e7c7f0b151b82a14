//! Outputs that somebody has labelled pass or fail, or with a level.

use std::collections::HashMap;

use std::path::Path;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::data::{self, Columns, Request, Rows};
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::judge::scale::Scale;
use crate::judge::{Judge, Task, prompt};
use crate::record::{Label, SampleKind};
use crate::score::trajectory::Trajectory;

#[derive(Clone, Deserialize)]
struct Written {
    #[serde(alias = "question")]
    input: String,
    output: String,
    label: String,
    criterion: Option<String>,
    reference_answer: Option<String>,
    context: Option<Passages>,
    trajectory: Option<Trajectory>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected text, or a list of texts")]
enum Passages {
    One(String),
    Many(Vec<String>),
}

/// One row of a sample.
#[derive(Clone)]
pub(crate) struct Labelled {
    pub(super) id: String,
    pub(super) line: u32,
    written: Written,
    pub(super) label: Label,
    /// If the label is a level of the judge's scale.
    pub(super) level: Option<u8>,
    /// Of all that the judge is shown.
    pub(crate) text: Fingerprint,
    /// Of the words of the input and the output, by which a row is known again after light edits.
    pub(super) gist: Fingerprint,
}

impl Labelled {
    pub(crate) fn output(&self) -> &str {
        &self.written.output
    }

    pub(crate) fn task(&self) -> Task<'_> {
        self.written.task()
    }
}

impl Written {
    fn task(&self) -> Task<'_> {
        let task = Task::new(&self.input)
            .criterion(self.criterion.as_deref().unwrap_or_default())
            .reference_answer(self.reference_answer.as_deref().unwrap_or_default());
        let task = Task { trajectory: self.trajectory.as_ref(), ..task };
        match &self.context {
            None => task,
            Some(Passages::One(passage)) => task.context(std::slice::from_ref(passage)),
            Some(Passages::Many(passages)) => task.context(passages),
        }
    }
}

pub(super) struct Sample {
    pub(super) file: &'static str,
    pub(super) rows: Vec<Labelled>,
}

impl Sample {
    pub(super) fn read(judge: &Judge, root: &Path, file: &'static str) -> Result<Self> {
        let columns = Columns::default();
        let request = Request {
            rows: Rows::File(file),
            columns,
            root,
            declared_in: file,
            only: None,
            keeps_text: false,
        };
        let (infos, table) = data::read::<Written>(&request)?;
        let (mut rows, mut errors, mut lines) = (Vec::new(), Vec::new(), HashMap::new());
        for (index, info) in infos.into_iter().enumerate() {
            if info.labels.is_some_and(|labels| labels.ignore.is_some()) {
                continue;
            }
            let (written, line) = (table.row(index).clone(), info.line);
            let text = Fingerprint::of(prompt::material(&written.task(), &written.output));
            errors.extend(judge.rubric.lacks(&written.task()).map(|it| Error::at(file, line, it)));
            if let Some(first) = lines.insert(text, line) {
                let cause = format_args!("this row has the same text as the one on line {first}");
                errors.push(Error::at(file, line, cause).help("a row counts once: delete one"));
            }
            let (label, level) = match read_label(&written.label, judge.rubric.scale) {
                Ok(read) => read,
                Err(cause) => {
                    errors.push(Error::at(file, line, format_args!("column `label`: {cause}")));
                    continue;
                }
            };
            let gist = gist(&written.input, &written.output);
            rows.push(Labelled { id: info.id, line, written, label, level, text, gist });
        }
        Error::all(errors.into_iter().take(20))?;
        Ok(Self { file, rows })
    }

    pub(super) fn labelled(&self, label: Label) -> usize {
        self.rows.iter().filter(|row| row.label == label).count()
    }
}

/// A judge with its samples as they are today.
pub(crate) struct Calibration {
    pub(crate) judge: &'static Judge,
    pub(super) development: Option<Sample>,
    pub(super) held_out: Option<Sample>,
}

impl Calibration {
    /// Reads the samples, whose paths start at `root`.
    pub(crate) fn read(judge: &'static Judge, root: &Path) -> Result<Self> {
        let read = |file: Option<_>| file.map(|file| Sample::read(judge, root, file)).transpose();
        Ok(Self { judge, development: read(judge.development)?, held_out: read(judge.held_out)? })
    }

    pub(super) fn sample(&self, kind: SampleKind) -> Option<&Sample> {
        match kind {
            SampleKind::Development => self.development.as_ref(),
            SampleKind::HeldOut => self.held_out.as_ref(),
        }
    }
}

/// A level stands for a pass or a fail too.
fn read_label(
    text: &str,
    scale: Option<Scale>,
) -> std::result::Result<(Label, Option<u8>), String> {
    let word = Label::try_from(text.to_owned()).map(|label| (label, None));
    let Some(scale) = scale else { return word };
    match scale.parse(text) {
        Some(level) => Ok((Label::pass_if(level >= scale.passing), Some(level))),
        None => word.map_err(|cause| format!("{cause}, or a level from 1 to {}", scale.top())),
    }
}

pub(super) fn gist(input: &str, output: &str) -> Fingerprint {
    Fingerprint::of(words(input)).then(words(output))
}

/// Without case, spacing or closing punctuation.
fn words(text: &str) -> String {
    let kept = text.trim_end().trim_end_matches(['.', '!', '?']).nfkc();
    kept.filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}
