//! Writing files so that a crash, a full disk or a second run leaves them whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::{Builder, TempPath};

use crate::error::{Error, Result};
use crate::sort::sort;

/// Replaces `path` in one step with what `write` produces, creating its folder if need be.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    publish(draft(path, Box::new(write), File::sync_all)?, path)
}

/// As [`replace`], without waiting for the disk: for files that can be made again.
pub fn overwrite(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    publish(draft(path, Box::new(write), |_| Ok(()))?, path)
}

/// Changes to several files. None takes effect until all are on disk, so a full disk changes nothing.
#[derive(Default)]
pub struct Transaction {
    drafts: Vec<(TempPath, PathBuf)>,
    obsolete: Vec<PathBuf>,
}

impl Transaction {
    pub fn write(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.drafts.push((draft(path, Box::new(write), File::sync_all)?, path.to_owned()));
        Ok(())
    }

    /// Removes `path`, and the folders that this leaves empty.
    pub fn remove(&mut self, path: &Path) {
        self.obsolete.push(path.to_owned());
    }

    /// Puts the files in place, in the order in which they were written, and then removes.
    pub fn commit(self) -> Result<()> {
        self.drafts.into_iter().try_for_each(|(draft, path)| publish(draft, &path))?;
        for path in self.obsolete {
            fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, &cause))?;
            let _ = path.ancestors().skip(1).take(3).try_for_each(fs::remove_dir);
        }
        Ok(())
    }
}

/// Boxed, so that [`draft`] is compiled once.
type Content<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

/// The next content of `path`, in a file beside it that goes when it is dropped.
fn draft(path: &Path, write: Content<'_>, finish: fn(&File) -> io::Result<()>) -> Result<TempPath> {
    let fill = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Made as any other file is, since tempfile's own are for their owner alone.
        let made =
            Builder::new().prefix(".").suffix(".draft").make_in(folder, |at| File::create_new(at));
        let (file, draft) = made?.into_parts();
        let mut file = BufWriter::new(file);
        write(&mut file)?;
        finish(&file.into_inner()?)?;
        Ok(draft)
    };
    fill().map_err(|cause| Error::io("write", path, &cause))
}

fn publish(draft: TempPath, path: &Path) -> Result<()> {
    draft.persist(path).map_err(|cause| Error::io("write", path, &cause.error))
}

/// Clears away what killed processes left in `folder`. The caller holds the folder's lock.
pub fn remove_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.path().extension().is_some_and(|extension| extension == "draft") {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Waits for the lock that `path` stands for, and holds it until the file is dropped.
pub fn lock(path: &Path) -> Result<File> {
    let file = open_lock(path)?;
    file.lock().map_err(|cause| Error::io("lock", path, &cause))?;
    Ok(file)
}

/// Takes the lock that `path` stands for in the way of `take`, or gives `None` if it is held.
pub fn try_lock(
    path: &Path,
    take: fn(&File) -> std::result::Result<(), TryLockError>,
) -> Result<Option<File>> {
    let file = open_lock(path)?;
    match take(&file) {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(Error::io("lock", path, &cause)),
    }
}

/// Opens the file of a lock, creating it and its folder if need be.
pub fn open_lock(path: &Path) -> Result<File> {
    let open = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::options().create(true).write(true).truncate(false).open(path)
    };
    open().map_err(|cause| Error::io("write", path, &cause))
}

/// What is in `folder`, in order; nothing if it is no folder.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let list = || fs::read_dir(folder)?.map(|child| Ok(child?.path())).collect();
    let mut paths: Vec<_> = match list() {
        io::Result::Ok(paths) => paths,
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => Vec::new(),
        Err(cause) => return Err(Error::io("read", folder, &cause)),
    };
    sort(&mut paths);
    Ok(paths)
}

/// The bytes of `path`, or `None` if there is no such file.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io("read", path, &cause)),
    }
}

/// What every format of a stored file has, so that a newer one can be told from a damaged one.
#[derive(Serialize, Deserialize)]
pub struct Versioned {
    pub version: u32,
}

/// Refuses a stored file whose format is not the one that this release reads.
pub fn check_version(path: &Path, found: u32, known: u32) -> Result<()> {
    check_version_at(path, 1, found, known)
}

pub fn check_version_at(path: &Path, line: usize, found: u32, known: u32) -> Result<()> {
    if (1..=known).contains(&found) {
        return Ok(());
    }
    let error = Error::at(
        path.display(),
        line,
        format_args!("its format is version {found}, and this eval-harness reads version {known}"),
    );
    Err(error.help(if found > known {
        "a newer release wrote it: run `cargo update eval-harness`"
    } else {
        "no release wrote that version: restore the file"
    }))
}

/// What serde_json objects to, without the position that it appends.
pub fn json_cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
}

pub fn is_same_folder(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Cargo, pytest and many others tag the folders that they can make again.
pub fn is_cache(folder: &Path) -> bool {
    folder.ends_with("__pycache__") || folder.join("CACHEDIR.TAG").exists()
}
