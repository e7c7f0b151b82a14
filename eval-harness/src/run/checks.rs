//! Checks on what a system did to its [workspace](Attempt::workspace).
//!
//! ```
//! use eval_harness::prelude::*;
//!
//! fn is_solved(attempt: &Attempt) -> Score {
//!     held_back(
//!         command_succeeds(attempt, ["cargo", "test"]),
//!         only_changed(attempt, ["src", "Cargo.lock"]),
//!     )
//! }
//! ```
//!
//! Paths start at the workspace. Caches, which are `__pycache__` and folders that hold a
//! `CACHEDIR.TAG` as Cargo's `target` does, are never compared, copied or kept.

use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::attempt::{Attempt, PRINTED_LIMIT};
use super::process::Printed;
use super::workspace::{changes, tree};
use crate::record::FileChange;
use crate::score::{Score, held_back};
use crate::text;

/// How much of the end of what a failed command printed is its reason.
const REASON_BYTES: usize = 1500;

/// Passes if the workspace has a file or a folder at `path`.
pub fn file_exists(attempt: &Attempt, path: impl AsRef<Path>) -> Score {
    let path = path.as_ref();
    match inside(path) {
        Err(unknown) => *unknown,
        Ok(path) if attempt.workspace().join(&path).exists() => Score::pass(),
        Ok(_) => Score::fail(format_args!("there is no {}", path.display())),
    }
}

/// Gives the text of the file at `path` to `check`. Fails if there is no such file, or it is not text.
///
/// ```
/// use eval_harness::prelude::*;
///
/// let attempt = Attempt::detached();
/// std::fs::write(attempt.workspace().join("notes.md"), "Paris").unwrap();
/// assert!(file_matches(&attempt, "notes.md", |text| contains(text, "Paris")).is_pass());
/// ```
pub fn file_matches(
    attempt: &Attempt,
    path: impl AsRef<Path>,
    check: impl FnOnce(&str) -> Score,
) -> Score {
    let name = path.as_ref().display();
    let path = match inside(path.as_ref()) {
        Ok(path) => attempt.workspace().join(path),
        Err(unknown) => return *unknown,
    };
    if !path.is_file() {
        return Score::fail(format_args!("there is no file {name}"));
    }
    match std::fs::read(path).map(String::from_utf8) {
        Ok(Ok(text)) => check(&text),
        Ok(Err(_)) => Score::fail(format_args!("{name} is not UTF-8 text")),
        Err(cause) => Score::unknown(format_args!("cannot read {name}: {cause}")),
    }
}

/// Passes if no file was added, changed or removed but those at or under `paths`.
pub fn only_changed(attempt: &Attempt, paths: impl IntoIterator<Item: AsRef<Path>>) -> Score {
    no_change(attempt, paths, false)
}

/// Passes if no file at or under `paths` was added, changed or removed.
pub fn unchanged(attempt: &Attempt, paths: impl IntoIterator<Item: AsRef<Path>>) -> Score {
    no_change(attempt, paths, true)
}

/// Fails if a file has changed that is within `paths`, or that is not.
fn no_change(
    attempt: &Attempt,
    paths: impl IntoIterator<Item: AsRef<Path>>,
    within: bool,
) -> Score {
    let paths = paths.into_iter().map(|path| inside(path.as_ref()));
    let paths: Vec<_> = match paths.collect() {
        Ok(paths) => paths,
        Err(unknown) => return *unknown,
    };
    let all = match attempt.1.changes(&attempt.0) {
        Ok(all) => all,
        Err(cause) => return Score::unknown(format_args!("cannot read the workspace: {cause}")),
    };
    let mut forbidden = Vec::new();
    for (name, change) in changes::to_files(&all) {
        if paths.iter().any(|path| Path::new(name).starts_with(path)) == within {
            let verb = if *change == FileChange::Removed { "removed" } else { "wrote" };
            forbidden.push(format!("{verb} {name}"));
        }
    }
    if forbidden.is_empty() {
        return Score::pass();
    }
    Score::fail(format_args!("it {}", text::some_of(forbidden.iter(), 10)))
}

/// Passes if `command`, a program and its arguments, exits with status 0 in a copy of the workspace.
///
/// If the row has [held-back files](crate::HeldBackFiles), the command then runs in a second copy
/// that has them too, and a failure there is `not_earned`.
///
/// A command that takes nine tenths of the time that the scorer has left is ended and fails, since
/// the code that it tests may loop for ever. One that cannot be started is `unknown`.
pub fn command_succeeds(
    attempt: &Attempt,
    command: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Score {
    let words: Vec<_> = command.into_iter().collect();
    let words: Vec<&OsStr> = words.iter().map(AsRef::as_ref).collect();
    let _scoring = attempt.trace().as_scorer();
    let visible = succeeds_with(attempt, &words, &[]);
    match attempt.1.files().filter(|files| visible.is_pass() && !files.held_back.is_empty()) {
        Some(files) => held_back(visible, succeeds_with(attempt, &words, &files.held_back)),
        None => visible,
    }
}

fn succeeds_with(attempt: &Attempt, words: &[&OsStr], added: &tree::Placed) -> Score {
    let Some((program, arguments)) = words.split_first() else {
        return Score::unknown("the command to check with is empty");
    };
    let shown = words.join(OsStr::new(" ")).display().to_string();
    let run = || -> io::Result<_> {
        let copy = attempt.1.copy(&attempt.0)?;
        tree::add(&copy, added)?;
        let printed = Printed::gather(PRINTED_LIMIT)?;
        let mut command = attempt.command(program);
        command.args(arguments).current_dir(&copy).env("PWD", &copy);
        // Cargo's settings may name one folder for all builds, in which it would mix up the copies.
        command.env("CARGO_TARGET_DIR", copy.join("target"));
        command.stdout(printed.pipe()?).stderr(printed.pipe()?);
        let status = attempt.run_to_end(&mut command, &[], attempt.trace().time_left() / 10 * 9)?;
        let _ = tree::remove(&copy);
        Ok((status, printed.finish()))
    };
    let (ending, printed) = match run() {
        Err(cause) => return Score::unknown(attempt.cannot_run(&shown, &cause)),
        Ok((Some(status), _)) if status.success() => return Score::pass(),
        Ok((Some(status), printed)) => (format!("ended with {status}"), printed),
        Ok((None, printed)) => ("did not end in time".to_owned(), printed),
    };
    let mut printed = anstream::adapter::strip_str(&printed).to_string();
    // Before it is cut, which might leave half of a secret.
    attempt.0.scrub(&mut printed);
    let start = printed.ceil_char_boundary(printed.len().saturating_sub(REASON_BYTES));
    Score::fail(format!("`{shown}` {ending}\n{}", &printed[start..]).trim_end())
}

/// `path` without its `.` parts, or the verdict on a check that names a path outside the workspace.
fn inside(path: &Path) -> Result<PathBuf, Box<Score>> {
    let parts = || path.components().filter(|part| *part != Component::CurDir);
    if parts().all(|part| matches!(part, Component::Normal(_))) {
        return Ok(parts().collect());
    }
    let reason = format!("the path {} leaves the workspace: write it from there", path.display());
    Err(Box::new(Score::unknown(reason)))
}
