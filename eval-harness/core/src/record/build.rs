//! Telling which build made a run.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;

/// The mode that git gives one.
const SUBMODULE: &str = "160000";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Build {
    pub binary: Fingerprint,
    pub checkout: Option<Checkout>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkout {
    pub commit: String,
    /// Whether a tracked file differs from the commit, or a Rust file is untracked.
    pub(crate) dirty: bool,
    /// Of the tracked files as they are on disk, since a system may read any of them as it runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Fingerprint>,
}

impl Build {
    /// The same tracked files, and either the same binary or, as on two CI machines, the same
    /// commit with nothing changed.
    pub fn is_same(&self, other: &Self) -> bool {
        let content = |build: &Self| build.checkout.as_ref()?.content;
        let is_same_commit = self.checkout.as_ref().is_some_and(|checkout| !checkout.dirty)
            && self.checkout == other.checkout;
        is_same_commit || self.binary == other.binary && content(self) == content(other)
    }

    /// Tells this binary from others without reading all of it: by its size and its headers, where
    /// linkers put a digest of the content. Where one has not, its time stands in, in the whole
    /// seconds that archives keep.
    pub fn this_binary() -> Result<Fingerprint> {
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
    /// `None` unless git tracks the package in `folder`, and has a commit. Files at or under the
    /// paths `apart` are no part of its content.
    pub fn of(folder: &Path, apart: &[PathBuf]) -> Option<Self> {
        let status = || {
            git(
                folder,
                &[
                    "status",
                    "--porcelain=v2",
                    "--branch",
                    "--untracked-files=all",
                    "--no-ahead-behind",
                ],
            )
        };
        let (status, files) = std::thread::scope(|scope| {
            let files = scope.spawn(|| tracked_files(folder));
            Some((status()?, files.join().ok()??))
        })?;
        files.get("Cargo.toml")?;
        let commit = status.lines().find_map(|line| line.strip_prefix("# branch.oid "))?;
        // Other untracked files, such as downloaded shards, are no part of a build.
        let is_source = |line: &str| line.trim_end_matches('"').ends_with(".rs");
        let dirty = status
            .lines()
            .any(|line| !line.starts_with(['#', '?']) || line.starts_with('?') && is_source(line));
        let apart: Vec<_> =
            apart.iter().filter_map(|path| path.strip_prefix(folder).ok()).collect();
        let counts = |(path, _): &(String, String)| {
            !apart.iter().any(|apart| Path::new(path).starts_with(apart))
        };
        let content = Some(digest(files.into_iter().filter(counts)));
        (commit != "(initial)").then(|| Self { commit: commit.to_owned(), dirty, content })
    }
}

/// Every tracked file of the repository, by its path from `folder`, with git's hash of what it
/// holds now. So committing a file changes nothing here, and editing it does.
fn tracked_files(folder: &Path) -> Option<BTreeMap<String, String>> {
    const PATHS_IN_A_COMMAND: usize = 100;
    let listed = git(folder, &["ls-files", "-z", "-t", "--stage", "--modified", ":/"])?;
    let (mut files, mut edited) = (BTreeMap::new(), Vec::new());
    // As in `H 100644 HASH 0\tPATH`. An edited or deleted file is listed again, with `C`.
    for (about, path) in listed.split('\0').filter_map(|line| line.split_once('\t')) {
        let [tag, mode, hash, _] = about.split(' ').collect::<Vec<_>>()[..] else { return None };
        if mode == SUBMODULE && folder.join(path).join(".git").exists() {
            files.insert(path.to_owned(), digest(tracked_files(&folder.join(path))?).to_string());
        } else if tag != "C" {
            files.insert(path.to_owned(), hash.to_owned());
        } else if files.remove(path).is_some() && folder.join(path).is_file() {
            edited.push(path);
        }
    }
    for paths in edited.chunks(PATHS_IN_A_COMMAND) {
        let hashes = git(folder, &[&["hash-object", "--"], paths].concat())?;
        files.extend(
            paths.iter().zip(hashes.lines()).map(|(&path, hash)| (path.into(), hash.into())),
        );
    }
    Some(files)
}

fn digest(files: impl IntoIterator<Item = (String, String)>) -> Fingerprint {
    files
        .into_iter()
        .fold(Fingerprint::default(), |digest, (path, hash)| digest.then(path).then(hash))
}

fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.arg("--no-optional-locks").args(arguments).current_dir(folder).stdin(Stdio::null());
    let output = git.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}
