//! The readers, on real files.

mod built_in;
mod conversations;
#[cfg(all(feature = "csv", feature = "yaml"))]
mod files;
#[cfg(all(feature = "csv", feature = "yaml"))]
mod formats;
mod limits;
mod names;
#[cfg(all(feature = "csv", feature = "yaml"))]
mod other_tools;
#[cfg(all(feature = "csv", feature = "yaml"))]
mod own_types;
#[cfg(all(feature = "csv", feature = "yaml"))]
mod properties;
#[cfg(all(feature = "csv", feature = "yaml"))]
mod python;
#[cfg(all(feature = "csv", feature = "yaml"))]
mod shared_data;

use std::path::Path;

use serde::de::DeserializeOwned;

use super::{Columns, Request, RowInfo, Rows, Table, read};
use crate::fingerprint::Fingerprint;

struct Set<R> {
    infos: Vec<RowInfo>,
    table: Table<R>,
}

impl<R: 'static> Set<R> {
    fn rows(&self) -> Vec<&R> {
        (0..self.infos.len()).map(|index| self.table.row(index)).collect()
    }

    fn names(&self) -> Vec<&str> {
        self.infos.iter().map(|info| &*info.id).collect()
    }

    /// What a baseline holds of each row.
    fn identity(&self) -> Vec<(String, Fingerprint, Fingerprint)> {
        self.infos.iter().map(|info| (info.id.clone(), info.input, info.grading)).collect()
    }
}

fn request<'a>(root: &'a Path, file: &'static str, columns: Columns) -> Request<'a> {
    Request {
        rows: Rows::File(file),
        columns,
        root,
        declared_in: "src/lib.rs",
        only: None,
        keeps_text: false,
    }
}

fn open<R: DeserializeOwned + 'static>(request: &Request<'_>) -> Result<Set<R>, String> {
    read(request).map(|(infos, table)| Set { infos, table }).map_err(|error| error.to_string())
}

fn try_load<R: DeserializeOwned + 'static>(
    file: &'static str,
    content: impl AsRef<[u8]>,
    columns: Columns,
) -> Result<Set<R>, String> {
    let root = tempfile::tempdir().unwrap();
    std::fs::write(root.path().join(file), content).unwrap();
    open(&request(root.path(), file, columns))
}

#[track_caller]
fn load<R: DeserializeOwned + 'static>(file: &'static str, content: impl AsRef<[u8]>) -> Set<R> {
    match try_load(file, content, Columns::default()) {
        Ok(set) => set,
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn refusal<R: DeserializeOwned + 'static>(file: &'static str, content: impl AsRef<[u8]>) -> String {
    try_load::<R>(file, content, Columns::default()).err().expect("the set was accepted")
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
