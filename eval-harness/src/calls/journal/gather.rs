//! Making one list of steps out of requests that each repeat what came before.
//!
//! The system's own steps come only from replies, so no request can add a tool call. A request adds
//! what follows its last assistant message, and before that only what has never been seen. Each
//! message has a *place*, which is a fingerprint of the way that led to it.

use std::collections::{HashMap, HashSet};

use super::entry::{Entry, content_of};
use super::sent::Sent;
use crate::fingerprint::Fingerprint;
use crate::provider::{Chat, Format, Message, Role};
use crate::score::trajectory::{MadeCall, Step, Trajectory};
use crate::sort::sort;

#[derive(Debug, Default)]
pub(in crate::calls) struct Journal {
    /// A reply has its entry from when it is asked for, so that a slow one keeps its position.
    entries: Vec<Option<Entry>>,
    pub(super) sent: Sent,
    /// The requests that wait for a reply, by the keys of their calls.
    pub(super) awaited: HashMap<Fingerprint, Asked>,
    /// The entries of the assistant's messages, by the place that they follow.
    answers: HashMap<Fingerprint, Vec<usize>>,
    /// The latest entry of the assistant with each content.
    by_content: HashMap<Fingerprint, usize>,
    /// The contents of all other messages, and the places that they have had in this turn.
    contents: HashSet<Fingerprint>,
    places: HashSet<Fingerprint>,
    /// The last message of the latest request, which a prompt that grows starts with.
    latest_prompt: String,
    pub(super) turn: usize,
    pub(super) unread: Option<String>,
    pub(super) has_added_steps: bool,
    /// Whether a recorded closure reported tokens of output, and so called a model.
    pub(super) has_model_in_closure: bool,
    /// What a stored attempt did, when it is scored again.
    pub(super) stored: Option<Trajectory>,
    pub(super) was_read: bool,
    /// A fingerprint of each call with its reply, and of each added step.
    pub(super) sources: Vec<Fingerprint>,
}

/// A request whose reply has not come yet.
#[derive(Debug)]
pub(in crate::calls) struct Asked {
    pub(super) format: Option<Format>,
    entry: usize,
    place: Fingerprint,
    instructions: Fingerprint,
    turn: usize,
}

/// How far one request has been read.
#[derive(Default)]
struct Reading {
    place: Fingerprint,
    instructions: Fingerprint,
    /// The entry of the assistant's latest message, and which of its calls have had a result.
    caller: Option<usize>,
    answered: HashSet<usize>,
}

impl Reading {
    fn pass_assistant(&mut self, entry: usize) {
        self.place = Fingerprint::of(entry.to_le_bytes());
        self.caller = Some(entry);
        self.answered.clear();
    }
}

impl Journal {
    pub(super) fn begin_turn(&mut self) {
        self.turn += 1;
        // A system that sends no history may be told the same thing twice.
        self.places.clear();
    }

    pub(super) fn add_step(&mut self, step: Step, source: Fingerprint) {
        self.has_added_steps = true;
        self.sources.push(source.then(self.entries.len().to_le_bytes()));
        self.push(step);
    }

    fn push(&mut self, mut step: Step) {
        step.turn = self.turn;
        self.entries.push(Some(Entry { step, ..Entry::default() }));
    }

    /// Adds what is new in a request.
    pub(super) fn ask(&mut self, chat: Chat) -> Asked {
        let mut reading = Reading::default();
        if chat.continues
            && let Some(entry) = self.latest_reply()
        {
            reading.pass_assistant(entry);
        }
        let last_said = chat.messages.iter().rposition(|it| it.role == Role::Assistant);
        for (at, message) in chat.messages.into_iter().enumerate() {
            let is_earlier = last_said.is_some_and(|last| at < last);
            match message.role {
                Role::Assistant => {
                    let entry = self.repeated(&message, reading.place);
                    let entry = entry.unwrap_or_else(|| self.add_history(message, reading.place));
                    reading.pass_assistant(entry);
                }
                Role::System => self.add_instructions(&message.text, &mut reading),
                Role::User | Role::Tool => self.add_input(message, is_earlier, &mut reading),
            }
        }
        self.entries.push(None);
        let (Reading { place, instructions, .. }, turn) = (reading, self.turn);
        Asked { format: chat.format, entry: self.entries.len() - 1, place, instructions, turn }
    }

    /// Adds a reply. `measured` has its tokens and its time.
    pub(super) fn answer(&mut self, asked: &Asked, message: Message, measured: &Step) {
        let mut entry = self.assistant(message, measured.clone());
        entry.step.turn = asked.turn;
        entry.instructions = asked.instructions;
        let answers = self.answers.entry(asked.place).or_default();
        let is_same = |known: &&Entry| {
            (known.content, known.instructions, known.step.turn, known.step.is_history)
                == (entry.content, entry.instructions, entry.step.turn, false)
                && known.ids == entry.ids
        };
        if answers.iter().any(|at| self.entries[*at].as_ref().filter(is_same).is_some()) {
            return;
        }
        answers.push(asked.entry);
        self.by_content.insert(entry.content, asked.entry);
        self.entries[asked.entry] = Some(entry);
    }

