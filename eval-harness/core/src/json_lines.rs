//! Reading the JSON Lines files that the harness writes, a line at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

pub struct JsonLines {
    path: PathBuf,
    file: BufReader<File>,
    lines_read: usize,
    bytes_read: u64,
}

/// A line that is not blank.
pub struct Line {
    /// From 1.
    pub number: usize,
    /// Where it starts in its file.
    pub start: u64,
    /// With its line break, unless it is the last and has none.
    pub bytes: Vec<u8>,
}

impl JsonLines {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = BufReader::with_capacity(1 << 16, File::open(path)?);
        Ok(Self { path: path.to_owned(), file, lines_read: 0, bytes_read: 0 })
    }

    /// The lines of `path`, or none if there is no such file.
    pub fn if_present(path: &Path) -> Result<impl Iterator<Item = Result<Line>> + use<>> {
        let lines = match Self::open(path) {
            Ok(lines) => Some(lines),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(Error::io("read", path, &cause)),
        };
        Ok(lines.into_iter().flatten())
    }
}

impl Iterator for JsonLines {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (start, mut bytes) = (self.bytes_read, Vec::new());
            match self.file.read_until(b'\n', &mut bytes) {
                Ok(0) => return None,
                Ok(length) => self.bytes_read += length as u64,
                Err(cause) => return Some(Err(Error::io("read", &self.path, &cause))),
            }
            self.lines_read += 1;
            if !bytes.trim_ascii().is_empty() {
                return Some(Ok(Line { number: self.lines_read, start, bytes }));
            }
        }
    }
}

impl Line {
    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        let json = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        serde_json::from_slice(json)
    }
}
