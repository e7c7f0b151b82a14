//! The life of a workspace: made when it is first asked for, and gone when its attempt ends.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{fs, io};

use super::tree::{self, Placed};
use super::{changes, temporary};
use crate::calls::trace::Traced;
use crate::calls::{ATTEMPT_FOLDER, Caller};
use crate::data::RowFiles;
use crate::lock::locked;
use crate::record::{Cause, Changes, FileChange, Stage, WorkspaceUse};
use crate::run::process::Group;
use crate::score::Score;
use crate::text;

/// The same in every attempt, since a prompt may name it without its path.
const NAME: &str = "workspace";

#[derive(Default)]
pub(crate) struct Workspace(Mutex<State>);

/// What a workspace is made from, and where.
#[derive(Default)]
pub(in crate::run) struct Start {
    pub(in crate::run) files: Option<Arc<RowFiles>>,
    pub(in crate::run) origin: Origin,
    /// The attempt's folder, if another process must be able to find it.
    pub(in crate::run) folder: Option<PathBuf>,
    /// The run that keeps the workspace if the attempt does not pass.
    pub(in crate::run) run_folder: Option<PathBuf>,
}

#[derive(Default)]
pub(in crate::run) enum Origin {
    /// The system is about to run.
    #[default]
    New,
    /// The system ran earlier, and made these changes.
    Stored(Changes),
    /// What the system did is not known.
    Lost,
}

#[derive(Default)]
struct State {
    start: Start,
    /// Once it is made: the attempt's folder, which holds the workspace and the checks' copies.
    folder: Option<PathBuf>,
    group: Option<Group>,
    /// What the system left, noted before the scorer could add to it.
    as_scored: Option<Changes>,
    copies: u32,
    is_closed: bool,
}

impl Workspace {
    pub(in crate::run) fn prepare(&self, start: Start) {
        locked(&self.0).start = start;
    }

    /// Takes over what a process that has died left in the attempt's folder.
    pub(in crate::run) fn take_over(&self) {
        let mut state = locked(&self.0);
        state.folder = state.start.folder.clone().filter(|folder| folder.exists());
    }

    /// Gives it a path without making it, so that stored texts can name it.
    pub(in crate::run) fn choose_folder(&self, caller: &Caller) {
        // If there is no folder to be had, opening the workspace will say so.
        let _ = locked(&self.0).choose_folder(caller);
    }

    /// Its path. If it cannot be made, the attempt is `unknown` and nothing is at the path.
    pub(in crate::run) fn open(&self, caller: &Caller) -> PathBuf {
        let _harness_at_work = caller.trace().pause();
        locked(&self.0).open(caller).unwrap_or_else(|cause| {
            caller.unresolved(format_args!("the workspace cannot be made or read: {cause}"));
            Path::new(ATTEMPT_FOLDER).join(NAME)
        })
    }

    /// Makes the process of `command` end with the attempt.
    pub(in crate::run) fn admit(&self, caller: &Caller, command: &mut Command) {
        let mut state = locked(&self.0);
        if state.group.is_none() && !state.is_closed {
            let failed = |cause| caller.unresolved(format_args!("cannot start a process: {cause}"));
            state.group = Group::start().map_err(failed).ok();
        }
        state.group.iter().for_each(|group| group.admit(command));
    }

    pub(in crate::run) fn end_processes(&self) {
        locked(&self.0).group = None;
    }

    /// What the system has done to it.
    pub(in crate::run) fn changes(&self, caller: &Caller) -> io::Result<Changes> {
        let path = self.open(caller);
        let state = locked(&self.0);
        match &state.as_scored {
            Some(changes) => Ok(changes.clone()),
            None => changes::find(&path, state.seed(), &caller.paths()),
        }
    }

    pub(in crate::run) fn files(&self) -> Option<Arc<RowFiles>> {
        locked(&self.0).start.files.clone()
    }

    /// A copy that a check may change.
    pub(in crate::run) fn copy(&self, caller: &Caller) -> io::Result<PathBuf> {
        let path = self.open(caller);
        let _harness_at_work = caller.trace().pause();
        let mut state = locked(&self.0);
        if state.folder.is_none() {
            return Err(io::ErrorKind::NotFound.into());
        }
        state.copies += 1;
        let copy = path.with_file_name(format!("check-{}", state.copies)).join(NAME);
        tree::copy(&path, &copy).map(|()| copy)
    }

    /// Ends its processes and removes it, leaving no record.
    pub(in crate::run) fn discard(&self) {
        locked(&self.0).discard();
    }

