//! A set that is a folder, with a file or a subfolder to a row.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::meaning::{Field, Meaning};
use super::node::{Fields, Node, check_distinct};
use super::row_files::{Folder, media_type};
use super::source::file::{self, Format};
use super::source::{Layout, Wanted};
use super::{limits, spelling};
use crate::error::{Error, Result};

/// One row of a folder.
pub(super) struct Entry {
    pub(super) fields: Fields<'static>,
    /// The columns that stand for a folder, or for a file that is not text.
    by_path: Vec<String>,
    /// Where the row's paths start.
    pub(super) folder: Folder,
}

impl Entry {
    /// The built-in row would take the path of `expected/` or `expected.png` for the right answer.
    pub(super) fn check_paths(&self) -> std::result::Result<(), String> {
        let takes_path =
            |field| matches!(field, Field::Files | Field::HeldBackFiles | Field::Attachments);
        let wants_text =
            |column: &&String| Meaning::of(column).is_some_and(|it| !takes_path(it.field));
        match self.by_path.iter().find(wants_text) {
            Some(column) => Err(format!("column `{column}`: it must be a file of text")),
            None => Ok(()),
        }
    }
}

/// The names in the folder `path`, in order, without those that start with `.` or `_`.
pub(super) fn names(root: &Path, path: &str) -> Result<Vec<String>> {
    let names = Folder::names_in(&root.join(path));
    let mut names = names.map_err(|cause| file::unreadable(root, path, &cause))?;
    names.retain(|name| !name.starts_with(['.', '_']));
    Ok(names)
}

/// `name` without its extension.
fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub(super) fn path_of(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.trim_end_matches('/'))
}

/// Reads the row that is called `name` in the set's folder `set`.
pub(super) fn entry(root: &Path, set: &str, name: &str) -> Result<Entry> {
    let mut place = Place::new(root, set);
    let (id, mut fields) = if place.find(name)?.is_dir() {
        place = Place::new(root, &path_of(set, name));
        (name, place.columns()?)
    } else if is_row_file(name) {
        (stem(name), place.row_file(name)?)
    } else {
        let value = place.value(name)?;
        let column = match media_type(name).split_once('/') {
            _ if value.text().is_some() => "input",
            Some((kind @ ("image" | "audio"), _)) => kind,
            _ => "file",
        };
        (stem(name), vec![(column.into(), value)])
    };
    if !fields.iter().any(|(key, _)| spelling::same(key, "id")) {
        fields.push(("id".into(), Node::Text(id.to_owned().into())));
    }
    Ok(Entry { fields, by_path: place.by_path, folder: place.folder })
}

fn is_row_file(name: &str) -> bool {
    matches!(Format::of(name), Some(Format::Json | Format::JsonLines | Format::Yaml))
}

/// A folder that holds a row's files.
struct Place<'a> {
    root: &'a Path,
    /// From `root`.
    path: String,
    by_path: Vec<String>,
    folder: Folder,
}

impl<'a> Place<'a> {
    fn new(root: &'a Path, path: &str) -> Self {
        Self {
            root,
            path: path.to_owned(),
            by_path: Vec::new(),
            folder: Folder::new(root.join(path)),
        }
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(format_args!("{}: {cause}", self.path))
    }

    fn find(&self, name: &str) -> Result<PathBuf> {
        self.folder.find(name).map_err(|cause| self.error(cause))
    }

    /// The columns in `row.json` or `row.yaml`, and one for each other thing that it does not name.
    fn columns(&mut self) -> Result<Fields<'static>> {
        let is_the_row = |name: &String| stem(name) == "row" && is_row_file(name);
        let (row_files, mut others): (Vec<_>, Vec<_>) =
            names(self.root, &self.path)?.into_iter().partition(is_the_row);
        let mut fields = Vec::new();
        for name in row_files {
            fields.extend(self.row_file(&name)?);
        }
        others.retain(|name| {
            // A tag such as "files" must not take away the column that a folder is named for.
            let is_own_column = Meaning::of(stem(name)).is_some()
                && !fields.iter().any(|(key, _)| spelling::same(key, stem(name)))
                && stem(name) == name;
            is_own_column || !fields.iter().any(|(_, node)| names_path(node, name))
        });
        for name in others {
            let (column, value) = (stem(&name).to_owned(), self.value(&name)?);
            if value.text().is_none() {
                self.by_path.push(column.clone());
            }
            fields.push((column.into(), value));
        }
        check_distinct(&fields).map_err(|cause| self.error(cause))?;
        Ok(fields)
    }

    fn row_file(&self, name: &str) -> Result<Fields<'static>> {
        self.find(name)?;
        let path = path_of(&self.path, name);
        let wanted = Wanted { columns: &[], layout: Layout::OneRow };
        let mut rows = Vec::new();
        file::read(self.root, &path, wanted, &mut |line, fields| {
            rows.push((line, fields.map(|fields| Node::Map(fields).into_owned())));
            if rows.len() > 1 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        match (rows.pop(), rows.is_empty()) {
            (Some((_, Ok(Node::Map(fields)))), true) => Ok(fields),
            (Some((line, Err(cause))), _) => Err(Error::at(path, line, cause)),
            _ => Err(Error::new(format_args!("{path}: a file in a set's folder holds one row"))
                .help("for a file of several rows, give the set `file` in place of `folder`")),
        }
    }

    /// A text file gives its text. Anything else gives its path, in a form that no field of text
    /// takes, since the row's fingerprint would then miss its bytes.
    fn value(&mut self, name: &str) -> Result<Node<'static>> {
        let by_path = Node::Text(name.to_owned().into());
        if self.find(name)?.is_dir() {
            return Ok(Node::List(vec![by_path]));
        }
        let by_path = Node::Map(vec![("path".into(), by_path)]);
        let kind = media_type(name);
        if kind.starts_with("image/") || kind.starts_with("audio/") || kind == "application/pdf" {
            return Ok(by_path);
        }
        let path = path_of(&self.path, name);
        let bytes = file::bytes(self.root, &path)?;
        let text = match file::decode(&path, &bytes) {
            Ok(text) => text.replace("\r\n", "\n"),
            Err(error) if kind.starts_with("text/") => return Err(error),
            Err(_) => return Ok(by_path),
        };
        limits::check_row_size(text.len()).map_err(|cause| self.error(cause))?;
        // Editors end a file with a line break.
        let text = text.strip_suffix('\n').unwrap_or(&text);
        self.folder.note_text(name, text);
        Ok(Node::Cell(text.to_owned().into()))
    }
}

/// Whether `node` holds the path `name`, or one inside it.
fn names_path(node: &Node<'_>, name: &str) -> bool {
    match node {
        Node::List(items) => items.iter().any(|item| names_path(item, name)),
        Node::Map(fields) => fields.iter().any(|(_, node)| names_path(node, name)),
        _ => node
            .text()
            .is_some_and(|path| path.trim_start_matches("./").split('/').next() == Some(name)),
    }
}
