//! How a workspace differs from the row's files: finding that, showing it, and doing it again.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use similar::TextDiff;

use super::tree::{self, GIT, Leaf, Placed};
use crate::calls::Paths;
use crate::data::File;
use crate::fingerprint::Fingerprint;
use crate::record::{Changes, FileChange};

/// How much changed text an attempt's record holds.
const TEXT_LIMIT: usize = 1 << 20;
/// A larger file is not read, and is known by its size.
const FILE_LIMIT: u64 = 256 << 20;
const DIFF_LIMIT: usize = 64 << 10;

pub(super) fn find(folder: &Path, seed: &Placed, paths: &Paths) -> io::Result<Changes> {
    let mut unseen: HashMap<_, _> = seed.iter().map(|(name, file)| (&**name, file)).collect();
    let (mut changes, mut room) = (Changes::new(), TEXT_LIMIT);
    for leaf in tree::leaves(folder)? {
        if leaf.is_of_git() {
            // git's own files differ from one run to the next, so they count as one that never does.
            changes.insert(GIT.to_owned(), FileChange::Opaque(Fingerprint::default()));
        } else if let Some(change) = change_of(&leaf, unseen.remove(&*leaf.name), paths)? {
            changes.insert(leaf.name, within(&mut room, change));
        }
    }
    changes.extend(unseen.into_keys().map(|name| (name.to_owned(), FileChange::Removed)));
    Ok(changes)
}

fn change_of(leaf: &Leaf, before: Option<&File>, paths: &Paths) -> io::Result<Option<FileChange>> {
    let Leaf { path, metadata, .. } = leaf;
    if metadata.is_dir() {
        return Ok(Some(FileChange::EmptyFolder));
    }
    if metadata.is_symlink() {
        let mut target = fs::read_link(path)?.to_string_lossy().into_owned();
        paths.hide(&mut target);
        return Ok(Some(FileChange::Opaque(Fingerprint::of(target))));
    }
    if !metadata.is_file() || metadata.len() > FILE_LIMIT {
        return Ok(Some(FileChange::Opaque(Fingerprint::of(metadata.len().to_le_bytes()))));
    }
    let (bytes, is_executable) = (fs::read(path)?, tree::is_executable(metadata));
    if let Some(before) = before
        && tree::is_executable_file(before) == is_executable
        && before.bytes()? == bytes
    {
        return Ok(None);
    }
    Ok(Some(match String::from_utf8(bytes) {
        Ok(mut text) => {
            paths.hide(&mut text);
            FileChange::Text { text, is_executable }
        }
        Err(not_text) => FileChange::Opaque(Fingerprint::of(not_text.as_bytes())),
    }))
}

/// Takes the text of `change` from `room`, or gives the text up if there is too little.
fn within(room: &mut usize, change: FileChange) -> FileChange {
    let FileChange::Text { text, .. } = &change else { return change };
    let Some(left) = room.checked_sub(text.len()) else {
        return FileChange::Opaque(Fingerprint::of(text));
    };
    *room = left;
    change
}

/// The changes that are to files, and are not git's.
pub(in crate::run) fn to_files(changes: &Changes) -> impl Iterator<Item = (&String, &FileChange)> {
    changes.iter().filter(|(name, change)| *name != GIT && **change != FileChange::EmptyFolder)
}

pub(super) fn digest(changes: &Changes) -> Fingerprint {
    Fingerprint::of(serde_json::to_vec(changes).unwrap_or_default())
}

/// Makes `changes` to a `folder` that holds the row's files.
pub(super) fn apply(folder: &Path, changes: &Changes, paths: &Paths) -> io::Result<()> {
    // Removals come first, since a file may stand where a folder was.
    for (name, _) in changes.iter().filter(|(_, change)| **change == FileChange::Removed) {
        let path = tree::clear_way(folder, name)?;
        // The folders that stayed are among the changes, or hold other files.
        for above in path.ancestors().skip(1).take_while(|above| *above != folder) {
            let _ = fs::remove_dir(above);
        }
    }
    for (name, change) in changes {
        match change {
            FileChange::Removed => {}
            FileChange::EmptyFolder => fs::create_dir(tree::clear_way(folder, name)?)?,
            FileChange::Text { text, is_executable } => {
                let mut text = text.clone();
                paths.reveal(&mut text);
                tree::write(&tree::clear_way(folder, name)?, text.as_bytes(), *is_executable)?;
            }
            FileChange::Opaque(_) => return Err(io::Error::other(format!("{name} was not kept"))),
        }
    }
    Ok(())
}

/// A unified diff, which names the files that it has no room for.
pub(super) fn diff(changes: &Changes, seed: &Placed) -> String {
    let seed: HashMap<_, _> = seed.iter().map(|(name, file)| (name, file)).collect();
    let mut diff = String::new();
    for (name, change) in to_files(changes) {
        let before = seed.get(name).map(|file| file.bytes().unwrap_or_default());
        let (verb, after) = match change {
            FileChange::Removed => ("removed", Some("")),
            FileChange::Text { text, .. } if before.is_some() => ("changed", Some(&**text)),
            FileChange::Text { text, .. } => ("added", Some(&**text)),
            _ => (if before.is_some() { "changed" } else { "added" }, None),
        };
        if diff.len() > 2 * DIFF_LIMIT {
            diff.push_str("and more files\n");
            break;
        }
        let _ = writeln!(diff, "{verb} {name}");
        let before = String::from_utf8(before.unwrap_or_default()).ok();
        if let Some((before, after)) = before.zip(after).filter(|_| diff.len() < DIFF_LIMIT) {
            let lines =
                TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&*before, after);
            let hunks = lines.unified_diff().to_string();
            let room = DIFF_LIMIT - diff.len();
            let _ = writeln!(diff, "{}", crate::text::shorten(hunks.trim_end_matches('\n'), room));
        }
    }
    diff
}
