//! The wire formats of model providers: one module for each, which knows its routes, messages,
//! tool calls, usage and endings. No I/O, and nothing else of the crate.
//!
//! | To | Use |
//! | --- | --- |
//! | tell whether a request is for a model, and for which | [`Route::of`] |
//! | read its messages, system prompts and tools | [`Format::request`] |
//! | leave an instruction or a tool out of it | [`Omission`] |
//! | read a reply, whole or as it streams | [`Reply::read`], [`Reader`] |
//! | tell what an error is about | [`Complaint::of`] |
//! | write a judge's request | `ask` |
//! | read messages that were saved with no word of their format | `transcript::messages` |

#![cfg_attr(
    not(feature = "judge"),
    allow(dead_code, unused_imports, reason = "parts serve only the endpoint and judges")
)]

// What all formats become.
mod json;
mod message;
mod reply;
mod request;

// The formats.
mod anthropic;
mod bedrock;
mod cohere;
mod gemini;
mod gemini_interactions;
mod ollama;
mod openai_chat;
mod openai_responses;
mod openai_usage;

// What reads any of them.
mod chat;
mod complaint;
mod format;
mod frames;
mod inline;
mod omission;
mod reader;
mod sentences;
pub(crate) mod transcript;

// What the harness asks of a model itself.
#[cfg(feature = "judge")]
pub mod ask;

#[cfg(test)]
mod tests;

pub use chat::Chat;
pub use complaint::{Complaint, asked_wait};
pub use format::{Format, Route};
pub use message::Role;
pub use message::ToolUse;
pub use message::{Message, ToolResult};
pub use omission::Omission;
pub use reader::Reader;
pub use reply::{Ending, Progress, Reply, Tokens};

pub(crate) use sentences::spaced;
pub use sentences::{Sentence, sentences};
