//! The handle through which one party to an attempt makes its calls.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use serde_json::Value;
use serde_json::value::RawValue;

use super::journal::Journal;
use super::open_files;
use super::paths::Paths;
use super::recording::{Place, RecordedCall, Recording, Reply, SHOWN};
use super::secrets::{self, Secrets};
use super::shared::{Calls, Context};
use super::store::{FIXTURE_MARK, Packer};
use super::trace::timeline::Timeline;
use super::trace::{Identity, Trace};
use crate::fingerprint::Fingerprint;
use crate::lock::locked;
use crate::record::Missed;
use crate::record::{Call, CallOrigin, Cause, Redaction, Stage};
use crate::score::{Score, Unknown};
use crate::text;

/// A handle to an attempt. Its calls and its usage are those of `stage`, whenever they come.
#[derive(Clone)]
pub(crate) struct Caller {
    shared: Arc<Shared>,
    stage: Stage,
}

struct Shared {
    identity: Identity,
    context: Arc<Context>,
    trace: Trace,
    state: Mutex<CallState>,
    packer: LazyLock<Box<Mutex<Packer>>>,
}

pub(super) struct CallState {
    /// The keys of the calls that were answered or are open.
    pub(super) taken: HashSet<Fingerprint>,
    /// For each request and stage, an occurrence below which all are taken.
    pub(super) first_free: HashMap<Fingerprint, u32>,
    /// The recordings that are yet to be asked for, once they have been read.
    pub(super) recordings: Option<HashMap<Fingerprint, Recording>>,
    /// Recordings to pass over, since the attempt ended `unknown` on them.
    pub(super) ask_again: HashSet<Fingerprint>,
    /// The keys of this attempt's recordings, by what they would be with today's masks.
    pub(super) remasked: Option<HashMap<Fingerprint, Fingerprint>>,
    pub(super) secrets: Secrets,
    pub(super) pinned: HashMap<String, Arc<OnceLock<Option<Box<RawValue>>>>>,
    pub(super) endpoints: Vec<Endpoint>,
    /// Many attempts make no call, and never need one.
    pub(super) journal: LazyCell<Box<Journal>>,
    pub(super) paths: Paths,
    pub(super) has_missed: bool,
    pub(super) missed: Option<Box<Missed>>,
    /// How many stray requests and shortages of files the run had seen when the attempt began.
    pub(super) strays_before: usize,
    pub(super) shortages_before: usize,
    /// How often stray requests have made the attempt begin again.
    pub(super) restarts: u32,
}

/// An endpoint that an attempt has asked for.
pub(super) struct Endpoint {
    pub(super) upstream: String,
    pub(super) stage: Stage,
    /// The upstream's origin, and the address that stands for it.
    pub(super) origin: String,
    pub(super) root: String,
}

impl Endpoint {
    /// That of a redirected variable names no upstream, so that `endpoint` never hands it out.
    pub(super) fn is_redirect(&self) -> bool {
        self.upstream.is_empty()
    }
}

/// A request in canonical form, with its place among the attempt's calls.
pub(super) struct PlacedRequest {
    pub(super) request: Value,
    pub(super) fingerprint: Fingerprint,
    /// Who answers it: a model at some address, or a closure.
    pub(super) provider: Fingerprint,
    pub(super) origin: CallOrigin,
    pub(super) place: Place,
    pub(super) key: Fingerprint,
    /// The key of this request's first occurrence.
    pub(super) series: Fingerprint,
}

impl Caller {
    /// The system's handle to a new attempt.
    pub(crate) fn new(identity: Identity, timeout: Duration, context: Arc<Context>) -> Self {
        let state = CallState {
            taken: HashSet::new(),
            first_free: HashMap::new(),
            ask_again: HashSet::new(),
            recordings: None,
            remasked: None,
            secrets: context.calls.secrets.clone(),
            pinned: HashMap::new(),
            endpoints: Vec::new(),
            journal: LazyCell::default(),
            paths: Paths::default(),
            has_missed: false,
            missed: None,
            strays_before: context.calls.strays.count(),
            shortages_before: open_files::shortages(),
            restarts: 0,
        };
        let shared = Shared {
            identity,
            context,
            trace: Trace::new(timeout),
            state: state.into(),
            packer: LazyLock::default(),
        };
        Self { shared: Arc::new(shared), stage: Stage::System }
    }

    /// A handle to the same attempt for another party.
    pub(crate) fn for_stage(&self, stage: Stage) -> Self {
        Self { shared: Arc::clone(&self.shared), stage }
    }

    pub(crate) fn stage(&self) -> Stage {
        self.stage
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.shared.identity
    }

    pub(crate) fn context(&self) -> &Arc<Context> {
        &self.shared.context
    }

    pub(crate) fn calls(&self) -> &Calls {
        &self.context().calls
    }

    pub(crate) fn trace(&self) -> &Trace {
        &self.shared.trace
    }

