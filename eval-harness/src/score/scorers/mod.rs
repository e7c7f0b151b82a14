//! Ready-made checks of an output, and ways to combine them.
//!
//! Each is a plain function that returns a [`Score`](crate::Score), as a scorer of your own is.
//! Those that read text skip a leading reasoning block such as `<think>…</think>`, and fail a
//! reply that ends inside one as truncated. A check with nothing to look for has no verdict.
//!
//! ```
//! use eval_harness::prelude::*;
//!
//! let reply = "<think>80 less 65</think> The fee fell from 80 to 15%.";
//! assert!(all([number(reply, 15), must_not_include(reply, ["sorry"])]).is_pass());
//! ```

#[cfg(any(feature = "regex", feature = "schema"))]
mod cache;
mod expected;
mod fold;
mod reply;

mod choice;
mod exact;
mod find_json;
mod find_number;
mod json;
mod number;
mod pattern;
mod phrases;
mod retrieval;
mod schema;
mod similarity;
mod tool_call;
mod tools;
mod words;

pub use crate::score::{DEFAULT_THRESHOLD, all, any, held_back, not, weighted};
pub use choice::multiple_choice;
pub use exact::{Comparable, classify, exact, normalized};
pub use expected::{Answers, Expected};
pub(crate) use json::validate_json;
pub use json::{JsonAnswers, json, json_subset, parses_as};
pub(crate) use number::validate_number;
pub use number::{Tolerance, number, number_within};
pub use pattern::regex;
pub(crate) use pattern::validate_regex;
pub use phrases::{contains, must_include, must_not_include};
pub(crate) use reply::{answer_in, gradable};
pub use retrieval::{precision, recall, reciprocal_rank};
pub use schema::json_schema;
pub use similarity::{edit_similarity, rouge_l};
pub use tool_call::ToolCall;
pub use tools::{ToolMatch, forbidden_tools, max_tool_calls, tool_calls};
pub use words::{short_answer, token_f1};
