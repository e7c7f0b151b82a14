//! `outputs.jsonl`: the accepted output of each case, shown as "before". No verdict rests on it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::error::Result;
use crate::json_lines::JsonLines;
use crate::{files, text};

const VERSION: u32 = 1;
/// Longer outputs are shortened, to keep the file fit for version control.
const OUTPUT_LIMIT: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Outputs(BTreeMap<String, String>);

#[derive(Deserialize)]
struct Line {
    version: Option<u32>,
    case: Option<String>,
    output: Option<String>,
}

impl Outputs {
    pub(crate) fn path(baseline_folder: &Path) -> PathBuf {
        baseline_folder.join("outputs.jsonl")
    }

    /// Lines that are not outputs, such as conflict markers, are passed over: the next accept
    /// writes the file anew.
    pub(crate) fn read(baseline_folder: &Path) -> Result<Self> {
        let path = Self::path(baseline_folder);

        let mut outputs = BTreeMap::new();
        for line in JsonLines::if_present(&path)? {
            match line?.parse() {
                Ok(Line { version: Some(version), .. }) => {
                    files::check_version(&path, version, VERSION)?
                }
                Ok(Line { case: Some(case), output: Some(output), .. }) => {
                    outputs.insert(case, output);
                }
                _ => {}
            }
        }
        Ok(Self(outputs))
    }

    pub(crate) fn get(&self, case: &str) -> Option<&str> {
        self.0.get(case).map(String::as_str)
    }

    /// The output, unless it may have been shortened.
    pub(crate) fn whole(&self, case: &str) -> Option<&str> {
        self.get(case).filter(|output| output.len() < OUTPUT_LIMIT / 2 || !output.ends_with('…'))
    }

    pub(crate) fn insert(&mut self, case: &str, output: &str) {
        self.0.insert(case.to_owned(), text::shorten(output, OUTPUT_LIMIT).into_owned());
    }

    /// Puts back an output that [`Self::remove`] gave, and that is short enough already.
    pub(crate) fn restore(&mut self, case: &str, output: String) {
        self.0.insert(case.to_owned(), output);
    }

    pub(crate) fn remove(&mut self, case: &str) -> Option<String> {
        self.0.remove(case)
    }

    /// Blank lines keep changes to neighbouring cases from conflicting.
    pub(crate) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{{\"version\": {VERSION}}}\n")?;
        for (case, output) in &self.0 {
            let (case, output) = (serde_json::to_string(case)?, serde_json::to_string(output)?);
            writeln!(out, "{{\"case\": {case}, \"output\": {output}}}\n")?;
        }
        Ok(())
    }
}
