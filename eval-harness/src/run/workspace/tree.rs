//! Listing, copying and filling the folder of a workspace.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use crate::data::File;
use crate::files::is_cache;
use crate::sort::sort_by;

/// Any binary file has millions of shorter runs of text, and none can hold a secret.
const SHORTEST_TEXT: usize = 8;

pub(super) const GIT: &str = ".git";

/// Files, each under its path in a workspace.
pub(in crate::run) type Placed = [(String, File)];

/// A file, a link or an empty folder.
pub(super) struct Leaf {
    /// From the workspace, with `/` between its parts.
    pub(super) name: String,
    pub(super) path: PathBuf,
    pub(super) metadata: Metadata,
}

impl Leaf {
    pub(super) fn is_of_git(&self) -> bool {
        self.name.split('/').any(|part| part == GIT)
    }
}

/// All that is under `folder`, in order, but for caches. Links are not followed.
pub(super) fn leaves(folder: &Path) -> io::Result<Vec<Leaf>> {
    let mut leaves = Vec::new();
    // A system may remove its whole workspace.
    let mut folders = Vec::from_iter(folder.is_dir().then(|| (folder.to_owned(), String::new())));
    while let Some((folder, prefix)) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, metadata) = (entry.path(), entry.metadata()?);
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            if !metadata.is_dir() {
                leaves.push(Leaf { name, path, metadata });
            } else if is_cache(&path) {
                continue;
            } else if fs::read_dir(&path)?.next().is_some() {
                folders.push((path, name + "/"));
            } else {
                leaves.push(Leaf { name, path, metadata });
            }
        }
    }
    sort_by(&mut leaves, |a, b| a.name.cmp(&b.name));
    Ok(leaves)
}

/// Copies all but caches.
pub(in crate::run) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    copy_leaves(leaves(from)?, from, to, &|_| {})
}

/// Copies with `redact` applied to the text in each file. It leaves out what that cannot reach:
/// git's compressed files, and whatever has a secret in its path or its link.
pub(super) fn copy_redacted(
    from: &Path,
    to: &Path,
    redact: &dyn Fn(&mut String),
) -> io::Result<()> {
    let mut leaves = leaves(from)?;
    leaves.retain(|leaf| {
        let link = fs::read_link(&leaf.path).unwrap_or_default();
        let names = format!("{} {}", leaf.name, link.display());
        let mut redacted = names.clone();
        redact(&mut redacted);
        redacted == names && !leaf.is_of_git()
    });
    copy_leaves(leaves, from, to, redact)
}

fn copy_leaves(
    leaves: Vec<Leaf>,
    from: &Path,
    to: &Path,
    edit: &dyn Fn(&mut String),
) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for Leaf { path, metadata, .. } in leaves {
        let target = to.join(path.strip_prefix(from).map_err(io::Error::other)?);
        fs::create_dir_all(target.parent().unwrap_or(to))?;
        if metadata.is_dir() {
            fs::create_dir(&target)?;
        } else if metadata.is_symlink() {
            #[cfg(unix)]
            std::os::unix::fs::symlink(fs::read_link(&path)?, &target)?;
        } else if metadata.is_file() {
            let bytes = edited(&fs::read(&path)?, edit);
            write(&target, &bytes, is_executable(&metadata))?;
        }
    }
    Ok(())
}

/// A database or a log in another encoding has text between its other bytes.
fn edited(bytes: &[u8], edit: &dyn Fn(&mut String)) -> Vec<u8> {
    let mut edited = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        if chunk.valid().len() < SHORTEST_TEXT {
            edited.extend(chunk.valid().as_bytes());
        } else {
            let mut text = chunk.valid().to_owned();
            edit(&mut text);
            edited.extend(text.as_bytes());
        }
        edited.extend(chunk.invalid());
    }
    edited
}

/// Puts a row's `files` in `folder`, in place of whatever is in their way.
pub(in crate::run) fn add(folder: &Path, files: &Placed) -> io::Result<()> {
    for (name, file) in files {
        write(&clear_way(folder, name)?, &file.bytes()?, is_executable_file(file))?;
    }
    Ok(())
}

/// Frees the path `name` in `folder` and gives it real folders above it, so that writing to it
/// follows no link.
pub(super) fn clear_way(folder: &Path, name: &str) -> io::Result<PathBuf> {
    let mut path = folder.to_owned();
    for part in name.split('/') {
        if matches!(part, "" | "." | "..") {
            return Err(io::Error::other(format!("{name:?} is no path inside a workspace")));
        }
        if !path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            remove(&path)?;
            fs::create_dir(&path)?;
        }
        path.push(part);
    }
    remove(&path)?;
    Ok(path)
}

/// Removes whatever is at `path`, if anything is.
pub(in crate::run) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

pub(super) fn write(path: &Path, bytes: &[u8], is_executable: bool) -> io::Result<()> {
    fs::write(path, bytes)?;
    if is_executable {
        #[cfg(unix)]
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    }
    Ok(())
}

pub(super) fn is_executable_file(file: &File) -> bool {
    file.path().and_then(|path| path.metadata().ok()).is_some_and(|found| is_executable(&found))
}

#[cfg(unix)]
pub(super) fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
pub(super) fn is_executable(_: &Metadata) -> bool {
    false
}
