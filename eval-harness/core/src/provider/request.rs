//! What a request to a model holds.

use serde_json::Value;

use super::json::{first, text};
use super::message::{Message, Role};

/// A request to a model.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Request {
    /// The conversation so far, system prompts included. A request for embeddings has none.
    pub messages: Vec<Message>,
    /// The texts of the system prompts. Each pointer leads to that very string.
    pub instructions: Vec<Placed>,
    /// The names of the tools on offer. Each pointer leads to that tool's whole definition.
    pub tools: Vec<Placed>,
}

/// A piece of a request, and where in its body it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placed {
    pub text: String,
    /// For [`Value::pointer_mut`].
    pub pointer: String,
}

/// The items of the list at `pointer`, or the one value there, each with its own pointer.
pub(super) fn items_at<'a>(body: &'a Value, pointer: &str) -> Vec<(String, &'a Value)> {
    match body.pointer(pointer) {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(items)) => {
            items.iter().enumerate().map(|(at, item)| (format!("{pointer}/{at}"), item)).collect()
        }
        Some(one) => vec![(pointer.to_owned(), one)],
    }
}

impl Request {
    /// Adds the system prompt at `pointer`, which is a text or blocks with a `text`.
    pub(super) fn add_system(&mut self, body: &Value, pointer: &str) {
        let mut texts = Vec::new();
        for (pointer, block) in items_at(body, pointer) {
            let (pointer, prompt) = match block.get("text") {
                Some(inner) => (format!("{pointer}/text"), text(inner)),
                None => (pointer, text(block)),
            };
            if !prompt.is_empty() {
                texts.push(prompt);
                self.instructions.push(Placed { text: prompt.to_owned(), pointer });
            }
        }
        if !texts.is_empty() {
            self.messages.push(Message { text: texts.join("\n"), ..Message::new(Role::System) });
        }
    }

    /// Adds the messages at `pointer`. Each that is the system's has its prompt under `content`.
    pub(super) fn add_messages(
        &mut self,
        body: &Value,
        pointer: &str,
        read: fn(&Value) -> Message,
    ) {
        for (pointer, item) in items_at(body, pointer) {
            let message = match item {
                Value::String(said) => Message { text: said.clone(), ..Message::new(Role::User) },
                _ => read(item),
            };
            if message.role == Role::System && item.get("content").is_some() {
                self.add_system(body, &format!("{pointer}/content"));
            } else {
                self.messages.push(message);
            }
        }
    }

    /// Makes one message of each turn that the assistant took in several items, as its reply was.
    pub(super) fn join_turns(&mut self) {
        self.messages.dedup_by(|later, earlier| {
            let is_one_turn = (earlier.role, later.role) == (Role::Assistant, Role::Assistant);
            if is_one_turn {
                earlier.append(std::mem::take(later));
            }
            is_one_turn
        });
    }

    /// Adds the tools at `pointer`. Each has a `name`, maybe under one of `wrappers`, or a `type`.
    pub(super) fn add_tools(&mut self, body: &Value, pointer: &str, wrappers: &[&str]) {
        for (pointer, tool) in items_at(body, pointer) {
            let names = [&first(tool, wrappers)["name"], &tool["name"], &tool["type"]];
            if let Some(name) = names.into_iter().find_map(Value::as_str) {
                self.tools.push(Placed { text: name.to_owned(), pointer });
            }
        }
    }
}
