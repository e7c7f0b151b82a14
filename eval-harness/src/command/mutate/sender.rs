//! What each case sends to a model today, read from the recordings that it replays.

use std::collections::{BTreeMap, HashSet};

use unicode_segmentation::UnicodeSegmentation;

use super::attempts::Attempts;
use crate::calls::recording::RecordedCall;
use crate::command::setup::Setup;
use crate::command::{recordings, run};
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::gate::Gate;
use crate::provider::{Role, Route};
use crate::record::{Ended, Run, Stage};
use crate::report::mutants::Spent;
use crate::run::{Plan, is_interrupted};
use crate::text::one_line;

/// Words that start with the same so many letters count as one, as "refund" and "refunds" do.
const STEM: usize = 5;

/// A case whose system calls a model.
#[derive(Default)]
pub(super) struct Sender {
    pub(super) position: usize,
    pub(super) name: String,
    /// The place of its set in the suite. `None` for a function.
    pub(super) set: Option<usize>,
    /// Its declared attempts, as they are recorded.
    pub(super) recorded: Vec<Ended>,
    /// The index of an attempt that no run has made.
    pub(super) first_new: u32,
    /// What its declared attempts cost together.
    pub(super) cost: Spent,
    /// The system prompt of each request, with how often it was sent.
    pub(super) prompts: BTreeMap<String, usize>,
    /// The tools on offer, each with the bytes that all its definitions took.
    pub(super) tools: BTreeMap<String, usize>,
    /// Of all the text and tools that it sent.
    pub(super) bytes: usize,
    /// Those of its name, its row and its conversations.
    pub(super) words: HashSet<Fingerprint>,
}

/// Replays the cases, since only that tells today's requests from those that are left over.
pub(super) fn replay(
    setup: &Setup,
    plan: &Plan,
    gate: &Gate,
    attempts: &Attempts<'_>,
) -> Result<Vec<Sender>> {
    let run = attempts.replay()?;
    check(setup, &run, attempts)?;
    let (store, mut senders) = (recordings::committed(setup, &run.header.variant), Vec::new());
    for position in run.running() {
        let (case, results) = (&run.cases[position], &run.results[position]);
        let shown = plan.shown(case);
        let mut sender = Sender {
            position,
            name: case.name.to_string(),
            set: plan.set(case).map(|_| case.origin.index),
            recorded: results.resolved().cloned().collect(),
            first_new: case.depth().max(gate.policy.confirm_up_to),
            words: words(&format!("{} {} {}", case.name, shown.input, shown.expected)).collect(),
            ..Sender::default()
        };
        let recordings = store.case(&case.name, gate.moved_from(position).map(|name| &**name))?;
        for (index, ended) in results.iter() {
            let calls = attempts.lines.get(ended)?.calls;
            calls.iter().for_each(|call| sender.cost.add(call));
            let of_system = calls.iter().filter(|call| call.stage == Stage::System);
            let keys: HashSet<_> = of_system.map(|call| call.key).collect();
            for call in
                recordings.calls(index).iter().filter(|it| keys.contains(&it.recording.key()))
            {
                sender.add(call)?;
            }
        }
        senders.extend((sender.bytes > 0).then_some(sender));
    }
    Ok(senders)
}

/// A case without a verdict may send a prompt of its own, and an unfit judge catches nothing.
fn check(setup: &Setup, run: &Run, attempts: &Attempts<'_>) -> Result<()> {
    if is_interrupted() {
        return Err(Error::new("--mutate was interrupted before it had found the pieces"));
    }
    let mut results = run.running().flat_map(|case| run.results[case].iter());
    if let Some((_, ended)) = results.find(|(_, ended)| ended.outcome.is_unresolved()) {
        let line = attempts.lines.get(ended)?;
        let cause = format!(
            "--mutate starts from the recordings, and `{}` has no verdict on them",
            line.case
        );
        let error = line.reason.lines().map(one_line).fold(Error::new(cause), Error::help);
        return Err(error.help("run without --mutate first, with --live if a recording is missing"));
    }
    let unfit = run::statuses(setup, run)?.into_iter().filter(|judge| !judge.may_gate());
    Error::all(unfit.map(|judge| {
        Error::new(format_args!(
            "--mutate cannot rest on the judge `{}`, which is not fit",
            judge.name
        ))
        .help("run without --mutate to see what it needs")
    }))
}

impl Sender {
    fn add(&mut self, RecordedCall { request, recording }: &RecordedCall) -> Result<()> {
        let Some(request) = request else {
            let cause =
                format!("a recorded request of `{}` was edited, and cannot be read", self.name);
            return Err(
                Error::new(cause).help("restore its file, or delete it and run with --live")
            );
        };
        let (text, body) =
            (|key: &str| request[key].as_str().unwrap_or_default(), &request["body"]);
        let Some(format) = Route::of(text("method"), text("url"), body).format else {
            return Ok(());
        };
        let request = format.request(body);

        let instructions: Vec<_> = request.instructions.iter().map(|it| &*it.text).collect();
        *self.prompts.entry(instructions.join("\n\n")).or_default() += 1;
        for tool in request.tools {
            let bytes = body.pointer(&tool.pointer).map_or(0, |it| it.to_string().len());
            *self.tools.entry(tool.text).or_default() += bytes;
            self.bytes += bytes;
        }
        for message in &request.messages {
            let results = message.results.iter().map(|result| result.text.len());
            self.bytes += message.text.len() + results.sum::<usize>();
            if message.role != Role::System {
                self.words.extend(words(&message.text));
            }
        }
        // The whole reply has the names of the tools that were called.
        self.words.extend(words(&recording.answer).chain(words(&recording.reply.whole_text())));
        Ok(())
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = Fingerprint> {
    let stem = |word: &str| word.to_lowercase().chars().take(STEM).collect::<String>();
    text.split(['_', ':']).flat_map(str::unicode_words).map(move |it| Fingerprint::of(stem(it)))
}
