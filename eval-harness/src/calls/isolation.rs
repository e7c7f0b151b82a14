//! What an attempt's calls need when it has a workspace, or a process of its own.

use std::path::Path;
use std::sync::Mutex;

use super::caller::Caller;
use super::handover::EarlierGoes;
use super::paths::{ATTEMPT_FOLDER, Paths};
use super::recording::Reply;
use crate::lock::locked;
use crate::record::Call;
use crate::text;

/// The fixtures that this process is building, the innermost last.
static BUILDING: Mutex<Vec<Caller>> = Mutex::new(Vec::new());

/// While it lives, calls through redirected variables are a fixture's.
pub(crate) struct Building<'a>(&'a Caller);

impl Drop for Building<'_> {
    fn drop(&mut self) {
        locked(&BUILDING).retain(|other| !std::ptr::eq(other.trace(), self.0.trace()));
    }
}

impl Caller {
    pub(crate) fn building(&self) -> Building<'_> {
        locked(&BUILDING).push(self.clone());
        Building(self)
    }

    /// Whose call one through a redirected variable is. No handle made it, so the moment must tell.
    pub(super) fn at_this_moment(&self) -> Self {
        let fixture = locked(&BUILDING).last().cloned();
        fixture.unwrap_or_else(|| self.for_stage(self.trace().stage()))
    }

    /// Keeps `folder`, which is this attempt's or this fixture's, out of all that is written down.
    pub(crate) fn name_own_folder(&self, folder: &Path) {
        let name = match self.is_fixture() {
            true => format!("<folder of {}>", text::file_stem(&self.identity().case)),
            false => ATTEMPT_FOLDER.to_owned(),
        };
        self.state().paths.add(name, folder.display().to_string());
    }

    /// Does the same for the folders of a fixture that the attempt uses.
    pub(crate) fn name_folders_of(&self, fixture: &Self) {
        let paths = fixture.paths();
        self.state().paths.add_all(&paths);
    }

    pub(crate) fn paths(&self) -> Paths {
        self.state().paths.clone()
    }

    pub(super) fn hide_paths(&self, reply: &mut Reply) {
        let paths = self.paths();
        if !paths.is_empty() {
            reply.edit_text(|text| paths.hide_in_reply(text));
        }
    }

    /// Takes out credentials, and nothing else.
    pub(crate) fn redact(&self, text: &mut String) {
        self.state().secrets.redact(text);
    }

    /// Learns a secret that the attempt's process has met.
    pub(crate) fn learn(&self, secret: &str) {
        self.state().secrets.learn(secret);
    }

    /// Marks as live those of another process's `calls` that an earlier process of this run made.
    pub(crate) fn count_as_made(&self, calls: &mut [Call]) {
        let mut made = locked(&self.calls().made);
        for call in calls.iter_mut().filter(|call| !call.origin.is_fixture()) {
            let key = call.key.then(&*self.identity().case);
            if !call.replayed {
                made.insert(key);
            }
            call.replayed = !made.contains(&key);
        }
    }

    /// A suite cannot redirect without the endpoint.
    #[cfg(not(feature = "endpoint"))]
    pub(crate) fn redirect(
        &self,
        _: &mut std::process::Command,
    ) -> std::io::Result<(super::handover::Addresses, super::handover::Reservation)> {
        Ok(Default::default())
    }

    pub(crate) fn earlier_goes(&self) -> EarlierGoes {
        let state = self.state();
        EarlierGoes { ask_again: state.ask_again.clone(), restarts: state.restarts }
    }

    pub(crate) fn go_on_from(&self, earlier: EarlierGoes) {
        let mut state = self.state();
        (state.ask_again, state.restarts) = (earlier.ask_again, earlier.restarts);
    }
}
