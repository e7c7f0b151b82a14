//! What many cases' requests have in common, such as a system prompt or a list of tools.
//!
//! Each is a file that is named after its content, so that two branches never write one differently.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::error::Result;
use crate::files;
use crate::fingerprint::Fingerprint;
use crate::sort::{distinct, in_key_order, sort_by_key};

/// Anything shorter is not worth a file.
const SHORTEST: usize = 200;
/// There may be a shared file for this many cases, and a few in any suite.
const CASES_TO_A_FILE: usize = 8;
const FEWEST_FILES: usize = 4;

pub(super) type SharedValues = Vec<(Fingerprint, Value)>;

pub(super) fn path(store: &Path, id: Fingerprint) -> PathBuf {
    store.join("shared").join(format!("{id}.json"))
}

/// The values that have a file in `store`.
pub(super) fn list(store: &Path) -> Result<Vec<Fingerprint>> {
    let id = |path: &PathBuf| path.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok();
    Ok(files::children(&store.join("shared"))?.iter().filter_map(id).collect())
}

/// `None` if a merge has removed the file or written into it. No replay needs it.
pub(super) fn read(store: &Path, id: Fingerprint) -> Option<Value> {
    let text = std::fs::read_to_string(path(store, id)).ok()?;
    let mut file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    let mut value = match file.get("lines").and_then(Value::as_array) {
        Some(lines) => lines.iter().filter_map(Value::as_str).collect::<String>().into(),
        None => file.get_mut("value")?.take(),
    };
    crate::fingerprint::sort_keys(&mut value);
    Some(value).filter(|value| id_of(value) == id)
}

pub(super) fn write(value: &Value, out: &mut dyn io::Write) -> io::Result<()> {
    let file = match value {
        Value::String(text) => json!({"lines": text.split_inclusive('\n').collect::<Vec<_>>()}),
        _ => json!({"value": value}),
    };
    serde_json::to_writer_pretty(&mut *out, &file)?;
    out.write_all(b"\n")
}

fn id_of(value: &Value) -> Fingerprint {
    Fingerprint::of(value.to_string())
}

/// The long values in the requests of each case, from which to choose those to share.
#[derive(Default)]
pub(super) struct Census {
    cases: Vec<Candidates>,
}

#[derive(Default)]
struct Candidates {
    texts: BTreeSet<String>,
    /// As JSON, the settings of a request that are lists or objects.
    settings: BTreeSet<String>,
}

impl Census {
    pub(super) fn begin_case(&mut self) {
        self.cases.push(Candidates::default());
    }

    /// Counts what `request` adds to the one before it.
    pub(super) fn add(&mut self, request: &Value, before: &Value) {
        let Some(case) = self.cases.last_mut() else { return };
        case.add_texts(request, before);
        for (name, field) in request["body"].as_object().into_iter().flatten() {
            let is_conversation = field[0].get("role").is_some();
            let is_nested = field.is_array() || field.is_object();
            if is_nested && !is_conversation && *field != before["body"][name] {
                case.settings.insert(field.to_string());
            }
        }
    }

    /// The values whose sharing saves the most.
    pub(super) fn choose(&self) -> SharedValues {
        let sentences = count(
            self.cases
                .iter()
                .map(|case| distinct(case.texts.iter().flat_map(|text| sentences(text)))),
        );
        let candidates = count(self.cases.iter().map(|case| {
            let runs = case.texts.iter().flat_map(|text| common_runs(text, &sentences));
            let texts = runs.chain(case.texts.iter().map(String::as_str)).map(|text| (text, true));
            distinct(texts.chain(case.settings.iter().map(|json| (&**json, false))))
        }));
        let mut candidates = in_key_order(candidates);
        candidates.retain(|((text, _), cases)| *cases > 1 && text.len() >= SHORTEST);
        sort_by_key(&mut candidates, |((text, _), cases)| {
            std::cmp::Reverse(text.len() * (cases - 1))
        });
        let mut chosen: Vec<(&str, bool)> = Vec::new();
        for ((text, is_text), _) in candidates {
            if chosen.len() >= FEWEST_FILES.max(self.cases.len() / CASES_TO_A_FILE) {
                break;
            }
            let repeats = |other: &(&str, bool)| {
                is_text && other.1 && (text.contains(other.0) || other.0.contains(text))
            };
            if !chosen.iter().any(repeats) {
                chosen.push((text, is_text));
            }
        }
        let value = |(text, is_text): (&str, bool)| {
            if is_text { Some(Value::from(text)) } else { serde_json::from_str(text).ok() }
        };
        in_key_order(chosen.into_iter().filter_map(value).map(|value| (id_of(&value), value)))
    }
}

impl Candidates {
    fn add_texts(&mut self, value: &Value, before: &Value) {
        match value {
            _ if value == before => {}
            Value::String(text) if text.len() < SHORTEST => {}
            // A prompt that grows with each turn is counted as it began.
            Value::String(text) if before.as_str().is_some_and(|old| grew(old, text)) => {}
            Value::String(text) => _ = self.texts.insert(text.clone()),
            Value::Array(items) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| self.add_texts(item, &before[index]));
            }
            Value::Object(fields) => {
                fields.iter().for_each(|(name, field)| self.add_texts(field, &before[name]));
            }
            _ => {}
        }
    }
}

fn grew(old: &str, new: &str) -> bool {
    old.len() >= SHORTEST && new.starts_with(old)
}

/// How many of `cases` have each item.
fn count<T: Eq + Hash>(cases: impl Iterator<Item = Vec<T>>) -> HashMap<T, usize> {
    let mut counts = HashMap::new();
    cases.flatten().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(['\n', '.'])
}

/// The stretches of `text` that many cases have, such as a template's words around each row's.
fn common_runs<'a>(text: &'a str, counts: &HashMap<&str, usize>) -> Vec<&'a str> {
    // Every case has some short sentence, such as an empty line.
    let long = sentences(text).filter(|sentence| sentence.len() >= 30);
    let most = long.map(|sentence| counts[sentence]).max().unwrap_or(0);
    let (mut runs, mut start, mut end) = (Vec::new(), 0, 0);
    for sentence in sentences(text) {
        if 2 * counts[sentence] <= most {
            runs.push(&text[start..end]);
            start = end + sentence.len();
        }
        end += sentence.len();
    }
    runs.push(&text[start..]);
    runs
}
