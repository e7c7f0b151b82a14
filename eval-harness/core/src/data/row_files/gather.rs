//! Collecting the files of the row that is being read.
//!
//! serde gives a field no context, and hides it from the deserializer under `flatten`. So the
//! field types find the set's folder, and leave their files, in the state of the reading thread.

use std::cell::RefCell;
use std::collections::HashSet;

use super::file::File;
use super::folder::{Folder, Placed};
use crate::data::node::{quoted, with_field};
use crate::fingerprint::Fingerprint;
use crate::sort::sort_by;

/// The files of one row, whatever its type.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RowFiles {
    /// What a workspace starts with, by path. Paths are relative, have `/` between their parts,
    /// stay inside the workspace and do not clash.
    pub seed: Placed,
    /// The same for the files that are added once the system is done. They may replace seeds.
    pub held_back: Placed,
    /// Files that the system is handed, such as images.
    pub(super) named: Vec<File>,
}

struct State {
    folder: Folder,
    files: RowFiles,
}

thread_local!(static STATE: RefCell<Option<State>> = const { RefCell::new(None) });

/// While it lives, the paths in rows start at its folder.
pub(in crate::data) struct Gathering(Option<State>);

impl Gathering {
    pub(in crate::data) fn start(folder: Folder) -> Self {
        Self(STATE.replace(Some(State { folder, files: RowFiles::default() })))
    }

    /// The files that were read since the last [`forget`].
    pub(in crate::data) fn take(&self) -> Result<Option<Box<RowFiles>>, String> {
        let files = STATE.with_borrow_mut(|state| {
            let files = &mut state.as_mut()?.files;
            let count = files.seed.len() + files.held_back.len() + files.named.len();
            (count > 0).then(|| Box::new(std::mem::take(files)))
        });
        files.map(|mut files| files.check().map(|()| files)).transpose()
    }
}

impl Drop for Gathering {
    fn drop(&mut self) {
        STATE.set(self.0.take());
    }
}

/// Starts a row anew.
pub(in crate::data) fn forget() {
    add(|files| *files = RowFiles::default());
}

pub(super) fn add(change: impl FnOnce(&mut RowFiles)) {
    STATE.with_borrow_mut(|state| state.as_mut().map(|state| change(&mut state.files)));
}

pub(super) fn files_at(path: &str) -> Result<Placed, String> {
    STATE.with_borrow_mut(|state| match state {
        Some(state) => state.folder.files(path),
        None => Err(format!("the path {} can be read only in the row of a set", quoted(path))),
    })
}

pub(super) fn exists(path: &str) -> bool {
    STATE.with_borrow(|state| state.as_ref().is_some_and(|state| state.folder.find(path).is_ok()))
}

impl RowFiles {
    /// Adds the files to a row's fingerprints of its input and of its grading.
    pub(in crate::data) fn add_to(&self, input: &mut Fingerprint, grading: &mut Fingerprint) {
        let with_all = |all: Fingerprint, files: &Placed| {
            files.iter().fold(all, |all, (path, file)| with_field(all, path, file.fingerprint()))
        };
        *input = with_all(*input, &self.seed);
        *grading = with_all(*grading, &self.held_back);
        for file in &self.named {
            *input = with_field(*input, &format!("/{}", file.name()), file.fingerprint());
        }
    }

    fn check(&mut self) -> Result<(), String> {
        for files in [&mut self.seed, &mut self.held_back] {
            sort_by(files, |(a, _), (b, _)| a.split('/').cmp(b.split('/')));
            for pair in files.windows(2) {
                let (first, next) = (&pair[0].0, &pair[1].0);
                if next
                    .strip_prefix(first)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                {
                    return Err(format!(
                        "two things would be at {} in the workspace",
                        quoted(first)
                    ));
                }
            }
        }
        let shown = self.seed.iter().map(|(_, file)| file).chain(&self.named);
        let shown: HashSet<_> = shown.filter_map(File::path).collect();
        let is_shown = |file: &&File| file.path().is_some_and(|path| shown.contains(path));
        match self.held_back.iter().map(|(_, file)| file).find(is_shown) {
            None => Ok(()),
            Some(file) => Err(format!(
                "{} is held back, and also given to the system: keep the two in separate folders",
                quoted(file.name())
            )),
        }
    }
}
