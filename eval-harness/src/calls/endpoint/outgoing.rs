//! A call to the upstream, and the ways in which it ends, whether its reply is whole or streamed.

use std::sync::Arc;

use super::fault::Fault;
use super::mcp::Session;
use super::reading::Reading;
use crate::calls::live::LiveCall;
use crate::calls::recording::Reply;
use crate::fingerprint::Fingerprint;
use crate::score::Unknown;
use crate::{provider, text};

/// A call on its way to the upstream.
pub(super) struct Exchange {
    pub(super) call: LiveCall,
    pub(super) reading: Reading,
    pub(super) session: Option<Arc<Session>>,
    /// The gist of the unheard-of error that is on record as this request's answer.
    pub(super) recorded_error: Option<Fingerprint>,
    /// The method and URL, for messages.
    pub(super) subject: String,
}

impl Exchange {
    /// Ends the call as a fault. `Err` if the client should not try again.
    pub(super) fn give_up(&self, fault: &Fault, what: &str) -> Result<(), Unknown> {
        let (caller, reason) =
            (self.call.caller(), self.redacted(&format!("{} {what}", self.subject)));
        if let Fault::Fatal(why) = fault {
            let reason = format!("{why}: {reason}");
            caller.calls().throttle.stop(&reason);
            return Err(self.call.refuse(&reason));
        }
        self.call.give_up(&reason, None);
        Ok(())
    }

    pub(super) fn redacted(&self, error: &str) -> String {
        let mut error = error.to_owned();
        self.call.caller().state().secrets.redact_error(&mut error);
        error
    }

    pub(super) fn record(&self, mut said: provider::Reply, reply: Reply) -> Result<(), Unknown> {
        // Before it is shortened, which could leave half of a secret.
        self.call.caller().scrub(&mut said.message.text);
        self.call.record(self.reading.answered(&said, reply, &self.call.caller().calls().prices))
    }
}

/// An error's body on one short line, less the partly starred key that OpenAI quotes.
pub(super) fn quote(body: &str) -> String {
    let words = body
        .split_whitespace()
        .take(200)
        .map(|word| if word.contains("***") { "<redacted>" } else { word });
    text::shorten(&words.collect::<Vec<_>>().join(" "), 500).into_owned()
}
