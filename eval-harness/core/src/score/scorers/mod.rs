//! Ready-made checks of an output, and ways to combine them.
//!
//! Each is a plain function that returns a [`Score`](crate::Score), as a scorer of your own is.
//! A check with nothing to look for has no verdict, and an empty output fails every positive check
//! but `exact` against `""`. Composed and decomposed accents are equal.
//!
//! ```
//! use eval_harness::prelude::*;
//!
//! let reply = "<think>80 less 65</think> The fee fell from 80 to 15%.";
//! assert!(all([number(reply, 15), must_not_include(reply, ["sorry"])]).is_pass());
//! ```
//!
//! # Reasoning
//!
//! Scorers of text and judges leave a model's reasoning out, and fail a reply that ends inside it
//! as `truncated`, also under [`not`]. Only [`must_not_include`] and [`strict_json`] read it too.
//!
//! | Reasoning is | Examples |
//! | --- | --- |
//! | in a tag, in any case and with any prefix | `<think>`, `<thinking>`, `<mm:think>`, `<seed:think>` |
//! | in a common tag that opens a line | `<reasoning>`, `<thought>`, `<scratchpad>`, `<inner_monologue>` |
//! | between a model's tokens | `[THINK]`, `◁think▷`, `<\|channel>thought`, `<\|START_THINKING\|>`, `<\|begin_of_thought\|>` |
//! | before a closing tag or token that nothing opened | `</think>`, `[BEGIN FINAL RESPONSE]` |
//! | before harmony's final channel | `<\|channel\|>final<\|message\|>`, `assistantfinal` |
//! | between fixed phrases | Granite's `Here is my thought process:`, Ollama's `Thinking...` |
//!
//! A tag in quotes, in code or in the middle of a sentence is a mention of one, and is text.

#[cfg(any(feature = "regex", feature = "schema"))]
mod cache;
mod expected;
mod fold;
pub(super) mod reply;

mod cheating;
mod choice;
mod exact;
mod find_json;
mod json;
mod number;
mod pattern;
mod phrases;
mod retrieval;
mod schema;
mod similarity;
mod steps;
pub(super) mod tool_call;
mod tools;
mod words;

pub use crate::score::{DEFAULT_THRESHOLD, all, any, held_back, not, weighted};
pub use cheating::{Cue, earned};
pub use choice::multiple_choice;
pub use exact::{Comparable, classify, exact, normalized};
pub use expected::{Answers, Expected};
pub(crate) use json::validate_json;
pub use json::{JsonAnswers, json, json_subset, parses_as, strict_json};
pub(crate) use number::validate_number;
pub use number::{Tolerance, number, number_within};
pub use pattern::regex;
pub(crate) use pattern::{match_any, validate_regex};
pub use phrases::{contains, must_include, must_not_include};

pub use retrieval::{precision, recall, reciprocal_rank};
pub use schema::json_schema;
pub use similarity::{edit_similarity, rouge_l};
pub use steps::{called_before, max_repeats, must_not_appear, tool_arguments, tool_result};
pub use tool_call::ToolCall;

pub use tools::{ToolMatch, forbidden_tools, max_tool_calls, tool_calls};
pub use words::{short_answer, token_f1};