    /// Ends its processes, tells `traced` what the attempt did, and removes it.
    pub(in crate::run) fn close(&self, caller: &Caller, traced: &mut Traced, is_pass: bool) {
        let mut state = locked(&self.0);
        state.group = None;
        match state.describe(caller, traced, is_pass) {
            Ok(used) => traced.workspace = used.map(Box::new),
            // The verdict stands, but it cannot be given again from the record.
            Err(cause) => {
                traced.log += &format!("the workspace cannot be read or kept: {cause}\n");
                caller.scrub(&mut traced.log);
                traced.workspace = Some(Box::default());
            }
        }
        state.discard();
    }
}

impl State {
    fn seed(&self) -> &Placed {
        self.start.files.as_ref().map_or(&[], |files| &files.seed)
    }

    fn open(&mut self, caller: &Caller) -> io::Result<PathBuf> {
        if self.is_closed {
            return Err(io::Error::other("the attempt is over"));
        }
        let path = match &self.folder {
            Some(folder) => folder.join(NAME),
            None => self.create(caller)?,
        };
        if caller.stage() == Stage::Scorer && self.as_scored.is_none() {
            self.as_scored = Some(changes::find(&path, self.seed(), &caller.paths())?);
        }
        Ok(path)
    }

    fn choose_folder(&mut self, caller: &Caller) -> io::Result<PathBuf> {
        let folder = self.start.folder.take().map_or_else(temporary::new_folder, Ok)?;
        caller.name_own_folder(&folder);
        Ok(self.start.folder.insert(folder).clone())
    }

    fn create(&mut self, caller: &Caller) -> io::Result<PathBuf> {
        let folder = self.choose_folder(caller)?;
        let path = folder.join(NAME);
        fs::create_dir_all(&path)?;
        self.folder = Some(folder);
        tree::add(&path, self.seed())?;
        match &self.start.origin {
            Origin::New => {}
            Origin::Stored(changes) => changes::apply(&path, changes, &caller.paths())?,
            Origin::Lost => {
                let reason = "the scorer reads the workspace, which the stored run does not hold\n\
                              run the case again: a run holds only changed text, up to 1 MiB, \
                              with no secret and no `.git`";
                caller.trace().overrule_for(Some(Cause::NoWorkspace), Score::unknown(reason));
            }
        }
        Ok(path)
    }

    fn describe(
        &mut self,
        caller: &Caller,
        traced: &Traced,
        is_pass: bool,
    ) -> io::Result<Option<WorkspaceUse>> {
        let Some(path) = self.folder.as_ref().map(|folder| folder.join(NAME)) else {
            return Ok(None);
        };
        if matches!(self.start.origin, Origin::Lost) {
            return Ok(None);
        }
        // A scorer can also find the workspace through a path in the output.
        let is_in_output =
            traced.output.as_ref().is_some_and(|it| it.get().contains(ATTEMPT_FOLDER));
        let was_read = self.as_scored.is_some() || is_in_output;
        let found = || changes::find(&path, self.seed(), &caller.paths());
        let mut changes = self.as_scored.clone().map_or_else(found, Ok)?;
        let read = was_read.then(|| changes::digest(&changes));
        let mut used = WorkspaceUse { read, ..WorkspaceUse::default() };
        let is_whole = scrub(caller, &mut changes);
        if !is_pass {
            used.diff = changes::diff(&changes, self.seed());
            caller.scrub(&mut used.diff);
        }
        used.changes = is_whole.then_some(changes);
        if let Some(run_folder) = &self.start.run_folder {
            let identity = caller.identity();
            let name = format!("{}-{}", text::file_stem(&identity.case), identity.index);
            let kept = run_folder.join("workspaces").join(name);
            tree::remove(&kept)?;
            if !is_pass {
                // Run folders are uploaded, and an application may have saved its key.
                tree::copy_redacted(&path, &kept, &|text| caller.redact(text))?;
                used.kept_at = Some(kept.display().to_string());
            }
        }
        Ok(Some(used))
    }

    fn discard(&mut self) {
        (self.is_closed, self.group) = (true, None);
        if let Some(folder) = self.folder.take() {
            // What is left goes when the run ends.
            let _ = tree::remove(&folder);
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.discard();
    }
}

/// Takes the secrets out of `changes`, and says whether they still give the same files.
fn scrub(caller: &Caller, changes: &mut Changes) -> bool {
    let mut is_whole = true;
    for (name, change) in changes {
        let mut shown = name.clone();
        caller.redact(&mut shown);
        is_whole &= shown == *name && !matches!(change, FileChange::Opaque(_));
        if let FileChange::Text { text, .. } = change {
            let before = text.clone();
            caller.redact(text);
            is_whole &= *text == before;
        }
    }
    is_whole
}
