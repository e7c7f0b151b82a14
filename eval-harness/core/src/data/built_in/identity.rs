//! How baselines, reports and the audit know a built-in row.

use serde_json::Value;

use super::message::Message;
use super::row::Row;
use super::tools;
use crate::data::content::Declared;
use crate::data::info::Shown;
use crate::data::name;
use crate::data::node::then_text;
use crate::fingerprint::Fingerprint;
use crate::score::scorers::{ToolCall, ToolMatch};

impl Row {
    /// Of the input and of the grading. A system can read the metadata, so that is input.
    pub(in crate::data) fn fingerprints(&self) -> (Fingerprint, Fingerprint) {
        let mut input = then_text(Fingerprint(0), self.known_by().unwrap_or(&self.input));
        let mut grading = then_set(Fingerprint(0), self.scorer.name(), &self.expected);
        if let Some(rare) = &self.rare {
            if rare.known_by.is_none() {
                input = rare.messages.iter().fold(input, then_message);
            }
            for turn in &rare.turns {
                let (said, checked) = turn.0.fingerprints();
                (input, grading) =
                    (input.then_fingerprint(said), grading.then_fingerprint(checked));
            }
            for file in &rare.attachments {
                input = input.then(file.name());
            }
            if let Some((calls, how)) = &rare.expected_tools {
                grading = then_calls(grading, calls, *how);
            }
            if let Some((_, metadata)) = rare.metadata {
                input = input.then_fingerprint(metadata);
            }
            for (name, texts) in [
                ("must_include", &rare.must_include[..]),
                ("must_not_include", &rare.must_not_include),
                ("wrong", &rare.wrong),
                ("criterion", rare.criterion.as_slice()),
                ("reference_answer", rare.reference_answer.as_slice()),
                ("forbidden_tools", &rare.forbidden_tools),
            ] {
                grading = then_set(grading, name, texts);
            }
        }
        (input, grading)
    }

    fn known_by(&self) -> Option<&str> {
        self.rare.as_ref()?.known_by.as_deref()
    }

    /// Rows that ask the same of different files differ by the paths, so new bytes rename no row.
    pub(in crate::data) fn name(&self) -> String {
        if let Some(text) = self.known_by() {
            return name::from_content(text, then_text(Fingerprint(0), text));
        }
        let asked = self.messages().iter().rfind(|message| message.role == "user");
        let words = asked.map_or(&self.input, |message| &message.content);
        let turns = self.turns().iter().map(|turn| turn.input());
        let more = turns.chain(self.attachments().iter().map(|file| file.name()));
        name::from_content(words, more.fold(then_text(Fingerprint(0), &self.input), then_text))
    }

    pub(in crate::data) fn shown(&self) -> Shown {
        let mut inputs = vec![self.input.clone()];
        if !self.turns().is_empty() {
            inputs = self.turns().iter().map(|turn| format!("user: {}", turn.input())).collect();
        }
        inputs.extend(self.attachments().iter().map(|file| format!("attached: {}", file.name())));
        inputs.retain(|line| !line.is_empty());
        let mut checks = Vec::new();
        for (number, turn) in (1..).zip(self.turns()) {
            checks.extend(turn.0.checks().iter().map(|check| format!("turn {number}: {check}")));
        }
        checks.extend(self.checks());
        Shown { input: inputs.join("\n"), expected: checks.join("\n") }
    }

    /// A line for each thing that it checks.
    fn checks(&self) -> Vec<String> {
        let mut lines =
            Vec::from_iter((!self.expected.is_empty()).then(|| self.expected.to_string()));
        let calls: Vec<_> = match self.expected_tools() {
            None => Vec::new(),
            Some(([], _)) => vec!["none".into()],
            Some((calls, _)) => calls.iter().map(ToolCall::to_string).collect(),
        };
        for (name, texts) in [
            ("must include", self.must_include()),
            ("must not include", self.must_not_include()),
            ("tools", &calls),
            ("forbidden tools", self.forbidden_tools()),
        ] {
            lines.extend((!texts.is_empty()).then(|| format!("{name}: {}", texts.join(", "))));
        }
        lines.extend(self.criterion().map(|criterion| format!("criterion: {criterion}")));
        lines.extend(self.reference_answer().map(|answer| format!("reference: {answer}")));
        lines
    }

    pub(in crate::data) fn expected_json(&self) -> Option<Value> {
        match &self.expected[..] {
            [] => None,
            [only] => Some(only.as_str().into()),
            several => Some(several.into()),
        }
    }

    pub(in crate::data) fn is_bare(&self) -> bool {
        self.rare.as_ref().is_none_or(|rare| {
            rare.metadata.is_none()
                && rare.criterion.is_none()
                && rare.must_include.is_empty()
                && rare.must_not_include.is_empty()
                && rare.turns.is_empty()
                && !self.checks_tools()
        })
    }

    pub(in crate::data) fn declared(&self) -> Declared {
        Declared {
            wrong: self.wrong().iter().map(|text| text.as_str().into()).collect(),
            must_not_include: self.must_not_include().to_vec(),
        }
    }
}

/// Adds texts whose order means nothing; nothing, if there are none.
fn then_set(all: Fingerprint, name: &str, mut texts: &[String]) -> Fingerprint {
    if texts.is_empty() {
        return all;
    }
    let (seed, mut sum) = (all.then(name), 0_u64);
    while let [text, later @ ..] = texts {
        sum = sum.wrapping_add(then_text(seed, text).0);
        texts = later;
    }
    Fingerprint(sum)
}

/// Adds only what is given, so that a message of a role and a text keeps its fingerprint.
fn then_message(all: Fingerprint, message: &Message) -> Fingerprint {
    let mut all = then_text(all.then(&message.role), &message.content);
    all = then_set(all, "name", message.name.as_slice());
    all = then_set(all, "tool_call_id", message.tool_call_id.as_slice());
    for call in &message.tool_calls {
        all = all.then(&call.id).then(&call.name).then(call.arguments_text());
    }
    all
}

fn then_calls(all: Fingerprint, calls: &[ToolCall], how: ToolMatch) -> Fingerprint {
    let mut calls = serde_json::to_value(calls).unwrap_or_default();
    crate::fingerprint::sort_keys(&mut calls);
    all.then(tools::name_of(how)).then(calls.to_string())
}