    pub(super) fn state(&self) -> MutexGuard<'_, CallState> {
        locked(&self.shared.state)
    }

    /// Calls that are made aside take none of the attempt's time.
    pub(super) fn on_timeline<T>(&self, change: impl FnOnce(&mut Timeline) -> T) -> T {
        match self.stage {
            Stage::Aside => change(&mut Timeline::default()),
            _ => self.trace().on_timeline(change),
        }
    }

    pub(crate) fn is_fixture(&self) -> bool {
        self.identity().case.ends_with(FIXTURE_MARK)
    }

    /// Whether users' code has asked for an endpoint or a recorded call.
    pub(crate) fn has_called(&self) -> bool {
        let state = self.state();
        !state.endpoints.is_empty() || !state.first_free.is_empty()
    }

    pub(crate) fn log(&self, line: impl Display) {
        let mut line = line.to_string();
        self.scrub(&mut line);
        if self.context().echo_log {
            let case = &self.identity().case;
            let _ = writeln!(std::io::stderr(), "[{case}] {}", text::one_line(&line));
        }
        self.trace().log(&line);
    }

    /// Takes out credentials, which a client's error may quote with the URL, and puts each upstream
    /// in place of its endpoint, whose address differs from run to run.
    pub(crate) fn scrub(&self, text: &mut String) {
        self.name_upstreams(text);
        self.state().secrets.redact(text);
    }

    /// Names endpoints by their upstreams, and the folders of workspaces by their owners.
    pub(super) fn name_upstreams(&self, text: &mut String) {
        let state = self.state();
        state.paths.hide(text);
        for Endpoint { root, origin, .. } in &state.endpoints {
            if text.contains(root) {
                *text = text.replace(root, origin);
            }
        }
    }

    /// Differs from case to case and not from run to run, so that accepting twice changes no file.
    pub(super) fn salt(&self) -> Fingerprint {
        Fingerprint::of(&*self.identity().case)
    }

    /// A stored output as the system gave it.
    pub(crate) fn restore(
        &self,
        output: &str,
        redactions: &[Redaction],
    ) -> Result<String, Unknown> {
        let mut output = output.to_owned();
        if !redactions.is_empty() {
            self.state().secrets.restore(&mut output, redactions).map_err(|redaction| {
                let holder = secrets::holder(redaction);
                Unknown(format!(
                    "the stored output held {holder}, and no variable has that value now"
                ))
            })?;
        }
        Ok(output)
    }

    /// Makes the attempt `unknown`, whatever the application does with the error.
    pub(crate) fn unresolved(&self, reason: impl Display) -> Unknown {
        self.unresolved_for(None, reason)
    }

    pub(crate) fn unresolved_for(&self, cause: Option<Cause>, reason: impl Display) -> Unknown {
        let unknown = Unknown::new(reason);
        self.trace().overrule_for(cause, Score::unknown(&unknown.0));
        unknown
    }

    pub(super) fn save(&self, call: RecordedCall) -> crate::error::Result<()> {
        self.calls().save(&self.identity().case, call, &mut locked(&self.shared.packer))
    }

    /// Tells the trace of a call that stands for a fixture's, unless it has been told.
    pub(crate) fn note_fixture(&self, call: Call) {
        if self.state().taken.insert(call.key) {
            self.trace().call(Call { stage: self.stage, ..call });
        }
    }

    /// Tells the trace that the attempt rests on the recording `key`, and counts its time.
    pub(super) fn note(&self, key: Fingerprint, placed: &PlacedRequest, recording: &Recording) {
        if recording.truncated {
            self.log("a reply was truncated: the model reached its token limit");
        }
        let request = &placed.request;
        let shown = request.get("body").or_else(|| request.get("key")).unwrap_or(request);
        let answer = Some(&*recording.answer).filter(|answer| !answer.is_empty());
        let is_timeout = matches!(recording.reply, Reply::Timeout { .. });
        if !is_timeout {
            self.on_timeline(|calls| calls.add(key, &recording.overlap, recording.latency_ms));
        }
        let reply = recording.reply_fingerprint();
        self.follow_reply(placed.key, reply, recording);
        self.trace().call(Call {
            key,
            reply,
            stage: self.stage,
            origin: placed.origin.clone(),
            replayed: !self.calls().has_made(&self.identity().case, key),
            cut_off: recording.truncated,
            latency_ms: recording.latency_ms as f64,
            usage: recording.usage.as_ref().map(|bill| self.calls().prices.usage(bill)),
            request_text: start_of(shown),
            reply_text: text::shorten(answer.unwrap_or(recording.reply.text()), SHOWN).into_owned(),
        });
        // Last, since the executor may then end the attempt at once, and accepting would take a
        // recording that the attempt does not name for unused.
        if is_timeout {
            self.trace().run_out();
        }
    }
}

/// The start of `value` as JSON. Writing stops there, since a request may hold a long history.
fn start_of(value: &Value) -> String {
    let mut buffer = std::io::Cursor::new([0; SHOWN + 8]);
    let _ = serde_json::to_writer(&mut buffer, value);
    let written = &buffer.get_ref()[..buffer.position() as usize];
    text::shorten(&String::from_utf8_lossy(written), SHOWN).into_owned()
}
