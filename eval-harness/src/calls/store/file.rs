//! A case's file: reading it after kills and merges, and appending to it beside other processes.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;

use super::line::{Entry, Line};
use crate::error::{Error, Result};
use crate::files::{self, Versioned};
use crate::json_lines::JsonLines;

const VERSION: u32 = 2;
pub(super) const HEADER: &[u8] = b"{\"version\":2}\n";

/// The recordings of a file, in order. A later one replaces an earlier one with its key.
pub(super) struct CaseFile {
    pub(super) path: PathBuf,
    pub(super) entries: Vec<Entry>,
    /// The line of the first merge conflict. Both sides of each are read.
    pub(super) conflict: Option<usize>,
}

impl CaseFile {
    /// Reads the recordings of `attempt`, or all. `None` if there is no such file.
    pub(super) fn read(path: &Path, attempt: Option<u32>) -> Result<Option<Self>> {
        let _lock = match File::open(path).and_then(|file| file.lock_shared().map(|()| file)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            locked => locked.map_err(|cause| Error::io("read", path, &cause))?,
        };
        let mut file = Self { path: path.to_owned(), entries: Vec::new(), conflict: None };
        let mut in_ancestor = false;
        for line in JsonLines::if_present(path)? {
            let line = line?;
            if let Some(marker @ (b"<<<<<<<" | b"|||||||" | b"=======" | b">>>>>>>")) =
                line.bytes.first_chunk::<7>()
            {
                in_ancestor = marker == b"|||||||";
                file.conflict.get_or_insert(line.number);
                continue;
            }
            let own = Line::attempt_of(&line.bytes);
            if in_ancestor || attempt.zip(own).is_some_and(|(wanted, own)| wanted != own) {
                continue;
            }
            if own.is_none()
                && let Ok(Versioned { version }) = line.parse()
            {
                files::check_version_at(path, line.number, version, VERSION)?;
                continue;
            }
            match Line::with_long_reply(&line.bytes).map_or_else(|| line.parse(), Ok) {
                Ok(read) => file.entries.push(read.into_entry()),
                // A kill has cut the last line short.
                Err(_) if !line.bytes.ends_with(b"\n") && !is_json(&line.bytes) => {}
                Err(cause) => return Err(damaged(path, line.number, files::json_cause(&cause))),
            }
        }
        Ok(Some(file))
    }
}

/// Adds `line` to the file at `path`, and waits until it is on disk.
pub(super) fn append(path: &Path, line: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = open_alone(path)?;
    end_last_line(&mut file)?;
    if file.seek(SeekFrom::End(0))? == 0 {
        file.write_all(HEADER)?;
    }
    file.write_all(line)?;
    file.unlock()?;
    file.sync_data()
}

/// Removes the lines of `attempts`, while other processes may be appending.
pub(super) fn remove_attempts(path: &Path, attempts: &[u32]) -> Result<()> {
    let mut bytes = Vec::new();
    let read = open_alone(path).and_then(|mut file| file.read_to_end(&mut bytes).map(|_| file));
    let _lock = read.map_err(|cause| Error::io("read", path, &cause))?;
    let stays = |line: &&[u8]| Line::attempt_of(line).is_none_or(|it| !attempts.contains(&it));
    let kept: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').filter(stays).collect();
    files::replace(path, |out| out.write_all(&kept.concat()))
}

fn open_alone(path: &Path) -> io::Result<File> {
    loop {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        // Whoever had the lock may have put a shorter file in its place.
        if file.metadata()?.len() == fs::metadata(path)?.len() {
            return Ok(file);
        }
    }
}

/// Removes a last line that a kill cut short, or ends one that an editor left with no line break.
fn end_last_line(file: &mut File) -> io::Result<()> {
    let mut bytes = Vec::new();
    let length = file.metadata()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(1)))?;
    file.read_to_end(&mut bytes)?;
    if bytes.is_empty() || bytes == b"\n" {
        return Ok(());
    }
    bytes.clear();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    let start = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
    if is_json(&bytes[start..]) { file.write_all(b"\n") } else { file.set_len(start as u64) }
}

fn is_json(bytes: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(bytes).is_ok()
}

pub(super) fn damaged(path: &Path, line: usize, cause: impl Display) -> Error {
    Error::at(path.display(), line, format_args!("this recording is damaged: {cause}"))
        .help("restore it, or delete it and run with --live")
}
