//! The folders of workspaces, which differ from run to run. All that is written down has a name in
//! place of each, and a replay has today's folder in place of the name.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

/// The name of an attempt's own folder.
pub(crate) const ATTEMPT_FOLDER: &str = "<attempt folder>";

/// Each folder by its name.
#[derive(Debug, Clone, Default)]
pub(crate) struct Paths(BTreeMap<String, String>);

impl Paths {
    pub(super) fn add(&mut self, name: String, folder: String) {
        self.0.insert(name, folder);
    }

    pub(super) fn add_all(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn hide(&self, text: &mut String) {
        for (name, folder) in &self.0 {
            // Also as JSON may write it.
            for spelling in [folder, &folder.replace('/', r"\/"), &folder.replace('\\', r"\\")] {
                if text.contains(spelling) {
                    *text = text.replace(spelling, name);
                }
            }
        }
    }

    pub(crate) fn reveal(&self, text: &mut String) {
        for (name, folder) in &self.0 {
            // Every system takes `/`, which JSON need not escape.
            *text = text.replace(name, &folder.replace(std::path::MAIN_SEPARATOR, "/"));
        }
    }

    pub(super) fn hide_in_request(&self, request: &mut Value) {
        if !self.is_empty() {
            let mut json = request.to_string();
            self.hide(&mut json);
            if let Ok(hidden) = serde_json::from_str(&json) {
                *request = hidden;
            }
        }
    }

    /// As [`hide`](Self::hide), for a reply that may stream a path a few letters to an event.
    pub(super) fn hide_in_reply(&self, reply: &mut String) {
        self.hide(reply);
        for (name, folder) in &self.0 {
            let mut events: Vec<_> = reply.split_inclusive('\n').map(Event::read).collect();
            let mut streams = HashMap::new();
            for value in events.iter_mut().filter_map(|event| event.value.as_mut()) {
                gather(value, String::new(), &mut streams);
            }
            streams.into_values().for_each(|pieces| replace_across(pieces, folder, name));
            *reply = events.iter().map(Event::written).collect();
        }
    }
}

/// A line of a stream, and the JSON object that it ends in, if any.
struct Event<'a> {
    line: &'a str,
    value: Option<Value>,
}

impl<'a> Event<'a> {
    fn read(line: &'a str) -> Self {
        let json = line.find('{').map(|start| &line[start..]);
        Self { line, value: json.and_then(|json| serde_json::from_str(json).ok()) }
    }

    fn written(&self) -> String {
        let line = self.line;
        match (&self.value, line.split_once('{')) {
            (Some(value), Some((label, _))) if self.value != Self::read(line).value => {
                format!("{label}{value}{}", &line[line.trim_end().len()..])
            }
            _ => line.to_owned(),
        }
    }
}

/// Adds each text in `value` to the texts that earlier events had at the same place.
fn gather<'a>(
    value: &'a mut Value,
    place: String,
    streams: &mut HashMap<String, Vec<&'a mut String>>,
) {
    match value {
        Value::String(piece) => streams.entry(place).or_default().push(piece),
        Value::Array(items) => {
            items.iter_mut().for_each(|item| gather(item, place.clone(), streams));
        }
        Value::Object(fields) => {
            // The pieces of several tool calls may come in turns, each under its own index.
            let index = fields.get("index").map(Value::to_string).unwrap_or_default();
            for (name, field) in fields {
                gather(field, format!("{place}/{index}/{name}"), streams);
            }
        }
        _ => {}
    }
}

/// Replaces `old` in the text that `pieces` make up. The piece in which it starts gets all of `new`.
fn replace_across(pieces: Vec<&mut String>, old: &str, new: &str) {
    let whole: String = pieces.iter().map(|piece| piece.as_str()).collect();
    let found: Vec<_> = whole.match_indices(old).map(|(at, _)| at..at + old.len()).collect();
    let mut start = 0;
    for piece in pieces {
        let end = start + piece.len();
        for place in found.iter().rev().filter(|place| place.start < end && start < place.end) {
            let within = place.start.max(start) - start..place.end.min(end) - start;
            piece.replace_range(within, if place.start >= start { new } else { "" });
        }
        start = end;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn at(folder: &str) -> Paths {
        let mut paths = Paths::default();
        paths.add(ATTEMPT_FOLDER.into(), folder.into());
        paths
    }

    #[test]
    fn a_streamed_path_becomes_todays_however_it_is_cut() {
        let said: Vec<_> = "é /tmp/a1/x and /tmp/a1".chars().collect();
        for size in 1..=said.len() {
            let event = |piece: &[char]| {
                let text = String::from_iter(piece);
                format!("data: {}\r\n\r\n", json!({"choices": [{"delta": {"content": text}}]}))
            };
            let mut reply = said.chunks(size).map(event).collect::<String>() + "data: [DONE]\n\n";
            at("/tmp/a1").hide_in_reply(&mut reply);
            at("/var/other").reveal(&mut reply);
            let events = reply.lines().filter_map(|line| Event::read(line).value);
            let piece = |event: Value| event["choices"][0]["delta"]["content"].clone();
            let heard: String = events.map(|it| piece(it).as_str().unwrap().to_owned()).collect();
            assert_eq!(heard, "é /var/other/x and /var/other", "in pieces of {size}");
            assert!(reply.ends_with("}\r\n\r\ndata: [DONE]\n\n"));
        }
    }

    #[test]
    fn a_reply_without_the_path_is_kept_byte_for_byte() {
        let reply = "data: {\"b\": 1.50,  \"a\": \"/tmp/a\"}\n\n";
        let mut hidden = reply.to_owned();
        at("/tmp/a1").hide_in_reply(&mut hidden);
        assert_eq!(hidden, reply);
    }
}
