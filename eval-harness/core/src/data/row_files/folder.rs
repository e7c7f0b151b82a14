//! The folder that a row's paths start at, and cannot leave.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::file::File;
use crate::data::limits;
use crate::data::node::quoted;
use crate::sort::sort;

/// Files, each under a relative path with `/` between its parts.
pub(super) type Placed = Vec<(String, File)>;

pub(in crate::data) struct Folder {
    path: PathBuf,
    /// What each path gave, since many rows may name it.
    known: HashMap<String, Placed>,
    /// The files whose text stands in the row as a column, by that text. A field that wants such
    /// a file is given the text, since only the field's type tells which of the two is wanted.
    texts: HashMap<String, String>,
}

/// `path` without empty parts and `.`, if it stays inside the folder that it starts at.
pub(super) fn relative(path: &str) -> Result<String, String> {
    let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    // The same set must be safe on Windows, where these make a drive or a separator.
    let has_drive = parts.iter().any(|part| part.as_bytes().get(1) == Some(&b':'));
    let cause = if path.contains("://") {
        "is an address: save the file beside the set, and give its path"
    } else if path.starts_with('/') || has_drive || parts.contains(&"..") {
        "leaves its folder: write a path from that folder, without `..`"
    } else if path.contains('\\') {
        "has a backslash: write `/` between its parts"
    } else if parts.is_empty() {
        "names nothing inside its folder"
    } else {
        return Ok(parts.join("/"));
    };
    Err(format!("the path {} {cause}", quoted(path)))
}

fn unreadable(path: &str, cause: &io::Error) -> String {
    format!("cannot read {}: {cause}", quoted(path))
}

impl Folder {
    pub(in crate::data) fn new(path: PathBuf) -> Self {
        Self { path, known: HashMap::new(), texts: HashMap::new() }
    }

    /// The names in a folder, in order, without what git and file managers leave there.
    pub(in crate::data) fn names_in(folder: &Path) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in std::fs::read_dir(folder)? {
            let not_text = |name| io::Error::other(format!("the name {name:?} in it is not UTF-8"));
            names.push(entry?.file_name().into_string().map_err(not_text)?);
        }
        names.retain(|name| !matches!(&**name, ".git" | ".DS_Store" | "Thumbs.db" | "desktop.ini"));
        sort(&mut names);
        Ok(names)
    }

    /// Where the plain file or the folder at `path` really is.
    pub(in crate::data) fn find(&self, path: &str) -> Result<PathBuf, String> {
        let missing =
            |cause| format!("{}; paths start at {}", unreadable(path, &cause), self.path.display());
        let own = self.path.canonicalize().map_err(missing)?;
        let found = own.join(relative(path)?).canonicalize().map_err(missing)?;
        if !found.starts_with(&own) || found == own {
            let cause = "leaves its folder through a symbolic link: copy the file in";
            return Err(format!("the path {} {cause}", quoted(path)));
        }
        // Reading a pipe or a device might never end.
        if !(found.is_file() || found.is_dir()) {
            return Err(format!("{} is neither a plain file nor a folder", quoted(path)));
        }
        Ok(found)
    }

    pub(in crate::data) fn note_text(&mut self, name: &str, text: &str) {
        self.texts.insert(text.into(), name.into());
    }

    /// The file at `path` under an empty path, or all files in the folder there.
    pub(super) fn files(&mut self, path: &str) -> Result<Placed, String> {
        let holder = self.texts.get(path).filter(|_| self.find(path).is_err());
        let path = relative(holder.map_or(path, String::as_str))?;
        if let Some(known) = self.known.get(&path) {
            return Ok(known.clone());
        }
        let mut files = Vec::new();
        self.collect(&path, path.len() + 1, &mut files)?;
        self.known.insert(path, files.clone());
        Ok(files)
    }

    /// Adds the files at `path`, each without the first `skipped` bytes of its path.
    fn collect(&self, path: &str, skipped: usize, files: &mut Placed) -> Result<(), String> {
        let found = self.find(path)?;
        let inner = path.get(skipped..).unwrap_or_default();
        let unreadable = |cause| unreadable(path, &cause);
        if found.is_file() {
            check_limits(path, found.metadata().map_err(unreadable)?.len(), files.len())?;
            files.push((inner.into(), File::on_disk(path, found).map_err(unreadable)?));
            return Ok(());
        }
        if !inner.is_empty() && self.path.join(path).is_symlink() {
            return Err(format!("{} is a link to a folder: copy the folder in", quoted(path)));
        }
        // Building or running tests in a seed folder is no edit of the row.
        if !inner.is_empty() && crate::files::is_cache(&found) {
            return Ok(());
        }
        for name in Self::names_in(&found).map_err(unreadable)? {
            self.collect(&format!("{path}/{name}"), skipped, files)?;
        }
        Ok(())
    }
}

fn check_limits(path: &str, bytes: u64, files_before: usize) -> Result<(), String> {
    let (most_bytes, most_files) = (limits::NAMED_FILE_BYTES, limits::FILES_IN_A_FOLDER);
    if bytes > most_bytes {
        return Err(format!("{} is over the limit of {} MiB", quoted(path), most_bytes >> 20));
    }
    if files_before >= most_files {
        return Err(format!(
            "{} is past the limit of {most_files} files in a folder",
            quoted(path)
        ));
    }
    Ok(())
}