    /// The entry that an assistant message repeats. Clients edit what they send back, so whatever
    /// stands where a reply came is taken for that reply.
    fn repeated(&self, message: &Message, place: Fingerprint) -> Option<usize> {
        let entry = |at: &usize| self.entries[*at].as_ref();
        let answers = self.answers.get(&place).map_or(&[][..], Vec::as_slice);
        let is_reply = |at: &&usize| entry(at).is_some_and(|it| it.step.is_reply());
        if let [only] = answers
            && is_reply(&only)
        {
            return Some(*only);
        }
        let content = content_of(message);
        let same = answers.iter().rfind(|at| entry(at).is_some_and(|it| it.content == content));
        same.or_else(|| answers.iter().rfind(is_reply))
            .or_else(|| self.by_content.get(&content).filter(is_reply))
            .copied()
    }

    fn add_history(&mut self, message: Message, place: Fingerprint) -> usize {
        let content = content_of(&message);
        // Once the system has replied, history that is known has only moved, as in a sliding window.
        if let Some(known) = self.by_content.get(&content).filter(|_| self.latest_reply().is_some())
        {
            return *known;
        }
        let mut step = Step::default();
        (step.is_history, step.turn) = (true, self.turn);
        let (entry, at) = (self.assistant(message, step), self.entries.len());
        self.entries.push(Some(entry));
        self.answers.entry(place).or_default().push(at);
        self.by_content.insert(content, at);
        at
    }

    fn assistant(&mut self, mut message: Message, mut step: Step) -> Entry {
        let content = content_of(&message);
        message.add_inline_calls();
        if let Some(cause) = message.unread.filter(|_| !step.is_history) {
            self.unread.get_or_insert(format!("a reply could not be read: {cause}"));
        }
        self.sent.know(&message.text);
        self.sent.know(&message.reasoning);
        (step.text, step.reasoning) = (message.text, message.reasoning);
        let mut entry = Entry { step, content, ..Entry::default() };
        for call in message.calls {
            let mut made = MadeCall::default();
            (made.name, made.arguments) = (call.name, call.arguments);
            entry.step.calls.push(made);
            entry.ids.push(call.id);
        }
        // These are of the tools that the provider ran itself.
        let mut answered = HashSet::new();
        for result in message.results {
            match entry.call_of(&result, &mut answered) {
                Some(call) => (call.result, call.is_error) = (Some(result.text), result.is_error),
                None => self.sent.keep(&result.text),
            }
        }
        entry
    }

    fn add_instructions(&mut self, text: &str, reading: &mut Reading) {
        let content = Fingerprint::of("system").then(text);
        reading.instructions = reading.instructions.then_fingerprint(content);
        if self.contents.insert(content) {
            self.sent.know(text);
            self.push(Step::system(text));
        }
    }

    /// `is_earlier` says that an assistant message follows it in its request.
    fn add_input(&mut self, mut message: Message, is_earlier: bool, reading: &mut Reading) {
        let content = content_of(&message);
        reading.place = reading.place.then_fingerprint(content);
        let is_unseen = self.contents.insert(content);
        // Until the first reply nothing can have moved, so history may say one thing twice.
        let may_have_moved = is_earlier && !is_unseen && self.latest_reply().is_some();
        let is_new = !may_have_moved && self.places.insert(reading.place);
        if is_earlier && !is_new {
            return;
        }
        let mut calls = reading.caller.and_then(|at| self.entries[at].as_mut());
        if calls.as_ref().is_some_and(|entry| !entry.ids.is_empty()) {
            self.sent.know(&message.text);
            message.take_inline_results();
        }
        let mut steps = Vec::new();
        for result in message.results {
            match calls.as_mut().and_then(|it| it.call_of(&result, &mut reading.answered)) {
                Some(call) if call.result.is_none() => {
                    self.sent.know(&result.text);
                    (call.result, call.is_error) = (Some(result.text), result.is_error);
                }
                // The model saw the first. One that was edited later is kept among the other texts.
                Some(_) => self.sent.keep(&result.text),
                None => steps.push(Step::new(Role::Tool, result.text)),
            }
        }
        if !message.text.is_empty() {
            steps.push(Step::user(message.text));
        }
        for mut step in steps.into_iter().filter(|_| is_new) {
            self.sent.know(&step.text);
            if step.role == Role::User && reading.caller.is_none() {
                step.text = self.addition_to_prompt(step.text);
            }
            step.is_history = is_earlier;
            self.push(step);
        }
    }

    /// Some agents send one message that grows by each reply and result. Only the rest is new.
    fn addition_to_prompt(&mut self, prompt: String) -> String {
        let earlier = std::mem::replace(&mut self.latest_prompt, prompt.clone());
        let latest = self.latest_reply().and_then(|at| self.entries[at].as_ref());
        let reply = latest.map_or("", |entry| entry.step.text.trim());
        match prompt.strip_prefix(&earlier) {
            Some(rest) if !reply.is_empty() && rest.contains(reply) => rest.to_owned(),
            _ => prompt,
        }
    }

    fn latest_reply(&self) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.as_ref().is_some_and(|it| it.step.is_reply()))
    }

    pub(super) fn trajectory(&self) -> Trajectory {
        if let Some(stored) = &self.stored {
            return stored.clone();
        }
        let is_hidden = self.has_model_in_closure && !self.has_added_steps;
        let hidden =
            "a model was called within `attempt.recorded`: say what it did with `attempt.step`";
        let mut also_sent = self.sent.others.clone();
        sort(&mut also_sent);
        Trajectory {
            steps: self.entries.iter().flatten().map(|entry| entry.step.clone()).collect(),
            also_sent,
            unread: self.unread.clone().or_else(|| is_hidden.then(|| hidden.to_owned())),
            ..Trajectory::default()
        }
    }
}
