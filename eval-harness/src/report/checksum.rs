//! The SHA-256 of a file, kept between runs: unoptimised, it takes longer than parsing the file.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::fingerprint::{Fingerprint, hexadecimal};
use crate::{files, text};

#[derive(Serialize, Deserialize)]
struct Checksum {
    /// Of the file's time and all of its content, so that neither an edit that keeps the time nor
    /// a file forged to collide is taken for the one that was hashed.
    of: Fingerprint,
    sha256: String,
}

/// As `sha256sum` prints it. `kept` is a folder for the results, which may be deleted at any time.
pub(super) fn sha256_of_file(path: &Path, kept: &Path) -> io::Result<String> {
    let kept = kept.join(text::file_stem(&path.to_string_lossy()));
    let known = fs::read(&kept).ok().and_then(|json| serde_json::from_slice(&json).ok());
    if let Some(Checksum { of, sha256 }) = known
        && of == read(path, |_| {})?
    {
        return Ok(sha256);
    }
    let mut digest = Sha256::new();
    let of = read(path, |piece| digest.update(piece))?;
    let checksum = Checksum { of, sha256: hexadecimal(&digest.finalize()) };
    let _ = files::overwrite(&kept, |out| Ok(serde_json::to_writer(out, &checksum)?));
    Ok(checksum.sha256)
}

/// Hands the file to `take` in pieces, since it need not fit in memory, and fingerprints it.
fn read(path: &Path, mut take: impl FnMut(&[u8])) -> io::Result<Fingerprint> {
    let file = File::open(path)?;
    let mut fingerprint = Fingerprint::of(format!("{:?}", file.metadata()?.modified()));
    let mut file = BufReader::with_capacity(1 << 16, file);
    loop {
        let piece = file.fill_buf()?;
        if piece.is_empty() {
            return Ok(fingerprint);
        }
        take(piece);
        fingerprint = fingerprint.then(piece);
        let length = piece.len();
        file.consume(length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_that_keeps_the_size_and_the_time_is_hashed_anew() {
        const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        let folder = tempfile::tempdir().unwrap();
        let (path, kept) = (folder.path().join("rows"), folder.path().join("kept"));
        let hashed = |content| {
            fs::write(&path, content).unwrap();
            let file = File::options().write(true).open(&path).unwrap();
            file.set_modified(std::time::UNIX_EPOCH).unwrap();
            sha256_of_file(&path, &kept).unwrap()
        };
        assert_ne!(hashed("abd"), ABC);
        assert_eq!([hashed("abc"), hashed("abc")], [ABC, ABC]);
        fs::write(&files::children(&kept).unwrap()[0], "{").unwrap();
        assert_eq!(hashed("abc"), ABC);
    }
}
