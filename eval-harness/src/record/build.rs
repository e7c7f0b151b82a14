//! Telling which build made a run.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Build {
    pub(crate) binary: Fingerprint,
    pub(crate) checkout: Option<Checkout>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Checkout {
    pub(crate) commit: String,
    /// Whether a tracked file differs from the commit, or a Rust file is untracked.
    pub(crate) dirty: bool,
}

impl Build {
    /// The same binary, or the same commit with nothing changed, as on two CI machines.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.binary == other.binary
            || self.checkout.as_ref().is_some_and(|checkout| !checkout.dirty)
                && self.checkout == other.checkout
    }

    /// Tells this binary from others without reading all of it: by its size and its headers, where
    /// linkers put a digest of the content. Where one has not, its time stands in, in the whole
    /// seconds that archives keep.
    pub(crate) fn this_binary() -> Result<Fingerprint> {
        const ELF_BUILD_ID: &[u8] = b"\x03\0\0\0GNU\0";
        const HEADERS: u64 = 8192;
        let read = || -> io::Result<Fingerprint> {
            let binary = File::open(std::env::current_exe()?)?;
            let metadata = binary.metadata()?;
            let mut headers = Vec::new();
            binary.take(HEADERS).read_to_end(&mut headers)?;
            let has_digest = headers.windows(ELF_BUILD_ID.len()).any(|note| note == ELF_BUILD_ID);
            let time = if has_digest { UNIX_EPOCH } else { metadata.modified()? };
            let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
            Ok(Fingerprint::of(headers)
                .then(metadata.len().to_le_bytes())
                .then(seconds.to_le_bytes()))
        };
        read().map_err(|cause| Error::io("read", Path::new("the test binary"), &cause))
    }
}

impl Checkout {
    /// `None` unless git tracks the package in `folder`, and has a commit.
    pub(crate) fn of(folder: &Path) -> Option<Self> {
        let git = |arguments: &str| {
            let mut git = Command::new("git");
            git.arg("--no-optional-locks").args(arguments.split(' ')).current_dir(folder);
            git.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())
        };
        git("ls-files --error-unmatch Cargo.toml")?;
        let status = git("status --porcelain=v2 --branch --untracked-files=all --no-ahead-behind")?;
        let status = String::from_utf8_lossy(&status.stdout);
        let commit = status.lines().find_map(|line| line.strip_prefix("# branch.oid "))?;
        // Other untracked files, such as downloaded shards, are no part of a build.
        let is_source = |line: &str| line.trim_end_matches('"').ends_with(".rs");
        let dirty = status
            .lines()
            .any(|line| !line.starts_with(['#', '?']) || line.starts_with('?') && is_source(line));
        (commit != "(initial)").then(|| Self { commit: commit.to_owned(), dirty })
    }
}
