//! The field types by which a row brings files, and how it writes them.

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::file::File;
use super::folder::{Placed, relative};
use super::gather::{add, exists, files_at};
use crate::data::convert::parse_cell;
use crate::data::node::quoted;

/// The files that an attempt's workspace starts with. Their bytes are part of the row's input.
///
/// ```
/// use eval_harness::{HeldBackFiles, SeedFiles};
///
/// #[derive(serde::Deserialize)]
/// struct Task {
///     request: String,
///     project: SeedFiles,   // "tasks/leap-year"
///     tests: HeldBackFiles, // {"tests/years.rs": {"path": "hidden/years.rs"}}
/// }
/// ```
///
/// | A row writes | The workspace gets |
/// | --- | --- |
/// | `"tasks/a"`, a folder | all that is in it |
/// | `"notes/todo.md"`, a file | `todo.md` |
/// | `{"src/lib.rs": "fn a() {}"}` | that text at `src/lib.rs` |
/// | `{"src": {"path": "tasks/a"}}` | that file or folder at `src` |
/// | a list of these | all of them |
///
/// Paths follow the rules of [`File`]. A folder is taken without `.git` and without caches that
/// hold a `CACHEDIR.TAG`, such as Cargo's `target`. Two files for one place are an error. So is a
/// text that is also the path of a file: write `{"path": "..."}` or `{"text": "..."}` for it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SeedFiles(Placed);

impl SeedFiles {
    /// Each file, with its path in the workspace.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &File)> {
        self.0.iter().map(|(path, file)| (path.as_str(), file))
    }
}

/// Files for checking a workspace, such as tests, which the system never sees. They are written as
/// [`SeedFiles`] are, and their bytes are part of the row's grading.
///
/// The system is handed the row, so this type gives no way to read them. It is an error if one of
/// them is also among the seeds.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct HeldBackFiles {}

impl<'de> Deserialize<'de> for File {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let file = one(&written(deserializer)?).map_err(de::Error::custom)?;
        add(|files| files.named.push(file.clone()));
        Ok(file)
    }
}

impl<'de> Deserialize<'de> for SeedFiles {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let placed = several(&written(deserializer)?).map_err(de::Error::custom)?;
        add(|files| files.seed.extend(placed.iter().cloned()));
        Ok(Self(placed))
    }
}

impl<'de> Deserialize<'de> for HeldBackFiles {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let placed = several(&written(deserializer)?).map_err(de::Error::custom)?;
        add(|files| files.held_back.extend(placed));
        Ok(Self {})
    }
}

/// The value, with a cell that holds a list or an object opened.
fn written<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let cell = value.as_str().filter(|text| text.starts_with(['[', '{']));
    Ok(cell.and_then(|cell| parse_cell(cell).ok()).map_or(value, |inside| inside.to_json()))
}

/// The files of a path, of `{"path": ...}` or of `{"text": ...}`. A lone file has an empty path.
fn source(value: &Value) -> Result<Placed, String> {
    let only = value.as_object().filter(|keys| keys.len() == 1).and_then(|keys| keys.iter().next());
    match (value, only) {
        (Value::String(path), _) => files_at(path),
        (_, Some((key, Value::String(path)))) if key == "path" => files_at(path),
        (_, Some((key, Value::String(text)))) if key == "text" => {
            Ok(vec![(String::new(), File::inline(text))])
        }
        _ => Err(format!(
            r#"{} is no file: write a path in quotes, or {{"text": "..."}}"#,
            quoted(&value.to_string())
        )),
    }
}

fn one(value: &Value) -> Result<File, String> {
    match source(value)?.pop() {
        Some((inner, file)) if inner.is_empty() => Ok(file),
        _ => Err("this is a folder: name one file".into()),
    }
}

fn several(value: &Value) -> Result<Placed, String> {
    let mut placed = Vec::new();
    match value {
        Value::Null => {}
        Value::String(path) if path.trim().is_empty() => {}
        Value::Array(items) => {
            for item in items {
                placed.extend(several(item)?);
            }
        }
        Value::Object(places) => {
            for (place, content) in places {
                placed.extend(at(&relative(place)?, content)?);
            }
        }
        _ => {
            placed = source(value)?;
            match &mut placed[..] {
                [] => return Err(format!("the folder {value} holds no file")),
                [(inner, file)] if inner.is_empty() => {
                    inner.extend(file.name().rsplit('/').next());
                }
                _ => {}
            }
        }
    }
    Ok(placed)
}

/// The files that `content` puts at `place` in a workspace.
fn at(place: &str, content: &Value) -> Result<Placed, String> {
    let files = match content {
        Value::String(text) if !text.contains('\n') && exists(text) => {
            return Err(format!(
                r#"{content} could be a path or a file's text: write {{"path": {content}}} or {{"text": {content}}}"#
            ));
        }
        Value::String(text) => vec![(String::new(), File::inline(text))],
        _ => source(content)?,
    };
    let path =
        |inner: String| if inner.is_empty() { place.into() } else { format!("{place}/{inner}") };
    Ok(files.into_iter().map(|(inner, file)| (path(inner), file)).collect())
}
