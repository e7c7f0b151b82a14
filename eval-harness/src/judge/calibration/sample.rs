//! Outputs that somebody has labelled pass or fail.

use std::collections::BTreeMap;

use std::path::Path;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::data::{self, Columns, Request, Rows};
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::judge::{Judge, Task, prompt};
use crate::record::Label;

#[derive(Clone, Deserialize)]
struct Written {
    #[serde(alias = "question")]
    input: String,
    output: String,
    label: Label,
    criterion: Option<String>,
    reference_answer: Option<String>,
    context: Option<Passages>,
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
    /// Of all that the judge is shown.
    pub(crate) text: Fingerprint,
    /// Of the words of the input and the output, by which a row is known again after light edits.
    pub(super) gist: Fingerprint,
}

impl Labelled {
    pub(super) fn label(&self) -> Label {
        self.written.label
    }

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
        let request =
            Request { rows: Rows::File(file), columns, root, declared_in: file, only: None };
        let (infos, table) = data::read::<Written>(&request)?;
        let (mut rows, mut errors, mut lines) = (Vec::new(), Vec::new(), BTreeMap::new());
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
            let gist = Fingerprint::of(words(&written.input)).then(words(&written.output));
            rows.push(Labelled { id: info.id, line, written, text, gist });
        }
        Error::all(errors.into_iter().take(20))?;
        Ok(Self { file, rows })
    }

    pub(super) fn labelled(&self, label: Label) -> usize {
        self.rows.iter().filter(|row| row.label() == label).count()
    }
}

/// Without case, spacing or closing punctuation.
fn words(text: &str) -> String {
    let kept = text.trim_end().trim_end_matches(['.', '!', '?']).nfkc();
    kept.filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}
