//! What a handle tells the journal, and asks of it.

use std::cell::LazyCell;
use std::time::Duration;

use serde_json::Value;

use super::gather::{Asked, Journal};
use crate::calls::caller::Caller;
use crate::calls::price::Bill;
use crate::calls::recorded::is_in_closure;
use crate::calls::recording::{Recording, Reply};
use crate::calls::trace::Traced;
use crate::fingerprint::Fingerprint;
use crate::provider::{self, Chat};
use crate::record::Stage;
use crate::score::trajectory::{Step, Trajectory};
use crate::sort::{distinct, sort};

impl Journal {
    /// Takes a request of the system as it was sent, before any mask or redaction. Gives what
    /// [`expect`](Self::expect) needs, if the request is for a model's next message.
    pub(in crate::calls) fn follow(&mut self, request: &Value) -> Option<Asked> {
        let (method, url) = (request["method"].as_str(), request["url"].as_str());
        let chat =
            method.zip(url).and_then(|(method, url)| Chat::of(method, url, &request["body"]));
        if chat.is_some() && request.get("body").is_none() {
            self.unread.get_or_insert_with(|| "a request to a model is not JSON".into());
        }
        let asked = chat.map(|chat| self.ask(chat));
        self.sent.add(request);
        asked
    }

    pub(in crate::calls) fn expect(&mut self, key: Fingerprint, asked: Option<Asked>) {
        self.awaited.extend(asked.map(|asked| (key, asked)));
    }
}

impl Caller {
    /// Takes the `reply` to the call `key`, whether it is live or replayed.
    pub(in crate::calls) fn follow_reply(
        &self,
        key: Fingerprint,
        reply: Fingerprint,
        recording: &Recording,
    ) {
        if self.stage() == Stage::System {
            self.state().journal.sources.push(key.then_fingerprint(reply));
            self.read_reply(key, recording);
            self.trace().tell_trajectory(&|| self.trajectory_to_keep());
        }
    }

    fn read_reply(&self, key: Fingerprint, recording: &Recording) {
        let state = &mut *self.state();

        if let Some(Bill::Reported(usage)) = &recording.usage {
            state.journal.has_model_in_closure |= usage.output_tokens > 0;
        }
        let Some(asked) = state.journal.awaited.remove(&key) else { return };
        // A model that refused the request, or gave no reply in time, has said nothing.
        if !matches!(recording.reply, Reply::Http { status: 200..300, .. }) {
            return;
        }
        let restored =
            (!recording.redactions.is_empty()).then(|| recording.restored(&mut state.secrets));
        let is_whole = restored.as_ref().is_none_or(Result::is_ok);
        let as_it_came = restored.as_ref().and_then(|it| it.as_ref().ok()).unwrap_or(recording);
        let today = as_it_came.reply.with_todays(&state.paths);
        let reply = provider::Reply::read(asked.format, &today.body());
        let mut measured = Step::default();
        measured.input_tokens = reply.tokens.map(|tokens| tokens.all_input());
        measured.output_tokens = reply.tokens.map(|tokens| tokens.output);
        measured.latency_ms = Some(recording.latency_ms);
        let message = if is_whole { reply.into_message() } else { Err("it holds a secret".into()) };
        match message {
            Ok(Some(message)) => state.journal.answer(&asked, message, &measured),
            Ok(None) => {}
            Err(cause) => {
                state.journal.unread.get_or_insert(format!("a model call cannot be read: {cause}"));
            }
        }
    }

    pub(crate) fn add_step(&self, step: Step) {
        if is_in_closure() {
            self.unresolved(
                "`step` is called within `recorded`, which a replay does not run: \
                 make the step from the value that `recorded` returns",
            );
        } else if self.stage() == Stage::System {
            let mut json = serde_json::to_string(&step.unmeasured()).unwrap_or_default();
            self.scrub(&mut json);
            self.state().journal.add_step(step, Fingerprint::of(json));
            self.trace().tell_trajectory(&|| self.trajectory_to_keep());
        }
    }

    pub(crate) fn begin_turn(&self) {
        self.state().journal.begin_turn();
    }

    pub(crate) fn trajectory(&self) -> Trajectory {
        // A client may stop reading a stream a moment before it is recorded.
        while self.awaits_a_reply() && !self.trace().is_overdue() && !self.trace().is_over() {
            std::thread::sleep(Duration::from_millis(1));
        }
        let journal = &mut self.state().journal;
        journal.was_read = true;
        journal.trajectory()
    }

    fn awaits_a_reply(&self) -> bool {
        let keys = distinct(self.state().journal.awaited.keys().copied());
        keys.into_iter().any(|key| self.trace().is_open(key))
    }

    /// Gives the scorer the trajectory of a stored attempt. Earlier versions kept none.
    pub(crate) fn restore_trajectory(&self, stored: Option<&Trajectory>, has_calls: bool) {
        let unread = has_calls.then(|| "the stored run does not hold it: run again".to_owned());
        let lacking = Trajectory { unread, ..Trajectory::default() };
        self.state().journal.stored = Some(stored.cloned().unwrap_or(lacking));
    }

    /// Puts the trajectory into `traced`, unless that has it from the attempt's own process.
    pub(in crate::calls) fn keep_trajectory(&self, traced: &mut Traced) {
        let is_used = LazyCell::get(&self.state().journal).is_some();
        if !is_used {
            return;
        }
        traced.trajectory = self.trajectory_to_keep().or(traced.trajectory.take());
        let digest = traced.trajectory.as_ref().and_then(|trajectory| trajectory.digest);
        let journal = std::mem::take(&mut self.state().journal);
        traced.trajectory_read = journal.was_read.then(|| digest.unwrap_or_default());
    }

    /// The trajectory as it may be written down, if there is anything in it.
    fn trajectory_to_keep(&self) -> Option<Box<Trajectory>> {
        let mut trajectory = self.state().journal.trajectory();
        if trajectory == Trajectory::default() {
            return None;
        }
        trajectory.edit_texts(&|text| self.name_upstreams(text));
        let state = self.state();
        trajectory.is_redacted |= trajectory.edit_texts(&|text| state.secrets.redact(text));
        // Calls that are made at once come in no fixed order.
        let mut sources = state.journal.sources.clone();
        sort(&mut sources);
        let digest = sources.into_iter().reduce(Fingerprint::then_fingerprint);
        trajectory.digest = trajectory.digest.or(digest);
        Some(Box::new(trajectory))
    }
}
