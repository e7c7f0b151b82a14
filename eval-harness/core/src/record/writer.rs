//! Appending to a run record.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Serialize;

use super::{AttemptLine, Checkout, Ended, Event, FILE_NAME, Header, Span};
use crate::error::{Error, Result};
use crate::lock::locked;

/// Writes each line with one call, unbuffered, so that a crash loses nothing that had ended and
/// several processes can share the file.
#[derive(Debug)]
pub struct Writer {
    path: PathBuf,
    /// The file and, unless other processes append to it too, its length.
    file: Mutex<(File, Option<u64>)>,
}

impl Writer {
    /// Starts a record in `folder`, in place of any that is there.
    pub fn create(folder: &Path, header: &Header, checkout: Option<Checkout>) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        File::create(&path).map_err(|cause| Error::io("write", &path, &cause))?;
        let writer = Self::open(folder, Some(0))?;
        writer.append(header)?;
        checkout.map_or(Ok(()), |checkout| writer.event(&Event::Checkout(checkout)))?;
        Ok(writer)
    }

    /// Opens a record that other processes append to.
    pub fn share(folder: &Path) -> Result<Self> {
        Self::open(folder, None)
    }

    fn open(folder: &Path, length: Option<u64>) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let file = File::options().append(true).open(&path);
        Ok(Self {
            file: Mutex::new((file.map_err(|cause| Error::io("write", &path, &cause))?, length)),
            path,
        })
    }

    /// Opens a record whose first `whole_lines` bytes are sound, dropping any half-written line.
    pub fn reopen(folder: &Path, whole_lines: u64) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let cut =
            File::options().write(true).open(&path).and_then(|file| file.set_len(whole_lines));
        cut.map_err(|cause| Error::io("write", &path, &cause))?;
        Self::open(folder, Some(whole_lines))
    }

    pub fn folder(&self) -> Option<&Path> {
        self.path.parent()
    }

    pub fn attempt(&self, line: AttemptLine) -> Result<Ended> {
        let span = self.append(&line)?;
        Ok(Ended::new(line, span))
    }

    pub fn event(&self, event: &Event) -> Result<()> {
        self.append(event).map(drop)
    }

    fn append(&self, value: &impl Serialize) -> Result<Span> {
        let write = || -> io::Result<Span> {
            let mut line = Vec::with_capacity(512);
            serde_json::to_writer(&mut line, value)?;
            line.push(b'\n');
            let (file, length) = &mut *locked(&self.file);
            file.write_all(&line)?;
            let end = match length {
                Some(length) => {
                    *length += line.len() as u64;
                    *length
                }
                None => file.stream_position()?,
            };
            Ok(Span { start: end - line.len() as u64, length: line.len() as u32 })
        };
        write().map_err(|cause| Error::io("write", &self.path, &cause))
    }
}
